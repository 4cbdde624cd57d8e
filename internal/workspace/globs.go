package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// configuredGlobs applies the include and exclude settings below dir, save those
// that would hide the folder which the user named.
func (s *Snapshot) configuredGlobs(dir string, off bool) func(path string) bool {
	include, exclude := s.Config().Include, s.Config().Exclude
	if off {
		include, exclude = nil, nil
	}
	if rel := s.Rel(dir); dir != s.Root() {
		exclude = slices.DeleteFunc(slices.Clone(exclude), func(glob string) bool { return matchGlob(glob, rel) })
		include = slices.DeleteFunc(slices.Clone(include), func(glob string) bool {
			base, _ := doublestar.SplitPattern(glob + "/*")
			return strings.Contains(glob, "/") && base != "." && !text.Within(base, rel) && !text.Within(rel, base)
		})
	}
	return s.globs(include, exclude)
}

// Globs returns the test of whether a real path passes a request's include and
// exclude. As in .gitignore, a glob without a slash matches a name at any depth,
// and one that matches a folder matches all that is in it.
func (s *Snapshot) Globs(include, exclude []string) (func(path string) bool, error) {
	for _, glob := range slices.Concat(include, exclude) {
		if !doublestar.ValidatePattern(glob) {
			return nil, refusal.Usage("%q is not a glob: close each [ and {, or put a backslash before it", glob)
		}
	}
	return s.globs(include, exclude), nil
}

func (s *Snapshot) globs(include, exclude []string) func(path string) bool {
	return func(path string) bool {
		matches := func(glob string) bool { return matchGlob(glob, s.Rel(path)) }
		return (len(include) == 0 || slices.ContainsFunc(include, matches)) && !slices.ContainsFunc(exclude, matches)
	}
}

func matchGlob(glob, rel string) bool {
	glob, rel = text.Composed(strings.TrimSuffix(glob, "/")), text.Composed(rel)
	anchored := strings.Contains(glob, "/")
	glob = strings.TrimPrefix(strings.TrimPrefix(glob, "./"), "/")
	for ; rel != "." && rel != "/"; rel = path.Dir(rel) {
		if anchored && doublestar.MatchUnvalidated(glob, rel) || !anchored && doublestar.MatchUnvalidated(glob, path.Base(rel)) {
			return true
		}
	}
	return false
}
