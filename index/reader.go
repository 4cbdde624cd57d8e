package index

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sort"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"lspmux/index/facts"
	"lspmux/index/graph"
	"lspmux/index/imports"
	"lspmux/index/resolve"
	"lspmux/internal/memo"
	"lspmux/internal/parallel"
	"lspmux/internal/text"
)

// ErrLate is the reason for what a request had no time to examine.
var ErrLate = errors.New("the index was not ready in time; raise timeout, or run `lspmux index` and ask again")

// Unsaved is the text that a client has for a file in place of the disk's.
type Unsaved struct {
	Language string
	Text     []byte
	// InScope reports whether a file that is not listed counts as one of the workspace. It may read ignore files.
	InScope func() bool
	// Gone is set for a file that the request treats as deleted.
	Gone bool
}

// Request is what one request brings to the index.
type Request struct {
	Unsaved map[string]Unsaved // by real path; the Reader takes the map over
	// Deadline ends the reading of files that are not stored. What is stored is answered at any time.
	Deadline time.Time
	// Language names the language of a file outside the index.
	Language func(path string) string
	// Progress is told how far the build is, and GraphProgress the graph.
	Progress, GraphProgress func(done, total int)
	// Unlisted, if set, says why the files were not listed.
	// The files that the Reader is asked about are then all it knows.
	Unlisted error
}

// Reader answers for one request, from the store where it can and from the files where it must, so a cold index
// costs time and never an answer. No method fails: Gaps says what they could not examine. Paths are real paths,
// and lists of them are sorted. It is safe for concurrent use.
type Reader struct {
	ix       *Index
	ctx      context.Context
	request  Request
	deadline atomic.Pointer[time.Time] // the request's, unless it has been extended
	listing  *listing
	unsaved  []string // the paths of those that are files of the workspace

	// These hold, by path, what the Reader has worked out of files that the store does not have.
	keys    sync.Map // key
	parsed  sync.Map // *facts.File, which is nil if the text could not be parsed
	records sync.Map // *record
	// linkedAlone holds the files of GraphOf.
	linkedAlone memo.Map[string, *linkedFile]

	// These are made when they are first needed.
	imports     func() *imports.Resolver
	resolver    func() *resolve.Resolver
	importGraph func() *ImportGraph
	graph       func() *graph.Graph
	outside     func() []outsideFile

	// unsavedScans counts the searches of the unsaved texts. After a few, their sketches are made.
	unsavedScans    atomic.Int32
	unsavedSketches memo.Map[string, sketch] // by path

	// longAnswers is set in a fork. It holds paths by name; see Forks.
	longAnswers *sync.Map
	// lastMentions spares a search to the several questions that follow each other about one name.
	lastMentions atomic.Pointer[mentions]

	mu   sync.Mutex
	gaps map[string]Gap
	// brokenManifests has the paths of those gaps that are manifests which an import needed.
	brokenManifests sync.Map
}

// NewReader returns the index as a request sees it, while ctx lasts.
func (ix *Index) NewReader(ctx context.Context, request Request) *Reader {
	ix.mu.Lock()
	l := ix.listing
	ix.mu.Unlock()
	return ix.newReader(ctx, request, l)
}

// newReader returns a Reader over the listing l. An open document whose text is the stored one counts as saved, so that
// the store can answer for it.
func (ix *Index) newReader(ctx context.Context, request Request, l *listing) *Reader {
	r := &Reader{ix: ix, ctx: ctx, request: request, listing: l, gaps: map[string]Gap{}}
	r.deadline.Store(&request.Deadline)
	for path, doc := range request.Unsaved {
		switch e := l.find(path); {
		case doc.Gone:
		case e != nil && ix.hasStored(e, doc):
			delete(request.Unsaved, path) // most open documents are as they were saved
		case e != nil || doc.InScope():
			r.unsaved = append(r.unsaved, path)
		}
	}
	slices.Sort(r.unsaved)
	if request.Unlisted != nil {
		r.addGap(ix.opts.Root, request.Unlisted.Error())
	}
	r.imports = sync.OnceValue(r.sharedOrNewImports)
	r.resolver = sync.OnceValue(r.newResolver)
	r.importGraph = sync.OnceValue(r.newImportGraph)
	r.graph = sync.OnceValue(r.newGraph)
	r.outside = sync.OnceValue(r.listOutside)
	return r
}

