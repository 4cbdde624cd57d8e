package edits

import (
	"context"
	"slices"

	"lspmux/augment"
	"lspmux/internal/edit"
	"lspmux/internal/index"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/servers"
)

// dependants returns the files that a plan leaves changed, and then those that
// depend on them, the nearest first.
func (w *work) dependants(view *index.View, made *edit.Plan, outcome *augment.Outcome) []string {
	// Past this many, files that depend on an edit only through others are not checked.
	const most = 200
	var paths, ring []string
	seen := map[string]bool{}
	for _, f := range made.Files {
		if f.From != "" {
			ring, seen[made.Path(f.From)] = append(ring, made.Path(f.From)), true
		}
		if _, after := f.Texts(); f.To != "" {
			path := made.Path(f.To)
			if seen[path] = true; w.snap.Language(path, after) != "" {
				paths = append(paths, path)
			}
			if f.From != f.To {
				ring = append(ring, path)
			}
		}
	}
	left := 0
	for depth := 0; len(ring) > 0; depth++ {
		var next []string
		for _, path := range ring {
			near := view.Graph().Importers(path)
			if lang := w.snap.Language(path, nil); depth == 0 {
				near = slices.Concat(near, view.Imports().OwnPackage(path, lang), w.sharingNames(view, made, path, lang))
			}
			for _, other := range near {
				if seen[other] {
					continue
				}
				if seen[other], next = true, append(next, other); depth == 0 || len(paths) < most {
					paths = append(paths, other)
				} else {
					left++
				}
			}
		}
		ring = next
	}
	if left > 0 {
		outcome.Incomplete("%s that depend on the edit only through others were not checked; ask diagnostics about them after applying it", text.Count(left, "file"))
	}
	return paths
}

// sharingNames returns the files that mention a declaration which the plan touches:
// in many languages they need import nothing to use it.
func (w *work) sharingNames(view *index.View, made *edit.Plan, path, lang string) (paths []string) {
	i := slices.IndexFunc(made.Files, func(f edit.File) bool { return f.From != "" && made.Path(f.From) == path })
	if lang == "python" || lang == "go" || i < 0 || view.Facts(path) == nil {
		return nil
	}
	f, file := &made.Files[i], view.Facts(path)
	for _, s := range file.Symbols {
		if d := s.Declaration; d != nil && d.Container == "" && (language.Family(lang) != "typescript" || !d.Exported && len(file.Imports) == 0) &&
			(f.From != f.To || slices.ContainsFunc(f.Changes, func(c edit.Change) bool { return c.Start <= int(d.Full.End) && int(d.Full.Start) <= c.End })) {
			paths = append(paths, view.MentionsIn(s.Name, func(other string) bool { return other != "" && language.Family(other) == language.Family(lang) })...)
		}
	}
	return paths
}

// loans holds for a server the changed files of other projects that its own files depend on.
type loans map[*servers.Instance][]string

// loans returns what the servers of some files must be shown. Each would else check them against the disk's text of another project.
func (w *work) loans(ctx context.Context, view *index.View, paths []string) (loans, error) {
	type project struct {
		server *servers.Instance
		family string
	}
	projectOf := func(path string) (p project) {
		if its := w.snap.Servers(path); len(its) > 0 {
			p = project{its[0], language.Family(w.snap.Language(path, nil))}
		}
		return p
	}
	overlay, changed, checked := w.draft.Overlay(), map[project][]string{}, map[string]project{}
	for path := range overlay {
		p := projectOf(path)
		changed[p] = append(changed[p], path)
	}
	for _, path := range paths {
		checked[path] = projectOf(path)
	}
	lent := loans{}
	var trial *index.View // it has the imports that the edit adds
	for home, files := range changed {
		borrowers := map[project]bool{}
		for _, p := range checked {
			if p.family == home.family && p != home {
				borrowers[p] = true
			}
		}
		if len(borrowers) > 0 && trial == nil {
			var err error
			if trial, err = w.snap.With(overlay).Index(ctx, w.wait(ctx)); err != nil {
				return nil, err
			}
		}
		seen := map[string]bool{}
		for queue := slices.Clone(files); len(queue) > 0 && len(borrowers) > 0; queue = queue[1:] {
			if p := checked[queue[0]]; borrowers[p] {
				lent[p.server] = append(lent[p.server], files...)
				delete(borrowers, p)
			}
			for _, other := range slices.Concat(view.Graph().Importers(queue[0]), trial.Graph().Importers(queue[0])) {
				if !seen[other] {
					seen[other], queue = true, append(queue, other)
				}
			}
		}
	}
	return lent, nil
}

// turns groups files, in their order, so that each group starts only a few servers. Those of one server stay together.
func (w *work) turns(paths []string) [][]string {
	most := min(4, w.snap.Config().Limits.Servers)
	turns, turnOf, started := [][]string{nil}, map[*servers.Instance]int{}, 0
	for _, path := range paths {
		turn := 0
		if its := w.snap.Servers(path); len(its) > 0 {
			if _, known := turnOf[its[0]]; !known {
				if started > 0 && started+len(its) > most {
					turns, started = append(turns, nil), 0
				}
				turnOf[its[0]], started = len(turns)-1, started+len(its)
			}
			turn = turnOf[its[0]]
		}
		turns[turn] = append(turns[turn], path)
	}
	return turns
}
