package resolve

import (
	"slices"
	"strings"

	"lspmux/internal/index/facts"
)

const (
	maxNamesakes     = 20
	maxNamesakeFiles = 200
)

// namesakes returns the declarations that only share a use's name, likeliest first.
func (r *Resolver) namesakes(f *file, use int32) []symbol {
	u := &f.Uses[use]
	near := rank(r.filesDeclaring(u.Name), func(path string) int { return points(32, path == f.path) + nearness(path, f.path) })
	near = near[:min(len(near), maxNamesakeFiles)]
	all := filter(r.declared(f, u.Name, func(path string) bool { return slices.Contains(near, path) }), func(s symbol) bool {
		return !s.f.IsLocal(s.facts()) && !isAlias(s) && wantedBy(u).fits(s)
	})
	receiver, written := r.eval(f, u.Of), ""
	if i, ok := u.Of.Use(); ok {
		written = strings.ToLower(strings.Trim(f.Uses[i].Name, "_"))
	}
	siblings := f.membersUsedWith(use)
	all = rank(all, func(s symbol) int {
		score := points(4096, s.isMember() == (u.Flags&facts.Member != 0)) + points(16, s.f == f) + points(1, s.f.built) +
			points(256, u.Flags&facts.Call == 0 == (s.kind() != facts.Function || s.is(facts.Getter))) +
			points(2, !s.is(facts.Assigned)) + points(128, s.home().Kind != facts.LiteralScope) + 4*nearness(s.f.path, f.path)
		holder := r.holder(s)
		if holder.shape != named && holder.shape != record {
			return score
		}
		if len(siblings) > 0 && len(all) <= maxNamesakeFiles {
			had := filter(siblings, func(name string) bool { return len(r.member(holder, wanted{name: name}, f).hits) > 0 })
			score += 512 * len(had) / len(siblings)
		}
		if holder.shape == named {
			name := holder.symbols[0].facts().Name
			lower := strings.ToLower(name)
			score += points(1024, r.mayBe(receiver, holder)) + points(32, len(f.named(name)) > 0) +
				points(64, len(written) > 2 && (strings.Contains(lower, written) || strings.Contains(written, lower))) + points(32, written == lower)
		}
		return score
	})
	return all[:min(len(all), maxNamesakes)]
}

// mayBe reports whether a test could narrow a value to the type t.
func (r *Resolver) mayBe(v, t *value) bool {
	if v.shape == either {
		return slices.ContainsFunc(v.args, func(arg *value) bool { return r.mayBe(arg, t) })
	}
	return v.shape == named && r.extends(t, v)
}

// membersUsedWith returns the other members that nearby code uses on a receiver of the same name.
func (f *file) membersUsedWith(use int32) []string {
	const reach = 150
	receiver, ok := f.Uses[use].Of.Use()
	var names []string
	for i := max(int(use)-reach, 0); ok && i < min(int(use)+reach, len(f.Uses)) && len(names) < 8; i++ {
		u := &f.Uses[i]
		if of, ok := u.Of.Use(); ok && f.Uses[of].Name == f.Uses[receiver].Name && u.Name != f.Uses[use].Name && !slices.Contains(names, u.Name) {
			names = append(names, u.Name)
		}
	}
	return names
}
