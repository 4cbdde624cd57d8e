package pattern

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"lspmux/ast"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tryCompile takes a pattern, or a rule in JSON.
func tryCompile(language, written string) (*Matcher, error) {
	rule := FromCode(Code{Text: written})
	if strings.HasPrefix(written, `{"`) && language != "json" {
		var err error
		if rule, err = ParseRule([]byte(written)); err != nil {
			return nil, err
		}
	}
	return rule.Compile(context.Background(), ast.Builtin(language))
}

func compile(t testing.TB, language, written string) *Matcher {
	t.Helper()
	matcher, err := tryCompile(language, written)
	if err != nil {
		t.Fatalf("%s: %v", written, err)
	}
	return matcher
}

func parse(t testing.TB, language, source string) *ast.Tree {
	t.Helper()
	tree, err := ast.Builtin(language).Parse(t.Context(), []byte(source))
	must(t, err)
	return tree
}

func TestMatchCounts(t *testing.T) {
	for _, c := range []struct {
		language, pattern, source string
		want                      int
	}{
		{"typescript", "f($A, $B)", "f(a, b,)", 1},
		{"c", "for ($$$)", "void f() { for (int i = 0; i < 3; i++) g(); for (;;) {} while (1); }", 2},
		{"c", "for ($$$HEAD) { g(); }", "void f() { for (i = 0; i < 3; i++) { g(); } for (;;) { h(); } }", 1},
		{"java", "for ($$$) { $$$ }", "class A { void f() { for (int i = 0; i < 3; i++) { g(); } } }", 1},
		{"typescript", "for ($$$) { $$$ }", "for (let i = 0; i < 3; i++) { g() }", 1},
		{"typescript", "f($A, $B,)", "f(a, b)", 0},
		{"typescript", "f($A)", "f(a, b)", 0},
		{"typescript", "f($$$)", "f()", 1},
		{"typescript", "f(a, $$$)", "f(a)", 0},
		{"typescript", "f($$$A, b, c)", "f(a, b, c)", 1},
		{"typescript", "f($$$A, $B)", "f(a, b)", 0},
		{"typescript", "f($$$A, c)", "f(c, c)", 0},
		{"typescript", "$A($A)", "f(g)", 0},
		{"typescript", "$A == $A", "f(a, 1) == f( a,1 ); f(a) == f(b); [a, [b]] == [[a], b]", 1},
		{"typescript", "g(f($$$A), f($$$A))", "g(f(1, 2), f(1,2)); g(f(1), f(1, 2))", 1},
		{"typescript", "$_ == $_", "a == b", 1},
		{"typescript", "return $A", "return;", 0},
		{"typescript", "$A($B)", "f(/* c */ x)", 1},
		{"typescript", "f(g())", "f(/* c */ g())", 0},
		{"typescript", "if ($C) $B", "if (a) x(); else y();", 1},
		{"typescript", "f($X)", "f(f(1))", 2},
		{"typescript", "f($X)", "// f(1)\n'f(1)'; interface I { f(x) }", 0},
		{"typescript", `f("costs $X")`, `f("costs $X"); f("costs 5")`, 1},
		{"typescript", "$('a')", "$('a'); f('a')", 1},
		{"typescript", "`a\nb`", "`a\r\nb`", 1},
		{"python", "# note", "# note\r\nx = 1\r\n", 1},

		// Patterns that need a context.
		{"go", "strings.ToUpper($X)", "package a\nvar b = strings.ToUpper(c)\n", 1},
		{"go", "f($X)", "package a\nfunc g() { f(1) }\n", 1},
		{"go", "map[string]$T", "package a\nvar m map[string]int\n", 1},
		{"go", "Name: $V", "package a\nvar m = T{Name: 1, Age: 2}\n", 1},
		{"go", "case $X: $$$", "package a\nfunc f() { switch x { case 1: g()\n} }\n", 1},
		{"go", "if err != nil", "package a\nfunc f() { if err != nil { g() } }\n", 1},
		{"c", "free($P)", "void f(void) { free(p); if (free(q)) {} }", 2},
		{"c", "$A->next", "void f(void) { p = p->next; }", 1},
		{"c", "#include $F", "#include \"a.h\"\n", 1},
		{"cpp", "std::move($X)", "void f() { g(std::move(a)); }", 1},
		{"cpp", "delete $P", "void f() { delete p; }", 1},
		{"java", "System.out.println($X)", "class A { void f() { System.out.println(1); } }", 1},
		{"java", "private int $F;", "class A { private int a; public int b; }", 1},
		{"java", "catch ($T $E) { $$$ }", "class A { void f() { try {} catch (E e) { g(); } } }", 1},
		{"java", "@Override", "class A { @Override void f() {} }", 1},
		{"java", "class $C { $$$ }", "class A { int b; }", 1},
		{"javascript", "name: $V", "f({name: 1, age: 2})", 1},
		{"javascript", "render() { $$$ }", "class A { render() { a() } }", 1},
		{"javascript", "catch ($E) { $$$ }", "try {} catch (e) { a() }", 1},
		{"javascript", "function $F($$$)", "function f(a) { b() }", 1},
		{"javascript", "a", "f(a, {a})", 1},
		{"typescript", "import { $$$NAMES } from $M", "import { a, b } from './m';", 1},
		{"tsx", "<Button $$$>$$$</Button>", "<Button a={1}>x</Button>", 1},
		{"typescript", "private $F: $T", "class A { private a: number; b: string }", 1},
		{"python", "@$D", "@a\ndef f(): pass\n", 1},
		{"python", "except $E: $$$", "try: a\nexcept E: b\n", 1},
		{"python", "class $C($B)", "class A(B):\n  pass\n", 1},
		{"rust", "$X.unwrap()", "fn f() { a.unwrap().b() }", 1},
		{"rust", "Vec<$T>", "fn f(a: Vec<u8>) {}", 1},
		{"rust", "None => $E", "fn f() { match a { None => 1, _ => 2 } }", 1},
		{"ruby", "class $C < $B\n$$$\nend", "class A < B\n  def f; end\nend\n", 1},
		{"ruby", "puts $X", "puts 1\n", 1},
		{"php", "strlen($X)", "<?php echo strlen($a);", 1},
		{"php", "$this->$M($$$)", "<?php $this->f(1); $that->f(1);", 1},
		{"php", "echo $X;", "<?php ECHO 1;", 1},
		{"php", "$A = f($$$)", "<?php $a = f(1, 2);", 1},
		{"go", "$A <- $B", "package a\nfunc f() { c <- 1; g(a < -b) }\n", 1},
		{"go", "func $F($$$) { $$$ }", "package a\nvar f = func(a int) (b int) { g() }\n", 0},
		{"kotlin", "println($X)", "fun f() { println(1) }\n", 1},
		{"bash", "rm -rf $X", "rm -rf \"$dir\"\nrm a\n", 1},
		{"json", `"a": $V`, `{"a": [1], "b": 2}`, 1},
		{"html", `<p>$$$</p>`, `<div><p>a</p></div>`, 1},

		{"typescript", `{"any": [{"pattern": "f($A, 1)"}, {"pattern": "f($_, $A)"}]}`, "f(x, 2)", 1},
		{"typescript", `{"pattern": "f($A)", "not": {"inside": {"pattern": "g($A, $_)", "stopBy": "end"}}}`, "g(a, f(a)); g(a, f(b))", 1},
		{"typescript", `{"kind": "number", "inside": {"kind": "array"}}`, "[1, (2)]", 1},
		{"typescript", `{"kind": "number", "inside": {"kind": "array", "stopBy": {"kind": "array"}}}`, "[1, (2)]", 2},
		{"typescript", `{"pattern": "$F()", "constraints": {"F": {"regex": "^a"}}}`, "ab(); ba()", 1},
	} {
		matcher, err := tryCompile(c.language, c.pattern)
		if err != nil {
			t.Errorf("%s %s: %v", c.language, c.pattern, err)
			continue
		}
		matches, err := matcher.all(t.Context(), parse(t, c.language, c.source))
		if err != nil || len(matches) != c.want || c.want > 0 && !matcher.Filter().Passes([]byte(c.source)) {
			t.Errorf("%s %s in %q: %d matches, want %d (%v)", c.language, c.pattern, c.source, len(matches), c.want, err)
		}
	}
}

