package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lspmux/internal/language"
	"lspmux/router"
	"lspmux/servers"
)

// route returns the instances for a file, the primary first. The decision is
// nil when there was none to make.
func (s *Session) route(r *router.Router, path, lang string) ([]*servers.Instance, *router.Decision) {
	if s.opts.NoServers {
		return nil, nil
	}
	if guide, ok := s.pointed.Load(path); ok && (r.Outside(path) || r.IsDependency(path)) {
		return []*servers.Instance{guide.(*servers.Instance)}, nil
	}
	if r.IsDependency(path) {
		if instance := s.lastUsed(lang); instance != nil {
			return []*servers.Instance{instance}, nil
		}
		path = filepath.Join(s.ws.root, filepath.Base(path))
	}
	decision := r.Route(path, lang)
	return s.instances(decision), decision
}

func (s *Session) instances(decision *router.Decision) []*servers.Instance {
	var instances []*servers.Instance
	for _, route := range decision.Routes {
		if len(route.Specs) > 0 {
			instances = append(instances, s.ws.pool.Instance(route.Specs, s.opts.Log))
		}
	}
	return instances
}

// lastUsed returns the primary instance of this client's documents that was
// asked last, among those of a language's family, or of any for "".
func (s *Session) lastUsed(lang string) *servers.Instance {
	var last *servers.Instance
	var lastUse time.Time
	state := s.state.Load()
	for path, instances := range state.served {
		if len(instances) > 0 && (lang == "" || language.Family(state.docs[path].Language) == language.Family(lang)) {
			if used, _ := instances[0].Running(); last == nil || used.After(lastUse) {
				last, lastUse = instances[0], used
			}
		}
	}
	return last
}

// LastUsed returns the primary instance that this client used last, or nil.
func (s *Snapshot) LastUsed() *servers.Instance { return s.session.lastUsed("") }

// Pointed records that an instance has led the client to a file. If that file is
// a dependency's, the same instance will serve it.
func (s *Snapshot) Pointed(instance *servers.Instance, path string) {
	if r := s.state.router; r.Outside(path) || r.IsDependency(path) {
		s.session.pointed.Store(path, instance)
	}
}

// Servers returns the instances that serve a file, the primary first. None is started by this.
func (s *Snapshot) Servers(path string) []*servers.Instance {
	if instances, open := s.state.served[path]; open {
		return instances
	}
	instances, _ := s.session.route(s.state.router, path, s.languageOf(path))
	return instances
}

// languageOf is detect for a file of unknown size, which counts as large enough for a shebang.
func (s *Snapshot) languageOf(path string) string { return s.detect(File{Path: path, Size: 3}) }

// Joined returns the instances on which this client has had documents, oldest first.
func (s *Snapshot) Joined() []*servers.Instance {
	return slices.SortedFunc(maps.Keys(s.state.views), func(a, b *servers.Instance) int { return a.ID() - b.ID() })
}

// View returns what an instance must see for this snapshot: the client's
// documents, and also the named files, opened as they are on disk. A file that
// cannot be read is left out.
func (s *Snapshot) View(instance *servers.Instance, open ...string) *servers.View {
	view := s.state.views[instance]
	if view != nil && s.overlay == nil && !slices.ContainsFunc(open, func(path string) bool { return view.Docs[path] == nil }) {
		return view
	}
	view = s.state.viewOf(s.owner, instance)
	for path := range s.overlay {
		if slices.Contains(s.Servers(path), instance) || slices.Contains(s.lent[instance], path) {
			view.Docs[path] = s.docs[path]
		}
	}
	for _, path := range open {
		if doc := s.docs[path]; doc != nil {
			view.Docs[path] = doc
		} else if content, err := s.Read(path); err == nil {
			view.Docs[path] = &Document{Path: path, Language: s.Language(path, content), Text: content, Borrowed: true}
		}
	}
	return view
}

// Ask sends a request about a file to the first of its servers that has the
// feature, with that file and those in open loaded. It fills in the view, and
// the terms that the method's policy sets. With no server, the reply's error is
// an *servers.UnavailableError that says how to get one.
func (s *Snapshot) Ask(ctx context.Context, path string, r servers.Request, open ...string) servers.Reply {
	policy := router.PolicyOf(r.Method)
	r.CrossFile, r.Writes = r.CrossFile || policy.CrossFile, r.Writes || policy.Writes
	s.ws.Flush()
	instances := s.Servers(path)
	reply := servers.Reply{Err: servers.ErrUnsupported}
	for _, instance := range instances {
		r.View = s.View(instance, append([]string{path}, open...)...)
		if reply = s.Call(ctx, instance, r); !errors.Is(reply.Err, servers.ErrUnsupported) {
			return reply
		}
	}
	if err := s.Unserved(path); err != nil {
		reply.Err = err
	}
	return reply
}

// Unserved returns why a file has no primary server, or nil if it has one.
func (s *Snapshot) Unserved(path string) error {
	instances, lang := s.Servers(path), s.languageOf(path)
	var cause error
	switch {
	case slices.ContainsFunc(instances, func(i *servers.Instance) bool { return !i.Spec().Helper() }):
		return nil
	case s.Options().NoServers:
		cause = errors.New("language servers are turned off")
	case lang == "":
		cause = fmt.Errorf("%s is in no known language; name one under [file_types]", s.Rel(path))
	default:
		cause = errors.New(DescribeMissing(lang, s.state.router.Route(path, lang)))
	}
	return &servers.UnavailableError{Cause: cause}
}

// DescribeMissing says that a language has no primary server, and how to get one.
func DescribeMissing(lang string, decision *router.Decision) string {
	if len(decision.Routes) == 0 || len(decision.Routes[0].Missing) == 0 {
		return fmt.Sprintf("no server is configured for %s; name one under [languages.%s]", lang, language.Family(lang))
	}
	route := decision.Routes[0]
	if len(route.Untrusted) > 0 {
		return fmt.Sprintf("the %s server %s lies in a workspace that is not trusted; run `lspmux trust`", lang, strings.Join(route.Untrusted, ", "))
	}
	return fmt.Sprintf("%s is not installed, so %s has no server. To install it: %s", route.Missing[0].Server, lang, route.Missing[0].Install)
}
