package monorepo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lspmux/internal/testenv"
	"lspmux/internal/text"
	"lspmux/monorepo"
)

var markers = map[string][]string{
	"typescript": {"tsconfig.json", "jsconfig.json", "package.json"},
	"go":         {"go.work", "go.mod"},
	"rust":       {"Cargo.toml"},
	"python":     {"pyproject.toml", "setup.py", "requirements*.txt"},
	"java":       {"pom.xml", "build.gradle", "settings.gradle"},
	"kotlin":     {"build.gradle.kts", "settings.gradle.kts"},
	"c":          {"compile_commands.json", "CMakeLists.txt", "Makefile"},
	"ruby":       {"*.gemspec"},
}

func rels(root string, paths []string) string {
	var all []string
	for _, path := range paths {
		all = append(all, text.Rel(root, path))
	}
	return strings.Join(all, " ")
}

// rootOf describes a file's root as "DIR KIND [MEMBERS]", then any problems.
func rootOf(ms *monorepo.Manifests, top, family, file string) string {
	root, problems := ms.Root(filepath.Join(top, file), monorepo.RootRule{Family: family, Markers: markers[family], Fallback: top})
	got := fmt.Sprintf("%s %s [%s]", text.Rel(top, root.Dir), root.Kind, rels(top, root.Members))
	for _, p := range problems {
		got += " " + text.Rel(top, p.Path) + ": " + p.Cause
	}
	return got
}

// eachSpelling runs a test on a tree as written, and as other editors save it
// in a folder whose name is full of glob characters.
func eachSpelling(t *testing.T, archive string, test func(t *testing.T, top string)) {
	t.Run("plain", func(t *testing.T) { test(t, testenv.Tree(t, archive+"-- .git/HEAD --\n")) })
	t.Run("bom and crlf", func(t *testing.T) {
		top := filepath.Join(testenv.Tree(t, ""), "[id] {é}")
		var saved strings.Builder
		for line := range strings.Lines(archive + "-- .git/HEAD --\n") {
			if strings.HasPrefix(line, "-- ") {
				saved.WriteString("\n" + line + text.BOM)
			} else {
				saved.WriteString(strings.TrimSuffix(line, "\n") + "\r\n")
			}
		}
		testenv.Write(t, top, saved.String())
		test(t, top)
	})
}

