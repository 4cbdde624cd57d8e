package orient

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/manifest"
	"lspmux/internal/text"
	"lspmux/monorepo"
)

type project struct {
	Name    string        `json:"name"`
	Path    string        `json:"path"`
	Kind    manifest.Kind `json:"kind"`
	Files   int           `json:"files" help:"in its folder and below"`
	Members int           `json:"members,omitempty" help:"of a workspace"`
}

type dependency struct {
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
}

type dependencyGroup struct {
	Manifest string       `json:"manifest"`
	Category string       `json:"category"`
	Total    int          `json:"total"`
	Packages []dependency `json:"packages"`
}

// readProjects finds the projects in scope, and the nearest one around it.
func (s *survey) readProjects() {
	paths := slices.Sorted(maps.Keys(s.listed))
	// A go.work is often ignored.
	all, problems := s.snap.Manifests().Projects(append(slices.Clip(paths), filepath.Join(s.snap.Root(), "go.work")))
	around := s.snap.Root()
	for _, p := range all {
		if text.Within(p.Dir, s.scope.dir) && len(p.Dir) > len(around) {
			around = p.Dir
		}
	}
	covers := func(dir string) bool { return dir == around || text.Within(s.scope.path, dir) }
	s.projects = slices.DeleteFunc(all, func(p monorepo.Project) bool { return !covers(p.Dir) })
	files := func(p monorepo.Project) int {
		first, _ := slices.BinarySearch(paths, p.Dir+string(filepath.Separator))
		end, _ := slices.BinarySearch(paths, p.Dir+string(filepath.Separator+1))
		return end - first
	}
	slices.SortStableFunc(s.projects, func(a, b monorepo.Project) int {
		return cmp.Or(compareBools(a.Dir != around, b.Dir != around), compareAside(s.snap.Rel(a.Dir)+"/", s.snap.Rel(b.Dir)+"/"), files(b)-files(a))
	})
	for _, problem := range problems {
		if covers(filepath.Dir(problem.Path)) {
			s.cannotRead(problem.Path, problem.Cause)
		}
	}
	for _, p := range s.projects {
		s.found.Items = append(s.found.Items, project{Name: text.Clip(p.Name, 100), Path: s.snap.Rel(p.Dir), Kind: p.Kind, Files: files(p), Members: len(p.Members)})
		for _, m := range p.Manifests {
			// A file's view lists dependencies only when it is the manifest.
			if !s.scope.isFile() || m.Path == s.scope.path {
				s.readDependencies(m)
			}
		}
	}
	for _, file := range s.files {
		name := filepath.Base(file.Path)
		if !aside(s.snap.Rel(file.Path)) && (strings.HasPrefix(name, "requirements") && filepath.Ext(name) == ".txt" ||
			slices.Contains([]string{"setup.py", "Pipfile", "Gemfile", "build.gradle", "build.gradle.kts"}, name)) {
			s.cannotRead(file.Path, "dependencies are not read from such a file")
		}
	}
	slices.SortStableFunc(s.found.Unread, func(a, b unread) int { return compareAside(a.Path, b.Path) })
}

const longestCause = 160

func (s *survey) cannotRead(path, cause string) {
	s.found.Incomplete("some declarations could not be read; open the files that are named")
	s.found.Unread = append(s.found.Unread, unread{s.snap.Rel(path), text.Clip(cause, longestCause)})
}

func (s *survey) readDependencies(m *manifest.Manifest) {
	for _, cause := range m.Unread {
		// Every module of a Maven project inherits what its top one lacks.
		if !slices.ContainsFunc(s.found.Unread, func(u unread) bool {
			return u.Cause == text.Clip(cause, longestCause) && text.Within(filepath.Dir(s.snap.Resolve(u.Path)), m.Path)
		}) {
			s.cannotRead(m.Path, cause)
		}
	}
	var groups []dependencyGroup
	for _, d := range m.Dependencies {
		if m.Go != nil && d.Category == "runtime" {
			d.Category = "direct" // a go.mod does not set apart what only tests need
		}
		i := slices.IndexFunc(groups, func(g dependencyGroup) bool { return g.Category == d.Category })
		if i < 0 {
			i, groups = len(groups), append(groups, dependencyGroup{Manifest: s.snap.Rel(m.Path), Category: d.Category})
		}
		// One package may be listed for several platforms.
		if g := &groups[i]; !slices.ContainsFunc(g.Packages, func(known dependency) bool { return known.Name == d.Name }) {
			g.Packages, g.Total = append(g.Packages, dependency{d.Name, d.Version}), g.Total+1
		}
	}
	minor := func(g dependencyGroup) bool { return g.Category != "runtime" && g.Category != "direct" }
	slices.SortStableFunc(groups, func(a, b dependencyGroup) int { return compareBools(minor(a), minor(b)) })
	s.found.Dependencies = append(s.found.Dependencies, groups...)
}

// dependsOn reports whether a's manifests ask for b, by folder or by name.
func dependsOn(a, b monorepo.Project) bool {
	return a.Family == b.Family && a.Dir != b.Dir && slices.ContainsFunc(a.Manifests, func(m *manifest.Manifest) bool {
		return slices.ContainsFunc(m.Dependencies, func(d manifest.Dependency) bool {
			return d.Category != "workspace" && (d.Dir == b.Dir || d.Dir == "" && (d.Name == b.Name || d.Name == b.Manifests[0].Group+":"+b.Name))
		})
	})
}
