package pattern

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"lspmux/ast"
	"lspmux/internal/testenv"
)

func TestSameMatchesAsAstGrep(t *testing.T) {
	corpora := map[string]struct{ data, glob string }{
		"go":         {"go-stdlib", "net/*.go"},
		"python":     {"python-stdlib", "*.py"},
		"typescript": {"zod", "src/v4/*/*.ts"},
		"rust":       {"rust-stdlib", "*/src/*/*.rs"},
		"java":       {"java-stdlib", "java.base/java/util/*.java"},
	}
	cases, err := txtar.ParseFile("testdata/parity.txtar")
	must(t, err)
	for _, section := range cases.Files {
		t.Run(section.Name, func(t *testing.T) {
			program, corpus := testenv.Tool(t, "ast-grep"), corpora[section.Name]
			dir, trees := sample(t, section.Name, testenv.Data(t, corpus.data), corpus.glob)
			lines := strings.Split(strings.TrimSpace(string(section.Data)), "\n")
			var files []string
			for i, line := range lines {
				if !strings.HasPrefix(line, `{"`) {
					line = fmt.Sprintf(`{"rule": {"pattern": %q}}`, line)
				}
				files = append(files, fmt.Sprintf(`{"id": "%d", "language": %q, %s`, i, section.Name, line[1:]))
			}
			want := astGrep(t, program, dir, files)
			for i, file := range files {
				got := map[string]bool{}
				matcher := compile(t, section.Name, file)
				for name, tree := range trees {
					matches, err := matcher.all(t.Context(), tree)
					must(t, err)
					for _, m := range matches {
						if inMacro(m.Node) {
							continue
						}
						captures := map[string]ast.Span{}
						for _, c := range m.Captures {
							captures[c.Name] = c.Span()
						}
						got[describe(name, m.Node.Span(), captures)] = true
					}
				}
				if expected := want[strconv.Itoa(i)]; len(got) == 0 || !maps.Equal(got, expected) {
					t.Errorf("%s: %d matches, ast-grep has %d\nonly here: %s\nonly there: %s", lines[i], len(got), len(expected), lacking(got, expected), lacking(expected, got))
				}
			}
		})
	}
}

// inMacro reports whether a node is among the tokens of a Rust macro, where ast-grep sees no code.
func inMacro(n ast.Node) bool {
	for n = n.Parent(); !n.IsZero(); n = n.Parent() {
		if n.Kind() == "macro_invocation" || n.Kind() == "macro_definition" {
			return true
		}
	}
	return false
}

// sample copies up to 60 files, spread over those that match glob, and parses them.
func sample(t *testing.T, language, from, glob string) (dir string, trees map[string]*ast.Tree) {
	source := os.DirFS(from)
	if strings.HasSuffix(from, ".zip") {
		archive, err := zip.OpenReader(from)
		must(t, err)
		defer archive.Close()
		source = archive
	}
	names, err := fs.Glob(source, glob)
	must(t, err)
	dir, trees = t.TempDir(), map[string]*ast.Tree{}
	for i := 0; i < len(names); i += len(names)/60 + 1 {
		content, err := fs.ReadFile(source, names[i])
		must(t, err)
		name := fmt.Sprint(i, "-", path.Base(names[i]))
		must(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
		trees[name], err = ast.Builtin(language).Parse(t.Context(), content)
		must(t, err)
	}
	return dir, trees
}

// astGrep returns the descriptions of each rule's matches, by the rule's id.
func astGrep(t *testing.T, program, dir string, rules []string) map[string]map[string]bool {
	cmd := exec.CommandContext(t.Context(), program, "scan", "--json=stream", "--inline-rules", strings.Join(rules, "\n---\n"))
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stderr = dir, &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("ast-grep: %v\n%s", err, &complaints)
	}
	type node struct{ Range struct{ ByteOffset ast.Span } }
	found := map[string]map[string]bool{}
	for line := range bytes.Lines(out) {
		var m struct {
			node
			File, RuleID  string
			MetaVariables struct {
				Single map[string]node
				Multi  map[string][]node
			}
		}
		must(t, json.Unmarshal(line, &m))
		captures := map[string]ast.Span{}
		for name, n := range m.MetaVariables.Single {
			captures[name] = n.Range.ByteOffset
		}
		for name, run := range m.MetaVariables.Multi {
			if captures[name] = (ast.Span{}); len(run) > 0 {
				captures[name] = ast.Span{Start: run[0].Range.ByteOffset.Start, End: run[len(run)-1].Range.ByteOffset.End}
			}
		}
		delete(captures, "secondary") // the nodes that relations reached
		if found[m.RuleID] == nil {
			found[m.RuleID] = map[string]bool{}
		}
		found[m.RuleID][describe(m.File, m.Range.ByteOffset, captures)] = true
	}
	return found
}

func describe(file string, span ast.Span, captures map[string]ast.Span) string {
	return fmt.Sprint(file, span, captures)
}

// lacking lists a few of the keys of a that b lacks.
func lacking(a, b map[string]bool) []string {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(a)), func(key string) bool { return b[key] })
	return keys[:min(len(keys), 3)]
}
