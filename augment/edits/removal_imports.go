package edits

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"lspmux/ast"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
)

// The kinds of node, in all grammars, that make up an import.
var (
	importStatements = []string{"import_declaration", "import_statement", "import_from_statement", "use_declaration", "namespace_use_declaration", "import"}
	importLists      = []string{"import_spec_list", "import_clause", "named_imports", "use_list", "namespace_use_group"}
)

// imports cuts the imports that only the cut text uses.
func (r *removal) imports() {
	var dead []ast.Node
	for i := range r.facts.Symbols {
		alias := &r.facts.Symbols[i]
		entry := r.entryOf(alias)
		if !entry.IsZero() && !r.isCut(entry.Start()) && r.onlyCutUses(alias) && !r.passedOn(alias, entry) {
			dead = append(dead, entry)
		}
	}
	dead = append(dead, r.misnamed()...)
	var emptied func(n ast.Node) bool
	emptied = func(n ast.Node) bool {
		if slices.Contains(dead, n) {
			return true
		}
		entries := entriesOf(n)
		return len(entries) > 0 && !slices.ContainsFunc(entries, func(entry ast.Node) bool { return !emptied(entry) })
	}
	for _, kept := range r.keepLoaded(emptied) {
		dead = slices.DeleteFunc(dead, kept.Contains)
	}
	var cut func(n ast.Node)
	cut = func(n ast.Node) {
		if statement := slices.Contains(importStatements, n.Kind()); emptied(n) {
			r.cut(r.withAttributes(n), !statement && r.language != "go")
			return
		}
		for _, entry := range entriesOf(n) {
			cut(entry)
		}
	}
	var done []ast.Node
	for _, entry := range dead {
		if statement := statementAbove(entry); !slices.Contains(done, statement) {
			done = append(done, statement)
			cut(statement)
		}
	}
	if !r.cascades {
		r.noteOrphans()
	}
}

func statementAbove(n ast.Node) ast.Node {
	for !n.IsZero() && (!n.IsNamed() || !slices.Contains(importStatements, n.Kind())) {
		n = n.Parent()
	}
	return n
}

// entriesOf returns the parts of an import statement or list that each bind names.
func entriesOf(n ast.Node) (entries []ast.Node) {
	if n.Kind() == "scoped_use_list" {
		return []ast.Node{n.Field("list")}
	}
	if !slices.Contains(importStatements, n.Kind()) && !slices.Contains(importLists, n.Kind()) {
		return nil
	}
	for child := range n.NamedChildren() {
		if !child.IsExtra() && !slices.Contains([]string{"source", "module_name"}, child.FieldName()) && !kindHas(child, "attribute", "visibility", "namespace_name") {
			entries = append(entries, child)
		}
	}
	return entries
}

// entryOf returns the part of an import statement that binds a symbol, or no node.
func (r *removal) entryOf(alias *facts.Symbol) ast.Node {
	if alias.Kind != facts.Alias || alias.Flags&facts.ExportOnly != 0 {
		return ast.Node{}
	}
	name := r.Tree.Covering(int(alias.Start), int(alias.Start)+1)
	entry := statementAbove(name)
	if r.language == "kotlin" {
		return entry
	}
	for {
		entries := entriesOf(entry)
		i := slices.IndexFunc(entries, func(n ast.Node) bool { return n.Contains(name) })
		if i < 0 {
			if len(entries) > 0 { // Rust's `use a::{self}`
				return ast.Node{}
			}
			return entry
		}
		entry = entries[i]
	}
}

// withAttributes adds to an import the Rust attributes that would otherwise pass to the next item.
func (r *removal) withAttributes(n ast.Node) ast.Span {
	s := n.Span()
	for above := n.PrevNamed(); above.Kind() == "attribute_item"; above = above.PrevNamed() {
		s.Start = above.Start()
	}
	return s
}

