package edits

import (
	"bytes"
	"context"
	_ "embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/augment/edits/internal/verdict"
	"lspmux/internal/audit"
	"lspmux/internal/index/facts"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

//go:embed actions.toml
var actionsTOML []byte

// actionKnowledge is actions.toml, which explains each field.
type actionKnowledge struct {
	NoEdit                      []string `toml:"no_edit"`
	OnceChecked                 []string `toml:"once_checked"`
	Editing, Writing, Ignorable *regexp.Regexp
	Refactorings                map[string][]stage
}

type stage struct {
	Kinds         []string
	Title, Prefer *regexp.Regexp
	Repeat        bool
	OnlyAfter     bool `toml:"only_after"`
}

var knowledge = sync.OnceValue(func() (k actionKnowledge) {
	if err := toml.NewDecoder(bytes.NewReader(actionsTOML)).DisallowUnknownFields().Decode(&k); err != nil {
		panic(err)
	}
	return k
})

type refactorParams struct {
	Operation string `json:"operation" required:"true" enum:"extractFunction,extractVariable,updateImports,deleteDeadCode" help:"the first two take a range, the others a file"`
	selection
	Name string `json:"name,omitempty" help:"the name of what is extracted; the server's choice if left out"`
	augment.Wait
	planning
}

func declareRefactor() *augment.Operation {
	return augment.Declare(augment.Spec[refactorParams, *result]{
		Name:    "refactor",
		Summary: "Extract a function or variable, update imports or delete dead code, through the server",
		Description: "Finds the server's own code actions for the job. What no server of the file offers is unsupported, and never done " +
			"by replacing text. A declaration that deleteDeadCode removes must have the verdict safe.",
		Keywords: "extract method constant organize sort add missing imports remove unused unreachable",
		Example:  `{"operation": "extractFunction", "path": "cart.go", "line": 12, "endLine": 15, "name": "sum"}`,
		Main:     "operation path",
		Writes:   true,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p refactorParams) (*result, error) {
			return answer(ctx, snap, p.Operation, augment.SourceServer, p.within(p.Patience(snap)), func(w *work) error { return p.build(ctx, w) })
		},
	})
}

func (p refactorParams) build(ctx context.Context, w *work) error {
	at, err := p.region(ctx, w.snap)
	extracts := strings.HasPrefix(p.Operation, "extract")
	switch {
	case err != nil:
		return err
	case extracts && at.whole:
		return refusal.Usage("%s needs the code to extract: line, and maybe column, endLine and endColumn", p.Operation)
	case !extracts && (!at.whole || p.Name != ""):
		return refusal.Usage("%s works on a whole file; give only its path, or use codeActions for a range", p.Operation)
	case p.Name != "" && checkName("name", p.Name) != nil:
		return checkName("name", p.Name)
	}
	source, changed := at.Mapper.Content(), false
	for _, s := range knowledge().Refactorings[p.Operation] {
		if changed || !s.OnlyAfter {
			did, err := w.stage(ctx, s, at)
			if changed = changed || did; err != nil {
				return err
			}
		}
	}
	switch w.unchanged = p.Operation + " finds nothing to change in " + w.snap.Rel(at.Path); {
	case !changed && w.outcome.Complete && (extracts || !w.offers(at.Path, knowledge().Refactorings[p.Operation])):
		return refusal.New(refusal.Unsupported, "no server of %s offers %s there; codeActions lists what they offer, and an extraction needs whole statements or one expression",
			w.snap.Rel(at.Path), p.Operation)
	case changed && p.Name != "":
		return w.nameExtracted(ctx, at.Path, source, p.Name)
	case changed && p.Operation == "deleteDeadCode":
		return w.auditDeleted(ctx, at.Path)
	}
	return nil
}

// offers reports whether a server of a file says that it has actions of one of the stages' kinds.
func (w *work) offers(path string, stages []stage) bool {
	for _, instance := range w.snap.Servers(path) {
		options, _ := instance.Options("textDocument/codeAction")
		for _, kind := range options.Get("codeActionKinds").Array() {
			if slices.ContainsFunc(stages, func(s stage) bool { return !s.OnlyAfter && slices.ContainsFunc(s.Kinds, action{Kind: kind.Str}.is) }) {
				return true
			}
		}
	}
	return false
}

