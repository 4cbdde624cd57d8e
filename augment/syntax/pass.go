package syntax

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// result is the answer of an operation over a scope.
type result[T any] struct {
	augment.Result[T]
	SyntaxErrors []syntaxError `json:"syntaxErrors,omitempty" help:"the first places that do not parse"`
}

type syntaxError struct {
	augment.Location
	Message string `json:"message"`
}

// source is one parsed file of a pass.
type source struct {
	*text.Mapper
	snap         *workspace.Snapshot
	path         string
	tree         *ast.Tree // nil for Markdown
	declarations []ast.Declaration
}

func (s *source) locate(span ast.Span) augment.Location {
	return augment.Locate(s.snap, s.path, s.Mapper, span.Start, span.End)
}

// pass gathers items from each file of a scope.
type pass[T any] struct {
	// query is the one that a language needs, and gives is what it yields, for messages.
	query, gives string
	visit        func(*source) ([]T, error)
	// order, if set, sorts all items before they are paged. Otherwise they go by file.
	order func(a, b T) int
}

// part is what one file adds to an answer.
type part[T any] struct {
	items   []T
	count   int
	errors  []syntaxError
	misread bool
	skipped *workspace.Skipped
}

func (p pass[T]) run(ctx context.Context, snap *workspace.Snapshot, scope augment.Scope, page augment.Paging) (*result[T], error) {
	set, err := scope.Files(ctx, snap)
	if err != nil {
		return nil, err
	}
	r := &result[T]{Result: *augment.NewResult[T](augment.SourceSyntax)}
	if err := p.keepSupported(snap, set, &r.Outcome); err != nil {
		return nil, err
	}
	parts := p.visitAll(ctx, snap, set, page)
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	if set.Single && len(set.Skipped) > 0 {
		return nil, cmp.Or(ctx.Err(), augment.Unreadable(snap, set.Files[0], set.Skipped[0].Reason))
	}
	var items []T
	total := 0
	for _, part := range parts {
		items, total = append(items, part.items...), total+part.count
	}
	if p.order != nil {
		slices.SortStableFunc(items, p.order)
	}
	r.Page(items, page)
	r.Total = total
	r.Skip(snap, set.Skipped...)
	r.reportErrors(snap, set.Files, parts)
	return r, nil
}

// visitAll returns a part for each file, and adds those that failed to the set's
// Skipped. It goes in growing batches, so that items past the page are only counted.
func (p pass[T]) visitAll(ctx context.Context, snap *workspace.Snapshot, set *workspace.FileSet, page augment.Paging) []part[T] {
	files := set.Files
	var parts []part[T]
	whole := *snap
	whole.Progress = func(title string, done, _ int) { snap.Report(title, len(parts)+done, len(files)) }
	cached := len(files) <= snap.Config().Limits.ParsedFiles
	for size, count := 64, 0; len(parts) < len(files); size *= 2 {
		all := page.Limit == 0 || p.order != nil
		wanted := all || count-page.Offset < page.Limit
		batch := files[len(parts):]
		if wanted && !all {
			batch = batch[:min(size, len(batch))]
		}
		done, failures := workspace.EachFile(ctx, &whole, "Parsing", batch, func(file workspace.File) (part[T], error) {
			found, err := p.file(ctx, snap, file, cached)
			if !wanted {
				found.items = nil
			}
			return found, err
		})
		set.Skipped = append(set.Skipped, failures...)
		for _, part := range done {
			if count += part.count; part.skipped != nil {
				set.Skipped = append(set.Skipped, *part.skipped)
			}
		}
		parts = append(parts, done...)
	}
	return parts
}

// listedErrors bounds the syntax errors of one answer.
const listedErrors = 20

func (p pass[T]) file(ctx context.Context, snap *workspace.Snapshot, file workspace.File, cached bool) (found part[T], err error) {
	content, skipped := snap.ReadSource(file.Path)
	if skipped != nil {
		return part[T]{skipped: skipped}, nil
	}
	s := &source{Mapper: text.NewMapper(content), snap: snap, path: file.Path}
	if s.declarations, s.tree, err = snap.Outline(ctx, file.Language, content, cached); err != nil {
		return found, err
	}
	if found.items, err = p.visit(s); err != nil {
		return found, err
	}
	found.count = len(found.items)
	if s.tree != nil && s.tree.Root().HasError() {
		found.misread = true
		all := s.tree.SyntaxErrors()
		for _, e := range all[:min(len(all), listedErrors)] {
			found.errors = append(found.errors, syntaxError{s.locate(e.Span), e.Message})
		}
	}
	return found, nil
}

func (r *result[T]) reportErrors(snap *workspace.Snapshot, files []workspace.File, parts []part[T]) {
	const shown = 3
	var places []string
	for i, part := range parts {
		switch {
		case len(part.errors) > 0:
			first := part.errors[0]
			places = append(places, fmt.Sprintf("%s:%d:%d: %s", first.Path, first.Line, first.Column, first.Message))
			r.SyntaxErrors = append(r.SyntaxErrors, part.errors[:min(len(part.errors), listedErrors-len(r.SyntaxErrors))]...)
		case part.misread:
			places = append(places, snap.Rel(files[i].Path)+": valid, but newer than the grammar")
		}
	}
	if len(places) > shown {
		places = append(places[:shown], fmt.Sprintf("and %d more files", len(places)-shown))
	}
	if len(places) > 0 {
		r.Incomplete("what is near code that does not parse may be missing: %s", strings.Join(places, "; "))
	}
}
