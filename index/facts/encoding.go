package facts

// Stored facts are the Version, and then words and numbers as package codec writes them.
// A number is stored as its difference from a neighbour, and a field that is mostly zero only when a bit of
// a mask says that it is there. So most fields take one byte or none.

import (
	"errors"
	"fmt"

	"lspmux/internal/codec"
)

// Version changes whenever stored facts would be read or extracted differently:
// with the encoding, the extractor or a facts query.
const Version = 7

// ErrCorrupt is the cause when bytes are not facts of this Version.
var ErrCorrupt = errors.New("the stored facts are damaged or of another version")

// Encode returns the facts as compact bytes.
func (f *File) Encode() []byte {
	c := coder{Coder: codec.Writer(64+6*len(f.Uses)+12*len(f.Symbols), len(f.Symbols))}
	c.file(f)
	return c.AppendTo([]byte{Version})
}

// Decode returns the facts that Encode wrote. They share no memory with data.
func Decode(data []byte) (*File, error) {
	if len(data) == 0 || data[0] != Version {
		return nil, ErrCorrupt
	}
	c := coder{Coder: codec.Reader(data[1:])}
	f := &File{}
	c.file(f)
	if !c.ReadAll() {
		return nil, ErrCorrupt
	}
	if err := f.Check(); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	f.placeUses()
	return f, nil
}

// placeUses sets the Scope of each use, which is not stored, in one pass over both lists.
func (f *File) placeUses() {
	var scope int32
	next := int32(1)
	for i := range f.Uses {
		u := &f.Uses[i]
		for int(next) < len(f.Scopes) && f.Scopes[next].Start <= u.Start {
			scope = next
			next++
		}
		for scope > 0 && f.Scopes[scope].End <= u.Start {
			scope = f.Scopes[scope].Parent
		}
		u.Scope = scope
	}
}

// Check makes sure that following any index stays within the file.
func (f *File) Check() error {
	if len(f.Scopes) == 0 || f.Scopes[0].Parent != -1 {
		return errors.New("there is no file scope")
	}
	var err error
	within := func(what string, i int32, from, to int) {
		if int(i) < from || int(i) >= to {
			err = fmt.Errorf("%s %d is out of range", what, i)
		}
	}
	f.eachRef(func(r *Ref) { within("expression", int32(*r), -len(f.Exprs), len(f.Uses)+1) })
	for i := 1; i < len(f.Scopes); i++ {
		within("scope", f.Scopes[i].Parent, 0, i)
	}
	for i := range f.Symbols {
		within("scope", f.Symbols[i].Scope, 0, len(f.Scopes))
		within("scope", f.Symbols[i].Body, 0, len(f.Scopes))
		within("kind", int32(f.Symbols[i].Kind), 0, len(kindNames))
	}
	for i := range f.Exprs {
		switch x := &f.Exprs[i]; x.Op {
		case OpSelf, OpSelfType, OpSuper, OpRecord, OpFunction:
			within("scope", x.N, 0, len(f.Scopes))
		case OpSymbol:
			within("symbol", x.N, 0, len(f.Symbols))
		case OpModule:
			within("import", x.N, 0, len(f.Imports))
		case OpMap:
			within("length", int32(len(x.Items)), 2, 3)
		default:
			within("form", int32(x.Op), 0, int(opCount))
			within("position", x.N, 0, 1<<30)
		}
	}
	return err
}

// file describes the layout, for both directions.
func (c *coder) file(f *File) {
	c.Text(&f.Language)
	c.Text(&f.Package)
	c.Text(&f.GlobalKeyword)
	c.Text(&f.Constraint)
	for i := range codec.Length(&c.Coder, &f.Namespaces) {
		c.After(&f.Namespaces[i].Scope, 0)
		c.Text(&f.Namespaces[i].Name)
	}
	c.scopes(f)
	c.symbols(f)
	c.uses(f)
	c.exprs(f)
	c.imports(f)
	for i := range codec.Length(&c.Coder, &f.Narrowings) {
		c.Text(&f.Narrowings[i].Name)
		c.span(&f.Narrowings[i].Range, 0)
		c.ref(&f.Narrowings[i].Type)
	}
	for i := range codec.Length(&c.Coder, &f.TakenClasses) {
		c.span(&f.TakenClasses[i].Range, 0)
		c.span(&f.TakenClasses[i].Of, 0)
		c.Text(&f.TakenClasses[i].Variable)
	}
	c.ranges(&f.Comments)
	c.ranges(&f.Strings)
	c.ranges(&f.Inert)
	c.ranges(&f.Errors)
}

