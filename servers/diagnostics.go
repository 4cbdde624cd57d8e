package servers

// This file keeps each editor's diagnostics up to date. An editor must get only those about its own text.
//
//   - A push is stored, and goes at once to the editors whose text is loaded.
//   - A server that must be asked is asked in the background, a moment after each edit: a refresh.
//   - After a swap, when one owner's text has replaced another's, a push may be about either. Pushes are then withheld
//     for a while. A refresh loads each editor's text in turn, and waits for the push about that.
//
// A diagnostic stays the bytes that the server sent, as the editor hands it back with a request for fixes.

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.lsp.dev/protocol"

	"lspmux/internal/lsp"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// Report is all that one instance has found in one file, by push and by pull.
type Report struct {
	Path  string
	Items []json.RawMessage
	// Doc is the editor's text that was checked, or nil if it does not have the file open.
	Doc *Document
	// Serial grows with each report. One that arrives after a greater is out of date.
	Serial uint64
}

// diagnosticStore is the diagnostics that a process has pushed, and the state of the refresh.
type diagnosticStore struct {
	pushed        map[string]push // the latest, by path
	namesVersions bool            // the server has named the version in a push
	nextPush      chan struct{}   // closed at the next push, if someone waits for it

	refreshTimer    *time.Timer
	refreshAt       time.Time // when the timer fires; zero if it may be put off
	refreshing      bool
	hasShownFailure bool
}

// push is one textDocument/publishDiagnostics.
type push struct {
	items   []json.RawMessage
	version int // of the document that was open when it came
	swaps   int // documents.swaps when it came
	// settledAt is when it counts as the whole answer for that version, unless another push comes.
	settledAt time.Time
}

const (
	// pushQuiet is how long a server must stay silent before its last push counts as its whole answer.
	pushQuiet = 200 * time.Millisecond
	// maxPushLag bounds the wait for a further push from a server that names no versions.
	maxPushLag = 3 * time.Second
	// swapSettle is how long after a swap a push may still be about the other owner's text.
	swapSettle = 1500 * time.Millisecond
	// refreshDelay keeps pulls out of the way of typing.
	refreshDelay = 150 * time.Millisecond
	// pushRefreshTimeout bounds how long an editor's refresh keeps other clients from a push-only server.
	pushRefreshTimeout = 3 * time.Second
	// pullRefreshFactor is how many request timeouts a pull for an editor may take. Nobody waits for it,
	// the next edit ends it, and one that is given up leaves the editor with old findings.
	pullRefreshFactor = 20
)

// diagnosticSummary is what lspmux reads of a diagnostic.
type diagnosticSummary struct {
	diagnosticKey
	isError bool
}

// diagnosticKey is equal for diagnostics that say the same at the same place.
type diagnosticKey struct {
	at            protocol.Range
	message, code string
	raw           string // in place of the range and the code, if the diagnostic breaks the protocol
}

// summarize reads what is needed to tell a diagnostic from its duplicates, and whether it is an error.
func summarize(raw json.RawMessage) diagnosticSummary {
	d, err := lsp.Decode[protocol.Diagnostic](raw)
	if err != nil { // as with a column of -1; it is a finding all the same
		rest, _ := lsp.Decode[diagnosticWords](raw)
		key := diagnosticKey{message: rest.Message, raw: string(raw)}
		return diagnosticSummary{key, rest.Severity == protocol.DiagnosticSeverityError}
	}
	key := diagnosticKey{at: d.Range, message: lsp.Text(d.Message)}
	switch code := d.Code.(type) {
	case protocol.String:
		key.code = string(code)
	case protocol.Integer:
		key.code = strconv.Itoa(int(code))
	}
	return diagnosticSummary{key, d.Severity == protocol.DiagnosticSeverityError}
}

// anyMessage reports whether the message of some diagnostic passes a test.
func anyMessage(diagnostics []json.RawMessage, test func(message string) bool) bool {
	return slices.ContainsFunc(diagnostics, func(d json.RawMessage) bool { return test(summarize(d).message) })
}

