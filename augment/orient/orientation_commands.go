package orient

import (
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/text"
	"lspmux/monorepo"
)

type testCommand struct {
	Command string `json:"command"`
	Dir     string `json:"dir"`
	// Runs is the declared script. Without it, the command is the convention of the tool.
	Runs string `json:"runs,omitempty"`
}

func (s *survey) findTestCommands() {
	add := func(dir, command, runs string) {
		if command != "" {
			s.found.TestCommands = append(s.found.TestCommands, testCommand{command, s.snap.Rel(dir), text.Clip(runs, 60)})
		}
	}
	python := false
	for _, p := range s.projects {
		for _, m := range p.Manifests {
			for _, name := range slices.Sorted(maps.Keys(m.Scripts)) {
				// The name becomes part of a command, so it must be a plain word.
				plain := !strings.ContainsFunc(name, func(r rune) bool { return !text.IsWord(r) && !strings.ContainsRune(":-.", r) || r == '$' })
				if script := m.Scripts[name]; plain && (name == "test" || strings.HasPrefix(name, "test:") || strings.HasPrefix(name, "test-")) &&
					!strings.Contains(script, "no test specified") {
					add(p.Dir, s.scriptRunner(m)+" run "+name, script)
				}
			}
		}
		// A workspace's command covers its members.
		if !slices.ContainsFunc(s.projects, func(w monorepo.Project) bool {
			return w.Kind == p.Kind && w.Dir != p.Dir && slices.Contains(w.Members, p.Dir)
		}) {
			add(p.Dir, s.conventionalTest(p), "")
		}
		python = python || p.Family == "python"
	}
	if !python {
		add(s.scope.dir, s.pythonTest(s.scope.dir, nil), "")
	}
	if makefile := filepath.Join(s.scope.dir, "Makefile"); s.listed[makefile] {
		if source, _ := s.view.Text(makefile); regexp.MustCompile(`(?m)^test\s*:([^=]|$)`).MatchString(text.Plain(string(source))) {
			s.found.TestCommands = slices.Insert(s.found.TestCommands, 0, testCommand{Command: "make test", Dir: s.snap.Rel(s.scope.dir)})
		}
	}
}

// scriptRunner names the package manager that the nearest declaration or lock file points to.
func (s *survey) scriptRunner(m *manifest.Manifest) string {
	if m.Kind == manifest.KindComposer {
		return "composer"
	}
	signs := [][]string{{"pnpm", "pnpm-lock.yaml", "pnpm-workspace.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock", "bun.lockb"}, {"npm", "package-lock.json"}}
	for _, dir := range slices.Backward(foldersDown(s.snap.Root(), m.Dir)) {
		declared := ""
		if path := filepath.Join(dir, "package.json"); s.listed[path] {
			source, _ := s.view.Text(path)
			declared, _, _ = strings.Cut(gjson.GetBytes(pretty.Spec(text.TrimBOM(source)), "packageManager").Str, "@")
		}
		for _, sign := range signs {
			if declared == sign[0] || declared == "" && slices.ContainsFunc(sign[1:], func(name string) bool { return text.Exists(filepath.Join(dir, name)) }) {
				return sign[0]
			}
		}
	}
	return "npm"
}

// testsIn returns the files below dir that are named like tests and have an extension.
func (s *survey) testsIn(dir, extension string) []string {
	var tests []string
	for path := range s.listed {
		if strings.HasSuffix(strings.ToLower(path), extension) && text.Within(dir, path) && language.Tested(filepath.Base(path)) != "" {
			tests = append(tests, path)
		}
	}
	slices.Sort(tests)
	return tests
}

func (s *survey) conventionalTest(p monorepo.Project) string {
	has := func(kind manifest.Kind) bool {
		return slices.ContainsFunc(p.Manifests, func(m *manifest.Manifest) bool { return m.Kind == kind && m.Problem == nil })
	}
	switch {
	case has(manifest.KindGoModule) && len(s.testsIn(p.Dir, "_test.go")) > 0:
		return "go test ./..."
	case has(manifest.KindCargo) && len(p.Members) > 0:
		return "cargo test --workspace"
	case has(manifest.KindCargo):
		return "cargo test"
	case has(manifest.KindMaven):
		return "mvn test"
	case has(manifest.KindGradle) && s.listed[filepath.Join(p.Dir, "gradlew")]:
		return "./gradlew test"
	case has(manifest.KindGradle):
		return "gradle test"
	case has(manifest.KindBundler) && len(s.testsIn(p.Dir, "_spec.rb")) > 0:
		return "bundle exec rspec"
	case p.Family == "python":
		return s.pythonTest(p.Dir, p.Manifests)
	}
	return ""
}

func (s *survey) pythonTest(dir string, manifests []*manifest.Manifest) string {
	tests := s.testsIn(dir, ".py")
	if len(tests) == 0 {
		return ""
	}
	runner := ""
	if text.Exists(filepath.Join(dir, "uv.lock")) {
		runner = "uv run "
	} else if text.Exists(filepath.Join(dir, "poetry.lock")) {
		runner = "poetry run "
	}
	declared := slices.ContainsFunc(manifests, func(m *manifest.Manifest) bool {
		return m.Python != nil && slices.Contains(m.Python.Tools, "pytest") || slices.ContainsFunc(m.Dependencies, func(d manifest.Dependency) bool { return d.Name == "pytest" })
	})
	// Discovery finds only test*.py, at the top or in a package, and pytest runs unittest's tests too.
	unittests := s.view.Mentions("unittest")
	if declared || slices.ContainsFunc(tests, func(path string) bool {
		_, uses := slices.BinarySearch(unittests, path)
		return !uses || !strings.HasPrefix(filepath.Base(path), "test") || filepath.Dir(path) != dir && !s.listed[filepath.Join(filepath.Dir(path), "__init__.py")]
	}) {
		return runner + "pytest"
	}
	return runner + "python -m unittest"
}
