package workspace

import (
	"context"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/index"
	"lspmux/internal/text"
)

// Markdown is the one language whose shape is read without a grammar.
const Markdown = "markdown"

// Outline returns the declarations of a text in a language, and its tree, which
// is nil for Markdown. With keep, the tree stays in the cache, as for ParseText.
func (s *Snapshot) Outline(ctx context.Context, language string, content []byte, keep bool) ([]ast.Declaration, *ast.Tree, error) {
	if language == Markdown {
		shape, err := s.ParseMarkdown(ctx, content)
		return shape.Headings, nil, err
	}
	lang, err := s.Grammar(language)
	if err != nil {
		return nil, nil, err
	}
	parse := s.ParseOnce
	if keep {
		parse = s.ParseText
	}
	tree, err := parse(ctx, lang, content)
	if err != nil {
		return nil, nil, err
	}
	ctx, cancel := s.BoundParse(ctx)
	defer cancel()
	declarations, err := tree.AllDeclarations(ctx)
	return declarations, tree, err
}

// Declarers are the files that could declare a name, each with its language.Label.
type Declarers struct {
	FileSet
	view *index.View // may be nil
}

// Indexed returns a file's declarations without a parse, if the index has them. They
// have only their names, kinds, Span, Full, NameSpan, Forward and Local.
func (d *Declarers) Indexed(path string) (found []ast.Declaration, ok bool) {
	if d.view == nil {
		return nil, false
	}
	file := d.view.Stored(path)
	if file == nil {
		return nil, false
	}
	for i := range file.Symbols {
		if s := &file.Symbols[i]; s.Declaration != nil {
			found = append(found, ast.Declaration{
				Name: s.Name, NamePath: s.NamePath(), Kind: s.Declaration.Kind, Parent: -1,
				NameSpan: s.NameRange().Span(), Span: s.Declaration.Range.Span(), Full: s.Declaration.Full.Span(),
				Forward: s.Declaration.Forward, Local: s.Declaration.Local,
			})
		}
	}
	return found, true
}

// Naming returns files without those that, by the index, have word in neither
// their text nor their path. The empty word keeps them all.
func (d *Declarers) Naming(files []File, word string) []File {
	if d.view == nil || word == "" {
		return files
	}
	lacks := d.view.Lacks(word)
	return slices.DeleteFunc(slices.Clone(files), func(f File) bool {
		return lacks(f.Path) && !strings.Contains(f.Path, word) && d.view.Parses(d.view.Language(f.Path))
	})
}

// MayDeclare lists the files at or under path that could declare one of the
// names, each a single word. It may list more, but never fewer.
func (s *Snapshot) MayDeclare(ctx context.Context, path string, names ...string) (*Declarers, error) {
	if s.Resolve(path) == s.Root() {
		return s.mayDeclareAnywhere(ctx, names)
	}
	set, err := s.Files(ctx, Scope{Path: path})
	if err != nil {
		return nil, err
	}
	set.Label()
	set.Files = slices.DeleteFunc(set.Files, func(f File) bool { return f.Language == "" && !set.Single })
	paths := make([]string, len(set.Files))
	for i, file := range set.Files {
		paths[i] = file.Path
	}
	type scan struct {
		holds   bool
		skipped *Skipped
	}
	scans, failures := Each(ctx, s, "Looking for "+names[0], paths, func(path string) (scan, error) {
		content, skipped := s.ReadSource(path)
		return scan{slices.ContainsFunc(names, func(name string) bool { return text.HasWord(content, name) }), skipped}, nil
	})
	if len(failures) > 0 {
		return nil, failures[0].Err
	}
	holding := set.Files[:0]
	for i, file := range set.Files {
		if scans[i].holds {
			holding = append(holding, file)
		} else if skipped := scans[i].skipped; skipped != nil && !skipped.Harmless {
			set.Skipped = append(set.Skipped, *skipped)
		}
	}
	set.Files = holding
	return &Declarers{FileSet: *set}, nil
}
