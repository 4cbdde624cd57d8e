package edits

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"lspmux/augment"
	"lspmux/internal/diagnose"
	"lspmux/internal/edit"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// checked is what check adds to a plan.
type checked struct {
	Introduced []diagnose.Item `json:"introduced,omitzero" help:"with check: the diagnostics that the edit would cause"`
	Checked    int             `json:"checked,omitempty" help:"with check: how many files were fully checked"`

	complete bool
	notes    []string
}

func (c *checked) print(p *augment.Printer) {
	switch {
	case c.Introduced == nil:
	case len(c.Introduced) > 0:
		p.Heading("introduces %s:", text.Count(len(c.Introduced), "diagnostic"))
		for _, item := range c.Introduced {
			item.Print(p)
		}
	case c.complete:
		p.Heading("introduces no diagnostic (%s checked)", text.Count(c.Checked, "file"))
	default:
		p.Heading("the check is incomplete, and found nothing new so far")
	}
}

// objection returns why a checked plan is not applied without force, or nil.
func (c *checked) objection(id string) error {
	var errors []string
	for _, item := range c.Introduced {
		if first, _, _ := strings.Cut(item.Message, "\n"); item.Severity == diagnose.Error.String() {
			errors = append(errors, fmt.Sprintf("%s:%d:%d: %s", item.Path, item.Line, item.Column, first))
		}
	}
	switch {
	case errors != nil:
		return refusal.New(refusal.Invalid, "nothing was written, as the edit would introduce %s: %s. To write it all the same: apply %s", text.Count(len(errors), "error"), text.Few(errors, 5, "; "), id)
	case !c.complete:
		return refusal.New(refusal.Incomplete, "nothing was written, as the check is incomplete: %s. To write it all the same: apply %s", text.Few(c.notes, 5, "; "), id)
	}
	return nil
}

// wait returns how long one stage of an edit may wait for servers.
func (w *work) wait(ctx context.Context) time.Duration {
	if deadline, set := ctx.Deadline(); set {
		const toStoreIt = time.Second
		return max(time.Until(deadline)-toStoreIt, time.Until(deadline)/2)
	}
	if w.patience > 0 {
		return w.patience
	}
	return w.snap.Config().Limits.RequestTimeout.Duration()
}

// check finds the diagnostics that a plan introduces in its files and their dependants.
func (w *work) check(ctx context.Context, made *edit.Plan) (checked, error) {
	view, err := w.snap.Index(ctx, w.wait(ctx))
	if err != nil {
		return checked{}, err
	}
	standing := augment.Outcome{Complete: true}
	paths := w.dependants(view, made, &standing)
	standing.Skip(w.snap, workspace.Gaps(view)...)
	lent, err := w.loans(ctx, view, paths)
	if err != nil {
		return checked{}, err
	}
	found, unchecked := w.inTurns(ctx, made, paths, lent, &standing)
	if found, err = w.withoutUnwritten(ctx, made, found, &standing); err != nil {
		return checked{}, err
	}
	for _, path := range paths {
		for _, instance := range w.snap.Servers(path) {
			if checks := instance.Spec().OnSave(); checks != "" {
				standing.Note("%s runs %s only on saved files, so that was not run", instance.Spec().Name, checks)
			}
		}
	}
	c := checked{Introduced: []diagnose.Item{}, complete: standing.Complete, notes: standing.Notes}
	c.Checked = len(slices.DeleteFunc(paths, func(path string) bool {
		return slices.ContainsFunc(unchecked, func(s workspace.Skipped) bool { return s.Path == path })
	}))
	for _, f := range found {
		c.Introduced = append(c.Introduced, f.Item(w.snap))
	}
	for _, note := range standing.Notes {
		w.outcome.Note("check: %s", note)
	}
	w.outcome.Complete = w.outcome.Complete && standing.Complete
	return c, ctx.Err()
}

// inTurns is introduced for a few projects at a time, the edited ones first. Started all at once, the servers of many
// projects would starve and evict each other. Once a turn has run out of time, no other is begun.
func (w *work) inTurns(ctx context.Context, made *edit.Plan, paths []string, lent loans, outcome *augment.Outcome) (found []diagnose.Finding, unchecked []workspace.Skipped) {
	var late []workspace.Skipped
	expired := false
	for _, turn := range w.turns(paths) {
		if expired {
			for _, path := range turn {
				late = append(late, workspace.Skipped{Path: path, Reason: "the time ran out; raise timeout"})
			}
			continue
		}
		wait, began := w.wait(ctx), time.Now()
		more, report := w.introduced(ctx, made, turn, lent)
		outcome.Add(report.Outcome)
		found, unchecked = append(found, more...), append(unchecked, report.Unchecked...)
		expired = len(report.Unchecked) > 0 && time.Since(began) >= wait
	}
	outcome.NoteFiles(w.snap, "could not check", late...)
	slices.SortStableFunc(found, func(a, b diagnose.Finding) int { return strings.Compare(a.Path, b.Path) })
	return found, append(unchecked, late...)
}

