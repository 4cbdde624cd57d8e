package monorepo

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"lspmux/internal/manifest"
	"lspmux/internal/text"
)

type membersOf struct {
	dirs     []string
	problems problems
}

func (k *knowledge) membersOf(m *manifest.Manifest) membersOf {
	if m.Members == nil {
		return membersOf{}
	}
	return k.members.Get(m.Path, func() (result membersOf) {
		found := map[string]bool{}
		for queue := append(m.Members.Expand(m.Dir), k.broughtIn(m, m)...); len(queue) > 0; queue = queue[1:] {
			dir := text.RealPath(queue[0])
			if info, err := os.Stat(dir); found[dir] || err != nil || !info.IsDir() {
				continue
			}
			found[dir] = true
			if m.Kind == manifest.KindPnpm && k.load(filepath.Join(dir, "package.json")) == nil {
				for _, name := range manifest.PnpmOnlyNames() {
					if _, err := k.read(filepath.Join(dir, name)); err == nil {
						result.problems.add(Problem{Path: filepath.Join(dir, name), Cause: "lspmux reads a package only from a package.json"})
					}
				}
			}
			for _, inner := range k.in(dir, m.Family) {
				result.problems.note(inner)
				queue = append(queue, k.broughtIn(m, inner)...)
			}
		}
		result.dirs = slices.Sorted(maps.Keys(found))
		return result
	})
}

// broughtIn returns the folders that join a workspace because of a member's manifest.
func (k *knowledge) broughtIn(workspace, member *manifest.Manifest) []string {
	var dirs []string
	switch {
	case workspace.Kind == manifest.KindCargo:
		for _, d := range member.Dependencies {
			if d.Dir != "" && text.Within(workspace.Dir, d.Dir) && !workspace.Members.Excludes(workspace.Dir, d.Dir) {
				dirs = append(dirs, d.Dir)
			}
		}
	case workspace.Kind == manifest.KindTSConfig && member == workspace:
		for _, config := range k.withReferences(member.Path) {
			if dir := filepath.Dir(config.Path); dir != workspace.Dir {
				dirs = append(dirs, dir)
			}
		}
	case workspace.Kind == member.Kind && member.Members != nil && slices.Contains([]manifest.Kind{manifest.KindMaven, manifest.KindGradle, manifest.KindNpm}, member.Kind):
		dirs = member.Members.Expand(member.Dir)
	}
	return dirs
}

// workspace is what the manifests of one family in one folder declare together.
type workspace struct {
	manifests []*manifest.Manifest // those that declare members
	membersOf
}

func (k *knowledge) workspaceIn(dir, family string) workspace {
	return k.workspaces.Get([2]string{dir, family}, func() workspace { return k.readWorkspace(dir, family) })
}

func (k *knowledge) readWorkspace(dir, family string) workspace {
	var w workspace
	all := k.in(dir, family)
	w.problems.note(all...)
	for _, m := range all {
		// TypeScript's references matter only where no package manager has spoken.
		if m.Members == nil || m.Kind == manifest.KindTSConfig && len(w.dirs) > 0 || m.Members.Implied && slices.ContainsFunc(all, declaresPackages) {
			continue
		}
		if m.Kind == manifest.KindNpm && len(w.dirs) > 0 && w.manifests[0].Kind == manifest.KindPnpm { // which does not read "workspaces"
			continue
		}
		members := k.membersOf(m)
		if m.Kind == manifest.KindTSConfig && len(members.dirs) == 0 {
			continue
		}
		w.manifests = append(w.manifests, m)
		w.dirs = append(w.dirs, members.dirs...)
		w.problems.add(members.problems...)
	}
	slices.Sort(w.dirs)
	w.dirs = slices.Compact(w.dirs)
	return w
}

func declaresPackages(m *manifest.Manifest) bool {
	return m.Members != nil && (m.Kind == manifest.KindPnpm || m.Kind == manifest.KindNpm || m.Kind == manifest.KindRush)
}

// claims reports whether the project in dir belongs to the workspace.
func (w workspace) claims(dir string) bool {
	if _, member := slices.BinarySearch(w.dirs, dir); member || len(w.manifests) == 0 {
		return member
	}
	// Go, Cargo and the rest treat an unlisted project inside a member as an
	// outsider. To Node's tools it is more of that member's files.
	first := w.manifests[0]
	return first.Family == "typescript" &&
		slices.ContainsFunc(w.dirs, func(member string) bool { return member != first.Dir && text.Within(member, dir) }) &&
		!slices.ContainsFunc(w.manifests, func(m *manifest.Manifest) bool { return m.Members.Excludes(m.Dir, dir) })
}
