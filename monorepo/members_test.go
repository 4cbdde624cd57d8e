package monorepo_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"lspmux/internal/manifest"
	"lspmux/internal/testenv"
	"lspmux/monorepo"
)

// declared returns the manifest at a path below top, and the members of its project.
func declared(t *testing.T, top, name string) (*manifest.Manifest, string) {
	t.Helper()
	path := filepath.Join(top, name)
	projects, problems := new(monorepo.Manifests).Projects([]string{path})
	for _, p := range projects {
		if p.Dir == filepath.Dir(path) && len(problems) == 0 {
			return p.Manifests[0], rels(top, p.Members)
		}
	}
	t.Fatalf("%s makes no project: %v", name, problems)
	return nil, ""
}

// The members are those that npm 10, pnpm 10, Yarn 1.22, Yarn 4.18 and Bun 1.4 list.
func TestEachManagersGlobs(t *testing.T) {
	const packages = "-- p/1/package.json --\n{}\n-- p/a/package.json --\n{}\n-- p/ab/package.json --\n{}\n-- p/b/package.json --\n{}\n-- p/b/in/package.json --\n{}\n"
	signs := map[string][][2]string{ // a member of package.json, or files beside it
		"npm":   {{"", ""}, {"", "-- package-lock.json --\n-- yarn.lock --\n"}, {`"packageManager": "npm@10.8.2",`, "-- bun.lock --\n"}},
		"yarn1": {{`"packageManager": "yarn@1.22.22",`, ""}, {"", "-- yarn.lock --\n# yarn lockfile v1\n"}},
		"berry": {{`"packageManager": "yarn@4.18.1",`, ""}, {"", "-- .yarnrc.yml --\n"}, {"", "-- yarn.lock --\n\n__metadata:\n"}},
		"bun":   {{`"packageManager": "bun@1.4.4",`, ""}, {"", "-- bun.lock --\n"}},
		"pnpm":  {{"", "-- pnpm-workspace.yaml --\npackages: [GLOBS]\n"}},
	}
	const all = "npm yarn1 berry bun pnpm"
	for globs, wants := range map[string]map[string]string{
		`"!p/b", "p/*"`:               {"npm berry bun pnpm": "p/1 p/a p/ab", "yarn1": "p/1 p/a p/ab p/b"},
		`"p/**", "!p/b"`:              {"npm bun pnpm": "p/1 p/a p/ab p/b/in", "berry": "p/1 p/a p/ab"},
		`"p/**", "!p/b/**", "p/b/in"`: {"npm yarn1": "p/1 p/a p/ab p/b p/b/in", "bun": "p/1 p/a p/ab p/b/in", "berry pnpm": "p/1 p/a p/ab"},
		`"p/*", "!/p/a", "!./p/b/"`:   {"npm": "p/1 p/ab", "berry bun pnpm": "p/1 p/a p/ab"},
		`"p/+(a|b)"`:                  {all: "p/a p/ab p/b"},
		`"p/*(a|b)"`:                  {all: "p/a p/ab p/b"},
		`"p/(a|b)"`:                   {"berry pnpm": "p/a p/b"},
		`"p/{1..2}"`:                  {all: "p/1"},
		`"p/[!a]"`:                    {all: "p/1 p/b"},
		`"p/!(a)", "p/a"`:             {"npm yarn1 berry bun": "p/1 p/a p/ab p/b"},
	} {
		for managers, want := range wants {
			for manager := range strings.FieldsSeq(managers) {
				for _, sign := range signs[manager] {
					tree := packages + "-- package.json --\n{" + sign[0] + `"workspaces": [GLOBS]}` + "\n" + sign[1]
					if _, got := declared(t, testenv.Tree(t, strings.ReplaceAll(tree, "GLOBS", globs)), "package.json"); got != want {
						t.Errorf("%s, known by %q, with %s: got %q, want %q", manager, sign, globs, got, want)
					}
				}
			}
		}
	}
}

