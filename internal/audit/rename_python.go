package audit

import (
	"maps"
	"slices"

	"lspmux/internal/edit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/servers"
)

// pyright renames a method without its overrides, and edits no file that its `include`
// leaves out, as the tests often are, although it answers about them. Python writes
// a name alike wherever it stands, so its renames can be joined and carried further.

// family is the renames of a member and of all that overriding ties to it.
type family struct {
	members []*inquiry
	edits   map[point]text.Edit
}

// pythonFamily returns the family of a rename, or nil if its edit does more than change names.
func (n *inquiry) pythonFamily(newName string) (*family, error) {
	f := &family{edits: map[point]text.Edit{}}
	if n.index.Language(n.subject.Path) != "python" || n.subject.Symbol.IsZero() || !f.join(n, newName) {
		return nil, nil
	}
	asked := map[point]bool{}
	for i := 0; i < len(f.members); i++ { //nolint:intrange // the loop adds members
		for _, l := range f.members[i].all {
			s, declares := n.symbolAt(l.Path, int(l.Range.Start))
			if l.Verdict != resolve.Related || !declares || asked[l.point()] || f.declares(l.point()) || n.Expired() {
				continue
			}
			asked[l.point()] = true
			other, err := n.inquire(Of(s), n.question)
			if err != nil {
				return nil, err
			}
			// What does not join stays among the mentions that are left behind.
			if other.replies[0].Err == nil {
				f.join(other, newName)
			}
		}
	}
	f.carryFurther(newName)
	f.carryIntoDoctests(newName)
	return f, nil
}

// join adds a rename, and reports whether all that it does is to put the new name for the old.
func (f *family) join(n *inquiry, newName string) bool {
	e, edits := n.joinedEdit(), map[point]text.Edit{}
	if slices.ContainsFunc(e.DocumentChanges, func(c edit.DocumentChange) bool { return c.Kind != "" }) {
		return false
	}
	for uri, list := range editsByURI(e) {
		path := n.PathOf(uri)
		for _, one := range list {
			m := n.Mapper(path)
			start := m.Offset(one.Range.Start)
			if one.NewText != newName || string(m.Content()[start:max(start, m.Offset(one.Range.End))]) != n.subject.Name {
				return false
			}
			edits[point{path, start}] = one
		}
	}
	maps.Copy(f.edits, edits)
	f.members = append(f.members, n)
	return true
}

// declares reports whether a point is where a member gets its name or its value.
func (f *family) declares(at point) bool {
	return slices.ContainsFunc(f.members, func(n *inquiry) bool {
		return slices.ContainsFunc(n.byPath[at.path], func(l *lead) bool {
			return l.point() == at && (l.Verdict == resolve.Declares || l.Verdict == resolve.Confirmed && l.Flags&facts.Write != 0)
		})
	})
}

// carryFurther renames the mentions that no edit has, where the server's definitions lead to members and to nothing else.
func (f *family) carryFurther(newName string) {
	first, seen := f.members[0], map[point]bool{}
	for _, n := range f.members {
		var points []point
		for _, l := range n.all {
			// A type may be written in quotes.
			quoted := l.Verdict == resolve.InString && !n.heard[l.Path] && n.subject.Symbol.Declaration != nil && n.subject.Symbol.Declaration.Container == ""
			if _, edited := f.edits[l.point()]; !edited && !seen[l.point()] && !l.Aliased && (l.Verdict >= resolve.Confirmed || quoted) {
				seen[l.point()], points = true, append(points, l.point())
			}
		}
		for i, reply := range n.askEach(methodDefinition, points) {
			at, found := points[i], wire.Locations(reply.Result)
			if reply.Err == nil && len(found) > 0 && !slices.ContainsFunc(found, func(location text.Location) bool {
				site := n.Landing(location, first.subject.Name)
				return !f.declares(point{site.Path, site.Span.Start})
			}) {
				f.edits[at] = text.Edit{Range: n.Mapper(at.path).Range(at.offset, at.offset+len(first.subject.Name)), NewText: newName}
			}
		}
	}
}

func (f *family) edit() *edit.WorkspaceEdit {
	e := &edit.WorkspaceEdit{Changes: map[string][]text.Edit{}}
	for _, at := range slices.SortedFunc(maps.Keys(f.edits), func(a, b point) int { return a.offset - b.offset }) {
		uri := servers.ServerURI(at.path)
		e.Changes[uri] = append(e.Changes[uri], f.edits[at])
	}
	return e
}
