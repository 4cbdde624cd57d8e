// Package router decides which servers a file goes to, and what is done with
// their answers to each method. It sends nothing and starts nothing.
package router

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"lspmux/internal/inventory"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/monorepo"
	"lspmux/servers"
)

// Route is one chain of servers for one root.
type Route struct {
	servers.Found
	Root string
}

// Decision is where the files of one language in one folder go.
type Decision struct {
	// Routes has an entry per chain, the primary first, even if nothing of it is installed.
	Routes []Route
	// Problems are the broken manifests met on the way.
	Problems []monorepo.Problem
}

// Router routes for one client. It remembers what it has found: make a new one
// when manifests, folders or installed programs change. It is safe for concurrent use.
type Router struct {
	finder    servers.Finder
	manifests *monorepo.Manifests
	folders   []string

	byFolder sync.Map // key to *Decision
	byRoot   sync.Map // key to []Route
}

type key struct{ language, dir, nearest string }

// New returns a router for a client that has the given folders open.
func New(finder servers.Finder, manifests *monorepo.Manifests, folders []string) *Router {
	return &Router{finder: finder, manifests: manifests, folders: folders}
}

// Folders returns the client's folders.
func (r *Router) Folders() []string { return r.folders }

// Route decides for a document. One that is no file counts as lying in the workspace's root.
func (r *Router) Route(path, lang string) *Decision {
	if !filepath.IsAbs(path) {
		path = filepath.Join(r.finder.Workspace, "untitled")
	}
	at := key{language: lang, dir: filepath.Dir(path)}
	if known, ok := r.byFolder.Load(at); ok {
		return known.(*Decision)
	}
	family := language.Family(lang)
	serving := servers.Serving(r.finder.Config, family, lang)
	rule := monorepo.RootRule{Family: family, Markers: serving.Markers, Fallback: r.folderOf(path), GoWork: r.finder.Config.GoWork(r.finder.Env)}
	decision := &Decision{}
	if lang != "" && len(serving.Servers) > 0 {
		var top monorepo.Root
		top, decision.Problems = r.manifests.Root(path, rule)
		rule.Nearest = true
		nearest, _ := r.manifests.Root(path, rule)
		decision.Routes = r.routes(lang, serving, top, nearest)
	}
	r.byFolder.Store(at, decision)
	return decision
}

func (r *Router) routes(lang string, serving servers.Language, top, nearest monorepo.Root) []Route {
	at := key{lang, top.Dir, nearest.Dir}
	if known, ok := r.byRoot.Load(at); ok {
		return known.([]Route)
	}
	var routes []Route
	for _, chain := range serving.Servers {
		route := Route{Root: top.Dir, Found: r.finder.Find(chain, func(wantsNearest bool) servers.Place {
			if wantsNearest {
				return servers.Place{Root: nearest.Dir, Members: nearest.Members}
			}
			return servers.Place{Root: top.Dir, Members: top.Members}
		})}
		if len(route.Specs) > 0 {
			route.Root = route.Specs[0].Root
		}
		if len(route.Specs)+len(route.Missing) > 0 {
			routes = append(routes, route)
		}
	}
	r.byRoot.Store(at, routes)
	return routes
}

// folderOf returns the innermost open folder that holds path, else the workspace.
func (r *Router) folderOf(path string) string {
	best := ""
	for _, dir := range r.folders {
		if text.Within(dir, path) && len(dir) > len(best) {
			best = dir
		}
	}
	if best == "" {
		return r.finder.Workspace
	}
	return best
}

// Outside reports whether a file lies in none of the client's folders.
func (r *Router) Outside(path string) bool { return !text.Within(r.folderOf(path), path) }

// IsDependency reports whether a file belongs to an installed package or a
// toolchain. Such a file has manifests of its own, but gets no server of its own.
func (r *Router) IsDependency(path string) bool {
	if !r.Outside(path) {
		return inventory.InDependency(r.folderOf(path), path)
	}
	slashed := filepath.ToSlash(path)
	return slices.ContainsFunc([]string{
		"/node_modules/", "/site-packages/", "/dist-packages/", "/typeshed", "/pkg/mod/", "/registry/src/", "/git/checkouts/",
		"/rustlib/", "/usr/include/", "/.m2/", "/.gradle/", "/gems/",
	}, func(part string) bool { return strings.Contains(slashed, part) })
}
