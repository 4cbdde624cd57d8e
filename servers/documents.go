package servers

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"time"

	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// documents is the text that a process has open.
type documents struct {
	held   map[string]*heldDocument
	loaded *View
	// author is the owner of the loaded text, which a visitor who agrees with it does not become.
	author *Owner
	// edits counts changes to what the server sees, in documents or on disk.
	edits uint64
	// swaps counts the times that one owner's text replaced another's.
	swaps     int
	swappedAt time.Time
	// unnoticed holds a new file of each folder that has some, until the server has been shown it.
	unnoticed map[string]string
	unread    map[string]bool // files that differ on disk from what a server with a reopen rule last saw
	untold    []FileEvent     // changes on disk since the process started, until it registers watchers
}

type heldDocument struct {
	*Document
	version     int
	textVersion int // the first version with this text
	// heard is when the server last heard of it, and unanswered when it first did since its last push.
	heard, unanswered time.Time
	sentAt            uint64 // edits when the server last heard of it
	used              time.Time
}

// Borrowed documents stay open for the next question, within these bounds.
const (
	maxBorrowed      = 64
	borrowedLifetime = time.Minute
)

// load makes the server see v.
func (i *Instance) load(v *View, now time.Time) {
	if v == nil || v == i.loaded {
		return
	}
	own := i.resident(v.Owner)
	if own != nil && own.view == v {
		own.synced = true
	}
	switch {
	case i.loaded == nil || i.loaded.Owner == v.Owner && i.author == v.Owner:
		i.author = v.Owner
	case !agree(i.loaded, v):
		if i.author != v.Owner || !i.isLatest(v) {
			i.swapped(now)
		}
		i.author = v.Owner
	case own != nil:
		i.author = v.Owner
	}
	i.loaded = v

	var borrowed []*heldDocument
	for path, h := range i.held {
		switch {
		case v.Docs[path] != nil:
		case h.Borrowed:
			borrowed = append(borrowed, h)
		case !i.keeps(h.Document, own):
			i.closeDocument(path)
		}
	}
	slices.SortFunc(borrowed, func(a, b *heldDocument) int { return b.used.Compare(a.used) })
	for n, h := range borrowed {
		if len(i.inFlight) == 0 && (n >= maxBorrowed || now.Sub(h.used) > borrowedLifetime) {
			i.closeDocument(h.Path)
		}
	}
	if i.held == nil {
		i.held = map[string]*heldDocument{}
	}
	for _, path := range slices.Sorted(maps.Keys(v.Docs)) {
		i.put(v.Docs[path], now)
	}
}

// keeps reports whether a document that the loaded view does not name may stay
// open: its owner opened it since, or it is an editor's and equals the disk.
func (i *Instance) keeps(doc *Document, own *resident) bool {
	if own != nil && own.view.Docs[doc.Path] == doc {
		return true
	}
	return slices.ContainsFunc(i.residents, func(r *resident) bool { return r.view.Docs[doc.Path] != nil }) && doc.Saved()
}

type documentID struct {
	URI        string  `json:"uri"`
	Version    int     `json:"version,omitempty"`
	LanguageID string  `json:"languageId,omitempty"`
	Text       *string `json:"text,omitempty"`
}

type contentChange struct {
	Range *text.Range `json:"range,omitempty"`
	Text  string      `json:"text"`
}

type syncParams struct {
	Document documentID      `json:"textDocument"`
	Changes  []contentChange `json:"contentChanges,omitempty"`
	// ForceRebuild makes clangd check a file whose text is unchanged.
	ForceRebuild bool `json:"forceRebuild,omitempty"`
}

