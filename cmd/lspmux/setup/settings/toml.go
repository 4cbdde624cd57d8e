package settings

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"lspmux/internal/text"
)

// Table is the format of a TOML file in which lspmux's part is one table. It needs no comments around it, which a
// program that rewrites its own settings would drop or move. Keys that the user has added to the table stay.
type Table struct{}

// syntaxError is a fault in a file that was there before.
type syntaxError struct{ place, cause string }

func (e *syntaxError) Error() string { return e.place + ": " + e.cause + "; mend that, and repeat" }

func causeOf(err error) string {
	if fault, ok := errors.AsType[*syntaxError](err); ok {
		return fault.cause
	}
	return err.Error()
}

func parseTOML(content string) (values map[string]any, err error) {
	err = toml.Unmarshal([]byte(content), &values)
	if err == nil {
		return values, nil
	}
	fault := &syntaxError{place: "which is no valid TOML", cause: strings.TrimPrefix(err.Error(), "toml: ")}
	if placed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := placed.Position()
		fault.place = fmt.Sprintf("line %d, column %d", line, column)
	}
	return nil, fault
}

// statement is a table's heading, a key with its value, or a comment on a line of its own.
type statement struct {
	kind unstable.Kind
	// key is the whole path, from the top of the file. A comment has that of the table around it.
	key        []string
	start, end int // of its whole lines
	keyEnd     int
	// comments are those within a value, and the one after it.
	comments []string
}

// statements splits a text that is known to parse.
func statements(content string) (all []statement) {
	d := document{text: content}
	parser := unstable.Parser{KeepComments: true}
	parser.Reset([]byte(content))
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		s := statement{kind: node.Kind, start: int(node.Raw.Offset)}
		if node.Kind != unstable.Comment {
			for words := node.Key(); words.Next(); {
				s.key = append(s.key, string(words.Node().Data))
				s.start = int(words.Node().Raw.Offset) // a key has no line break
				s.keyEnd = s.start + int(words.Node().Raw.Length)
			}
			s.comments = commentsFrom(node)
		}
		if node.Kind == unstable.Table || node.Kind == unstable.ArrayTable {
			table = s.key
		} else {
			s.key = slices.Concat(table, s.key)
		}
		s.start = d.lineStart(s.start)
		all = append(all, s)
	}
	next := len(content)
	for i, s := range slices.Backward(all) {
		all[i].end = d.lineEnd(len(strings.TrimRight(content[:next], " \t\r\n")))
		next = s.start
	}
	return all
}

// commentsFrom returns the comments in a node and in those that follow it.
func commentsFrom(node *unstable.Node) (comments []string) {
	for ; node != nil; node = node.Next() {
		if node.Kind == unstable.Comment {
			comments = append(comments, strings.TrimSpace(string(node.Data)))
		}
		comments = append(comments, commentsFrom(node.Child())...)
	}
	return comments
}

func (s statement) isUnder(table []string) bool {
	return len(s.key) >= len(table) && slices.Equal(s.key[:len(table)], table)
}

