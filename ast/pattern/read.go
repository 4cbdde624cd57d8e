package pattern

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/text"
)

// Reading is one way in which a pattern parses.
type Reading struct {
	// Root is the pattern's node in a tree of the pattern inside a context.
	Root ast.Node

	source string // the context and the pattern as written, at the tree's offsets
	span   ast.Span
	holes  map[ast.Span]hole
}

// Hole returns the hole that n is, as it was written, or "".
func (r Reading) Hole(n ast.Node) string {
	if _, ok := r.holes[n.Span()]; ok {
		return r.Text(n)
	}
	return ""
}

// Text returns a node's text as it was written.
func (r Reading) Text(n ast.Node) string { return r.source[n.Start():n.End()] }

// Offset returns where the pattern, less its leading space, starts in the tree's text.
func (r Reading) Offset() int { return r.span.Start }

// Holds reports whether n is part of the pattern, not made up by the parser nor
// supplied by the context.
func (r Reading) Holds(n ast.Node) bool { return n.Start() < r.span.End && n.Start() < n.End() }

// hole is a place in a pattern that source fills.
type hole struct {
	name    string // "" when it binds nothing
	dollars int    // 1 for a named node, 2 for any node, 3 for a run; 0 for no hole
}

const nameLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

func isHoleName(name string) bool {
	return name != "" && name[0] > '9' && strings.Trim(name, nameLetters) == ""
}

// filler is what holes are made to look like, so that a grammar takes them.
type filler struct {
	first   byte // starts a name, a constant, a number or PHP's variable
	quoted  int  // the hole, counted from 1, that is a string instead
	clauses bool // a run that fills the brackets of a "for" is its three clauses
}

// fillers returns the disguises to try for a pattern with that many holes, in order.
func fillers(holes int) []filler {
	const mostQuoted = 8
	// Clauses come first, or "for (z) {}" would pass for a method.
	list := []filler{{first: 'z', clauses: true}, {first: 'z'}, {first: 'Z'}, {first: '1'}, {first: '$'}}
	for i := range min(holes, mostQuoted) {
		list = append(list, filler{first: 'z', quoted: holes - i})
	}
	return list
}

// disguise returns code with its holes filled, at the same offsets, and the holes moved by shift.
func disguise(code string, fill filler, shift int) (string, map[ast.Span]hole) {
	out, holes := []byte(code), map[ast.Span]hole{}
	for at := 0; at < len(code); {
		rest := strings.TrimLeft(code[at:], "$")
		h := hole{dollars: len(code) - at - len(rest)}
		if h.dollars == 0 {
			at++
			continue
		}
		h.name = rest[:len(rest)-len(strings.TrimLeft(rest, nameLetters))]
		end := at + h.dollars + len(h.name)
		if h.dollars <= 3 && isHoleName(h.name) || h.dollars == 3 && h.name == "" {
			for i := at; i < end && (code[i] == '$' || fill.first == '1'); i++ {
				if out[i] = fill.first; fill.first == '$' && h.dollars > 1 {
					out[i] = 'z'
				}
			}
			if len(holes)+1 == fill.quoted {
				out[at], out[end-1] = '"', '"'
			}
			if fill.clauses && h.dollars == 3 && fillsLoop(code[:at], code[end:]) {
				copy(out[at:], ";"+strings.Repeat(" ", end-at-2)+";")
			}
			if strings.HasPrefix(h.name, "_") {
				h.name = ""
			}
			holes[ast.Span{Start: shift + at, End: shift + end}] = h
		}
		at = end
	}
	return string(out), holes
}

func fillsLoop(before, after string) bool {
	before, opened := strings.CutSuffix(strings.TrimSpace(before), "(")
	return opened && strings.HasSuffix(strings.TrimSpace(before), "for") && strings.HasPrefix(strings.TrimSpace(after), ")")
}

// Read returns the ways in which a pattern parses. A fault in it is an *Error;
// with one in its syntax comes the whole tree of what could be read.
func Read(ctx context.Context, lang *ast.Language, code Code) ([]Reading, error) {
	c := compiler{ctx: ctx, lang: lang}
	readings := c.read("pattern", code)
	return readings, c.err
}

func (c *compiler) read(path string, code Code) []Reading {
	refuse := func(syntax bool, format string, args ...any) {
		c.fail(&Error{path: path, message: fmt.Sprintf(format, args...), Syntax: syntax})
	}
	written := strings.TrimSpace(strings.TrimPrefix(code.Text, text.BOM))
	var selector ast.KindID
	switch {
	case written == "":
		refuse(false, "it is empty; write some code, with holes such as $X")
	case len(written) > maxRuleBytes:
		refuse(false, "it is over %d bytes; replace parts of it with holes", maxRuleBytes)
	case code.Selector != "":
		selector = c.kind(path+".selector", code.Selector)
	}
	plain := c.parse(c.lang.PatternContexts()[0][0], written, filler{first: 'z'})
	if c.err != nil {
		return nil
	}
	if selector == 0 && plain.isSeveral() {
		refuse(true, "it is several %s nodes, and a pattern is one; search for one of them, with a rule's follows or precedes for the others", c.lang.Name())
		return []Reading{plain}
	}
	for _, fill := range fillers(len(plain.holes)) {
		if readings := c.readings(written, fill, selector); len(readings) > 0 || c.err != nil {
			return readings
		}
	}
	at, faulty := plain.fault()
	if !faulty && selector != 0 {
		refuse(false, "it holds no %s node for the selector to pick; syntaxTree shows a pattern's nodes", code.Selector)
		return nil
	}
	next := "write one whole expression, statement or declaration, or put it in a larger one and give a selector"
	if i := strings.LastIndexByte(written, '$'); i >= 0 && i+1 < len(written) && written[i+1] >= 'a' && written[i+1] <= 'z' {
		next += "; name holes in capitals, as in $X"
	}
	refuse(true, "it does not parse as %s at %s; %s", c.lang.Name(), place(written, at-plain.span.Start), next)
	return []Reading{plain}
}

