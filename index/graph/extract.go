package graph

// A fragment is made from one file's facts, text and trace:
//
//  1. Its declarations outside functions, and its calls such as it(…), become units.
//  2. The [tests] table says which of those are tests (extract_tests.go).
//  3. Each use becomes a link from the unit that holds it (extract_links.go).

import (
	"cmp"
	"slices"

	"lspmux/ast"
	"lspmux/index/facts"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// Source is a file of which a fragment is made.
type Source struct {
	// Rel is its path within the workspace, with forward slashes.
	Rel   string
	Text  []byte
	Trace *resolve.Trace
	// Parse returns its tree. It is seldom called.
	Parse func() (*ast.Tree, error)
}

// extraction is the making of one fragment.
type extraction struct {
	Source
	*Fragment
	file  *facts.File
	rules *Rules
	tests *language.Tests
	// isTestSupport is set if the file's path marks it as there for tests.
	isTestSupport bool
	idleUses      IdleUses       // may be nil
	inner         InnerFunctions // may be nil
	uses          []use
}

// Extract returns the fragment of a file.
func Extract(source Source) *Fragment {
	file := source.Trace.Facts()
	x := &extraction{
		Source:        source,
		Fragment:      EmptyFragment(file.Language),
		file:          file,
		rules:         RulesOf(file.Language),
		tests:         language.TestsOf(file.Language),
		isTestSupport: language.IsTestSupport(source.Rel),
	}
	x.Header.Package = file.Package
	x.Header.Constraint = file.Constraint
	x.Header.Imports = file.Imports
	x.Traits = when(len(file.Errors) > 0, Misread) |
		when(x.tests.IsTestFile(source.Rel), TestFile) |
		when(len(file.Uses)+len(file.Imports) == 0, UsesNothing)

	x.addDeclarations()
	x.addTestBlocks()
	x.nestUnits()
	x.markTests()
	if source.Trace.ResolvesNames() {
		x.types, x.members = source.Trace.Hierarchy()
		x.findUses()
		x.setLinks(x.uses)
	}
	return x.Fragment
}

// when returns a flag if condition holds.
func when[T ~uint8 | ~uint16](condition bool, flag T) T {
	if condition {
		return flag
	}
	return 0
}

// ExtractWords returns the fragment of a file that could not be parsed. It says only which names the file holds.
func ExtractWords(lang string, content []byte, problem string) *Fragment {
	f := EmptyFragment(lang)
	f.Problem = problem
	seen := map[resolve.Key]bool{}
	var uses []use
	for start, end := range text.AllWords(content) {
		key := resolve.KeyOfName(string(content[start:end]))
		if IsLinkedWord(content[start]) && !seen[key] {
			seen[key] = true
			uses = append(uses, use{key, Link{Evidence: ByText, Sorts: resolve.AnySort | resolve.Unmatched}})
		}
	}
	f.setLinks(uses)
	return f
}

// IsLinkedWord tells by a word's first byte whether ExtractWords gives it a link. A number gets none.
func IsLinkedWord(first byte) bool { return first > '9' }

func (x *extraction) addDeclarations() {
	for i := range x.file.Symbols {
		s := &x.file.Symbols[i]
		if s.Declaration == nil || s.Kind == facts.Alias || x.file.InFunction(s.Scope) || x.file.InFunction(x.scopeAround(s)) {
			continue
		}
		u := UnitFor(x.file, i)
		u.Key = x.Trace.KeyOf(i)
		u.Owner = x.Trace.OwnerOf(i)
		u.Sort = x.Trace.SortOf(i)
		u.Traits |= when(len(x.usesBefore(s)) > 0, Decorated) |
			when(x.namesBefore(s, x.rules.RegisteringDecorators), Registered) |
			when(u.Kind.Callable() && x.Trace.HasUnseenSupertype(i), UnseenSupertype)
		x.Units = append(x.Units, u)
	}
}

// UnitFor describes any symbol of a file as a unit, as far as the symbol alone says.
func UnitFor(file *facts.File, index int) Unit {
	s := &file.Symbols[index]
	u := Unit{
		Form:      Declaration,
		Name:      s.Name,
		Kind:      ast.Kind(s.Kind.String()),
		NameRange: s.NameRange(),
		Extent:    s.NameRange(),
		Symbol:    int32(index),
		Sort:      resolve.AnySort,
	}
	if d := s.Declaration; d != nil {
		u.Container = d.Container
		u.Kind = d.Kind
		u.Extent = d.Full
		u.Traits = when(d.Exported, Exported)
	}
	isAbstract := s.Flags&facts.Bodiless != 0 || file.Scopes[s.Scope].Kind == facts.InterfaceScope
	isOnlyAType := isAbstract || u.Kind == ast.KindInterface || u.Kind == ast.KindType
	u.Traits |= when(s.Kind == facts.Function, Function) |
		when(s.Kind == facts.Field, Field) |
		when(s.Owner != 0, Attached) |
		when(isAbstract, Abstract) |
		when(isOnlyAType && RulesOf(file.Language).ErasesTypes, Erased)
	return u
}

// scopeAround returns the scope in which a declaration's text stands.
func (x *extraction) scopeAround(s *facts.Symbol) int32 {
	scope := x.file.ScopeAt(s.Start)
	for scope > 0 && x.file.Scopes[scope].Start >= s.Declaration.Full.Start {
		scope = x.file.Scopes[scope].Parent
	}
	return scope
}

// nestUnits puts the units in order, and gives each its parent.
func (x *extraction) nestUnits() {
	slices.SortStableFunc(x.Units, func(a, b Unit) int { return cmp.Compare(a.Extent.Start, b.Extent.Start) })
	for i := 1; i < len(x.Units); i++ {
		parent := int32(i - 1)
		for parent > 0 && !x.Units[parent].Extent.Holds(x.Units[i].Extent.Start) {
			parent = x.Units[parent].Parent
		}
		x.Units[i].Parent = parent
	}
	x.Units = slices.Clone(x.Units) // without the spare room
}

func (x *extraction) symbolOf(u *Unit) *facts.Symbol { return &x.file.Symbols[u.Symbol] }

// usesBefore returns the uses between the start of a declaration and its name: its annotations with their arguments.
func (x *extraction) usesBefore(s *facts.Symbol) []facts.Use {
	first, _ := x.file.UseAt(s.Declaration.Full.Start)
	end, _ := x.file.UseAt(s.Start)
	return x.file.Uses[first:max(first, end)]
}

// namesBefore reports whether one of some names is among the usesBefore a declaration.
func (x *extraction) namesBefore(s *facts.Symbol, names language.Names) bool {
	return slices.ContainsFunc(x.usesBefore(s), func(use facts.Use) bool { return names.Has(use.Name) })
}

// isAnnotated reports whether a declaration has an annotation of one of some names.
// An argument does not count, so #[cfg(test)] is no #[test].
func (x *extraction) isAnnotated(u *Unit, names language.Names) bool {
	return slices.ContainsFunc(x.usesBefore(x.symbolOf(u)), func(use facts.Use) bool {
		return names.Has(use.Name) && !x.isInBrackets(u, use.Start)
	})
}

// isInBrackets reports whether a round bracket that opens in a declaration is still open at an offset.
func (x *extraction) isInBrackets(u *Unit, offset int32) bool {
	depth := 0
	for i, c := range x.between(u.Extent.Start, offset) {
		at := u.Extent.Start + int32(i)
		if c != '(' && c != ')' || facts.Within(x.file.Strings, at) || facts.Within(x.file.Comments, at) {
			continue
		}
		if c == '(' {
			depth++
		} else {
			depth--
		}
	}
	return depth > 0
}

// between returns the text between two offsets, which is empty if they are in the wrong order.
func (x *extraction) between(start, end int32) []byte { return x.Text[start:max(start, end)] }
