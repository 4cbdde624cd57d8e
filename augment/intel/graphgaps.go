package intel

// An answer from the reference graph is incomplete only for what could have changed it. So a broken manifest counts if a
// file that it applies to imports a name whose uses were followed, and a file that was not parsed if it holds such a name.
// Nothing counts that is in a language from which the subject cannot be reached.

import (
	"iter"
	"maps"
	"slices"
	"sync"

	"lspmux/index"
	"lspmux/index/graph"
	"lspmux/internal/text"
	"lspmux/workspace"
)

// GraphGaps gathers what a walk over the reference graph may have missed. The walk fills in its sets.
type GraphGaps struct {
	// Languages are those of the code that was asked about.
	Languages map[string]bool
	// Importers have an import of a name whose uses were followed, that leads to nothing in the workspace.
	Importers map[*graph.File]bool
	// Unparsed hold such a name, or may load a file whose loaders were followed, and could not be parsed.
	Unparsed map[*graph.File]bool
	// FollowsCalls is set by a walk that goes forwards. Any broken manifest that the resolver has met may have misled it.
	FollowsCalls bool
	// Names yields those of the declarations whose uses were followed. It is seldom read.
	Names iter.Seq[string]

	request *Request
	reader  *index.Reader
	stored  *graph.Graph
}

// NewGraphGaps returns the gaps of a walk that has yet to begin. stored is a graph of the request's reader.
func (r *Request) NewGraphGaps(reader *index.Reader, stored *graph.Graph) *GraphGaps {
	return &GraphGaps{
		Languages: map[string]bool{},
		Importers: map[*graph.File]bool{},
		Unparsed:  map[*graph.File]bool{},
		request:   r,
		reader:    reader,
		stored:    stored,
	}
}

func (gaps *GraphGaps) hasFollowedAnyName() bool {
	for range gaps.Names {
		return true
	}
	return false
}

// forSomeLanguage reports whether a test holds for one of the languages that were asked about.
func (gaps *GraphGaps) forSomeLanguage(test func(lang string) bool) bool {
	for lang := range gaps.Languages {
		if test(lang) {
			return true
		}
	}
	return false
}

// canReach reports whether a file in a language could use what was asked about, directly or not.
func (gaps *GraphGaps) canReach(path, own string) bool {
	return gaps.forSomeLanguage(func(lang string) bool { return index.MayUse(path, own, lang) })
}

// Pending returns the number of files that matter, and for which the graph had no time.
func (gaps *GraphGaps) Pending() int {
	count := 0
	for _, f := range gaps.stored.Files {
		if f.IsPending && gaps.canReach(f.Path, f.Language()) {
			count++
		}
	}
	return count
}

// AddTo records the gaps in an answer, with any more that the walk knows of.
func (gaps *GraphGaps) AddTo(answer *Completeness, more ...workspace.Skipped) {
	if pending := gaps.Pending(); pending > 0 {
		answer.Incomplete("the time ran out before the uses in %s were resolved; raise timeout, or run `lspmux index` first",
			text.Count(pending, "file"))
	}
	// Few workspaces have anything outside them, so the set is seldom made.
	names := sync.OnceValue(func() map[string]bool {
		set := map[string]bool{}
		for name := range gaps.Names {
			set[name] = true
		}
		return set
	})
	isFollowed := func(name string) bool { return names()[name] }
	byPath := map[string]workspace.Skipped{}
	for _, gap := range slices.Concat(more, gaps.ofIndex(isFollowed), gaps.ofOtherFolders(isFollowed), gaps.ofGraph()) {
		byPath[gap.Path] = gap
	}
	answer.Skip(gaps.request.snap, slices.Collect(maps.Values(byPath))...)
}

// ofIndex returns what the index could not list or read, and what lies outside the workspace.
func (gaps *GraphGaps) ofIndex(isFollowed func(name string) bool) []workspace.Skipped {
	gaps.reader.CheckOutside(isFollowed, gaps.canReach)
	return slices.DeleteFunc(workspace.Gaps(gaps.reader), func(gap workspace.Skipped) bool {
		if gaps.reader.IsBrokenManifest(gap.Path) {
			return !gaps.FollowsCalls // see brokenManifestsOf
		}
		return !gaps.forSomeLanguage(func(lang string) bool { return gaps.reader.MayHideUses(gap.Path, lang) })
	})
}

// ofOtherFolders returns the files of an editor's other folders that hold one of the names.
func (gaps *GraphGaps) ofOtherFolders(isFollowed func(name string) bool) []workspace.Skipped {
	ctx, cancel := gaps.reader.Context()
	defer cancel()
	var skipped []workspace.Skipped
	for lang := range gaps.Languages {
		skipped = append(skipped, gaps.request.otherFolders().MentioningAny(ctx, lang, isFollowed)...)
	}
	return slices.DeleteFunc(skipped, func(file workspace.Skipped) bool { return !gaps.request.keeps(file.Path) })
}

// ofGraph returns the files whose uses the graph lacks, and the manifests that may have hidden some.
func (gaps *GraphGaps) ofGraph() []workspace.Skipped {
	var skipped []workspace.Skipped
	for _, f := range gaps.stored.Files {
		mayHoldAnyName := f.Is(graph.Unread) && gaps.hasFollowedAnyName() && gaps.canReach(f.Path, f.Language())
		if mayHoldAnyName || gaps.Unparsed[f] {
			skipped = append(skipped, workspace.Skipped{Path: f.Path, Reason: f.Problem})
		}
		if gaps.Importers[f] {
			skipped = append(skipped, gaps.brokenManifestsOf(f)...)
		}
	}
	return skipped
}

// brokenManifestsOf returns the manifests that could not be read, and that might have led an import of f elsewhere.
func (gaps *GraphGaps) brokenManifestsOf(f *graph.File) []workspace.Skipped {
	var skipped []workspace.Skipped
	resolver := gaps.reader.Imports()
	for _, imp := range f.Header.Imports {
		target := resolver.Resolve(f.Path, f.Language(), imp.Specifier)
		for _, broken := range resolver.Broken(f.Path, f.Language(), imp.Specifier, target) {
			skipped = append(skipped, workspace.Skipped{Path: broken.Path, Reason: broken.Cause})
		}
	}
	return skipped
}
