package workspace

import (
	"context"
	"slices"

	"lspmux/internal/inventory"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// Elsewhere is the code in an editor's other folders, which the index does not cover.
type Elsewhere struct {
	snap     *Snapshot
	byFamily map[string][]string
	unlisted []Skipped
}

// Elsewhere lists the code in the client's folders that lies outside the workspace.
func (s *Snapshot) Elsewhere(ctx context.Context) *Elsewhere {
	e := &Elsewhere{snap: s, byFamily: map[string][]string{}}
	isCode := func(path string) bool { return !text.Within(s.Root(), path) && language.IsCode(s.Language(path, nil)) }
	for _, folder := range s.state.router.Folders() {
		if text.Within(s.Root(), folder) {
			continue
		}
		listed, err := inventory.Request{Root: folder, Dir: folder, Limit: s.Config().Limits.Files, Keep: isCode}.List(ctx)
		if err != nil {
			e.unlisted = append(e.unlisted, Skipped{Path: folder, Reason: refusal.Cause(err)})
		}
		for _, file := range listed {
			family := language.Family(s.Language(file.Path, nil))
			e.byFamily[family] = append(e.byFamily[family], file.Path)
		}
	}
	return e
}

// Mentioning returns the files of a language's family that hold a name, and those that were not read.
func (e *Elsewhere) Mentioning(ctx context.Context, lang, name string) []Skipped {
	byFile, failures := Each(ctx, e.snap, "Looking for "+name, e.byFamily[language.Family(lang)], func(path string) (*Skipped, error) {
		content, skipped := e.snap.ReadSource(path)
		if text.HasWord(content, name) {
			skipped = &Skipped{Path: path, Reason: "it mentions " + name + ", and only the editor's first folder is examined; open a folder that holds both"}
		}
		return skipped, nil
	})
	found := slices.Clone(e.unlisted)
	for _, skipped := range byFile {
		if skipped != nil && !skipped.Harmless {
			found = append(found, *skipped)
		}
	}
	for _, failure := range failures {
		found = append(found, failure.Skipped())
	}
	return found
}
