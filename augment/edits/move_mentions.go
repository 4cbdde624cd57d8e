package edits

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lspmux/internal/edit"
	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/text"
)

// checkMentions looks for the old place in what is no import to the index. A path or module name that
// the plan leaves leading there makes it incomplete; in prose, or if it only looks alike, it is a note.
func (m *move) checkMentions() {
	name := filepath.Base(m.from)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	stems := []string{stem}
	if partial, ok := strings.CutPrefix(stem, "_"); ok && isStyle(name) {
		stems = append(stems, partial)
	}
	if slices.Contains(stems, "index") || stem == "__init__" {
		stems = append(stems, filepath.Base(filepath.Dir(m.from)))
	}
	paths := slices.Concat(m.touched)
	for _, stem := range stems {
		if words := strings.FieldsFunc(stem, func(c rune) bool { return !text.IsWord(c) }); len(words) > 0 {
			paths = append(paths, m.view.Mentions(words[0])...)
		}
	}
	if filepath.Ext(name) == "" || filepath.Base(m.to) == name {
		parts := strings.Split(m.snap.Rel(m.from), "/")
		name = strings.Join(parts[max(len(parts)-2, 0):], "/")
	}
	slices.Sort(paths)
	unmoved, modules := m.snap.Draft(), m.moduleNames()
	var left, holding []string
	for _, path := range slices.Compact(paths) {
		before, err := unmoved.Read(path)
		after, errAfter := m.draft.Read(m.after(path))
		if err != nil || errAfter != nil {
			continue // the index reports it as a gap
		}
		stale := slices.Concat(m.stalePaths(unmoved, path, before, after, stems), m.staleModules(path, after, modules))
		switch isProse := slices.Contains([]string{".md", ".markdown", ".rst", ".txt", ".adoc"}, text.Ext(path)); {
		case stale != nil && !isProse:
			left = append(left, fmt.Sprintf("%q in %s", stale[0], m.snap.Rel(path)))
		case stale != nil && path != m.from, !slices.Contains(m.touched, path) && text.HasWord(after, name) && strings.ContainsAny(name, "./"):
			holding = append(holding, m.snap.Rel(m.after(path)))
		}
	}
	if left != nil {
		m.outcome.Incomplete("the move breaks %s", text.Few(left, 5, ", "))
	}
	if holding != nil {
		m.outcome.Note("%s is still mentioned in %s", name, text.Few(holding, 5, ", "))
	}
}

// stalePaths returns the quoted paths that a file keeps, and that lead elsewhere from it after the move.
func (m *move) stalePaths(unmoved *edit.Draft, path string, before, after []byte, stems []string) (stale []string) {
	const quotes = "\"'`"
	before, after = withQuotedURLs(before), withQuotedURLs(after)
	if text.Ext(path) == ".sass" {
		before, after = withQuotedImports(before), withQuotedImports(after)
	}
	lastLoaded := -1 // the closing quote of the latest file that a style loads
	for at := bytes.IndexAny(before, quotes); at >= 0; {
		length := bytes.IndexAny(before[at+1:], quotes)
		if length < 0 {
			break
		}
		start, quoted := at, before[at:at+length+2]
		at += length + 1
		written := string(quoted[1 : len(quoted)-1])
		target, _, _ := strings.Cut(written, "?")
		dotted := strings.HasPrefix(target, "./") || strings.HasPrefix(target, "../")
		// A style names its neighbours without a dot, and @import takes a list of them.
		loaded := styleImport().Match(before[max(start-40, 0):start]) ||
			0 <= lastLoaded && lastLoaded < start && string(bytes.TrimSpace(before[lastLoaded+1:start])) == ","
		if loaded {
			lastLoaded = at
		}
		named := (strings.ContainsAny(target, "./") || isBareAlias(target)) && slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(target, stem) })
		if quoted[0] != quoted[len(quoted)-1] || strings.Contains(target, "\n") || !dotted && !loaded && !named {
			continue
		}
		was, endings, aliased := "", []string(nil), scriptEndings
		if loaded {
			endings, aliased = styleEndings, styleEndings
		} else if dotted {
			endings = scriptEndings
		}
		if dotted || loaded || m.after(path) == path {
			was = m.leadsTo(unmoved, filepath.Join(filepath.Dir(path), target), endings)
		}
		moves := was != "" && m.leadsTo(m.draft, filepath.Join(filepath.Dir(m.after(path)), target), endings) != m.after(was)
		if (moves || !dotted && (m.isScript(path) || isStyle(path)) && m.isStaleAlias(unmoved, path, target, aliased)) &&
			bytes.Contains(after, quoted) && !m.isAccountedFor(path, int32(start+1)) {
			stale = append(stale, written)
		}
	}
	return stale
}

