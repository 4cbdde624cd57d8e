package relocate

// Step 6: the result is indexed and held against the code as it was.

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment/edits/importing"
	"lspmux/augment/intel/verdict"
	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// Cycle is a ring of imports that the move closes.
type Cycle struct {
	// Path is the file whose new import closes it, and Span that import's specifier.
	Path string
	Span ast.Span
	// Ring lists the files, as in "a.py → b.py → a.py".
	Ring string
	// Cause says what that import is for.
	Cause string
}

// CanVerify reports whether the index of the draft has read every file that the move changes, as FindCycle and CheckUses
// need. If not, it makes the move incomplete.
func (m *Move) CanVerify(after *verdict.Judge) bool {
	for _, path := range append([]string{m.from, m.to}, slices.Sorted(maps.Keys(m.Files))...) {
		if after.Reader().Facts(path) == nil {
			m.Incomplete("%s could not be parsed as it is after the move, so the move is unchecked; raise timeout", m.rel(path))
			return false
		}
	}
	return true
}

// FindCycle returns the first ring that a new import closes. Imports that do not load with their file count for nothing.
func (m *Move) FindCycle(after *verdict.Judge) (Cycle, bool) {
	search := &ringSearch{Move: m, after: after, dormant: map[[2]string]bool{}}
	// The new file is first: a later step of a batch is likeliest to take its import away, by moving what it needs.
	for _, path := range append([]string{m.to}, slices.Sorted(maps.Keys(m.Files))...) {
		for _, imported := range after.Reader().ImportsOf(path) {
			if !search.isNew(path, imported) || !search.loads(path, imported) {
				continue
			}
			if ring := search.wayBack(path, imported.Target.Files); ring != nil {
				names := []string{m.rel(path)}
				for _, step := range ring {
					names = append(names, m.rel(step))
				}
				return Cycle{Path: path, Span: imported.Range.Span(), Ring: strings.Join(names, " → "), Cause: m.causeOf(path, imported)}, true
			}
		}
	}
	return Cycle{}, false
}

func (m *Move) causeOf(path string, imported index.Import) string {
	cause := m.rel(path) + " would import " + cmp.Or(text.Few(imported.Names, mostListed, ", "), imported.Specifier)
	if m.passedOn != "" {
		cause += ", and " + m.rel(m.from) + " must go on offering " + m.passedOn
	}
	return cause
}

type ringSearch struct {
	*Move
	after *verdict.Judge
	// dormant holds the pairs of files of which the first is known to import the second without loading it.
	dormant map[[2]string]bool
}

// isNew reports whether an import of a file leads to a module that the file did not load before, or takes a further name
// from it that must be there while the file loads.
func (s *ringSearch) isNew(path string, imported index.Import) bool {
	if len(imported.Target.Files) == 0 || s.staysInPackage {
		return false
	}
	old := &ringSearch{Move: s.Move, after: s.judge}
	wasLoaded := false
	gained := slices.Clone(imported.Names)
	for _, before := range s.files.Index.ImportsOf(path) {
		if slices.Contains(before.Target.Files, imported.Target.Files[0]) && old.loads(path, before) {
			wasLoaded = true
			gained = slices.DeleteFunc(gained, func(name string) bool { return slices.Contains(before.Names, name) })
		}
	}
	if !wasLoaded || !s.rules.LiveImports {
		return !wasLoaded || len(gained) > 0
	}
	file := s.after.Reader().Facts(path)
	return slices.ContainsFunc(file.Uses, func(use facts.Use) bool {
		isValue := use.Flags&(facts.TypeName|facts.Imported|facts.Member) == 0
		return isValue && slices.Contains(gained, use.Name) && !runsLater(file, use.Start)
	})
}

// loads reports whether an import is run when its file is, and needs its module to be loaded by then.
func (s *ringSearch) loads(path string, imported index.Import) bool {
	if s.rules.Packages {
		return true
	}
	tree := s.after.File(path).Tree
	if imported.Implied || tree == nil || runsLater(s.after.Reader().Facts(path), imported.Range.Start) ||
		s.after.IsDormant(path, int(imported.Range.Start)) {
		return false
	}
	isInStatement := false
	for _, written := range s.syntax.Imports(tree) {
		if written.Statement.Span().Holds(int(imported.Range.Start)) {
			isInStatement = true
			if !written.OnlyType && !s.isErased(path, written) && !s.takesSubmodule(path, imported, written) {
				return true
			}
		}
	}
	return !isInStatement
}

// isErased reports whether a compiler drops an import, as its name is only used as a type.
func (s *ringSearch) isErased(path string, written importing.Written) bool {
	if !s.rules.TypeImports || written.Reexport || written.Name == "" {
		return false
	}
	return !slices.ContainsFunc(s.after.Reader().Facts(path).Uses, func(use facts.Use) bool {
		return use.Name == written.Local && use.Flags&(facts.TypeName|facts.Imported|facts.Member) == 0
	})
}

