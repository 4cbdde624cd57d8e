package moving

// Files name each other in many ways that are no import to the index: in settings, styles, scripts and prose.
// To find those that a move leaves behind:
//
//  1. The index gives the files that hold a stem: a word by which the moving files can be named.
//  2. In each, every quoted string that looks like a path is followed before and after the move.
//  3. Languages look there for names of their own, such as dotted ones.
//
// One that then leads elsewhere is stale. In prose, or if it only looks alike, it is a note.

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/workspace"
)

// A Stemmer knows other words than its stem by which a file is named, such as the name of its folder.
type Stemmer interface {
	OtherStems(m *Move) []string
}

// A Quoter knows paths that are written without quotes.
type Quoter interface {
	// WithQuotes returns the text of a file with quotes around them.
	WithQuotes(path string, content []byte) []byte
}

// A PathReader knows quoted paths that leave out a part of a file's name.
type PathReader interface {
	// SetLookups sets the Lookup of the strings in content that are such paths, and that have none yet.
	SetLookups(content []byte, quoted []Quoted)
}

// An AliasReader knows quoted paths that do not start at their file's folder, such as "@/cart".
type AliasReader interface {
	// IsStaleAlias reports whether a string in a file leads to something that moves, and afterwards does not.
	IsStaleAlias(m *Move, path string, quoted Quoted) bool
}

// A NameReader knows names of files that are no paths, such as "shop.cart".
type NameReader interface {
	// StaleNames returns a function that gives those that a file's new text keeps, although the move takes them away.
	StaleNames(m *Move) func(path string, content []byte) []Stale
}

// Stale is a path or a name of the old place, in a file's text after the move.
type Stale struct {
	ast.Span
	// With is what should stand there, or "" if that is not known.
	With string
	// IsCertain is set if it can mean nothing else.
	IsCertain bool
}

// A HostReader knows files that hold its language's code and that no grammar reads, such as Cython.
type HostReader interface {
	// SeemsToImport reports whether a file is one of those, and seems to import what moves, by one of its stems.
	SeemsToImport(m *Move, path string, content []byte, stems []string) bool
}

// Quoted is the text between two equal quotes on one line.
type Quoted struct {
	// Open and Close are the offsets of the quotes.
	Open, Close int
	// Target is the text, without a query such as "?raw".
	Target string
	// Lookup is set if a language loads a file by this string.
	Lookup Lookup
}

// A Lookup returns the files that a path may stand for, the likeliest first.
type Lookup func(path string) []string

// IsRelative reports whether the string begins as a relative path does. A bare "." does not count, since most such
// strings are no paths.
func (q Quoted) IsRelative() bool {
	return strings.HasPrefix(q.Target, "./") || strings.HasPrefix(q.Target, "../")
}

// Find returns the file or folder that a path leads to on one side of the move, or "". lookup may be nil.
func (m *Move) Find(side State, path string, lookup Lookup) string {
	if !text.Within(m.Snapshot.Root(), path) {
		return ""
	}
	candidates := []string{path}
	if lookup != nil {
		candidates = lookup(path)
	}
	if i := slices.IndexFunc(candidates, side.Draft.Exists); i >= 0 {
		return candidates[i]
	}
	return ""
}

// search is one run of the steps at the top of this file.
type search struct {
	*Move
	stems []string

	quoters      []Quoter
	pathReaders  []PathReader
	aliasReaders []AliasReader
	nameFinders  []func(path string, content []byte) []Stale
}

// mostListed is how many files a note names.
const mostListed = 5

var proseExtensions = []string{".md", ".markdown", ".rst", ".txt", ".adoc"}

