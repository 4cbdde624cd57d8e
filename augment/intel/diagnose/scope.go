package diagnose

// This file finds what must be checked after a change: the changed files, and those that depend on them.

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/internal/language"
	"lspmux/servers"
	"lspmux/workspace"
)

// ChangedFile is one file of a change, by its real paths. From is "" for a new file, and To for a deleted one.
type ChangedFile struct {
	From, To string
	// Touches reports whether the change reaches into a span of the old text. Without it, all may have changed.
	Touches func(ast.Span) bool
}

func (f ChangedFile) affects(span ast.Span) bool {
	return f.From != f.To || f.Touches == nil || f.Touches(span)
}

// The values of GlobalNames.
const (
	globalInNone    = "none"
	globalInScripts = "scripts"
)

// WithDependants adds to paths the files that depend on changed ones in any of the indexes, the nearest first.
// leftOut counts those that were past the limit.
func WithDependants(
	snap *workspace.Snapshot, paths []string, changed []ChangedFile, readers ...*index.Reader,
) (_ []string, leftOut int) {
	// Past this many, files that depend on a change only through others are not checked.
	const mostFiles = 200
	seen := map[string]bool{"": true}
	var level []string
	for _, file := range changed {
		seen[file.From] = true
		seen[file.To] = true
		for _, reader := range readers {
			level = append(level, directDependants(snap, reader, file)...)
		}
	}
	for isDirect := true; len(level) > 0; isDirect = false {
		var nextLevel []string
		for _, path := range level {
			if seen[path] {
				continue
			}
			seen[path] = true
			nextLevel = append(nextLevel, importers(path, readers)...)
			if isDirect || len(paths) < mostFiles {
				paths = append(paths, path)
			} else {
				leftOut++
			}
		}
		level = nextLevel
	}
	return paths, leftOut
}

func importers(path string, readers []*index.Reader) (found []string) {
	for _, reader := range readers {
		found = append(found, reader.ImportGraph().Importers(path)...)
	}
	return found
}

// directDependants returns the files that import a changed one, and those that need no import to use it: those
// of its package, and in many languages any that mentions a changed top-level name.
func directDependants(snap *workspace.Snapshot, reader *index.Reader, file ChangedFile) (found []string) {
	for _, path := range slices.Compact([]string{file.From, file.To}) {
		if path != "" {
			found = append(found, reader.ImportGraph().Importers(path)...)
			found = append(found, reader.Imports().OwnPackage(path, snap.Language(path, nil))...)
		}
	}
	declarer := cmp.Or(file.From, file.To)
	lang := snap.Language(declarer, nil)
	// A new file can break others only where its declarations merge with theirs, as those of scripts do.
	if file.From == "" && diagnosticsSection.Of(lang).GlobalNames != globalInScripts {
		return found
	}
	inFamily := func(other string) bool { return other != "" && language.SameFamily(other, lang) }
	for _, global := range globalNames(reader, declarer, lang) {
		if file.affects(global.span) {
			found = append(found, reader.MentionsIn(global.name, inFamily)...)
		}
	}
	return found
}

// globalName is one that a file of another package can use with no import, and where it is declared.
type globalName struct {
	name string
	span ast.Span
}

func globalNames(reader *index.Reader, path, lang string) (names []globalName) {
	rule := diagnosticsSection.Of(lang).GlobalNames
	if rule == globalInNone {
		return nil
	}
	file := reader.Facts(path)
	if file == nil {
		return nil
	}
	var ambient []facts.Range // what lies in one of these is global too, as the members of `interface Window` are
	for _, symbol := range file.Symbols {
		d := symbol.Declaration
		if d == nil {
			continue
		}
		isTop := d.Container == ""
		// The outline counts what follows `declare` as exported, although no module can import it.
		if rule == globalInScripts && isTop && d.Exported && symbol.Flags&facts.Exported == 0 {
			ambient = append(ambient, d.Full)
		}
		isAmbient := slices.ContainsFunc(ambient, func(r facts.Range) bool { return r.Start <= symbol.Start && symbol.Start < r.End })
		isScript := !d.Exported && len(file.Imports) == 0
		if isAmbient || isTop && (rule != globalInScripts || isScript) {
			names = append(names, globalName{lastWord(symbol.Name), d.Full.Span()})
		}
	}
	return names
}

// lastWord returns a word by which the index finds a name, which for a declared module is a path such as "@shop/cart".
func lastWord(name string) string { return name[strings.LastIndexAny(name, "/.-:")+1:] }

