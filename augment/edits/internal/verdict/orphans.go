package verdict

import (
	"slices"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
)

// Name identifies a declaration across edits of its file.
type Name struct{ Path, NamePath string }

// UsedBy returns the declarations of the workspace that some text uses. For a test, those are only
// the ones among tests: what it tests is not there for its sake. Generated code is left out.
func (j *Judge) UsedBy(parts []Part) (names []Name) {
	for _, p := range parts {
		f, isTest := j.view.Facts(p.Path), language.IsTestSupport(j.snap.Rel(p.Path))
		if f == nil {
			continue
		}
		for i, _ := f.UseAt(int32(p.Full.Start)); i < len(f.Uses) && int(f.Uses[i].Start) < p.Full.End; i++ {
			for _, t := range j.view.Resolver().Definition(p.Path, int(f.Uses[i].Start)).Targets {
				if t.Index < 0 || !j.view.Has(t.Path) || !isUnit(j.view.Facts(t.Path), t.Symbol) {
					continue
				}
				name, rel := Name{t.Path, t.NamePath()}, j.snap.Rel(t.Path)
				if !slices.Contains(names, name) && (!isTest || language.IsTestSupport(rel)) && !language.IsDerived(rel, j.Mapper(t.Path).Content()) {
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
		if !isUnit(f, s) || s.NamePath() != name.NamePath {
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
