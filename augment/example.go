package augment

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// ExampleCommand returns the example as a line for a shell.
func (op *Operation) ExampleCommand() string {
	example := gjson.Parse(op.Example)
	words := []string{"lspmux", op.Command()}
	var placed []string
	for _, name := range strings.Fields(op.Main) {
		value := example.Get(name)
		if value.Type != gjson.String || strings.HasPrefix(value.Str, "-") {
			break
		}
		words, placed = append(words, ShellWord(value.Str)), append(placed, name)
	}
	for name, value := range example.ForEach {
		p, _ := op.Param(name.Str)
		switch flag := "--" + p.Flag(); {
		case slices.Contains(placed, p.Name):
		case value.Type == gjson.True:
			words = append(words, flag)
		case value.Type == gjson.False:
			words = append(words, flag+"=false")
		case p.Type == TypeStrings:
			for _, entry := range value.Array() {
				words = append(words, flag, ShellWord(entry.Str))
			}
		default:
			words = append(words, flag, ShellWord(value.String()))
		}
	}
	return strings.Join(words, " ")
}

// ShellWord returns s as one word for a shell.
func ShellWord(s string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:@"
	if s != "" && strings.Trim(s, plain) == "" {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}
