package ast

// #include <stdlib.h>
// #include "flat.h"
import "C"

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sort"
	"strings"
	"unsafe"

	"lspmux/internal/refusal"
)

// EngineQuery is a user's query, run by tree-sitter's own engine so that it means
// just what it means elsewhere. It is safe for concurrent use.
type EngineQuery struct {
	lang       *Language
	compiled   unsafe.Pointer // freed with the EngineQuery
	captures   []string
	predicates []predicates
}

// CompileEngineQuery compiles a query; a fault in it is a *queryError. A pattern
// that captures nothing gets the capture "match", as the engine reports no other node.
func (l *Language) CompileEngineQuery(source string) (*EngineQuery, error) {
	file := queryFile{text: source}
	// The engine's parser recurses on the C stack.
	if most := 1000; strings.Count(source, "(")+strings.Count(source, "[")+strings.Count(source, ":") > most {
		return nil, file.errorAt(0, "the query has over %d parts", most)
	}
	// Reading it here first gives the predicates, which the engine leaves to its
	// caller, and refuses the empty repetitions on which the engine never ends.
	const whole = "\n@match "
	q, p := &EngineQuery{lang: l}, queryParser{queryFile: file, query: &Query{lang: l}, supertypes: true}
	var inserted []int // where whole was put, in the new text
	for p.peek() != 0 {
		p.pattern, p.captured = &queryPattern{}, 0
		if p.item(); p.captured == 0 {
			at := p.at + len(inserted)*len(whole)
			source, inserted = source[:at]+whole+source[at:], append(inserted, at)
			if !slices.Contains(p.query.captures, "match") {
				p.query.captures = append(p.query.captures, "match")
			}
		}
		q.predicates = append(q.predicates, p.pattern.predicates)
	}
	if len(q.predicates) == 0 {
		p.fail(0, "the query has no pattern")
	}
	if p.err != nil {
		return nil, p.err
	}
	var offset, fault C.uint32_t
	q.captures = p.query.captures
	q.compiled = C.ts_query_new(l.grammar, (*C.char)(unsafe.Pointer(unsafe.StringData(source))), C.uint32_t(len(source)), &offset, &fault)
	if q.compiled == nil {
		p.at = min(int(offset)-sort.SearchInts(inserted, int(offset))*len(whole), len(file.text))
		return nil, p.engineFault(int(fault))
	}
	runtime.AddCleanup(q, func(compiled unsafe.Pointer) { C.ts_query_delete(compiled) }, q.compiled)
	return q, nil
}

// engineFault explains a TSQueryError at the parser's offset.
func (p *queryParser) engineFault(fault int) *queryError {
	const unknownKind, impossible = 2, 5
	p.at = max(p.at, 0)
	switch at, lang := p.at, p.query.lang; fault {
	case unknownKind:
		kind := p.word("")
		return p.errorAt(at, "%s has no node kind %s%s", lang.name, kind, refusal.Suggest(kind, lang.Kinds()))
	case impossible:
		return p.errorAt(at, "the %s grammar never puts this node here", lang.name)
	default:
		return p.errorAt(at, "this is not query syntax")
	}
}

// Find parses source and returns its tree and the matches, in the engine's order.
func (q *EngineQuery) Find(ctx context.Context, source []byte) (*Tree, []Match, error) {
	var found C.flat_matches
	tree, err := q.lang.parse(ctx, source, nil, func(tree unsafe.Pointer, stop *int32) {
		found = C.flat_query(q.compiled, tree, (*C.int32_t)(stop))
	})
	defer C.free(unsafe.Pointer(found.words))
	switch {
	case err != nil:
		return nil, nil, err
	case ctx.Err() != nil:
		return nil, nil, context.Cause(ctx)
	case bool(found.overflowed):
		return nil, nil, errors.New("the query matches in too many ways there; name the kinds of its nodes, or anchor them")
	}
	var matches []Match
	for words := unsafe.Slice(found.words, found.count); len(words) > 0; {
		p := &q.predicates[words[0]]
		m := Match{Pattern: int(words[0]), Captures: make([]Capture, words[1]), Properties: p.properties}
		words = words[2:]
		for i := range m.Captures {
			kind := q.lang.canonical[min(KindID(words[3]), q.lang.errorKind())]
			m.Captures[i] = Capture{int(words[0]), q.captures[words[0]], tree.exactly(Span{int(words[1]), int(words[2])}, kind)}
			words = words[4:]
		}
		if len(m.Captures) > 0 && p.hold(m.Captures) {
			matches = append(matches, m)
		}
	}
	return tree, matches, nil
}

// exactly returns the node of a span and kind.
func (t *Tree) exactly(span Span, kind KindID) Node {
	i := sort.Search(len(t.nodes), func(i int) bool { return int(t.nodes[i].start) >= span.Start })
	for ; i < len(t.nodes) && int(t.nodes[i].start) == span.Start; i++ {
		if int(t.nodes[i].end) == span.End && t.nodes[i].kind == kind {
			return t.Node(i)
		}
	}
	return t.Covering(span.Start, span.End)
}
