package workspace

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"lspmux/ast"
	"lspmux/index"
	"lspmux/internal/config"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/monorepo"
	"lspmux/monorepo/inventory"
)

// Index is the workspace's index, with the snapshot's unsaved text laid over it.
type Index struct{ snap *Snapshot }

// Index returns the snapshot's way to the index.
func (s *Snapshot) Index() Index { return Index{s} }

// indexers holds an indexer for each set of settings that bears on what is
// indexed and how. Clients nearly always share one. Its zero value is ready.
type indexers struct {
	mu         sync.Mutex
	bySettings map[string]*indexer
	closed     bool
}

func (all *indexers) close() {
	all.mu.Lock()
	all.closed = true
	open := slices.Collect(maps.Values(all.bySettings))
	all.mu.Unlock()
	for _, x := range open {
		x.close()
	}
}

// indexer returns this client's indexer. It becomes another if the database's place changes, as after `git init`.
// The session remembers it, as comparing all the settings for each question would slow the quick ones.
func (s *Session) indexer() *indexer {
	path := index.Path(config.DirsOf(s.opts.Env).Cache, s.ws.root)
	return s.indexers.Get(path, func() *indexer { return s.sharedIndexer(path) })
}

// sharedIndexer returns the indexer for this client's settings, and makes it if there is none. Clients share one unless they
// differ in a setting that changes what is indexed.
func (s *Session) sharedIndexer(path string) *indexer {
	c := s.opts.Config
	settings := fmt.Sprint(path, c.Include, c.Exclude, c.FileTypes, c.Languages, c.Grammars, c.Limits,
		monorepo.ChosenWorkspaces(c, s.opts.Env))
	all := &s.ws.indexers
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.bySettings[settings] == nil {
		if all.bySettings == nil {
			all.bySettings = map[string]*indexer{}
		}
		all.bySettings[settings] = newIndexer(s, path)
		if all.closed {
			all.bySettings[settings].close()
		}
	}
	return all.bySettings[settings]
}

// BuildIndex starts indexing in the background, and returns at once. From then on
// the index follows the disk. If the build takes a while, report is called from
// another goroutine as it goes, and last with done equal to total.
func (s *Session) BuildIndex(report func(done, total int)) {
	go func() {
		x := s.indexer()
		if err := x.update(true); err != nil {
			s.opts.Log.Warn("cannot index the workspace", "cause", err)
			return
		}
		x.Follow(x.ctx, report)
		x.BuildGraph(x.disk.languageOf)
	}()
}

// A request waits for a build that has this little left to read, and for this long.
const (
	smallBacklog = 4 << 20
	shortWait    = 3 * time.Second
)

// Read returns the index with the client's unsaved text, up to date with the
// disk, for one request. It starts the build but waits only for a short one: the
// reader reads what it needs of the rest for itself, until timeout has passed.
// Hand Gaps(reader) to the result's Skip after the last question.
func (i Index) Read(ctx context.Context, timeout time.Duration) (*index.Reader, error) {
	return i.snap.readIndex(ctx, timeout, wholeWorkspace)
}

// ReadAround is Read for a question about one place. In a workspace over
// limits.files it does not refuse: the reader then knows only the files that it is
// asked about, and Gaps says so.
func (i Index) ReadAround(ctx context.Context, timeout time.Duration) (*index.Reader, error) {
	return i.snap.readIndex(ctx, timeout, aroundOnePlace)
}

// ReadAsItIs is ReadAround that starts no build, for a question that reads few files.
func (i Index) ReadAsItIs(ctx context.Context, timeout time.Duration) (*index.Reader, error) {
	return i.snap.readIndex(ctx, timeout, asItIs)
}

// untilCancelled is the timeout of what only its context ends.
const untilCancelled = 24 * time.Hour

// indexUse says what a request wants of the index.
type indexUse int

const (
	asItIs         indexUse = iota // it builds nothing
	wholeWorkspace                 // see Read
	aroundOnePlace                 // see ReadAround
)

// readIndex brings the index's list of files up to date, and returns a reader with the client's unsaved text. If the
// listing outlasts timeout, the reader knows only the files that it is asked about. A small build is waited for, as
// that is quicker than reading around it.
func (s *Snapshot) readIndex(ctx context.Context, timeout time.Duration, use indexUse) (*index.Reader, error) {
	build := use != asItIs
	x := s.session.indexer()
	s.request.noteIndex(x)
	request := index.Request{
		Deadline:      time.Now().Add(timeout),
		Unsaved:       s.unsaved(),
		Progress:      s.reportIndexing,
		GraphProgress: s.reportLinking,
		Language:      x.disk.languageOf,
	}
	listing, cancel := context.WithDeadline(ctx, request.Deadline)
	defer cancel()
	updated := make(chan error, 1)
	go func() { updated <- x.update(build) }()
	select {
	case err := <-updated:
		canDoWithout := use == aroundOnePlace && refusal.Is(err, refusal.TooLarge)
		if err != nil && !canDoWithout {
			return nil, err
		}
		request.Unlisted = err
	case <-listing.Done():
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		request.Unlisted = index.ErrLate
	}
	reader := x.NewReader(ctx, request)
	if build && reader.Backlog() <= smallBacklog {
		short, cancel := context.WithTimeout(listing, min(shortWait, timeout/2))
		defer cancel()
		x.Wait(short, s.reportIndexing)
	}
	return reader, nil
}

