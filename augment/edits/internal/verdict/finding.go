package verdict

import (
	"fmt"
	"slices"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/internal/audit"
)

// Verdict says whether a declaration can be deleted.
type Verdict string

// The verdicts.
const (
	Safe    Verdict = "safe"
	Unsafe  Verdict = "unsafe"
	Unknown Verdict = "unknown"
)

// Reason classifies a doubt.
type Reason string

// The reasons for an unknown verdict.
const (
	Incomplete  Reason = "incomplete"
	Unexplained Reason = "unexplained"
	InString    Reason = "string"
	Entry       Reason = "entryPoint"
	Registered  Reason = "registered"
	Overrides   Reason = "overrides"
	Computed    Reason = "computedName"
	Implicit    Reason = "implicit"
	Published   Reason = "published"
	Effect      Reason = "effect"
)

// Doubt is one thing that stands between a declaration and the verdict safe.
type Doubt struct {
	Reason Reason
	// Text is a clause about "it", the declaration.
	Text  string
	Sites []audit.Site

	// implements is set when the declaration surely overrides or implements a member.
	implements bool
	// remote is set when nothing about the declaration suggests the way that could not be ruled out.
	remote bool
}

// SuggestsUse reports whether a doubt is a sign that the declaration is in use, and not only a lack of proof that it is not.
func (d Doubt) SuggestsUse() bool {
	return !d.remote && slices.Contains([]Reason{Unexplained, Entry, Registered, Overrides, Implicit}, d.Reason)
}

// Part is text that goes with a declaration: itself, a prototype or overload, its
// version for another platform, or a method of a type that stands outside it.
type Part struct {
	*File
	*ast.Declaration
}

// File is a parsed file.
type File struct {
	Path         string
	Source       []byte
	Tree         *ast.Tree
	Declarations []ast.Declaration
}

// Finding is a verdict with its evidence.
type Finding struct {
	// Outcome is that of the search for uses. Its notes do not repeat the doubts.
	augment.Outcome
	Parts []Part
	// Uses lie outside the parts. With any, doubts are looked for only among the mentions.
	Uses   []audit.Site
	Doubts []Doubt
	// Evidence says what was examined and ruled out.
	Evidence []string
}

// Verdict sums the finding up.
func (f *Finding) Verdict() Verdict {
	switch {
	case len(f.Uses) > 0:
		return Unsafe
	case len(f.Doubts) > 0:
		return Unknown
	}
	return Safe
}

func (f *Finding) doubt(reason Reason, sites []audit.Site, format string, args ...any) *Doubt {
	f.Doubts = append(f.Doubts, Doubt{Reason: reason, Text: fmt.Sprintf(format, args...), Sites: sites})
	return &f.Doubts[len(f.Doubts)-1]
}

// Gravest returns the doubt that says most for a use, or a zero one.
func (f *Finding) Gravest() (gravest Doubt) {
	order := []Reason{Entry, Registered, Overrides, Implicit, Unexplained, Incomplete, InString, Computed, Effect, Published}
	for _, d := range f.Doubts {
		if gravest.Reason == "" || gravest.remote && !d.remote || gravest.remote == d.remote && slices.Index(order, d.Reason) < slices.Index(order, gravest.Reason) {
			gravest = d
		}
	}
	return gravest
}

// Holds reports whether a place lies in the text that would go.
func (f *Finding) Holds(site audit.Site) bool {
	return slices.ContainsFunc(f.Parts, func(p Part) bool {
		return p.Path == site.Path && p.Full.Start <= site.Span.Start && site.Span.Start < p.Full.End
	})
}
