// Package imports maps an import, as a file writes it, to the workspace's files.
// It follows each language's rules for finding modules and stops there: it never
// looks at the names that a module declares or re-exports, and runs no tool.
package imports

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/memo"
	"lspmux/internal/text"
	"lspmux/monorepo"
)

// Kind says what an import leads to.
type Kind uint8

const (
	// Unresolved should be in the workspace and is not, or is computed at run time.
	Unresolved Kind = iota
	// External lies outside the workspace's files: the standard library, a
	// dependency, or an ignored file.
	External
	// File is one module. A Python module with a stub has two files, source first.
	File
	// Package is a set of files that share their names: a Go package without its
	// tests, or a Java, Kotlin or PHP package. Python's namespace packages have
	// only a Dir.
	Package
)

func (k Kind) String() string { return [...]string{"unresolved", "external", "file", "package"}[k] }

// Target is where an import leads. Its slices are shared and must not be changed.
type Target struct {
	Kind Kind
	// Guess is set when only a likeness of paths points here, not the language's rules.
	Guess bool
	Files []string
	Dir   string // of a Go or Python package
	// Rest is the end of the specifier that names something inside Files: [C m] of
	// Java's "a.b.C.m", or [inline Item] of Rust's "crate::a::inline::Item".
	Rest []string
}

// Found reports whether the import leads into the workspace.
func (t Target) Found() bool { return t.Kind >= File }

// Workspace is what a Resolver works from. Paths are absolute real paths.
type Workspace struct {
	Root string
	// Files are all that an import may lead to. Manifests need not be among them.
	Files []string
	// Manifests may be nil.
	Manifests *monorepo.Manifests
	// GoWork is as in monorepo.RootRule.
	GoWork string
	// Read returns a file's text. It is called for Rust files, for some Ruby
	// files, and in place of DeclaredPackage if that is nil.
	Read func(path string) ([]byte, error)
	// DeclaredPackage returns the package or namespace of a Java, Kotlin or PHP file.
	DeclaredPackage func(path string) string
}

// Resolver remembers its answers, and is safe for concurrent use. Make a new one
// when the list of files, a manifest, a declared package or a Rust "mod" changes;
// that is cheap, as each language's tables are built on first use.
type Resolver struct {
	ws      Workspace
	indexOf map[string]int32 // into ws.Files
	byDir   func() map[string][]string
	byName  func() map[string][]string

	answers       memo.Map[question, Target]
	goScopes      memo.Map[string, *goScope]
	goPackages    memo.Map[string, Target]
	pythonScopes  memo.Map[string, *pythonScope]
	pythonMembers memo.Map[string, []string]
	pythonTree    func() pythonTree
	nodeScopes    memo.Map[nodePlace, *nodeScope]
	nodeMembers   memo.Map[string, map[string]*manifest.Manifest]
	nodeFiles     memo.Map[string, *nodeScope]
	rustPackages  memo.Map[string, *rustPackage]
	rustOrphans   memo.Map[string, *rustModule]
	clauses       memo.Map[string, string]
	namespaces    memo.Map[*naming, map[string][]string]
	databases     memo.Map[string, *manifest.Manifest]
	manifests     memo.Map[[2]string, *manifest.Manifest]
}

// question is an import within the widest scope in which its answer is the same.
type question struct {
	scope     any
	specifier string
}

// New returns a resolver. It keeps ws.Files, which must not change afterwards.
func New(ws Workspace) *Resolver {
	if ws.Manifests == nil {
		ws.Manifests = new(monorepo.Manifests)
	}
	r := &Resolver{ws: ws, indexOf: make(map[string]int32, len(ws.Files))}
	for i, file := range ws.Files {
		r.indexOf[file] = int32(i)
	}
	// Where names ignore letter case and the composition of accents, imports find these too.
	for i, file := range ws.Files {
		if usual := usualName(file); usual != file && !r.has(usual) {
			r.indexOf[usual] = int32(i)
		}
	}
	r.byDir = sync.OnceValue(func() map[string][]string {
		return groupBy(ws.Files, func(file string) string { return text.Composed(dirOf(file)) })
	})
	r.byName = sync.OnceValue(func() map[string][]string {
		return groupBy(ws.Files, func(file string) string { return usualName(filepath.Base(file)) })
	})
	r.pythonTree = sync.OnceValue(r.readPythonTree)
	return r
}