// mayDeclareAnywhere is MayDeclare for the whole workspace. It uses what has been
// indexed, and builds nothing.
func (s *Snapshot) mayDeclareAnywhere(ctx context.Context, names []string) (*Declarers, error) {
	reader, err := s.readIndex(ctx, untilCancelled, asItIs)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, reader.Declaring(name)...)
		paths = append(paths, reader.MentionsIn(name, func(language string) bool { return !reader.Parses(language) })...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return language.Label(reader.Language(path), path) == "" })
	slices.Sort(paths)
	set := &Declarers{FileSet: FileSet{Skipped: Gaps(reader)}, reader: reader}
	for _, path := range slices.Compact(paths) {
		if reader.Problem(path) != "" {
			if _, skipped := s.ReadSource(path); skipped != nil {
				set.Skipped = append(set.Skipped, *skipped)
				continue
			}
		}
		set.Files = append(set.Files, File{Path: path, Language: language.Label(reader.Language(path), path)})
	}
	return set, ctx.Err()
}

func (s *Snapshot) reportIndexing(done, total int) { s.Report("Indexing", done, total) }

func (s *Snapshot) reportLinking(done, total int) { s.Report("Resolving uses", done, total) }

// Gaps returns what a reader could not examine and may hold an answer.
func Gaps(reader *index.Reader) []Skipped { return AsSkipped(reader.Gaps()) }

// AsSkipped returns some of a reader's gaps in the form that results take.
func AsSkipped(gaps []index.Gap) []Skipped {
	skipped := make([]Skipped, len(gaps))
	for i, gap := range gaps {
		skipped[i] = Skipped(gap)
	}
	return skipped
}

// unsaved returns the snapshot's documents as the index takes them.
func (s *Snapshot) unsaved() map[string]index.Unsaved {
	unsaved := make(map[string]index.Unsaved, len(s.docs))
	ignorer := inventory.NewIgnorer(s.Root())
	configured := s.configuredGlobs(s.Root(), false)
	for path, doc := range s.docs {
		// The disk has no say: a file that Git is rewriting may be missing from the listing.
		inScope := func() bool {
			isOwn := text.Within(s.Root(), path) && !inventory.InDependency(s.Root(), path)
			return isOwn && configured(path) && !ignorer.Ignores(path)
		}
		unsaved[path] = index.Unsaved{
			Language: doc.Language,
			Text:     doc.Text,
			Gone:     s.isGone(path),
			InScope:  inScope,
		}
	}
	return unsaved
}

// Refresh lists the workspace again, and waits until the index has all of it or ctx ends. With withGraph, that
// goes for the reference graph too.
func (i Index) Refresh(ctx context.Context, withGraph bool) (index.Status, error) {
	x := i.snap.session.indexer()
	before := x.Parsed()
	x.distrust()
	if err := x.update(true); err != nil {
		return index.Status{}, err
	}
	x.Wait(ctx, i.snap.reportIndexing)
	var linked, unlinked int
	if withGraph {
		onDisk := index.Request{
			Deadline:      time.Now().Add(untilCancelled),
			Progress:      i.snap.reportIndexing,
			GraphProgress: i.snap.reportLinking,
			Language:      x.disk.languageOf,
		}
		linked, unlinked = x.NewReader(ctx, onDisk).LinkFiles()
	}
	status := x.Status()
	status.Parsed = x.Parsed() - before
	status.Linked = linked
	status.Unlinked = unlinked
	return status, nil
}

// Status says what the index has of the files on disk. It builds nothing.
func (i Index) Status() (index.Status, error) {
	x := i.snap.session.indexer()
	if err := x.update(false); err != nil {
		return index.Status{}, err
	}
	return x.Status(), nil
}

// Delete removes the index from the disk. The next request that needs it builds it again.
func (i Index) Delete() error { return i.snap.session.indexer().Delete() }

// ClearFacts empties the index's cache in memory, and returns what it held.
func (i Index) ClearFacts() (files, bytes int) { return i.snap.session.indexer().Forget() }

// TopLevel returns a function that divides a text into its top-level declarations,
// or gives nil for one that the index does not know. It builds no index.
func (i Index) TopLevel() func(language string, content []byte) []ast.Span {
	x := i.snap.session.indexer()
	if !x.Open() {
		return func(string, []byte) []ast.Span { return nil }
	}
	return x.TopLevel
}

// grammarName returns a text that changes whenever a language's grammar or queries do, so that the index parses its
// files again. It is "" for a language with no grammar.
func (s *Snapshot) grammarName(language string) string {
	g := s.Config().Grammars[language]
	if g.Library == "" {
		if slices.Contains(ast.Builtins(), language) {
			return language
		}
		return ""
	}
	name := fmt.Sprint(g)
	queries, _ := fs.Glob(os.DirFS(g.Queries), "*.scm") // none, if it names no folder
	for i, file := range queries {
		queries[i] = filepath.Join(g.Queries, file)
	}
	for _, path := range append(queries, g.Library) {
		if info, err := os.Stat(path); err == nil {
			name += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
	}
	return name
}
