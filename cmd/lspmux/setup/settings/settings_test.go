package settings

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"lspmux/internal/text"
)

const jsonPart = `{
  "version": 1,
  "servers": {
    "lspmux": {
      "command": "lspmux",
      "args": ["mcp"]
    },
    "gopls": {"disabled": true}
  },
  "hooks": {
    "after": [
      {"command": "lspmux hook cursor"}
    ]
  }
}
`

const tomlPart = `[servers.lspmux]
command = "lspmux"
# Why these.
env = [
  "A",
]
`

// subject is a settings file under test.
type subject struct {
	t    *testing.T
	file File
	opts Options
}

func newSubject(t *testing.T, format Format, part, content string) *subject {
	s := &subject{t, File{filepath.Join(t.TempDir(), "settings"), format, part}, Options{State: t.TempDir()}}
	s.save(content)
	return s
}

func (s *subject) save(content string) {
	if err := os.WriteFile(s.file.Path, []byte(content), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

func (s *subject) try(remove bool) (string, error) {
	s.opts.Remove = remove
	change, err := Plan(s.file, s.opts)
	if err == nil {
		err = change.Apply()
	}
	content, _ := os.ReadFile(s.file.Path) // it may be gone
	return string(content), err
}

func (s *subject) change(remove bool) string {
	s.t.Helper()
	content, err := s.try(remove)
	if err != nil {
		s.t.Fatalf("%v\n%s", err, content)
	}
	return content
}

func (s *subject) write() string  { s.t.Helper(); return s.change(false) }
func (s *subject) remove() string { s.t.Helper(); return s.change(true) }

func same(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("got\n%s\nwant\n%s", got, want)
	}
}

func TestJSONTakesTheFilesLayout(t *testing.T) {
	const before = "// Mine.\n{\n\t\"servers\": {\n\t\t// The first.\n\t\t\"gopls\": {\"disabled\": false}, // stays\n\t},\n\t\"version\": 2\n}\n"
	s := newSubject(t, JSON{}, jsonPart, before)
	same(t, s.write(), `// Mine.
{
	"hooks": {
		"after": [
			{"command": "lspmux hook cursor"}
		]
	},
	"servers": {
		"lspmux": {
			"command": "lspmux",
			"args": ["mcp"]
		},
		// The first.
		"gopls": {"disabled": false}, // stays
	},
	"version": 2
}
`)
	same(t, s.remove(), before)
}

func TestJSONKeepsWhatTheUserAddsLater(t *testing.T) {
	s := newSubject(t, JSON{}, jsonPart, "")
	s.save(strings.NewReplacer(
		`"command": "lspmux",`, `"command": "/old/lspmux", "env": {"A": "b"},`,
		`{"command": "lspmux hook cursor"}`, `{"command": "mine"}, {"command": "'/R&D/lspmux-1' hook cursor", "timeout": 9}`,
		`{"disabled": true}`, `{"disabled": false}`,
	).Replace(s.write()))
	if got := s.write(); !strings.Contains(got, `"command": "lspmux", "env": {"A": "b"},`) ||
		!strings.Contains(got, `{"command": "mine"}, {"command": "lspmux hook cursor", "timeout": 9}`) {
		t.Fatalf("got %s", got)
	}
	same(t, strings.Join(strings.Fields(s.remove()), ""), `{"version":1,"servers":{"gopls":{"disabled":false}},"hooks":{"after":[{"command":"mine"}]}}`)
}

// randomJSON returns an object in some layout, with comments and with some of the part's names.
func randomJSON(random *rand.Rand, depth int) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	gap := func() string { return pick("", " ", "\n", "\n    ", " /* c */ ", " // c, \"x\": }\n") }
	var members []string
	for _, name := range [][]string{{"a", "servers", "version", "hooks"}, {"b", "gopls", "after"}, {"c"}}[depth] {
		value := pick("1", `"é"`)
		switch name {
		case "servers", "hooks", "gopls":
			value = randomJSON(random, depth+1)
		case "after":
			value = "[" + gap() + `{"command": "x"}` + gap() + pick("", ",") + "]"
		}
		if random.IntN(3) > 0 {
			members = append(members, fmt.Sprintf("%s%q:%s%s%s", gap(), name, gap(), value, gap()))
		}
	}
	if members == nil {
		return pick("{}", "{ /* c */ }", "{ // c\n}")
	}
	return "{" + strings.Join(members, ",") + pick("", ","+gap()) + "}"
}

