package diagnose

// This file checks the files that no server did: their syntax, and then with their language's own tool if it has one.

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/servers"
	"lspmux/workspace"
)

// diagnosticRules is a language's [diagnostics] table.
type diagnosticRules struct {
	// NeedsNoCheck is set if, with no server, nothing is to be said of such a file, as any text is valid Markdown.
	NeedsNoCheck bool `toml:"needs_no_check"`
	// OnlyWithServer is set for a format that most projects have a file of and few have a server for. See IsExpected.
	OnlyWithServer bool `toml:"only_with_server"`
	// ExactSyntax is set if syntax errors come from the language's own parser. A grammar's are only warnings, as it may lag.
	ExactSyntax bool `toml:"exact_syntax"`
	// GlobalNames says whose top-level names a file of another package can use with no import: "none", or those
	// of "scripts", which are files that neither import nor export, and ambient declarations. Without the key, any file's may be used so.
	GlobalNames string `toml:"global_names"`
	// ImportsFromDisk is set if servers find an imported file only when it, or its folder, is on the disk.
	ImportsFromDisk bool `toml:"imports_from_disk"`
}

var diagnosticsSection = language.NewSection[diagnosticRules]("diagnostics")

// NeedsCheck reports whether a file of some language, or of none, can have errors.
func NeedsCheck(lang string) bool { return lang != "" && !diagnosticsSection.Of(lang).NeedsNoCheck }

// IsExpected reports whether the check of a folder or an edit must cover a file in it, which is of some language or "".
// A file that is asked about by name is always checked, or reported as unchecked.
func IsExpected(snap *workspace.Snapshot, path, lang string) bool {
	if diagnosticsSection.Of(lang).OnlyWithServer {
		return len(snap.Servers().Checking(path)) > 0
	}
	return lang != ""
}

// Checker is the part of a language whose toolchain can check files with no server. It runs only in a trusted workspace.
type Checker interface {
	// Tool names it for the user, and is the Source of its findings.
	Tool() string
	// Check returns the findings in some files, which are given by path, and those that it could not check in full.
	Check(ctx context.Context, snap *workspace.Snapshot, files map[string]*text.Mapper) ([]Finding, []workspace.Skipped)
}

// The source and the code of a syntax error that lspmux finds itself.
const (
	SyntaxSource = "lspmux"
	SyntaxCode   = "syntax"
)

// IsOwn reports whether the finding comes from a check that lspmux makes without a server.
func (f Finding) IsOwn() bool {
	isSource := func(checker Checker) bool { return checker.Tool() == f.Source }
	return f.Source == SyntaxSource || slices.ContainsFunc(language.Parts[Checker](), isSource)
}

// SyntaxErrors returns the syntax errors in a file's text.
func SyntaxErrors(ctx context.Context, snap *workspace.Snapshot, path string, m *text.Mapper) ([]Finding, error) {
	lang := snap.Language(path, m.Content())
	grammar, err := snap.Grammar(lang)
	if err != nil {
		return nil, err
	}
	tree, err := snap.ParseOnce(ctx, grammar, m.Content())
	if err != nil {
		return nil, err
	}
	severity := Warning
	if diagnosticsSection.Of(lang).ExactSyntax {
		severity = Error
	}
	var found []Finding
	for _, e := range tree.SyntaxErrors() {
		at := m.Range(e.Span.Start, e.Span.End)
		found = append(found, Finding{Path: path, Range: at, Severity: severity, Message: e.Message, Code: SyntaxCode, Source: SyntaxSource})
	}
	return found, nil
}

// checkWithoutServer checks the files that no server did: their syntax, and then with their language's own tool, such
// as go vet. It takes the request's own context, as syntax is checked even past the deadline.
func (r *run) checkWithoutServer(ctx context.Context, paths []string) {
	explained := map[string]bool{} // something has failed on them, and has said why
	for _, file := range r.report.Unchecked {
		explained[file.Path] = true
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return diagnosticsSection.Of(r.languageOf(path)).NeedsNoCheck })
	syntaxErrors, failures := workspace.Each(ctx, r.snap, "Checking syntax", paths, func(path string) ([]Finding, error) {
		return SyntaxErrors(ctx, r.snap, path, r.texts[path])
	})
	for _, failure := range failures {
		why := failure.Err
		if workspace.IsNoGrammar(why) {
			why = r.whyUnchecked(failure.Path)
		}
		if !explained[failure.Path] {
			r.unchecked(failure.Path, "%v", why)
		}
		explained[failure.Path] = true
	}
	r.add(slices.Concat(syntaxErrors...)...)
	r.checkBeyondSyntax(slices.DeleteFunc(paths, func(path string) bool { return explained[path] }))
}

// checkBeyondSyntax runs the languages' checkers on some files, and names those that have none.
func (r *run) checkBeyondSyntax(paths []string) {
	byLanguage := map[string]map[string]*text.Mapper{}
	for _, path := range paths {
		lang := r.languageOf(path)
		checker, hasChecker := language.Part[Checker](lang)
		whyUnserved := r.whyUnchecked(path)
		switch {
		case hasChecker && r.snap.Options().Trusted:
			if byLanguage[lang] == nil {
				byLanguage[lang] = map[string]*text.Mapper{}
			}
			byLanguage[lang][path] = r.texts[path]
		case hasChecker:
			r.unchecked(path, "only syntax was checked, as %s runs only after `lspmux trust`, and %v", checker.Tool(), whyUnserved)
		case servers.Serving(r.snap.Config(), lang).Symbols: // in a data format, syntax is all there is
			r.unchecked(path, "only syntax was checked: %v", whyUnserved)
		}
	}
	hasSyntaxError := map[string]bool{} // which a checker would only report again
	for _, f := range r.report.Findings {
		hasSyntaxError[f.Path] = hasSyntaxError[f.Path] || f.Code == SyntaxCode
	}
	for _, lang := range slices.Sorted(maps.Keys(byLanguage)) {
		checker, _ := language.Part[Checker](lang)
		found, unchecked := checker.Check(r.ctx, r.snap, byLanguage[lang])
		r.add(slices.DeleteFunc(found, func(f Finding) bool { return hasSyntaxError[f.Path] })...)
		r.report.Unchecked = append(r.report.Unchecked, unchecked...)
		r.report.Note("%s files have no server, so %s checked them", strings.ToUpper(lang[:1])+lang[1:], checker.Tool())
	}
}

// whyUnchecked returns why no server of its language has checked a file.
func (r *run) whyUnchecked(path string) error {
	return cmp.Or(r.snap.Servers().WhyUnserved(path), errTurnedOff)
}

var errTurnedOff = errors.New("only_features or except_features in the settings takes diagnostics from its server")

func (r *run) languageOf(path string) string { return r.snap.Language(path, r.texts[path].Content()) }
