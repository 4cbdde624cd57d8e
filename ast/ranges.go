package ast

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"lspmux/internal/text"
)

// Fold is text of several lines that an editor may collapse.
type Fold struct {
	// Span stops short of a closing bracket or keyword on a line of its own.
	Span Span
	// Kind is "comment", "imports" or "", as in LSP.
	Kind string
}

// Folds returns what brackets enclose, declarations, runs of comments and of
// imports, long strings, and what kinds.scm captures as @fold. They are in the
// order of their starts, the longer first.
func (t *Tree) Folds() ([]Fold, error) {
	var folds []Fold
	add := func(s Span, kind string) {
		if s = t.trim(s); bytes.ContainsAny(t.source[s.Start:s.End], "\r\n") {
			folds = append(folds, Fold{s, kind})
		}
	}
	marked, err := t.captured("kinds", "fold", "string")
	if err != nil && !errors.Is(err, ErrNoQuery) {
		return nil, err
	}
	for _, o := range marked {
		add(t.withoutCloser(o.Span), "")
	}
	comments, _ := t.captured("kinds", "comment") // the query compiled above
	for _, s := range t.joinRuns(comments, false) {
		add(s, "comment")
	}
	imports, _ := t.captured("kinds", "import", "imports")
	for _, s := range t.joinRuns(imports, true) {
		add(t.withoutCloser(s), "imports")
	}
	declarations, err := t.Declarations()
	if err != nil && !errors.Is(err, ErrNoQuery) {
		return nil, err
	}
	for _, d := range declarations {
		if d.Kind == KindHeading || d.Body != (Span{}) && !bytes.HasPrefix(t.source[d.Body.Start:], []byte("{")) {
			add(t.withoutCloser(d.Span), "")
		}
	}
	var openers []Node
	for n := range t.Root().Preorder() {
		if n.IsNamed() || n.End()-n.Start() != 1 {
			continue
		}
		switch t.source[n.Start()] {
		case '{', '(', '[':
			openers = append(openers, n)
		case '}', ')', ']':
			for len(openers) > 0 && !openers[len(openers)-1].Parent().Contains(n) {
				openers = openers[:len(openers)-1]
			}
			if last := len(openers) - 1; last >= 0 && openers[last].Parent() == n.Parent() {
				add(Span{openers[last].Start(), n.Start()}, "")
				openers = openers[:last]
			}
		}
	}
	slices.SortStableFunc(folds, func(a, b Fold) int { return cmp.Or(a.Span.Start-b.Span.Start, b.Span.End-a.Span.End) })
	return folds, nil
}

// withoutCloser leaves out the last line of s if it holds only what closes s.
func (t *Tree) withoutCloser(s Span) Span {
	cut := bytes.LastIndexByte(text.LoneCRsAsLF(t.source[s.Start:s.End]), '\n')
	if cut < 0 {
		return s
	}
	last := bytes.TrimSpace(t.source[s.Start+cut : s.End])
	if len(bytes.Trim(last, ")]};,/>")) == 0 || bytes.HasPrefix(last, []byte("</")) || bytes.HasPrefix(last, []byte(`\end{`)) ||
		slices.Contains([]string{"end", "fi", "done", "esac", "#endif"}, string(last)) {
		s.End = s.Start + cut
	}
	return s
}

// joinRuns merges what stands on successive lines, or with loose, has only blank lines between.
func (t *Tree) joinRuns(found []Occurrence, loose bool) []Span {
	var runs []Span
	for _, o := range found {
		last := len(runs) - 1
		if last >= 0 && o.Span.Start < runs[last].End {
			continue
		}
		if last >= 0 && t.margin(runs[last].Start) >= 0 {
			gap := t.source[runs[last].End:o.Span.Start]
			if len(bytes.Trim(gap, " \t\r\n;")) == 0 && (loose || bytes.Count(text.LoneCRsAsLF(gap), []byte{'\n'}) == 1) {
				runs[last].End = o.Span.End
				continue
			}
		}
		runs = append(runs, o.Span)
	}
	return runs
}

// Selections returns ever wider spans around offset, each holding the one before:
// the nodes, and what stands between their brackets.
func (t *Tree) Selections(offset int) []Span {
	n := t.Covering(offset, offset)
	// A cursor just behind a word means that word.
	if behind := t.Covering(max(offset-1, 0), offset); behind.IsLeaf() && behind.IsNamed() && (!n.IsLeaf() || !n.IsNamed()) {
		n = behind
	}
	var spans []Span
	add := func(s Span) {
		inner := Span{offset, offset}
		if len(spans) > 0 {
			inner = spans[len(spans)-1]
		}
		if s != inner && s.Start <= inner.Start && inner.End <= s.End {
			spans = append(spans, s)
		}
	}
	for ; !n.IsZero(); n = n.Parent() {
		first, last := n.FirstChild(), n.lastChild()
		if first != last && first.Next() != last && slices.Contains([]string{"()", "[]", "{}"}, first.Kind()+last.Kind()) {
			add(t.trim(Span{first.Next().Start(), last.Start()}))
		}
		add(t.trim(n.Span()))
	}
	add(Span{0, len(t.source)})
	return spans
}
