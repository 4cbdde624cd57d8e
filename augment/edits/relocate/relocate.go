// Package relocate works out how a top-level declaration moves to another file. The steps are:
//
//  1. Find the text that moves: the declaration, what belongs to it, and the private helpers that it uses (cargo.go).
//  2. Give that text, in its new place, every name that it used in its old one (needs.go).
//  3. Lead each user to the new place. Where that cannot be done, the old file passes the name on (users.go).
//  4. List the strings and conventions that may depend on the old place (doubts.go).
//  5. Write the text and the imports, once the caller has cut out the old text (write.go).
//  6. Index the result, and look for import cycles and for uses that got lost (verify.go).
//
// What imports look like is up to each language's importing.Syntax.
package relocate

import (
	"path/filepath"
	"slices"

	"lspmux/ast"
	"lspmux/augment/edits/importing"
	"lspmux/augment/intel"
	"lspmux/augment/intel/decide"
	"lspmux/augment/intel/verdict"
	"lspmux/index/facts"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/workspace"
	"lspmux/workspace/edit"
)

// rules is a language's [relocating] table.
type rules struct {
	// Export is what is put before a declaration so that other files can import it. Without it, its name says that.
	Export string
	// Packages is set if the files of a folder share their names, and other folders write the package's name before each.
	Packages bool
	// TypeImports is set if a name that is only used as a type should be imported as one.
	TypeImports bool `toml:"type_imports"`
	// Reexports is set if a file passes a name on by a statement of its own. Otherwise it passes on all that it imports.
	Reexports bool
	// LiveImports is set if an imported name is looked up when it is used. Otherwise it must be there when it is imported.
	LiveImports bool `toml:"live_imports"`
	// Implicit has, by the kind of a node, the imported name that such code may use without writing it.
	Implicit map[string]string
	// Entries are the stems of the files that stand for their folder. What they offer, they go on offering.
	Entries []string
	// BoundToPlace is a regular expression for code whose meaning depends on the file in which it stands.
	BoundToPlace string `toml:"bound_to_place"`
	// Mock is one for code that replaces a whole module in a test. Its first group is the module's specifier.
	Mock string
}

var section = language.NewSection[rules]("relocating")

// mostListed is how many names or places a message gives.
const mostListed = 5

// Move is the moving of a declaration.
type Move struct {
	// Completeness is that of the search for its users.
	intel.Completeness
	// Files are those that change, by path.
	Files map[string]*File
	// Uncertain are the places on which the caller decides. Their changes refer to the text before the move.
	Uncertain []decide.Uncertain

	judge    *verdict.Judge
	files    importing.Files
	language string
	rules    *rules
	syntax   importing.Syntax
	from, to string
	// staysInPackage is set if the old file and the new one see the same names.
	staysInPackage bool

	items []*item
	// needed are the names that the moving text takes from the file around it.
	needed []string
	// passedOn names what the old file goes on offering and says why, or is "".
	passedOn string
	// imports holds those of each file that was looked at.
	imports map[string][]importing.Written
}

// File is what the move does to one file.
type File struct {
	// Cut are the declarations that leave it.
	Cut []*ast.Declaration
	// Replaced are the qualifiers that change, as `cart.` does in `cart.total`.
	Replaced []edit.Change
	// Kept are the names that it must go on binding even if it no longer uses them, as the moved text imports them from it.
	Kept []string

	rebound []rebinding
	added   []addition
}

// rebinding puts a new import, or none, in the place of each that equals the old one.
type rebinding struct {
	old  importing.Import
	with []importing.Import
}

// addition is an import that a file gains. target is the file of the workspace that it leads to, or "".
type addition struct {
	importing.Import
	target string
}

// GainsImports reports whether the file will have an import that it has not now.
func (f *File) GainsImports() bool { return len(f.added) > 0 }

// Start returns what a new file at to must start with. It refuses a file that cannot take code out of the one at from.
func Start(files importing.Files, from, to string) (string, error) {
	snap := files.Snapshot
	lang := files.Index.Language(from)
	syntax, found := language.Part[importing.Syntax](lang)
	switch toLanguage := snap.Language(to, nil); {
	case !found || !section.Has(lang) || language.Of(lang).AmongText:
		return "", refusal.New(refusal.Unsupported,
			"lspmux cannot move a declaration out of %s; use a batch of insertAfter and safeDelete", snap.Rel(from))
	case from == to:
		return "", refusal.Unchanged("it is in %s already", snap.Rel(to))
	case toLanguage != lang && (!language.SameFamily(lang, toLanguage) || language.Of(toLanguage).AmongText):
		return "", refusal.Usage("to is %s; give the path of a file that ends in %s", snap.Rel(to), filepath.Ext(from))
	case files.Index.Facts(from) == nil:
		return "", notIndexed(snap, from)
	}
	return syntax.Header(files, to, from)
}

