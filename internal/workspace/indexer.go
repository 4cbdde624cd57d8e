package workspace

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"lspmux/ast"
	"lspmux/internal/index"
	"lspmux/internal/inventory"
	"lspmux/internal/manifest"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/servers"
)

// quietTime is how long the disk must rest before the index follows it unasked.
const quietTime = 500 * time.Millisecond

// indexer keeps an index told of the files on disk: by the watcher's events in a
// process that has one, and otherwise by listing them for each request.
type indexer struct {
	*index.Index
	disk *Snapshot // with a client's settings and none of its documents
	ctx  context.Context
	stop context.CancelFunc

	updating  sync.Mutex // guards the four below
	tooLarge  error      // the last listing's refusal, while it stands
	files     []index.File
	gaps      []index.Gap
	unwatched []string // listed files of which no event will tell

	mu      sync.Mutex
	trusted bool            // files is right but for changed
	changed map[string]bool // by path
	relist  time.Time       // when a workspace that was too large is listed again
	follow  *time.Timer     // nil until a build is asked for
}

func newIndexer(s *Session, path string) *indexer {
	x := &indexer{disk: &Snapshot{ws: s.ws, session: s}, changed: map[string]bool{}}
	x.ctx, x.stop = context.WithCancel(context.Background())
	x.Index = index.New(index.Options{
		Root: s.ws.root, Path: path, Limits: s.opts.Config.Limits, Manifests: &s.ws.manifests, Log: s.opts.Log,
		GoWork: s.opts.Config.GoWork(s.opts.Env), Grammar: x.disk.grammarName, Bound: x.disk.BoundParse,
		Parse: func(ctx context.Context, language string, content []byte) (*ast.Tree, error) {
			lang, err := x.disk.Grammar(language)
			if err != nil {
				return nil, err
			}
			return x.disk.ParseSpans(ctx, lang, content, nil)
		},
	})
	s.ws.onChange(x.note)
	return x
}

func (x *indexer) close() {
	x.stop()
	x.Close()
}

func (x *indexer) note(events []servers.FileEvent) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, event := range events {
		if !text.Within(x.disk.Root(), event.Path) || text.Within(x.disk.session.indexHome, event.Path) {
			continue
		}
		x.changed[event.Path] = true
		// A log that grows all day is left for the next request.
		if x.follow != nil && (event.Change != servers.FileChanged || x.disk.Language(event.Path, nil) != "") {
			x.follow.Reset(quietTime)
		}
	}
}

// distrust makes the next update list every file.
func (x *indexer) distrust() {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.trusted, x.relist = false, time.Time{}
}

// update tells the index of every earlier change on disk, and with build starts storing them.
func (x *indexer) update(build bool) error {
	x.updating.Lock()
	defer x.updating.Unlock()
	ws := x.disk.ws
	ws.watch(ws.root)
	ws.Flush()
	watched := ws.watching.watcher.Load() != nil
	x.mu.Lock()
	if time.Now().Before(x.relist) {
		x.mu.Unlock()
		return x.tooLarge
	}
	trusted, changed := x.trusted, x.changed
	x.trusted, x.changed = watched, map[string]bool{}
	if build && watched && x.follow == nil {
		x.follow = time.AfterFunc(quietTime, func() { _ = x.update(true) }) // the next request reports a failure
	}
	x.mu.Unlock()
	if !trusted || !x.patch(changed) {
		if !watched && x.files != nil {
			ws.manifests.Reset()
		}
		if err := x.list(); err != nil {
			x.mu.Lock()
			defer x.mu.Unlock()
			x.trusted, x.follow = false, nil // only a request is worth another listing
			if watched && refusal.Is(err, refusal.TooLarge) {
				x.tooLarge, x.relist = err, time.Now().Add(time.Minute) // an editor asks at every keystroke
			}
			return err
		}
	}
	if build {
		x.Build()
	} else {
		x.Open()
	}
	return nil
}

// patch looks again at the changed files, and reports false if that is not
// enough: only a listing can say whether a new file counts.
func (x *indexer) patch(changed map[string]bool) bool {
	differs := false
	for _, path := range slices.AppendSeq(slices.Clone(x.unwatched), maps.Keys(changed)) {
		i, known := x.search(path)
		now := inventory.Describe(path)
		switch {
		case changed[path] && (inventory.IsIgnoreFile(path) || manifest.HasName(path)), now.Err != nil:
			return false
		case !known:
			// A folder may have gone with no event for its files.
			below, _ := x.search(path + string(filepath.Separator))
			if text.Exists(path) && changed[path] || below < len(x.files) && text.Within(path, x.files[below].Path) {
				return false
			}
		case now.Path == "" && text.Exists(path):
			return false
		case now.Path == "":
			x.files, differs = slices.Delete(x.files, i, i+1), true
		default:
			file := File{Path: path, Size: now.Size, ModTime: now.ModTime, ChangeTime: now.ChangeTime}
			file.Language = x.disk.detect(file)
			differs = differs || changed[path] || x.files[i] != index.File(file)
			x.files[i] = index.File(file)
		}
	}
	if differs {
		x.Update(x.files, x.gaps)
	}
	return true
}

func (x *indexer) search(path string) (int, bool) {
	return slices.BinarySearchFunc(x.files, path, func(f index.File, path string) int { return strings.Compare(f.Path, path) })
}

func (x *indexer) list() error {
	s := x.disk
	set, err := s.Files(x.ctx, Scope{})
	if err != nil {
		return err
	}
	configured := s.configuredGlobs(s.Root(), false)
	for _, member := range s.ignoredMembers(set.Files) {
		s.ws.watch(member)
		more, err := s.Files(x.ctx, Scope{Path: member})
		if err != nil {
			return err
		}
		set.Files = append(set.Files, slices.DeleteFunc(more.Files, func(f File) bool { return !configured(f.Path) })...)
		set.Skipped = append(set.Skipped, more.Skipped...)
	}
	slices.SortFunc(set.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	x.files, x.gaps, x.unwatched = make([]index.File, 0, len(set.Files)), nil, nil
	watcher := s.ws.watching.watcher.Load()
	for _, file := range slices.CompactFunc(set.Files, func(a, b File) bool { return a.Path == b.Path }) {
		if x.files = append(x.files, index.File(file)); watcher != nil && !watcher.Covers(file.Path) {
			x.unwatched = append(x.unwatched, file.Path)
		}
	}
	for _, skipped := range set.Skipped {
		// What a link leads to outside the workspace is not the index's to examine.
		skipped.Harmless = skipped.Harmless || !text.Within(s.Root(), text.RealPath(skipped.Path))
		x.gaps = append(x.gaps, index.Gap(skipped))
	}
	x.Update(x.files, x.gaps)
	return nil
}

// ignoredMembers returns the folders that a workspace manifest declares and an ignore file hides.
func (s *Snapshot) ignoredMembers(files []File) []string {
	manifests := []string{filepath.Join(s.Root(), "go.work")} // which is often ignored itself
	for _, file := range files {
		if manifest.HasName(file.Path) {
			manifests = append(manifests, file.Path)
		}
	}
	projects, _ := s.Manifests().Projects(manifests) // routing reports the broken ones
	ignorer := inventory.NewIgnorer(s.Root())
	var hidden []string
	for _, project := range projects {
		for _, member := range project.Members {
			if ignorer.Prunes(member) && !inventory.InDependency(s.Root(), filepath.Join(member, "_")) {
				hidden = append(hidden, member)
			}
		}
	}
	return hidden
}