func (i *Instance) put(doc *Document, now time.Time) {
	h := i.held[doc.Path]
	if doc.Borrowed && (h == nil || !h.Borrowed || !text.Same(h.Text, doc.Text)) {
		// It will stay open as the disk's text, and the request that borrowed it may have waited.
		if fresh, err := os.ReadFile(doc.Path); err == nil {
			doc = &Document{Path: doc.Path, Language: doc.Language, Text: fresh, Borrowed: true}
		} else if len(doc.Text) > 0 { // its old text would bring a deleted file back
			if h != nil {
				i.closeDocument(doc.Path)
			}
			return
		}
	}
	if h != nil && h.Language != doc.Language {
		i.closeDocument(doc.Path)
		h = nil
	}
	switch {
	case h == nil:
		if !doc.Borrowed {
			i.edits++
		}
		i.version++
		h = &heldDocument{version: i.version, textVersion: i.version, sentAt: i.edits, heard: now, unanswered: now}
		i.held[doc.Path] = h
		delete(i.pushed, doc.Path)
		content := string(text.TrimBOM(doc.Text))
		i.notify("textDocument/didOpen", wire.JSON(syncParams{Document: documentID{
			URI: ServerURI(doc.Path), Version: h.version, LanguageID: i.spec.entry.languageID(doc), Text: &content,
		}}))
		i.expectParsed(doc.Path)
	case h.Document != doc && !text.Same(h.Text, doc.Text):
		i.edits++
		i.change(h, doc.Text, false)
	case h.Borrowed && !doc.Borrowed:
		// The server has said what it will say of this text, but no editor has heard it.
		h.Document = doc
		i.distribute(doc.Path)
	case doc.Borrowed && !h.Borrowed && i.keeps(h.Document, nil):
		doc = h.Document
	}
	h.Document, h.used = doc, now
}

func (i *Instance) change(h *heldDocument, content []byte, force bool) {
	i.version++
	h.version, h.sentAt, h.heard = i.version, i.edits, time.Now()
	if !force {
		h.textVersion = h.version
	}
	if h.unanswered.IsZero() {
		h.unanswered = h.heard
	}
	change, content := contentChange{}, text.TrimBOM(content)
	if i.abilities.incremental && !force {
		change = changedLines(text.TrimBOM(h.Text), content)
	} else {
		change.Text = string(content)
	}
	i.notify("textDocument/didChange", wire.JSON(syncParams{
		Document: documentID{URI: ServerURI(h.Path), Version: h.version}, Changes: []contentChange{change}, ForceRebuild: force,
	}))
}

func (i *Instance) closeDocument(path string) {
	h := i.held[path]
	if !h.Borrowed {
		i.edits++
	}
	if matches(i.spec.entry.Reopen, path) && !h.Saved() {
		i.noteUnread(path)
	}
	delete(i.held, path)
	i.notify("textDocument/didClose", wire.JSON(syncParams{Document: documentID{URI: ServerURI(path)}}))
}

// changedLines returns the change from before to after as a run of whole lines.
// Servers disagree on whether a lone CR or a Unicode separator ends a line, and
// on where a text ends, so those cases send the whole text.
func changedLines(before, after []byte) contentChange {
	newline := []byte{'\n'}
	prefix := 0
	for prefix < min(len(before), len(after)) && before[prefix] == after[prefix] {
		prefix++
	}
	start := bytes.LastIndexByte(before[:prefix], '\n') + 1
	suffix := 0
	for suffix < min(len(before), len(after))-start && before[len(before)-1-suffix] == after[len(after)-1-suffix] {
		suffix++
	}
	lineEnd := bytes.IndexByte(before[len(before)-suffix:], '\n')
	end := len(before) - suffix + lineEnd + 1
	if head := before[:end]; lineEnd < 0 || bytes.Count(head, []byte{'\r'}) != bytes.Count(head, []byte("\r\n")) ||
		bytes.ContainsAny(head, "\f\v\u0085\u2028\u2029") {
		return contentChange{Text: string(after)}
	}
	first := bytes.Count(before[:start], newline)
	return contentChange{
		Range: &text.Range{Start: text.Position{Line: first}, End: text.Position{Line: first + bytes.Count(before[start:end], newline)}},
		Text:  string(after[start : len(after)-(len(before)-end)]),
	}
}