// readings tries the groups of contexts in turn, until one has a place for every hole.
func (c *compiler) readings(written string, fill filler, selector ast.KindID) []Reading {
	var readings []Reading
	allowed := 0
	for _, group := range c.lang.PatternContexts() {
		settled := false
		for _, around := range group {
			r := c.parse(around, written, fill)
			if c.err != nil {
				return nil
			}
			if _, faulty := r.fault(); faulty || !r.narrow(selector) {
				continue
			}
			// The errors that are left are holes where the grammar has no place for a name.
			// A further reading may have no more of them, and from a later group, fewer.
			forced := r.count(ast.Node.IsError)
			if len(readings) == 0 {
				allowed = forced
			}
			if settled = settled || forced == 0; forced <= allowed && r.adds(readings) {
				readings = append(readings, r)
			}
		}
		if settled {
			break
		}
		if len(readings) > 0 {
			allowed = readings[0].count(ast.Node.IsError) - 1
		}
	}
	return readings
}

// place describes an offset in a pattern, with the text that follows it.
func place(written string, at int) string {
	at = min(max(at, 0), len(written))
	p := text.NewMapper([]byte(written)).Position(at)
	where := "its end"
	if rest, _, _ := strings.Cut(written[at:], "\n"); at < len(written) {
		where = fmt.Sprintf("%q", text.Clip(rest, 20))
	}
	return fmt.Sprintf("%d:%d (%s)", p.Line+1, p.Character+1, where)
}

func (c *compiler) parse(around, written string, fill filler) Reading {
	if c.err != nil {
		return Reading{}
	}
	before, after, _ := strings.Cut(around, "…")
	disguised, holes := disguise(written, fill, len(before))
	tree, err := c.lang.Parse(c.ctx, []byte(before+disguised+after))
	if err == nil {
		tree, err = tree.WithArguments(c.ctx)
	}
	if err != nil {
		c.fail(err)
		return Reading{}
	}
	return Reading{tree.Root(), before + written + after, ast.Span{Start: len(before), End: len(before) + len(written)}, holes}
}

func (r Reading) isSeveral() bool {
	return !r.Root.HasError() && r.Root.Tree().Covering(r.span.Start, r.span.End) == r.Root && !r.Root.NamedChild(1).IsZero()
}

// fault returns the offset of the first syntax error. It is none that a hole
// stands where no name may, or for more than a name, nor that ";" is left out.
func (r Reading) fault() (at int, faulty bool) {
	afterHole := -1
	for i, tree := 0, r.Root.Tree(); i < tree.Len(); i++ {
		switch n := tree.Node(i); {
		case r.Hole(n) != "":
			i, afterHole = n.After()-1, n.End()
		case n.IsError():
			return n.Start(), true
		case n.IsMissing() && n.Kind() != ";" && (!n.IsNamed() || n.Start() != afterHole):
			return n.Start(), true
		}
	}
	return r.span.End, false
}

// narrow moves Root from the whole tree to the pattern, if that is one node.
func (r *Reading) narrow(selector ast.KindID) bool {
	if selector != 0 {
		for n := range r.Root.Preorder() {
			if n.KindID() == selector && n.Start() >= r.span.Start && r.Holds(n) {
				r.Root = n
				return true
			}
		}
		return false
	}
	r.Root = r.Root.Tree().Covering(r.span.Start, r.span.End)
	if r.Root.Start() != r.span.Start || r.Root.Parent().IsZero() {
		return false
	}
	// A context may add the body to a heading such as "if ($C)", but not an operand to "$A +".
	last := r.Root.Tree().Covering(r.span.End-1, r.span.End)
	return r.Root.End() <= r.span.End+1 || last.IsNamed() || last.Kind() == ")" || last.Kind() == ">" && last.Next().IsZero() || isWord(last.Kind())
}

// adds reports whether r differs from the readings so far. A lone name keeps its
// first reading, or it would also be every kind of member, and so does a pattern
// whose tokens would split: "a <- b" is not "a < -b".
func (r Reading) adds(readings []Reading) bool {
	return len(readings) == 0 || !r.Root.IsLeaf() && r.Hole(r.Root) == "" && r.count(ast.Node.IsLeaf) <= readings[0].count(ast.Node.IsLeaf) &&
		!slices.ContainsFunc(readings, func(seen Reading) bool { return slices.Equal(seen.kinds(), r.kinds()) })
}

func (r Reading) count(is func(ast.Node) bool) (count int) {
	for n := range r.Root.Preorder() {
		if r.Holds(n) && is(n) {
			count++
		}
	}
	return count
}

func (r Reading) kinds() []ast.KindID {
	var kinds []ast.KindID
	for n := range r.Root.Preorder() {
		if r.Holds(n) {
			kinds = append(kinds, n.KindID())
		}
	}
	return kinds
}
