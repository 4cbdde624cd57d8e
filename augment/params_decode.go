package augment

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// decode returns a pointer to the typed parameters, and the timeout if they hold none.
func (op *Operation) decode(raw json.RawMessage) (params any, wait Wait, err error) {
	var given map[string]json.RawMessage
	if len(bytes.TrimSpace(raw)) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, wait, refusal.Usage("the parameters of %s must be a JSON object, such as %s", op.Name, op.Example)
	}
	// LSP clients add these to any request.
	delete(given, "workDoneToken")
	delete(given, "partialResultToken")
	var names []string
	for _, p := range op.Params() {
		names = append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(names, name) {
			return nil, wait, refusal.Usage("%s has no parameter %q%s", op.Name, text.Clip(name, 80), refusal.SuggestOrList(name, names))
		}
	}
	typed := reflect.New(op.paramsType)
	for _, p := range op.Params() {
		value := given[p.Name]
		if value == nil || string(value) == "null" {
			value = p.defaultJSON()
		}
		into := reflect.ValueOf(&wait.Timeout)
		switch {
		case value == nil && p.Required:
			return nil, wait, refusal.Usage("%s needs %s: %s", op.Name, p.Name, p.Help)
		case value == nil:
			continue
		case p.field.Index != nil:
			into = typed.Elem().FieldByIndex(p.field.Index).Addr()
		}
		if err := p.decode(value, into.Interface()); err != nil {
			return nil, wait, err
		}
	}
	return typed.Interface(), wait, nil
}

// largestInteger stands for any larger one: no count or line reaches it, and sums and products of it do not overflow.
const largestInteger = "1000000000"

func (p Param) decode(value json.RawMessage, into any) error {
	if p.Type == TypeStrings && value[0] == '"' {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	if p.Type == TypeInteger && len(value) >= len(largestInteger) && len(bytes.Trim(value, "0123456789")) == 0 {
		value = json.RawMessage(largestInteger)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case refusal.From(err) != nil:
		return err
	case mistyped != nil && mistyped.Field != "":
		return refusal.Usage("%s.%s must be of type %s, not %s", p.Name, mistyped.Field, typeOf(mistyped.Type), mistyped.Value)
	case mistyped != nil:
		return refusal.Usage("%s must be of type %s, not %s", p.Name, p.Type, text.Clip(string(value), 80))
	case err != nil:
		// The decoder has no type for this error.
		if key, unknown := strings.CutPrefix(err.Error(), "json: unknown field "); unknown {
			return refusal.Usage("%s has no key %s%s", p.Name, key, refusal.SuggestOrList(strings.Trim(key, `"`), keysIn(p.field.Type, nil)))
		}
		return refusal.Usage("%s: %v", p.Name, err)
	case value[0] == '-':
		return refusal.Usage("%s must be 0 or more, not %s", p.Name, value)
	}
	return p.checkEnum(reflect.Indirect(reflect.ValueOf(into).Elem()))
}

func (p Param) checkEnum(value reflect.Value) error {
	switch {
	case p.Enum == nil:
	case value.Kind() == reflect.Slice:
		for _, entry := range value.Seq2() {
			if err := p.checkEnum(entry); err != nil {
				return err
			}
		}
	case value.String() != "" && !slices.Contains(p.Enum, value.String()):
		return refusal.Usage("%s cannot be %q%s", p.Name, text.Clip(value.String(), 80), refusal.SuggestOrList(value.String(), p.Enum))
	}
	return nil
}

// keysIn lists the JSON keys of t at any depth, short of the structs in outer.
func keysIn(t reflect.Type, outer []reflect.Type) []string {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return nil
	}
	var keys []string
	for _, p := range fieldsOf(t) {
		keys = append(append(keys, p.Name), keysIn(p.field.Type, append(outer, t))...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
