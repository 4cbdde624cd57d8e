package fallback

import (
	"slices"

	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
)

type locationLink struct {
	OriginSelectionRange text.Range `json:"originSelectionRange"`
	TargetURI            string     `json:"targetUri"`
	TargetRange          text.Range `json:"targetRange"`
	TargetSelectionRange text.Range `json:"targetSelectionRange"`
}

func (r *request) links(origin facts.Range, symbols []resolve.Symbol) []locationLink {
	links := make([]locationLink, len(symbols))
	for i, s := range symbols {
		whole, name := r.extent(s)
		links[i] = locationLink{r.rangeIn(r.path, origin), text.URIOf(s.Path), whole, name}
	}
	return links
}

// targets returns an answer's symbols, and warns if they are guesses.
func (r *request) targets(answer resolve.Answer) []resolve.Symbol {
	const mostGuesses = 20
	targets := answer.Targets
	if answer.Outcome == resolve.Unknown && len(targets) > 0 {
		targets = targets[:min(len(targets), mostGuesses)]
		r.warn("with no language server, some declarations are matched by name only")
	}
	symbols := make([]resolve.Symbol, len(targets))
	for i, target := range targets {
		symbols[i] = target.Symbol
	}
	return symbols
}

func (r *request) definition() any {
	if r.facts == nil {
		return r.textDefinition()
	}
	answer := r.resolver.Definition(r.path, r.offset)
	return r.links(answer.Word, r.targets(answer))
}

// declaration prefers a prototype to the definition.
func (r *request) declaration() any {
	if answer := r.resolver.Definition(r.path, r.offset); answer.Outcome == resolve.Resolved && len(answer.Targets) > 0 {
		prototypes := slices.DeleteFunc(r.resolver.Twins(answer.Targets[0].Symbol), func(s resolve.Symbol) bool { return s.Flags&facts.Bodiless == 0 })
		if len(prototypes) > 0 {
			return r.links(answer.Word, prototypes)
		}
	}
	return r.definition()
}

func (r *request) typeDefinition() any {
	answer := r.resolver.TypeDefinition(r.path, r.offset)
	return r.links(answer.Word, r.targets(answer))
}

func (r *request) implementation() any {
	answer := r.resolver.Definition(r.path, r.offset)
	if answer.Outcome != resolve.Resolved || len(answer.Targets) == 0 {
		return nil
	}
	found, err := r.resolver.Implementations(r.ctx, answer.Targets[0].Symbol)
	r.check(err)
	return r.links(answer.Word, found)
}

// subject returns the symbol whose mentions the point asks for: its declaration,
// or for a name from outside the repository, its import.
func (r *request) subject() (resolve.Symbol, bool) {
	answer := r.resolver.Definition(r.path, r.offset)
	if answer.Outcome == resolve.Unknown || len(answer.Targets) == 0 || answer.Targets[0].Index < 0 {
		return resolve.Symbol{}, false
	}
	return answer.Targets[0].Symbol, true
}

// references lists the confirmed uses, and after them those that may be.
func (r *request) references() any {
	subject, ok := r.subject()
	if !ok {
		return r.textReferences()
	}
	mentions, err := r.resolver.References(r.ctx, subject)
	r.check(err)
	sure, unsure := []text.Location{}, []text.Location(nil)
	for _, m := range mentions {
		switch {
		case m.Verdict == resolve.Confirmed, m.Verdict == resolve.Related && m.IsUse,
			m.Verdict == resolve.Declares && r.params.Context.IncludeDeclaration:
			sure = append(sure, r.location(m.Path, m.Range))
		case m.Verdict == resolve.Unexplained:
			unsure = append(unsure, r.location(m.Path, m.Range))
		}
	}
	if unsure != nil {
		r.warn("with no language server, the last of the references are matched by name only")
	}
	return append(sure, unsure...)
}

type highlight struct {
	Range text.Range `json:"range"`
	Kind  int        `json:"kind"`
}

// LSP's kinds of highlight.
const (
	highlightText = iota + 1
	highlightRead
	highlightWrite
)

func (r *request) highlights() any {
	found := []highlight{}
	subject, ok := r.subject()
	if !ok {
		for _, span := range r.occurrences(r.path, r.word()) {
			found = append(found, highlight{r.rangeIn(r.path, span), highlightText})
		}
		return found
	}
	mentions, err := r.resolver.ReferencesIn(r.ctx, subject, r.path)
	r.check(err)
	for _, m := range mentions {
		if m.Verdict == resolve.Declares || m.Verdict == resolve.Confirmed && m.Flags&facts.Write != 0 {
			found = append(found, highlight{r.rangeIn(r.path, m.Range), highlightWrite})
		} else if m.Verdict == resolve.Confirmed {
			found = append(found, highlight{r.rangeIn(r.path, m.Range), highlightRead})
		}
	}
	return found
}