// introduced returns what a plan adds to the findings in files, which go by their
// names after it. The report is that of the text after it, and lacks nothing of either.
func (w *work) introduced(ctx context.Context, made *edit.Plan, paths []string, lent loans) ([]diagnose.Finding, *diagnose.Report) {
	wait := w.wait(ctx)
	if _, set := ctx.Deadline(); set {
		wait = wait * 2 / 3
	}
	after := diagnose.Files(ctx, w.snap.Lending(w.draft.Overlay(), lent), paths, wait)
	after.Findings = slices.DeleteFunc(after.Findings, func(f diagnose.Finding) bool { return f.Severity == diagnose.Hint })
	was, becomes := map[string]string{}, map[string]string{}
	for _, f := range made.Files {
		if f.To != "" && f.From != f.To {
			was[made.Path(f.To)], becomes[made.Path(f.From)] = f.From, made.Path(f.To)
		}
	}
	// Only a file that has findings now needs its old ones.
	troubled := map[string]bool{}
	for _, f := range after.Findings {
		if from, moved := was[f.Path]; !moved {
			troubled[f.Path] = true
		} else if from != "" {
			troubled[made.Path(from)] = true
		}
	}
	if len(troubled) == 0 {
		return nil, after
	}
	before := diagnose.Files(ctx, w.snap, slices.Sorted(maps.Keys(troubled)), w.wait(ctx))
	// Where one text had a check that the other lacked, what is new cannot be told.
	for i, s := range before.Unchecked {
		before.Unchecked[i].Path = cmp.Or(becomes[s.Path], s.Path)
	}
	uneven := slices.DeleteFunc(slices.Concat(before.Unchecked, after.Unchecked), func(s workspace.Skipped) bool {
		return !slices.ContainsFunc(after.Findings, func(f diagnose.Finding) bool { return f.Path == s.Path }) ||
			slices.Contains(before.Unchecked, s) && slices.Contains(after.Unchecked, s)
	})
	after.Findings = slices.DeleteFunc(after.Findings, func(f diagnose.Finding) bool {
		return slices.ContainsFunc(uneven, func(s workspace.Skipped) bool { return s.Path == f.Path })
	})
	if uneven = slices.DeleteFunc(uneven, func(s workspace.Skipped) bool { return slices.Contains(after.Unchecked, s) }); len(uneven) > 0 {
		after.NoteFiles(w.snap, "could not tell new findings from old in", uneven...)
		after.Unchecked = append(after.Unchecked, uneven...)
	}
	for i := range before.Findings {
		f := &before.Findings[i]
		if to := becomes[f.Path]; to != "" {
			f.Path = to
		}
		if !slices.ContainsFunc(after.Findings, func(now diagnose.Finding) bool { return now.Path == f.Path && now.Message == f.Message }) {
			for _, names := range w.renamed {
				f.Message = replaceWord(f.Message, names[0], names[1])
			}
		}
	}
	return diagnose.Introduced(before.Findings, after.Findings), after
}

// withoutUnwritten drops the findings at imports of files that the plan adds. Some
// servers look for an imported file on the disk only, and so cannot check its uses.
func (w *work) withoutUnwritten(ctx context.Context, made *edit.Plan, found []diagnose.Finding, outcome *augment.Outcome) ([]diagnose.Finding, error) {
	isNew := func(path string) bool {
		return slices.ContainsFunc(made.Files, func(f edit.File) bool { return f.From != f.To && made.Path(f.To) == path })
	}
	if len(found) == 0 || !slices.ContainsFunc(made.Files, func(f edit.File) bool { return f.From != f.To }) {
		return found, nil
	}
	trial := w.snap.With(w.draft.Overlay())
	view, err := trial.Index(ctx, w.wait(ctx))
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(found, func(f diagnose.Finding) bool {
		content, _ := trial.Read(f.Path) // a server has just been given it
		at := int32(text.NewMapper(content).Offset(f.Range.Start))
		for _, imp := range view.ImportsOf(f.Path) {
			if files := imp.Target.Files; imp.Range.Start-1 <= at && at < imp.Range.End && len(files) > 0 && !slices.ContainsFunc(files, func(path string) bool { return !isNew(path) }) {
				outcome.Incomplete("the server does not find %s before it is written, so its uses were not checked; the index finds it", w.snap.Rel(files[0]))
				return true
			}
		}
		return false
	}), nil
}

func replaceWord(s, old, with string) string {
	for _, at := range slices.Backward(slices.Collect(text.Words([]byte(s), old))) {
		s = s[:at] + with + s[at+len(old):]
	}
	return s
}

// acquitted reports whether servers find no new error in the files whose new text
// the grammar rejects, as a grammar may lag its language. Go's parser does not.
func (w *work) acquitted(ctx context.Context, made *edit.Plan, broken []string) bool {
	var paths []string
	for _, f := range made.Files {
		path := made.Path(f.To)
		if f.To == "" || !slices.ContainsFunc(broken, func(fault string) bool { return strings.HasPrefix(fault, f.To+":") }) {
			continue
		}
		if w.snap.Unserved(path) != nil || w.snap.Language(path, nil) == "go" {
			return false
		}
		paths = append(paths, path)
	}
	found, report := w.introduced(ctx, made, paths, nil)
	return len(paths) > 0 && len(report.Unchecked) == 0 && !slices.ContainsFunc(found, func(f diagnose.Finding) bool { return f.Severity == diagnose.Error })
}