// takesSubmodule reports whether an entry takes a module out of the imported package, and so nothing that the package
// itself declares. The index lists the import of that module too.
func (s *ringSearch) takesSubmodule(path string, imported index.Import, written importing.Written) bool {
	return imported.Specifier == written.Specifier && isModule(s.after.Reader().Resolver().InModule(path, written.Specifier, written.Name))
}

// wayBack returns a chain of files that load each other, from one of starts to a file that shares its names with goal.
// Whether an import loads is costly to tell, so that is only asked along a chain that was found.
func (s *ringSearch) wayBack(goal string, starts []string) []string {
	for {
		chain := s.shortestChain(goal, starts)
		isSound := true
		for i := 1; i < len(chain) && isSound; i++ {
			isSound = slices.ContainsFunc(s.after.Reader().ImportsOf(chain[i-1]), func(imported index.Import) bool {
				return slices.Contains(imported.Target.Files, chain[i]) && s.loads(chain[i-1], imported)
			})
			s.dormant[[2]string{chain[i-1], chain[i]}] = !isSound
		}
		if isSound {
			return chain
		}
	}
}

func (s *ringSearch) shortestChain(goal string, starts []string) []string {
	cameFrom := map[string]string{}
	for _, start := range starts {
		cameFrom[start] = ""
	}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		if s.sharesNames(path, goal) {
			var chain []string
			for ; path != ""; path = cameFrom[path] {
				chain = append(chain, path)
			}
			slices.Reverse(chain)
			return chain
		}
		if s.hasUnknownImports(path) {
			s.Incomplete("%s could not be parsed, so the move may close a cycle of imports through it", s.rel(path))
		}
		for _, imported := range s.after.Reader().ImportsOf(path) {
			for _, next := range imported.Target.Files {
				if _, isSeen := cameFrom[next]; !isSeen && !s.dormant[[2]string{path, next}] {
					cameFrom[next] = path
					queue = append(queue, next)
				}
			}
		}
	}
	return nil
}

// hasUnknownImports is true of code that is too large to read, or for which there was no time.
func (s *ringSearch) hasUnknownImports(path string) bool {
	reader := s.after.Reader()
	lang := reader.Language(path)
	return language.IsCode(lang) && reader.Parses(lang) && reader.Facts(path) == nil
}

// CheckUses makes the move incomplete if a file has fewer sure uses of a moved declaration afterwards than it had.
func (m *Move) CheckUses(ctx context.Context, after *index.Reader) error {
	if m.staysInPackage {
		return nil
	}
	m.checkAddedImports(after)
	for _, it := range m.itemsWithUsers() {
		if err := m.checkUsesOf(ctx, it.symbol, after); err != nil {
			return err
		}
	}
	return nil
}

// checkAddedImports makes the move incomplete if a new import takes a name that the old or the new file does not bind.
func (m *Move) checkAddedImports(after *index.Reader) {
	for _, path := range slices.Sorted(maps.Keys(m.Files)) {
		for _, added := range m.Files[path].added {
			isChanged := added.target == m.from || added.target == m.to
			if !isChanged || added.Name == "" || added.Name == importing.All {
				continue
			}
			isBound := len(after.Facts(added.target).Named(added.Name)) > 0
			if !isBound && after.Resolver().InModule(path, added.Specifier, added.Name).Outcome != resolve.Resolved {
				m.Incomplete("%s would import %s, which %s does not offer", m.rel(path), added.Name, m.rel(added.target))
			}
		}
	}
}

func (m *Move) checkUsesOf(ctx context.Context, old resolve.Symbol, after *index.Reader) error {
	counts, err := countUses(ctx, m.resolver(), old, func(mention resolve.Mention) bool { return !m.moves(mention.Path, int(mention.Range.Start)) })
	if err != nil {
		return err
	}
	moved := after.Resolver().Lookup(m.to, 0, old.Name)
	if moved.Outcome != resolve.Resolved {
		m.Incomplete("%s is not found in %s after the move", old.Name, m.rel(m.to))
		return nil
	}
	countsAfter, err := countUses(ctx, after.Resolver(), moved.Targets[0].Symbol, func(resolve.Mention) bool { return true })
	var losers []string
	for _, path := range slices.Sorted(maps.Keys(counts)) {
		if countsAfter[path] < counts[path] {
			losers = append(losers, m.rel(path))
		}
	}
	if losers != nil {
		m.Incomplete("a use of %s would no longer find it, in %s", old.Name, text.Few(losers, mostListed, ", "))
	}
	return err
}

// countUses returns, by file, how many of a symbol's sure uses outside imports are wanted.
func countUses(ctx context.Context, resolver *resolve.Resolver, s resolve.Symbol, wanted func(resolve.Mention) bool) (map[string]int, error) {
	mentions, err := resolver.References(ctx, s)
	counts := map[string]int{}
	for _, mention := range mentions {
		if mention.IsUse && mention.Verdict == resolve.Confirmed && mention.Flags&facts.Imported == 0 && wanted(mention) {
			counts[mention.Path]++
		}
	}
	return counts, err
}
