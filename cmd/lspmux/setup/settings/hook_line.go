package settings

// This file finds the call of lspmux in a hook's command, which is a line for a shell that the user may have added to.

import (
	"regexp"
	"slices"
	"strings"
)

// hookLine is a command that runs lspmux's hook.
type hookLine struct {
	// updated has the wanted call in place of the old one, and all that stood around that.
	updated    string
	runsOthers bool
}

// shellToken matches a comment, a redirection, a sign between commands, or else a word, which is its group.
const shellToken = `#[^\n]*|\d*[<>]+&?|&>|[&|;()\n]|((?:\\.|'[^']*'|"(?:\\.|[^"\\])*"|[^\s'"&|;<>()])+)`

// token is a piece of a shell's line, with any quotes.
type token struct {
	text       string
	start, end int
	isWord     bool
}

func tokensOf(line string) (tokens []token) {
	for _, at := range regexp.MustCompile(shellToken).FindAllStringSubmatchIndex(line, -1) {
		tokens = append(tokens, token{line[at[0]:at[1]], at[0], at[1], at[2] >= 0})
	}
	return tokens
}

// readHookLine reports whether a line runs the hook that the wanted one does, from any folder and with any flags.
// A call in quotes, as after `sh -c`, is left as it is.
func readHookLine(line, wantedLine string) (_ hookLine, isOwn bool) {
	wanted := tokensOf(wantedLine) // the program, the word hook, the client and flags
	program, call := wanted[0].text, "hook "+wanted[2].text
	tokens := tokensOf(strings.TrimRight(line, blanks))
	for n, first := range tokens {
		fileName := first.text[strings.LastIndexAny(first.text, `/\`)+1:]
		if !first.isWord || first.text != program && !strings.Contains(fileName, ownName) {
			continue
		}
		end := first.end
		for _, next := range tokens[n+1:] {
			if !next.isWord {
				break
			}
			end = next.end
		}
		isVariable := strings.Contains(first.text, "=") && first.text != program
		if !isVariable && strings.Contains(line[first.end:end]+" ", " "+call+" ") {
			partsCommands := func(t token) bool { return slices.Contains([]string{"&", "|", ";", "\n"}, t.text) }
			return hookLine{line[:first.start] + wantedLine + line[end:], slices.ContainsFunc(tokens, partsCommands)}, true
		}
	}
	isInQuotes := strings.Contains(line, call) && (strings.Contains(line, ownName) || strings.Contains(line, program))
	return hookLine{updated: line, runsOthers: true}, isInQuotes
}