func TestCapturesAndUnmentionedNodes(t *testing.T) {
	matcher := compile(t, "javascript", "if ($C) f($$$ARGS)")
	matches, err := matcher.all(t.Context(), parse(t, "javascript", "if (a) f(1,  2); else g()\nif (b) f()"))
	must(t, err)
	got := fmt.Sprint(matcher.Holes())
	for _, m := range matches {
		for _, c := range m.Captures {
			got += fmt.Sprintf(" %s=%q", c.Name, m.Node.Tree().Source()[c.Span().Start:c.Span().End])
		}
		for _, n := range m.Unmentioned {
			got += " without " + n.Text()
		}
	}
	if want := `[ARGS C] C="a" ARGS="1,  2" without else g() C="b" ARGS=""`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct{ language, written, want string }{
		{"typescript", " ", "pattern: it is empty"},
		{"typescript", "f(a", "pattern: it does not parse as typescript at 1:"},
		{"typescript", "$A +", "does not parse"},
		{"java", "$A +", "does not parse"},
		{"rust", "$A +", "does not parse"},
		{"go", "func (((", "does not parse"},
		{"go", "f($x)", "name holes in capitals"},
		{"python", "def f(:", "does not parse"},
		{"python", "a()\nb()", "several python nodes"},
		{"go", "a()\nb()", "several go nodes"},
		{"go", `{"kind": "call_expresion"}`, `did you mean "call_expression"?`},
		{"go", `{"all": [{"kind": "block", "nthChild": 1}]}`, `rule.all[0]: the key "nthChild" is not supported`},
		{"go", `{"rule": {"kind": "block"}, "transform": {}}`, `the key "transform" is not supported`},
		{"go", `{"has": {"kind": "block", "field": "bdy"}}`, `rule.has.field: go has no field "bdy"; did you mean "body"?`},
		{"go", `{"has": {"stopBy": "end"}}`, "rule.has: it says nothing to match"},
		{"go", `{"has": {"kind": "block", "stopBy": "far"}}`, "rule.has.stopBy: it must be"},
		{"go", `{"regex": "a(?=b)"}`, `rule.regex: invalid or unsupported Perl syntax at 1:2`},
		{"go", `{"any": []}`, "rule.any: it is empty"},
		{"go", `{"pattern": {"context": "f()", "selector": "block"}}`, "holds no block node"},
		{"go", `{"pattern": "$F()", "constraints": {"$F": {"regex": "a"}}}`, "without $"},
		{"go", strings.Repeat(`{"not": `, 200) + "{}" + strings.Repeat("}", 200), "nested over 100 deep"},
	} {
		if _, err := tryCompile(c.language, c.written); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60s: got %v, want %s", c.written, err, c.want)
		}
	}
}

func TestCostIsBounded(t *testing.T) {
	tree := parse(t, "javascript", strings.Repeat("[", 10_000)+"x"+strings.Repeat("]", 10_000))
	if matches, err := compile(t, "javascript", "[$A]").all(t.Context(), tree); err != nil || len(matches) != 10_000 {
		t.Errorf("%d matches, %v", len(matches), err)
	}
	rule := `{"kind": "array", "has": {"stopBy": "end", "has": {"stopBy": "end", "has": {"stopBy": "end", "kind": "number"}}}}`
	if _, err := compile(t, "javascript", rule).all(t.Context(), tree); !errors.Is(err, errTooCostly) {
		t.Errorf("got %v", err)
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := compile(t, "javascript", rule).all(ended, tree); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func (m *Matcher) all(ctx context.Context, tree *ast.Tree) ([]Match, error) {
	matches, _, err := m.First(ctx, tree, math.MaxInt)
	return matches, err
}
