package monorepo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lspmux/internal/git"
	"lspmux/internal/manifest"
)

// RootRule says how a language finds its root.
type RootRule struct {
	Family string // only this family's manifests can claim a project
	// Markers name files or folders, or are globs such as "*.gemspec". The
	// nearest folder that holds any of them wins.
	Markers []string
	// Nearest keeps that folder as the root, even when a workspace claims it.
	Nearest bool
	// Fallback is the root when there is no marker. A file outside it, or in
	// another Git worktree inside it, gets its worktree or else its own folder.
	Fallback string
	// GoWork is the value of GOWORK: "off", a file that stands in for the nearest go.work, or "".
	GoWork string
}

// Root is the folder that one server process works on.
type Root struct {
	Dir string
	// Members are the declared members of the workspace, sorted; Dir is among
	// them only if the manifest says so. Under RootRule.Nearest they are still
	// those of the workspace that claims Dir.
	Members []string
	// Kind is that of the manifest which makes Dir a root. It is empty for any
	// other marker, and for the fallback.
	Kind manifest.Kind
}

type rootKey struct {
	dir, family, markers, fallback, goWork string
	nearest                                bool
}

type rootOf struct {
	Root
	problems problems
}

// Root returns the root for a file, and the broken manifests met on the way.
func (ms *Manifests) Root(file string, rule RootRule) (Root, []Problem) {
	k, dir := ms.knowledge(), filepath.Dir(file)
	key := rootKey{dir, rule.Family, strings.Join(rule.Markers, "\x00"), rule.Fallback, rule.GoWork, rule.Nearest}
	found := k.roots.Get(key, func() rootOf {
		for _, marker := range rule.Markers {
			ms.markers.Store(marker, true)
		}
		if rule.Family == "kotlin" {
			rule.Family = "java"
		}
		return k.root(dir, rule)
	})
	return found.Root, found.problems
}

// upward returns dir and the folders above it, to the top of its Git worktree.
// It stops short of the home folder, where stray manifests collect.
func (k *knowledge) upward(dir, fallback string) []string {
	return k.above.Get([2]string{dir, fallback}, func() []string {
		home, _ := os.UserHomeDir()
		parent := filepath.Dir(dir)
		if git.IsTop(dir) || parent == dir || (parent == home || parent == filepath.Dir(parent)) && parent != fallback {
			return []string{dir}
		}
		return append([]string{dir}, k.upward(parent, fallback)...)
	})
}

func (k *knowledge) root(dir string, rule RootRule) (found rootOf) {
	dirs := k.upward(dir, rule.Fallback)
	marked := slices.IndexFunc(dirs, func(dir string) bool {
		return holdsAny(dir, rule.Markers) || rule.Family == "c" && manifest.CompileCommandsIn(dir) != ""
	})
	if marked < 0 {
		top := dirs[len(dirs)-1]
		switch {
		case slices.Contains(dirs, rule.Fallback):
			found.Dir = rule.Fallback
		case git.IsTop(top):
			found.Dir = top
		default:
			found.Dir = dir
		}
		return found
	}
	dirs = dirs[marked:]
	k.noteFolder(dirs[0])
	switch {
	case rule.Family == "c":
		found.Root = cRoot(dirs)
	case rule.Family == "go" && rule.GoWork != "":
		found = k.goRoot(dirs, rule.GoWork)
	default:
		found = k.promote(dirs, rule.Family)
	}
	if rule.Nearest {
		found.Dir = dirs[0]
	}
	return found
}

func holdsAny(dir string, markers []string) bool {
	return slices.ContainsFunc(markers, func(marker string) bool {
		matches, _ := doublestar.Glob(os.DirFS(dir), marker)
		return len(matches) > 0
	})
}

