package settings

// An element of a list of hooks is one hook, which has a command, or a group, which has a list of them named "hooks".
// Of lspmux's hook only the call of lspmux is set. So a timeout, a matcher or a wrapper of the user's stays.

import (
	"fmt"
	"slices"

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

// ownHookIn finds the hook of a list that runs lspmux as the wanted list's does.
func ownHookIn(list, wanted *hujson.Value) (_ hookPlace, _ hookLine, found bool) {
	for _, hook := range hooksIn(list) {
		if line, isOwn := readHookLine(hook.line(), hooksIn(wanted)[0].line()); isOwn {
			return hook, line, true
		}
	}
	return hookPlace{}, hookLine{}, false
}

func (o overlay) mergeHook(pointer string, wanted *hujson.Value) {
	hook, line, found := ownHookIn(o.at(pointer), wanted)
	switch element := elementsOf(wanted)[0]; {
	case !found:
		o.insertFirst(o.at(pointer), element.StartOffset, element.EndOffset)
	case line.updated != hook.line():
		o.replace(hook.command.StartOffset, hook.command.EndOffset, string(hujson.String(line.updated)))
	}
}

func (o overlay) cutHook(pointer string, wanted *hujson.Value) error {
	hook, line, found := ownHookIn(o.at(pointer), wanted)
	group := o.at(fmt.Sprintf("%s/%d/hooks", pointer, hook.element))
	switch {
	case !found:
	case line.runsOthers:
		return fmt.Errorf("whose hook %q may also run commands of yours; take lspmux out of it, and repeat", hook.line())
	case hook.inGroup >= 0 && len(elementsOf(group)) > 1:
		o.cut(group, hook.inGroup)
	default:
		o.cut(o.at(pointer), hook.element)
	}
	return nil
}
