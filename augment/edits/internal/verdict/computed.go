package verdict

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"lspmux/ast"
	"lspmux/internal/audit"
	"lspmux/internal/index/facts"
	"lspmux/internal/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// lookup is a place where code finds a member by a name that it computes.
type lookup struct {
	receiver   string
	start, end int // of the receiver
	key        string
	dispatch   bool
	state      bool // it sees only what was assigned to an object
}

// computed looks for code that may put the subject's name together, or go through all names.
func (j *Judge) computed(f *Finding, s *subject) {
	r := s.rules
	var sites []audit.Site
	if erased := s.Kind == ast.KindInterface || s.Kind == ast.KindType; s.Local || erased && r.Modules == "exported" {
		return
	}
	if at := r.OwnLookups.compiled; !s.member && at != nil {
		for _, span := range at().FindAllIndex(s.Source, -1) {
			if key, indexed := bytes.CutPrefix(s.Source[span[1]:min(span[1]+100, len(s.Source))], []byte("[")); isCode(s.facts, span[0]) && (!indexed || mayGive(string(key), s.Name)) {
				sites = append(sites, j.site(s.Path, span[0], span[1]))
			}
		}
	}
	switch {
	case s.member && (s.Exported || !r.Hides) && !strings.HasPrefix(s.Name, "#"):
		sites = slices.Concat(j.fragments(s), j.memberLookups(s), j.reflection(s))
	case !s.member && (r.Modules == "all" || r.Modules != "" && s.Exported):
		sites = slices.Concat(sites, j.fragments(s), j.moduleOf(s).escapes)
	case !s.member && s.facts.Language == "bash":
		sites = append(sites, j.fragments(s)...)
	case !s.member && !r.Hides && r.Modules == "" && s.Exported && s.Kind.Callable():
		sites = append(sites, j.reflection(s)...)
	}
	if sites = slices.DeleteFunc(sites, f.Holds); len(sites) > 0 {
		f.doubt(Computed, sites, "a computed name could reach it")
	}
}

func isCode(f *facts.File, offset int) bool {
	return f != nil && !facts.Within(f.Comments, int32(offset)) && !facts.Within(f.Strings, int32(offset))
}

var (
	// These match around a part of a name in a string that is joined to more, or tested for.
	opensName  = lazy("[\"'`.:]$")
	continues  = lazy("^([\"'`]\\s*(\\+|\\.\\s*\\$|,?\\s*\\)?\\s*%)|[#$]?\\{|%[sv(]|\\$\\w)")
	follows    = lazy("(\\+\\s*[\"'`]|\\}|%[sv])$")
	closesName = lazy("^[\"'`]")
	tested     = lazy("(?i)((starts|ends)_?with\\??\\(|has(prefix|suffix)\\([^()]*,\\s*|prefix\\w*\\s*=\\s*)[\"'`]$")
)

// fragments returns the strings in which a start or an end of the name is joined to a computed rest.
func (j *Judge) fragments(s *subject) (sites []audit.Site) {
	const shortest = 2
	name := []rune(s.Name)
	for i := 1; i < len(name); i++ {
		snake := name[i-1] == '_' && name[i] != '_'
		if !snake && (!unicode.IsUpper(name[i]) || !unicode.IsLower(name[i-1])) {
			continue
		}
		start, end := string(name[:i]), string(name[i:])
		if snake {
			end = "_" + end
		}
		if len(strings.Trim(start, "_")) >= shortest {
			sites = append(sites, j.joined(s, start, start, snake, func(before, after string) bool {
				return opensName.in(before) && continues.in(after) || tested.in(before) && closesName.in(after)
			})...)
		}
		for _, word := range []string{end, "s" + end} { // as in "%s_hook"
			sites = append(sites, j.joined(s, word, end, snake, func(before, after string) bool {
				return (follows.in(before) || tested.in(before)) && closesName.in(after)
			})...)
		}
	}
	return sites
}

// joined returns where a word that ends in fragment stands in a string and fits its
// surroundings. Unless the fragment is plainly part of a name, the file must look names up.
func (j *Judge) joined(s *subject, word, fragment string, plain bool, fits func(before, after string) bool) (sites []audit.Site) {
	const around = 40
	for _, path := range j.kin(s, word) {
		f, content := j.view.Facts(path), j.Mapper(path).Content()
		for at := range text.Words(content, word) {
			end := at + len(word)
			at = end - len(fragment)
			if f != nil && facts.Within(f.Strings, int32(at)) && fits(string(content[max(at-around, 0):at]), string(content[end:min(end+around, len(content))])) &&
				(plain || len(j.lookupsIn(s.rules, path)) > 0 || slices.ContainsFunc(s.rules.Reflection, func(w string) bool { return text.HasWord(content, w) })) {
				sites = append(sites, j.site(path, at, end))
			}
		}
	}
	return sites
}

