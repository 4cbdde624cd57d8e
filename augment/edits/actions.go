package edits

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lspmux/augment"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/servers"
)

type actionsParams struct {
	selection
	Title string `json:"title,omitempty" help:"plan the action with this title, or with the only title that holds it"`
	Kind  string `json:"kind,omitempty" help:"plan the action of this kind, such as quickfix or source.organizeImports"`
	augment.Paging
	augment.Wait
	planning
}

// action is something that a server offers to do.
type action struct {
	Title     string `json:"title"`
	Kind      string `json:"kind,omitempty"`
	Server    string `json:"server"`
	Preferred bool   `json:"preferred,omitempty"`

	disabled string // why it cannot be done here
	from     *servers.Instance
	raw      json.RawMessage
}

func (a action) Label() string { return a.Title + " [" + strings.TrimSpace(a.Server+" "+a.Kind) + "]" }

func (a action) is(kind string) bool { return a.Kind == kind || strings.HasPrefix(a.Kind, kind+".") }

type actionsResult struct {
	augment.Result[action]
	planned
}

func (r *actionsResult) Print(p *augment.Printer) {
	r.Result.Print(p)
	r.print(p)
}

func declareCodeActions() *augment.Operation {
	return augment.Declare(augment.Spec[actionsParams, *actionsResult]{
		Name:    "codeActions",
		Summary: "List the fixes and refactorings that servers offer for a range, or plan one",
		Description: "With title or kind, the one action that fits becomes a plan, also when its server delivers the edit through a " +
			"command. The range is a symbol, a point, some lines or a whole file.",
		Keywords: "quick fix quickfix light bulb assist intention auto import organize",
		Example:  `{"path": "cart.go", "line": 12, "kind": "quickfix"}`,
		Main:     "path",
		Writes:   true,
		Run:      runCodeActions,
	})
}

func runCodeActions(ctx context.Context, snap *workspace.Snapshot, p actionsParams) (*actionsResult, error) {
	r := &actionsResult{Result: *augment.NewResult[action](augment.SourceServer)}
	picks := p.Title != "" || p.Kind != ""
	if !picks && (p.Apply || p.Check) {
		return nil, refusal.Usage("apply and check need one action; pick it by title or kind")
	}
	at, err := p.region(ctx, snap)
	if err != nil {
		return nil, err
	}
	if !picks {
		w := &work{snap: snap, outcome: r.Standing(), patience: p.Patience(snap)}
		offered, err := w.actions(ctx, snap, at)
		r.Page(slices.DeleteFunc(offered, func(a action) bool { return a.disabled != "" }), p.Paging)
		return r, err
	}
	r.planned, err = plan(ctx, snap, "codeActions", r.Standing(), p.within(p.Patience(snap)), func(w *work) error {
		offered, err := w.actions(ctx, snap, at, strings.Fields(p.Kind)...)
		if err != nil {
			return err
		}
		chosen, err := p.pick(offered, w.outcome)
		if err != nil {
			return err
		}
		r.Items = []action{chosen}
		return w.perform(ctx, snap, at, chosen)
	})
	return r, err
}

func (p actionsParams) pick(offered []action, outcome *augment.Outcome) (action, error) {
	fitting := slices.DeleteFunc(slices.Clone(offered), func(a action) bool {
		return p.Kind != "" && !a.is(p.Kind) || !strings.Contains(strings.ToLower(a.Title), strings.ToLower(p.Title))
	})
	for _, better := range []func(action) bool{
		func(a action) bool { return a.Title == p.Title },
		func(a action) bool { return a.disabled == "" },
		func(a action) bool { return a.Preferred && p.Title == "" },
	} {
		if some := slices.DeleteFunc(slices.Clone(fitting), func(a action) bool { return !better(a) }); len(some) > 0 {
			fitting = some
		}
	}
	switch {
	case len(fitting) == 0 && !outcome.Complete:
		return action{}, refusal.New(refusal.Incomplete, "no such action was found: %s", strings.Join(outcome.Notes, "; "))
	case len(offered) == 0:
		return action{}, refusal.New(refusal.NotFound, "no such action is offered there; leave out title and kind to list all")
	case len(fitting) == 0:
		return action{}, refusal.New(refusal.NotFound, "no such action is offered there, only %s", titles(offered))
	case len(fitting) > 1:
		return action{}, refusal.New(refusal.Ambiguous, "%d actions fit: %s; pass the title of one, or narrow the range", len(fitting), titles(fitting))
	}
	return fitting[0], nil
}

