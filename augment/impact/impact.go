// Package impact holds the operations that say what a change affects: the tests
// to run, the code that depends on a symbol or file, and the same for a branch.
// It runs no test and changes neither files nor a repository.
package impact

import (
	"context"
	"slices"
	"time"

	"lspmux/augment"
	"lspmux/augment/intel"
	"lspmux/augment/intel/dependents"
	"lspmux/augment/intel/library"
	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/workspace"
)

// Operations returns the family.
func Operations() []*augment.Operation {
	return []*augment.Operation{declareTests(), declareBlastRadius(), declarePRImpact()}
}

// analysis is what one request works with.
type analysis struct {
	ctx     context.Context
	snap    *workspace.Snapshot
	request *intel.Request
	reader  *index.Reader
	graph   *dependents.Graph
	// keep tells whether the results in a file are wanted.
	keep func(path string) bool
	// packages holds the answers of packageOf.
	packages map[folderAndLanguage]string
}

type folderAndLanguage struct{ dir, language string }

func keepAll(string) bool { return true }

// begin returns the analysis for an operation's parameters. It has no graph yet, so that a wrong target is refused at once.
func begin(ctx context.Context, snap *workspace.Snapshot, filter augment.Filter, timeout time.Duration) (*analysis, error) {
	keep, err := filter.Matcher(snap)
	if err != nil {
		return nil, err
	}
	request := intel.NewRequest(ctx, snap, timeout)
	reader, err := request.Index()
	if err != nil {
		return nil, err
	}
	packages := map[folderAndLanguage]string{}
	return &analysis{ctx: ctx, snap: snap, request: request, reader: reader, keep: keep, packages: packages}, nil
}

// awaitGraph brings the reference graph up to date.
func (a *analysis) awaitGraph() { a.graph = dependents.New(a.ctx, a.snap, a.request, a.reader) }

// end leaves what the graph has worked out for the next request.
func (a *analysis) end() {
	if a.graph != nil {
		a.graph.Close()
	}
}

// subject is a symbol with its members, or files with all that they declare.
type subject struct {
	name  string
	roots []*dependents.Unit
	files []string
	// isWholeFiles is set when the files themselves were asked about.
	isWholeFiles bool
}

// subjectOf returns the code from which the search for dependants starts: a symbol with its members, the code on a
// line, or all that a file or folder declares.
func (a *analysis) subjectOf(t augment.Target, outcome *augment.Outcome) (*subject, error) {
	isPoint := t.Column != 0 || t.Position != nil || t.Handle != ""
	if t.Symbol == "" && t.Line == 0 && !isPoint {
		return a.subjectOfFiles(t)
	}
	ctx, cancel := context.WithTimeout(a.ctx, a.request.TimeLeft())
	defer cancel()
	place, err := t.ResolveToRead(ctx, a.snap)
	if err != nil {
		return nil, err
	}
	if library.Holds(a.snap, place.Path) && !a.reader.Has(place.Path) { // a vendored copy is in the graph
		return nil, refusal.New(refusal.Unsupported,
			"%s belongs to a library; to see where the project uses it, ask references", a.snap.Rel(place.Path))
	}
	place.AddNotes(a.snap, &outcome.Completeness)
	outcome.Skip(a.snap, a.request.MayHideUses(place.Path, place.Skipped)...)
	if a.currentFacts(place.Path) == nil {
		return nil, a.notIndexed(place.Path)
	}
	// A line without a column means the code on it, not its first word.
	if !isPoint && place.Declaration == nil {
		a.awaitGraph()
		return a.subjectFor(a.graph.At(place.Path, place.Offset)), nil
	}
	named, err := a.request.Subject(place.Path, place.Offset)
	if err != nil {
		return nil, err
	}
	if named.Symbol.IsZero() {
		return nil, refusal.New(refusal.Unsupported,
			"%s is not declared in this workspace; to see where it is used, ask references", named.Name)
	}
	a.awaitGraph()
	return a.subjectFor(a.graph.Of(named.Symbol)), nil
}

func (a *analysis) subjectFor(root *dependents.Unit) *subject {
	return &subject{name: a.graph.NameOf(root), roots: a.graph.Within(root), files: []string{root.Path()}}
}

// subjectOfFiles is for a target that names only a file or folder.
func (a *analysis) subjectOfFiles(t augment.Target) (*subject, error) {
	name := t.Path
	if name == "" && t.TextDocument != nil {
		name = t.TextDocument.URI
	}
	if name == "" {
		return nil, refusal.Usage(
			"name a target: a symbol such as Cart/total, a file or folder as path, a path with a line, or a handle")
	}
	named, _, err := a.snap.Locate(name)
	if err != nil {
		return nil, err
	}
	s := &subject{name: a.snap.Rel(named.Path), isWholeFiles: true}
	for _, file := range a.reader.Files() {
		if text.Within(named.Path, file.Path) {
			s.files = append(s.files, file.Path)
		}
	}
	if s.files == nil {
		return nil, a.notIndexed(named.Path)
	}
	a.awaitGraph()
	for _, path := range s.files {
		s.roots = append(s.roots, a.graph.Within(a.graph.File(path))...)
	}
	return s, nil
}

func (a *analysis) notIndexed(path string) error {
	if a.reader.Expired() {
		return context.DeadlineExceeded
	}
	return refusal.New(refusal.Unsupported,
		"the index has no code at %s, which is ignored, excluded or in a language without a grammar; ask references instead",
		a.snap.Rel(path))
}

// currentFacts returns the facts of a file that the index has now, or nil.
func (a *analysis) currentFacts(path string) *facts.File {
	if !a.reader.Has(path) {
		return nil
	}
	return a.reader.Facts(path)
}

// isParsedCode reports whether the index knows the declarations and uses of a language.
func (a *analysis) isParsedCode(lang string) bool {
	return a.reader.Parses(lang) && language.IsCode(lang)
}

// warnUnparsed marks an answer whose subject is code that the index cannot follow.
func (a *analysis) warnUnparsed(outcome *augment.Outcome, paths []string) {
	for _, path := range paths {
		if lang := a.reader.Language(path); language.IsCode(lang) && !a.reader.Parses(lang) {
			outcome.Incomplete("lspmux follows no uses in %s files, only mentions of their names; ask references for a symbol there",
				lang)
		}
	}
}

// locate returns a range of a file as results show it. An empty range at its start stands for the file.
func (a *analysis) locate(path string, at facts.Range) augment.Location {
	if at.End == 0 {
		return augment.LocateRange(a.snap, path, text.Range{})
	}
	return augment.Locate(a.snap, path, a.request.Mapper(path), int(at.Start), int(at.End))
}

// relative returns real paths as results show them, sorted, each once.
func (a *analysis) relative(paths []string) []string {
	shown := []string{}
	for _, path := range paths {
		shown = append(shown, a.snap.Rel(path))
	}
	slices.Sort(shown)
	return slices.Compact(shown)
}

// firstOf returns the first entries up to a limit, or all if that is 0.
func firstOf[T any](all []T, limit int) []T {
	if limit > 0 && len(all) > limit {
		return all[:limit]
	}
	return all
}

// pageOf returns the entries that are on a page.
func pageOf[T any](all []T, page augment.Paging) []T {
	return firstOf(all[min(page.Offset, len(all)):], page.Limit)
}

func mapped[T, R any](items []T, convert func(T) R) []R {
	var converted []R
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}
