package resolve

import (
	"slices"

	"lspmux/internal/index/facts"
)

// env binds type parameters by name, and "" to the object that a method runs on.
// Names suffice: a method nearly always repeats those of its type.
type env struct {
	name  string
	value *value
	next  *env
}

func (e *env) get(name string) *value {
	for ; e != nil; e = e.next {
		if e.name == name {
			return e.value
		}
	}
	return nil
}

// maxNesting ends the growth of types such as List[List[…]] that contain themselves.
const maxNesting = 6

// apply returns v with what e binds put in.
func (e *env) apply(v *value) *value { return e.applyWithin(v, maxNesting) }

func (e *env) applyWithin(v *value, depth int) *value {
	switch {
	case e == nil:
		return v
	case depth == 0:
		return unknownValue
	case v.shape == parameter || v.self:
		name := ""
		if !v.self {
			name = v.symbols[0].facts().Name
		}
		if bound := e.get(name); bound != nil && (bound.shape != unknown || v.shape != parameter) {
			if bound = instance(bound); v.static {
				bound = static(bound)
			}
			return bound.guessed(v.guess)
		}
	}
	if v.shape == function || v.shape == record {
		inner := e
		for own := v.env; own != nil; own = own.next {
			inner = &env{own.name, e.applyWithin(own.value, depth-1), inner}
		}
		return v.with(func(v *value) { v.env = inner })
	}
	if len(v.args) == 0 {
		return v
	}
	args := mapped(v.args, func(arg *value) *value { return e.applyWithin(arg, depth-1) })
	if v.shape == either && !v.static {
		return oneOf(args...).guessed(v.guess)
	}
	return v.with(func(v *value) { v.args = args })
}

// typeParameters returns those that a scope declares, or that its bases mention:
// Python's class A(Generic[T]).
func (r *Resolver) typeParameters(f *file, scope int32) []symbol {
	if scope == 0 {
		return nil
	}
	all := filter(f.within(scope), func(s symbol) bool { return s.kind() == facts.TypeParameter })
	if parent := f.Scopes[scope].Parent; f.rules.Pointers && f.Scopes[parent].Kind == facts.BlockScope {
		return r.typeParameters(f, parent) // a template's header
	}
	if len(all) > 0 || !f.rules.ClassScope {
		return all
	}
	for _, base := range slices.Backward(f.Scopes[scope].Bases) {
		if x := f.expr(base); x != nil && x.Op == facts.OpIndex {
			for _, item := range x.Items {
				if v := r.eval(f, item); v.shape == parameter && !slices.Contains(all, v.symbols[0]) {
					all = append(all, v.symbols[0])
				}
			}
		}
	}
	return all
}

// envOf returns what a value binds its type's parameters to, on top of outer.
func (r *Resolver) envOf(v *value, outer *env) *env {
	if v.shape == named && len(v.args) > 0 {
		for i, p := range r.typeParameters(v.symbols[0].f, v.symbols[0].facts().Body) {
			if i < len(v.args) {
				outer = &env{p.facts().Name, v.args[i], outer}
			}
		}
	}
	for own := v.env; own != nil; own = own.next {
		if own.name != "" {
			outer = &env{own.name, own.value, outer}
		}
	}
	return outer
}
