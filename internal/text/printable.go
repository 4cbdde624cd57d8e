package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable returns s as one line that a terminal shows and never obeys: control
// characters but the tab, marks that reorder text, and bytes that are not UTF-8
// are written as escapes.
func Printable(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, commands) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case size == 1 && (r == utf8.RuneError || r < ' ' && commands(r)):
			fmt.Fprintf(&out, `\x%02x`, s[0])
		case commands(r):
			fmt.Fprintf(&out, `\u%04x`, r)
		default:
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// PrintableLines is Printable for text of several lines, which it ends with LF.
// JSON keeps its meaning, as it holds no character that gets a \x escape.
func PrintableLines(s string) string {
	lines := strings.Split(WithLF(s), "\n")
	for i, line := range lines {
		lines[i] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

func commands(r rune) bool {
	return r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// Clip returns s cut to at most n characters, the last of them an ellipsis.
func Clip(s string, n int) string {
	count, last := 0, 0
	for i := range s {
		if count++; count > n {
			return s[:last] + "…"
		}
		last = i
	}
	return s
}

// Count returns a number with its noun: "1 file" or "3 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Few joins the first things of a list, and counts the rest.
func Few(things []string, shown int, separator string) string {
	if len(things) <= shown {
		return strings.Join(things, separator)
	}
	return strings.Join(things[:shown], separator) + " and " + strconv.Itoa(len(things)-shown) + " more"
}
