package manifest

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"lspmux/internal/text"
)

// Package is what a package.json says about importing from the package.
type Package struct {
	// Mains are its source, types, typings, module and main fields, in that order.
	Mains []string
	// Exports and Imports map a subpath, such as "." or "#lib/*", to its targets
	// under all conditions, in the order written. A hidden subpath has none.
	Exports, Imports map[string][]string
	// Types maps a path in the package, maybe with a "*", to where typesVersions sends it.
	Types map[string][]string
	// TSConfig is the file that "extends" takes the package for, if it names one.
	TSConfig string
}

func parsePackage(m *Manifest, data []byte) error {
	doc, err := parseJSONObject(data)
	if err != nil {
		return err
	}
	m.Name = doc.Get("name").Str
	m.Package = &Package{Exports: subpaths(doc.Get("exports")), Imports: subpaths(doc.Get("imports")), TSConfig: doc.Get("tsconfig").Str}
	for versions, paths := range fields(doc.Get("typesVersions")) {
		// A range with an upper bound is there for old compilers.
		if m.Package.Types == nil && !strings.Contains(versions, "<") {
			m.Package.Types = map[string][]string{}
			for path, targets := range fields(paths) {
				m.Package.Types[path] = stringsOf(targets)
			}
		}
	}
	for _, key := range []string{"source", "types", "typings", "module", "main"} {
		m.Package.Mains = append(m.Package.Mains, stringsOf(doc.Get(key))...)
	}
	for _, section := range [][2]string{
		{"dependencies", "runtime"}, {"devDependencies", "dev"}, {"peerDependencies", "peer"}, {"optionalDependencies", "optional"},
	} {
		for name, version := range fields(doc.Get(section[0])) {
			m.Dependencies = append(m.Dependencies, Dependency{Name: name, Version: version.Str, Category: section[1], Dir: packageDir(m.Dir, version.Str)})
		}
	}
	m.expect(doc, "table", "dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "scripts")
	m.Scripts = scriptsOf(doc)
	m.EntryPoints = packageEntryPoints(doc)
	workspaces := doc.Get("workspaces")
	if workspaces.IsObject() {
		workspaces = workspaces.Get("packages")
	}
	m.Incidental = m.Name == "" && len(m.Dependencies) == 0 && len(m.Scripts) == 0 && !workspaces.Exists()
	if workspaces.Exists() {
		if !workspaces.IsArray() {
			return errors.New(`"workspaces" must be a list of folders, or an object with a "packages" list`)
		}
		m.Members, err = nodeGlobbed(stringsOf(workspaces), func() dialect { return m.dialectOf(doc) })
	}
	return err
}

// packageDir returns the folder that a dependency's version names, or "".
func packageDir(dir, version string) string {
	scheme, path, _ := strings.Cut(version, ":")
	if scheme != "file" && scheme != "link" && scheme != "portal" {
		if path = strings.TrimPrefix(version, "workspace:"); !strings.HasPrefix(path, ".") {
			return ""
		}
	}
	return text.RealPath(Join(dir, path))
}

func scriptsOf(doc gjson.Result) map[string]string {
	scripts := map[string]string{}
	for name, command := range fields(doc.Get("scripts")) {
		scripts[name] = strings.Join(stringsOf(command), " && ")
	}
	return scripts
}

func packageEntryPoints(doc gjson.Result) []EntryPoint {
	var points []EntryPoint
	if main := cmp.Or(doc.Get("main").Str, doc.Get("module").Str); main != "" {
		points = append(points, EntryPoint{Kind: "main", Target: main})
	}
	if bin := doc.Get("bin").Str; bin != "" {
		points = append(points, EntryPoint{Kind: "bin", Name: filepath.Base(doc.Get("name").Str), Target: bin})
	}
	for name, bin := range fields(doc.Get("bin")) {
		points = append(points, EntryPoint{Kind: "bin", Name: name, Target: bin.Str})
	}
	var exported []EntryPoint
	for subpath, targets := range subpaths(doc.Get("exports")) {
		if i := slices.IndexFunc(targets, func(t string) bool { return !strings.Contains(t, ".d.") }); i >= 0 && subpath != "./package.json" {
			exported = append(exported, EntryPoint{Kind: "export", Name: subpath, Target: targets[i]})
		}
	}
	slices.SortFunc(exported, func(a, b EntryPoint) int { return strings.Compare(a.Name, b.Name) })
	return append(points, exported...)
}

func subpaths(value gjson.Result) map[string][]string {
	if value.Type == gjson.Null {
		return nil
	}
	all := map[string][]string{}
	for key, target := range fields(value) {
		if strings.HasPrefix(key, ".") || strings.HasPrefix(key, "#") {
			all[key] = leaves(target)
		}
	}
	if len(all) == 0 {
		all["."] = leaves(value)
	}
	return all
}

func leaves(value gjson.Result) []string {
	if value.Type != gjson.JSON {
		return stringsOf(value)
	}
	var all []string
	for _, inner := range value.ForEach {
		all = append(all, leaves(inner)...)
	}
	return all
}

// PnpmOnlyNames returns the files that pnpm takes for a package.json. They are not read.
func PnpmOnlyNames() []string { return []string{"package.json5", "package.yaml"} }

func asPnpm() dialect { return pnpmGlobs }

func parsePnpm(m *Manifest, data []byte) error {
	var doc struct{ Packages []string }
	err := yaml.Unmarshal(data, &doc)
	if err == nil {
		m.Members, err = nodeGlobbed(doc.Packages, asPnpm)
	}
	if err == nil {
		m.Members.holding = append(m.Members.holding, PnpmOnlyNames()...)
	}
	return err
}

func parseLerna(m *Manifest, data []byte) error {
	doc, err := parseJSONObject(data)
	if err != nil {
		return err
	}
	globs, implied := stringsOf(doc.Get("packages")), !doc.Get("packages").Exists()
	if implied {
		globs = []string{"packages/*"}
	}
	if m.Members, err = nodeGlobbed(globs, asPnpm); err == nil {
		m.Members.Implied = implied
	}
	return err
}

func parseRush(m *Manifest, data []byte) error {
	doc, err := parseJSONObject(data)
	m.Members = &Membership{}
	for _, folder := range stringsOf(doc.Get("projects.#.projectFolder")) {
		m.Members.dirs = append(m.Members.dirs, Join(m.Dir, folder))
	}
	return err
}

func parseNx(m *Manifest, data []byte) error {
	_, err := parseJSONObject(data)
	m.Members = &Membership{globs: []string{"**"}, holding: []string{"project.json"}, sources: true, ignoreFile: ".nxignore"}
	_, _ = m.read(filepath.Join(m.Dir, m.Members.ignoreFile)) // so that a change to it is noticed
	return err
}

// parseNxProject takes care, because other tools use the name project.json too.
func parseNxProject(m *Manifest, data []byte) error {
	doc, err := parseJSON(data)
	m.Name = doc.Get("name").Str
	m.Incidental = !strings.Contains(doc.Get("$schema").Str, "nx/") && !slices.ContainsFunc(
		[]string{"targets", "projectType", "sourceRoot", "implicitDependencies", "namedInputs"}, func(key string) bool { return doc.Get(key).Exists() })
	return err
}