var asTrait = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\bimpl(<.*>)?|\bdyn|\+|\b[A-Z]\w*:)\s*$`) })

// onlyCutUses reports whether the cut text uses an imported name, and no other does.
func (r *removal) onlyCutUses(alias *facts.Symbol) (used bool) {
	for at := range text.Words(r.Source, alias.Name) {
		i, isUse := r.facts.UseAt(int32(at))
		_, declares := r.facts.SymbolAt(int32(at))
		switch {
		case !statementAbove(r.Tree.Covering(at, at+1)).IsZero() && (r.language != "rust" || declares), facts.Within(r.facts.Inert, int32(at)):
		case r.isCut(at):
			// A trait also lends its methods to code that never names it.
			if used = used || isUse; r.language == "rust" && asTrait().Match(r.Source[lineStart(r.Source, at):at]) {
				return false
			}
		case isUse && !r.means(&r.facts.Uses[i]):
		case isUse:
			return false
		case declares:
		case facts.Within(r.facts.Comments, int32(at)):
			if r.language == "javascript" || r.language == "php" || strings.Contains(string(r.Source[lineStart(r.Source, at):at]), "# type:") {
				return false
			}
		case !facts.Within(r.facts.Strings, int32(at)) || r.language == "python": // where a string may be a type or an export
			return false
		}
	}
	jsx := slices.Contains([]string{"React", "h", "Fragment"}, alias.Name) && (r.language == "tsx" || r.language == "javascript")
	return used && (!jsx || !slices.ContainsFunc(slices.Collect(r.Tree.Root().Preorder()), func(n ast.Node) bool { return kindHas(n, "jsx") && !r.isCut(n.Start()) }))
}

// means reports whether a use may mean the import of its name.
func (r *removal) means(use *facts.Use) bool {
	if use.Flags&facts.Member != 0 && use.Flags&facts.Key == 0 {
		return false
	}
	if r.language == "go" && !strings.HasPrefix(string(r.Source[use.Range().End:]), ".") {
		return false
	}
	answer := r.resolver.Definition(r.Path, int(use.Start))
	return answer.Outcome != resolve.Resolved || len(answer.Targets) == 0 || slices.ContainsFunc(answer.Targets, func(t resolve.Target) bool {
		return t.Path != r.Path || t.Index < 0 || t.Kind == facts.Alias || !r.facts.IsLocal(t.Symbol.Symbol)
	})
}

// passedOn reports whether other files may take an imported name from this one.
func (r *removal) passedOn(alias *facts.Symbol, entry ast.Node) bool {
	view, _ := r.judge.View() // it is open
	switch r.language {
	case "rust":
		if statementAbove(entry).FirstChild().Kind() == "visibility_modifier" {
			return true
		}
		return slices.ContainsFunc(view.Graph().Importers(r.Path), func(path string) bool {
			return text.HasWord(r.judge.Mapper(path).Content(), alias.Name) && strings.Contains(string(r.judge.Mapper(path).Content()), "super::")
		})
	case "python":
		stem := strings.TrimSuffix(filepath.Base(r.Path), filepath.Ext(r.Path))
		if stem == "__init__" || stem == "conftest" || strings.Contains(entry.Text(), alias.Name+" as "+alias.Name) {
			return true
		}
		through := regexp.MustCompile(`\b` + regexp.QuoteMeta(stem) + `(\.|["']?,\s*["']|\s+import\s+(\([^)]*|[^\n]*)\b)` + regexp.QuoteMeta(alias.Name) + `\b|\b` + regexp.QuoteMeta(stem) + `\s+(import\s+\*|as\s)`)
		return slices.ContainsFunc(view.Mentions(alias.Name), func(path string) bool { return path != r.Path && through.Match(r.judge.Mapper(path).Content()) })
	}
	return false
}

// misnamed returns the Go import whose package is not named as its path suggests, if
// the cut text has the last use of such a name.
func (r *removal) misnamed() []ast.Node {
	if r.language != "go" {
		return nil
	}
	imported, kept, gone := map[string]*facts.Symbol{}, map[string]bool{}, map[string]bool{}
	for i := range r.facts.Symbols {
		if s := &r.facts.Symbols[i]; s.Kind == facts.Alias {
			imported[s.Name] = s
		}
	}
	unexplained := func(use *facts.Use) bool {
		return imported[use.Name] == nil && r.means(use) && r.resolver.Definition(r.Path, int(use.Start)).Outcome != resolve.Resolved
	}
	used := map[string]bool{}
	for i := range r.facts.Uses {
		use := &r.facts.Uses[i]
		if used[use.Name] = used[use.Name] || r.means(use); r.isCut(int(use.Start)) {
			gone[use.Name] = gone[use.Name] || unexplained(use)
		} else {
			kept[use.Name] = kept[use.Name] || unexplained(use)
		}
	}
	var entries []ast.Node
	for name, alias := range imported {
		for lost, is := range gone {
			if entry := r.entryOf(alias); is && !kept[lost] && !used[name] && strings.Contains(strings.ReplaceAll(entry.Text(), "-", ""), lost) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// noteOrphans names the file's private declarations that only the cut text uses.
func (r *removal) noteOrphans() {
	var orphans []string
	for _, d := range r.Declarations {
		if d.Exported || d.Local || d.Parent >= 0 || r.isCut(d.NameSpan.Start) {
			continue
		}
		cut, kept := false, false
		for at := range text.Words(r.Source, d.Name) {
			if _, isUse := r.facts.UseAt(int32(at)); isUse && (at < d.Full.Start || at >= d.Full.End) {
				cut, kept = cut || r.isCut(at), kept || !r.isCut(at)
			}
		}
		if cut && !kept {
			orphans = append(orphans, d.NamePath)
		}
	}
	if orphans != nil {
		r.outcome.Note("nothing else in %s uses %s, which may be unused now", r.snap.Rel(r.Path), text.Few(orphans, 5, ", "))
	}
}