func valueAt(values map[string]any, key []string) any {
	var value any = values
	for _, name := range key {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

func (Table) add(d *document, part string, r *record) error {
	present, err := parseTOML(d.text)
	if err != nil {
		return err
	}
	wanted, _ := parseTOML(part) // it is lspmux's own
	own := statements(part)
	table := own[0].key
	if valueAt(present, table) == nil {
		d.appendParagraph(part, r)
		return requireTable(d, table)
	}
	for _, s := range own {
		if s.kind != unstable.KeyValue {
			continue
		}
		if err := mergeKey(d, s.key, part[s.start:s.end], valueAt(present, s.key), valueAt(wanted, s.key)); err != nil {
			return err
		}
	}
	return requireTable(d, table)
}

// mergeKey brings a key of lspmux's table up to date. lines are those that give it the wanted value.
// How lspmux is started is set. A list gets the items that it lacks, and any other value is the user's.
func mergeKey(d *document, key []string, lines string, present, wanted any) error {
	presentItems, isList := present.([]any)
	wantedItems, _ := wanted.([]any)
	lacking := itemsNotIn(wantedItems, presentItems)
	mustBeSet := present == nil || isStart(key[len(key)-1]) && !reflect.DeepEqual(present, wanted)
	if !mustBeSet && len(lacking) == 0 {
		return nil
	}
	table := key[:len(key)-1]
	heading, hasHeading := findStatement(d, unstable.Table, table)
	old, hasKey := findStatement(d, unstable.KeyValue, key)
	switch {
	case !hasHeading:
		return notUnderHeading(table)
	case !hasKey:
		d.insertLines(heading.end, lines)
	case isList && !mustBeSet:
		d.prependItems(old, lacking)
	default:
		d.replace(old.start, old.end, withComments(lines, old.comments))
	}
	return nil
}

func findStatement(d *document, kind unstable.Kind, key []string) (_ statement, found bool) {
	for _, s := range statements(d.text) {
		if s.kind == kind && slices.Equal(s.key, key) {
			return s, true
		}
	}
	return statement{}, false
}

// insertLines puts lines after the line that ends at an offset.
func (d *document) insertLines(lineEnd int, lines string) {
	if !strings.HasSuffix(d.text[:lineEnd], "\n") {
		lines = "\n" + lines
	}
	d.replace(lineEnd, lineEnd, lines)
}

// prependItems puts names at the start of a list, where no line of the user's needs a comma.
func (d *document) prependItems(list statement, names []any) {
	var items []string
	for _, name := range names {
		items = append(items, fmt.Sprintf("%q,", name)) // lspmux's own lists hold plain names
	}
	inside := list.keyEnd + strings.IndexByte(d.text[list.keyEnd:], '[') + 1
	restOfLine := strings.TrimSpace(d.text[inside:d.lineEnd(inside)])
	if restOfLine == "" || strings.HasPrefix(restOfLine, "#") {
		d.insertLines(d.lineEnd(inside), "  "+strings.Join(items, " ")+"\n")
		return
	}
	d.replace(inside, inside, strings.Join(items, " ")+" ")
}

// withComments returns a key's lines with the last comment after them, and any others above.
func withComments(lines string, comments []string) string {
	if len(comments) == 0 {
		return lines
	}
	last := len(comments) - 1
	commented := strings.TrimSuffix(lines, "\n") + " " + comments[last] + "\n"
	return strings.Join(append(slices.Clone(comments[:last]), commented), "\n")
}

func itemsNotIn(items, others []any) []any {
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool {
		return slices.ContainsFunc(others, func(other any) bool { return reflect.DeepEqual(item, other) })
	})
}

// isStart reports whether a key of lspmux's entry says how lspmux is started.
func isStart(name string) bool { return name == "command" || name == "args" }

// requireTable fails if the text no longer parses, as when the file has the tables around lspmux's in braces.
func requireTable(d *document, table []string) error {
	if _, err := parseTOML(d.text); err != nil {
		return notUnderHeading(table)
	}
	return nil
}

func notUnderHeading(table []string) error {
	return fmt.Errorf("which has %s in braces or with dotted keys; give each of its entries a heading, such as [%s], and repeat",
		table[0], text.Printable(strings.Join(table, ".")))
}

func (Table) remove(d *document, part string, r *record) error {
	if _, err := parseTOML(d.text); err != nil {
		return err
	}
	table := statements(part)[0].key
	// From the end, so that the offsets hold. Comments after a table's last key belong to what follows.
	end := -1
	for _, s := range slices.Backward(statements(d.text)) {
		if !s.isUnder(table) {
			end = -1
			continue
		}
		if end < 0 && s.kind != unstable.Comment {
			end = s.end
		}
		if s.kind == unstable.Table || s.kind == unstable.ArrayTable {
			d.removeParagraph(s.start, end, r)
			end = -1
		}
	}
	if left, _ := parseTOML(d.text); valueAt(left, table) != nil {
		return notUnderHeading(table)
	}
	return nil
}
