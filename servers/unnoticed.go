package servers

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// noteUnnoticed keeps a change that the server learns of only when the file is opened.
func (i *Instance) noteUnnoticed(event FileEvent) {
	if event.Change == FileCreated && matches(i.spec.entry.OpenNew, event.Path) {
		if i.unnoticed == nil {
			i.unnoticed = map[string]string{}
		}
		i.unnoticed[filepath.Dir(event.Path)] = event.Path
	}
	// Many changes are left to the server's own watcher.
	late := event.Change == FileChanged && i.spec.entry.has(quirkLateWatcher) && matches(i.spec.entry.OpenNew, event.Path) && len(i.unread) < maxBorrowed/2
	if (late || matches(i.spec.entry.Reopen, event.Path)) && i.held[event.Path] == nil {
		i.noteUnread(event.Path)
	}
}

func (i *Instance) noteUnread(path string) {
	if i.unread == nil {
		i.unread = map[string]bool{}
	}
	if !i.farBehind() {
		i.unread[path] = true
	}
}

// farBehind reports whether a new process would catch up with the disk sooner than one that opens each changed file.
func (i *Instance) farBehind() bool { return len(i.unread) > maxBorrowed/2 }

// showUnnoticed opens files for a server that would otherwise answer without them, or from their old text.
func (i *Instance) showUnnoticed(now time.Time) {
	if len(i.unnoticed)+len(i.unread) == 0 || i.loaded == nil || i.farBehind() {
		return
	}
	show := func(path string, content []byte) bool {
		opens := i.held[path] == nil && len(content) <= i.spec.limits.IndexFileBytes
		if opens {
			i.put(&Document{Path: path, Language: knownLanguages().Detect(path, content), Text: content, Borrowed: true}, now)
		}
		return opens
	}
	for _, path := range slices.Sorted(maps.Values(i.unnoticed)) {
		if content, err := os.ReadFile(path); err == nil && show(path, content) {
			i.expectReport(path, now.Add(rescanPatience))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(i.unread)) {
		content, _ := os.ReadFile(path) // one that is gone is opened empty, which makes the server forget it
		// The request's own view may just have opened it, and then too the server needs time.
		if show(path, content); i.spec.entry.Ready.Diagnostics && i.held[path] != nil && !i.held[path].unanswered.IsZero() {
			i.expectReport(path, now.Add(i.spec.limits.RequestTimeout.Duration()))
		}
	}
	i.unnoticed, i.unread = nil, nil
}
