package resolve

import (
	"context"
	"slices"

	"lspmux/ast"
	"lspmux/internal/index/facts"
)

// placeholder completes the name being typed, so that "x." parses as a member.
const placeholder = "zq"

// Completions returns the symbols that can be named at offset in a file whose
// current tree is given: the receiver's members after a dot, else the names in
// scope, innermost first. They are not filtered by what is typed. Those of the
// same file have offsets that are valid in the tree's text.
func (r *Resolver) Completions(ctx context.Context, path string, tree *ast.Tree, offset int) ([]Symbol, error) {
	source := tree.Source()
	offset = min(max(offset, 0), len(source))
	completed, err := tree.Language().Parse(ctx, slices.Concat(source[:offset], []byte(placeholder), source[offset:]))
	if err != nil {
		return nil, err
	}
	known, err := facts.Extract(ctx, completed)
	if err != nil {
		return nil, err
	}
	// A resolver of its own keeps the changed text out of what r remembers.
	defer r.lock()()
	scratch, f := New(r.source), newFile(path, known)
	scratch.files[path], scratch.declaring = f, r.declaring
	var symbols []symbol
	switch w := f.wordAt(int32(offset)); {
	case w.use >= 0 && f.Uses[w.use].Flags&facts.Member != 0:
		symbols = scratch.membersOf(scratch.eval(f, f.Uses[w.use].Of), f, maxNesting)
	case w.use >= 0 || !facts.Within(f.Comments, int32(offset)) && !facts.Within(f.Strings, int32(offset)):
		symbols = scratch.visible(f, int32(offset))
	}
	var all []Symbol
	seen := map[string]bool{}
	for _, s := range symbols {
		offered := s.public()
		if seen[offered.Name] || s.f == f && offered.NameRange().Holds(int32(offset)) {
			continue
		}
		if seen[offered.Name] = true; s.f == f && offered.Start > int32(offset) {
			moved := *offered.Symbol
			moved.Start, offered.Symbol = moved.Start-int32(len(placeholder)), &moved
		}
		all = append(all, offered)
	}
	return all, nil
}

func (r *Resolver) visible(f *file, offset int32) []symbol {
	var all []symbol
	inFunction := false
	for scope := f.ScopeAt(offset); scope >= 0; scope = f.Scopes[scope].Parent {
		s := &f.Scopes[scope]
		all = append(all, filter(f.within(scope), func(s symbol) bool { return isVisible(s, offset, inFunction) })...)
		if f.rules.ImplicitSelf && (isClass(s.Kind) || s.Self != 0) {
			all = append(all, r.membersOf(r.self(f, scope), f, maxNesting)...)
		}
		for _, open := range s.Opens {
			all = append(all, r.membersOf(r.eval(f, open), f, maxNesting)...)
		}
		inFunction = inFunction || s.Kind.IsFunction()
	}
	if f.rules.Folders || f.rules.Qualified && !f.rules.Global {
		for _, path := range r.source.Folder(f.dir) {
			if other := r.file(path); other != nil && other.Package == f.Package && other.Language == f.Language && (f.isTest() || !other.isTest()) {
				all = append(all, filter(other.within(0), func(s symbol) bool { return s.kind() != facts.Alias && s.facts().Owner == 0 })...)
			}
		}
	}
	return all
}

func (r *Resolver) membersOf(v *value, from *file, depth int) []symbol {
	var all []symbol
	switch {
	case depth == 0:
	case isHolder(v):
		all = r.allMembers(v)
		for _, layer := range filter(r.lineage(v), func(layer *value) bool { return layer.shape == either || layer.shape == both }) {
			all = append(all, r.membersOf(layer, from, depth-1)...)
		}
	case v.shape == either || v.shape == both:
		for _, arg := range v.args {
			all = append(all, r.membersOf(arg, from, depth-1)...)
		}
	case v.shape == parameter:
		all = r.membersOf(r.eval(v.symbols[0].f, v.symbols[0].facts().Type), from, depth-1)
	case v.shape == module:
		for _, path := range v.files {
			if f := r.file(path); f != nil && !f.isTest() {
				all = append(all, filter(f.within(0), func(s symbol) bool {
					return s.facts().Owner == 0 && (!f.rules.Exports || s.is(facts.Exported) && !isDefault(s.facts().Name)) && (!f.rules.Folders || s.kind() != facts.Alias)
				})...)
				for _, source := range f.Scopes[0].Reexports {
					all = append(all, r.membersOf(r.eval(f, source), from, depth-1)...)
				}
			}
		}
	}
	return filter(all, func(s symbol) bool { return !(&judge{target: s}).isForeign(from) })
}