func notIndexed(snap *workspace.Snapshot, path string) error {
	return refusal.New(refusal.Unsupported,
		"%s is not in the index, as it is ignored, too large, unreadable or not parsed in time; choose another file, or raise timeout",
		snap.Rel(path))
}

// Plan takes steps 1 to 4. The judge's snapshot must have the file at to.
func Plan(judge *verdict.Judge, snap *workspace.Snapshot, declaration verdict.Part, to string) (*Move, error) {
	m := &Move{
		Completeness: intel.Whole(intel.SourceSyntax),
		Files:        map[string]*File{},
		imports:      map[string][]importing.Written{},
		judge:        judge,
		files:        importing.Files{Snapshot: snap, Index: judge.Reader()},
		language:     judge.Reader().Language(declaration.Path),
		from:         declaration.Path,
		to:           to,
	}
	m.rules = section.Of(m.language)
	m.syntax, _ = language.Part[importing.Syntax](m.language) // Start has checked that
	for _, path := range []string{m.from, m.to} {
		if m.factsOf(path) == nil || m.treeOf(path) == nil {
			return nil, notIndexed(snap, path)
		}
	}
	m.staysInPackage = m.sharesNames(m.from, m.to)
	for _, step := range []func() error{func() error { return m.load(declaration) }, m.refuseBuiltins, m.supplyNeeds, m.mendUsers} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	m.findDoubts()
	return m, nil
}

// refuseBuiltins refuses to move a name that still means a built-in at some use. Its import would change that meaning.
func (m *Move) refuseBuiltins() error {
	for _, moving := range m.items {
		if tie, found := m.judge.TieToBuiltin(moving.symbol); found {
			return refusal.New(refusal.Unsupported, "%s", m.judge.FormatAbout(moving.symbol.Name, tie))
		}
	}
	return nil
}

// StaysInPackage reports whether the declaration keeps its package, so that the same code is loaded as before.
func (m *Move) StaysInPackage() bool { return m.staysInPackage }

func (m *Move) file(path string) *File {
	if m.Files[path] == nil {
		m.Files[path] = &File{}
	}
	return m.Files[path]
}

func (m *Move) factsOf(path string) *facts.File { return m.files.Index.Facts(path) }
func (m *Move) treeOf(path string) *ast.Tree    { return m.judge.File(path).Tree }
func (m *Move) resolver() *resolve.Resolver     { return m.files.Index.Resolver() }
func (m *Move) rel(path string) string          { return m.files.Snapshot.Rel(path) }

// sharesNames reports whether two files see each other's names without an import.
func (m *Move) sharesNames(a, b string) bool {
	if a == b || !m.rules.Packages || filepath.Dir(a) != filepath.Dir(b) {
		return a == b
	}
	return m.factsOf(a) != nil && m.factsOf(b) != nil && m.factsOf(a).Package == m.factsOf(b).Package
}

// leadsTo reports whether a specifier in the file at from names the module of the file at to.
func (m *Move) leadsTo(from, specifier, to string) bool {
	return slices.Contains(m.files.Index.Imports().Resolve(from, m.language, specifier).Files, to)
}

// topLevelNamed returns the symbols that bind a name at the top of a file.
func (m *Move) topLevelNamed(path, name string) []*facts.Symbol {
	file := m.factsOf(path)
	var symbols []*facts.Symbol
	for _, i := range file.Named(name) {
		if s := &file.Symbols[i]; s.Scope == 0 && s.Owner == 0 && s.Flags&facts.ExportOnly == 0 {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

func (m *Move) importsOf(path string) []importing.Written {
	if _, isKnown := m.imports[path]; !isKnown {
		m.imports[path] = m.syntax.Imports(m.treeOf(path))
	}
	return m.imports[path]
}

// isEntry reports whether a file stands for its folder.
func (m *Move) isEntry(path string) bool { return slices.Contains(m.rules.Entries, text.Stem(path)) }

// importAt returns the import whose entry holds an offset.
func (m *Move) importAt(path string, offset int) (importing.Written, bool) {
	for _, written := range m.importsOf(path) {
		if written.Entry.Span().Holds(offset) {
			return written, true
		}
	}
	return importing.Written{}, false
}
