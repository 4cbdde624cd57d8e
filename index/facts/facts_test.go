package facts_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"lspmux/index/facts"

	"lspmux/ast"
)

func extract(t testing.TB, language string, source []byte) *facts.File {
	t.Helper()
	tree, err := ast.Builtin(language).Parse(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	f, err := facts.Extract(t.Context(), tree)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// samples returns this package's source and the resolver's cases, which cover every language.
func samples(t testing.TB) [][]byte {
	t.Helper()
	own := []string{"bind.go", "expressions.go"}
	cases, _ := filepath.Glob("../../languages/*/testdata/resolve.txtar")
	mixed, _ := filepath.Glob("../resolve/testdata/*.txtar")
	var all [][]byte
	for _, path := range slices.Concat(own, cases, mixed) {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, []byte(strings.NewReplacer("«", "", "»", "").Replace(string(content))))
	}
	return all
}

// Every grammar reads every sample, so most trees are full of errors.
func TestDecodingGivesBackTheFacts(t *testing.T) {
	for _, language := range ast.Builtins() {
		for _, source := range append(samples(t), nil) {
			want := extract(t, language, source)
			got, err := facts.Decode(want.Encode())
			if err != nil {
				t.Fatalf("%s: %v", language, err)
			}
			fields, wanted := reflect.ValueOf(got).Elem(), reflect.ValueOf(want).Elem()
			for i := range fields.NumField() {
				if fields.Field(i).CanInterface() && !reflect.DeepEqual(fields.Field(i).Interface(), wanted.Field(i).Interface()) {
					t.Fatalf("%s: %s differ for %.40q", language, fields.Type().Field(i).Name, source)
				}
			}
		}
	}
}

func TestDamagedBytesAreRefusedOrHarmless(t *testing.T) {
	data := extract(t, "go", samples(t)[0]).Encode()
	for size := 0; size < len(data); size += 7 {
		if _, err := facts.Decode(data[:size]); !errors.Is(err, facts.ErrCorrupt) {
			t.Fatalf("cut to %d of %d bytes: %v", size, len(data), err)
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		damaged := slices.Clone(data)
		damaged[random.IntN(len(damaged))] = byte(random.IntN(256))
		if f, err := facts.Decode(damaged); err == nil && f.Check() != nil {
			t.Fatal("facts with a bad index were accepted")
		}
	}
}

func TestFactsHoldNoContents(t *testing.T) {
	f := extract(t, "python", []byte("# a remark\ndef f(a):\n    'a docstring'\n    return g(a, 'a secret', 12345)\n"))
	for _, text := range []string{"remark", "docstring", "secret", "12345"} {
		if strings.Contains(string(f.Encode()), text) {
			t.Errorf("the facts hold %q", text)
		}
	}
}

func TestDeepAndLongExpressions(t *testing.T) {
	for _, source := range []string{
		"x = " + strings.Repeat("[", 5000) + "{a: 1}" + strings.Repeat("]", 5000),
		"let x = a" + strings.Repeat(".b()", 5000),
		"f(" + strings.Repeat("y => y,", 5000) + ")",
	} {
		if f := extract(t, "javascript", []byte(source)); len(f.Uses) < 2 {
			t.Errorf("%.20q has %d uses", source, len(f.Uses))
		}
	}
}
