package resolve

import (
	"bytes"
	_ "embed"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed rules.toml
var rulesTOML []byte

// rules is how one language differs from the others. rules.toml explains each field.
type rules struct {
	Like   string
	Family string
	Native bool
	Known  bool `toml:"-"` // false for a language that has no rules

	ImplicitSelf   bool `toml:"implicit_self"`
	ClassScope     bool `toml:"class_scope"`
	LateParameters bool `toml:"late_parameters"`
	Shadowing      bool
	TypeNames      bool `toml:"type_names"`
	CallNames      bool `toml:"call_names"`
	Overloads      bool
	Dynamic        bool
	NamedArguments bool `toml:"named_arguments"`

	Folders         bool
	Qualified       bool
	Global          bool
	Exports         bool
	OpensPassOn     bool `toml:"opens_pass_on"`
	ModulesAsValues bool `toml:"modules_as_values"`
	Crates          bool
	Submodules      bool
	IndexFiles      []string `toml:"index_files"`

	Extensions  bool
	Structural  bool
	Pointers    bool
	MapYields   string `toml:"map_yields"`
	Constructor string
	Hooks       struct{ Call, Index, Iterate, Enter string }

	Types, Functions, Methods map[string]string
}

var allRules = sync.OnceValue(func() map[string]*rules {
	var all map[string]*rules
	if err := toml.NewDecoder(bytes.NewReader(rulesTOML)).DisallowUnknownFields().Decode(&all); err != nil {
		panic(err)
	}
	for _, r := range all {
		r.Known = true
		for _, words := range []*map[string]string{&r.Types, &r.Functions, &r.Methods} {
			*words = byWord(*words)
		}
	}
	for _, r := range all {
		if r.Like != "" {
			dynamic := r.Dynamic
			*r = *all[r.Like]
			r.Dynamic = dynamic
		}
	}
	return all
})

// byWord turns {meaning = "a b"} into {a = meaning, b = meaning}.
func byWord(meanings map[string]string) map[string]string {
	words := map[string]string{}
	for meaning, list := range meanings {
		for word := range strings.FieldsSeq(list) {
			words[word] = meaning
		}
	}
	return words
}

// rulesOf returns a language's rules. One without any has names in scope and nothing else.
func rulesOf(language string) *rules {
	if r := allRules()[language]; r != nil {
		return r
	}
	return &rules{Family: language}
}
