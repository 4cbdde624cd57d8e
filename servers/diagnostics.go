package servers

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/tidwall/gjson"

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

// findings is the diagnostics that a process has given.
type findings struct {
	pushed     map[string]push
	versions   bool          // it has named the version in a push
	arrival    chan struct{} // closed at the next push, if someone waits for it
	refreshDue *time.Timer
	refreshAt  time.Time
	refreshing bool
}

type push struct {
	items     []json.RawMessage
	version   int // of the document that was open when it came
	versioned bool
	swaps     int
	// settled is when it counts as the whole answer for that version, unless another push comes.
	settled time.Time
}

const (
	// refreshDelay keeps pulls out of the way of typing.
	refreshDelay = 150 * time.Millisecond
	// swapSettle is how long after a change of owner a push may still be about the other's text.
	swapSettle = 1500 * time.Millisecond
	// refreshHold bounds how long an editor's diagnostics keep other clients from a push-only server.
	refreshHold = 3 * time.Second
	// longestLag bounds the wait for a further push from a server that names no versions.
	longestLag = 3 * time.Second
	// slowCheckFactor is how many request timeouts a pull for an editor may take. Nobody waits
	// for it, the next edit ends it, and one that is given up leaves the editor with old findings.
	slowCheckFactor = 20
)

// PathOf returns the key of the document that a URI names.
func PathOf(uri string) string {
	if path, ok := text.PathOf(uri); ok {
		return text.RealPath(path)
	}
	return uri
}

func rawItems(list gjson.Result) []json.RawMessage {
	var items []json.RawMessage
	for _, item := range list.Array() {
		items = append(items, json.RawMessage(item.Raw))
	}
	return items
}

// Union joins lists of diagnostics, keeping one of those that say the same at the same place.
func Union(lists ...[]json.RawMessage) []json.RawMessage {
	type identity struct {
		at            text.Range
		message, code string
	}
	seen, items := map[identity]bool{}, []json.RawMessage{}
	for _, item := range slices.Concat(lists...) {
		d := wire.View(item)
		if id := (identity{wire.RangeOf(d.Get("range")), d.Get("message").String(), d.Get("code").String()}); !seen[id] {
			seen[id], items = true, append(items, item)
		}
	}
	return items
}

func (i *Instance) published(params json.RawMessage) {
	p := wire.View(params)
	path, version := PathOf(p.Get("uri").Str), p.Get("version")
	entry := push{items: rawItems(p.Get("diagnostics")), versioned: version.Int() > 0, swaps: i.swaps, settled: time.Now().Add(pushQuiet)}
	h := i.held[path]
	if i.versions = i.versions || entry.versioned; h != nil {
		// Servers clear a closed document's findings without a version, and it may be open again by now.
		afterClosing := i.versions && !entry.versioned && len(entry.items) == 0 && !h.unanswered.IsZero()
		if entry.version = h.version; afterClosing || entry.versioned && int(version.Int()) != h.version {
			return
		}
		// A push without a version may be about the oldest text that had none yet. The
		// push for the latest then comes as much later as that text was sent.
		if earlier := i.pushed[path]; !entry.versioned && !h.unanswered.IsZero() {
			entry.settled = entry.settled.Add(min(h.heard.Sub(h.unanswered), longestLag))
		} else if !entry.versioned && earlier.version == h.version && earlier.settled.After(entry.settled) {
			entry.settled = earlier.settled
		}
		h.unanswered = time.Time{}
	}
	if delete(i.loading, path); i.pushed == nil {
		i.pushed = map[string]push{}
	}
	if i.pushed[path] = entry; h == nil && len(entry.items) == 0 {
		delete(i.pushed, path)
	}
	if i.arrival != nil {
		close(i.arrival)
		i.arrival = nil
	}
	i.distribute(path)
}

// distribute sends a file's findings to the editors whose text they are about.
func (i *Instance) distribute(path string) {
	h := i.held[path]
	for _, r := range i.residents {
		doc := r.view.Docs[path]
		switch {
		case i.contested():
			r.withheld = true
			i.refreshIn(swapSettle)
		case i.loaded != nil && i.loaded.Owner != r.view.Owner && !agree(i.loaded, r.view):
		case h != nil && doc == nil && !r.shown[path] && !h.Saved(): // someone else's text
		case h != nil && doc != nil && !text.Same(doc.Text, h.Text):
		default:
			i.report(r, path)
		}
	}
}

func (i *Instance) report(r *resident, path string) {
	items := Union(r.pulled[path], i.pushed[path].items)
	doc := r.view.Docs[path]
	if len(items) == 0 && doc == nil && !r.shown[path] {
		return
	}
	if r.shown[path] = true; len(items) == 0 {
		delete(r.shown, path)
	}
	i.reports++
	client, report := r.view.Owner.Client, Report{Path: path, Items: items, Doc: doc, Serial: i.reports}
	i.later(func() { client.Diagnostics(i, report) })
}

