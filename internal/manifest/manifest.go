// Package manifest reads what one manifest file declares, for each kind of build
// tool. It runs no project code, and leaves how manifests bear on each other to
// package monorepo. Paths are absolute.
package manifest

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"lspmux/internal/memo"
)

// Kind names the tool that a manifest is written for.
type Kind string

// The kinds of manifest.
const (
	KindPnpm            Kind = "pnpm"
	KindRush            Kind = "rush"
	KindNx              Kind = "nx"
	KindLerna           Kind = "lerna"
	KindNpm             Kind = "npm"
	KindTSConfig        Kind = "tsconfig"
	KindGoWork          Kind = "go.work"
	KindGoModule        Kind = "go.mod"
	KindCargo           Kind = "cargo"
	KindUv              Kind = "uv"
	KindPython          Kind = "python"
	KindMaven           Kind = "maven"
	KindGradle          Kind = "gradle"
	KindCompileCommands Kind = "compile_commands"
	KindCMake           Kind = "cmake"
	KindComposer        Kind = "composer"
	KindBundler         Kind = "bundler"
)

// Manifest is what one manifest file declares. It is shared, so never changed.
type Manifest struct {
	Path, Dir string
	Kind      Kind
	Family    string // the language family that it bears on; "java" includes Kotlin
	// Problem, if set, says why the file is broken. It then declares nothing.
	Problem *Problem

	Name         string
	Group        string // Maven's; a dependency names the project as GROUP:NAME
	Dependencies []Dependency
	EntryPoints  []EntryPoint
	Scripts      map[string]string // name to shell command
	// Unread says, in a clause each, which of its declarations the fields above lack.
	Unread []string

	// At most one of these is set, by kind.
	Package  *Package
	Go       *GoModule
	Crate    *Crate
	Python   *PythonProject
	Composer *Composer
	Commands *CompileCommands

	Members *Membership // nil unless it declares a workspace
	// Incidental marks a file that sets options and makes no project of its
	// folder, such as a package.json that holds only "type".
	Incidental bool

	// These reach other files while it is parsed.
	loader *Loader
	read   Reader
}

// Dependency is a package that a manifest asks for.
type Dependency struct {
	Name, Version string
	// Category is "runtime", "dev", "peer", "optional", "build", "indirect",
	// "tool", "workspace", or "optional:NAME" or "group:NAME" for a named set.
	Category string
	Dir      string // set for a dependency on a folder
}

// EntryPoint is a way into a project.
type EntryPoint struct {
	Kind   string // "main", "bin", "export", "lib" or "script"
	Name   string
	Target string // as written: a path relative to the manifest, or Python's "module:function"
}

// Problem is a manifest that cannot be read or understood.
type Problem struct {
	Path  string
	Cause string
}

func (p Problem) Error() string {
	return fmt.Sprintf("%s is ignored until it is fixed: %s", p.Path, p.Cause)
}

// format is one name of manifest file.
type format struct {
	name   string
	kind   Kind
	family string
	parse  func(m *Manifest, data []byte) error
}

// formats are in order of precedence among the manifests of one folder.
var formats = []format{
	{"pnpm-workspace.yaml", KindPnpm, "typescript", parsePnpm},
	{"rush.json", KindRush, "typescript", parseRush},
	{"nx.json", KindNx, "typescript", parseNx},
	{"lerna.json", KindLerna, "typescript", parseLerna},
	{"package.json", KindNpm, "typescript", parsePackage},
	{"project.json", KindNx, "typescript", parseNxProject},
	{"tsconfig.json", KindTSConfig, "typescript", parseTSProject},
	{"jsconfig.json", KindTSConfig, "typescript", parseTSProject},
	{"go.work", KindGoWork, "go", parseGoWork},
	{"go.mod", KindGoModule, "go", parseGoMod},
	{"Cargo.toml", KindCargo, "rust", parseCargo},
	{"pyproject.toml", KindPython, "python", parsePyproject},
	{"setup.py", KindPython, "python", nil},
	{"pom.xml", KindMaven, "java", parsePom},
	{"settings.gradle", KindGradle, "java", parseGradleSettings},
	{"settings.gradle.kts", KindGradle, "java", parseGradleSettings},
	{"build.gradle", KindGradle, "java", nil},
	{"build.gradle.kts", KindGradle, "java", nil},
	{"compile_commands.json", KindCompileCommands, "c", parseCompileCommands},
	{"CMakeLists.txt", KindCMake, "c", parseCMake},
	{"composer.json", KindComposer, "php", parseComposer},
	{"Gemfile", KindBundler, "ruby", nil},
}

func formatOf(path string) *format {
	name := filepath.Base(path)
	for i := range formats {
		if formats[i].name == name {
			return &formats[i]
		}
	}
	return nil
}

// HasName reports whether path has the name of a manifest.
func HasName(path string) bool { return formatOf(path) != nil }

// Family returns the language family that a file of that name bears on, or "".
func Family(path string) string {
	if f := formatOf(path); f != nil {
		return f.family
	}
	return ""
}

// Names returns the names of one family's manifests, or with "" of all, by precedence.
func Names(family string) (names []string) {
	for _, f := range formats {
		if family == "" || f.family == family {
			names = append(names, f.name)
		}
	}
	return names
}

// A Reader returns a file's text, or fs.ErrNotExist.
type Reader func(path string) ([]byte, error)

// Loader reads manifests, and remembers the files that many of them inherit from.
// Its zero value is ready, and it is safe for concurrent use.
type Loader struct{ parents memo.Map[string, *pom] }

// Load returns the manifest at path, or nil if there is none.
func (l *Loader) Load(path string, read Reader) *Manifest {
	f := formatOf(path)
	if filepath.Ext(path) == ".work" { // GOWORK may name any such file
		f = formatOf("go.work")
	}
	if f == nil {
		return nil
	}
	data, err := read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	blank := Manifest{Path: path, Dir: filepath.Dir(path), Kind: f.kind, Family: f.family}
	m := blank
	if f.parse == nil { // that it exists is all that it says
		return &m
	}
	if err == nil {
		m.loader, m.read = l, read
		err = f.parse(&m, data)
		m.loader, m.read = nil, nil
	}
	if err != nil {
		m = blank
		m.Problem = &Problem{Path: path, Cause: err.Error()}
	}
	return &m
}
