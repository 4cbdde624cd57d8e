package ruby

// The specifier is the argument of require or require_relative, such as a/b. The load path is known only at
// run time, so the folders that are usually on it are tried: lib, test and spec, at or above the file.

import (
	"bytes"
	"path/filepath"
	"strings"

	"lspmux/index/imports"
	"lspmux/internal/text"
)

type importFinder struct{ files *imports.Lookup }

func newImportFinder(files *imports.Lookup) imports.Finder { return importFinder{files} }

// Resolve finds the file of a require or require_relative. The load path is known only at run time, so the folders that
// are usually on it are tried: lib, test and spec, at or above the file.
func (f importFinder) Resolve(from, specifier string) imports.Target {
	if strings.Contains(specifier, "#{") {
		return imports.Target{}
	}
	path := strings.TrimSuffix(specifier, ".rb") + ".rb"
	beside := f.files.File(filepath.Join(imports.Dir(from), path))
	if text.StartsWithDots(specifier) || beside.Found() && requiresRelative(f.files.Text(from), specifier) {
		return beside
	}
	above := f.files.Upward(imports.Dir(from))
	for _, folder := range []string{"lib", "test", "spec"} {
		if target := f.files.FirstIn(above, filepath.Join(folder, path)); target.Found() {
			return target
		}
	}
	if ofAnotherGem := f.files.EndingIn(from, filepath.Join("lib", path), nil); ofAnotherGem.Found() {
		return ofAnotherGem
	}
	if target := f.files.File(filepath.Join(f.files.Root, path)); target.Found() && target.Files[0] != from {
		return target.AsGuess()
	}
	return imports.Outside
}

// requiresRelative reports whether a text gives the specifier to require_relative, which the specifier does not show.
func requiresRelative(source []byte, specifier string) bool {
	for line := range bytes.Lines(source) {
		_, argument, isCall := bytes.Cut(line, []byte("require_relative"))
		rest, startsAlike := bytes.CutPrefix(bytes.TrimLeft(argument, " \t(\"'"), []byte(specifier))
		endsThere := len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'')
		if isCall && startsAlike && endsThere {
			return true
		}
	}
	return false
}
