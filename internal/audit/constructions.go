package audit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// addConstructions adds to the report of a constructor the calls that run it without its name.
func (a *Audit) addConstructions(r *Report, s Subject) error {
	if s.Symbol.IsZero() || !isConstructor(s.Symbol.Symbol) {
		return nil
	}
	view, _ := a.view() // the report's inquiry has opened it
	class, ok := a.Owner(s.Symbol)
	if !ok {
		r.Incomplete("the class of %s has no name whose calls could be found", s.Name)
		return nil
	}
	lang := view.Language(s.Path)
	rules := implicitByFamily()[language.Family(lang)]
	heirs, overriding := a.heirs(view, class, s.Name, &r.Outcome)
	if rules.own == nil { // a class may have several constructors, and a subclass calls one unasked
		if lang == "kotlin" || r.Source != augment.SourceServer && (lang != "java" || len(heirs) > 1 || len(a.matchesIn(view, class, chained())) > 0) {
			r.Incomplete("%s may also run where it is not named, as for a subclass or another constructor; look at the references of its class", s.Name)
		}
		if class.Name == s.Name {
			return nil
		}
	}
	add := func(sure bool, why string, sites ...Site) {
		for _, site := range sites {
			if sure {
				site.Role = Call
				r.Sites = append(r.Sites, site)
			} else {
				site.Why = why
				r.Unexplained = append(r.Unexplained, site)
			}
		}
	}
	for _, h := range heirs {
		made, err := a.references(Of(h.Symbol))
		if err != nil {
			return err
		}
		made.Tell(&r.Outcome)
		r.Unexplained, r.Strings = append(r.Unexplained, made.Unexplained...), append(r.Strings, made.Strings...)
		elsewhere := h.Name + " may get its constructor elsewhere"
		for _, site := range made.Sites {
			if makes, escapes := a.classUse(site); makes {
				add(h.sure, elsewhere, site)
			} else if escapes && rules.own != nil {
				add(false, "what is given the class may call it", site)
			} else if a.extendsUnnamed(view, h.Symbol, site) {
				add(false, "a class expression extends it, and that one's objects are not followed", site)
			}
		}
		add(h.sure, elsewhere, a.matchesIn(view, h.Symbol, rules.own)...)
	}
	for _, constructor := range overriding {
		add(constructor.sure, "it may mean another superclass", a.matchesIn(view, constructor.Symbol, rules.super)...)
	}
	for above := []resolve.Symbol{class}; len(above) > 0 && !a.Expired(); above = above[1:] {
		bases, _ := view.Resolver().Supertypes(a.ctx, above[0]) // the caller reports a cancelled request
		for _, base := range bases {
			if !slices.ContainsFunc(heirs, func(h heir) bool { return h.Is(base) }) {
				heirs, above = append(heirs, heir{Symbol: base}), append(above, base)
				add(false, "it makes an object of whichever subclass it runs for", a.matchesIn(view, base, rules.own)...)
			}
		}
	}
	add(false, "it takes a class from a value, and that may be this one", slices.DeleteFunc(a.takenFromValues(view, lang, heirs), func(site Site) bool {
		return slices.ContainsFunc(r.Unexplained, func(listed Site) bool { return listed.Path == site.Path && listed.Span.End == site.Span.End })
	})...)
	return nil
}

// takenFromValues returns the places, such as type(x)(), that get at a class without its name, unless that is none of some.
func (a *Audit) takenFromValues(view *index.View, lang string, classes []heir) (sites []Site) {
	rules := implicitByFamily()[language.Family(lang)]
	var paths []string
	for _, word := range rules.takenBy {
		paths = append(paths, view.MentionsIn(word, func(other string) bool { return language.Family(other) == language.Family(lang) })...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		content := a.Mapper(path).Content()
		for _, m := range rules.taken.FindAllSubmatchIndex(content, -1) {
			f, end := view.Facts(path), slices.Max(m[2:])
			if f == nil || facts.Within(f.Comments, int32(m[0])) || facts.Within(f.Strings, int32(m[0])) {
				continue
			}
			if own := rules.own.FindIndex(content[m[0]:m[1]]); own != nil && own[0] == 0 {
				continue
			}
			if kept := 2 * rules.taken.SubexpIndex("kept"); kept > 0 && m[kept] >= 0 && !isCalled(content[m[1]:], string(content[m[kept]:m[kept+1]])) {
				continue
			}
			at := ast.Span{Start: m[0], End: m[1]}
			if !slices.ContainsFunc([]resolve.Answer{view.Resolver().TypeDefinition(path, end-1), view.Resolver().Definition(path, end-1)}, func(answer resolve.Answer) bool {
				return text.IsWord(rune(content[end-1])) && answer.Outcome == resolve.Resolved && len(answer.Targets) > 0 && !slices.ContainsFunc(answer.Targets, func(t resolve.Target) bool {
					return t.Index < 0 || t.Kind != facts.Type || slices.ContainsFunc(classes, func(h heir) bool { return t.Is(h.Symbol) })
				})
			}) {
				sites = append(sites, a.SiteAt(path, at, ByText))
			}
		}
	}
	return sites
}

func isCalled(code []byte, name string) bool {
	for at := range text.Words(code, name) {
		if bytes.HasPrefix(code[at+len(name):], []byte("(")) {
			return true
		}
	}
	return false
}

// extendsUnnamed reports whether a use of a class is the base of a class that is not among its known subtypes.
func (a *Audit) extendsUnnamed(view *index.View, class resolve.Symbol, site Site) bool {
	if !extendsBefore().MatchString(a.textOf(site.Path, ast.Span{Start: max(site.Span.Start-200, 0), End: site.Span.Start})) {
		return false
	}
	below, _ := view.Resolver().Subtypes(a.ctx, class) // heirs reports a failure
	return !slices.ContainsFunc(below, func(t resolve.Symbol) bool {
		f := view.Facts(t.Path)
		return t.Path == site.Path && f != nil && int(t.Start) <= site.Span.Start && site.Span.Start < int(f.Scopes[t.Body].Body)
	})
}

var (
	extendsBefore = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\bclass(\s+[\w$]+)?\s*(<[^{]*>)?\s*\bextends\s+[\w$.]*$`)
	})
	chained = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bthis\s*\(`) })
	// These match what follows and what precedes a class's name.
	makesAfter    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\.new\b|\[[^\n=]*\]\()`) })
	makesBefore   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b(raise|new)\s+[\w.:\\]*$`) })
	keywordBefore = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*class\s.*[(,]\s*\w+\s*=\s*[\w.]*$`) }) // as in metaclass=
	keptAfter     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\.\w|::[^c])`) })
	keptBefore    = sync.OnceValue(func() *regexp.Regexp {
		// Of a call such as assertRaises only the first argument is kept: it calls the second.
		return regexp.MustCompile(`\b(isinstance|issubclass|assertIsInstance)\(([^()]|\([^()]*\))*(\([^()]*)?$|` +
			`\b(cast|super|raises|assertRaises|toBeInstanceOf|toThrow|is_a\?|kind_of\?)\(\s*(\([^()]*|[^(),]*)$|` +
			`\b(instanceof|extends|typeof|is|is not|when|case|rescue|export default|module\.exports =)\s+[\w.]*$|^\s*(except|class|export\s*\{)[^:]*$`)
	})
)

