package proxy_test

import (
	"strings"
	"testing"

	"lspmux/internal/lsptest"
	"lspmux/internal/testenv"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/proxy"
)

func TestAPlanReachesOpenDocumentsThroughTheClient(t *testing.T) {
	r := start(t, setup{files: "-- a.py --\nold(1)\n-- b.py --\nold(2)\n", caps: fullClient, options: proxy.Options{NoServers: true}})
	uri := r.open("a.py")
	r.Change(uri, "\nold(3)\n")
	id := obj{"planId": r.ask("$/codeintel/rewrite", obj{"pattern": "old($X)", "replacement": "new($X)"}).Get("planId").Str}

	r.Handle(func(wire.Message) (any, error) {
		return obj{"applied": false, "failureReason": "buffer is locked"}, nil
	})
	_ = r.refused("$/codeintel/apply", id, "buffer is locked")
	equal(t, "the closed file", r.read("b.py"), "old(2)\n")

	r.Handle(func(m wire.Message) (any, error) {
		for _, e := range parse(m.Params).Get("edit.documentChanges.0.edits").Array() {
			r.Edit(uri, obj{"range": raw(e.Get("range").Raw), "text": e.Get("newText").Str})
		}
		return lsptest.Agree(m)
	})
	count := func(code string) int64 { return r.ask("$/codeintel/search", obj{"pattern": code}).Get("total").Int() }
	r.ask("$/codeintel/apply", id)
	equal(t, "the version that the edit names", r.all("workspace/applyEdit")[1].Get("edit.documentChanges.0.textDocument.version").Int(), 2)
	equal(t, "both files on disk", r.read("a.py")+r.read("b.py"), "old(1)\nnew(2)\n")
	equal(t, "new calls", count("new($X)"), 2)
	r.ask("$/codeintel/undo", id)
	equal(t, "old calls", count("old(3)")+count("old(2)"), 2)
}

func TestAMentionInTheEditorsOtherFolderMakesAnAnswerIncomplete(t *testing.T) {
	other := testenv.Tree(t, "-- app.py --\nfrom lib import _shared\n-- notes.go --\npackage notes // _alone\n")
	r := start(t, setup{files: "-- lib.py --\ndef _shared(): pass\n\ndef _alone(): pass\n", options: proxy.Options{NoServers: true}})
	complete := func(symbol string) bool {
		return r.ask("$/codeintel/references", obj{"symbol": symbol}).Get("complete").Bool()
	}
	equal(t, "with one folder", complete("_shared"), true)

	r.Notify("workspace/didChangeWorkspaceFolders", obj{"event": obj{"added": []obj{{"uri": text.URIOf(other), "name": "app"}}, "removed": []obj{}}})
	equal(t, "a name that the other folder has", complete("_shared"), false)
	equal(t, "one that it has only in another language", complete("_alone"), true)
	deletion := r.ask("$/codeintel/safeDelete", obj{"symbol": "_shared"})
	if deletion.Get("verdict").Str != "unknown" || !strings.Contains(deletion.Raw, "app.py") {
		t.Errorf("safeDelete = %s", deletion.Raw)
	}
	_ = r.refused("$/codeintel/moveFile", obj{"path": "lib.py", "to": "core.py"}, "app.py")
}
