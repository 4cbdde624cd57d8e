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
	if report.Doc == nil {
		return nil
	}
	snap := c.snapshotFor(report.Path)
	if isAgent := snap.Options().NoBuffers; !isAgent {
		return nil
	}
	return slices.DeleteFunc(snap.Servers().Checking(report.Path), (*servers.Instance).Down)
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

// gather starts the wait for a file's other reports, unless it has begun. If they do not come in time, the findings so
// far are published. The store must be locked.
func (c *conn) gather(path string) {
	store := &c.diagnostics
	if store.gathering[path] != nil {
		return
	}
	store.gathering[path] = time.AfterFunc(longestGathering, func() {
		store.mu.Lock()
		defer store.mu.Unlock()
		store.stopGathering(path)
		hasFindingsToClear := store.publishedURI[path] != ""
		if len(store.all(path)) > 0 || hasFindingsToClear { // or else it would call an unchecked file clean
			c.publishAll(path, nil)
		}
	})
}

// stopGathering ends the wait for a file's reports, if there is one.
func (s *diagnosticStore) stopGathering(path string) {
	if timer := s.gathering[path]; timer != nil {
		timer.Stop()
		delete(s.gathering, path)
	}
}
