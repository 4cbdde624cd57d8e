package diagnose

// This file shows servers the code as it is in HEAD, while the disk holds the present code. Many servers follow an import
// on the disk, so what they see is not quite HEAD:
//
//   - A moved file is not found at its old path. So it is shown at its new path too, and old imports are written
//     as the present text writes them.
//   - A deleted file is not found at all. Findings at its imports are dropped.
//   - A new file is found although HEAD lacks it, and a file of another language, such as JSON, is read as it is now.
//     Findings in lines that use what is imported from those are dropped.

import (
	"cmp"
	"maps"
	"slices"

	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/workspace"
)

// committedView is what servers are shown in place of HEAD.
type committedView struct {
	*uncommitted
	present *index.Reader
	texts   map[string][]byte
	// movedTo has the new path of each moved file that is shown there too, and checkedAt of those that are checked there.
	movedTo, checkedAt map[string]string
}

// diagnoseCommitted returns the findings of some files in HEAD, by their old paths. isExact is false if a checkout of
// HEAD may give others.
func (u *uncommitted) diagnoseCommitted(paths []string, present *index.Reader) (_ *Report, isExact bool, err error) {
	texts, err := u.oldTexts()
	if err != nil {
		return nil, false, err
	}
	v := &committedView{u, present, maps.Clone(texts), map[string]string{}, map[string]string{}}
	if err := v.followMoves(); err != nil {
		return nil, false, err
	}
	oldPaths := map[string]string{}
	var checked []string
	for _, path := range paths {
		shownAt := cmp.Or(v.checkedAt[path], path)
		checked = append(checked, shownAt)
		oldPaths[shownAt] = path
	}
	preview, err := Preview(u.snap, v.texts, checked, func() ([]*index.Reader, error) {
		old, err := u.oldIndex()
		return []*index.Reader{present, old}, err
	})
	if err != nil {
		return nil, false, err
	}
	report := Files(u.ctx, preview, checked, u.timeLeft())
	found := len(report.Findings)
	if err := v.dropArtefacts(report, preview); err != nil {
		return nil, false, err
	}
	report.movePaths(oldPaths)
	return report, len(v.movedTo) == 0 && len(report.Findings) == found, nil
}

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
		content, allLead := v.withPresentImports(f, old)
		v.texts[f.To] = content
		// Otherwise the move itself may cause errors there, which would pass for old ones.
		if isMoved && allLead && projectOf(v.snap, f.From) == projectOf(v.snap, f.To) {
			v.checkedAt[f.From] = f.To
		}
	}
	return nil
}

