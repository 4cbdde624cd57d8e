package edits

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"lspmux/augment"
	"lspmux/augment/edits/internal/verdict"
	"lspmux/internal/audit"
	"lspmux/internal/edit"
	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

type renameParams struct {
	augment.Target
	NewName string `json:"newName" required:"true" help:"the name that it is to have"`
	augment.Wait
	planning
}

func declareRename() *augment.Operation {
	return augment.Declare(augment.Spec[renameParams, *result]{
		Name:    "rename",
		Summary: "Rename a symbol everywhere, through its language server",
		Description: "The server's edit is held against the index's mentions of the name. It is refused as incomplete while one is " +
			"unexplained, and as invalid if the new name collides with another, unless forced. Strings and comments stay as they are, but for Python's doctests.",
		Keywords: "change name refactor identifier variable function class",
		Example:  `{"symbol": "Cart/total", "newName": "sum"}`,
		Main:     "symbol newName",
		Writes:   true,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p renameParams) (*result, error) {
			if err := checkName("newName", p.NewName); err != nil {
				return nil, err
			}
			return answer(ctx, snap, "rename", augment.SourceServer, p.within(p.Patience(snap)), func(w *work) error {
				at, err := p.Resolve(ctx, w.snap)
				if err != nil {
					return err
				}
				w.outcome.Skip(w.snap, at.Skipped...)
				return w.rename(ctx, w.snap, at.Path, at.Offset, p.NewName)
			})
		},
	})
}

// checkName refuses what is a name in no language. Some servers would write it in all the same.
func checkName(param, name string) error {
	if name == "" || unicode.IsDigit([]rune(name)[0]) || strings.ContainsFunc(name, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("\"`()[]{};,\\", c) }) {
		return refusal.Usage("%s is %q, which is not a name; give one word", param, text.Clip(name, 80))
	}
	return nil
}

// rename adds to the draft, whose text snap shows, the renaming of what a point names.
func (w *work) rename(ctx context.Context, snap *workspace.Snapshot, path string, offset int, newName string) error {
	j, err := verdict.New(ctx, snap, w.wait(ctx))
	if err != nil {
		return err
	}
	subject, err := j.Subject(path, offset)
	if err != nil {
		return err
	}
	if subject.Name == newName {
		return refusal.New(refusal.NotFound, "%s has that name already", subject.Name)
	}
	r, err := j.Rename(subject, newName)
	if err != nil {
		return err
	}
	w.outcome.Add(r.Search)
	if len(r.Unexplained) > 0 {
		var places []string
		for _, site := range r.Unexplained {
			places = append(places, strings.TrimSuffix(fmt.Sprintf("%s `%s` (%s)", j.Where([]audit.Site{site}), j.Line(site), site.Why), " ()"))
		}
		w.outcome.Incomplete("the edit leaves %s that may mean %s: %s", text.Count(len(places), "mention"), subject.Name, text.Few(places, 5, ", "))
	}
	var fatal, lesser []verdict.Doubt
	for _, one := range r.Subjects {
		grave, slight := j.Naming(one, newName, r.Strings)
		fatal, lesser = append(fatal, grave...), append(lesser, slight...)
	}
	for _, d := range fatal {
		w.outcome.Incomplete("%s", about(subject.Name, j.Say(d)))
	}
	for _, d := range lesser {
		clause, _, _ := strings.Cut(j.Say(d), "; pass ")
		w.outcome.Note("%s", about(subject.Name, clause))
	}
	if len(r.Strings) > 0 && fatal == nil {
		w.outcome.Note("the old name stays in strings and text: %s", j.Where(r.Strings))
	}
	alone := snap.Draft()
	if err := alone.Add(r.Edit, nil); err != nil {
		return err
	}
	trial, made := snap.With(alone.Overlay()), alone.Plan("")
	if err := w.checkMoves(ctx, snap, trial, made); err != nil {
		return err
	}
	clashes, err := w.clashes(ctx, trial, made, newName)
	switch {
	case err != nil:
		return err
	case clashes != nil && !w.force:
		return refusal.New(refusal.Invalid, "%s is taken, and code would change its meaning at %s; choose another name, or pass force", newName, text.Few(clashes, 5, ", "))
	case clashes != nil:
		w.outcome.Note("forced, although %s collides with another name at %s", newName, text.Few(clashes, 5, ", "))
	}
	w.renamed = append(w.renamed, [2]string{subject.Name, newName})
	return w.draft.Add(r.Edit, nil)
}

