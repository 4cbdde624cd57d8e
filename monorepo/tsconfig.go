package monorepo

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/manifest"
	"lspmux/internal/text"
)

// TSConfig returns the config at path, whatever its name. A missing one has a problem.
func (ms *Manifests) TSConfig(path string) *manifest.TSConfig { return ms.knowledge().tsconfig(path) }

func (k *knowledge) tsconfig(path string) *manifest.TSConfig {
	return k.tsconfigs.Get(path, func() *manifest.TSConfig { return manifest.LoadTSConfig(path, k.read, k.extended) })
}

// extended finds the config that "extends" names. A package that is not
// installed is no fault of the config, and gives "".
func (k *knowledge) extended(dir, written string) (string, error) {
	configAt := func(path string) string {
		for _, candidate := range []string{path, path + ".json", filepath.Join(path, "tsconfig.json")} {
			if k.consulted.Store(candidate, true); manifest.IsFile(candidate) {
				k.consulted.Store(text.RealPath(candidate), true)
				return candidate
			}
		}
		return ""
	}
	// TypeScript follows links only into packages. Elsewhere, paths start beside the link.
	if strings.HasPrefix(written, ".") || filepath.IsAbs(written) {
		if path := configAt(manifest.Join(dir, written)); path != "" {
			return path, nil
		}
		return manifest.Join(dir, written), errors.New("it does not exist")
	}
	name, subpath := manifest.SplitPackage(written)
	for _, dir := range k.upward(dir, "") {
		packages := []*manifest.Manifest{k.load(filepath.Join(dir, "node_modules", name, "package.json"))}
		for _, m := range k.in(dir, "typescript") {
			if declaresPackages(m) || m.Kind == manifest.KindLerna {
				for _, member := range k.membersOf(m).dirs {
					packages = append(packages, k.load(filepath.Join(member, "package.json")))
				}
			}
		}
		for i, m := range packages {
			if m == nil || m.Package == nil || i > 0 && m.Name != name {
				continue
			}
			targets, _ := manifest.MatchPattern(m.Package.Exports, subpath)
			if subpath == "." && m.Package.TSConfig != "" {
				targets = append(slices.Clip(targets), m.Package.TSConfig)
			}
			for _, target := range append(slices.Clip(targets), subpath) {
				if path := configAt(manifest.Join(m.Dir, target)); filepath.Ext(path) == ".json" {
					return text.RealPath(path), nil
				}
			}
		}
	}
	return "", nil
}

// withReferences returns a config and all that it references, nearest first.
func (k *knowledge) withReferences(path string) []*manifest.TSConfig {
	configs := []*manifest.TSConfig{k.tsconfig(path)}
	for i := 0; i < len(configs); i++ {
		for _, reference := range configs[i].References {
			if c := k.tsconfig(reference); !slices.Contains(configs, c) && manifest.IsFile(reference) {
				configs = append(configs, c)
			}
		}
	}
	return configs
}

// tsconfigsIn returns the config of a folder with those that it references.
func (k *knowledge) tsconfigsIn(dir string) []*manifest.TSConfig {
	return k.folderConfigs.Get(dir, func() (configs []*manifest.TSConfig) {
		for _, name := range []string{"tsconfig.json", "jsconfig.json"} {
			if path := filepath.Join(dir, name); k.load(path) != nil {
				configs = append(configs, k.withReferences(path)...)
			}
		}
		return configs
	})
}

// TSConfigFor returns the config that covers a file, as an editor finds it: one
// in the nearest folder above, or referenced from there, that includes the file.
// If none does, covered is false and config is the nearest one, or nil.
func (ms *Manifests) TSConfigFor(file string) (config *manifest.TSConfig, covered bool) {
	k, dir := ms.knowledge(), filepath.Dir(file)
	for _, dir := range k.upward(dir, "") {
		for _, c := range k.tsconfigsIn(dir) {
			if c.Includes(file) {
				return c, true
			}
			if config == nil {
				config = c
			}
		}
	}
	return config, false
}
