package audit

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"sort"

	"lspmux/augment"
	"lspmux/internal/index"
	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/servers"
)

// question is what differs between the requests that are audited.
type question struct {
	// ask puts it to one server, about the name at a point.
	ask func(instance *servers.Instance, view *servers.View, at point) servers.Reply
	// places returns the places that an answer names.
	places func(result json.RawMessage) []text.Location
	// leads returns the mentions to hold the answer against.
	leads func(*index.View, Subject) ([]resolve.Mention, error)
	// wants reports whether the answer should have a mention that means the subject.
	wants func(*lead) bool
	// anchor returns a name of the subject, in the file of a missing mention, at which the question may be asked too.
	anchor func(*inquiry, *lead) (point, bool)
	// edits is set when the places are edits, which need only touch a name. One
	// that leaves the declaration alone renames an alias, and is not about the subject.
	edits bool
}

// inquiry is one question on its way to an answer.
type inquiry struct {
	*Audit
	question
	subject Subject
	index   *index.View

	all    []*lead
	byPath map[string][]*lead // each in order
	unread error              // why some mentions are not among them

	// replies holds the latest reply of the subject's own server, then those asked at mentions.
	replies []servers.Reply
	alone   int
	failure error    // of the subject's own server, after its first answer
	opened  []string // for that server
	extra   []Site   // in answers, and at no mention
	heard   map[string]bool
	// projects is by path, and loaded holds those of which a server has shown knowledge.
	projects map[string]project
	loaded   map[project]bool
	spent    map[project]bool // asking at a mention there brings nothing
}

// simple returns the ask of a question that is one request about a position.
func (a *Audit) simple(method, more string) func(*servers.Instance, *servers.View, point) servers.Reply {
	return func(instance *servers.Instance, view *servers.View, at point) servers.Reply {
		return a.call(instance, view, method, a.Params(at.path, at.offset, more))
	}
}

func locationsOf(result json.RawMessage) []text.Location { return wire.Locations(result) }

// inquire asks the subject's server while it gathers the mentions, and then closes the gap between them.
func (a *Audit) inquire(s Subject, q question) (*inquiry, error) {
	first := make(chan servers.Reply, 1)
	go func() {
		a.snap.Workspace().Flush()
		reply := servers.Reply{Err: servers.ErrUnsupported}
		for _, instance := range a.serversOf(s.asked.path) {
			if reply = q.ask(instance, a.snap.View(instance, s.asked.path), s.asked); !errors.Is(reply.Err, servers.ErrUnsupported) {
				break
			}
		}
		first <- reply
	}()
	n, err := a.begin(s, q)
	if err != nil {
		return nil, err
	}
	n.start(<-first)
	n.load()
	if n.check(n.missing()) {
		n.reach()
	}
	return n, a.ctx.Err()
}

func (a *Audit) begin(s Subject, q question) (*inquiry, error) {
	view, err := a.view()
	if err != nil {
		return nil, err
	}
	n := &inquiry{
		Audit: a, question: q, subject: s, index: view, byPath: map[string][]*lead{}, opened: []string{s.asked.path},
		heard: map[string]bool{}, projects: map[string]project{}, loaded: map[project]bool{}, spent: map[project]bool{},
	}
	var mentions []resolve.Mention
	mentions, n.unread = q.leads(view, s)
	for _, m := range mentions {
		l := leadOf(m)
		n.all, n.byPath[m.Path] = append(n.all, l), append(n.byPath[m.Path], l)
	}
	return n, nil
}

// start takes the first reply of the subject's server.
func (n *inquiry) start(reply servers.Reply) {
	n.replies = []servers.Reply{reply}
	if reply.Err == nil {
		places := n.places(reply.Result)
		n.alone = len(places)
		n.take(places)
	}
}

