package python

// When a module or a package moves, each file that moves or imports it is mended:
//
//  1. An import that would lead elsewhere gets the module's new name. A relative one stays relative where it can.
//  2. If that changes the name which the import binds, its uses follow. Where the new name is taken, or other files may
//     take the old one from here, the import keeps the old name as an alias.
//  3. A use of the module by way of its package, as in shop.cart.total, follows too.

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment/edits/importing"
	"lspmux/augment/edits/moving"
	"lspmux/index/facts"
	"lspmux/index/imports"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/workspace/edit"
)

func isPython(m *moving.Move, path string) bool {
	return language.Family(m.Before.Index.Language(path)) == "python"
}

// OtherImporters returns the files that may reach a moving module as a member of its package, with no import of their own.
func (moveRules) OtherImporters(m *moving.Move) []string {
	if !slices.ContainsFunc(m.Files, func(path string) bool { return isPython(m, path) }) {
		return nil
	}
	return m.Before.Index.MentionsIn(m.Stem(), func(lang string) bool { return language.Family(lang) == "python" })
}

// PrepareMove makes a package of each new folder, if the module leaves a package for it.
func (moveRules) PrepareMove(m *moving.Move) error {
	leavesPackage := m.Before.Index.Has(filepath.Join(filepath.Dir(m.From), packageFile))
	if !leavesPackage || !slices.ContainsFunc(m.Files, func(path string) bool { return isPython(m, path) }) {
		return nil
	}
	var created []string
	dir := filepath.Dir(m.To)
	for ; !m.Before.Draft.Exists(dir); dir = filepath.Dir(dir) {
		created = append(created, filepath.Join(dir, packageFile))
	}
	for _, path := range created {
		if m.After.Draft.Exists(path) || !m.Before.Index.Has(filepath.Join(dir, packageFile)) {
			continue
		}
		if err := m.After.Draft.Create(path, []byte{}); err != nil {
			return err
		}
	}
	return nil
}

// MendImports takes the steps at the top of this file.
func (moveRules) MendImports(m *moving.Move) error {
	for _, path := range m.Touched {
		if !isPython(m, path) {
			continue
		}
		tree, err := m.Parse(path)
		known := m.Before.Index.Facts(path)
		if err != nil || known == nil {
			continue // the search for mentions reports it
		}
		if now, _ := m.After.Draft.Read(m.NewPath(path)); !bytes.Equal(now, tree.Source()) {
			continue // a server has mended it
		}
		file := &mending{Move: m, path: path, tree: tree, facts: known, renamed: map[string]string{}}
		if changes := file.changes(); changes != nil {
			if err := m.After.Draft.Edit(m.NewPath(path), tree.Source(), changes...); err != nil {
				return err
			}
		}
	}
	return nil
}

// mending is the mending of one file.
type mending struct {
	*moving.Move
	path  string
	tree  *ast.Tree
	facts *facts.File
	// renamed has the new form of each name, dotted or not, under which the file's imports make a module known.
	renamed map[string]string
	// needed are the imports of modules that the file reached through their package, and that have left it.
	needed []importing.Import
}

func (f *mending) changes() []edit.Change {
	var rebindings []importing.Rebinding
	for _, old := range (importSyntax{}).Imports(f.tree) {
		if mended, changes := f.mend(old.Import); changes {
			rebindings = append(rebindings, importing.Rebinding{Old: old, New: mended})
		}
	}
	changes := append(importing.Rebind(importSyntax{}, f.tree, rebindings), f.mendUses()...)
	return append(changes, importing.Add(importSyntax{}, f.tree, f.needed)...)
}

// placeOf returns the file of the module that an import leads to, the folder of a package without one, or "".
func placeOf(target imports.Target) string {
	if len(target.Files) > 0 {
		return target.Files[0]
	}
	return target.Dir
}

// newName returns the name that a module needs after the move, if the file's old name for it no longer leads there.
func (f *mending) newName(old string) (name string, changes bool) {
	target := f.Before.Index.Imports().Resolve(f.path, "python", old)
	place := placeOf(target)
	if f.mayBeLibrary(old, target) {
		return "", false // the move then counts it as broken
	}
	if place == "" || placeOf(f.After.Index.Imports().Resolve(f.NewPath(f.path), "python", old)) == f.NewPath(place) {
		return "", false
	}
	return importSyntax{}.Specifier(importing.Files{Snapshot: f.Snapshot, Index: f.After.Index}, f.NewPath(f.path), f.NewPath(place), old)
}