func anyError(diagnostics []json.RawMessage) bool {
	return slices.ContainsFunc(diagnostics, func(d json.RawMessage) bool { return summarize(d).isError })
}

// Union joins lists of diagnostics, keeping one of those that say the same at the same place.
func Union(lists ...[]json.RawMessage) []json.RawMessage {
	seen := map[diagnosticKey]bool{}
	items := []json.RawMessage{}
	for _, item := range slices.Concat(lists...) {
		if key := summarize(item).diagnosticKey; !seen[key] {
			seen[key] = true
			items = append(items, item)
		}
	}
	return items
}

// Found reports whether a diagnostic with this message is among the instance's findings in a file.
func (i *Instance) Found(path, message string) bool {
	i.mu.Lock()
	defer i.unlock()
	isThat := func(other string) bool { return other == message }
	return anyMessage(i.diagnostics.pushed[path].items, isThat) ||
		slices.ContainsFunc(i.editors, func(e *editor) bool { return anyMessage(e.pulled[path], isThat) })
}

// countDiagnostics counts all that were pushed, and those that were pulled for the first editor.
func (i *Instance) countDiagnostics() int {
	count := 0
	for _, pushed := range i.diagnostics.pushed {
		count += len(pushed.items)
	}
	if len(i.editors) > 0 {
		for _, items := range i.editors[0].pulled {
			count += len(items)
		}
	}
	return count
}

// isPullServer reports whether the server's diagnostics for editors must be asked for.
func (i *Instance) isPullServer() bool {
	return i.capabilities.supports(protocol.MethodTextDocumentDiagnostic) && i.spec.entry.StagedPush == nil
}

// handlePush stores the diagnostics that a server has published for a file, wakes whoever waits for them, and passes
// them on to the editors whose text they are about. It drops those that are about an earlier text.
func (i *Instance) handlePush(m wire.Message) {
	m.Params = i.lines.mappers.toClient(m.Params, "")
	params, ok := decodeParams[pushedDiagnostics](i, m)
	if !ok {
		return
	}
	if !i.spec.entry.allows(featureDiagnostics) {
		params.Diagnostics = nil // the push may still be a sign of readiness
	}
	if i.disk.sentDeletion && i.spec.entry.showsLeftovers(params.Diagnostics) {
		i.renew(leftoversFound)
		return
	}
	store := &i.diagnostics
	if params.Version > 0 {
		store.namesVersions = true
	}
	path := PathOf(params.URI)
	open := i.documents.open[path]
	latest := push{items: params.Diagnostics, swaps: i.documents.swaps, settledAt: time.Now().Add(pushQuiet)}
	if open != nil && !i.pushesOnlySaveChecks() {
		if store.isAboutEarlierText(params, open) {
			return
		}
		latest.version = open.version
		if params.Version <= 0 {
			latest.settledAt = store.settleWithoutVersion(open, latest.settledAt)
		}
		open.uncheckedSince = time.Time{}
	}
	delete(i.readiness.checksDue, path)
	if open == nil && len(latest.items) == 0 {
		delete(store.pushed, path)
	} else {
		put(&store.pushed, path, latest)
	}
	if store.nextPush != nil {
		close(store.nextPush)
		store.nextPush = nil
	}
	i.distribute(path)
}

// isAboutEarlierText reports whether a push is known not to be about the text that is open.
func (s *diagnosticStore) isAboutEarlierText(params pushedDiagnostics, open *openDocument) bool {
	if params.Version > 0 {
		return params.Version != open.version
	}
	// A server that names versions clears a closed document's findings without one, and it may be open again by now.
	return s.namesVersions && len(params.Diagnostics) == 0 && !open.uncheckedSince.IsZero()
}

// settleWithoutVersion returns when a push that names no version counts as the answer for the open text.
// If the text was changed at 0 s and again at 2 s, the push may be about the first change,
// and the one about the second then comes 2 s after it.
func (s *diagnosticStore) settleWithoutVersion(open *openDocument, earliest time.Time) time.Time {
	if !open.uncheckedSince.IsZero() {
		return earliest.Add(min(open.sentAt.Sub(open.uncheckedSince), maxPushLag))
	}
	if previous := s.pushed[open.Path]; previous.version == open.version {
		return later(earliest, previous.settledAt)
	}
	return earliest
}

