// Package facts reads from one syntax tree what the name resolver needs: scopes,
// the names bound in them, imports, uses, and the expressions that give types.
// The facts of a file depend on its text and language alone, so they can be kept
// under a hash of the text. The package reads no files and resolves no names.
package facts

import (
	"cmp"
	"slices"
	"sort"

	"lspmux/ast"
)

// File is the facts of one file. It is immutable. Offsets are in bytes.
type File struct {
	Language string
	// Package is the declared package or namespace, with dots between its parts.
	Package string
	// Constraint is the line that says on which platforms the file is built.
	Constraint string

	Scopes     []Scope  // by Start; the first is the file
	Symbols    []Symbol // by Start
	Uses       []Use    // by Start
	Exprs      []Expr
	Imports    []Import
	Narrowings []Narrowing
	// Comments and Strings are in order. A string may hold code, which has uses.
	Comments, Strings []Range
	// Inert holds words that name no symbol: module paths, labels, the package clause.
	Inert []Range
	// Errors is the text that the parser could not place, where it missed some, and
	// what a macro may read in its own way.
	Errors []Range
}

// Range is a range of bytes; End is exclusive.
type Range struct{ Start, End int32 }

// Holds reports whether the byte at offset is in the range.
func (r Range) Holds(offset int32) bool { return r.Start <= offset && offset < r.End }

// Within reports whether one of ranges, which are in order, holds offset.
func Within(ranges []Range, offset int32) bool {
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].End > offset })
	return i < len(ranges) && ranges[i].Start <= offset
}

// Span returns the range in the form that package ast uses.
func (r Range) Span() ast.Span { return ast.Span{Start: int(r.Start), End: int(r.End)} }

// ScopeKind says how a scope's names are found.
type ScopeKind uint8

// The kinds of scope. Those from RecordScope on hold members.
const (
	FileScope      ScopeKind = iota
	BlockScope               // its names end with it
	FunctionScope            // shares the object of the code around it
	UnboundScope             // a function whose object its caller chooses
	RecordScope              // a class, struct, enum or impl block
	InterfaceScope           // an interface or trait
	LiteralScope             // an object literal
	NamespaceScope           // a module or namespace within a file
)

// HasMembers reports whether the scope's names are reached through a receiver.
func (k ScopeKind) HasMembers() bool { return k >= RecordScope }

// IsFunction reports whether the scope has parameters and a result.
func (k ScopeKind) IsFunction() bool { return k == FunctionScope || k == UnboundScope }

// Scope is a region of the text in which names are bound.
type Scope struct {
	Range
	Kind   ScopeKind
	Parent int32 // -1 for the file
	// Body is where the header ends. Before it, few of the scope's names are visible.
	Body int32
	// Self is the type that the scope adds members to, when that is declared elsewhere.
	Self Ref
	// Result is a function's declared result type, and Returns what it returns.
	Result, Returns Ref
	// Parameters has the declared type of each parameter of a function, or field of a tuple struct.
	Parameters []Ref
	Variadic   bool  // the last parameter takes any number of arguments
	Bases      []Ref // extended, implemented or embedded types
	Opens      []Ref // modules and types whose names are all visible here
	Reexports  []Ref // modules whose names are all passed on, without being visible
}

// Kind says what a symbol stands for.
type Kind uint8

// The kinds of symbol.
const (
	Variable Kind = iota
	Parameter
	Field
	Constant
	Function
	Type
	TypeAlias
	TypeParameter
	Namespace
	Alias // an imported or re-exported name for Value
)

var kindNames = [...]string{"variable", "parameter", "field", "constant", "function", "type", "typealias",
	"typeparameter", "namespace", "alias"}

func (k Kind) String() string { return kindNames[k] }

// SymbolFlags qualify a Symbol.
type SymbolFlags uint16

// The flags of a Symbol.
const (
	Assigned   SymbolFlags = 1 << iota // bound by an assignment, which may not be the first
	Exported                           // other modules may import it
	ExportOnly                         // only other modules see it
	Unnamed                            // the text at Start is not its name
	Getter                             // a function that is read like a field
	Bodiless                           // a prototype, overload signature or abstract method
	Private                            // other files cannot name it
	Marked                             // a variable that is written with a Sigil
	Optional                           // a member that a value may lack
	Embedded                           // a field named after its type
)

// Symbol is a name bound in a scope: a declaration, a local or an import.
type Symbol struct {
	Name  string
	Kind  Kind
	Flags SymbolFlags
	Start int32 // of the name
	Scope int32 // where it is bound
	Body  int32 // the scope that it opens, or zero
	// Hidden is a part of Scope in which the name still means what it did before.
	Hidden Range
	// Type is its declared type and Value what it is first set to.
	Type, Value Ref
	// Owner is the type that it is a member of, when that is declared elsewhere.
	Owner Ref
	// Declaration is set for the symbols that a file's outline shows.
	Declaration *Declaration
}

