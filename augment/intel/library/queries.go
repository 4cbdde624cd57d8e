package library

// This file works out, with no server, which libraries a written name could lie in. It may start with
//
//   - a name that an import binds, as `z` in `z.object`, or `Path` in `Path.exists`;
//   - a module that a file imports, in full or by its short name;
//   - a dependency that a manifest declares, a standard module, or a global such as `Promise`.

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/index/imports"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// Query is one meaning that a written name may have.
type Query struct {
	Name
	// Library is the module that it comes from, for messages. It is "" for a global.
	Library string
	// From are files that could use it, one for each project, the likeliest first.
	From []string

	family string
}

const (
	// mostProjects bounds the projects in which a name is tried, as each may take a server.
	mostProjects = 3
	// mostFilesRead bounds the files whose imports are read for one word.
	mostFilesRead = 400
)

// project is the files of the workspace, or of a part of it, whose libraries can be named.
type project struct {
	*Finder
	reader *index.Reader
	under  string
}

// projectUnder returns the project at or below a real path.
func (f *Finder) projectUnder(path string) (*project, error) {
	reader, err := f.snap.Index().ReadAsItIs(f.ctx, time.Until(f.deadline))
	if err != nil {
		return nil, err
	}
	return &project{Finder: f, reader: reader, under: path}, nil
}

// Queries returns the meanings that a name may have for the files at or below a real path. Those that some file
// imports come apart from the others, which count only if none of the first is found. It starts no server.
func (f *Finder) Queries(written, under string) (imported, available []Query, err error) {
	written = strings.TrimSuffix(strings.TrimSpace(written), "()")
	p, err := f.projectUnder(under)
	if err != nil {
		return nil, nil, err
	}
	var byImport, byOthers queries
	parts := splitParts(written)
	for _, path := range p.filesMentioning(wordsOfModule(written)...) {
		p.addImported(&byImport, path, written, parts)
	}
	for _, source := range p.sources() {
		for _, module := range source.modules {
			for _, name := range namesIn(source.syntax, module, written) {
				byOthers.add(name, name.Module, source.file, p.reader.Language(source.file))
			}
		}
		if len(parts) > 1 && slices.Contains(source.syntax.Globals(), parts[0]) {
			byOthers.add(Name{Parts: parts}, "", source.file, p.reader.Language(source.file))
		}
	}
	imported = p.finish(byImport)
	available = slices.DeleteFunc(p.finish(byOthers), func(q Query) bool { return slices.ContainsFunc(imported, q.isSame) })
	return imported, available, nil
}

// addImported adds the meanings that the imports of one file give to a name.
func (p *project) addImported(all *queries, path, written string, parts []string) {
	file := p.reader.Facts(path)
	if file == nil || len(parts) == 0 {
		return
	}
	for _, i := range file.Named(parts[0]) {
		symbol := &file.Symbols[i]
		specifier := moduleBehind(file, symbol.Value)
		if symbol.Scope == 0 && symbol.Flags&facts.ExportOnly == 0 && p.isExternal(path, specifier) {
			all.add(Name{Parts: parts}, specifier, path, file.Language)
		}
	}
	syntax := p.syntaxOf(path)
	for _, imp := range file.Imports {
		for _, name := range namesIn(syntax, imp.Specifier, written) {
			if p.isExternal(path, imp.Specifier) {
				all.add(name, name.Module, path, file.Language)
			}
		}
	}
}

func (p *project) isExternal(from, specifier string) bool {
	if specifier == "" || text.StartsWithDots(specifier) {
		return false
	}
	target := p.reader.Imports().Resolve(from, p.reader.Language(from), specifier)
	return target.Kind == imports.External || target.Guess
}

// moduleBehind returns the specifier of the module that a value is, or is a member of. It is "" for any other value.
func moduleBehind(file *facts.File, value facts.Ref) string {
	if i, isUse := value.Use(); isUse {
		return moduleBehind(file, file.Uses[i].Of)
	}
	i, isExpr := value.Expr()
	if !isExpr {
		return ""
	}
	switch expr := file.Exprs[i]; expr.Op {
	case facts.OpModule:
		return file.Imports[expr.N].Specifier
	case facts.OpField:
		return moduleBehind(file, expr.Of)
	}
	return ""
}

// namesIn returns the ways to read a written name as one in the library that an import or a manifest names.
func namesIn(syntax Syntax, imported, written string) []Name {
	module, short := syntax.Module(imported)
	var names []Name
	for _, start := range []string{module, short} {
		rest, starts := strings.CutPrefix(written, start)
		if start == "" || !starts || rest != "" && !isSeparator(rune(rest[0])) {
			continue
		}
		// In "zap/zapcore.Core" a slash leads to a package, and in the name path "zap/Logger/Named" to a member.
		if inner, members, hasDot := strings.Cut(rest, "."); hasDot && strings.HasPrefix(inner, "/") {
			names = append(names, Name{Module: module + inner, Parts: splitParts(members)})
		} else {
			names = append(names, Name{Module: module, Parts: splitParts(rest)})
		}
	}
	return names
}

func isSeparator(r rune) bool { return strings.ContainsRune("./:#", r) }

