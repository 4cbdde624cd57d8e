package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"os"

	"lspmux/internal/config"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/servers"
)

// Snapshot is one client's view at the moment of one request. Paths given to
// its methods are absolute real paths. It is safe for concurrent use.
type Snapshot struct {
	ws      *Workspace
	session *Session
	state   *sessionState
	owner   *servers.Owner
	docs    map[string]*Document // the client's, with the overlay
	overlay map[string][]byte
	lent    map[*servers.Instance][]string // files of the overlay that an instance sees although they are another's

	// Progress, when set by the front door, is told how far long work has come.
	Progress func(title string, done, total int)
}

// Snapshot fixes the client's unsaved text for one request.
func (s *Session) Snapshot() *Snapshot {
	state := s.state.Load()
	return &Snapshot{ws: s.ws, session: s, state: state, owner: s.owner, docs: state.docs}
}

// With returns a snapshot in which files have other text, or are gone where the
// text is nil. Servers asked through it see that text, and a gone file as empty;
// the disk and other snapshots do not.
func (s *Snapshot) With(overlay map[string][]byte) *Snapshot {
	trial := &Snapshot{
		ws: s.ws, session: s.session, state: s.state, owner: &servers.Owner{},
		docs: maps.Clone(s.docs), overlay: map[string][]byte{}, Progress: s.Progress,
	}
	maps.Copy(trial.overlay, s.overlay)
	for path, content := range overlay {
		doc := Document{Path: path, URI: text.URIOf(path), Language: s.Language(path, content)}
		if open := s.docs[path]; open != nil {
			doc = *open
		}
		doc.Text = content
		trial.docs[path], trial.overlay[path] = &doc, content
	}
	return trial
}

// Lending is With, where some servers also see changed files of other projects, which they would else read from the disk.
func (s *Snapshot) Lending(overlay map[string][]byte, lent map[*servers.Instance][]string) *Snapshot {
	trial := s.With(overlay)
	trial.lent = lent
	return trial
}

// Workspace returns what the client shares with others.
func (s *Snapshot) Workspace() *Workspace { return s.ws }

// Session returns the client's session, which may have moved on since the snapshot.
func (s *Snapshot) Session() *Session { return s.session }

// Root returns the workspace's real path.
func (s *Snapshot) Root() string { return s.ws.root }

// Config returns the client's settings.
func (s *Snapshot) Config() *config.Config { return s.session.opts.Config }

// Options returns what the client attached with.
func (s *Snapshot) Options() Options { return s.session.opts }

// Log returns the client's logger.
func (s *Snapshot) Log() *slog.Logger { return s.session.opts.Log }

// Languages returns the client's language detector.
func (s *Snapshot) Languages() *language.Detector { return s.session.languages }

// Rel returns path as results show it.
func (s *Snapshot) Rel(path string) string { return text.Rel(s.ws.root, path) }

// Documents returns the open documents by path. The caller must not change the map.
func (s *Snapshot) Documents() map[string]*Document { return s.docs }

// Language returns a file's language, or "". head is as for Detector.Detect.
func (s *Snapshot) Language(path string, head []byte) string {
	if doc := s.docs[path]; doc != nil {
		return doc.Language
	}
	return s.session.languages.Detect(s.Rel(path), head)
}

// Report passes progress to the front door, if it wants it.
func (s *Snapshot) Report(title string, done, total int) {
	if s.Progress != nil {
		s.Progress(title, done, total)
	}
}

// tooLargeError says that a file is past limits.file_bytes.
type tooLargeError struct{ Size, Limit int64 }

func (e *tooLargeError) Error() string {
	return fmt.Sprintf("its %d bytes are over limits.file_bytes (%d)", e.Size, e.Limit)
}

// Read returns a file's unsaved text, else its bytes on disk. The caller must
// not change them.
func (s *Snapshot) Read(path string) ([]byte, error) {
	if content, tried := s.overlay[path]; tried && content == nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	if doc := s.docs[path]; doc != nil {
		return doc.Text, nil
	}
	if text.Within(s.session.indexHome, path) {
		return nil, errors.New("it is a file of lspmux's index")
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if limit := int64(s.Config().Limits.FileBytes); info.Size() > limit {
		return nil, &tooLargeError{Size: info.Size(), Limit: limit}
	}
	return os.ReadFile(path)
}
