package index

import (
	"bytes"
	"cmp"
	"path/filepath"
	"strings"

	"github.com/sahilm/fuzzy"

	"lspmux/ast"
	"lspmux/internal/text"
)

// Fit says how a name answers to a query. The lower, the better.
type Fit uint8

// The fits. All but the first ignore letter case.
const (
	FitExact Fit = iota
	FitCase
	FitPrefix
	FitInside
	FitFuzzy // it has the query's letters, in order
	fitNone
)

func (f Fit) String() string { return [...]string{"exact", "case", "prefix", "substring", "fuzzy"}[f] }

// Match is a declaration whose name answers to a query.
type Match struct {
	Path, Name, Container string
	Kind                  ast.Kind
	Fit                   Fit

	// Nth is its place among its file's declarations.
	Nth int

	score int // within a Fit; the higher, the better
}

// Compare puts the better match first.
func (m Match) Compare(other Match) int {
	if order := cmp.Or(int(m.Fit)-int(other.Fit), other.score-m.score); order != 0 {
		return order
	}
	return cmp.Or(strings.Compare(m.Path, other.Path), m.Nth-other.Nth)
}

// Query is a name or some of its letters, maybe after an owner.
type Query struct{ whole, owner, member needle }

// NewQuery reads a query such as Cart.total.
func NewQuery(query string) *Query {
	q := &Query{whole: newNeedle(query)}
	if parts := strings.FieldsFunc(query, func(r rune) bool { return strings.ContainsRune(`./:#\ `, r) }); len(parts) > 1 {
		q.owner, q.member = newNeedle(strings.Join(parts[:len(parts)-1], "/")), newNeedle(parts[len(parts)-1])
	}
	return q
}

func (q *Query) name() string { return cmp.Or(q.member.text, q.whole.text) }

// MayMatchIn reports whether a word of a text answers to the query.
func (q *Query) MayMatchIn(content []byte) bool {
	letters := newNeedle(strings.Join(text.Fields(q.name()), ""))
	for word := range bytes.FieldsFuncSeq(content, func(r rune) bool { return !text.IsWord(r) && r != '-' && r != '.' }) {
		if letters.fit(string(word)) != fitNone {
			return true
		}
	}
	return false
}

// Match judges the nth declaration of a file.
func (q *Query) Match(path, name, container string, kind ast.Kind, nth int) (Match, bool) {
	fit := q.whole.fit(name)
	if fit == fitNone && q.member.text != "" {
		// A top-level name is qualified by its file or folder, as in http.Get.
		if fit = q.member.fit(name); fit != fitNone {
			fit = max(fit, q.owner.fitEnd(container, path))
		}
	}
	m := Match{Path: path, Name: name, Container: container, Kind: kind, Fit: fit, Nth: nth}
	switch {
	case fit == fitNone:
	case fit == FitFuzzy:
		if found := fuzzy.FindNoSort(q.name(), []string{name}); len(found) > 0 {
			m.score = found[0].Score
		}
	case q.name() != "":
		// Short names come first, and among equals types, then functions, then values.
		if m.score = -4 * len(name); kind.IsType() {
			m.score += 2
		} else if kind.Callable() {
			m.score++
		}
	}
	return m, fit != fitNone
}

type needle struct{ text, lower string }

func newNeedle(text string) needle { return needle{text, strings.ToLower(text)} }

func (n needle) fit(name string) Fit {
	// Most names fail this test, which copies nothing. It passes all that is not ASCII.
	next := 0
	for i := 0; i < len(name) && next < len(n.lower); i++ {
		if name[i] >= 0x80 {
			next = len(n.lower)
		} else if name[i]|0x20 == n.lower[next]|0x20 {
			next++
		}
	}
	if next < len(n.lower) {
		return fitNone
	}
	rest := strings.ToLower(name)
	switch {
	case name == n.text:
		return FitExact
	case rest == n.lower:
		return FitCase
	case strings.HasPrefix(rest, n.lower):
		return FitPrefix
	case strings.Contains(rest, n.lower):
		return FitInside
	}
	for _, r := range n.lower {
		var found bool
		if _, rest, found = strings.Cut(rest, string(r)); !found {
			return fitNone
		}
	}
	return FitFuzzy
}

// fitEnd is fit for the last names of a container, which a file's folder or name may lead.
func (n needle) fitEnd(container, path string) Fit {
	path = filepath.ToSlash(path)
	for _, lead := range [...]string{path[:strings.LastIndexByte(path, '/')], strings.TrimSuffix(path, filepath.Ext(path))} {
		if strings.HasSuffix(strings.TrimSuffix(lead+"/"+container, "/"), "/"+n.text) {
			return FitExact
		}
	}
	return n.fit(container)
}
