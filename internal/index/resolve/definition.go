package resolve

import (
	"sort"
	"strings"

	"lspmux/internal/index/facts"
)

// Outcome says how far a name could be resolved.
type Outcome uint8

// The outcomes.
const (
	NoName   Outcome = iota // nothing is named at that place
	Resolved                // to a declaration in the repository
	External                // to something outside it
	Unknown                 // any targets match by name only
)

// Answer is what a name refers to.
type Answer struct {
	Outcome Outcome
	Name    string
	Word    facts.Range
	// Targets are best first. Of an External name, the target is its import, if it has one.
	Targets []Target
}

// Target is a symbol with the evidence for it.
type Target struct {
	Symbol
	Evidence Evidence
}

func targets(symbols []symbol, evidence Evidence) []Target {
	var all []Target
	for _, s := range publics(symbols) {
		all = append(all, Target{s, evidence})
	}
	return all
}

// word is what stands at a place: a use, a symbol, or both. An absent one is -1.
type word struct {
	use, symbol int32
	facts.Range
}

// wordAt returns the name that holds offset or ends there.
func (f *file) wordAt(offset int32) word {
	w := word{use: -1, symbol: -1}
	if i := sort.Search(len(f.Uses), func(i int) bool { return f.Uses[i].Start > offset }) - 1; i >= 0 && offset <= f.Uses[i].Range().End {
		i, _ = f.UseAt(f.Uses[i].Start)
		w.use, w.Range = int32(i), f.Uses[i].Range()
	}
	if i := sort.Search(len(f.Symbols), func(i int) bool { return f.Symbols[i].Start > offset }) - 1; i >= 0 {
		if name := f.Symbols[i].NameRange(); offset <= name.End && (w.use < 0 || name.Start >= w.Start) {
			if i, _ = f.SymbolAt(name.Start); name.Start != w.Start {
				w.use = -1
			}
			w.symbol, w.Range = int32(i), name
		}
	}
	return w
}

// meaningAt resolves the name at a place, be it a use, a declaration or a module's path.
func (r *Resolver) meaningAt(f *file, offset int32) (word, string, *found) {
	w := f.wordAt(offset)
	if w.use >= 0 {
		if result := r.resolve(f, w.use); w.symbol < 0 || len(result.hits) > 0 || isAlias(symbol{f, w.symbol}) || f.Symbols[w.symbol].Flags&facts.Embedded != 0 {
			return w, f.Uses[w.use].Name, result
		}
	}
	if w.symbol >= 0 && f.Symbols[w.symbol].Flags&facts.Unnamed == 0 {
		s := symbol{f, w.symbol}
		if isAlias(s) {
			return w, s.facts().Name, r.settle(wanted{}, ByImport, []symbol{s})
		}
		twins := r.twins(s)
		if s.is(facts.Assigned) {
			twins = rank(twins, func(s symbol) int { return -int(s.facts().Start) })
		}
		return w, s.facts().Name, foundAs(ByScope, twins)
	}
	for i, imp := range f.Imports {
		if imp.Range.Holds(offset) && facts.Within(f.Inert, offset) {
			v := r.importValue(f, int32(i))
			if at := int(offset - imp.Range.Start); f.rules.Submodules && at < len(imp.Specifier) && imp.Specifier[at] != '.' {
				// Each part of a dotted name is a module of its own.
				rest, _, _ := strings.Cut(imp.Specifier[at:], ".")
				v = r.module(f, imp.Specifier[:at]+rest)
			}
			if f.rules.Folders && len(v.files) > 0 && r.file(v.files[0]) != nil {
				return word{-1, -1, imp.Range}, imp.Specifier, foundAs(ByImport, []symbol{{r.file(v.files[0]), -1}})
			}
			return word{-1, -1, imp.Range}, imp.Specifier, r.foundModule(v)
		}
	}
	return w, "", nil
}

// Definition returns what the name at offset refers to, through any imports.
func (r *Resolver) Definition(path string, offset int) Answer {
	return r.answer(path, offset, r.definition)
}

// answer resolves the name at offset, and lets fill say what it leads to.
func (r *Resolver) answer(path string, offset int, fill func(*Answer, *file, word, *found)) Answer {
	defer r.lock()()
	f := r.file(path)
	if f == nil {
		return Answer{}
	}
	w, name, result := r.meaningAt(f, int32(offset))
	if result == nil {
		return Answer{}
	}
	answer := Answer{Outcome: Unknown, Name: name, Word: w.Range}
	fill(&answer, f, w, result)
	return answer
}

func (r *Resolver) definition(answer *Answer, f *file, w word, result *found) {
	var imported []Target
	if result.via.f != nil {
		imported = targets([]symbol{result.via}, ByScope)
	}
	switch {
	case len(result.hits) > 0:
		symbols := result.symbols()
		if w.use >= 0 && f.rules.Overloads {
			symbols = append(r.constructed(f, w.use).symbols(), symbols...)
		}
		if first := symbols[0]; first.i >= 0 && first.kind() == facts.Namespace && first.facts().Value != 0 {
			symbols = append(r.foundModule(r.symbolValue(first)).symbols(), symbols...) // the file of "mod a;"
		}
		if own := (symbol{f, w.symbol}); w.symbol >= 0 && own.home().Kind == facts.LiteralScope {
			symbols = append(symbols, own)
		}
		answer.Outcome, answer.Targets = Resolved, targets(symbols, result.evidence)
	case result.value != nil && len(result.value.files) > 0:
		answer.Outcome, answer.Targets = Resolved, imported
	case result.external && (!result.unsure || imported != nil):
		answer.Outcome, answer.Targets = External, imported
	case w.use >= 0:
		answer.Targets = append(targets(r.namesakes(f, w.use), ByName), imported...)
		if result.external && len(answer.Targets) == 0 {
			answer.Outcome = External
		}
	}
}

// constructed finds the constructor that a use of a class calls.
func (r *Resolver) constructed(f *file, use int32) *found {
	if u := &f.Uses[use]; u.Flags&facts.Call != 0 {
		if v := r.valueOf(r.resolve(f, use)); v.shape == named && v.static {
			return r.constructors(v, wantedBy(u), f)
		}
	}
	return notFound
}

// TypeDefinition returns the declared types of the name at offset: of a
// collection those of its elements, and of a function that of its result.
func (r *Resolver) TypeDefinition(path string, offset int) Answer {
	return r.answer(path, offset, r.typeDefinition)
}

func (r *Resolver) typeDefinition(answer *Answer, f *file, w word, result *found) {
	v := r.valueOf(result)
	if w.use >= 0 && w.symbol < 0 {
		v = r.eval(f, facts.UseRef(int(w.use)))
	} else if w.symbol >= 0 {
		v = r.symbolValue(symbol{f, w.symbol})
	}
	var types []symbol
	var collect func(v *value, depth int)
	collect = func(v *value, depth int) {
		switch {
		case depth == 0:
		case v.shape == named || v.shape == parameter:
			types = append(types, v.symbols...)
		case v.shape == function:
			collect(r.result(v, nil), depth-1)
		case v.shape == outside && !v.guess:
			answer.Outcome = External
		default:
			for _, arg := range v.args {
				collect(arg, depth-1)
			}
		}
	}
	if collect(v, maxNesting); len(types) > 0 {
		answer.Outcome, answer.Targets = Resolved, targets(types, ByType)
	}
}