// promote climbs from the marked folder, dirs[0], to the project that it is part
// of, and from there to the workspace that claims the project.
func (k *knowledge) promote(dirs []string, family string) (found rootOf) {
	at := max(slices.IndexFunc(dirs, func(dir string) bool { return k.isProject(dir, family) }), 0)
	for _, dir := range dirs[:at+1] {
		for _, m := range k.in(dir, family) {
			found.problems.note(m)
			if m.Kind == manifest.KindTSConfig {
				found.problems.add(k.tsconfig(m.Path).Problems...)
			}
		}
	}
	found.Dir = dirs[at]
	own := k.in(found.Dir, family)
	if len(own) > 0 {
		found.Kind = own[0].Kind
	}
	dirs = dirs[at:]
	if len(own) > 0 && own[0].Crate != nil && own[0].Crate.Workspace != "" {
		dirs = []string{own[0].Crate.Workspace}
	}
	for _, dir := range dirs {
		w := k.workspaceIn(dir, family)
		found.problems.note(k.in(dir, family)...)
		if len(w.manifests) == 0 {
			continue
		}
		kind := w.manifests[0].Kind
		if dir == found.Dir || w.claims(found.Dir) {
			found.Root = Root{Dir: dir, Members: w.dirs, Kind: kind}
			found.problems.add(w.problems...)
		}
		// These tools look no further than the first workspace file, except that
		// Cargo passes over one that excludes the crate.
		if kind == manifest.KindGoWork || kind == manifest.KindUv || (kind == manifest.KindCargo || kind == manifest.KindPnpm) && found.Dir == dir {
			break
		}
	}
	return found
}

// isProject tells a project's folder from one that only holds settings for a
// part of it, such as a tsconfig.json for tests or a requirements.txt for docs.
func (k *knowledge) isProject(dir, family string) bool {
	if family == "python" && holdsAny(dir, []string{".venv", "venv", "pyrightconfig.json", "Pipfile"}) {
		return true
	}
	return slices.ContainsFunc(k.in(dir, family), func(m *manifest.Manifest) bool {
		return m.Kind == manifest.KindGoModule || !m.Incidental && (m.Kind != manifest.KindTSConfig || m.Members != nil)
	})
}

// goRoot is promote for when GOWORK has the go command look for no go.work.
func (k *knowledge) goRoot(dirs []string, goWork string) (found rootOf) {
	found.Dir = dirs[0]
	for _, dir := range dirs {
		if m := k.load(filepath.Join(dir, "go.mod")); m != nil {
			found.Dir, found.Kind = dir, m.Kind
			found.problems.note(m)
			break
		}
	}
	if goWork == "off" {
		return found
	}
	if !filepath.IsAbs(goWork) || filepath.Ext(goWork) != ".work" || k.load(goWork) == nil {
		found.problems.add(Problem{Path: goWork, Cause: `GOWORK must be "off" or the absolute path of a .work file that exists`})
		return found
	}
	work := k.load(goWork)
	found.problems.note(work)
	if members := k.membersOf(work); slices.Contains(members.dirs, found.Dir) {
		found.Members, found.Kind = members.dirs, work.Kind
		found.problems.add(members.problems...)
		// Its folder may be anywhere, and is a root only for the modules below it.
		if slices.Contains(dirs, work.Dir) {
			found.Dir = work.Dir
		}
	}
	return found
}

// cRoot looks only at which files exist, as a compilation database can be large.
// One serves everything below it, as clangd sees it.
func cRoot(dirs []string) Root {
	if i := slices.IndexFunc(dirs, func(dir string) bool { return manifest.CompileCommandsIn(dir) != "" }); i >= 0 {
		return Root{Dir: dirs[i], Kind: manifest.KindCompileCommands}
	}
	for _, dir := range slices.Backward(dirs) {
		if manifest.IsFile(filepath.Join(dir, "CMakeLists.txt")) {
			return Root{Dir: dir, Kind: manifest.KindCMake}
		}
	}
	return Root{Dir: dirs[0]}
}
