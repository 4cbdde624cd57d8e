package diagnose

// This file finds what is new against Git's HEAD. Nothing is checked out: the servers are shown the committed text
// of the changed files in memory (committed.go), and only if the present text has findings.

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"sync"
	"time"

	"lspmux/index"
	"lspmux/internal/git"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/monorepo/inventory"
	"lspmux/workspace"
)

// mostChangedFiles bounds the files whose committed text servers are shown at once.
const mostChangedFiles = 1000

// uncommitted is one call of SinceCommit.
type uncommitted struct {
	ctx      context.Context
	snap     *workspace.Snapshot
	deadline time.Time
	files    []ChangedFile
	blobs    map[string]string // the id of each old path's committed content
	// mayHideNew lists the files in which new findings may have passed for old ones.
	mayHideNew []workspace.Skipped

	// These are worked out at their first use.
	head     func() string
	oldTexts func() (map[string][]byte, error)
	oldIndex func() (*index.Reader, error)
}

// Question says which findings SinceCommit is to look for.
type Question struct {
	// IsWanted accepts the files to check.
	IsWanted func(path string) bool
	Least    Severity
	Timeout  time.Duration
	// Quick leaves out the projects that only depend on the change, if another server would have to stop for theirs,
	// or the call has taken timeForOthers.
	Quick bool
}

const timeForOthers = 4 * time.Second

// SinceCommit returns the findings that HEAD lacks, in the changed files and their dependants.
func SinceCommit(ctx context.Context, snap *workspace.Snapshot, q Question) (*Report, error) {
	began := time.Now()
	u := &uncommitted{ctx: ctx, snap: snap, deadline: began.Add(q.Timeout), blobs: map[string]string{}}
	u.head = sync.OnceValue(func() string { return git.Head(ctx, snap.Root()) })
	u.oldTexts = sync.OnceValues(u.readOldTexts)
	u.oldIndex = sync.OnceValues(u.readOldIndex)
	if err := u.listFiles(); err != nil {
		return nil, err
	}
	readers, err := u.indexes()
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, file := range u.files {
		if file.To != "" && IsExpected(snap, file.To, snap.Language(file.To, nil)) {
			paths = append(paths, file.To)
		}
	}
	paths, leftOut := WithDependants(snap, paths, u.files, readers...)
	paths = slices.DeleteFunc(paths, func(path string) bool { return !q.IsWanted(path) })
	comparison := Comparison{
		Snap: snap, Files: u.files, Least: q.Least, Wait: u.timeLeft,
		// A third of the time is kept for the old text.
		After:  func(paths []string) *Report { return Files(ctx, snap, paths, u.timeLeft()*2/3) },
		Before: func(paths []string) *Report { return u.asCommitted(paths, readers) },
	}
	// The changed projects go first, so that they do not share their time with servers that are starting for others.
	own, others := splitByProject(snap, paths, u.files)
	report := comparison.Introduced(own)
	if q.Quick {
		u.deadline = began.Add(min(q.Timeout, timeForOthers))
		var skipped []workspace.Skipped
		others, skipped = quickToCheck(snap, others, time.Now().Before(u.deadline))
		report.NoteFiles(snap, "did not check", skipped...)
		report.Unchecked = append(report.Unchecked, skipped...)
	}
	if len(others) > 0 {
		report.add(comparison.Introduced(others))
		report.sortByPath()
	}
	report.NoteFiles(snap, "new findings may be left out in", u.mayHideNew...)
	for _, reader := range readers {
		report.Skip(snap, workspace.Gaps(reader)...)
	}
	if leftOut > 0 {
		report.Incomplete("%s that depend on the changes only through others were not checked; ask about their folders without changed",
			text.Count(leftOut, "file"))
	}
	return report, ctx.Err()
}

func (u *uncommitted) timeLeft() time.Duration { return max(time.Until(u.deadline), time.Millisecond) }

// listFiles finds the files of a known language that differ from HEAD, on the disk or by the client's unsaved text.
func (u *uncommitted) listFiles() error {
	changes, err := u.gitChanges()
	if err != nil {
		return err
	}
	isIncluded, err := u.snap.Globs(u.snap.Config().Include, u.snap.Config().Exclude)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(changes)) {
		change := changes[name]
		file := ChangedFile{To: u.snap.Abs(name)}
		isProjects := isIncluded(file.To) && !inventory.InDependency(u.snap.Root(), file.To)
		if change.IsOpaque || !isProjects || !NeedsCheck(u.snap.Language(file.To, nil)) {
			continue
		}
		if change.OldBlob != "" {
			file.From = u.snap.Abs(cmp.Or(change.OldPath, name))
			u.blobs[file.From] = change.OldBlob
		}
		if change.Status == git.Deleted {
			file.To = ""
		}
		u.files = append(u.files, file)
	}
	if len(u.files) > mostChangedFiles {
		return refusal.New(refusal.TooLarge, "%d files differ from HEAD, and at most %d can be compared with it; "+
			"commit or ignore some, or ask without changed", len(u.files), mostChangedFiles)
	}
	u.joinMoves()
	return nil
}

