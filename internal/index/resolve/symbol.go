package resolve

import (
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/index/facts"
)

// symbol is a Symbol within one hold of the lock. An index of -1 is the file as a module.
type symbol struct {
	f *file
	i int32
}

func (s symbol) facts() *facts.Symbol {
	if s.i >= 0 {
		return &s.f.Symbols[s.i]
	}
	name := strings.TrimSuffix(filepath.Base(s.f.path), filepath.Ext(s.f.path))
	if slices.Contains(s.f.rules.IndexFiles, name) {
		name = filepath.Base(s.f.dir)
	}
	return &facts.Symbol{Name: name, Kind: facts.Namespace, Flags: facts.Unnamed}
}

func (s symbol) kind() facts.Kind                { return s.facts().Kind }
func (s symbol) is(flags facts.SymbolFlags) bool { return s.facts().Flags&flags != 0 }
func (s symbol) body() *facts.Scope              { return &s.f.Scopes[s.facts().Body] }
func (s symbol) home() *facts.Scope              { return &s.f.Scopes[s.facts().Scope] }
func (s symbol) public() Symbol                  { return Symbol{s.facts(), s.f.path, int(s.i)} }

// isMember reports whether the symbol belongs to a type or an object.
func (s symbol) isMember() bool {
	home := s.home().Kind
	return s.facts().Owner != 0 || home.HasMembers() && home != facts.NamespaceScope && s.kind() != facts.TypeParameter
}

// isLocal reports whether only the code around the symbol can name it. After a
// syntax error, a top-level declaration may only seem to be nested.
func (s symbol) isLocal() bool {
	sym := s.facts()
	return s.f.IsLocal(sym) && (sym.Declaration == nil || len(s.f.Errors) == 0)
}

func (s symbol) isType() bool { return s.kind() == facts.Type || s.kind() == facts.TypeAlias }

func (r *Resolver) private(s Symbol) (symbol, bool) {
	f := r.file(s.Path)
	return symbol{f, int32(s.Index)}, f != nil && !s.IsZero() && s.Index < len(f.Symbols)
}

// publics returns each symbol once, in the order given.
func publics(symbols []symbol) []Symbol {
	var all []Symbol
	seen := map[symbol]bool{}
	for _, s := range symbols {
		if !seen[s] {
			seen[s] = true
			all = append(all, s.public())
		}
	}
	return all
}
