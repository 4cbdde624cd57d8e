package verdict

import (
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/internal/audit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/manifest"
	"lspmux/internal/wire"
)

// inherited looks for a supertype or interface through which the subject is reached.
func (j *Judge) inherited(f *Finding, s *subject) {
	if !j.Exhaustive && slices.ContainsFunc(f.Doubts, func(d Doubt) bool { return d.Reason == Overrides || d.Reason == Implicit || d.Reason == Entry }) {
		return
	}
	if s.Kind.IsType() && s.rules.Registers.compiled != nil {
		registers := slices.ContainsFunc(j.lineage(s.symbol), func(t resolve.Symbol) bool { return j.registers(s.rules, t) })
		if extends := len(j.lineage(s.symbol)) > 1; registers || extends && len(j.kin(s, "__subclasses__")) > 0 || len(j.unseenSupertypes(s.symbol, s, true)) > 0 {
			f.doubt(Registered, nil, "a supertype may keep a list of its subtypes").remote = !registers
		}
	}
	if !s.member || s.symbol.Flags&facts.Private != 0 && s.facts.Language != "python" || strings.HasPrefix(s.Name, "#") {
		return
	}
	if s.rules.Creates.compiled != nil && slices.ContainsFunc(j.lineage(s.owner), func(t resolve.Symbol) bool { return j.hasBusyMetaclass(s.rules, t) }) {
		f.doubt(Registered, nil, "the metaclass of its type may collect its members").remote = true
	}
	if sites := j.contracts(s); len(sites) > 0 {
		if f.doubt(Implicit, sites, "it may help a type to satisfy an interface"); !j.Exhaustive {
			return
		}
	}
	if s.rules.Hides && s.Exported && s.Kind.Callable() {
		j.satisfies(f, s)
	} else if !s.rules.Hides && len(j.unseenSupertypes(s.owner, s, false)) > 0 {
		f.doubt(Overrides, nil, "it may override or implement a member of a type outside the workspace")
	} else if j.standsIn(s) {
		f.doubt(Implicit, nil, "its type stands in for a stream or another object, whose users may call it")
	}
}

var metaclass = lazy(`\bmetaclass\s*=\s*[\pL\pN_.]*`)

// registers reports whether a type may collect itself or its subtypes as they are declared.
func (j *Judge) registers(r *rules, t resolve.Symbol) bool {
	return r.Registers.in(j.textOf(t)) || j.hasBusyMetaclass(r, t)
}

// hasBusyMetaclass reports whether a type names a metaclass that may take part in making it, or look into it.
func (j *Judge) hasBusyMetaclass(r *rules, t resolve.Symbol) bool {
	source := j.textOf(t)
	return slices.ContainsFunc(metaclass.compiled().FindAllStringIndex(source, -1), func(at []int) bool {
		answer := j.view.Resolver().Definition(t.Path, int(t.Declaration.Range.Start)+at[1]-1)
		if answer.Outcome != resolve.Resolved || len(answer.Targets) != 1 || answer.Targets[0].Index < 0 || answer.Targets[0].Kind != facts.Type {
			return !r.PlainMetaclasses.in(source[at[0]+strings.LastIndexAny(source[at[0]:at[1]], "=. ")+1 : at[1]])
		}
		return slices.ContainsFunc(j.lineage(answer.Targets[0].Symbol), func(meta resolve.Symbol) bool {
			f, own := j.view.Facts(meta.Path), j.textOf(meta)
			looksIn := func(l lookup) bool { return meta.Declaration.Full.Holds(int32(l.start)) }
			return own == "" || r.Creates.in(own) || slices.ContainsFunc(j.lookupsIn(r, meta.Path), looksIn) || j.isDecorated(meta) || slices.ContainsFunc(f.Scopes[meta.Body].Bases, func(base facts.Ref) bool {
				use := lastUse(f, base)
				return use == nil || !j.isType(meta.Path, use) && !r.PlainMetaclasses.in(use.Name)
			})
		})
	})
}

// standsIn reports whether a public member may be there for outside code that takes its object for something else:
// its type passes unknown names on, or it acts as a stream and streams have such a member.
func (j *Judge) standsIn(s *subject) bool {
	return s.Exported && slices.ContainsFunc(j.lineage(s.owner), func(t resolve.Symbol) bool {
		return slices.ContainsFunc(j.view.Facts(t.Path).Symbols, func(member facts.Symbol) bool {
			return member.Scope == t.Body && (s.rules.Forwarders.in(member.Name) || s.rules.StreamSigns.in(member.Name) && s.rules.StreamMembers.in(s.Name))
		})
	})
}

