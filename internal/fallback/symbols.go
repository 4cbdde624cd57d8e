package fallback

import (
	"context"
	"errors"
	"strings"

	"lspmux/ast"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// documentSymbol is LSP's type of that name.
type documentSymbol struct {
	Name           string            `json:"name"`
	Detail         string            `json:"detail,omitempty"`
	Kind           int               `json:"kind"`
	Range          text.Range        `json:"range"`
	SelectionRange text.Range        `json:"selectionRange"`
	Children       []*documentSymbol `json:"children,omitempty"`
}

// deepest is the level whose symbols take in all that lies deeper: clients decode
// JSON only to some depth.
const deepest = 50

// documentSymbols answers textDocument/documentSymbol, as a hierarchy.
func documentSymbols(ctx context.Context, snap *workspace.Snapshot, path string) ([]*documentSymbol, error) {
	f, err := open(ctx, snap, path)
	if err != nil {
		return nil, err
	}
	declarations := f.markdown.Headings
	if f.tree != nil {
		if declarations, err = f.tree.AllDeclarations(ctx); err != nil && !errors.Is(err, ast.ErrNoQuery) {
			return nil, err
		}
	}
	type holder struct {
		*documentSymbol
		depth int
	}
	top := &documentSymbol{Children: []*documentSymbol{}}
	holders := make([]holder, len(declarations))
	for i, d := range declarations {
		symbol := &documentSymbol{Name: d.Name, Kind: d.Kind.SymbolKind(), Range: f.rangeOf(d.Full), SelectionRange: f.rangeOf(d.NameSpan)}
		if d.Signature != d.Name {
			symbol.Detail = d.Signature
		}
		parent := holder{top, 0}
		if d.Parent >= 0 {
			parent = holders[d.Parent]
		} else {
			// A method that stands outside its type shows whose it is.
			symbol.Name = strings.TrimPrefix(strings.ReplaceAll(d.Owner(), "/", ".")+".", ".") + d.Name
		}
		if strings.TrimSpace(symbol.Name) == "" {
			symbol.Name = `""` // LSP allows no blank name
		}
		parent.Children = append(parent.Children, symbol)
		if holders[i] = parent; parent.depth < deepest {
			holders[i] = holder{symbol, parent.depth + 1}
		}
	}
	return top.Children, nil
}

type symbolInformation struct {
	Name          string        `json:"name"`
	Kind          int           `json:"kind"`
	Location      text.Location `json:"location"`
	ContainerName string        `json:"containerName,omitempty"`
}

// workspaceSymbols gives only the best, as an editor asks again with every letter typed.
func (r *request) workspaceSymbols() (any, error) {
	const most = 200
	var err error
	if r.view, err = r.snap.Index(r.ctx, r.patience()); err != nil {
		return nil, err
	}
	matches := r.view.Search(r.params.Query, nil)
	found := []symbolInformation{}
	for _, m := range matches[:min(len(matches), most)] {
		if s := r.view.SymbolOf(m); s != nil {
			found = append(found, symbolInformation{m.Name, m.Kind.SymbolKind(), r.location(m.Path, s.NameRange()), m.Container})
		}
	}
	return found, nil
}
