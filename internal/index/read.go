package index

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// The problems of files that cannot hold an answer.
const (
	problemBinary = "it is binary"
	problemGone   = "it no longer exists"
)

const indexSetting = "limits.index_file_bytes"

func overLimit(setting string, limit int) string {
	return fmt.Sprintf("it is over %s (%d)", setting, limit)
}

// readSource returns a file's text, or else why there is none. A problem is
// lasting when only a change to the file can end it.
func readSource(path, lang, setting string, limit int) (source []byte, problem string, lasting bool) {
	source, size, err := readUpTo(path, limit)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, problemGone, false
	case err != nil:
		return nil, refusal.Cause(err), false
	case text.IsWide(source, language.IsSource(lang, path)):
		return nil, text.WideProblem, true
	case text.IsBinary(source, language.IsSource(lang, path)):
		return nil, problemBinary, true
	case size > int64(limit):
		return nil, overLimit(setting, limit), true
	}
	return source, "", true
}

// readUpTo reads a regular file, or only its start if it is over limit.
func readUpTo(path string, limit int) (source []byte, size int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fs.ErrNotExist
	}
	if info.Size() <= int64(limit) {
		source, err = os.ReadFile(path)
		return source, info.Size(), err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	source, err = io.ReadAll(io.LimitReader(file, text.BinaryProbe))
	return source, info.Size(), err
}
