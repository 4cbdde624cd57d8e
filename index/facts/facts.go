// Package facts reads from one syntax tree what the name resolver needs. It reads no files and resolves no names.
//
// The facts of a file are four lists that refer to each other by index. This Python
//
//	def total(cart: Cart):
//	    return cart.first().price
//
// gives
//
//	Scopes   0: the file    1: a function, inside 0
//	Symbols  total, bound in scope 0, opens scope 1    cart, bound in scope 1, whose Type is the use Cart
//	Uses     Cart    cart    first, a member of the use cart    price, a member of the Expr below
//	Exprs    a call of the use first
//
// A Symbol is a name where it is bound, and a Use is a name that refers to some symbol. A Ref points at a use or at
// an Expr, and so says where a type or a value comes from without saying what it is. Package resolve works that out.
//
// A language says what its nodes mean in its facts.scm (captures.go), and Extract turns that into facts (extract.go).
// They depend on the file's text and language alone, so the index keeps them under a hash of the text (encoding.go).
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
	// Where namespaces are blocks, it is that of the first declaration.
	Package string
	// Namespaces names the scopes that are such blocks. See NamespaceOf.
	Namespaces []NamedScope
	// GlobalKeyword is the word that makes one of the file's imports count in its whole project, or "".
	// The names that those imports bind are Exported, and their wildcards are the Reexports of the file's scope.
	GlobalKeyword string
	// Constraint is the line that says on which platforms the file is built.
	Constraint string

	Scopes       []Scope  // by Start; the first is the file
	Symbols      []Symbol // by Start
	Uses         []Use    // by Start
	Exprs        []Expr
	Imports      []Import
	Narrowings   []Narrowing
	TakenClasses []TakenClass
	// Comments and Strings are in order. A string may hold code, which has uses.
	Comments, Strings []Range
	// Inert holds words that name no symbol: module paths, labels, the package clause.
	Inert []Range
	// Errors holds syntax errors, and the input of macros, which may read it in their own way.
	Errors []Range

	lookups lookups
}

// NamedScope is a scope with the full, dotted name of the namespace that it adds to.
type NamedScope struct {
	Scope int32
	Name  string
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
	Optional   uint8 // how many parameters are marked as having a default
	Bases      []Ref // extended, implemented or embedded types
	Opens      []Ref // modules and types whose names are all visible here
	Reexports  []Ref // modules whose names are all passed on, without being visible
}

// Kind says what a symbol stands for.
type Kind uint8

// The kinds of symbol. Only the methods of Kind rely on their order.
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

// kindNames are the words for KIND in a capture @bind.KIND.
var kindNames = [...]string{
	"variable", "parameter", "field", "constant", "function", "type", "typealias", "typeparameter", "namespace", "alias",
}

func (k Kind) String() string { return kindNames[k] }

// IsVariable reports whether k is a variable or a parameter.
func (k Kind) IsVariable() bool { return k <= Parameter }

// IsValue reports whether k is a variable, a parameter, a field or a constant.
func (k Kind) IsValue() bool { return k <= Constant }

// IsValueOrFunction reports whether k is a value or a function: the opposite of IsTypeLike.
func (k Kind) IsValueOrFunction() bool { return k <= Function }

// IsTypeLike reports whether a name of kind k can be part of a type, as both names are in "var b shapes.Box".
// That is so for a type, a type alias, a type parameter, a namespace and an imported name.
func (k Kind) IsTypeLike() bool { return k >= Type }

// SymbolFlags qualify a Symbol.
type SymbolFlags uint16

// The flags of a Symbol.
const (
	Assigned    SymbolFlags = 1 << iota // bound by an assignment, which may not be the first
	Exported                            // other modules may import it
	ExportOnly                          // only other modules see it
	Unnamed                             // the text at Start is not its name
	Getter                              // a function that is read like a field
	Bodiless                            // a prototype, overload signature or abstract method
	Private                             // other files cannot name it
	Marked                              // a variable that is written with a Sigil
	Optional                            // a member that a value may lack
	Embedded                            // a field named after its type
	Partial                             // one of several declarations, in any files, that together are one type or method
	Extension                           // a function that can be called as a method of its first argument
	Constructor                         // a function that has its class's name, and that only a call can mean
	Explicit                            // a member that no use can name, as it is reached only through an interface or by the language
	Static                              // a member that is reached through its type, and not through a value
)

