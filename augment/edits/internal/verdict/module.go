package verdict

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/audit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
)

// module is how a file's names get about as a whole.
type module struct {
	// surfaces are the file and those that pass all its exports on.
	surfaces []string
	// escapes are the places where one of these is used as a value.
	escapes []audit.Site
}

type moduleKey struct {
	path   string
	passed bool
}

var namedAccess = lazy(`^(\s*\??\.\s*([^_\s]|_[^_])|\s*,\s*["'][\w.]+["']\s*[,)]|\[["']\w+["']\]|\.__(file|name|path|version|doc)__)`)

func (j *Judge) moduleOf(s *subject) *module {
	// Python's wildcard passes on no private name, and none that __all__ leaves out.
	key := moduleKey{s.Path, s.facts.Language != "python" || s.Exported && !listsAll.in(string(s.Source))}
	if m := j.modules[key]; m != nil {
		return m
	}
	m := &module{surfaces: []string{s.Path}}
	j.modules[key] = m
	for i := 0; i < len(m.surfaces); i++ {
		for _, importer := range j.view.Graph().Importers(m.surfaces[i]) {
			if f := j.view.Facts(importer); f != nil && j.examineImporter(m, importer, f) && key.passed && !slices.Contains(m.surfaces, importer) {
				m.surfaces = append(m.surfaces, importer)
			}
		}
	}
	m.escapes = slices.Concat(m.escapes, j.importedByString(m.surfaces), j.takenFromPackage(m.surfaces))
	return m
}

// examineImporter records where a file uses the module as a value, and reports whether it passes the module's names on.
func (j *Judge) examineImporter(m *module, path string, f *facts.File) (passes bool) {
	leadsThere := func(ref facts.Ref) bool {
		i, ok := ref.Expr()
		return ok && f.Exprs[i].Op == facts.OpModule && slices.ContainsFunc(j.view.Imports().Resolve(path, f.Language, f.Imports[f.Exprs[i].N].Specifier).Files,
			func(file string) bool { return slices.Contains(m.surfaces, file) })
	}
	passes = slices.ContainsFunc(slices.Concat(f.Scopes[0].Reexports, f.Scopes[0].Opens), leadsThere)
	var names []string
	exported := map[facts.Ref]bool{}
	for i := range f.Symbols {
		alias := &f.Symbols[i]
		exported[alias.Value] = exported[alias.Value] || alias.Flags&facts.ExportOnly != 0 && alias.Kind == facts.Alias
		if leadsThere(alias.Value) || alias.Kind == facts.Alias && slices.ContainsFunc(j.view.Resolver().Definition(path, int(alias.Start)).Targets,
			func(t resolve.Target) bool { return t.Index < 0 && slices.Contains(m.surfaces, t.Path) }) {
			names, passes = append(names, alias.Name), passes || alias.Flags&facts.ExportOnly != 0
		}
	}
	content := j.Mapper(path).Content()
	for i := range f.Uses {
		use := &f.Uses[i]
		if end := int(use.Range().End); use.Flags&(facts.Member|facts.Imported|facts.Key) == 0 && slices.Contains(names, use.Name) && !exported[facts.UseRef(i)] && end <= len(content) &&
			!namedAccess.in(string(content[end:min(end+100, len(content))])) && !isIdle(content, int(use.Start), end) && !j.isShadowed(path, f, use) {
			m.escapes = append(m.escapes, j.site(path, int(use.Start), end))
		}
	}
	for _, load := range j.Loads(j.view, path, m.surfaces) {
		for _, at := range load.Escapes {
			if !slices.ContainsFunc(m.escapes, func(site audit.Site) bool { return site.Path == path && site.Span == at }) {
				m.escapes = append(m.escapes, j.site(path, at.Start, at.End))
			}
		}
	}
	return passes
}

// isIdle reports whether a name is a whole statement, or is only unbound.
func isIdle(content []byte, start, end int) bool {
	before := bytes.TrimRight(content[:start], " \t\r\n")
	return bytes.HasSuffix(before, []byte("\ndel")) || bytes.HasPrefix(content[end:], []byte(";")) && len(before) > 0 && bytes.ContainsAny(before[len(before)-1:], ";{")
}

func (j *Judge) isShadowed(path string, f *facts.File, use *facts.Use) bool {
	return slices.ContainsFunc(j.view.Resolver().Definition(path, int(use.Start)).Targets, func(t resolve.Target) bool {
		return t.Path == path && t.Index >= 0 && t.Kind != facts.Alias && f.IsLocal(t.Symbol.Symbol)
	})
}

// The groups are the function, the literal start of the module's name, and what shows that more is joined to it.
var importCall = lazy(`\b(import_module|__import__)\(\s*(?:name\s*=\s*)?[fr]?["']\.*([\pL\pN_.]+)([{%]|["']\s*\+)?`)

// importedByString returns the calls that import one of some Python files by a string, and so hand out all its names.
func (j *Judge) importedByString(files []string) (sites []audit.Site) {
	isPython := func(lang string) bool { return lang == "python" }
	if !isPython(j.view.Language(files[0])) {
		return nil
	}
	callers := slices.Concat(j.view.MentionsIn("import_module", isPython), j.view.MentionsIn("__import__", isPython))
	slices.Sort(callers)
	for _, path := range slices.Compact(callers) {
		content := j.Mapper(path).Content()
		for _, m := range importCall.compiled().FindAllSubmatchIndex(content, -1) {
			name := "/" + strings.ReplaceAll(string(content[m[4]:m[5]]), ".", "/")
			top, _, _ := strings.Cut(name[1:], "/") // which __import__ returns
			if isCode(j.view.Facts(path), m[0]) && slices.ContainsFunc(files, func(file string) bool {
				module := strings.TrimSuffix(filepath.ToSlash(strings.TrimSuffix(file, filepath.Ext(file))), "/__init__")
				return strings.HasSuffix(module, name) || m[6] >= 0 && strings.Contains(module, name) ||
					content[m[2]] == '_' && strings.HasSuffix(module, "/"+top)
			}) {
				sites = append(sites, j.site(path, m[4], m[5]))
			}
		}
	}
	return sites
}

// takenFromPackage returns where one of some Python modules is a value under its dotted name, as in vars(shop.cart).
func (j *Judge) takenFromPackage(files []string) (sites []audit.Site) {
	for _, file := range files {
		name := filepath.Base(strings.TrimSuffix(strings.TrimSuffix(file, filepath.Ext(file)), string(filepath.Separator)+"__init__"))
		for _, path := range j.view.MentionsIn(name, func(lang string) bool { return lang == "python" && j.view.Language(file) == lang }) {
			f, content := j.view.Facts(path), j.Mapper(path).Content()
			for i := 0; f != nil && i < len(f.Uses); i++ {
				use := &f.Uses[i]
				if end := int(use.Range().End); use.Name == name && use.Flags&(facts.Member|facts.Imported) == facts.Member && end <= len(content) &&
					!namedAccess.in(string(content[end:min(end+100, len(content))])) &&
					slices.ContainsFunc(j.view.Resolver().Definition(path, int(use.Start)).Targets, func(t resolve.Target) bool { return t.Index < 0 && t.Path == file }) {
					sites = append(sites, j.site(path, int(use.Start), end))
				}
			}
		}
	}
	return sites
}
