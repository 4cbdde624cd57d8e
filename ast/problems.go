package ast

import (
	"bytes"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	"lspmux/internal/text"
)

// SyntaxError is a place that does not parse.
type SyntaxError struct {
	Span    Span
	Message string
}

// OwnSyntaxErrors is SyntaxErrors without a tree. It reports false for a language
// whose real parser is not at hand.
func (l *Language) OwnSyntaxErrors(source []byte) ([]SyntaxError, bool) {
	if l.name == "go" {
		return goSyntaxErrors(source), true
	}
	return nil, false
}

// mostSyntaxErrors bounds the list: the later ones mostly follow from the first.
const mostSyntaxErrors = 100

// SyntaxErrors returns the places that do not parse, in the order of the text.
// Grammars lag their languages and see no macro, so each is a doubt and not a
// verdict, except in Go, where go/parser decides.
func (t *Tree) SyntaxErrors() []SyntaxError {
	if own, known := t.lang.OwnSyntaxErrors(t.source); known {
		return own
	}
	var found []SyntaxError
	for i := 0; i < t.Len() && len(found) < mostSyntaxErrors; {
		n := t.Node(i)
		before := len(found)
		switch {
		case n.IsMissing():
			found = append(found, SyntaxError{n.Span(), "missing " + describeKind(n)})
		case n.IsError():
			span := firstLine(t.source, misplaced(n).Span())
			found = append(found, SyntaxError{span, fmt.Sprintf("cannot parse `%s`", excerpt(t.source, span))})
		case n.HasError() && !slices.ContainsFunc(slices.Collect(n.Children()), Node.HasError):
			// What is missing is a token that the grammar hides.
			found = append(found, SyntaxError{Span{n.End(), n.End()}, "unfinished " + describeKind(n)})
		}
		if i++; !n.HasError() || len(found) > before {
			i = n.After()
		}
	}
	if t.lang.name == "json" {
		found = append(found, commaErrors(t.source)...)
		slices.SortStableFunc(found, func(a, b SyntaxError) int { return a.Span.Start - b.Span.Start })
	}
	return found[:min(len(found), mostSyntaxErrors)]
}

// misplaced returns the part of an error node to point at. One of many lines
// starts with code that did parse, so that is its first loose token.
func misplaced(n Node) Node {
	if !bytes.ContainsAny(n.Bytes(), "\r\n") {
		return n
	}
	for child := range n.Children() {
		if child.IsError() || child.IsLeaf() && !child.IsExtra() {
			if child.Start() == n.Start() {
				return n
			}
			return child
		}
	}
	return n
}

func firstLine(source []byte, s Span) Span {
	if end := bytes.IndexAny(source[s.Start:s.End], "\r\n"); end >= 0 {
		s.End = s.Start + end
	}
	return s
}

func excerpt(source []byte, s Span) string {
	const longest = 40
	return text.Printable(text.Clip(string(source[s.Start:min(s.End, s.Start+4*longest+4)]), longest))
}

func describeKind(n Node) string {
	if n.IsNamed() {
		return strings.ReplaceAll(n.Kind(), "_", " ")
	}
	return "`" + text.Printable(n.Kind()) + "`"
}

func goSyntaxErrors(source []byte) []SyntaxError {
	if end := bytes.IndexByte(source, '\r'); end >= 0 && bytes.IndexByte(source, '\n') < 0 {
		return append(goSyntaxErrors(text.LoneCRsAsLF(source)), SyntaxError{Span{end, end}, "Go ends no line at a CR alone; save the file with LF"})
	}
	_, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	list, _ := errors.AsType[scanner.ErrorList](err)
	var found []SyntaxError
	for _, e := range list {
		start := min(e.Pos.Offset, len(source))
		end := start + len(source[start:]) - len(bytes.TrimLeftFunc(source[start:], func(r rune) bool { return r > ' ' }))
		found = append(found, SyntaxError{Span{start, end}, text.Printable(e.Msg)})
	}
	slices.SortStableFunc(found, func(a, b SyntaxError) int { return a.Span.Start - b.Span.Start })
	return found[:min(len(found), mostSyntaxErrors)]
}

// Misread returns the stretch from the first top-level node that has an error to
// the end of the last, which is empty in a text that parses.
func (t *Tree) Misread() (stretch Span) {
	root := t.Root()
	if !root.HasError() {
		return stretch
	}
	for n := range root.Children() {
		if n.HasError() && !root.IsError() {
			if stretch == (Span{}) {
				stretch.Start = n.Start()
			}
			stretch.End = n.End()
		}
	}
	if stretch.Start == stretch.End {
		return Span{0, len(t.source)}
	}
	return stretch
}
