// Package settings puts lspmux's part into another program's settings file, and takes it out again.
//
// A file is changed as text, piece by piece, and never written anew from its values. So its comments, order, indents
// and line ends stay as they were. There is one Format for each kind of file.
package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/platform"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// Format is how lspmux's part is told from the rest of a file.
type Format interface {
	// add makes the document hold part. The record says what earlier runs have added, and is brought up to date.
	add(d *document, part string, r *record) error
	remove(d *document, part string, r *record) error
}

// File is one file of a client's settings, and lspmux's part of it.
type File struct {
	Path   string
	Format Format
	Part   string
}

// Piece is one change to a file's text.
type Piece struct {
	Removed, Added string
}

// document is the text of a file while it is changed, without any BOM.
type document struct {
	text   string
	isCRLF bool
	// force allows lspmux's part to be replaced although the user has edited it.
	force  bool
	pieces []Piece
}

func newDocument(body []byte, force bool) *document {
	return &document{text: string(body), isCRLF: bytes.Contains(body, []byte("\r\n")), force: force}
}

// replace puts new text, which has LF for its line ends, in place of a span.
func (d *document) replace(start, end int, with string) {
	piece := Piece{Removed: text.WithLF(d.text[start:end]), Added: with}
	if piece.Removed == with {
		return
	}
	if d.isCRLF {
		with = strings.ReplaceAll(with, "\n", "\r\n")
	}
	d.text = d.text[:start] + with + d.text[end:]
	d.pieces = append(d.pieces, piece)
}

// appendParagraph adds lines at the end, after an empty line.
func (d *document) appendParagraph(lines string, r *record) {
	switch {
	case d.text == "":
	case strings.HasSuffix(d.text, "\n"):
		lines = "\n" + lines
	default:
		lines = "\n\n" + lines
		r.AddedLineEnd = true
	}
	d.replace(len(d.text), len(d.text), lines)
}

// removeParagraph removes some whole lines, with the empty line before them.
func (d *document) removeParagraph(start, end int, r *record) {
	if start > 0 {
		if above := d.lineStart(start - 1); strings.TrimSpace(d.text[above:start]) == "" {
			start = above
		}
	}
	if r.AddedLineEnd && end == len(d.text) {
		start = len(strings.TrimSuffix(strings.TrimSuffix(d.text[:start], "\n"), "\r"))
	}
	d.replace(start, end, "")
}

func (d *document) lineAt(offset int) int { return strings.Count(d.text[:offset], "\n") + 1 }

func (d *document) lineStart(offset int) int { return strings.LastIndexByte(d.text[:offset], '\n') + 1 }

// lineEnd returns where the line after that of an offset starts.
func (d *document) lineEnd(offset int) int {
	if length := strings.IndexByte(d.text[offset:], '\n'); length >= 0 {
		return offset + length + 1
	}
	return len(d.text)
}

// faultAt returns an error about a place in the document.
func (d *document) faultAt(offset int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", d.lineAt(offset), fmt.Sprintf(format, args...))
}

// Change is what is to become of one file. Nothing is written until Apply.
type Change struct {
	Path   string
	Pieces []Piece
	// Creates and Deletes are set if the file comes or goes as a whole.
	Creates, Deletes bool

	target  string // the real path, as settings are often links into a repository of them
	content []byte
	mode    fs.FileMode
	record  *record
}

// Options say what Plan is to do.
type Options struct {
	// State is lspmux's state folder.
	State         string
	Remove, Force bool
}

