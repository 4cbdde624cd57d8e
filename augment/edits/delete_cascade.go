package edits

import (
	"context"
	"slices"

	"lspmux/augment/edits/internal/verdict"
	"lspmux/internal/text"
)

// cascade deletes a declaration, and then each that deleted text used and that is safe without it.
// Every verdict is on the files as the deletions before it leave them.
func (w *work) cascade(ctx context.Context, p judging, j *verdict.Judge, parts []verdict.Part) error {
	const most = 100
	var queue []verdict.Name
	var gone []string
	var doubtful []verdict.Name
	why := map[verdict.Name]string{}
	step := *w
	step.cascades = true
	for parts != nil {
		for _, name := range j.UsedBy(parts) {
			if !slices.Contains(queue, name) {
				queue = append(queue, name)
			}
		}
		if err := step.remove(j, parts); err != nil {
			return err
		}
		if parts = nil; len(queue) == 0 {
			break
		} else if len(gone) == most {
			w.outcome.Note("the cascade stops after %d declarations; unused lists the rest", most)
			break
		}
		step.snap = w.snap.With(w.draft.Overlay())
		var err error
		if j, err = p.judge(ctx, step.snap); err != nil {
			return err
		}
		for ; parts == nil && len(queue) > 0; queue = queue[1:] {
			name := queue[0]
			f, err := j.IfUnused(name)
			if err != nil {
				return err
			}
			doubtful = slices.DeleteFunc(doubtful, func(other verdict.Name) bool { return other == name })
			switch {
			case f == nil:
			case f.Verdict() == verdict.Safe:
				parts, gone = f.Parts, append(gone, name.NamePath)
				for _, note := range f.Notes {
					if !slices.Contains(w.outcome.Notes, note) {
						w.outcome.Note("%s: %s", name.NamePath, note)
					}
				}
			case !f.Gravest().SuggestsUse():
				doubtful, why[name] = append(doubtful, name), string(f.Gravest().Reason)
			}
		}
	}
	if gone != nil {
		w.outcome.Note("these lose their last use, and go too: %s", text.Few(gone, most, ", "))
	}
	var left []string
	for _, name := range doubtful {
		left = append(left, name.NamePath+" ("+why[name]+")")
	}
	if left != nil {
		w.outcome.Note("these have no known use left, but stay as their verdict is unknown: %s", text.Few(left, 10, ", "))
	}
	return nil
}
