package daemon_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"lspmux/internal/lsptest"
	"lspmux/internal/wire"
)

const twoGoFiles = "-- go.mod --\nmodule m\n\ngo 1.22\n-- a.go --\npackage m\n\nfunc One() {}\n-- b.go --\npackage m\n\nfunc Run() { One() }\n"

func (u *user) read(name string) string {
	content, err := os.ReadFile(filepath.Join(u.root, name))
	u.must(err)
	return string(content)
}

// agent starts lspmux with the arguments that setup prints for a client, and opens files as such a client does: once.
func (u *user) agent(client, argumentsAt string, files ...string) *lsptest.Client {
	printed, err := u.command("setup", client).Output()
	u.must(err)
	var args []string
	for _, arg := range gjson.GetBytes(printed, argumentsAt).Array() {
		if strings.HasPrefix(arg.Str, "-") {
			args = append(args, arg.Str)
		}
	}
	agent, err := lsptest.Start(u.command(args...))
	u.must(err)
	u.t.Cleanup(func() { _ = agent.Close() })
	_, err = agent.Initialize(u.ctx, u.root, nil)
	u.must(err)
	for _, name := range files {
		agent.Open(u.uri(name), "go", u.read(name))
	}
	return agent
}

func TestAnAgentsOpenFilesFollowTheDisk(t *testing.T) {
	t.Parallel()
	for client, argumentsAt := range map[string]string{"claude-code": "lspServers.lspmux.args", "opencode": "lsp.lspmux.command"} {
		t.Run(client, func(t *testing.T) {
			u := newUser(t, twoGoFiles, "", "gopls")
			agent := u.agent(client, argumentsAt, "b.go")
			findings := func() string {
				report, err := agent.Call(u.ctx, "textDocument/diagnostic", lsptest.Doc(u.uri("b.go")))
				u.must(err)
				return gjson.GetBytes(report, "items.#.message").Raw
			}
			u.equal("the findings at first", findings(), "[]")
			u.run("rename", "One", "Two", "--apply", "--shared")
			u.run("rename", "Two", "Three", "--apply", "--shared")
			_, err := agent.Call(u.ctx, "$/codeintel/rename", obj{"symbol": "Three", "newName": "Four", "apply": true})
			u.must(err)
			u.equal("b.go", u.read("b.go"), "package m\n\nfunc Run() { Four() }\n")
			u.equal("the findings after three edits", findings(), "[]")

			u.shell("sed -i s/Four/Five/ b.go")
			u.equal("the findings after the shell's edit", findings(), `["undefined: Five"]`)
			_, err = agent.Await(u.ctx, func(m wire.Message) bool { return strings.Contains(string(m.Params), "undefined: Five") })
			u.must(err)
		})
	}
}

func TestOnlyUnsavedWorkStopsAnothersEdit(t *testing.T) {
	u := newUser(t, twoGoFiles, "")
	person := u.editor()
	rewrite := func(from, to string) string {
		_, err := person.Call(u.ctx, "$/codeintel/status", nil) // the daemon has read what it sent before
		u.must(err)
		out, _ := u.command("rewrite", from+"()", to+"()", "b.go", "--apply", "--shared").CombinedOutput() // a refusal is expected too
		return string(out)
	}
	person.Open(u.uri("b.go"), "go", u.read("b.go"))
	rewrite("One", "Two")
	rewrite("Two", "Three")
	u.equal("b.go under a buffer that is only behind", u.read("b.go"), "package m\n\nfunc Run() { Three() }\n")

	typed := u.read("b.go") + "// more\n"
	person.Change(u.uri("b.go"), typed)
	if said := rewrite("Three", "Four"); !strings.Contains(said, "unsaved changes") {
		t.Errorf("the edit was not refused under unsaved work: %s", said)
	}
	u.equal("b.go under unsaved work", u.read("b.go"), "package m\n\nfunc Run() { Three() }\n")

	u.must(os.WriteFile(filepath.Join(u.root, "b.go"), []byte(typed), 0o644))
	rewrite("Three", "Four")
	rewrite("Four", "Five")
	u.equal("b.go once it is saved", u.read("b.go"), "package m\n\nfunc Run() { Five() }\n// more\n")
}
