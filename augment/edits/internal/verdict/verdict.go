// Package verdict decides whether a declaration can go: from its audited uses, and
// from the ways in which its language reaches code without naming it. In doubt it
// says unknown. It plans no edit.
package verdict

import (
	"context"
	"fmt"
	"slices"
	"time"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/internal/audit"
	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// Judge gives the verdicts of one request, one at a time.
type Judge struct {
	*audit.Audit
	// Unpublished takes it that nothing outside the workspace uses its code.
	Unpublished bool
	// Exhaustive also looks for the doubts that another makes redundant, for a caller that may set that one aside.
	Exhaustive bool

	ctx     context.Context
	snap    *workspace.Snapshot
	view    *index.View
	files   map[string]*File
	modules map[moduleKey]*module
	lookups map[string][]lookup
}

// New returns a judge that waits for servers and the index until patience has passed.
func New(ctx context.Context, snap *workspace.Snapshot, patience time.Duration) (*Judge, error) {
	j := &Judge{
		Audit: audit.New(ctx, snap, patience), ctx: ctx, snap: snap,
		files: map[string]*File{}, modules: map[moduleKey]*module{}, lookups: map[string][]lookup{},
	}
	j.Ignored = true
	var err error
	j.view, err = j.View()
	return j, err
}

// file returns a file with no declarations if it cannot be parsed.
func (j *Judge) file(path string) *File {
	if j.files[path] == nil {
		f := &File{Path: path, Source: j.Mapper(path).Content()}
		f.Declarations, f.Tree, _ = j.snap.Outline(j.ctx, j.snap.Language(path, f.Source), f.Source, true)
		j.files[path] = f
	}
	return j.files[path]
}

// PartAt returns the declaration whose name holds an offset.
func (j *Judge) PartAt(path string, offset int) (Part, bool) {
	f := j.file(path)
	for i, d := range slices.Backward(f.Declarations) {
		if d.Kind != ast.KindImpl && d.NameSpan.Start <= offset && offset <= d.NameSpan.End {
			return Part{f, &f.Declarations[i]}, true
		}
	}
	return Part{}, false
}

// subject is a declaration that is being judged.
type subject struct {
	Part
	symbol resolve.Symbol
	facts  *facts.File
	rules  *rules
	rel    string
	member bool
	owner  resolve.Symbol // zero if it is no member, or its type is not in the index
}

// subjectOf returns nil for a declaration whose uses the index cannot follow.
func (j *Judge) subjectOf(p Part) *subject {
	s := &subject{Part: p, facts: j.view.Facts(p.Path), rules: rulesOf(j.view.Language(p.Path)), rel: j.snap.Rel(p.Path)}
	if s.facts == nil || s.rules == nil || p.Tree == nil {
		return nil
	}
	for i := range s.facts.Symbols {
		if one := &s.facts.Symbols[i]; p.NameSpan.Start <= int(one.Start) && int(one.Start) < p.NameSpan.End && (s.symbol.IsZero() || one.Declaration != nil) {
			s.symbol = resolve.Symbol{Symbol: one, Path: p.Path, Index: i}
		}
	}
	if s.symbol.IsZero() {
		return nil
	}
	kind := s.facts.Scopes[s.symbol.Scope].Kind
	if s.member = s.symbol.Owner != 0 || kind.HasMembers() && kind != facts.NamespaceScope; s.member {
		s.owner = j.ownerOf(s)
	}
	return s
}

func (j *Judge) ownerOf(s *subject) resolve.Symbol {
	if owner, ok := j.Owner(s.symbol); ok {
		return owner
	}
	ref := s.symbol.Owner
	if ref == 0 {
		ref = s.facts.Scopes[s.symbol.Scope].Self
	}
	if use := lastUse(s.facts, ref); use != nil {
		if answer := j.view.Resolver().Definition(s.Path, int(use.Start)); answer.Outcome == resolve.Resolved && len(answer.Targets) > 0 && answer.Targets[0].Index >= 0 {
			return answer.Targets[0].Symbol
		}
	}
	return resolve.Symbol{}
}

// lastUse returns the name that an expression such as a.B[T] comes down to, or nil.
func lastUse(f *facts.File, ref facts.Ref) *facts.Use {
	for i, ok := ref.Expr(); ok; i, ok = ref.Expr() {
		ref = f.Exprs[i].Of
	}
	if i, ok := ref.Use(); ok {
		return &f.Uses[i]
	}
	return nil
}

// Of judges a declaration.
func (j *Judge) Of(p Part) (*Finding, error) {
	f, s := &Finding{Parts: []Part{p}}, j.subjectOf(p)
	var asked audit.Subject
	if s != nil {
		asked = audit.Of(s.symbol)
	} else if found, err := j.Subject(p.Path, p.NameSpan.Start); err == nil {
		asked = found
	} else {
		f.Outcome = augment.Outcome{Source: augment.SourceSyntax}
		f.doubt(Incomplete, nil, "it has no name whose uses could be found")
		return f, j.ctx.Err()
	}
	report, err := j.References(asked)
	if err != nil {
		return nil, err
	}
	j.gather(f, s, report)
	j.weigh(f, s, report)
	if len(f.Uses) == 0 {
		j.unnamed(f, s)
	}
	return f, j.ctx.Err()
}

// unnamed looks for the ways to a declaration that do not write its name.
func (j *Judge) unnamed(f *Finding, s *subject) {
	if s == nil {
		f.doubt(Incomplete, nil, "lspmux does not know the ways in which such a declaration can be reached")
		return
	}
	gaps := len(j.view.Gaps())
	j.called(f, s)
	j.computed(f, s)
	j.inherited(f, s)
	j.published(f, s)
	for _, p := range f.Parts {
		j.marked(f, s, p)
		j.effects(f, s, p)
	}
	if len(j.view.Gaps()) > gaps || j.view.Expired() && f.Complete {
		f.Incomplete("not every file could be searched for computed names; raise timeout")
		f.doubt(Incomplete, nil, "the search was incomplete")
	}
	if len(f.Doubts) == 0 {
		f.Evidence = append(f.Evidence, "it is no entry point, override or published API, and no decorator or computed name leads to it")
	}
}

// head returns the text of a part before its name.
func (p Part) head() string { return string(p.Source[p.Full.Start:p.NameSpan.Start]) }

// Where lists the first of some places.
func (j *Judge) Where(sites []audit.Site) string {
	var places []string
	for _, site := range sites {
		places = append(places, fmt.Sprintf("%s:%d", j.snap.Rel(site.Path), site.Range.Start.Line+1))
	}
	return text.Few(slices.Compact(places), 3, ", ")
}

// Say returns a doubt as a clause, with its places.
func (j *Judge) Say(d Doubt) string {
	if len(d.Sites) == 0 {
		return d.Text
	}
	return d.Text + ": " + j.Where(d.Sites)
}

func (j *Judge) site(path string, start, end int) audit.Site {
	return j.SiteAt(path, ast.Span{Start: start, End: end}, audit.ByText)
}

func (j *Judge) nameOf(s resolve.Symbol) audit.Site {
	return j.site(s.Path, int(s.Start), int(s.NameRange().End))
}