// distribute sends a file's findings to the editors whose text they are about.
func (i *Instance) distribute(path string) {
	for _, e := range i.editors {
		if i.swappedLately() {
			e.withheld = true
			i.refreshWithin(swapSettle)
		} else if i.serverHasTextOf(e, path) {
			i.report(e, path)
		}
	}
}

// serverHasTextOf reports whether what the server now finds in a file holds for an editor's text.
func (i *Instance) serverHasTextOf(e *editor, path string) bool {
	loaded := i.documents.loaded
	if loaded != nil && loaded.Owner != e.owner() && !showSameText(loaded, e.overlay) {
		return false
	}
	open := i.documents.open[path]
	if open == nil {
		return true
	}
	if own := e.overlay.Docs[path]; own != nil {
		return text.Same(own.Text, open.Text)
	}
	return e.shown[path] || open.Saved() // or else it is someone else's unsaved text
}

// report sends an editor all that is known of a file. If that is nothing, it is sent only to clear earlier findings, or
// because the server has found the open document clean. A server that must be asked says so in a refresh, not by a push.
func (i *Instance) report(e *editor, path string) {
	pushed, hasPushed := i.diagnostics.pushed[path]
	items := Union(e.pulled[path], pushed.items)
	isChecked := e.overlay.Docs[path] != nil && hasPushed && !i.isPullServer()
	if len(items) > 0 || isChecked || e.shown[path] {
		i.sendReport(e, path, items)
	}
}

// sendReport sends an editor a file's diagnostics, and notes whether it now shows any that must be cleared later.
func (i *Instance) sendReport(e *editor, path string, items []json.RawMessage) {
	if len(items) > 0 {
		e.shown[path] = true
	} else {
		delete(e.shown, path)
	}
	i.lastSerial++
	client := e.client()
	report := Report{Path: path, Items: items, Doc: e.overlay.Docs[path], Serial: i.lastSerial}
	i.afterUnlock(func() { client.Diagnostics(i, report) })
}

// reportClosed clears the findings in a document that an editor has closed, unless the server will do that by a push.
func (i *Instance) reportClosed(e *editor, path string) {
	if _, wasPulled := e.pulled[path]; wasPulled || i.state != StateRunning {
		delete(e.pulled, path)
		i.report(e, path)
	}
}

// clearReports takes back what earlier processes found. The next process has none of the editors' text.
func (i *Instance) clearReports() {
	for _, e := range i.editors {
		e.synced = false
		clear(e.pulled)
		for path := range e.shown {
			i.report(e, path)
		}
	}
}

// invalidateDiagnostics notes that an editor's diagnostics are out of date, and plans a refresh if they need one.
// A server that pushes will see to them itself, unless another's text takes the editor's place first.
func (i *Instance) invalidateDiagnostics(e *editor) {
	e.awaitsPush = true
	if i.state != StateRunning {
		return
	}
	if i.isPullServer() || len(i.editors) > 1 || i.swappedLately() {
		e.needsRefresh = true
		i.refreshWithin(refreshDelay)
	}
}

func (i *Instance) invalidateAllDiagnostics() {
	for _, e := range i.editors {
		i.invalidateDiagnostics(e)
	}
}

// noteSwap is called when one owner's text replaces another's. A push that an editor awaited may now never come.
func (i *Instance) noteSwap(now time.Time) {
	i.documents.swaps++
	i.documents.lastSwapAt = now
	for _, e := range i.editors {
		if e.awaitsPush {
			i.invalidateDiagnostics(e)
		}
	}
}

func (i *Instance) swappedLately() bool { return time.Since(i.documents.lastSwapAt) < swapSettle }

// refreshWithin makes sure of a refresh within delay. It never puts one off.
func (i *Instance) refreshWithin(delay time.Duration) {
	store := &i.diagnostics
	at := time.Now().Add(delay)
	switch {
	case store.refreshTimer == nil:
		store.refreshTimer = time.AfterFunc(delay, i.refresh)
	case store.refreshAt.IsZero() || at.Before(store.refreshAt):
		store.refreshTimer.Reset(delay)
	default:
		return
	}
	store.refreshAt = at
}

