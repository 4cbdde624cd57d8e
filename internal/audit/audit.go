// Package audit holds a server's answer about a declaration against the index's
// mentions of its name. It loads what the server has not seen, rules a mention out
// only on evidence, and reports the rest. With no server the index answers alone.
// It changes no file and knows no front door.
package audit

import (
	"context"
	"errors"
	"sync"
	"time"

	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
	"lspmux/servers"
)

// Audit answers the questions of one request, which share a deadline. Past it,
// answers are partial and say so. It is safe for concurrent use.
type Audit struct {
	// Ignored adds the mentions in ignored and excluded source files outside
	// dependency folders, as an edit must. Set it before the first question.
	Ignored bool
	// IndexOnly keeps servers out of it, for a caller with very many questions.
	IndexOnly bool
	// Keep, if set, narrows the answers, and so the doubts, to the files that it accepts.
	Keep func(path string) bool

	ctx      context.Context
	snap     *workspace.Snapshot
	patience time.Duration
	deadline time.Time
	behind   bool // the editor has had its answer, and has moved on
	view     func() (*index.View, error)
	ignored  func() (*workspace.FileSet, error)
	beyond   func() *workspace.Elsewhere

	mappers sync.Map // by path
	paths   sync.Map // by URI
}

// New returns an audit that waits for servers and the index until patience has passed.
func New(ctx context.Context, snap *workspace.Snapshot, patience time.Duration) *Audit {
	a := &Audit{ctx: ctx, snap: snap, patience: patience, deadline: time.Now().Add(patience)}
	a.view = sync.OnceValues(func() (*index.View, error) {
		// A server may have used up the time, and the index is then the only source.
		return snap.IndexAround(ctx, max(time.Until(a.deadline), patience/4))
	})
	a.ignored = sync.OnceValues(func() (*workspace.FileSet, error) { return snap.Files(ctx, workspace.Scope{Ignored: true}) })
	a.beyond = sync.OnceValue(func() *workspace.Elsewhere { return snap.Elsewhere(ctx) })
	return a
}

// View returns the index that the audit uses. It is opened on first use.
func (a *Audit) View() (*index.View, error) { return a.view() }

func (a *Audit) keeps(path string) bool { return a.Keep == nil || a.Keep(path) }

// Left returns the time until the deadline.
func (a *Audit) Left() time.Duration { return time.Until(a.deadline) }

// Expired reports whether the request is cancelled or past its deadline.
func (a *Audit) Expired() bool { return a.ctx.Err() != nil || time.Now().After(a.deadline) }

// Mapper returns a file's current text, which is empty if it cannot be read.
func (a *Audit) Mapper(path string) *text.Mapper {
	if m, ok := a.mappers.Load(path); ok {
		return m.(*text.Mapper)
	}
	content, _ := a.snap.Read(path) // the index reports the files that it cannot read
	m, _ := a.mappers.LoadOrStore(path, text.NewMapper(content))
	return m.(*text.Mapper)
}

// PathOf returns the real path of a server's URI, or the URI if it names no file.
func (a *Audit) PathOf(uri string) string {
	if path, ok := a.paths.Load(uri); ok {
		return path.(string)
	}
	path := servers.PathOf(uri)
	a.paths.Store(uri, path)
	return path
}

// factsOf returns the facts of a file that the index parses of its own accord, or nil.
func (a *Audit) factsOf(path string) *facts.File {
	view, err := a.view()
	if err != nil || !text.Within(a.snap.Root(), path) || view.Problem(path) != "" {
		return nil
	}
	return view.Facts(path)
}

var errLate = errors.New("the time ran out; raise timeout and ask again")
