package imports

import (
	"path/filepath"
	"strings"

	"lspmux/internal/inventory"
	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/memo"
	"lspmux/internal/text"
)

// nodePlace is a file's nearest package.json and its tsconfig. Either may be nil.
type nodePlace struct {
	own    *manifest.Manifest
	config *manifest.TSConfig
}

// nodeScope is what the files of one place can import by name.
type nodeScope struct {
	nodePlace
	members map[string]*manifest.Manifest // of own's workspace
	answers memo.Map[string, Target]
}

var (
	nodeExtensions = []string{".ts", ".tsx", ".d.ts", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".json"}
	// nodeSources says what a written extension may stand for, in TypeScript's order.
	nodeSources = [][]string{
		{".js", ".ts", ".tsx", ".d.ts", ".js", ".jsx"},
		{".jsx", ".tsx", ".ts", ".d.ts", ".jsx"},
		{".mjs", ".mts", ".d.mts", ".mjs"},
		{".cjs", ".cts", ".d.cts", ".cjs"},
	}
)

func (r *Resolver) nodeImport(from, specifier string) Target {
	specifier, _, _ = strings.Cut(specifier, "?") // a bundler's query, as in "./a.svg?raw"
	if isRelative(specifier) {
		return r.nodeRelative(from, specifier)
	}
	if specifier == "" || strings.Contains(specifier, "${") {
		return Target{}
	}
	scope := r.nodeScopeOf(from)
	return scope.answers.Get(specifier, func() Target { return r.nodeNamed(scope, specifier) })
}

func (r *Resolver) nodeScopeOf(file string) *nodeScope {
	return r.nodeFiles.Get(file, func() *nodeScope {
		script := file
		if language.Hosts(file, "typescript") { // a component has the settings of the scripts beside it
			script += ".ts"
		}
		config, _ := r.ws.Manifests.TSConfigFor(script)
		place := nodePlace{r.nearestManifest(dirOf(file), "package.json"), config}
		return r.nodeScopes.Get(place, func() *nodeScope { return &nodeScope{nodePlace: place, members: r.packagesBeside(place.own)} })
	})
}

func (r *Resolver) packagesBeside(own *manifest.Manifest) map[string]*manifest.Manifest {
	if own == nil {
		return nil
	}
	return r.nodeMembers.Get(r.rootOf(own).Dir, func() map[string]*manifest.Manifest {
		byName := map[string]*manifest.Manifest{}
		for _, m := range r.projectsBeside(own) {
			byName[m.Name] = m
		}
		return byName
	})
}

func (r *Resolver) nodeRelative(from, specifier string) Target {
	path := filepath.Join(dirOf(from), specifier)
	if strings.HasSuffix(specifier, "/") || strings.HasSuffix(specifier, ".") {
		return r.nodeFolder(path)
	}
	config := r.nodeScopeOf(from).config
	if t := r.nodeSuffixed(config, path); t.Found() {
		return t
	}
	if config != nil {
		for _, own := range config.RootDirs {
			for _, other := range config.RootDirs {
				if !text.Within(own, path) {
					break
				}
				if t := r.nodePath(other + path[len(own):]); t.Found() {
					return t
				}
			}
		}
	}
	if m := r.nearestManifest(path, "package.json"); m != nil {
		if t := r.sourceOf(m, path); t.Found() {
			return t
		}
	}
	return r.unlisted(path)
}

// nodeSuffixed is nodePath under a config's moduleSuffixes, such as ".ios".
func (r *Resolver) nodeSuffixed(config *manifest.TSConfig, path string) Target {
	if config != nil {
		for _, stem := range []string{strings.TrimSuffix(path, ".js"), path + separator + "index"} {
			for _, suffix := range config.ModuleSuffixes {
				if t := r.file(stem+suffix, nodeExtensions...); t.Found() {
					return t
				}
			}
		}
	}
	return r.nodePath(path)
}

func (r *Resolver) nodePath(path string) Target {
	if t := r.nodeFile(path); t.Found() {
		return t
	}
	return r.nodeFolder(path)
}

func (r *Resolver) nodeFile(path string) Target {
	for _, sources := range nodeSources {
		if stem, ok := strings.CutSuffix(path, sources[0]); ok {
			if t := r.file(stem, sources[1:]...); t.Found() {
				return t
			}
		}
	}
	if t := r.file(path); t.Found() && filepath.Ext(path) != "" {
		return t
	}
	return r.file(path, nodeExtensions...)
}

func (r *Resolver) nodeIndex(dir string) Target {
	return r.file(dir+separator+"index", nodeExtensions...)
}

func (r *Resolver) nodeFolder(dir string) Target {
	if m := r.ws.Manifests.Load(dir + separator + "package.json"); m != nil && m.Package != nil {
		if t := r.packageTargets(m, m.Package.Mains); t.Found() {
			return t
		}
	}
	return r.nodeIndex(dir)
}

func (r *Resolver) nodeNamed(scope *nodeScope, specifier string) Target {
	missing := external
	if scope.config != nil {
		targets, pattern := manifest.MatchPattern(scope.config.Paths, specifier)
		for _, target := range targets {
			if t := r.nodeSuffixed(scope.config, filepath.Clean(target)); t.Found() {
				return t
			}
			// A catch-all also matches every dependency.
			if pattern != "*" && r.inWorkspace(target) && !inventory.InDependency(r.ws.Root, target) {
				missing = r.unlisted(target)
			}
		}
		if scope.config.BaseURL != "" {
			if t := r.nodeSuffixed(scope.config, filepath.Join(scope.config.BaseURL, specifier)); t.Found() {
				return t
			}
		}
	}
	if own := scope.own; specifier[0] == '#' {
		if own == nil || own.Package == nil {
			return Target{}
		}
		targets, _ := manifest.MatchPattern(own.Package.Imports, specifier)
		if len(targets) > 0 && !isRelative(targets[0]) && !strings.HasPrefix(targets[0], "#") && targets[0] != "" {
			return r.nodeNamed(scope, targets[0])
		}
		return r.packageTargets(own, targets)
	}
	name, subpath := manifest.SplitPackage(specifier)
	if m := r.packageNamed(scope, name); m != nil {
		return r.inPackage(m, subpath)
	}
	if strings.HasPrefix(name, "@/") || name == "~" || name == "" { // no package has such a name
		return r.bundlerAlias(scope, specifier)
	}
	return missing
}

// bundlerAlias guesses at an alias that only a bundler's script defines.
func (r *Resolver) bundlerAlias(scope *nodeScope, specifier string) Target {
	dir := r.ws.Root
	if scope.own != nil {
		dir = scope.own.Dir
	}
	_, rest, _ := strings.Cut(specifier, "/")
	if t := r.nodePath(filepath.Join(dir, "src", rest)); t.Found() {
		return guess(t)
	}
	return guess(r.nodePath(filepath.Join(dir, rest)))
}
