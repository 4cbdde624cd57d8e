package audit

import (
	"bytes"
	"regexp"
	"slices"
	"sync"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
)

// example is a name in a Python doctest, with its statement up to it and the rest of its line.
type example struct {
	*lead
	before, after []byte
}

func (e example) isAttribute() bool { return bytes.HasSuffix(e.before, []byte(".")) }

func (e example) isDefinition() bool { return bytes.HasSuffix(e.before, []byte("def ")) }

func (e example) isImported() bool { return text.HasWord(e.before, "import") }

func (e example) isKeyword() bool {
	return bytes.HasPrefix(e.after, []byte("=")) && !bytes.HasPrefix(e.after, []byte("==")) &&
		bytes.Count(e.before, []byte("(")) > bytes.Count(e.before, []byte(")"))
}

// isGlobal reports whether the name is plainly looked up among the globals, which are those of the doctest's module.
func (e example) isGlobal() bool {
	return !e.isAttribute() && !e.isKeyword() && !e.isDefinition() && !bytes.ContainsAny(e.before, `"'#`)
}

// prompt matches the start of a doctest's line, which may also open its docstring.
var prompt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(?:\w{0,2}["']+\s*)?(>>>|\.\.\.) `) })

// statementUpTo returns the code ahead of an offset, without its prompts, if the offset is in a doctest.
func statementUpTo(m *text.Mapper, offset int) (code []byte, ok bool) {
	for line := m.LineOf(offset); line >= 0; line-- {
		start, end := m.LineSpan(line)
		written := m.Content()[start:min(end, offset)]
		found := prompt().FindSubmatch(written)
		if found == nil {
			break
		}
		if code = slices.Concat([]byte("\n"), written[len(found[0]):], code); string(found[1]) == ">>>" {
			return code, true
		}
	}
	return nil, false
}

// examples returns the mentions in doctests that could mean a Python subject. They are code that servers take for text.
func (n *inquiry) examples() (found []example) {
	if n.index.Language(n.subject.Path) != "python" || n.subject.Symbol.IsZero() {
		return nil
	}
	for _, l := range n.all {
		if l.answered || l.Verdict != resolve.InString && l.Verdict != resolve.InText {
			continue
		}
		m := n.Mapper(l.Path)
		if before, ok := statementUpTo(m, int(l.Range.Start)); ok {
			if e := (example{l, before, bytes.TrimLeft(m.Content()[l.Range.End:], " ")}); n.couldMean(e) {
				found = append(found, e)
			}
		}
	}
	return found
}

func (n *inquiry) couldMean(e example) bool {
	switch {
	case n.isLocal(n.subject):
		return n.subject.Symbol.Kind == facts.Parameter && e.isKeyword()
	case n.isMember():
		return e.isAttribute() || e.isKeyword() || e.isDefinition()
	}
	return !e.isKeyword()
}

func (n *inquiry) isMember() bool {
	d := n.subject.Symbol.Declaration
	return d == nil || d.Container != ""
}

// carryIntoDoctests renames a module's own name in that module's doctests, unless
// one of them gives the name a meaning of its own, or the new name is in use there.
func (f *family) carryIntoDoctests(newName string) {
	n := f.members[0]
	m := n.Mapper(n.subject.Path)
	own := slices.DeleteFunc(n.examples(), func(e example) bool { return e.Path != n.subject.Path })
	if n.isLocal(n.subject) || n.isMember() || text.HasWord(m.Content(), newName) ||
		slices.ContainsFunc(own, func(e example) bool { return e.isImported() || e.isDefinition() }) {
		return
	}
	for _, e := range own {
		if e.isGlobal() {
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
