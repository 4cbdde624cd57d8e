package ast

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"lspmux/internal/text"
)

// Query is a compiled set of patterns in tree-sitter's query syntax, matched in
// Go over the flat tree: compiling takes microseconds where tree-sitter's own
// engine takes up to a second, and cached trees can be queried again.
// queries/README.md lists the syntax. A Query is safe for concurrent use.
type Query struct {
	lang     *Language
	captures []string
	patterns []queryPattern
	byKind   [][]int32 // the patterns that can start at a node of each kind
}

// Match is one way in which a pattern matched. It may be kept.
type Match struct {
	Pattern    int               // the pattern's place in the query, from zero
	Captures   []Capture         // in preorder
	Properties map[string]string // from #set!; shared, so not to be changed
}

// Capture is a node that a pattern named with "@".
type Capture struct {
	ID   int // the name's place in CaptureNames
	Name string
	Node Node
}

// CaptureNames returns the names of the captures, by ID.
func (q *Query) CaptureNames() []string { return slices.Clone(q.captures) }

// ErrNoQuery is the cause when a language has no query of the name asked for.
var ErrNoQuery = errors.New("no such query")

// Query returns the language's query of that name: the file NAME.scm, after
// what it inherits. It is compiled on first use.
func (l *Language) Query(name string) (*Query, error) {
	compile, ok := l.queries.Load(name)
	if !ok {
		compile, _ = l.queries.LoadOrStore(name, sync.OnceValues(func() (*Query, error) {
			files, err := l.queryFiles(name)
			if err != nil {
				return nil, err
			}
			return l.compile(files)
		}))
	}
	return compile.(func() (*Query, error))()
}

type queryFile struct{ path, text string }

// queryFiles returns the files that make up a query, inherited ones first.
func (l *Language) queryFiles(name string) ([]queryFile, error) {
	var files []queryFile
	seen := map[string]bool{}
	var add func(from fs.FS, folder string, inherits []string) error
	add = func(from fs.FS, folder string, inherits []string) error {
		if seen[folder] {
			return nil
		}
		seen[folder] = true
		file := path.Join(folder, name+".scm")
		content, err := fs.ReadFile(from, file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		source := strings.TrimPrefix(string(content), text.BOM)
		first, _, _ := strings.Cut(source, "\n")
		if list, ok := strings.CutPrefix(first, "; inherits:"); ok {
			inherits = slices.Concat(inherits, strings.Fields(strings.ReplaceAll(list, ",", " ")))
		}
		for _, parent := range inherits {
			if err := add(shipped, "queries/"+parent, table()[parent].Inherits); err != nil {
				return err
			}
		}
		if err == nil {
			files = append(files, queryFile{file, source})
		}
		return nil
	}
	var err error
	if l.files != nil {
		err = add(l.files, ".", nil)
	} else {
		err = add(shipped, "queries/"+l.name, l.row.Inherits)
	}
	if err == nil && len(files) == 0 {
		err = fmt.Errorf("%w: %s has no %s.scm", ErrNoQuery, l.name, name)
	}
	return files, err
}

// queryError is a fault in a query's text.
type queryError struct {
	File         string // "" for a query given as text
	Line, Column int    // from 1, in characters
	Message      string
}

func (e *queryError) Error() string {
	return strings.TrimPrefix(fmt.Sprintf("%s:%d:%d: %s", e.File, e.Line, e.Column, e.Message), ":")
}

func (f queryFile) errorAt(offset int, format string, args ...any) *queryError {
	before := f.text[:min(offset, len(f.text))]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return &queryError{f.path, strings.Count(before, "\n") + 1, utf8.RuneCountInString(line) + 1, fmt.Sprintf(format, args...)}
}

// eachMatch runs one of the language's queries on the whole tree.
func (t *Tree) eachMatch(name string, visit func(Match)) error {
	q, err := t.lang.Query(name)
	if err != nil {
		return err
	}
	for m := range q.Matches(t.Root()) {
		visit(m)
	}
	return nil
}
