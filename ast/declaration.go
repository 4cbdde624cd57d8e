package ast

import (
	"sort"
	"strings"

	"lspmux/internal/text"
)

// Declaration is a named thing that a file declares. An absent Span is zero.
type Declaration struct {
	Name string
	// NamePath is Name after the names of its owners: "Cart/total".
	NamePath string
	Kind     Kind
	// Signature is the declaration up to its body, on one line.
	Signature string
	// Parent is the index of the declaration whose text holds this one, or -1. It
	// is the owner too, unless the text names another, as a Go receiver does.
	Parent int

	NameSpan Span
	// Span is the declaration as a user would write it anew: from keywords such as
	// `export` or `const` to its semicolon, without what leads it.
	Span Span
	// Full is Span with the comments and decorators that lead it.
	Full Span
	// Body includes its braces, in a language that has them.
	Body Span
	// Doc is the docstring, which lies in Body, or else the comments that lead.
	Doc Span
	// Decorators are its decorators, annotations and attributes. One that follows a
	// keyword lies in Span.
	Decorators []Span
	// Group is the statement that holds the keyword of this declaration and maybe of
	// others: `const ( … )`, or `let a = 1, b = 2`. Span then has no keyword.
	Group Span

	// Shared is set when Span declares other names too: `var a, b int`.
	Shared bool
	// Listed is set when a comma, which is not in Span, stands before or after it.
	Listed bool
	// Forward is set on a prototype or overload whose definition stands elsewhere.
	Forward bool
	// Local is set inside the body of a function. Local variables are never listed.
	Local bool
	// Exported tells whether its own name and modifiers let outside code use it,
	// whatever its owner's do. Protected counts; Rust's pub(crate) does not.
	Exported bool
}

// Owner returns the name path of what d belongs to, or "".
func (d *Declaration) Owner() string {
	return strings.TrimSuffix(strings.TrimSuffix(d.NamePath, d.Name), "/")
}

// DocText returns the words of the doc comment, without its comment marks.
func (d *Declaration) DocText(source []byte) string {
	doc := text.Plain(string(source[d.Doc.Start:d.Doc.End]))
	if d.Doc.Start >= d.Span.Start {
		doc = strings.Trim(strings.TrimLeft(doc, "rRuU"), `"'`)
	}
	var lines []string
	indent := -1 // of the first line that has a margin
	for line := range strings.Lines(doc) {
		if d.Doc.Start < d.Span.Start {
			line = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(line), "*/"), "-->")
			if marked := strings.TrimLeft(line, "/#%"); marked != line {
				line = strings.TrimLeft(marked, "*!'")
			} else {
				line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(line, "<!--"), "--"), "*")
			}
		}
		line = strings.TrimRight(line, " \t\r\n")
		margin := len(line) - len(strings.TrimLeft(line, " "))
		if indent < 0 && margin > 0 {
			indent = margin
		}
		lines = append(lines, line[min(margin, max(indent, 0)):])
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// Enclosing returns the index of the innermost declaration whose Full holds
// offset, or -1. The declarations are those of one file, in their order.
func Enclosing(declarations []Declaration, offset int) int {
	i := sort.Search(len(declarations), func(i int) bool { return declarations[i].Full.Start > offset }) - 1
	for i >= 0 && declarations[i].Full.End <= offset {
		if before := i - 1; declarations[i].Shared && before >= 0 && declarations[before].Full.End > offset {
			return before
		}
		i = declarations[i].Parent
	}
	return i
}
