package edits

import (
	"bytes"
	"slices"

	"lspmux/ast"
	"lspmux/ast/pattern"
	"lspmux/internal/edit"
)

// replaced returns the text that goes for a match. A deleted statement takes its semicolon and its line along,
// and a deleted member of a list its comma.
func (r *rewriting) replaced(n ast.Node) ast.Span {
	if len(r.template.lines) > 0 {
		return spanOf(n, n)
	}
	if statement := statementOf(n); !statement.IsZero() && !isBareBody(statement) {
		n = statement
	}
	s := spanOf(n, n)
	if !r.losesCommas(n.Parent()) {
		return wholeLines(r.source, s)
	}
	if next := n.Next(); next.Kind() == "," {
		if s.End = next.End(); !startsLine(r.source, s.Start) || !endsLine(r.source, s.End) {
			s.End = len(r.source) - len(bytes.TrimLeft(r.source[s.End:], " "))
		}
	} else if before := r.commaBefore(n); !before.IsZero() {
		s.Start = before.Start()
	}
	return wholeLines(r.source, s)
}

// losesCommas reports whether a node is a list that means the same with fewer members and commas.
// A pattern binds by position, and a tuple of one would be no tuple. There the commas stay, and
// the syntax check refuses what cannot stand.
func (r *rewriting) losesCommas(list ast.Node) bool {
	if kindHas(list, "pattern") {
		return false
	}
	if !kindHas(list, "tuple", "expression_list") {
		return kindHas(list, "argument", "parameter", "list", "array", "object", "dictionary", "set", "hash", "import", "export", "enum", "literal", "token_tree")
	}
	left := 0
	for member := range list.NamedChildren() {
		if !r.goes(member) && !kindHas(member, "comment") {
			if left++; left > 1 {
				return true
			}
		}
	}
	return false
}

func (r *rewriting) goes(n ast.Node) bool {
	_, matched := slices.BinarySearchFunc(r.matches, n.Index(), func(m pattern.Match, index int) int { return m.Node.Index() - index })
	return matched
}

// commaBefore returns the comma before the last member of a list, unless the member before it goes too, or none.
func (r *rewriting) commaBefore(n ast.Node) ast.Node {
	comma := n.Prev()
	if comma.Kind() != "," || r.goes(comma.Prev()) {
		return ast.Node{}
	}
	return comma
}

// closeGaps adds to deletions of whole lines the blank lines that would otherwise double, or open or close a block.
func closeGaps(source []byte, changes []edit.Change) {
	for first := 0; first < len(changes); {
		last := first
		for last+1 < len(changes) && len(bytes.TrimSpace(source[changes[last].End:changes[last+1].Start])) == 0 {
			last++
		}
		run := ast.Span{Start: changes[first].Start, End: changes[last].End}
		if run.Start == lineStart(source, run.Start) && (run.End == len(source) || run.End == lineStart(source, run.End)) {
			for i := first; i < last; i++ {
				changes[i].End = changes[i+1].Start
			}
			run = withGap(source, run)
			changes[first].Start, changes[last].End = run.Start, run.End
		}
		first = last + 1
	}
}