// Plan works out the change to a file. It refuses one that does not parse, and names the place.
func Plan(file File, opts Options) (*Change, error) {
	c := &Change{Path: file.Path, target: followLinks(file.Path), mode: 0o644}
	c.record = readRecord(opts.State, c.target)
	old, err := os.ReadFile(c.target)
	isAbsent := errors.Is(err, fs.ErrNotExist)
	switch {
	case isAbsent && opts.Remove:
		c.record.clear()
		return c, nil
	case isAbsent:
		c.Creates = true
		c.record.clear()
		c.record.CreatedFile = true
		c.record.CreatedFolders = missingFolders(c.target)
	case err != nil:
		return nil, err
	case text.IsWide(old, true):
		return nil, refusal.New(refusal.Invalid, "%s is in UTF-16, so nothing was changed; save it as UTF-8, and repeat", file.Path)
	}
	if info, err := os.Stat(c.target); err == nil {
		c.mode = info.Mode().Perm()
	}
	body := text.TrimBOM(old)
	d := newDocument(body, opts.Force)
	change := file.Format.add
	if opts.Remove {
		change = file.Format.remove
	}
	if err := change(d, file.Part, c.record); err != nil {
		return nil, refusal.New(refusal.Invalid, "nothing was changed, because of %s, %v", file.Path, err)
	}
	c.Pieces = d.pieces
	c.content = slices.Concat(old[:len(old)-len(body)], []byte(d.text))
	if opts.Remove && strings.TrimSpace(d.text) == "" {
		c.deleteIfLspmuxs(file)
	}
	deletesLink := c.Deletes && isLink(c.target)
	if len(c.Pieces) > 0 && c.mode&0o200 == 0 && !deletesLink {
		return nil, refusal.New(refusal.ReadOnly,
			"%s is read-only, so nothing was changed; make it writable, or print the settings and add them where it is made", file.Path)
	}
	c.record.WasWritten = !opts.Remove
	return c, nil
}

// deleteIfLspmuxs has a file that is left empty deleted, unless it is the user's.
func (c *Change) deleteIfLspmuxs(file File) {
	_, isWholeFile := file.Format.(Whole)
	if !isLink(file.Path) {
		c.Deletes = isWholeFile || c.record.CreatedFile
	} else if isWholeFile {
		c.Deletes = true
		c.target = file.Path // the link goes, and what it leads to stays as it is
	}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// HoldsPart reports whether a file has lspmux's part, of any version. The error says where the file does not parse.
func (f File) HoldsPart() (bool, error) {
	content, _ := os.ReadFile(f.Path) // Plan reports a file that cannot be read
	d := newDocument(text.TrimBOM(content), true)
	err := f.Format.remove(d, f.Part, &record{})
	if fault, isSyntax := errors.AsType[*syntaxError](err); isSyntax {
		return false, fault
	}
	return len(d.pieces) > 0 || err != nil, nil // any other error is about the part itself
}

// followLinks returns the real path that a file has, or will have if a link leads to where none is yet.
func followLinks(path string) string {
	path = text.RealPath(path)
	target, err := os.Readlink(path)
	if err != nil {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(path), target)
	}
	return text.RealPath(target)
}

// missingFolders returns the folders above a path that do not exist, the innermost first.
func missingFolders(path string) (missing []string) {
	for dir := filepath.Dir(path); !text.Exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

// Apply makes the change.
func (c *Change) Apply() error {
	var err error
	switch {
	case c.Deletes:
		err = platform.WhenFree(func() error { return os.Remove(c.target) })
		for _, folder := range c.record.CreatedFolders {
			_ = os.Remove(folder) // one that holds something else by now stays
		}
	case len(c.Pieces) > 0:
		err = cmp.Or(os.MkdirAll(filepath.Dir(c.target), 0o755), c.write())
	}
	if err != nil {
		return err
	}
	return c.record.save()
}

// write replaces the file in one step, unless a copy would lose its other names or its owner.
func (c *Change) write() error {
	if info, err := os.Stat(c.target); err == nil {
		owner := platform.OwnerOf(info)
		if platform.IdentityOf(c.target, info).Links > 1 || owner != nil && owner.User != os.Getuid() {
			return os.WriteFile(c.target, c.content, c.mode)
		}
	}
	return platform.ReplaceFile(c.target, c.content, c.mode)
}