func TestWritingTwiceAndRemovingLeavesAnyJSONAsItWas(t *testing.T) {
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		before := randomJSON(random, 0) + "\n"
		if seed%3 == 0 {
			before = text.BOM + strings.ReplaceAll(before, "\n", "\r\n")
		}
		s := newSubject(t, JSON{}, jsonPart, before)
		written := s.write()
		top, err := parseJSON(strings.TrimPrefix(written, text.BOM))
		if err != nil || !reflect.DeepEqual(plain(top.Find("/servers/lspmux/args")), []any{"mcp"}) || plain(top.Find("/hooks/after/0/command")) != "lspmux hook cursor" {
			t.Fatalf("seed %d: %v\n%s", seed, err, written)
		}
		if seed%3 == 0 && strings.Count(written, "\n") != strings.Count(written, "\r\n") {
			t.Fatalf("seed %d mixes line ends: %q", seed, written)
		}
		same(t, s.write(), written)
		same(t, s.remove(), before)
	}
}

func TestJSONPastedByHandIsRemovedFromAnyPlace(t *testing.T) {
	for before, want := range map[string]string{
		`{"servers": {"a": 1, "lspmux": {}}}`:                                                      `{"servers": {"a": 1}}`,
		`{"servers": {"a": 1, "lspmux": {} /* c */, "b": 2}}`:                                      `{"servers": {"a": 1, /* c */ "b": 2}}`,
		"{\"servers\": {\"a\": 1, // c\n\"lspmux\": {}}}":                                          "{\"servers\": {\"a\": 1 // c\n}}",
		"{\"servers\": {\n  // c\n  \"lspmux\": {},\n  \"b\": 2}}":                                 "{\"servers\": {\n  // c\n  \"b\": 2}}",
		`{"servers": {"lspmux": 1, "gopls": {"disabled": true}}, "a": 1}`:                          `{ "a": 1}`,
		`{"hooks": {"after": [{"hooks": [{"command": "lspmux hook cursor"}, {"command": "x"}]}]}}`: `{"hooks": {"after": [{"hooks": [ {"command": "x"}]}]}}`,
	} {
		same(t, newSubject(t, JSON{}, jsonPart, before).remove(), want)
	}
}

func TestTableKeepsKeysAndComments(t *testing.T) {
	const others = "# Mine.\nnote = \"\"\"\n[servers.lspmux]\n\"\"\"\n"
	s := newSubject(t, Table{}, tomlPart, others)
	same(t, s.write(), others+"\n"+tomlPart)
	same(t, s.remove(), others)

	const next = "\n# About b.\n[servers.b]\nx = 1\n"
	s.save(others + "\n[servers.\"lspmux\"] # here\ncommand = 'old'\nenabled = false\n\n[servers.lspmux.tools]\na = 1\n" + next)
	same(t, s.write(), others+"\n[servers.\"lspmux\"] # here\nenv = [\n  \"A\",\n]\ncommand = \"lspmux\"\nenabled = false\n\n[servers.lspmux.tools]\na = 1\n"+next)
	same(t, s.remove(), others+next)
}

func TestTableKeepsTheUsersValues(t *testing.T) {
	s := newSubject(t, Table{}, tomlPart+"timeout = 1\n", "[servers.lspmux]\ncommand = 'lspmux'\nenv = ['MINE']\ntimeout = 9 # slow\n")
	want := "[servers.lspmux]\ncommand = 'lspmux'\nenv = [\"A\", 'MINE']\ntimeout = 9 # slow\n"
	same(t, s.write(), want)
	same(t, s.write(), want)
}

func TestRemovingLeavesNothingOfTheUsersBroken(t *testing.T) {
	block := newSubject(t, Block{Comment: "#", IsTOML: true}, tomlPart, "")
	block.save(block.write() + "[servers.lspmux.config]\na = 1\n")
	hooks := newSubject(t, JSON{}, jsonPart, "")
	hooks.save(strings.Replace(hooks.write(), "hook cursor", "hook cursor && mine", 1))
	for s, why := range map[*subject]string{block: "settings of yours under [servers.lspmux]", hooks: "commands of yours"} {
		before := s.write()
		if got, err := s.try(true); got != before || !strings.Contains(fmt.Sprint(err), why) {
			t.Errorf("got %s (%v)", got, err)
		}
	}
}

