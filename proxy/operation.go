package proxy

// This file answers the $/codeintel requests.

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"lspmux/augment"
	"lspmux/augment/operations"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/servers"
	"lspmux/workspace"
)

// folderMember names one of the editor's folders: in the params of an operation, and in an answer from any but the first.
const folderMember = "folder"

func isOperation(method string) bool { return strings.HasPrefix(method, augment.MethodPrefix) }

// startOperation takes the snapshots in which an operation may run, and runs it.
// It runs in the folder that its params point into. If they point into none, it tries one after another.
func (r *request) startOperation() {
	folders := r.allFolders()
	params := wire.Inspect(r.params)
	if len(folders) > 1 {
		if path := pathIn(params); path != "" {
			folders = []*folder{r.folderOf(text.RealPath(path))}
		}
	}
	if named := params.Get(folderMember); named.Exists() && text.RealPath(servers.PathOf(named.Str)) != folders[0].ws.Root() {
		r.fail(invalidParams("folder is %s; give the URI of one of the editor's folders that lies in no other", named.Raw))
		return
	}
	var snapshots []*workspace.Snapshot
	for _, f := range folders {
		snapshots = append(snapshots, f.session.Snapshot())
	}
	r.spawn(func() { r.runOperation(snapshots) })
}

// pathIn returns the first absolute path that an operation's params name, or "".
func pathIn(params gjson.Result) string {
	for _, member := range []string{folderMember, "textDocument.uri", "uri", "path"} {
		path := params.Get(member).Str
		if fromURI, isURI := text.PathOf(path); isURI {
			path = fromURI
		}
		if filepath.IsAbs(path) {
			return path
		}
	}
	return ""
}

// runOperation answers from the first snapshot in which the operation finds what it is asked about.
func (r *request) runOperation(snapshots []*workspace.Snapshot) {
	op, err := operations.Registry().Find(r.method)
	if err != nil {
		unknown := augment.RPCError(err)
		unknown.Code = jsonrpc2.CodeMethodNotFound
		r.fail(unknown)
		return
	}
	params := rawJSON(r.params).without(workDoneToken).without(partialResultToken).without(folderMember)
	coversOneOfSeveral := len(snapshots) > 1 && op.CoversWorkspace() && params.get("path").Str == ""
	if coversOneOfSeveral && op.Writes {
		r.fail(invalidParams("%s changes one folder at a time; set folder to one of these, or give a path: %s",
			op.Name, strings.Join(rootURIs(snapshots), ", ")))
		return
	}
	var notFound error
	for n, snap := range snapshots {
		answer, err := r.answerIn(op, snap, params)
		if refusal.Is(err, refusal.NotFound) || refusal.Is(err, refusal.OutsideWorkspace) { // as another folder's plan is
			notFound = cmp.Or(notFound, err)
			continue
		}
		if err != nil {
			r.fail(augment.RPCError(err))
			return
		}
		if later := snapshots[n+1:]; coversOneOfSeveral && len(later) > 0 {
			foundNothing := answer.get("complete").Bool() && answer.get("items").Raw == "[]"
			if foundNothing {
				continue
			}
			answer = withoutFolders(answer, later)
		}
		if snap.Root() != r.allFolders()[0].ws.Root() {
			answer = answer.with(folderMember, text.URIOf(snap.Root()))
		}
		r.reply(r.uris.toClient(answer.bytes()), nil)
		return
	}
	r.fail(augment.RPCError(notFound))
}

func (r *request) answerIn(op *augment.Operation, snap *workspace.Snapshot, params rawJSON) (rawJSON, error) {
	progress := r.newProgressReporter(wire.Inspect(r.params).Get(workDoneToken).Raw)
	defer progress.end()
	snap.Progress = progress.report
	answer, err := op.Call(r.ctx, snap, params.bytes())
	if err != nil {
		return "", err
	}
	return rawJSON(wire.JSON(answer)), nil
}

func rootURIs(snapshots []*workspace.Snapshot) (uris []string) {
	for _, snap := range snapshots {
		uris = append(uris, text.URIOf(snap.Root()))
	}
	return uris
}

// withoutFolders makes an answer say that it covers none of some folders.
func withoutFolders(answer rawJSON, left []*workspace.Snapshot) rawJSON {
	notes := stringsOf(answer.get("notes"))
	for _, uri := range rootURIs(left) {
		notes = append(notes, "this covers one folder; ask again with folder set to "+uri)
	}
	return answer.with("complete", false).with("notes", notes)
}
