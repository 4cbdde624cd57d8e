package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lspmux/ast"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/servers"
)

// ServerOutline returns the declarations of a file that has no grammar, as its
// server sees them, without the local ones. They have only their names, kinds, Span,
// Full and NameSpan, and no edit may rest on those. The error says what to install.
func (s *Snapshot) ServerOutline(ctx context.Context, file File, m *text.Mapper) ([]ast.Declaration, error) {
	noGrammar := &NoGrammarError{Language: file.Language}
	if len(s.Servers(file.Path)) == 0 {
		return nil, noGrammar
	}
	reply := s.Ask(ctx, file.Path, servers.Request{
		Method: "textDocument/documentSymbol",
		Params: wire.JSON(map[string]map[string]string{"textDocument": {"uri": servers.ServerURI(file.Path)}}),
	})
	switch {
	case errors.Is(reply.Err, servers.ErrUnsupported):
		return nil, noGrammar
	case reply.Err != nil:
		return nil, fmt.Errorf("it has no grammar, and its server gave no answer: %s", wire.Cause(reply.Err))
	}
	return declarationsOf(m, wire.Items(reply.Result), ""), nil
}

// serverKinds gives the kind for each of LSP's numbers. Those past it are kinds of values.
var serverKinds = map[int64]ast.Kind{
	2: ast.KindModule, 3: ast.KindNamespace, 5: ast.KindClass, 6: ast.KindMethod, 7: ast.KindProperty, 8: ast.KindField,
	9: ast.KindConstructor, 10: ast.KindEnum, 11: ast.KindInterface, 12: ast.KindFunction, 14: ast.KindConstant,
	22: ast.KindEnumMember, 23: ast.KindStruct,
}

// declarationsOf reads both of LSP's forms, the tree and the list.
func declarationsOf(m *text.Mapper, symbols []gjson.Result, owner string) (found []ast.Declaration) {
	const lspPackage = 4 // lua-language-server's kind for a block such as "if"
	spanOf := func(r gjson.Result) ast.Span {
		start := m.Offset(wire.RangeOf(r).Start)
		return ast.Span{Start: start, End: max(start, m.Offset(wire.RangeOf(r).End))}
	}
	for _, symbol := range symbols {
		whole := spanOf(symbol.Get(`[range,location.range].0`))
		within := spanOf(symbol.Get(`[selectionRange,range,location.range].0`))
		// A server may put the owner in the name, as in M.total, and the parameters after it.
		written, _, _ := strings.Cut(symbol.Get("name").Str, "(")
		names := text.Fields(written)
		inner, kind := owner, ast.KindVariable
		if known, ok := serverKinds[symbol.Get("kind").Int()]; ok {
			kind = known
		}
		if len(names) > 0 && symbol.Get("kind").Int() != lspPackage {
			name := names[len(names)-1]
			for at := range text.Words(m.Content()[within.Start:within.End], name) {
				path := slices.DeleteFunc(append([]string{owner, symbol.Get("containerName").Str}, names...), func(s string) bool { return s == "" })
				inner, at = strings.Join(path, "/"), within.Start+at
				found = append(found, ast.Declaration{
					Name: name, NamePath: inner, Kind: kind, Parent: -1, NameSpan: ast.Span{Start: at, End: at + len(name)}, Span: whole, Full: whole,
				})
				break
			}
		}
		if !kind.Callable() {
			found = append(found, declarationsOf(m, symbol.Get("children").Array(), inner)...)
		}
	}
	return found
}