// DefaultExport is the name of what a module exports without a name, as in "export default".
const DefaultExport = "default"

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

// IsConstructor reports whether the symbol is what makes the values of its class.
func (s *Symbol) IsConstructor() bool {
	return s.Declaration != nil && s.Declaration.Kind == ast.KindConstructor
}

// OutlineEntry returns as much of a symbol's entry in the outline as the index keeps. The symbol must have a Declaration.
func (s *Symbol) OutlineEntry() ast.Declaration {
	return ast.Declaration{
		Name:     s.Name,
		NamePath: s.NamePath(),
		Kind:     s.Declaration.Kind,
		Parent:   -1,
		NameSpan: s.NameRange().Span(),
		Span:     s.Declaration.Range.Span(),
		Full:     s.Declaration.Full.Span(),
		Exported: s.Declaration.Exported,
		Forward:  s.Declaration.Forward,
		Local:    s.Declaration.Local,
	}
}

// UseFlags qualify a Use.
type UseFlags uint16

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
	Suffixed                      // may lack the end of the declared name, as the attribute [Fact] does of FactAttribute
	Typed                         // a Call whose arguments are kept in Given

	useFlagBits = iota
)

// Use is a word that refers to a symbol.
type Use struct {
	Name  string
	Start int32
	Scope int32
	Of    Ref // the receiver of a Member; zero when its form tells nothing
	// Given is an OpTuple of the arguments that a Typed call passes by position, or zero.
	Given Ref
	Flags UseFlags
	// Arguments counts those of a Call, up to 255.
	Arguments uint8
	// TypeArguments counts those that follow the name: 2 in Map<K, V>.
	TypeArguments uint8
}

// Range returns where the word is written.
func (u *Use) Range() Range { return Range{u.Start, u.Start + int32(len(u.Name))} }

// Ref names an expression of the same file: a use when positive, an Expr when
// negative. Zero means that nothing is known.
type Ref int32

// UseRef returns the Ref of File.Uses[i].
func UseRef(i int) Ref { return Ref(i + 1) }

// Use returns the index in File.Uses, if r is a use.
func (r Ref) Use() (int, bool) { return int(r) - 1, r > 0 }

// Expr returns the index in File.Exprs, if r is one.
func (r Ref) Expr() (int, bool) { return int(-r) - 1, r < 0 }

// Op is the form of an Expr. Types and values share these forms.
type Op uint8

// The forms, with the fields of Expr that each uses.
const (
	OpLiteral   Op = iota // a value of a built-in type, which is Name if that is set
	OpNothing             // nil, None, null: adds nothing to a choice
	OpSelf                // the object that the code in scope N belongs to
	OpSelfType            // the type of that object
	OpSuper               // the supertypes of that object
	OpSymbol              // Symbols[N]
	OpModule              // what Imports[N] names
	OpRecord              // the struct, class or object whose members are in scope N
	OpFunction            // the function whose parameters are in scope N
	OpField               // the member Name of Of, where the text has no such word
	OpCall                // the result of calling Of; Items are the first arguments
	OpInstance            // a value of type Of
	OpIndex               // Of[Items]: an element, or a type with arguments
	OpList                // a sequence of Of; when N is 1, a wrapper such as a channel
	OpMap                 // a mapping from Items[0] to Items[1]
	OpTuple               // Items, by position
	OpEither              // one of Items
	OpBoth                // all of Items
	OpNth                 // position N of the tuple Of
	OpEach                // what iterating over Of yields
	OpEntry               // the key and value that iterating over Of yields
	OpParameter           // the type of parameter N of the function Of
	OpSlot                // what belongs under the key Name in a literal or call of type Of
	OpContent             // what the wrapper Of holds: Some(x), x?
	OpReference           // Of, as an argument or a parameter that is passed by reference
	opCount
)

// Expr is an expression other than a name. Only those are kept that give the
// type of a symbol or of a receiver.
type Expr struct {
	Op    Op
	Of    Ref
	N     int32
	Items []Ref
	Name  string
}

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

