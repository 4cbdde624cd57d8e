package verdict

import (
	"path/filepath"
	"slices"

	"lspmux/ast"
	"lspmux/internal/audit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/workspace"
)

// place identifies a declaration by the start of its name.
type place struct {
	path  string
	start int32
}

// walk follows uses backwards, from a declaration to something that runs or may be reached.
type walk struct {
	*Judge
	reached  map[place]bool // absent while it is not known
	findings map[place]*Finding
	failure  error
}

// Unreached returns the findings of the declarations in some files that nothing is
// known to reach: those without uses, and those that only such code uses. It leaves
// out entry points, overrides, and what lies inside another that it lists. The files
// that it had no time for are skipped.
func (j *Judge) Unreached(paths []string) (found []*Finding, skipped []workspace.Skipped, err error) {
	w := &walk{Judge: j, reached: map[place]bool{}, findings: map[place]*Finding{}}
	j.view.Load(paths)
	for done, path := range paths {
		j.snap.Report("Looking for unused code", done, len(paths))
		f := j.view.Facts(path)
		if f == nil || rulesOf(f.Language) == nil {
			skipped = append(skipped, workspace.Skipped{Path: path, Reason: "the index cannot follow its names"})
			continue
		}
		for i := range f.Symbols {
			s := resolve.Symbol{Symbol: &f.Symbols[i], Path: path, Index: i}
			if !isUnit(f, s) || slices.ContainsFunc(found, func(listed *Finding) bool { return listed.Holds(audit.Site{Path: path, Span: s.NameRange().Span()}) }) {
				continue
			}
			if j.Expired() {
				skipped = append(skipped, workspace.Skipped{Path: path, Reason: "the time ran out; raise timeout or narrow the scope"})
				break
			}
			if finding := w.unreached(s); finding != nil {
				found = append(found, finding)
			}
		}
	}
	inner := func(f *Finding) bool {
		name := audit.Site{Path: f.Parts[0].Path, Span: f.Parts[0].NameSpan}
		return slices.ContainsFunc(found, func(other *Finding) bool { return other != f && other.Holds(name) })
	}
	return slices.DeleteFunc(slices.Clone(found), inner), skipped, w.failure
}

func isUnit(f *facts.File, s resolve.Symbol) bool {
	d := s.Declaration
	return d != nil && s.Kind != facts.Alias && !f.IsLocal(s.Symbol) && f.Scopes[s.Scope].Kind != facts.LiteralScope &&
		!slices.Contains([]ast.Kind{ast.KindModule, ast.KindNamespace, ast.KindImpl}, d.Kind)
}

// unreached returns the finding of a declaration that is to be listed, or nil.
func (w *walk) unreached(s resolve.Symbol) *Finding {
	seen := map[place]bool{}
	if !w.reaches(s, seen) {
		for at := range seen {
			w.reached[at] = false
		}
		return w.findings[place{s.Path, s.Start}]
	}
	f := w.findings[place{s.Path, s.Start}]
	if f == nil || slices.ContainsFunc(f.Uses, func(use audit.Site) bool { return use.Role != audit.Import }) || slices.ContainsFunc(f.Doubts, func(d Doubt) bool {
		// An import that publishes a name is a use.
		return d.Reason == Published && len(f.Uses) > 0 || d.Reason == Entry || d.implements || d.Reason == Overrides && d.Sites != nil
	}) {
		return nil
	}
	return f
}

// reaches reports whether something leads to s that runs, or that is itself in doubt.
func (w *walk) reaches(s resolve.Symbol, seen map[place]bool) (reached bool) {
	at := place{s.Path, s.Start}
	if known, ok := w.reached[at]; ok || seen[at] {
		return known
	}
	seen[at] = true
	defer func() {
		if reached {
			w.reached[at] = true
		}
	}()
	// Entry points, hooks and overrides have many namesakes, and a search among those would be for nothing.
	if r := rulesOf(w.view.Language(s.Path)); r != nil && (r.Entries.in(s.Name) || r.Hooks.in(s.Name)) && w.isCalledByName(s) || w.overrides(s) {
		return true
	}
	// The index settles most declarations in the first file that it reads.
	if w.isUsed(s, func(path string, at int32) bool { return w.runs(s, path, at, seen) }) {
		return true
	}
	f := w.judge(s)
	return f == nil || len(f.Doubts) > 0 || slices.ContainsFunc(f.Uses, func(site audit.Site) bool {
		return site.Role != audit.Import && w.runs(s, site.Path, int32(site.Span.Start), seen)
	})
}

// isCalledByName reports whether a declaration is an entry point, a test or a hook, which needs no search for uses.
func (w *walk) isCalledByName(s resolve.Symbol) bool {
	p, ok := w.PartAt(s.Path, int(s.Start))
	if !ok {
		return false
	}
	subject, quick := w.subjectOf(p), &Finding{Parts: []Part{p}}
	if subject != nil {
		w.called(quick, subject)
	}
	return len(quick.Doubts) > 0
}

// overrides reports whether the index is sure that a member overrides or implements another.
func (w *walk) overrides(s resolve.Symbol) bool {
	switch f := w.view.Facts(s.Path); f.Language {
	case "go": // whose methods the index matches by name alone
		return false
	case "rust":
		return f.Scopes[s.Scope].Self != 0 && f.Scopes[s.Scope].Kind != facts.InterfaceScope && len(f.Scopes[s.Scope].Bases) > 0
	}
	above, _ := w.view.Resolver().Overridden(w.ctx, s) // the audit reports a cancelled request
	return len(above) > 0
}

// runs reports whether the code around a use of s is reached.
func (w *walk) runs(s resolve.Symbol, path string, offset int32, seen map[place]bool) bool {
	f := w.view.Facts(path)
	if f == nil || !w.view.Has(path) {
		return true
	}
	for i := len(f.Symbols) - 1; i >= 0; i-- {
		user := resolve.Symbol{Symbol: &f.Symbols[i], Path: path, Index: i}
		if user.Declaration == nil || !user.Declaration.Full.Holds(offset) || !isUnit(f, user) {
			continue
		}
		if f.Language == "go" && user.Kind == facts.Constant { // the constants after it may repeat its text
			return true
		}
		// A type's own members do not keep it.
		own := user.Declaration.Container == s.NamePath() && (path == s.Path || f.Language == "go" && filepath.Dir(path) == filepath.Dir(s.Path))
		return !own && w.reaches(user, seen)
	}
	return f.Scopes[f.ScopeAt(offset)].Self == 0
}

func (w *walk) judge(s resolve.Symbol) *Finding {
	at := place{s.Path, s.Start}
	if f, known := w.findings[at]; known {
		return f
	}
	p, ok := w.PartAt(s.Path, int(s.Start))
	if !ok || w.isCalledByName(s) {
		return nil
	}
	f, err := w.Of(p)
	if err != nil {
		w.failure = err
	} else if len(f.Uses) > 0 {
		w.unnamed(f, w.subjectOf(p))
	}
	w.findings[at] = f
	return f
}
