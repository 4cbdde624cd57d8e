package diagnose

import (
	"context"
	"slices"

	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
	"lspmux/servers"
)

// withoutServer checks the files that no server did. Their syntax is checked even past the deadline.
func (r *run) withoutServer(ctx context.Context, paths []string, mappers map[string]*text.Mapper) {
	explained := map[string]bool{} // a server of theirs failed, and has said why
	for _, file := range r.report.Unchecked {
		explained[file.Path] = true
	}
	languageOf := func(path string) string { return r.snap.Language(path, mappers[path].Content()) }
	paths = slices.DeleteFunc(paths, func(path string) bool {
		return slices.Contains([]string{workspace.Markdown, "gomod", "gowork"}, languageOf(path)) // any text is Markdown, and go vet reads the others
	})
	found, failures := workspace.Each(ctx, r.snap, "Checking syntax", paths, func(path string) ([]Finding, error) {
		return r.syntaxErrors(ctx, path, languageOf(path), mappers[path])
	})
	for _, failure := range failures {
		why := failure.Err
		if workspace.IsNoGrammar(why) {
			why = r.snap.Unserved(failure.Path)
		}
		if !explained[failure.Path] {
			r.unchecked(failure.Path, "%v", why)
		}
		explained[failure.Path] = true
	}
	var vetted []string
	for i, path := range paths {
		r.add(found[i]...)
		switch lang := languageOf(path); {
		case explained[path]:
		case lang == "go" && r.snap.Options().Trusted:
			vetted = append(vetted, path)
		case lang == "go":
			r.unchecked(path, "only syntax was checked, as go vet runs only after `lspmux trust`, and %v", r.snap.Unserved(path))
		case servers.Serving(r.snap.Config(), language.Family(lang), lang).Symbols: // in a data format, syntax is all there is
			r.unchecked(path, "only syntax was checked: %v", r.snap.Unserved(path))
		}
	}
	r.vet(vetted, mappers)
}

func (r *run) syntaxErrors(ctx context.Context, path, lang string, m *text.Mapper) ([]Finding, error) {
	grammar, err := r.snap.Grammar(lang)
	if err != nil {
		return nil, err
	}
	tree, err := r.snap.ParseOnce(ctx, grammar, m.Content())
	if err != nil {
		return nil, err
	}
	// A grammar may lag its language. Go's own parser does not.
	severity := Warning
	if lang == "go" {
		severity = Error
	}
	var found []Finding
	for _, e := range tree.SyntaxErrors() {
		found = append(found, Finding{Path: path, Range: m.Range(e.Span.Start, e.Span.End), Severity: severity, Message: e.Message, Code: syntaxCode, Source: syntaxSource})
	}
	return found, nil
}

const syntaxCode = "syntax"
