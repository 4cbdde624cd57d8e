package verdict

import (
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/audit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// called looks for what is called because of its name or its place.
func (j *Judge) called(f *Finding, s *subject) {
	r, top := s.rules, !s.member && !s.Local
	switch {
	case s.Kind == ast.KindConstructor:
		f.doubt(Entry, nil, "it is a constructor, which runs wherever its type is made")
	case r.Tests.in(s.Name) && !s.Local && language.IsTestSupport(s.rel):
		f.doubt(Entry, nil, "a test runner collects it by its name")
	case top && r.Entries.in(s.Name) && (s.Name != "main" || s.facts.Language != "go" || s.facts.Package == "main"):
		f.doubt(Entry, nil, "its name makes it an entry point")
	case top && s.Exported && r.EntryFiles.in(s.rel) || s.member && s.facts.Language == "ruby" && r.EntryFiles.in(s.rel):
		f.doubt(Entry, nil, "a tool or framework reads what %s declares", s.rel)
	case top && slices.Contains(strings.Fields(string(s.Source[s.Span.Start:s.NameSpan.End])), "default"):
		f.doubt(Entry, nil, "it is its file's default export, which a tool or a dynamic import can load without naming it")
	case r.Hooks.in(s.Name) && (s.member || s.facts.Language == "ruby"):
		f.doubt(Implicit, nil, "the language or a library calls a member named %s without a mention", s.Name)
	case s.Kind.IsType() && j.holdsEntry(s):
		f.doubt(Entry, nil, "it holds an entry point or a test")
	}
}

func (j *Judge) holdsEntry(s *subject) bool {
	return slices.ContainsFunc(s.Declarations, func(d ast.Declaration) bool {
		return d.Owner() == s.NamePath && (d.Name == "main" && s.rules.Hooks.in(d.Name) || s.rules.Tests.in(d.Name) && language.IsTestSupport(s.rel))
	})
}

var decoratorName = lazy(`[\w.:$\\]+`)

// marked looks for decorators and keywords that hand a part, or something in it, to other code.
func (j *Judge) marked(f *Finding, s *subject, p Part) {
	outermost := p.Tree.Covering(p.NameSpan.Start, p.NameSpan.End)
	for !outermost.Parent().Parent().IsZero() {
		outermost = outermost.Parent()
	}
	head := p.head()
	if s.facts.Language != "go" { // whose marks are comments
		head = string(p.Source[p.Span.Start:p.NameSpan.Start])
	}
	if s.rules.Marks.in(head) || strings.HasPrefix(outermost.Kind(), "ambient") {
		f.doubt(Registered, nil, "its declaration marks it as an override, or as known to code that cannot be searched")
	}
	for _, d := range p.Declarations {
		if d.NameSpan != p.NameSpan && (d.Local || d.Full.Start < p.Full.Start || d.Full.End > p.Full.End) {
			continue
		}
		for _, span := range d.Decorators {
			at := append(decoratorName.compiled().FindIndex(p.Source[span.Start:span.End]), 0, 0)
			name := string(p.Source[span.Start+at[0] : span.Start+at[1]])
			plain := s.rules.PlainDecorators.in(name) && !j.isOwnDecorator(p.Path, span.Start+at[0], span.Start+at[1])
			if !plain && (s.rules.Modules == "" || !j.isInert(s.rules, p.Path, span.Start+at[1]-1, span.Start+at[1] < span.End, 0)) {
				reason := Registered
				if strings.HasSuffix(strings.ToLower(name), "override") {
					reason = Overrides
				} else if language.IsTestSupport(s.rel) || strings.HasSuffix(name, "test") {
					reason = Entry
				}
				f.doubt(reason, []audit.Site{j.site(p.Path, span.Start, span.End)}, "%s may register it with code that calls it", name)
				if !j.Exhaustive {
					return
				}
			}
		}
	}
}

// isOwnDecorator reports whether a decorator is the workspace's, or a method of one of
// its objects, so that a well-known name says nothing of what it does.
func (j *Judge) isOwnDecorator(path string, start, end int) bool {
	declared := func(at int, counts func(facts.Kind) bool) bool {
		answer := j.view.Resolver().Definition(path, at)
		return answer.Outcome == resolve.Resolved && slices.ContainsFunc(answer.Targets, func(t resolve.Target) bool { return t.Index >= 0 && counts(t.Kind) })
	}
	return declared(end-1, func(k facts.Kind) bool { return k != facts.Alias }) ||
		declared(start, func(k facts.Kind) bool { return k == facts.Variable || k == facts.Constant })
}

// effects looks for what a deletion changes although nothing names the declaration.
func (j *Judge) effects(f *Finding, s *subject, p Part) {
	if p.Tree.Covering(p.Span.Start, p.Span.End).HasError() && p.Tree.Covering(p.Span.Start, p.Span.End) != p.Tree.Root() {
		f.doubt(Incomplete, nil, "the grammar cannot read all of it, so its end may be misjudged")
	}
	file := j.view.Facts(p.Path)
	if file == nil {
		return
	}
	if file.Language == "go" && len(file.Scopes[0].Opens) > 0 {
		f.doubt(Effect, nil, "its file has a dot import, which the deletion may leave unused")
	}
	if p.Shared && (file.Language != "go" || s.member) {
		f.doubt(Effect, nil, "it is declared together with other names")
	}
	switch home := s.facts.Scopes[s.symbol.Scope].Kind; {
	case p.Declaration != s.Declaration:
	case s.Kind == ast.KindEnumMember:
		f.doubt(Implicit, nil, "a member of an enum can be reached by its value, or by going through all")
	case s.member && home == facts.LiteralScope:
		f.doubt(Implicit, nil, "whatever is given its object can read it")
	case s.member && s.symbol.Kind != facts.Function && !s.Kind.IsType() && !s.Kind.Callable() && !j.isPlainField(s):
		f.doubt(Implicit, nil, "a field can be reached by position, reflection or serialisation")
	}
	if !p.Kind.IsValue() {
		return
	}
	home := file.ScopeAt(int32(p.NameSpan.Start))
	for i, _ := file.UseAt(int32(p.NameSpan.End)); i < len(file.Uses) && int(file.Uses[i].Start) < p.Span.End; i++ {
		use := &file.Uses[i]
		if !isCalled(p.Source, use) || isDeferred(file, use.Scope, home) && !isInvoked(p) {
			continue
		}
		callee := dottedEnd.compiled().FindString(string(p.Source[p.NameSpan.End:use.Range().End]))
		if s.rules.PlainCalls.in(callee) || j.isInert(s.rules, p.Path, int(use.Start), isCalledAgain(p.Source, p.NameSpan.End, int(use.Start), p.Span.End), 0) {
			continue
		}
		f.doubt(Effect, []audit.Site{j.site(p.Path, int(use.Start), int(use.Range().End))}, "its value calls %s, which may have an effect", callee)
		return
	}
}

var (
	dottedEnd = lazy(`[\pL\pN_$.]*$`)
	invoked   = lazy(`[})]\s*\([^()]*\);?$`)
)

// isInvoked reports whether a value ends in the call of a function literal.
func isInvoked(p Part) bool { return invoked.in(string(p.Source[p.Span.Start:p.Span.End])) }

// isDeferred reports whether a function stands between a scope and one around it.
func isDeferred(f *facts.File, scope, outer int32) bool {
	for ; scope > 0 && scope != outer; scope = f.Scopes[scope].Parent {
		if f.Scopes[scope].Kind.IsFunction() {
			return true
		}
	}
	return false
}

func (j *Judge) isPlainField(s *subject) bool {
	if s.facts.Language != "go" {
		inHeader := s.symbol.Start < s.facts.Scopes[s.facts.ScopeAt(s.symbol.Start)].Body || s.Listed
		return !inHeader && s.rules.PlainFields.in(s.head()+strings.TrimSuffix(s.Name, strings.TrimLeft(s.Name, "#")))
	}
	if s.Exported || s.Name == "_" || s.symbol.Flags&facts.Embedded != 0 || s.owner.IsZero() || strings.Contains(string(s.Source[s.Span.Start:s.Span.End]), "`") {
		return false
	}
	// A literal without keys, a conversion and these packages depend on a struct's layout.
	return !slices.ContainsFunc(j.view.Imports().OwnPackage(s.Path, "go"), func(path string) bool {
		f := j.file(path)
		if f.Tree == nil || text.HasWord(f.Source, s.owner.Name) && (layout.in(string(f.Source)) || strings.Contains(string(f.Source), s.owner.Name+"(")) {
			return true
		}
		for n := range f.Tree.Root().Preorder() {
			if n.Kind() == "literal_value" && n.NamedChild(0).Kind() == "literal_element" && mayBeOf(n, s.owner.Name) {
				return true
			}
		}
		return false
	})
}

// mayBeOf reports whether the braces of a Go literal may make a value of the named type.
func mayBeOf(braces ast.Node, name string) bool {
	depth, literal := 0, braces.Parent()
	for ; !literal.IsZero() && literal.Kind() != "composite_literal"; literal = literal.Parent() {
		if literal.Kind() == "literal_value" {
			depth++
		}
	}
	written := literal.Field("type")
	if spelt := slices.Contains([]string{"slice_type", "array_type", "implicit_length_array_type", "map_type"}, written.Kind()); spelt && depth == 0 {
		return false
	} else if depth > 1 || depth == 1 && !spelt {
		return true
	}
	return text.HasWord(written.Bytes(), name)
}

var layout = lazy(`"(unsafe|encoding/binary|C|structs)"`)
