package resolve

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"lspmux/internal/index/facts"
	"lspmux/internal/text"
)

// Verdict says what one mention of a symbol's name is.
type Verdict uint8

// The verdicts. Of two for one word, the later in this list counts.
const (
	// Elsewhere means another declaration, or something outside. It is never a guess.
	Elsewhere Verdict = iota
	InComment
	InString
	// InText is a mention in a file that has no facts, such as a template.
	InText
	// Unexplained is code that may or may not mean the symbol.
	Unexplained
	// Related means a member that the symbol overrides or implements, or that
	// overrides it: a call there may reach the symbol, and a rename must follow.
	Related
	// Confirmed is a use of the symbol.
	Confirmed
	// Declares is the symbol's own name, or that of a twin such as its prototype.
	Declares
)

func (v Verdict) String() string {
	return [...]string{"elsewhere", "comment", "string", "text", "unexplained", "related", "confirmed", "declares"}[v]
}

// Mention is one whole-word occurrence of a symbol's name, or a use of an alias of it.
type Mention struct {
	Path     string
	Range    facts.Range
	Verdict  Verdict
	Evidence Evidence       // when Confirmed or Related
	Flags    facts.UseFlags // when it is a use
	// IsUse is false for a declaration, and for a word that is not code.
	IsUse bool
	// Aliased is set when the word is another name for the symbol, which a rename leaves alone.
	Aliased bool
}

// References judges every mention of a symbol in the repository; of a local, those
// in its file. They are sorted by place. With an error, some files went unread.
func (r *Resolver) References(ctx context.Context, target Symbol) ([]Mention, error) {
	return r.references(ctx, target, "")
}

// ReferencesIn is References within one file.
func (r *Resolver) ReferencesIn(ctx context.Context, target Symbol, path string) ([]Mention, error) {
	return r.references(ctx, target, path)
}

// errand is a word to look for in a file. The empty word stands for the file's imports.
type errand struct{ path, word string }

type search struct {
	target  Symbol
	only    string
	queue   []errand
	queued  map[errand]bool
	results map[place]Mention
}

type place struct {
	path  string
	start int32
}

func (s *search) add(word string, paths ...string) {
	for _, path := range paths {
		if e := (errand{path, word}); !s.queued[e] && (s.only == "" || s.only == path) {
			s.queued[e], s.queue = true, append(s.queue, e)
		}
	}
}

func (r *Resolver) references(ctx context.Context, target Symbol, only string) ([]Mention, error) {
	s := &search{target: target, only: only, queued: map[errand]bool{}, results: map[place]Mention{}}
	r.begin(s)
	var failure error
	for ; len(s.queue) > 0; s.queue = s.queue[1:] {
		if ctx.Err() != nil {
			failure = context.Cause(ctx)
			break
		}
		failure = cmp.Or(failure, r.examine(s, s.queue[0]))
	}
	return slices.SortedFunc(maps.Values(s.results), func(a, b Mention) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), cmp.Compare(a.Range.Start, b.Range.Start))
	}), failure
}

func (r *Resolver) begin(s *search) {
	defer r.lock()()
	t, ok := r.private(s.target)
	if !ok {
		return
	}
	name := t.facts().Name
	// An argument may be passed by a parameter's name from anywhere.
	byName := t.kind() == facts.Parameter && t.f.rules.NamedArguments
	if s.add(name, t.f.path); s.only != "" {
		s.add(name, s.only)
		s.add("", s.only)
	} else if !t.isLocal() || byName {
		s.add(name, r.source.Mentioning(wordOf(name))...)
	}
	if t.is(facts.ExportOnly) && isDefault(name) {
		s.add("", r.source.Importing(t.f.path)...)
	}
}

func isDefault(name string) bool { return name == "default" || slices.Contains(wholeModule[:], name) }

func (r *Resolver) examine(s *search, e errand) error {
	defer r.lock()()
	t, ok := r.private(s.target)
	if !ok {
		return nil
	}
	j, f := r.judgeFor(t), r.file(e.path)
	if f != nil && f.rules.Family == t.f.rules.Family {
		r.followAliases(s, j, f, e.word)
	}
	if e.word != t.facts().Name {
		for i := 0; f != nil && i < len(f.Uses); i++ {
			if u := &f.Uses[i]; u.Name == e.word {
				if m := j.word(f, u.Range()); m.Verdict == Confirmed {
					m.Aliased = true
					s.results[place{f.path, u.Start}] = m
				}
			}
		}
		return nil
	}
	content, err := r.source.Text(e.path)
	if err != nil {
		return fmt.Errorf("%s could not be read: %w", e.path, err)
	}
	for _, start := range wholeWords(content, e.word, f != nil && (f.rules.Exports || f.rules.Overloads && !f.rules.Extensions)) {
		m := Mention{Path: e.path, Range: facts.Range{Start: start, End: start + int32(len(e.word))}, Verdict: InText}
		if f != nil && f.rules.Known {
			m = j.word(f, m.Range)
		}
		s.results[place{e.path, start}] = m
	}
	return nil
}

// followAliases queues the other names that a file gives the target.
func (r *Resolver) followAliases(s *search, j *judge, f *file, word string) {
	if j.target.isMember() && !f.rules.Exports && !f.rules.Qualified && !f.rules.Crates {
		return
	}
	for i := range f.Symbols {
		alias, sym := symbol{f, int32(i)}, &f.Symbols[i]
		if sym.Kind != facts.Alias && (!f.rules.Exports || !isAlias(alias)) || sym.Name == j.target.facts().Name {
			continue
		}
		if source, ok := sym.Value.Use(); ok && f.Uses[source].Name != word && word != "" || !j.means(r.follow(alias)) {
			continue
		}
		switch {
		case sym.Flags&facts.ExportOnly != 0 && isDefault(sym.Name):
			s.add("", r.source.Importing(f.path)...)
			s.add(sym.Name, r.source.Importing(f.path)...)
			continue
		case sym.Flags&facts.Exported != 0 || f.rules.OpensPassOn && !f.IsLocal(sym):
			s.add(sym.Name, r.source.Mentioning(wordOf(sym.Name))...)
		}
		s.add(sym.Name, f.path)
		if sym.Flags&facts.Unnamed == 0 && (s.only == "" || s.only == f.path) {
			s.results[place{f.path, sym.Start}] = Mention{Path: f.path, Range: sym.NameRange(), Verdict: Confirmed,
				Evidence: ByImport, Flags: facts.Imported, IsUse: true, Aliased: true}
		}
	}
}

// wordOf returns the longest plain word in a name such as "#size" or "empty?".
func wordOf(name string) string {
	words := text.Fields(name)
	if len(words) == 0 {
		return name
	}
	return slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) })
}

// wholeWords returns where word stands alone. dollar tells whether "$" is a letter.
func wholeWords(content []byte, word string, dollar bool) []int32 {
	joins := func(c rune, _ int) bool { return text.IsWord(c) || dollar && c == '$' }
	var starts []int32
	for at := 0; word != ""; at++ {
		next := bytes.Index(content[at:], []byte(word))
		if next < 0 {
			break
		}
		if at += next; !joins(utf8.DecodeLastRune(content[:at])) && !joins(utf8.DecodeRune(content[at+len(word):])) {
			starts = append(starts, int32(at))
		}
	}
	return starts
}