func TestRoots(t *testing.T) {
	for _, c := range []struct {
		name, family, tree string
		want               map[string]string
	}{
		{"pnpm", "typescript", `
-- pnpm-workspace.yaml --
packages: ['./packages/*', "apps/**", '!**/fixtures/**', tool/, 'examples/.*/*'] # members
-- package.json --
{"name": "top"}
-- packages/a/package.json --
{"name": "a"}
-- packages/a/esm/package.json --
{"type": "module"}
-- packages/a/demo/package.json --
{"name": "demo"}
-- packages/a/test/tsconfig.json --
-- packages/empty/x.ts --
-- apps/x/web/package.json --
{"name": "web"}
-- apps/x/web/node_modules/dep/package.json --
{"name": "dep"}
-- apps/x/web/fixtures/f/package.json --
{"name": "f"}
-- tool/package.json --
{"name": "tool"}
-- scripts/package.json --
{"type": "module"}
-- examples/.dot/d/package.json --
{"name": "d"}
-- packages/.cache/package.json --
{"name": "cache"}
-- examples/e/package.json --
{"name": "e"}
`, map[string]string{
			"x.ts packages/a/src/x.ts packages/a/esm/x.ts packages/a/demo/x.ts packages/a/test/x.ts scripts/x.ts": ". pnpm [apps/x/web examples/.dot/d packages/a tool]",
			"examples/e/x.ts":            "examples/e npm []",
			"apps/x/web/fixtures/f/x.ts": "apps/x/web/fixtures/f npm []",
		}},
		{"workspaces as a list, nested", "typescript", `
-- package.json --
{"workspaces": ["p/{a,b}",], // comment
}
-- p/a/package.json --
{"name": "a", "workspaces": {"packages": ["inner"]}}
-- p/a/inner/package.json --
{"name": "inner"}
-- p/b/package.json --
{"name": "b", "workspaces": {"nohoist": ["x"]}}
`, map[string]string{"p/a/inner/x.ts p/b/x.js": ". npm [p/a p/a/inner p/b]"}},
		{"npm's globs", "typescript", `
-- package.json --
{"workspaces": ["old"], "workspaces": ["/p/**", "!p/b/**", "p/b/in", "q/!(x|y)", "r/@(a|b)", "!!s/[id]"]}
-- p/b/in/package.json --
{}
-- q/a/package.json --
{}
-- q/x/package.json --
{}
-- r/b/package.json --
{}
-- r/c/package.json --
{}
-- s/[id]/package.json --
{}
`, map[string]string{"x.ts": ". npm [p/b/in q/a r/b s/[id]]"}},
		{"pnpm beside workspaces", "typescript", `
-- pnpm-workspace.yaml --
packages: ["!p/b", "p/*"]
-- package.json --
{"workspaces": ["p/b"]}
-- p/a/package.json --
{}
-- p/b/package.json --
{}
`, map[string]string{"x.ts": ". pnpm [p/a]"}},
		{"a crate beside its workspace", "rust", `
-- top/Cargo.toml --
workspace = {members = ["../a", "c/*", "old", "old/*"], exclude = ["old"], metadata.limit = inf}
-- a/Cargo.toml --
package = {name = "a", workspace = "../top"}
dev_dependencies.h.path = "../top/h"
-- top/h/Cargo.toml --
-- top/c/.hidden/Cargo.toml --
-- top/old/x/Cargo.toml --
`, map[string]string{"a/src/lib.rs": "top cargo [a top/c/.hidden top/h top/old/x]"}},
		{"gradle's other members", "java", `
-- top/settings.gradle --
includeFlat 'beside'
-- top/buildSrc/build.gradle --
-- beside/build.gradle --
`, map[string]string{"top/buildSrc/A.java": "top gradle [beside top/buildSrc]"}},
		{"rush", "typescript", `
-- rush.json --
/** Rush allows comments. */
{"projects": [{"packageName": "a", "projectFolder": "apps/a"}, {"packageName": "b", "projectFolder": "libs/b"}]}
-- apps/a/package.json --
{"name": "a"}
-- libs/b/package.json --
{"name": "b"}
-- libs/out/package.json --
{"name": "out"}
`, map[string]string{"apps/a/x.ts": ". rush [apps/a libs/b]", "libs/out/x.ts": "libs/out npm []"}},
		{"pnpm's other manifests", "typescript", `
-- pnpm-workspace.yaml --
packages: [p/*]
-- p/a/package.json --
{"name": "a"}
-- p/b/package.yaml --
name: b
`, map[string]string{"p/a/x.ts": ". pnpm [p/a p/b] p/b/package.yaml: lspmux reads a package only from a package.json"}},
		{"nx passes over what is ignored", "typescript", `
-- nx.json --
{}
-- .gitignore --
dist
-- .nxignore --
/tools/templates
-- libs/ui/project.json --
{"$schema": "../../node_modules/nx/schemas/project-schema.json"}
-- libs/ui/tsconfig.json --
-- dist/libs/ui/project.json --
{"targets": {}}
-- tools/templates/t/project.json --
{"targets": {}}
`, map[string]string{"libs/ui/x.ts": ". nx [libs/ui]"}},
		{"lerna's default", "typescript", `
-- lerna.json --
{}
-- packages/a/package.json --
{"name": "a"}
`, map[string]string{"packages/a/x.ts": ". lerna [packages/a]"}},
		{"nx", "typescript", `
-- nx.json --
{}
-- package.json --
{"name": "top"}
-- libs/ui/project.json --
{"name": "ui", "projectType": "library"}
-- libs/ui/tsconfig.json --
{"references": [{"path": "./tsconfig.lib.json"}]}
-- libs/ui/tsconfig.lib.json --
{}
`, map[string]string{"libs/ui/src/x.ts": ". nx [libs/ui]"}},
		{"references", "typescript", `
-- tsconfig.json --
{"files": [], "references": [{"path": "app"}]}
-- app/tsconfig.json --
{"references": [{"path": "../lib/tsconfig.json"}, {"path": ".."}]}
-- lib/package.json --
{"name": "lib"}
-- lib/tsconfig.json --
{}
`, map[string]string{"lib/x.ts app/x.ts": ". tsconfig [app lib]"}},
		{"go.work", "go", `
-- go.work --
go 1.22
use (
	./a
	./gone
)
-- a/go.mod --
module a
-- a/testdata/go.mod --
-- b/go.mod --
module b
-- pnpm-workspace.yaml --
packages: [b]
`, map[string]string{"a/p/x.go x.go": ". go.work [a]", "b/x.go": "b go.mod []", "a/testdata/x.go": "a/testdata go.mod []"}},
		{"cargo", "rust", `
-- Cargo.toml --
[workspace]
members = ["crates/*", "old/kept"]
exclude = ["crates/out", "old"]
-- crates/a/Cargo.toml --
[package]
name = "a"
[target.'cfg(unix)'.dependencies]
h = { path = "../../helper" }
out = { path = "../out" }
-- crates/a/fuzz/Cargo.toml --
[workspace]
-- crates/out/Cargo.toml --
-- old/kept/Cargo.toml --
-- helper/Cargo.toml --
dev-dependencies.a.path = "../crates/a"
`, map[string]string{
			"crates/a/src/lib.rs helper/src/lib.rs old/kept/x.rs": ". cargo [crates/a helper old/kept]",
			"crates/out/src/lib.rs":                               "crates/out cargo []",
			"crates/a/fuzz/x.rs":                                  "crates/a/fuzz cargo []",
		}},
		{"uv", "python", `
-- pyproject.toml --
[tool.uv.workspace]
members = ["libs/*"]
exclude = ["libs/old"]
-- libs/a/pyproject.toml --
-- libs/a/docs/requirements-docs.txt --
-- libs/old/pyproject.toml --
-- job/requirements.txt --
-- job/.venv/pyvenv.cfg --
`, map[string]string{"libs/a/src/a/x.py libs/a/docs/conf.py": ". uv [libs/a]", "libs/old/x.py": "libs/old python []", "job/x.py": "job  []"}},
		{"maven", "java", `
-- pom.xml --
<?xml version="1.0" encoding="ISO-8859-1"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"><modules><module> mid </module><!-- <module>out</module> --></modules></project>
-- mid/pom.xml --
<project><profiles><profile><modules><module>leaf/pom.xml</module></modules></profile></profiles></project>
-- mid/leaf/pom.xml --
<project/>
-- out/pom.xml --
<project/>
`, map[string]string{"mid/leaf/src/A.java": ". maven [mid mid/leaf]", "out/A.java": "out maven []"}},
		{"gradle", "kotlin", `
-- settings.gradle.kts --
maven("https://example.invalid") // include("out")
include(":app",
    ":lib:core", "moved")
project(":moved").projectDir = file("other/place")
-- app/build.gradle.kts --
-- lib/core/build.gradle.kts --
-- other/place/build.gradle.kts --
-- out/build.gradle.kts --
`, map[string]string{"lib/core/A.kt": ". gradle [app lib lib/core other/place]", "out/A.kt": "out gradle []"}},
		{"gradle with computed includes", "java", `
-- settings.gradle --
['a'].each { include "mods:$it" }
-- mods/a/build.gradle --
`, map[string]string{"mods/a/A.java": ". gradle [mods/a]"}},
		{"c", "c", `
-- p/build/compile_commands.json --
[]
-- p/src/Makefile --
-- q/CMakeLists.txt --
-- q/src/CMakeLists.txt --
`, map[string]string{"p/src/x.c p/x.c": "p compile_commands []", "q/src/x.c": "q cmake []"}},
		{"worktrees and the fallback", "ruby", `
-- g/g.gemspec --
-- g/inner/.git --
gitdir: elsewhere
`, map[string]string{"g/lib/x.rb": "g  []", "g/inner/lib/x.rb": "g/inner  []", "loose/x.rb": ".  []"}},
		{"broken", "typescript", `
-- package.json --
{"workspaces": ["p/*"]}
-- p/a/package.json --
{"name": "a"}
-- p/b/package.json --
{
"name" "b"}
`, map[string]string{"p/a/x.ts p/b/x.ts": `. npm [p/a p/b] p/b/package.json: line 2: invalid character '"' after object key`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			eachSpelling(t, c.tree, func(t *testing.T, top string) {
				ms := new(monorepo.Manifests)
				for files, want := range c.want {
					for file := range strings.FieldsSeq(files) {
						if got := rootOf(ms, top, c.family, file); got != want {
							t.Errorf("%s: got %q, want %q", file, got, want)
						}
					}
				}
			})
		})
	}
}

