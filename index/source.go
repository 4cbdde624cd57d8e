package index

// This file connects a Reader to the two resolvers: of import specifiers, and of names.

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"lspmux/index/facts"
	"lspmux/index/imports"
	"lspmux/index/resolve"
	"lspmux/monorepo"
)

// Resolver returns the resolver of names over the Reader's files.
func (r *Reader) Resolver() *resolve.Resolver { return r.resolver() }

// Imports returns the resolver of import specifiers over the Reader's files.
func (r *Reader) Imports() *imports.Resolver { return r.imports() }

// sharedOrNewImports shares one resolver among the readers of a listing whose unsaved text cannot move an import.
func (r *Reader) sharedOrNewImports() *imports.Resolver {
	if r.unsavedMayMoveImports() {
		return r.newImports()
	}
	var manifests *monorepo.Cache
	if r.ix.opts.Manifests != nil {
		manifests = r.ix.opts.Manifests.Cache()
	}
	known := r.listing.imports.Load()
	if known != nil && known.manifests == manifests {
		return known.resolver
	}
	// It outlives this request, so it reads through a Reader that never expires.
	lasting := Request{Language: r.request.Language, Deadline: farFuture()}
	made := &sharedImports{r.ix.newReader(context.Background(), lasting, r.listing).newImports(), manifests}
	r.listing.imports.Store(made)
	return made.resolver
}

// sharedImports is a resolver with the manifests that it has read. A change to any of those replaces their cache.
type sharedImports struct {
	resolver  *imports.Resolver
	manifests *monorepo.Cache
}

// unsavedMayMoveImports reports whether a file is deleted or new, or has text that says where it stands among the others.
func (r *Reader) unsavedMayMoveImports() bool {
	for path, doc := range r.request.Unsaved {
		if doc.Gone || r.Has(path) && (r.listing.find(path) == nil || imports.ReadsText(doc.Language)) {
			return true
		}
	}
	return false
}

// newImports makes a resolver of import specifiers over the files and texts that this Reader sees.
func (r *Reader) newImports() *imports.Resolver {
	opts := &r.ix.opts
	ws := imports.Workspace{Root: opts.Root, Manifests: opts.Manifests, Chosen: opts.Chosen, Read: r.Text}
	for _, file := range r.Files() {
		ws.Files = append(ws.Files, file.Path)
	}
	// On a cold index, reading a package clause from the text beats parsing for it.
	p := r.ix.partition(r.listing)
	if isWarm := len(p.pending) <= len(p.byID)/50; isWarm {
		ws.DeclaredPackage = r.declaredPackages()
	}
	return imports.New(ws)
}

// declaredPackages returns a function that gives a file's package, from the stored headers if it can.
func (r *Reader) declaredPackages() func(path string) string {
	headers := sync.OnceValue(func() map[string][]byte {
		blobs, _ := r.storedBlobs(headersTable)
		return blobs
	})
	return func(path string) string {
		file, err := facts.Decode(headers()[path])
		if err != nil {
			file, _ = r.parse(path) // Facts would keep them, and this Reader may outlive its request
		}
		if file == nil {
			return ""
		}
		return file.Package
	}
}

func (r *Reader) newResolver() *resolve.Resolver { return resolve.New(r.newSource()) }

func (r *Reader) newSource() *source {
	return &source{Reader: r, skipped: map[string]bool{}, texts: map[string][]byte{}}
}

// source is a Reader as a resolve.Source. The resolver never calls two of its methods at once.
type source struct {
	*Reader
	// skipped holds the files that the index does not parse, and that only a word led to.
	skipped map[string]bool
	// texts spares a read to each of the many searches of one request.
	texts     map[string][]byte
	textBytes int
	// needed has the paths of the broken manifests that this source's imports needed.
	needed []string
}

const maxTextBytes = 16 << 20

// Text returns a file's text, and keeps it for the resolver's next search. All that is kept is dropped when it outgrows
// maxTextBytes.
func (s *source) Text(path string) ([]byte, error) {
	if content, ok := s.texts[path]; ok {
		return content, nil
	}
	content, err := s.Reader.Text(path)
	if err != nil {
		return nil, err
	}
	if s.textBytes+len(content) > maxTextBytes {
		s.texts = map[string][]byte{}
		s.textBytes = 0
	}
	s.texts[path] = content
	s.textBytes += len(content)
	return content, nil
}

// Facts parses a file that is too large to index only when the request or an import names it.
func (s *source) Facts(path string) *facts.File {
	if s.skipped[path] && !s.HasParsed(path) {
		s.addGap(path, s.Problem(path))
		return nil
	}
	return s.Reader.Facts(path)
}

// noteSkipped adds to skipped the code among paths that has a problem.
func (s *source) noteSkipped(paths []string) {
	for _, path := range paths {
		if s.Problem(path) != "" && s.Parses(s.Language(path)) {
			s.skipped[path] = true
		}
	}
}

func (s *source) Declaring(name string) []string {
	paths := s.Reader.Declaring(name)
	s.noteSkipped(paths)
	return paths
}

func (s *source) Mentioning(word string) []string {
	paths := s.Mentions(word)
	s.noteSkipped(paths)
	// The resolver would parse those that are not stored one at a time.
	s.Load(slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		e := s.listing.find(path)
		return e != nil && e.stored.Load() != nil
	}))
	return paths
}

func (s *source) Folder(dir string) []string { return s.filesIn(dir) }

// filesIn returns the files directly in dir, sorted, including those that exist only as unsaved text.
func (r *Reader) filesIn(dir string) []string {
	const separator = string(filepath.Separator)
	prefix := strings.TrimSuffix(dir, separator) + separator
	isDirectlyInside := func(path string) bool {
		name, ok := strings.CutPrefix(path, prefix)
		return ok && !strings.Contains(name, separator)
	}
	var paths []string
	first, _ := findEntry(r.listing.entries, prefix)
	for _, e := range r.listing.entries[first:] {
		if !strings.HasPrefix(e.Path, prefix) {
			break
		}
		if isDirectlyInside(e.Path) && !r.isUnsaved(e.Path) {
			paths = append(paths, e.Path)
		}
	}
	for _, path := range r.unsaved {
		if isDirectlyInside(path) {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths
}

func (s *source) Imported(from, specifier string) resolve.Module {
	language := s.Language(from)
	target := s.Imports().Resolve(from, language, specifier)
	for _, broken := range s.Imports().Broken(from, language, specifier, target) {
		s.addGap(broken.Path, broken.Cause)
		s.brokenManifests.Store(broken.Path, true)
		s.needed = append(s.needed, broken.Path)
	}
	return resolve.ModuleOf(target)
}

func (s *source) Importing(path string) []string { return s.ImportGraph().Importers(path) }
