package diagnose

// This file tells which findings a change has introduced:
//
//  1. Servers diagnose the new text, a few projects at a time.
//  2. Files that have findings are diagnosed again with the old text.
//  3. What both texts have is not new.

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"lspmux/augment/intel"
	"lspmux/index"
	"lspmux/internal/text"
	"lspmux/workspace"
)

// Comparison holds the old and the new text of a change against each other. Files go by their new names.
type Comparison struct {
	Snap  *workspace.Snapshot
	Files []ChangedFile
	// Least is the least grave finding that counts.
	Least Severity
	// Renamed holds old and new names of declarations, by which an old finding is known again.
	Renamed [][2]string
	// Before and After diagnose some files in the old and in the new text.
	Before, After func(paths []string) *Report
	// Wait returns how long the next turn may take.
	Wait func() time.Duration
}

// Introduced returns a report of the findings that the change adds to some files. It checks a few projects at a time:
// started all at once, their servers would starve and evict each other. After a turn that ran out of time, none is begun.
func (c Comparison) Introduced(paths []string) *Report {
	all := &Report{Completeness: intel.Whole(intel.SourceSyntax)}
	var notBegun []workspace.Skipped
	timedOut := false
	for _, turn := range Turns(c.Snap, paths) {
		if timedOut {
			for _, path := range turn {
				notBegun = append(notBegun, workspace.Skipped{Path: path, Reason: "the time ran out; raise timeout"})
			}
			continue
		}
		deadline := time.Now().Add(c.Wait())
		report := c.introducedAtOnce(turn)
		all.add(report)
		timedOut = len(report.Unchecked) > 0 && !time.Now().Before(deadline)
	}
	all.sortByPath()
	all.NoteFiles(c.Snap, "could not check", notBegun...)
	all.Unchecked = append(all.Unchecked, notBegun...)
	return all
}

// add takes in the report about other files.
func (r *Report) add(other *Report) {
	r.Add(other.Completeness)
	if other.Source == intel.SourceServer {
		r.Source = other.Source
	}
	r.Findings = append(r.Findings, other.Findings...)
	r.Unchecked = append(r.Unchecked, other.Unchecked...)
	r.Partial = append(r.Partial, other.Partial...)
	r.Uncovered = append(r.Uncovered, other.Uncovered...)
}

// sortByPath keeps the order of the findings within each file.
func (r *Report) sortByPath() {
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return strings.Compare(a.Path, b.Path) })
}

// IsFullyChecked reports whether a file that was asked about has had all of its checks.
func (r *Report) IsFullyChecked(path string) bool {
	return !listsFile(r.Unchecked, path) && !listsFile(r.Partial, path)
}

func (r *Report) hasFindingsIn(path string) bool {
	return slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Path == path })
}

func listsFile(files []workspace.Skipped, path string) bool {
	return slices.ContainsFunc(files, func(file workspace.Skipped) bool { return file.Path == path })
}

// introducedAtOnce is one turn. Its report also lists as unchecked the files whose old text could not be checked.
func (c Comparison) introducedAtOnce(paths []string) *Report {
	after := c.After(paths)
	after.Findings = slices.DeleteFunc(after.Findings, func(f Finding) bool { return !f.Severity.IsAtLeast(c.Least) })
	before := c.diagnoseOldText(after.Findings)
	if before == nil { // any findings are in new files
		return after
	}
	c.dropIncomparable(before, after)
	c.renameInMessages(before.Findings, after.Findings)
	after.Findings = Introduced(before.Findings, after.Findings)
	partlyKnown := slices.DeleteFunc(before.Partial, func(file workspace.Skipped) bool { return !after.hasFindingsIn(file.Path) })
	after.NoteFiles(c.Snap, "the old text was not fully checked, so findings may be old in", partlyKnown...)
	return after
}

