package index

import (
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/zeebo/xxh3"

	"lspmux/internal/index/imports"
	"lspmux/internal/text"
)

// File is a file of the workspace as the disk had it when it was listed.
type File struct {
	Path     string // real path
	Language string // "" when it is in no known language
	Size     int64
	// ModTime and ChangeTime are in nanoseconds since 1970. The second also moves
	// when a file is renamed, or written by a tool that restores the first.
	ModTime, ChangeTime int64
}

// Gap is a file or folder that could not be examined.
type Gap struct {
	Path string // real path
	// Reason is a clause such as "it is binary".
	Reason string
	// Harmless is set when it cannot hold an answer.
	Harmless bool
}

// settleTime is how old a file must be for its times to prove anything: within
// one tick of the disk's clock it can change again unnoticed.
const settleTime = 2 * time.Second

// entry is one version of a file. Listings share it while the file stays the same.
type entry struct {
	File
	// stamp stands for what the disk said of the file, and is zero when that proves nothing.
	stamp int64
	// stored counts only while its store is the index's.
	stored atomic.Pointer[content]

	scanned atomic.Bool
	sketch  atomic.Pointer[sketch]
}

// listing is the files of the workspace at one moment.
type listing struct {
	entries []*entry // by path
	gaps    []Gap
	sorted  atomic.Pointer[partition]
	imports atomic.Pointer[imports.Resolver] // of the files as they are on disk
}

// search returns where path is, or would be, among entries that are sorted by path.
func search(entries []*entry, path string) (at int, found bool) {
	return slices.BinarySearchFunc(entries, path, func(e *entry, path string) int { return strings.Compare(e.Path, path) })
}

// from returns the entries that do not sort before path.
func (l *listing) from(path string) []*entry {
	i, _ := search(l.entries, path)
	return l.entries[i:]
}

func (l *listing) find(path string) *entry {
	if rest := l.from(path); len(rest) > 0 && rest[0].Path == path {
		return rest[0]
	}
	return nil
}

// partition sorts the entries of a listing by what the store has of them.
type partition struct {
	version int64
	store   *store
	byID    map[uint32][]*entry // words and facts are stored
	unread  []*entry            // a problem is stored
	pending []*entry            // nothing is stored
}

func (ix *Index) partition(l *listing) *partition {
	version := ix.version.Load()
	if p := l.sorted.Load(); p != nil && p.version == version {
		return p
	}
	ix.mu.Lock()
	p := &partition{version: version, store: ix.store, byID: make(map[uint32][]*entry, len(l.entries))}
	ix.mu.Unlock()
	for i, e := range l.entries {
		switch c := p.content(e); {
		case c == nil:
			p.pending = append(p.pending, e)
		case c.problem != "":
			p.unread = append(p.unread, e)
		case p.byID[c.id] == nil:
			p.byID[c.id] = l.entries[i : i+1 : i+1]
		default:
			p.byID[c.id] = append(p.byID[c.id], e)
		}
	}
	l.sorted.Store(p)
	return p
}

// content returns what the partition's store has of an entry, or nil.
func (p *partition) content(e *entry) *content {
	if c := e.stored.Load(); c != nil && c.store == p.store {
		return c
	}
	return nil
}

// Update sets the files of the workspace, which are sorted by path, and what
// could not be listed. It reads none of them: Build does.
func (ix *Index) Update(files []File, gaps []Gap) {
	ix.mu.Lock()
	defer ix.mu.Unlock()
	old, next := ix.listing.entries, &listing{entries: make([]*entry, len(files)), gaps: gaps}
	first, settled := len(old) == 0, time.Now().Add(-settleTime).UnixNano()
	leave := func() {
		ix.gone, old = append(ix.gone, text.Rel(ix.opts.Root, old[0].Path)), old[1:]
	}
	for i, file := range files {
		for len(old) > 0 && old[0].Path < file.Path {
			leave()
		}
		if len(old) > 0 && old[0].Path == file.Path {
			if old[0].File == file && old[0].stamp != 0 {
				next.entries[i] = old[0]
			}
			old = old[1:]
		}
		if next.entries[i] == nil {
			if next.entries[i] = (&entry{File: file}); file.ModTime < settled {
				next.entries[i].stamp = ix.stampOf(file)
			}
		}
	}
	for len(old) > 0 {
		leave()
	}
	ix.listing = next
	if first && ix.store != nil {
		if err := ix.adopt(); err != nil {
			ix.discard(err)
		}
	}
}

func (ix *Index) stampOf(file File) int64 {
	data := make([]byte, 0, 4*binary.MaxVarintLen64)
	for _, n := range [...]int64{file.Size, file.ModTime, file.ChangeTime, min(file.Size-1, int64(ix.opts.Limits.IndexFileBytes))} {
		data = binary.AppendVarint(data, n)
	}
	return int64(xxh3.HashSeed(data, ix.reader(file.Language).seed) | 1)
}

// adopt takes over what the store recorded for files that have not changed since.
// The caller holds mu.
func (ix *Index) adopt() error {
	if len(ix.listing.entries) == 0 {
		return nil
	}
	known, err := ix.store.files(ix.opts.Root)
	if err != nil {
		return err
	}
	for _, e := range ix.listing.entries {
		rel := text.Rel(ix.opts.Root, e.Path)
		if f := known[rel]; e.stamp != 0 && f.stamp == e.stamp {
			e.stored.Store(f.content)
		}
		delete(known, rel)
	}
	ix.gone = nil
	for path := range known {
		ix.gone = append(ix.gone, path)
	}
	ix.version.Add(1)
	return nil
}
