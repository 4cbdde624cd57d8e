package replay

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"lspmux/internal/wire"
)

// exchange is one request with the two answers, which rules rewrite.
type exchange struct {
	*player
	method                string
	params, throughParams json.RawMessage
	heard                 []passed // what lspmux's own process of the server answered meanwhile
	direct, through       any
}

// rule takes one kind of difference out of an exchange, and reports whether it found any.
type rule struct {
	name string
	// methods, by the last part of their names, and servers are those that it is for; "" means all.
	methods, servers string
	apply            func(*exchange) bool
}

// These two accept only what lspmux's own process of the server answered.
const ruleState, ruleAgain = "process state", "asked again"

// rules has a row in docs/clients.md for each name.
var rules = []rule{
	{"origin", "", "", withoutOrigin},
	{"missing feature", "", "", missingFeature},
	{"own actions", "codeAction", "", withoutOwnActions},
	{"versions", "rename codeAction resolve", "", withEditorsVersions},
	{"item defaults", "completion", "", func(x *exchange) bool { return spellOutDefaults(x.direct) }},
	{"whole hints", "inlayHint", "rust-analyzer", withoutResolvedParts},
	{"private data", "completion codeAction codeLens inlayHint resolve", "rust-analyzer typescript-language-server", withoutData},
	{"all projects", "symbol", "typescript-language-server", symbolsOfAllProjects},
	{"order", "references symbol incomingCalls outgoingCalls rename", "", inOneOrder},
	{"order", "documentHighlight inlayHint", "gopls", inOneOrder},
	{"order", "completion", "rust-analyzer", inOneOrder},
	{"order", "signatureHelp", "typescript-language-server", unionsInOneOrder},
	{"more places", "references implementation incomingCalls symbol", "", morePlaces},
}

// unsteady names, by server, the methods whose answers differ from one process of it to the next.
var unsteady = map[string]string{
	"gopls":                      "symbol rename",
	"pyright":                    "completion documentHighlight typeDefinition",
	"typescript-language-server": "hover",
	"rust-analyzer":              "symbol completion",
	"clangd":                     "symbol completion references incomingCalls outgoingCalls",
}

// Rules returns the names of all rules.
func Rules() []string {
	var names []string
	for _, r := range rules {
		names = append(names, r.name)
	}
	return append(slices.Compact(names), ruleAgain, ruleState)
}

// explain applies rules until the answers are equal. If they never are, it says where they part.
func (x *exchange) explain() (applied []string, where string) {
	covers := func(names, name string) bool { return names == "" || slices.Contains(strings.Fields(names), name) }
	where = parting(x.direct, x.through)
	for _, r := range rules {
		if where != "" && covers(r.methods, path.Base(x.method)) && covers(r.servers, x.Server.Name) && r.apply(x) {
			applied, where = append(applied, r.name), parting(x.direct, x.through)
		}
	}
	const contentModified = json.Number("-32801")
	if where != "" && member(x.direct, "error", "code") == contentModified && member(x.through, "error") == nil && fromItsOwnProcess(x) {
		return []string{ruleAgain}, ""
	}
	if where != "" && slices.Contains(strings.Fields(unsteady[x.Server.Name]), path.Base(x.method)) && fromItsOwnProcess(x) {
		return []string{ruleState}, ""
	}
	return slices.Compact(applied), where
}

func withoutOrigin(x *exchange) bool { return unwrap(x.through) }

// unwrap takes lspmux's note of the server out of items' data and commands.
func unwrap(value any) (found bool) {
	const key = "lspmuxOrigin"
	eachObject(value, func(o object) {
		if wrapped, _ := o["data"].(object); wrapped[key] != nil {
			found = true
			delete(o, "data")
			if data, has := wrapped["data"]; has {
				o["data"] = data
			}
		}
		if arguments := listOf(o["arguments"]); o["command"] == "lspmux.execute" && len(arguments) == 1 && member(arguments[0], key) != nil {
			found = true
			delete(o, "arguments")
			for name, value := range arguments[0].(object) {
				if name != key {
					o[name] = value
				}
			}
		}
	})
	return found
}

// missingFeature accepts any answer but an error where the server has no such method.
func missingFeature(x *exchange) bool {
	// rust-analyzer gives another code for the range formatting that it does not declare.
	undeclared := x.method == "textDocument/rangeFormatting" && !x.player.direct.declared.Get("documentRangeFormattingProvider").Bool()
	if code := member(x.direct, "error", "code"); code != json.Number("-32601") && (code == nil || !undeclared) || member(x.through, "error") != nil {
		return false
	}
	x.direct = x.through
	return true
}

func withoutOwnActions(x *exchange) bool {
	const invoked = 1
	all := listOf(x.through)
	kept := slices.DeleteFunc(slices.Clone(all), func(action any) bool {
		command, _ := member(action, "command", "command").(string)
		return slices.Contains([]string{"lspmux.safeDelete", "lspmux.blastRadius", "lspmux.tests"}, command)
	})
	if len(kept) == len(all) || wire.View(x.params).Get("context.triggerKind").Int() != invoked {
		return false
	}
	if x.through = kept; len(kept) == 0 && x.direct == nil {
		x.through = nil
	}
	return true
}

