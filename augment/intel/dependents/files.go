package dependents

// This file holds the edges from a file's top-level code: to the files that load it, and to the code that reads it as data.

import (
	"path/filepath"
	"slices"
	"strings"

	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/index/graph"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// edgesOfFile returns the edges from a file's top-level code.
func (g *Graph) edgesOfFile(u *Unit) []Edge {
	var edges []Edge
	if g.mayBeData(u.file) {
		g.temporary = append(g.temporary, u.serial) // they come from the text of other files
		edges = slices.Concat(g.edgesToNamers(u.file), g.edgesToTestsBesideData(u.file))
		for _, path := range g.importersOfData(u.file) {
			edges = append(edges, Edge{to: g.File(path).serial, Link: Imports, Evidence: graph.ByImport})
			edges = append(edges, g.edgesToUsersOfData(u.file, path)...)
		}
	}
	if u.file.Index == noFile {
		return edges
	}
	loading := g.fileLoading()
	for _, set := range loading.loadersOf[u.file.Index] {
		group := g.groupFor(groupKey{loaders: set + 1}, func(serial) []Edge { return g.edgesToFiles(loading.sets[set]) })
		edges = append(edges, Edge{to: group, Link: shares})
	}
	return edges
}

func (g *Graph) edgesToFiles(files []int32) []Edge {
	edges := make([]Edge, len(files))
	for i, file := range files {
		edges[i] = Edge{to: g.serialOf(g.stored.Files[file], 0), Link: Imports, Evidence: graph.ByImport}
	}
	return edges
}

// mayBeData reports whether a file may be read as data: it is not parsed as code, or is a sample among a test's data.
func (g *Graph) mayBeData(f *graph.File) bool {
	if !g.reader.Parses(f.Language()) || !language.IsCode(f.Language()) {
		return true
	}
	isFolderFile := slices.Contains(f.Rules.FolderFiles, filepath.Base(f.Path))
	return f.Is(graph.UsesNothing) && len(f.ImportedAs) == 0 && !isFolderFile && !f.Rules.FolderIsPackage
}

// mayName returns the parsed files that have the words of another's name.
func (g *Graph) mayName(f *graph.File) []string {
	name := filepath.Base(f.Path)
	paths := g.reader.MentionsIn(strings.TrimSuffix(name, filepath.Ext(name)), g.reader.Parses)
	return slices.DeleteFunc(paths, func(path string) bool { return path == f.Path })
}

// importersOfData returns the code that imports a file of data, as JavaScript may a JSON file.
func (g *Graph) importersOfData(f *graph.File) []string {
	leadsThere := func(imp index.Import) bool { return slices.Contains(imp.Target.Files, f.Path) }
	return slices.DeleteFunc(g.mayName(f), func(path string) bool {
		return g.expired() || !slices.ContainsFunc(g.reader.ImportsOf(path), leadsThere)
	})
}

// edgesToUsersOfData leads from a file of data to the code of one importer that uses a name which the import binds.
func (g *Graph) edgesToUsersOfData(data *graph.File, importer string) []Edge {
	file := g.reader.Facts(importer)
	if file == nil {
		return nil
	}
	isBound := map[string]bool{}
	for _, symbol := range file.Symbols {
		imp, isImported := file.ImportOf(symbol)
		if isImported && slices.Contains(g.reader.Imports().Resolve(importer, file.Language, imp.Specifier).Files, data.Path) {
			isBound[symbol.Name] = true
		}
	}
	var edges []Edge
	for _, use := range file.Uses {
		if isBound[use.Name] && use.Flags&(facts.Member|facts.Key|facts.Imported) == 0 {
			edges = append(edges, Edge{to: g.At(importer, int(use.Start)).serial, At: use.Range(), Link: Uses, Evidence: graph.ByImport})
		}
	}
	return edges
}

// edgesToNamers leads from a file to the code that has its name in a string.
func (g *Graph) edgesToNamers(f *graph.File) []Edge {
	var edges []Edge
	name := filepath.Base(f.Path)
	for _, path := range g.mayName(f) {
		if g.expired() {
			break
		}
		content, _ := g.reader.Text(path) // the index reports what it cannot read
		for at := range text.Words(content, name) {
			if known := g.reader.Facts(path); known != nil && facts.Within(known.Strings, int32(at)) {
				place := facts.Range{Start: int32(at), End: int32(at + len(name))}
				edges = append(edges, Edge{to: g.At(path, at).serial, At: place, Link: Uses, Evidence: graph.ByText})
			}
		}
	}
	return edges
}

// edgesToTestsBesideData leads from a file in a folder of test data, such as Go's testdata, to the files of tests
// beside that folder. They may read it without naming it.
func (g *Graph) edgesToTestsBesideData(f *graph.File) []Edge {
	var edges []Edge
	for _, dir := range g.projects.Upward(f.Dir) {
		for _, other := range g.filesIn(filepath.Dir(dir)) {
			if other.Rules.DataFolder == filepath.Base(dir) && other.Is(graph.TestFile) {
				edges = append(edges, Edge{to: g.topLevelOf(other).serial, Link: Uses, Evidence: graph.ByName})
			}
		}
	}
	return edges
}