// withPresentImports returns a file's committed text, in which each import is spelled like the present import of the same
// file. allLead is false if the present text lacks one of those.
func (v *committedView) withPresentImports(f ChangedFile, old *index.Reader) (content []byte, allLead bool) {
	oldText := v.texts[f.From]
	presentText, _ := v.present.Text(f.To) // without it, the file has no imports
	presentImports := v.present.ImportsOf(f.To)
	spellings := map[facts.Range][]byte{}
	allLead = true
	for _, imp := range old.ImportsOf(f.From) {
		if !imp.Target.Found() {
			continue
		}
		var wanted []string
		for _, path := range imp.Target.Files {
			wanted = append(wanted, cmp.Or(v.movedTo[path], path))
		}
		n := slices.IndexFunc(presentImports, func(now index.Import) bool {
			return now.Target.IsSure() && slices.Equal(now.Target.Files, wanted) && canBeSpelledLike(imp, oldText, now, presentText)
		})
		if n < 0 {
			allLead = false
			continue
		}
		spellings[imp.Range] = writtenSpecifier(presentImports[n], presentText)
	}
	content = slices.Clone(oldText)
	lastFirst := func(a, b facts.Range) int { return cmp.Compare(b.Start, a.Start) }
	for _, r := range slices.SortedFunc(maps.Keys(spellings), lastFirst) {
		content = slices.Replace(content, int(r.Start), int(r.End), spellings[r]...)
	}
	return content, allLead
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

// dropArtefacts takes out the findings that may only come from a difference between the view and HEAD.
// A file whose old findings may be missing for that reason is listed as partial.
func (v *committedView) dropArtefacts(report *Report, preview *workspace.Snapshot) error {
	if len(report.Findings) == 0 || !slices.ContainsFunc(v.files, v.mayMislead(report.Findings)) {
		return nil
	}
	shown, err := preview.Index().Read(v.ctx, v.timeLeft()/2)
	if err != nil {
		return err
	}
	unsure := map[string]bool{} // a server may not find these where the index does
	for _, f := range v.files {
		if f.From != "" && f.From != f.To {
			unsure[f.From] = true
			unsure[v.movedTo[f.From]] = true
		}
	}
	misread := map[string]map[string]ChangedFile{}
	report.Findings = slices.DeleteFunc(report.Findings, func(finding Finding) bool {
		doubt := func(reason string) {
			if !listsFile(report.Partial, finding.Path) {
				report.Partial = append(report.Partial, workspace.Skipped{Path: finding.Path, Reason: reason})
			}
		}
		if target := UnwrittenImport(preview, shown, finding, unsure); target != "" {
			if v.importsNewPath(finding.Path) {
				doubt("its server does not find " + v.snap.Rel(target) + ", which is no longer on the disk")
			}
			return true
		}
		if misread[finding.Path] == nil {
			misread[finding.Path] = v.namesFromTheDisk(shown, finding.Path)
		}
		for name, source := range misread[finding.Path] {
			if len(slices.Collect(text.Words([]byte(finding.Line), name))) == 0 {
				continue
			}
			if source.From != "" {
				doubt("its server reads " + v.snap.Rel(source.To) + " only from the disk")
			}
			return true
		}
		return false
	})
	return nil
}

// mayMislead returns a test of whether a changed file can be the cause of some findings in the view.
func (v *committedView) mayMislead(findings []Finding) func(ChangedFile) bool {
	return func(f ChangedFile) bool {
		return f.From != f.To || slices.ContainsFunc(findings, func(finding Finding) bool { return v.isReadFromDisk(f, finding.Path) })
	}
}

// isReadFromDisk reports whether the server of an importer takes a changed file from the disk, whatever it is shown.
func (v *committedView) isReadFromDisk(f ChangedFile, importer string) bool {
	lang := v.snap.Language(importer, nil)
	if f.To == "" || !diagnosticsSection.Of(lang).ImportsFromDisk {
		return false
	}
	return f.From == "" || !language.SameFamily(lang, v.snap.Language(f.To, nil))
}

// importsNewPath reports whether the present text of a file, which is given by either path, imports one that HEAD
// lacks. If not, what is gone has no successor there, and the present text is checked without it too.
func (v *committedView) importsNewPath(path string) bool {
	return slices.ContainsFunc(v.present.ImportsOf(cmp.Or(v.movedTo[path], path)), func(imp index.Import) bool {
		return slices.ContainsFunc(v.files, func(f ChangedFile) bool { return f.From != f.To && slices.Contains(imp.Target.Files, f.To) })
	})
}

// namesFromTheDisk returns the names that a file's old imports take from changed files which its server reads from the disk.
func (v *committedView) namesFromTheDisk(shown *index.Reader, path string) map[string]ChangedFile {
	names := map[string]ChangedFile{}
	file := shown.Facts(path)
	if file == nil {
		return names
	}
	for _, symbol := range file.Symbols {
		imp, isImported := file.ImportOf(symbol)
		if !isImported {
			continue
		}
		target := v.present.Imports().Resolve(path, file.Language, imp.Specifier)
		for _, f := range v.files {
			if slices.Contains(target.Files, f.To) && v.isReadFromDisk(f, path) {
				names[symbol.Name] = f
			}
		}
	}
	return names
}
