package fallback

import (
	"cmp"
	"context"
	"slices"

	"lspmux/ast"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// foldingRange is LSP's type of that name, by whole lines.
type foldingRange struct {
	StartLine int    `json:"startLine"`
	EndLine   int    `json:"endLine"`
	Kind      string `json:"kind,omitempty"`
}

// foldingRanges answers textDocument/foldingRange. Ranges nest, and a line starts at most one.
func foldingRanges(ctx context.Context, snap *workspace.Snapshot, path string) ([]foldingRange, error) {
	f, err := open(ctx, snap, path)
	if err != nil {
		return nil, err
	}
	var folds []ast.Fold
	for _, span := range f.markdownSpans() {
		folds = append(folds, ast.Fold{Span: span})
	}
	if f.tree != nil {
		if folds, err = f.tree.Folds(); err != nil {
			return nil, err
		}
	}
	all := make([]foldingRange, len(folds))
	for i, fold := range folds {
		all[i] = foldingRange{f.LineOf(fold.Span.Start), f.LineOf(fold.Span.End), fold.Kind}
	}
	slices.SortStableFunc(all, func(a, b foldingRange) int { return cmp.Or(a.StartLine-b.StartLine, b.EndLine-a.EndLine) })
	all = slices.CompactFunc(all, func(a, b foldingRange) bool { return a.StartLine == b.StartLine })
	var around []int
	for i, r := range all {
		// A range gives up its last lines to one that starts there and ends later.
		for len(around) > 0 && all[around[len(around)-1]].EndLine < r.EndLine {
			outer := &all[around[len(around)-1]]
			outer.EndLine, around = min(outer.EndLine, r.StartLine-1), around[:len(around)-1]
		}
		around = append(around, i)
	}
	return slices.DeleteFunc(all, func(r foldingRange) bool { return r.EndLine <= r.StartLine }), nil
}

// markdownSpans returns the sections, then the blocks.
func (f *file) markdownSpans() []ast.Span {
	var spans []ast.Span
	for _, heading := range f.markdown.Headings {
		spans = append(spans, heading.Span)
	}
	return append(spans, f.markdown.Blocks...)
}

// selectionRange is LSP's type of that name.
type selectionRange struct {
	Range  text.Range      `json:"range"`
	Parent *selectionRange `json:"parent,omitempty"`
}

// selectionRanges answers textDocument/selectionRange, with one chain for each position.
func selectionRanges(ctx context.Context, snap *workspace.Snapshot, path string, positions []text.Position) ([]*selectionRange, error) {
	f, err := open(ctx, snap, path)
	if err != nil {
		return nil, err
	}
	chains := make([]*selectionRange, len(positions))
	for i, position := range positions {
		spans := f.selections(f.Offset(position))
		if len(spans) > deepest {
			spans = append(spans[:deepest-1], spans[len(spans)-1])
		}
		for _, span := range slices.Backward(spans) {
			if r := f.rangeOf(span); chains[i] == nil || chains[i].Range != r {
				chains[i] = &selectionRange{r, chains[i]}
			}
		}
	}
	return chains, nil
}

// selections returns spans around offset, each holding the one before. There is at least one.
func (f *file) selections(offset int) []ast.Span {
	var word, line ast.Span
	word.Start, word.End = text.WordAt(f.Content(), offset)
	var wider []ast.Span
	if f.tree != nil {
		wider = f.tree.Selections(offset)
	} else {
		line.Start, line.End = f.LineSpan(f.LineOf(offset))
		wider = append(f.markdownSpans(), line)
		slices.Reverse(wider)
	}
	spans := []ast.Span{word}
	for _, s := range append(wider, ast.Span{End: len(f.Content())}) {
		if inner := spans[len(spans)-1]; s.Start <= inner.Start && inner.End <= s.End {
			spans = append(spans, s)
		}
	}
	if word.Start == word.End {
		return spans[1:]
	}
	return spans
}
