package edits

import (
	"context"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/augment/edits/internal/verdict"
	"lspmux/internal/audit"
	"lspmux/internal/refusal"
	"lspmux/internal/workspace"
)

// judging is the parameters of an operation that gives verdicts.
type judging struct {
	Unpublished bool `json:"unpublished,omitempty" help:"take it that no code outside the workspace uses its packages"`
	augment.Size
	augment.Wait
}

func (p judging) judge(ctx context.Context, snap *workspace.Snapshot) (*verdict.Judge, error) {
	j, err := verdict.New(ctx, snap, p.Patience(snap))
	j.Unpublished = p.Unpublished
	return j, err
}

type deleteParams struct {
	augment.Target
	Despite []string `json:"despite,omitempty" enum:"string,entryPoint,registered,overrides,computedName,implicit,published,effect" help:"doubts that you have ruled out, such as entryPoint for a test; unlike force, it overrides no use and no check"`
	Cascade bool     `json:"cascade,omitempty" help:"also delete the declarations that lose their last use and are then safe"`
	judging
	planning
}

// mention is a place that bears on a verdict.
type mention struct {
	augment.Location
	Text      string `json:"text" help:"its line"`
	Enclosing string `json:"enclosing,omitempty" help:"the name path of the declaration that holds it"`
}

func (m mention) Label() string {
	if m.Enclosing == "" {
		return m.Text
	}
	return "in " + m.Enclosing + ": " + m.Text
}

// doubt is one cause of an unknown verdict.
type doubt struct {
	Reason   string    `json:"reason" enum:"incomplete,unexplained,string,entryPoint,registered,overrides,computedName,implicit,published,effect"`
	Message  string    `json:"message"`
	Mentions []mention `json:"mentions,omitempty" help:"the first places that give rise to it"`
}

type deleteResult struct {
	augment.Result[mention]
	Verdict  string   `json:"verdict" enum:"safe,unsafe,unknown" help:"unsafe when there are uses, which are the items; unknown when there are doubts"`
	Evidence []string `json:"evidence,omitempty" help:"what was examined and ruled out"`
	Doubts   []doubt  `json:"doubts,omitempty" help:"why it may be used although no use was found; the notes repeat them"`
	planned

	namePath string
}

func (r *deleteResult) Print(p *augment.Printer) {
	p.Line("%s: %s", r.Verdict, r.namePath)
	for _, evidence := range r.Evidence {
		p.Line("  %s", evidence)
	}
	r.Result.Print(p)
	r.print(p)
}

func declareSafeDelete() *augment.Operation {
	return augment.Declare(augment.Spec[deleteParams, *deleteResult]{
		Name:    "safeDelete",
		Summary: "Delete a symbol if nothing can reach it",
		Description: "The verdict is unsafe when there are uses, and unknown when the search was incomplete or the symbol could be " +
			"reached without a use, as by a string, a decorator or a package's users. Safe gives a plan, which also removes the " +
			"doc comment and the imports that only this symbol used. So does unknown if despite names each doubt, and any verdict with force.",
		Keywords: "remove drop dead unused function method class can I delete feature with its helpers",
		Example:  `{"symbol": "Cart/total"}`,
		Main:     "symbol",
		Writes:   true,
		Run:      runSafeDelete,
	})
}

func runSafeDelete(ctx context.Context, snap *workspace.Snapshot, p deleteParams) (*deleteResult, error) {
	at, err := p.Resolve(ctx, snap)
	if err != nil {
		return nil, err
	}
	j, err := p.judge(ctx, snap)
	if err != nil {
		return nil, err
	}
	j.Exhaustive = len(p.Despite) > 0
	part, err := declarationAt(j, snap, at)
	if err != nil {
		return nil, err
	}
	f, err := j.Of(part)
	if err != nil {
		return nil, err
	}
	if f.Skip(snap, at.Skipped...); !f.Complete && f.Verdict() == verdict.Safe {
		f.Doubts = []verdict.Doubt{{Reason: verdict.Incomplete, Text: "the search for its declarations was incomplete"}}
	}
	r := &deleteResult{Verdict: string(f.Verdict()), Evidence: f.Evidence, Doubts: doubtsOf(j, snap, f), namePath: part.NamePath}
	r.Outcome = f.Outcome
	r.Page(mentionsOf(j, snap, f.Uses, p.Context), p.Paging)
	if !p.permits(r, j.Where(f.Uses), batchOf(ctx)) {
		return r, nil
	}
	r.planned, err = plan(ctx, snap, "safeDelete", r.Standing(), p.within(p.Patience(snap)), func(w *work) error {
		if p.Cascade {
			return w.cascade(ctx, p.judging, j, f.Parts)
		}
		return w.remove(j, f.Parts)
	})
	return r, err
}

