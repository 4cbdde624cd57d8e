package resolve

import (
	"slices"

	"lspmux/internal/index/facts"
)

// member finds a name on a receiver. from is the file that asks.
func (r *Resolver) member(v *value, w wanted, from *file) *found {
	return r.memberWithin(v, w, from, maxNesting).doubted(v.guess)
}

func (r *Resolver) memberWithin(v *value, w wanted, from *file, depth int) *found {
	if depth == 0 {
		return notFound
	}
	switch v.shape {
	case unknown, nothing:
		return notFound
	case module:
		return r.inModule(v, w, from)
	case either, both:
		var all []*found
		for _, arg := range v.args {
			result := r.memberWithin(arg, w, from, depth-1).doubted(arg.guess)
			if v.shape == both && len(result.hits) > 0 {
				return result
			}
			all = append(all, result)
		}
		return joined(all)
	case parameter:
		bound := v.symbols[0]
		return r.memberWithin(instance(r.eval(bound.f, bound.facts().Type)), w, from, depth-1)
	case named, record:
		return r.inherited(v, w, from, depth)
	case outside:
		if v.static && v.path != "" && from.rules.Qualified {
			if result := r.global(from, v.path, w); len(result.hits) > 0 {
				return result
			}
		}
	}
	return r.builtinMember(v, w, from)
}

// inherited looks for a member in a type and then in its supertypes.
func (r *Resolver) inherited(v *value, w wanted, from *file, depth int) *found {
	beyond := notFound // what a supertype that the index does not hold may offer
	outer := r.envOf(v, nil)
	if v.static && from.rules.Crates && !w.has(facts.TypeName) {
		w.flags |= facts.Passed // a path cannot name a field
	}
	var overloads []symbol
	var first *env
	for i, layer := range r.lineage(v) {
		if i > 0 {
			layer = outer.apply(layer)
		} else {
			layer = v
		}
		if layer.shape != named && layer.shape != record {
			result := r.memberWithin(layer, w, from, depth-1)
			if len(result.hits) > 0 && len(overloads) == 0 {
				return result
			}
			// A subtype may have the member as well as the supertype outside.
			if !beyond.known() {
				beyond = result.doubted(!from.rules.Folders)
			}
			continue
		}
		symbols := filter(r.own(layer, w.name, from), w.fits)
		if len(symbols) == 0 {
			if layer.shape == record && len(overloads) == 0 {
				if result := r.passedOn(layer.file, layer.scope, w); result.known() {
					return result
				}
			}
			continue
		}
		if first == nil {
			first = r.envOf(layer, &env{"", v, nil})
		}
		overloads = append(overloads, symbols...)
		if !from.rules.Overloads || !w.has(facts.Call) || slices.ContainsFunc(symbols, func(s symbol) bool { return w.arity(s) > 0 }) {
			break
		}
	}
	if len(overloads) == 0 {
		return r.missing(v, w, from, beyond)
	}
	result := r.settle(w, ByType, overloads)
	if result.via.f == nil && len(result.hits) > 0 {
		result.hits[0].env = first
	}
	return result
}

// missing handles a member that no layer of a type declares.
func (r *Resolver) missing(v *value, w wanted, from *file, beyond *found) *found {
	if v.shape == named && v.static && w.name == "new" && from.rules.Dynamic && from.rules.Global {
		return &found{external: true, value: v, hits: r.constructors(v, w, from).hits, evidence: ByType}
	}
	if from.rules.Methods[w.name] == "same" && from.rules.Crates && !beyond.known() {
		return foundOutside(compound(method, v).with(func(m *value) { m.name = w.name })).doubted(true)
	}
	return beyond
}

