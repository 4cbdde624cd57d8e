package ast

import "slices"

// Kind says what sort of thing a declaration is.
type Kind string

// The kinds of declarations.
const (
	KindModule      Kind = "module"
	KindNamespace   Kind = "namespace"
	KindClass       Kind = "class"
	KindStruct      Kind = "struct"
	KindInterface   Kind = "interface"
	KindEnum        Kind = "enum"
	KindType        Kind = "type"
	KindFunction    Kind = "function"
	KindMethod      Kind = "method"
	KindConstructor Kind = "constructor"
	KindMacro       Kind = "macro"
	KindField       Kind = "field"
	KindProperty    Kind = "property"
	KindEnumMember  Kind = "enumMember"
	KindVariable    Kind = "variable"
	KindConstant    Kind = "constant"
	// KindImpl is a block that adds members to a type, and declares no name itself.
	KindImpl Kind = "impl"

	KindHeading Kind = "heading"
	KindElement Kind = "element"
	KindObject  Kind = "object"
	KindArray   Kind = "array"
	KindKey     Kind = "key"
)

type kindNumber struct {
	kind Kind
	lsp  int
}

// kindNumbers also has the kinds that only queries name.
var kindNumbers = [...]kindNumber{
	{KindModule, 2}, {KindNamespace, 3}, {KindClass, 5}, {KindStruct, 23}, {KindInterface, 11}, {KindEnum, 10},
	{KindType, 5}, {KindFunction, 12}, {KindMethod, 6}, {KindConstructor, 9}, {KindMacro, 14}, {KindField, 8},
	{KindProperty, 7}, {KindEnumMember, 22}, {KindVariable, 13}, {KindConstant, 14}, {KindImpl, 19},
	{KindHeading, 15}, {KindElement, 8}, {"label", 20}, {KindObject, 19}, {KindArray, 18}, {KindKey, 20},
	{"table", 23}, {"view", 23}, {"index", 20}, {"trigger", 24},
}

// DeclarationKinds returns every Kind.
func DeclarationKinds() []Kind {
	kinds := make([]Kind, len(kindNumbers))
	for i, row := range kindNumbers {
		kinds[i] = row.kind
	}
	return kinds
}

// SymbolKind returns the number of the nearest LSP SymbolKind, or 0 if k is no Kind.
func (k Kind) SymbolKind() int {
	if i := slices.IndexFunc(kindNumbers[:], func(row kindNumber) bool { return row.kind == k }); i >= 0 {
		return kindNumbers[i].lsp
	}
	return 0
}

// Callable reports whether k is a function, method or constructor.
func (k Kind) Callable() bool { return k == KindFunction || k == KindMethod || k == KindConstructor }

// IsType reports whether k declares a type.
func (k Kind) IsType() bool {
	return k == KindClass || k == KindStruct || k == KindInterface || k == KindEnum || k == KindType
}

// IsValue reports whether k names a stored value.
func (k Kind) IsValue() bool {
	return k == KindVariable || k == KindConstant || k == KindField || k == KindProperty || k == KindEnumMember
}
