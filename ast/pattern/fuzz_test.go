package pattern

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lspmux/ast"
)

// longestInput keeps a run quick: broken code can take quadratic time to parse.
const longestInput = 600

// findAll returns which nodes a matcher finds, by index, and checks what holds for any matcher.
func findAll(t *testing.T, matcher *Matcher, tree *ast.Tree) []bool {
	t.Helper()
	matches, err := matcher.all(t.Context(), tree)
	if errors.Is(err, errTooCostly) {
		t.Skip(err)
	}
	must(t, err)
	if len(matches) > 0 && !matcher.Filter().Passes(tree.Source()) {
		t.Errorf("the filter rules out %q, which matches", tree.Source())
	}
	if first, total, _ := matcher.First(t.Context(), tree, 1); total != len(matches) || len(first) != min(total, 1) {
		t.Errorf("First gives %d of %d matches, and Find %d", len(first), total, len(matches))
	}
	found := make([]bool, tree.Len())
	for i, m := range matches {
		if found[m.Node.Index()] = true; i > 0 && matches[i-1].Node.Index() >= m.Node.Index() {
			t.Errorf("match %d is out of order", i)
		}
		for _, c := range m.Captures {
			if !slices.Contains(matcher.Holes(), c.Name) || c.First.Parent() != c.Last.Parent() || c.Span().Start > c.Span().End {
				t.Errorf("the capture %s at %v is no run of siblings in one of the holes %v", c.Name, c.Span(), matcher.Holes())
			}
		}
	}
	return found
}

func refused(t *testing.T, err error) bool {
	t.Helper()
	if fault, ok := errors.AsType[*Error](err); ok && fault.path != "" && fault.message != "" {
		return true
	}
	must(t, err)
	return false
}

// FuzzPattern checks that a pattern is refused or sound: its holes take parts of the
// match, and without holes it finds the code that it is.
func FuzzPattern(f *testing.F) {
	languages := ast.Builtins()
	for i, seed := range []string{"f($A, $$$B)", "if ($C) $B", "$$$", "class $A { $$$ }", "$$X + $_", "\x00$", "for ($$$) {}", "$A($A)"} {
		f.Add(uint8(slices.Index(languages, "typescript")), uint8(i), seed, "if (a) f(a, b, /* c */ g(g))")
	}
	for i, language := range languages {
		f.Add(uint8(i), uint8(1), "f($A)", "f(a)")
		for _, line := range snippets[language] {
			f.Add(uint8(i), uint8(1), line, line)
		}
	}
	f.Fuzz(func(t *testing.T, pick, level uint8, written, source string) {
		if len(written)+len(source) > longestInput {
			t.Skip()
		}
		lang := ast.Builtin(languages[int(pick)%len(languages)])
		code := Code{Text: written, Strictness: strictnessNames()[int(level)%len(strictnessNames())]}
		matcher, err := FromCode(code).Compile(t.Context(), lang)
		if refused(t, err) {
			return
		}
		tree := parse(t, lang.Name(), source)
		findAll(t, matcher, tree)
		matches, _ := matcher.all(t.Context(), tree)
		for _, m := range matches {
			for _, c := range m.Captures {
				if !c.First.IsZero() && !m.Node.Contains(c.First) {
					t.Errorf("%s: %s takes %v, outside the match at %v", lang.Name(), c.Name, c.Span(), m.Node.Span())
				}
			}
		}
		readings, err := Read(t.Context(), lang, code)
		must(t, err)
		for _, r := range readings {
			whole := r.Root.End() <= r.span.End && !r.Root.HasError() && r.count(func(ast.Node) bool { return true }) == r.Root.After()-r.Root.Index()
			if whole && len(r.holes) == 0 && !findAll(t, matcher, r.Root.Tree())[r.Root.Index()] {
				t.Errorf("%s, %s: %q does not match itself as a %s", lang.Name(), code.Strictness, written, r.Root.Kind())
			}
		}
	})
}

// FuzzRule checks that a rule is refused or obeys the logic of not, all, any and the
// relations. Few mutations are valid JSON, so with no text the seed draws a rule.
func FuzzRule(f *testing.F) {
	for i, seed := range []string{
		"", "", "", "", "", `{"any": []}`, `{"kind": "identifier", "inside": {"pattern": "$F($$$)", "stopBy": "end", "field": "function"}}`,
		`{"rule": {"any": [{"regex": "a|b"}, {"not": {"pattern": {"context": "f($A)", "strictness": "ast"}}}]}, "constraints": {"A": {"regex": "a"}}}`,
		`{"follows": {"regex": "^a$", "stopBy": {"kind": "comment"}}, "has": {"pattern": "$$X"}}`,
	} {
		f.Add(uint64(i), seed, "if (a) f(a, b, /* c */ g())")
	}
	languages := slices.Sorted(maps.Keys(snippets))
	f.Fuzz(func(t *testing.T, seed uint64, written, source string) {
		if len(written)+len(source) > longestInput {
			t.Skip()
		}
		language, random := languages[seed%uint64(len(languages))], rand.New(rand.NewPCG(seed, 1))
		tree := parse(t, language, randomText(random, snippets[language])+source)
		if written == "" {
			written = randomRule(random, []*ast.Tree{tree}, 3)
		}
		within := func(frame string) []bool {
			rule, err := ParseRule([]byte(strings.ReplaceAll(frame, "R", written)))
			if refused(t, err) {
				return nil // as is a whole rule file inside another rule
			}
			matcher, err := rule.Compile(t.Context(), tree.Language())
			if refused(t, err) {
				return nil
			}
			return findAll(t, matcher, tree)
		}
		holds := within("R")
		if holds == nil {
			return
		}
		is := func(n ast.Node) bool { return !n.IsZero() && holds[n.Index()] }
		for frame, want := range map[string]func(ast.Node) bool{
			`{"not": R}`:                             func(n ast.Node) bool { return !is(n) },
			`{"any": [R, R]}`:                        is,
			`{"all": [{"not": {"not": R}}, R]}`:      is,
			`{"inside": {"all": [R]}}`:               func(n ast.Node) bool { return is(n.Parent()) },
			`{"follows": {"all": [R]}}`:              func(n ast.Node) bool { return is(n.Prev()) },
			`{"precedes": {"all": [R]}}`:             func(n ast.Node) bool { return is(n.Next()) },
			`{"has": {"all": [R], "stopBy": "end"}}`: func(n ast.Node) bool { return slices.Contains(holds[n.Index()+1:n.After()], true) },
		} {
			for i, got := range within(frame) {
				if got != want(tree.Node(i)) {
					t.Fatalf("%s: with R = %s, %s gives %v at %v", language, written, frame, got, tree.Node(i).Span())
				}
			}
		}
	})
}