// own returns the members of that name which a type declares itself.
func (r *Resolver) own(v *value, name string, from *file) []symbol {
	if v.shape == record {
		return v.file.bound(v.scope, name)
	}
	var symbols []symbol
	for _, twin := range v.symbols {
		if body := twin.facts().Body; body != 0 && twin.body().Kind.HasMembers() {
			symbols = append(symbols, filter(twin.f.bound(body, name), func(s symbol) bool { return s.kind() != facts.TypeParameter })...)
		}
	}
	t := v.symbols[0]
	var candidates []symbol
	switch rules := t.f.rules; {
	case rules.Folders:
		candidates = r.declared(t.f, name, inFolder(t.f.dir))
	case rules.Extensions || rules.Global || from.rules.Extensions:
		candidates = r.declared(t.f, name, nil)
	default:
		for _, i := range t.f.named(name) {
			candidates = append(candidates, symbol{t.f, i})
		}
	}
	attached := filter(candidates, func(s symbol) bool { return r.isAttached(s, v) })
	if len(attached) == 0 {
		return symbols
	}
	if t.f.rules.Crates {
		// A type's own method comes before that of a trait.
		return rank(append(symbols, attached...), func(s symbol) int { return points(1, len(s.home().Bases) == 0) })
	}
	return closestFirst(from, append(symbols, attached...))
}

// isAttached reports whether a symbol that stands outside a type is a member of it.
func (r *Resolver) isAttached(s symbol, v *value) bool {
	return s.facts().Owner != 0 && sameType(r.holder(s), v)
}

// holder returns the type or object that a symbol is a member of.
func (r *Resolver) holder(s symbol) *value {
	sym := s.facts()
	if sym.Owner != 0 {
		return r.owner(s.f, sym.Owner)
	}
	if s.home().Kind.HasMembers() {
		return r.typeOfScope(s.f, sym.Scope)
	}
	return unknownValue
}

// owner evaluates the type that members are added to, looking through aliases.
func (r *Resolver) owner(f *file, ref facts.Ref) *value {
	v := instance(r.eval(f, ref))
	if opener, ok := v.opener(); ok {
		return &value{shape: named, symbols: []symbol{opener}}
	}
	for range maxNesting {
		if v.shape != named || v.symbols[0].kind() != facts.TypeAlias {
			break
		}
		v = instance(r.eval(v.symbols[0].f, v.symbols[0].facts().Type))
	}
	return v
}

func (r *Resolver) typeOfScope(f *file, scope int32) *value {
	if self := f.Scopes[scope].Self; self != 0 {
		return r.owner(f, self)
	}
	if opener, ok := f.opener(scope); ok && opener.kind() == facts.Type {
		return instance(r.symbolValue(opener))
	}
	return &value{shape: record, file: f, scope: scope}
}

// self returns the object that the code in a scope runs on.
func (r *Resolver) self(f *file, scope int32) *value {
	for ; scope > 0; scope = f.Scopes[scope].Parent {
		if s := &f.Scopes[scope]; s.Self != 0 || isClass(s.Kind) {
			return r.typeOfScope(f, scope)
		} else if parent := s.Parent; s.Kind.IsFunction() && f.Scopes[parent].Kind == facts.LiteralScope {
			// A method of an object literal, unless it is an arrow function.
			if opener, ok := f.opener(scope); s.Kind == facts.UnboundScope || ok && opener.kind() == facts.Function {
				return r.typeOfScope(f, parent).guessed(true)
			}
		} else if s.Kind == facts.UnboundScope {
			break
		}
	}
	return unknownValue
}

// constructors finds what runs when the type v is called.
func (r *Resolver) constructors(v *value, w wanted, from *file) *found {
	t := v.symbols[0]
	switch w.name, w.flags = t.f.rules.Constructor, w.flags&facts.Call; w.name {
	case "":
		return notFound
	case "=":
		w.name, w.flags = t.facts().Name, facts.Call
		return r.settle(w, ByType, filter(r.own(v, w.name, from), func(s symbol) bool { return s.kind() == facts.Function }))
	}
	return r.member(instance(v), w, from)
}
