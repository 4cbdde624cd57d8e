package facts

import (
	"cmp"
	"slices"
	"strings"
)

// importPath is an import that is written as an expression: "a.b.C", "a::{b, c}".
type importPath struct {
	node      nodeID
	separator string
}

func (e *extractor) addImport(id nodeID) {
	m := &e.marks[id]
	m.made = int32(len(e.Imports))
	if !Within(e.Inert, e.rangeOf(id).Start) {
		e.Inert = append(e.Inert, e.rangeOf(id))
	}
	e.Imports = append(e.Imports, Import{Specifier: unquote(e.text(id)), Range: e.rangeOf(id), Implied: m.tags&tagImplied != 0})
}

// finish turns the nodes that stood in for uses and scopes into their indexes,
// and returns facts that share no memory with the extractor.
func (e *extractor) finish() *File {
	for _, parts := range e.narrowings {
		within := e.rangeOf(parts[partWithin])
		if after := parts[partAfter]; after != 0 {
			within = Range{e.rangeOf(after).End, e.rangeOf(e.parent(after)).End}
		}
		e.Narrowings = append(e.Narrowings, Narrowing{e.text(parts[partNarrow]), within, e.expr(parts[partType])})
	}
	paths := make([]Ref, len(e.paths))
	for i, p := range e.paths {
		paths[i] = e.expr(p.node)
	}
	for i := range e.Exprs {
		switch x := &e.Exprs[i]; x.Op {
		case OpSelf, OpSelfType, OpSuper:
			x.N = e.ScopeAt(e.rangeOf(nodeID(x.N)).Start)
		case OpModule, OpRecord, OpFunction:
			x.N = e.marks[x.N].made
		}
	}
	for i := range e.Symbols {
		if s := &e.Symbols[i]; s.Body != 0 {
			s.Body = e.marks[s.Body].made
		}
	}
	var symbols []Expr
	settle := func(r *Ref) {
		if *r <= 0 {
			return
		}
		if *r = Ref(e.marks[*r].made); *r < 0 {
			symbols = append(symbols, Expr{Op: OpSymbol, N: int32(-*r - 1)})
			*r = Ref(-len(e.Exprs) - len(symbols))
		}
	}
	e.eachRef(settle)
	for i := range paths {
		settle(&paths[i])
	}
	e.Exprs = append(e.Exprs, symbols...)
	for _, pair := range e.importedNames {
		if e.marks[pair[0]].role == roleModule && len(e.Imports) > 0 {
			imp := &e.Imports[e.marks[pair[0]].made]
			imp.Names = append(imp.Names, e.text(pair[1]))
		}
	}
	for i, p := range e.paths {
		e.Imports = append(e.Imports, Import{Specifier: e.spell(paths[i], p.separator), Range: e.rangeOf(p.node)})
	}
	file := e.File
	file.Errors = outermost(e.Errors)
	file.Scopes, file.Symbols, file.Uses, file.Exprs = clone(e.Scopes), clone(e.Symbols), clone(e.Uses), clone(e.Exprs)
	file.Comments, file.Strings = clone(e.Comments), clone(e.Strings)
	return &file
}

// outermost sorts the ranges of nodes, and drops those inside another.
func outermost(ranges []Range) (kept []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End)) })
	for _, r := range ranges {
		if len(kept) == 0 || r.Start >= kept[len(kept)-1].End {
			kept = append(kept, r)
		}
	}
	return kept
}

// clone gives nil for an empty list, as decoding does.
func clone[T any](list []T) []T { return append([]T(nil), list...) }

// spell returns the path that ends with ref, and marks its words as imported.
func (e *extractor) spell(ref Ref, separator string) string {
	var words []string
	for i, ok := ref.Use(); ok && len(words) < maxPosition; i, ok = ref.Use() {
		e.Uses[i].Flags |= Imported
		words, ref = append(words, e.Uses[i].Name), e.Uses[i].Of
	}
	if i, ok := ref.Expr(); ok && e.Exprs[i].Op == OpModule {
		words = append(words, e.Imports[e.Exprs[i].N].Specifier)
	}
	slices.Reverse(words)
	return strings.Join(words, separator)
}

// eachRef calls visit with every Ref of the file.
func (f *File) eachRef(visit func(*Ref)) {
	all := func(lists ...[]Ref) {
		for _, list := range lists {
			for i := range list {
				visit(&list[i])
			}
		}
	}
	for i := range f.Scopes {
		s := &f.Scopes[i]
		visit(&s.Self)
		visit(&s.Result)
		visit(&s.Returns)
		all(s.Parameters, s.Bases, s.Opens, s.Reexports)
	}
	for i := range f.Symbols {
		visit(&f.Symbols[i].Type)
		visit(&f.Symbols[i].Value)
		visit(&f.Symbols[i].Owner)
	}
	for i := range f.Uses {
		visit(&f.Uses[i].Of)
	}
	for i := range f.Exprs {
		visit(&f.Exprs[i].Of)
		all(f.Exprs[i].Items)
	}
	for i := range f.Narrowings {
		visit(&f.Narrowings[i].Type)
	}
}
