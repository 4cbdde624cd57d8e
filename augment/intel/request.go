// Package intel is the core: it answers each question about code, for every front end.
//
// A question, such as [Request.Definition] or [Request.References], is one function. It takes real paths and
// byte offsets, asks the file's language server if there is one, and otherwise or in addition asks the index.
// Its result carries a [Completeness]. The package changes no file, and knows nothing of how an answer is shown.
package intel

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"lspmux/ast"
	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/index/resolve"
	"lspmux/internal/memo"
	"lspmux/internal/text"
	"lspmux/servers"
	"lspmux/workspace"
)

// Request answers the questions of one request, which share a deadline and one reading of each file.
// Past the deadline, answers are partial and say so. Set its fields before the first question.
// It is then safe for concurrent use.
type Request struct {
	// Ignored adds the mentions in ignored and excluded source files outside dependency folders, as an edit must.
	// Every gap of the index then makes the uses incomplete.
	Ignored bool
	// IndexOnly keeps servers out of it, for a caller with very many questions.
	IndexOnly bool
	// Keep, if set, narrows the answers, and so the doubts, to the files that it accepts.
	Keep func(path string) bool
	// SearchOnly, if set, narrows the search for the next subject's mentions.
	SearchOnly *resolve.Among
	// Interactive is set while a person waits in an editor. Doubtful mentions are then checked only briefly.
	Interactive bool
	// FirstReply, if set, stands for the server's reply to the question itself, which the caller has sent
	// already. It waits for that reply, so the index can work meanwhile. It is called at most once.
	FirstReply func() servers.Reply

	*Files
	ctx      context.Context
	snap     *workspace.Snapshot
	timeout  time.Duration
	deadline atomic.Pointer[time.Time]

	firstReplyTaken atomic.Bool
	index           func() (*index.Reader, error)
	openedIndex     atomic.Pointer[index.Reader] // nil until index has returned
	indexExtended   atomic.Bool
	ignoredFiles    func() ([]workspace.File, error) // those that the index leaves out
	otherFolders    func() *workspace.Elsewhere
	captures        sync.Map                            // *captured by query and path
	outlines        memo.Map[string, []ast.Declaration] // by path
	builtOutput     memo.Map[string, bool]              // by path
}

// NewRequest returns a request that waits for servers and the index until timeout has passed.
func NewRequest(ctx context.Context, snap *workspace.Snapshot, timeout time.Duration) *Request {
	r := &Request{Files: &Files{snap: snap}, ctx: ctx, snap: snap, timeout: timeout}
	r.restartClock()
	r.index = sync.OnceValues(func() (*index.Reader, error) {
		reader, err := snap.Index().ReadAround(ctx, max(r.TimeLeft(), r.indexReserve()))
		r.openedIndex.Store(reader)
		return reader, err
	})
	r.ignoredFiles = sync.OnceValues(r.listIgnoredFiles)
	r.otherFolders = sync.OnceValue(func() *workspace.Elsewhere { return snap.Elsewhere(ctx) })
	return r
}

// indexReserve is the time that the index still gets when a server has used up the request's, as it is then the only source.
func (r *Request) indexReserve() time.Duration { return r.timeout / 4 }

// keepIndexReserve follows each wait for a server. Once in a request, it gives the index back what such a wait took.
func (r *Request) keepIndexReserve() {
	reader := r.openedIndex.Load()
	if reader != nil && r.TimeLeft() < r.indexReserve() && !r.indexExtended.Swap(true) {
		reader.Allow(r.indexReserve())
	}
}

func (r *Request) restartClock() {
	deadline := time.Now().Add(r.timeout)
	r.deadline.Store(&deadline)
}

// TimeLeft returns the time until the deadline.
func (r *Request) TimeLeft() time.Duration { return time.Until(*r.deadline.Load()) }

// Expired reports whether the request is cancelled or past its deadline.
func (r *Request) Expired() bool { return r.ctx.Err() != nil || r.TimeLeft() < 0 }

var errLate = errors.New("the time ran out; raise timeout and ask again")

// Index returns the index that the request reads. It is opened on first use.
func (r *Request) Index() (*index.Reader, error) { return r.index() }

func (r *Request) keeps(path string) bool { return r.Keep == nil || r.Keep(path) }

// MayHideUses returns those of some skipped files in which code could use what the file at a path declares.
func (r *Request) MayHideUses(path string, skipped []workspace.Skipped) []workspace.Skipped {
	if len(skipped) == 0 {
		return nil
	}
	reader, err := r.index()
	if err != nil {
		return skipped
	}
	return slices.DeleteFunc(slices.Clone(skipped), func(file workspace.Skipped) bool {
		return !reader.MayHideUses(file.Path, reader.Language(path))
	})
}

// factsOf returns the facts of a workspace file, or nil. One that is too large to index has them only if the request has
// had it parsed, as by naming it.
func (r *Request) factsOf(path string) *facts.File {
	reader, err := r.index()
	if err != nil || !text.Within(r.snap.Root(), path) {
		return nil
	}
	if reader.Problem(path) != "" && !reader.HasParsed(path) {
		return nil
	}
	return reader.Facts(path)
}

// SymbolAt returns the symbol whose name starts at a point of a workspace file.
func (r *Request) SymbolAt(at Point) (resolve.Symbol, bool) {
	reader, err := r.index()
	if err != nil || !reader.Has(at.Path) {
		return resolve.Symbol{}, false
	}
	return reader.Resolver().SymbolAt(at.Path, at.Offset)
}

// languageOf returns a file's language, or "".
func (r *Request) languageOf(path string) string {
	return r.snap.Language(path, r.Mapper(path).Content())
}
