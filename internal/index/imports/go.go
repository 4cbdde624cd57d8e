package imports

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/manifest"
	"lspmux/internal/text"
)

// goScope is what the files of one module can import.
type goScope struct {
	// modules maps a module path to its folder, or to "" if it is downloaded.
	modules map[string]string
	std     string // the standard library's folder, if this module is part of it
	vendors []string
}

func (r *Resolver) goImport(from, specifier string) Target {
	if isRelative(specifier) {
		return r.goPackage(filepath.Join(dirOf(from), specifier))
	}
	m := r.nearestManifest(dirOf(from), "go.mod")
	if m == nil || m.Name == "" {
		return r.answers.Get(question{"go", specifier}, func() Target { return r.goWithoutModule(specifier) })
	}
	scope := r.goScopes.Get(m.Dir, func() *goScope { return r.goScope(m) })
	return r.answers.Get(question{scope, specifier}, func() Target { return r.goInModule(scope, specifier) })
}

func (r *Resolver) goScope(m *manifest.Manifest) *goScope {
	top := r.rootOf(m)
	var work *manifest.Manifest
	if top.Kind == manifest.KindGoWork {
		work = r.ws.Manifests.Load(cmp.Or(r.ws.GoWork, filepath.Join(top.Dir, "go.work")))
	}
	scope := &goScope{modules: map[string]string{}, vendors: []string{filepath.Join(cmp.Or(work, m).Dir, "vendor")}}
	main := []*manifest.Manifest{m}
	for _, project := range r.projectsBeside(m) {
		if slices.Contains(top.Members, project.Dir) {
			main = append(main, project)
		}
	}
	// Each step overrides the one before, as in the go command.
	for _, module := range main {
		for _, d := range module.Dependencies {
			if d.Category != "tool" {
				scope.modules[d.Name] = ""
			}
		}
	}
	for _, file := range append(slices.Clip(main), work) {
		if file != nil && file.Go != nil {
			for path, dir := range file.Go.Replaced {
				scope.modules[path] = dir
			}
		}
	}
	for _, module := range main {
		scope.modules[module.Name] = module.Dir
	}
	for _, dir := range []string{m.Dir, dirOf(m.Dir)} { // "cmd" lies inside "std"
		if std := r.ws.Manifests.Load(filepath.Join(dir, "go.mod")); std != nil && std.Name == "std" {
			scope.std = dir
		}
	}
	return scope
}

func (r *Resolver) goInModule(scope *goScope, specifier string) Target {
	result := external
	for end := len(specifier); end > 0; end = strings.LastIndexByte(specifier[:end], '/') {
		dir, ok := scope.modules[specifier[:end]]
		if !ok {
			continue
		}
		if dir != "" {
			if t := r.goPackage(filepath.Join(dir, specifier[end:])); t.Found() {
				// A go.mod on the way starts another module, which only a requirement would bring in.
				m := r.nearestManifest(t.Dir, "go.mod")
				t.Guess = m != nil && m.Dir != dir && text.Within(dir, m.Dir)
				return t
			}
			if r.inWorkspace(dir) {
				result = Target{}
			}
		}
		break
	}
	for _, dir := range append([]string{scope.std}, scope.vendors...) {
		if t := r.goPackage(filepath.Join(dir, specifier)); dir != "" && t.Found() {
			return t
		}
	}
	return result
}

// goWithoutModule serves a GOPATH layout, where the root stands for some unknown
// start of the import path.
func (r *Resolver) goWithoutModule(specifier string) Target {
	host, _, _ := strings.Cut(specifier, "/")
	if !strings.Contains(host, ".") && !strings.Contains(specifier, "/") {
		return external // far more often the standard library than a folder of that name
	}
	for rest, more := specifier, true; more; _, rest, more = strings.Cut(rest, "/") {
		for _, folder := range []string{"", "vendor", "src"} {
			if t := r.goPackage(filepath.Join(r.ws.Root, folder, rest)); t.Found() {
				return guess(t)
			}
		}
		if !strings.Contains(host, ".") {
			break
		}
	}
	return external
}

func (r *Resolver) goPackage(dir string) Target {
	return r.goPackages.Get(dir, func() Target {
		files := r.filesIn(dir, func(name string) bool {
			return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") && name[0] != '_' && name[0] != '.'
		})
		if files == nil {
			return Target{}
		}
		return Target{Kind: Package, Dir: dir, Files: files}
	})
}
