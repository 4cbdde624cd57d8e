package augment

// This file takes secrets out of a finished answer, whatever its type. It visits every
// value that would be encoded. A struct with a Path and a Line, such as any that embeds
// Location, is an item of that file:
//
//   - If the item is secret, each of its strings is withheld, unless lspmux's own words
//     are all that the field can hold. So a new field is safe without anyone thinking of it.
//   - Otherwise its strings lose the private keys of its file.
//
// Strings outside any item, such as notes, lose the keys of every file that was examined.

import (
	"reflect"
	"slices"
	"strings"

	"lspmux/internal/memo"
	"lspmux/internal/refusal"
	"lspmux/internal/secret"
	"lspmux/internal/text"
)

// Withholder is an answer with text that Withhold cannot trace to a file, such as a diff.
type Withholder interface {
	WithholdSecrets(*Secrets)
}

// Withhold takes secrets out of what a pointer leads to.
func (s *Secrets) Withhold(pointer any) {
	if own, ok := pointer.(Withholder); ok {
		own.WithholdSecrets(s)
	}
	s.visit(reflect.ValueOf(pointer), "")
}

// withholdFromError returns a refusal without its secrets, and any other error as it is.
func (s *Secrets) withholdFromError(err error) error {
	refused := refusal.From(err)
	if refused == nil {
		return err
	}
	shown := *refused
	shown.Message = err.Error()
	shown.Candidates = slices.Clone(refused.Candidates)
	shown.Mentions = slices.Clone(refused.Mentions)
	s.Withhold(&shown)
	listsAreSame := slices.Equal(shown.Candidates, refused.Candidates) && slices.Equal(shown.Mentions, refused.Mentions)
	if shown.Message == err.Error() && listsAreSame {
		return err
	}
	var outcome Outcome
	s.AddNote(&outcome)
	shown.Message = strings.Join(append([]string{shown.Message}, outcome.Notes...), ". Note: ")
	return &shown
}

// ownWords are the fields, besides those with an enum tag, that quote no file.
var ownWords = []string{"path", "to", "handle", "kind", "evidence", "source", "why", "link", "field", "id", "reason"}

// layout is what withholding needs to know of a struct type.
type layout struct {
	fields []reflect.StructField // the exported ones, with those of embedded structs
	// These are indexes for FieldByIndex, and nil where the struct has no such field.
	path, line, location []int
}

// layouts holds the layout of each struct type that an answer has had.
var layouts memo.Map[reflect.Type, *layout]

func layoutOf(t reflect.Type) *layout {
	return layouts.Get(t, func() *layout { return findLayout(t) })
}

// findLayout finds the fields of a struct that say which file an item is of, and those that may hold its text.
func findLayout(t reflect.Type) *layout {
	l := &layout{}
	for _, field := range reflect.VisibleFields(t) {
		switch {
		case field.Anonymous && field.Type == reflect.TypeFor[Location]():
			l.location = field.Index
		case field.Anonymous || !field.IsExported():
		case field.Name == "Path" && field.Type.Kind() == reflect.String:
			l.path = field.Index
		case field.Name == "Line":
			l.line = field.Index
		default:
			l.fields = append(l.fields, field)
		}
	}
	return l
}

// visit masks the keys in a value. path is the file of the item that holds it, or "".
// Lists and maps of strings may be shared with a cache, so one that changes is copied.
func (s *Secrets) visit(v reflect.Value, path string) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		s.visit(v.Elem(), path)
	case reflect.Struct:
		s.visitStruct(v, path)
	case reflect.String:
		if shown := s.withoutKeys(path, v.String()); shown != v.String() {
			v.SetString(shown)
		}
	case reflect.Map:
		if byName, ok := v.Interface().(map[string]string); ok && len(byName) > 0 {
			shown := make(map[string]string, len(byName))
			for name, value := range byName {
				shown[name] = s.withoutKeys(path, value)
			}
			v.Set(reflect.ValueOf(shown))
		}
	case reflect.Slice:
		s.visitList(v, path)
	default:
	}
}

// visitList masks the keys in each element of a list. A list of strings is copied before it is changed, as a cache may
// share it.
func (s *Secrets) visitList(v reflect.Value, path string) {
	if isBytes(v.Type()) {
		return
	}
	lines, areStrings := v.Interface().([]string)
	if !areStrings {
		for i := range v.Len() {
			s.visit(v.Index(i), path)
		}
		return
	}
	copied := false
	for i, line := range lines {
		shown := s.withoutKeys(path, line)
		if shown == line {
			continue
		}
		if !copied {
			v.Set(reflect.ValueOf(slices.Clone(lines)))
			copied = true
		}
		v.Index(i).SetString(shown)
	}
}

// visitStruct blanks the text of an item that lies in a secret file or within a private key, and marks it as withheld.
// In any other struct it only masks keys.
func (s *Secrets) visitStruct(v reflect.Value, path string) {
	l := layoutOf(v.Type())
	isSecret := false
	if shownPath := l.itemPath(v); shownPath != "" {
		path = s.snap.Abs(shownPath)
		file := s.secretsIn(path)
		at := locationIn(v, l)
		isSecret = file.whole || at != nil && slices.ContainsFunc(file.keys, at.liesIn)
	}
	blanked := false
	for _, field := range l.fields {
		value, err := v.FieldByIndexErr(field.Index)
		switch {
		case err != nil: // it is a field of an embedded pointer that is nil
		case isSecret && quotesFile(field):
			blanked = blank(value, field) || blanked
		default:
			s.visit(value, path)
		}
	}
	if blanked {
		s.recordWithheld(path)
		if at := locationIn(v, l); at != nil {
			at.Withheld = true
		}
	}
}

// itemPath returns the Path of a struct that is an item of a file, or "".
func (l *layout) itemPath(v reflect.Value) string {
	if l.path == nil || l.line == nil {
		return ""
	}
	return v.FieldByIndex(l.path).String()
}

// locationIn returns the Location that a struct is or embeds, or nil.
func locationIn(v reflect.Value, l *layout) *Location {
	if l.location != nil {
		v = v.FieldByIndex(l.location)
	}
	if v.Type() != reflect.TypeFor[Location]() || !v.CanAddr() {
		return nil
	}
	return v.Addr().Interface().(*Location)
}

// liesIn reports whether l lies within a range of one line.
func (l Location) liesIn(r text.Range) bool {
	onLine := l.Line-1 == r.Start.Line && l.EndLine-1 == r.End.Line
	return onLine && r.Start.Character < l.Column && l.EndColumn-1 <= r.End.Character
}

// quotesFile reports whether a field of an item can hold text of the item's file.
func quotesFile(field reflect.StructField) bool {
	switch field.Type {
	case reflect.TypeFor[*Excerpt](), reflect.TypeFor[[]string](), reflect.TypeFor[map[string]string]():
		return true
	}
	holdsOwnWords := field.Tag.Get("enum") != "" || slices.Contains(ownWords, jsonName(field))
	return field.Type.Kind() == reflect.String && !holdsOwnWords
}

// blank withholds a field's text, and reports whether it had any. A string that
// the JSON always has becomes the marker; all else becomes empty.
func blank(value reflect.Value, field reflect.StructField) bool {
	switch {
	case value.IsZero():
		return false
	case strings.Contains(field.Tag.Get("json"), ",omit"):
		value.SetZero()
	case value.Kind() == reflect.String:
		value.SetString(secret.Marker)
	case value.Kind() == reflect.Map:
		value.Set(reflect.MakeMap(value.Type()))
	default:
		value.Set(reflect.MakeSlice(value.Type(), 0, 0))
	}
	return true
}
