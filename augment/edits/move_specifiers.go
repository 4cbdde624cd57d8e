package edits

import (
	"bytes"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lspmux/internal/edit"
	"lspmux/internal/index"
	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/text"
)

// isComponent reports whether a file holds scripts that TypeScript's servers do not read, as Vue's and Svelte's do.
func isComponent(file string) bool { return language.Hosts(file, "typescript") }

func (m *move) isScript(file string) bool {
	return isComponent(file) || language.Family(m.view.Language(file)) == "typescript"
}

// moduleAt returns the file that a specifier means in a script, or "". guessed says that only a likeness of paths leads there.
func moduleAt(view *index.View, script, specifier string) (file string, guessed bool) {
	if target := view.Imports().Resolve(script, "typescript", specifier); len(target.Files) == 1 {
		return target.Files[0], target.Guess
	}
	return "", false
}

// importersOfAssets returns the files that import a moving file which is not parsed, such as a component or an image.
// The graph of imports has no such edges.
func (m *move) importersOfAssets() (paths []string) {
	asked := map[string]bool{}
	for _, file := range m.files {
		words := strings.FieldsFunc(filepath.Base(file), func(c rune) bool { return !text.IsWord(c) })
		if language.Family(m.view.Language(file)) == "typescript" || len(words) == 0 {
			continue
		}
		for _, script := range m.view.MentionsIn(words[0], func(lang string) bool { return language.Family(lang) == "typescript" }) {
			if !asked[script] && slices.ContainsFunc(m.view.ImportsOf(script), func(imp index.Import) bool {
				return slices.ContainsFunc(imp.Target.Files, func(target string) bool { return text.Within(m.from, target) })
			}) {
				paths = append(paths, script)
			}
			asked[script] = true
		}
	}
	return paths
}

var importedSpecifier = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:\bfrom|\bimport|\b(?:import|require)\s*\(|\ssrc=)\s*["']([^"'?\s]+)["'?]`)
})

// mendComponents rewrites the imports in components, and those of components and assets, which no server does.
func (m *move) mendComponents() error {
	for _, f := range m.view.Files() {
		if _, touched := slices.BinarySearch(m.touched, f.Path); !isComponent(f.Path) && (!touched || !m.isScript(f.Path)) {
			continue
		}
		now := m.after(f.Path)
		before, err := m.snap.Read(f.Path)
		content, errNow := m.draft.Read(now)
		if err != nil || errNow != nil {
			continue // the index reports it as a gap
		}
		var changes []edit.Change
		for _, at := range importedSpecifier().FindAllSubmatchIndex(content, -1) {
			old := string(content[at[2]:at[3]])
			was, guessed := moduleAt(m.view, f.Path, old)
			leads := func(specifier string) bool {
				file, _ := moduleAt(m.trial, now, specifier)
				return file == m.after(was)
			}
			// A server may have written this one.
			if was == "" || guessed || !isComponent(f.Path) && language.Family(m.view.Language(was)) == "typescript" || !bytes.Contains(before, content[at[0]:at[1]]) || leads(old) {
				continue
			}
			candidates := specifiersLike(old, was, m.after(was), now)
			if i := slices.IndexFunc(candidates, leads); i >= 0 {
				changes = append(changes, edit.Change{Start: at[2], End: at[3], Text: []byte(candidates[i])})
			}
		}
		if changes != nil {
			if err := m.draft.Edit(now, content, changes...); err != nil {
				return err
			}
		}
	}
	return nil
}

// specifiersLike returns ways for a script to name a file that has moved, in the manner of the old specifier:
// with its alias, and then by a relative path.
func specifiersLike(old, was, now, script string) (all []string) {
	was, now = filepath.ToSlash(was), filepath.ToSlash(now)
	bare := func(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }
	switch ending := path.Ext(old); {
	case path.Base(old) == path.Base(was):
	case bare(path.Base(old)) == bare(path.Base(was)) && strings.Contains(ending, "js"):
		was, now = bare(was)+ending, bare(now)+ending
	case path.Base(old) == bare(path.Base(was)):
		was, now = bare(was), bare(now)
	default:
		was, now = path.Dir(was), strings.TrimSuffix(bare(now), "/index")
	}
	for at, c := range old + "/" {
		if root, ok := strings.CutSuffix(was, old[min(at, len(old)):]); c == '/' && ok && old[0] != '.' && strings.HasPrefix(now, root+"/") {
			all = append(all, old[:at]+now[len(root):])
		}
	}
	if relative, err := filepath.Rel(filepath.Dir(script), filepath.FromSlash(now)); err == nil && (old[0] == '.' || strings.Contains(old, "/")) {
		if relative = filepath.ToSlash(relative); !strings.HasPrefix(relative, "../") {
			relative = "./" + relative
		}
		all = append(all, relative)
	}
	return all
}

// isStaleAlias reports whether a name such as "@/cart" leads from a script to a file that moves, and then no longer does.
// One that only a bundler's script defines is known by its end.
func (m *move) isStaleAlias(unmoved *edit.Draft, script, specifier string, endings []string) bool {
	if was, _ := moduleAt(m.view, script, specifier); was != "" {
		now, _ := moduleAt(m.trial, m.after(script), specifier)
		return now != m.after(was)
	}
	alias, rest, _ := strings.Cut(specifier, "/")
	if isBareAlias(specifier) {
		rest = specifier[1:]
	}
	if rest == "" || alias == "" || strings.ContainsAny(specifier, ": ") || m.isDependency(script, specifier) {
		return false
	}
	for dir := filepath.Dir(m.from); text.Within(m.snap.Root(), dir); dir = filepath.Dir(dir) {
		if was := m.leadsTo(unmoved, filepath.Join(dir, rest), endings); text.Within(m.from, was) && m.leadsTo(m.draft, filepath.Join(dir, rest), endings) != m.after(was) {
			return true
		}
		if dir == m.snap.Root() {
			break
		}
	}
	return false
}

// isBareAlias reports whether a specifier is one word with a sign in front, as SvelteKit's $lib is. It mostly stands for a folder of that name.
func isBareAlias(specifier string) bool {
	return strings.IndexAny(specifier, "$@~#") == 0 && !strings.Contains(specifier, "/")
}

// isDependency reports whether a package.json above a script names the package that a specifier starts with.
func (m *move) isDependency(script, specifier string) bool {
	name, _ := manifest.SplitPackage(specifier)
	for dir := script; dir != m.snap.Root() && text.Within(m.snap.Root(), dir); {
		dir = filepath.Dir(dir)
		if own := m.snap.Manifests().Load(filepath.Join(dir, "package.json")); own != nil &&
			slices.ContainsFunc(own.Dependencies, func(d manifest.Dependency) bool { return d.Name == name }) {
			return true
		}
	}
	return false
}
