package workspace

import (
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"lspmux/index"
	"lspmux/internal/config"
	"lspmux/internal/language"
	"lspmux/internal/memo"
	"lspmux/internal/text"
	"lspmux/router"
	"lspmux/servers"
	"lspmux/workspace/edit"
)

// Options is what one client brings to a workspace.
type Options struct {
	// Kind names the client, for status.
	Kind      string
	Config    *config.Config
	Env       []string // as os.Environ gives it
	Trusted   bool
	NoServers bool
	ReadOnly  bool
	Log       *slog.Logger
	// ConfigFile is the file that --config names.
	ConfigFile string
	// Resident is set for a client whose process lives on between requests, so that the disk must be watched.
	Resident bool
	// NoBuffers is set for a client that opens files but holds no text of its own. Its documents follow the disk.
	NoBuffers bool
	// Editor is set for a client that speaks LSP. Its documents start servers.
	Editor Editor
	// IsForeign, if set, is true of the documents that belong to another of the editor's folders. They count as text here,
	// and go only to a server whose root holds this workspace too.
	IsForeign func(path string) bool
	// AllPools, if set, returns the pools of all the editor's folders.
	AllPools func() []*servers.Pool
	// Edits is how the client changes its open documents; zero for one without workspace/applyEdit.
	Edits edit.Editor
}

// Editor is the part of a client that servers and routing talk to. Its methods
// must not block, nor change the session.
type Editor interface {
	servers.Client
	// Routed says where an open document goes, each time that this is decided.
	Routed(doc *Document, decision *router.Decision)
	// Joined and Left say that an instance has begun or ceased to serve the editor.
	Joined(*servers.Instance)
	Left(*servers.Instance)
}

// Document is a file as a client has it open. It is immutable.
type Document = servers.Document

// Session is one client's view of a workspace: its settings and unsaved text.
type Session struct {
	ws        *Workspace
	opts      Options
	languages *language.Detector
	owner     *servers.Owner
	notice    string                     // see Notice
	indexHome string                     // real path; it may lie in the workspace, and is no part of it
	indexers  memo.Map[string, *indexer] // by the path of the database
	projects  atomic.Pointer[[]Project]  // nil when files have come or gone
	ledTo     sync.Map                   // path of a dependency's file to the *servers.Instance that led there

	changing sync.Mutex // keeps changes in order until the servers have them
	state    atomic.Pointer[sessionState]
}

// sessionState is replaced, never changed, so that snapshots share it.
type sessionState struct {
	docs     map[string]*Document // by real path
	router   *router.Router
	served   map[string][]*servers.Instance         // by path, the primary first
	overlays map[*servers.Instance]*servers.Overlay // the documents that each instance serves
}

