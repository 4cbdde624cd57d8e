package audit

import (
	"cmp"
	"slices"
	"strings"

	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// lead is a mention, with what servers have said of it.
type lead struct {
	resolve.Mention
	// answered is set once a server's answer has it, and checked once a server was asked what it means.
	answered, checked bool
	why               string
}

func leadOf(m resolve.Mention) *lead {
	if m.Aliased && m.Verdict == resolve.Unexplained { // a server's definition would lead to the module, which settles nothing
		return &lead{Mention: m, checked: true, why: "it loads the module that exports it, and is not followed further"}
	}
	return &lead{Mention: m}
}

// sure reports whether the mention is known to bear on the subject.
func (l *lead) sure() bool { return l.Verdict > resolve.Unexplained }

func (l *lead) point() point { return point{l.Path, int(l.Range.Start)} }

// mentions returns the index's verdict on each mention of a subject, and what kept it from reading them all.
func (a *Audit) mentions(view *index.View, s Subject) ([]resolve.Mention, error) {
	ctx, cancel := view.Context()
	defer cancel()
	lang := view.Language(s.asked.path)
	kin := func(other string) bool {
		return other == lang || other != "" && language.Family(other) == language.Family(lang)
	}
	var all []resolve.Mention
	var failure error
	if s.Symbol.IsZero() {
		for _, path := range view.MentionsIn(s.Name, kin) {
			all = append(all, a.byWord(view, s, path)...)
		}
	} else {
		all, failure = view.Resolver().References(ctx, s.Symbol)
	}
	if a.Ignored && !a.isLocal(s) {
		set, err := a.ignored()
		if err != nil {
			return all, err
		}
		for _, file := range set.Files {
			if view.Has(file.Path) || !kin(file.Language) {
				continue
			}
			content, err := view.Text(file.Path) // the view records a failure
			switch {
			case err != nil || !text.HasWord(content, s.Name):
			case s.Symbol.IsZero():
				all = append(all, a.byWord(view, s, file.Path)...)
			default:
				more, err := view.Resolver().ReferencesIn(ctx, s.Symbol, file.Path)
				all, failure = append(all, more...), cmp.Or(failure, err)
			}
		}
	}
	for i, m := range all {
		if m.Verdict == resolve.InText && (kin(view.Language(m.Path)) || language.Hosts(m.Path, lang) || kin("javascript") && a.inScript(view, m)) {
			all[i].Verdict = resolve.Unexplained
		} else if m.Verdict == resolve.Unexplained && !m.IsUse && !view.Expired() && a.isKeyword(view, m) {
			all[i].Verdict = resolve.Elsewhere
		}
	}
	if !s.Symbol.IsZero() && kin("javascript") {
		more, err := a.unnamed(view, s, all)
		all, failure = merged(all, more), cmp.Or(failure, err)
	}
	return all, failure
}

// isLocal reports whether no other file can name the subject.
func (a *Audit) isLocal(s Subject) bool {
	f := a.factsOf(s.Path)
	return !s.Symbol.IsZero() && f != nil && f.IsLocal(s.Symbol.Symbol)
}

// merged returns two lists of mentions as one, in order. Of two at one place, the weightier stays.
func merged(all, more []resolve.Mention) []resolve.Mention {
	if len(more) == 0 {
		return all
	}
	all = append(all, more...)
	slices.SortStableFunc(all, func(a, b resolve.Mention) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Range.Start, b.Range.Start), cmp.Compare(b.Verdict, a.Verdict))
	})
	return slices.CompactFunc(all, func(a, b resolve.Mention) bool { return a.Path == b.Path && a.Range.Start == b.Range.Start })
}

// inScript reports whether a mention in a web page is in a script, an event handler or a javascript: link.
func (a *Audit) inScript(view *index.View, m resolve.Mention) bool {
	if view.Language(m.Path) != "html" {
		return false
	}
	tree, err := a.snap.Parse(a.ctx, m.Path)
	if err != nil {
		return true
	}
	n := tree.Covering(int(m.Range.Start), int(m.Range.End))
	if n.Kind() != "attribute_value" {
		return n.IsError() || n.Parent().IsError() || n.Kind() == "raw_text" && n.Parent().Kind() == "script_element"
	}
	attribute := n.Parent()
	if attribute.Kind() != "attribute" {
		attribute = attribute.Parent()
	}
	written := strings.ToLower(attribute.Text())
	return strings.Contains(written, "javascript:") ||
		slices.ContainsFunc([]string{"on", "@", "v-on:", "x-on:", "hx-on"}, func(start string) bool { return strings.HasPrefix(written, start) })
}

// isKeyword reports whether the grammar reads a mention as a word of the language,
// as `catch`, `delete` and `from` mostly are, though methods have those names.
func (a *Audit) isKeyword(view *index.View, m resolve.Mention) bool {
	f := a.factsOf(m.Path)
	// In a macro's arguments any word may be taken for a keyword.
	if f == nil || facts.Within(f.Errors, m.Range.Start) || slices.Contains([]string{"rust", "c"}, language.Family(view.Language(m.Path))) {
		return false
	}
	tree, err := a.snap.Parse(a.ctx, m.Path)
	if err != nil {
		return false
	}
	token := tree.Covering(int(m.Range.Start), int(m.Range.End))
	for !token.IsZero() && !token.IsLeaf() && token.FirstChild().Span() == token.Span() {
		token = token.FirstChild()
	}
	return !token.IsZero() && !token.IsNamed() && token.Span() == m.Range.Span() && !token.Parent().IsError()
}

// byWord judges the mentions in one file of a subject that the index does not have.
func (a *Audit) byWord(view *index.View, s Subject, path string) []resolve.Mention {
	var all []resolve.Mention
	f := a.factsOf(path)
	for at := range text.Words(a.Mapper(path).Content(), s.Name) {
		m := resolve.Mention{Path: path, Range: facts.Range{Start: int32(at), End: int32(at + len(s.Name))}, Verdict: resolve.Unexplained}
		answer := resolve.Answer{}
		if f != nil {
			answer = view.Resolver().Definition(path, at)
			if i, ok := f.UseAt(m.Range.Start); ok {
				m.IsUse, m.Flags = true, f.Uses[i].Flags
			}
		}
		switch {
		case path == s.Path && at == s.Span.Start && !s.isUse:
			m.Verdict = resolve.Declares
		case f == nil:
		case answer.Outcome == resolve.Resolved && !slices.ContainsFunc(answer.Targets, func(t resolve.Target) bool {
			return t.Kind == facts.Alias || !view.Has(t.Path) || t.Path == s.Path
		}):
			m.Verdict = resolve.Elsewhere
		case answer.Outcome != resolve.NoName:
		case facts.Within(f.Comments, m.Range.Start):
			m.Verdict = resolve.InComment
		case facts.Within(f.Strings, m.Range.Start):
			m.Verdict = resolve.InString
		}
		all = append(all, m)
	}
	return all
}
