package verdict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/pretty"

	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/text"
)

// manifestsOf returns the manifests in the nearest folder that has any of the subject's family.
func (j *Judge) manifestsOf(s *subject) (paths []string) {
	for dir := filepath.Dir(s.Path); ; dir = filepath.Dir(dir) {
		entries, _ := os.ReadDir(dir) // one that cannot be read has none
		for _, entry := range entries {
			if slices.ContainsFunc(s.rules.Package.Manifests, func(glob string) bool { ok, _ := filepath.Match(glob, entry.Name()); return ok }) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
		if paths != nil || dir == j.snap.Root() || dir == filepath.Dir(dir) {
			return paths
		}
	}
}

func (j *Judge) manifestOf(s *subject) string { return append(j.manifestsOf(s), "")[0] }

// published looks for users outside the workspace.
func (j *Judge) published(f *Finding, s *subject) {
	rule := &s.rules.Package
	if j.Unpublished || !s.Exported || s.Local || s.facts.Package == "main" && s.facts.Language == "go" || language.IsTestSupport(s.rel) {
		return
	}
	by := ""
	for _, path := range j.manifestsOf(s) {
		content := string(j.Mapper(path).Content())
		if rule.Withholds.in(withoutComments(path, content)) {
			return
		}
		if rule.Publishes.in(content) {
			by = path
		}
	}
	dir := filepath.Dir(by)
	if _, err := os.Stat(filepath.Join(dir, rule.Needs)); by == "" || err != nil {
		return
	}
	public := func(path string) bool { return text.Within(dir, path) && !rule.Private.in(text.Rel(dir, path)) }
	manifest := j.snap.Manifests().Load(by)
	switch {
	case s.member && !s.rules.Hides && !s.owner.IsZero() && s.owner.Declaration != nil && !s.owner.Declaration.Exported && s.facts.Language == "python":
		return
	case s.member && manifest != nil && manifest.Package != nil: // any function may hand out its object
	case manifest != nil && manifest.Package != nil:
		if !j.isEntry(manifest, j.moduleOf(s).surfaces) {
			return
		}
	case s.facts.Language == "python" && !s.member:
		if !slices.ContainsFunc(j.moduleOf(s).surfaces, func(path string) bool { return public(path) && !listsAll.in(string(j.Mapper(path).Content())) }) {
			return
		}
	case !public(s.Path) && (!s.member || s.facts.Language != "python"):
		return
	}
	f.doubt(Published, nil, "it is part of the API of the package that %s publishes; pass unpublished if nothing outside the workspace uses that", j.snap.Rel(by))
}

var hashComment = lazy(`(?m)^\s*#.*`)

// withoutComments returns a manifest less what is commented out, such as "private": true.
func withoutComments(path, content string) string {
	if filepath.Ext(path) == ".json" {
		return string(pretty.Spec([]byte(content)))
	}
	return hashComment.compiled().ReplaceAllString(text.Plain(content), "")
}

// A name that a literal __all__ lists is mentioned in a string, and any other is no API.
var listsAll = lazy(`(?m)^__all__\b[^=\n]*=\s*[\[(]\s*["'#]`)

// isEntry reports whether a package's users can import one of the files. In doubt they can.
func (j *Judge) isEntry(m *manifest.Manifest, files []string) bool {
	entries := [][]string{m.Package.Mains}
	if m.Package.Exports != nil {
		entries = nil
		for subpath, targets := range m.Package.Exports {
			if len(targets) > 0 && !slices.Contains([]string{".json", ".css"}, filepath.Ext(subpath)) {
				entries = append(entries, targets)
			}
		}
	}
	return slices.ContainsFunc(entries, func(targets []string) bool {
		entry := j.view.Imports().PackageFile(m, targets)
		return !entry.Found() || strings.Contains(entry.Files[0], ".d.") || slices.ContainsFunc(entry.Files, func(path string) bool { return slices.Contains(files, path) })
	})
}
