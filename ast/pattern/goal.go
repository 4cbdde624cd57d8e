package pattern

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/refusal"
)

// code compiles a pattern into one condition per reading.
func (c *compiler) code(path string, code Code) condition {
	level := slices.Index(strictnessNames(), cmp.Or(code.Strictness, "smart"))
	if level < 0 {
		c.fail(&Error{path: path, message: fmt.Sprintf("the strictness %q is not supported%s", code.Strictness, refusal.SuggestOrList(code.Strictness, strictnessNames()))})
	}
	var readings some
	for _, r := range c.read(path, code) {
		readings = append(readings, &reading{c.goal(r, r.Root), strictness(level)})
	}
	if len(readings) == 1 {
		return readings[0]
	}
	return readings
}

func (c *compiler) goal(r Reading, n ast.Node) goal {
	if h, ok := r.holes[n.Span()]; ok {
		return c.holeGoal(h)
	}
	g := goal{kind: n.KindID(), named: n.IsNamed()}
	for child := n.FirstChild(); !child.IsZero(); child = child.Next() {
		// The two semicolons that stand for a loop's clauses are one hole.
		if h, ok := r.holes[ast.Span{Start: child.Start(), End: child.Next().End()}]; ok && h.dollars == 3 && !child.Next().IsZero() && child.End() < child.Next().Start() {
			g.children, child = append(g.children, c.holeGoal(h)), child.Next()
		} else if r.Holds(child) {
			g.children = append(g.children, c.goal(r, child))
		}
	}
	if written := r.Text(n); len(g.children) == 0 && (g.named || written == n.Kind() && hasOneSpelling(c.lang, written)) {
		g.text = withPlainLineEnds(written)
	}
	return g
}

func (c *compiler) holeGoal(h hole) goal {
	if h.name != "" {
		c.holes = append(c.holes, h.name)
	}
	return goal{hole: h}
}

// hasOneSpelling reports whether a token's kind fixes its text. Quotes and
// brackets do not: grammars give several spellings one kind, and make up missing ones.
func hasOneSpelling(lang *ast.Language, token string) bool {
	return len(token) > 1 && !lang.FoldsCase() && (isWord(token) || strings.Trim(token, "+-*/%&|^<>=!?:.~") == "")
}

func isWord(s string) bool { return strings.Trim(s, "abcdefghijklmnopqrstuvwxyz_") == "" }
