package edits

import (
	"bytes"
	"cmp"
	"slices"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/augment/edits/internal/verdict"
	"lspmux/internal/edit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// removal is the deletion of some declarations from one file.
type removal struct {
	*work
	*verdict.File
	judge    *verdict.Judge
	resolver *resolve.Resolver
	facts    *facts.File // nil in a language that has none
	language string
	cuts     []ast.Span    // as the tree has them, without their lines
	others   []edit.Change // text that takes the place of what cannot simply go
}

// remove deletes the parts of a declaration, with the imports that only they use.
func (w *work) remove(j *verdict.Judge, parts []verdict.Part) error {
	view, _ := j.View() // the judge has opened it
	var files []*removal
	var also []string
	for i, p := range parts {
		at := slices.IndexFunc(files, func(r *removal) bool { return r.File == p.File })
		if at < 0 {
			at, files = len(files), append(files, &removal{
				work: w, File: p.File, judge: j, resolver: view.Resolver(), facts: view.Facts(p.Path), language: view.Language(p.Path),
			})
		}
		if err := files[at].declaration(p.Declaration); err != nil {
			return err
		}
		if i > 0 {
			also = append(also, p.Signature)
		}
	}
	if also != nil {
		w.outcome.Note("these belong to %s, and go with it: %s", parts[0].NamePath, text.Few(also, 5, "; "))
	}
	for _, r := range files {
		if language.IsDerived(w.snap.Rel(r.Path), r.Source) {
			w.outcome.Note("%s seems generated or vendored, so the deletion may be overwritten", w.snap.Rel(r.Path))
		}
		if r.facts != nil && r.Tree != nil {
			r.imports()
			r.keepModule()
		}
		if err := w.draft.Edit(r.Path, r.Source, r.changes()...); err != nil {
			return err
		}
	}
	return nil
}

func (r *removal) declaration(d *ast.Declaration) error {
	alone := d.Group != ast.Span{} && !slices.ContainsFunc(r.Declarations, func(other ast.Declaration) bool {
		return other.Group == d.Group && other.NameSpan != d.NameSpan
	})
	switch {
	case r.language == "go" && (d.Shared || r.carriesOn(d)):
		// A blank name keeps the place, and so the values of its neighbours.
		if r.others = append(r.others, edit.Change{Start: d.NameSpan.Start, End: d.NameSpan.End, Text: []byte("_")}); !d.Shared && d.Doc != (ast.Span{}) {
			r.cuts = append(r.cuts, d.Doc)
		}
		r.outcome.Note("%s becomes _, so that its neighbours keep their values", d.Name)
	case d.Shared:
		return refusal.New(refusal.Unsupported, "%s is declared together with other names; part them first, or remove it with a batch of exact text", d.NamePath)
	case alone && r.Tree != nil:
		s := site{Resolved: &augment.Resolved{Tree: r.Tree}, d: d, source: r.Source}
		r.cuts = append(r.cuts, s.wholeGroup())
	default:
		if renumbers(r.Tree, d.Span) {
			r.outcome.Note("%s", noteRenumbers)
		}
		span := d.Full
		if d.Listed && r.Source[span.End-1] == ';' {
			span.End--
		}
		r.cut(span, d.Listed)
	}
	return nil
}

// carriesOn reports whether the Go constants after d count from it or repeat its value.
func (r *removal) carriesOn(d *ast.Declaration) bool {
	spec := upTo(r.Tree.Covering(d.NameSpan.Start, d.NameSpan.End), "_spec")
	next := spec.NextNamed()
	for next.IsExtra() {
		next = next.NextNamed()
	}
	return next.Kind() == "const_spec" && (isNumbered(next) || next.Field("value").IsZero())
}

// cut removes a span and, if it is listed, one of the commas beside it.
func (r *removal) cut(s ast.Span, listed bool) {
	if !listed {
		r.cuts = append(r.cuts, s)
		return
	}
	if rest := bytes.TrimLeft(r.Source[s.End:], " \t"); bytes.HasPrefix(rest, []byte(",")) {
		s.End = len(r.Source) - len(rest) + 1
		r.cuts = append(r.cuts, s)
		return
	}
	// The last of a list takes the comma after the last that stays.
	r.cuts = append(r.cuts, s)
	for at := s.Start; at > 0; at-- {
		switch c := r.Source[at-1]; {
		case r.isCut(at - 1), c == ' ', c == '\t', c == '\r', c == '\n', r.Tree != nil && isComment(r.Tree, at-1, at):
		case c == ',':
			r.others = append(r.others, edit.Change{Start: at - 1, End: at})
			return
		default:
			return
		}
	}
}

func (r *removal) isCut(offset int) bool {
	return slices.ContainsFunc(r.cuts, func(s ast.Span) bool { return s.Start <= offset && offset < s.End })
}

// keepModule leaves an ECMAScript file a module when its last import and export go.
func (r *removal) keepModule() {
	if language.Family(r.language) != "typescript" {
		return
	}
	last := ast.Node{}
	for n := range r.Tree.Root().NamedChildren() {
		if n.Kind() == "export_statement" || n.Kind() == "import_statement" {
			if last = n; !r.isCut(n.Start()) {
				return
			}
		}
	}
	if !last.IsZero() {
		r.standIn(last.Start(), "export {};")
	}
}

// standIn puts text in place of the cut that holds offset.
func (r *removal) standIn(offset int, text string) {
	i := slices.IndexFunc(r.cuts, func(s ast.Span) bool { return s.Start <= offset && offset < s.End })
	r.others = append(r.others, edit.Change{Start: r.cuts[i].Start, End: r.cuts[i].End, Text: []byte(text)})
	r.cuts = slices.Delete(r.cuts, i, i+1)
}

// fillBlocks gives each Python block that loses all its statements one.
func (r *removal) fillBlocks() {
	for _, s := range slices.Clone(r.cuts) {
		block := upTo(r.Tree.Covering(s.End-1, s.End), "block")
		for !block.IsZero() && r.isCut(block.Parent().Start()) {
			block = upTo(block.Parent(), "block")
		}
		empty := !block.IsZero()
		for n := range block.NamedChildren() {
			empty = empty && (n.IsExtra() || r.isCut(n.Start()))
		}
		if empty {
			r.standIn(s.End-1, "pass")
		}
	}
}

// changes widens the cuts to their lines, and closes the gaps that they leave.
func (r *removal) changes() []edit.Change {
	if r.language == "python" && r.Tree != nil {
		r.fillBlocks()
	}
	slices.SortFunc(r.cuts, func(a, b ast.Span) int { return cmp.Compare(a.Start, b.Start) })
	var joined []ast.Span
	for _, s := range r.cuts {
		if n := len(joined); n > 0 && (s.Start <= joined[n-1].End || len(bytes.TrimSpace(r.Source[joined[n-1].End:s.Start])) == 0) {
			joined[n-1].End = max(joined[n-1].End, r.withComment(s).End)
		} else {
			joined = append(joined, r.withComment(s))
		}
	}
	changes := r.others
	for _, s := range joined {
		next := r.runsOn(s)
		s = r.withSpace(s)
		changes = append(changes, edit.Change{Start: s.Start, End: s.End})
		if !next.IsZero() {
			changes = append(changes, edit.Change{Start: next.Start(), End: next.Start(), Text: []byte(";")})
		}
	}
	return changes
}

// runsOn returns the ECMAScript statement or member after a cut, if it would continue the one before.
func (r *removal) runsOn(s ast.Span) ast.Node {
	if language.Family(r.language) != "typescript" || r.Tree == nil {
		return ast.Node{}
	}
	list := r.Tree.Covering(s.Start, s.End)
	for !list.IsZero() && list.Start() >= s.Start && list.End() <= s.End {
		list = list.Parent()
	}
	if !kindHas(list, "program", "statement_block", "class_body", "switch_case", "switch_default") {
		return ast.Node{}
	}
	open := false
	for n := range list.Children() {
		switch {
		case n.IsExtra(), r.isCut(n.Start()) && n.Start() < s.End:
		case n.Start() < s.End:
			open = n.IsNamed() && !bytes.HasSuffix(n.Bytes(), []byte(";")) && !kindHas(n, "function_declaration", "class_declaration", "method_definition")
		case open && !r.isCut(n.Start()) && bytes.ContainsAny(r.Source[n.Start():min(n.Start()+1, n.End())], "([`+-/*<"):
			return n
		default:
			return ast.Node{}
		}
	}
	return ast.Node{}
}

// withComment adds to a span that starts its line the comment that ends it.
func (r *removal) withComment(s ast.Span) ast.Span {
	stop := lineStop(r.Source, s.End)
	if rest := bytes.TrimLeft(r.Source[s.End:stop], " \t"); len(rest) > 0 && r.Tree != nil && startsLine(r.Source, s.Start) {
		if comment := upTo(r.Tree.Covering(stop-len(rest), stop-len(rest)+1), "comment"); !comment.IsZero() && comment.End() >= stop && comment.End() <= stop+2 {
			s.End = stop
		}
	}
	return s
}

func (r *removal) withSpace(s ast.Span) ast.Span {
	source := r.Source
	if !startsLine(source, s.Start) || !endsLine(source, s.End) {
		if rest := bytes.TrimLeft(source[s.End:], " \t"); source[s.End-1] == ',' && lineStop(source, s.End) > len(source)-len(rest) || startsLine(source, s.Start) {
			s.End = len(source) - len(rest)
		} else {
			s.Start = len(bytes.TrimRight(source[:s.Start], " \t"))
		}
		return s
	}
	return withGap(source, wholeLines(source, s))
}