// stage performs the actions of one stage, and reports whether they change the file.
func (w *work) stage(ctx context.Context, s stage, at region) (changed bool, err error) {
	const mostRounds = 200
	for range mostRounds {
		snap, whole, err := w.onTrial(at.Path)
		if err != nil {
			return false, err
		}
		if at.whole {
			at = whole
		}
		offered, err := w.actions(ctx, snap, at, s.Kinds...)
		if err != nil {
			return false, err
		}
		offered = slices.DeleteFunc(offered, func(a action) bool {
			return a.disabled != "" || !slices.ContainsFunc(s.Kinds, a.is) || s.Title != nil && !s.Title.MatchString(a.Title)
		})
		if i := slices.IndexFunc(offered, func(a action) bool { return s.Prefer != nil && s.Prefer.MatchString(a.Title) }); i >= 0 {
			offered = offered[i:]
		}
		did := false
		for i := 0; i < len(offered) && !did; i++ {
			if err := w.perform(ctx, snap, at, offered[i]); err != nil {
				return false, err
			}
			now, _ := w.draft.Read(at.Path) // nil, if the action removes it
			did = !bytes.Equal(now, whole.Mapper.Content())
		}
		if changed = changed || did; !did || !s.Repeat {
			return changed, nil
		}
	}
	w.outcome.Note("it stopped after %d fixes; ask again for more", mostRounds)
	return true, nil
}

// onTrial returns a file as the draft has it so far, whole, with the snapshot that shows it.
func (w *work) onTrial(path string) (*workspace.Snapshot, region, error) {
	content, err := w.draft.Read(path)
	m := text.NewMapper(content)
	return w.snap.With(w.draft.Overlay()), region{&augment.Resolved{Path: path, Mapper: m}, m.Range(0, len(content)), true}, err
}

// nameExtracted renames the declaration that an extraction has added.
func (w *work) nameExtracted(ctx context.Context, path string, before []byte, name string) error {
	trial, _, _ := w.onTrial(path) // the stage has read it
	view, err := trial.Index(ctx, w.wait(ctx))
	if err != nil {
		return err
	}
	var added []facts.Symbol
	if f := view.Facts(path); f != nil {
		added = slices.DeleteFunc(slices.Clone(f.Symbols), func(s facts.Symbol) bool { return text.HasWord(before, s.Name) })
	}
	if len(added) == 0 {
		added = w.addedSymbols(ctx, view.Facts(path), path)
	}
	if i := slices.IndexFunc(added, func(s facts.Symbol) bool { return s.Kind == facts.Function }); i >= 0 {
		added = added[i : i+1]
	}
	if len(added) != 1 {
		return refusal.New(refusal.Unsupported, "cannot tell which name the server has added; leave out name, and rename it afterwards")
	}
	if added[0].Name == name {
		return nil
	}
	return w.rename(ctx, trial, path, int(added[0].Start), name)
}

// addedSymbols returns the symbols of a file's new facts whose name is bound more often than it was.
func (w *work) addedSymbols(ctx context.Context, now *facts.File, path string) (added []facts.Symbol) {
	view, err := w.snap.Index(ctx, w.wait(ctx))
	if err != nil || now == nil || view.Facts(path) == nil {
		return nil
	}
	// The old symbols stand among the new ones in their order.
	old := view.Facts(path).Symbols
	for _, s := range now.Symbols {
		if len(old) > 0 && old[0].Name == s.Name {
			old = old[1:]
		} else {
			added = append(added, s)
		}
	}
	return added
}

// auditDeleted makes the edit incomplete if a declaration that a server has removed is not safe to delete.
func (w *work) auditDeleted(ctx context.Context, path string) error {
	j, err := verdict.New(ctx, w.snap, w.wait(ctx))
	if err != nil {
		return err
	}
	before := j.Mapper(path).Content()
	now, err := w.draft.Read(path)
	if err != nil {
		return err
	}
	lang := w.snap.Language(path, before)
	old, _, _ := w.snap.Outline(ctx, lang, before, true) // without an outline there is nothing to judge
	left, _, _ := w.snap.Outline(ctx, lang, now, true)
	gone := &verdict.Finding{}
	for _, d := range old {
		if part, ok := j.PartAt(path, d.NameSpan.Start); ok && !d.Local && !slices.ContainsFunc(left, func(kept ast.Declaration) bool { return kept.NamePath == d.NamePath }) &&
			!gone.Holds(audit.Site{Path: path, Span: d.NameSpan}) {
			gone.Parts = append(gone.Parts, part)
		}
	}
	for _, part := range gone.Parts {
		f, err := j.Of(part)
		if err != nil {
			return err
		}
		if uses := slices.DeleteFunc(f.Uses, func(site audit.Site) bool { return site.Path == path }); len(uses) > 0 {
			w.outcome.Incomplete("the server removes %s, which is used at %s", part.NamePath, j.Where(uses))
		}
		for _, d := range f.Doubts {
			w.outcome.Incomplete("the server removes %s, but %s", part.NamePath, j.Say(d))
		}
	}
	return nil
}
