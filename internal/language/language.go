// Package language decides which language a file is written in. The router and
// the syntax engine both ask it, so they always agree. It reads no files.
package language

import (
	"bytes"
	"cmp"
	_ "embed"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"lspmux/internal/config"
	"lspmux/internal/text"
)

//go:embed languages.toml
var tableTOML []byte

type row struct {
	Family     string
	ID         string
	IDs        map[string]string
	Aliases    []string
	Extensions []string
	Names      []string
	Shebangs   []string
}

var table = sync.OnceValue(func() map[string]row {
	var rows map[string]row
	if err := toml.Unmarshal(tableTOML, &rows); err != nil {
		panic(err)
	}
	return rows
})

// Family returns the language whose servers also serve name: "typescript" for "tsx".
func Family(name string) string { return cmp.Or(table()[name].Family, name) }

// ID returns the languageId that servers expect for a file of that language.
func ID(name, file string) string {
	r := table()[name]
	return cmp.Or(r.IDs[text.Ext(file)], r.ID, name)
}

// Detector names the language of files. It is safe for concurrent use.
type Detector struct {
	globs                            []string // longest first, as the most specific
	byGlob                           map[string]string
	byID, byName, byExt, byInterpret map[string]string
}

// NewDetector returns a detector for the known languages and those that cfg adds.
func NewDetector(cfg *config.Config) *Detector {
	d := &Detector{
		globs: slices.SortedFunc(maps.Keys(cfg.FileTypes), func(a, b string) int {
			return cmp.Or(len(b)-len(a), strings.Compare(a, b))
		}),
		byGlob: cfg.FileTypes, byID: map[string]string{}, byName: map[string]string{},
		byExt: map[string]string{}, byInterpret: map[string]string{},
	}
	enter := func(into map[string]string, name string, keys ...string) {
		for _, key := range keys {
			into[strings.ToLower(key)] = name
		}
	}
	for name, r := range table() {
		enter(d.byID, name, name, cmp.Or(r.ID, name))
		enter(d.byID, name, r.Aliases...)
		enter(d.byName, name, r.Names...)
		enter(d.byExt, name, r.Extensions...)
		enter(d.byInterpret, name, r.Shebangs...)
	}
	for _, name := range slices.Sorted(maps.Keys(cfg.Languages)) {
		enter(d.byID, name, name)
		for _, ext := range cfg.Languages[name].Extensions {
			enter(d.byExt, name, "."+strings.TrimPrefix(ext, "."))
		}
	}
	return d
}

// Names returns every language, sorted.
func (d *Detector) Names() []string { return slices.Compact(slices.Sorted(maps.Values(d.byID))) }

// Named returns the language that a name, alias or languageId stands for, or "".
func (d *Detector) Named(id string) string { return d.byID[strings.ToLower(id)] }

// Detect returns the language of a file, or "". The path is relative to the
// workspace, or absolute outside it. head is the start of the file's text, read
// for a shebang when the name decides nothing; it may be nil.
func (d *Detector) Detect(file string, head []byte) string {
	file = filepath.ToSlash(file)
	base := path.Base(file)
	if name := d.configured(file); name != "" {
		return name
	}
	base = strings.ToLower(base)
	if name := cmp.Or(d.byName[base], d.byExt[path.Ext(base)]); name != "" {
		return name
	}
	return d.byInterpret[interpreter(head)]
}

// DetectOpen is Detect for a document that an editor opened under a languageId.
// The id wins over the file's name, but not over configured file types, nor
// over a more exact member of its family: some editors call TSX "typescript".
func (d *Detector) DetectOpen(id, file string, head []byte) string {
	named, detected := d.Named(id), d.Detect(file, head)
	if named == "" || named == "typescript" && detected == "tsx" || d.configured(filepath.ToSlash(file)) != "" {
		return detected
	}
	return named
}

func (d *Detector) configured(file string) string {
	for _, glob := range d.globs {
		pattern, file := text.Composed(glob), text.Composed(file)
		if doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern, path.Base(file)) {
			return cmp.Or(d.Named(d.byGlob[glob]), d.byGlob[glob])
		}
	}
	return ""
}

// interpreter returns the program of a shebang line, without its version.
func interpreter(head []byte) string {
	line, ok := bytes.CutPrefix(text.TrimBOM(head), []byte("#!"))
	if !ok {
		return ""
	}
	line, _, _ = bytes.Cut(text.LoneCRsAsLF(line[:min(len(line), headBytes)]), []byte("\n"))
	for word := range strings.FieldsSeq(string(line)) {
		program := strings.ToLower(path.Base(word))
		if program != "env" && !strings.HasPrefix(word, "-") && !strings.Contains(word, "=") {
			return strings.TrimRight(program, "0123456789.")
		}
	}
	return ""
}
