// Package fallback gives the standard LSP answers from syntax alone, for files
// that no server serves. Paths are real paths, and results marshal as LSP. A file
// with no grammar gets an empty answer. It never talks to a client or a server.
package fallback

import (
	"context"

	"lspmux/ast"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// file is a document's current text with its shape, if its language has one.
type file struct {
	*text.Mapper
	tree     *ast.Tree
	markdown ast.Markdown
}

func open(ctx context.Context, snap *workspace.Snapshot, path string) (*file, error) {
	content, err := snap.Read(path)
	if err != nil {
		return nil, err
	}
	f := &file{Mapper: text.NewMapper(content)}
	language := snap.Language(path, content)
	if language == workspace.Markdown {
		f.markdown, err = snap.ParseMarkdown(ctx, content)
		return f, err
	}
	lang, err := snap.Grammar(language)
	if workspace.IsNoGrammar(err) {
		return f, nil
	}
	if err == nil {
		f.tree, err = snap.ParseText(ctx, lang, content)
	}
	return f, err
}

func (f *file) rangeOf(s ast.Span) text.Range { return f.Range(s.Start, s.End) }
