package edit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lspmux/internal/text"
)

// A journal is on disk from before the first write of an apply or undo until
// after the last. One step commits it: an apply's undo record appears, or an
// undo's goes. Before that step recovery rolls back; after it, it finishes.
type journal struct {
	Format  int      `json:"version"`
	Root    string   `json:"root"`
	ID      string   `json:"id"`
	Undo    bool     `json:"undo,omitempty"`
	Entries []*entry `json:"entries"`
	Made    []Folder `json:"made,omitempty"`
	Emptied []string `json:"emptied,omitempty"`
}

// An entry is what becomes of one path.
type entry struct {
	Path string   `json:"path"`
	Old  *content `json:"old,omitempty"` // nil where there was no file
	New  string   `json:"new,omitempty"` // a fingerprint; "" where there is to be none

	text   []byte
	access *access // nil for that of any new file
	listed bool
}

type content struct {
	Bytes  []byte `json:"bytes"`
	Access access `json:"access"`
}

// holds reports whether a document with this text has nothing unsaved.
func (c *content) holds(buffer []byte) bool {
	if c == nil {
		return len(buffer) == 0
	}
	return text.Same(c.Bytes, buffer)
}

func (c *content) equals(other *content) bool {
	return c == other || c != nil && other != nil && bytes.Equal(c.Bytes, other.Bytes)
}

// look returns the file at name, or nil if there is none.
func look(tree *os.Root, name string) (*content, error) {
	info, err := tree.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	}
	found := &content{Access: access{Mode: info.Mode(), Owner: ownerOf(info)}}
	found.Bytes, err = tree.ReadFile(name)
	return found, err
}

func (s *Store) journalPath() string { return s.path(fingerprint([]byte(s.root))[:32], journalFile) }

// beside returns where the text of an entry waits: in its folder, so that a rename puts it in place.
func (j *journal) beside(i int) string {
	return filepath.Join(filepath.Dir(j.Entries[i].Path), fmt.Sprintf(".lspmux-%s-%d.tmp", j.ID, i))
}

// inParallel runs writes that mostly wait for the disk.
func inParallel(n int, write func(i int) error) error {
	var group errgroup.Group
	group.SetLimit(16)
	for i := range n {
		group.Go(func() error { return write(i) })
	}
	return group.Wait()
}

// prepare writes all that takes room, and changes none of the user's files.
func (r *run) prepare() error {
	j := r.journal
	if err := r.put(r.journalPath(), j, true); err != nil {
		return err
	}
	if !j.Undo {
		if err := r.put(r.path(j.ID, pendingFile), &r.back, true); err != nil {
			return err
		}
	}
	syncFolder(os.Open(r.dir))
	for _, folder := range j.Made {
		if err := r.do("mkdir", func() error { return r.tree.Mkdir(folder.Path, folder.Mode) }); err != nil {
			return unusable("create", folder.Path, err)
		}
	}
	return inParallel(len(j.Entries), func(i int) error {
		if e := j.Entries[i]; e.New != "" {
			if err := r.stage(r.tree, j.beside(i), e.text, e.access); err != nil {
				return unusable("write", e.Path, err)
			}
		}
		return nil
	})
}

func (s *Store) do(step string, write func() error) error {
	if err := s.step(step); err != nil {
		return err
	}
	return write()
}

