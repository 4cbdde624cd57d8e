package audit

import (
	"regexp"
	"strings"
	"sync"

	"lspmux/ast"
	"lspmux/internal/index"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
)

// implicitCalls is how a family of languages runs a function without its name.
type implicitCalls struct {
	// special matches the names of operators, conversions and their like, and marked the text before such a name.
	special, marked *regexp.Regexp
	// own matches a call that makes an object of the class around it, and super one of the superclass's constructor.
	own, super *regexp.Regexp
	// taken matches code that takes a class from a value, which is its last group. It holds one of takenBy.
	// A group named kept is a variable that gets the class, and counts only if it is called.
	taken   *regexp.Regexp
	takenBy []string
}

var implicitByFamily = sync.OnceValue(func() map[string]implicitCalls {
	re := regexp.MustCompile
	return map[string]implicitCalls{
		"python": {
			special: re(`^__\w+__$`), own: re(`\b(?:cls|type\(self\)|self\.__class__)\(`),
			taken: re(`\btype\(((?:[^()]|\([^()]*\))+)\)\(|([\w)\]]+)\.__(?:class|subclasses)__\(|` +
				`(?P<kept>\w+) *= *(?:type\(((?:[^(),]|\([^()]*\))+)\)|([\w.()\[\]]+)\.__class__)(?m: *#|\r?$)`),
			takenBy: []string{"type", "__class__", "__subclasses__"},
		},
		"typescript": {
			special: re(`^(toString|valueOf|toJSON|then|\[.*)$`),
			own:     re(`\bnew\s+\(?this\b(?:\.constructor\b|\s*\()`), super: re(`\bsuper\s*\(`),
			taken: re(`\bnew\s+\(*([\w$.]+)(?:\s+as\s+\w+\))?\.constructor\b`), takenBy: []string{"constructor"},
		},
		"ruby": {
			special: re(`^(\W.*|to_(s|str|a|ary|h|hash|proc|int)|each|call|hash|eql\?|coerce|method_missing|respond_to_missing\?|const_missing|included|extended|prepended|inherited|deconstruct\w*|initialize_\w+)$`),
			own:     re(`(?:\bself\.(?:class\.)?|[\s(=])new\b`), super: re(`\bsuper\b`),
			taken: re(`([\w)\]]+)\.class\.new\b`), takenBy: []string{"new"},
		},
		"php":    {special: re(`^(__\w+|offset(Get|Set|Exists|Unset)|getIterator|jsonSerialize)$`), own: re(`\bnew\s+(?:static|self)\b`)},
		"java":   {special: re(`^(toString|equals|hashCode|iterator|close|finalize)$`)},
		"kotlin": {special: re(`^(toString|equals|hashCode|compareTo|iterator)$`), marked: re(`\boperator\b`)},
		"c":      {special: re(`^(~|operator\b|(begin|end)$)`)},
		"rust": {special: re(`^((add|sub|mul|div|rem|bit(and|or|xor)|sh[lr])(_assign)?|neg|not|(index|deref)(_mut)?|drop|eq|ne|partial_cmp|[lg][te]|` +
			`fmt|(try_)?from|from_str|into_iter|next|into_future|poll)$`)},
	}
})

// isSpecial reports whether the language calls a function without naming it, as it does __add__ or a destructor.
// The calls of a constructor are those of its class.
func (a *Audit) isSpecial(view *index.View, s resolve.Symbol) bool {
	if s.IsZero() || s.Kind != facts.Function || s.Declaration == nil || isConstructor(s.Symbol) {
		return false
	}
	lang := view.Language(s.Path)
	rules := implicitByFamily()[language.Family(lang)]
	switch f := view.Facts(s.Path); {
	case rules.marked != nil && rules.marked.MatchString(a.textOf(s.Path, ast.Span{Start: int(s.Declaration.Range.Start), End: int(s.Start)})):
		return true
	case rules.special == nil || !rules.special.MatchString(s.Name) || lang == "c":
		return false
	case lang == "rust": // only through a trait
		return len(f.Scopes[s.Scope].Bases) > 0
	}
	return s.Declaration.Container != "" || lang == "python" || strings.HasPrefix(s.Name, "operator")
}

func isConstructor(s *facts.Symbol) bool {
	return s.Declaration != nil && s.Declaration.Kind == ast.KindConstructor
}
