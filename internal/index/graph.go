package index

import (
	"slices"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/imports"
)

// Import is an import with where it leads.
type Import struct {
	facts.Import
	Target imports.Target
}

// ImportsOf returns a file's imports in the order of its text. It waits for no build.
func (v *View) ImportsOf(path string) []Import {
	if file := v.Facts(path); file != nil {
		return v.resolveImports(path, file)
	}
	return nil
}

func (v *View) resolveImports(path string, file *facts.File) []Import {
	var found []Import
	for _, imp := range file.Imports {
		if imp.Implied {
			continue
		}
		whole := Import{imp, v.Imports().Resolve(path, file.Language, imp.Specifier)}
		modules := 0
		for _, name := range imp.Names {
			inner := Import{Import: facts.Import{Specifier: imports.Join(file.Language, imp.Specifier, name), Range: imp.Range}}
			inner.Target = v.Imports().Resolve(path, file.Language, inner.Specifier)
			if inner.Target.Found() && len(inner.Target.Rest) == 0 && !slices.Equal(inner.Target.Files, whole.Target.Files) {
				found, modules = append(found, inner), modules+1
			}
		}
		// In "from a import b", where b is a module, a is only the way there.
		if modules == 0 || modules < len(imp.Names) {
			found = append(found, whole)
		}
	}
	return found
}

// Graph is the imports among all parsed files. It is immutable.
type Graph struct {
	// Files are its nodes, sorted.
	Files []string
	// Misread are those in which code that does not parse looks like an import.
	Misread []string
	imports [][]Import // by file
	// out and in hold edges by node. The nodes after the files are packages, which
	// spare an edge from every importer to every file of one.
	out, in [][]int32
}

// Graph returns the graph of imports. It waits for the build.
func (v *View) Graph() *Graph { return v.graph() }

func (v *View) newGraph() *Graph {
	headers := v.Headers()
	g := &Graph{}
	for _, file := range v.Files() {
		if header := headers[file.Path]; header != nil {
			if g.Files = append(g.Files, file.Path); len(header.Errors) > 0 {
				g.Misread = append(g.Misread, file.Path)
			}
		}
	}
	g.imports, g.out = make([][]Import, len(g.Files)), make([][]int32, len(g.Files))
	inParallel(len(g.Files), func(i int) { g.imports[i] = v.resolveImports(g.Files[i], headers[g.Files[i]]) })
	nodes := func(paths []string) (found []int32) {
		for _, path := range paths {
			if node, ok := slices.BinarySearch(g.Files, path); ok {
				found = append(found, int32(node))
			}
		}
		return found
	}
	packages := map[string]int32{} // by first file
	for from := range g.Files {
		for _, imp := range g.imports[from] {
			files := imp.Target.Files
			if imp.Target.Kind != imports.Package || len(files) == 0 {
				g.out[from] = append(g.out[from], nodes(files)...)
				continue
			}
			if _, known := packages[files[0]]; !known {
				packages[files[0]], g.out = int32(len(g.out)), append(g.out, nodes(files))
			}
			// A Go test that imports the package beside it is not among its files.
			if !slices.Contains(files, g.Files[from]) {
				g.out[from] = append(g.out[from], packages[files[0]])
			}
		}
	}
	g.in = make([][]int32, len(g.out))
	for from := range g.out {
		slices.Sort(g.out[from])
		g.out[from] = slices.DeleteFunc(slices.Compact(g.out[from]), func(to int32) bool { return int(to) == from })
		for _, to := range g.out[from] {
			g.in[to] = append(g.in[to], int32(from))
		}
	}
	return g
}

// ImportsOf returns a file's imports in the order of its text.
func (g *Graph) ImportsOf(path string) []Import {
	if node, ok := slices.BinarySearch(g.Files, path); ok {
		return g.imports[node]
	}
	return nil
}

// Importers returns the files that import a file or its package, sorted.
func (g *Graph) Importers(path string) []string {
	node, ok := slices.BinarySearch(g.Files, path)
	if !ok {
		return nil
	}
	var nodes []int32
	for _, from := range g.in[node] {
		if int(from) < len(g.Files) {
			nodes = append(nodes, from)
		} else {
			nodes = append(nodes, g.in[from]...)
		}
	}
	slices.Sort(nodes)
	return g.paths(slices.Compact(nodes))
}

func (g *Graph) paths(nodes []int32) []string {
	var paths []string
	for _, node := range nodes {
		if int(node) < len(g.Files) {
			paths = append(paths, g.Files[node])
		}
	}
	return paths
}
