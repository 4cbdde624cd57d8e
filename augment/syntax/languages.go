package syntax

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/workspace"
)

// keepSupported takes the files that the pass cannot examine out of the set, and
// reports them. If that leaves none, it refuses.
func (p pass[T]) keepSupported(snap *workspace.Snapshot, set *workspace.FileSet, outcome *augment.Outcome) error {
	set.Label()
	counts, causes := map[string]int{}, map[string]error{}
	for _, file := range set.Files {
		counts[file.Language]++
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if causes[name] = p.support(snap, name); causes[name] == nil {
			continue
		}
		if language.IsCode(name) || name == "latex" && p.query == "declarations" {
			outcome.Incomplete("not examined: %s files (%d): %v", name, counts[name], causes[name])
		} else {
			others = append(others, fmt.Sprintf("%d %s", counts[name], cmp.Or(name, "of unknown type")))
		}
	}
	if others != nil {
		outcome.Note("files not examined for %s: %s", p.gives, strings.Join(others, ", "))
	}
	if len(set.Files) == 0 {
		outcome.Note("the scope holds no files")
		return nil
	}
	// The refusal speaks of code if there is any, as that has a remedy.
	example := set.Files[max(slices.IndexFunc(set.Files, func(f workspace.File) bool { return language.IsCode(f.Language) }), 0)]
	if set.Files = slices.DeleteFunc(set.Files, func(f workspace.File) bool { return causes[f.Language] != nil }); len(set.Files) > 0 {
		return nil
	}
	next := ""
	if example.Language == "" {
		next = "; give its language, or search it by text"
	}
	return refusal.New(refusal.Unsupported, "cannot give the %s of %s: %v%s", p.gives, snap.Rel(example.Path), causes[example.Language], next)
}

// support returns why the pass cannot examine a language, or nil.
func (p pass[T]) support(snap *workspace.Snapshot, name string) error {
	err := ast.ErrNoQuery
	if name != workspace.Markdown {
		var lang *ast.Language
		if lang, err = snap.Grammar(name); err == nil {
			_, err = lang.Query(p.query)
		}
	} else if p.query == "declarations" {
		return nil
	}
	if errors.Is(err, ast.ErrNoQuery) {
		return fmt.Errorf("lspmux has no %s.scm for %s; symbols and search may still serve", p.query, name)
	}
	return err
}