func (u *uncommitted) gitChanges() (map[string]git.Change, error) {
	root := u.snap.Root()
	if git.Top(root) == "" {
		return nil, refusal.New(refusal.Unsupported,
			"this workspace is not in a Git repository, so it has no HEAD to compare with; use new in place of changed")
	}
	changes, err := git.Changes(u.ctx, root, "HEAD")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, refusal.New(refusal.Unsupported, "git is not on PATH; install it")
	}
	if err != nil && u.head() == "" {
		changes, err = git.Changes(u.ctx, root, "")
	}
	if err != nil {
		return nil, err
	}
	for path, document := range u.snap.Documents() {
		name := u.snap.Rel(path)
		if _, isListed := changes[name]; !isListed && text.Within(root, path) && !isSaved(document) {
			changes[name] = git.Change{Path: name, Status: git.Modified, OldBlob: "HEAD:./" + name}
		}
	}
	return changes, nil
}

func isSaved(document *workspace.Document) bool {
	return bytes.Equal(workspace.FileHead(document.Path, len(document.Text)+1), document.Text)
}

// indexes returns those in which to look for dependants. The index of the committed text is needed only for uses that
// the present one cannot show: of a file that is gone, or of a global name that may be.
func (u *uncommitted) indexes() ([]*index.Reader, error) {
	if len(u.files) == 0 {
		return nil, nil
	}
	present, err := u.snap.Index().Read(u.ctx, u.timeLeft()/2)
	if err != nil {
		return nil, err
	}
	for _, f := range u.files {
		if f.From == "" {
			continue
		}
		isGone := f.From != f.To
		lang := u.snap.Language(f.From, nil)
		if !isGone && diagnosticsSection.Of(lang).GlobalNames == globalInNone {
			continue
		}
		old, err := u.oldIndex()
		if err != nil {
			return nil, err
		}
		if isGone || len(globalNames(old, f.From, lang)) > 0 {
			return []*index.Reader{present, old}, nil
		}
	}
	return []*index.Reader{present}, nil
}

// readOldTexts returns the committed text of each changed file, which is nil for one that HEAD lacks.
func (u *uncommitted) readOldTexts() (texts map[string][]byte, failure error) {
	texts = map[string][]byte{}
	var paths, ids []string
	for _, file := range u.files {
		if file.To != "" {
			texts[file.To] = nil
		}
		if file.From != "" {
			paths = append(paths, file.From)
			ids = append(ids, u.blobs[file.From])
		}
	}
	git.EachBlob(u.ctx, u.snap.Root(), ids, func(i int, blob git.Blob) {
		texts[paths[i]] = blob.Content
		if blob.Err != nil {
			failure = fmt.Errorf("cannot read %s as it is in HEAD: %w", u.snap.Rel(paths[i]), blob.Err)
		}
	})
	return texts, failure
}

func (u *uncommitted) readOldIndex() (*index.Reader, error) {
	texts, err := u.oldTexts()
	if err != nil {
		return nil, err
	}
	return u.snap.With(texts).Index().Read(u.ctx, u.timeLeft()/2)
}

// asCommitted returns the findings that some files have in HEAD. Showing a server the old text makes it check twice,
// there and back. So what it said is kept, for as long as HEAD and its process are the same,
// and no file changes that Git does not list, such as a generated one.
func (u *uncommitted) asCommitted(paths []string, readers []*index.Reader) *Report {
	history := HistoryOf(u.snap)
	isUnlisted := func(path string) bool {
		return !slices.ContainsFunc(u.files, func(f ChangedFile) bool { return f.From == path || f.To == path })
	}
	var known []Finding
	var unknown []string
	for _, path := range paths {
		kept := history.committed(path)
		if kept.Key != "" && kept.Key == u.keyOf(path) && !u.snap.ChangedSince(kept.Mark, isUnlisted) {
			known = append(known, kept.Findings...)
		} else {
			unknown = append(unknown, path)
		}
	}
	if len(unknown) == 0 {
		return &Report{Findings: known}
	}
	report, isExact, err := u.diagnoseCommitted(unknown, readers[0])
	if err != nil {
		report = &Report{}
		for _, path := range unknown {
			report.Unchecked = append(report.Unchecked, workspace.Skipped{Path: path, Reason: err.Error()})
		}
	}
	if isExact && u.snap.Moved(u.ctx) == nil {
		for _, path := range unknown {
			u.keep(history, path, report)
		}
	}
	report.Findings = append(report.Findings, known...)
	return report
}

func (u *uncommitted) keep(history History, path string, report *Report) {
	key := u.keyOf(path)
	if key == "" || !report.IsFullyChecked(path) {
		return
	}
	own := slices.DeleteFunc(slices.Clone(report.Findings), func(f Finding) bool { return f.Path != path })
	_ = history.keepCommitted(path, committedFindings{key, u.snap.Mark(), own}) // otherwise the server is asked again
}

// keyOf names HEAD and the processes that check a file. It is "" unless all of those run.
func (u *uncommitted) keyOf(path string) string {
	var pids []int
	for _, instance := range u.snap.Servers().Checking(path) {
		pids = append(pids, instance.Pid())
	}
	if len(pids) == 0 || slices.Contains(pids, 0) {
		return ""
	}
	return fmt.Sprint(u.head(), pids)
}
