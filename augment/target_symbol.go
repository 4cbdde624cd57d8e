package augment

import (
	"context"
	"path"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// symbolName is a symbol as a user wrote it.
type symbolName struct {
	// forms are the name paths that it could be: a dot may part names or belong to one.
	forms []string
	// word is its last word, which any file that declares it holds.
	word string
	// owner is the word before that, if any. A file that declares it has that in its text or its path.
	owner string
}

func parseSymbol(symbol string) symbolName {
	symbol = strings.TrimSpace(symbol)
	// "Cart#total" is Ruby's way, while "Cart.#total" names a private member in JavaScript.
	parted := strings.NewReplacer(".#", "/#", "/#", "/#", "::$", "/", "::", "/", "->", "/", ".", "/", "#", "/", `\`, "/", "(*", "", "()", "", ")", "")
	name := symbolName{forms: []string{symbol}, word: symbol}
	if form := parted.Replace(symbol); form != symbol && !strings.HasPrefix(symbol, "#") {
		name.forms = append(name.forms, form)
	}
	if words := text.Fields(symbol); len(words) > 0 {
		if name.word = words[len(words)-1]; len(words) > 1 {
			name.owner = words[len(words)-2]
		}
	}
	return name
}

// ends reports whether the symbol is namePath or its last names. A leading slash asks for all of it.
func (s symbolName) ends(namePath string) bool {
	return slices.ContainsFunc(s.forms, func(form string) bool {
		if whole, anchored := strings.CutPrefix(form, "/"); anchored {
			return namePath == whole
		}
		before, ok := strings.CutSuffix(namePath, form)
		return ok && (before == "" || strings.HasSuffix(before, "/"))
	})
}

// fit says how well a declaration answers to a symbol. Only the best fits are candidates.
type fit int

const (
	fitNone   fit = iota
	fitMarkup     // a key, heading or element, which code outranks
	fitFolder     // the symbol starts with the file's or folder's name, as in "http.Get"
	fitLocal
	fitName
)

func (s symbolName) fit(rel string, d *ast.Declaration) fit {
	switch {
	case !s.ends(d.NamePath):
		if !d.Local && (s.ends(path.Dir(rel)+"/"+d.NamePath) || s.ends(strings.TrimSuffix(rel, path.Ext(rel))+"/"+d.NamePath)) {
			return fitFolder
		}
	case slices.Contains([]ast.Kind{ast.KindKey, ast.KindObject, ast.KindArray, ast.KindHeading, ast.KindElement}, d.Kind):
		return fitMarkup
	case d.Local:
		return fitLocal
	default:
		return fitName
	}
	return fitNone
}

func (t Target) bySymbol(ctx context.Context, snap *workspace.Snapshot, all bool) ([]*Resolved, error) {
	symbol := parseSymbol(t.Symbol)
	if symbol.word == "" {
		return nil, refusal.Usage("symbol is blank; give a name such as Cart/total")
	}
	set, err := snap.MayDeclare(ctx, t.Path, symbol.word)
	if err != nil {
		return nil, err
	}
	wanted := func(_ string, d *ast.Declaration) bool { return text.HasWord([]byte(d.Name), symbol.word) }
	parsed, others := byGrammar(snap, set.Files)
	// Thousands of classes may have a method of that name, and their files need not be read if one fits.
	named, skipped := declared(ctx, snap, set, set.Naming(parsed, symbol.owner), func(path string, d *ast.Declaration) bool {
		return wanted(path, d) && symbol.fit(snap.Rel(path), d) != fitNone
	})
	found := t.best(snap, symbol, named)
	if len(found) == 0 {
		named, skipped = declared(ctx, snap, set, parsed, wanted)
	}
	// A server is slow to start, so an operation with a target in hand goes without it.
	if all || len(found) == 0 {
		others = slices.DeleteFunc(others, func(f workspace.File) bool { return !set.Single && !language.IsCode(f.Language) && len(found) > 0 })
		more, unknown := declared(ctx, snap, set, others, wanted)
		named, skipped = append(named, more...), append(skipped, unknown...)
		slices.SortStableFunc(named, func(a, b *Resolved) int { return strings.Compare(a.Path, b.Path) })
		found = t.best(snap, symbol, named)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if skipped = append(skipped, set.Skipped...); len(found) == 0 {
		return nil, t.notFound(ctx, snap, symbol, named, skipped)
	}
	for _, r := range found {
		r.Skipped = skipped
	}
	return found, nil
}

// best returns the declarations that fit the symbol best.
func (t Target) best(snap *workspace.Snapshot, symbol symbolName, named []*Resolved) (found []*Resolved) {
	best := fitMarkup
	for _, r := range named {
		d := r.Named()
		if t.Line > 0 && (t.Line <= r.Mapper.LineOf(d.Full.Start) || t.Line > r.Mapper.LineOf(d.Full.End)+1) {
			continue
		}
		switch f := symbol.fit(snap.Rel(r.Path), d); {
		case f > best:
			best, found = f, []*Resolved{r}
		case f == best:
			found = append(found, r)
		}
	}
	return withoutEchoes(found)
}

// byGrammar parts the files whose outline lspmux reads from the others.
func byGrammar(snap *workspace.Snapshot, files []workspace.File) (parsed, others []workspace.File) {
	for _, file := range files {
		if hasOutline(snap, file.Language) {
			parsed = append(parsed, file)
		} else {
			others = append(others, file)
		}
	}
	return parsed, others
}

func hasOutline(snap *workspace.Snapshot, name string) bool {
	_, err := snap.Grammar(name)
	return !workspace.IsNoGrammar(err) || name == workspace.Markdown
}

// declared returns the wanted declarations of some of a set's files, and the files that failed.
func declared(ctx context.Context, snap *workspace.Snapshot, set *workspace.Declarers, files []workspace.File, wanted func(path string, d *ast.Declaration) bool) ([]*Resolved, []workspace.Skipped) {
	byFile, skipped := workspace.EachFile(ctx, snap, "Reading declarations", files, func(file workspace.File) (found []*Resolved, err error) {
		listed, indexed := set.Indexed(file.Path)
		if listed = slices.DeleteFunc(listed, func(d ast.Declaration) bool { return !wanted(file.Path, &d) }); indexed && len(listed) == 0 {
			return nil, nil
		}
		content, err := snap.Read(file.Path)
		if err != nil {
			return nil, err
		}
		r := Resolved{Path: file.Path, Language: file.Language, Mapper: text.NewMapper(content)}
		// The text decides for a file that has just changed, and for a name that is not as written.
		moved := func(d ast.Declaration) bool {
			return d.Full.End > len(content) || string(content[d.NameSpan.Start:d.NameSpan.End]) != d.Name
		}
		switch {
		case indexed && !slices.ContainsFunc(listed, moved):
		case hasOutline(snap, file.Language):
			r.Declarations, r.Tree, err = snap.Outline(ctx, r.Language, content, true)
			listed = r.Declarations
		case language.IsCode(file.Language):
			listed, err = snap.ServerOutline(ctx, file, r.Mapper)
			r.Unparsed = &workspace.NoGrammarError{Language: file.Language}
		default:
			err = &workspace.NoGrammarError{Language: file.Language}
		}
		for i := range listed {
			if place := r; wanted(file.Path, &listed[i]) {
				if place.Listed, place.Offset = &listed[i], listed[i].NameSpan.Start; r.Declarations != nil {
					place.Declaration = place.Listed
				}
				found = append(found, &place)
			}
		}
		return found, err
	})
	return slices.Concat(byFile...), skipped
}

// withoutEchoes drops what only repeats another candidate's name: the prototype of
// a definition, and the constructor of a class.
func withoutEchoes(found []*Resolved) []*Resolved {
	defined := map[string]bool{}
	for _, r := range found {
		defined[r.Named().NamePath] = defined[r.Named().NamePath] || !r.Named().Forward
	}
	return slices.DeleteFunc(found, func(r *Resolved) bool {
		d := r.Named()
		return d.Forward && defined[d.NamePath] || d.Kind == ast.KindConstructor && defined[d.Owner()]
	})
}