// Attach starts a client's session.
func (w *Workspace) Attach(opts Options) *Session {
	if opts.Config == nil {
		opts.Config = config.Default()
	}
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	if opts.NoBuffers {
		opts.Edits = edit.Editor{} // it has nothing to apply an edit to
	}
	s := &Session{ws: w, opts: opts, languages: language.NewDetector(opts.Config), owner: &servers.Owner{}}
	s.indexHome = text.RealPath(index.Folder(config.DirsOf(opts.Env).Cache))
	s.recoverEdits()
	if opts.Editor != nil {
		s.owner.Client = opts.Editor
	}
	s.state.Store(&sessionState{
		docs:     map[string]*Document{},
		router:   s.newRouter([]string{w.root}),
		served:   map[string][]*servers.Instance{},
		overlays: map[*servers.Instance]*servers.Overlay{},
	})
	w.languages.Store(s.languages)
	if opts.Resident {
		w.keepWatching(opts.Config.Limits.Files)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sessions = append(w.sessions, s)
	return s
}

func (s *Session) newRouter(folders []string) *router.Router {
	return router.New(s.finder(), &s.ws.manifests, folders)
}

// Put records the current text of an open document.
func (s *Session) Put(sent *Document) {
	doc := new(*sent)
	doc.Unmodified = equalsDisk(doc)
	s.change(func(next *sessionState) []*servers.Instance {
		before := next.docs[doc.Path]
		next.docs[doc.Path] = doc
		if before != nil && before.Language == doc.Language {
			return next.served[doc.Path]
		}
		formerly := next.served[doc.Path]
		next.served = maps.Clone(next.served)
		s.serve(next, doc)
		return slices.Concat(formerly, next.served[doc.Path])
	})
}

// Drop closes a document.
func (s *Session) Drop(path string) {
	s.change(func(next *sessionState) []*servers.Instance {
		formerly := next.served[path]
		next.served = maps.Clone(next.served)
		delete(next.docs, path)
		delete(next.served, path)
		return formerly
	})
}

// Reroute looks again for roots and servers, and moves the open documents to theirs.
func (s *Session) Reroute() { s.SetFolders(nil) }

// SetFolders replaces the folders that the client has open; nil keeps them.
func (s *Session) SetFolders(folders []string) {
	s.change(func(next *sessionState) []*servers.Instance {
		if folders == nil {
			folders = next.router.Folders()
		}
		s.projects.Store(nil)
		before := next.served
		next.router = s.newRouter(folders)
		next.served = map[string][]*servers.Instance{}
		var affected []*servers.Instance
		for _, path := range slices.Sorted(maps.Keys(next.docs)) {
			s.serve(next, next.docs[path])
			if !slices.Equal(before[path], next.served[path]) {
				affected = slices.Concat(affected, before[path], next.served[path])
			}
		}
		var stillServing []*servers.Instance
		for _, instance := range affected {
			if len(next.overlayFor(s.owner, instance).Docs) == 0 {
				s.leave(next, instance)
			} else {
				stillServing = append(stillServing, instance)
			}
		}
		return stillServing
	})
}

// serve routes a document, and records its instances.
func (s *Session) serve(next *sessionState, doc *Document) {
	instances, decision := s.route(next.router, doc.Path, doc.Language)
	if s.opts.IsForeign != nil && s.opts.IsForeign(doc.Path) {
		sharesRoot := func(i *servers.Instance) bool {
			return text.Within(i.Spec().Root, s.ws.root) && text.Within(i.Spec().Root, doc.Path)
		}
		next.served[doc.Path] = slices.DeleteFunc(instances, func(i *servers.Instance) bool { return !sharesRoot(i) })
		return
	}
	next.served[doc.Path] = instances
	if s.opts.Editor != nil && decision != nil {
		s.opts.Editor.Routed(doc, decision)
	}
}

// change makes the next state with edit, which returns the instances whose documents it has changed.
// Those get their new overlays. edit must clone next.served before it changes that.
func (s *Session) change(edit func(next *sessionState) []*servers.Instance) {
	s.changing.Lock()
	defer s.changing.Unlock()
	before := s.state.Load()
	next := *before
	next.docs = maps.Clone(next.docs)
	next.overlays = maps.Clone(next.overlays)
	touched := edit(&next)
	for _, instance := range touched {
		next.overlays[instance] = next.overlayFor(s.owner, instance)
	}
	s.state.Store(&next)
	if s.opts.Editor == nil {
		return
	}
	for _, instance := range touched {
		if before.overlays[instance] == nil {
			s.opts.Editor.Joined(instance)
		}
		instance.Show(next.overlays[instance])
	}
}

// overlayFor returns a new overlay with the documents that an instance serves.
func (st *sessionState) overlayFor(owner *servers.Owner, instance *servers.Instance) *servers.Overlay {
	overlay := &servers.Overlay{Owner: owner, Docs: map[string]*Document{}}
	for path, instances := range st.served {
		if slices.Contains(instances, instance) {
			overlay.Docs[path] = st.docs[path]
		}
	}
	return overlay
}

func (s *Session) leave(next *sessionState, instance *servers.Instance) {
	delete(next.overlays, instance)
	instance.Leave(s.owner)
	if s.opts.Editor != nil {
		s.opts.Editor.Left(instance)
	}
}

// Close ends the session and releases its documents.
func (s *Session) Close() {
	s.ws.mu.Lock()
	s.ws.sessions = slices.DeleteFunc(s.ws.sessions, func(other *Session) bool { return other == s })
	s.ws.mu.Unlock()
	s.change(func(next *sessionState) []*servers.Instance {
		next.docs = map[string]*Document{}
		next.served = map[string][]*servers.Instance{}
		for _, instance := range s.ws.pool.All() {
			s.leave(next, instance)
		}
		return nil
	})
}

// equalsDisk reports whether a document holds what its file does. While the
// user types the sizes nearly always differ, and then the file is not read.
func equalsDisk(doc *Document) bool {
	info, err := os.Stat(doc.Path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	difference := int(info.Size()) - len(doc.Text)
	sizesFit := difference == 0 || difference == len(text.BOM) || difference == -len(text.BOM)
	return sizesFit && doc.Saved()
}

// Saved takes a client's word that it has written a document's file.
func (s *Session) Saved(path string) {
	written := []servers.FileEvent{{Path: path, Change: servers.FileChanged}}
	s.ws.Changed(written)
	s.followDisk(written) // the watcher may have told of the write before the client sent its text
}

// followDisk revises the open documents whose files have changed. Those of a client
// with no buffers take the disk's text. An editor's keep theirs, and may now be saved.
func (s *Session) followDisk(events []servers.FileEvent) {
	docs := s.state.Load().docs
	if !slices.ContainsFunc(events, func(e servers.FileEvent) bool { return docs[e.Path] != nil }) {
		return
	}
	s.change(func(next *sessionState) []*servers.Instance {
		var touched []*servers.Instance
		next.served = maps.Clone(next.served)
		for _, event := range events {
			doc := next.docs[event.Path]
			if doc == nil {
				continue
			}
			revised := s.revised(doc)
			if revised == doc {
				continue
			}
			touched = append(touched, next.served[doc.Path]...)
			next.docs[doc.Path] = revised
			if revised == nil {
				delete(next.docs, doc.Path)
				delete(next.served, doc.Path)
			}
		}
		return touched
	})
}

// revised returns a document as it stands after its file has changed on disk, or nil if it is to be closed. An editor's
// keeps its text, and is marked as saved if the disk now has that. Any other takes the disk's text.
func (s *Session) revised(doc *Document) *Document {
	saved := *doc
	saved.Unmodified = true
	if !s.opts.NoBuffers {
		if doc.Unmodified || !equalsDisk(doc) {
			return doc
		}
		return &saved
	}
	content, err := s.diskSnapshot().Read(doc.Path)
	if err != nil {
		return nil
	}
	if doc.Unmodified && text.Same(content, doc.Text) {
		return doc
	}
	saved.Text = content
	return &saved
}

// unsavedDocuments returns those of some documents that hold work of their own.
func unsavedDocuments(docs map[string]*Document) map[string]*Document {
	unsaved := maps.Clone(docs)
	maps.DeleteFunc(unsaved, func(_ string, doc *Document) bool { return doc.Unmodified })
	return unsaved
}
