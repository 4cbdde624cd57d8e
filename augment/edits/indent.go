package edits

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/text"
)

// snippet is text that a user gave, without its blank first and last lines and
// its common margin, so that it can be indented for any place.
type snippet struct {
	lines []line
	// above and below count the blank lines that it came with.
	above, below int
	// comment is how many of its first lines hold only comments.
	comment int
}

type line struct {
	margin, text string
	// verbatim marks a line that starts inside a string. All of it is in text.
	verbatim bool
}

// readSnippet takes a nil language for prose, where a margin has meaning.
func readSnippet(ctx context.Context, lang *ast.Language, given string) snippet {
	given = text.WithLF(strings.TrimPrefix(given, text.BOM))
	body := strings.TrimRight(given, " \t\n")
	start := strings.LastIndexByte(body[:len(body)-len(strings.TrimLeft(body, " \t\n"))], '\n') + 1
	s := snippet{above: strings.Count(body[:start], "\n"), below: max(strings.Count(given[len(body):], "\n")-1, 0)}
	if body = body[start:]; body == "" {
		return snippet{}
	}
	var tree *ast.Tree
	at := 0
	if lang != nil {
		// Strings and comments are told by their tokens, which survive a fragment's errors.
		lead, _, _ := strings.Cut(lang.PatternContexts()[0][0], "…")
		tree, _ = lang.Parse(ctx, []byte(lead+strings.ReplaceAll(body, "$", "z")+"\n"))
		at = len(lead)
	}
	for i, whole := range strings.Split(body, "\n") {
		l := line{text: whole, verbatim: lang == nil || i > 0 && inString(tree, at)}
		if !l.verbatim {
			l.text = strings.TrimLeft(whole, " \t")
			l.margin = whole[:len(whole)-len(l.text)]
		}
		if s.comment == i && tree != nil && (l.text == "" || isComment(tree, at+len(l.margin), at+len(strings.TrimRight(whole, " \t")))) {
			s.comment++
		}
		s.lines, at = append(s.lines, l), at+len(whole)+1
	}
	s.dedent(s.lines[0].margin)
	return s
}

func (s *snippet) dedent(margin string) {
	for i := range s.lines {
		if rest, ok := strings.CutPrefix(s.lines[i].margin, margin); ok {
			s.lines[i].margin = rest
		} else if strings.HasPrefix(margin, s.lines[i].margin) {
			s.lines[i].margin = ""
		}
	}
}

// String returns the text with LF and its own margins.
func (s *snippet) String() string { return s.indented("", "") }

// code returns the lines after the first that are neither blank nor in a string.
func (s *snippet) code() []line {
	return slices.DeleteFunc(slices.Clone(s.lines[min(1, len(s.lines)):]), func(l line) bool { return l.verbatim || l.text == "" })
}

// unhang deals with text that was cut from its file at its first word, so that
// only the later lines still have the margin of the place.
func (s *snippet) unhang(margin, unit string) {
	rest := s.code()
	if margin == "" || len(rest) == 0 || slices.ContainsFunc(rest, func(l line) bool { return !strings.HasPrefix(l.margin, margin) }) {
		return
	}
	least := slices.MinFunc(rest, func(a, b line) int { return len(a.margin) - len(b.margin) }).margin
	first, last := s.lines[0].text, rest[len(rest)-1]
	leads := s.comment > 0 || isDecorator(first)
	closes := last.margin == margin && !strings.HasSuffix(first, ":") && (strings.ContainsAny(last.text[:1], "})]<") || last.text == "end")
	wraps := strings.HasSuffix(first, "(") || strings.HasSuffix(first, ",")
	if least == margin && (leads || closes || wraps && strings.HasPrefix(rest[slices.IndexFunc(rest, func(l line) bool { return l.margin == least })].text, ")")) ||
		least == margin+unit && slices.Contains([]string{"", unit}, stepOf(rest)) && stepOf(rest) != least {
		s.dedent(margin)
	}
}

func isDecorator(code string) bool {
	return strings.HasPrefix(code, "@") && !strings.HasPrefix(code, "@interface") || strings.HasPrefix(code, "#[") || strings.HasPrefix(code, "[[")
}

// margins returns each line's margin within the snippet, in steps of unit if it has steps of its own.
func (s *snippet) margins(unit string) []string {
	own := stepOf(s.lines)
	margins := make([]string, len(s.lines))
	for i, l := range s.lines {
		rest := l.margin
		for own != "" && unit != "" && strings.HasPrefix(rest, own) {
			margins[i], rest = margins[i]+unit, rest[len(own):]
		}
		margins[i] += rest
	}
	return margins
}

// indented returns the text for a place with that margin and step. The first line gets no margin.
func (s *snippet) indented(margin, unit string) string {
	var out strings.Builder
	for i, own := range s.margins(unit) {
		if i > 0 {
			out.WriteByte('\n')
		}
		if l := s.lines[i]; i > 0 && !l.verbatim && l.text != "" {
			out.WriteString(margin + own)
		}
		out.WriteString(s.lines[i].text)
	}
	return out.String()
}

// stepOf returns the white space by which lines most often go into a block, or "".
// A line that only continues another is aligned, not indented, and does not count.
func stepOf(lines []line) string {
	counts := map[string]int{}
	var best string
	var last line
	for _, l := range lines {
		if l.verbatim || l.text == "" || l.text[0] == '*' {
			continue
		}
		step, deeper := strings.CutPrefix(l.margin, last.margin)
		if deeper && step != "" && last.text != "" && !continues(last.text, l.text) {
			if counts[step]++; best == "" || cmp.Or(counts[step]-counts[best], len(best)-len(step)) > 0 {
				best = step
			}
		}
		last = l
	}
	return best
}

// continues reports whether a line goes on with the expression of the line above.
func continues(above, code string) bool {
	last := above[len(above)-1:]
	open := strings.Count(above, "(") + strings.Count(above, "[") - strings.Count(above, ")") - strings.Count(above, "]")
	return strings.ContainsAny(last, `,+-&=\`) || strings.ContainsAny(code[:1], ".?+&|") || open > 0 && !strings.ContainsAny(last, "([{:>")
}

// unitOf returns the step of a file's indentation, or "" if it shows none.
func unitOf(tree *ast.Tree) string {
	if tree == nil {
		return ""
	}
	if tree.Language().Name() == "go" {
		return "\t"
	}
	const sample = 2000
	var lines []line
	at := 0
	for whole := range bytes.Lines(tree.Source()) {
		margin := marginAt(whole, 0)
		lines = append(lines, line{margin, string(bytes.TrimSpace(whole)), at > 0 && inString(tree, at)})
		if at += len(whole); len(lines) == sample {
			break
		}
	}
	return stepOf(lines)
}
