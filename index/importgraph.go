package index

// The graph of imports has a node for each parsed file, and one for each package that is imported as a whole.
// A file that imports a package has one edge to that node, and the node has one to each of its files. That spares
// an edge from every importer to every file of the package.

import (
	"math/bits"
	"slices"

	"lspmux/index/facts"
	"lspmux/index/imports"
	"lspmux/internal/parallel"
)

// Import is an import with where it leads.
type Import struct {
	facts.Import
	Target imports.Target
}

// ImportsOf returns a file's imports in the order of its text. It waits for no build.
func (r *Reader) ImportsOf(path string) []Import {
	if file := r.Facts(path); file != nil {
		return r.resolveImports(path, file)
	}
	return nil
}

// resolveImports says where each import of a file leads. One import may lead to several modules, and is then listed for
// each.
func (r *Reader) resolveImports(path string, file *facts.File) []Import {
	var found []Import
	for _, imp := range file.Imports {
		if imp.Implied {
			continue
		}
		target := r.Imports().Resolve(path, file.Language, imp.Specifier)
		// In "from a import b", b may be a module too. If all the names are, a is only the way there.
		submodules := 0
		for _, name := range imp.Names {
			specifier := imports.Join(file.Language, imp.Specifier, name)
			inner := r.Imports().Resolve(path, file.Language, specifier)
			if inner.Found() && len(inner.Rest) == 0 && !slices.Equal(inner.Files, target.Files) {
				found = append(found, Import{facts.Import{Specifier: specifier, Range: imp.Range}, inner})
				submodules++
			}
		}
		if submodules == 0 || submodules < len(imp.Names) {
			found = append(found, Import{imp, target})
		}
	}
	return found
}

// ImportGraph is the imports among all parsed files. It is immutable.
type ImportGraph struct {
	// Files are its nodes, sorted. The nodes of packages are numbered after them.
	Files []string
	// Misread are those in which code that does not parse looks like an import.
	Misread []string
	imports [][]Import // by file
	out, in [][]int32  // edges, by node
	// ofData has the importers of each file that has no node, as a JSON file has none.
	ofData map[string][]int32
}

// ImportGraph returns the graph of imports. It waits for the build.
func (r *Reader) ImportGraph() *ImportGraph { return r.importGraph() }

// newImportGraph builds the graph of imports from the stored headers, so that no file's full facts have to be decoded.
func (r *Reader) newImportGraph() *ImportGraph {
	headers := r.Headers()
	g := &ImportGraph{ofData: map[string][]int32{}}
	for _, file := range r.Files() {
		header := headers[file.Path]
		if header == nil {
			continue
		}
		g.Files = append(g.Files, file.Path)
		if len(header.Errors) > 0 {
			g.Misread = append(g.Misread, file.Path)
		}
	}
	g.imports = make([][]Import, len(g.Files))
	parallel.For(len(g.Files), func(i int) { g.imports[i] = r.resolveImports(g.Files[i], headers[g.Files[i]]) })
	g.addEdges()
	g.addReverseEdges()
	return g
}

// addEdges gives each file an edge to what it imports. A package gets a node of its own, with an edge to each of its
// files, which spares an edge from every importer to every one of them.
func (g *ImportGraph) addEdges() {
	g.out = make([][]int32, len(g.Files))
	packages := map[string]int32{} // nodes, by their first file
	for from, path := range g.Files {
		for _, imp := range g.imports[from] {
			files := imp.Target.Files
			if imp.Target.Kind != imports.Package || len(files) == 0 {
				g.addFileEdges(from, files)
				continue
			}
			node, known := packages[files[0]]
			if !known {
				node = int32(len(g.out))
				packages[files[0]] = node
				g.out = append(g.out, g.nodes(files))
			}
			if !slices.Contains(files, path) { // importing its own package makes no cycle
				g.out[from] = append(g.out[from], node)
			}
		}
	}
	for from, edges := range g.out {
		slices.Sort(edges)
		g.out[from] = slices.DeleteFunc(slices.Compact(edges), func(to int32) bool { return int(to) == from })
	}
}

func (g *ImportGraph) addReverseEdges() {
	g.in = make([][]int32, len(g.out))
	for from, edges := range g.out {
		for _, to := range edges {
			g.in[to] = append(g.in[to], int32(from))
		}
	}
}

// addFileEdges gives a file an edge to each of some others, or lists it among the importers of one that has no node.
func (g *ImportGraph) addFileEdges(from int, paths []string) {
	for _, path := range paths {
		if node, hasNode := slices.BinarySearch(g.Files, path); hasNode {
			g.out[from] = append(g.out[from], int32(node))
		} else {
			g.ofData[path] = append(g.ofData[path], int32(from))
		}
	}
}

func (g *ImportGraph) isFile(node int32) bool { return int(node) < len(g.Files) }

