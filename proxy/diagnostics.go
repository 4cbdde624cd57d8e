package proxy

// Diagnostics reach a client in one of two ways.
//
// Most clients are pushed to. A publication replaces all of a file's diagnostics, so the latest report of each server
// is kept, and each publication carries those of all. Where no server checks an open document, lspmux's own syntax
// check reports as one more source. An agent's publication waits for all the sources (gather.go).
//
// A client that only pulls is asked to pull again when a report changes, and each pull asks the servers.

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"lspmux/internal/lsp"
	"lspmux/internal/wire"
	"lspmux/proxy/convert"
	"lspmux/servers"
	"lspmux/workspace"
)

// diagnosticsDelay gathers keystrokes, and the reports of several files.
const diagnosticsDelay = 150 * time.Millisecond

// diagnosticStore holds the latest report of each source on each file.
type diagnosticStore struct {
	mu           sync.Mutex                 // also keeps publications in order
	reports      map[string][]sourcedReport // by path, each in the order of the sources' ids
	publishedURI map[string]string          // by path, the URI under which a file has diagnostics on show
	gathering    map[string]*reportWait     // by path, an agent's wait for more reports
	refresh      *time.Timer
}

type sourcedReport struct {
	from *servers.Instance // nil for lspmux's own syntax check
	servers.Report
}

func (r sourcedReport) sourceID() int {
	if r.from == nil {
		return 0
	}
	return r.from.ID()
}

// isVoid reports whether there is nothing to keep: no diagnostic, and no open document that was found clean.
func (r sourcedReport) isVoid() bool { return len(r.Items) == 0 && r.Doc == nil }

// latest returns the index of a source's report on a file, or -1.
func (s *diagnosticStore) latest(from *servers.Instance, path string) int {
	return slices.IndexFunc(s.reports[path], func(r sourcedReport) bool { return r.from == from })
}

// put replaces one source's report on a file. isTaken is false for one that is out of date or says
// nothing, and isRepeat is set if its diagnostics are as before. One without a serial counts as the latest.
func (s *diagnosticStore) put(report sourcedReport) (isTaken, isRepeat bool) {
	reports := s.reports[report.Path]
	if at := s.latest(report.from, report.Path); at >= 0 {
		if report.Serial != 0 && report.Serial < reports[at].Serial {
			return false, false
		}
		isRepeat = slices.EqualFunc(reports[at].Items, report.Items, slices.Equal)
		reports = slices.Delete(reports, at, at+1)
	} else if report.isVoid() {
		return false, false
	}
	if !report.isVoid() {
		reports = append(reports, report)
		slices.SortFunc(reports, func(a, b sourcedReport) int { return a.sourceID() - b.sourceID() })
	}

	if s.reports == nil {
		s.reports = map[string][]sourcedReport{}
		s.publishedURI = map[string]string{}
		s.gathering = map[string]*reportWait{}
	}
	s.reports[report.Path] = reports
	if len(reports) == 0 {
		delete(s.reports, report.Path)
	}
	return true, isRepeat
}

// all returns the diagnostics of all sources in a file.
func (s *diagnosticStore) all(path string) []json.RawMessage {
	var lists [][]json.RawMessage
	for _, report := range s.reports[path] {
		lists = append(lists, report.Items)
	}
	return servers.Union(lists...)
}

