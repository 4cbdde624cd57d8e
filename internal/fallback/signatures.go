package fallback

import (
	"slices"
	"strings"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
)

type signatureHelp struct {
	Signatures      []signature `json:"signatures"`
	ActiveSignature int         `json:"activeSignature"`
	ActiveParameter int         `json:"activeParameter"`
}

type signature struct {
	Label         string      `json:"label"`
	Documentation string      `json:"documentation,omitempty"`
	Parameters    []parameter `json:"parameters"`
}

type parameter struct {
	Label string `json:"label"`
}

func (r *request) signatureHelp() any {
	const most = 10
	call, ok := r.resolver.CallAt(r.path, r.offset)
	if !ok || len(call.Callees) == 0 {
		return nil
	}
	help := signatureHelp{ActiveParameter: call.Argument}
	for _, callee := range call.Callees[:min(len(call.Callees), most)] {
		label, doc := describe(r.ctx, r.snap, callee.Symbol)
		if callee.Evidence == resolve.ByName {
			doc = strings.TrimSpace(doc + "\n\nA guess: only the name matches.")
		}
		help.Signatures = append(help.Signatures, signature{label, doc, parametersOf(label, callee.Symbol.Symbol)})
	}
	help.ActiveSignature = max(slices.IndexFunc(help.Signatures, func(s signature) bool { return call.Argument < len(s.Parameters) }), 0)
	// Further arguments belong to a last parameter that takes any number.
	if all := help.Signatures[help.ActiveSignature].Parameters; len(all) > 0 && call.Argument >= len(all) {
		if last := all[len(all)-1].Label; strings.Contains(last, "...") || strings.HasPrefix(last, "*") {
			help.ActiveParameter = len(all) - 1
		}
	}
	return help
}

// parametersOf splits the round brackets that follow a function's name at their own commas.
func parametersOf(label string, s *facts.Symbol) []parameter {
	from := 0
	for at := range text.Words([]byte(label), s.Name) {
		// A Go receiver's type may be spelled like the method.
		if from = at; !strings.HasPrefix(label[at+len(s.Name):], ")") {
			break
		}
	}
	var pieces []string
	depth, start := 0, -1
	var quote byte
scan:
	for i := from; i < len(label); i++ {
		switch c := label[i]; {
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '\'' && strings.HasSuffix(strings.TrimRight(label[:i], " "), "="):
			quote = c
		case strings.IndexByte("([{<", c) >= 0 && !strings.HasPrefix(label[i:], "<-"):
			if depth++; depth == 1 && c == '(' {
				start = i + 1
			}
		case strings.IndexByte(")]}", c) >= 0 || c == '>' && depth > 0 && label[i-1] != '-' && label[i-1] != '=':
			if depth--; depth == 0 && start >= 0 {
				pieces = append(pieces, label[start:i])
				break scan
			}
		case c == ',' && depth == 1 && start >= 0:
			pieces, start = append(pieces, label[start:i]), i+1
		}
	}
	parameters := []parameter{}
	for i, piece := range pieces {
		piece = strings.TrimSpace(piece)
		name, _, _ := strings.Cut(piece, ":")
		receiver := i == 0 && (name == "cls" || name == "this" || name == "self" || strings.HasSuffix(name, "&self") || strings.HasSuffix(name, " self"))
		if !receiver && !slices.Contains([]string{"", "*", "/", "void"}, piece) {
			parameters = append(parameters, parameter{piece})
		}
	}
	return parameters
}