// diagnoseOldText diagnoses, as they were before the change, the files that have findings after it. The report gives
// them their new paths. It is nil if the change creates all of those files.
func (c Comparison) diagnoseOldText(findings []Finding) *Report {
	oldPaths := map[string]string{} // "" for a new file
	newPaths := map[string]string{}
	for _, f := range c.Files {
		oldPaths[f.To] = f.From
		newPaths[f.From] = f.To
	}
	wanted := map[string]bool{}
	for _, finding := range findings {
		path, isChanged := oldPaths[finding.Path]
		if !isChanged {
			path = finding.Path
		}
		if path != "" {
			wanted[path] = true
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	report := c.Before(slices.Sorted(maps.Keys(wanted)))
	report.movePaths(newPaths)
	return report
}

// movePaths gives some files of the report other paths.
func (r *Report) movePaths(to map[string]string) {
	for _, files := range [][]workspace.Skipped{r.Unchecked, r.Partial} {
		for i, file := range files {
			files[i].Path = cmp.Or(to[file.Path], file.Path)
		}
	}
	for i, finding := range r.Findings {
		r.Findings[i].Path = cmp.Or(to[finding.Path], finding.Path)
	}
}

// dropIncomparable takes out of after the findings in files of which one text had a check that the other lacked.
// What is new cannot be told there.
func (c Comparison) dropIncomparable(before, after *Report) {
	onlyIn := func(one, other *Report) []workspace.Skipped {
		return slices.DeleteFunc(slices.Clone(one.Unchecked), func(file workspace.Skipped) bool {
			isNew := slices.ContainsFunc(c.Files, func(f ChangedFile) bool { return f.From == "" && f.To == file.Path })
			return !after.hasFindingsIn(file.Path) || isNew || slices.Contains(other.Unchecked, file)
		})
	}
	uncheckedBefore := onlyIn(before, after)
	uncheckedAfter := onlyIn(after, before)
	after.Findings = slices.DeleteFunc(after.Findings, func(f Finding) bool {
		return listsFile(uncheckedBefore, f.Path) || listsFile(uncheckedAfter, f.Path)
	})
	after.NoteFiles(c.Snap, "could not tell new findings from old in", uncheckedBefore...)
	after.Unchecked = append(after.Unchecked, uncheckedBefore...)
}

// renameInMessages gives old findings the new names, so that "a is unused" is known again as "b is unused".
func (c Comparison) renameInMessages(before, after []Finding) {
	for i := range before {
		old := &before[i]
		isSame := func(now Finding) bool { return now.Path == old.Path && now.Message == old.Message }
		if slices.ContainsFunc(after, isSame) {
			continue
		}
		for _, names := range c.Renamed {
			old.Message = replaceWord(old.Message, names[0], names[1])
		}
	}
}

func replaceWord(s, old, with string) string {
	for _, at := range slices.Backward(slices.Collect(text.Words([]byte(s), old))) {
		s = s[:at] + with + s[at+len(old):]
	}
	return s
}

// UnwrittenImport returns the file whose import a finding of a preview stands at, if that file is only in the preview.
// Some servers look for an imported file on the disk alone, so such a finding says nothing about the code.
func UnwrittenImport(preview *workspace.Snapshot, reader *index.Reader, finding Finding, unwritten map[string]bool) string {
	content, _ := preview.Read(finding.Path) // a server has just been given it
	offset := int32(text.NewMapper(content).Offset(finding.Range.Start))
	marked := markedBy(finding, content)
	isOnDisk := func(path string) bool { return !unwritten[path] }
	for _, imp := range reader.ImportsOf(finding.Path) {
		isAtImport := imp.Range.Start-1 <= offset && offset < imp.Range.End // it may start at the quote
		isAtSubmodule := marked != "" && marked == submoduleOf(imp, content)
		targets := imp.Target.Files
		if (isAtImport || isAtSubmodule) && len(targets) > 0 && !slices.ContainsFunc(targets, isOnDisk) {
			return targets[0]
		}
	}
	return ""
}

// markedBy returns the piece of a file's text that a finding is about.
func markedBy(finding Finding, content []byte) string {
	mapper := text.NewMapper(content)
	start := mapper.Offset(finding.Range.Start)
	return string(content[start:max(mapper.Offset(finding.Range.End), start)])
}

// writtenSpecifier returns an import's specifier as it stands in a file's text, unless the file has since become shorter.
func writtenSpecifier(imp index.Import, content []byte) []byte {
	if int(imp.Range.End) > len(content) {
		return []byte(imp.Specifier)
	}
	return content[imp.Range.Start:imp.Range.End]
}

// submoduleOf returns the name that leads to an import's module if it stands apart from the specifier, as b does in
// `from a import b`. Otherwise it returns "".
func submoduleOf(imp index.Import, content []byte) string {
	rest, isLonger := strings.CutPrefix(imp.Specifier, string(writtenSpecifier(imp, content)))
	if !isLonger {
		return ""
	}
	return strings.TrimLeft(rest, ".:")
}