// take marks the mentions that an answer has, and reports whether any is new.
func (n *inquiry) take(places []text.Location) (gained bool) {
	for _, place := range places {
		path := n.PathOf(place.URI)
		n.heard[path] = true
		l := n.leadAt(path, place.Range)
		if l == nil {
			n.extra = append(n.extra, n.Landing(place, n.subject.Name))
			continue
		}
		gained, l.answered, l.why = gained || !l.answered, true, ""
	}
	return gained
}

// leadAt returns the first mention in a range: some servers give a whole call or declaration.
func (n *inquiry) leadAt(path string, r text.Range) *lead {
	leads := n.byPath[path]
	if len(leads) == 0 {
		return nil
	}
	m := n.Mapper(path)
	start, end := int32(m.Offset(r.Start)), int32(m.Offset(r.End))
	leads = leads[sort.Search(len(leads), func(i int) bool { return leads[i].Range.End > start || n.edits && leads[i].Range.End == start }):]
	var first *lead
	for _, l := range leads {
		if l.Range.Start > end || l.Range.Start == end && start < end && !n.edits {
			break
		}
		if l.Verdict >= resolve.Unexplained {
			return l
		}
		first = cmp.Or(first, l)
	}
	return first
}

// missing returns the mentions in code that no answer has and that are not ruled out.
func (n *inquiry) missing() []*lead {
	return slices.DeleteFunc(slices.Clone(n.all), func(l *lead) bool {
		return l.answered || l.Verdict < resolve.Unexplained || !n.wants(l) || !n.keeps(l.Path)
	})
}

// site describes a mention, with the best evidence that there is for it.
func (n *inquiry) site(l *lead) Site {
	evidence := l.Evidence
	switch {
	case l.answered:
		evidence = ByServer
	case l.Verdict == resolve.Declares:
		evidence = resolve.ByScope
	case l.Verdict == resolve.Unexplained:
		evidence = resolve.ByName
	case !l.sure():
		evidence = ByText
	}
	site := n.SiteAt(l.Path, l.Range.Span(), evidence)
	site.Indirect, site.Why = l.Verdict == resolve.Related, l.why
	return site
}

// outcome says where the answer came from and what went wrong, but not what is unexplained.
func (n *inquiry) outcome() augment.Outcome {
	o := augment.Outcome{Complete: true, Source: augment.SourceServer}
	if own := n.replies[0]; own.Err != nil {
		n.Instead(&o, n.subject.asked.path, own)
		if n.subject.Symbol.IsZero() {
			o.Source = augment.SourceText
		}
	} else if n.failure != nil {
		o.Incomplete("%s failed when it was asked again with more files loaded: %s", own.From.Spec().Name, wire.Cause(n.failure))
	}
	gaps := workspace.Gaps(n.index)
	if o.Skip(n.snap, gaps...); n.unread != nil && len(gaps) == 0 {
		o.Incomplete("not every mention of %s was examined: %v", n.subject.Name, n.unread)
	}
	if !n.isLocal(n.subject) {
		ctx, cancel := n.index.Context()
		defer cancel()
		unseen := n.beyond().Mentioning(ctx, n.index.Language(n.subject.Path), n.subject.Name)
		o.Skip(n.snap, slices.DeleteFunc(unseen, func(file workspace.Skipped) bool { return !n.keeps(file.Path) })...)
	}
	return o
}

// silent reports whether the subject's server answered with nothing at all though there are uses,
// as one does whose worker has died.
func (n *inquiry) silent() bool {
	return n.replies[0].Err == nil && len(n.heard) == 0 &&
		slices.ContainsFunc(n.missing(), func(l *lead) bool { return l.Verdict == resolve.Confirmed })
}

// hasSubject reports whether one of places touches the subject's name.
func (n *inquiry) hasSubject(places []text.Location) bool {
	name := n.Mapper(n.subject.Path).Range(n.subject.Span.Start, n.subject.Span.End)
	return slices.ContainsFunc(places, func(place text.Location) bool {
		return n.PathOf(place.URI) == n.subject.Path && !name.End.Before(place.Range.Start) && !place.Range.End.Before(name.Start)
	})
}
