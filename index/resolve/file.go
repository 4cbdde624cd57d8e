package resolve

import (
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"github.com/zeebo/xxh3"

	"lspmux/index/facts"
	"lspmux/internal/text"
)

// file is a file's facts with what has been worked out about them.
type file struct {
	*facts.File
	path, dir string
	rules     *rules
	built     bool // for the current platform

	// questions, if set, gets what is asked about the file. See questions.go.
	questions questionSet
	pathHash  uint64

	// Each of these is made when it is first needed.
	included       map[string]bool   // see includes
	packageImports map[string]symbol // see importOfPackage
	functionOwners map[string]bool   // see isGivenFunctions

	// These are the tables of remember.
	uses         table[int32, resolution]
	aliases      table[int32, resolution]
	exports      table[query, resolution]
	exprValues   table[facts.Ref, value]
	symbolValues table[int32, value]
	lineages     table[int32, []*value] // by type symbol, or by negated scope

	modules map[string]Module // by specifier
}

// file returns nil for a file that has no facts.
func (r *Resolver) file(path string) *file {
	f, ok := r.files[path]
	if !ok {
		r.questions.add(aboutFile(path))
		if known := r.source.Facts(path); known != nil {
			f = newFile(path, known)
			f.questions = r.questions
			r.factsHeld += len(known.Uses) + len(known.Symbols)
		}
		r.files[path] = f
	}
	return f
}

func newFile(path string, known *facts.File) *file {
	rules := rulesOf(known.Language)
	return &file{
		File:         known,
		path:         path,
		pathHash:     xxh3.HashString(path),
		dir:          filepath.Dir(path),
		rules:        rules,
		built:        rules.builds == nil || rules.builds.IsBuilt(path, known.Constraint),
		uses:         table[int32, resolution]{},
		aliases:      table[int32, resolution]{},
		exports:      table[query, resolution]{},
		exprValues:   table[facts.Ref, value]{},
		symbolValues: table[int32, value]{},
		lineages:     table[int32, []*value]{},
		modules:      map[string]Module{},
	}
}

// filesDeclaring returns the files that may declare a name, sorted.
func (r *Resolver) filesDeclaring(name string) []string {
	r.questions.add(aboutNameAnywhere(hashName(name)))
	return r.declaringUnnoted(name)
}

// declaringUnnoted is filesDeclaring for a caller that notes a narrower question.
func (r *Resolver) declaringUnnoted(name string) []string {
	paths, ok := r.declaring[name]
	if !ok {
		paths = r.source.Declaring(name)
		r.declaring[name] = paths
	}
	return paths
}

// declared returns the symbols of that name in the files of from's family. keep, if set, chooses among the files.
func (r *Resolver) declared(from *file, name string, keep func(path string) bool) []symbol {
	return r.declaredAmong(r.filesDeclaring(name), from, name, keep)
}

// declaredInFolder is declared for the files directly in dir.
func (r *Resolver) declaredInFolder(from *file, dir, name string) []symbol {
	r.questions.add(aboutNameInFolder(xxh3.HashString(dir), hashName(name)))
	paths := r.declaringUnnoted(name)
	first, _ := slices.BinarySearch(paths, dir+string(filepath.Separator))
	end, _ := slices.BinarySearch(paths, dir+string(filepath.Separator+1))
	return r.declaredAmong(paths[first:end], from, name, inFolder(dir))
}

func (r *Resolver) declaredAmong(paths []string, from *file, name string, keep func(path string) bool) []symbol {
	var all []symbol
	for _, path := range paths {
		if keep != nil && !keep(path) {
			continue
		}
		if f := r.file(path); f != nil && f.isOfFamily(from) {
			for _, i := range f.Named(name) { // the caller's question covers every one of these files
				all = append(all, symbol{f, i})
			}
		}
	}
	return all
}

