package servers

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"lspmux/internal/text"
)

// Document is a file as a client has it open. It is immutable.
type Document struct {
	Path     string // real path, or the URI of a document that is no file
	URI      string // the client's spelling
	Language string
	Version  int
	Text     []byte
	// Borrowed marks the disk's text, opened by lspmux only so that a server loads it.
	Borrowed bool
}

// ServerURI returns the spelling under which servers know a document's path.
func ServerURI(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	return text.URIOf(path)
}

// Owner stands for one source of unsaved text: a client, or an edit on trial.
// A request about its present text never waits for another of the same owner.
type Owner struct {
	// Client receives what servers say; it is nil for one that only asks.
	Client Client
}

// View is the documents that a server must have open for an owner. Every other
// file is to be seen as it is on disk. It is immutable.
type View struct {
	Owner *Owner
	Docs  map[string]*Document
}

// agree reports whether a server would see the same text under both views.
func agree(a, b *View) bool {
	covered := func(v, other *View) bool {
		for path, doc := range v.Docs {
			if twin := other.Docs[path]; twin != nil && !text.Same(doc.Text, twin.Text) || twin == nil && !doc.Saved() {
				return false
			}
		}
		return true
	}
	return a == b || covered(a, b) && covered(b, a)
}

// Saved reports whether opening the document hides nothing of the disk.
func (doc *Document) Saved() bool {
	if doc.Borrowed {
		return true
	}
	disk, err := os.ReadFile(doc.Path)
	return err == nil && text.Same(disk, doc.Text)
}

// resident is an editor that has documents on an instance. Its view is loaded
// whenever no other is needed, and it is sent diagnostics.
type resident struct {
	view   *View
	synced bool // the process has been given this view
	// unconfirmed is set while pushed diagnostics for the view may still be on their way.
	unconfirmed bool
	owed        bool                         // its diagnostics must be asked for
	withheld    bool                         // pushed diagnostics were kept back while the server settled
	pulled      map[string][]json.RawMessage // what the server found in its text when last asked
	shown       map[string]bool              // files for which it has been sent findings
}

func (i *Instance) resident(owner *Owner) *resident {
	for _, r := range i.residents {
		if r.view.Owner == owner {
			return r
		}
	}
	return nil
}

func (i *Instance) isLatest(v *View) bool {
	r := i.resident(v.Owner)
	return r != nil && r.view == v
}

// wouldUndercut reports whether v is an editor's earlier text, and a request about its
// present text is in flight. Loading v would make the server fail or misanswer that one.
func (i *Instance) wouldUndercut(v *View) bool {
	if v == nil || len(i.inFlight) == 0 {
		return false
	}
	r := i.resident(v.Owner)
	if r == nil || agree(v, r.view) {
		return false
	}
	for _, j := range i.inFlight {
		if !j.hold && !j.background && j.View != nil && j.View.Owner == v.Owner && agree(j.View, r.view) {
			return true
		}
	}
	return false
}

// Show gives the server an editor's current documents, in order with its
// requests, and starts the server if there are any. The owner must have a Client.
func (i *Instance) Show(v *View) {
	i.mu.Lock()
	defer i.unlock()
	if i.closed {
		return
	}
	r := i.resident(v.Owner)
	if r == nil {
		r = &resident{view: v, shown: map[string]bool{}, pulled: map[string][]json.RawMessage{}}
		i.residents = append(i.residents, r)
	}
	before := r.view
	r.view, r.synced = v, false
	for path := range before.Docs {
		if _, pulled := r.pulled[path]; v.Docs[path] == nil && (pulled || i.state != StateRunning) {
			delete(r.pulled, path)
			i.report(r, path)
		}
	}
	for _, j := range i.inFlight {
		if j.background && j.View.Owner == v.Owner {
			i.withdraw(j, ErrCancelled)
		}
	}
	i.refreshAt = time.Time{} // typing puts a refresh off
	i.owe(r)
	if len(v.Docs) >= len(before.Docs) {
		i.used = time.Now()
		if i.state == StateStopped && len(v.Docs) > 0 {
			i.start(0)
		}
	}
	i.pump()
}

// Leave releases an owner's documents and diagnostics. What it has asked is still
// answered: its documents may only have moved to another root.
func (i *Instance) Leave(owner *Owner) {
	i.mu.Lock()
	defer i.unlock()
	i.residents = slices.DeleteFunc(i.residents, func(r *resident) bool { return r.view.Owner == owner })
	i.editorSettings = slices.DeleteFunc(i.editorSettings, func(s editorSettings) bool { return s.client == owner.Client })
	for _, j := range i.jobs() {
		if j.background && j.View.Owner == owner {
			i.withdraw(j, ErrCancelled)
		}
	}
	i.pump()
}

// restoreDelay lets a client that asks several questions keep its view loaded between them.
const restoreDelay = 100 * time.Millisecond

// restore loads the editors' latest views where nothing stands in the way, and
// takes out a visitor's text once it has stopped asking.
func (i *Instance) restore(now time.Time) {
	for _, r := range i.residents {
		if !r.synced && (len(i.queue) == 0 || i.holds(r.view)) && !i.conflicts(r.view) {
			i.load(r.view, now)
		}
	}
	if i.loaded == nil || i.isLatest(i.loaded) || i.loaded.Owner == nobody.Owner {
		return
	}
	home := nobody
	if r := i.resident(i.loaded.Owner); r != nil {
		home = r.view
	} else if len(i.residents) > 0 {
		home = i.residents[0].view
	}
	if due := i.used.Add(restoreDelay); now.Before(due) {
		i.wakeBy(due)
	} else if len(i.queue)+len(i.parked)+len(i.inFlight) == 0 {
		i.load(home, now)
	}
}

// nobody is the view of the disk alone.
var nobody = &View{Owner: &Owner{}}
