package resolve

import (
	"strings"
	"unicode/utf8"

	"lspmux/internal/index/facts"
	"lspmux/internal/text"
)

// OpenCall is the call that an offset is in the arguments of.
type OpenCall struct {
	// Callees are the function's declarations, or a class's constructors.
	Callees []Target
	// Argument counts from zero.
	Argument int
}

// maxCallText bounds how far back the start of a call is looked for.
const maxCallText = 16 << 10

// CallAt returns the innermost call around offset. It goes by brackets and commas,
// so the call need not be finished.
func (r *Resolver) CallAt(path string, offset int) (OpenCall, bool) {
	callee, argument, ok := r.openCall(path, offset)
	if !ok {
		return OpenCall{}, false
	}
	call := OpenCall{r.Definition(path, int(callee)).Targets, argument}
	defer r.lock()()
	f := r.file(path)
	if use, ok := f.UseAt(callee); ok {
		if v := r.valueOf(r.resolve(f, int32(use))); v.shape == named && v.static {
			if constructors := r.constructors(v, wanted{}, f).symbols(); len(constructors) > 0 {
				call.Callees = targets(constructors, ByType)
			}
		}
	}
	return call, len(call.Callees) > 0
}

func (r *Resolver) openCall(path string, offset int) (callee int32, argument int, ok bool) {
	defer r.lock()()
	f := r.file(path)
	content, err := r.source.Text(path)
	if f == nil || err != nil {
		return 0, 0, false
	}
	depth := 0
	for at := min(offset, len(content)) - 1; at >= max(offset-maxCallText, 0); at-- {
		c := content[at]
		if !strings.ContainsRune("()[]{},", rune(c)) || facts.Within(f.Strings, int32(at)) || facts.Within(f.Comments, int32(at)) {
			continue
		}
		switch {
		case c == ')' || c == ']' || c == '}':
			depth++
		case c == ',':
			argument += points(1, depth == 0)
		case depth > 0:
			depth--
		default:
			last, _ := utf8.DecodeLastRune(content[:at])
			if w := f.wordAt(int32(at)); c == '(' && text.IsWord(last) && w.use >= 0 && int(w.End) == at {
				return w.Start, argument, true
			}
			argument = 0
		}
	}
	return 0, 0, false
}