// inFolder returns a test for the files directly in dir.
func inFolder(dir string) func(path string) bool {
	return func(path string) bool {
		isBelow := len(path) > len(dir)+1 && path[len(dir)] == filepath.Separator && strings.HasPrefix(path, dir)
		return isBelow && !strings.ContainsRune(path[len(dir)+1:], filepath.Separator)
	}
}

// maxNearness leaves room for weightier reasons in a ranking.
const maxNearness = 31

// nearness counts the folders that two paths share.
func nearness(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	return min(strings.Count(a[:same], string(filepath.Separator)), maxNearness)
}

func (f *file) isOfFamily(other *file) bool { return f.rules.family == other.rules.family }

func (f *file) isAmbient() bool {
	return f.rules.AmbientFiles != "" && strings.Contains(filepath.Base(f.path), f.rules.AmbientFiles)
}

func (f *file) isTestOnly() bool {
	return f.rules.TestOnlyFiles != "" && strings.HasSuffix(f.path, f.rules.TestOnlyFiles)
}

// stem returns the file's name without its extension.
func (f *file) stem() string { return text.Stem(f.path) }

// standsForFolder reports whether importing the file's folder gives this file.
func (f *file) standsForFolder() bool { return slices.Contains(f.rules.IndexFiles, f.stem()) }

// StandsForFolder reports whether an import of a file's folder leads to that file, as to index.ts.
func StandsForFolder(lang, path string) bool {
	return slices.Contains(rulesOf(lang).IndexFiles, text.Stem(path))
}

// platform returns a text that the files for one platform share.
func (f *file) platform() string {
	if f.rules.builds == nil {
		return ""
	}
	return f.rules.builds.Platform(f.path, f.Constraint)
}

// named returns the indexes of the symbols of that name, by scope and then by place.
func (f *file) named(name string) []int32 {
	f.noteName(name)
	return f.Named(name)
}

// bound returns the symbols of that name in one scope, in source order.
func (f *file) bound(scope int32, name string) []symbol {
	named := f.named(name)
	first := sort.Search(len(named), func(i int) bool { return f.Symbols[named[i]].Scope >= scope })
	var all []symbol
	for _, i := range named[first:] {
		if f.Symbols[i].Scope != scope {
			break
		}
		all = append(all, symbol{f, i})
	}
	return all
}

// opener returns the symbol whose body a scope is.
func (f *file) opener(scope int32) (symbol, bool) {
	i, ok := f.Opener(scope)
	if ok {
		f.noteName(f.Symbols[i].Name)
	}
	return symbol{f, i}, ok
}

// allIn returns every symbol bound in one scope.
func (f *file) allIn(scope int32) []symbol {
	f.noteAllNames()
	all := make([]symbol, len(f.BoundIn(scope)))
	for at, i := range f.BoundIn(scope) {
		all[at] = symbol{f, i}
	}
	return all
}

// parametersIn returns the symbols of a scope that are of a kind: facts.Parameter or facts.TypeParameter.
// Unlike allIn, it asks about no further name, as they are part of the declaration that opens the scope.
func (f *file) parametersIn(scope int32, kind facts.Kind) []symbol {
	var parameters []symbol
	for _, i := range f.BoundIn(scope) {
		if f.Symbols[i].Kind == kind {
			parameters = append(parameters, symbol{f, i})
		}
	}
	return parameters
}

// namespaceScope returns the innermost namespace or inline module from scope outwards, or else the file's scope.
func (f *file) namespaceScope(scope int32) int32 {
	for scope > 0 && f.Scopes[scope].Kind != facts.NamespaceScope {
		scope = f.Scopes[scope].Parent
	}
	return scope
}

// expr returns the expression that ref names, or nil if it names a use or nothing.
func (f *file) expr(ref facts.Ref) *facts.Expr {
	if i, ok := ref.Expr(); ok {
		return &f.Exprs[i]
	}
	return nil
}

// isOp reports whether ref names an expression of that form.
func (f *file) isOp(ref facts.Ref, op facts.Op) bool {
	x := f.expr(ref)
	return x != nil && x.Op == op
}

