package text

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"lspmux/internal/platform"

	"golang.org/x/text/unicode/norm"
)

// PathOf returns the path that a file URI names, without following links. It
// reports false for any other scheme, and for a URI with no path, which Neovim
// gives a buffer that has no name. A drive letter comes back in upper case,
// so that "C:" and "c%3A" name one file.
func PathOf(uri string) (string, bool) {
	if len(uri) < 5 || !strings.EqualFold(uri[:5], "file:") {
		return "", false
	}
	// Clients differ in what they escape, so '#' and '?' are taken as part of
	// the name, and so is a '%' that starts no escape.
	path := uri[5:]
	if path == "" || path == "//" || path == "//localhost" {
		return "", false
	}
	if rest, ok := strings.CutPrefix(path, "//"); ok {
		path = strings.TrimPrefix(rest, "localhost")
		if !strings.HasPrefix(path, "/") {
			path = "//" + rest
		}
	}
	if plain, err := url.PathUnescape(path); err == nil {
		path = plain
	}
	if len(path) >= 3 && path[0] == '/' && path[2] == ':' {
		path = strings.ToUpper(path[:2]) + path[2:]
		if filepath.VolumeName(path[1:]) != "" {
			path = path[1:]
		}
	}
	return filepath.Clean(filepath.FromSlash(path)), true
}

// URIOf returns the file URI of an absolute path.
func URIOf(path string) string {
	path = filepath.ToSlash(path)
	if share, isOnNetwork := strings.CutPrefix(path, "//"); isOnNetwork && platform.IsWindows {
		host, rest, _ := strings.Cut(share, "/")
		return (&url.URL{Scheme: "file", Host: host, Path: "/" + rest}).String()
	}
	if !strings.HasPrefix(path, "/") {
		path = "/" + path
	}
	return (&url.URL{Scheme: "file", Path: path}).String()
}

// RealPath resolves the links in an absolute path. Parts that do not exist yet
// are kept as written under the nearest folder that does. A name whose accents are composed
// otherwise than on the disk stands for the name there, as it does on macOS. So does one
// in another case, where the disk ignores that.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		if platform.IsWindows { // EvalSymlinks has mended the case
			return resolved
		}
		return Respelled(resolved, platform.PathOnDisk(resolved))
	}
	dir := filepath.Dir(path)
	if dir == path {
		return path
	}
	dir = RealPath(dir)
	name := filepath.Base(path)
	if composed, decomposed := Composed(name), norm.NFD.String(name); composed != decomposed {
		for _, spelling := range []string{name, composed, decomposed} {
			if resolved, err := filepath.EvalSymlinks(filepath.Join(dir, spelling)); err == nil {
				return resolved
			}
		}
	}
	return filepath.Join(dir, name)
}

// Respelled returns the system's own path of a file if that is only another spelling of path, and otherwise path.
func Respelled(path, onDisk string) string {
	if onDisk != "" && strings.EqualFold(Composed(path), Composed(onDisk)) {
		return onDisk
	}
	return path
}

// Composed returns a path or a glob in the one form in which accents compare.
func Composed(path string) string { return norm.NFC.String(path) }

// Within reports whether path is dir or lies below it. Both must be clean.
func Within(dir, path string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == filepath.Separator || strings.HasSuffix(dir, string(filepath.Separator)))
}

// Rel returns path as results show it: relative to root with forward slashes,
// or absolute when it lies outside.
func Rel(root, path string) string {
	if path == root {
		return "."
	}
	if Within(root, path) {
		path = strings.TrimPrefix(path[len(root):], string(filepath.Separator))
	}
	return filepath.ToSlash(path)
}

// StartsWithDots reports whether the first part of a path with forward slashes is "." or "..".
func StartsWithDots(path string) bool {
	first, _, _ := strings.Cut(path, "/")
	return first == "." || first == ".."
}

// Ext returns a file's extension, with its dot, in lower case.
func Ext(path string) string { return strings.ToLower(filepath.Ext(path)) }

// Stem returns a file's name without its folder and its extension.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// Exists reports whether anything is at path, if only a broken link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// TopOf returns the top of the file system, or on Windows of the drive, that holds an absolute path.
func TopOf(path string) string { return filepath.VolumeName(path) + string(filepath.Separator) }
