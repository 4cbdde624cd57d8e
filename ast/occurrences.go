package ast

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Occurrence is a piece of code of one search kind, or an error site.
type Occurrence struct {
	// Kind is the search kind; the declaration's Kind for a definition; an error site's role.
	Kind string
	Span Span
	// Names are what it defines, calls, assigns or imports, or the types of its
	// errors. There may be none.
	Names []string
	// paths are the Names as written, with their qualifiers: "a.b.c".
	paths []string
}

// Name returns the first of Names, or "".
func (o Occurrence) Name() string {
	if len(o.Names) == 0 {
		return ""
	}
	return o.Names[0]
}

// Named reports whether name is one of o's Names or the end of one of its paths,
// so that `a.b.c()` is named "c", "b.c" and "a.b.c".
func (o Occurrence) Named(name string) bool {
	return slices.Contains(o.Names, name) || slices.ContainsFunc(o.paths, func(path string) bool {
		before, ok := strings.CutSuffix(path, name)
		return ok && (before == "" || strings.ContainsAny(before[len(before)-1:], `./:>\$`))
	})
}

// searchKinds returns the kinds that Occurrences takes.
func searchKinds() []string {
	return []string{
		"definition", "function", "method", "class", "interface", "type", "enum", "import", "export",
		"call", "assignment", "decorator", "try", "string", "comment",
	}
}

// Occurrences returns the code of one of the searchKinds, in the order of the text.
// A "function" may be a method, a "class" a struct, and a "type" any declared type.
// Where a language has no export statement, "export" gives its exported top-level
// declarations. The error is ErrNoQuery for a language that cannot tell.
func (t *Tree) Occurrences(ctx context.Context, kind string) ([]Occurrence, error) {
	switch kind {
	case "definition", "function", "method", "class", "interface", "type", "enum":
		declarations, err := t.AllDeclarations(ctx)
		return definitions(declarations, kind), err
	case "string", "comment":
		return t.captured("kinds", kind)
	}
	t, err := t.Unwrapped(ctx)
	if err != nil {
		return nil, err
	}
	switch kind {
	case "export":
		if q, err := t.lang.Query("kinds"); err != nil || !slices.Contains(q.captures, kind) || exportsBoth(q) {
			return t.exports()
		}
	case "call": // its query knows one among a macro's tokens
		return t.captured("kinds", kind)
	}
	if !slices.Contains(searchKinds(), kind) {
		return nil, fmt.Errorf("%q is no search kind", kind)
	}
	return t.capturedInMacros(ctx, "kinds", kind)
}

// exportsBoth reports whether export statements only add to exported declarations, as Rust's `pub use` does.
func exportsBoth(q *Query) bool {
	return slices.ContainsFunc(q.patterns, func(p queryPattern) bool { return p.properties["with"] == "declarations" })
}

func (t *Tree) exports() ([]Occurrence, error) {
	declarations, err := t.Declarations()
	if err != nil {
		return nil, err
	}
	found, err := t.captured("kinds", "export")
	if err != nil && !errors.Is(err, ErrNoQuery) {
		return nil, err
	}
	found = append(found, definitions(declarations, "export")...)
	slices.SortStableFunc(found, func(a, b Occurrence) int { return a.Span.Start - b.Span.Start })
	return found, nil
}

// definitions returns the declarations that a search kind covers.
func definitions(declarations []Declaration, kind string) []Occurrence {
	var found []Occurrence
	for _, d := range declarations {
		var covered bool
		switch kind {
		case "definition":
			covered = d.Kind != KindImpl
		case "function":
			covered = d.Kind.Callable()
		case "method":
			covered = d.Kind == KindMethod || d.Kind == KindConstructor
		case "class":
			covered = d.Kind == KindClass || d.Kind == KindStruct
		case "type":
			covered = d.Kind.IsType()
		case "export":
			covered = d.Exported && d.Kind != KindImpl && d.Kind != KindMethod && d.Kind != KindConstructor &&
				(d.Parent < 0 || declarations[d.Parent].Kind == KindModule || declarations[d.Parent].Kind == KindNamespace)
		default:
			covered = string(d.Kind) == kind
		}
		if !covered {
			continue
		}
		if last := len(found) - 1; d.Shared && last >= 0 && found[last].Span == d.Span {
			found[last].Names = append(found[last].Names, d.Name)
			continue
		}
		found = append(found, Occurrence{string(d.Kind), d.Span, []string{d.Name}, []string{d.NamePath, strings.ReplaceAll(d.NamePath, "/", ".")}})
	}
	return found
}

// errorRoles returns the roles of error sites.
func errorRoles() []string { return []string{"raise", "throw", "return", "wrap", "catch"} }

// ErrorSites returns where errors are raised, thrown, returned, wrapped and
// caught, in the order of the text. It runs the language's errors.scm.
func (t *Tree) ErrorSites(ctx context.Context) ([]Occurrence, error) {
	return t.capturedInMacros(ctx, "errors", errorRoles()...)
}

// capturedInMacros is captured over the trees of withMacros.
func (t *Tree) capturedInMacros(ctx context.Context, query string, kinds ...string) (all []Occurrence, err error) {
	trees, err := t.withMacros(ctx)
	for _, tree := range trees {
		found, err := tree.captured(query, kinds...)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if len(trees) > 1 {
		slices.SortStableFunc(all, func(a, b Occurrence) int { return a.Span.Start - b.Span.Start })
	}
	return all, err
}

// captured returns the nodes that a query captures under one of kinds. Of the
// patterns that capture one node, the first gives its kind, and all give names.
func (t *Tree) captured(query string, kinds ...string) ([]Occurrence, error) {
	type hit struct {
		pattern  int
		kind     string
		at, name run
		receiver Node
	}
	var hits []hit
	wrapped, excluded := wrappings{}, map[Node]bool{}
	err := t.eachMatch(query, func(m Match) {
		wrapped.add(m)
		h := hit{pattern: m.Pattern}
		for _, c := range m.Captures {
			switch {
			case c.Name == "name" || c.Name == "type":
				h.name.add(c.Node)
			case c.Name == "receiver":
				h.receiver = c.Node
			case c.Name == "none":
				excluded[c.Node] = true
			case slices.Contains(kinds, c.Name):
				h.kind = c.Name
				h.at.add(c.Node)
			}
		}
		if h.kind != "" {
			hits = append(hits, h)
		}
	})
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Or(a.at.first.Index()-b.at.first.Index(), a.pattern-b.pattern) })
	var found []Occurrence
	var names []name
	for i, h := range hits {
		if excluded[h.at.first] {
			continue
		}
		if i == 0 || hits[i-1].at.first != h.at.first {
			found = append(found, Occurrence{Kind: h.kind, Span: h.at.span()})
		}
		o := &found[len(found)-1]
		names = wrapped.names(names[:0], h.name)
		for _, n := range names {
			if len(o.Names) > 0 && o.Names[len(o.Names)-1] == n.text {
				continue
			}
			path := n.text
			from := cmp.Or(h.receiver, h.name.first).Start()
			if len(names) == 1 && from < n.span.Start-1 && n.span.End-from <= longestName {
				path = strings.ReplaceAll(oneLine(t.source[from:n.span.End]), " ", "")
			}
			o.Names, o.paths = append(o.Names, n.text), append(o.paths, path)
		}
	}
	return found, err
}