// classUse reports whether a use of a class makes an object, or else hands the class to code that might.
func (a *Audit) classUse(site Site) (makes, escapes bool) {
	m, f := a.Mapper(site.Path), a.factsOf(site.Path)
	start, end := m.LineSpan(site.Range.Start.Line)
	const around = 200
	before := m.Content()[max(start, site.Span.Start-around):site.Span.Start]
	after := m.Content()[site.Span.End:max(site.Span.End, min(end, site.Span.End+around))]
	if site.Role == Call || makesAfter().Match(after) || makesBefore().Match(before) && !keptAfter().Match(after) {
		return true, false
	}
	if keywordBefore().Match(before) {
		return false, true
	}
	if f == nil || site.Role != "" {
		return false, false
	}
	i, isUse := f.UseAt(int32(site.Span.Start))
	return false, isUse && f.Uses[i].Flags&facts.TypeName == 0 && !keptAfter().Match(after) && !keptBefore().Match(before)
}

// matchesIn returns the first word of each match of a pattern in the code of a declaration.
func (a *Audit) matchesIn(view *index.View, s resolve.Symbol, pattern *regexp.Regexp) (sites []Site) {
	f := view.Facts(s.Path)
	if pattern == nil || s.Declaration == nil || f == nil {
		return nil
	}
	whole := s.Declaration.Range.Span()
	code := a.textOf(s.Path, whole)
	for _, at := range pattern.FindAllStringIndex(code, -1) {
		first := whole.Start + at[0] + strings.IndexFunc(code[at[0]:], text.IsWord)
		if !facts.Within(f.Comments, int32(first)) && !facts.Within(f.Strings, int32(first)) {
			start, end := text.WordAt(a.Mapper(s.Path).Content(), first)
			sites = append(sites, a.SiteAt(s.Path, ast.Span{Start: start, End: end}, resolve.ByScope))
		}
	}
	return sites
}

// heir is a class whose calls run a constructor; surely, unless it or one above it may get another.
type heir struct {
	resolve.Symbol
	sure bool
}

// heirs returns a class and those below it that declare no constructor of that name,
// and then the constructors of the next below that do.
func (a *Audit) heirs(view *index.View, class resolve.Symbol, constructor string, o *augment.Outcome) (all, overriding []heir) {
	all = []heir{{class, true}}
	for i := 0; i < len(all); i++ {
		base := all[i]
		below, err := view.Resolver().Subtypes(a.ctx, base.Symbol)
		if err != nil {
			o.Incomplete("not every subclass of %s was examined: %v", base.Name, err)
		}
		for _, t := range below {
			f := view.Facts(t.Path)
			if f == nil || slices.ContainsFunc(all, func(h heir) bool { return h.Is(t) }) {
				continue
			}
			body, start := f.Scopes[t.Body], t.Start
			if t.Declaration != nil {
				start = t.Declaration.Full.Start
			}
			header := a.textOf(t.Path, ast.Span{Start: int(start), End: int(max(start, body.Body))})
			// Another base may come first, a decorator may write a constructor, and to implement a class inherits nothing.
			sure := len(body.Bases) == 1 && !strings.Contains(header, "@")
			if extended, _, ok := strings.Cut(header, " implements "); ok {
				sure = text.HasWord([]byte(extended), base.Name)
			}
			if own := slices.IndexFunc(f.Symbols, func(m facts.Symbol) bool { return m.Scope == t.Body && m.Name == constructor }); own >= 0 {
				overriding = append(overriding, heir{resolve.Symbol{Symbol: &f.Symbols[own], Path: t.Path, Index: own}, base.sure && sure})
			} else {
				all = append(all, heir{t, base.sure && sure})
			}
		}
	}
	return all, overriding
}