// checkMoves makes the plan incomplete if a file moves with its symbol, and an import is left pointing at its old place.
func (w *work) checkMoves(ctx context.Context, snap, trial *workspace.Snapshot, made *edit.Plan) error {
	moved := map[string]string{}
	for _, f := range made.Files {
		if f.From != "" && f.To != "" && f.From != f.To {
			moved[made.Path(f.From)] = made.Path(f.To)
		}
	}
	if len(moved) == 0 {
		return nil
	}
	before, err := snap.Index(ctx, w.wait(ctx))
	if err != nil {
		return err
	}
	after, err := trial.Index(ctx, w.wait(ctx))
	if err != nil {
		return err
	}
	var broken []string
	for from := range moved {
		for _, importer := range before.Graph().Importers(from) {
			now := after.ImportsOf(cmp.Or(moved[importer], importer))
			for _, imp := range before.ImportsOf(importer) {
				if slices.Contains(imp.Target.Files, from) &&
					slices.ContainsFunc(now, func(same index.Import) bool { return same.Specifier == imp.Specifier && !same.Target.Found() }) {
					broken = append(broken, fmt.Sprintf("the import of %q in %s", imp.Specifier, snap.Rel(importer)))
				}
			}
		}
	}
	if slices.Sort(broken); broken != nil {
		w.outcome.Incomplete("the server's edit moves a file, which breaks %s", text.Few(slices.Compact(broken), 5, ", "))
	}
	return nil
}

// about makes a clause that starts with "it" stand alone, as a note under a diff must.
func about(name, clause string) string {
	if rest, ok := strings.CutPrefix(clause, "it "); ok {
		return name + " " + rest
	}
	return clause
}

// clashes returns the places at which a renamed symbol and one that had the name
// already are taken for each other. Most servers do not look for them.
func (w *work) clashes(ctx context.Context, trial *workspace.Snapshot, made *edit.Plan, name string) (places []string, err error) {
	written := map[string][]edit.Change{}
	for _, f := range made.Files {
		written[made.Path(f.To)] = f.Reverse()
	}
	view, err := trial.Index(ctx, w.wait(ctx))
	if err != nil {
		return nil, err
	}
	fresh := func(path string, at int32) bool {
		return slices.ContainsFunc(written[path], func(c edit.Change) bool { return c.Start < int(at)+len(name) && int(at) < c.End })
	}
	for _, file := range made.Files {
		path := made.Path(file.To)
		f := view.Facts(path)
		if file.To == "" || f == nil || judgesClashes(f.Language) {
			continue
		}
		_, after := file.Texts()
		for at := range text.Words(after, name) {
			isFresh := fresh(path, int32(at))
			answer := view.Resolver().Definition(path, at)
			targets := answer.Targets
			if i, declares := f.SymbolAt(int32(at)); declares && isFresh {
				for k := range f.Symbols {
					if other := &f.Symbols[k]; other.Name == name && other.Scope == f.Symbols[i].Scope && isRival(f, &f.Symbols[i], other) {
						targets = append(targets, resolve.Target{Symbol: resolve.Symbol{Symbol: other, Path: path, Index: k}})
					}
				}
			}
			_, isUse := f.UseAt(int32(at))
			if (answer.Outcome == resolve.Resolved || isFresh && !isUse) && slices.ContainsFunc(targets, func(t resolve.Target) bool {
				return t.Index >= 0 && t.Name == name && t.Evidence != resolve.ByName && fresh(t.Path, t.Start) != isFresh && !isKey(view.Facts(t.Path), t.Symbol.Symbol)
			}) {
				places = append(places, fmt.Sprintf("%s:%d", file.To, text.NewMapper(after).LineOf(at)+1))
			}
		}
	}
	return slices.Compact(places), nil
}

// isRival reports whether two symbols of one name and scope cannot both stand.
func isRival(f *facts.File, a, b *facts.Symbol) bool {
	return a != b && b.Flags&facts.ExportOnly == 0 && a.Flags&facts.ExportOnly == 0 && (a.Owner == 0) == (b.Owner == 0) && !isKey(f, b)
}

// isKey reports whether a symbol is the key of an object literal, which a shorthand may share with a variable.
func isKey(f *facts.File, s *facts.Symbol) bool { return f.Scopes[s.Scope].Kind == facts.LiteralScope }

// judgesClashes reports whether a language's servers look for collisions, or its scopes may have a name twice.
func judgesClashes(lang string) bool {
	return slices.Contains([]string{"go", "java", "kotlin", "cpp", "rust"}, lang)
}
