package fallback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"sync"

	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// Reply is the answer to a standard request.
type Reply struct {
	// Result marshals as the LSP result in its richest form, with URIs as text.URIOf spells them.
	Result any
	// Warning says what went unexamined, or was matched by spelling alone. It is "" otherwise.
	Warning string
}

// Handles reports whether Answer knows an LSP method. Rename is never among them.
func Handles(method string) bool { return handlers()[method] != nil }

// Answer answers a standard request with no server. It waits for the index no
// longer than limits.request_timeout. An item of a hierarchy needs no data, so
// one that a server made will do. A panic ends this request only.
func Answer(ctx context.Context, snap *workspace.Snapshot, method string, params json.RawMessage) (reply Reply, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			snap.Log().Error("fallback panicked", "method", method, "panic", fault, "stack", string(debug.Stack()))
			reply, err = Reply{}, fmt.Errorf("%s failed on a defect in lspmux (%v); --log FILE records where", method, fault)
		}
	}()
	handle := handlers()[method]
	if handle == nil {
		return Reply{}, refusal.New(refusal.Unsupported, "%s needs a language server", method)
	}
	r := &request{ctx: ctx, snap: snap, mappers: map[string]*text.Mapper{}}
	if err := json.Unmarshal(params, &r.params); err != nil {
		return Reply{}, refusal.Usage("the parameters of %s are malformed: %v", method, err)
	}
	r.locate()
	result, err := handle(r)
	if errors.Is(err, fs.ErrNotExist) {
		return Reply{}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	return Reply{Result: result, Warning: r.warning()}, ctx.Err()
}

var handlers = sync.OnceValue(func() map[string]func(*request) (any, error) {
	return map[string]func(*request) (any, error){
		"textDocument/documentSymbol": func(r *request) (any, error) { return documentSymbols(r.ctx, r.snap, r.path) },
		"textDocument/foldingRange":   func(r *request) (any, error) { return foldingRanges(r.ctx, r.snap, r.path) },
		"textDocument/selectionRange": func(r *request) (any, error) { return selectionRanges(r.ctx, r.snap, r.path, r.params.Positions) },
		"workspace/symbol":            (*request).workspaceSymbols,

		"textDocument/definition":        atPosition((*request).definition),
		"textDocument/declaration":       atPosition((*request).declaration),
		"textDocument/typeDefinition":    atPosition((*request).typeDefinition),
		"textDocument/implementation":    atPosition((*request).implementation),
		"textDocument/references":        atPosition((*request).references),
		"textDocument/documentHighlight": atPosition((*request).highlights),
		"textDocument/hover":             atPosition((*request).hover),
		"textDocument/signatureHelp":     atPosition((*request).signatureHelp),
		"textDocument/completion":        atPosition((*request).completion),

		"textDocument/prepareCallHierarchy": atPosition((*request).prepareCalls),
		"callHierarchy/incomingCalls":       atPosition((*request).incomingCalls),
		"callHierarchy/outgoingCalls":       atPosition((*request).outgoingCalls),
		"textDocument/prepareTypeHierarchy": atPosition((*request).prepareTypes),
		"typeHierarchy/supertypes":          atPosition((*request).supertypes),
		"typeHierarchy/subtypes":            atPosition((*request).subtypes),
	}
})