func (c *coder) ranges(ranges *[]Range) {
	var lastEnd int32
	for i := range codec.Length(&c.Coder, ranges) {
		c.span(&(*ranges)[i], lastEnd)
		lastEnd = (*ranges)[i].End
	}
}

// imports writes or reads the file's Imports.
func (c *coder) imports(f *File) {
	const isImplied mask = 1
	for i := range codec.Length(&c.Coder, &f.Imports) {
		imp := &f.Imports[i]
		c.Text(&imp.Specifier)
		c.span(&imp.Range, 0)
		m := c.mask(when(imp.Implied, isImplied))
		if c.Reading {
			imp.Implied = m.has(isImplied)
		}
		for i := range codec.Length(&c.Coder, &imp.Names) {
			c.Text(&imp.Names[i])
		}
	}
}

// scopes writes or reads the file's Scopes. A mask before each says which of its fields follow.
func (c *coder) scopes(f *File) {
	const (
		isNoBlock mask = 1 << iota
		hasParameters
		hasResult
		hasReturns
		hasSelf
		isVariadic
		hasLists
		hasOptional
	)
	var lastStart int32
	for i := range codec.Length(&c.Coder, &f.Scopes) {
		s := &f.Scopes[i]
		m := c.mask(when(s.Kind != BlockScope, isNoBlock) |
			when(len(s.Parameters) > 0, hasParameters) |
			when(s.Result != 0, hasResult) |
			when(s.Returns != 0, hasReturns) |
			when(s.Self != 0, hasSelf) |
			when(s.Variadic, isVariadic) |
			when(len(s.Bases)+len(s.Opens)+len(s.Reexports) > 0, hasLists) |
			when(s.Optional != 0, hasOptional))
		c.span(&s.Range, lastStart)
		lastStart = s.Start
		c.Near(&s.Parent, int32(i))
		if c.Reading {
			s.Kind = BlockScope
			s.Body = s.Start
			s.Variadic = m.has(isVariadic)
		}
		if m.has(isNoBlock) {
			codec.Small(&c.Coder, &s.Kind)
			c.After(&s.Body, s.Start)
		}
		if m.has(hasParameters) {
			c.refs(&s.Parameters)
		}
		if m.has(hasOptional) {
			codec.Small(&c.Coder, &s.Optional)
		}
		c.refIf(m.has(hasResult), &s.Result)
		c.refIf(m.has(hasReturns), &s.Returns)
		c.refIf(m.has(hasSelf), &s.Self)
		if m.has(hasLists) {
			c.refs(&s.Bases)
			c.refs(&s.Opens)
			c.refs(&s.Reexports)
		}
	}
}

// symbols writes or reads the file's Symbols. A mask before each says which of its fields follow. The others are zero,
// except for the scope, kind and flags, which are then those of the symbol before.
func (c *coder) symbols(f *File) {
	const (
		hasType mask = 1 << iota
		hasValue
		hasDeclaration
		hasHidden
		inOtherScope // than the symbol before
		ofOtherKind
		hasBody
		hasOwner
	)
	var last Symbol
	var spare []Declaration // they are allocated many at a time
	for i := range codec.Length(&c.Coder, &f.Symbols) {
		s := &f.Symbols[i]
		m := c.mask(when(s.Type != 0, hasType) |
			when(s.Value != 0, hasValue) |
			when(s.Declaration != nil, hasDeclaration) |
			when(s.Hidden != Range{}, hasHidden) |
			when(s.Scope != last.Scope, inOtherScope) |
			when(s.Kind != last.Kind || s.Flags != last.Flags, ofOtherKind) |
			when(s.Body != 0, hasBody) |
			when(s.Owner != 0, hasOwner))
		if c.Reading {
			s.Scope = last.Scope
			s.Kind = last.Kind
			s.Flags = last.Flags
		}
		c.Text(&s.Name)
		c.After(&s.Start, last.Start)
		c.refIf(m.has(hasType), &s.Type)
		c.refIf(m.has(hasValue), &s.Value)
		c.refIf(m.has(hasOwner), &s.Owner)
		if m.has(hasHidden) {
			c.Near(&s.Hidden.End, s.Start)
			c.After(&s.Hidden.Start, 0)
		}
		if m.has(inOtherScope) {
			c.Near(&s.Scope, last.Scope)
		}
		if m.has(ofOtherKind) {
			codec.Small(&c.Coder, &s.Kind)
			codec.Small(&c.Coder, &s.Flags)
		}
		if m.has(hasBody) {
			c.Near(&s.Body, s.Scope)
		}
		if m.has(hasDeclaration) {
			if c.Reading {
				if len(spare) == 0 {
					spare = make([]Declaration, min(len(f.Symbols)-i, 64))
				}
				s.Declaration = &spare[0]
				spare = spare[1:]
			}
			c.declaration(s.Declaration, s.Start)
		}
		last = *s
	}
}