// hasStored reports whether the content that is stored for a file is that of a document.
func (ix *Index) hasStored(e *entry, doc Unsaved) bool {
	c := e.stored.Load()
	return c != nil && c.key == ix.keyOf(doc.Language, doc.Text)
}

// Gaps returns, sorted, what may hold an answer to the questions asked so far and went unexamined.
func (r *Reader) Gaps() []Gap {
	r.mu.Lock()
	defer r.mu.Unlock()
	gaps := slices.AppendSeq(slices.Clone(r.listing.gaps), maps.Values(r.gaps))
	slices.SortFunc(gaps, func(a, b Gap) int { return strings.Compare(a.Path, b.Path) })
	return slices.DeleteFunc(gaps, func(gap Gap) bool { return gap.Harmless })
}

func (r *Reader) addGap(path, reason string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gaps[path] = Gap{Path: path, Reason: reason, Harmless: reason == problemBinary || reason == problemGone}
}

// gapAt returns why a file went unexamined, or "".
func (r *Reader) gapAt(path string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.gaps[path].Reason
}

// Expired reports whether the request is cancelled or past its deadline.
func (r *Reader) Expired() bool {
	return r.ctx.Err() != nil || time.Now().After(*r.deadline.Load())
}

// Context returns a context that ends when the Reader expires, for the resolver's searches.
func (r *Reader) Context() (context.Context, context.CancelFunc) {
	return context.WithDeadlineCause(r.ctx, *r.deadline.Load(), ErrLate)
}

// Allow moves the deadline back, if need be, so that searches which begin now have that long.
func (r *Reader) Allow(left time.Duration) {
	if later := time.Now().Add(left); later.After(*r.deadline.Load()) {
		r.deadline.Store(&later)
	}
}

func (r *Reader) isUnsaved(path string) bool {
	_, ok := r.request.Unsaved[path]
	return ok
}

// savedEntry returns the listing's entry for a file, or nil if it has none or the client has other text.
func (r *Reader) savedEntry(path string) *entry {
	if r.isUnsaved(path) {
		return nil
	}
	return r.listing.find(path)
}

// Files returns the files of the workspace, sorted by path. An unsaved one has no times.
func (r *Reader) Files() []File {
	files := make([]File, 0, len(r.listing.entries)+len(r.unsaved))
	for _, e := range r.listing.entries {
		if !r.isUnsaved(e.Path) {
			files = append(files, e.File)
		}
	}
	for _, path := range r.unsaved {
		doc := r.request.Unsaved[path]
		at := sort.Search(len(files), func(i int) bool { return files[i].Path >= path })
		files = slices.Insert(files, at, File{Path: path, Language: doc.Language, Size: int64(len(doc.Text))})
	}
	return files
}

// Has reports whether path is a file of the workspace.
func (r *Reader) Has(path string) bool {
	if r.savedEntry(path) != nil || slices.Contains(r.unsaved, path) {
		return true
	}
	if r.request.Unlisted == nil {
		return false
	}
	_, wasAskedAbout := r.keys.Load(path)
	return wasAskedAbout && text.Within(r.ix.opts.Root, path)
}

// Language returns a file's language, or "".
func (r *Reader) Language(path string) string {
	if doc, ok := r.request.Unsaved[path]; ok {
		return doc.Language
	}
	if e := r.listing.find(path); e != nil {
		return e.Language
	}
	return r.request.Language(path)
}

// Parses reports whether files of a language have facts.
func (r *Reader) Parses(language string) bool { return r.ix.parsingOf(language).isParsed }

// Problem says why the index does not parse a file of its own accord, or is "".
// Mentions lists such a file all the same.
func (r *Reader) Problem(path string) string {
	e := r.savedEntry(path)
	if e == nil {
		return ""
	}
	if c := e.stored.Load(); c != nil {
		return c.problem
	}
	if limit := r.ix.storeLimit(e.Language); e.Size > int64(limit.bytes) {
		return limit.problem()
	}
	return ""
}

