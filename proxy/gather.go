package proxy

// An editor shows each server's diagnostics as they come. An agent instead waits for one publication after its edit, and
// takes that for the whole answer. A quick linter that finds nothing would so hide a slower type checker's errors.
// An agent's publication therefore waits until every server has reported on the text.

import (
	"slices"
	"time"

	"lspmux/internal/text"
	"lspmux/servers"
)

// longestGathering bounds that wait, as a server may stay silent when it has nothing new. OpenCode waits five seconds.
const longestGathering = 4 * time.Second

// expectedSources returns the servers that must report on the same text before a report is published.
// It takes the servers' locks, so the store must not be locked.
func (c *conn) expectedSources(report servers.Report) []*servers.Instance {
	if report.Doc == nil || c.supports.pullsOnly {
		return nil
	}
	snap := c.snapshotFor(report.Path)
	if isAgent := snap.Options().NoBuffers; !isAgent {
		return nil
	}
	mayStaySilent := func(instance *servers.Instance) bool { return !instance.Spec().Checks() }
	return slices.DeleteFunc(checkersOf(snap, report.Path), mayStaySilent)
}

// lacksReport reports whether one of some servers has yet to report on the text that a report is about.
func (s *diagnosticStore) lacksReport(expected []*servers.Instance, report servers.Report) bool {
	return slices.ContainsFunc(expected, func(source *servers.Instance) bool {
		at := s.latest(source, report.Path)
		if at < 0 {
			return true
		}
		checked := s.reports[report.Path][at].Doc
		return checked == nil || !text.Same(checked.Text, report.Doc.Text)
	})
}

// reportWait is the wait for the other reports on one text of a file.
type reportWait struct {
	text  []byte
	timer *time.Timer
}

// gather starts the wait for the other reports on a text, unless it has begun. The store must be locked.
func (c *conn) gather(report servers.Report) {
	store := &c.diagnostics
	if begun := store.gathering[report.Path]; begun != nil && text.Same(begun.text, report.Doc.Text) {
		return
	}
	store.stopGathering(report.Path)
	wait := &reportWait{text: report.Doc.Text}
	wait.timer = time.AfterFunc(longestGathering, func() { c.giveUpGathering(report.Path, wait) })
	store.gathering[report.Path] = wait
}

// giveUpGathering publishes the findings so far, as the other reports have not come in time.
func (c *conn) giveUpGathering(path string, wait *reportWait) {
	store := &c.diagnostics
	store.mu.Lock()
	defer store.mu.Unlock()
	if store.gathering[path] != wait { // it ended while this waited for the lock
		return
	}
	store.stopGathering(path)
	hasFindingsToClear := store.publishedURI[path] != ""
	if len(store.all(path)) > 0 || hasFindingsToClear { // or else it would call an unchecked file clean
		c.publishAll(path, nil)
	}
}

// stopGathering ends the wait for a file's reports, if there is one.
func (s *diagnosticStore) stopGathering(path string) {
	if wait := s.gathering[path]; wait != nil {
		wait.timer.Stop()
		delete(s.gathering, path)
	}
}
