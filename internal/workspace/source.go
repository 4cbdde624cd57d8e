package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// Skipped is a file or folder in scope that was not examined.
type Skipped struct {
	Path string // real path
	// Reason is a clause such as "it is binary".
	Reason string
	// Harmless is set when the file cannot hold an answer, so the result stays complete.
	Harmless bool
}

// ReadSource is Read for one of many files: for a binary, oversized or
// unreadable one it returns the entry to report.
func (s *Snapshot) ReadSource(path string) ([]byte, *Skipped) {
	content, err := s.Read(path)
	if _, large := errors.AsType[*tooLargeError](err); large {
		content = FileHead(path, text.BinaryProbe)
	}
	switch source := language.IsSource(s.Language(path, content), path); {
	case text.IsWide(content, source):
		return nil, &Skipped{Path: path, Reason: text.WideProblem}
	case text.IsBinary(content, source):
		return nil, &Skipped{Path: path, Reason: "it is binary", Harmless: true}
	case err != nil:
		return nil, &Skipped{Path: path, Reason: refusal.Cause(err), Harmless: errors.Is(err, fs.ErrNotExist)}
	}
	return content, nil
}

// detect names the language of a file on disk, by its shebang when it has no extension.
func (s *Snapshot) detect(file File) string {
	name := s.Language(file.Path, nil)
	if name == "" && file.Size > 2 && filepath.Ext(file.Path) == "" {
		name = s.Language(file.Path, FileHead(file.Path, 256))
	}
	return name
}

// FileHead returns up to n bytes from the start of a file, or none when it cannot be read.
func FileHead(path string, n int) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	head := make([]byte, n)
	n, _ = file.Read(head)
	return head[:n]
}