// declaration writes or reads a symbol's entry in the outline. Its ranges are stored as distances from the name.
func (c *coder) declaration(d *Declaration, nameStart int32) {
	const (
		isExported  mask = 1 << iota
		ofOtherKind      // than the declaration before
		inOtherContainer
		hasLeadingText
		isForward
		isLocal
	)
	last := &c.lastDeclaration
	m := c.mask(when(d.Exported, isExported) |
		when(d.Kind != last.Kind, ofOtherKind) |
		when(d.Container != last.Container, inOtherContainer) |
		when(d.Full != d.Range, hasLeadingText) |
		when(d.Forward, isForward) |
		when(d.Local, isLocal))
	if c.Reading {
		d.Exported = m.has(isExported)
		d.Forward = m.has(isForward)
		d.Local = m.has(isLocal)
		d.Kind = last.Kind
		d.Container = last.Container
	}
	if m.has(ofOtherKind) {
		c.Text((*string)(&d.Kind))
	}
	if m.has(inOtherContainer) {
		c.Text(&d.Container)
	}
	c.Near(&d.Range.Start, nameStart)
	c.After(&d.Range.End, nameStart)
	if m.has(hasLeadingText) {
		c.Near(&d.Full.Start, d.Range.Start)
		c.After(&d.Full.End, d.Range.End)
	} else if c.Reading {
		d.Full = d.Range
	}
	*last = *d
}

// uses writes or reads the file's Uses, which are most of its facts. So the three commonest forms need only two bits,
// which share a number with the distance from the word before.
func (c *coder) uses(f *File) {
	const (
		plainName = iota
		typeName
		memberOfPrevious
		otherForm

		formBits = 2
	)
	var lastEnd int32
	for i := range codec.Length(&c.Coder, &f.Uses) {
		u := &f.Uses[i]
		previous := UseRef(i - 1)
		form := uint32(otherForm)
		switch {
		case u.TypeArguments != 0:
		case u.Flags == 0 && u.Of == 0:
			form = plainName
		case u.Flags == TypeName && u.Of == 0:
			form = typeName
		case u.Flags == Member && u.Of == previous:
			form = memberOfPrevious
		}
		head := c.Number(uint32(u.Start-lastEnd)<<formBits | form)
		form = head & (1<<formBits - 1)
		c.Text(&u.Name)
		if c.Reading {
			u.Start = lastEnd + int32(head)>>formBits
			switch form {
			case typeName:
				u.Flags = TypeName
			case memberOfPrevious:
				u.Flags = Member
				u.Of = previous
			}
		}
		if form == otherForm {
			c.useDetails(u, previous)
		}
		lastEnd = u.Range().End
	}
}

// useDetails writes or reads the fields of a use that has none of the common forms. Its receiver is mostly near, and so
// is stored as a distance from previous, the use before it.
func (c *coder) useDetails(u *Use, previous Ref) {
	packed := c.Number(uint32(u.Flags) | uint32(u.TypeArguments)<<useFlagBits)
	if c.Reading {
		u.Flags = UseFlags(packed & (1<<useFlagBits - 1))
		u.TypeArguments = uint8(packed >> useFlagBits)
	}
	if u.Flags&Member != 0 {
		c.lastUse = previous
		c.ref(&u.Of)
	}
	if u.Flags&Call != 0 {
		codec.Small(&c.Coder, &u.Arguments)
	}
	c.refIf(u.Flags&Typed != 0, &u.Given)
}

// exprs writes or reads the file's Exprs. N is stored as its distance from the last N of the same Op.
func (c *coder) exprs(f *File) {
	const (
		hasOf mask = 1 << iota
		hasItems

		opShift = iota // the Op shares the mask's number
	)
	var lastN [opCount]int32
	for i := range codec.Length(&c.Coder, &f.Exprs) {
		x := &f.Exprs[i]
		m := c.mask(mask(x.Op)<<opShift | when(x.Of != 0, hasOf) | when(len(x.Items) > 0, hasItems))
		if c.Reading {
			x.Op = Op(m >> opShift)
		}
		c.lastExpr = Ref(-i)
		c.refIf(m.has(hasOf), &x.Of)
		if m.has(hasItems) {
			c.refs(&x.Items)
		}
		switch x.Op {
		case OpLiteral, OpField, OpSlot:
			c.Text(&x.Name)
		case OpSelf, OpSelfType, OpSuper, OpSymbol, OpModule, OpRecord, OpFunction, OpList, OpNth, OpParameter:
			c.Near(&x.N, lastN[x.Op])
			lastN[x.Op] = x.N
		}
	}
}
