package edits

// Package relocate works out the move of a declaration. Here it is put into a draft, and the old text is cut out as
// safeDelete would cut it.

import (
	"context"
	"maps"
	"slices"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/augment/edits/importing"
	"lspmux/augment/edits/relocate"
	"lspmux/augment/intel"
	"lspmux/augment/intel/verdict"
	"lspmux/internal/refusal"
	"lspmux/workspace"
	"lspmux/workspace/edit"
)

type moveSymbolParams struct {
	augment.Target
	To string `json:"to" required:"true" cli:"path" help:"the file that is to hold it, which may be new"`
	augment.Wait
	deciding
	planning
}

func declareMoveSymbol() *augment.Operation {
	return augment.Declare(augment.Spec[moveSymbolParams, *result]{
		Name:    "moveSymbol",
		Summary: "Move a declaration to another file, and mend its users",
		Description: "For Go, Python, JavaScript and TypeScript. It takes along its doc comment, its methods, the imports that it needs " +
			"and its private helpers. An import cycle is refused, and so is a private name that cannot go along.",
		Keywords: "relocate extract function class type into module package split file",
		Example:  `{"symbol": "pay", "to": "shop/billing.py"}`,
		Main:     "symbol to",
		Writes:   true,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p moveSymbolParams) (*result, error) {
			return answer(ctx, snap, "moveSymbol", intel.SourceSyntax, p.with(p.deciding).within(p.TimeLimit(snap)), func(w *work) error {
				return p.build(ctx, w)
			})
		},
	})
}

func (p moveSymbolParams) build(ctx context.Context, w *work) error {
	at, err := p.Resolve(ctx, w.snap)
	if err != nil {
		return err
	}
	w.outcome.Skip(w.snap, at.Skipped...)
	judge, err := verdict.New(ctx, w.snap, w.wait(ctx))
	if err != nil {
		return err
	}
	declaration, err := declarationAt(judge, w.snap, at)
	if err != nil {
		return err
	}
	to := w.snap.Resolve(p.To)
	isNew, err := w.startFile(importing.Files{Snapshot: w.snap, Index: judge.Reader()}, declaration.Path, to)
	if err != nil {
		return err
	}
	snap := w.snap
	if isNew {
		snap = w.preview()
		if judge, err = verdict.New(ctx, snap, w.wait(ctx)); err != nil {
			return err
		}
		path := declaration.Path
		var isFound bool
		declaration, isFound = judge.PartAt(path, declaration.NameSpan.Start)
		if !isFound {
			return refusal.New(refusal.Incomplete, "%s could not be parsed in time; raise timeout", snap.Rel(path))
		}
	}
	move, err := relocate.Plan(judge, snap, declaration, to)
	if err != nil {
		return err
	}
	if err := w.writeMove(ctx, judge, move, judge.Reader().Language(to)); err != nil {
		return err
	}
	if isNew {
		if err := w.copyLineEnds(to, declaration.Source); err != nil {
			return err
		}
	}
	return w.verifyMove(ctx, move)
}

// startFile adds the file at to, which is to take code out of the one at from, unless it exists.
func (w *work) startFile(files importing.Files, from, to string) (isNew bool, err error) {
	isNew = !w.draft.Exists(to)
	if isNew { // this refuses a path outside the workspace
		if err := w.snap.Edits().Draft().Create(to, nil); err != nil {
			return false, err
		}
	}
	header, err := relocate.Start(files, from, to)
	if err != nil || !isNew {
		return false, err
	}
	return true, w.draft.Create(to, []byte(header))
}

// copyLineEnds gives a new file the line ends of a text.
func (w *work) copyLineEnds(path string, like []byte) error {
	content, err := w.draft.Read(path)
	if err != nil {
		return err
	}
	var converted []byte
	for _, change := range edit.Local(like, 0, 0, string(content)) {
		converted = append(converted, change.Text...)
	}
	return w.draft.Edit(path, content, edit.Change{End: len(content), Text: converted})
}

func (w *work) writeMove(ctx context.Context, judge *verdict.Judge, move *relocate.Move, lang string) error {
	accepted := w.settle(judge.Files, move.Uncertain)
	paths := slices.Concat(slices.Collect(maps.Keys(move.Files)), slices.Collect(maps.Keys(accepted)))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		file := move.Files[path]
		if file == nil {
			file = &relocate.File{}
		}
		r := w.newRemoval(judge, judge.File(path))
		r.replacements = accepted[path]
		if err := r.cutForMove(file, move.StaysInPackage()); err != nil {
			return err
		}
	}
	return move.Write(relocate.Writer{
		Draft:             w.draft,
		Parse:             func(path string) (*ast.Tree, error) { return w.preview().Parse(ctx, path) },
		WithCommentsAbove: withCommentsAbove,
		Gap:               max(editingSection.Of(lang).TopLevelGap, 1),
	})
}

// cutForMove takes out of a file the declarations that leave it, changes its qualifiers, and cuts the imports that only
// those used.
func (r *removal) cutForMove(file *relocate.File, staysInPackage bool) error {
	for _, d := range file.Cut {
		if renumbers(r.Tree, d.Span) || isNumbered(nearestWith(r.roles.numbered, r.nodeAt(d.NameSpan.Start))) {
			return refusal.New(refusal.Unsupported,
				"%s has its value from its place in a group; move the whole group with a batch of exact text", d.Name)
		}
		if err := r.cutDeclaration(d); err != nil {
			return err
		}
	}
	for _, change := range file.Replaced {
		r.replacements = append(r.replacements, change)
		r.overwritten = append(r.overwritten, ast.Span{Start: change.Start, End: change.End})
	}
	if r.Tree != nil && r.facts != nil {
		r.isMove = true
		r.kept = file.Kept
		r.loadsTheSame = staysInPackage || file.GainsImports() && file.Cut != nil
		r.cutImports()
		if !file.GainsImports() {
			r.keepModule()
		}
		r.fillBlocks()
	}
	return r.draft.Edit(r.Path, r.Source, r.changes()...)
}

// verifyMove indexes the draft, and refuses a cycle. Within a batch, a later step may still undo that.
func (w *work) verifyMove(ctx context.Context, move *relocate.Move) error {
	after, err := verdict.New(ctx, w.preview(), w.wait(ctx))
	if err != nil {
		return err
	}
	if !move.CanVerify(after) {
		w.outcome.Add(move.Completeness)
		return nil
	}
	if cycle, found := move.FindCycle(after); found {
		if batchOf(ctx) == nil && !w.force {
			return refusal.New(refusal.Invalid, "the move would close a cycle of imports: %s. That is because %s. "+
				"Choose another file, or move what it needs too, as further steps of a batch", cycle.Ring, cycle.Cause)
		}
		content := after.Mapper(cycle.Path).Content()
		w.leaveBroken(cycle.Path, content, cycle.Span, "the order of loading, by the cycle "+cycle.Ring)
	}
	err = move.CheckUses(ctx, after.Reader())
	w.outcome.Add(move.Completeness)
	return err
}
