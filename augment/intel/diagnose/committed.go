package diagnose

// This file shows servers the code as it is in HEAD, while the disk holds the present code. Many servers follow an import
// on the disk, so what they see is not quite HEAD:
//
//   - A moved file is not found at its old path. So it is shown at its new path too, and old imports are written
//     as the present text writes them (committed_moves.go).
//   - A deleted file is not found at all. Findings at its imports are dropped.
//   - A new file is found although HEAD lacks it, and a file of another language, such as JSON, is read as it is now.
//     Findings in lines that use what is imported from those are dropped, and other dependants of the latter are named.

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"lspmux/index"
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
	// spellings has the specifiers that each file has got from its present text.
	spellings map[string][]string
}

// diagnoseCommitted returns the findings of some files in HEAD, by their old paths. isExact is false if a checkout of
// HEAD may give others.
func (u *uncommitted) diagnoseCommitted(paths []string, present *index.Reader) (_ *Report, isExact bool, err error) {
	texts, err := u.oldTexts()
	if err != nil {
		return nil, false, err
	}
	v := &committedView{
		uncommitted: u, present: present, texts: maps.Clone(texts),
		movedTo: map[string]string{}, checkedAt: map[string]string{}, spellings: map[string][]string{},
	}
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
	mayHideNew := v.listHiddenFindings(report)
	report.movePaths(oldPaths)
	hasDroppedAny := len(report.Findings) < found
	return report, len(v.movedTo) == 0 && !hasDroppedAny && !mayHideNew, nil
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
	report.Findings = slices.DeleteFunc(report.Findings, func(finding Finding) bool {
		isArtefact, whyPartial := v.judge(finding, preview, shown, unsure)
		if whyPartial != "" && !listsFile(report.Partial, finding.Path) {
			report.Partial = append(report.Partial, workspace.Skipped{Path: finding.Path, Reason: whyPartial})
		}
		return isArtefact
	})
	return nil
}

// judge reports whether a finding may come from the view alone. whyPartial is set if it also shows that the server has missed
// others. shown is the view's index, and unsure has the files that the server may not find.
func (v *committedView) judge(
	finding Finding, preview *workspace.Snapshot, shown *index.Reader, unsure map[string]bool,
) (isArtefact bool, whyPartial string) {
	if target := UnwrittenImport(preview, shown, finding, unsure); target != "" {
		if v.importsNewPath(finding.Path) {
			return true, "its server does not find " + v.snap.Rel(target) + ", which is no longer on the disk"
		}
		return true, ""
	}
	source, isUsed := v.diskFileUsedBy(finding, shown)
	if isUsed && source.From != "" {
		return true, v.readFromDisk(source)
	}
	return isUsed || v.isAtNewSpelling(finding, preview), ""
}

// isAtNewSpelling reports whether a finding is about a specifier that HEAD does not have.
func (v *committedView) isAtNewSpelling(finding Finding, preview *workspace.Snapshot) bool {
	content, _ := preview.Read(finding.Path) // a server has just been given it
	return slices.Contains(v.spellings[finding.Path], strings.Trim(markedBy(finding, content), "\"'`"))
}

// listHiddenFindings notes the files that have findings in the view, and depend on a changed file that their server reads
// from the disk. That change may be the cause, so that new findings pass for old ones. It reports whether there are any.
func (v *committedView) listHiddenFindings(report *Report) (found bool) {
	for _, f := range v.files {
		if f.From == "" || !slices.ContainsFunc(report.Findings, func(finding Finding) bool { return v.isReadFromDisk(f, finding.Path) }) {
			continue
		}
		for path := range withImporters([]string{f.To}, []*index.Reader{v.present}) {
			if report.hasFindingsIn(path) && v.isReadFromDisk(f, path) {
				found = true
				v.mayHideNew = append(v.mayHideNew, workspace.Skipped{Path: path, Reason: v.readFromDisk(f) + "; ask without changed"})
			}
		}
	}
	return found
}

func (v *committedView) readFromDisk(f ChangedFile) string {
	return "its server reads " + v.snap.Rel(f.To) + " only from the disk"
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

// diskFileUsedBy returns a changed file that the server reads from the disk, if a finding's line has a name imported from it.
func (v *committedView) diskFileUsedBy(finding Finding, shown *index.Reader) (_ ChangedFile, found bool) {
	file := shown.Facts(finding.Path)
	if file == nil {
		return ChangedFile{}, false
	}
	for _, symbol := range file.Symbols {
		imp, isImported := file.ImportOf(symbol)
		if !isImported || len(slices.Collect(text.Words([]byte(finding.Line), symbol.Name))) == 0 {
			continue
		}
		target := v.present.Imports().Resolve(finding.Path, file.Language, imp.Specifier)
		for _, f := range v.files {
			if slices.Contains(target.Files, f.To) && v.isReadFromDisk(f, finding.Path) {
				return f, true
			}
		}
	}
	return ChangedFile{}, false
}