// permits reports whether a verdict leads to a plan, and notes what stands in its way or was overridden.
func (p deleteParams) permits(r *deleteResult, usedAt string, batch *batch) bool {
	var reasons []string
	for _, d := range r.Doubts {
		if r.Note("%s", d.Message); !slices.Contains(reasons, d.Reason) {
			reasons = append(reasons, d.Reason)
		}
	}
	open := slices.DeleteFunc(slices.Clone(reasons), func(reason string) bool { return slices.Contains(p.Despite, reason) })
	switch {
	case r.Verdict == string(verdict.Safe):
	case usedAt == "" && len(open) == 0:
		r.Note("planned despite the doubts that you ruled out: %s", strings.Join(reasons, ", "))
	case p.Force || batch != nil && batch.forcesAll:
		if usedAt != "" {
			reasons = slices.Insert(reasons, 0, "it is used at "+usedAt)
		}
		r.Note("forced, overriding the verdict %s: %s", r.Verdict, strings.Join(reasons, ", "))
	case usedAt == "" && r.Complete && !slices.ContainsFunc(reasons, cannotBeRuledOut) && (p.Apply || p.Check || p.Cascade || p.Despite != nil || batch != nil):
		r.Note("nothing was deleted; if you can rule these doubts out, pass despite %s", strings.Join(reasons, ","))
		return false
	default:
		if p.Apply {
			r.Note("nothing was deleted; force overrides the verdict")
		}
		return false
	}
	return true
}

// cannotBeRuledOut reports whether a doubt is one that despite does not take.
func cannotBeRuledOut(reason string) bool {
	return reason == string(verdict.Incomplete) || reason == string(verdict.Unexplained)
}

// declarationAt returns the declaration that a target is, or refers to.
func declarationAt(j *verdict.Judge, snap *workspace.Snapshot, at *augment.Resolved) (verdict.Part, error) {
	path, offset := at.Path, at.Offset
	if at.Unparsed != nil {
		return verdict.Part{}, refusal.New(refusal.Unsupported, "cannot find the declarations of %s: %v; a batch can remove exact text", snap.Rel(path), at.Unparsed)
	}
	if at.Declaration == nil {
		subject, err := j.Subject(path, offset)
		if err != nil {
			return verdict.Part{}, err
		}
		path, offset = subject.Path, subject.Span.Start
	}
	part, ok := j.PartAt(path, offset)
	if view, _ := j.View(); !ok || path != at.Path && !view.Has(path) {
		return part, refusal.New(refusal.Unsupported, "%s:%d names no declaration of the workspace, but a local variable, a parameter or something imported; a batch can remove exact text",
			snap.Rel(at.Path), at.Position().Line+1)
	}
	return part, nil
}

func mentionsOf(j *verdict.Judge, snap *workspace.Snapshot, sites []audit.Site, context int) []mention {
	all := make([]mention, len(sites))
	for i, site := range sites {
		all[i] = mention{Location: augment.LocateRange(snap, site.Path, site.Range).WithContext(j.Mapper(site.Path), context), Text: j.Line(site)}
		if !site.Within.IsZero() {
			all[i].Enclosing = site.Within.NamePath()
		}
	}
	return all
}

func doubtsOf(j *verdict.Judge, snap *workspace.Snapshot, f *verdict.Finding) (all []doubt) {
	const most = 10
	for _, d := range f.Doubts {
		all = append(all, doubt{string(d.Reason), j.Say(d), mentionsOf(j, snap, d.Sites[:min(len(d.Sites), most)], 0)})
	}
	return all
}
