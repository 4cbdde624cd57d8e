package orient

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lspmux/internal/index/facts"
	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

type entryPoint struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitempty"`
	// Target is a path in the workspace, or Python's module:function.
	Target string `json:"target"`
	// Absent is set for a declared file that is not there, as before a build.
	Absent bool `json:"absent,omitempty"`

	aside bool
}

func (s *survey) findEntryPoints() {
	var points []entryPoint
	add := func(e entryPoint) {
		if !slices.ContainsFunc(points, func(known entryPoint) bool {
			return known.Target == e.Target && (e.Kind != "bin" || known.Name == e.Name)
		}) {
			points = append(points, e)
		}
	}
	for _, p := range s.projects {
		for _, m := range p.Manifests {
			for _, declared := range slices.Concat(m.EntryPoints, s.impliedTargets(m)) {
				e, path := entryPoint{Kind: declared.Kind, Name: declared.Name, Target: declared.Target, aside: aside(s.snap.Rel(m.Path))}, m.Path
				if m.Python == nil {
					path = filepath.Join(m.Dir, declared.Target)
					stems, _ := fs.Glob(os.DirFS(filepath.Dir(path)), filepath.Base(path)+".*") // Node adds the extension
					e.Target, e.Absent = s.snap.Rel(path), !text.Exists(path) && len(stems) == 0 && !strings.Contains(declared.Target, "*")
				}
				if text.Within(s.snap.Root(), path) && (text.Within(s.scope.path, path) || text.Within(s.scope.path, m.Path)) {
					add(e)
				}
			}
		}
	}
	for _, path := range s.programs() {
		add(entryPoint{Kind: "program", Target: s.snap.Rel(path), aside: aside(s.snap.Rel(path))})
	}
	order := []string{"bin", "script", "lib", "main", "program", "export"}
	slices.SortStableFunc(points, func(a, b entryPoint) int {
		return cmp.Or(compareBools(a.aside, b.aside), slices.Index(order, a.Kind)-slices.Index(order, b.Kind))
	})
	s.found.EntryPoints = points
}

// impliedTargets returns those that Cargo finds by their place.
func (s *survey) impliedTargets(m *manifest.Manifest) []manifest.EntryPoint {
	if m.Crate == nil || m.Name == "" {
		return nil
	}
	return slices.DeleteFunc([]manifest.EntryPoint{{Kind: "bin", Name: m.Name, Target: "src/main.rs"}, {Kind: "lib", Name: m.Crate.Library, Target: "src/lib.rs"}},
		func(e manifest.EntryPoint) bool {
			return !s.listed[filepath.Join(m.Dir, e.Target)] || slices.ContainsFunc(m.EntryPoints, func(own manifest.EntryPoint) bool {
				return filepath.Clean(own.Target) == e.Target
			})
		})
}

// programs returns the files in scope that can be run, those nearest the top first.
func (s *survey) programs() []string {
	guard := regexp.MustCompile(`(?m)^if\s+__name__\s*==\s*["']__main__["']`)
	mains, guarded := s.view.Declaring("main"), s.view.Mentions("__main__")
	var paths []string
	for _, file := range s.files {
		rel := s.snap.Rel(file.Path)
		if !language.IsCode(file.Language) || language.IsTestSupport(rel) || language.IsDerived(rel, nil) {
			continue
		}
		_, hasMain := slices.BinarySearch(mains, file.Path)
		_, hasGuard := slices.BinarySearch(guarded, file.Path)
		if hasGuard = hasGuard && file.Language == "python"; hasGuard {
			source, _ := s.view.Text(file.Path) // the view records a failure
			hasGuard = guard.MatchString(text.Plain(string(source)))
		}
		if hasGuard || filepath.Base(rel) == "__main__.py" || hasMain && s.declaresMain(file) || isScript(file) {
			paths = append(paths, file.Path)
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int {
		return cmp.Or(compareBools(!strings.Contains(s.snap.Rel(a), "main"), !strings.Contains(s.snap.Rel(b), "main")), strings.Count(a, "/")-strings.Count(b, "/"))
	})
	return paths
}

// isScript takes a shebang as the sign, in the languages that have no main function.
func isScript(file workspace.File) bool {
	return slices.Contains([]string{"bash", "ruby", "javascript", "typescript", "php", "lua", "r"}, file.Language) &&
		strings.HasPrefix(string(text.TrimBOM(workspace.FileHead(file.Path, len(text.BOM+"#!")))), "#!")
}

func (s *survey) declaresMain(file workspace.File) bool {
	if !slices.Contains([]string{"go", "rust", "c", "cpp", "java", "kotlin"}, file.Language) {
		return false
	}
	// In a crate, any other main is a build script or a module's function.
	if rel := "/" + s.snap.Rel(file.Path); strings.HasSuffix(rel, "/build.rs") ||
		file.Language == "rust" && strings.Contains(rel, "/src/") && !strings.HasSuffix(rel, "/src/main.rs") && !strings.Contains(rel, "/src/bin/") {
		return false
	}
	f := s.view.Facts(file.Path)
	return f != nil && (file.Language != "go" || f.Package == "main" && !strings.Contains(f.Constraint, "ignore")) &&
		slices.ContainsFunc(f.Symbols, func(d facts.Symbol) bool {
			return d.Name == "main" && d.Kind == facts.Function && d.Flags&facts.Bodiless == 0 && (file.Language == "java" || isTopLevel(&d))
		})
}
