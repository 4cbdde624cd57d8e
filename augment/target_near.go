package augment

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// notFound says what is near the symbol, and where lspmux could not look.
func (t Target) notFound(ctx context.Context, snap *workspace.Snapshot, symbol symbolName, named []*Resolved, skipped []workspace.Skipped) error {
	const suggested = 5
	where, reason := "", refusal.NotFound
	if t.Path != "" {
		where = " in " + snap.Rel(snap.Resolve(t.Path))
	}
	if t.Line > 0 {
		where += fmt.Sprintf(" at line %d", t.Line)
	}
	if len(named) == 0 {
		named = nearDeclarations(ctx, snap, t.Path, symbol.word)
	}
	var near []string
	for _, r := range named {
		name := fmt.Sprintf("%s (%s:%d)", text.Clip(r.Named().NamePath, 80), snap.Rel(r.Path), r.Position().Line+1)
		if near = append(near, name); len(near) == suggested {
			break
		}
	}
	hint := "; list what is there with symbols, or give the path, line and column of a local name"
	if len(near) > 0 {
		hint = "; did you mean " + strings.Join(near, ", ") + "?"
	}
	if len(skipped) > 0 {
		hint += fmt.Sprintf("\nIt may be in %s, which was skipped: %s", snap.Rel(skipped[0].Path), skipped[0].Reason)
		if len(skipped) > 1 {
			hint += fmt.Sprintf(" (and %d more were)", len(skipped)-1)
		}
		if skipped[0].Path == snap.Resolve(t.Path) {
			reason = refusal.Unsupported
		}
	}
	return refusal.New(reason, "found no declaration of %q%s%s", text.Clip(t.Symbol, 80), where, hint)
}

// nearDeclarations returns declarations whose names are like word, the likeliest
// first. It only serves a hint, so it parses few files and lets failures pass.
func nearDeclarations(ctx context.Context, snap *workspace.Snapshot, under, word string) []*Resolved {
	const mostWords, mostFiles = 6, 100
	set, err := snap.Files(ctx, workspace.Scope{Path: under})
	if err != nil {
		return nil
	}
	var paths []string
	for _, file := range set.Files {
		if file.Language != "" {
			paths = append(paths, file.Path)
		}
	}
	byFile, _ := workspace.Each(ctx, snap, "Looking for near names", paths, func(path string) (map[string]bool, error) {
		content, _ := snap.ReadSource(path)
		return wordsLike(content, word), nil
	})
	words := map[string]bool{}
	for _, some := range byFile {
		maps.Copy(words, some)
	}
	delete(words, word)
	var near []string
	for len(near) < mostWords {
		nearest := refusal.Nearest(word, slices.Collect(maps.Keys(words)))
		if nearest == "" {
			break
		}
		near = append(near, nearest)
		delete(words, nearest)
	}
	if near == nil {
		return nil
	}
	holding, err := snap.MayDeclare(ctx, under, near...)
	if err != nil {
		return nil
	}
	files, _ := byGrammar(snap, holding.Files)
	found, _ := declared(ctx, snap, holding, files[:min(len(files), mostFiles)], func(_ string, d *ast.Declaration) bool { return slices.Contains(near, d.Name) })
	slices.SortStableFunc(found, func(a, b *Resolved) int {
		return slices.Index(near, a.Named().Name) - slices.Index(near, b.Named().Name)
	})
	return found
}

// wordsLike returns the words of content that start or end as word does and are not
// much shorter. A slip of the hand seldom spoils both ends.
func wordsLike(content []byte, word string) map[string]bool {
	const caseBit = 0x20
	words := map[string]bool{}
	for w := range bytes.FieldsFuncSeq(content, func(r rune) bool { return !text.IsWord(r) }) {
		alike := w[0]|caseBit == word[0]|caseBit || w[len(w)-1]|caseBit == word[len(word)-1]|caseBit
		if alike && 3*len(w) >= 2*len(word) && !words[string(w)] {
			words[string(w)] = true
		}
	}
	return words
}
