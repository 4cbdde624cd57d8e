package settings

// An element of a list of hooks is one hook, which has a command, or a group, which has a list of them named "hooks".
// Of lspmux's hook only the call of lspmux is set. So a timeout, a matcher or a wrapper of the user's stays.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// hookPlace is where a hook stands.
type hookPlace struct {
	element int // its index, or that of its group
	inGroup int // its index there, or -1
	command *hujson.Value
}

func elementsOf(value *hujson.Value) []hujson.Value {
	if value == nil {
		return nil
	}
	if list, isList := value.Value.(*hujson.Array); isList {
		return list.Elements
	}
	return nil
}

// hooksIn returns every hook of a list.
func hooksIn(list *hujson.Value) (hooks []hookPlace) {
	for n, element := range elementsOf(list) {
		hooks = append(hooks, hookPlace{n, -1, element.Find("/command")})
		for m, hook := range elementsOf(element.Find("/hooks")) {
			hooks = append(hooks, hookPlace{n, m, hook.Find("/command")})
		}
	}
	return slices.DeleteFunc(hooks, func(h hookPlace) bool { return h.command == nil })
}

func (h hookPlace) line() string {
	line, _ := plain(h.command).(string)
	return line
}

// isExtended reports whether the user has joined other commands to the hook's.
func (h hookPlace) isExtended() bool {
	quotesAndRedirections := regexp.MustCompile(quotedText + `|>&|&>`)
	return strings.ContainsAny(quotesAndRedirections.ReplaceAllString(h.line(), ""), "&|;")
}

// Patterns for the words of a shell's line.
const (
	quotedText = `'[^']*'|"[^"]*"`
	shellWord  = `(?:\\.|` + quotedText + `|[^\s'"&|;<>()])+`
	// No flag or path starts with a digit, as the redirection 2> does.
	shellArgument = `(?:` + quotedText + `|[^\s'"&|;<>()\d])(?:` + shellWord + `)?`
)

// hookCall matches a program, the word hook, a client and any flags.
const hookCall = `(` + shellWord + `) hook ([a-z-]+)(?: +` + shellArgument + `)*`

// ownCall returns the words of a line that run lspmux's hook as the wanted line does, from any folder and with any
// flags, or "". What the user has put around them, such as a variable or `timeout 20`, is not among them.
func ownCall(line, wantedLine string) string {
	wanted := regexp.MustCompile(hookCall).FindStringSubmatch(wantedLine)
	for _, call := range regexp.MustCompile(hookCall).FindAllStringSubmatch(line, -1) {
		program, client := call[1], call[2]
		fileName := program[strings.LastIndexAny(program, `/\`)+1:]
		if client == wanted[2] && (program == wanted[1] || strings.Contains(fileName, ownName)) {
			return call[0]
		}
	}
	return ""
}

// ownHookIn finds the hook of a list that runs lspmux as the wanted list's does.
func ownHookIn(list, wanted *hujson.Value) (_ hookPlace, found bool) {
	for _, hook := range hooksIn(list) {
		if ownCall(hook.line(), hooksIn(wanted)[0].line()) != "" {
			return hook, true
		}
	}
	return hookPlace{}, false
}

func (o overlay) mergeHook(pointer string, wanted *hujson.Value) {
	hook, found := ownHookIn(o.at(pointer), wanted)
	if !found {
		element := elementsOf(wanted)[0]
		o.insertFirst(o.at(pointer), element.StartOffset, element.EndOffset)
		return
	}
	wantedLine := hooksIn(wanted)[0].line()
	updated := strings.Replace(hook.line(), ownCall(hook.line(), wantedLine), wantedLine, 1)
	if updated != hook.line() {
		o.replace(hook.command.StartOffset, hook.command.EndOffset, string(hujson.String(updated)))
	}
}

func (o overlay) cutHook(pointer string, wanted *hujson.Value) error {
	hook, found := ownHookIn(o.at(pointer), wanted)
	group := o.at(fmt.Sprintf("%s/%d/hooks", pointer, hook.element))
	switch {
	case !found:
	case hook.isExtended():
		return fmt.Errorf("whose hook %q also runs commands of yours; take lspmux out of it, and repeat", hook.line())
	case hook.inGroup >= 0 && len(elementsOf(group)) > 1:
		o.cut(group, hook.inGroup)
	default:
		o.cut(o.at(pointer), hook.element)
	}
	return nil
}
