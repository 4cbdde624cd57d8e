package ast

import (
	"bytes"
	"strings"
)

// run is the nodes that one match captured under one name, taken as one piece of text.
type run struct{ first, last Node }

func (r *run) add(n Node) {
	if r.first.IsZero() {
		r.first = n
	}
	r.last = n
}

func (r run) span() Span {
	if r.first.IsZero() {
		return Span{}
	}
	return r.first.Tree().trim(Span{r.first.Start(), r.last.End()})
}

// trim returns s without the white space at its end, which some nodes include.
func (t *Tree) trim(s Span) Span {
	return Span{s.Start, s.Start + len(bytes.TrimRight(t.source[s.Start:s.End], " \t\r\n"))}
}

// wrapping is what the @around patterns of a query say of one node: which names it holds.
type wrapping struct {
	pattern  int
	inner    []run
	owner    Node
	callable bool
}

// wrappings finds the names inside declarators, patterns and qualified names.
// A query cannot recurse, so it describes one layer, and names follows the layers.
type wrappings map[Node]wrapping

// add records a match with an @around capture. For one node, the first pattern
// that finds something inside it counts.
func (w wrappings) add(m Match) {
	var around Node
	var inner run
	layer := wrapping{pattern: m.Pattern}
	for _, c := range m.Captures {
		switch c.Name {
		case "around":
			around = c.Node
		case "inner":
			inner.add(c.Node)
		case "owner":
			layer.owner = c.Node
		case "callable":
			layer.callable = true
		}
	}
	known := w[around]
	switch {
	case around.IsZero():
	case inner.first.IsZero():
		w[around] = known
	case len(known.inner) == 0 || m.Pattern < known.pattern:
		layer.inner = []run{inner}
		w[around] = layer
	case m.Pattern == known.pattern:
		known.inner = append(known.inner, inner)
		w[around] = known
	}
}

// name is a name that has been taken out of its wrappings.
type name struct {
	span     Span
	text     string
	owner    string // the qualifiers on the way, as a name path
	callable bool
}

// names appends the names that r holds.
func (w wrappings) names(found []name, r run) []name { return w.descend(found, r, name{}) }

func (w wrappings) descend(found []name, r run, outer name) []name {
	layer, wrapped := w[r.first]
	if !wrapped || r.first != r.last {
		if r.first.IsZero() {
			return found
		}
		source := r.first.Tree().source
		if outer.span = unquote(source, r.span()); outer.span.Start == outer.span.End {
			return found
		}
		outer.text = oneLine(source[outer.span.Start:min(outer.span.End, outer.span.Start+longestName)])
		return append(found, outer)
	}
	if !layer.owner.IsZero() {
		outer.owner = joinPath(outer.owner, w.path(layer.owner))
	}
	outer.callable = outer.callable || layer.callable
	for _, inner := range layer.inner {
		if inner.first != r.first && r.first.Contains(inner.first) {
			found = w.descend(found, inner, outer)
		}
	}
	return found
}

// path returns the first name in n, with its qualifiers.
func (w wrappings) path(n Node) string {
	var one [1]name
	if found := w.names(one[:0], run{n, n}); len(found) > 0 {
		return joinPath(found[0].owner, found[0].text)
	}
	return ""
}

const longestName = 1000

// unquote returns s without the quotes or brackets around it, or a symbol's colon.
func unquote(source []byte, s Span) Span {
	if s.End-s.Start < 2 {
		return s
	}
	switch first, last := source[s.Start], source[s.End-1]; {
	case first == last && (first == '"' || first == '\'' || first == '`'), first == '{' && last == '}',
		first == '<' && last == '>' && source[s.Start+1] != '=':
		return Span{s.Start + 1, s.End - 1}
	case first == ':' && source[s.Start+1] != ':':
		return Span{s.Start + 1, s.End}
	}
	return s
}

// oneLine returns text with each run of white space as one space.
func oneLine(text []byte) string {
	if !bytes.ContainsAny(text, " \t\r\n") {
		return string(text)
	}
	return strings.Join(strings.Fields(string(text)), " ")
}

// longestOwner keeps the name paths of absurdly deep files from growing quadratically.
const longestOwner = 512

func joinPath(owner, name string) string {
	switch {
	case owner == "":
		return name
	case len(owner) > longestOwner:
		owner = "…" + owner[max(strings.LastIndexByte(owner, '/'), 0):]
	}
	return owner + "/" + name
}