// clearReports takes back what earlier processes found.
func (i *Instance) clearReports() {
	for _, r := range i.residents {
		r.synced = false
		clear(r.pulled)
		for path := range r.shown {
			i.report(r, path)
		}
	}
}

func (i *Instance) pulls() bool {
	_, pulls := i.abilities.options(methodDiagnostic)
	return pulls && i.spec.entry.StagedPush == nil
}

// owe notes that an editor's diagnostics are out of date. A server that pushes
// will see to that itself, unless another's text takes the editor's place first.
func (i *Instance) owe(r *resident) {
	r.unconfirmed = true
	if i.state == StateRunning && (i.pulls() || len(i.residents) > 1 || i.contested()) {
		r.owed = true
		i.refreshIn(refreshDelay)
	}
}

func (i *Instance) oweAll() {
	for _, r := range i.residents {
		i.owe(r)
	}
}

func (i *Instance) swapped(now time.Time) {
	i.swaps++
	i.swappedAt = now
	for _, r := range i.residents {
		if r.unconfirmed {
			i.owe(r)
		}
	}
}

// contested reports whether one owner's text has lately replaced another's.
func (i *Instance) contested() bool { return time.Since(i.swappedAt) < swapSettle }

// refreshIn makes sure of a refresh within delay. It never puts one off.
func (i *Instance) refreshIn(delay time.Duration) {
	at := time.Now().Add(delay)
	switch {
	case i.refreshDue == nil:
		i.refreshDue = time.AfterFunc(delay, i.refresh)
	case i.refreshAt.IsZero() || at.Before(i.refreshAt):
		i.refreshDue.Reset(delay)
	default:
		return
	}
	i.refreshAt = at
}

// refresh brings each editor's diagnostics up to date, one editor at a time.
func (i *Instance) refresh() {
	i.mu.Lock()
	defer i.unlock()
	if i.refreshAt = (time.Time{}); i.refreshing {
		return
	}
	for p := i.proc; i.proc == p && i.state == StateRunning; {
		at := slices.IndexFunc(i.residents, func(r *resident) bool { return r.owed })
		if at < 0 {
			i.releaseWithheld()
			return
		}
		r := i.residents[at]
		view := r.view
		r.owed, r.unconfirmed, i.refreshing = false, false, true
		terms := Request{View: view, Timeout: refreshHold}
		if i.pulls() {
			terms.Timeout = slowCheckFactor * i.spec.limits.RequestTimeout.Duration()
		}
		i.unlock()
		found := i.diagnose(context.Background(), terms, slices.Sorted(maps.Keys(view.Docs)), true)
		i.mu.Lock()
		if i.proc != p {
			return
		}
		if i.refreshing = false; r.view != view {
			i.refreshIn(refreshDelay)
			return
		}
		i.deliver(r, found)
	}
}

func (i *Instance) deliver(r *resident, found map[string]Diagnosis) {
	for path, d := range found {
		if _, unavailable := errors.AsType[*UnavailableError](d.Err); d.Err != nil {
			r.owed = r.owed || unavailable && !i.isReady(time.Now()) || errors.Is(d.Err, ErrCancelled)
			continue
		}
		if r.shown[path] = true; len(d.Items) == 0 {
			delete(r.shown, path)
		}
		if i.pulls() {
			r.pulled[path] = d.pulled
		}
		i.reports++
		client, report := r.view.Owner.Client, Report{Path: path, Items: d.Items, Doc: r.view.Docs[path], Serial: i.reports}
		i.later(func() { client.Diagnostics(i, report) })
	}
}

// releaseWithheld sends what the server has pushed since the last change of owner.
func (i *Instance) releaseWithheld() {
	if !slices.ContainsFunc(i.residents, func(r *resident) bool { return r.withheld }) {
		return
	}
	if left := swapSettle - time.Since(i.swappedAt); left > 0 {
		i.refreshIn(left)
		return
	}
	for _, r := range i.residents {
		r.withheld = false
		for path := range r.shown {
			if _, kept := i.pushed[path]; !kept && i.held[path] == nil {
				i.distribute(path)
			}
		}
	}
	for path, entry := range i.pushed {
		if entry.swaps == i.swaps {
			i.distribute(path)
		}
	}
}

// Found reports whether a diagnostic with this message is among the instance's findings in a file.
func (i *Instance) Found(path, message string) bool {
	i.mu.Lock()
	defer i.unlock()
	says := func(item json.RawMessage) bool { return wire.View(item).Get("message").Str == message }
	return slices.ContainsFunc(i.pushed[path].items, says) ||
		slices.ContainsFunc(i.residents, func(r *resident) bool { return slices.ContainsFunc(r.pulled[path], says) })
}
