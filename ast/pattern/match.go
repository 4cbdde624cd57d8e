package pattern

import (
	"bytes"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/text"
)

// strictness says which nodes a pattern and the source may leave out.
type strictness int

const (
	cst       strictness = iota // none
	smart                       // the source's tokens, comments and trailing nodes
	namedOnly                   // tokens, on both sides
	relaxed                     // tokens, and the source's comments
	signature                   // the same, and text is not compared
)

func strictnessNames() []string { return []string{"cst", "smart", "ast", "relaxed", "signature"} }

// goal is a node of a pattern: a hole, a leaf, or a node with children.
type goal struct {
	hole
	kind     ast.KindID
	named    bool
	text     string // what a leaf must read, less carriage returns; "" if its kind is enough
	children []goal
}

func (g *goal) isRun() bool   { return g.dollars == 3 }
func (g *goal) isToken() bool { return g.dollars == 0 && !g.named && len(g.children) == 0 }

func (g *goal) binds(name string) bool {
	return g.name == name && g.dollars == 1 || slices.ContainsFunc(g.children, func(child goal) bool { return child.binds(name) })
}

// reading is the condition that a node has the shape of a pattern.
type reading struct {
	root  goal
	level strictness
}

func (r *reading) matches(s *search, n ast.Node) bool {
	if r.root.dollars == 0 && r.root.kind != n.KindID() {
		return false
	}
	mark := len(s.bound)
	if (aligner{s, r.level, n}).node(&r.root, n) == matched {
		return true
	}
	s.bound = s.bound[:mark]
	return false
}

func (r *reading) filter() Filter {
	var needs []Filter
	var collect func(g *goal)
	collect = func(g *goal) {
		if g.named || r.level <= smart {
			for line := range strings.SplitSeq(g.text, "\n") {
				needs = append(needs, Literal(line))
			}
		}
		afterRun := false // tokens that follow a run are never compared
		for i := range g.children {
			child := &g.children[i]
			if afterRun = child.isRun() || afterRun && child.isToken(); !afterRun {
				collect(child)
			}
		}
	}
	if r.level != signature {
		collect(&r.root)
	}
	return allOf(needs...)
}

// aligner lines a pattern up with source, left to right, and never goes back.
type aligner struct {
	*search
	level strictness
	root  ast.Node
}

// outcome is a set of the sides that move on after a comparison.
type outcome uint8

const (
	failed   outcome = 0
	skipGoal outcome = 1 << iota
	skipNode
	matched
)

func (a aligner) node(g *goal, n ast.Node) outcome {
	switch {
	case !a.spend(1):
		return failed
	case g.dollars > 0:
		if n != a.root && a.skipsExtra(n) {
			return skipNode
		}
		if (g.dollars > 1 || n.IsNamed()) && a.bind(Capture{g.name, g.isRun(), n, n}) {
			return matched
		}
		return failed
	case len(g.children) > 0:
		if g.kind == n.KindID() && a.children(g.children, n) {
			return matched
		}
		return failed
	case g.kind == n.KindID() && (g.text == "" || a.level == signature || reads(n.Bytes(), g.text)):
		return matched
	}
	result := failed
	if a.level >= namedOnly && !g.named {
		result |= skipGoal
	}
	if a.level != cst && !n.IsNamed() || a.skipsExtra(n) {
		result |= skipNode
	}
	return result
}

// skipsExtra reports whether n is a comment, or another node that may stand anywhere, and may be passed over.
func (a aligner) skipsExtra(n ast.Node) bool {
	return n.IsExtra() && a.level != cst && a.level != namedOnly
}

// reads compares a leaf with a goal's text, whatever the file's line ends.
func reads(leaf []byte, want string) bool {
	if len(leaf) < len(want) || len(leaf) > 2*len(want)+1 || bytes.IndexByte(leaf, '\r') < 0 {
		return string(leaf) == want
	}
	return withPlainLineEnds(string(leaf)) == want
}

// withPlainLineEnds gives a leaf LF line ends. A line comment takes in the CR of the CRLF behind it.
func withPlainLineEnds(leaf string) string {
	return strings.ReplaceAll(text.WithLF(strings.TrimSuffix(leaf, "\r")), "\r", "\n")
}

