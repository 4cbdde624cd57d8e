package golang

// An import path such as "example.com/m/sub" is resolved in these steps:
//
//  1. The nearest go.mod, with its go.work, gives the modules that the file can import, each with its folder.
//  2. The longest start of the path that is one of those modules gives the package's folder.
//  3. If no package is there, the standard library's own source and the vendor folder are tried.
//
// Without a go.mod, the end of the path is matched against the workspace's folders, as a guess.

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/index/imports"
	"lspmux/internal/memo"
	"lspmux/internal/text"
	"lspmux/monorepo/manifest"
)

type importFinder struct {
	files *imports.Lookup

	scopes        memo.Map[string, *moduleScope]   // by the module's folder
	packages      memo.Map[string, imports.Target] // by folder
	withoutModule memo.Map[string, imports.Target] // by specifier
}

var (
	_ imports.PackageFinder = (*importFinder)(nil)
	_ imports.ProblemFinder = (*importFinder)(nil)
)

func newImportFinder(files *imports.Lookup) imports.Finder { return &importFinder{files: files} }

// moduleScope is what the files of one module can import.
type moduleScope struct {
	// modules maps a module path to its folder, or to "" if it is downloaded.
	modules map[string]string
	// searchDirs hold packages by their whole path: the standard library, if this module is part of it, and vendor.
	searchDirs []string
	answers    memo.Map[string, imports.Target] // by specifier
}

// Resolve finds the folder of an import path, by the modules that the nearest go.mod and its go.work give. Without a
// go.mod it guesses.
func (f *importFinder) Resolve(from, specifier string) imports.Target {
	if text.StartsWithDots(specifier) {
		return f.packageIn(filepath.Join(imports.Dir(from), specifier))
	}
	m := f.files.NearestManifest(imports.Dir(from), goModFile)
	if m == nil || m.Name == "" {
		return f.withoutModule.Get(specifier, func() imports.Target { return f.guessWithoutModule(specifier) })
	}
	scope := f.scopes.Get(m.Dir, func() *moduleScope { return f.scopeOf(m) })
	return scope.answers.Get(specifier, func() imports.Target { return f.resolveIn(scope, specifier) })
}

// OwnPackage returns the Go files of the file's folder, tests too, whatever their package clause.
func (f *importFinder) OwnPackage(file string) []string {
	return f.files.FilesIn(imports.Dir(file), func(name string) bool { return text.Ext(name) == ".go" })
}

func (f *importFinder) Broken(from, _ string, target imports.Target) []manifest.Problem {
	if target.IsSure() {
		return nil
	}
	return f.files.RootProblems(from, family)
}

// scopeOf works out what the files of a module can import: the modules of its go.work, its requirements with their
// replacements, and its vendor folder.
func (f *importFinder) scopeOf(m *manifest.Manifest) *moduleScope {
	root := f.files.RootOf(m)
	var work *manifest.Manifest
	if root.Kind == kindWork {
		path := cmp.Or(f.files.Chosen[family], filepath.Join(root.Dir, goWorkFile))
		work = f.files.Manifests.Cache().LoadAs(path, goWorkFile)
	}
	mainModules := []*manifest.Manifest{m}
	for _, project := range f.files.ProjectsBeside(m) {
		if slices.Contains(root.Members, project.Dir) {
			mainModules = append(mainModules, project)
		}
	}
	scope := &moduleScope{modules: moduleFolders(mainModules, work)}
	for _, dir := range []string{imports.Dir(m.Dir), m.Dir} { // the module "cmd" lies inside "std"
		if std := f.files.Manifests.Load(filepath.Join(dir, goModFile)); std != nil && std.Name == "std" {
			scope.searchDirs = []string{dir}
			break
		}
	}
	scope.searchDirs = append(scope.searchDirs, filepath.Join(cmp.Or(work, m).Dir, "vendor"))
	return scope
}

// moduleFolders returns moduleScope.modules. Each step overrides the one before, as in the go command. work may be nil.
func moduleFolders(mainModules []*manifest.Manifest, work *manifest.Manifest) map[string]string {
	folders := map[string]string{}
	for _, module := range mainModules {
		for _, d := range module.Dependencies {
			if d.Category != "tool" {
				folders[d.Name] = ""
			}
		}
	}
	for _, m := range append(slices.Clip(mainModules), work) {
		if details := manifest.DetailsOf[moduleDetails](m); details != nil {
			maps.Copy(folders, details.replaced)
		}
	}
	for _, module := range mainModules {
		folders[module.Name] = module.Dir
	}
	return folders
}

// moduleOf returns the folder of the module that an import path lies in, and the rest of the path.
// The folder is "" for a module that is downloaded or unknown.
func (s *moduleScope) moduleOf(specifier string) (dir, rest string) {
	for end := len(specifier); end > 0; end = strings.LastIndexByte(specifier[:end], '/') {
		if dir, found := s.modules[specifier[:end]]; found {
			return dir, specifier[end:]
		}
	}
	return "", ""
}

// resolveIn finds the package of an import path: in the module that the path starts with, or else in the standard
// library's source or the vendor folder. A path in one of the workspace's modules that has no package is unresolved,
// and any other is external.
func (f *importFinder) resolveIn(scope *moduleScope, specifier string) imports.Target {
	moduleDir, rest := scope.moduleOf(specifier)
	if moduleDir != "" {
		if target := f.packageIn(filepath.Join(moduleDir, rest)); target.Found() {
			// A go.mod on the way starts another module, which only a requirement would bring in.
			owner := f.files.NearestManifest(target.Dir, goModFile)
			target.Guess = owner != nil && owner.Dir != moduleDir && text.Within(moduleDir, owner.Dir)
			return target
		}
	}
	for _, dir := range scope.searchDirs {
		if target := f.packageIn(filepath.Join(dir, specifier)); target.Found() {
			return target
		}
	}
	if moduleDir != "" && f.files.InWorkspace(moduleDir) {
		return imports.Target{}
	}
	return imports.Outside
}

// guessWithoutModule serves a GOPATH layout, where the root stands for some unknown start of the import path.
func (f *importFinder) guessWithoutModule(specifier string) imports.Target {
	first, _, hasSlash := strings.Cut(specifier, "/")
	startsWithHost := strings.Contains(first, ".")
	if !startsWithHost && !hasSlash {
		return imports.Outside // far more often the standard library than a folder of that name
	}
	for end := specifier; ; {
		for _, folder := range []string{"", "vendor", "src"} {
			if target := f.packageIn(filepath.Join(f.files.Root, folder, end)); target.Found() {
				return target.AsGuess()
			}
		}
		_, shorter, found := strings.Cut(end, "/")
		if !found || !startsWithHost {
			return imports.Outside
		}
		end = shorter
	}
}

// packageIn returns the package in a folder with the files that importers see. It is unresolved if there are none.
func (f *importFinder) packageIn(dir string) imports.Target {
	return f.packages.Get(dir, func() imports.Target {
		files := f.files.FilesIn(dir, isImportedFile)
		if files == nil {
			return imports.Target{}
		}
		return imports.Target{Kind: imports.Package, Dir: dir, Files: files}
	})
}

// isImportedFile reports whether a file of that name is part of its package as importers see it.
func isImportedFile(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name[0] != '_' && name[0] != '.'
}
