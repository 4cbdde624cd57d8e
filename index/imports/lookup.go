package imports

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"lspmux/internal/git"
	"lspmux/internal/memo"
	"lspmux/internal/text"
	"lspmux/monorepo"
	"lspmux/monorepo/manifest"
)

// Lookup finds a workspace's files and manifests for the languages' finders. Most of its methods
// work from the list of files, and do not ask the disk. It is safe for concurrent use.
type Lookup struct {
	Workspace

	indexOf map[string]int32 // into Files, by path and by NormalName
	byDir   func() map[string][]string
	byName  func() map[string][]string
	nearest memo.Map[nameInFolder, *manifest.Manifest]
}

type nameInFolder struct{ dir, name string }

// newLookup indexes a workspace's files by path. The tables by folder and by name are made when first needed.
func newLookup(ws Workspace) *Lookup {
	if ws.Manifests == nil {
		ws.Manifests = new(monorepo.Manifests)
	}
	l := &Lookup{Workspace: ws, indexOf: make(map[string]int32, len(ws.Files))}
	for i, file := range ws.Files {
		l.indexOf[file] = int32(i)
	}
	// Where names ignore letter case and the composition of accents, imports find these too.
	for i, file := range ws.Files {
		if normal := NormalName(file); normal != file && !l.Has(normal) {
			l.indexOf[normal] = int32(i)
		}
	}
	l.byDir = sync.OnceValue(func() map[string][]string {
		return groupBy(ws.Files, func(file string) string { return text.Composed(Dir(file)) })
	})
	l.byName = sync.OnceValue(func() map[string][]string {
		return groupBy(ws.Files, func(file string) string { return NormalName(filepath.Base(file)) })
	})
	return l
}

// groupBy returns sorted groups.
func groupBy(files []string, keyOf func(path string) string) map[string][]string {
	groups := map[string][]string{}
	for _, file := range files {
		key := keyOf(file)
		groups[key] = append(groups[key], file)
	}
	for _, group := range groups {
		slices.Sort(group)
	}
	return groups
}

// Slash separates the parts of a path. Joining with it saves filepath.Join's cleaning.
const Slash = string(filepath.Separator)

// Dir is filepath.Dir for a clean absolute path, without the cost of cleaning it.
func Dir(path string) string {
	if i := strings.LastIndexByte(path, filepath.Separator); i > len(filepath.VolumeName(path)) {
		return path[:i]
	}
	return filepath.Dir(path)
}

// NormalName returns path with composed accents and an extension in lower case.
func NormalName(path string) string {
	if written := filepath.Ext(path); written != strings.ToLower(written) {
		path = strings.TrimSuffix(path, written) + strings.ToLower(written)
	}
	return text.Composed(path)
}

// Has reports whether path is a listed file.
func (l *Lookup) Has(path string) bool { return l.File(path).Found() }

// File returns the first of path+suffix that is a listed file, or path itself if no suffix is given.
func (l *Lookup) File(path string, suffixes ...string) Target {
	if suffixes == nil {
		suffixes = []string{""}
	}
	key := append(make([]byte, 0, 256), path...) // stays on the stack, so a miss allocates nothing
	for _, suffix := range suffixes {
		if i, found := l.indexOf[string(append(key, suffix...))]; found {
			return Target{Kind: File, Files: l.Files[i : i+1 : i+1]}
		}
	}
	if composed := text.Composed(path); composed != path {
		return l.File(composed, suffixes...)
	}
	return Target{}
}

// FirstIn is File for a relative path, which it tries in each of dirs.
func (l *Lookup) FirstIn(dirs []string, path string, suffixes ...string) Target {
	for _, dir := range dirs {
		if target := l.File(filepath.Join(dir, path), suffixes...); target.Found() {
			return target
		}
	}
	return Target{}
}

// FilesIn returns the files directly in dir for whose NormalName keep is true, sorted.
func (l *Lookup) FilesIn(dir string, keep func(name string) bool) []string {
	var files []string
	for _, file := range l.byDir()[text.Composed(dir)] {
		if keep(NormalName(filepath.Base(file))) {
			files = append(files, file)
		}
	}
	return files
}