func TestNearestKeepsTheMembers(t *testing.T) {
	top := testenv.Tree(t, "-- package.json --\n{\"workspaces\": [\"a\"]}\n-- a/package.json --\n{}\n-- a/t/tsconfig.json --\n")
	file := filepath.Join(top, "a/t/x.ts")
	root, _ := new(monorepo.Manifests).Root(file, monorepo.RootRule{Family: "typescript", Markers: markers["typescript"], Nearest: true})
	if got := rels(top, append([]string{root.Dir}, root.Members...)); got != "a/t a" {
		t.Errorf("root and members are %q", got)
	}
}

func TestInvalidate(t *testing.T) {
	top := testenv.Tree(t, "-- Cargo.toml --\nworkspace.members = ['c/*']\n-- c/a/Cargo.toml --\n-- spare/Cargo.toml --\n")
	ms := new(monorepo.Manifests)
	expect := func(changed string, matters bool, family, want string) {
		t.Helper()
		if got := ms.Invalidate(filepath.Join(top, changed)); got != matters {
			t.Errorf("Invalidate(%s) = %v", changed, got)
		}
		if got := rootOf(ms, top, family, "c/a/x"); !strings.HasPrefix(got, want) {
			t.Errorf("after %s: got %q, want %q", changed, got, want)
		}
	}
	move := func(from, to string) {
		if err := os.Rename(filepath.Join(top, from), filepath.Join(top, to)); err != nil {
			t.Fatal(err)
		}
	}
	expect("c/a/x.rs", false, "rust", ". cargo [c/a]")
	move("spare", "c/b")
	expect("c/b", true, "rust", ". cargo [c/a c/b]")
	move("c/b", "spare")
	expect("c/b", true, "rust", ". cargo [c/a]")
	testenv.Write(t, top, "-- Cargo.toml --\n\n[workspace\n")
	expect("Cargo.toml", true, "rust", "c/a cargo [] Cargo.toml: line 2: ")
	expect("c", false, "ruby", ".  []")
	testenv.Write(t, top, "-- c/c.gemspec --\n")
	expect("c/c.gemspec", true, "ruby", "c  []")
}

func TestGOWORK(t *testing.T) {
	top := testenv.Tree(t, `
-- go.work --
use ./a
-- all.work --
use (
	./a
	./b
)
-- ci/go.work --
use ../b
-- a/go.mod --
module a
-- b/go.mod --
module b
`)
	ms := new(monorepo.Manifests)
	for goWork, want := range map[string]string{
		"":                  ". [a] 0, b [] 0, ",
		"off":               "a [] 0, b [] 0, ",
		top + "/all.work":   ". [a b] 0, . [a b] 0, ",
		top + "/ci/go.work": "a [] 0, b [b] 0, ",
		top + "/gone.work":  "a [] 1, b [] 1, ",
		"go.work":           "a [] 1, b [] 1, ",
	} {
		var got string
		for _, file := range []string{"a/x.go", "b/x.go"} {
			root, problems := ms.Root(filepath.Join(top, file), monorepo.RootRule{Family: "go", Markers: markers["go"], GoWork: goWork})
			got += fmt.Sprintf("%s [%s] %d, ", text.Rel(top, root.Dir), rels(top, root.Members), len(problems))
		}
		if got != want {
			t.Errorf("GOWORK=%s: got %q, want %q", goWork, got, want)
		}
	}
}
