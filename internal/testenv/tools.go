// Package testenv gives tests and benchmarks their surroundings: the pinned
// tools that scripts/tools.sh installs, an isolated environment, the lspmux
// binary and trees of files. The product never imports it, and it imports
// nothing of the product.
//
// A test that names a tool is skipped unless LSPMUX_TEST_TOOLS lists the tool, its
// group or "all", and then fails if the tool is missing. So `go test` starts
// no server, and a run that asks for servers cannot pass by skipping.
package testenv

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// groups repeats what scripts/tools.sh puts in bin/ and data/.
var groups = map[string][]string{
	"lint": {"golangci-lint", "actionlint"},
	"core": {
		"gopls", "pyright", "pyright-langserver", "pylsp", "ruff", "typescript-language-server", "tsc", "tsgo",
		"nvim", "ast-grep", "typescript", "typescript7", "go-stdlib", "python-stdlib", "mcp-client", "zsh", "fish", "lsp-model",
		"zod", "effect",
	},
	"systems": {"rust-analyzer", "clangd", "rust-stdlib"},
	"web": {
		"vtsls", "vscode-html-language-server", "vscode-css-language-server", "vscode-json-language-server",
		"vscode-eslint-language-server", "yaml-language-server", "vue-language-server", "svelteserver", "astro-ls",
		"tailwindcss-language-server", "biome", "oxlint", "deno", "web-packages",
	},
	"bench": {
		"rg", "ctags", "radon", "lizard", "gocyclo", "tree-sitter-sql", "tree-sitter-latex", "tree-sitter-r",
		"pytest", "vitest", "jest", "toolz", "dotnet", "sympy", "vulture", "codegraph",
	},
	"more": {
		"jdtls", "kotlin-language-server", "bash-language-server", "shellcheck", "sql-language-server", "R", "marksman",
		"lua-language-server", "java-stdlib", "ty", "pyrefly", "basedpyright-langserver", "docker-langserver", "tombi", "buf", "dart",
	},
	"editors":   {"hx", "emacs", "tmux"},
	"diagrams":  {"mermaid"},
	"agents":    {"opencode", "claude", "codex", "gemini"},
	"packers":   {"vsce", "x86_64-conda-linux-gnu-gcc", "aarch64-conda-linux-gnu-gcc", "x86_64-w64-mingw32-gcc", "glibc-x86_64", "glibc-aarch64"},
	"emulators": {"qemu-aarch64", "wine", "windows"},
	"vscode":    {"code-server", "chromium"},
}

func groupOf(name string) (string, error) {
	for group, names := range groups {
		if slices.Contains(names, name) {
			return group, nil
		}
	}
	return "", fmt.Errorf("%q is not a pinned tool: add it to scripts/tools.sh and internal/testenv", name)
}

// IsPinned reports whether scripts/tools.sh installs a program.
func IsPinned(name string) bool {
	_, err := groupOf(name)
	return err == nil
}

// toolsDir is read before any test can point XDG_CACHE_HOME elsewhere.
var toolsDir = cmp.Or(os.Getenv("LSPMUX_TOOLS"),
	filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(os.Getenv("HOME"), ".cache")), "lspmux-dev", "tools"))

// FindTool returns the path of a pinned program, such as "gopls".
func FindTool(name string) (string, error) { return installed("bin", name, programFile(name)) }

// FindData returns the real path of a pinned folder: "go-stdlib",
// "python-stdlib", or the npm package "zod", "effect", "typescript",
// "typescript7", "tree-sitter-sql", "tree-sitter-latex" or "tree-sitter-r".
func FindData(name string) (dir string, err error) {
	switch name {
	case "go-stdlib":
		dir, err = output("go", "env", "GOROOT")
		dir = filepath.Join(dir, "src")
	case "python-stdlib":
		dir, err = output("python3", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))")
	case "rust-stdlib", "java-stdlib": // they come with their servers; Java's is a zip file
		within := map[string]string{"rust-stdlib": "rust-analyzer/lib/rustlib/src/rust/library", "java-stdlib": "jvm/lib/jvm/lib/src.zip"}
		dir = filepath.Join(toolsDir, "packages", within[name])
	default:
		dir, err = installed("data", name, name)
	}
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

func installed(folder, name, file string) (string, error) {
	group, err := groupOf(name)
	if err != nil {
		return "", err
	}
	path := filepath.Join(toolsDir, folder, file)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("%s is not installed: run `scripts/tools.sh %s` (%w)", name, group, err)
	}
	return path, nil
}

func output(program string, args ...string) (string, error) {
	out, err := exec.Command(program, args...).Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w", program, strings.Join(args, " "), err)
	}
	return strings.TrimSpace(string(out)), nil
}

// Tool is FindTool for a test, which it skips if the tool was not asked for.
func Tool(t testing.TB, name string) string {
	t.Helper()
	skipUnlessAsked(t, name)
	path, err := FindTool(name)
	check(t, err)
	return path
}

// Data is FindData for a test, which it skips if the folder was not asked for.
func Data(t testing.TB, name string) string {
	t.Helper()
	skipUnlessAsked(t, name)
	path, err := FindData(name)
	check(t, err)
	return path
}

func skipUnlessAsked(t testing.TB, name string) {
	t.Helper()
	group, err := groupOf(name)
	check(t, err)
	asked := strings.Fields(strings.ReplaceAll(os.Getenv("LSPMUX_TEST_TOOLS"), ",", " "))
	for _, word := range asked {
		if word != "all" && groups[word] == nil && !IsPinned(word) {
			t.Fatalf("LSPMUX_TEST_TOOLS names %q, which is not a group: see scripts/tools.sh --help", word)
		}
	}
	if !slices.Contains(asked, group) && !slices.Contains(asked, name) && !slices.Contains(asked, "all") {
		check(t, listAsSkipping())
		t.Skipf("needs %s: set LSPMUX_TEST_TOOLS=%s, or run `make test-all`", name, group)
	}
}

// Both are read before any test can change the working directory or the environment.
var (
	packageDir, _ = os.Getwd() // go test has just started the program there
	skippingList  = os.Getenv("LSPMUX_TEST_SKIPPING")
)

// listAsSkipping adds this package, as in "./proxy", to the file that LSPMUX_TEST_SKIPPING names, if that is set.
// From it, .ci/run learns which packages it must test again with the tools.
func listAsSkipping() error {
	if skippingList == "" {
		return nil
	}
	folder, err := filepath.Rel(Repository(), packageDir)
	if err != nil {
		return err
	}
	list, err := os.OpenFile(skippingList, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(list, "./"+filepath.ToSlash(folder))
	return cmp.Or(err, list.Close())
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