func titles(actions []action) string {
	var all []string
	for _, a := range actions {
		all = append(all, strconv.Quote(a.Title))
	}
	return text.Few(all, 5, ", ")
}

// actions returns what the servers of a file offer for a region of it, as snap shows it; with kinds, at least those.
func (w *work) actions(ctx context.Context, snap *workspace.Snapshot, at region, kinds ...string) ([]action, error) {
	snap.Workspace().Flush()
	var all []action
	last, answered := servers.Reply{Err: snap.Unserved(at.Path)}, false
	for _, instance := range snap.Servers(at.Path) {
		last = w.askActions(ctx, snap, instance, at, kinds)
		if last.Err != nil && !errors.Is(last.Err, servers.ErrUnsupported) {
			w.outcome.Incomplete("%v", failure(last))
		}
		answered = answered || last.Err == nil
		for _, item := range wire.Items(last.Result) {
			a := action{item.Get("title").Str, item.Get("kind").Str, instance.Spec().Name, item.Get("isPreferred").Bool(), item.Get("disabled.reason").Str, instance, json.RawMessage(item.Raw)}
			if !slices.ContainsFunc(knowledge().NoEdit, a.is) && !slices.ContainsFunc(all, func(other action) bool { return string(other.raw) == item.Raw }) {
				all = append(all, a)
			}
		}
	}
	if !answered {
		return nil, failure(last)
	}
	return all, nil
}

// askActions asks one server for its actions, and again while it holds some back.
func (w *work) askActions(ctx context.Context, snap *workspace.Snapshot, instance *servers.Instance, at region, kinds []string) servers.Reply {
	asked := map[string]any{"diagnostics": []json.RawMessage{}, "triggerKind": 1}
	if len(kinds) > 0 {
		asked["only"] = kinds
	}
	if len(kinds) == 0 || slices.ContainsFunc(kinds, func(kind string) bool { return !strings.HasPrefix(kind, "refactor") }) {
		// Between two requests a trial's text would be taken out, and the server would begin its check anew.
		release, _ := instance.Hold(ctx, servers.Request{View: snap.View(instance, at.Path), Timeout: w.wait(ctx)}) // the request meets the same failure
		defer release()
		asked["diagnostics"] = w.diagnosticsIn(ctx, snap, instance, at)
	}
	request := servers.Request{Method: "textDocument/codeAction", Params: at.params(map[string]any{"range": at.Range, "context": asked})}
	const poll, longest = 100 * time.Millisecond, 10 * time.Second
	for end := time.Now().Add(min(w.wait(ctx)/2, longest)); ; time.Sleep(poll) {
		reply := w.call(ctx, snap, instance, request, at.Path)
		if reply.Err != nil || !withholds(reply, kinds) {
			return reply
		}
		if time.Now().After(end) {
			w.outcome.Incomplete("%s is still checking %s, and has fixes only afterwards; ask again", instance.Spec().Name, snap.Rel(at.Path))
			return reply
		}
	}
}

// withholds reports whether a reply lacks an action that was asked for and that its server has for every checked file.
func withholds(reply servers.Reply, kinds []string) bool {
	options, _ := reply.From.Options("textDocument/codeAction")
	return slices.ContainsFunc(options.Get("codeActionKinds").Array(), func(kind gjson.Result) bool {
		return slices.Contains(knowledge().OnceChecked, kind.Str) && slices.ContainsFunc(kinds, action{Kind: kind.Str}.is) &&
			!slices.ContainsFunc(wire.Items(reply.Result), func(item gjson.Result) bool { return item.Get("kind").Str == kind.Str })
	})
}

// diagnosticsIn returns a server's own findings in a region, for which it offers its fixes.
func (w *work) diagnosticsIn(ctx context.Context, snap *workspace.Snapshot, instance *servers.Instance, at region) []json.RawMessage {
	found := instance.Fixable(ctx, servers.Request{View: snap.View(instance, at.Path), Timeout: w.wait(ctx)}, at.Path)
	if found.Err != nil {
		w.outcome.Note("%s gave no diagnostics, so its fixes may be missing: %s", instance.Spec().Name, wire.Cause(found.Err))
	}
	return slices.DeleteFunc(append([]json.RawMessage{}, found.Items...), func(item json.RawMessage) bool {
		r := wire.RangeOf(wire.View(item).Get("range"))
		return r.End.Before(at.Start) || at.End.Before(r.Start)
	})
}