// splitParts returns the names in "Logger.Named", also if it is written as "(*Logger).Named" or "Logger/Named".
func splitParts(qualified string) []string {
	return strings.FieldsFunc(qualified, func(r rune) bool { return isSeparator(r) || strings.ContainsRune("(*)", r) })
}

// wordsOfModule returns words of which a file that imports a name's module has at least one: the name's
// first word, and the first after its last slash.
func wordsOfModule(written string) []string {
	var words []string
	for _, start := range []int{strings.LastIndexByte(written, '/') + 1, 0} {
		if fields := text.Fields(written[start:]); len(fields) > 0 {
			words = append(words, fields[0])
		}
	}
	return slices.Compact(words)
}

func (p *project) syntaxOf(path string) Syntax { return syntaxOf(p.reader.Language(path)) }

func (p *project) canProbe(path string) bool {
	return text.Within(p.under, path) && p.syntaxOf(path) != nil
}

// filesMentioning returns files that can hold a probe, and have one of some words.
func (p *project) filesMentioning(words ...string) []string {
	var all []string
	for _, word := range words {
		paths := slices.Clone(p.reader.MentionsIn(word, CanSearch))
		paths = slices.DeleteFunc(paths, func(path string) bool { return !p.canProbe(path) })
		all = append(all, paths[:min(len(paths), mostFilesRead)]...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// source is a file, and modules that it could import.
type source struct {
	file    string
	syntax  Syntax
	modules []string
}

// sources returns a source for the dependencies of each manifest, and one for the standard modules of each family.
func (p *project) sources() []source {
	var paths []string
	filesOf := map[string][]string{} // by family
	for _, file := range p.reader.Files() {
		paths = append(paths, file.Path)
		if p.canProbe(file.Path) {
			family := language.Family(file.Language)
			filesOf[family] = append(filesOf[family], file.Path)
		}
	}
	var all []source
	add := func(family, dir string, modules func(Syntax) []string) {
		if file := p.likeliestIn(dir, filesOf[family]); file != "" {
			all = append(all, source{file, p.syntaxOf(file), modules(p.syntaxOf(file))})
		}
	}
	declared, _ := p.snap.Manifests().Projects(paths) // a broken manifest declares nothing
	for _, one := range declared {
		var names []string
		for _, m := range one.Manifests {
			for _, dependency := range m.Dependencies {
				names = append(names, dependency.Name)
			}
		}
		add(one.Family, one.Dir, func(Syntax) []string { return names })
	}
	for _, family := range slices.Sorted(maps.Keys(filesOf)) {
		add(family, p.snap.Root(), Syntax.Standard)
	}
	return all
}

// likeliestIn returns the best file for a probe among those of some sorted files that lie in a folder, or "".
func (p *project) likeliestIn(dir string, files []string) string {
	const mostCompared = 50
	prefix := dir + string(filepath.Separator)
	first, _ := slices.BinarySearch(files, prefix)
	end := first
	for end < min(len(files), first+mostCompared) && strings.HasPrefix(files[end], prefix) {
		end++
	}
	if first == end {
		return ""
	}
	return slices.MinFunc(files[first:end], p.compareFiles)
}

// compareFiles puts first the files that a server is likeliest to see as the project's own code does.
func (p *project) compareFiles(a, b string) int {
	return cmp.Or(p.drawbacksOf(a)-p.drawbacksOf(b), strings.Compare(a, b))
}

func (p *project) drawbacksOf(path string) int {
	count := 0
	lang := p.reader.Language(path)
	if config, isNeeded := p.snap.Manifests().ConfigFor(path, lang); isNeeded && !config.Covers {
		count += 2
	}
	if file := p.reader.Facts(path); file == nil || file.Constraint != "" || len(file.Errors) > 0 {
		count += 2
	}
	if language.IsTestSupport(p.snap.Rel(path)) {
		count++
	}
	return count
}

// queries gathers queries, each with all the files that could use its name.
type queries []Query

func (q Query) isSame(other Query) bool {
	return q.family == other.family && q.Library == other.Library && q.String() == other.String()
}

func (all *queries) add(name Name, library, from, lang string) {
	family := language.Family(lang)
	q := Query{Name: name, Library: library, family: family}
	if !name.isWellFormed() {
		return
	}
	i := slices.IndexFunc(*all, func(other Query) bool {
		return q.isSame(other) && q.Module == other.Module
	})
	if i < 0 {
		i = len(*all)
		*all = append(*all, q)
	}
	(*all)[i].From = append((*all)[i].From, from)
}

// finish leaves each query the best file of each of a few projects.
func (p *project) finish(all queries) []Query {
	for i := range all {
		all[i].From = p.onePerProject(all[i].From)
	}
	return all
}

// onePerProject returns the best of some files for each server and configuration, the best first.
func (p *project) onePerProject(paths []string) []string {
	type key struct{ root, config string }
	slices.SortFunc(paths, p.compareFiles)
	seen := map[key]bool{}
	var chosen []string
	for _, path := range paths {
		config, _ := p.snap.Manifests().ConfigFor(path, p.reader.Language(path))
		k := key{config: config.Path}
		if instances := p.snap.Servers().For(path); len(instances) > 0 {
			k.root = instances[0].Spec().Root
		}
		if !seen[k] && len(chosen) < mostProjects {
			chosen = append(chosen, path)
		}
		seen[k] = true
	}
	return chosen
}
