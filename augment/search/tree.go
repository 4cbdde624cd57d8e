package search

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"
	"strings"

	"lspmux/ast"
	"lspmux/ast/pattern"
	"lspmux/augment"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

type treeParams struct {
	Path      string `json:"path,omitempty" cli:"path" help:"the file; with pattern, it only tells the language"`
	Line      int    `json:"line,omitempty" help:"the first line of the range, from 1; the whole file if left out"`
	Column    int    `json:"column,omitempty" help:"where the range starts in line; alone, it picks the node at that point"`
	EndLine   int    `json:"endLine,omitempty" help:"the last line of the range; line if left out"`
	EndColumn int    `json:"endColumn,omitempty" help:"where the range ends in endLine, exclusive"`
	Pattern   string `json:"pattern,omitempty" help:"a pattern or any snippet, shown as search reads it"`
	Selector  string `json:"selector,omitempty" help:"the kind of the node inside pattern to show"`
	Language  string `json:"language,omitempty" help:"the language to read the file or pattern as"`
	Depth     int    `json:"depth,omitempty" help:"how many levels to show below the top; all if left out"`
	Tokens    bool   `json:"tokens,omitempty" help:"also show the tokens that have no name and fill no field, such as brackets"`
	augment.Paging
}

// treeNode is one node of a tree. Nodes are listed in preorder.
type treeNode struct {
	augment.Location
	Depth int    `json:"depth" help:"0 for a node at the top"`
	Kind  string `json:"kind"`
	Field string `json:"field,omitempty" help:"the field that it fills in its parent"`
	Named bool   `json:"named"`
	Text  string `json:"text,omitempty" help:"the source of a hole, or of a node with nothing named in it"`
	Hole  bool   `json:"hole,omitempty"`
	// Missing marks what the parser made up.
	Missing bool `json:"missing,omitempty"`
}

// Print writes the node in the notation of queries, indented by its depth.
func (n *treeNode) Print(p *augment.Printer) {
	const deepest = 40
	line := strings.Repeat("  ", min(n.Depth, deepest))
	if n.Depth > deepest {
		line += fmt.Sprintf("[%d] ", n.Depth)
	}
	if n.Field != "" {
		line += n.Field + ": "
	}
	if n.Missing {
		line += "MISSING "
	}
	switch {
	case n.Hole:
		line += n.Text
	case !n.Named:
		line += strconv.Quote(n.Kind)
	case n.Text != "":
		line += n.Kind + " " + strconv.Quote(n.Text)
	default:
		line += n.Kind
	}
	if n.Path != "" {
		line += fmt.Sprintf(" %d:%d", n.Line, n.Column)
	}
	p.Line("%s", line)
}

func declareSyntaxTree() *augment.Operation {
	return augment.Declare(augment.Spec[treeParams, *augment.Result[treeNode]]{
		Name:    "syntaxTree",
		Summary: "Show the syntax tree of a file, a range or a pattern",
		Description: "It gives the kinds and fields that rules and queries name. " +
			"A pattern that can be read in several ways has a tree for each.",
		Keywords: "ast cst parse dump nodes debug kinds fields",
		Example:  `{"pattern": "strings.ToUpper($X)", "language": "go"}`,
		Main:     "path",
		Run:      syntaxTree,
	})
}

// lister builds the page of nodes and counts the rest.
type lister struct {
	treeParams
	result *augment.Result[treeNode]
	locate func(ast.Span) augment.Location
	nodes  []treeNode
	total  int
}

func syntaxTree(ctx context.Context, snap *workspace.Snapshot, p treeParams) (*augment.Result[treeNode], error) {
	l := &lister{treeParams: p, result: augment.NewResult[treeNode](augment.SourceSyntax)}
	l.Limit = min(cmp.Or(p.Limit, math.MaxInt), augment.MostItems(snap)+1)
	switch {
	case p.Path == "" && (p.Pattern == "" || p.Language == ""):
		return nil, refusal.Usage("syntaxTree needs path, or pattern and language")
	case p.Line == 0 && p.Column+p.EndLine+p.EndColumn > 0:
		return nil, refusal.Usage("column, endLine and endColumn go with line")
	case p.Pattern != "" && p.Line > 0, p.Pattern == "" && p.Selector != "":
		return nil, refusal.Usage("give either a range of path, or a pattern with its selector")
	}
	file, lang, err := p.source(ctx, snap)
	if err == nil && p.Pattern != "" {
		err = l.pattern(ctx, snap, lang)
	} else if err == nil {
		err = l.file(ctx, snap, file, lang)
	}
	l.result.Paged(l.nodes, l.total, p.Paging)
	return l.result, cmp.Or(err, augment.CheckItems(snap, len(l.nodes)))
}

func (p treeParams) source(ctx context.Context, snap *workspace.Snapshot) (file workspace.File, lang *ast.Language, err error) {
	name, err := snap.NamedLanguage(p.Language)
	if err != nil {
		return file, nil, err
	}
	if p.Path != "" {
		var isDir bool
		if file, isDir, err = snap.Locate(p.Path); err != nil {
			return file, nil, err
		}
		if isDir {
			return file, nil, refusal.New(refusal.Invalid, "%s is a folder; name one file in it", snap.Rel(file.Path))
		}
		name = cmp.Or(name, file.Language)
	}
	if lang, err = snap.Grammar(name); err != nil {
		return file, nil, refusal.New(refusal.Unsupported, "cannot parse %s: %v", cmp.Or(p.Path, "the pattern"), err)
	}
	return file, lang, ctx.Err()
}

