package impact

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/git"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// branch is the working tree of a repository, set against the commit that it left its base at.
type branch struct {
	ctx             context.Context
	snap            *workspace.Snapshot
	base, mergeBase string
	shallow         bool
}

func (b *branch) git(command string, args ...string) (string, error) {
	out, err := git.Run(b.ctx, b.snap.Root(), command, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// commit returns the commit that a revision names, or "".
func (b *branch) commit(revision string) string {
	id, err := b.git("rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || strings.HasPrefix(id, "^") {
		return ""
	}
	return id
}

func openBranch(ctx context.Context, snap *workspace.Snapshot, base string) (*branch, error) {
	if git.Top(snap.Root()) == "" {
		return nil, refusal.New(refusal.Unsupported, "this workspace is not in a Git repository, so it has no base to compare with; run prImpact in a clone, or ask blastRadius about a file")
	}
	b := &branch{ctx: ctx, snap: snap, base: base}
	shallow, err := b.git("rev-parse", "--is-shallow-repository")
	if errors.Is(err, exec.ErrNotFound) {
		return nil, refusal.New(refusal.Unsupported, "git is not on PATH; install it")
	} else if err != nil {
		return nil, err
	}
	b.shallow = shallow == "true"
	head := b.commit("HEAD")
	if head == "" {
		return nil, cmp.Or[error](ctx.Err(), refusal.New(refusal.NotFound, "this branch has no commit yet, so there is nothing to compare with; commit first"))
	}
	if b.base == "" {
		b.base = b.defaultBase()
	}
	id := b.commit(b.base)
	if b.base == "" || id == "" {
		return nil, cmp.Or(ctx.Err(), b.unknownBase())
	}
	if b.mergeBase, err = b.git("merge-base", id, head); err == nil {
		return b, nil
	}
	if b.shallow {
		return nil, refusal.New(refusal.Incomplete, "this clone is shallow, and its history ends before this branch meets %q; run `git fetch --unshallow`", b.base)
	}
	return nil, cmp.Or[error](ctx.Err(), refusal.New(refusal.Invalid, "%q shares no history with this branch; pass the branch that it started from as base", b.base))
}

// defaultBase returns the branch that the remote calls its default, else one of a usual name, else "".
func (b *branch) defaultBase() string {
	remote, _ := b.git("symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD") // many clones lack it
	configured, _ := b.git("config", "--get", "init.defaultBranch")
	for _, name := range []string{remote, "origin/main", "origin/master", "main", "master", configured, "trunk"} {
		if name != "" && b.commit(name) != "" {
			return name
		}
	}
	return ""
}

func (b *branch) unknownBase() error {
	listed, _ := b.git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/remotes", "refs/tags") // only for a hint
	names := strings.Fields(listed)
	next := "pass a branch, tag or commit as base, or fetch it first"
	if near := refusal.Nearest(b.base, names); slices.Contains(names, "origin/"+b.base) {
		next = "did you mean origin/" + b.base + "?"
	} else if b.shallow {
		next = "this clone is shallow, so run `git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'`"
	} else if near != "" && b.base != "" {
		next = "did you mean " + near + "?"
	}
	if b.base == "" {
		return refusal.New(refusal.NotFound, "found no default branch, such as origin/HEAD, main or master; %s", next)
	}
	return refusal.New(refusal.NotFound, "base %q names no commit here; %s", text.Clip(b.base, 80), next)
}

// changedFile is a file that differs from the merge base.
type changedFile struct {
	Path    string `json:"path"`
	Status  string `json:"status" enum:"added,modified,deleted,renamed"`
	OldPath string `json:"oldPath,omitempty"`
	Binary  bool   `json:"binary,omitempty"`

	// blob is its old content's id, or "". A link or submodule is opaque: it has no text to compare.
	blob          string
	opaque        bool
	before, after []byte
	skipped       *workspace.Skipped
}

func (b *branch) abs(rel string) string { return filepath.Join(b.snap.Root(), filepath.FromSlash(rel)) }

func (f *changedFile) oldPath() string { return cmp.Or(f.OldPath, f.Path) }

// files lists what differs under the workspace, with untracked files and unsaved text, by path.
func (b *branch) files() ([]*changedFile, error) {
	raw, err := b.git("diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--relative", "--ignore-submodules=dirty", b.mergeBase, "--")
	if err != nil {
		return nil, err
	}
	var files []*changedFile
	byPath := map[string]*changedFile{}
	add := func(f *changedFile) { files, byPath[f.Path] = append(files, f), f }
	// Each entry is ":MODE MODE ID ID STATUS" and one path, or two for a rename.
	for fields := strings.Split(raw, "\x00"); len(fields) > 2; fields = fields[2:] {
		head := strings.Fields(fields[0])
		f := &changedFile{Path: fields[1], Status: "modified", blob: head[2]}
		f.opaque = slices.ContainsFunc([]string{head[0][1:], head[1]}, func(mode string) bool { return mode == "120000" || mode == "160000" })
		switch head[4][0] {
		case 'A':
			f.Status, f.blob = "added", ""
		case 'D':
			f.Status = "deleted"
		case 'R':
			f.Status, f.OldPath, f.Path, fields = "renamed", fields[1], fields[2], fields[1:]
		}
		add(f)
	}
	untracked, err := b.git("ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	for path := range strings.SplitSeq(strings.TrimSuffix(untracked, "\x00"), "\x00") {
		if f := byPath[path]; f != nil {
			f.Status = "modified" // it was only taken out of Git's index
		} else if path != "" {
			add(&changedFile{Path: path, Status: "added", opaque: strings.HasSuffix(path, "/") || text.RealPath(b.abs(path)) != b.abs(path)})
		}
	}
	for path, doc := range b.snap.Documents() {
		rel := b.snap.Rel(path)
		if byPath[rel] != nil || !text.Within(b.snap.Root(), path) {
			continue
		}
		if blob, err := b.git("rev-parse", "--verify", "--quiet", b.mergeBase+":./"+rel); err == nil {
			if old, err := git.Run(b.ctx, b.snap.Root(), "cat-file", "blob", blob); err != nil || !bytes.Equal(plain(old), plain(doc.Text)) {
				add(&changedFile{Path: rel, Status: "modified", blob: blob})
			}
		}
	}
	slices.SortFunc(files, func(a, b *changedFile) int { return strings.Compare(a.Path, b.Path) })
	return files, b.ctx.Err()
}

// plain returns a text without what differs between two checkouts of it.
func plain(content []byte) []byte {
	return []byte(text.WithLF(string(text.TrimBOM(content))))
}

// read fills in a file's two texts, unless it is binary or must be skipped.
func (b *branch) read(f *changedFile) error {
	if f.opaque {
		return nil
	}
	if f.Status != "deleted" {
		if f.after, f.skipped = b.snap.ReadSource(b.abs(f.Path)); f.skipped != nil {
			if _, err := os.Lstat(b.abs(f.Path)); errors.Is(err, fs.ErrNotExist) { // as outside a sparse checkout
				f.skipped.Reason, f.skipped.Harmless = "it is not checked out", false
			}
			f.Binary = f.skipped.Harmless
			return nil
		}
	}
	if f.blob == "" {
		return nil
	}
	before, err := git.Run(b.ctx, b.snap.Root(), "cat-file", "blob", f.blob)
	source := language.IsSource(b.snap.Language(b.abs(f.oldPath()), before), f.oldPath())
	unreadable := text.IsBinary(before, source) || text.IsWide(before, source)
	if f.Binary = unreadable && f.after == nil; !unreadable {
		f.before = before
	}
	return err
}

// pairMoves joins a deleted file to an untracked one of the same text: a move that Git was not told of.
func pairMoves(files []*changedFile) []*changedFile {
	return slices.DeleteFunc(slices.Clone(files), func(gone *changedFile) bool {
		if gone.Status != "deleted" || len(gone.before) == 0 {
			return false
		}
		i := slices.IndexFunc(files, func(f *changedFile) bool { return f.Status == "added" && bytes.Equal(f.after, gone.before) })
		if i >= 0 {
			files[i].Status, files[i].OldPath, files[i].blob, files[i].before = "renamed", gone.Path, gone.blob, gone.before
		}
		return i >= 0
	})
}
