package resolve

import (
	"cmp"
	"path/filepath"
	"slices"
	"sort"
	"strings"

	"lspmux/internal/index/facts"
)

// file is a file's facts with what has been worked out about them.
type file struct {
	*facts.File
	path, dir string
	rules     *rules
	built     bool // for the current platform

	byName  map[string][]int32 // symbols, by scope and then by place
	openers map[int32]int32    // the symbol that opens a scope
	byScope map[int32][]int32

	uses     table[int32, found]
	aliases  table[int32, found]
	exports  table[wanted, found]
	exprs    table[facts.Ref, value]
	symbols  table[int32, value]
	lineages table[int32, []*value] // by type symbol, or by negated scope
	modules  map[string]Module
	included map[string]bool
	written  map[string]bool
}

func (r *Resolver) file(path string) *file {
	f, ok := r.files[path]
	if !ok {
		if known := r.source.Facts(path); known != nil {
			f = newFile(path, known)
			r.weight += len(known.Uses) + len(known.Symbols)
		}
		r.files[path] = f
	}
	return f
}

func newFile(path string, known *facts.File) *file {
	return &file{
		File: known, path: path, dir: filepath.Dir(path), rules: rulesOf(known.Language), built: isBuilt(path, known),
		uses: table[int32, found]{}, aliases: table[int32, found]{}, exports: table[wanted, found]{},
		exprs: table[facts.Ref, value]{}, symbols: table[int32, value]{}, lineages: table[int32, []*value]{},
		modules: map[string]Module{},
	}
}

func (r *Resolver) filesDeclaring(name string) []string {
	paths, ok := r.declaring[name]
	if !ok {
		paths = r.source.Declaring(name)
		r.declaring[name] = paths
	}
	return paths
}

// declared returns the symbols of that name in the files of from's family that keep accepts.
func (r *Resolver) declared(from *file, name string, keep func(path string) bool) []symbol {
	var all []symbol
	for _, path := range r.filesDeclaring(name) {
		if keep != nil && !keep(path) {
			continue
		}
		if f := r.file(path); f != nil && f.rules.Family == from.rules.Family {
			for _, i := range f.named(name) {
				all = append(all, symbol{f, i})
			}
		}
	}
	return all
}

// inFolder returns a test for the files directly in dir.
func inFolder(dir string) func(string) bool {
	return func(path string) bool {
		return len(path) > len(dir)+1 && path[len(dir)] == filepath.Separator && strings.HasPrefix(path, dir) &&
			!strings.ContainsRune(path[len(dir)+1:], filepath.Separator)
	}
}

func (r *Resolver) imported(from *file, specifier string) Module {
	module, ok := from.modules[specifier]
	if !ok {
		module = r.source.Imported(from.path, specifier)
		from.modules[specifier] = module
	}
	return module
}

func (f *file) named(name string) []int32 {
	if f.byName == nil {
		order := make([]int32, len(f.Symbols))
		for i := range order {
			order[i] = int32(i)
		}
		slices.SortStableFunc(order, func(a, b int32) int { return cmp.Compare(f.Symbols[a].Scope, f.Symbols[b].Scope) })
		f.byName = make(map[string][]int32, len(order)/2)
		for _, i := range order {
			f.byName[f.Symbols[i].Name] = append(f.byName[f.Symbols[i].Name], i)
		}
	}
	return f.byName[name]
}

// bound returns the symbols of that name in one scope, in source order.
func (f *file) bound(scope int32, name string) []symbol {
	named := f.named(name)
	var all []symbol
	for at := sort.Search(len(named), func(i int) bool { return f.Symbols[named[i]].Scope >= scope }); at < len(named) && f.Symbols[named[at]].Scope == scope; at++ {
		all = append(all, symbol{f, named[at]})
	}
	return all
}

func (f *file) indexScopes() {
	if f.openers != nil {
		return
	}
	f.openers, f.byScope = map[int32]int32{}, map[int32][]int32{}
	for i := range f.Symbols {
		s := &f.Symbols[i]
		f.byScope[s.Scope] = append(f.byScope[s.Scope], int32(i))
		if s.Body != 0 {
			f.openers[s.Body] = int32(i)
		}
	}
}

// opener returns the symbol whose body a scope is.
func (f *file) opener(scope int32) (symbol, bool) {
	f.indexScopes()
	i, ok := f.openers[scope]
	return symbol{f, i}, ok
}

// within returns every symbol bound in one scope.
func (f *file) within(scope int32) []symbol {
	f.indexScopes()
	all := make([]symbol, len(f.byScope[scope]))
	for at, i := range f.byScope[scope] {
		all[at] = symbol{f, i}
	}
	return all
}

func (f *file) expr(ref facts.Ref) *facts.Expr {
	if i, ok := ref.Expr(); ok {
		return &f.Exprs[i]
	}
	return nil
}

func (f *file) isAmbient() bool { return strings.Contains(filepath.Base(f.path), ".d.") }

func (f *file) isTest() bool { return strings.HasSuffix(f.path, "_test.go") }

// nearness counts the folders that two paths share, up to 31.
func nearness(a, b string) int {
	same := 0
	for same < len(a) && same < len(b) && a[same] == b[same] {
		same++
	}
	return min(strings.Count(a[:same], string(filepath.Separator)), 31)
}
