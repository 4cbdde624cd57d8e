package language

import (
	"slices"

	"lspmux/internal/text"
)

// IsCode tells program text from documents and data, by a language or a Label. An
// answer about code is whole without the latter.
func IsCode(name string) bool {
	return !slices.Contains([]string{"", "css", "gomod", "gowork", "html", "json", "latex", "markdown", "yaml"}, name)
}

// foreign are the extensions of common programming languages that have no row.
var foreign = []string{
	".astro", ".clj", ".cljs", ".cr", ".cs", ".cu", ".dart", ".el", ".elm", ".erl", ".ex", ".exs", ".f90", ".fs", ".gleam", ".groovy",
	".hs", ".jl", ".m", ".ml", ".mm", ".nim", ".pas", ".pl", ".pm", ".ps1", ".pyx", ".scala", ".sol", ".svelte", ".swift", ".vb",
	".vue", ".zig",
}

// Label returns a file's language or, for code in a language that lspmux does not
// know, its extension with the dot.
func Label(name, file string) string {
	if ext := text.Ext(file); name == "" && slices.Contains(foreign, ext) {
		return ext
	}
	return name
}

// hosts lists, by family, the extensions of files that hold its code and that no
// grammar here reads. A mention in one may be a use.
var hosts = map[string][]string{
	"typescript": {".vue", ".svelte", ".astro", ".mdx", ".marko"},
	"python":     {".pyx", ".pxd", ".ipynb"},
	"go":         {".s", ".templ"},
	"c":          {".s", ".m", ".mm", ".cu", ".inc", ".inl", ".ipp", ".def", ".y"},
	"java":       {".groovy", ".scala", ".jsp"},
	"kotlin":     {".groovy", ".scala"},
	"ruby":       {".erb", ".haml", ".slim"},
}

// Hosts reports whether a file that no grammar reads may hold code in a language.
func Hosts(file, name string) bool {
	return slices.Contains(hosts[Family(name)], text.Ext(file))
}

// IsSource reports whether a file is in a language, known or not, or hosts one, and so is meant to be text.
func IsSource(name, file string) bool {
	if Label(name, file) != "" {
		return true
	}
	ext := text.Ext(file)
	for _, extensions := range hosts {
		if slices.Contains(extensions, ext) {
			return true
		}
	}
	return false
}
