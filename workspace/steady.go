package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"lspmux/internal/git"
	"lspmux/internal/text"
	"lspmux/monorepo/inventory"
)

// An answer is put together from many reads of the disk, by lspmux and by servers. If files change
// meanwhile, as in a checkout, it may be true of neither state. So a request begins with Refreshed,
// ends with Moved, and is asked again if the disk has moved in between.

// changeLog holds the latest changes to source files. Its zero value is ready.
type changeLog struct {
	mu     sync.Mutex
	count  int
	latest [64]string // a ring of paths
}

func (l *changeLog) add(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.latest[l.count%len(l.latest)] = path
	l.count++
}

// mark returns the present moment, for since.
func (l *changeLog) mark() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

// since returns a path that has changed since a mark and that matters, or "".
func (l *changeLog) since(mark int, matters func(path string) bool) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	overflowed := l.count-mark > len(l.latest) // one that was overwritten may have mattered
	for n := mark; n < l.count; n++ {
		if path := l.latest[n%len(l.latest)]; overflowed || matters(path) {
			return path
		}
	}
	return ""
}

// request is what a snapshot knows of the one request that runs on it.
type request struct {
	// These are as they were at its start.
	mark     int             // in the change log
	watched  bool            // the workspace had a watcher
	gitIndex string          // the path of Git's index, which every checkout writes; "" outside a repository
	gitStamp inventory.Stamp // of that file
	gitBusy  bool            // a checkout was under way

	mu         sync.Mutex
	spansFiles bool
	indexer    *indexer // if one was asked
	judged     bool     // Moved has been called
	moved      error    // what it returned
	troubles   map[string]bool
}

// Refreshed returns the snapshot on which to run a request: the client's own text stays as it is, and servers,
// the index and routes are in step with the disk. It does not wait for a checkout that is under way.
func (s *Snapshot) Refreshed() *Snapshot {
	r := &request{gitIndex: git.IndexFile(s.Root()), watched: s.ws.watcher() != nil}
	isRepeat := s.request != nil
	if isRepeat && !s.request.watched { // nothing has told the servers of what moved
		for _, instance := range s.ws.pool.All() {
			instance.Renew("files changed during a request")
		}
		s.ws.forgetRoutes()
	}
	r.gitBusy = git.IsCheckingOut(r.gitIndex)
	r.gitStamp = inventory.StampAt(r.gitIndex)
	s.ws.Refresh()
	r.mark = s.ws.changes.mark()

	fresh := *s
	fresh.request = r
	// The refresh may have changed routes and saved documents. That is taken over, unless the client has typed on.
	now := s.session.state.Load()
	if s.previewed == nil && (s.Options().NoBuffers || sameTexts(now.docs, s.docs)) {
		fresh.state = now
		fresh.docs = now.docs
	}
	return &fresh
}

func sameTexts(a, b map[string]*Document) bool {
	return maps.EqualFunc(a, b, func(a, b *Document) bool {
		return a == b || a.Version == b.Version && text.Same(a.Text, b.Text)
	})
}

// IsRefreshed reports whether the snapshot belongs to a request that is under way.
func (s *Snapshot) IsRefreshed() bool { return s.request != nil }

// SpansFiles notes that the request's answer rests on more than one file, so that a change to any may spoil it.
func (s *Snapshot) SpansFiles() {
	if r := s.request; r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.spansFiles = true
	}
}

// noteIndex records that the answer rests on an index. r may be nil.
func (r *request) noteIndex(x *indexer) {
	if r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.spansFiles = true
		r.indexer = x
	}
}

// Moved says how the disk has changed under the request, or is nil. The first call decides:
// what a request writes after it, such as an edit, does not count.
func (s *Snapshot) Moved(ctx context.Context) error {
	r := s.request
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.judged && r.spansFiles {
		r.moved = s.findMove(ctx)
	}
	r.judged = true
	return r.moved
}

// findMove returns an error if code has changed on disk since the request began, so that its answer may mix two states.
// It first gives a running Git checkout a moment to end. A file that the client has open does not count, as its text
// came from the client.
func (s *Snapshot) findMove(ctx context.Context) error {
	r := s.request
	if !awaitCheckout(ctx, r.gitIndex) {
		return fmt.Errorf("a Git command is changing the files; "+
			"ask again when it has finished, or remove %s.lock if none is running", r.gitIndex)
	}
	gitWrote := r.gitBusy || inventory.StampAt(r.gitIndex) != r.gitStamp
	if gitWrote {
		s.ws.Refresh()
	} else {
		s.ws.Flush()
	}
	changed := s.ws.changes.since(r.mark, func(path string) bool {
		isOwnText := s.state.docs[path] != nil && !s.Options().NoBuffers
		return !isOwnText
	})
	if changed == "" && r.indexer != nil && s.ws.watcher() == nil {
		changed = r.indexer.changedSinceListing()
	}
	switch {
	case changed != "":
		// A checkout may have begun since the wait above. A repeat that began during it would be spoiled too.
		awaitCheckout(ctx, r.gitIndex)
		return fmt.Errorf("%s changed during the request; ask again", s.Rel(changed))
	case gitWrote && !r.watched:
		return errors.New("a Git command changed the files during the request; ask again")
	}
	return nil
}

// awaitCheckout gives Git some time to finish writing files, and reports whether it has.
func awaitCheckout(ctx context.Context, gitIndex string) bool {
	const longest, pause = 3 * time.Second, 20 * time.Millisecond
	for end := time.Now().Add(longest); git.IsCheckingOut(gitIndex); time.Sleep(pause) {
		if ctx.Err() != nil || time.Now().After(end) {
			return false
		}
	}
	return true
}

// noteTrouble records a reason to doubt what a server has said in this request. It takes "" for none.
func (s *Snapshot) noteTrouble(trouble string) {
	r := s.request
	if r == nil || trouble == "" {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.troubles == nil {
		r.troubles = map[string]bool{}
	}
	r.troubles[trouble] = true
}

// Troubles returns the reasons to doubt what servers have said in this request so far. Each makes the answer incomplete.
func (s *Snapshot) Troubles() []string {
	r := s.request
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.troubles))
}

// Mark returns the moment at which the request began, for ChangedSince.
func (s *Snapshot) Mark() int { return s.request.mark }

// ChangedSince reports whether a source file that matters may have changed on the disk since an earlier request began.
func (s *Snapshot) ChangedSince(mark int, matters func(path string) bool) bool {
	return !s.request.watched || s.ws.changes.since(mark, matters) != ""
}
