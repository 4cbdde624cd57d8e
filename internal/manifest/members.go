package manifest

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"lspmux/internal/inventory"
	"lspmux/internal/text"
)

// Membership is how a workspace manifest names its members.
type Membership struct {
	dirs  []string // named outright
	globs []string // relative to the manifest, with forward slashes
	// Of the folders that globs match, given as such a path, these keep some and leave some out. Either may be nil.
	admits, excludes func(rel string) bool
	excludedDirs     []string // with all below them, unless a glob without wildcards names one or a folder above it
	holding          []string // a folder that a glob matches must hold one of these
	hidden           bool     // wildcards match names that start with a dot
	// With sources, wildcards pass over what Git ignores, and what the manifest's ignoreFile does.
	sources    bool
	ignoreFile string
	// Implied members are a tool's default, which any other declaration replaces.
	Implied bool
}

// globbed reads a list of globs in which a leading "!" excludes, wherever it stands.
func globbed(globs []string, holding string) (*Membership, error) {
	var excluded []string
	rule := &Membership{holding: []string{holding}, excludes: func(rel string) bool {
		return slices.ContainsFunc(excluded, func(glob string) bool { return doublestar.MatchUnvalidated(glob, rel) })
	}}
	for _, written := range globs {
		glob, negated := strings.CutPrefix(written, "!")
		switch glob = cleanGlob(glob); {
		case !doublestar.ValidatePattern(glob):
			return nil, fmt.Errorf("%q is not a valid glob", written)
		case negated:
			excluded = append(excluded, text.Composed(glob))
		default:
			rule.globs = append(rule.globs, glob)
		}
	}
	return rule, nil
}

func cleanGlob(glob string) string { return path.Clean(strings.ReplaceAll(glob, `\`, "/")) }

// guessMembers is for a list that only running the build would complete.
func (m *Manifest) guessMembers(rule *Membership, cause string) {
	rule.globs, rule.sources = []string{"**"}, true
	if cause += ", so every build below it is taken for a member"; !slices.Contains(m.Unread, cause) {
		m.Unread = append(m.Unread, cause)
	}
}

// Excludes reports whether the manifest in root leaves dir out.
func (rule *Membership) Excludes(root, dir string) bool {
	return rule.excludes != nil && rule.excludes(text.Composed(text.Rel(root, dir))) ||
		slices.ContainsFunc(rule.excludedDirs, func(out string) bool { return text.Within(text.RealPath(out), dir) }) &&
			!slices.ContainsFunc(rule.globs, func(glob string) bool { return text.Within(Join(root, glob), dir) })
}

// Expand returns the folders that the manifest in root names or matches.
func (rule *Membership) Expand(root string) []string {
	dirs, prunes := slices.Clone(rule.dirs), inventory.IsDependencyFolder
	if rule.sources {
		prunes = inventory.NewIgnorer(root).Also(rule.ignoreFile).Prunes
	}
	for _, glob := range rule.globs {
		base, pattern := doublestar.SplitPattern(glob + "/")
		written := base
		base = text.RealPath(Join(root, base))
		matches := []string{"."}
		if pattern = strings.TrimSuffix(pattern, "/"); pattern != "" {
			matches, _ = doublestar.Glob(sourceFolders{os.DirFS(base), base, rule.hidden || strings.Contains("/"+pattern, "/."), prunes}, pattern, doublestar.WithNoFollow())
		}
		if len(matches) == 0 { // a folder may have a name such as "[id]"
			matches = []string{pattern}
		}
		for _, match := range matches {
			if rule.admits != nil && !rule.admits(text.Composed(path.Join(written, match))) {
				continue
			}
			dir := Join(base, match)
			if !rule.Excludes(root, dir) && slices.ContainsFunc(rule.holding, func(name string) bool { return IsFile(filepath.Join(dir, name)) }) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// sourceFolders hides files and pruned folders from a glob.
type sourceFolders struct {
	fs.FS
	base   string
	hidden bool // names that start with a dot are shown
	prunes func(dir string) bool
}

func (s sourceFolders) Stat(name string) (fs.FileInfo, error) { return fs.Stat(s.FS, name) }

func (s sourceFolders) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(s.FS, name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool {
		return entry.Type().IsRegular() || entry.Name()[0] == '.' && !s.hidden || s.prunes(filepath.Join(s.base, name, entry.Name()))
	}), err
}
