package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// outcome records how a helper ends the test that it is given.
type outcome struct {
	testing.TB
	ended string
}

func (o *outcome) end(how string)        { o.ended = how; runtime.Goexit() }
func (o *outcome) Skipf(string, ...any)  { o.end("skip") }
func (o *outcome) Fatal(...any)          { o.end("fail") }
func (o *outcome) Fatalf(string, ...any) { o.end("fail") }

func TestMissingToolFailsOnlyWhenAskedFor(t *testing.T) {
	defer func(dir string) { toolsDir = dir }(toolsDir)
	toolsDir = Tree(t, "-- bin/gopls --\n#!/bin/sh\n")
	for _, c := range []struct{ asked, tool, want string }{
		{"", "gopls", "skip"},
		{"core", "gopls", ""},
		{"core", "ruff", "fail"},
		{"core", "clangd", "skip"},
		{"core,systems", "clangd", "fail"},
		{"all", "clangd", "fail"},
		{"cor", "gopls", "fail"},
		{"", "goplz", "fail"},
	} {
		t.Setenv("LSPMUX_TEST_TOOLS", c.asked)
		o, done := &outcome{TB: t}, make(chan struct{})
		go func() { defer close(done); Tool(o, c.tool) }()
		<-done
		if o.ended != c.want {
			t.Errorf("asked for %q, Tool(%q) ends with %q, want %q", c.asked, c.tool, o.ended, c.want)
		}
	}
}

func TestAPackageThatSkipsIsListed(t *testing.T) {
	defer func(path string) { skippingList = path }(skippingList)
	skippingList = filepath.Join(t.TempDir(), "list")
	t.Setenv("LSPMUX_TEST_TOOLS", "")
	done := make(chan struct{})
	go func() { defer close(done); Tool(&outcome{TB: t}, "gopls") }()
	<-done
	if got, err := os.ReadFile(skippingList); string(got) != "./internal/testenv\n" {
		t.Errorf("the list is %q: %v", got, err)
	}
}

func TestEnvHoldsNoServer(t *testing.T) {
	before := os.Getenv("XDG_CACHE_HOME")
	Setenv(t)
	if _, err := exec.LookPath("git"); err != nil {
		t.Error(err)
	}
	for _, names := range groups {
		for _, name := range names {
			if path, err := exec.LookPath(name); err == nil {
				t.Errorf("%s is on PATH", path)
			}
		}
	}
	if os.Getenv("XDG_CACHE_HOME") == before {
		t.Error("the cache folder is the user's")
	}
}

func TestToolsRunInEnv(t *testing.T) {
	for _, command := range []string{
		"gopls version", "pyright --version", "pylsp --version", "ruff --version", "tsgo --version",
		"typescript-language-server --version", "nvim --version", "ast-grep --version", "radon --version",
		"rust-analyzer --version", "clangd --version", "jdtls --help", "marksman --version", "R --no-echo -e 1",
		"lua-language-server --version", "hx --version", "emacs --version",
	} {
		tool := strings.Fields(command)[0]
		t.Run(tool, func(t *testing.T) {
			cmd := exec.Command("sh", "-c", command)
			cmd.Env = Env(t, tool)
			if out, err := cmd.CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", command, err, out)
			}
		})
	}
}

func TestGroupsListEverythingInstalled(t *testing.T) {
	Tool(t, "gopls")
	paths, err := filepath.Glob(filepath.Join(toolsDir, "bin", "*"))
	check(t, err)
	for _, path := range paths {
		if _, err := groupOf(filepath.Base(path)); err != nil {
			t.Error(err)
		}
	}
}