// lastWord returns the name that a type is written with, without its path and arguments: Map of util.Map<K, V>.
func (f *file) lastWord(ref facts.Ref) string {
	if f.isOp(ref, facts.OpIndex) {
		ref = f.expr(ref).Of
	}
	if i, ok := ref.Use(); ok {
		return f.Uses[i].Name
	}
	return ""
}

func isClass(kind facts.ScopeKind) bool {
	return kind == facts.RecordScope || kind == facts.InterfaceScope
}

// symbol is a Symbol within one hold of the lock.
type symbol struct {
	file  *file
	index int32 // in its Symbols, or wholeFile
}

// wholeFile is the index of the symbol that stands for a file as a module.
const wholeFile = -1

func (s symbol) facts() *facts.Symbol {
	if s.index == wholeFile {
		return s.file.asModule()
	}
	return &s.file.Symbols[s.index]
}

func (f *file) asModule() *facts.Symbol {
	name := f.stem()
	if f.standsForFolder() {
		name = filepath.Base(f.dir)
	}
	return &facts.Symbol{Name: name, Kind: facts.Namespace, Flags: facts.Unnamed}
}

func (s symbol) isZero() bool                    { return s.file == nil }
func (s symbol) name() string                    { return s.facts().Name }
func (s symbol) kind() facts.Kind                { return s.facts().Kind }
func (s symbol) is(flags facts.SymbolFlags) bool { return s.facts().Flags&flags != 0 }
func (s symbol) isFunction() bool                { return s.kind() == facts.Function }
func (s symbol) isVariable() bool                { return s.kind().IsVariable() }
func (s symbol) isType() bool                    { return s.kind() == facts.Type || s.kind() == facts.TypeAlias }
func (s symbol) isTypeParameter() bool           { return s.kind() == facts.TypeParameter }

// home returns the scope that the symbol is bound in.
func (s symbol) home() *facts.Scope { return &s.file.Scopes[s.facts().Scope] }

// body returns the scope that the symbol opens, or that of the file if it opens none.
func (s symbol) body() *facts.Scope { return &s.file.Scopes[s.facts().Body] }

// hasOwner reports whether the symbol is declared outside the type that it is a member of.
func (s symbol) hasOwner() bool { return s.facts().Owner != 0 }

// isMember reports whether the symbol belongs to a type or an object.
func (s symbol) isMember() bool {
	home := s.home().Kind
	return s.hasOwner() || home.HasMembers() && home != facts.NamespaceScope && !s.isTypeParameter()
}

// isNested reports whether the symbol is bound in a function or a block, or is a type parameter.
func (s symbol) isNested() bool { return s.file.IsLocal(s.facts()) }

// isLocal reports whether only the code around the symbol can name it. After a
// syntax error, a top-level declaration may only seem to be nested.
func (s symbol) isLocal() bool {
	return s.isNested() && (s.facts().Declaration == nil || len(s.file.Errors) == 0) && !s.isParameterOfPartialType()
}

// isPrototype reports whether the symbol only announces a definition that stands elsewhere.
func (s symbol) isPrototype() bool {
	return s.is(facts.Bodiless) && (s.file.rules.Prototypes || s.is(facts.Partial))
}

// typeParameterCount returns how many type parameters the symbol declares: 2 for Map<K, V>.
func (s symbol) typeParameterCount() int {
	body := s.facts().Body
	if body == 0 {
		return 0
	}
	return len(s.file.parametersIn(body, facts.TypeParameter))
}

func (s symbol) public() Symbol { return Symbol{s.facts(), s.file.path, int(s.index)} }

// fromPublic returns the symbol that a caller names, if its file still has it.
func (r *Resolver) fromPublic(s Symbol) (symbol, bool) {
	f := r.file(s.Path)
	return symbol{f, int32(s.Index)}, f != nil && !s.IsZero() && s.Index < len(f.Symbols)
}

// toPublic returns each symbol once, in the order given.
func toPublic(symbols []symbol) []Symbol {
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
