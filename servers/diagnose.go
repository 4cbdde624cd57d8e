package servers

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"lspmux/internal/wire"
)

// Diagnosis is a server's findings in one file as it is in a view. With Err
// set, the file is not known to be clean.
type Diagnosis struct {
	Items []json.RawMessage
	Err   error

	pulled []json.RawMessage
}

// pushQuiet is how long a server must stay silent before its last push counts as its whole answer.
const pushQuiet = 200 * time.Millisecond

// Diagnose returns the diagnostics that match the text of a view, by path. It
// asks a server that can be asked and waits for one that only pushes. Of terms
// it uses View, which must hold the paths, Timeout and Impatient.
func (i *Instance) Diagnose(ctx context.Context, terms Request, paths []string) map[string]Diagnosis {
	return i.diagnose(ctx, terms, paths, false)
}

// Fixable is Diagnose for one file whose fixes will be asked for next. A server that
// answers a pull ahead of its push offers fixes only for what it has pushed, so this waits for that.
func (i *Instance) Fixable(ctx context.Context, terms Request, path string) Diagnosis {
	release, _ := i.Hold(ctx, terms) // Diagnose meets the same failure
	defer release()
	d := i.Diagnose(ctx, terms, []string{path})[path]
	unpushed := func() bool {
		i.mu.Lock()
		defer i.unlock()
		pushed := i.pushed[path].items
		return !i.pulls() && len(Union(pushed, d.Items)) > len(Union(pushed))
	}
	const poll, longest = 50 * time.Millisecond, 10 * time.Second
	for end := time.Now().Add(min(i.timeout(terms)/2, longest)); ctx.Err() == nil && time.Now().Before(end) && unpushed(); {
		time.Sleep(poll)
	}
	return d
}

func (i *Instance) diagnose(ctx context.Context, terms Request, paths []string, background bool) map[string]Diagnosis {
	found := make(map[string]Diagnosis, len(paths))
	if len(paths) == 0 {
		return found
	}
	terms.CrossFile, terms.Impatient = true, terms.Impatient || background
	hold := &job{Request: terms, hold: true, background: background}
	hold.Impatient = !background && terms.Impatient
	reply, release := i.await(ctx, hold)
	defer release()
	if reply.Early {
		reply.Err = &UnavailableError{fmt.Errorf("%s is still indexing; ask again later", i.Spec().Name)}
	}
	terms.CrossFile = false
	ask := func(method string, params json.RawMessage) Reply {
		terms.Method, terms.Params = method, params
		answer, _ := i.await(ctx, &job{Request: terms, background: background})
		return answer
	}
	i.mu.Lock()
	deadline := time.Now().Add(i.timeout(terms))
	tsserver := i.reachesTSServer()
	if reply.Err == nil && i.inFlight[hold.id] == hold && !i.pulls() && !tsserver {
		i.touch(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return i.pullsFor(hold, path) }))
	}
	i.unlock()
	for _, path := range paths {
		switch {
		case reply.Err != nil:
			found[path] = Diagnosis{Err: reply.Err}
		case tsserver:
			found[path] = askTSServer(path, ask)
		default:
			found[path] = i.pullOrWait(ctx, hold, path, deadline, ask)
		}
	}
	return found
}

// pullsFor reports whether a file's diagnostics are to be asked for, rather than waited for.
func (i *Instance) pullsFor(hold *job, path string) bool {
	_, can := i.abilities.options(methodDiagnostic)
	return i.pulls() || can && !hold.background && matches(i.spec.entry.StagedPush, path)
}

// touch makes a push-only server check again the documents that it heard of
// before the latest edit. Left alone it would stay silent if nothing changed
// for them, and silence proves nothing.
func (i *Instance) touch(paths []string) {
	for _, path := range paths {
		if h := i.held[path]; h != nil && h.sentAt != i.edits {
			i.change(h, h.Text, true)
		}
	}
}

func (i *Instance) pullOrWait(ctx context.Context, hold *job, path string, deadline time.Time, ask func(string, json.RawMessage) Reply) Diagnosis {
	for {
		i.mu.Lock()
		options, _ := i.abilities.options(methodDiagnostic)
		pulls := i.pullsFor(hold, path)
		entry, h, name, held := i.pushed[path], i.held[path], i.spec.Name, i.inFlight[hold.id] == hold
		current := h != nil && entry.version == h.version
		if i.arrival == nil {
			i.arrival = make(chan struct{})
		}
		arrival := i.arrival
		i.unlock()
		wait := min(time.Until(deadline), pushQuiet)
		if current {
			wait = time.Until(entry.settled)
		}
		switch {
		case ctx.Err() != nil || !held && hold.background:
			return Diagnosis{Err: ErrCancelled}
		case pulls: // also when it registered for that only just now
			return i.pull(path, options, ask)
		case !held:
			return Diagnosis{Err: &UnavailableError{fmt.Errorf("%s stopped before it had checked the file", name)}}
		case wait <= 0 && current:
			return Diagnosis{Items: Union(entry.items)}
		case wait <= 0:
			return Diagnosis{Err: &UnavailableError{fmt.Errorf("%s sent no diagnostics for the current text in time (limits.request_timeout)", name)}}
		}
		select {
		case <-arrival:
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

func (i *Instance) pull(path string, options gjson.Result, ask func(string, json.RawMessage) Reply) Diagnosis {
	reply := ask(methodDiagnostic, wire.JSON(struct {
		Document   documentID `json:"textDocument"`
		Identifier string     `json:"identifier,omitempty"`
	}{documentID{URI: ServerURI(path)}, options.Get("identifier").Str}))
	if reply.Err != nil {
		return Diagnosis{Err: reply.Err}
	}
	d := Diagnosis{pulled: rawItems(wire.View(reply.Result).Get("items"))}
	i.mu.Lock()
	defer i.unlock()
	var pushed []json.RawMessage
	// What a server pushes beside its pulls comes from a check on save, and holds for the disk's text.
	if entry, h := i.pushed[path], i.held[path]; h != nil && i.pulls() && (entry.version == h.version || h.Saved()) {
		pushed = entry.items
	}
	d.Items = Union(d.pulled, pushed)
	return d
}
