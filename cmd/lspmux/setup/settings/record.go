package settings

import (
	"fmt"
	"path/filepath"

	"github.com/zeebo/xxh3"

	"lspmux/internal/jsonfile"
)

// record is what lspmux has added to one file that the file itself does not show.
type record struct {
	WasWritten     bool     `json:"wasWritten"`
	CreatedFile    bool     `json:"createdFile,omitempty"`
	CreatedFolders []string `json:"createdFolders,omitempty"`
	// AddedLineEnd is set if lspmux has ended the user's last line, to put its part after it.
	AddedLineEnd bool `json:"addedLineEnd,omitempty"`
	// Members are the JSON pointers of the members that lspmux has added besides its own, such as /mcpServers.
	Members []string `json:"members,omitempty"`
	// Digest is that of the text that lspmux wrote last, by which an edit of the user's is noticed.
	Digest string `json:"digest,omitempty"`

	path string
}

func digestOf(text string) string { return fmt.Sprintf("%016x", xxh3.HashString(text)) }

func readRecord(state, file string) *record {
	path := filepath.Join(state, "setup", digestOf(file)+".json")
	r := jsonfile.Read[record](path)
	r.path = path
	return &r
}

func (r *record) clear() { *r = record{path: r.path} }

func (r *record) save() error {
	if !r.WasWritten {
		return jsonfile.Remove(r.path)
	}
	return jsonfile.Write(r.path, r)
}