// Declaration is what the index keeps of an outline entry. The signature and
// doc comment are read from the file when they are needed.
type Declaration struct {
	Kind  ast.Kind
	Range Range // without the comments and decorators that lead it
	Full  Range // with them
	// Exported, Forward and Local are as in the outline.
	Exported, Forward, Local bool
	// Container is the name path without its last part, or "".
	Container string
}

// NameRange returns where the symbol's name is written. It is empty when Unnamed.
func (s *Symbol) NameRange() Range {
	if s.Flags&Unnamed != 0 {
		return Range{s.Start, s.Start}
	}
	return Range{s.Start, s.Start + int32(len(s.Name))}
}

// UseFlags qualify a Use.
type UseFlags uint8

// The flags of a Use.
const (
	Member   UseFlags = 1 << iota // looked up in Of, not in the scopes
	Call                          // called or constructed
	TypeName                      // stands where only a type can
	Write                         // assigned to
	Key                           // names a field or parameter that a literal or call of type Of sets
	Sigil                         // marked as a variable, as by "$"
	Imported                      // part of an import or re-export
	Passed                        // names a function without calling it, as after Java's "::"
)

// Use is a word that refers to a symbol.
type Use struct {
	Name  string
	Start int32
	Scope int32
	Of    Ref // the receiver of a Member; zero when its form tells nothing
	Flags UseFlags
	// Arguments counts those of a Call, up to 255.
	Arguments uint8
}

// Range returns where the word is written.
func (u *Use) Range() Range { return Range{u.Start, u.Start + int32(len(u.Name))} }

// Import is one module that a file names.
type Import struct {
	// Specifier is as written, without quotes: "./a", "..pkg", "a.b.C", "crate::a::b", "<stdio.h>".
	Specifier string
	Range     Range
	// Names are those taken from the module, where the language lists them apart.
	Names []string
	// Implied is set when the file does not ask for the module: "a" in Python's "import a.b".
	Implied bool
}

// Narrowing says that within Range the variable Name has been tested to be of Type.
type Narrowing struct {
	Name  string
	Range Range
	Type  Ref
}

// ScopeAt returns the innermost scope that holds offset.
func (f *File) ScopeAt(offset int32) int32 {
	i := int32(max(sort.Search(len(f.Scopes), func(i int) bool { return f.Scopes[i].Start > offset })-1, 0))
	for i > 0 && f.Scopes[i].End <= offset {
		i = f.Scopes[i].Parent
	}
	return i
}

// IsLocal reports whether only the code around the symbol can name it.
func (f *File) IsLocal(s *Symbol) bool {
	kind := f.Scopes[s.Scope].Kind
	return s.Owner == 0 && (s.Kind == TypeParameter && kind != FileScope || kind != FileScope && !kind.HasMembers())
}

// Declared returns, once each, the names that the file declares and that other
// files could reach: top-level names and members, but not imports or locals.
func (f *File) Declared() []string {
	var names []string
	seen := map[string]bool{}
	for i := range f.Symbols {
		if s := &f.Symbols[i]; s.Kind != Alias && !f.IsLocal(s) && !seen[s.Name] {
			seen[s.Name] = true
			names = append(names, s.Name)
		}
	}
	return names
}

// NamePath returns the symbol's name after those of the declarations that hold it: "Cart/total".
func (s *Symbol) NamePath() string {
	if s.Declaration == nil || s.Declaration.Container == "" {
		return s.Name
	}
	return s.Declaration.Container + "/" + s.Name
}

// Enclosing returns the index of the innermost declared symbol whose text holds offset, or -1.
func (f *File) Enclosing(offset int32) int {
	found := -1
	for i := range f.Symbols {
		if d := f.Symbols[i].Declaration; d != nil && d.Full.Holds(offset) {
			found = i
		}
	}
	return found
}

// SymbolAt returns the index of the first symbol whose name starts at offset.
func (f *File) SymbolAt(offset int32) (int, bool) {
	return slices.BinarySearchFunc(f.Symbols, offset, func(s Symbol, at int32) int { return cmp.Compare(s.Start, at) })
}

// UseAt returns the index of the first use that starts at offset.
func (f *File) UseAt(offset int32) (int, bool) {
	return slices.BinarySearchFunc(f.Uses, offset, func(u Use, at int32) int { return cmp.Compare(u.Start, at) })
}
