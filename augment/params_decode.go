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

// longestQuote is how many characters of a user's input a refusal repeats.
const longestQuote = 80

// request is the decoded parameters of one call.
type request struct {
	raw    json.RawMessage
	params any // a pointer to the operation's struct
	// wait is the operation's own Wait if it declares one, which isOwnWait says.
	wait      *Wait
	isOwnWait bool
}

// decode checks a JSON object of parameters, which may be empty, and fills in the defaults.
func (op *Operation) decode(raw json.RawMessage) (*request, error) {
	var given map[string]json.RawMessage
	if len(bytes.TrimSpace(raw)) > 0 && json.Unmarshal(raw, &given) != nil {
		return nil, refusal.Usage("the parameters of %s must be a JSON object, such as %s", op.Name, op.Example)
	}
	if err := op.checkNames(given); err != nil {
		return nil, err
	}
	typed := reflect.New(op.paramsType)
	req := &request{raw: raw, params: typed.Interface(), wait: &Wait{}}
	if params, waits := req.params.(interface{ wait() *Wait }); waits {
		req.wait = params.wait()
		req.isOwnWait = true
	}
	if params, pages := req.params.(interface{ paging() *Paging }); pages {
		params.paging().isChosen = isGiven(given["limit"]) || isGiven(given["offset"])
	}
	for _, p := range op.Params() {
		value := given[p.Name]
		if !isGiven(value) {
			value = p.defaultJSON()
		}
		if value == nil && p.Required {
			return nil, refusal.Usage("%s needs %s: %s", op.Name, p.Name, p.Help)
		}
		if value == nil {
			continue
		}
		var into any = &req.wait.Timeout
		if p.field.Index != nil {
			into = typed.Elem().FieldByIndex(p.field.Index).Addr().Interface()
		}
		if err := p.decode(value, into); err != nil {
			return nil, err
		}
	}
	return req, nil
}

func isGiven(value json.RawMessage) bool { return value != nil && string(value) != "null" }

// checkNames refuses a parameter that the operation does not have.
func (op *Operation) checkNames(given map[string]json.RawMessage) error {
	var names []string
	for _, p := range op.Params() {
		names = append(names, p.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		isAddedByClients := name == "workDoneToken" || name == "partialResultToken"
		if !isAddedByClients && !slices.Contains(names, name) {
			return refusal.Usage("%s has no parameter %q%s",
				op.Name, text.Clip(name, longestQuote), refusal.SuggestOrList(name, names))
		}
	}
	return nil
}

// largestInteger stands for any larger one. No count or line reaches it, and sums and products of it do not overflow.
const largestInteger = "1000000000"

// decode checks a value of the parameter, and stores it where into points.
func (p Param) decode(value json.RawMessage, into any) error {
	value, err := p.Unquote(value)
	if err != nil {
		return err
	}
	isHuge := len(value) >= len(largestInteger) && len(bytes.Trim(value, "0123456789")) == 0
	if p.Type == TypeInteger && isHuge {
		value = json.RawMessage(largestInteger)
	}
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return p.explainFault(value, err)
	}
	if isNegative := value[0] == '-'; isNegative {
		return refusal.Usage("%s must be 0 or more, not %s", p.Name, value)
	}
	return p.checkEnum(reflect.Indirect(reflect.ValueOf(into).Elem()))
}

// explainFault turns an error of the JSON decoder into a refusal.
func (p Param) explainFault(value json.RawMessage, err error) error {
	if refusal.From(err) != nil {
		return err
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		switch isItem := p.Type == TypeList && value[0] == '['; {
		case mistyped.Field != "":
			return refusal.Usage("%s.%s must be of type %s, not %s", p.Name, mistyped.Field, typeOf(mistyped.Type), mistyped.Value)
		case isItem:
			return refusal.Usage("each item of %s must be of type %s, not %s", p.Name, typeOf(mistyped.Type), mistyped.Value)
		default:
			return refusal.Usage("%s must be of type %s, not %s", p.Name, p.Type, text.Clip(string(value), longestQuote))
		}
	}
	// The decoder has no type for this error.
	if quotedKey, isUnknown := strings.CutPrefix(err.Error(), "json: unknown field "); isUnknown {
		hint := refusal.SuggestOrList(strings.Trim(quotedKey, `"`), keysIn(p.field.Type, nil))
		return refusal.Usage("%s has no key %s%s", p.Name, quotedKey, hint)
	}
	return refusal.Usage("%s: %v", p.Name, err)
}

// checkEnum refuses a string, or an entry of a list, that is not among the parameter's values.
func (p Param) checkEnum(value reflect.Value) error {
	if p.Enum == nil {
		return nil
	}
	if value.Kind() == reflect.Slice {
		for _, entry := range value.Seq2() {
			if err := p.checkEnum(entry); err != nil {
				return err
			}
		}
		return nil
	}
	given := value.String()
	if given == "" || slices.Contains(p.Enum, given) {
		return nil
	}
	return refusal.Usage("%s cannot be %q%s",
		p.Name, text.Clip(given, longestQuote), refusal.SuggestOrList(given, p.Enum))
}

// keysIn lists the JSON keys of t at any depth, for the hint after a misspelt one. outer holds the structs that enclose
// t, so that a recursive type ends.
func keysIn(t reflect.Type, outer []reflect.Type) []string {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || slices.Contains(outer, t) {
		return nil
	}
	var keys []string
	for _, p := range fieldsOf(t) {
		keys = append(keys, p.Name)
		keys = append(keys, keysIn(p.field.Type, append(outer, t))...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
