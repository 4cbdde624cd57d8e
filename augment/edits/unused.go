package edits

import (
	"context"
	"maps"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/augment/edits/internal/verdict"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

type unusedParams struct {
	augment.Scope
	Verdict []string `json:"verdict,omitempty" enum:"safe,unsafe,unknown" help:"only declarations with one of these verdicts"`
	judging
}

// unreached is a declaration that nothing is known to reach.
type unreached struct {
	augment.Location
	Name         string    `json:"name"`
	NamePath     string    `json:"namePath"`
	Kind         string    `json:"kind"`
	Verdict      string    `json:"verdict" enum:"safe,unsafe,unknown" help:"that of safeDelete; unsafe when only imports and unreached code use it"`
	Uses         []mention `json:"uses,omitempty" help:"the first of those uses"`
	Doubts       []doubt   `json:"doubts,omitempty"`
	ProbablyUsed bool      `json:"probablyUsed,omitempty" help:"a doubt is a sign of use, as a decorator is, and not only a lack of proof"`
	Handle       string    `json:"handle"`

	why    string
	reason verdict.Reason // of the gravest doubt
}

// rank puts first what is surest to be dead.
func (u unreached) rank() int {
	if u.ProbablyUsed {
		return 3
	}
	return slices.Index([]verdict.Verdict{verdict.Safe, verdict.Unsafe, verdict.Unknown}, verdict.Verdict(u.Verdict))
}

func (u unreached) Label() string { return u.Verdict + " " + u.Kind + " " + u.NamePath + u.why }

type unusedResult struct {
	augment.Result[unreached]

	// folded holds the items of all pages that the text only sums up.
	folded []unreached
}

func (r *unusedResult) Print(p *augment.Printer) {
	for _, item := range r.Items {
		if r.folded == nil || !item.ProbablyUsed {
			p.At(item.Location, item.Label())
		}
	}
	if r.folded == nil {
		return
	}
	p.Heading("unknown, and probably in use: %d; verdict unknown lists them", len(r.folded))
	names := map[verdict.Reason][]string{}
	for _, item := range r.folded {
		names[item.reason] = append(names[item.reason], item.NamePath)
	}
	for _, reason := range slices.Sorted(maps.Keys(names)) {
		p.Line("  %s: %s", reason, text.Few(names[reason], 3, ", "))
	}
}

func declareUnused() *augment.Operation {
	return augment.Declare(augment.Spec[unusedParams, *unusedResult]{
		Name:    "unused",
		Summary: "List the declarations that nothing reaches, each with its verdict",
		Description: "Uses are sought in the whole workspace, whatever the scope, and the verdicts are those of safeDelete. " +
			"Entry points, tests, overrides and generated files are left out. The surest come first, and those that are probably in use last.",
		Keywords: "dead code unreachable unreferenced orphan never called cleanup",
		Example:  `{"path": "src", "verdict": ["safe"]}`,
		Main:     "path",
		Run:      runUnused,
	})
}

func runUnused(ctx context.Context, snap *workspace.Snapshot, p unusedParams) (*unusedResult, error) {
	set, err := p.Files(ctx, snap)
	if err != nil {
		return nil, err
	}
	j, err := p.judge(ctx, snap)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, file := range set.Files {
		if set.Single || isSource(snap, file) {
			paths = append(paths, file.Path)
		}
	}
	findings, skipped, err := j.Unreached(paths)
	if err != nil {
		return nil, err
	}
	r := &unusedResult{Result: *augment.NewResult[unreached](augment.SourceSyntax)}
	view, _ := j.View() // the judge has opened it
	r.Skip(snap, slices.Concat(set.Skipped, skipped, workspace.Gaps(view))...)
	var all []unreached
	for _, f := range findings {
		const most = 10
		d, m := f.Parts[0], j.Mapper(f.Parts[0].Path)
		item := unreached{
			Location: augment.Locate(snap, d.Path, m, d.NameSpan.Start, d.NameSpan.End).WithContext(m, p.Context),
			Name:     d.Name, NamePath: d.NamePath, Kind: string(d.Kind), Verdict: string(f.Verdict()), Handle: augment.Handle(snap, d.Path, m, d.NameSpan.Start),
			Uses: mentionsOf(j, snap, f.Uses[:min(len(f.Uses), most)], 0), Doubts: doubtsOf(j, snap, f),
		}
		if len(f.Uses) > 0 {
			item.why = ": only imports and unreached code use it: " + j.Where(f.Uses)
		} else if gravest := f.Gravest(); gravest.Reason != "" {
			item.why, _, _ = strings.Cut(": "+j.Say(gravest), "; pass ")
			item.reason, item.ProbablyUsed = gravest.Reason, gravest.SuggestsUse()
		}
		if f.Source == augment.SourceServer {
			r.Source = f.Source
		}
		if !f.Complete {
			r.Incomplete("some verdicts are unknown because not every mention could be settled; safeDelete says more about each")
		}
		if len(p.Verdict) == 0 || slices.Contains(p.Verdict, item.Verdict) {
			all = append(all, item)
		}
	}
	slices.SortStableFunc(all, func(a, b unreached) int { return a.rank() - b.rank() })
	const few = 10 // are quicker to read than to ask for
	if i := slices.IndexFunc(all, func(u unreached) bool { return u.ProbablyUsed }); i >= 0 && len(all)-i > few && len(p.Verdict) == 0 && p.Offset == 0 {
		r.folded = all[i:]
	}
	r.Page(all, p.Paging)
	return r, nil
}

// isSource reports whether a file is code that people write.
func isSource(snap *workspace.Snapshot, file workspace.File) bool {
	const head = 1024
	return language.IsCode(file.Language) && !language.IsDerived(snap.Rel(file.Path), workspace.FileHead(file.Path, head))
}