// contracts returns the members of the workspace's interfaces that have the subject's name.
func (j *Judge) contracts(s *subject) (sites []audit.Site) {
	if !s.rules.Implicit || s.rules.Hides && !s.Kind.Callable() {
		return nil
	}
	for _, path := range j.kin(s, s.Name) {
		f := j.view.Facts(path)
		for i := 0; f != nil && i < len(f.Symbols); i++ {
			if one := &f.Symbols[i]; one.Name == s.Name && f.Scopes[one.Scope].Kind == facts.InterfaceScope && (path != s.Path || i != s.symbol.Index) {
				sites = append(sites, j.nameOf(resolve.Symbol{Symbol: one, Path: path, Index: i}))
			}
		}
	}
	return sites
}

// satisfies asks whether a Go method implements an interface of a dependency.
func (j *Judge) satisfies(f *Finding, s *subject) {
	if f.Source == augment.SourceServer {
		reply := j.Ask(s.Path, "textDocument/implementation", j.Params(s.Path, s.NameSpan.Start, ""))
		if found := wire.Locations(reply.Result); len(found) > 0 {
			f.doubt(Implicit, nil, "it implements a method of an interface in %s", filepath.Base(filepath.Dir(j.PathOf(found[0].URI)))).implements = true
		}
		if reply.Err == nil {
			return
		}
	}
	m := j.snap.Manifests().Load(j.manifestOf(s))
	if s.rules.Standard.in(s.Name) || m == nil || slices.ContainsFunc(m.Dependencies, func(d manifest.Dependency) bool { return d.Dir == "" }) {
		// A private type has an exported method mostly for an interface's sake.
		remote := !s.rules.Standard.in(s.Name) && token.IsExported(s.Owner())
		f.doubt(Implicit, nil, "it may implement an interface outside the workspace, which takes a language server to tell").remote = remote
	}
}

// lineage returns a type and those of the workspace above it.
func (j *Judge) lineage(t resolve.Symbol) []resolve.Symbol {
	return j.closure(t, func(one resolve.Symbol) []resolve.Symbol {
		above, _ := j.view.Resolver().Supertypes(j.ctx, one) // Of reports a cancelled request
		return above
	})
}

func (j *Judge) closure(first resolve.Symbol, next func(resolve.Symbol) []resolve.Symbol) []resolve.Symbol {
	if first.IsZero() {
		return nil
	}
	all := []resolve.Symbol{first}
	for i := 0; i < len(all); i++ {
		for _, one := range next(all[i]) {
			if !slices.ContainsFunc(all, one.Is) {
				all = append(all, one)
			}
		}
	}
	return all
}

// unseenSupertypes returns where a type inherits from outside code that may call the subject
// or, with asType, list it. The subject's own name stands for a supertype that is not plainly written.
func (j *Judge) unseenSupertypes(t resolve.Symbol, s *subject, asType bool) (unseen []place) {
	if s.rules.Hides || !j.view.Resolver().HasUnseenSupertype(s.symbol) {
		return nil
	}
	plain, unwritten := false, place{s.Path, s.symbol.Start}
	for _, one := range j.lineage(t) {
		f := j.view.Facts(one.Path)
		for _, base := range f.Scopes[one.Body].Bases {
			switch use := lastUse(f, base); {
			case use == nil:
				unseen = append(unseen, unwritten)
			case j.isType(one.Path, use):
			case s.rules.PlainBases.in(use.Name), asType && s.rules.InertBases.in(use.Name),
				s.rules.StreamBases.in(use.Name) && (asType || !s.rules.StreamMembers.in(s.Name)):
				plain = true
			default:
				unseen = append(unseen, place{one.Path, use.Start})
			}
		}
	}
	if unseen == nil && !plain {
		return []place{unwritten}
	}
	return unseen
}

func (j *Judge) isType(path string, use *facts.Use) bool {
	answer := j.view.Resolver().Definition(path, int(use.Start))
	return answer.Outcome == resolve.Resolved && len(answer.Targets) > 0 && answer.Targets[0].Kind == facts.Type
}

func (j *Judge) textOf(s resolve.Symbol) string {
	if s.Declaration == nil {
		return ""
	}
	content := j.Mapper(s.Path).Content()
	return string(content[min(int(s.Declaration.Range.Start), len(content)):min(int(s.Declaration.Range.End), len(content))])
}
