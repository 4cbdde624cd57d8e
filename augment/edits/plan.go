package edits

import (
	"context"
	"strings"
	"time"

	"lspmux/augment"
	"lspmux/internal/edit"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// planning is the parameters that every edit embeds.
type planning struct {
	Apply bool `json:"apply,omitempty" help:"also write the plan"`
	Check bool `json:"check,omitempty" help:"also give the diagnostics that the edit would introduce; with apply, write it only if no error is among them"`
	Force bool `json:"force,omitempty" help:"plan it despite a new syntax error or an incomplete answer; notes say what was overridden"`

	// patience is set by an operation that applies its timeout itself.
	patience time.Duration
}

func (p planning) within(patience time.Duration) planning {
	p.patience = patience
	return p
}

// WillWrite lets a read-only client plan.
func (p planning) WillWrite() bool { return p.Apply }

// work is an edit that is being planned.
type work struct {
	// snap shows the files as the earlier steps of a batch left them.
	snap  *workspace.Snapshot
	draft *edit.Draft
	// outcome takes notes. An edit that leaves it incomplete is refused unless forced.
	outcome *augment.Outcome
	force   bool
	// unchanged, if set, is the message for an edit that turns out to change nothing.
	unchanged string
	patience  time.Duration
	// checks is set once the edit, or a step of it, asks for a check.
	checks bool
	// cascades is set while what loses its last use is deleted too, and so needs no note.
	cascades bool
	// renamed holds old and new names, by which a check knows an old finding again.
	renamed [][2]string
}

// planned is what every edit adds to the common result. It is zero when there is no plan.
type planned struct {
	PlanID  string              `json:"planId,omitempty" help:"what apply and undo take"`
	Diff    string              `json:"diff,omitempty" help:"the change as a unified diff"`
	Edit    *edit.WorkspaceEdit `json:"edit,omitempty" help:"the change as an LSP WorkspaceEdit"`
	Applied bool                `json:"applied" help:"whether the files now hold the plan"`
	checked

	plan   *edit.Plan
	undone bool
}

// result is the answer of an edit whose items are the places that it changes.
type result struct {
	augment.Result[place]
	planned
}

// place is one change, located in the text before it.
type place struct {
	augment.Location
	Action string `json:"action" enum:"edit,create,move,delete"`
	To     string `json:"to,omitempty" help:"where a file moves"`
}

func newResult(source augment.Source) *result {
	return &result{Result: *augment.NewResult[place](source)}
}

// answer is plan for an operation that has no items of its own.
func answer(ctx context.Context, snap *workspace.Snapshot, label string, source augment.Source, p planning, build func(*work) error) (*result, error) {
	r := newResult(source)
	var err error
	r.planned, err = plan(ctx, snap, label, r.Standing(), p, build)
	r.Items = r.places(snap)
	return r, err
}

// plan is the one path from a function that yields changes to a stored, and maybe
// applied, plan. As a step of a batch it only adds to that batch's draft, and returns zero.
func plan(ctx context.Context, snap *workspace.Snapshot, label string, outcome *augment.Outcome, p planning, build func(*work) error) (planned, error) {
	w := &work{snap: snap, outcome: outcome, force: p.Force, checks: p.Check, patience: p.patience, unchanged: label + " would change nothing: the code is like that already"}
	if batch := batchOf(ctx); batch != nil {
		return planned{}, batch.step(w, p, build)
	}
	w.draft = snap.Draft()
	if err := w.run(build); err != nil {
		return planned{}, err
	}
	made := w.draft.Plan(label)
	if len(made.Files) == 0 {
		return planned{}, w.nothing()
	}
	if err := w.review(ctx, made); err != nil {
		return planned{}, err
	}
	var findings checked
	if w.checks {
		var err error
		if findings, err = w.check(ctx, made); err != nil {
			return planned{}, err
		}
	}
	if err := snap.SavePlan(made); err != nil && p.Apply {
		return planned{}, err
	} else if err != nil {
		outcome.Note("the plan has no id, as it could not be stored: %v", err)
	}
	out := describe(made, snap.EditClient())
	if out.checked = findings; p.Apply {
		if err := findings.objection(made.ID); err != nil && w.checks && !p.Force {
			return planned{}, err
		}
		done, err := snap.Apply(ctx, made.ID, false)
		if err != nil {
			return planned{}, err
		}
		out.Applied = true
		report(snap, outcome, done)
	}
	return out, nil
}

// run builds the edit, and refuses one that rests on an incomplete answer.
func (w *work) run(build func(*work) error) error {
	if err := build(w); err != nil || w.outcome.Complete {
		return err
	}
	if !w.force {
		return refusal.New(refusal.Incomplete, "no plan was made, as not everything could be examined: %s. Mend that, narrow the scope, or pass force",
			strings.Join(w.outcome.Notes, "; "))
	}
	w.outcome.Note("forced: the edit may miss what was not examined")
	return nil
}

func (w *work) nothing() error {
	return refusal.New(refusal.NotFound, "%s", strings.Join(append([]string{w.unchanged}, w.outcome.Notes...), ". Note: "))
}

// review judges a whole plan before it is stored: the one place for checks of its
// result, which w.snap.With(w.draft.Overlay()) shows.
func (w *work) review(ctx context.Context, made *edit.Plan) error {
	broken, err := newSyntaxErrors(ctx, w, made)
	switch {
	case err != nil || len(broken) == 0:
		return err
	case w.force:
		w.outcome.Note("forced despite a new syntax error: %s", text.Few(broken, 5, "; "))
		return nil
	case w.acquitted(ctx, made, broken):
		w.outcome.Note("the grammar cannot read the new text, but the server finds no error in it: %s", text.Few(broken, 5, "; "))
		return nil
	}
	return refusal.New(refusal.SyntaxError, "the edit would add a syntax error: %s. Mend the new text, or pass force if it is right", text.Few(broken, 5, "; "))
}

func describe(made *edit.Plan, client edit.Client) planned {
	return planned{PlanID: made.ID, Diff: made.Diff(), Edit: made.WorkspaceEdit(client), plan: made}
}

func report(snap *workspace.Snapshot, outcome *augment.Outcome, done *edit.Done) {
	for _, note := range done.Notes {
		outcome.Note("%s", note)
	}
	var names []string
	for _, path := range done.InEditor {
		names = append(names, snap.Rel(path))
	}
	if names != nil {
		outcome.Note("changed in the editor, which has yet to save: %s", text.Few(names, 5, ", "))
	}
}

func (p *planned) places(snap *workspace.Snapshot) []place {
	if p.plan == nil {
		return nil
	}
	var places []place
	for _, f := range p.plan.Files {
		before, _ := f.Texts()
		path, m := p.plan.Path(f.Name()), text.NewMapper(before)
		whole := augment.LocateRange(snap, path, text.Range{})
		switch {
		case f.From == "":
			places = append(places, place{Location: whole, Action: "create"})
			continue
		case f.To == "":
			places = append(places, place{Location: whole, Action: "delete"})
		case f.From != f.To:
			places = append(places, place{Location: whole, Action: "move", To: f.To})
		}
		for _, c := range f.Changes {
			places = append(places, place{Location: augment.Locate(snap, path, m, c.Start, c.End), Action: "edit"})
		}
	}
	return places
}

// Print writes the diff, and what can be done with the plan.
func (r *result) Print(p *augment.Printer) { r.print(p) }

func (p *planned) print(out *augment.Printer) {
	if p.plan == nil {
		return
	}
	out.Diff(p.Diff)
	p.checked.print(out)
	switch files := text.Count(len(p.plan.Files), "file"); {
	case p.undone:
		out.Heading("undone: %s restored", files)
	case p.Applied:
		out.Heading("applied to %s; to take it back: undo %s", files, p.PlanID)
	case p.PlanID == "":
		out.Heading("planned for %s, nothing written", files)
	default:
		out.Heading("planned for %s, nothing written; to write it: apply %s", files, p.PlanID)
	}
}
