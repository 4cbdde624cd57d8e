package pack

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"lspmux/ast"
	"lspmux/internal/text"
)

// Excerpt is a passage, or the part of one that fits.
type Excerpt struct {
	Path  string // real path
	Range text.Range
	// Text is what stands in Range, with LF between lines.
	Text   string
	Symbol string
	Kind   ast.Kind
	// Cut is set when the passage goes on outside Range. Signature is set when its symbol's does not stand in Text.
	Cut              bool
	Signature        string
	Evidence, Reason string
}

// Fill returns the best excerpts whose costs add up to no more than room. Cost
// counts characters, with all that is printed around an excerpt. Generated files come last.
func (r *Ranking) Fill(room int, cost func(Excerpt) int) []Excerpt {
	type choice struct {
		*passage
		Excerpt
		cost int
	}
	var chosen []choice
	texts := map[string]bool{}
	isNew := func(e Excerpt) bool {
		key := strings.Join(strings.Fields(e.Text), " ")
		known := texts[key]
		texts[key] = true
		return !known
	}
	left, misses := room, 0
	for _, p := range r.ranked {
		allowed := max(float64(room)*firstShare/(1+shrinking*float64(len(chosen))), leastRoom)
		if p.pin > 0 {
			allowed = max(allowed, float64(left)/3)
		}
		e := r.excerpt(p, int(allowed))
		for over := cost(e) - left; len(chosen) == 0 && over > 0 && len(e.Text)-over >= shortestText; over = cost(e) - left {
			e = r.excerpt(p, len(e.Text)-over)
		}
		if price := cost(e); price > left {
			if misses++; misses > 20 {
				break
			}
		} else if isNew(e) {
			chosen, left = append(chosen, choice{p, e, price}), left-price
		}
	}
	// What is left over goes to the best of those that were cut.
	for i, c := range chosen {
		if c.Cut && left > int(leastRoom) {
			if e := r.excerpt(c.passage, len(c.Text)+left*9/10); cost(e)-c.cost <= left && isNew(e) {
				chosen[i].Excerpt, left = e, left-cost(e)+c.cost
			}
		}
	}
	var written, derived []Excerpt
	for _, c := range chosen {
		if c.file.derived {
			derived = append(derived, c.Excerpt)
		} else {
			written = append(written, c.Excerpt)
		}
	}
	return append(written, derived...)
}

// shortestText is the fewest bytes of a cut passage that are worth reading.
const shortestText = 40

// excerpt returns as much of a passage as fits in size bytes.
func (r *Ranking) excerpt(p *passage, size int) Excerpt {
	m, span := p.file.mapper, r.bestLines(p, size)
	e := Excerpt{
		Path: p.file.path, Range: m.Range(span.Start, span.End), Cut: span != p.Span,
		Text:     text.WithLF(string(m.Content()[span.Start:span.End])),
		Evidence: cmp.Or(p.evidence, "text"), Reason: p.reason,
	}
	if e.Reason == "" {
		e.Reason = "matches " + r.query.matchedWords(p.hits)
	}
	if s := p.symbol; s != nil {
		e.Symbol, e.Kind = s.NamePath(), s.Declaration.Kind
		e.Cut = e.Cut || int(s.Declaration.Range.End) > span.End || int(s.Start) < span.Start
		if at := int(s.Start); at < span.Start || at >= span.End {
			e.Signature = text.Clip(strings.TrimSpace(string(m.Line(m.LineOf(at)))), 100)
		}
	}
	return e
}

// bestLines returns the run of a passage's lines that fits in size bytes and says the most about the query.
func (r *Ranking) bestLines(p *passage, size int) ast.Span {
	m := p.file.mapper
	first, last := m.LineOf(p.Start), m.LineOf(p.End)
	// Line ends count as one byte, so that CRLF cuts in the same place.
	starts := make([]int, last-first+2)
	for line := first; line <= last; line++ {
		starts[line-first+1] = starts[line-first] + len(m.Line(line)) + 1
	}
	width := func(from, to int) int { return starts[to-first+1] - starts[from-first] - 1 }
	if width(first, last) <= size {
		return p.Span
	}
	anchor := r.anchor(p, size, width)
	from := m.LineOf(anchor)
	if width(from, from) > size {
		return clipLine(m, anchor, size)
	}
	to := from
	// The declaration's own start is worth more than the lines after the match.
	if head := m.LineOf(p.head()); head <= from && width(head, to) <= size {
		from = head
	} else {
		for from > first && width(from-1, to) <= size/4 {
			from--
		}
	}
	for to < last && width(from, to+1) <= size {
		to++
	}
	for from > first && width(from-1, to) <= size {
		from--
	}
	_, end := m.LineSpan(to)
	return ast.Span{Start: p.file.lineStart(from), End: end}
}

// head returns where a passage's signature stands, or else its start.
func (p *passage) head() int {
	if p.declares() {
		return int(p.symbol.Start)
	}
	return p.Start
}

// anchor returns the offset from which a cut shows the most, and the rarest, words of the query.
func (r *Ranking) anchor(p *passage, size int, width func(from, to int) int) int {
	if p.centre > 0 {
		return p.centre
	}
	const mostHits = 2000
	hits, m := p.hits[:min(len(p.hits), mostHits)], p.file.mapper
	lines := make([]int, len(hits))
	for i, h := range hits {
		lines[i] = m.LineOf(h.offset)
	}
	best, most := p.head(), 0.0
	for i, h := range hits {
		var seen []int
		worth := 0.0
		for j := i; j < len(hits) && (j == i || width(lines[i], lines[j]) <= size*3/4); j++ {
			if !slices.Contains(seen, hits[j].term) {
				seen, worth = append(seen, hits[j].term), worth+r.query.terms[hits[j].term].weight
			}
		}
		if h.offset < p.head() {
			worth /= 2 // the code says more than the comment above it
		}
		if worth > most+1e-9 {
			best, most = h.offset, worth
		}
	}
	return best
}

// clipLine returns size bytes of a long line, around offset.
func clipLine(m *text.Mapper, offset, size int) ast.Span {
	lineStart, lineEnd := m.LineSpan(m.LineOf(offset))
	start := max(lineStart, offset-size/4)
	end := min(lineEnd, start+size)
	for start < end && !utf8.RuneStart(m.Content()[start]) {
		start++
	}
	for start < end && end < lineEnd && !utf8.RuneStart(m.Content()[end]) {
		end--
	}
	return ast.Span{Start: start, End: end}
}
