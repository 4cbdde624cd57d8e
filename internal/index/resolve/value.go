package resolve

import "slices"

// shape is what sort of thing a value is.
type shape uint8

const (
	unknown   shape = iota
	nothing         // nil, None
	outside         // a type, value or package that the repository does not declare
	module          // files; or a package of that path
	named           // the declared type symbols
	record          // the members in scope of file
	function        // the function with scope of file
	parameter       // the type parameter symbols[0]
	list            // of args[0]
	wrapper         // around args[0]
	mapping         // from args[0] to args[1]
	tuple
	either
	both
	method   // the built-in method name of the collection args[0]
	callback // a function that is given args
)

// value is what an expression evaluates to, as far as finding members needs. It is immutable.
type value struct {
	shape shape
	// static is set for a type itself, rather than a value of that type.
	static bool
	// self is set for the object that a method runs on, whose type depends on the call.
	self bool
	// guess is set when the code may well give something else.
	guess bool

	symbols []symbol // several when builds or files each declare a part
	file    *file    // of a module, the file that imports it
	scope   int32
	name    string // of something outside, its last word
	path    string // of something outside, its qualified name; of a module, its specifier
	files   []string
	args    []*value
	env     *env
}

var (
	unknownValue = &value{}
	literalValue = &value{shape: outside}
	// foreignValue comes out of code that the index does not hold, and so may be anything.
	foreignValue = &value{shape: outside, guess: true}
)

func (v *value) with(change func(*value)) *value {
	changed := *v
	change(&changed)
	return &changed
}

func (v *value) guessed(guess bool) *value {
	if !guess || v.guess || v.shape == unknown {
		return v
	}
	return v.with(func(v *value) { v.guess = true })
}

func (v *value) arg(i int) *value {
	if i < len(v.args) {
		return v.args[i].guessed(v.guess)
	}
	return unknownValue
}

// opener returns the symbol that declares a function value.
func (v *value) opener() (symbol, bool) {
	if v.shape != function {
		return symbol{}, false
	}
	return v.file.opener(v.scope)
}

func compound(s shape, args ...*value) *value { return &value{shape: s, args: args} }

func mapped(values []*value, change func(*value) *value) []*value {
	changed := make([]*value, len(values))
	for i, v := range values {
		changed[i] = change(v)
	}
	return changed
}

// instance returns a value of the type v.
func instance(v *value) *value {
	switch {
	case v.static:
		return v.with(func(v *value) { v.static = false })
	case v.shape >= list && v.shape <= both && slices.ContainsFunc(v.args, holdsStatic):
		return v.with(func(v *value) { v.args = mapped(v.args, instance) })
	}
	return v
}

func holdsStatic(v *value) bool {
	return v.static || v.shape >= list && v.shape <= both && slices.ContainsFunc(v.args, holdsStatic)
}

func static(v *value) *value { return v.with(func(v *value) { v.static = true }) }

// maxChoices bounds a choice; one with more is a guess.
const maxChoices = 64

// oneOf returns the choice among values. An unknown one makes the rest a guess.
func oneOf(values ...*value) *value {
	var choices []*value
	guess := false
	for _, v := range values {
		flat := []*value{v}
		if guess = guess || v.guess && v.shape == either; v.shape == either {
			flat = v.args
		}
		for _, v := range flat {
			if v.shape == unknown || len(choices) == maxChoices {
				guess = true
			} else if v.shape != nothing && !slices.ContainsFunc(choices, v.equal) {
				choices = append(choices, v)
			}
		}
	}
	switch {
	case len(choices) == 1:
		return choices[0].guessed(guess)
	case len(choices) > 1:
		return compound(either, choices...).guessed(guess)
	case guess || len(values) == 0:
		return unknownValue
	}
	return values[0]
}

func (v *value) equal(other *value) bool {
	return v == other || v.shape == other.shape && v.static == other.static && v.guess == other.guess && v.file == other.file &&
		v.scope == other.scope && v.name == other.name && v.path == other.path && v.env == other.env &&
		slices.Equal(v.symbols, other.symbols) && slices.EqualFunc(v.args, other.args, (*value).equal)
}

// sameType reports whether two values are of one declared type or record.
func sameType(a, b *value) bool {
	if a.shape == record && b.shape == record {
		return a.file == b.file && a.scope == b.scope
	}
	return a.shape == named && b.shape == named && (slices.Contains(a.symbols, b.symbols[0]) || slices.Contains(b.symbols, a.symbols[0]))
}
