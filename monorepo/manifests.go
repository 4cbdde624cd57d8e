// Package monorepo owns the shape of a repository: the projects and workspace roots
// that its manifests declare together. It runs no project code and knows nothing
// of LSP or syntax. Paths are absolute real paths.
package monorepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"lspmux/internal/inventory"
	"lspmux/internal/manifest"
	"lspmux/internal/memo"
	"lspmux/internal/text"
)

// manifestBytes leaves room for the compilation database of a large C project.
const manifestBytes = 64 << 20

// Manifests reads manifests from the disk on demand, and remembers them and
// what follows from them until Invalidate. Its zero value is ready, and it is
// safe for concurrent use. What it returns is shared and must not be changed.
type Manifests struct {
	current atomic.Pointer[knowledge]
	markers sync.Map // every marker that Root has been given
}

// knowledge is dropped as a whole, since manifests are few and refer to each other.
type knowledge struct {
	loader        manifest.Loader
	manifests     memo.Map[string, *manifest.Manifest]
	tsconfigs     memo.Map[string, *manifest.TSConfig]
	folderConfigs memo.Map[string, []*manifest.TSConfig]
	above         memo.Map[[2]string, []string]
	members       memo.Map[string, membersOf]
	workspaces    memo.Map[[2]string, workspace]
	roots         memo.Map[rootKey, rootOf]
	consulted     sync.Map // every path that was read or tried
	folders       sync.Map // every folder at or above a manifest or marker that was found
}

func (ms *Manifests) knowledge() *knowledge {
	if ms.current.Load() == nil {
		ms.current.CompareAndSwap(nil, new(knowledge))
	}
	return ms.current.Load()
}

// Invalidate takes note that a file or folder was created, changed or removed.
// It reports whether that bears on manifests or roots, so that earlier answers
// may no longer hold.
func (ms *Manifests) Invalidate(path string) bool {
	k := ms.knowledge()
	_, consulted := k.consulted.Load(path)
	if !consulted && !manifest.HasName(path) && !inventory.IsIgnoreFile(path) && !ms.isMarker(path) && !k.folderMoved(path) {
		return false
	}
	ms.Reset()
	return true
}

// Reset forgets everything, for when changes may have gone unnoticed.
func (ms *Manifests) Reset() { ms.current.Store(new(knowledge)) }

func (ms *Manifests) isMarker(path string) bool {
	for marker := range ms.markers.Range {
		if matched, _ := filepath.Match(filepath.Base(marker.(string)), filepath.Base(path)); matched {
			return true
		}
	}
	return false
}

// folderMoved covers a folder that comes or goes with no event for its files.
func (k *knowledge) folderMoved(path string) bool {
	info, err := os.Stat(path)
	if _, known := k.folders.Load(path); known {
		return err != nil
	}
	return err == nil && info.IsDir() &&
		slices.ContainsFunc(manifest.Names(""), func(name string) bool { return manifest.IsFile(filepath.Join(path, name)) })
}

func (k *knowledge) noteFolder(dir string) {
	for {
		if _, known := k.folders.LoadOrStore(dir, true); known {
			return
		}
		dir = filepath.Dir(dir)
	}
}

// read returns fs.ErrNotExist for anything but a regular file.
func (k *knowledge) read(path string) ([]byte, error) {
	k.consulted.Store(path, true)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil, fs.ErrNotExist
	}
	k.noteFolder(filepath.Dir(path))
	if info.Size() > manifestBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", manifestBytes>>20)
	}
	data, err := os.ReadFile(path)
	if text.IsWide(data, true) {
		return nil, errors.New(text.WideProblem)
	}
	return text.LoneCRsAsLF(text.TrimBOM(data)), err
}

// Load returns the manifest at path, or nil if there is none.
func (ms *Manifests) Load(path string) *manifest.Manifest { return ms.knowledge().load(path) }

func (k *knowledge) load(path string) *manifest.Manifest {
	return k.manifests.Get(path, func() *manifest.Manifest { return k.loader.Load(path, k.read) })
}

// in returns the manifests of one family in a folder, by precedence.
func (k *knowledge) in(dir, family string) []*manifest.Manifest {
	var found []*manifest.Manifest
	for _, name := range manifest.Names(family) {
		if m := k.load(filepath.Join(dir, name)); m != nil {
			found = append(found, m)
		}
	}
	return found
}

// Problem is a manifest that cannot be read or understood.
type Problem = manifest.Problem

// problems collects each problem once.
type problems []Problem

func (ps *problems) add(found ...Problem) {
	for _, p := range found {
		if !slices.Contains(*ps, p) {
			*ps = append(*ps, p)
		}
	}
}

func (ps *problems) note(manifests ...*manifest.Manifest) {
	for _, m := range manifests {
		if m != nil && m.Problem != nil {
			ps.add(*m.Problem)
		}
	}
}
