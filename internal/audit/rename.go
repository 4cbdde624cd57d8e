package audit

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"lspmux/internal/edit"
	"lspmux/internal/index/resolve"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/servers"
)

const methodRename = "textDocument/rename"

// Renaming is a server's rename with its audit. Sites are the names that the edit
// changes, and Unexplained those that it leaves though they do or may mean the subject.
type Renaming struct {
	Report
	// Edit joins the edits of all the servers that were asked. Its versions are theirs, not a client's.
	Edit *edit.WorkspaceEdit
	// Subjects are the one that was asked about, and those whose own renames were joined to it.
	Subjects []Subject
}

func (a *Audit) renameQuestion(newName string) question {
	return question{
		ask: a.simple(methodRename, `,"newName":`+string(wire.JSON(newName))), places: a.edited, leads: a.mentions, edits: true,
		wants:  func(l *lead) bool { return !l.Aliased },
		anchor: (*inquiry).atMention,
	}
}

// Rename asks for the edit that renames a subject. It refuses when no server gives
// one. It looks in ignored files only if the audit's Ignored is set.
func (a *Audit) Rename(s Subject, newName string) (*Renaming, error) {
	n, err := a.inquire(s, a.renameQuestion(newName))
	if err != nil {
		return nil, err
	}
	own := n.replies[0]
	switch {
	case own.From == nil:
		return nil, refusal.New(refusal.Unsupported, "a rename takes a language server: %v", a.snap.Unserved(s.asked.path))
	case errors.Is(own.Err, servers.ErrUnsupported):
		return nil, refusal.New(refusal.Unsupported, "%s cannot rename; configure another server for this language", own.From.Spec().Name)
	case wire.IsServerError(own.Err):
		return nil, refusal.New(refusal.Invalid, "%s refuses the rename: %s", own.From.Spec().Name, wire.Cause(own.Err))
	case own.Err != nil:
		return nil, refusal.New(refusal.Incomplete, "%s gave no edit: %s", own.From.Spec().Name, wire.Cause(own.Err))
	case len(n.heard) == 0:
		return nil, refusal.New(refusal.NotFound, "%s answered with no edit for %s; check that the workspace declares it, and that the new name differs", own.From.Spec().Name, s.Name)
	}
	r := &Renaming{Report: Report{Alone: n.alone}, Edit: n.joinedEdit()}
	members := []*inquiry{n}
	if f, err := n.pythonFamily(newName); err != nil {
		return nil, err
	} else if f != nil {
		members, r.Edit = f.members, f.edit()
	}
	if place := a.garbled(r.Edit, s.Name, newName); place != "" {
		return nil, refusal.New(refusal.Invalid, "%s's edit would write %s into the middle of other text at %s; the server may count columns wrongly "+
			"after a character outside ASCII, so move the name to a line without one, or use another server", own.From.Spec().Name, newName, place)
	}
	r.Outcome = n.outcome()
	for _, member := range members {
		r.Subjects, r.Unexplained = append(r.Subjects, member.subject), append(r.Unexplained, member.leftBehind(r.Edit)...)
		r.Unexplained = append(r.Unexplained, member.leftInDoctests()...)
		for _, l := range member.all {
			switch {
			case l.answered:
				r.Sites = append(r.Sites, member.site(l))
			case l.Verdict == resolve.InString || l.Verdict == resolve.InText:
				r.Strings = append(r.Strings, member.site(l))
			}
		}
		r.Add(member.outcome())
	}
	a.settle(&r.Report, s.Name)
	return r, nil
}

// garbled returns the first line on which an edit joins the new name to a part of a word that is not the old name, or "".
// Touching a mention is all that the audit asks of an edit, and one that is a few columns off still does.
func (a *Audit) garbled(e *edit.WorkspaceEdit, old, newName string) string {
	byURI := editsByURI(e)
	for _, uri := range slices.Sorted(maps.Keys(byURI)) {
		m := a.Mapper(a.PathOf(uri))
		inWord := func(at int) bool {
			return at >= 0 && at < len(m.Content()) && m.Content()[at] < utf8.RuneSelf && text.IsWord(rune(m.Content()[at]))
		}
		for _, one := range byURI[uri] {
			start, end := m.Offset(one.Range.Start), m.Offset(one.Range.End)
			if one.NewText == newName && start <= end && string(m.Content()[start:end]) != old && (inWord(start-1) || inWord(end)) {
				return fmt.Sprintf("%s:%d", a.snap.Rel(a.PathOf(uri)), one.Range.Start.Line+1)
			}
		}
	}
	return ""
}

// editsByURI returns the text edits of a WorkspaceEdit.
func editsByURI(e *edit.WorkspaceEdit) map[string][]text.Edit {
	if len(e.DocumentChanges) == 0 {
		return e.Changes
	}
	byURI := map[string][]text.Edit{}
	for _, change := range e.DocumentChanges {
		for _, one := range change.Edits {
			if change.TextDocument != nil {
				byURI[change.TextDocument.URI] = append(byURI[change.TextDocument.URI], one.Edit)
			}
		}
	}
	return byURI
}

