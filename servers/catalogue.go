// Package servers owns language server processes: which exist, where they are
// installed, and how each is started, kept in step with the documents, waited
// for and restarted. It is a complete LSP client to each, whatever the editor
// lacks. It does not decide which server a file or a method goes to.
package servers

import (
	"bytes"
	_ "embed"
	"regexp"
	"slices"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"lspmux/internal/config"
	"lspmux/internal/language"
)

//go:embed catalogue.toml
var catalogueTOML []byte

// entry is what the catalogue says about one server.
type entry struct {
	config.Server
	Install     string
	Npx         []string
	Environment []string // the variables whose values tell instances apart
	Section     string   // the key under which bare settings belong
	Interpreter string   // the setting that names the project's Python
	SearchPath  string   `toml:"search_path"` // the setting that takes the source folders of a workspace's members
	Helper      bool     // it adds to another server and knows no symbols
	OnSave      string   `toml:"on_save"` // the checks that it runs only on saved files
	SlowStart   bool     `toml:"slow_start"`
	Native      nativeRule
	Ready       readyRule
	Watch       *regexp.Regexp // files that it is told of even before it asks, which it does only after reading them
	OpenNew     *regexp.Regexp `toml:"open_new"` // new files that it notices only once they are opened
	Reopen      *regexp.Regexp // files of which it keeps the text that it last saw, whatever happens on disk
	// StagedPush matches the files whose diagnostics are asked for when a request needs them all, as the
	// server pushes type errors at once and its analysers' findings later. Editors get the pushes.
	StagedPush  *regexp.Regexp            `toml:"staged_push"`
	LanguageIDs map[string]*regexp.Regexp `toml:"language_ids"` // the paths that it must be given each id for
	Quirks      []string
}

// languageID returns the languageId under which the server is given a document.
func (e *entry) languageID(doc *Document) string {
	for id, paths := range e.LanguageIDs {
		if paths.MatchString(doc.Path) {
			return id
		}
	}
	return language.ID(doc.Language, doc.Path)
}

func (e *entry) has(quirk string) bool { return slices.Contains(e.Quirks, quirk) }

// matches is false for a rule that the entry does not have.
func matches(rule *regexp.Regexp, s string) bool { return rule != nil && rule.MatchString(s) }

// nativeRule describes a server that ships inside an npm package from one major version on.
type nativeRule struct {
	Package, Program string
	Major            int
}

// readyRule says when a server's answers about other files can be believed.
type readyRule struct {
	Log      *regexp.Regexp // a log line that must have been seen
	Rescan   *regexp.Regexp // files whose creation or removal makes that line due again
	Progress *regexp.Regexp // titles of progress that must not be running
	Status   struct {
		Method, Field, Value string
		Once                 bool // other values do not take readiness back
	}
	Diagnostics bool           // the first diagnostics must have come
	Parsed      string         // a glob of the files that must have been parsed
	Settle      config.Seconds // how long all this must hold, the first time
}

// Language is how the files of one language family are served.
type Language struct {
	// Servers lists chains. Each runs, with the first of its servers that starts.
	Servers []config.Chain
	// Markers are the files that make a folder a project's root.
	Markers []string
	// Symbols is set when a search for workspace symbols should start the servers.
	Symbols bool
}

// Triggers are the characters at which some catalogued server wants to be asked.
type Triggers struct {
	Completion, Signature, Retrigger []string
	OnType                           []string `toml:"on_type"`
}

type catalogueFile struct {
	Triggers  Triggers
	Languages map[string]Language
	Servers   map[string]entry
}

var catalogue = sync.OnceValue(func() catalogueFile {
	var c catalogueFile
	if err := toml.NewDecoder(bytes.NewReader(catalogueTOML)).DisallowUnknownFields().Decode(&c); err != nil {
		panic(err)
	}
	return c
})

// TriggerCharacters returns the catalogue's trigger characters.
func TriggerCharacters() Triggers { return catalogue().Triggers }

// Serving returns how a language is served under cfg. The settings of its
// family apply first, then its own.
func Serving(cfg *config.Config, family, name string) Language {
	serving, known := catalogue().Languages[family]
	serving.Symbols = serving.Symbols || !known
	for _, own := range []config.Language{cfg.Languages[family], cfg.Languages[name]} {
		if own.Servers != nil {
			serving.Servers = own.Servers
		}
		if own.Markers != nil {
			serving.Markers = own.Markers
		}
	}
	return serving
}

// OnSave names the checks that the server runs only on saved files, or is "".
func (s *Spec) OnSave() string { return s.entry.OnSave }
