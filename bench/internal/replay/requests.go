package replay

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"lspmux/ast"
	"lspmux/internal/lsptest"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// mix is how often each kind of request starts a turn.
var mix = []struct {
	kind   string
	weight int
}{
	{"hover", 14}, {"definition", 11}, {"declaration", 3}, {"typeDefinition", 4}, {"implementation", 3}, {"references", 7},
	{"documentHighlight", 8}, {"completion", 5}, {"signatureHelp", 6}, {"documentSymbol", 3}, {"symbol", 3}, {"foldingRange", 2},
	{"selectionRange", 3}, {"inlayHint", 3}, {"semanticTokens/full", 4}, {"semanticTokens/range", 2}, {"codeAction", 5}, {"codeLens", 2},
	{"formatting", 2}, {"rangeFormatting", 1}, {"documentLink", 1}, {"rename", 4}, {"prepareCallHierarchy", 4},
}

func (p *player) kind() string {
	total := 0
	for _, m := range mix {
		total += m.weight
	}
	for n, left := 0, p.script.IntN(total); ; n++ {
		if left -= mix[n].weight; left < 0 {
			return mix[n].kind
		}
	}
}

// request plays one request, and those with which an editor follows it.
func (p *player) request(d *document) {
	kind, name, pick, flip := p.kind(), p.name(d), p.script.IntN(1<<20), p.script.IntN(2) == 0
	method, cursor := "textDocument/"+kind, d.Position(name.Start)
	screen := text.Range{Start: text.Position{Line: max(cursor.Line-20, 0)}, End: text.Position{Line: min(cursor.Line+20, d.Lines()-1)}}
	options := lsptest.Object{"tabSize": 4, "insertSpaces": true}
	switch kind {
	case "references":
		p.ask(method, d.params("position", cursor, "context", lsptest.Object{"includeDeclaration": flip}))
	case "completion":
		p.complete(d, name.Start)
	case "signatureHelp":
		context := lsptest.Object{"triggerKind": 1, "isRetrigger": false}
		if flip {
			context["triggerKind"], context["triggerCharacter"] = 2, "("
		}
		p.ask(method, d.params("position", d.Position(d.call(name).End+1), "context", context))
	case "symbol":
		p.ask("workspace/symbol", lsptest.Object{"query": string(d.Content()[name.Start:name.End])})
	case "documentSymbol", "foldingRange":
		p.ask(method, d.params())
	case "selectionRange":
		p.ask(method, d.params("positions", []text.Position{cursor}))
	case "inlayHint", "semanticTokens/range":
		p.ask(method, d.params("range", screen))
	case "semanticTokens/full":
		p.tokens(d)
	case "codeAction":
		context := lsptest.Object{"diagnostics": []any{}, "triggerKind": 1 + pick%2}
		direct, through := p.ask(method, d.params("range", d.Range(name.Start, name.End), "context", context))
		p.resolve("codeAction/resolve", "codeActionProvider", "title", direct, through, pick/2)
	case "codeLens", "documentLink":
		direct, through := p.ask(method, d.params())
		p.resolve(kind+"/resolve", kind+"Provider", "range", direct, through, pick)
	case "formatting":
		p.ask(method, d.params("options", options))
	case "rangeFormatting":
		p.ask(method, d.params("range", screen, "options", options))
	case "rename":
		if direct, _ := p.ask("textDocument/prepareRename", d.params("position", cursor)); !wire.IsEmpty(direct) {
			p.ask(method, d.params("position", cursor, "newName", "renamed"+string(d.Content()[name.Start:name.End])))
		}
	case "prepareCallHierarchy":
		direct, through := p.ask(method, d.params("position", d.Position(d.call(name).Start)))
		if mine, theirs := counterparts("name", direct, through, 0); theirs != nil {
			for _, step := range []string{"callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"} {
				p.askEach(step, wire.JSON(lsptest.Object{"item": mine}), wire.JSON(lsptest.Object{"item": theirs}))
			}
		}
	default:
		p.ask(method, d.params("position", cursor))
	}
}

// params returns those of a request about the document, with more as keys and values in turn.
func (d *document) params(more ...any) lsptest.Object {
	params := lsptest.Doc(d.uri)
	for pair := range slices.Chunk(more, 2) {
		params[pair[0].(string)] = pair[1]
	}
	return params
}

// call returns the first name from this one on that a bracket follows, or else this one.
func (d *document) call(from ast.Span) ast.Span {
	for _, name := range d.names {
		if name.Start >= from.Start && bytes.HasPrefix(d.Content()[name.End:], []byte("(")) {
			return name
		}
	}
	return from
}

func (p *player) complete(d *document, offset int) {
	context, pick := lsptest.Object{"triggerKind": 1}, p.script.IntN(1<<20)
	if bytes.HasSuffix(d.Content()[:offset], []byte(".")) {
		context = lsptest.Object{"triggerKind": 2, "triggerCharacter": "."}
	}
	direct, through := p.ask("textDocument/completion", d.params("position", d.Position(offset), "context", context))
	items := func(list json.RawMessage) json.RawMessage {
		whole, isList := decode(list).(object)
		if !isList {
			return list
		}
		spellOutDefaults(whole)
		return wire.JSON(whole["items"])
	}
	p.resolve("completionItem/resolve", "completionProvider", completionKey, items(direct), items(through), pick)
}

// completionKey has the inserted text, as two processes of rust-analyzer may offer one label with different ones.
const completionKey = "[label,labelDetails,sortText,textEdit.newText]"

// tokens asks for a delta where both sides have given an id for one.
func (p *player) tokens(d *document) {
	direct, through := p.direct.tokens[d.uri].resultID, p.through.tokens[d.uri].resultID
	if direct == "" || through == "" || !p.direct.declared.Get("semanticTokensProvider.full.delta").Bool() {
		p.ask("textDocument/semanticTokens/full", d.params())
		return
	}
	p.askEach(methodDelta, wire.JSON(d.params("previousResultId", direct)), wire.JSON(d.params("previousResultId", through)))
}

// resolve has each side resolve its own copy of one item, if the server resolves any.
func (p *player) resolve(method, provider, key string, direct, through json.RawMessage, pick int) {
	if mine, theirs := counterparts(key, direct, through, pick); theirs != nil && p.direct.declared.Get(provider+".resolveProvider").Bool() {
		p.askEach(method, mine, theirs)
	}
}

// counterparts picks an item of the server's list, and the first of each list that has its key.
func counterparts(key string, direct, through json.RawMessage, pick int) (mine, theirs json.RawMessage) {
	items := wire.Items(direct)
	if len(items) == 0 {
		return nil, nil
	}
	keyOf := func(item gjson.Result) string { return string(wire.JSON(item.Get(key).Value())) }
	wanted := keyOf(items[pick%len(items)])
	find := func(items []gjson.Result) json.RawMessage {
		if at := slices.IndexFunc(items, func(item gjson.Result) bool { return keyOf(item) == wanted }); at >= 0 {
			return json.RawMessage(items[at].Raw)
		}
		return nil
	}
	return find(items), find(wire.Items(through))
}