// mayBeLibrary reports whether an absolute import in a package is only guessed to mean a part of that same package.
// That holds only if the file is run as a script. Otherwise it means an installed library of the same name.
func (f *mending) mayBeLibrary(name string, target imports.Target) bool {
	top := topPackage(importing.Files{Snapshot: f.Snapshot, Index: f.Before.Index}, filepath.Dir(f.path))
	first, _, _ := strings.Cut(name, ".")
	return target.Guess && top != "" && text.Within(top, placeOf(target)) && first != filepath.Base(top)
}

// mend is steps 1 and 2 for one import.
func (f *mending) mend(imp importing.Import) (mended []importing.Import, changes bool) {
	if f.takesSubmodule(imp) {
		name, changes := f.newName(imports.Join("python", imp.Specifier, imp.Name))
		return []importing.Import{f.mendSubmodule(imp, name)}, changes
	}
	name, changes := f.newName(imp.Specifier)
	if !changes {
		return nil, false
	}
	old := imp.Specifier
	imp.Specifier = name
	if imp.Name != "" || imp.Local != "" {
		return []importing.Import{imp}, true
	}
	// `import a.b` binds a, and the code goes on to say a.b.
	oldTop, _, isDotted := strings.Cut(old, ".")
	newTop, _, _ := strings.Cut(name, ".")
	if !isDotted && !f.canRename(old, newTop) {
		imp.Local = old
		return []importing.Import{imp}, true
	}
	f.renamed[old] = name
	if isDotted && oldTop != newTop && f.staysInUse(oldTop) {
		return []importing.Import{{Specifier: oldTop}, imp}, true
	}
	return []importing.Import{imp}, true
}

// takesSubmodule reports whether the name in `from shop import cart` is a module.
func (f *mending) takesSubmodule(imp importing.Import) bool {
	if imp.Name == "" || imp.Name == importing.All {
		return false
	}
	place := placeOf(f.Before.Index.Imports().Resolve(f.path, "python", imports.Join("python", imp.Specifier, imp.Name)))
	isNoModule := func(t resolve.Target) bool { return !t.IsModule() }
	return place != "" && !slices.ContainsFunc(f.Before.Index.Resolver().InModule(f.path, imp.Specifier, imp.Name).Targets, isNoModule)
}

// mendSubmodule returns the import of a module by its whole new name, in place of one that takes it from its package.
func (f *mending) mendSubmodule(imp importing.Import, name string) importing.Import {
	dot := strings.LastIndexByte(name, '.')
	last := name[dot+1:]
	if last != "" && imp.Local == imp.Name && imp.Name != last && f.canRename(imp.Name, last) {
		f.renamed[imp.Name] = last
		imp.Local = last
	}
	switch {
	case dot < 0:
		imp.Specifier, imp.Name = name, ""
	case strings.Trim(name[:dot], ".") == "":
		imp.Specifier, imp.Name = name[:dot+1], last
	default:
		imp.Specifier, imp.Name = name[:dot], last
	}
	return imp
}

// canRename reports whether the file can call a module by a new name.
func (f *mending) canRename(old, name string) bool {
	isOfferedToOthers := filepath.Base(f.path) == packageFile
	isOtherImport := func(w importing.Written) bool { return w.Local == name }
	isDeclared := func(i int32) bool { return f.facts.Symbols[i].Kind != facts.Alias }
	isTaken := slices.ContainsFunc(f.facts.Named(name), isDeclared) || slices.ContainsFunc(importSyntax{}.Imports(f.tree), isOtherImport)
	isAssigned := slices.ContainsFunc(f.facts.Named(old), func(i int32) bool {
		s := &f.facts.Symbols[i]
		return s.Kind != facts.Alias && s.Scope == 0
	})
	return !isOfferedToOthers && !isTaken && !isAssigned
}

