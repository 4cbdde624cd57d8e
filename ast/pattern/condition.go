package pattern

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"lspmux/ast"
	"lspmux/internal/refusal"
)

// condition is a compiled part of a rule.
type condition interface {
	// matches leaves no bindings when it fails.
	matches(s *search, n ast.Node) bool
	// filter passes every text in which some node matches.
	filter() Filter
}

// compiler turns clauses into conditions, and keeps the first fault.
type compiler struct {
	ctx   context.Context
	lang  *ast.Language
	holes []string
	err   error
}

func (c *compiler) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

// condition keeps ast-grep's order of keys, which decides where a hole is first bound.
func (c *compiler) condition(from *clause) condition {
	var parts every
	if from.code != nil {
		parts = append(parts, c.code(from.path+"pattern", *from.code))
	}
	if from.kind != "" {
		parts = append(parts, ofKind(c.kind(from.path+"kind", from.kind)))
	}
	if from.regex != nil {
		parts = append(parts, withText{from.regex})
	}
	for _, part := range from.all {
		parts = append(parts, c.condition(part))
	}
	if from.any != nil {
		var choices some
		for _, choice := range from.any {
			choices = append(choices, c.condition(choice))
		}
		parts = append(parts, choices)
	}
	if from.not != nil {
		parts = append(parts, negation{c.unbinding(from.not)})
	}
	for _, r := range from.relations {
		parts = append(parts, c.relation(from.path+string(r.direction), r))
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return parts
}

// unbinding compiles a clause whose holes never reach a match.
func (c *compiler) unbinding(from *clause) condition {
	defer func(mark int) { c.holes = c.holes[:mark] }(len(c.holes))
	return c.condition(from)
}

func (c *compiler) kind(path, name string) ast.KindID {
	id := c.lang.KindID(name, true)
	if id == 0 {
		c.fail(&Error{path: path, message: fmt.Sprintf("%s has no node kind %q (syntaxTree shows the kinds of some code)%s",
			c.lang.Name(), name, refusal.Suggest(name, c.lang.Kinds()))})
	}
	return id
}

func (c *compiler) relation(path string, from relationClause) condition {
	r := &relation{direction: from.direction, target: c.condition(from.target), toEnd: from.toEnd, field: c.lang.FieldID(from.field)}
	if from.field != "" && r.field == 0 {
		c.fail(&Error{path: path + ".field", message: fmt.Sprintf("%s has no field %q%s",
			c.lang.Name(), from.field, refusal.SuggestOrList(from.field, c.lang.Fields()))})
	}
	if from.stop != nil {
		r.stop = c.unbinding(from.stop)
	}
	return r
}

type ofKind ast.KindID

func (k ofKind) matches(_ *search, n ast.Node) bool { return n.KindID() == ast.KindID(k) }
func (ofKind) filter() Filter                       { return Filter{} }

type withText struct{ regex *regexp.Regexp }

func (t withText) matches(s *search, n ast.Node) bool {
	return s.spend(1+len(n.Bytes())/4) && t.regex.Match(n.Bytes())
}
func (t withText) filter() Filter { return RegexFilter(t.regex) }

type every []condition

func (parts every) matches(s *search, n ast.Node) bool {
	mark := len(s.bound)
	for _, part := range parts {
		if !part.matches(s, n) {
			s.bound = s.bound[:mark]
			return false
		}
	}
	return true
}
func (parts every) filter() Filter { return allOf(filters(parts)...) }

type some []condition

func (choices some) matches(s *search, n ast.Node) bool {
	for _, choice := range choices {
		if choice.matches(s, n) {
			return true
		}
	}
	return false
}
func (choices some) filter() Filter { return anyOf(filters(choices)...) }

func filters(of []condition) []Filter {
	list := make([]Filter, len(of))
	for i, c := range of {
		list[i] = c.filter()
	}
	return list
}

type negation struct{ of condition }

func (not negation) matches(s *search, n ast.Node) bool {
	mark := len(s.bound)
	matched := not.of.matches(s, n)
	s.bound = s.bound[:mark]
	return !matched
}
func (negation) filter() Filter { return Filter{} }

// alwaysBinds reports whether every match of c binds a hole to one node.
func alwaysBinds(c condition, hole string) bool {
	switch c := c.(type) {
	case every:
		return slices.ContainsFunc(c, func(part condition) bool { return alwaysBinds(part, hole) })
	case some:
		return !slices.ContainsFunc(c, func(choice condition) bool { return !alwaysBinds(choice, hole) })
	case *relation:
		return alwaysBinds(c.target, hole)
	case *reading:
		return c.root.binds(hole)
	}
	return false
}

type direction string

const (
	inside   direction = "inside"
	has      direction = "has"
	precedes direction = "precedes"
	follows  direction = "follows"
)

// relation holds when a relative of the node matches target.
type relation struct {
	direction direction
	target    condition
	toEnd     bool      // look past the neighbours
	stop      condition // but not past a node that matches this, if it is set
	field     ast.FieldID
}

func (r *relation) filter() Filter { return r.target.filter() }

func (r *relation) matches(s *search, n ast.Node) bool {
	step := ast.Node.Parent
	switch r.direction {
	case has:
		return r.below(s, n)
	case precedes:
		step = ast.Node.Next
	case follows:
		step = ast.Node.Prev
	}
	for from, at := n, step(n); !at.IsZero() && s.spend(1); from, at = at, step(at) {
		if (r.field == 0 || from.FieldID() == r.field && at.ChildByFieldID(r.field) == from) && r.target.matches(s, at) {
			return true
		}
		if r.stopsAt(s, at) {
			break
		}
	}
	return false
}

func (r *relation) below(s *search, n ast.Node) bool {
	i, after := n.Index()+1, n.After()
	if r.field != 0 {
		child := n.ChildByFieldID(r.field)
		i, after = child.Index(), child.After()
	}
	for i < after && s.spend(1) {
		at := n.Tree().Node(i)
		if r.target.matches(s, at) {
			return true
		}
		if i++; r.stopsAt(s, at) {
			i = at.After()
		}
	}
	return false
}

// stopsAt tries the stopping rule apart from what is bound so far.
func (r *relation) stopsAt(s *search, n ast.Node) bool {
	if r.stop == nil {
		return !r.toEnd
	}
	bound := s.bound
	s.bound = bound[len(bound):]
	stops := r.stop.matches(s, n)
	s.bound = bound
	return stops
}