// filesOf returns the files on which a server has reported. Unlike the methods above, it takes the lock itself.
func (s *diagnosticStore) filesOf(from *servers.Instance) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var paths []string
	for path := range s.reports {
		if s.latest(from, path) >= 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// publishDiagnostics replaces one source's diagnostics in a file, and tells the client.
func (c *conn) publishDiagnostics(from *servers.Instance, report servers.Report) {
	expected := c.expectedSources(report)
	store := &c.diagnostics
	store.mu.Lock()
	defer store.mu.Unlock()
	isTaken, isRepeat := store.put(sourcedReport{from, report})
	if !isTaken {
		return
	}
	if c.supports.pullsOnly {
		if !isRepeat {
			c.askToPullSoon()
		}
		return
	}
	if store.lacksReport(expected, report) {
		c.gather(report)
		return
	}
	c.publishAll(report.Path, report.Doc)
}

// publishAll tells the client what all sources have found in a file. The store must be locked.
func (c *conn) publishAll(path string, doc *workspace.Document) {
	store := &c.diagnostics
	store.stopGathering(path)
	clientURI, _ := c.uris.clientURI(path)
	if formerURI := store.publishedURI[path]; formerURI != "" && formerURI != clientURI {
		c.sendDiagnostics(formerURI, nil, nil)
	}
	items := store.all(path)
	store.publishedURI[path] = clientURI
	if len(items) == 0 {
		delete(store.publishedURI, path)
	}
	c.sendDiagnostics(clientURI, doc, items)
}

// sendDiagnostics sends one publication. doc is the text that it is about, if that is known.
func (c *conn) sendDiagnostics(clientURI string, doc *workspace.Document, items []json.RawMessage) {
	envelope := protocol.PublishDiagnosticsParams{URI: uri.URI(clientURI)}
	if doc != nil && c.supports.diagnosticVersions {
		envelope.Version.Set(int32(doc.Version))
	}
	params := encode(envelope).withRaw("diagnostics", c.diagnosticsForClient(items))
	c.notify(protocol.MethodTextDocumentPublishDiagnostics, params.bytes())
}

// diagnosticsForClient returns diagnostics as a JSON list, with the client's URIs and the members that it knows.
func (c *conn) diagnosticsForClient(items []json.RawMessage) string {
	list := c.supports.unknownInDiagnostics.dropFromEach(rawJSON(wire.List(items)))
	return string(c.uris.toClient(list.bytes()))
}

// askToPullSoon asks a client that only pulls to pull again. The store must be locked.
func (c *conn) askToPullSoon() {
	switch {
	case c.diagnostics.refresh != nil:
		c.diagnostics.refresh.Reset(diagnosticsDelay)
	case c.supports.handles(protocol.MethodWorkspaceDiagnosticRefresh):
		c.diagnostics.refresh = time.AfterFunc(diagnosticsDelay, func() {
			c.askClient(protocol.MethodWorkspaceDiagnosticRefresh, nil, func(json.RawMessage, error) {})
		})
	}
}

// syntaxCheck is the state of lspmux's own check of the open documents that no server checks.
type syntaxCheck struct {
	timerMu sync.Mutex
	timer   *time.Timer

	running sync.Mutex
	checked map[string]*workspace.Document // by path, the text whose syntax errors are shown
}

// checkSyntaxSoon plans lspmux's own syntax check for when typing has paused. Each call puts it off again.
func (c *conn) checkSyntaxSoon() {
	check := &c.syntaxCheck
	check.timerMu.Lock()
	defer check.timerMu.Unlock()
	if check.timer == nil {
		check.timer = time.AfterFunc(diagnosticsDelay, c.checkSyntax)
	} else {
		check.timer.Reset(diagnosticsDelay)
	}
}

// checkersOf returns the servers that can be expected to check a file.
func checkersOf(snap *workspace.Snapshot, path string) []*servers.Instance {
	return slices.DeleteFunc(slices.Clone(snap.Servers().For(path)), func(instance *servers.Instance) bool {
		return instance.Down() || !instance.Spec().Allows(protocol.MethodTextDocumentDiagnostic)
	})
}

// checkSyntax shows the syntax errors of the open documents that no server checks, and takes back those of all others.
func (c *conn) checkSyntax() {
	defer func() { c.reportPanic(recover(), nil) }()
	c.syntaxCheck.running.Lock()
	defer c.syntaxCheck.running.Unlock()
	before := c.syntaxCheck.checked
	checked := map[string]*workspace.Document{}
	c.syntaxCheck.checked = checked

	for path, doc := range c.snapshot().Documents() {
		snap := c.snapshotFor(path)
		if c.ctx.Err() != nil || len(checkersOf(snap, path)) > 0 {
			continue
		}
		checked[path] = doc
		if before[path] == doc {
			continue
		}
		if items, err := c.syntaxErrors(snap, path); err == nil {
			c.publishDiagnostics(nil, servers.Report{Path: path, Items: items, Doc: doc})
		}
	}

	stillOpen := c.snapshot().Documents()
	for path := range before {
		if checked[path] == nil {
			c.clearSyntaxErrors(path)
		}
	}
	for path := range checked {
		if stillOpen[path] == nil {
			c.clearSyntaxErrors(path)
		}
	}
}

func (c *conn) clearSyntaxErrors(path string) { c.publishDiagnostics(nil, servers.Report{Path: path}) }

func (c *conn) syntaxErrors(snap *workspace.Snapshot, path string) ([]json.RawMessage, error) {
	found, err := convert.Diagnostics(c.ctx, snap, path)
	items := make([]json.RawMessage, len(found))
	for n, diagnostic := range found {
		items[n] = lsp.Encode(diagnostic)
	}
	return items, err
}

// answerPull answers textDocument/diagnostic.
func (r *request) answerPull() {
	items, err := r.pullDiagnostics()
	if err != nil {
		r.failPull(err)
		return
	}
	r.seen.Delete(failedPullKey(r.path))
	report := encode(protocol.FullDocumentDiagnosticReport{Kind: string(protocol.DocumentDiagnosticReportKindFull)})
	r.reply(report.withRaw("items", r.diagnosticsForClient(items)).bytes(), nil)
}

// pullDiagnostics returns what every server finds in the current text. If one
// cannot say, that is an error and not a shorter list.
func (r *request) pullDiagnostics() ([]json.RawMessage, error) {
	instances := checkersOf(r.snap, r.path)
	found := make([]servers.Diagnosis, len(instances))
	var asking sync.WaitGroup
	for i, instance := range instances {
		asking.Go(func() {
			request := servers.Request{Overlay: r.snap.Servers().Overlay(instance, r.path)}
			found[i] = instance.Diagnose(r.ctx, request, []string{r.path})[r.path]
		})
	}
	asking.Wait()

	var lists [][]json.RawMessage
	for i, diagnosis := range found {
		switch {
		case errors.Is(diagnosis.Err, servers.ErrCancelled):
			return nil, diagnosis.Err
		case diagnosis.Err == nil:
			lists = append(lists, diagnosis.Items)
		case !instances[i].Down():
			return nil, fmt.Errorf("the diagnostics of %s are unknown: %v", r.snap.Rel(r.path), diagnosis.Err)
		}
	}
	if len(lists) > 0 {
		return servers.Union(lists...), nil
	}

	items, err := r.syntaxErrors(r.snap, r.path)
	shouldHaveServer := len(r.snap.Servers().For(r.path)) > 0
	if err == nil && len(items) == 0 && shouldHaveServer {
		err = fmt.Errorf("the diagnostics of %s are unknown, as its server is not running; see $/codeintel/status",
			r.snap.Rel(r.path))
	}
	return servers.Union(items), err
}

// failPull answers a pull with an error. Editors pull at each keystroke and show every error, so
// until a pull of that document succeeds, the later ones get an error that is not shown or retried.
func (r *request) failPull(err error) {
	isCancelled := r.ctx.Err() != nil || errors.Is(err, servers.ErrCancelled)
	if isCancelled || r.firstTime(failedPullKey(r.path)) {
		r.fail(err)
		return
	}
	data := lsp.Encode(protocol.DiagnosticServerCancellationData{RetriggerRequest: false})
	r.fail(&jsonrpc2.Error{Code: wire.CodeServerCancelled, Message: err.Error(), Data: &data})
}

func failedPullKey(path string) string { return "failed pull of " + path }

// mergeWorkspaceDiagnostics joins the servers' reports on files, each with the version of the client's document.
func (r *request) mergeWorkspaceDiagnostics(replies []servers.Reply) json.RawMessage {
	var reports []rawJSON
	for _, reply := range replies {
		for _, item := range wire.Inspect(reply.Result).Get("items").Array() {
			report := rawJSON(item.Raw)
			if doc := r.snap.Documents()[servers.PathOf(item.Get("uri").Str)]; doc != nil {
				report = report.with("version", doc.Version)
			} else if item.Get("version").Exists() {
				report = report.withRaw("version", wire.Null)
			}
			reports = append(reports, report.change("items", r.supports.unknownInDiagnostics.dropFromEach))
		}
	}
	return emptyObject.withRaw("items", string(wire.List(reports))).bytes()
}
