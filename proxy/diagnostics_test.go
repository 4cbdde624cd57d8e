package proxy_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"lspmux/internal/lsptest"
	"lspmux/internal/wire"
	"lspmux/proxy"
	"lspmux/servers"
)

// findings gives a diagnostic for each word of a text that starts with one of the prefixes.
func findings(content string, prefixes ...string) []obj {
	found := []obj{}
	for word := range strings.FieldsSeq(content) {
		for _, prefix := range prefixes {
			if strings.HasPrefix(word, prefix) {
				found = append(found, obj{"range": raw(zeroRange), "message": word})
			}
		}
	}
	return found
}

// checking pulls words that start with "pull" or "both", and pushes "push" or "both" after a delay.
func checking(pulls, pushes bool, delay time.Duration) lsptest.Script {
	script := lsptest.Script{Capabilities: obj{"diagnosticProvider": pulls}, Answer: answers{
		"textDocument/diagnostic": func(s *lsptest.Server, m wire.Message) (any, error) {
			return obj{"kind": "full", "items": findings(s.Texts(m.ID)[parse(m.Params).Get("textDocument.uri").Str], "pull", "both")}, nil
		},
	}}
	script.Notified = func(s *lsptest.Server, m wire.Message) {
		if doc := parse(m.Params).Get("textDocument"); pushes && doc.Get("version").Exists() {
			params := obj{"uri": doc.Get("uri").Str, "version": doc.Get("version").Int(), "diagnostics": findings(s.Texts("")[doc.Get("uri").Str], "push", "both")}
			time.AfterFunc(delay, func() { s.Notify("textDocument/publishDiagnostics", params) })
		}
	}
	return script
}

const pullingClient = `{"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": true}}}`

func (r *rig) pull(uri string) []string {
	r.t.Helper()
	return stringsAt(r.ask("textDocument/diagnostic", lsptest.Doc(uri)), "items.#.message")
}

func TestEveryChannelReachesAPushOnlyClient(t *testing.T) {
	for name, c := range map[string]struct {
		scripts []lsptest.Script
		want    []string
	}{
		"pull":        {[]lsptest.Script{checking(true, false, 0)}, []string{"both", "pull"}},
		"push":        {[]lsptest.Script{checking(false, true, 0)}, []string{"both", "push"}},
		"both":        {[]lsptest.Script{checking(true, true, 0)}, []string{"both", "pull", "push"}},
		"two servers": {[]lsptest.Script{checking(true, false, 0), checking(false, true, 0)}, []string{"both", "pull", "push"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := start(t, setup{files: goFile, scripts: c.scripts, caps: fullClient})
			equal(t, "pull is declared", r.declared.Get("diagnosticProvider").Exists(), false)
			uri := r.uri("a.go")
			r.Open(uri, "go", "pull push both")
			r.awaitDiagnostics(uri, exactly(c.want...))
			r.Change(uri, "both2")
			r.awaitDiagnostics(uri, exactly("both2"))
			r.await(r.Client, "textDocument/publishDiagnostics", `"version":2`)
			r.Change(uri, "fixed")
			r.awaitDiagnostics(uri, exactly())
		})
	}
}

func TestAnAgentsFirstPublicationHasTheFindingsOfEveryServer(t *testing.T) {
	t.Parallel()
	quick, slow := checking(true, false, 0), checking(false, true, 500*time.Millisecond)
	r := start(t, setup{files: goFile, scripts: []lsptest.Script{quick, slow}, options: proxy.Options{NoBuffers: true}})
	uri := r.uri("a.go")
	for turn, words := range []string{"push1", "pull2 push2", "", "push3"} {
		before := len(r.all("textDocument/publishDiagnostics"))
		r.must(os.WriteFile(servers.PathOf(uri), []byte(words), 0o600))
		if turn == 0 {
			r.Open(uri, "go", words)
		} else {
			r.Change(uri, words)
		}
		r.awaitDiagnostics(uri, exactly(strings.Fields(words)...))
		first := r.all("textDocument/publishDiagnostics")[before]
		same(t, "the first publication", stringsAt(first, "diagnostics.#.message"), strings.Fields(words)...)
	}
}

func TestASilentServerDoesNotKeepAnothersFindingsFromAnAgent(t *testing.T) {
	t.Parallel()
	scripts := []lsptest.Script{checking(true, false, 0), {}}
	r := start(t, setup{files: "-- a.go --\npull\n", scripts: scripts, options: proxy.Options{NoBuffers: true}})
	r.awaitDiagnostics(r.open("a.go"), exactly("pull"))
}

