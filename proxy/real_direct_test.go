package proxy_test

// What works with a server alone works through lspmux.

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"lspmux/internal/lsptest"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/proxy"
)

func TestGoplsCommandsHaveTheirOwnNames(t *testing.T) {
	t.Parallel()
	r := startReal(t, setup{files: goProject.files, tools: []string{"gopls"}})
	contains(t, "the commands", r.declared.Get("executeCommandProvider").Raw, `"gopls.list_imports"`)
	same(t, "the characters that complete", stringsAt(r.declared, "completionProvider.triggerCharacters"), ".")
	command := obj{"command": "gopls.list_imports", "arguments": []obj{{"URI": r.open("main.go")}}}
	contains(t, "its result, before gopls has started", r.ask("workspace/executeCommand", command).Raw, "shop/lib")
}

func TestLensesGoToAClientThatCanRunThem(t *testing.T) {
	const runs = "rust-analyzer.runSingle"
	// The server gives the command of an "implementations" lens only when that is resolved.
	for commands, want := range map[string]string{
		`"` + runs + `", "rust-analyzer.showReferences"`: "run true, unresolved true",
		`"` + runs + `"`: "run true, unresolved false",
		``:               "run false, unresolved false",
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			files := strings.Replace(rustProject.files, "mod other;\n", "mod other;\nstruct Till;\n", 1)
			caps := `{"experimental":{"commands":{"commands":[` + commands + `]}}}`
			r := startReal(t, setup{files: files, tools: []string{"rust-analyzer"}, caps: caps})
			uri := r.open("src/main.rs")
			r.ask("textDocument/definition", r.at("src/main.rs", "total")) // which waits until it has loaded
			lenses := r.ask("textDocument/codeLens", lsptest.Doc(uri))
			hasUnresolved := len(lenses.Get("#.command").Array()) < len(lenses.Array())
			equal(t, "the lenses", fmt.Sprintf("run %v, unresolved %v", strings.Contains(lenses.Raw, runs), hasUnresolved), want)
		})
	}
}

func TestAJavaLibrarysClassIsAFileThatCanBeAskedAbout(t *testing.T) {
	t.Parallel()
	r := startReal(t, setup{tools: []string{"jdtls"}, files: "-- src/Main.java --\npublic class Main { java.util.ArrayList<String> names; }\n"})
	r.open("src/Main.java")
	contains(t, "the definition", r.textAtDefinition(r.at("src/Main.java", "ArrayList")), "class ArrayList")

	place := wire.Locations([]byte(r.ask("textDocument/definition", r.at("src/Main.java", "ArrayList")).Raw))[0]
	path, _ := text.PathOf(place.URI)
	content, err := os.ReadFile(path)
	r.must(err)
	r.Open(place.URI, "java", string(content))
	base := text.NewMapper(content).Position(strings.Index(string(content), "extends AbstractList") + len("extends "))
	contains(t, "the next definition", r.textAtDefinition(lsptest.At(place.URI, base)), "class AbstractList")
	same(t, "servers", r.running(), "jdtls at .")
}

func TestClangdRenamesInMoreThanFiftyFiles(t *testing.T) {
	t.Parallel()
	const users = 51
	files := "-- lib.h --\nint total(int n);\n"
	var commands []obj
	for n := range users {
		name := fmt.Sprintf("use%d.c", n)
		files += fmt.Sprintf("-- %s --\n#include \"lib.h\"\nint use%d(void) { return total(1); }\n", name, n)
		commands = append(commands, obj{"directory": "$ROOT", "file": name, "arguments": []string{"cc", "-c", name}})
	}
	files += "-- compile_commands.json --\n" + string(wire.JSON(commands)) + "\n"
	r := startReal(t, setup{files: files, tools: []string{"clangd"}, settings: unaudited(), options: proxy.Options{Trust: true}})
	r.open("use0.c")
	equal(t, "changed files", r.ask(renameMethod, r.renaming("use0.c", "total", "sum")).Get("changes.@keys.#").Int(), users+1)
}

func TestAnEditorsFileRenameKeepsPathsInTSConfigRelative(t *testing.T) {
	t.Parallel()
	files := `-- tsconfig.json --
` + text.BOM + `{"compilerOptions": {"paths": {"shop": ["./src/index.ts"]}}, "files": ["src/index.ts", "src/main.ts"]}
-- src/index.ts --
export const total = 1;
-- src/main.ts --
export const total = 2;
`
	r := startReal(t, setup{files: files, tools: []string{"typescript-language-server"}})
	r.open("src/main.ts")
	r.ask("textDocument/hover", r.renaming("src/main.ts", "total", ""))
	moved := obj{"oldUri": r.uri("src/index.ts"), "newUri": r.uri("src/shop.ts")}
	edit := r.ask("workspace/willRenameFiles", obj{"files": []obj{moved}})
	same(t, "the new paths", stringsAt(edit, "@dig:newText"), "./src/shop.ts", "src/shop.ts")
}

func TestPythonRootsAndAMembersOwnSettingsCount(t *testing.T) {
	t.Parallel()
	r := startReal(t, setup{tools: []string{"pyright-langserver"}, files: `
-- backend/requirements.txt --
installed
-- backend/.venv/lib/python3.12/site-packages/installed/__init__.py --
def one(): ...
-- backend/main.py --
from installed import one
-- uv/pyproject.toml --
[tool.uv.workspace]
members = ["strict", "plain"]
-- uv/plain/pyproject.toml --
[project]
name = "plain"
-- uv/plain/helper.py --
def echo(value): return value
-- uv/strict/pyproject.toml --
[project]
name = "strict"
[tool.pyright]
reportMissingParameterType = "error"
-- uv/strict/app.py --
from helper import echo
def run(value): return echo(value)
`})
	problems := func(name string) []string {
		return stringsAt(r.ask("textDocument/diagnostic", lsptest.Doc(r.open(name))), "items.#(severity==1)#.code")
	}
	same(t, "beside requirements.txt", problems("backend/main.py"))
	same(t, "in a member with no settings", problems("uv/plain/helper.py"))
	same(t, "in one with its own", problems("uv/strict/app.py"), "reportMissingParameterType")
}

func TestAProjectsOwnCheckerGoesBeforeTheUsualOne(t *testing.T) {
	t.Parallel()
	r := startReal(t, setup{tools: []string{"pyright-langserver", "ty"}, files: `
-- usual/pyproject.toml --
-- usual/a.py --
-- other/pyproject.toml --
[tool.ty]
-- other/a.py --
wrong: str = 1
`})
	equal(t, "the servers", r.status(`projects.#(language=="python")#.[root,servers]`), `[["other",["ty"]],["usual",["pyright"]]]`)
	r.awaitDiagnostics(r.open("other/a.py"), mentioning("not assignable"))
}

func TestDartSaysNothingOfACleanFile(t *testing.T) {
	t.Parallel()
	r := startReal(t, setup{tools: []string{"dart"}, files: dartProject.files + "-- wrong.dart --\nint a = '';\n"})
	found := r.ask("$/codeintel/diagnostics", obj{"language": "dart"}) // pubspec.yaml has no server here
	equal(t, "the diagnostics", found.Get("[items.#.path,complete,notes]").Raw, `[["wrong.dart"],true,[]]`)
}
