package settings

// In a JSON file, lspmux's part is laid over what is there:
//
//   - A member named "lspmux" is lspmux's own. Its texts and lists are set. Its switches and numbers are only
//     defaults, and members that the user has added to it stay.
//   - In a list of hooks, the one that runs lspmux is its own (json_hooks.go).
//   - Any other value is added only if the file has none, and is then recorded, so that it can be taken out again
//     (json_record.go).

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// JSON is the format of a JSON file, which may have comments and commas after the last elements.
type JSON struct{}

const ownName = "lspmux"

// overlay is one run of adding or removing. The document is parsed anew after each change, so places go by pointer.
type overlay struct {
	*document
	part   string
	record *record
}

func parseJSON(content string) (hujson.Value, error) {
	content = strings.TrimSuffix(content, "\n") + "\n" // a comment in the last line needs its end
	top, err := hujson.Parse([]byte(content))
	if err != nil {
		place, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
		return top, &syntaxError{place, cause}
	}
	return top, nil
}

// at returns the document's value at a JSON pointer, or nil.
func (o overlay) at(pointer string) *hujson.Value {
	top, _ := parseJSON(o.text) // it parsed at the start, and no change breaks it
	return top.Find(pointer)
}

func (JSON) add(d *document, part string, r *record) error {
	wanted, _ := parseJSON(part) // it is lspmux's own
	if holdsOnlyComments(d.text) {
		d.appendParagraph(part, r)
		overlay{d, part, r}.recordAdded("", &wanted)
		return nil
	}
	if _, err := parseJSON(d.text); err != nil {
		return err
	}
	o := overlay{d, part, r}
	o.restoreRecord(&wanted)
	return o.merge("", &wanted, false)
}

func holdsOnlyComments(content string) bool {
	_, err := parseJSON(content + "\n{}")
	return err == nil
}

// merge lays a value of the part over the document's at a pointer, which exists.
func (o overlay) merge(pointer string, wanted *hujson.Value, isOwn bool) error {
	present := o.at(pointer)
	isSameKind := present.Value.Kind() == wanted.Value.Kind()
	switch kind := wanted.Value.Kind(); {
	case kind == '{' && isSameKind:
		return o.mergeMembers(pointer, wanted, isOwn)
	case isOwn && (kind == '"' || kind == '[' || kind == '{'):
		o.set(present, wanted)
	case kind == '[' && isSameKind:
		o.mergeHook(pointer, wanted)
	case kind == '{' || kind == '[':
		place := cmp.Or(strings.ReplaceAll(strings.TrimPrefix(pointer, "/"), "/", "."), "the top")
		return fmt.Errorf("which has another kind of value at %s; change that to %s, and repeat", place, emptyOf(wanted))
	}
	return nil
}

func (o overlay) mergeMembers(pointer string, wanted *hujson.Value, isOwn bool) error {
	// Each new one goes first, so that no line of the user's needs a comma.
	for _, member := range slices.Backward(wanted.Value.(*hujson.Object).Members) {
		inner := pointer + "/" + nameOf(member)
		if err := o.requireSingle(pointer, nameOf(member)); err != nil {
			return err
		}
		isOwnMember := isOwn || nameOf(member) == ownName
		if o.at(inner) != nil {
			if err := o.merge(inner, &member.Value, isOwnMember); err != nil {
				return err
			}
			continue
		}
		o.insertFirst(o.at(pointer), member.Name.StartOffset, member.Value.EndOffset)
		if !isOwnMember {
			o.recordAdded(inner, &member.Value)
		}
	}
	return nil
}

// requireSingle fails if an object has a name twice. Its reader would take the last, and pointers lead to the first.
func (o overlay) requireSingle(pointer, name string) error {
	named := slices.DeleteFunc(membersOf(o.at(pointer)), func(m hujson.ObjectMember) bool { return nameOf(m) != name })
	if len(named) > 1 {
		return fmt.Errorf("which has %q twice in one object; join the two, and repeat", name)
	}
	return nil
}

func (o overlay) set(present, wanted *hujson.Value) {
	if !reflect.DeepEqual(plain(present), plain(wanted)) {
		o.replace(present.StartOffset, present.EndOffset, o.indented(wanted.StartOffset, wanted.EndOffset, o.indentAt(present.StartOffset)))
	}
}

func (JSON) remove(d *document, part string, r *record) error {
	if holdsOnlyComments(d.text) {
		return nil
	}
	if _, err := parseJSON(d.text); err != nil {
		return err
	}
	wanted, _ := parseJSON(part) // it is lspmux's own
	o := overlay{d, part, r}
	o.restoreRecord(&wanted)
	if err := o.unmerge("", &wanted); err != nil {
		return err
	}
	if top := o.at(""); o.isLeftOver("", &wanted) {
		d.removeParagraph(top.StartOffset, d.lineEnd(top.EndOffset), r)
	}
	return nil
}

// unmerge takes out of the object at a pointer what a value of the part has put there.
func (o overlay) unmerge(pointer string, wanted *hujson.Value) error {
	// Backward, as a file's version stands first, and is needed for as long as anything else is left.
	for _, member := range slices.Backward(membersOf(wanted)) {
		inner := pointer + "/" + nameOf(member)
		if o.at(inner) == nil {
			continue
		}
		isOwn := nameOf(member) == ownName
		if !isOwn {
			if err := o.unmergeWithin(inner, &member.Value); err != nil {
				return err
			}
		}
		parent := o.at(pointer)
		describesTheFile := pointer == "" && emptyOf(&member.Value) == ""
		isNeeded := describesTheFile && len(membersOf(parent)) > 1 && o.wasAdded("")
		if isOwn || o.isLeftOver(inner, &member.Value) && !isNeeded {
			o.cut(parent, indexOfMember(parent, nameOf(member)))
		}
	}
	return nil
}

func (o overlay) unmergeWithin(pointer string, wanted *hujson.Value) error {
	if wanted.Value.Kind() == '[' {
		return o.cutHook(pointer, wanted)
	}
	return o.unmerge(pointer, wanted)
}

// isLeftOver reports whether a member that lspmux has added is now empty, or is a value that the user has not changed.
func (o overlay) isLeftOver(pointer string, wanted *hujson.Value) bool {
	present := o.at(pointer)
	switch {
	case !o.wasAdded(pointer):
		return false
	case emptyOf(wanted) != "":
		return o.text[present.StartOffset:present.EndOffset] == emptyOf(wanted)
	}
	return reflect.DeepEqual(plain(present), plain(wanted))
}

// emptyOf returns {} for an object, [] for a list, and otherwise "".
func emptyOf(value *hujson.Value) string {
	return map[hujson.Kind]string{'{': "{}", '[': "[]"}[value.Value.Kind()]
}

func membersOf(value *hujson.Value) []hujson.ObjectMember {
	if object, isObject := value.Value.(*hujson.Object); isObject {
		return object.Members
	}
	return nil
}

func indexOfMember(object *hujson.Value, name string) int {
	return slices.IndexFunc(membersOf(object), func(member hujson.ObjectMember) bool { return nameOf(member) == name })
}

func nameOf(member hujson.ObjectMember) string { return member.Name.Value.(hujson.Literal).String() }

// plain returns a value as encoding/json reads it, or nil.
func plain(value *hujson.Value) (decoded any) {
	if value == nil {
		return nil
	}
	standard := value.Clone()
	standard.Standardize()
	_ = json.Unmarshal(standard.Pack(), &decoded) // it has parsed
	return decoded
}