func TestBlockIsReplacedUnlessEdited(t *testing.T) {
	const own = "(setq a 1)\r\n"
	s := newSubject(t, Block{Comment: ";;"}, "(old)\n", own)
	s.write()
	s.file.Part = "(new)\n"
	written := s.write()
	if !strings.Contains(written, "\r\n(new)\r\n") || strings.Contains(written, "(old)") {
		t.Fatalf("got %q", written)
	}
	s.save(strings.Replace(written, "(new)", "(mine)", 1))
	if got, err := s.try(true); !strings.Contains(got, "(mine)") || !strings.Contains(fmt.Sprint(err), "line 3: lspmux's part is not as") {
		t.Fatalf("got %q (%v)", got, err)
	}
	s.opts.Force = true
	same(t, s.remove(), own)

	s.save(own + "(new)\r\n")
	if got := s.write(); strings.Count(got, "(new)") != 1 {
		t.Errorf("what was pasted is there twice: %q", got)
	}
}

func TestALastLineWithoutAnEndComesBackSo(t *testing.T) {
	for _, before := range []string{"a = 1", "a = 1\r\nb = 2"} {
		for _, format := range []Format{Table{}, Block{Comment: "#", IsTOML: true}} {
			s := newSubject(t, format, tomlPart, before)
			s.write()
			s.write()
			same(t, s.remove(), before)
		}
	}
	s := newSubject(t, JSON{}, jsonPart, "// nothing yet")
	s.write()
	same(t, s.remove(), "// nothing yet")
}

func TestFaultyFilesStayUntouched(t *testing.T) {
	for _, c := range []struct {
		format             Format
		part, content, why string
	}{
		{JSON{}, jsonPart, "{\n  \"a\": 1\n  \"b\": 2\n}", "line 3, column 3"},
		{JSON{}, jsonPart, "{\n\"servers\": true}", "value at servers; change that to {}"},
		{JSON{}, jsonPart, `{"servers": {}, "servers": {}}`, `"servers" twice`},
		{JSON{}, jsonPart, "[]", "at the top"},
		{JSON{}, jsonPart, "{\"a\":\n", "line 2, column 1"},
		{JSON{}, jsonPart, "\xff\xfe{\x00}\x00", "UTF-16"},
		{Table{}, tomlPart, "a = 1\nb = \n", "line 2, column 5"},
		{Table{}, tomlPart, "servers = {a = 1}\n", "in braces"},
		{Table{}, tomlPart, "servers.lspmux.command = 'x'\n", "dotted keys"},
		{Block{Comment: "#", IsTOML: true}, tomlPart, "[a\n", "line 1"},
		{Block{Comment: "#", IsTOML: true}, tomlPart, "[servers.lspmux]\n", "clash"},
		{Block{Comment: "#"}, tomlPart, "\n# lspmux: begin\n", "line 2: lspmux's part has no end"},
		{Block{Comment: ";;", IsLisp: true}, "(a)\n", "(b)\n(setq a \")\" ; )\n", "line 2: a bracket is never closed"},
		{Block{Comment: ";;", IsLisp: true}, "(a)\n", "(b ?\\())\n", "line 1: a bracket closes nothing"},
		{Block{Comment: ";;", IsLisp: true}, "(a)\n", "(b \"\\\")\n", "a string has no end"},
		{Whole{}, "part\n", "mine\n", "--force"},
	} {
		got, err := newSubject(t, c.format, c.part, c.content).try(false)
		if got != c.content || !strings.Contains(fmt.Sprint(err), c.why) {
			t.Errorf("%q became %q, with the error %v; want %q", c.content, got, err, c.why)
		}
	}
}

func TestALinkAndAModeAreKept(t *testing.T) {
	s := newSubject(t, JSON{}, jsonPart, "{}\n")
	target := s.file.Path
	s.file.Path = filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, s.file.Path); err != nil {
		t.Fatal(err)
	}
	s.write()
	_, notLink := os.Readlink(s.file.Path)
	if info, err := os.Stat(target); notLink != nil || err != nil || info.Mode().Perm() != 0o600 || info.Size() < 100 {
		t.Errorf("got %v, %v and %v", notLink, info, err)
	}
}

