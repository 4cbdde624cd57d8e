// Package dependents follows uses backwards: from a declaration or a file to the code and the tests that depend
// on it. Unlike the resolver it also follows guesses, and marks them, because a test left out costs more than one
// too many. It runs no test and changes no file.
//
// It reads the index's reference graph, whose nodes are units (unit.go). An edge leads from a unit to one that depends
// on it. A unit's edges are worked out when a walk (walk.go) first reaches it:
//
//  1. The links to its key, to the members that it overrides, and to its name become edges (edges.go).
//  2. Edges are added for what a language or a test runner does unasked (implied.go, files.go).
//
// The edges are kept in a network (network.go), which one request leaves for the next (keeping.go).
// spread.go follows the edges from many units at once. tests.go picks the tests from a walk's steps, and commands.go
// says how to run them. gaps.go says what a walk may have missed.
package dependents

import (
	"context"
	"path/filepath"
	"slices"

	"lspmux/augment/intel"
	"lspmux/augment/intel/testrun"
	"lspmux/index"
	"lspmux/index/graph"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/workspace"
)

// Graph is the dependants of a workspace's code, worked out as they are asked
// for. It serves one request, on one goroutine.
type Graph struct {
	ctx      context.Context
	snap     *workspace.Snapshot
	request  *intel.Request
	reader   *index.Reader
	projects *testrun.Workspace
	*network

	// temporary are the units whose edges hold only for this request.
	temporary []serial
	// otherFiles are those that the stored graph lacks, such as a file of data.
	otherFiles    map[string]*Unit
	byFolder      map[string][]*graph.File // nil until asked for
	runners       map[*graph.File]*fileRunner
	sharedRunners map[testrun.Runner]*fileRunner
	// makers has the tests that may make a value of a type, by its instantiation.
	makers map[serial]reachedTests
	// These are room for the edges of one unit and of one group, until the network has them.
	unitScratch, groupScratch []Edge

	// roots are those of all walks so far, and gaps what those may have missed.
	roots map[*Unit]bool
	gaps  *intel.GraphGaps
	// cutShort is set once the deadline has ended a walk early.
	cutShort bool
}

// New returns the graph of the whole workspace, which works until the request's deadline or the end of ctx.
// reader is the request's. The caller should Close it.
func New(ctx context.Context, snap *workspace.Snapshot, request *intel.Request, reader *index.Reader) *Graph {
	return newGraph(ctx, snap, request, reader, takeNetwork(reader))
}

func newGraph(ctx context.Context, snap *workspace.Snapshot, request *intel.Request, reader *index.Reader, net *network) *Graph {
	net.requests++
	return &Graph{
		ctx:           ctx,
		snap:          snap,
		request:       request,
		reader:        reader,
		projects:      testrun.NewWorkspace(snap, reader, nil),
		network:       net,
		otherFiles:    map[string]*Unit{},
		runners:       map[*graph.File]*fileRunner{},
		sharedRunners: map[testrun.Runner]*fileRunner{},
		makers:        map[serial]reachedTests{},
		roots:         map[*Unit]bool{},
		gaps:          request.NewGraphGaps(reader, net.stored),
	}
}

// WalkNear returns a graph, and its sure walk of a few steps from a symbol and its members. It waits neither for the
// index's build nor for the stored graph: at each step, it takes in the files that mention what it has reached.
func WalkNear(
	ctx context.Context, snap *workspace.Snapshot, request *intel.Request, s resolve.Symbol, depth int,
) (*Graph, []*Step, error) {
	reader, err := request.Index()
	if err != nil {
		return nil, nil, err
	}
	lang := reader.Language(s.Path)
	isOfFamily := func(other string) bool { return language.SameFamily(other, lang) }
	paths := []string{s.Path}
	isSought := map[string]bool{}
	for {
		g := newGraph(context.WithoutCancel(ctx), snap, request, reader, newNetwork(reader.GraphOf(ctx, paths), nil))
		steps := g.Walk(g.Within(g.Of(s)), Options{Depth: depth, Sure: true})
		known := len(paths)
		for _, step := range steps {
			if name := step.To.stored.Name; step.Depth < depth && g.IsNamed(step.To) && !isSought[name] && ctx.Err() == nil {
				isSought[name] = true
				paths = append(paths, reader.MentionsIn(name, isOfFamily)...)
			}
		}
		if ctx.Err() != nil {
			g.cutShort = true
		}
		if len(paths) == known || g.cutShort {
			return g, steps, nil
		}
	}
}

func (g *Graph) expired() bool { return g.ctx.Err() != nil || g.reader.Expired() }

// Package returns the folder of a file's package, or the workspace's if it is in none.
func (g *Graph) Package(path string) string {
	rules := graph.RulesOf(g.reader.Language(path))
	if rules.FolderIsPackage {
		return filepath.Dir(path)
	}
	return g.projects.Nearest(filepath.Dir(path), rules.PackageFiles...)
}

// Importers returns the paths of the files that import a file or its package, sorted.
func (g *Graph) Importers(path string) []string {
	var paths []string
	file := g.File(path).file
	if g.mayBeData(file) {
		paths = g.importersOfData(file)
	}
	for _, module := range file.ImportedAs {
		for _, importer := range module.Importers {
			if !slices.Contains(module.Files, importer) {
				paths = append(paths, importer.Path)
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// filesIn returns the files that lie directly in a folder. The result must not be changed.
func (g *Graph) filesIn(dir string) []*graph.File {
	if g.byFolder == nil {
		g.byFolder = map[string][]*graph.File{}
		for _, f := range g.stored.Files {
			g.byFolder[f.Dir] = append(g.byFolder[f.Dir], f)
		}
	}
	return g.byFolder[dir]
}
