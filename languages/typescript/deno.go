package typescript

// A deno.json has an import map, which counts before all else, and may make its folder a package or a workspace.
// A member of a workspace has the map of the workspace below its own.

import (
	"fmt"
	"path/filepath"
	"strings"

	"lspmux/index/imports"
	"lspmux/internal/text"
	"lspmux/monorepo/manifest"
)

const (
	denoFile             = "deno.json"
	denoFileWithComments = "deno.jsonc"

	kindDeno manifest.Kind = "deno"
)

// denoDetails is what a deno.json says about imports.
type denoDetails struct {
	// mapped has the target of each specifier. A key that ends in a slash stands for all that start so.
	mapped map[string]string
	mapDir string // where relative targets start
	// exports is empty if it is no package.
	exports patternTable
}

func parseDeno(m *manifest.Manifest, data []byte, loader *manifest.Loader) error {
	doc, err := manifest.ParseJSONObject(data)
	if err != nil {
		return err
	}
	details := &denoDetails{mapped: map[string]string{}, mapDir: m.Dir, exports: subpathTable(doc.Get("exports"))}
	importMap := doc
	if file := doc.Get("importMap").Str; file != "" && !doc.Get("imports").Exists() && !strings.Contains(file, "://") {
		file = manifest.Join(m.Dir, file)
		details.mapDir = filepath.Dir(file)
		content, err := loader.Read(file)
		if err == nil {
			importMap, err = manifest.ParseJSONObject(content)
		}
		if err != nil {
			return fmt.Errorf("its import map %s cannot be read: %w", filepath.Base(file), err)
		}
	}
	for specifier, target := range manifest.Fields(importMap.Get("imports")) {
		details.mapped[specifier] = target.Str
	}
	if importMap.Get("scopes").Exists() {
		m.NoteUnread("the scopes of its import map")
	}
	m.Details = details
	m.Name = doc.Get("name").Str
	m.EntryPoints = exportEntryPoints(details.exports)
	m.Scripts = manifest.Scripts(doc.Get("tasks"))
	members := doc.Get("workspace")
	if members.IsObject() {
		members = members.Get("members")
	}
	if members.IsArray() {
		if m.Members, err = membersByGlobs(manifest.Strings(members), pnpmGlobs); err != nil {
			return err
		}
		m.Members.Holding = []string{denoFile, denoFileWithComments, packageFile}
	}
	return nil
}

// nearestDeno returns the deno.json that is nearest above a folder, or nil.
func (f *importFinder) nearestDeno(dir string) *manifest.Manifest {
	plain, withComments := f.files.NearestManifest(dir, denoFile), f.files.NearestManifest(dir, denoFileWithComments)
	if plain == nil || withComments != nil && len(withComments.Dir) > len(plain.Dir) {
		return withComments
	}
	return plain
}

// throughDeno resolves a specifier by the import maps from own upward, and then by the members of the workspace.
// own may be nil.
func (f *importFinder) throughDeno(own *manifest.Manifest, specifier string) (_ imports.Target, found bool) {
	for m := own; m != nil; m = f.nearestDeno(filepath.Dir(m.Dir)) {
		details := manifest.DetailsOf[denoDetails](m)
		if details == nil {
			break
		}
		if target, isMapped := details.targetOf(specifier); isMapped && text.StartsWithDots(target) {
			return f.asFileOrFolder(filepath.Join(details.mapDir, target)), true
		} else if isMapped {
			specifier = withoutRegistry(target) // a member of the workspace may stand in for the published package
			break
		}
		if imports.IsTop(m.Dir) {
			break
		}
	}
	return f.inDenoMember(own, specifier)
}

// targetOf applies the map: the specifier's own entry, or else the longest prefix.
func (d *denoDetails) targetOf(specifier string) (target string, found bool) {
	if target, found := d.mapped[specifier]; found {
		return target, true
	}
	for end := strings.LastIndexByte(specifier, '/'); end >= 0; end = strings.LastIndexByte(specifier[:end], '/') {
		if target, found := d.mapped[specifier[:end+1]]; found {
			return target + specifier[end+1:], true
		}
	}
	return "", false
}

// withoutRegistry turns "jsr:@std/path@^1/posix" into "@std/path/posix".
func withoutRegistry(specifier string) string {
	name, subpath := splitPackage(strings.TrimPrefix(strings.TrimPrefix(specifier, "jsr:"), "/"))
	if at := strings.LastIndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	return name + strings.TrimPrefix(subpath, ".")
}

func (f *importFinder) inDenoMember(own *manifest.Manifest, specifier string) (_ imports.Target, found bool) {
	if own == nil {
		return imports.Target{}, false
	}
	name, subpath := splitPackage(withoutRegistry(specifier))
	root := f.files.RootOf(own)
	for _, dir := range append([]string{root.Dir}, root.Members...) {
		m := f.nearestDeno(dir)
		details := manifest.DetailsOf[denoDetails](m)
		if details == nil || m.Name != name || name == "" {
			continue
		}
		if targets, _ := details.exports.match(subpath); len(targets) > 0 {
			return f.asFileOrFolder(filepath.Join(m.Dir, targets[0])), true
		}
	}
	return imports.Target{}, false
}