func (l *lister) pattern(ctx context.Context, snap *workspace.Snapshot, lang *ast.Language) error {
	bounded, cancel := snap.BoundParse(ctx)
	defer cancel()
	readings, fault := pattern.Read(bounded, lang, pattern.Code{Text: l.Pattern, Selector: l.Selector})
	m := text.NewMapper([]byte(strings.TrimSpace(l.Pattern)))
	shift := 0
	l.locate = func(span ast.Span) augment.Location {
		r := m.Range(span.Start-shift, span.End-shift)
		return augment.Location{Line: r.Start.Line + 1, Column: r.Start.Character + 1, EndLine: r.End.Line + 1, EndColumn: r.End.Character + 1}
	}
	if len(readings) == 0 {
		return unreadPattern(ctx, fault)
	}
	if fault != nil {
		l.result.Note("search would refuse this %v", fault)
	}
	for _, r := range readings {
		shift = r.Offset()
		l.add(r.Root, &r)
	}
	return nil
}

func (l *lister) file(ctx context.Context, snap *workspace.Snapshot, file workspace.File, lang *ast.Language) error {
	path := file.Path
	content, skipped := snap.ReadSource(path)
	if skipped != nil {
		return augment.Unreadable(snap, file, skipped.Reason)
	}
	tree, err := snap.ParseText(ctx, lang, content)
	if err != nil {
		return cmp.Or(ctx.Err(), augment.Unreadable(snap, file, err.Error()))
	}
	m := text.NewMapper(content)
	l.locate = func(span ast.Span) augment.Location { return augment.Locate(snap, path, m, span.Start, span.End) }
	if problems := tree.SyntaxErrors(); len(problems) > 0 {
		at := l.locate(problems[0].Span)
		l.result.Note("%s, the first at %d:%d: %s", text.Count(len(problems), "syntax error"), at.Line, at.Column, problems[0].Message)
	}
	if l.Line == 0 {
		l.add(tree.Root(), nil)
		return nil
	}
	span, err := l.span(m)
	if err != nil {
		return err
	}
	top := tree.Covering(span.Start, span.End)
	for !top.IsNamed() || top.Parent().Span() == top.Span() && span.Start < span.End && top.Parent() != tree.Root() {
		top = top.Parent()
	}
	// Of a node that reaches beyond the lines asked for, only what they touch is shown.
	if span.Start == span.End || top.IsLeaf() || top.Start() >= span.Start && top.End() <= span.End {
		l.add(top, nil)
		return nil
	}
	for child := range top.Children() {
		if child.Start() < span.End && child.End() > span.Start {
			l.add(child, nil)
		}
	}
	return nil
}

// span returns the range asked for, without the white space at its ends.
func (p treeParams) span(m *text.Mapper) (ast.Span, error) {
	if p.Line > m.Lines() {
		return ast.Span{}, refusal.New(refusal.Invalid, "line %d is past the end of the file, which is at line %d", p.Line, m.Lines())
	}
	start := m.Offset(text.Position{Line: p.Line - 1, Character: p.Column - 1})
	if p.Column > 0 && p.EndLine+p.EndColumn == 0 {
		return ast.Span{Start: start, End: start}, nil
	}
	end := m.Offset(text.Position{Line: cmp.Or(p.EndLine, p.Line) - 1, Character: cmp.Or(p.EndColumn, math.MaxInt) - 1})
	if end < start {
		return ast.Span{}, refusal.Usage("the range ends before it starts; swap its ends")
	}
	within := strings.TrimRight(string(m.Content()[start:end]), " \t\r\n")
	end = start + len(within)
	return ast.Span{Start: end - len(strings.TrimLeft(within, " \t\r\n")), End: end}, nil
}

// add lists top and what is in it. reading is nil for a file.
func (l *lister) add(top ast.Node, reading *pattern.Reading) {
	var open []int // where each ancestor's descendants end
	for i := top.Index(); i < top.After(); {
		for len(open) > 0 && open[len(open)-1] <= i {
			open = open[:len(open)-1]
		}
		n, depth := top.Tree().Node(i), len(open)
		hole := reading != nil && reading.Hole(n) != ""
		i, open = i+1, append(open, n.After())
		if hole || l.Depth > 0 && depth == l.Depth {
			i = n.After()
		}
		if reading != nil && !reading.Holds(n) || !l.Tokens && !hole && !n.IsNamed() && !n.IsMissing() && n.FieldID() == 0 {
			continue
		}
		if l.total++; l.total <= l.Offset || len(l.nodes) == l.Limit {
			continue
		}
		node := treeNode{Location: l.locate(n.Span()), Depth: depth, Kind: n.Kind(), Named: n.IsNamed(), Hole: hole, Missing: n.IsMissing()}
		if depth > 0 || reading == nil {
			node.Field = n.FieldName()
		}
		if hole || n.NamedChild(0).IsZero() {
			if node.Text = n.Text(); reading != nil {
				node.Text = reading.Text(n)
			}
			node.Text = text.Clip(node.Text, shownMatch)
		}
		l.nodes = append(l.nodes, node)
	}
}