// Named returns the files of that name in any folder, sorted. They must not be changed.
func (l *Lookup) Named(name string) []string { return l.byName()[name] }

// EndingIn guesses at the file nearest to from whose path ends in tail.
// accept, if set, is given the folder that tail would be relative to.
func (l *Lookup) EndingIn(from, tail string, accept func(dir string) bool) Target {
	tail = NormalName(filepath.Join(Slash, tail)) // also drops any leading ".."
	var matches []string
	for _, file := range l.Named(filepath.Base(tail)) {
		dir, endsInTail := strings.CutSuffix(NormalName(file), tail)
		if endsInTail && file != from && (accept == nil || accept(dir)) {
			matches = append(matches, file)
		}
	}
	return l.File(nearest(from, matches)).AsGuess()
}

// nearest returns the path that shares the most folders with from, and among those the shortest.
func nearest(from string, paths []string) string {
	var best string
	mostShared := -1
	for _, path := range paths {
		shared := sharedFolders(from, path)
		if shared > mostShared || shared == mostShared && len(path) < len(best) {
			best = path
			mostShared = shared
		}
	}
	return best
}

func sharedFolders(a, b string) int {
	shared := 0
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == filepath.Separator {
			shared++
		}
	}
	return shared
}

// OnDisk is for a path that is not listed. It may be a link to a listed file;
// a file that is ignored, and so external; or missing.
func (l *Lookup) OnDisk(path string) Target {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return Target{}
	}
	if target := l.File(text.RealPath(path)); target.Found() {
		return target
	}
	return Outside
}

// InWorkspace reports whether path lies at or below the workspace's root.
func (l *Lookup) InWorkspace(path string) bool { return text.Within(l.Root, path) }

// Upward returns dir and the folders above it within the workspace.
func (l *Lookup) Upward(dir string) []string {
	dirs := []string{dir}
	for dir != l.Root && l.InWorkspace(dir) {
		dir = Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// Text returns a source file's text. That of an unreadable one is empty, and so declares nothing.
func (l *Lookup) Text(path string) []byte {
	content, _ := l.Read(path)
	return text.LoneCRsAsLF(text.TrimBOM(content))
}

// IsTop reports whether a search for manifests ends at dir. It may pass above the workspace's root.
func IsTop(dir string) bool { return dir == Dir(dir) || git.IsTop(dir) }

// NearestManifest returns the manifest in dir or the nearest folder above that has a format's name, or nil.
func (l *Lookup) NearestManifest(dir, name string) *manifest.Manifest {
	return l.nearest.Get(nameInFolder{dir, name}, func() *manifest.Manifest {
		if found := l.Manifests.Cache().Matching(dir, name); len(found) > 0 {
			return found[0]
		}
		if IsTop(dir) {
			return nil
		}
		return l.NearestManifest(Dir(dir), name)
	})
}

// RootOf returns the workspace that a manifest's project belongs to.
func (l *Lookup) RootOf(m *manifest.Manifest) monorepo.Root {
	root, _ := l.Manifests.Root(m.Path, l.rootRule(m.Family, m.Format.Name))
	return root
}

// ProjectsBeside returns the manifests of m's format at the top of its workspace and in the members.
// Broken ones are left out.
func (l *Lookup) ProjectsBeside(m *manifest.Manifest) []*manifest.Manifest {
	root := l.RootOf(m)
	var projects []*manifest.Manifest
	for _, dir := range slices.Concat([]string{root.Dir}, root.Members) {
		projects = append(projects, l.Manifests.Cache().Matching(dir, m.Format.Name)...)
	}
	return slices.DeleteFunc(projects, func(project *manifest.Manifest) bool { return project.Problem != nil })
}

// RootProblems returns a family's broken manifests on the way from a file to its root.
func (l *Lookup) RootProblems(file, family string) []manifest.Problem {
	var markers []string
	for _, format := range manifest.FormatsOf(family) {
		markers = append(markers, format.Name)
	}
	_, problems := l.Manifests.Root(file, l.rootRule(family, markers...))
	return slices.Clone(problems)
}

func (l *Lookup) rootRule(family string, markers ...string) monorepo.RootRule {
	return monorepo.RootRule{Family: family, Markers: markers, Fallback: l.Root, Chosen: l.Chosen}
}