// Resolve returns where an import in the file from leads. The specifier is as
// written, without its quotes:
//
//	go          net/http
//	python      a.b   ..a   .        (for "from a import b", also try Join)
//	typescript  ./a.js   @scope/name/sub   #internal
//	rust        crate::a::Item   super::a   name::a;   "mod a;" is self::a
//	java        a.b.C   a.b.C.member   a.b.*
//	c           a/b.h   <a/b.h>
//	ruby        a/b                  (of require or require_relative)
//	php         App\Model   __DIR__ . '/a.php'
//	bash        $(dirname "$0")/a.sh
//
// Inside Rust's "mod m { }", write self::m:: in place of self::, and before super::.
// For any other language the specifier is taken as a path or URL.
func (r *Resolver) Resolve(from, lang, specifier string) Target {
	if specifier == "" {
		return Target{}
	}
	switch language.Family(lang) {
	case "go":
		return r.goImport(from, specifier)
	case "python":
		return r.pythonImport(from, specifier)
	case "typescript":
		return r.nodeImport(from, specifier)
	case "rust":
		return r.rustImport(from, specifier)
	case "java", "kotlin":
		return r.qualified(from, jvm, strings.TrimSuffix(strings.ReplaceAll(specifier, "`", ""), ".*"))
	case "php":
		return r.phpImport(from, specifier)
	case "c":
		return r.cInclude(from, specifier)
	case "ruby":
		return r.rubyRequire(from, specifier)
	case "bash":
		return r.scriptPath(from, specifier)
	case "latex":
		return r.latexInput(from, specifier)
	}
	return r.link(from, specifier)
}

// Join returns the specifier of name inside a module, which may be a module too.
// It returns "" for a language whose modules do not nest.
func Join(lang, specifier, name string) string {
	var joint string
	switch lang {
	case "python", "java", "kotlin":
		joint = "."
	case "rust":
		joint = "::"
	case "php":
		joint = `\`
	default:
		return ""
	}
	return strings.TrimSuffix(specifier, joint) + joint + name
}

// OwnPackage returns the files whose names a file sees without an import, itself
// among them: in Go its folder's, tests too, whatever their package clause; in
// Java, Kotlin and PHP those that declare the same package. Otherwise it is nil.
func (r *Resolver) OwnPackage(file, lang string) []string {
	switch lang {
	case "go":
		return r.filesIn(dirOf(file), func(name string) bool { return text.Ext(name) == ".go" })
	case "java", "kotlin":
		return r.packages(jvm)[r.declaredPackage(file)]
	case "php":
		return r.packages(php)[r.declaredPackage(file)]
	}
	return nil
}

// nearestManifest returns the manifest of that name in dir or the nearest folder above.
func (r *Resolver) nearestManifest(dir, name string) *manifest.Manifest {
	return r.manifests.Get([2]string{dir, name}, func() *manifest.Manifest {
		if m := r.ws.Manifests.Load(filepath.Join(dir, name)); m != nil || r.isTop(dir) {
			return m
		}
		return r.nearestManifest(dirOf(dir), name)
	})
}

// rootOf returns the workspace that a manifest's project belongs to.
func (r *Resolver) rootOf(m *manifest.Manifest) monorepo.Root {
	root, _ := r.ws.Manifests.Root(m.Path, monorepo.RootRule{Family: m.Family, Markers: []string{filepath.Base(m.Path)}, GoWork: r.ws.GoWork})
	return root
}

// projectsBeside returns the manifests like m of its workspace's top and members.
func (r *Resolver) projectsBeside(m *manifest.Manifest) []*manifest.Manifest {
	var projects []*manifest.Manifest
	root := r.rootOf(m)
	for _, dir := range slices.Concat([]string{root.Dir}, root.Members) {
		if project := r.ws.Manifests.Load(filepath.Join(dir, filepath.Base(m.Path))); project != nil && project.Problem == nil {
			projects = append(projects, project)
		}
	}
	return projects
}

func (r *Resolver) read(path string) []byte {
	content, _ := r.ws.Read(path) // an unreadable file declares nothing
	return text.LoneCRsAsLF(text.TrimBOM(content))
}
