package pack

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"lspmux/internal/index"
	"lspmux/internal/text"
)

// A query is read up to these limits: later words add time and little else.
const (
	mostTerms = 64
	mostNames = 12
)

// commonWords say nothing about which code is meant.
const commonWords = `a about add after all also an and any are as at be because been before being both but by can could did do does
	doesn don each fix for from had has have how however if in instead into is isn it its just let like may me more my need no not now of on
	only or other our should since so some still such than that the their them then there these they this those to too us use very want
	was we were what when where whether which while who why will with without won would you your`

// term is a part of a word, or a whole name as the query spells it.
type term struct {
	index.Sought
	written string // the query's word that it came from
	// weight is its share in the query, and then also its rarity in the repository.
	weight float64
	absent bool // no file has it
}

// name is an identifier in a query, with the one that qualifies it there, if any.
type name struct{ owner, text string }

type query struct {
	terms  []term
	finder *index.Finder
	// phrases holds the pairs of terms that stand side by side.
	phrases map[[2]int]bool
	names   []name
	// symbol is set when the whole query is one name.
	symbol *name
	frames []frame
	// aboutTests and aboutProse lift the discount on those files.
	aboutTests, aboutProse bool
}

type queryPatterns struct{ address, path, separator, compound, tests, prose *regexp.Regexp }

var patterns = sync.OnceValue(func() queryPatterns {
	return queryPatterns{
		address:   regexp.MustCompile(`https?://\S+|(?m:^[\w-]+-[bB]y:.*)|\S+@\S+\.\w+|\b[0-9a-f]*\d[0-9a-f]{6,}\b`),
		path:      regexp.MustCompile(`[\pL_$][\pL\pN\pM_$]*(?:(?:\.|/|::|#|->)[\pL_$][\pL\pN\pM_$]*)*`),
		separator: regexp.MustCompile(`\.|/|::|#|->`),
		compound:  regexp.MustCompile(`\p{Ll}\d*\p{Lu}|\p{Lu}\p{Lu}\p{Ll}{2}|[\pL\d]_+\pL|^_`),
		tests:     regexp.MustCompile(`(?i)\b(tests?|specs?|testing|flaky)\b`),
		prose:     regexp.MustCompile(`(?i)\b(readme|guide|manual|changelog|documentation)\b`),
	}
})

func parseQuery(written string) *query {
	written = strings.TrimSpace(text.WithLF(written))
	q := &query{phrases: map[[2]int]bool{}, frames: parseFrames(written)}
	subject, _, _ := strings.Cut(written, "\n")
	q.aboutTests, q.aboutProse = patterns().tests.MatchString(subject), patterns().prose.MatchString(subject)
	if bare := strings.TrimSuffix(strings.Trim(written, "`\"'"), "()"); bare != "" && patterns().path.FindString(bare) == bare {
		q.symbol = new(lastName(bare))
	}
	if q.read(patterns().address.ReplaceAllString(written, " "), strings.Fields(commonWords)); len(q.terms) == 0 {
		q.read(written, nil)
	}
	q.finder = index.NewFinder(q.sought())
	return q
}

func (q *query) sought() []index.Sought {
	all := make([]index.Sought, len(q.terms))
	for i, t := range q.terms {
		all[i] = t.Sought
	}
	return all
}

func lastName(path string) name {
	steps := append([]string{""}, patterns().separator.Split(path, -1)...)
	return name{steps[len(steps)-2], steps[len(steps)-1]}
}

func (q *query) read(written string, common []string) {
	subjectEnd, previous := strings.IndexByte(written+"\n", '\n'), -1
	for _, at := range patterns().path.FindAllStringIndex(written, 20*mostTerms) {
		weight := 1.0
		if at[0] > subjectEnd && len(q.frames) == 0 {
			weight = bodyWeight
		}
		asCode := q.symbol != nil || strings.HasSuffix(written[:at[0]], "`") || strings.HasPrefix(written[at[1]:], "()")
		owner := ""
		for _, word := range patterns().separator.Split(written[at[0]:at[1]], -1) {
			if !asCode && owner == "" && slices.Contains(common, strings.ToLower(word)) {
				continue
			}
			for _, part := range index.Parts([]byte(word)) {
				id := q.add(term{Sought: index.Sought{Text: part}, written: word, weight: weight})
				if previous >= 0 && id >= 0 && id != previous {
					q.phrases[[2]int{previous, id}] = true
				}
				previous = id
			}
			if n := (name{owner, word}); len(word) > 1 && (asCode || patterns().compound.MatchString(word)) {
				q.add(term{Sought: index.Sought{Text: word, Whole: true}, written: word, weight: weight * nameWeight})
				if len(q.names) < mostNames && !slices.Contains(q.names, n) {
					q.names = append(q.names, n)
				}
			}
			owner = word
		}
	}
}

// add returns the term's id, or -1 if there is no room. Repeating a term adds a little.
func (q *query) add(t term) int {
	if id := q.find(t.Text, t.Whole); id >= 0 {
		q.terms[id].weight += t.weight / (4 * max(q.terms[id].weight, 1))
		return id
	}
	if len(q.terms) == mostTerms {
		return -1
	}
	q.terms = append(q.terms, t)
	return len(q.terms) - 1
}

func (q *query) find(text string, whole bool) int {
	return slices.IndexFunc(q.terms, func(t term) bool { return t.Text == text && t.Whole == whole })
}
