package pattern

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"lspmux/internal/refusal"
)

// Rule is a pattern or a rule as the user wrote it, not yet tied to a language.
type Rule struct {
	// These come from a rule file, and are zero where it does not give them.
	Language       string
	Files, Ignores []string // globs
	Fix            *string

	root        *clause
	constraints []namedClause
}

// Code is a pattern: source with holes.
type Code struct {
	Text string
	// Selector is the kind of the node in Text that is the pattern; by default, all of Text.
	Selector string
	// Strictness is cst, smart (the default), ast, relaxed or signature.
	Strictness string
}

// clause is one object of a rule. All that it gives must hold.
type clause struct {
	path      string // such as rule.all[1]
	code      *Code
	kind      string
	regex     *regexp.Regexp
	all, any  []*clause
	not       *clause
	relations []relationClause
}

type relationClause struct {
	direction direction
	target    *clause
	toEnd     bool
	stop      *clause
	field     string
}

type namedClause struct {
	hole string
	rule *clause
}

// Error is a fault in a pattern or rule.
type Error struct {
	path    string // the key at fault, such as rule.all[1].pattern
	message string // the cause, its place in a pattern, and the next step
	// Syntax is set when a pattern or a regular expression does not parse.
	Syntax bool
}

func (e *Error) Error() string { return e.path + ": " + e.message }

// FromCode returns the rule that is one pattern.
func FromCode(code Code) *Rule { return &Rule{root: &clause{code: &code}} }

// maxRuleBytes bounds a pattern or rule, and with it the depth of recursion over one.
const maxRuleBytes = 64 << 10

// ParseRule reads a rule from JSON: a rule object, which may also hold
// constraints and fix, or a whole ast-grep rule file with the object under "rule".
func ParseRule(raw []byte) (*Rule, error) {
	if len(raw) > maxRuleBytes {
		return nil, &Error{path: "rule", message: fmt.Sprintf("it is over %d bytes; split it", maxRuleBytes)}
	}
	var d decoder
	top := d.object("rule", raw)
	r := &Rule{}
	d.take(top, "language", &r.Language, "a language's name")
	d.take(top, "files", &r.Files, "a list of globs")
	d.take(top, "ignores", &r.Ignores, "a list of globs")
	d.take(top, "fix", &r.Fix, "text")
	if raw, ok := top.pop("constraints"); ok {
		constraints := d.object("constraints", raw)
		for _, hole := range slices.Sorted(maps.Keys(constraints.keys)) {
			if !isHoleName(hole) {
				d.fail("constraints", "%q is not a hole's name; write it in capitals, without $", hole)
			}
			r.constraints = append(r.constraints, namedClause{hole, d.clause(d.object("constraints."+hole, constraints.keys[hole]))})
		}
	}
	// These describe a finding, and change no match.
	for _, key := range []string{"id", "message", "severity", "note", "url", "labels", "metadata"} {
		top.pop(key)
	}
	if raw, ok := top.pop("rule"); ok {
		d.finish(top)
		top = d.object("rule", raw)
	}
	if r.root = d.clause(top); d.err != nil {
		return nil, d.err
	}
	return r, nil
}

// decoder keeps the first fault, so that reading can go on unchecked.
type decoder struct{ err *Error }

// object is a JSON object from which keys are taken as they are understood.
type object struct {
	path  string
	keys  map[string]json.RawMessage
	known []string
}

func (o *object) pop(key string) (json.RawMessage, bool) {
	raw, ok := o.keys[key]
	delete(o.keys, key)
	o.known = append(o.known, key)
	return raw, ok
}

func (d *decoder) fail(path, format string, args ...any) {
	if d.err == nil {
		d.err = &Error{path: path, message: fmt.Sprintf(format, args...)}
	}
}

func (d *decoder) object(path string, raw json.RawMessage) *object {
	const deepest = 100
	o := &object{path: path}
	if strings.Count(path, ".") > deepest {
		d.fail("rule", "it is nested over %d deep; flatten it", deepest)
	} else if json.Unmarshal(raw, &o.keys) != nil || o.keys == nil {
		d.fail(path, `it must be an object, such as {"pattern": "f($X)"}`)
	}
	return o
}

func (d *decoder) take(o *object, key string, into any, want string) bool {
	raw, ok := o.pop(key)
	if ok && (json.Unmarshal(raw, into) != nil || string(raw) == "null") {
		d.fail(o.path+"."+key, "it must be %s", want)
	}
	return ok
}

// finish refuses the keys that nothing took.
func (d *decoder) finish(o *object) {
	for _, key := range slices.Sorted(maps.Keys(o.keys)) {
		d.fail(o.path, "the key %q is not supported%s", key, refusal.SuggestOrList(key, o.known))
	}
}

func (d *decoder) clause(o *object) *clause {
	c := &clause{path: o.path + "."}
	given := len(o.keys)
	if raw, ok := o.pop("pattern"); ok {
		c.code = d.code(c.path+"pattern", raw)
	}
	if d.take(o, "kind", &c.kind, "the name of a node kind") && c.kind == "" {
		d.fail(c.path+"kind", "it is empty; syntaxTree shows the kinds of some code")
	}
	if source := ""; d.take(o, "regex", &source, "text") {
		var err error
		if c.regex, err = regexp.Compile(source); err != nil && d.err == nil {
			d.err = RegexError(c.path+"regex", source, err)
		}
	}
	c.all, c.any = d.clauses(o, "all"), d.clauses(o, "any")
	if raw, ok := o.pop("not"); ok {
		c.not = d.clause(d.object(c.path+"not", raw))
	}
	for _, way := range []direction{inside, has, precedes, follows} {
		if raw, ok := o.pop(string(way)); ok {
			c.relations = append(c.relations, d.relation(way, d.object(c.path+string(way), raw)))
		}
	}
	if d.finish(o); given == 0 {
		d.fail(o.path, "it says nothing to match; give it a pattern, kind or regex")
	}
	return c
}

func (d *decoder) clauses(o *object, key string) []*clause {
	var list []json.RawMessage
	if d.take(o, key, &list, "a list of rules") && len(list) == 0 {
		d.fail(o.path+"."+key, "it is empty; list at least one rule")
	}
	var clauses []*clause
	for i, raw := range list {
		clauses = append(clauses, d.clause(d.object(fmt.Sprintf("%s.%s[%d]", o.path, key, i), raw)))
	}
	return clauses
}

func (d *decoder) code(path string, raw json.RawMessage) *Code {
	code := &Code{}
	if !bytes.HasPrefix(raw, []byte("{")) {
		if json.Unmarshal(raw, &code.Text) != nil {
			d.fail(path, "it must be text, or an object with context and selector; in YAML, put it in quotes")
		}
		return code
	}
	o := d.object(path, raw)
	d.take(o, "context", &code.Text, "text")
	d.take(o, "selector", &code.Selector, "the name of a node kind")
	d.take(o, "strictness", &code.Strictness, "text")
	d.finish(o)
	return code
}

func (d *decoder) relation(way direction, o *object) relationClause {
	r := relationClause{direction: way}
	if way == inside || way == has {
		d.take(o, "field", &r.field, "the name of a field")
	}
	switch raw, ok := o.pop("stopBy"); {
	case !ok || string(raw) == `"neighbor"`:
	case string(raw) == `"end"`:
		r.toEnd = true
	case bytes.HasPrefix(raw, []byte("{")):
		r.toEnd, r.stop = true, d.clause(d.object(o.path+".stopBy", raw))
	default:
		d.fail(o.path+".stopBy", `it must be "neighbor", "end" or a rule`)
	}
	r.target = d.clause(o)
	return r
}
