package pattern

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"lspmux/ast"
)

// Each text is a few of these lines, some of them damaged, so that a pattern cut
// from one text has matches in some of the others and literals in few.
var snippets = map[string][]string{
	"typescript": {
		"f(a, b);", "f(a, b,);", "g(/* c */ a);", "if (a) { f(b); } else { g(); }", "const x = await h(a, 'text');", "let y = a === b ? f() : g();",
		"for (const k of list) f(k);", "async function h(a, ...rest) { return a ?? b; }", "x = `a\nb${c}`;", "class A extends B { static m() {} }",
	},
	"python": {
		"f(a, b)", "x = a if b else c", "y = a is not None", "z = a not  in b", "def f(a, *rest): return a", "async def g(): await f(a)",
		"for k in items: f(k)", "# note", "print(f'{a} text')",
	},
	"go": {
		"func f(a int) { defer g(a) }", "var x = a &^ b", "func g() { for k := range m { go f(k) } }", "type T struct { a int }",
		"var y = strings.ToUpper(a)", "func h() { if a != nil { return } else { f(a, b) } }",
	},
	"ruby": {"def f(a)\n  g(a)\nend", "puts a if b", "x = %w[a b]", "y = %w(a b)", "begin\n  f\nrescue E\n  g\nend", "list.each do |k| f(k) end"},
	"php":  {"<?php echo $a;", "<?php ECHO $a;", "<?php if ($a) { f($b); } ELSE { g(); }", "<?php return new A($b);"},
}

func TestFilterNeverChangesAResult(t *testing.T) {
	for language, lines := range snippets {
		random := rand.New(rand.NewPCG(3, uint64(len(language))))
		var trees []*ast.Tree
		for range 60 {
			trees = append(trees, parse(t, language, randomText(random, lines)))
		}
		matched, spared := 0, 0
		for range 250 {
			written := randomRule(random, trees, 2)
			matcher, err := tryCompile(language, `{"constraints": {"A": {"regex": "a|k"}}, "rule": `+written+"}")
			if err != nil {
				continue
			}
			for _, tree := range trees {
				matches, err := matcher.all(t.Context(), tree)
				must(t, err)
				matched += min(len(matches), 1)
				if !matcher.Filter().Passes(tree.Source()) {
					if spared++; len(matches) > 0 {
						t.Fatalf("%s: the filter of %s rules out %q, which matches", language, written, tree.Source())
					}
				}
			}
		}
		if matched < 200 || spared < 200 {
			t.Errorf("%s: %d texts matched and %d were ruled out: too few to show anything", language, matched, spared)
		}
	}
}

func randomText(random *rand.Rand, lines []string) string {
	var out string
	for range 1 + random.IntN(2) {
		line := lines[random.IntN(len(lines))]
		if cut := random.IntN(len(line)); random.IntN(4) == 0 {
			line = line[:cut] + line[min(cut+1+random.IntN(4), len(line)):]
		}
		out += line + "\n"
	}
	if random.IntN(4) == 0 {
		return strings.ReplaceAll(out, "\n", "\r\n")
	}
	return out
}

func randomRule(random *rand.Rand, trees []*ast.Tree, depth int) string {
	tree := trees[random.IntN(len(trees))]
	n := tree.Node(random.IntN(tree.Len()))
	for n.IsLeaf() && !n.Parent().IsZero() {
		n = n.Parent()
	}
	inner := func() string { return randomRule(random, trees, depth-1) }
	switch choice := random.IntN(14); {
	case depth > 0 && choice < 2:
		return fmt.Sprintf(`{%q: [%s, %s]}`, []string{"any", "all"}[choice], inner(), inner())
	case depth > 0 && choice == 2:
		return fmt.Sprintf(`{"not": %s}`, inner())
	case depth > 0 && choice < 7:
		return fmt.Sprintf(`{%q: {"stopBy": "end", "all": [%s]}}`, []string{"has", "inside", "follows", "precedes"}[choice-3], inner())
	case choice == 7:
		return fmt.Sprintf(`{"regex": %q}`, regexp.QuoteMeta(n.Tree().Node(n.After()-1).Text())+[]string{"", "?", "|else", "(zz)*", "{0,2}"}[random.IntN(5)])
	}
	code, at := "", n.Start()
	for child := range n.Preorder() {
		if child != n && child.IsNamed() && child.Start() >= at && random.IntN(4) == 0 {
			code += string(tree.Source()[at:child.Start()]) + []string{"$A", "$B", "$_", "$$C", "$$$", "$$$D"}[random.IntN(6)]
			at = child.End()
		}
	}
	code += string(tree.Source()[at:n.End()])
	return fmt.Sprintf(`{"pattern": {"context": %q, "strictness": %q}}`, code, append(strictnessNames(), "smart", "smart")[random.IntN(7)])
}

func TestLiterals(t *testing.T) {
	for written, want := range map[string][]string{
		"strings.ToUpper($X)": {"strings", "ToUpper"},
		"defer $F()":          {"defer"},
		"$A &^ $B":            {"&^"},
		"$F($$$)":             {},
		`{"pattern": "$F($$$)", "constraints": {"F": {"regex": "^Must[A-Z]"}}}`: {"Must"},
		`{"pattern": "a.b", "not": {"regex": "unwanted"}}`:                      {"a", "b"},
	} {
		got := compile(t, "go", written).Filter().literals
		if !slices.EqualFunc(got, want, func(a []byte, b string) bool { return string(a) == b }) {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
