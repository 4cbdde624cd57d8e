package typescript

// A relative specifier, such as ./a.js, is a path that may lack its extension or name a folder.
// Any other, such as @scope/name/sub or #internal, is tried against these in order:
//
//  1. The import map and the workspace of its deno.json (deno.go), or the "paths" and "baseUrl" of its tsconfig.
//  2. The "imports" of its package.json, if it starts with "#".
//  3. The packages in the workspace (imports_packages.go).
//  4. As a guess, the aliases that bundlers are often given: "@/" and "~".
//  5. SvelteKit's aliases, which start with "$".
//
// What none of them has is external.

import (
	"path/filepath"
	"slices"
	"strings"

	"lspmux/index/imports"
	"lspmux/internal/memo"
	"lspmux/internal/text"
	"lspmux/monorepo/inventory"
	"lspmux/monorepo/manifest"
)

type importFinder struct {
	files *imports.Lookup

	scopeOfFile memo.Map[string, *importScope]
	scopes      memo.Map[scopeKey, *importScope]
	members     memo.Map[string, map[string]*manifest.Manifest] // by the root of a workspace, and then by name
}

var (
	_ imports.ProblemFinder = (*importFinder)(nil)
	_ imports.EntryFinder   = (*importFinder)(nil)
)

func newImportFinder(files *imports.Lookup) imports.Finder { return &importFinder{files: files} }

// scopeKey is a file's nearest package.json and deno.json, and its tsconfig. Each may be nil.
type scopeKey struct {
	own, deno *manifest.Manifest
	config    *tsconfig
}

// importScope is what the files with one scopeKey can import by name.
type importScope struct {
	scopeKey
	members map[string]*manifest.Manifest    // of own's workspace, by name
	answers memo.Map[string, imports.Target] // by specifier
}

// impliedExtensions are tried for a path that is written without one.
var impliedExtensions = []string{".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"}

// sourceExtensions says what a written extension may stand for, in TypeScript's order.
var sourceExtensions = []struct {
	written string
	sources []string
}{
	{".js", []string{".ts", ".tsx", ".d.ts", ".js", ".jsx"}},
	{".jsx", []string{".tsx", ".ts", ".d.ts", ".jsx"}},
	{".mjs", []string{".mts", ".d.mts", ".mjs"}},
	{".cjs", []string{".cts", ".d.cts", ".cjs"}},
}

// Resolve finds the file of a specifier. A relative one is a path; any other is a name that the tsconfig or a package
// gives a meaning. One with a computed part is unresolved.
func (f *importFinder) Resolve(from, specifier string) imports.Target {
	specifier, _, _ = strings.Cut(specifier, "?") // a bundler's query, as in "./a.svg?raw"
	if text.StartsWithDots(specifier) {
		return f.resolveRelative(from, specifier)
	}
	if specifier == "" || strings.Contains(specifier, "${") {
		return imports.Target{}
	}
	scope := f.scopeOf(from)
	return scope.answers.Get(specifier, func() imports.Target { return f.resolveName(scope, specifier) })
}

func (f *importFinder) Broken(from, _ string, target imports.Target) []manifest.Problem {
	if target.IsSure() {
		return nil
	}
	problems := f.files.RootProblems(from, family)
	if config := f.scopeOf(from).config; config != nil {
		return slices.Concat(config.problems, problems)
	}
	return problems
}

// scopeOf returns the manifests that decide what a file's imports mean. Files that have the same ones
// share one scope, and so its answers.
func (f *importFinder) scopeOf(file string) *importScope {
	return f.scopeOfFile.Get(file, func() *importScope {
		script := file
		if isComponent(file) { // a component has the settings of the scripts beside it
			script += ".ts"
		}
		config, _ := tsconfigFor(f.files.Manifests.Cache(), script)
		key := scopeKey{own: f.files.NearestManifest(imports.Dir(file), packageFile), config: config}
		key.deno = f.nearestDeno(imports.Dir(file))
		return f.scopes.Get(key, func() *importScope { return &importScope{scopeKey: key, members: f.packagesBeside(key.own)} })
	})
}

// resolveRelative finds the file of a specifier such as ./a.js, which may lack its extension, name a folder, lie in
// another of the "rootDirs", or be build output that stands for its source.
func (f *importFinder) resolveRelative(from, specifier string) imports.Target {
	path := filepath.Join(imports.Dir(from), specifier)
	if strings.HasSuffix(specifier, "/") || strings.HasSuffix(specifier, ".") {
		return f.asFolder(path)
	}
	config := f.scopeOf(from).config
	if target := f.withSuffixes(config, path); target.Found() {
		return target
	}
	if target := f.inRootDirs(config, path); target.Found() {
		return target
	}
	if m := f.files.NearestManifest(path, packageFile); m != nil {
		if target := f.sourceOfOutput(m, path); target.Found() {
			return target
		}
	}
	return f.files.OnDisk(path)
}

// inRootDirs looks for path in the other folders that "rootDirs" merges with its own. config may be nil.
func (f *importFinder) inRootDirs(config *tsconfig, path string) imports.Target {
	if config == nil {
		return imports.Target{}
	}
	for _, own := range config.rootDirs {
		if !text.Within(own, path) {
			continue
		}
		for _, other := range config.rootDirs {
			if target := f.asFileOrFolder(other + path[len(own):]); target.Found() {
				return target
			}
		}
	}
	return imports.Target{}
}

