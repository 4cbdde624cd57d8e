package servers

import (
	"regexp"
	"sync"
	"time"

	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// The quirks that a catalogue entry can name.
const (
	// quirkRetryEmpty asks once more when a process's first answer is empty.
	quirkRetryEmpty = "retry-empty"
	// quirkImportBinding follows a definition that stops at the import.
	quirkImportBinding = "import-binding"
	// quirkTSServer asks the tsserver behind a server directly where the server hides something.
	quirkTSServer = "tsserver"
	// quirkLateWatcher opens changed files for a server that watches the disk itself, and so learns of them a moment late.
	quirkLateWatcher = "late-watcher"
)

const (
	emptyRetryDelay    = 500 * time.Millisecond
	modifiedRetryDelay = 50 * time.Millisecond
	maxModifiedRetries = 100
)

// askAgain reports whether a reply calls for another request, and makes j that request.
func (i *Instance) askAgain(j *job, reply *Reply) bool {
	now := time.Now()
	if code := wire.Code(reply.Err); code == wire.CodeContentModified || code == wire.CodeServerCancelled {
		// If no text changed, it was the server's own loading that got in the way.
		j.notBefore = now.Add(modifiedRetryDelay)
		j.retries++
		return j.sentAt == i.edits && j.retries <= maxModifiedRetries && j.Method != methodExecute
	}
	if reply.Err != nil || !j.CrossFile || j.background || j.settleFor != nil {
		return false
	}
	first := !i.answeredOnce
	i.answeredOnce = true
	if first && wire.IsEmpty(reply.Result) && i.spec.entry.has(quirkRetryEmpty) && j.Method != methodExecute {
		j.notBefore = now.Add(emptyRetryDelay)
		return true
	}
	if j.Method == "textDocument/definition" && i.spec.entry.has(quirkImportBinding) && landsOnImport(j, reply.Result) {
		j.Method, j.settleFor = "textDocument/typeDefinition", reply.Result
		return true
	}
	return false
}

// openImport matches a text that ends inside an import clause.
var openImport = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*import\s[^;'"(=]*\z`) })

// landsOnImport reports whether the only definition is a name in an import
// clause of the file that was asked about.
func landsOnImport(j *job, result []byte) bool {
	targets := wire.Locations(result)
	if len(targets) != 1 || j.View == nil {
		return false
	}
	path, _ := text.PathOf(targets[0].URI)
	asked, _ := text.PathOf(wire.View(j.Params).Get("textDocument.uri").Str)
	doc := j.View.Docs[path]
	if doc == nil || path != asked {
		return false
	}
	const longestClause = 4 << 10
	at := text.NewMapper(doc.Text).Offset(targets[0].Range.Start)
	return openImport().Match(text.TrimBOM(doc.Text[max(at-longestClause, 0):at]))
}