// spellOutDefaults writes a completion list's defaults into its items, as an editor does.
func spellOutDefaults(completions any) bool {
	defaults, has := member(completions, "itemDefaults").(object)
	if !has {
		return false
	}
	delete(completions.(object), "itemDefaults")
	for _, each := range listOf(member(completions, "items")) {
		item := each.(object)
		for key, value := range defaults {
			if _, own := item[key]; !own {
				item[key] = value
			}
		}
	}
	return true
}

// withEditorsVersions gives each document of the server's edit the editor's version, or null if it is not open.
func withEditorsVersions(x *exchange) (found bool) {
	eachObject(x.direct, func(o object) {
		if id, isEdit := o["textDocument"].(object); isEdit && o["edits"] != nil {
			var version any
			if uri, _ := id["uri"].(string); slices.ContainsFunc(x.open, func(d *document) bool { return d.uri == uri }) {
				version = json.Number(strconv.Itoa(x.player.direct.Version(uri)))
			}
			id["version"], found = version, found || id["version"] != version
		}
	})
	return found
}

// withoutResolvedParts drops the parts of a hint that the server left for the editor to resolve.
func withoutResolvedParts(x *exchange) (found bool) {
	drop := func(lazy, whole any, keys ...string) {
		for _, key := range keys {
			if member(lazy, key) == nil && member(whole, key) != nil {
				delete(whole.(object), key)
				found = true
			}
		}
	}
	direct, through := listOf(x.direct), listOf(x.through)
	for n := range min(len(direct), len(through)) {
		if member(direct[n], "data") == nil {
			continue
		}
		drop(direct[n], through[n], "tooltip", "textEdits")
		lazy, whole := listOf(member(direct[n], "label")), listOf(member(through[n], "label"))
		for part := range min(len(lazy), len(whole)) {
			drop(lazy[part], whole[part], "tooltip", "location")
		}
	}
	return found
}

// withoutData drops what only the server reads. It holds that process's own numbers, and resolving the item tests it.
func withoutData(x *exchange) (found bool) {
	eachObject(list{x.direct, x.through}, func(o object) {
		if _, has := o["data"]; has {
			delete(o, "data")
			found = true
		}
	})
	return found
}

// symbolsOfAllProjects accepts further symbols, their containers, and the kinds that the server rounds off.
func symbolsOfAllProjects(x *exchange) bool {
	rounded := map[any][]any{json.Number("5"): {json.Number("13")}, json.Number("26"): {json.Number("13")}, json.Number("22"): {json.Number("14")}}
	var all list
	for _, symbol := range listOf(x.through) {
		for _, kind := range append(rounded[member(symbol, "kind")], member(symbol, "kind")) {
			all = append(all, object{"name": member(symbol, "name"), "location": member(symbol, "location"), "kind": kind})
		}
	}
	direct, isList := x.direct.(list)
	if !isList || len(without(direct, all)) > 0 {
		return false
	}
	x.direct = x.through
	return true
}

// inOneOrder is for a list, a list of completions, and the documents of an edit.
func inOneOrder(x *exchange) bool {
	sameItems := func(direct, through any) bool {
		a, b := listOf(direct), listOf(through)
		return len(a) > 0 && len(a) == len(b) && len(without(a, b)) == 0
	}
	for _, key := range []string{"items", "documentChanges"} {
		if sameItems(member(x.direct, key), member(x.through, key)) {
			x.direct.(object)[key] = member(x.through, key)
			return true
		}
	}
	if !sameItems(x.direct, x.through) {
		return false
	}
	x.direct = x.through
	return true
}

var labelToken = regexp.MustCompile(`\w+|\W`)

// unionsInOneOrder sorts the tokens of each label that holds a union. TypeScript
// prints a union's members in the order that its checker first met them.
func unionsInOneOrder(x *exchange) (found bool) {
	eachObject(list{x.direct, x.through}, func(o object) {
		if label, _ := o["label"].(string); strings.Contains(label, " | ") {
			tokens := labelToken.FindAllString(label, -1)
			slices.Sort(tokens)
			o["label"], found = strings.Join(tokens, "\x00"), true
		}
	})
	return found
}

// morePlaces accepts an answer that has all of the server's places, and others.
func morePlaces(x *exchange) bool {
	direct, through := listOf(x.direct), listOf(x.through)
	if member(x.direct, "error") != nil || len(through) <= len(direct) || len(without(direct, through)) > 0 {
		return false
	}
	x.direct = x.through
	return true
}

// fromItsOwnProcess reports whether the rules explain lspmux's answer from one that its own
// process of the server gave, when asked the same question while it had the editor's text.
func fromItsOwnProcess(x *exchange) bool {
	params := decode(x.throughParams)
	unwrap(params)
	return slices.ContainsFunc(x.heard, func(p passed) bool {
		if !p.current || p.method != x.method || p.params != canonical(params) {
			return false
		}
		own := *x
		own.direct, own.heard = decode(p.answer), nil
		_, where := own.explain()
		return where == ""
	})
}
