package verdict

import (
	"slices"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
)

// Name identifies a declaration across edits of its file.
type Name struct {
	Path, NamePath string
	overload       string // a function's text, which tells it from others of its name
}

func (j *Judge) lastingName(s resolve.Symbol) Name {
	name := Name{Path: s.Path, NamePath: s.NamePath()}
	if s.Declaration.Kind.Callable() {
		name.overload = j.textOf(s)
	}
	return name
}

var testAttribute = lazy(`#\[[^\]]*\btest\b`)

// isTestCode reports whether a place is in a file of tests, or under an attribute by which Rust keeps them in any file.
func (j *Judge) isTestCode(path string, at int32) bool {
	f, content := j.view.Facts(path), j.Mapper(path).Content()
	return language.IsTestSupport(j.snap.Rel(path)) || f.Language == "rust" && slices.ContainsFunc(f.Symbols, func(s facts.Symbol) bool {
		return s.Declaration != nil && s.Declaration.Full.Holds(at) && int(s.Start) <= len(content) && testAttribute.in(string(content[s.Declaration.Full.Start:s.Start]))
	})
}

// UsedBy returns the declarations of the workspace that some text uses. For a test, those are only
// the ones among tests: what it tests is not there for its sake. Generated code is left out.
func (j *Judge) UsedBy(parts []Part) (names []Name) {
	for _, p := range parts {
		f := j.view.Facts(p.Path)
		if f == nil {
			continue
		}
		isTest := j.isTestCode(p.Path, int32(p.NameSpan.Start))
		for i, _ := f.UseAt(int32(p.Full.Start)); i < len(f.Uses) && int(f.Uses[i].Start) < p.Full.End; i++ {
			for _, t := range j.view.Resolver().Definition(p.Path, int(f.Uses[i].Start)).Targets {
				if t.Index < 0 || !j.view.Has(t.Path) || !isUnit(j.view.Facts(t.Path), t.Symbol) {
					continue
				}
				name := j.lastingName(t.Symbol)
				if !slices.Contains(names, name) && (!isTest || j.isTestCode(t.Path, t.Start)) && !language.IsDerived(j.snap.Rel(t.Path), j.Mapper(t.Path).Content()) {
					names = append(names, name)
				}
			}
		}
	}
	return names
}

// IfUnused judges a declaration, and returns nil if it has a use or is gone.
func (j *Judge) IfUnused(name Name) (*Finding, error) {
	f := j.view.Facts(name.Path)
	for i := 0; f != nil && i < len(f.Symbols); i++ {
		s := resolve.Symbol{Symbol: &f.Symbols[i], Path: name.Path, Index: i}
		if !isUnit(f, s) || s.NamePath() != name.NamePath || j.lastingName(s) != name {
			continue
		}
		p, ok := j.PartAt(s.Path, int(s.Start))
		// The index settles most, which spares the server. A type's methods may stand outside it, and go with it.
		if !ok || s.Kind != facts.Type && j.isUsed(s, func(path string, at int32) bool { return path != s.Path || !s.Declaration.Full.Holds(at) }) {
			return nil, nil
		}
		finding, err := j.Of(p)
		if err != nil || len(finding.Uses) > 0 {
			return nil, err
		}
		return finding, nil
	}
	return nil, nil
}

// isUsed reports whether the index confirms a use, other than an import, at a place that counts.
func (j *Judge) isUsed(s resolve.Symbol, counts func(path string, at int32) bool) bool {
	for _, path := range append([]string{s.Path}, j.view.Mentions(s.Name)...) {
		mentions, _ := j.view.Resolver().ReferencesIn(j.ctx, s, path) // an audit follows, and reports what cannot be read
		if slices.ContainsFunc(mentions, func(m resolve.Mention) bool {
			return m.Verdict == resolve.Confirmed && m.Flags&facts.Imported == 0 && counts(path, m.Range.Start)
		}) {
			return true
		}
	}
	return false
}