// nodes returns those of the paths that have one.
func (g *ImportGraph) nodes(paths []string) []int32 {
	var nodes []int32
	for _, path := range paths {
		if node, ok := slices.BinarySearch(g.Files, path); ok {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

// paths returns those of the nodes that are files.
func (g *ImportGraph) paths(nodes []int32) []string {
	var paths []string
	for _, node := range nodes {
		if g.isFile(node) {
			paths = append(paths, g.Files[node])
		}
	}
	return paths
}

// ImportsOf returns a file's imports in the order of its text.
func (g *ImportGraph) ImportsOf(path string) []Import {
	if node, ok := slices.BinarySearch(g.Files, path); ok {
		return g.imports[node]
	}
	return nil
}

// Importers returns the files that import a file or its package, sorted.
func (g *ImportGraph) Importers(path string) []string {
	node, ok := slices.BinarySearch(g.Files, path)
	if !ok {
		return g.paths(slices.Compact(slices.Clone(g.ofData[path])))
	}
	var importers []int32
	for _, from := range g.in[node] {
		if g.isFile(from) {
			importers = append(importers, from)
		} else {
			importers = append(importers, g.in[from]...)
		}
	}
	slices.Sort(importers)
	return g.paths(slices.Compact(importers))
}

// components returns the sets of nodes that reach each other, importers before what they import, and the set of
// each node. It is Kosaraju's algorithm:
//
//  1. A depth-first search lists the nodes in the order that it finishes them.
//  2. From the last of those backwards, a search along the reverse edges finds exactly one set each time.
func (g *ImportGraph) components() (sets [][]int32, setOf []int32) {
	seen := make([]bool, len(g.out))
	// search appends the unseen nodes that node reaches. Stacks grow, so a long chain of imports is safe.
	var search func(edges [][]int32, node int32, finished []int32) []int32
	search = func(edges [][]int32, node int32, finished []int32) []int32 {
		if seen[node] {
			return finished
		}
		seen[node] = true
		for _, next := range edges[node] {
			finished = search(edges, next, finished)
		}
		return append(finished, node)
	}

	var order []int32
	for node := range g.out {
		order = search(g.out, int32(node), order)
	}
	clear(seen)
	setOf = make([]int32, len(g.out))
	for _, node := range slices.Backward(order) {
		if seen[node] {
			continue
		}
		set := search(g.in, node, nil)
		for _, member := range set {
			setOf[member] = int32(len(sets))
		}
		sets = append(sets, set)
	}
	return sets, setOf
}

// Cycle is a set of files that import each other.
type Cycle struct {
	Files []string // sorted
	// Path is a shortest way from the first of them back to itself, which it names once.
	Path []string
}

// Cycles returns the cycles of imports, in the order of their first files.
func (g *ImportGraph) Cycles() []Cycle {
	sets, setOf := g.components()
	sets = slices.DeleteFunc(sets, func(set []int32) bool { return len(set) == 1 })
	for _, set := range sets {
		slices.Sort(set)
	}
	slices.SortFunc(sets, slices.Compare)
	cycles := make([]Cycle, len(sets))
	for i, set := range sets {
		cycles[i] = Cycle{Files: g.paths(set), Path: g.paths(g.shortestLoop(set[0], setOf))}
	}
	return cycles
}

// shortestLoop returns a shortest chain of imports that leads from start back to it, to show a user the cycle. setOf
// says which set of mutually importing nodes each node is in.
func (g *ImportGraph) shortestLoop(start int32, setOf []int32) []int32 {
	cameFrom := map[int32]int32{}
	for queue := []int32{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range g.out[queue[0]] {
			if _, seen := cameFrom[next]; !seen && setOf[next] == setOf[start] {
				cameFrom[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	loop := []int32{start}
	for node := cameFrom[start]; node != start; node = cameFrom[node] {
		loop = append(loop, node)
	}
	slices.Reverse(loop[1:])
	return loop
}

// fileBits has a bit for each of a run of files.
type fileBits [16]uint64

const filesPerRun = 64 * len(fileBits{})

// Reach returns, for each of Files, how many others import it directly or through more.
//
// Each set of files that import each other gets a bit for every file that reaches it, and passes its bits on to
// what it imports. A bit for every pair of files would be too much, so that is done for one run of files at a time.
func (g *ImportGraph) Reach() []int {
	sets, setOf := g.components()
	counts := make([]int, len(sets))
	reachedBy := make([]fileBits, len(sets))
	for first := 0; first < len(g.Files); first += filesPerRun {
		clear(reachedBy)
		for i, set := range setOf[first:min(first+filesPerRun, len(g.Files))] {
			reachedBy[set][i/64] |= 1 << (i % 64)
		}
		// Importers come first, so a set has all its bits when its turn comes.
		for i, set := range sets {
			own := &reachedBy[i]
			if *own == (fileBits{}) {
				continue
			}
			counts[i] += own.count()
			for _, node := range set {
				for _, to := range g.out[node] {
					reachedBy[setOf[to]].addAll(own)
				}
			}
		}
	}
	reach := make([]int, len(g.Files))
	for node := range reach {
		reach[node] = counts[setOf[node]] - 1 // not itself
	}
	return reach
}

func (b *fileBits) count() int {
	count := 0
	for _, word := range b {
		count += bits.OnesCount64(word)
	}
	return count
}

func (b *fileBits) addAll(other *fileBits) {
	for i, word := range other {
		b[i] |= word
	}
}
