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
	"lspmux/internal/config"
	"lspmux/internal/index"
	"lspmux/internal/inventory"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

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

func (s *Session) indexer() *indexer {
	c, path := s.opts.Config, index.Path(config.DirsOf(s.opts.Env).Cache, s.ws.root)
	settings := fmt.Sprint(path, c.Include, c.Exclude, c.FileTypes, c.Languages, c.Grammars, c.Limits, c.GoWork(s.opts.Env))
	all := &s.ws.indexers
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.bySettings[settings] == nil {
		if all.bySettings == nil {
			all.bySettings = map[string]*indexer{}
		}
		if all.bySettings[settings] = newIndexer(s, path); all.closed {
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
	}()
}

// A request waits for a build that has this little left to read, and for this long.
const (
	smallBacklog = 4 << 20
	shortWait    = 3 * time.Second
)

// Index returns the index with the client's unsaved text, up to date with the
// disk, for one request. It starts the build but waits only for a short one: the
// view reads what it needs of the rest for itself, until patience has passed.
// Hand Gaps(view) to the result's Skip after the last question.
func (s *Snapshot) Index(ctx context.Context, patience time.Duration) (*index.View, error) {
	return s.indexView(ctx, patience, building)
}

// IndexAround is Index for a question about one place. In a workspace over
// limits.files it does not refuse: the view then knows only the files that it is
// asked about, and Gaps says so.
func (s *Snapshot) IndexAround(ctx context.Context, patience time.Duration) (*index.View, error) {
	return s.indexView(ctx, patience, around)
}

// indexUse says what a request wants of the index.
type indexUse int

const (
	looking indexUse = iota // it builds nothing
	building
	around
)

func (s *Snapshot) indexView(ctx context.Context, patience time.Duration, use indexUse) (*index.View, error) {
	build := use != looking
	x := s.session.indexer()
	request := index.Request{
		Deadline: time.Now().Add(patience), Unsaved: s.unsaved(), Progress: s.reportIndexing,
		Language: x.disk.languageOf,
	}
	listing, cancel := context.WithDeadline(ctx, request.Deadline)
	defer cancel()
	updated := make(chan error, 1)
	go func() { updated <- x.update(build) }()
	select {
	case err := <-updated:
		if err != nil && (use != around || !refusal.Is(err, refusal.TooLarge)) {
			return nil, err
		}
		request.Unlisted = err
	case <-listing.Done():
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		request.Unlisted = index.ErrLate
	}
	view := x.View(ctx, request)
	if build && view.Backlog() <= smallBacklog {
		short, cancel := context.WithTimeout(listing, min(shortWait, patience/2))
		defer cancel()
		x.Wait(short, s.reportIndexing)
	}
	return view, nil
}

// mayDeclareAnywhere is MayDeclare for the whole workspace. It uses what has been
// indexed, and builds nothing.
func (s *Snapshot) mayDeclareAnywhere(ctx context.Context, names []string) (*Declarers, error) {
	const untilCancelled = 24 * time.Hour
	view, err := s.indexView(ctx, untilCancelled, looking)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, name := range names {
		paths = append(paths, view.Declaring(name)...)
		paths = append(paths, view.MentionsIn(name, func(language string) bool { return !view.Parses(language) })...)
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return language.Label(view.Language(path), path) == "" })
	slices.Sort(paths)
	set := &Declarers{FileSet: FileSet{Skipped: Gaps(view)}, view: view}
	for _, path := range slices.Compact(paths) {
		if view.Problem(path) != "" {
			if _, skipped := s.ReadSource(path); skipped != nil {
				set.Skipped = append(set.Skipped, *skipped)
				continue
			}
		}
		set.Files = append(set.Files, File{Path: path, Language: language.Label(view.Language(path), path)})
	}
	return set, ctx.Err()
}

func (s *Snapshot) reportIndexing(done, total int) { s.Report("Indexing", done, total) }

// Gaps returns what a view could not examine and may hold an answer.
func Gaps(view *index.View) []Skipped {
	gaps := view.Gaps()
	skipped := make([]Skipped, len(gaps))
	for i, gap := range gaps {
		skipped[i] = Skipped(gap)
	}
	return skipped
}

func (s *Snapshot) unsaved() map[string]index.Unsaved {
	unsaved := make(map[string]index.Unsaved, len(s.docs))
	ignorer, configured := inventory.NewIgnorer(s.Root()), s.configuredGlobs(s.Root(), false)
	for path, doc := range s.docs {
		content, tried := s.overlay[path]
		unsaved[path] = index.Unsaved{
			Language: doc.Language, Text: doc.Text, Gone: tried && content == nil,
			// The disk has no say: a file that Git is rewriting may be missing from the listing.
			InScope: text.Within(s.Root(), path) && !inventory.InDependency(s.Root(), path) && configured(path) && !ignorer.Ignores(path),
		}
	}
	return unsaved
}

// RefreshIndex lists the workspace again, and waits until the index has all of it or ctx ends.
func (s *Snapshot) RefreshIndex(ctx context.Context) (index.Status, error) {
	x := s.session.indexer()
	before := x.Parsed()
	x.distrust()
	if err := x.update(true); err != nil {
		return index.Status{}, err
	}
	x.Wait(ctx, s.reportIndexing)
	status := x.Status()
	status.Parsed = x.Parsed() - before
	return status, nil
}

// IndexStatus says what the index has of the files on disk. It builds nothing.
func (s *Snapshot) IndexStatus() (index.Status, error) {
	x := s.session.indexer()
	if err := x.update(false); err != nil {
		return index.Status{}, err
	}
	return x.Status(), nil
}

// DeleteIndex removes the index from the disk. The next request that needs it builds it again.
func (s *Snapshot) DeleteIndex() error { return s.session.indexer().Delete() }

// ClearFacts empties the index's cache in memory, and returns what it held.
func (s *Snapshot) ClearFacts() (files, bytes int) { return s.session.indexer().Forget() }

// TopLevel returns a function that divides a text into its top-level declarations,
// or gives nil for one that the index does not know. It builds no index.
func (s *Snapshot) TopLevel() func(language string, content []byte) []ast.Span {
	x := s.session.indexer()
	if !x.Open() {
		return func(string, []byte) []ast.Span { return nil }
	}
	return x.TopLevel
}

// grammarName tells a language's grammar from any other, and is "" if it has none.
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
