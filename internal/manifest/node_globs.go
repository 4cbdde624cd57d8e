package manifest

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"lspmux/internal/text"
)

// dialect is a package manager's way with globs that start with "!". To pnpm and
// Lerna, such a glob excludes what it matches, wherever it stands.
type dialect int

const (
	pnpmGlobs  dialect = iota
	npmGlobs           // a later glob that it matches undoes it; also, a leading slash is dropped
	bunGlobs           // it does not exclude a folder that is named outright
	berryGlobs         // it excludes the folders below too
	yarn1Globs         // it excludes nothing
)

// dialectOf tells the manager of a package.json by its "packageManager", and else by its lock file.
func (m *Manifest) dialectOf(doc gjson.Result) dialect {
	name, version, _ := strings.Cut(doc.Get("packageManager").Str, "@")
	has := func(file string) bool {
		_, err := m.read(filepath.Join(m.Dir, file))
		return name == "" && err == nil
	}
	switch {
	case name == "yarn" && strings.HasPrefix(version, "1."):
		return yarn1Globs
	case name == "yarn" || has(".yarnrc.yml"):
		return berryGlobs
	case name == "bun" || has("bun.lock") || has("bun.lockb"):
		return bunGlobs
	case name != "" || has("package-lock.json"):
		return npmGlobs
	}
	switch lock, err := m.read(filepath.Join(m.Dir, "yarn.lock")); {
	case err != nil:
		return npmGlobs
	case bytes.Contains(lock, []byte("\n__metadata:")):
		return berryGlobs
	}
	return yarn1Globs
}

// nodeGlobbed reads a list of Node's globs. manager is called only if it makes a difference.
func nodeGlobbed(globs []string, manager func() dialect) (*Membership, error) {
	how := pnpmGlobs
	if slices.ContainsFunc(globs, func(glob string) bool { return strings.HasPrefix(glob, "!") || strings.HasPrefix(glob, "/") }) {
		how = manager()
	}
	var in, out []nodeGlob
	rule := &Membership{holding: []string{"package.json"}}
	for _, written := range globs {
		bare := strings.TrimLeft(written, "!")
		negated := (len(written)-len(bare))%2 == 1
		if negated && how == yarn1Globs || strings.HasPrefix(bare, "/") && how != npmGlobs {
			continue
		}
		if bare = cleanGlob(strings.TrimLeft(bare, "/")); negated && how == berryGlobs {
			bare = strings.TrimSuffix(bare, "/**") + "/**"
		}
		glob, ok := newNodeGlob(bare)
		switch {
		case !ok:
			return nil, fmt.Errorf("%q is not a valid glob", written)
		case negated:
			out = append(out, glob)
			continue
		case how == npmGlobs:
			out = slices.DeleteFunc(out, func(earlier nodeGlob) bool { return earlier.matches(glob.written) })
		}
		in, rule.globs = append(in, glob), append(rule.globs, glob.wide)
	}
	rule.admits = func(rel string) bool { return slices.ContainsFunc(in, func(g nodeGlob) bool { return g.matches(rel) }) }
	rule.excludes = func(rel string) bool {
		return slices.ContainsFunc(out, func(g nodeGlob) bool { return g.matches(rel) }) &&
			(how != bunGlobs || !slices.ContainsFunc(in, func(g nodeGlob) bool { return g.written == rel }))
	}
	return rule, nil
}

// nodeGlob is a glob that may hold ranges, "{1..3}", and groups: "@(a|b)", or with "?", "+", "*" or "!".
type nodeGlob struct {
	written string
	wide    string // as doublestar reads it, with a star for each group
	// With groups, a path must match is. isNot is what a "!(a|b)" rules out.
	is, isNot *regexp.Regexp
}

var (
	globRange = lazyRegexp(`\{(\d{1,3})\.\.(\d{1,3})\}|\{([a-zA-Z])\.\.([a-zA-Z])\}`)
	// Brackets with neither a sign nor a bar are part of a name.
	globGroup = lazyRegexp(`([@?+*!])\(([^()]*)\)|\(([^()|]*\|[^()]*)\)`)
	globToken = lazyRegexp(`/\*\*$|\*\*/|\[[^\]]+\]|.`)
)

func newNodeGlob(written string) (nodeGlob, bool) {
	ranged := globRange().ReplaceAllStringFunc(written, func(span string) string {
		ends := globRange().FindStringSubmatch(span)
		if ends[1] == "" {
			return "[" + ends[3] + "-" + ends[4] + "]"
		}
		first, _ := strconv.Atoi(ends[1])
		last, _ := strconv.Atoi(ends[2])
		var numbers []string
		for n := min(first, last); n <= max(first, last); n++ {
			numbers = append(numbers, fmt.Sprintf("%0*d", min(len(ends[1]), len(ends[2])), n))
		}
		return "{" + strings.Join(numbers, ",") + "}"
	})
	g := nodeGlob{written: text.Composed(written), wide: globGroup().ReplaceAllString(ranged, "*")}
	// A group inside another is refused, since it would silently match nothing.
	if !doublestar.ValidatePattern(g.wide) || globGroup().MatchString(g.wide) {
		return g, false
	}
	if g.wide == ranged {
		return g, true
	}
	var err error
	if g.is, err = groupsAsRegexp(text.Composed(ranged), false); err == nil && strings.Contains(ranged, "!(") {
		g.isNot, err = groupsAsRegexp(text.Composed(ranged), true)
	}
	return g, err == nil
}

// groupsAsRegexp takes "!(a|b)" for any name, or with ruledOut for a or b.
func groupsAsRegexp(glob string, ruledOut bool) (*regexp.Regexp, error) {
	var source strings.Builder
	done := 0
	for _, at := range globGroup().FindAllStringIndex(glob, -1) {
		source.WriteString(globAsRegexp(glob[done:at[0]]))
		sign, names, _ := strings.Cut(glob[at[0]:at[1]-1], "(")
		if done = at[1]; sign == "!" && !ruledOut {
			names = "*"
		}
		source.WriteString("(" + globAsRegexp(names) + ")" + strings.Trim(sign, "@!"))
	}
	return regexp.Compile("^" + source.String() + globAsRegexp(glob[done:]) + "$")
}

func globAsRegexp(glob string) string {
	meaning := map[string]string{"/**": "(/.*)?", "**/": "(.*/)?", "*": "[^/]*", "?": "[^/]", "{": "(", "}": ")", ",": "|", "|": "|"}
	return globToken().ReplaceAllStringFunc(glob, func(token string) string {
		if meaning[token] != "" {
			return meaning[token]
		} else if len(token) > 1 && token[0] == '[' {
			return strings.Replace(token, "[!", "[^", 1)
		}
		return regexp.QuoteMeta(token)
	})
}

func (g nodeGlob) matches(rel string) bool {
	if g.is != nil {
		return g.is.MatchString(rel) && (g.isNot == nil || !g.isNot.MatchString(rel))
	}
	return rel == g.written || doublestar.MatchUnvalidated(text.Composed(g.wide), rel) // a folder may have a name such as "[id]"
}