// ImportOf returns the import that binds a symbol.
func (f *File) ImportOf(symbol Symbol) (_ Import, found bool) {
	for ref := symbol.Value; symbol.Kind == Alias && ref != 0; {
		if n, isUse := ref.Use(); isUse {
			ref = f.Uses[n].Of
			continue
		}
		n, _ := ref.Expr()
		if f.Exprs[n].Op == OpModule {
			return f.Imports[f.Exprs[n].N], true
		}
		ref = f.Exprs[n].Of
	}
	return Import{}, false
}

// Narrowing says that within Range the variable Name has been tested to be of Type.
type Narrowing struct {
	Name  string
	Range Range
	Type  Ref
}

// TakenClass is code that gets at a class without its name and calls it, as `type(x)()` does.
type TakenClass struct {
	Range Range
	// Of is the value whose class it takes.
	Of Range
	// Variable is set if it only keeps the class in a variable, which may be called later.
	Variable string
}

// ScopeAt returns the innermost scope that holds offset.
func (f *File) ScopeAt(offset int32) int32 {
	firstAfter := sort.Search(len(f.Scopes), func(i int) bool { return f.Scopes[i].Start > offset })
	scope := int32(max(firstAfter-1, 0))
	for scope > 0 && f.Scopes[scope].End <= offset {
		scope = f.Scopes[scope].Parent
	}
	return scope
}

// NamespaceOf returns the package or namespace that a scope declares its names in, if it has one of its own.
// The file's scope always has: that of its package clause, or else the root, which is "".
func (f *File) NamespaceOf(scope int32) (name string, found bool) {
	if scope == 0 && len(f.Namespaces) == 0 {
		return f.Package, true
	}
	for _, namespace := range f.Namespaces {
		if namespace.Scope == scope {
			return namespace.Name, true
		}
	}
	return "", scope == 0
}

// NamespaceAround returns the innermost package or namespace that holds a scope.
func (f *File) NamespaceAround(scope int32) string {
	for {
		if name, found := f.NamespaceOf(scope); found {
			return name
		}
		scope = f.Scopes[scope].Parent
	}
}

// IsLocal reports whether only the code around the symbol can name it.
func (f *File) IsLocal(s *Symbol) bool {
	kind := f.Scopes[s.Scope].Kind
	if s.Owner != 0 || kind == FileScope {
		return false
	}
	return s.Kind == TypeParameter || !kind.HasMembers()
}

// Declared returns, once each, the names that the file declares and that other
// files could reach: top-level names and members, but not imports or locals.
// GlobalKeyword is among them, so that the files which have one can be looked up.
func (f *File) Declared() []string {
	var names []string
	seen := map[string]bool{}
	for i := range f.Symbols {
		if s := &f.Symbols[i]; s.Kind != Alias && !f.IsLocal(s) && !seen[s.Name] {
			seen[s.Name] = true
			names = append(names, s.Name)
		}
	}
	if f.GlobalKeyword != "" {
		names = append(names, f.GlobalKeyword)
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

// eachRef calls visit with every Ref of the file.
func (f *File) eachRef(visit func(*Ref)) {
	visitAll := func(refs []Ref) {
		for i := range refs {
			visit(&refs[i])
		}
	}
	for i := range f.Scopes {
		s := &f.Scopes[i]
		visit(&s.Self)
		visit(&s.Result)
		visit(&s.Returns)
		visitAll(s.Parameters)
		visitAll(s.Bases)
		visitAll(s.Opens)
		visitAll(s.Reexports)
	}
	for i := range f.Symbols {
		visit(&f.Symbols[i].Type)
		visit(&f.Symbols[i].Value)
		visit(&f.Symbols[i].Owner)
	}
	for i := range f.Uses {
		visit(&f.Uses[i].Of)
		visit(&f.Uses[i].Given)
	}
	for i := range f.Exprs {
		visit(&f.Exprs[i].Of)
		visitAll(f.Exprs[i].Items)
	}
	for i := range f.Narrowings {
		visit(&f.Narrowings[i].Type)
	}
}
