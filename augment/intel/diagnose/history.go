package diagnose

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/zeebo/xxh3"

	"lspmux/internal/config"
	"lspmux/internal/jsonfile"
	"lspmux/workspace"
)

// Introduced returns the findings of after that before lacks. It pairs off those that say the same, first on lines of
// equal text and then on any line. So one that has only moved within its file is not new, even if its line was edited.
// Last come those of one code at the same place in one line, as a message may quote a line number or a type that has changed.
func Introduced(before, after []Finding) []Finding {
	type identity struct {
		path, code, message, line string
		column                    int
	}
	// Of several that say the same, those on unchanged lines are the old ones.
	for _, identify := range []func(Finding) identity{
		func(f Finding) identity {
			return identity{path: f.Path, code: f.Code, message: f.Message, line: f.Line}
		},
		func(f Finding) identity { return identity{path: f.Path, code: f.Code, message: f.Message} },
		func(f Finding) identity {
			if f.Code == "" || !f.IsLineUnique { // then only its words tell which it is
				return identity{path: f.Path, message: f.Message}
			}
			return identity{path: f.Path, code: f.Code, line: f.Line, column: f.Range.Start.Character}
		},
	} {
		without := func(all, these []Finding) []Finding {
			counts := map[identity]int{}
			for _, f := range these {
				counts[identify(f)]++
			}
			return slices.DeleteFunc(slices.Clone(all), func(f Finding) bool {
				counts[identify(f)]--
				return counts[identify(f)] >= 0
			})
		}
		before, after = without(before, after), without(after, before)
	}
	return after
}

// History remembers from one process to the next what was last reported in each
// file. It is a cache: what is lost of it only makes findings count as new.
type History struct{ dir string }

// HistoryOf returns the history that a client shares with all who have its cache folder.
func HistoryOf(snap *workspace.Snapshot) History {
	return History{filepath.Join(config.DirsOf(snap.Options().Env).Cache, "diagnostics")}
}

// Record is what the last two calls reported in a file.
type Record struct{ Last, Earlier []Finding }

func (h History) file(path string) string {
	return filepath.Join(h.dir, fmt.Sprintf("%016x.json", xxh3.HashString(path)))
}

// committedFindings are those of a file as it is in HEAD. Their key names that commit and the servers' processes.
type committedFindings struct {
	Key      string
	Mark     int // of the request that found them
	Findings []Finding
}

const committedSuffix = ".head"

func (h History) committed(path string) committedFindings {
	return jsonfile.Read[committedFindings](h.file(path) + committedSuffix)
}

func (h History) keepCommitted(path string, findings committedFindings) error {
	return jsonfile.Write(h.file(path)+committedSuffix, findings)
}

// Read returns the record of the file at a real path, which is empty if there is none.
func (h History) Read(path string) Record { return jsonfile.Read[Record](h.file(path)) }

// Write replaces a file's record.
func (h History) Write(path string, record Record) error {
	if len(record.Last)+len(record.Earlier) == 0 {
		return jsonfile.Remove(h.file(path))
	}
	return jsonfile.Write(h.file(path), record)
}
