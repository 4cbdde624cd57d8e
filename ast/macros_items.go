package ast

import (
	"bytes"
	"context"
	"unicode"
)

// macroArguments returns the brackets, with what is in them, of the macro calls
// whose tokens the grammar does not read as code. Empty ones are left out.
func (t *Tree) macroArguments() (found []Span) {
	if t.lang.row.Macro == "" {
		return nil
	}
	kind := t.lang.kindIDs[kindName{t.lang.row.Macro, true}]
	for i := range t.nodes {
		if t.nodes[i].kind == kind {
			if tokens := t.Node(i).lastChild(); !tokens.NamedChild(0).IsZero() {
				found = append(found, tokens.Span())
			}
		}
	}
	return found
}

// Unwrapped returns the tree in which the items inside a macro call such as
// `cfg_io! { … }` stand after it, as if it were empty. Only brackets differ in its
// text, and offsets stay. It is t itself if there is no such call.
func (t *Tree) Unwrapped(ctx context.Context) (*Tree, error) {
	for range deepestMacro {
		source, err := t.unwrappedSource(ctx)
		if source == nil {
			return t, err
		}
		if t, err = t.lang.Parse(ctx, source); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// unwrappedSource returns the text with one level of calls closed early, or nil.
func (t *Tree) unwrappedSource(ctx context.Context) (source []byte, err error) {
	if !bytes.Contains(t.source, []byte("! {")) && !bytes.Contains(t.source, []byte("!{")) || t.lang.row.Macro == "" {
		return nil, nil
	}
	o, err := t.outline()
	if err != nil {
		return nil, err
	}
	for _, n := range o.items {
		inside, open := Span{n.Start() + 1, n.End() - 1}, n.Start()
		if inside.Start >= inside.End || n.HasError() {
			continue
		}
		// The closing bracket takes the place of a space.
		if t.source[open-1] == ' ' {
			open--
		} else if !unicode.IsSpace(rune(t.source[inside.Start])) {
			continue
		}
		part, err := t.lang.ParseSpans(ctx, t.source, []Span{inside})
		if err != nil {
			return nil, err
		}
		if !part.Root().HasError() {
			if source == nil {
				source = bytes.Clone(t.source)
			}
			source[open], source[open+1], source[inside.End] = '{', '}', ' '
		}
	}
	return source, nil
}

// withMacros returns t unwrapped, and then a tree for the arguments of each macro
// call that is left, read as code as far as that goes.
func (t *Tree) withMacros(ctx context.Context) ([]*Tree, error) {
	t, err := t.Unwrapped(ctx)
	if err != nil {
		return nil, err
	}
	trees := []*Tree{t}
	for depth, from := 0, 0; depth < deepestMacro; depth++ {
		level := trees[from:]
		from = len(trees)
		for _, outer := range level {
			for _, arguments := range outer.macroArguments() {
				part, err := t.lang.ParseSpans(ctx, t.source, []Span{arguments})
				if err != nil {
					return nil, err
				}
				trees = append(trees, part)
			}
		}
	}
	return trees, nil
}