// withSuffixes is asFileOrFolder under "moduleSuffixes", such as ".ios". config may be nil.
func (f *importFinder) withSuffixes(config *tsconfig, path string) imports.Target {
	if config == nil || len(config.moduleSuffixes) == 0 {
		return f.asFileOrFolder(path)
	}
	for _, stem := range []string{strings.TrimSuffix(path, ".js"), path + imports.Slash + "index"} {
		for _, suffix := range config.moduleSuffixes {
			if target := f.files.File(stem+suffix, impliedExtensions...); target.Found() {
				return target
			}
		}
	}
	return f.asFileOrFolder(path)
}

func (f *importFinder) asFileOrFolder(path string) imports.Target {
	if target := f.asFile(path); target.Found() {
		return target
	}
	return f.asFolder(path)
}

// asFile finds the file that a path means to TypeScript: a.js may be a.ts, and the extension may be left out.
func (f *importFinder) asFile(path string) imports.Target {
	for _, extension := range sourceExtensions {
		if stem, hasIt := strings.CutSuffix(path, extension.written); hasIt {
			if target := f.files.File(stem, extension.sources...); target.Found() {
				return target
			}
		}
	}
	if target := f.files.File(path); target.Found() && filepath.Ext(path) != "" {
		return target
	}
	return f.files.File(path, impliedExtensions...)
}

// asFolder finds the file that importing a folder gives: the main file of its package.json, or else its index.
func (f *importFinder) asFolder(dir string) imports.Target {
	m := f.files.Manifests.Load(dir + imports.Slash + packageFile)
	if details := manifest.DetailsOf[packageDetails](m); details != nil {
		if target := f.bestTarget(m, details.mains); target.Found() {
			return target
		}
	}
	return f.indexIn(dir)
}

func (f *importFinder) indexIn(dir string) imports.Target {
	return f.files.File(dir+imports.Slash+"index", impliedExtensions...)
}

// resolveName finds a specifier that is not relative. It tries the tsconfig's "paths" and "baseUrl", the package's
// "imports", the workspace's packages, and last the aliases that bundlers are often given.
func (f *importFinder) resolveName(scope *importScope, specifier string) imports.Target {
	if target, found := f.throughDeno(scope.deno, specifier); found {
		return target
	}
	configured, isFinal := f.throughConfig(scope.config, specifier)
	if isFinal {
		return configured
	}
	if specifier[0] == '#' {
		return f.throughPackageImports(scope, specifier)
	}
	name, subpath := splitPackage(specifier)
	if m := f.packageNamed(scope, name); m != nil {
		return f.inPackage(m, subpath)
	}
	if strings.HasPrefix(name, "@/") || name == "~" || name == "" { // no package has such a name
		return f.guessBundlerAlias(scope, specifier)
	}
	if name[0] == '$' { // nor such a one
		return f.throughKitAlias(scope, name, subpath)
	}
	return configured
}

// throughKitAlias resolves SvelteKit's "$lib". The tsconfig that defines it is generated, and so often missing.
// Its own modules are external. Any other such alias is the project's, and stays unresolved.
func (f *importFinder) throughKitAlias(scope *importScope, name, subpath string) imports.Target {
	switch {
	case slices.Contains([]string{"$app", "$env", "$service-worker"}, name):
		return imports.Outside
	case name == "$lib" && scope.own != nil:
		return f.asFileOrFolder(filepath.Join(scope.own.Dir, "src", "lib", subpath))
	}
	return imports.Target{}
}

// throughConfig applies "paths" and "baseUrl". config may be nil.
// A result that is not final counts only if no package has the name.
func (f *importFinder) throughConfig(config *tsconfig, specifier string) (result imports.Target, isFinal bool) {
	fallback := imports.Outside
	if config == nil {
		return fallback, false
	}
	paths, pattern := config.paths.match(specifier)
	for _, path := range paths {
		if target := f.withSuffixes(config, filepath.Clean(path)); target.Found() {
			return target, true
		}
		// The import is meant for the workspace's own code, unless the pattern also matches every dependency.
		if pattern != "*" && f.files.InWorkspace(path) && !inventory.InDependency(f.files.Root, path) {
			fallback = f.files.OnDisk(path)
		}
	}
	if config.baseURL != "" {
		if target := f.withSuffixes(config, filepath.Join(config.baseURL, specifier)); target.Found() {
			return target, true
		}
	}
	return fallback, false
}

// throughPackageImports resolves "#name", which stands for a file of the package or for another package.
func (f *importFinder) throughPackageImports(scope *importScope, specifier string) imports.Target {
	details := manifest.DetailsOf[packageDetails](scope.own)
	if details == nil {
		return imports.Target{}
	}
	targets, _ := details.imports.match(specifier)
	if len(targets) > 0 {
		first := targets[0]
		if namesPackage := first != "" && first[0] != '#' && !text.StartsWithDots(first); namesPackage {
			return f.resolveName(scope, first)
		}
	}
	return f.bestTarget(scope.own, targets)
}

// guessBundlerAlias guesses at an alias that only a bundler's script defines.
func (f *importFinder) guessBundlerAlias(scope *importScope, specifier string) imports.Target {
	dir := f.files.Root
	if scope.own != nil {
		dir = scope.own.Dir
	}
	_, rest, _ := strings.Cut(specifier, "/")
	if target := f.asFileOrFolder(filepath.Join(dir, "src", rest)); target.Found() {
		return target.AsGuess()
	}
	return f.asFileOrFolder(filepath.Join(dir, rest)).AsGuess()
}