func (a aligner) children(goals []goal, parent ast.Node) bool {
	n := parent.FirstChild()
	for len(goals) > 0 {
		if n.IsZero() {
			return false
		}
		if goals[0].isRun() {
			var ok bool
			if goals, n, ok = a.run(goals, n); !ok {
				return false
			}
			continue
		}
		result := a.node(&goals[0], n)
		if result == failed {
			return false
		}
		if result&(matched|skipGoal) != 0 {
			goals = goals[1:]
		}
		if result&skipNode != 0 {
			a.passOver(n)
		}
		if result&(matched|skipNode) != 0 {
			n = n.Next()
		}
		if n.IsZero() && result != matched && a.level >= namedOnly {
			return !slices.ContainsFunc(goals, func(g goal) bool { return !g.isToken() && g.dollars < 2 })
		}
	}
	for ; !n.IsZero(); n = n.Next() {
		if a.level != smart && (a.level < relaxed || n.IsNamed() && !a.skipsExtra(n)) {
			return false
		}
		a.passOver(n)
	}
	return true
}

// passOver records an unmentioned node of the match that is to be reported.
func (a aligner) passOver(n ast.Node) {
	if a.root == a.subject && n.IsNamed() {
		a.bound = append(a.bound, Capture{First: n})
	}
}

// run lets the $$$ hole that leads goals take siblings from first on, until the
// next goal that is not a token matches. It returns the goals and nodes that are left.
func (a aligner) run(goals []goal, first ast.Node) (rest []goal, next ast.Node, ok bool) {
	rest, tokens := goals[1:], 0
	for len(rest) > 0 && rest[0].isToken() {
		rest, tokens = rest[1:], tokens+1
	}
	count := 0
	for next = first; !next.IsZero() && a.spend(1); next, count = next.Next(), count+1 {
		if len(rest) == 0 || rest[0].isRun() && count == 0 {
			continue
		}
		mark := len(a.bound)
		found := rest[0].isRun() || a.node(&rest[0], next) == matched
		if a.bound = a.bound[:mark]; found {
			break
		}
	}
	if goals[0].name == "" {
		return rest, next, true
	}
	// The pattern's tokens after the hole stand for as many of the last nodes.
	took := Capture{Name: goals[0].name, Multiple: true}
	if count > tokens {
		took.First, took.Last = first, first
		for range count - tokens - 1 {
			took.Last = took.Last.Next()
		}
	}
	return rest, next, a.bind(took)
}

// bind records what a hole took. If the name is bound, the two must be alike,
// and the later one stands, as in ast-grep.
func (s *search) bind(c Capture) bool {
	if c.Name == "" {
		return true
	}
	held, bound := s.lookup(c.Name, c.Multiple)
	if bound && !slices.EqualFunc(held.compared(), c.compared(), s.alike) {
		return false
	}
	s.bound = append(s.bound, c)
	return true
}

// compared returns the nodes that a hole took, less the separators of a run.
func (c Capture) compared() []ast.Node {
	var nodes []ast.Node
	for n := c.First; !n.IsZero() && n.Index() <= c.Last.Index(); n = n.Next() {
		if n.IsNamed() || !c.Multiple {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// alike reports whether two nodes have the same structure and names. A named
// leaf is compared by text alone: one name is of several kinds, by its place.
func (s *search) alike(a, b ast.Node) bool {
	tree := a.Tree()
	i, j := a.Index(), b.Index()
	for i < a.After() && j < b.After() && s.spend(1) {
		x, y := tree.Node(i), tree.Node(j)
		if isNamedLeaf(x) || isNamedLeaf(y) {
			if !bytes.Equal(x.Bytes(), y.Bytes()) {
				return false
			}
			i, j = x.After(), y.After()
		} else {
			i, j = i+1, j+1
			if x.KindID() != y.KindID() || x.IsLeaf() != y.IsLeaf() {
				return false
			}
		}
		if x != a && x.Next().IsZero() != y.Next().IsZero() {
			return false
		}
	}
	return i == a.After() && j == b.After()
}

func isNamedLeaf(n ast.Node) bool { return n.IsNamed() && n.NamedChild(0).IsZero() }
