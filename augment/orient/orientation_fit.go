package orient

import (
	"fmt"
	"slices"
	"sort"
)

// Sizes in tokens. Facts stay within the aim; instruction files and the diagram may take what is left of the limit.
const (
	workspaceAim, workspaceLimit = 1000, 2000
	pathAim, pathLimit           = 2500, 4000
	// fullDetail shows every list in full, if that fits.
	fullDetail = 400
)

// fit returns as much of what was found as the sizes allow.
func (s *survey) fit(diagram bool) *orientation {
	aim, limit := pathAim, pathLimit
	if s.scope.path == s.snap.Root() {
		aim, limit = workspaceAim, workspaceLimit
	}
	// The limit must hold whatever the notes and the depth of the folder.
	for len(s.found.Notes) > 0 && tokensOf(s.found.at(0)) > aim/2 {
		s.found.Notes = s.found.Notes[:len(s.found.Notes)-1]
		s.found.Omitted = []string{"some notes (index)"}
	}
	detail := sort.Search(fullDetail, func(detail int) bool { return tokensOf(s.found.at(detail+1)) > aim })
	shown := s.found.at(detail)
	shown.versions = true
	shown.versions = tokensOf(shown) <= aim
	for edges, facts := drawnEdges, *shown; diagram; edges /= 2 {
		*shown = facts
		if shown.Diagram = s.draw(shown, edges); edges == 0 || tokensOf(shown) <= (aim+limit)/2 {
			break
		}
	}
	all, base := s.found.Instructions, *shown
	quote := func(files, room int) int {
		*shown = base
		for _, file := range all[:files] {
			shown.Instructions = append(shown.Instructions, file.cut(room))
		}
		shown.leftOut(len(all)-files, "instruction files", "read them in their folders")
		return tokensOf(shown)
	}
	files := sort.Search(len(all), func(files int) bool { return quote(files+1, 0) > limit })
	shown.Tokens = quote(files, sort.Search(4*4*limit, func(room int) bool { return quote(files, room+1) > limit }))
	return shown
}

func (o *orientation) leftOut(n int, what, how string) {
	if n > 0 {
		o.Omitted = append(slices.Clip(o.Omitted), fmt.Sprintf("%s %d (%s)", what, n, how))
	}
}

// first returns the first n of all, and records the rest as left out.
func first[T any](o *orientation, all []T, n int, what, how string) []T {
	o.leftOut(len(all)-n, what, how)
	return append([]T{}, all[:min(n, len(all))]...)
}

// at returns the facts with lists whose lengths grow with detail.
func (o *orientation) at(detail int) *orientation {
	const narrower = "path of a folder"
	cut := *o
	c := &cut
	c.Omitted, c.Instructions = append([]string{}, o.Omitted...), []instruction{}
	c.Items = first(c, o.Items, 2*detail, "projects", narrower)
	c.Languages = first(c, o.Languages, 4*detail, "languages", narrower)
	c.Contents = first(c, o.Contents, 3*detail, "folders and files", "overview")
	c.EntryPoints = first(c, o.EntryPoints, detail, "entry points", narrower)
	c.TestCommands = first(c, o.TestCommands, (2*detail+2)/3, "test commands", narrower)
	c.Unread = first(c, o.Unread, detail, "unread declarations", narrower)
	c.HotFiles = first(c, o.HotFiles, min(detail, countedSymbols), "imported files", "hotPaths")
	c.HotSymbols = append([]symbol{}, o.HotSymbols[:min(detail, len(o.HotSymbols), countedSymbols*2/3)]...)
	c.Declares = first(c, o.Declares, 4*detail, "declarations", "overview")
	c.Imports = first(c, o.Imports, 4*detail, "imports", "dependencies")
	c.Importers = first(c, o.Importers, min(2*detail, 30), "importers", "dependencies with direction in")
	c.Dependencies = []dependencyGroup{}
	hidden := 0
	for i, group := range o.Dependencies {
		if hidden += group.Total; i < detail {
			room := 2 * detail
			if group.Category == "indirect" && group.Manifest != o.Path {
				room = detail / 4
			}
			group.Packages = group.Packages[:min(room, group.Total)]
			c.Dependencies, hidden = append(c.Dependencies, group), hidden-len(group.Packages)
		}
	}
	if len(o.Dependencies) > 0 && o.Dependencies[0].Manifest == o.Path {
		c.leftOut(hidden, "dependencies", "read the file")
	} else {
		c.leftOut(hidden, "dependencies", "path of a manifest")
	}
	return c
}
