package index

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/imports"
	"lspmux/internal/index/resolve"
)

// Resolver returns the resolver of names over this view.
func (v *View) Resolver() *resolve.Resolver { return v.resolver() }

// Imports returns the resolver of import specifiers over this view.
func (v *View) Imports() *imports.Resolver { return v.imports() }

// newImports shares one resolver among the views whose unsaved text cannot move an import.
func (v *View) newImports() *imports.Resolver {
	for path, doc := range v.request.Unsaved {
		// In these languages a file's text says where it stands among the others.
		placing := slices.Contains([]string{"rust", "ruby", "java", "kotlin", "php"}, doc.Language)
		if doc.Gone || v.Has(path) && (placing || v.listing.find(path) == nil) {
			return v.makeImports()
		}
	}
	if v.listing.imports.Load() == nil {
		disk := v.ix.view(context.Background(), Request{Language: v.request.Language, Deadline: time.Now().AddDate(1, 0, 0)}, v.listing)
		v.listing.imports.CompareAndSwap(nil, disk.makeImports())
	}
	return v.listing.imports.Load()
}

func (v *View) makeImports() *imports.Resolver {
	ws := imports.Workspace{Root: v.ix.opts.Root, Manifests: v.ix.opts.Manifests, GoWork: v.ix.opts.GoWork, Read: v.Text}
	for _, file := range v.Files() {
		ws.Files = append(ws.Files, file.Path)
	}
	// On a cold index, reading a package clause from the text beats parsing for it.
	if p := v.ix.partition(v.listing); len(p.pending) <= len(p.byID)/50 {
		stored := sync.OnceValue(func() map[string][]byte {
			blobs, _ := v.blobs(headersTable)
			return blobs
		})
		ws.DeclaredPackage = func(path string) string {
			file, err := facts.Decode(stored()[path])
			if err != nil {
				file = v.Facts(path)
			}
			if file == nil {
				return ""
			}
			return file.Package
		}
	}
	return imports.New(ws)
}

// source is a view as the resolver of names asks it.
type source struct {
	*View
	// refused holds the files that the index does not parse, and that only a word led to.
	refused map[string]bool
	// texts, of size bytes, spare a read to each of the many searches of one walk.
	texts map[string][]byte
	size  int
}

func (s *source) Text(path string) ([]byte, error) {
	const mostBytes = 16 << 20
	if content, ok := s.texts[path]; ok {
		return content, nil
	}
	content, err := s.View.Text(path)
	if s.size += len(content); s.texts == nil || s.size > mostBytes {
		s.texts, s.size = map[string][]byte{}, len(content)
	}
	if err == nil {
		s.texts[path] = content
	}
	return content, err
}

// Facts parses a file that is too large to index when the request or an import names it.
func (s *source) Facts(path string) *facts.File {
	if _, parsed := s.keys.Load(path); s.refused[path] && !parsed {
		s.miss(path, s.Problem(path))
		return nil
	}
	return s.View.Facts(path)
}

func (s *source) sift(paths []string) []string {
	for _, path := range paths {
		if s.Problem(path) != "" && s.Parses(s.Language(path)) {
			s.refused[path] = true
		}
	}
	return paths
}

func (s *source) Declaring(name string) []string { return s.sift(s.View.Declaring(name)) }

func (s *source) Folder(dir string) []string {
	prefix := strings.TrimSuffix(dir, string(filepath.Separator)) + string(filepath.Separator)
	inside := func(path string) bool {
		name, ok := strings.CutPrefix(path, prefix)
		return ok && !strings.ContainsRune(name, filepath.Separator)
	}
	var paths []string
	for _, e := range s.listing.from(prefix) {
		if !strings.HasPrefix(e.Path, prefix) {
			break
		}
		if inside(e.Path) && !s.isUnsaved(e.Path) {
			paths = append(paths, e.Path)
		}
	}
	for _, path := range s.unsaved {
		if inside(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (s *source) Mentioning(word string) []string {
	paths := s.sift(s.Mentions(word))
	// The resolver would parse them one at a time.
	s.Load(slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		e := s.listing.find(path)
		return e != nil && e.stored.Load() != nil
	}))
	return paths
}

func (s *source) Imported(from, specifier string) resolve.Module {
	target := s.Imports().Resolve(from, s.Language(from), specifier)
	for _, broken := range s.Imports().Broken(from, s.Language(from), specifier, target) {
		s.miss(broken.Path, broken.Cause)
	}
	return resolve.ModuleOf(target)
}

func (s *source) Importing(path string) []string { return s.Graph().Importers(path) }
