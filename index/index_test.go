package index

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"lspmux/ast"
	"lspmux/internal/config"
	"lspmux/monorepo/inventory"
)

// site is a folder of Go files with a place for their database.
type site struct {
	t        *testing.T
	root, db string
}

func newSite(t *testing.T, files int) *site {
	s := &site{t, t.TempDir(), filepath.Join(t.TempDir(), "index", "a b#?%.db")}
	for i := range files {
		s.write(fmt.Sprintf("f%03d.go", i), fmt.Sprintf("package p\n\n// F%d keeps a secretPhrase.\nfunc F%[1]d() { F%d() }\n", i, i+1))
	}
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// write makes a file that is old enough for its times to be trusted.
func (s *site) write(name, content string) {
	path, old := filepath.Join(s.root, name), time.Now().Add(-time.Hour)
	must(s.t, os.WriteFile(path, []byte(content), 0o644))
	must(s.t, os.Chtimes(path, old, old))
}

// open returns an index as a new process has it: with the files listed, and nothing built.
func (s *site) open() *Index {
	limits := config.Default().Limits
	limits.IndexFileBytes = 4000
	ix := New(Options{
		Root: s.root, Path: s.db, Limits: limits, Log: slog.New(slog.DiscardHandler), Grammar: func(language string) string { return language },
		Bound: context.WithCancel,
		Parse: func(ctx context.Context, language string, text []byte) (*ast.Tree, error) {
			return ast.Builtin(language).Parse(ctx, text)
		},
	})
	s.t.Cleanup(ix.Close)
	s.list(ix)
	return ix
}

func (s *site) list(ix *Index) {
	listed, err := inventory.Request{Root: s.root, Dir: s.root}.List(s.t.Context())
	must(s.t, err)
	var files []File
	for _, f := range listed {
		files = append(files, File{f.Path, map[string]string{".go": "go"}[filepath.Ext(f.Path)], f.Size, f.ModTime, f.ChangeTime})
	}
	ix.Update(files, nil)
}

func (s *site) build(ix *Index) *Index {
	s.list(ix)
	ix.Build()
	ix.Wait(s.t.Context(), func(int, int) {})
	return ix
}

func (s *site) reader(ix *Index) *Reader {
	return ix.NewReader(s.t.Context(), Request{Deadline: time.Now().Add(time.Minute), Progress: func(int, int) {}, Language: func(string) string { return "" }})
}

func (s *site) expect(paths []string, want string) {
	s.t.Helper()
	if got := strings.ReplaceAll(strings.Join(paths, " "), s.root+"/", ""); got != want {
		s.t.Fatalf("got %q, want %q", got, want)
	}
}

// answers asks each kind of question of a site with at least ten files.
func (s *site) answers(ix *Index) {
	s.t.Helper()
	v := s.reader(ix)
	for i := 1; i < 10; i++ {
		name, path := fmt.Sprint("F", i), filepath.Join(s.root, fmt.Sprintf("f%03d.go", i))
		s.expect(v.Mentions(name), fmt.Sprintf("f%03d.go f%03d.go", i-1, i))
		if f := v.Facts(path); f == nil || !slices.Equal(f.Declared(), []string{name}) {
			s.t.Fatalf("the facts of %s are %v", path, f)
		}
		if found := v.Search(name, nil); len(found) == 0 || found[0].Path != path {
			s.t.Fatalf("a search for %s gives %v", name, found)
		}
	}
	if gaps := v.Gaps(); len(gaps) > 0 {
		s.t.Fatalf("gaps: %v", gaps)
	}
}

func (s *site) parsed(ix *Index, want int) {
	s.t.Helper()
	if ix.Parsed() != want {
		s.t.Fatalf("parsed %d files, want %d", ix.Parsed(), want)
	}
}

func TestOnlyNewTextIsParsed(t *testing.T) {
	s := newSite(t, 10)
	s.parsed(s.build(s.open()), 10)
	must(t, os.Rename(filepath.Join(s.root, "f000.go"), filepath.Join(s.root, "moved.go")))
	s.write("f001.go", "package p\nfunc G() {}\n")
	again := s.build(s.open())
	s.parsed(again, 1)
	s.expect(s.reader(again).Declaring("F0"), "moved.go")
	s.expect(s.reader(again).Declaring("F1"), "")

	worktree := newSite(t, 11)
	worktree.db = s.db
	worktree.parsed(worktree.build(worktree.open()), 1)
}

func TestNoTextIsStored(t *testing.T) {
	s := newSite(t, 10)
	ix := s.build(s.open())
	if found := s.reader(ix).Mentions("secretPhrase"); len(found) != 10 {
		t.Fatalf("the word of the comments is in %v", found)
	}
	ix.Close()
	stored, err := os.ReadFile(s.db)
	must(t, err)
	if bytes.Contains(stored, []byte("secret")) {
		t.Fatal("the database holds the words of a comment")
	}
}

func TestAYoungFileIsReadAgain(t *testing.T) {
	s := newSite(t, 0)
	path := filepath.Join(s.root, "a.go")
	file := File{Path: path, Language: "go", Size: 22, ModTime: time.Now().UnixNano()}
	for _, name := range []string{"A", "B"} {
		s.write("a.go", "package p\nfunc "+name+"() {}\n")
		ix := New(s.open().opts)
		ix.Update([]File{file}, nil) // as a disk with a coarse clock lists both texts
		ix.Build()
		ix.Wait(t.Context(), func(int, int) {})
		s.expect(s.reader(ix).Declaring(name), "a.go")
		ix.Close()
	}
}

func TestAColdIndexAnswersInFull(t *testing.T) {
	s := newSite(t, 10)
	s.answers(s.open())
	if _, err := os.Stat(s.db); err == nil {
		t.Fatal("a reader built the database")
	}
}

func TestADeadlineLeavesAGap(t *testing.T) {
	s := newSite(t, 10)
	ix := s.build(s.open())
	s.write("late.go", "package p\nvar _ = F3\n")
	s.list(ix)
	v := ix.NewReader(t.Context(), Request{Deadline: time.Now().Add(-time.Second)})
	s.expect(v.Mentions("F3"), "f002.go f003.go")
	if gaps := v.Gaps(); len(gaps) != 1 || filepath.Base(gaps[0].Path) != "late.go" {
		t.Fatalf("gaps: %v", gaps)
	}
}

func TestFactsOnceGivenOutlastTheCacheAndTheDeadline(t *testing.T) {
	s := newSite(t, 10)
	ix := s.build(s.open())
	s.write("unstored.go", "package p\nfunc Unstored() {}\n")
	s.write("large.go", "package p\nfunc Large() {}\n//"+strings.Repeat("x", 5000))
	s.list(ix)
	ctx, cancel := context.WithCancel(t.Context())
	unsaved := map[string]Unsaved{filepath.Join(s.root, "f001.go"): {Language: "go", Text: []byte("package p\nfunc Typed() {}\n")}}
	reader := ix.NewReader(ctx, Request{Deadline: time.Now().Add(time.Minute), Unsaved: unsaved})
	declared := func() []string {
		var names []string
		for _, name := range []string{"f000.go", "f001.go", "unstored.go", "large.go"} {
			if file := reader.Facts(filepath.Join(s.root, name)); file != nil {
				names = append(names, file.Declared()...)
			}
		}
		return names
	}
	s.expect(declared(), "F0 Typed Unstored Large")
	ix.Forget()
	cancel()
	s.expect(declared(), "F0 Typed Unstored Large")
}

func TestASearchParsesTheFilesWithItsNameFirst(t *testing.T) {
	s := newSite(t, 20)
	ix := s.open()
	ix.building = make(chan struct{}) // a build that gets nowhere
	defer close(ix.building)
	v := s.reader(ix)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// Progress is first told once the search waits, and time runs out there.
	v.ctx, v.request.Progress = ctx, func(int, int) { cancel() }
	ix.total.Store(20)
	if found := v.Search("F12", nil); len(found) != 1 || len(v.Gaps()) != 18 {
		t.Fatalf("found %v, with the gaps %v", found, v.Gaps())
	}
}

func TestNoMentionIsLost(t *testing.T) {
	s := newSite(t, 0)
	s.write("big.go", "package p\n"+strings.Repeat("// filler words\n", 40000)+"func Big() { Wanted() }\n")
	s.write("wide.txt", "\xff\xfeW\x00a\x00n\x00t\x00e\x00d\x00\n\x00")
	s.write("binary.bin", "\x00 Wanted")
	s.write("page.vue", "\xef\xbb\xbfWanted\r\n<a @x=\"$größe\"> 2fast => имя")
	s.write("broken.go", "package p\nfunc ((( 'Wanted")
	s.write("longer.go", "package p\nvar Wanted2, _Wanted int\n")
	for _, ix := range []*Index{s.open(), s.build(s.open())} {
		for range 3 { // the later turns use what the first ones learnt
			v := s.reader(ix)
			s.expect(v.Mentions("Wanted"), "big.go broken.go page.vue wide.txt")
			for _, name := range []string{"$größe", "2fast", "=>", "имя"} {
				s.expect(v.Mentions(name), "page.vue")
			}
			s.expect(v.Mentions("Absent"), "")
		}
	}
}

func TestOnlyAStoredFileIsKnownToLackAWord(t *testing.T) {
	s := newSite(t, 4)
	ix := s.open()
	lacking := func(name string) (paths []string) {
		v := s.reader(ix)
		for _, f := range v.Files() {
			if v.Lacks(name)(f.Path) {
				paths = append(paths, f.Path)
			}
		}
		return paths
	}
	s.expect(lacking("F3"), "")
	s.build(ix)
	s.expect(lacking("F3"), "f000.go f001.go")
	s.expect(lacking("1"), "") // numbers are not stored
}

func TestUnusedFactsAreDropped(t *testing.T) {
	s := newSite(t, 10)
	ix := s.build(s.open())
	const edits = 3 * smallSegments
	for i := range edits {
		s.write("edited.go", fmt.Sprintf("package p\nfunc Edit%d() {}\n", i))
		s.build(ix)
	}
	count := func(table string) (n int) {
		must(t, ix.store.db.QueryRow(`SELECT count(*) FROM `+table).Scan(&n))
		return n
	}
	if count("segments") > smallSegments {
		t.Fatalf("%d edits left %d segments", edits, count("segments"))
	}
	stale := filepath.Join(filepath.Dir(s.db), "stale.db")
	must(t, os.WriteFile(stale, []byte("x"), 0o644))
	must(t, os.Chtimes(stale, time.Time{}, time.Now().Add(-keepRoots)))
	other := s.build(s.open())
	for _, c := range []struct {
		after time.Duration
		facts int
	}{{keepContents - 2*day, 10 + edits}, {keepContents + day, 11}} {
		must(t, ix.store.sweep(s.root, time.Now().Add(c.after)))
		if count("facts") != c.facts {
			t.Fatalf("after %v there are %d facts, want %d", c.after, count("facts"), c.facts)
		}
	}
	if old, err := ix.store.postings(termOf(wordTerm, []byte("Edit0"))); err != nil || len(old) > 0 {
		t.Fatalf("a dropped text has postings %v (%v)", old, err)
	}
	if _, err := os.Stat(stale); err == nil {
		t.Fatal("a database that nothing uses is still there")
	}
	s.answers(ix)
	s.answers(other)
	s.expect(s.reader(other).Declaring(fmt.Sprint("Edit", edits-1)), "edited.go")
}

func TestTextsThatNoFileHasDoNotPileUp(t *testing.T) {
	s := newSite(t, 10)
	ix := s.build(s.open())
	var versions []*record
	for i := range 3 * spareContents {
		versions = append(versions, ix.makeRecord(t.Context(), "", fmt.Append(nil, "line ", i)))
	}
	must(t, ix.store.commit(s.root, versions, nil, nil))
	s.answers(s.build(ix))
	var kept int
	must(t, ix.store.db.QueryRow(`SELECT count(*) FROM contents`).Scan(&kept))
	if kept != 2*10+spareContents {
		t.Fatalf("%d texts are kept", kept)
	}
}

func TestParts(t *testing.T) {
	for text, want := range map[string]string{
		"parseHTTPHeaders": "pars http header", "MAX_retries2x": "max retri", "userIDs": "user ids", "retry stopped Größe": "retri stop gr öß",
	} {
		if got := strings.Join(Parts([]byte(text)), " "); got != want {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
	s := newSite(t, 0)
	s.write("a.txt", "parseHeader parsing the header_value")
	v := s.reader(s.build(s.open()))
	tally := v.Tally([]Sought{{Text: "pars"}, {Text: "parsing", Whole: true}})
	if !slices.Equal(tally.Counts[0], []Count{{0, 2}}) || !slices.Equal(tally.Counts[1], []Count{{0, 1}}) || tally.Files[0].Length != 6 {
		t.Errorf("got %+v", tally)
	}
}
