package servers

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"lspmux/internal/config"
	"lspmux/internal/language"
	"lspmux/internal/manifest"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// FileChange is what happened to a file, numbered as in LSP.
type FileChange int

// The changes to a file.
const (
	FileCreated FileChange = iota + 1
	FileChanged
	FileDeleted
)

// FileEvent is a change on disk.
type FileEvent struct {
	Path   string // real path
	Change FileChange
}

const methodFilesChanged = "workspace/didChangeWatchedFiles"

// maxUntold bounds the changes that are kept for a server that has not asked for any.
const maxUntold = 20_000

// FilesChanged tells the server of the changes that it has asked to hear of.
func (i *Instance) FilesChanged(events []FileEvent) {
	i.mu.Lock()
	defer i.unlock()
	switch {
	case i.state == StateRunning:
		i.tellOf(events)
	case i.proc != nil:
		i.keepUntold(events...)
	}
}

// keepUntold remembers changes for a young process. A server reads the disk
// before it says what it watches, and would never learn of a change in between.
func (i *Instance) keepUntold(events ...FileEvent) {
	if len(i.untold) < maxUntold && time.Since(i.since) < slowStartFactor*i.spec.limits.StartTimeout.Duration() {
		i.untold = append(i.untold, events...)
	}
}

// catchUp is called when the server may have come to want the changes that were kept.
func (i *Instance) catchUp() {
	if untold := i.untold; i.state == StateRunning {
		i.untold = nil
		i.tellOf(untold)
	}
}

func (i *Instance) tellOf(events []FileEvent) {
	type change struct {
		URI  string     `json:"uri"`
		Type FileChange `json:"type"`
	}
	var watchers []gjson.Result
	for _, options := range i.abilities.offers("", methodFilesChanged) {
		watchers = append(watchers, options.Get("watchers").Array()...)
	}
	var changes []change
	matters := false
	for _, event := range events {
		h := i.held[event.Path]
		if h != nil && (h.Borrowed || i.loaded.Docs[event.Path] == nil) { // it was open only because it equalled the disk
			i.closeDocument(event.Path)
			i.loaded = &View{Owner: i.loaded.Owner, Docs: i.loaded.Docs} // so that the next load looks again
		}
		inRoot := text.Within(i.spec.Root, event.Path)
		if inRoot {
			i.noteUnnoticed(event)
		}
		wanted := inRoot && matches(i.spec.entry.Watch, event.Path) ||
			slices.ContainsFunc(watchers, func(w gjson.Result) bool { return watches(w, i.spec.Root, event) })
		if wanted {
			changes = append(changes, change{text.URIOf(event.Path), event.Change})
			if event.Change != FileChanged && inRoot {
				i.expectRescan(event.Path)
			}
			if event.Change != FileDeleted && inRoot && i.held[event.Path] == nil {
				i.expectParsed(event.Path)
			}
		} else if len(watchers) == 0 {
			i.keepUntold(event)
		}
		matters = matters || (wanted || inRoot) && i.held[event.Path] == nil && i.couldMatter(event.Path)
	}
	if len(changes) > 0 {
		i.notify(methodFilesChanged, wire.JSON(map[string][]change{"changes": changes}))
	}
	if matters {
		i.edits++
		i.oweAll()
	}
}

var knownLanguages = sync.OnceValue(func() *language.Detector { return language.NewDetector(config.Default()) })

// couldMatter reports whether a file may bear on diagnostics, as a log or a build product does not.
func (i *Instance) couldMatter(path string) bool {
	for held := range i.held {
		if filepath.Ext(held) == filepath.Ext(path) {
			return true
		}
	}
	return knownLanguages().Detect(path, nil) != "" || filepath.Ext(path) == ".toml" || manifest.HasName(path)
}

// watches reports whether a FileSystemWatcher covers an event.
func watches(watcher gjson.Result, root string, event FileEvent) bool {
	if kind := watcher.Get("kind"); kind.Exists() && kind.Int()&(1<<(event.Change-1)) == 0 {
		return false
	}
	glob := watcher.Get("globPattern")
	if glob.IsObject() {
		base := glob.Get("baseUri")
		if base.IsObject() {
			base = base.Get("uri")
		}
		root, _ = text.PathOf(base.Str)
		glob = glob.Get("pattern")
	} else if strings.HasPrefix(glob.Str, "/") {
		// Servers put the root in unescaped, whatever characters it holds.
		rest, under := strings.CutPrefix(glob.Str, filepath.ToSlash(root)+"/")
		if !under {
			return doublestar.MatchUnvalidated(glob.Str, filepath.ToSlash(event.Path))
		}
		glob.Str = rest
	}
	return text.Within(root, event.Path) && doublestar.MatchUnvalidated(glob.Str, text.Rel(root, event.Path))
}

// WantsFile reports whether a file passes the filters that a server gave as its
// options for a file operation.
func WantsFile(options gjson.Result, path string) bool {
	return slices.ContainsFunc(options.Get("filters").Array(), func(filter gjson.Result) bool {
		glob, name := filter.Get("pattern.glob").Str, strings.TrimPrefix(filepath.ToSlash(path), "/")
		if filter.Get("pattern.options.ignoreCase").Bool() {
			glob, name = strings.ToLower(glob), strings.ToLower(name)
		}
		return doublestar.MatchUnvalidated(strings.TrimPrefix(glob, "/"), name)
	})
}