// FindStale returns, by their files' new paths, the paths and names in code and settings that a move leaves pointing at
// the old place. Those in prose it names in a note.
func (m *Move) FindStale() map[string][]Stale {
	s := m.newSearch()
	paths := s.filesWithStems()
	s.checkUnread(paths)
	name := m.recognisableName()
	byPath := map[string][]Stale{}
	var mentioning []string
	for _, path := range paths {
		before, errBefore := m.Before.Draft.Read(path)
		after, errAfter := m.After.Draft.Read(m.NewPath(path))
		if errBefore != nil || errAfter != nil {
			continue // checkUnread has reported it
		}
		stale := s.stalePaths(path, before, after)
		for _, find := range s.nameFinders {
			stale = append(stale, find(path, after)...)
		}
		isProse := slices.Contains(proseExtensions, text.Ext(path))
		looksAlike := strings.ContainsAny(name, "./") && !m.Touches(path) && text.HasWord(after, name)
		switch {
		case len(stale) > 0 && !isProse:
			byPath[m.NewPath(path)] = stale
		case len(stale) > 0 && path != m.From, looksAlike:
			mentioning = append(mentioning, m.Snapshot.Rel(m.NewPath(path)))
		}
	}
	if mentioning != nil {
		m.Completeness.Note("%s is still mentioned in %s", name, text.Few(mentioning, mostListed, ", "))
	}
	return byPath
}

// newSearch gathers from all languages the words by which the moving files can be named, and their ways of reading
// paths.
func (m *Move) newSearch() *search {
	s := &search{
		Move:         m,
		stems:        []string{m.Stem()},
		quoters:      language.Parts[Quoter](),
		pathReaders:  language.Parts[PathReader](),
		aliasReaders: language.Parts[AliasReader](),
	}
	for _, stemmer := range language.Parts[Stemmer]() {
		s.stems = append(s.stems, stemmer.OtherStems(m)...)
	}
	for _, reader := range language.Parts[NameReader]() {
		s.nameFinders = append(s.nameFinders, reader.StaleNames(m))
	}
	return s
}

// recognisableName returns the name of what moves. Its folder is put in front if the name alone
// says too little: if it has no extension, or stays the same.
func (m *Move) recognisableName() string {
	name := filepath.Base(m.From)
	if filepath.Ext(name) != "" && filepath.Base(m.To) != name {
		return name
	}
	parts := strings.Split(m.Snapshot.Rel(m.From), "/")
	return strings.Join(parts[max(len(parts)-2, 0):], "/")
}

