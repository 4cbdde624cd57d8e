package edits

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/internal/edit"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

type batchParams struct {
	Steps []map[string]json.RawMessage `json:"steps" required:"true" help:"each is an edit's parameters with its name as method, or an exact replacement: path, old, new, and all for every occurrence"`
	planning
}

func declareBatch(operations []*augment.Operation) *augment.Operation {
	return augment.Declare(augment.Spec[batchParams, *result]{
		Name:    "batch",
		Summary: "Join several edits into one plan",
		Description: "Each step works on the result of the last. Only the final text must parse, and one undo takes all back. " +
			"In a replacement, old must occur once unless all is set; with no old, new is the text of a new file. " +
			"A step with path and delete deletes that file.",
		Keywords: "several multiple edits together atomic transaction replace exact text create delete remove file",
		Example: `{"steps": [{"method": "rewrite", "pattern": "total($C)", "replacement": "total($C, 0)"}, ` +
			`{"path": "cart.py", "old": "def total(cart)", "new": "def total(cart, tax)"}]}`,
		Main:   "steps",
		Writes: true,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p batchParams) (*result, error) {
			if len(p.Steps) == 0 {
				return nil, refusal.Usage("steps is empty; list at least one edit")
			}
			return answer(ctx, snap, "batch", augment.SourceText, p.planning, func(w *work) error {
				b := &batch{work: w, operations: operations, forcesAll: p.Force}
				return b.run(ctx, p.Steps)
			})
		},
	})
}

// A batch travels in the context of its steps, so that any operation which calls
// plan can be one without knowing of it.
type batch struct {
	*work
	operations []*augment.Operation
	forcesAll  bool
	added      int // the steps that have added to the draft
}

type batchKey struct{}

func batchOf(ctx context.Context) *batch {
	b, _ := ctx.Value(batchKey{}).(*batch)
	return b
}

func (b *batch) run(ctx context.Context, steps []map[string]json.RawMessage) error {
	ctx = context.WithValue(ctx, batchKey{}, b)
	for i, step := range steps {
		snap := b.snap
		if i > 0 {
			snap = b.snap.With(b.draft.Overlay())
		}
		outcome, err := b.call(ctx, snap, step)
		if refused := refusal.From(err); refused != nil {
			numbered := *refused
			numbered.Message = fmt.Sprintf("step %d: %s", i+1, refused.Message)
			return &numbered
		} else if err != nil {
			return err
		}
		for _, note := range outcome.Notes {
			b.outcome.Note("step %d: %s", i+1, note)
		}
		b.outcome.Complete = b.outcome.Complete && outcome.Complete
		if b.outcome.Source != augment.SourceServer && outcome.Source != augment.SourceText {
			b.outcome.Source = outcome.Source
		}
	}
	return nil
}

// step is plan for one step. Forcing a step forces the syntax check of the whole, but not check.
func (b *batch) step(w *work, p planning, build func(*work) error) error {
	if p.Apply {
		return refusal.Usage("a step cannot be applied alone; give apply to the batch")
	}
	w.draft, w.force, b.force = b.draft, p.Force || b.forcesAll, b.force || p.Force
	before := b.draft.Overlay()
	if err := w.run(build); err != nil {
		return err
	}
	if maps.EqualFunc(before, b.draft.Overlay(), func(a, b []byte) bool { return bytes.Equal(a, b) && (a == nil) == (b == nil) }) {
		return w.nothing()
	}
	b.added, b.checks, b.renamed = b.added+1, b.checks || p.Check, append(b.renamed, w.renamed...)
	return nil
}

