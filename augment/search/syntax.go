package search

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"lspmux/ast"
	"lspmux/ast/pattern"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// parser parses for one search. It caches trees only until they fill a share of
// the cache: a pass over more would push out its own first trees and everyone else's.
type parser struct {
	snap   *workspace.Snapshot
	cached atomic.Int64
}

func (p *parser) parse(ctx context.Context, lang *ast.Language, content []byte) (*ast.Tree, error) {
	if p.cached.Load() > int64(p.snap.Config().Limits.ParsedBytes/3) {
		return p.snap.ParseOnce(ctx, lang, content)
	}
	tree, err := p.snap.ParseText(ctx, lang, content)
	if err == nil {
		p.cached.Add(int64(tree.Size()))
	}
	return tree, err
}

// compile readies a rule for one of the languages that are searched.
func (s *scan) compile(ctx context.Context, rule *pattern.Rule, lang *ast.Language) (*pattern.Matcher, error) {
	bounded, cancel := s.snap.BoundParse(ctx)
	defer cancel()
	matcher, err := rule.Compile(bounded, lang)
	if err != nil {
		return nil, unreadPattern(ctx, err)
	}
	s.filters = append(s.filters, matcher.Filter())
	return matcher, nil
}

// unreadPattern explains why a pattern was not read: its own fault, the request's end, or else a limit.
func unreadPattern(ctx context.Context, err error) error {
	if err = refuse(err); refusal.From(err) != nil {
		return err
	}
	return cmp.Or(ctx.Err(), error(refusal.New(refusal.TooLarge, "cannot read the pattern: %v; shorten it", err)))
}

func (s *scan) ruleFinder(ctx context.Context, rule *pattern.Rule) func(*ast.Language) (finder, error) {
	p := &parser{snap: s.snap}
	return func(lang *ast.Language) (finder, error) {
		matcher, err := s.compile(ctx, rule, lang)
		if err != nil {
			return nil, err
		}
		parse := p.forRule(ctx, lang, matcher)
		return func(ctx context.Context, content []byte, keep int) (found, error) {
			if !matcher.Filter().Passes(content) {
				return found{}, nil
			}
			tree, err := parse(ctx, content)
			if err != nil || tree == nil {
				return found{}, err
			}
			matches, total, doubt, err := matchAll(ctx, matcher, tree, keep)
			hits := make([]hit, len(matches))
			for i, m := range matches {
				hits[i] = hit{span: m.Node.Span(), captures: make(map[string]ast.Span, len(m.Captures))}
				for _, c := range m.Captures {
					hits[i].captures[c.Name] = c.Span()
				}
			}
			return found{hits, total, doubt}, err
		}, nil
	}
}

func (s *scan) kindFinder(kind, name string) func(*ast.Language) (finder, error) {
	p := &parser{snap: s.snap}
	// A name path need not be written as it is given, but its last word is.
	var filter pattern.Filter
	if words := text.Fields(name); len(words) > 0 {
		filter = pattern.Literal(words[len(words)-1])
	}
	s.filters = []pattern.Filter{filter}
	return func(lang *ast.Language) (finder, error) {
		empty, err := lang.Parse(context.Background(), nil)
		if err == nil {
			_, err = empty.Occurrences(context.Background(), kind)
		}
		if errors.Is(err, ast.ErrNoQuery) {
			err = refusal.New(refusal.Unsupported, "%s has no kind %s; search by pattern or query instead", lang.Name(), kind)
		}
		return func(ctx context.Context, content []byte, keep int) (found, error) {
			if !filter.Passes(content) {
				return found{}, nil
			}
			tree, err := p.parse(ctx, lang, content)
			if err != nil {
				return found{}, err
			}
			occurrences, err := tree.Occurrences(ctx, kind)
			f := found{doubt: misread(tree, filter)}
			for _, o := range occurrences {
				if name != "" && !o.Named(name) {
					continue
				}
				if f.total++; f.total <= keep {
					f.hits = append(f.hits, hit{span: o.Span, kind: o.Kind, name: o.Name()})
				}
			}
			return f, err
		}, err
	}
}

func (s *scan) queryFinder(source string) func(*ast.Language) (finder, error) {
	return func(lang *ast.Language) (finder, error) {
		query, err := lang.CompileEngineQuery(source)
		if err != nil {
			return nil, refusal.New(refusal.SyntaxError, "query: at %v (syntaxTree shows the kinds and fields of some code)", err)
		}
		return func(ctx context.Context, content []byte, keep int) (found, error) {
			release, err := s.snap.ReserveParse(ctx, content)
			if err != nil {
				return found{}, err
			}
			defer release()
			ctx, cancel := s.snap.BoundParse(ctx) // the query runs inside the parse
			defer cancel()
			tree, matches, err := query.Find(ctx, content)
			if err != nil {
				return found{}, err
			}
			slices.SortStableFunc(matches, func(a, b ast.Match) int {
				x, y := extent(a.Captures), extent(b.Captures)
				return cmp.Or(x.Start-y.Start, y.End-x.End, a.Pattern-b.Pattern)
			})
			f := found{total: len(matches), doubt: misread(tree, pattern.Filter{})}
			for _, m := range matches[:min(keep, len(matches))] {
				h := hit{span: extent(m.Captures), captures: map[string]ast.Span{}}
				for _, c := range m.Captures {
					span := c.Node.Span()
					if earlier, repeated := h.captures[c.Name]; repeated {
						span = join(earlier, span)
					}
					h.captures[c.Name] = span
				}
				f.hits = append(f.hits, h)
			}
			return f, nil
		}, nil
	}
}

// extent returns the span that covers all of a match's captures.
func extent(captures []ast.Capture) ast.Span {
	span := captures[0].Node.Span()
	for _, c := range captures[1:] {
		span = join(span, c.Node.Span())
	}
	return span
}

func join(a, b ast.Span) ast.Span {
	return ast.Span{Start: min(a.Start, b.Start), End: max(a.End, b.End)}
}