// filesWithStems returns, sorted, the files that may name what moves: the moving files, their importers, and those that
// hold a word of its name, such as cart for cart.ts.
func (s *search) filesWithStems() []string {
	paths := slices.Clone(s.Touched)
	for _, stem := range s.stems {
		if word, found := FirstWord(stem); found {
			paths = append(paths, s.Before.Index.Mentions(word)...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (s *search) hasStem(content []byte) bool {
	return slices.ContainsFunc(s.stems, func(stem string) bool { return bytes.Contains(content, []byte(stem)) })
}

// checkUnread makes the move incomplete if one of paths may name what moves where no import is followed: in a
// file that cannot be read whole, or in code that no grammar reads. It also reports the gaps of the
// index, so it comes after the last search for a word.
func (s *search) checkUnread(paths []string) {
	snap := s.Snapshot
	s.Completeness.Skip(snap, workspace.Gaps(s.Before.Index)...)
	ctx, cancel := s.Before.Index.Context()
	defer cancel()
	hostReaders := language.Parts[HostReader]()
	for _, path := range paths {
		content, skipped := snap.ReadSource(path)
		seemsToImport := func(reader HostReader) bool { return reader.SeemsToImport(s.Move, path, content, s.stems) }
		switch {
		case skipped != nil && !s.Moves(path) && snap.MayHold(ctx, path, s.hasStem):
			s.Completeness.Skip(snap, *skipped)
		case slices.ContainsFunc(hostReaders, seemsToImport):
			const reason = "it seems to import what moves, and its imports are not mended"
			s.Completeness.Skip(snap, workspace.Skipped{Path: path, Reason: reason})
		}
	}
}

// stalePaths returns the quoted paths that a file keeps, and that lead elsewhere from it after the move.
func (s *search) stalePaths(path string, before, after []byte) []Stale {
	quotedAfter := after
	for _, quoter := range s.quoters {
		before = quoter.WithQuotes(path, before)
		quotedAfter = quoter.WithQuotes(path, quotedAfter)
	}
	all := quotedIn(before)
	for _, reader := range s.pathReaders {
		reader.SetLookups(before, all)
	}
	var stale []Stale
	from := 0
	for _, quoted := range all {
		if !s.leadsElsewhere(path, quoted) || s.isAccountedFor(path, quoted) {
			continue
		}
		at := bytes.Index(quotedAfter[from:], before[quoted.Open:quoted.Close+1])
		if at < 0 {
			continue // it has been mended
		}
		from += at + 1
		start := from
		if len(quotedAfter) != len(after) { // the added quotes have moved it
			start = max(bytes.Index(after, []byte(quoted.Target)), 0)
		}
		stale = append(stale, Stale{Span: ast.Span{Start: start, End: start + len(quoted.Target)}, With: s.mendedPath(path, quoted)})
	}
	return stale
}

// mendedPath returns the path that leads after the move to where a quoted one led, or "". It leaves out the extension if
// the old one did.
func (s *search) mendedPath(path string, quoted Quoted) string {
	written := filepath.Join(filepath.Dir(path), quoted.Target)
	target := s.Find(s.Before, written, quoted.Lookup)
	now := s.NewPath(target)
	switch target {
	case written:
	case written + filepath.Ext(target):
		now = strings.TrimSuffix(now, filepath.Ext(now))
	default:
		return ""
	}
	relative, _ := filepath.Rel(filepath.Dir(s.NewPath(path)), now) // both are absolute
	relative = filepath.ToSlash(relative)
	if quoted.IsRelative() && !strings.HasPrefix(relative, "../") {
		return "./" + relative
	}
	return relative
}

// quotedIn pairs each quote with the next, and so also gives the text between two strings.
// That way it needs no language, and a stray apostrophe hides nothing.
func quotedIn(content []byte) []Quoted {
	const quotes = "\"'`"
	var all []Quoted
	open := bytes.IndexAny(content, quotes)
	for open >= 0 {
		length := bytes.IndexAny(content[open+1:], quotes)
		if length < 0 {
			break
		}
		next := open + 1 + length
		target, _, _ := bytes.Cut(content[open+1:next], []byte("?"))
		if content[open] == content[next] && bytes.IndexByte(target, '\n') < 0 {
			all = append(all, Quoted{Open: open, Close: next, Target: string(target)})
		}
		open = next
	}
	return all
}

// leadsElsewhere reports whether a string in a file leads to something before the move, and not to the same after it.
func (s *search) leadsElsewhere(path string, quoted Quoted) bool {
	isSurelyPath := quoted.IsRelative() || quoted.Lookup != nil
	if !isSurelyPath && !s.hasStem([]byte(quoted.Target)) {
		return false
	}
	// Any other path in a file that moves may start at the working directory, and so is not judged.
	if isSurelyPath || strings.ContainsAny(quoted.Target, "./") && !s.Moves(path) {
		was := s.Find(s.Before, filepath.Join(filepath.Dir(path), quoted.Target), quoted.Lookup)
		now := filepath.Join(filepath.Dir(s.NewPath(path)), quoted.Target)
		if was != "" && s.Find(s.After, now, quoted.Lookup) != s.NewPath(was) {
			return true
		}
	}
	isStaleAlias := func(reader AliasReader) bool { return reader.IsStaleAlias(s.Move, path, quoted) }
	return !quoted.IsRelative() && slices.ContainsFunc(s.aliasReaders, isStaleAlias)
}

// isAccountedFor reports whether a string lies in a comment, or in an import that the index follows.
func (s *search) isAccountedFor(path string, quoted Quoted) bool {
	offset := quoted.Open + 1
	isFollowed := func(imp index.Import) bool {
		return imp.Target.Found() && int(imp.Range.Start) <= offset && offset < int(imp.Range.End)
	}
	return s.InComment(path, offset) || slices.ContainsFunc(s.Before.Index.ImportsOf(path), isFollowed)
}

// InComment reports whether the index knows an offset in a file's old text to lie in a comment.
func (m *Move) InComment(path string, offset int) bool {
	file := m.Before.Index.Facts(path)
	return file != nil && facts.Within(file.Comments, int32(offset))
}
