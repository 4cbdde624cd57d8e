package verdict

import (
	"bytes"
	_ "embed"
	"regexp"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"lspmux/internal/language"
	"lspmux/internal/text"
)

//go:embed rules.toml
var rulesTOML []byte

// rules is how one language family reaches code. rules.toml explains each field.
type rules struct {
	Entries, Tests, Hooks, Standard whole
	Forwarders                      whole
	PlainDecorators                 whole `toml:"plain_decorators"`
	PlainBases                      whole `toml:"plain_bases"`
	InertBases                      whole `toml:"inert_bases"`
	StreamBases                     whole `toml:"stream_bases"`
	StreamMembers                   whole `toml:"stream_members"`
	StreamSigns                     whole `toml:"stream_signs"`
	PlainMetaclasses                whole `toml:"plain_metaclasses"`
	PlainCalls                      whole `toml:"plain_calls"`

	Marks, Directives, Registers, Keyed pattern
	EntryFiles                          pattern `toml:"entry_files"`
	PlainFields                         pattern `toml:"plain_fields"`
	OwnLookups                          pattern `toml:"own_lookups"`
	StateLookups                        pattern `toml:"state_lookups"`
	Creates                             pattern
	ByString                            pattern `toml:"by_string"`
	Lookups, Dispatches                 []pattern

	Reflection      []string
	Modules         string
	Hides, Implicit bool
	Package         struct {
		Manifests                     []string
		Publishes, Withholds, Private pattern
		Needs                         string
	}
}

// pattern is compiled on first use. One that a family lacks matches nothing.
type pattern struct{ compiled func() *regexp.Regexp }

func lazy(expression string) pattern {
	return pattern{sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })}
}

func (p *pattern) UnmarshalText(expression []byte) error {
	*p = lazy(string(expression))
	return nil
}

func (p *pattern) in(s string) bool {
	return p.compiled != nil && p.compiled().MatchString(text.Plain(s))
}

// whole is a pattern that must match all of a text.
type whole struct{ pattern }

func (w *whole) UnmarshalText(expression []byte) error {
	w.pattern = lazy(`^(?s:` + string(expression) + `)$`)
	return nil
}

var allRules = sync.OnceValue(func() map[string]*rules {
	var all map[string]*rules
	if err := toml.NewDecoder(bytes.NewReader(rulesTOML)).DisallowUnknownFields().Decode(&all); err != nil {
		panic(err)
	}
	return all
})

// rulesOf returns nil for a language of which it is not known how it reaches code.
func rulesOf(lang string) *rules { return allRules()[language.Family(lang)] }
