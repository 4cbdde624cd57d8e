package inventory

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"lspmux/internal/git"
	"lspmux/internal/text"
)

// dependencyFolders hold other people's code or a tool's state wherever they stand.
var dependencyFolders = []string{
	".git", ".hg", ".svn", ".jj", "node_modules", "bower_components", ".pnpm-store", ".venv", "site-packages",
	"__pycache__", ".tox", ".nox", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".gradle",
}

// exclusions are the options that make git ls-files ignore what an Ignorer does by name.
func exclusions() []string {
	options := []string{"--exclude-standard"}
	for _, name := range dependencyFolders {
		options = append(options, "--exclude="+name+"/")
	}
	return options
}

// IsDependencyFolder also knows a virtual environment and Cargo's output by their marks.
func IsDependencyFolder(dir string) bool {
	var mark string
	switch name := filepath.Base(dir); name {
	case "venv", "env", ".env":
		mark = "pyvenv.cfg"
	case "target":
		mark = "CACHEDIR.TAG"
	default:
		return slices.Contains(dependencyFolders, name)
	}
	return text.Exists(filepath.Join(dir, mark))
}

// Ignorer answers from the ignore files of a workspace, without running Git, so
// it does not know of files that are tracked in spite of them. It reads each
// ignore file once: make a new one when one changes. It is safe for concurrent use.
type Ignorer struct {
	root  string
	inGit func() bool
	also  string   // the name of one more ignore file in root
	byDir sync.Map // folder to the ignoreRules in force there
}

// NewIgnorer returns an ignorer for the paths below root.
func NewIgnorer(root string) *Ignorer {
	return &Ignorer{root: root, inGit: sync.OnceValue(func() bool { return git.Top(root) != "" })}
}

// Also has a new ignorer read a tool's own ignore file in the root too. It returns ig.
func (ig *Ignorer) Also(name string) *Ignorer {
	ig.also = name
	return ig
}

// Prunes reports whether dir is, or lies in, an ignored folder or a dependency folder.
func (ig *Ignorer) Prunes(dir string) bool {
	if dir == ig.root || !text.Within(ig.root, dir) {
		return false
	}
	parent := filepath.Dir(dir)
	return ig.Prunes(parent) || IsDependencyFolder(dir) || ig.rules(parent, nil).ignore(dir, true)
}

// Ignores reports whether a file is ignored or lies in a folder that is pruned.
func (ig *Ignorer) Ignores(file string) bool {
	dir := filepath.Dir(file)
	return text.Within(ig.root, dir) && (ig.Prunes(dir) || ig.rules(dir, nil).ignore(file, false))
}

// InDependency reports whether path lies in a dependency folder below root.
func InDependency(root, path string) bool {
	for dir := filepath.Dir(path); dir != root && text.Within(root, dir); dir = filepath.Dir(dir) {
		if IsDependencyFolder(dir) {
			return true
		}
	}
	return false
}

// IsIgnoreFile reports whether a change to path can change what an Ignorer says.
func IsIgnoreFile(path string) bool {
	name := filepath.Base(path)
	return name == ".gitignore" || name == ".ignore"
}

// ignoreRule is one line of an ignore file. It speaks of an entry itself, never of
// the folders above it, as in Git; go-git's matcher differs there after a "!".
type ignoreRule struct {
	dir, glob                     string
	anchored, foldersOnly, negate bool
}

func parseIgnoreRule(dir, line string) ignoreRule {
	rule := ignoreRule{dir: dir}
	glob := strings.TrimRight(line, " ")
	if strings.HasSuffix(glob, `\`) && glob != line {
		glob += " "
	}
	glob, rule.negate = strings.CutPrefix(glob, "!")
	glob, rule.foldersOnly = strings.CutSuffix(glob, "/")
	rule.anchored = strings.Contains(glob, "/")
	// To Git, braces are plain, and "a/**" does not match a itself.
	glob = strings.ReplaceAll(strings.ReplaceAll(glob, `\{`, "{"), "{", `\{`)
	if strings.Contains(glob, "[:") {
		glob = strings.NewReplacer("[:digit:]", "0-9", "[:lower:]", "a-z", "[:upper:]", "A-Z", "[:alpha:]", "a-zA-Z",
			"[:alnum:]", "a-zA-Z0-9", "[:xdigit:]", "0-9a-fA-F", "[:space:]", " \t", "[:blank:]", " \t").Replace(glob)
	}
	if strings.HasSuffix(glob, "/**") {
		glob += "/*"
	}
	rule.glob = strings.TrimPrefix(glob, "/")
	return rule
}

// ignoreRules are in rising order of precedence.
type ignoreRules []ignoreRule

func (rules ignoreRules) ignore(path string, isDir bool) bool {
	base := filepath.Base(path)
	for _, rule := range slices.Backward(rules) {
		name := base
		if rule.anchored {
			name = text.Rel(rule.dir, path)
		}
		if (isDir || !rule.foldersOnly) && doublestar.MatchUnvalidated(rule.glob, name) {
			return !rule.negate
		}
	}
	return false
}

// rules returns the rules for the entries of dir. holds, if set, tells whether
// dir has an entry of some name, which saves looking for each ignore file.
func (ig *Ignorer) rules(dir string, holds func(name string) bool) ignoreRules {
	if known, ok := ig.byDir.Load(dir); ok {
		return known.(ignoreRules)
	}
	var rules ignoreRules
	names := []string{".gitignore"}
	if !ig.inGit() { // Git does not read this one
		names = append(names, ".ignore")
	}
	if (holds == nil || holds(".git")) && git.IsTop(dir) {
		// An outer repository's rules end here.
		names = []string{".git/info/exclude", ".gitignore"}
		holds = nil
	} else if dir != ig.root {
		rules = slices.Clip(ig.rules(filepath.Dir(dir), nil))
	}
	if dir == ig.root && ig.also != "" {
		names = append(names, ig.also)
	}
	for _, name := range names {
		if holds != nil && !holds(name) {
			continue
		}
		file := filepath.Join(dir, name)
		if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
			continue
		}
		content, _ := os.ReadFile(file) // one that cannot be read hides nothing
		if !ig.inGit() {                // to Git, a CR alone is part of a name
			content = text.LoneCRsAsLF(content)
		}
		for line := range strings.Lines(string(text.TrimBOM(content))) {
			if line = strings.TrimRight(line, "\r\n"); strings.TrimSpace(line) != "" && line[0] != '#' {
				rules = append(rules, parseIgnoreRule(dir, line))
			}
		}
	}
	ig.byDir.Store(dir, rules)
	return rules
}
