package proxy

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"

	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/router"
	"lspmux/servers"
)

// answer replies with the servers' results as one, in the client's terms. A
// reply from no instance is lspmux's own. A lone result that needs no change is
// passed on as the bytes that came.
func (r *request) answer(replies []servers.Reply) {
	if slices.ContainsFunc(replies, hasContent) {
		replies = slices.DeleteFunc(replies, func(reply servers.Reply) bool { return !hasContent(reply) })
	} else if len(replies) == 0 && r.policy.Audience == router.Primary {
		r.fail(wire.Errorf(jsonrpc2.CodeMethodNotFound, "the server does not support %s", r.method))
		return
	} else if len(replies) == 0 {
		r.reply(json.RawMessage(emptyAnswer(r.method)), nil)
		return
	} else {
		r.reply(replies[0].Result, nil)
		return
	}
	result, from := replies[0].Result, replies[0].From
	var err error
	switch r.policy.Shape {
	case router.Completions:
		r.completions(replies)
		return
	case router.Completion:
		r.reply(tag(r.completion(object(result), from), from).raw(), nil)
		return
	case router.Tokens:
		r.reply(r.remapTokens(result, from), nil)
		return
	case router.Actions:
		r.actions(replies)
		return
	case router.Action:
		var action object
		action, err = r.action(object(result), from)
		result = action.raw()
	case router.Locations:
		result = r.locations(replies)
	case router.Hover:
		result = r.hover(replies)
	case router.Signatures:
		result = r.signatures(object(result)).raw()
	case router.DocumentSymbols:
		result = r.can.documentSymbols.convert(object(r.documentSymbols(result))).raw()
	case router.WorkspaceEdit:
		result, err = r.workspaceEdits(replies)
	case router.List:
		result = joined(replies, "@this", nil)
	case router.Items:
		if result = joined(replies, "@this", r.item); r.method == "workspace/symbol" {
			result = r.workspaceSymbols(result, len(replies) > 1)
		}
	case router.Item:
		result = r.item(object(result), from).raw()
	case router.Calls:
		result = joined(replies, "@this", func(call object, from *servers.Instance) object {
			tagged := func(item object) object { return tag(item, from) }
			return call.change("from", tagged).change("to", tagged)
		})
	case router.DiagnosticReport:
		result = r.workspaceDiagnostics(replies)
	case router.Opaque:
		if r.method == "textDocument/foldingRange" && r.can.foldExtras.in(result) {
			result = object(result).each(r.can.foldExtras.drop).raw()
		}
	}
	r.reply(r.spelling.toClient(result), err)
}

// joined concatenates the lists at path in each result, mapping their elements.
func joined(replies []servers.Reply, path string, f func(object, *servers.Instance) object) json.RawMessage {
	var all []object
	for _, reply := range replies {
		for _, item := range wire.View(reply.Result).Get(path).Array() {
			mapped := object(item.Raw)
			if f != nil {
				mapped = f(mapped, reply.From)
			}
			if mapped != "" {
				all = append(all, mapped)
			}
		}
	}
	return wire.List(all)
}

// resolvers names the request in which the items of a method may come back.
var resolvers = map[string]string{
	"textDocument/codeLens": "codeLens/resolve", "textDocument/documentLink": "documentLink/resolve",
	"textDocument/inlayHint": "inlayHint/resolve", "workspace/symbol": "workspaceSymbol/resolve",
}

// item makes a lens, link, hint, symbol or hierarchy item lead back to its server.
func (r *request) item(item object, from *servers.Instance) object {
	switch item = wrapCommands(item, from); r.method {
	case "textDocument/documentLink", "documentLink/resolve":
		item = r.can.linkExtras.drop(item)
	case "workspaceSymbol/resolve":
		item = object(r.can.workspaceSymbols.convert("[" + item + "]").get("0").Raw)
	case "workspace/symbol":
		if item.get("location.range").Exists() && !item.get("data").Exists() {
			return item // it is whole, and may be a SymbolInformation, which has no data
		}
	}
	if resolver := resolvers[r.method]; resolver != "" && from != nil {
		if _, resolves := from.Options(resolver); !resolves {
			return item
		}
	}
	return tag(item, from)
}

func (r *request) locations(replies []servers.Reply) json.RawMessage {
	links, plain := false, false
	for _, reply := range replies {
		isLink := bytes.Contains(reply.Result, []byte(`"targetUri"`))
		links, plain = links || isLink, plain || !isLink
		if reply.From != nil && r.method != "textDocument/references" {
			for _, location := range wire.Locations(reply.Result) {
				r.snap.Pointed(reply.From, servers.PathOf(location.URI))
			}
		}
	}
	keepLinks := r.can.links[r.method] && !plain
	if len(replies) == 1 && (keepLinks || !links) {
		return replies[0].Result
	}
	seen := map[text.Location]bool{}
	return joined(replies, "@this", func(item object, _ *servers.Instance) object {
		location := wire.LocationOf(gjson.Parse(string(item)))
		key := text.Location{Range: location.Range}
		if key.URI, _ = text.PathOf(location.URI); key.URI == "" {
			key.URI = location.URI
		}
		if seen[key] {
			return ""
		}
		if seen[key] = true; keepLinks {
			return item
		}
		return object(wire.JSON(location))
	})
}

func (r *request) hover(replies []servers.Reply) json.RawMessage {
	if len(replies) == 1 && r.can.hoverMarkdown {
		return replies[0].Result
	}
	hover := object(replies[0].Result)
	if len(replies) > 1 {
		var parts []string
		for _, reply := range replies {
			if part := wire.Markdown(wire.View(reply.Result).Get("contents")); part != "" && !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
		hover = hover.with("contents", markup{Kind: "markdown", Value: strings.Join(parts, "\n\n---\n\n")})
	}
	if !r.can.hoverMarkdown {
		hover = hover.change("contents", plainMarkup)
	}
	return hover.raw()
}

// emptyAnswer is the result that says nothing: null, where LSP allows that.
func emptyAnswer(method string) string {
	switch method {
	case "textDocument/documentColor", "textDocument/colorPresentation":
		return "[]"
	case "workspace/diagnostic":
		return `{"items":[]}`
	}
	return wire.Null
}
