package servers

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"lspmux/internal/lsptest"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// findingsIn returns one diagnostic whose message is the text, so that a test sees which text was checked.
func findingsIn(content string) []object {
	return []object{{"range": text.Range{}, "message": strings.TrimSpace(content)}}
}

func pushingScript() lsptest.Script {
	return lsptest.Script{Notified: func(s *lsptest.Server, m wire.Message) {
		if m.Method == protocol.MethodTextDocumentDidOpen || m.Method == protocol.MethodTextDocumentDidChange {
			address := documentURIOf(m.Params)
			s.Notify(protocol.MethodTextDocumentPublishDiagnostics, object{
				"uri":         address,
				"version":     wire.Inspect(m.Params).Get("textDocument.version").Int(),
				"diagnostics": findingsIn(s.Texts("")[address]),
			})
		}
	}}
}

func pulledScript() lsptest.Script {
	return lsptest.Script{
		Capabilities: object{"diagnosticProvider": object{"identifier": "lint"}},
		Answer: answers{protocol.MethodTextDocumentDiagnostic: func(s *lsptest.Server, m wire.Message) (any, error) {
			if wire.Inspect(m.Params).Get("identifier").Str != "lint" {
				return nil, wire.Errorf(wire.CodeRequestFailed, "it lacks the identifier")
			}
			return object{"kind": "full", "items": findingsIn(s.Texts(m.ID)[documentURIOf(m.Params)])}, nil
		}},
	}
}

func byPushAndByPull(t *testing.T, test func(t *testing.T, f *fixture)) {
	for name, script := range map[string]lsptest.Script{"push": pushingScript(), "pull": pulledScript()} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newFixture(t, script))
		})
	}
}

func (f *fixture) wantDiagnosis(overlay *Overlay, want string) {
	f.t.Helper()
	diagnosis := f.Diagnose(f.ctx, Request{Overlay: overlay}, []string{f.path})[f.path]
	if got := messagesOf(diagnosis.Items); diagnosis.Err != nil || got != want {
		f.t.Errorf("the diagnosis is %q (error: %v), want %q", got, diagnosis.Err, want)
	}
}

func TestAnEditorsDiagnosticsFollowItsText(t *testing.T) {
	byPushAndByPull(t, func(_ *testing.T, f *fixture) {
		editor, owner := newEditor()
		for _, line := range []string{"first", "second"} {
			f.Show(f.overlay(owner, line))
			f.eventually("the editor shows "+line, editor.shows(line))
		}
	})
}

func TestEachClientGetsOnlyTheDiagnosticsOfItsOwnText(t *testing.T) {
	byPushAndByPull(t, func(t *testing.T, f *fixture) {
		editors := map[string]*testEditor{}
		for _, line := range []string{"alice", "bob"} {
			editor, owner := newEditor()
			editors[line] = editor
			f.Show(f.overlay(owner, line))
		}
		f.wantDiagnosis(f.overlay(&Owner{}, "visitor"), "visitor")
		for line, editor := range editors {
			f.eventually(line+" is shown its own", editor.shows(line))
		}
		for line, editor := range editors {
			if shown := editor.shown(); slices.ContainsFunc(shown, func(s string) bool { return s != line }) {
				t.Errorf("%s was shown %q", line, shown)
			}
		}
	})
}

func TestAFileThatAVisitorAskedAboutIsNotCalledCleanBeforeItsCheck(t *testing.T) {
	byPushAndByPull(t, func(t *testing.T, f *fixture) {
		if err := os.WriteFile(f.path, []byte("faulty\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		visit := f.overlay(&Owner{}, "faulty")
		visit.Docs[f.path].Borrowed = true
		f.wantDiagnosis(visit, "faulty")

		editor, owner := newEditor()
		f.Show(f.overlay(owner, "faulty"))
		f.eventually("the editor shows the fault", editor.shows("faulty"))
		if shown := editor.shown(); slices.Contains(shown, "") {
			t.Errorf("the editor was shown %q", shown)
		}
	})
}

func TestSilenceAndAPushAboutOlderTextAreNoAnswer(t *testing.T) {
	f := newFixture(t, lsptest.Script{})
	owner := &Owner{}
	f.wantText(f.begin(Request{Method: methodText, Overlay: f.overlay(owner, "old")}), "old")
	server := f.nextProcess()
	current := f.overlay(owner, "new")
	release, err := f.Hold(f.ctx, Request{Overlay: current})
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	server.Notify(protocol.MethodTextDocumentPublishDiagnostics, object{
		"uri": ServerURI(f.path), "version": 1, "diagnostics": findingsIn("old"),
	})
	f.roundTrip(server)
	diagnosis := f.Diagnose(f.ctx, Request{Overlay: current, Timeout: 300 * time.Millisecond}, []string{f.path})[f.path]
	if !isUnavailable(diagnosis.Err) {
		t.Errorf("the diagnosis is %q, with the error %v", messagesOf(diagnosis.Items), diagnosis.Err)
	}
}

func TestACrashTakesBackWhatTheProcessFound(t *testing.T) {
	f := newFixture(t, pushingScript())
	editor, owner := newEditor()
	f.Show(f.overlay(owner, "text"))
	f.eventually("the editor shows it", editor.shows("text"))
	f.nextProcess().Crash()
	f.eventually("it is cleared and found again", func() bool { return slices.Equal(editor.shown(), []string{"text", "", "text"}) })
}

func TestUnionKeepsOneOfEachAndAllThatBreakTheProtocol(t *testing.T) {
	at := func(column, rest string) json.RawMessage {
		position := `{"line":0,"character":` + column + `}`
		return json.RawMessage(`{"range":{"start":` + position + `,"end":` + position + `},` + rest + `}`)
	}
	broken := at("-1", `"message":"d","severity":1`)
	got := Union(
		[]json.RawMessage{at("0", `"message":"a","code":1`), at("0", `"message":"b"`), broken},
		[]json.RawMessage{at("0", `"code":"1","message":"a","data":7`), at("1", `"message":"b"`), broken, at("-2", `"message":"d"`)},
	)
	if messagesOf(got) != "a, b, d, b, d" {
		t.Errorf("the union is %s", got)
	}
	if summary := summarize(broken); summary.message != "d" || !summary.isError {
		t.Errorf("a diagnostic with a negative column reads as %+v", summary)
	}
}
