package verdict

import (
	"fmt"
	"slices"

	"lspmux/ast"
	"lspmux/augment/intel"
	"lspmux/index/facts"
	"lspmux/index/resolve"
	"lspmux/internal/language"
)

// Builtins is the part of a language in which a file's top-level name means the built-in of that name, until
// a statement has bound it.
type Builtins interface {
	// FullName returns how to write the built-in of a name so that nothing hides it, or "" if there is none.
	FullName(name string) string
	// FirstUnbound is given all the bare mentions of such a name in its file, in order. It returns the first use that
	// may run before any of them has bound it.
	FirstUnbound(tree *ast.Tree, mentions []resolve.Mention) (use resolve.Mention, found bool)
}

// tieOfSubjectToBuiltin is TieToBuiltin for the symbol that a subject declares, if the index has it.
func (j *Judge) tieOfSubjectToBuiltin(subject intel.Subject) (Doubt, bool) {
	symbol, isIndexed := j.SymbolAt(subject.Start())
	if !isIndexed {
		return Doubt{}, false
	}
	return j.TieToBuiltin(symbol)
}

// TieToBuiltin returns a doubt if a symbol's name still means a built-in at one of its uses.
// An edit that changes every use would change that one too.
func (j *Judge) TieToBuiltin(symbol resolve.Symbol) (Doubt, bool) {
	if symbol.Scope != 0 {
		return Doubt{}, false
	}
	builtins, hasPart := language.Part[Builtins](j.reader.Language(symbol.Path))
	if !hasPart {
		return Doubt{}, false
	}
	fullName := builtins.FullName(symbol.Name)
	if fullName == "" || j.File(symbol.Path).Tree == nil {
		return Doubt{}, false
	}
	mentions, err := j.reader.Resolver().ReferencesIn(j.ctx, symbol, symbol.Path)
	if err != nil {
		clause := fmt.Sprintf("may still mean the built-in at one of its uses, which could not be checked: %v", err)
		return Doubt{Reason: Incomplete, Text: clause, lacksSubject: true}, true
	}
	mentions = slices.DeleteFunc(mentions, func(m resolve.Mention) bool {
		return !m.Verdict.IsSure() || m.Aliased || m.Flags&(facts.Member|facts.Key) != 0
	})
	use, found := builtins.FirstUnbound(j.File(symbol.Path).Tree, mentions)
	if !found {
		return Doubt{}, false
	}
	line := j.Mapper(symbol.Path).LineOf(int(use.Range.Start)) + 1
	clause := fmt.Sprintf("may still mean the built-in at %s:%d; first write %s there, or bind the name in every case before that",
		j.Rel(symbol.Path), line, fullName)
	return Doubt{Reason: Overrides, Text: clause, lacksSubject: true}, true
}
