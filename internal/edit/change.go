// Package edit owns every write to users' files: plans, their stored form, apply,
// undo, and the journal that makes each of them all or nothing. It knows no
// language, server or front door.
package edit

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// Change replaces the bytes from Start to End of a text.
type Change struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  []byte `json:"text,omitempty"`
}

// ordered returns changes by position, or refuses those that leave content or
// overlap. Inserts at one place keep their order; a repeated replacement counts once.
func ordered(name string, content []byte, changes []Change) ([]Change, error) {
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End)) })
	changes = slices.CompactFunc(changes, func(a, b Change) bool {
		return a.Start < a.End && a.Start == b.Start && a.End == b.End && bytes.Equal(a.Text, b.Text)
	})
	at := 0
	for _, c := range changes {
		switch {
		case c.Start < 0 || c.End < c.Start || c.End > len(content):
			return nil, refusal.New(refusal.Invalid, "an edit of %s runs backwards or outside its text (bytes %d to %d of %d); plan it again", name, c.Start, c.End, len(content))
		case c.Start < at:
			return nil, refusal.New(refusal.Invalid, "two edits overlap at line %d of %s; make them one at a time, or as steps of a batch",
				text.NewMapper(content).LineOf(c.Start)+1, name)
		}
		at = c.End
	}
	return changes, nil
}

// splice returns content after ordered changes, never nil, and the changes that restore it.
func splice(content []byte, changes []Change) (result []byte, back []Change) {
	result = make([]byte, 0, len(content))
	at := 0
	for _, c := range changes {
		result = append(result, content[at:c.Start]...)
		back = append(back, Change{len(result), len(result) + len(c.Text), content[c.Start:c.End]})
		result, at = append(result, c.Text...), c.End
	}
	return append(result, content[at:]...), back
}

// compose returns one ordered list that does what first and then second do.
// result is the text after both. Changes that touch become one.
func compose(first, second []Change, result []byte) []Change {
	if len(first) == 0 {
		return second
	}
	// Each change is placed in the text between the two lists, with the growth that it causes.
	type place struct{ start, end, first, second int }
	var places []place
	grown := 0
	for _, c := range first {
		growth := len(c.Text) - (c.End - c.Start)
		places = append(places, place{start: c.Start + grown, end: c.End + grown + growth, first: growth})
		grown += growth
	}
	for _, c := range second {
		places = append(places, place{start: c.Start, end: c.End, second: len(c.Text) - (c.End - c.Start)})
	}
	slices.SortStableFunc(places, func(a, b place) int { return a.start - b.start })
	var joined []Change
	var byFirst, bySecond int
	for i := 0; i < len(places); {
		start, end := places[i].start, places[i].end
		from, to := start-byFirst, start+bySecond
		for ; i < len(places) && places[i].start <= end; i++ {
			end, byFirst, bySecond = max(end, places[i].end), byFirst+places[i].first, bySecond+places[i].second
		}
		joined = append(joined, Change{from, end - byFirst, result[to : end+bySecond]})
	}
	return joined
}

// LineEnd returns the line end of the line that holds offset; on the last line,
// that of the line before. It is "" for a text of one line.
func LineEnd(content []byte, offset int) string {
	at := bytes.IndexAny(content[offset:], "\r\n") + offset
	if at < offset {
		at = bytes.LastIndexAny(content[:offset], "\r\n")
	}
	switch {
	case at < 0:
		return ""
	case bytes.HasPrefix(content[at:], []byte("\r\n")) || at > 0 && bytes.HasPrefix(content[at-1:], []byte("\r\n")):
		return "\r\n"
	}
	return string(content[at])
}

// Local returns the changes that put s in place of the bytes from start to end,
// with the line ends used there. Where those are mixed, unchanged lines keep their own.
func Local(content []byte, start, end int, s string) []Change {
	if start <= len(text.BOM) && bytes.HasPrefix(content[:start], []byte(text.BOM)) {
		s = strings.TrimPrefix(s, text.BOM)
	}
	old := string(content[start:end])
	if crlf := strings.Count(old, "\r\n"); crlf == 0 || crlf == strings.Count(old, "\n") {
		return []Change{{start, end, localText(content, start, s)}}
	}
	var changes []Change
	plain := 0 // how far start has come, in the text with LF alone
	advance := func(to int) int {
		for ; plain < to; plain, start = plain+1, start+1 {
			if bytes.HasPrefix(content[start:end], []byte("\r\n")) {
				start++
			}
		}
		return start
	}
	for _, e := range udiff.Lines(text.WithLF(old), text.WithLF(s)) {
		from := advance(e.Start)
		changes = append(changes, Change{from, advance(e.End), localText(content, from, e.New)})
	}
	return changes
}

func localText(content []byte, offset int, s string) []byte {
	if strings.Contains(s, "\n") {
		if end := LineEnd(content, offset); end != "" {
			s = strings.ReplaceAll(text.WithLF(s), "\n", end)
		}
	}
	return []byte(s)
}