func (s *Store) stage(tree *os.Root, name string, text []byte, like *access) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = 0o600
	}
	var file *os.File
	err := s.do("create", func() (err error) {
		file, err = tree.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	return s.do("fill", func() error {
		_, err := file.Write(text)
		if err == nil && like != nil {
			// A write or a new owner would clear the set-id bits, so the mode comes last.
			like.Owner.give(file)
			err = file.Chmod(like.Mode)
		}
		return errors.Join(err, file.Sync())
	})
}

// syncFolder makes a folder's entries durable, on the file systems that can.
func syncFolder(folder *os.File, err error) {
	if err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

func (j *journal) syncFolders(tree *os.Root) {
	var folders []string
	for _, e := range j.Entries {
		folders = append(folders, filepath.Dir(e.Path))
	}
	slices.Sort(folders)
	folders = slices.Compact(folders)
	_ = inParallel(len(folders), func(i int) error { syncFolder(tree.Open(folders[i])); return nil })
}

// commit puts the prepared files in place.
func (r *run) commit() error {
	j := r.journal
	for i, e := range j.Entries {
		// Preparing and the client take time, and other programs take no lock.
		if now, err := look(r.tree, e.Path); err != nil || !now.equals(e.Old) {
			return r.stale(e.Path, "has changed")
		}
		err := r.do("replace", func() error {
			if e.New == "" {
				return r.tree.Remove(e.Path)
			}
			return r.tree.Rename(j.beside(i), e.Path)
		})
		if err != nil {
			return unusable("write", e.Path, err)
		}
	}
	j.syncFolders(r.tree)
	err := r.do("commit", func() error {
		if j.Undo {
			return os.Remove(r.path(j.ID, undoFile))
		}
		return os.Rename(r.path(j.ID, pendingFile), r.path(j.ID, undoFile))
	})
	if err != nil {
		return unusable("write to", r.dir, err)
	}
	syncFolder(os.Open(r.dir))
	return nil
}

// finish tidies up after the commit. What it leaves undone, the next start does.
func (s *Store) finish(tree *os.Root, j *journal) {
	_ = s.do("finish", func() error {
		removeEmpty(tree, j.Emptied)
		return os.Remove(s.journalPath())
	})
}

func removeEmpty(tree *os.Root, folders []string) {
	for _, name := range slices.Backward(slices.Sorted(slices.Values(folders))) {
		if info, err := tree.Lstat(name); err == nil && info.IsDir() {
			_ = tree.Remove(name) // it stays if anything is in it
		}
	}
}

// rollBack restores each file that is as the journal's run wrote it. It returns
// those that someone has changed since, which it leaves alone. If it fails, the journal stays.
func (s *Store) rollBack(tree *os.Root, j *journal) (changed []string, err error) {
	for i := range j.Entries {
		_ = tree.Remove(j.beside(i)) // most are not there
	}
	for i, e := range j.Entries {
		now, unread := look(tree, e.Path)
		switch {
		case unread == nil && now.equals(e.Old):
		case unread != nil || (now == nil) != (e.New == "") || now != nil && fingerprint(now.Bytes) != e.New:
			changed = append(changed, e.Path)
		case e.Old == nil:
			err = s.do("restore", func() error { return tree.Remove(e.Path) })
		default:
			if err = s.stage(tree, j.beside(i), e.Old.Bytes, &e.Old.Access); err == nil {
				err = s.do("restore", func() error { return tree.Rename(j.beside(i), e.Path) })
			}
		}
		if err != nil {
			return nil, unusable("restore", e.Path, err)
		}
	}
	var made []string
	for _, folder := range j.Made {
		made = append(made, folder.Path)
	}
	removeEmpty(tree, made)
	j.syncFolders(tree)
	_ = os.Remove(s.path(j.ID, pendingFile))
	_ = os.Remove(s.journalPath()) // one that stays is rolled back again, to no effect
	return changed, nil
}

// Interrupted reports whether an apply or undo is under way or was cut short. It costs one stat.
func (s *Store) Interrupted() bool { return text.Exists(s.journalPath()) }

// Recover finishes or rolls back an apply or undo that was cut short, and says
// what it did, or "". It waits as long as patience for one that is still running.
func (s *Store) Recover(ctx context.Context, patience time.Duration) (string, error) {
	if !s.Interrupted() {
		return "", nil
	}
	unlock, err := s.lock(ctx, patience)
	if err != nil {
		return "", err
	}
	defer unlock()
	tree, err := os.OpenRoot(s.root)
	if err != nil {
		return "", unusable("open", s.root, err)
	}
	defer tree.Close()
	return s.settle(tree)
}

// settle is Recover for a caller that holds the lock.
func (s *Store) settle(tree *os.Root) (string, error) {
	j := &journal{}
	switch err := get(s.journalPath(), j); {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case j.Root != s.root || slices.Contains(j.Entries, nil):
		return "", damaged(s.journalPath())
	}
	for _, e := range j.Entries {
		if _, err := confine(s.root, filepath.Join(s.root, e.Path)); err != nil {
			return "", damaged(s.journalPath())
		}
	}
	what := "apply"
	if j.Undo {
		what = "undo"
	}
	if s.has(j.ID, undoFile) != j.Undo {
		s.finish(tree, j)
		return fmt.Sprintf("an interrupted %s of plan %s was finished", what, j.ID), nil
	}
	changed, err := s.rollBack(tree, j)
	if err != nil {
		return "", err
	}
	notice := fmt.Sprintf("an interrupted %s of plan %s was rolled back", what, j.ID)
	if len(changed) > 0 {
		notice += ", except in files that have changed since; look at " + strings.Join(changed, ", ")
	}
	return notice, nil
}
