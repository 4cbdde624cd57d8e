package watch

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"lspmux/internal/inventory"
	"lspmux/internal/text"
	"lspmux/servers"
)

// seen is the watched folders as they were when last looked at.
type seen struct {
	folders   map[string]*folder
	trees     []*tree
	unwatched int // how many folders have no watch, and so are polled
	room      int // how many more entries may be remembered
	add       func(dir string) error
	remove    func(dir string)

	found []servers.FileEvent
}

type tree struct {
	root    string
	ignorer *inventory.Ignorer
	forced  *inventory.Forced
}

type folder struct {
	tree    *tree
	entries map[string]stamp
	watched bool
}

type stamp struct {
	size, modified int64
	isDir          bool
}

// racyAge is how long a file can still change without its modification time changing.
const racyAge = 2 * time.Second

func (f *folder) stampOf(info fs.FileInfo) stamp {
	switch {
	case info.IsDir():
		return stamp{isDir: true}
	case !f.watched && time.Since(info.ModTime()).Abs() < racyAge:
		return stamp{size: -1, modified: time.Now().UnixNano()} // equal to no later stamp
	}
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano()}
}

func (s *seen) addTree(root string) {
	if s.folders[root] == nil {
		earlier := s.found
		t := &tree{root: root, ignorer: inventory.NewIgnorer(root), forced: inventory.NewForced(root)}
		s.trees = append(s.trees, t)
		s.enter(t, root)
		s.found = earlier
	}
}

// enter watches a folder before it reads it, so that no file slips between the two.
func (s *seen) enter(t *tree, dir string) {
	if s.room <= 0 || s.folders[dir] != nil || dir != t.root && t.ignorer.Prunes(dir) && !t.forced.Below(dir) {
		return
	}
	f := &folder{tree: t, entries: map[string]stamp{}, watched: s.add(dir) == nil}
	if s.folders[dir] = f; !f.watched {
		s.unwatched++
	}
	s.compareFolder(dir)
}

func (s *seen) leave(dir string) {
	f := s.folders[dir]
	if f == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(f.entries)) {
		s.forget(f, dir, name)
	}
	if delete(s.folders, dir); f.watched {
		s.remove(dir)
	} else {
		s.unwatched--
	}
}

func (s *seen) forget(f *folder, dir, name string) {
	path := filepath.Join(dir, name)
	s.leave(path)
	delete(f.entries, name)
	s.room++
	s.found = append(s.found, servers.FileEvent{Path: path, Change: servers.FileDeleted})
}

func (s *seen) compareFolder(dir string) {
	f := s.folders[dir]
	if f == nil {
		return
	}
	names := slices.Collect(maps.Keys(f.entries))
	entries, _ := os.ReadDir(dir) // what cannot be read counts as gone
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		s.compare(filepath.Join(dir, name), false)
	}
}

// compare looks at one entry. With written, an event has said that it changed,
// whatever its stamp says.
func (s *seen) compare(path string, written bool) {
	dir, name := filepath.Dir(path), filepath.Base(path)
	f := s.folders[dir]
	if f == nil || name == ".git" {
		return
	}
	before, known := f.entries[name]
	info, err := os.Lstat(path)
	if known && (err != nil || info.IsDir() != before.isDir || before.isDir && written) {
		s.forget(f, dir, name) // a folder with an event of its own may be another of the same name
		known = false
	}
	if err != nil {
		return
	}
	now := f.stampOf(info)
	f.entries[name] = now
	switch {
	case !known:
		s.room--
		s.found = append(s.found, servers.FileEvent{Path: path, Change: servers.FileCreated})
	case now != before || written:
		s.found = append(s.found, servers.FileEvent{Path: path, Change: servers.FileChanged})
	}
	if now.isDir {
		s.enter(f.tree, path)
	}
}

// changes compares paths, and then all folders or those without a watch.
func (s *seen) changes(paths map[string]bool, everywhere, unwatched bool) []servers.FileEvent {
	// A moved folder keeps its watch, so the old name must be let go of before the new one is taken.
	sorted := slices.Sorted(maps.Keys(paths))
	for _, path := range sorted {
		if !text.Exists(path) {
			s.compare(path, false)
		}
	}
	for _, path := range sorted {
		s.compare(path, paths[path])
	}
	if everywhere || unwatched && s.unwatched > 0 {
		s.compareAll(everywhere)
	}
	if slices.ContainsFunc(s.found, func(e servers.FileEvent) bool { return inventory.IsIgnoreFile(e.Path) }) {
		for _, t := range s.trees {
			t.ignorer = inventory.NewIgnorer(t.root)
		}
		s.compareAll(true)
	}
	if unwatched {
		s.followForced()
	}
	found := s.found
	s.found = nil
	return found
}

// followForced reports the ignored files that Git has begun or ceased to track, and
// enters their folders. No event tells of that.
func (s *seen) followForced() {
	for _, t := range s.trees {
		changed := t.forced.Refresh()
		if len(changed) > 0 {
			s.compareAll(true)
		}
		for _, path := range changed {
			change := servers.FileCreated
			if !text.Exists(path) {
				change = servers.FileDeleted
			}
			s.found = append(s.found, servers.FileEvent{Path: path, Change: change})
		}
	}
}

func (s *seen) compareAll(watchedToo bool) {
	for _, dir := range slices.Sorted(maps.Keys(s.folders)) {
		if f := s.folders[dir]; f != nil && (watchedToo || !f.watched) {
			s.compareFolder(dir)
		}
	}
}
