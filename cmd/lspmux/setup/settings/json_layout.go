package settings

// This file inserts and cuts the entries of JSON objects and lists, in the file's own layout.

import (
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

// entry is a member or an element.
type entry struct {
	start, end int
	// comma is where the comma after it would stand, past any comments.
	comma int
}

func entriesOf(container *hujson.Value) (entries []entry) {
	for _, member := range membersOf(container) {
		end := member.Value.EndOffset
		entries = append(entries, entry{member.Name.StartOffset, end, end + len(member.Value.AfterExtra)})
	}
	if list, isList := container.Value.(*hujson.Array); isList {
		for _, element := range list.Elements {
			entries = append(entries, entry{element.StartOffset, element.EndOffset, element.EndOffset + len(element.AfterExtra)})
		}
	}
	return entries
}

const blanks = " \t\r\n"

// indentAt returns the indent of the line that holds an offset.
func (d *document) indentAt(offset int) string {
	line := d.text[d.lineStart(offset):offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentStep returns the document's first indent, which is taken for one level.
func (d *document) indentStep() string {
	found := regexp.MustCompile(`(?m)^([ \t]+)"`).FindStringSubmatch(d.text)
	if found == nil {
		return partStep
	}
	return found[1]
}

// partStep is one level of indent in lspmux's part.
const partStep = "  "

// indented returns a span of the part as it would stand in a line of the document that has some indent.
func (o overlay) indented(start, end int, indent string) string {
	source := document{text: o.part}
	lines := strings.Split(o.part[start:end], "\n")
	for n, line := range lines[1:] {
		words := strings.TrimLeft(line, " ")
		levels := (len(line) - len(words) - len(source.indentAt(start))) / len(partStep)
		lines[n+1] = indent + strings.Repeat(o.indentStep(), levels) + words
	}
	return strings.Join(lines, "\n")
}

// commentOfLine matches a comment that ends a line. Its first group leaves out the blanks after the comment.
const commentOfLine = `^([ \t]*(?://.*?|/\*[^*\n]*\*/))[ \t]*\r?\n`

// insertFirst makes a span of the part the first entry of an object or a list.
func (o overlay) insertFirst(container *hujson.Value, start, end int) {
	outer := o.indentAt(container.StartOffset)
	indent := outer + o.indentStep()
	added := "\n" + indent + o.indented(start, end, indent)
	inside, closing := container.StartOffset+1, container.EndOffset-1
	if comment := regexp.MustCompile(commentOfLine).FindStringSubmatch(o.text[inside:]); comment != nil {
		inside += len(comment[1]) // it stays beside its bracket
	}
	switch {
	case len(entriesOf(container)) > 0:
		o.replace(inside, inside, added+",")
	case strings.Trim(o.text[container.StartOffset+1:closing], blanks) == "":
		o.replace(inside, closing, added+"\n"+outer)
	default: // it holds comments
		o.replace(inside, inside, added)
	}
}

// cut takes the entry at an index out of an object or a list, with one comma and the blanks before it. For the entry b:
//
//	[a, b, c]          becomes  [a, c]
//	[a, b /* x */, c]  becomes  [a, /* x */ c]
//	[a, b]             becomes  [a]
//	[ b ]              becomes  []
func (o overlay) cut(container *hujson.Value, n int) {
	entries := entriesOf(container)
	e := entries[n]
	start, end := e.start, e.end
	hasComma := o.text[e.comma] == ','
	switch {
	case hasComma && e.comma == end:
		end++
	case hasComma:
		o.replace(e.comma, e.comma+1, "")
	}
	afterOthers := container.StartOffset + 1
	if n > 0 {
		afterOthers = entries[n-1].comma + 1
	}
	isAfterComment := strings.Trim(o.text[afterOthers:start], blanks) != ""
	isLastInLine := strings.Trim(o.text[end:o.lineEnd(end)], blanks) == ""
	if !isAfterComment || isLastInLine { // otherwise the rest of the line could join a comment
		start = len(strings.TrimRight(o.text[:start], blanks))
	}
	if closing := container.EndOffset - 1; len(entries) == 1 && !isAfterComment && e.comma == e.end {
		if strings.Trim(o.text[end:closing], blanks) == "" {
			end = closing
		}
	}
	o.replace(start, end, "")
	if !hasComma && n > 0 {
		o.replace(entries[n-1].comma, entries[n-1].comma+1, "")
	}
}
