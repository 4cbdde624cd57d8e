package diagnose

// This file lets the committed text find the files that have moved since, on a disk that has them only at their new paths.

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/internal/text"
)

// followMoves shows moved files at their new paths, and leads the old imports there.
func (v *committedView) followMoves() error {
	for _, f := range v.files {
		isMoved := f.From != "" && f.To != "" && f.From != f.To
		if isMoved && diagnosticsSection.Of(v.snap.Language(f.From, nil)).ImportsFromDisk {
			v.movedTo[f.From] = f.To
		}
	}
	if len(v.movedTo) == 0 {
		return nil
	}
	old, err := v.oldIndex()
	if err != nil {
		return err
	}
	for _, f := range v.files {
		isMoved := v.movedTo[f.From] != ""
		if !isMoved && f.From != f.To {
			continue
		}
		spellings, allLead := v.presentSpellings(f, old)
		v.texts[f.To] = respelled(v.texts[f.From], spellings)
		v.spellings[f.To] = slices.Collect(maps.Values(spellings))
		if isMoved && allLead && v.needsNewPath(f, old) {
			v.checkedAt[f.From] = f.To
		}
	}
	return nil
}

// needsNewPath reports whether a moved file is better checked at its new path. Other rules may hold there, whose findings
// would pass for old ones. So that is done only for a file of the same kind, whose folder or imports the server would not find.
func (v *committedView) needsNewPath(f ChangedFile, old *index.Reader) bool {
	isSameKind := filepath.Ext(f.From) == filepath.Ext(f.To) && projectOf(v.snap, f.From) == projectOf(v.snap, f.To)
	importsMoved := slices.ContainsFunc(old.ImportsOf(f.From), func(imp index.Import) bool {
		return !slices.Equal(v.presentPaths(imp.Target.Files), imp.Target.Files)
	})
	return isSameKind && (importsMoved || !text.Exists(filepath.Dir(f.From)))
}

func (v *committedView) presentPaths(oldPaths []string) (paths []string) {
	for _, path := range oldPaths {
		paths = append(paths, cmp.Or(v.movedTo[path], path))
	}
	return paths
}

// presentSpellings returns how a file's present text spells the old imports that a move bears on, by their old places.
// allLead is false if it lacks one of those.
func (v *committedView) presentSpellings(f ChangedFile, old *index.Reader) (spellings map[facts.Range]string, allLead bool) {
	oldText := v.texts[f.From]
	presentText, _ := v.present.Text(f.To) // without it, the file has no imports
	presentImports := v.present.ImportsOf(f.To)
	spellings = map[facts.Range]string{}
	allLead = true
	for _, imp := range old.ImportsOf(f.From) {
		wanted := v.presentPaths(imp.Target.Files)
		hasEitherMoved := f.From != f.To || !slices.Equal(wanted, imp.Target.Files)
		if !imp.Target.Found() || !hasEitherMoved {
			continue
		}
		n := slices.IndexFunc(presentImports, func(now index.Import) bool {
			return now.Target.IsSure() && slices.Equal(now.Target.Files, wanted) && canBeSpelledLike(imp, oldText, now, presentText)
		})
		if n < 0 {
			allLead = false
			continue
		}
		spellings[imp.Range] = string(writtenSpecifier(presentImports[n], presentText))
	}
	return spellings, allLead
}

func respelled(content []byte, spellings map[facts.Range]string) []byte {
	content = slices.Clone(content)
	lastFirst := func(a, b facts.Range) int { return cmp.Compare(b.Start, a.Start) }
	for _, r := range slices.SortedFunc(maps.Keys(spellings), lastFirst) {
		content = slices.Replace(content, int(r.Start), int(r.End), []byte(spellings[r])...)
	}
	return content
}

// canBeSpelledLike reports whether an old import binds the same names with the specifier of a present one.
// Python's `import a` does not as `import b`, nor `from p import a` as `from p import b`.
func canBeSpelledLike(old index.Import, oldText []byte, now index.Import, presentText []byte) bool {
	if old.Specifier == now.Specifier {
		return submoduleOf(old, oldText) == submoduleOf(now, presentText)
	}
	if submodule := submoduleOf(old, oldText); submodule != "" {
		return submodule == submoduleOf(now, presentText)
	}
	isQuoted := old.Range.Start > 0 && slices.Contains([]byte("\"'`"), oldText[old.Range.Start-1])
	return (isQuoted || len(old.Names) > 0) && submoduleOf(now, presentText) == ""
}