func decodeEdit(result json.RawMessage) *edit.WorkspaceEdit {
	var e edit.WorkspaceEdit
	if json.Unmarshal(result, &e) != nil {
		return &edit.WorkspaceEdit{}
	}
	return &e
}

// edited returns the places that an edit changes.
func (a *Audit) edited(result json.RawMessage) []text.Location {
	var places []text.Location
	for uri, edits := range editsByURI(decodeEdit(result)) {
		m := a.Mapper(a.PathOf(uri))
		for _, change := range changesOf(m, edits) {
			places = append(places, text.Location{URI: uri, Range: m.Range(change.Start, change.End)})
		}
	}
	return places
}

// changesOf returns a file's edits in bytes and in order. Some servers replace whole
// files, so an edit of several lines is cut down to what differs.
func changesOf(m *text.Mapper, edits []text.Edit) []udiff.Edit {
	var all []udiff.Edit
	for _, e := range edits {
		start := m.Offset(e.Range.Start)
		end := max(m.Offset(e.Range.End), start)
		if e.Range.Start.Line == e.Range.End.Line {
			all = append(all, udiff.Edit{Start: start, End: end, New: e.NewText})
			continue
		}
		for _, part := range udiff.Strings(string(m.Content()[start:end]), e.NewText) {
			all = append(all, udiff.Edit{Start: start + part.Start, End: start + part.End, New: part.New})
		}
	}
	udiff.SortEdits(all)
	return all
}

// joinedEdit returns the edit of the subject's server, with the files that only other answers change.
func (n *inquiry) joinedEdit() *edit.WorkspaceEdit {
	joined, changed := decodeEdit(n.replies[0].Result), map[string]bool{}
	for i, reply := range n.replies {
		byURI := editsByURI(decodeEdit(reply.Result))
		for _, uri := range slices.Sorted(maps.Keys(byURI)) {
			path := n.PathOf(uri)
			fresh := i > 0 && !changed[path]
			switch changed[path] = true; {
			case !fresh:
			case len(joined.DocumentChanges) == 0 && joined.Changes != nil:
				joined.Changes[uri] = byURI[uri]
			default:
				change := edit.DocumentChange{TextDocument: &edit.VersionedDocument{URI: uri}}
				for _, one := range byURI[uri] {
					change.Edits = append(change.Edits, edit.TextEdit{Edit: one})
				}
				// It goes before any operation that moves its file.
				joined.DocumentChanges = slices.Insert(joined.DocumentChanges, 0, change)
			}
		}
	}
	return joined
}

// leftBehind returns the mentions that an edit leaves alone and may thereby break.
// A server may keep the old name as an alias, as in `export { sum as total }`,
// so the index is asked what the others mean once the edit is made.
func (n *inquiry) leftBehind(e *edit.WorkspaceEdit) []Site {
	for _, l := range n.all {
		l.answered = false
	}
	n.take(n.edited(wire.JSON(e)))
	left := n.missing()
	if slices.ContainsFunc(left, func(l *lead) bool { return l.Verdict == resolve.Confirmed }) && !n.subject.Symbol.IsZero() {
		left = slices.DeleteFunc(left, n.stillResolves(e))
	}
	sites := make([]Site, len(left))
	for i, l := range left {
		if sites[i] = n.site(l); l.sure() {
			sites[i].Why = "the server's edit leaves it unchanged"
		}
	}
	return sites
}

// stillResolves returns the test of whether a mention leads to the renamed subject after an edit.
func (n *inquiry) stillResolves(e *edit.WorkspaceEdit) func(*lead) bool {
	never := func(*lead) bool { return false }
	overlay, changes := map[string][]byte{}, map[string][]udiff.Edit{}
	for uri, edits := range editsByURI(e) {
		path := n.PathOf(uri)
		changes[path] = changesOf(n.Mapper(path), edits)
		after, err := udiff.ApplyBytes(n.Mapper(path).Content(), changes[path])
		if err != nil {
			return never
		}
		overlay[path] = after
	}
	moved := func(at point) int {
		offset := at.offset
		for _, change := range changes[at.path] {
			if change.End <= at.offset && change.Start < at.offset {
				offset += len(change.New) - (change.End - change.Start)
			}
		}
		return offset
	}
	after, err := n.snap.With(overlay).Index(n.ctx, max(time.Until(n.deadline), time.Second))
	if err != nil {
		return never
	}
	renamed, ok := after.Resolver().SymbolAt(n.subject.Path, moved(point{n.subject.Path, n.subject.Span.Start}))
	return func(l *lead) bool {
		answer := after.Resolver().Definition(l.Path, moved(l.point()))
		return ok && l.Verdict == resolve.Confirmed && answer.Outcome == resolve.Resolved &&
			slices.ContainsFunc(answer.Targets, func(t resolve.Target) bool { return t.Is(renamed) })
	}
}
