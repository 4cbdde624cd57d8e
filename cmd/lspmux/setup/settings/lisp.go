package settings

import (
	"fmt"
	"regexp"
	"strings"
)

// lispToken matches what Emacs Lisp reads as one piece, so that a bracket inside one does not count.
var lispToken = `(?s)` + strings.Join([]string{
	`;[^\n]*`,                        // a comment
	`"(?:\\.|[^"\\])*"`,              // a string
	`\?(?:\\[ACHMSs]-|\\\^)*\\?.`,    // a character, such as ?\( or ?\C-;
	`(?:\\.|[^\s()\[\]";',\x60\\])+`, // a name or a number
	`[()\[\]"]`,
}, "|")

// requireBalanced fails if a bracket or a string of Emacs Lisp is not closed. lspmux's part would become a piece of it.
func requireBalanced(d *document) error {
	faultAt := func(offset int, cause string) error {
		return &syntaxError{place: fmt.Sprintf("line %d", d.lineAt(offset)), cause: cause}
	}
	var open []int
	for _, span := range regexp.MustCompile(lispToken).FindAllStringIndex(d.text, -1) {
		switch d.text[span[0]:span[1]] {
		case `"`:
			return faultAt(span[0], "a string has no end")
		case "(", "[":
			open = append(open, span[0])
		case ")", "]":
			if len(open) == 0 {
				return faultAt(span[0], "a bracket closes nothing")
			}
			open = open[:len(open)-1]
		}
	}
	if len(open) > 0 {
		return faultAt(open[0], "a bracket is never closed")
	}
	return nil
}