func (j *Judge) lookupsIn(r *rules, path string) []lookup {
	found, known := j.lookups[path]
	if known {
		return found
	}
	f, content := j.view.Facts(path), j.Mapper(path).Content()
	for i, p := range slices.Concat(r.Lookups, r.Dispatches) {
		for _, m := range p.compiled().FindAllSubmatchIndex(content, -1) {
			l := lookup{start: m[0], end: m[0], key: firstArgument(string(content[m[4]:m[5]])), dispatch: i >= len(r.Lookups)}
			l.state = r.StateLookups.in(string(content[m[0]:m[1]]))
			if m[2] >= 0 {
				l.receiver, l.start, l.end = string(content[m[2]:m[3]]), m[2], m[3]
			}
			if isCode(f, m[0]) && !literalKey.in(l.key) && !forwards(r, f, l) {
				found = append(found, l)
			}
		}
	}
	j.lookups[path] = found
	return found
}

// forwards reports whether a lookup only passes on a name that was written, or looked up, elsewhere.
func forwards(r *rules, f *facts.File, l lookup) bool {
	i := f.Enclosing(int32(l.start))
	return i >= 0 && r.Forwarders.in(f.Symbols[i].Name) && slices.ContainsFunc(f.Symbols, func(s facts.Symbol) bool {
		return s.Kind == facts.Parameter && s.Scope == f.Symbols[i].Body && s.Name == strings.TrimPrefix(l.key, "$")
	})
}

// mayGive reports whether a key, which may start with fixed text, can come to a name.
func mayGive(key, name string) bool {
	lead := leadingKey.compiled().FindStringSubmatch(key)
	return lead == nil || strings.HasPrefix(name, lead[1])
}

func firstArgument(list string) string {
	depth := 0
	for i, c := range list {
		switch c {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth < 0 || depth == 0 && c == ',' {
			return strings.TrimSpace(list[:i])
		}
	}
	return strings.TrimSpace(list)
}

var (
	literalKey = lazy(`^("[^"#$%{]*"|'[^'%{]*'|:\w+[?!]?|\d+|Symbol\.\w+)$`)
	leadingKey = lazy("^[f:]?[\"'`](\\w+)")
	self       = lazy(`^(|self|cls|this|\$this|static|type\(self\)|self\.__class__|this\.constructor)$`)
)

// memberLookups returns the lookups on the subject's type, or on one above or below it.
func (j *Judge) memberLookups(s *subject) (sites []audit.Site) {
	if len(s.rules.Lookups)+len(s.rules.Dispatches) == 0 {
		return nil
	}
	types := append(j.lineage(s.owner), j.closure(s.owner, func(t resolve.Symbol) []resolve.Symbol {
		below, _ := j.view.Resolver().Subtypes(j.ctx, t) // Of reports a cancelled request
		return below
	})...)
	paths := []string{s.Path}
	for _, t := range types {
		paths = append(append(paths, t.Path), j.kin(s, t.Name)...)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		for _, l := range j.lookupsIn(s.rules, path) {
			// A test takes the names that it looks up on some object from strings, which are examined.
			l.dispatch = l.dispatch && (!language.IsTestSupport(j.snap.Rel(path)) || language.IsTestSupport(s.rel))
			if mayGive(l.key, s.Name) && (!l.state || !s.Kind.Callable()) && j.looksInto(types, path, l) {
				sites = append(sites, j.site(path, l.start, l.end))
			}
		}
	}
	return sites
}

func (j *Judge) looksInto(types []resolve.Symbol, path string, l lookup) bool {
	if self.in(l.receiver) {
		return len(types) == 0 || slices.ContainsFunc(types, func(t resolve.Symbol) bool {
			return t.Path == path && t.Declaration != nil && t.Declaration.Full.Holds(int32(l.start))
		})
	}
	at := l.end - 1
	if strings.HasSuffix(l.receiver, ".prototype") {
		at -= len(".prototype")
	}
	typed, named := j.view.Resolver().TypeDefinition(path, at), j.view.Resolver().Definition(path, at)
	for _, answer := range []resolve.Answer{typed, named} {
		if answer.Outcome == resolve.Resolved && slices.ContainsFunc(answer.Targets, func(t resolve.Target) bool { return slices.ContainsFunc(types, t.Is) }) {
			return true
		}
	}
	isModule := slices.ContainsFunc(named.Targets, func(t resolve.Target) bool { return t.Index < 0 || t.Kind == facts.Alias })
	return l.dispatch && typed.Outcome != resolve.Resolved && !isModule
}

// reflection returns the calls that can reach any exported member.
func (j *Judge) reflection(s *subject) (sites []audit.Site) {
	if !s.Kind.Callable() {
		return nil
	}
	for _, word := range s.rules.Reflection {
		for _, path := range j.kin(s, word) {
			content := j.Mapper(path).Content()
			for at := range text.Words(content, word) {
				rest := content[at+len(word):]
				if isCode(j.view.Facts(path), at) && (word != "MethodByName" || !literalKey.in(firstArgument(strings.TrimPrefix(string(rest[:min(len(rest), 200)]), "(")))) {
					sites = append(sites, j.site(path, at, at+len(word)))
				}
			}
		}
	}
	return sites
}