func TestALinkToAFileOfLspmuxsOwnIsRemoved(t *testing.T) {
	s := newSubject(t, Whole{}, "part\n", "part\n")
	target := s.file.Path
	s.file.Path = filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(target, s.file.Path); err != nil {
		t.Fatal(err)
	}
	s.remove()
	_, linkErr := os.Lstat(s.file.Path)
	if kept, _ := os.ReadFile(target); linkErr == nil || string(kept) != "part\n" {
		t.Errorf("the link gives %v, and its target has %q", linkErr, kept)
	}
}

func TestJSONFromAnotherMachineLosesOnlyWhatLspmuxAdded(t *testing.T) {
	const part = "{\n  \"lsp\": {\n    \"lspmux\": {},\n    \"a\": {\"disabled\": true},\n    \"b\": {\"disabled\": true}\n  }\n}\n"
	for _, before := range []string{`{"lsp": {"a": {"disabled": true}}}`, `{"theme": "x"}`} {
		for _, writesAgain := range []bool{false, true} {
			synced := newSubject(t, JSON{}, part, newSubject(t, JSON{}, part, before).write())
			if writesAgain {
				synced.write()
			}
			same(t, synced.remove(), before)
		}
	}
	sorted := newSubject(t, JSON{}, part, `{"lsp": {"b": {"disabled": true}, "a": {"disabled": true}, "lspmux": {}}}`)
	same(t, sorted.remove(), "{}")
}

func TestOnlyTheCallOfLspmuxIsUpdatedInAHook(t *testing.T) {
	for before, want := range map[string]string{
		`A=b timeout 20 /old/lspmux hook cursor --root '/a b' 2>/dev/null`: `A=b timeout 20 lspmux hook cursor 2>/dev/null`,
		`'/o'\\''b/lspmux' hook cursor --shared >&2`:                       `lspmux hook cursor >&2`,
		`LOG=lspmux.log lspmux --shared hook cursor # mine`:                `LOG=lspmux.log lspmux hook cursor # mine`,
		`/bin/lspmux-notify.sh hook done`:                                  `/bin/lspmux-notify.sh hook done`,
	} {
		s := newSubject(t, JSON{}, jsonPart, `{"hooks": {"after": [{"command": "`+before+`"}]}}`)
		if got := s.write(); !strings.Contains(got, `"`+want+`"`) {
			t.Errorf("%s became %s", before, got)
		}
		if got := s.remove(); strings.Contains(got, "hook cursor") || before == want && !strings.Contains(got, want) {
			t.Errorf("of %s, there is left %s", before, got)
		}
	}
}

func TestACommentStaysBesideItsBracket(t *testing.T) {
	const before = "{\"servers\": { // at work\n  \"a\": 1\n}}"
	s := newSubject(t, JSON{}, jsonPart, before)
	if got := s.write(); !strings.Contains(got, "\"servers\": { // at work\n") {
		t.Errorf("got %s", got)
	}
	same(t, s.remove(), before)
}

func TestTableKeepsTheCommentsOfValuesThatItChanges(t *testing.T) {
	s := newSubject(t, Table{}, tomlPart, "[servers.lspmux]\ncommand = [ # one\n'old'] # two\nenv = [ # three\n  # four\n  'MINE', # five\n]\n")
	want := "[servers.lspmux]\n# one\ncommand = \"lspmux\" # two\nenv = [ # three\n  \"A\",\n  # four\n  'MINE', # five\n]\n"
	same(t, s.write(), want)
	same(t, s.write(), want)
}

func TestBracketsInLispsCharactersAndNamesDoNotCount(t *testing.T) {
	const before = "(list ?\\( ?) ?; ?\" ?\\C-\\[ [?\\M-;] 'a\\(b \"\\\"(\" (empty?))\n"
	s := newSubject(t, Block{Comment: ";;", IsLisp: true}, "(a)\n", before)
	s.write()
	same(t, s.remove(), before)
}

func TestAHookThatMayRunOtherCommandsIsNeitherCutNorRemoved(t *testing.T) {
	for _, command := range []string{
		`sh -c \"lspmux hook cursor --shared\" && echo \"done\"`, `sh -c 'lspmux hook cursor; mine'`, `mine\nlspmux hook cursor`,
	} {
		s := newSubject(t, JSON{}, jsonPart, `{"hooks": {"after": [{"command": "`+command+`"}]}}`)
		written := s.write()
		left, err := s.try(true)
		if !strings.Contains(written, `[{"command": "`+command+`"}]`) || left != written || !strings.Contains(fmt.Sprint(err), "commands of yours") {
			t.Errorf("%s became %s (%v)", command, left, err)
		}
	}
}