func TestACheckSlowerThanARequestStillReachesTheEditor(t *testing.T) {
	t.Parallel()
	script := checking(true, false, 0)
	check := script.Answer["textDocument/diagnostic"]
	script.Answer["textDocument/diagnostic"] = func(s *lsptest.Server, m wire.Message) (any, error) {
		time.Sleep(1500 * time.Millisecond)
		return check(s, m)
	}
	r := start(t, setup{files: goFile, scripts: []lsptest.Script{script}, settings: obj{"limits": obj{"request_timeout": 1}}})
	r.Open(r.uri("a.go"), "go", "pull")
	r.awaitDiagnostics(r.uri("a.go"), exactly("pull"))
}

func TestPulledFindingsGoWhenTheDocumentCloses(t *testing.T) {
	t.Parallel()
	r := start(t, setup{files: goFile, scripts: []lsptest.Script{checking(true, false, 0)}})
	uri := r.uri("a.go")
	r.Open(uri, "go", "pull")
	r.awaitDiagnostics(uri, exactly("pull"))
	r.Notify("textDocument/didClose", lsptest.Doc(uri))
	r.awaitDiagnostics(uri, exactly())
}

func TestAPullOnlyClientGetsOnlyFindingsForItsText(t *testing.T) {
	t.Parallel()
	r := start(t, setup{files: goFile, caps: pullingClient, scripts: []lsptest.Script{checking(false, true, 2*time.Second), checking(true, false, 0)}})
	equal(t, "pull is declared", r.declared.Get("diagnosticProvider").Exists(), true)
	uri := r.uri("a.go")
	r.Open(uri, "go", "push1 pull1 both1")
	same(t, "first", r.pull(uri), "push1", "both1", "pull1")
	r.await(r.Client, "workspace/diagnostic/refresh")
	r.Change(uri, "push2")
	r.Change(uri, "fixed")
	same(t, "at once after the fix", r.pull(uri))
	equal(t, "pushes", len(r.all("textDocument/publishDiagnostics")), 0)
}

func TestSilenceIsUnknownAndNeverClean(t *testing.T) {
	t.Parallel()
	r := start(t, setup{files: goFile, caps: pullingClient, scripts: []lsptest.Script{{}}, settings: obj{"limits": obj{"request_timeout": 0.3}}})
	uri := r.open("a.go")
	r.await(r.server(0).Client, "textDocument/didOpen")
	_ = r.refused("textDocument/diagnostic", lsptest.Doc(uri), "unknown", "no diagnostics")
}

func TestALateRegistrationOfPullCounts(t *testing.T) {
	t.Parallel()
	script := checking(true, false, 0)
	script.Capabilities = obj{}
	r := start(t, setup{files: goFile, scripts: []lsptest.Script{script}})
	r.Open(r.uri("a.go"), "go", "pull")
	s := r.server(0)
	r.await(s.Client, "textDocument/didOpen")
	_, err := s.Call(r.ctx, "client/registerCapability", obj{"registrations": []obj{{"id": "d", "method": "textDocument/diagnostic"}}})
	r.must(err)
	r.awaitDiagnostics(r.uri("a.go"), exactly("pull"))
}

func TestALatePushWithoutAVersionDoesNotCountForTheFix(t *testing.T) {
	t.Parallel()
	const lag = 2 * time.Second
	script := lsptest.Script{Notified: func(s *lsptest.Server, m wire.Message) {
		if uri := parse(m.Params).Get("textDocument.uri").Str; uri != "" {
			params := obj{"uri": uri, "diagnostics": findings(s.Texts("")[uri], "push")}
			time.AfterFunc(lag, func() { s.Notify("textDocument/publishDiagnostics", params) })
		}
	}}
	r := start(t, setup{files: goFile, caps: pullingClient, scripts: []lsptest.Script{script}})
	uri := r.uri("a.go")
	r.Open(uri, "go", "push")
	r.await(r.server(0).Client, "textDocument/didOpen")
	time.Sleep(lag / 2) // the two pushes come too far apart to count as one batch
	r.Change(uri, "fixed")
	same(t, "at once after the fix", r.pull(uri))
}

func TestABusyFileDoesNotStarveDiagnostics(t *testing.T) {
	t.Parallel()
	r := start(t, setup{files: goFile, scripts: []lsptest.Script{checking(true, false, 0)}})
	r.Open(r.uri("a.go"), "go", "pull")
	r.eventually("the finding is published", func() bool {
		r.must(os.WriteFile(filepath.Join(r.root, "busy.json"), []byte("{}"), 0o600))
		return strings.Contains(fmt.Sprint(r.all("textDocument/publishDiagnostics")), "pull")
	})
}
