// Package convert turns a standard LSP request into a question for the core, and the core's answer
// into LSP. It decides nothing about code, and talks to no client.
package convert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"runtime/debug"
	"slices"

	"go.lsp.dev/protocol"

	"lspmux/augment"
	"lspmux/augment/intel"
	"lspmux/internal/lsp"
	"lspmux/internal/refusal"
	"lspmux/internal/secret"
	"lspmux/servers"
	"lspmux/workspace"
)

// Question is a standard request, with what its server has said.
type Question struct {
	Method string
	Params json.RawMessage
	// ServerReply waits for the reply of the server that the caller has asked. It may be called
	// more than once. It is nil if the caller asks none, and the core then asks for itself.
	ServerReply func() servers.Reply
	// IndexOnly keeps the core from asking a server that has just failed.
	IndexOnly bool
}

// Reply is what the core has to add to the server's reply, if there is one.
type Reply struct {
	// Result is in LSP's richest form, with URIs as text.URIOf spells them. It is nil if there is nothing to add.
	Result json.RawMessage
	// ReplacesServers is set if Result takes the place of the server's.
	ReplacesServers bool
	// Warnings say what the answer may lack, and what in it is only a guess.
	Warnings []string
}

type handler func(*request) (any, error)

var handlers = map[string]handler{
	protocol.MethodTextDocumentDocumentSymbol: (*request).documentSymbols,
	protocol.MethodTextDocumentFoldingRange:   (*request).foldingRanges,
	protocol.MethodTextDocumentSelectionRange: (*request).selectionRanges,
	protocol.MethodWorkspaceSymbol:            (*request).workspaceSymbols,

	protocol.MethodTextDocumentDefinition:        locating((*intel.Request).Definition),
	protocol.MethodTextDocumentDeclaration:       locating((*intel.Request).Declaration),
	protocol.MethodTextDocumentTypeDefinition:    locating((*intel.Request).TypeDefinition),
	protocol.MethodTextDocumentImplementation:    (*request).implementations,
	protocol.MethodTextDocumentReferences:        (*request).references,
	protocol.MethodTextDocumentDocumentHighlight: (*request).highlights,
	protocol.MethodTextDocumentHover:             (*request).hover,
	protocol.MethodTextDocumentSignatureHelp:     (*request).signatureHelp,
	protocol.MethodTextDocumentCompletion:        (*request).completion,

	protocol.MethodTextDocumentPrepareCallHierarchy: (*request).prepareCallHierarchy,
	protocol.MethodCallHierarchyIncomingCalls:       (*request).incomingCalls,
	protocol.MethodCallHierarchyOutgoingCalls:       (*request).outgoingCalls,
	protocol.MethodTextDocumentPrepareTypeHierarchy: (*request).prepareTypeHierarchy,
	protocol.MethodTypeHierarchySupertypes:          func(r *request) (any, error) { return r.relatives(true) },
	protocol.MethodTypeHierarchySubtypes:            func(r *request) (any, error) { return r.relatives(false) },
}

// Handles reports whether Answer knows an LSP method.
func Handles(method string) bool { return handlers[method] != nil }

// params holds the fields of every request that Answer knows.
type params struct {
	TextDocument struct {
		URI string `json:"uri"` // as the client spells it, since an unsaved document is known by that
	} `json:"textDocument"`
	Position  protocol.Position           `json:"position"`
	Positions []protocol.Position         `json:"positions"`
	Query     string                      `json:"query"`
	Item      *protocol.CallHierarchyItem `json:"item"` // an item of the type hierarchy has the same fields
	Context   struct {
		IncludeDeclaration *bool  `json:"includeDeclaration"`
		TriggerCharacter   string `json:"triggerCharacter"`
	} `json:"context"`
}

// request is one call of Answer.
type request struct {
	*intel.Request
	ctx      context.Context
	snap     *workspace.Snapshot
	question Question
	params   params
	at       intel.Point // of the cursor, or of an item's name
	reply    Reply
}