func TestGradleSettings(t *testing.T) {
	const builds = "-- .gitignore --\nout\n-- out/build.gradle --\n-- a/build.gradle --\n-- a/b/build.gradle --\n-- c/build.gradle --\n-- c/b/build.gradle --\n"
	const guess = ". a a/b c c/b: "
	for script, want := range map[string]string{
		`include 'a:b'`: "a a/b: ",
		"include(\n\":a\", // include(\"c\")\n\":c\",\n)":                        "a c: ",
		`include(listOf("a")); println "include 'c'"`:                            "a: ",
		"include 'a'\nproject(':a').projectDir = file('c')\ninclude 'a:b'":       "c c/b: ",
		"include 'a:b'\nproject(':a').projectDir = new File(settingsDir, 'c')":   "a/b c: ",
		"include(\"x\")\nfindProject(\":x\")?.projectDir = file(\"$rootDir/c\")": "c: ",
		"include(\"x\")\nproject(\":x\").projectDir = rootDir.resolve(\"a\")":    "a: ",
		"pluginManagement { includeBuild(file(\"c\")) }\nincludeBuild 'a'":       "a c: ",
		`include 'a', other`:     guess + "it computes an include",
		`include "a", "c:$name"`: guess + "it computes an include",
		`include(":a" + suffix)`: guess + "it computes an include",
		`includeBuild(base)`:     guess + "it computes an included build",
		"include 'b'\nproject(':b').projectDir = new File(base, 'b')":            guess + "it computes a project's folder",
		"include 'b'\nrootProject.children.each { it.projectDir = file('c/b') }": guess + "it computes a project's folder",
		`apply(from = "more.gradle.kts")`:                                        guess + "it applies another script",
	} {
		eachSpelling(t, builds+"-- build.gradle --\n-- settings.gradle --\n"+script+"\n", func(t *testing.T, top string) {
			m, members := declared(t, top, "settings.gradle")
			if got, _, _ := strings.Cut(members+": "+strings.Join(m.Unread, ";"), ", so"); got != want {
				t.Errorf("%s\ngives %q, want %q", script, got, want)
			}
		})
	}
}

func TestMaven(t *testing.T) {
	const tree = `
-- .mvn/maven.config --
# -Dflavour=commented
-T2 -Drevision=2.0
--define=flavour=plain
-- pom.xml --
<project>
  <groupId>g</groupId><artifactId>top</artifactId><version>${revision}</version>
  <properties><flavour>none</flavour><area>libs</area><core>${area}/core</core><junit>5</junit></properties>
  <modules><module>mid</module><module>${flavour}</module></modules>
  <dependencyManagement><dependencies>
    <dependency><groupId>j</groupId><artifactId>unit</artifactId><version>${junit}</version><scope>test</scope></dependency>
  </dependencies></dependencyManagement>
  <dependencies><dependency><groupId>j</groupId><artifactId>unit</artifactId></dependency></dependencies>
  <profiles><profile><id>old</id><properties><area>old</area></properties></profile></profiles>
</project>
-- mid/pom.xml --
<project>
  <parent><groupId>g</groupId><artifactId>top</artifactId><version>${revision}</version></parent>
  <artifactId>mid</artifactId><properties><junit>6</junit></properties>
  <modules><module>../${core}</module></modules>
  <dependencies><dependency><groupId>${project.groupId}</groupId><artifactId>core</artifactId><version>${project.version}</version></dependency></dependencies>
  <profiles><profile><id>db</id><dependencies><dependency><groupId>h</groupId><artifactId>two</artifactId></dependency></dependencies></profile></profiles>
</project>
-- libs/core/pom.xml --
<project><parent><artifactId>top</artifactId><relativePath>../..</relativePath></parent><artifactId>core</artifactId></project>
-- old/core/pom.xml --
<project/>
-- plain/pom.xml --
<project/>
-- none/pom.xml --
<project/>
-- open/pom.xml --
<project>
  <parent><groupId>s</groupId><artifactId>starter</artifactId></parent><artifactId>open</artifactId>
  <properties><loop>${loop}</loop></properties><modules><module>${loop}</module></modules>
  <dependencies><dependency><groupId>s</groupId><artifactId>web</artifactId><version>${env.V}</version></dependency></dependencies>
</project>
-- open/in/pom.xml --
<project/>
-- four/pom.xml --
<project><modelVersion>4.1.0</modelVersion><groupId>f</groupId><artifactId>four</artifactId><packaging>pom</packaging></project>
-- four/a/pom.xml --
<project><modelVersion>4.1.0</modelVersion><parent/><artifactId>a</artifactId><packaging>pom</packaging><subprojects/></project>
-- four/a/b/pom.xml --
<project/>
`
	eachSpelling(t, tree, func(t *testing.T, top string) {
		for dir, want := range map[string]string{
			".":         "g:top [libs/core mid old/core plain] [{j:unit 5 dev }] []",
			"mid":       "g:mid [libs/core old/core] [{g:core 2.0 runtime } {h:two  optional:db } {j:unit 6 dev }] []",
			"libs/core": "g:core [] [{j:unit 5 dev }] []",
			"four":      "f:four [four/a] [] []",
			"four/a":    "f:a [] [] []",
			"open": "s:open [open open/in] [{s:web ${env.V} runtime }] [what it inherits from starter is not read " +
				"the dependency s:web needs ${env.V}, which is set elsewhere " +
				"the module ${loop} is named by a property that is set elsewhere, so every build below it is taken for a member]",
		} {
			m, members := declared(t, top, dir+"/pom.xml")
			if got := fmt.Sprintf("%s:%s [%s] %v %v", m.Group, m.Name, members, m.Dependencies, m.Unread); got != want {
				t.Errorf("%s:\n got %s\nwant %s", dir, got, want)
			}
		}
	})
}
