package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

// parseJSON allows comments and trailing commas. Fields are then read one by
// one, so that one of an unexpected type does not cost the others.
func parseJSON(data []byte) (gjson.Result, error) {
	data = pretty.Spec(data)
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
		line := 1 + bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))
		return gjson.Result{}, fmt.Errorf("line %d: %w", line, err)
	}
	return gjson.ParseBytes(data), nil
}

func parseJSONObject(data []byte) (gjson.Result, error) {
	doc, err := parseJSON(data)
	if err == nil && !doc.IsObject() {
		err = errors.New("it is not a JSON object")
	}
	return lastWins(doc), err
}

// lastWins keeps, of the members of an object that share a name, the last, as JavaScript
// does. gjson would find the first. Merges leave such members in the top two levels.
func lastWins(doc gjson.Result) gjson.Result {
	var rewrite func(value gjson.Result, depth int) string
	rewrite = func(value gjson.Result, depth int) string {
		if depth == 0 || !value.IsObject() {
			return value.Raw
		}
		var members []string
		place := map[string]int{}
		for key, inner := range value.ForEach {
			if _, seen := place[key.Str]; !seen {
				place[key.Str], members = len(members), append(members, "")
			}
			members[place[key.Str]] = key.Raw + ":" + rewrite(inner, depth-1)
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	return gjson.Parse(rewrite(doc, 2))
}

// parseTOML returns the document in the same form as parseJSON.
func parseTOML(data []byte) (gjson.Result, error) {
	var doc map[string]any
	if err := toml.Unmarshal(data, &doc); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
		}
		return gjson.Result{}, err
	}
	data, err := json.Marshal(finite(doc))
	return gjson.ParseBytes(data), err
}

// finite drops TOML's inf and nan, which JSON cannot hold.
func finite(value any) any {
	switch value := value.(type) {
	case float64:
		if math.IsInf(value, 0) || math.IsNaN(value) {
			return nil
		}
	case []any:
		for i := range value {
			value[i] = finite(value[i])
		}
	case map[string]any:
		for key := range value {
			value[key] = finite(value[key])
		}
	}
	return value
}

// expect notes the keys that hold something other than a "table" or a "list".
func (m *Manifest) expect(doc gjson.Result, shape string, keys ...string) {
	for _, key := range keys {
		if value := doc.Get(key); value.Exists() && (value.Type != gjson.JSON || value.IsArray() != (shape == "list")) {
			m.Unread = append(m.Unread, fmt.Sprintf("%s is not a %s", key, shape))
		}
	}
}

// stringsOf returns a string, or the strings in an array.
func stringsOf(value gjson.Result) []string {
	var all []string
	for _, item := range value.Array() {
		if item.Type == gjson.String {
			all = append(all, item.Str)
		}
	}
	return all
}

// fields ranges over an object in the order written.
func fields(object gjson.Result) func(yield func(string, gjson.Result) bool) {
	return func(yield func(string, gjson.Result) bool) {
		if object.IsObject() {
			object.ForEach(func(key, value gjson.Result) bool { return yield(key.Str, value) })
		}
	}
}

// Join resolves a path that a manifest in dir has written, with either slash.
func Join(dir, written string) string {
	written = filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	if filepath.IsAbs(written) {
		return filepath.Clean(written)
	}
	return filepath.Join(dir, written)
}

// IsFile reports whether path leads to a regular file.
func IsFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
