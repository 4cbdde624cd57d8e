package repository

import (
	"context"
	"slices"

	"lspmux/augment"
	"lspmux/internal/index"
	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// open returns the index, and the test of whether one of its files is in a scope.
func open(ctx context.Context, snap *workspace.Snapshot, scope augment.Scope, wait augment.Wait) (*index.View, func(path string) bool, error) {
	inLanguage, err := snap.LanguageFilter(scope.Language)
	if err != nil {
		return nil, nil, err
	}
	chosen, err := scope.Matcher(snap)
	if err != nil {
		return nil, nil, err
	}
	named, _, err := snap.Locate(scope.Path)
	if err != nil {
		return nil, nil, err
	}
	view, err := snap.Index(ctx, wait.Patience(snap))
	if err != nil {
		return nil, nil, err
	}
	if named.Path != snap.Root() && !view.Expired() && !slices.ContainsFunc(view.Files(), func(f index.File) bool { return text.Within(named.Path, f.Path) }) {
		return nil, nil, refusal.New(refusal.Unsupported, "the index has no file at %s, which is empty, ignored or excluded; symbols and search read such a path", snap.Rel(named.Path))
	}
	return view, func(path string) bool {
		// A folder is asked about when it could not be listed.
		return !view.Has(path) && text.Within(path, named.Path) || text.Within(named.Path, path) && chosen(path) && inLanguage(view.Language(path))
	}, nil
}

// skipGaps reports what a view left unexamined in scope. Only what matters makes the answer incomplete.
func skipGaps(snap *workspace.Snapshot, outcome *augment.Outcome, view *index.View, inScope, matters func(path string) bool) {
	gaps := slices.DeleteFunc(workspace.Gaps(view), func(gap workspace.Skipped) bool { return !inScope(gap.Path) })
	for i, gap := range gaps {
		gaps[i].Harmless = !matters(gap.Path)
	}
	outcome.Skip(snap, gaps...)
}

// unparsedCode returns the code in scope that has no grammar, each file with its language.Label.
func unparsedCode(view *index.View, inScope func(path string) bool) (files []workspace.File) {
	for _, file := range view.Files() {
		if label := language.Label(file.Language, file.Path); language.IsCode(label) && !view.Parses(file.Language) && inScope(file.Path) {
			files = append(files, workspace.File{Path: file.Path, Language: label})
		}
	}
	return files
}

// skipImporters reports the files whose imports the graph lacks, and the broken
// manifests, without which imports lead elsewhere. about chooses the files that the
// answer is about; with inward, what may import those counts too.
func skipImporters(snap *workspace.Snapshot, outcome *augment.Outcome, view *index.View, about func(path string) bool, inward bool) {
	families := map[string]bool{}
	for _, path := range view.Graph().Files {
		if about(path) {
			families[language.Family(view.Language(path))] = true
		}
	}
	matters := func(path string) bool {
		for family := range families {
			if inward && (language.Hosts(path, family) || language.Family(view.Language(path)) == family) {
				return true
			}
		}
		return about(path)
	}
	var unread, broken []workspace.Skipped
	for _, file := range unparsedCode(view, matters) {
		if file.Language != "sql" { // which imports nothing
			unread = append(unread, workspace.Skipped{Path: file.Path, Reason: (&workspace.NoGrammarError{Language: file.Language}).Error()})
		}
	}
	for _, path := range view.Graph().Misread {
		if matters(path) {
			unread = append(unread, workspace.Skipped{Path: path, Reason: "the grammar cannot read code that looks like an import"})
		}
	}
	var manifests []string
	var problems []manifest.Problem
	for _, file := range view.Files() {
		if families[manifest.Family(file.Path)] && manifest.HasName(file.Path) {
			manifests = append(manifests, file.Path)
		} else if language.Family(file.Language) == "typescript" && matters(file.Path) {
			if config, _ := snap.Manifests().TSConfigFor(file.Path); config != nil { // with the files that it extends
				problems = append(problems, config.Problems...)
			}
		}
	}
	_, declared := snap.Manifests().Projects(manifests)
	for _, problem := range append(declared, problems...) {
		if skipped := (workspace.Skipped{Path: problem.Path, Reason: problem.Cause}); !slices.Contains(broken, skipped) {
			broken = append(broken, skipped)
		}
	}
	outcome.NoteFiles(snap, "imports may be missing from", unread...)
	outcome.NoteFiles(snap, "imports were resolved without", broken...)
}
