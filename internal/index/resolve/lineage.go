package resolve

import (
	"slices"

	"lspmux/internal/index/facts"
)

// lineage returns a type and all its supertypes, in the order that members are
// looked for. Their arguments are in terms of the type's own parameters.
func (r *Resolver) lineage(v *value) []*value {
	f, key := v.file, -v.scope
	if v.shape == named {
		f, key = v.symbols[0].f, v.symbols[0].i
	}
	return *remember(r, f.lineages, key, &[]*value{v}, func() *[]*value {
		var lines [][]*value
		for _, base := range r.bases(v) {
			line := []*value{base}
			if base.shape == named || base.shape == record {
				line = append(line, mapped(r.lineage(base)[1:], r.envOf(base, nil).apply)...)
			}
			lines = append(lines, line)
		}
		all := slices.Concat(lines...)
		if f.rules.Folders {
			// What is embedded less deeply wins.
			all = nil
			for _, line := range lines {
				all = append(all, line[0])
			}
			for _, line := range lines {
				all = append(all, line[1:]...)
			}
			slices.Reverse(all)
		}
		// A supertype that several share comes after all of them.
		var kept []*value
		for i, layer := range all {
			if !sameType(layer, v) && len(kept) < maxChoices && !slices.ContainsFunc(all[i+1:], func(later *value) bool { return sameType(layer, later) }) {
				kept = append(kept, layer)
			}
		}
		if f.rules.Folders {
			slices.Reverse(kept)
		}
		kept = slices.Insert(kept, 0, v)
		return &kept
	})
}

// bases returns what a type extends, implements, embeds or is defined as.
func (r *Resolver) bases(v *value) []*value {
	var all []*value
	add := func(f *file, refs ...facts.Ref) {
		for _, ref := range refs {
			if base := instance(r.eval(f, ref)); base.shape != outside || f.rules.Types[base.name] != "empty" {
				all = append(all, base)
			}
		}
	}
	if v.shape == record {
		add(v.file, v.file.Scopes[v.scope].Bases...)
		return all
	}
	for _, s := range v.symbols {
		if s.facts().Body != 0 {
			add(s.f, s.body().Bases...)
		}
		if s.isType() && s.facts().Type != 0 {
			add(s.f, s.facts().Type)
		}
	}
	if t := v.symbols[0]; t.f.rules.Crates {
		r.eachImpl(v, func(f *file, scope int32) { add(f, f.Scopes[scope].Bases...) })
	}
	return all
}

// eachImpl visits the blocks that add members to a type.
func (r *Resolver) eachImpl(v *value, visit func(f *file, scope int32)) {
	t := v.symbols[0]
	for _, path := range r.source.Mentioning(wordOf(t.facts().Name)) {
		f := r.file(path)
		if f == nil || f.rules.Family != t.f.rules.Family {
			continue
		}
		for i := range f.Scopes {
			if s := &f.Scopes[i]; s.Self != 0 && s.Kind.HasMembers() && f.lastWord(s.Self) == t.facts().Name && sameType(r.owner(f, s.Self), v) {
				visit(f, int32(i))
			}
		}
	}
}

// lastWord returns the name that a type is written with, without its path and arguments.
func (f *file) lastWord(ref facts.Ref) string {
	if x := f.expr(ref); x != nil && x.Op == facts.OpIndex {
		ref = x.Of
	}
	if i, ok := ref.Use(); ok {
		return f.Uses[i].Name
	}
	return ""
}
