package index

import (
	"errors"
	"io/fs"
	"maps"
	"slices"

	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// stored runs ask on the store. If that fails, it runs again on the one that replaces it.
func (v *View) stored(ask func(p *partition) error) *partition {
	for {
		p := v.ix.partition(v.listing)
		if len(p.byID) == 0 {
			return p
		}
		err := ask(p)
		if err == nil {
			return p
		}
		v.ix.failed(p.store, err)
	}
}

// posted returns the stored files that have every one of terms, with the count of the last.
func (v *View) posted(terms ...term) (map[string]int32, *partition) {
	var found map[string]int32
	p := v.stored(func(p *partition) error {
		var kept map[string]int32
		for i, t := range terms {
			postings, err := p.store.postings(t)
			if err != nil {
				return err
			}
			before := kept
			kept = map[string]int32{}
			for _, posting := range postings {
				for _, e := range p.byID[posting.id()] {
					if (i == 0 || before[e.Path] > 0) && !v.isUnsaved(e.Path) {
						kept[e.Path] = posting.count()
					}
				}
			}
		}
		found = kept
		return nil
	})
	return found, p
}

// scan returns the files among entries, and the unsaved ones, that hold name.
func (v *View) scan(name string, entries []*entry, wanted func(language string) bool) []string {
	terms := termsOf(wordTerm, name)
	entries = slices.DeleteFunc(entries, func(e *entry) bool {
		c, known := e.stored.Load(), e.sketch.Load()
		return known != nil && !known.mayHold(terms) || c != nil && c.problem == problemBinary || v.isUnsaved(e.Path) ||
			!wanted(e.Language) || e.Language == "" && e.Size > int64(v.ix.opts.Limits.FileBytes) // a dump or a log
	})
	found := make([]string, len(entries))
	inParallel(len(entries), func(i int) {
		e, held, err := entries[i], false, ErrLate
		if !v.Expired() {
			held, err = e.holds(name, terms, v.Expired)
		}
		if held {
			found[i] = e.Path
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			v.miss(e.Path, refusal.Cause(err))
		}
	})
	paths := slices.DeleteFunc(found, func(path string) bool { return path == "" })
	for _, path := range v.unsaved {
		if doc := v.request.Unsaved[path]; wanted(doc.Language) && text.HasWord(doc.Text, name) {
			paths = append(paths, path)
		}
	}
	return paths
}

// Mentions returns the text files in which name stands as a whole word: in code,
// comments or strings, in any language or none. It loses none, and may rarely add one.
func (v *View) Mentions(name string) []string {
	return v.MentionsIn(name, func(string) bool { return true })
}

// MentionsIn is Mentions for the files of some languages.
func (v *View) MentionsIn(name string, wanted func(language string) bool) []string {
	return slices.DeleteFunc(v.having(wordTerm, name, wanted), func(path string) bool { return !wanted(v.Language(path)) })
}

// Lacks returns a test for the files whose stored words do not include name. It
// reads no file, and so is false of every file whose words are not stored.
func (v *View) Lacks(name string) func(path string) bool {
	terms := termsOf(wordTerm, name)
	holding, p := v.posted(terms...)
	return func(path string) bool {
		among := func(entries []*entry) bool {
			_, found := search(entries, path)
			return found
		}
		return len(terms) > 0 && holding[path] == 0 && !v.isUnsaved(path) && among(v.listing.entries) && !among(p.pending) && !among(p.unread)
	}
}

// Declaring returns the files that may declare name, or a name with it as a word,
// other than as an import or a local variable. It parses nothing: of the files
// that are not stored, it lists all that mention name.
func (v *View) Declaring(name string) []string { return v.having(declaredTerm, name, v.Parses) }

func (v *View) having(kind termKind, name string, wanted func(language string) bool) []string {
	terms := termsOf(kind, name)
	counts, p := v.posted(terms...)
	rest := slices.Concat(p.pending, p.unread)
	if len(terms) == 0 {
		rest = slices.Clone(v.listing.entries)
	}
	paths := slices.AppendSeq(v.scan(name, rest, wanted), maps.Keys(counts))
	if v.request.Unlisted != nil {
		for asked := range v.keys.Range {
			if source, err := v.Text(asked.(string)); err == nil && v.Has(asked.(string)) && text.HasWord(source, name) {
				paths = append(paths, asked.(string))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
