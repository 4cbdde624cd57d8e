package edits

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"lspmux/ast"
	"lspmux/ast/pattern"
	"lspmux/internal/edit"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// rewriting is the rewrite of one file.
type rewriting struct {
	snap     *workspace.Snapshot
	path     string
	tree     *ast.Tree
	source   []byte
	matches  []pattern.Match // in preorder
	template *template
	pattern  string // "" for a rule
	margins  []string

	// wrapped holds the numbers of the slots that get parentheses.
	wrapped map[int]bool
	// These are the result of the last render.
	out       []byte
	changes   []edit.Change
	slots     []slot
	rewritten []bool // by match
	refused   error

	mapper *text.Mapper
	notes  map[string][]string // the places that each note is about
}

func (r *rewriting) run(ctx context.Context) error {
	r.wrapped, r.notes, r.mapper = map[int]bool{}, map[string][]string{}, text.NewMapper(r.source)
	unit := ""
	if len(r.template.lines) > 1 {
		unit = unitOf(r.tree)
	}
	r.margins = r.template.margins(unit)
	if r.render(); r.refused != nil {
		return nil
	}
	if err := r.regroup(ctx); err != nil {
		return err
	}
	if len(r.template.lines) == 0 {
		closeGaps(r.source, r.changes)
	}
	for i, m := range r.matches {
		if r.rewritten[i] {
			r.noteLosses(m)
		} else {
			r.note(noteSkipped, m.Node)
		}
	}
	return nil
}

func (r *rewriting) place(n ast.Node) string {
	return fmt.Sprintf("%s:%d", r.snap.Rel(r.path), r.mapper.LineOf(n.Start())+1)
}

func (r *rewriting) note(note string, n ast.Node) {
	const shown = 40
	code := strings.Join(strings.Fields(string(n.Bytes()[:min(len(n.Bytes()), 8*shown)])), " ")
	entry := fmt.Sprintf("%s `%s`", r.place(n), text.Clip(code, shown))
	if list := r.notes[note]; len(list) == 0 || list[len(list)-1] != entry {
		r.notes[note] = append(list, entry)
	}
}

// render writes the whole new file. Slots are numbered alike each time.
func (r *rewriting) render() {
	r.out, r.changes, r.slots, r.rewritten = make([]byte, 0, len(r.source)), nil, nil, make([]bool, len(r.matches))
	r.carry(ast.Span{End: len(r.source)}, 0, r.tree.Len(), shift{}, true)
}

// shift moves lines from one margin to another.
type shift struct{ from, to string }

// moved returns a line's new margin. One that lies left of from, as a captured else does, stays as far left of to.
func (by shift) moved(margin string) string {
	if deeper, ok := strings.CutPrefix(margin, by.from); ok {
		return by.to + deeper
	}
	if less, ok := strings.CutPrefix(by.from, margin); ok {
		return by.to[:max(len(by.to)-len(less), 0)]
	}
	return margin
}

// carry writes a span of the source, and rewrites the matches in it whose nodes have an index from first up to after.
func (r *rewriting) carry(s ast.Span, first, after int, by shift, outermost bool) {
	next := func(index int) int {
		return sort.Search(len(r.matches), func(i int) bool { return r.matches[i].Node.Index() >= index })
	}
	for i := next(first); i < len(r.matches) && r.matches[i].Node.Index() < after && r.refused == nil; i = next(r.matches[i].Node.After()) {
		old := r.replaced(r.matches[i].Node)
		old.Start = min(max(old.Start, s.Start), s.End)
		old.End = max(min(old.End, s.End), old.Start)
		r.copy(ast.Span{Start: s.Start, End: old.Start}, by)
		start := len(r.out)
		if r.replace(i); outermost {
			r.changes = append(r.changes, edit.Change{Start: old.Start, End: old.End, Text: bytes.Clone(r.out[start:])})
		}
		s.Start = old.End
	}
	r.copy(s, by)
	switch limit := r.snap.Config().Limits.FileBytes; {
	case r.refused != nil:
	case len(r.slots) > len(r.source)+limit/16: // each takes far more memory than its text
		r.refused = refusal.New(refusal.TooLarge, "the rewrite repeats nested code in %s more often than limits.file_bytes (%d) allows; narrow the pattern", r.snap.Rel(r.path), limit)
	case len(r.out) > limit:
		r.refused = refusal.New(refusal.TooLarge, "the rewrite would take %s past limits.file_bytes (%d); narrow the pattern", r.snap.Rel(r.path), limit)
	}
}

// copy writes source, with the margin shifted on each line that starts outside a string.
func (r *rewriting) copy(s ast.Span, by shift) {
	for by.from != by.to {
		n := bytes.IndexByte(r.source[s.Start:s.End], '\n') + 1
		if n == 0 {
			break
		}
		r.out, s.Start = append(r.out, r.source[s.Start:s.Start+n]...), s.Start+n
		blank := len(bytes.TrimSpace(r.source[s.Start:lineStop(r.source, s.Start)])) == 0
		margin := marginAt(r.source, s.Start)
		// Outside Python, a line at the left edge among indented ones is a label or a directive.
		pinned := margin == "" && by.from != "" && r.tree.Language().Name() != "python"
		if !blank && !pinned && s.Start+len(margin) <= s.End && !inString(r.tree, s.Start) {
			r.out, s.Start = append(r.out, by.moved(margin)...), s.Start+len(margin)
		}
	}
	r.out = append(r.out, r.source[s.Start:s.End]...)
}