// refresh brings each editor's diagnostics up to date, one editor at a time.
func (i *Instance) refresh() {
	i.mu.Lock()
	defer i.unlock()
	i.diagnostics.refreshAt = time.Time{}
	if i.diagnostics.refreshing {
		return
	}
	if rest := i.restBeforeRefresh(time.Now()); rest > 0 {
		i.refreshWithin(rest)
		return
	}
	for i.state == StateRunning {
		next := slices.IndexFunc(i.editors, func(e *editor) bool { return e.needsRefresh })
		if next < 0 {
			i.releaseWithheld()
			return
		}
		if interrupted := i.refreshEditor(i.editors[next]); interrupted {
			return
		}
	}
}

// refreshEditor gets and sends the diagnostics of an editor's documents. It releases the lock while it waits for the
// server, and is interrupted if the process ends or the editor types meanwhile.
func (i *Instance) refreshEditor(e *editor) (interrupted bool) {
	p := i.proc
	request := Request{Overlay: e.overlay, Timeout: pushRefreshTimeout}
	if i.isPullServer() {
		request.Timeout = pullRefreshFactor * i.spec.requestTimeout()
	}
	e.needsRefresh = false
	e.awaitsPush = false
	i.diagnostics.refreshing = true

	i.unlock()
	paths := slices.Sorted(maps.Keys(request.Overlay.Docs))
	found := i.diagnose(context.Background(), &job{Request: request, background: true}, paths)
	i.mu.Lock()

	if i.proc != p {
		return true
	}
	i.diagnostics.refreshing = false
	if e.overlay != request.Overlay {
		i.refreshWithin(refreshDelay)
		return true
	}
	for path, diagnosis := range found {
		i.deliver(e, path, diagnosis)
	}
	return false
}

// deliver sends an editor the outcome of a refresh for one file. If it came too soon, the refresh is repeated.
func (i *Instance) deliver(e *editor, path string, diagnosis Diagnosis) {
	if err := diagnosis.Err; err != nil {
		stillIndexes := isUnavailable(err) && !i.isReady(time.Now())
		if stillIndexes || errors.Is(err, ErrCancelled) {
			e.needsRefresh = true
		}
		i.showFailedCheck(err)
		return
	}
	if i.isPullServer() {
		e.pulled[path] = diagnosis.pulled
	}
	i.sendReport(e, path, diagnosis.Items)
}

// showFailedCheck tells the user of a server's own error about a check, as when its configuration is broken.
// It fails so at each keystroke, so each process is heard once.
func (i *Instance) showFailedCheck(err error) {
	if !wire.IsServerError(err) || isInterruption(err) || i.diagnostics.hasShownFailure {
		return
	}
	i.diagnostics.hasShownFailure = true
	i.proc.output.logMessage(wire.Cause(err))
	const longest = 400
	i.showMessage(protocol.MessageTypeError, i.spec.Name+" cannot check: "+text.Clip(wire.Cause(err), longest))
}

// releaseWithheld sends editors the diagnostics that were kept from them. Just after one client's text has replaced
// another's (a swap), a push may be about either. So this waits until that has settled, and sends only what came after
// the swap.
func (i *Instance) releaseWithheld() {
	if !slices.ContainsFunc(i.editors, func(e *editor) bool { return e.withheld }) {
		return
	}
	if left := swapSettle - time.Since(i.documents.lastSwapAt); left > 0 {
		i.refreshWithin(left)
		return
	}
	for _, e := range i.editors {
		e.withheld = false
		for path := range e.shown {
			_, hasFindings := i.diagnostics.pushed[path]
			if !hasFindings && i.documents.open[path] == nil { // a push has cleared them
				i.distribute(path)
			}
		}
	}
	for path, pushed := range i.diagnostics.pushed {
		if pushed.swaps == i.documents.swaps {
			i.distribute(path)
		}
	}
}
