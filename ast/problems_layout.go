package ast

// LayoutErrors returns the faults of indentation that Python's grammar lets pass:
// a block with no statement, and a statement out of line with its neighbours.
func (t *Tree) LayoutErrors() []SyntaxError {
	if t.lang.name != "python" || t.Root().HasError() {
		return nil
	}
	var found []SyntaxError
	block := t.lang.KindID("block", true)
	for n := range t.Root().Preorder() {
		if n.KindID() != block && n != t.Root() {
			continue
		}
		indent, empty := -1, n != t.Root()
		if n == t.Root() {
			indent = 0
		}
		for statement := range n.NamedChildren() {
			if statement.IsExtra() {
				continue
			}
			margin := t.margin(statement.Start())
			if empty {
				indent, empty = margin, false
			} else if margin >= 0 && margin != indent {
				found = append(found, SyntaxError{firstLine(t.source, statement.Span()), "unexpected indentation"})
			}
		}
		if empty {
			found = append(found, SyntaxError{n.Span(), "expected an indented block"})
		}
	}
	return found[:min(len(found), mostSyntaxErrors)]
}