// spanOf is the text of a run of nodes, without the line end that some grammars count in.
func spanOf(first, last ast.Node) ast.Span {
	s := ast.Span{Start: first.Start(), End: last.End()}
	if code := first.Tree().Source()[s.Start:s.End]; !isString(last) && (bytes.HasSuffix(code, []byte("\n")) || bytes.HasSuffix(code, []byte("\r"))) {
		s.End = s.Start + len(bytes.TrimRight(code, " \t\r\n"))
	}
	return s
}

// replace writes the replacement of a match.
func (r *rewriting) replace(i int) {
	m := r.matches[i]
	r.rewritten[i] = true
	if len(r.template.lines) == 0 {
		return
	}
	var margin, lineEnd string
	if len(r.template.lines) > 1 {
		margin, lineEnd = marginAt(r.out, len(r.out)), cmp.Or(edit.LineEnd(r.source, m.Node.Start()), "\n")
	}
	whole := r.open(m.Node, m.Node, -1)
	start, closed := len(r.out), false
	for n, parts := range r.template.parts {
		l := r.template.lines[n]
		if len(parts) == 3 && parts[0].text+parts[2].text == "" && r.captured(m, parts[1]).First.IsZero() {
			continue
		}
		if len(r.out) > start {
			if r.out = append(r.out, lineEnd...); !l.verbatim && l.text != "" {
				r.out = append(append(r.out, margin...), r.margins[n]...)
			}
		}
		r.fill(m, slices.Clone(parts), whole, start)
		closed = strings.HasSuffix(l.text, "}")
	}
	// A pattern need not mention a statement's semicolon, and then neither need the replacement.
	if bytes.HasSuffix(m.Node.Bytes(), []byte(";")) && !strings.HasSuffix(strings.TrimSpace(r.pattern), ";") &&
		!closed && !bytes.HasSuffix(r.out, []byte(";")) && r.template.comment < len(r.template.lines) && !r.endsInBlock(m) {
		r.out = append(r.out, ';')
	}
	r.close(whole)
}

// endsInBlock reports whether the replacement ends with a captured statement, which is complete as it is.
func (r *rewriting) endsInBlock(m pattern.Match) bool {
	parts := r.template.parts[len(r.template.parts)-1]
	return len(parts) > 1 && parts[len(parts)-1].text == "" && isStatement(r.captured(m, parts[len(parts)-2]).Last)
}

func (r *rewriting) captured(m pattern.Match, hole part) pattern.Capture {
	i := slices.IndexFunc(m.Captures, func(c pattern.Capture) bool { return c.Name == hole.name && c.Multiple == hole.multiple })
	if i < 0 {
		i = slices.IndexFunc(m.Captures, func(c pattern.Capture) bool { return c.Name == hole.name })
	}
	if i >= 0 {
		return m.Captures[i]
	}
	r.refused = refusal.New(refusal.Invalid, "the match at %s does not bind %s; bind it in every branch of the rule", r.place(m.Node), hole.text)
	return pattern.Capture{}
}

// fill writes one line of the template. The replacement began at start.
func (r *rewriting) fill(m pattern.Match, parts []part, whole, start int) {
	for i, p := range parts {
		if p.name == "" {
			r.out = append(r.out, p.text...)
			continue
		}
		c, following := r.captured(m, p), &parts[i+1].text
		afterComma, comma := strings.CutPrefix(strings.TrimLeft(*following, " "), ",")
		if c.First.IsZero() {
			if comma {
				*following = strings.TrimLeft(afterComma, " ")
			} else if strings.IndexAny(strings.TrimLeft(*following, " "), ")]}>") == 0 {
				r.dropComma(start)
			}
			continue
		}
		r.capture(m, c, whole)
		switch {
		case comma && c.Last.Kind() == ",":
			*following = afterComma
		case kindHas(c.Last, "comment") && !bytes.HasSuffix(c.Last.Bytes(), []byte("*/")) && (*following != "" || i+2 < len(parts)):
			// What follows would be part of the comment.
			r.out = append(r.out, cmp.Or(edit.LineEnd(r.source, c.Last.Start()), "\n")+marginAt(r.source, m.Node.Start())...)
			*following = strings.TrimLeft(*following, " ")
		}
	}
}

// dropComma removes the comma before a run that took nothing, unless it makes a tuple of one.
func (r *rewriting) dropComma(start int) {
	before, comma := bytes.CutSuffix(bytes.TrimRight(r.out[start:], " "), []byte(","))
	if !comma {
		return
	}
	at := len(before) - 1
	for depth := 0; at >= 0; at-- {
		if depth += bytes.Count([]byte(")]}"), before[at:at+1]) - bytes.Count([]byte("([{"), before[at:at+1]); depth < 0 {
			break
		}
	}
	if at >= 0 && before[at] == '(' && (at == 0 || bytes.ContainsAny(before[at-1:at], " \t([{,=")) &&
		slices.Contains([]string{"python", "rust"}, r.tree.Language().Name()) {
		r.out = r.out[:start+len(before)+1]
		return
	}
	r.out = r.out[:start+len(before)]
}

func (r *rewriting) capture(m pattern.Match, c pattern.Capture, whole int) {
	s := spanOf(c.First, c.Last)
	var by shift
	if bytes.IndexByte(r.source[s.Start:s.End], '\n') >= 0 {
		code := c.First
		for code != c.Last && kindHas(code, "comment") && startsLine(r.source, code.Start()) { // a comment may stand at any margin
			code = code.Next()
		}
		by = shift{marginAt(r.source, code.Start()), marginAt(r.out, len(r.out))}
	}
	number := r.open(c.First, c.Last, whole)
	if m.Node.Contains(c.First) {
		r.carry(s, max(c.First.Index(), m.Node.Index()+1), c.Last.After(), by, false)
	} else {
		// A relation bound it, outside the match. What matches there is rewritten in its own place.
		r.copy(s, by)
	}
	r.close(number)
}
