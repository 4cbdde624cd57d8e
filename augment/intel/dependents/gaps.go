package dependents

// This file says what the walks of a graph may have missed, beyond what the core's GraphGaps does.

import (
	"path/filepath"
	"slices"

	"lspmux/augment/intel"
	"lspmux/index/graph"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/workspace"
)

func (g *Graph) noteRoot(root *Unit) {
	g.roots[root] = true
	g.gaps.Languages[root.file.Language()] = true
}

// noteUnparsed takes in the files that hold the name of a unit, and could not be parsed. Where a folder is a package,
// such a file can use the unit only if it is loaded with the roots, or names the unit's folder in an import.
func (g *Graph) noteUnparsed(files []int32, u *Unit, loadable *loadableFiles) {
	for _, index := range files {
		f := g.stored.Files[index]
		if g.gaps.Unparsed[f] {
			continue
		}
		if !f.Rules.FolderIsPackage || loadable.has(&g.nodes[g.serialOf(f, 0)]) || holdsAllWords(f, filepath.Base(u.file.Dir)) {
			g.gaps.Unparsed[f] = true
		}
	}
}

// noteUnparsedLoaders takes in the files that could not be parsed, and may load a file whose loaders were followed.
// Their imports are not known, so the walk has no edge to them.
func (g *Graph) noteUnparsedLoaders() {
	for _, f := range g.stored.Files {
		if f.Problem == "" {
			continue
		}
		mayLoadFollowed := func(loaded *graph.File) bool {
			return g.nodes[g.serialOf(loaded, 0)].lastRequest == g.requests && mayLoad(f, loaded)
		}
		if slices.ContainsFunc(g.stored.Files, mayLoadFollowed) {
			g.gaps.Unparsed[f] = true
		}
	}
}

// mayLoad reports whether a file gets another unasked, or has the words that an import of it would.
func mayLoad(unparsed, loaded *graph.File) bool {
	if unparsed == loaded || unparsed.Family != loaded.Family {
		return false
	}
	namesFolder := holdsAllWords(unparsed, filepath.Base(loaded.Dir))
	isBelowFolder := text.Within(loaded.Dir, unparsed.Path)
	switch {
	case loaded.Rules.FolderIsPackage:
		return namesFolder || unparsed.Dir == loaded.Dir
	case isSetUpFile(loaded):
		return true
	case slices.Contains(loaded.Rules.FolderFiles, filepath.Base(loaded.Path)),
		resolve.StandsForFolder(loaded.Language(), loaded.Path): // from below, an import such as ".." has no word
		return namesFolder || isBelowFolder
	}
	return holdsAllWords(unparsed, text.Stem(loaded.Path))
}

func holdsAllWords(unparsed *graph.File, words string) bool {
	for _, word := range text.Fields(words) {
		if graph.IsLinkedWord(word[0]) && !unparsed.LinksTo(resolve.KeyOfName(word)) {
			return false
		}
	}
	return true
}

// CutShort reports whether the deadline has ended a walk early, or has left files out of the graph.
func (g *Graph) CutShort() bool { return g.cutShort || g.gaps.Pending() > 0 }

// AddWarnings records in an answer what the graph's walks left unexamined.
func (g *Graph) AddWarnings(answer *intel.Completeness) {
	if g.cutShort && g.gaps.Pending() == 0 {
		answer.Incomplete("the time ran out, so only the nearest dependants and tests are listed; raise timeout, or set depth")
	}
	for group, doubts := range g.doubts {
		if g.nodes[group].lastRequest == g.requests {
			for _, index := range doubts.importers {
				g.gaps.Importers[g.stored.Files[index]] = true
			}
		}
	}
	g.noteUnparsedLoaders()
	g.gaps.Names = g.followedNames
	g.gaps.AddTo(answer, g.largeHosts()...)
}

// followedNames yields the names of the declarations whose stored uses this request has followed.
func (g *Graph) followedNames(yield func(string) bool) {
	for number := range g.nodes {
		n := &g.nodes[number]
		if n.is(followsName) && n.lastRequest == g.requests && !yield(g.units[number].stored.Name) {
			return
		}
	}
}

// largeHosts returns the files that are too large to index, that may hold code of a root's language as a notebook does,
// and that have the root's name.
func (g *Graph) largeHosts() []workspace.Skipped {
	var skipped []workspace.Skipped
	for _, path := range g.reader.WithProblems() {
		for root := range g.roots {
			if language.Hosts(path, root.file.Language()) && g.IsNamed(root) && g.reader.Holds(path, root.stored.Name) {
				skipped = append(skipped, workspace.Skipped{Path: path, Reason: g.reader.Problem(path)})
				break
			}
		}
	}
	return skipped
}