var styleImport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(@(use|forward|import)(\s*\([a-z, ]+\))?|\bload-css\()\s*$`)
})

var bareImport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*@import[ \t][^"'(\r\n]+`) })

// withQuotedImports puts quotes around the names that an @import of indented Sass leaves bare.
func withQuotedImports(content []byte) []byte {
	return bareImport().ReplaceAllFunc(content, func(line []byte) []byte {
		names := strings.Fields(strings.ReplaceAll(string(line), ",", " "))[1:]
		return []byte(`@import "` + strings.Join(names, `", "`) + `"`)
	})
}

func isStyle(path string) bool { return slices.Contains(styleEndings, text.Ext(path)) }

var (
	scriptEndings = []string{".ts", ".tsx", ".js", ".jsx", ".mjs", ".mts", ".cjs", ".cts", ".d.ts", ".json", ".vue", ".svelte"}
	styleEndings  = []string{".scss", ".sass", ".less", ".css"}
)

var bareURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\burl\(([^"'()\s]+)\)`) })

// withQuotedURLs puts quotes in place of the brackets of a style's url(PATH). Offsets stay the same.
func withQuotedURLs(content []byte) []byte { return bareURL().ReplaceAll(content, []byte(`url"$1"`)) }

// leadsTo returns what stands at a path, or "". That of a module may lack one of some endings, or have the compiled one.
func (m *move) leadsTo(d *edit.Draft, path string, endings []string) string {
	if !text.Within(m.snap.Root(), path) {
		return ""
	}
	var candidates []string
	for _, base := range []string{path, filepath.Join(path, "index")} {
		for _, ending := range endings {
			if candidates = append(candidates, base+ending); isStyle(ending) { // Sass leaves out the _ of a partial
				candidates = append(candidates, filepath.Join(filepath.Dir(base), "_"+filepath.Base(base)+ending))
			}
		}
	}
	candidates = append(candidates, path)
	if ending := filepath.Ext(path); endings != nil && strings.Contains(ending, "js") {
		source := strings.TrimSuffix(path, ending) + strings.Replace(ending, "js", "ts", 1)
		candidates = append(candidates, source, source+"x")
	}
	if i := slices.IndexFunc(candidates, d.Exists); i >= 0 {
		return candidates[i]
	}
	return ""
}

// isAccountedFor reports whether offset lies in a comment, or in an import that the index follows.
func (m *move) isAccountedFor(path string, offset int32) bool {
	f := m.view.Facts(path)
	return f != nil && facts.Within(f.Comments, offset) || slices.ContainsFunc(m.view.ImportsOf(path), func(imp index.Import) bool {
		return imp.Target.Found() && imp.Range.Start <= offset && offset < imp.Range.End
	})
}

// moduleNames returns the dotted names that Python modules lose by the move.
func (m *move) moduleNames() (names []string) {
	dotted := func(path string) string {
		return strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(m.snap.Rel(path), filepath.Ext(path)), "/__init__"), "/", ".")
	}
	for _, path := range m.files {
		for name, more := dotted(path), m.view.Language(path) == "python"; more; _, name, more = strings.Cut(name, ".") {
			if path != m.from && strings.HasSuffix("."+dotted(m.after(path)), "."+name) {
				break // a folder above the name moves
			}
			if slices.Contains(m.view.Imports().Resolve(path, "python", name).Files, path) {
				names = append(names, name)
			}
		}
	}
	return names
}

// staleModules returns the names that a file keeps: in code at the start of a string, elsewhere anywhere.
// A name of one word must be an entry point's, or be passed to import_module.
func (m *move) staleModules(path string, content []byte, names []string) (stale []string) {
	lang := m.view.Language(path)
	isCode := m.view.Parses(lang) && lang != "bash"
	for _, name := range names {
		for at := range text.Words(content, name) {
			head, tail := string(content[max(at-20, 0):at]), content[at+len(name):]
			opened := strings.TrimRight(head, `"'`)
			isEntry := len(tail) > 1 && tail[0] == ':' && text.IsWord(rune(tail[1])) && (tail[1] < '0' || tail[1] > '9')
			if (!isCode || opened != head) && !strings.HasSuffix(head, ".") && !strings.HasSuffix(head, "/") &&
				(strings.Contains(name, ".") || isEntry || strings.HasSuffix(opened, "import_module(") || strings.HasSuffix(opened, "__import__(")) {
				stale = append(stale, name)
				break
			}
		}
	}
	return stale
}