func (b *batch) call(ctx context.Context, snap *workspace.Snapshot, step map[string]json.RawMessage) (*augment.Outcome, error) {
	op := declareReplacement()
	if raw, named := step["method"]; named {
		var method string
		_ = json.Unmarshal(raw, &method) // anything but a string is an unknown method
		var names []string
		op = nil
		for _, candidate := range b.operations {
			if names = append(names, candidate.Name); slices.Contains([]string{candidate.Name, candidate.Command(), candidate.Method()}, method) {
				op = candidate
			}
		}
		if op == nil {
			return nil, refusal.Usage("%s is not an edit%s", text.Clip(string(raw), 80), refusal.SuggestOrList(method, names))
		}
		delete(step, "method")
	}
	// A step may also be written as a request is, with its parameters under params.
	params, nested := step["params"]
	if !nested || len(step) > 1 {
		params, _ = json.Marshal(step) // it was read from JSON
	}
	added := b.added
	answer, err := op.Call(ctx, snap, params)
	if err != nil {
		return nil, err
	}
	if b.added == added {
		return nil, refusal.New(refusal.Invalid, "%s made no plan: %s", op.Name, strings.TrimSpace(augment.Text(answer, augment.Style{})))
	}
	return answer.Standing(), nil
}

type replacementParams struct {
	Path   string  `json:"path" required:"true" help:"the file to change; or name an edit as method"`
	Old    string  `json:"old"`
	New    *string `json:"new,omitempty"`
	All    bool    `json:"all"`
	Delete bool    `json:"delete"`
}

// declareReplacement declares the step that has no method.
func declareReplacement() *augment.Operation {
	return augment.Declare(augment.Spec[replacementParams, *result]{
		Name:    "a step without method",
		Example: `{"path": "a.go", "old": "x", "new": "y"}`,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p replacementParams) (*result, error) {
			return answer(ctx, snap, "the replacement", augment.SourceText, planning{}, func(w *work) error { return p.build(ctx, w) })
		},
	})
}

func (p replacementParams) build(ctx context.Context, w *work) error {
	path := w.snap.Resolve(p.Path)
	switch {
	case p.Delete && (p.Old != "" || p.New != nil):
		return refusal.Usage("delete takes a whole file away; leave out old and new")
	case p.Delete:
		return w.deleteFile(ctx, p.Path)
	case p.New == nil:
		return refusal.Usage("a step without method needs new, the text to put in place of old; or delete, to delete the file")
	case p.Old == "":
		return w.draft.Create(path, []byte(*p.New))
	}
	if _, _, err := w.snap.Locate(p.Path); err != nil {
		return err
	}
	content, err := w.draft.Read(path)
	if err != nil {
		return err
	}
	// Whoever quotes a file cannot see its line ends.
	old, err := regexp.Compile(strings.ReplaceAll(regexp.QuoteMeta(text.WithLF(p.Old)), "\n", `\r?\n`))
	if err != nil {
		return refusal.New(refusal.TooLarge, "old is too long; quote less of the file")
	}
	found := old.FindAllIndex(text.LoneCRsAsLF(content), -1)
	var changes []edit.Change
	var lines []string
	m := text.NewMapper(content)
	for _, at := range found {
		changes, lines = append(changes, edit.Local(content, at[0], at[1], *p.New)...), append(lines, fmt.Sprint(m.LineOf(at[0])+1))
	}
	switch {
	case len(found) == 0:
		return refusal.New(refusal.NotFound, "%s does not hold %q; quote it exactly, with its white space, as the earlier steps leave it", w.snap.Rel(path), text.Clip(p.Old, 80))
	case len(found) > 1 && !p.All:
		return refusal.New(refusal.Ambiguous, "%s holds %q %d times, on line %s; quote more around it, or set all", w.snap.Rel(path), text.Clip(p.Old, 80), len(found), text.Few(slices.Compact(lines), 5, ", "))
	}
	return w.draft.Edit(path, content, changes...)
}

// deleteFile gives no verdict, as a later step may mend what it breaks; it only names the file's importers.
func (w *work) deleteFile(ctx context.Context, name string) error {
	file, err := w.locateItself(name)
	if err != nil {
		return err
	}
	view, err := w.snap.Index(ctx, w.wait(ctx))
	if err != nil {
		return err
	}
	var importers []string
	for _, path := range view.Graph().Importers(file.Path) {
		importers = append(importers, w.snap.Rel(path))
	}
	if importers != nil {
		w.outcome.Note("%s is imported at this step by %s", w.snap.Rel(file.Path), text.Few(importers, 5, ", "))
	}
	return w.draft.Delete(file.Path, false)
}