// project is the files of one family of languages that have the same primary server. It is zero for those with none.
type project struct {
	server *servers.Instance
	family string
}

func projectOf(snap *workspace.Snapshot, path string) project {
	instances := snap.Servers().For(path)
	if len(instances) == 0 {
		return project{}
	}
	return project{instances[0], language.Family(snap.Language(path, nil))}
}

// Preview returns a snapshot with other texts for some files, in which to check those at paths. A server is also shown
// the texts of other projects that its own files import, directly or not. Otherwise it would read those from the disk.
// readers returns the indexes of the old and the new texts, and is called only if there are several projects.
func Preview(
	snap *workspace.Snapshot, texts map[string][]byte, paths []string, readers func() ([]*index.Reader, error),
) (*workspace.Snapshot, error) {
	changed := map[project][]string{}
	for path := range texts {
		owner := projectOf(snap, path)
		changed[owner] = append(changed[owner], path)
	}
	projects := map[string]project{}
	for _, path := range paths {
		projects[path] = projectOf(snap, path)
	}
	toShow := map[*servers.Instance][]string{}
	for owner, files := range changed {
		unreached := map[project]bool{}
		for _, other := range projects {
			if other.family == owner.family && other != owner {
				unreached[other] = true
			}
		}
		if len(unreached) == 0 {
			continue
		}
		indexes, err := readers()
		if err != nil {
			return nil, err
		}
		for path := range withImporters(files, indexes) {
			if dependant := projects[path]; unreached[dependant] {
				toShow[dependant.server] = append(toShow[dependant.server], files...)
				delete(unreached, dependant)
			}
			if len(unreached) == 0 {
				break
			}
		}
	}
	return snap.Lending(texts, toShow), nil
}

// withImporters yields some files, and then all that import them in any index, the nearest first.
func withImporters(files []string, readers []*index.Reader) iter.Seq[string] {
	return func(yield func(string) bool) {
		seen := map[string]bool{}
		for queue := slices.Clone(files); len(queue) > 0; queue = queue[1:] {
			if !yield(queue[0]) {
				return
			}
			for _, importer := range importers(queue[0], readers) {
				if !seen[importer] {
					seen[importer] = true
					queue = append(queue, importer)
				}
			}
		}
	}
}

// Turns groups files, in their order, so that each group starts only a few servers. Those of one server stay together.
func Turns(snap *workspace.Snapshot, paths []string) [][]string {
	const mostAtOnce = 4
	mostServers := min(mostAtOnce, snap.Config().Limits.Servers)
	turns := [][]string{nil}
	turnOf := map[*servers.Instance]int{}
	started := 0 // in the last turn
	for _, path := range paths {
		instances := snap.Servers().For(path)
		if len(instances) == 0 {
			turns[0] = append(turns[0], path)
			continue
		}
		turn, known := turnOf[instances[0]]
		if !known {
			if started > 0 && started+len(instances) > mostServers {
				turns = append(turns, nil)
				started = 0
			}
			turn = len(turns) - 1
			turnOf[instances[0]] = turn
			started += len(instances)
		}
		turns[turn] = append(turns[turn], path)
	}
	return turns
}

// splitByProject parts the files of the projects that hold a changed file from the others.
func splitByProject(snap *workspace.Snapshot, paths []string, changed []ChangedFile) (own, others []string) {
	isChanged := map[project]bool{}
	for _, file := range changed {
		isChanged[projectOf(snap, cmp.Or(file.To, file.From))] = true
	}
	for _, path := range paths {
		if isChanged[projectOf(snap, path)] {
			own = append(own, path)
		} else {
			others = append(others, path)
		}
	}
	return own, others
}

// quickToCheck keeps the files whose servers run or can start within limits.servers, if there is time for any.
func quickToCheck(snap *workspace.Snapshot, paths []string, hasTime bool) (kept []string, skipped []workspace.Skipped) {
	running := slices.DeleteFunc(snap.Servers().All(), func(i *servers.Instance) bool { return i.Pid() == 0 })
	isRunning := func(i *servers.Instance) bool { return slices.Contains(running, i) }
	for _, path := range paths {
		toStart := slices.DeleteFunc(snap.Servers().Checking(path), isRunning)
		hasRoom := len(toStart) == 0 || len(running)+len(toStart) <= snap.Config().Limits.Servers
		if !hasTime || !hasRoom {
			skipped = append(skipped, workspace.Skipped{Path: path, Reason: "there was no time or no room for its server; ask without quick"})
			continue
		}
		running = append(running, toStart...)
		kept = append(kept, path)
	}
	return kept, skipped
}
