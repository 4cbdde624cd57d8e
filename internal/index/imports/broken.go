package imports

import (
	"slices"
	"strings"

	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/monorepo"
)

// Broken returns the broken manifests without which an import in from led to t, and
// which may have led it elsewhere.
func (r *Resolver) Broken(from, lang, specifier string, t Target) []manifest.Problem {
	family := language.Family(lang)
	// In Rust, the name of a crate that is not known passes for that of an item.
	first, _, _ := strings.Cut(specifier, "::")
	unknownCrate := family == "rust" && len(t.Rest) > 0 && t.Rest[0] == first
	if t.Found() && !t.Guess && !unknownCrate {
		return nil
	}
	var problems []manifest.Problem
	switch family {
	case "typescript":
		if config := r.nodeScopeOf(from).config; config != nil {
			problems = slices.Clone(config.Problems)
		}
		fallthrough
	case "go", "python", "rust":
		_, met := r.ws.Manifests.Root(from, monorepo.RootRule{Family: family, Markers: manifest.Names(family), GoWork: r.ws.GoWork})
		problems = append(problems, met...)
	case "c":
		if m := r.database(dirOf(from)); m != nil && m.Problem != nil {
			problems = append(problems, *m.Problem)
		}
	}
	return problems
}
