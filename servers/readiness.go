package servers

import (
	"encoding/json"
	"fmt"
	"maps"
	"time"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"lspmux/internal/wire"
)

// readiness follows a process's signs that it has finished indexing.
type readiness struct {
	logDue       time.Time // until when the rule's log line is waited for
	statusDue    bool
	reportDue    bool
	parsing      parsing
	loading      map[string]time.Time // new files, until their diagnostics show that they are loaded
	progress     map[string]bool      // open progress by token; true if it means indexing
	progressAt   time.Time            // of the latest progress of any kind
	calmSince    time.Time            // zero while a sign is missing
	wasReady     bool
	overdue      bool // a wait for readiness has timed out, and it has not come since
	answeredOnce bool
}

const (
	// A server whose settings silence its log line counts as ready after
	// signalFactor start timeouts without progress.
	signalFactor = 4
	// rescanPatience bounds the wait after a new file, which may be one that the server excludes.
	rescanPatience = 3 * time.Second
)

func (i *Instance) expectReadiness() {
	rule := &i.spec.entry.Ready
	if rule.Log != nil {
		i.logDue = time.Now().Add(signalFactor * i.spec.limits.StartTimeout.Duration())
	}
	i.statusDue, i.reportDue = rule.Status.Method != "", rule.Diagnostics
	i.expectAllParsed()
	i.isReady(time.Now())
}

// isReady reports whether cross-file answers can be believed now.
func (i *Instance) isReady(now time.Time) bool {
	busy := now.Before(i.logDue) || i.statusDue || i.parsing.due() ||
		i.reportDue && len(i.held) > 0 && now.Sub(i.since) < signalFactor*i.spec.limits.StartTimeout.Duration()
	for _, indexing := range i.progress {
		busy = busy || indexing
	}
	maps.DeleteFunc(i.loading, func(_ string, due time.Time) bool { return now.After(due) })
	if busy || len(i.loading) > 0 {
		i.calmSince = time.Time{}
		return false
	}
	if i.calmSince.IsZero() {
		i.calmSince = now
	}
	if !i.wasReady && now.Sub(i.calmSince) < i.spec.entry.Ready.Settle.Duration() {
		return false
	}
	i.wasReady, i.overdue = !i.reportDue, false
	return true
}

// observe looks in a notification for the signs that the server's rule names.
func (i *Instance) observe(m wire.Message) {
	rule, params := &i.spec.entry.Ready, wire.View(m.Params)
	switch m.Method {
	case "window/logMessage":
		if matches(rule.Log, params.Get("message").Str) {
			i.logDue = time.Time{}
		}
	case "textDocument/publishDiagnostics":
		i.reportDue = false
	case rule.Status.Method:
		if ready := params.Get(rule.Status.Field).String() == rule.Status.Value; ready || !rule.Status.Once {
			i.statusDue = !ready
		}
	}
	i.isReady(time.Now())
}

// expectRescan takes readiness back if the server lists its files again when this one comes or goes.
func (i *Instance) expectRescan(path string) {
	if due := time.Now().Add(rescanPatience); matches(i.spec.entry.Ready.Rescan, path) && i.logDue.Before(due) {
		i.logDue = due
	}
}

// expectReport takes readiness back until the server has checked a file that was just opened.
func (i *Instance) expectReport(path string, until time.Time) {
	if i.loading == nil {
		i.loading = map[string]time.Time{}
	}
	i.loading[path] = until
}

// progressed passes on $/progress. A token that an asker gave goes back to that
// asker; the server's own tokens are made unique among servers.
func (i *Instance) progressed(m wire.Message) {
	params := wire.View(m.Params)
	token, kind := params.Get("token"), params.Get("value.kind").Str
	i.progressAt = time.Now()
	for _, j := range i.inFlight {
		if j.View != nil && j.View.Owner.Client != nil && wire.View(j.Params).Get("workDoneToken").Raw == token.Raw {
			j.reporting = kind == "begin" || kind == "report"
			i.later(func() { j.View.Owner.Client.Notify(i, m.Method, m.Params) })
			return
		}
	}
	_, open := i.progress[token.Raw]
	switch {
	case kind == "begin":
		if i.progress == nil {
			i.progress = map[string]bool{}
		}
		i.progress[token.Raw] = matches(i.spec.entry.Ready.Progress, params.Get("value.title").Str)
	case !open:
		return
	case kind == "end":
		delete(i.progress, token.Raw)
	}
	if renamed, err := sjson.SetBytes(m.Params, "token", i.sharedToken(token)); err == nil {
		i.broadcast(m.Method, renamed)
	}
}

// TokenPrefix starts every progress token that comes from a server and not from an editor.
const TokenPrefix = "lspmux/"

func (i *Instance) sharedToken(token gjson.Result) string {
	return fmt.Sprintf("%s%d/%s", TokenPrefix, i.id, token.Raw)
}

func (i *Instance) endProgress() {
	for token := range i.progress {
		i.broadcast("$/progress", progressEnd(string(wire.JSON(i.sharedToken(gjson.Parse(token))))))
	}
}

func progressEnd(token string) json.RawMessage {
	return json.RawMessage(`{"token":` + token + `,"value":{"kind":"end"}}`)
}

// CancelProgress passes on an editor's wish to cancel, if the token is this instance's.
func (i *Instance) CancelProgress(shared string) {
	i.mu.Lock()
	defer i.unlock()
	for token := range i.progress {
		if i.sharedToken(gjson.Parse(token)) == shared {
			i.notify("window/workDoneProgress/cancel", json.RawMessage(`{"token":`+token+`}`))
		}
	}
}