// staysInUse reports whether the file uses a package that does not move, other than on the way to what does.
func (f *mending) staysInUse(name string) bool {
	if f.Moves(placeOf(f.Before.Index.Imports().Resolve(f.path, "python", name))) {
		return false
	}
	return slices.ContainsFunc(f.facts.Uses, func(use facts.Use) bool {
		_, _, isRenamed := f.renamedAt(&use)
		return use.Name == name && use.Flags&(facts.Member|facts.Imported) == 0 && !isRenamed
	})
}

// renamedAt returns the longest of the renamed names that the code starts with at a use.
func (f *mending) renamedAt(use *facts.Use) (old, name string, found bool) {
	code := f.tree.Source()[use.Start:]
	for candidate, replacement := range f.renamed {
		rest, starts := bytes.CutPrefix(code, []byte(candidate))
		if starts && len(candidate) > len(old) && (len(rest) == 0 || !text.IsWord(rune(rest[0]))) {
			old, name, found = candidate, replacement, true
		}
	}
	return old, name, found
}

// mendUses is step 3, and the end of step 2.
func (f *mending) mendUses() []edit.Change {
	var changes []edit.Change
	done := 0
	for i := range f.facts.Uses {
		use := &f.facts.Uses[i]
		start := int(use.Start)
		old, name, isRenamed := f.renamedAt(use)
		isRenamed = isRenamed && use.Flags&facts.Member == 0
		if start < done || use.Flags&(facts.Imported|facts.Key) != 0 || !isRenamed && use.Name != f.Stem() {
			continue
		}
		last := start
		if isRenamed {
			last += len(old) - 1
		}
		if !f.isMovingModuleAt(last) || !isRenamed && f.isBound(use) {
			continue
		}
		if !isRenamed {
			old, name = f.mendMember(use)
			start = int(use.Range().End) - len(old)
		}
		if name == "" {
			f.Break(f.path, use.Name, "the use of "+use.Name+" as a member of its package")
			continue
		}
		done = start + len(old)
		changes = append(changes, edit.Change{Start: start, End: done, Text: []byte(name)})
	}
	return append(changes, f.mendQuotedTypes()...)
}

func (f *mending) isMovingModuleAt(offset int) bool {
	answer := f.Before.Index.Resolver().Definition(f.path, offset)
	isMoving := func(t resolve.Target) bool { return t.IsModule() && f.Moves(t.Path) }
	isPackageWithoutFile := len(answer.Targets) == 1 && answer.Targets[0].Kind == facts.Alias
	return slices.ContainsFunc(answer.Targets, isMoving) || isPackageWithoutFile
}

// isBound reports whether a use is of a name that an import of the file still binds.
func (f *mending) isBound(use *facts.Use) bool {
	return use.Flags&facts.Member == 0 && len(f.facts.Named(use.Name)) > 0
}

// mendMember returns the text that ends with a use of the module as a member of its package, and what takes its place.
// That is "" if the module has left the package, and the code does not start at the top.
func (f *mending) mendMember(use *facts.Use) (old, name string) {
	if filepath.Dir(f.From) == filepath.Dir(f.To) {
		return use.Name, filepath.Base(pathOfModule(f.To))
	}
	before := f.tree.Source()[:use.Range().End]
	old = string(before[len(bytes.TrimRightFunc(before, func(r rune) bool { return text.IsWord(r) || r == '.' })):])
	name, _ = f.newName(old)
	oldTop, _, _ := strings.Cut(old, ".")
	if !strings.HasPrefix(name, oldTop+".") {
		return old, ""
	}
	f.needed = append(f.needed, importing.Import{Specifier: name})
	return old, name
}

// mendQuotedTypes renames the module in strings such as "cart.Cart".
func (f *mending) mendQuotedTypes() []edit.Change {
	var changes []edit.Change
	source := f.tree.Source()
	for old, name := range f.renamed {
		for at := range text.Words(source, old) {
			isQualifier := bytes.HasPrefix(source[at+len(old):], []byte(".")) && !bytes.HasSuffix(source[:at], []byte("."))
			if isQualifier && facts.Within(f.facts.Strings, int32(at)) && isInAnnotation(f.tree, at) {
				changes = append(changes, edit.Change{Start: at, End: at + len(old), Text: []byte(name)})
			}
		}
	}
	return changes
}

func isInAnnotation(tree *ast.Tree, offset int) bool {
	for n := range tree.Covering(offset, offset+1).Ancestors() {
		if n.Kind() == "type" {
			return true
		}
	}
	return false
}