// WithProblems returns the stored text files that have a Problem.
func (r *Reader) WithProblems() []string {
	var paths []string
	for _, e := range r.ix.partition(r.listing).withProblem {
		if !e.isKnownBinary() && !r.isUnsaved(e.Path) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// Text returns a file's unsaved text, else what is on disk now.
func (r *Reader) Text(path string) ([]byte, error) {
	if doc, ok := r.request.Unsaved[path]; ok {
		return doc.Text, nil
	}
	source, problem, _ := readSource(path, r.Language(path), r.ix.readLimit(r.Language(path)))
	if problem != "" {
		r.addGap(path, problem)
		return nil, errors.New(problem)
	}
	return source, nil
}

// textToParse is Text while there is time to parse a file from the disk. Else it records the gap.
func (r *Reader) textToParse(path string) ([]byte, bool) {
	if doc, ok := r.request.Unsaved[path]; ok {
		return doc.Text, !doc.Gone
	}
	if r.Expired() {
		r.addGap(path, ErrLate.Error())
		return nil, false
	}
	source, err := r.Text(path)
	return source, err == nil
}

// Facts returns the facts of a file, or nil if it has none. A file that is not
// stored is parsed now, even one outside the workspace or too large to index.
//
// Whoever has a symbol of a file may count on getting that file's facts again, also past the deadline. The store can
// give its own at any time. The others stay with the Reader, as the shared cache may drop them.
func (r *Reader) Facts(path string) *facts.File {
	if known, ok := r.parsed.Load(path); ok {
		return known.(*facts.File)
	}
	if file := r.Stored(path); file != nil {
		return file
	}
	file, wasRead := r.parse(path)
	if !wasRead {
		return nil
	}
	kept, _ := r.parsed.LoadOrStore(path, file)
	return kept.(*facts.File)
}

// parse returns the facts of a file's current text, and does not keep them. wasRead is false if there was no text to
// parse, or no time.
func (r *Reader) parse(path string) (file *facts.File, wasRead bool) {
	language := r.Language(path)
	if !r.Parses(language) {
		return nil, false
	}
	source, ok := r.textToParse(path)
	if !ok {
		return nil, false
	}
	return r.factsOfText(path, language, source), true
}

// HasParsed reports whether Facts has taken a file's text to the parser, as the store does not have it.
func (r *Reader) HasParsed(path string) bool {
	_, ok := r.parsed.Load(path)
	return ok
}

// factsOfText parses a file's text, unless that very text is in the cache or the store, from any path.
func (r *Reader) factsOfText(path, language string, source []byte) *facts.File {
	k := r.ix.keyOf(language, source)
	r.keys.Store(path, k)
	if file := r.ix.decoded.get(k); file != nil {
		return file
	}
	c := r.ix.findContent(k)
	if file := r.ix.loadFacts(c); file != nil {
		return file
	}
	if c != nil && c.problem != "" {
		r.addGap(path, c.problem)
		return nil
	}
	file, _, err := r.ix.extract(r.ctx, language, source)
	if err != nil {
		r.addGap(path, err.Error())
		return nil
	}
	if r.isUnsaved(path) {
		r.ix.decoded.noteUnsaved(path, k)
	}
	return r.ix.decoded.add(k, file)
}

// Stored is Facts if that takes no parse, and nil otherwise.
func (r *Reader) Stored(path string) *facts.File {
	if e := r.savedEntry(path); e != nil {
		return r.ix.loadFacts(e.stored.Load())
	}
	return nil
}

// Load readies the facts of files on all cores, for a caller that will ask for each.
func (r *Reader) Load(paths []string) {
	parallel.For(len(paths), func(i int) {
		if r.Problem(paths[i]) == "" && !r.Expired() {
			r.Facts(paths[i])
		}
	})
}

// askStore runs ask, unless the store has none of the files. If the store fails, ask runs again on the one that
// replaces it. The partition that is returned says which files the answer covers.
func (r *Reader) askStore(ask func(p *partition) error) *partition {
	for {
		p := r.ix.partition(r.listing)
		if len(p.byID) == 0 {
			return p
		}
		err := ask(p)
		if err == nil {
			return p
		}
		r.ix.storeFailed(p.store, err)
	}
}
