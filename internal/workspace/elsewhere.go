package workspace

import (
	"context"
	"slices"
	"strings"

	"lspmux/internal/inventory"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// Elsewhere is the words of the code in an editor's other folders, which the index does not cover.
type Elsewhere struct {
	holders map[familyWord][]string
	unread  []Skipped
}

type familyWord struct{ family, word string }

// Elsewhere reads the code in the client's folders that lies outside the workspace.
func (s *Snapshot) Elsewhere(ctx context.Context) *Elsewhere {
	e := &Elsewhere{holders: map[familyWord][]string{}}
	isCode := func(path string) bool { return !text.Within(s.Root(), path) && language.IsCode(s.Language(path, nil)) }
	for _, folder := range s.state.router.Folders() {
		if text.Within(s.Root(), folder) {
			continue
		}
		listed, err := inventory.Request{Root: folder, Dir: folder, Limit: s.Config().Limits.Files, Keep: isCode}.List(ctx)
		for _, file := range listed {
			if err = ctx.Err(); err != nil {
				break
			}
			e.read(s, file.Path)
		}
		if err != nil {
			e.unread = append(e.unread, Skipped{Path: folder, Reason: refusal.Cause(err)})
		}
	}
	return e
}

func (e *Elsewhere) read(s *Snapshot, path string) {
	content, skipped := s.ReadSource(path)
	if skipped != nil && !skipped.Harmless {
		e.unread = append(e.unread, *skipped)
	}
	family, words := language.Family(s.Language(path, content)), text.Fields(string(content))
	slices.Sort(words)
	for _, word := range slices.Compact(words) {
		key := familyWord{family, strings.Clone(word)}
		e.holders[key] = append(e.holders[key], path)
	}
}

// Mentioning returns the files that may use a name of a language: those that hold its last word, and those that could not be read.
func (e *Elsewhere) Mentioning(lang, name string) []Skipped {
	found, words := slices.Clone(e.unread), text.Fields(name)
	if len(words) == 0 {
		return found
	}
	for _, path := range e.holders[familyWord{language.Family(lang), words[len(words)-1]}] {
		found = append(found, Skipped{Path: path, Reason: "it mentions " + name + ", and only the editor's first folder is examined; open a folder that holds both"})
	}
	return found
}
