package audit

import (
	"bytes"

	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
)

// example is a name on a line of a Python doctest, with the code on each side of it.
type example struct {
	*lead
	before, after []byte
}

func (e example) isAttribute() bool { return bytes.HasSuffix(e.before, []byte(".")) }

func (e example) isKeyword() bool {
	return bytes.HasPrefix(e.after, []byte("=")) && !bytes.HasPrefix(e.after, []byte("=="))
}

// isGlobal reports whether the name is looked up among the globals, which are those of the doctest's module.
func (e example) isGlobal() bool {
	return !e.isAttribute() && !e.isKeyword() && !bytes.ContainsAny(e.before, `"'#`) && !text.HasWord(e.before, "import")
}

// promptedCode returns what follows the prompt, if a line is a doctest's.
func promptedCode(m *text.Mapper, line int) (code []byte, ok bool) {
	for at := line; at >= 0; at-- {
		start, end := m.LineSpan(at)
		rest, begins := bytes.CutPrefix(bytes.TrimLeft(m.Content()[start:end], " \t\"'"), []byte(">>> "))
		rest, continues := bytes.CutPrefix(rest, []byte("... "))
		if at == line {
			code = rest
		}
		if begins || !continues {
			return code, begins
		}
	}
	return nil, false
}

// examples returns the mentions in doctests that could mean a Python subject. They are code that servers take for text.
func (n *inquiry) examples() (found []example) {
	if n.index.Language(n.subject.Path) != "python" || n.subject.Symbol.IsZero() {
		return nil
	}
	local, member := n.isLocal(n.subject), n.isMember()
	for _, l := range n.all {
		if l.answered || l.Verdict != resolve.InString && l.Verdict != resolve.InText {
			continue
		}
		m := n.Mapper(l.Path)
		line := m.LineOf(int(l.Range.Start))
		if code, ok := promptedCode(m, line); ok {
			_, end := m.LineSpan(line)
			e := example{l, m.Content()[end-len(code) : l.Range.Start], bytes.TrimLeft(m.Content()[l.Range.End:end], " ")}
			if e.isKeyword() || !local && (!member || e.isAttribute()) {
				found = append(found, e)
			}
		}
	}
	return found
}

func (n *inquiry) isMember() bool {
	d := n.subject.Symbol.Declaration
	return d == nil || d.Container != ""
}

// carryIntoDoctests renames a module's own name in that module's doctests, unless the new one is in use there.
func (f *family) carryIntoDoctests(newName string) {
	n := f.members[0]
	m := n.Mapper(n.subject.Path)
	if n.isLocal(n.subject) || n.isMember() || text.HasWord(m.Content(), newName) {
		return
	}
	for _, e := range n.examples() {
		if e.Path == n.subject.Path && e.isGlobal() {
			f.edits[e.point()] = text.Edit{Range: m.Range(int(e.Range.Start), int(e.Range.End)), NewText: newName}
		}
	}
}

// leftInDoctests returns, after leftBehind, the examples that the edit does not change.
func (n *inquiry) leftInDoctests() (sites []Site) {
	for _, e := range n.examples() {
		site := n.site(e.lead)
		site.Why = "it is in a doctest"
		sites = append(sites, site)
	}
	return sites
}
