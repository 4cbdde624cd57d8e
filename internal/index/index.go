// Package index owns the persistent index: which files hold or declare a word,
// and the facts of each, kept in SQLite under the hash of their text. It is a
// cache. Whatever it lacks or loses, a View reads from the files themselves, so
// answers never depend on its state. It stores no file's text, lists no folder,
// and knows nothing of LSP.
package index

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"lspmux/ast"
	"lspmux/internal/config"
	"lspmux/internal/index/facts"
	"lspmux/monorepo"
)

// Options says what an index covers and how it reads.
type Options struct {
	Root   string // real path
	Path   string // of the database
	Limits config.Limits
	// Manifests and the value of GOWORK guide imports.
	Manifests *monorepo.Manifests
	GoWork    string
	// Grammar returns what tells a language's grammar from any other, or "" if it has none.
	Grammar func(language string) string
	Parse   func(ctx context.Context, language string, text []byte) (*ast.Tree, error)
	// Bound returns the context of one parse.
	Bound func(context.Context) (context.Context, context.CancelFunc)
	Log   *slog.Logger
}

// Index is the index of one workspace. It is safe for concurrent use.
type Index struct {
	opts    Options
	ctx     context.Context // ends with Close
	stop    context.CancelFunc
	readers sync.Map // by language
	decoded factsCache

	// version rises whenever a file gains or loses its stored content.
	version atomic.Int64
	// parsed counts the files that builds have parsed; done and total are those of the running one.
	parsed, done, total atomic.Int64
	waiting             atomic.Int32 // requests that wait for the build

	mu       sync.Mutex
	store    *store // nil until it is needed
	trouble  error  // why the store is in memory
	failures int    // of the store, in quick succession
	failedAt time.Time
	listing  *listing
	built    *listing      // the last that the store had all of
	gone     []string      // paths that the store still lists
	building chan struct{} // closed when the running build ends; nil if there is none
}

// New returns an index with no files. It touches no disk yet.
func New(opts Options) *Index {
	opts.Limits.IndexFileBytes = min(opts.Limits.IndexFileBytes, opts.Limits.FileBytes)
	ctx, stop := context.WithCancel(context.Background())
	return &Index{opts: opts, ctx: ctx, stop: stop, listing: &listing{}}
}

// Close ends the build, keeping what it has done.
func (ix *Index) Close() {
	ix.stop()
	if building := ix.Building(); building != nil {
		<-building
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.release()
}

// Delete removes the database. It is made again when it is next needed.
func (ix *Index) Delete() error {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.release()
	ix.trouble, ix.failures = nil, 0
	ix.decoded.clear()
	if size, _ := diskUse(ix.opts.Path); size == 0 {
		return nil
	}
	return locked(ix.opts.Path, func() error { return removeFiles(ix.opts.Path) })
}

// Forget empties the cache of decoded facts, and returns the files and bytes that it held.
func (ix *Index) Forget() (files, bytes int) { return ix.decoded.clear() }

// release closes the store, which leaves every file pending. The caller holds mu.
func (ix *Index) release() {
	if ix.store != nil {
		ix.store.close()
		ix.store, ix.built = nil, nil
		ix.version.Add(1)
	}
}

// open makes sure of a store, if one can be had. Without create, only a database
// that exists will do. The caller holds mu.
func (ix *Index) open(create bool) {
	if ix.store != nil && ix.store.moved() {
		ix.release()
	}
	const hopeless = 6
	for ix.store == nil && ix.failures < hopeless && ix.ctx.Err() == nil {
		path := ix.opts.Path
		if _, err := os.Stat(path); err != nil && !create {
			return
		}
		if ix.trouble != nil {
			path = ""
		}
		s, err := openStore(path)
		if ix.store = s; err == nil {
			err = ix.adopt()
		}
		if err != nil {
			ix.discard(err)
		}
	}
}

// discard gives up a store that has failed: a damaged one is removed, and one
// that cannot be written is replaced by memory. The caller holds mu.
func (ix *Index) discard(cause error) {
	s := ix.store
	ix.opts.Log.Warn("index failed", "path", ix.opts.Path, "cause", cause)
	outdated := errors.Is(cause, errOutdated) || s != nil && s.moved()
	if time.Since(ix.failedAt) > time.Minute {
		ix.failures = 0
	}
	ix.failedAt = time.Now()
	const retries = 3
	if ix.failures++; ix.failures >= retries || !outdated && !isDamage(cause) {
		ix.trouble = cause
	}
	if s != nil && s.path != "" && isDamage(cause) {
		// What cannot be removed fails again, and memory takes over.
		_ = locked(s.path, func() error {
			if s.moved() {
				return nil
			}
			return removeFiles(s.path)
		})
	}
	ix.release()
}

// failed replaces a store that has returned an error, and builds again.
func (ix *Index) failed(s *store, cause error) {
	ix.mu.Lock()
	current := ix.store == s
	if current {
		ix.discard(cause)
	}
	ix.mu.Unlock()
	if current {
		ix.Build()
	}
}

// reader is how the files of one language are read.
type reader struct {
	parses bool
	seed   uint64 // differs between any two ways of reading
}

func (ix *Index) reader(language string) reader {
	if known, ok := ix.readers.Load(language); ok {
		return known.(reader)
	}
	var grammar string
	// The keys and elements of data are not symbols, and would drown those that are.
	if language != "json" && language != "html" {
		grammar = ix.opts.Grammar(language)
	}
	r := reader{grammar != "", xxh3.HashString(fmt.Sprint(release(), facts.Version, language, grammar, ix.opts.Limits.ParseTimeout, ix.opts.Limits.ParseMemory))}
	ix.readers.Store(language, r)
	return r
}

// Open takes up what this process or another has built, and reports whether there is any.
func (ix *Index) Open() bool {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.open(false)
	return ix.store != nil
}

// TopLevel divides a text into its top-level declarations and what lies between
// them, in whole lines. It returns nil unless the index has parsed that very
// text without errors. It builds nothing.
func (ix *Index) TopLevel(language string, text []byte) []ast.Span {
	c := ix.lookUp(keyOf(ix.reader(language).seed, text))
	if c == nil || c.symbols < 0 {
		return nil
	}
	cuts, err := c.store.blob(cutsTable, c.id)
	if err != nil || len(cuts) == 0 {
		return nil
	}
	return spansOf(cuts, len(text))
}