// Answer answers a question within limits.request_timeout. A panic ends this request only.
func Answer(ctx context.Context, snap *workspace.Snapshot, question Question) (reply Reply, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			snap.Log().Error("the core panicked", "method", question.Method, "panic", fault, "stack", string(debug.Stack()))
			err = fmt.Errorf("%s failed on a defect in lspmux (%v); %s", question.Method, fault, refusal.HowToReport)
		}
	}()
	handle := handlers[question.Method]
	if handle == nil {
		return Reply{}, refusal.New(refusal.Unsupported, "%s needs a language server", question.Method)
	}
	r, err := newRequest(ctx, snap, question)
	if err != nil {
		return Reply{}, err
	}
	result, err := handle(r)
	// To an editor, a cursor on nothing is no error.
	if errors.Is(err, fs.ErrNotExist) || refusal.Is(err, refusal.NotFound) {
		return Reply{}, nil
	}
	if err != nil {
		return Reply{}, err
	}
	if result != nil {
		r.reply.Result = lsp.Encode(result)
	}
	return r.reply, ctx.Err()
}

// newRequest reads a question's parameters, and makes the request to the core. The point in question is the cursor, or
// the name of a hierarchy's item.
func newRequest(ctx context.Context, snap *workspace.Snapshot, question Question) (*request, error) {
	p, err := lsp.Decode[params](question.Params)
	if err != nil {
		return nil, refusal.Usage("the parameters of %s are malformed: %v", question.Method, err)
	}
	core := intel.NewRequest(ctx, snap, snap.Config().Limits.RequestTimeout.Duration())
	core.Interactive = true
	core.IndexOnly = question.IndexOnly
	core.FirstReply = question.ServerReply
	uri, position := p.TextDocument.URI, p.Position
	if p.Item != nil {
		uri, position = string(p.Item.URI), p.Item.SelectionRange.Start
	}
	r := &request{Request: core, ctx: ctx, snap: snap, question: question, params: p}
	if uri != "" {
		r.at.Path = pathOfDocument(snap, uri)
		r.at.Offset = core.Mapper(r.at.Path).Offset(lsp.TextPosition(position))
	}
	return r, nil
}

func pathOfDocument(snap *workspace.Snapshot, uri string) string {
	for _, doc := range snap.Documents() {
		if doc.URI == uri {
			return doc.Path
		}
	}
	return snap.Resolve(uri)
}

// served returns the result of the server that the caller has asked, and whether it gave one.
func (r *request) served() (result json.RawMessage, answered bool) {
	if r.question.ServerReply == nil {
		return nil, false
	}
	reply := r.question.ServerReply()
	return reply.Result, reply.Err == nil
}

func (r *request) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.reply.Warnings, warning) {
		r.reply.Warnings = append(r.reply.Warnings, warning)
	}
}

// warnIfIncomplete passes on the notes of an answer that may lack something.
func (r *request) warnIfIncomplete(completeness intel.Completeness) {
	if !completeness.Complete {
		for _, note := range completeness.Notes {
			r.warn("%s", note)
		}
	}
}

// warnOfGaps names the files that the index could not examine. It is for answers that come too often to warn of each doubt.
func (r *request) warnOfGaps() {
	if reader, err := r.Index(); err == nil {
		gaps := intel.Whole(intel.SourceSyntax)
		gaps.Skip(r.snap, workspace.Gaps(reader)...)
		r.warnIfIncomplete(gaps)
	}
}

// quote returns what an answer may show of a piece of a file. A request names its document, and may see all
// of that. It reads no further file, as hover and completion must stay fast.
func (r *request) quote(path, piece string) string {
	if path == r.at.Path || piece == "" {
		return piece
	}
	content := r.Mapper(path).Content()
	if r.isSecret(path, content) {
		return secret.Marker
	}
	var mask secret.Mask
	for _, key := range secret.Keys(content) {
		mask.Add(string(content[key.Start:key.End]))
	}
	return mask.Apply(piece)
}

// isSecret reports whether a file other than the document is secret. Without content, its name decides.
func (r *request) isSecret(path string, content []byte) bool {
	return path != r.at.Path && secret.IsFile(path, content, augment.IsSource(r.snap, path, content))
}
