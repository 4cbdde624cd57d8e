package golang

// When a folder moves, each package in it gets a new import path:
//
//  1. Every import of one is rewritten.
//  2. The folder's own package takes the folder's new name, if it had the old one.
//  3. Its importers then qualify its names by the new name. Where that is taken, the import keeps the old as an alias.

import (
	"bytes"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment/edits/importing"
	"lspmux/augment/edits/moving"
	"lspmux/index/facts"
	"lspmux/index/imports"
	"lspmux/internal/text"
	"lspmux/workspace/edit"
)

// OtherImporters returns none, since the graph of imports has them all.
func (moveRules) OtherImporters(*moving.Move) []string { return nil }

// packageMove is the move of the folder of a package, and of those below it.
type packageMove struct {
	*moving.Move
	after importing.Files
	// dir is the folder. oldName and newName are those of its package, and are the same if that keeps its name.
	dir, oldName, newName string
}

func newPackageMove(m *moving.Move) *packageMove {
	p := &packageMove{Move: m, after: importing.Files{Snapshot: m.Snapshot, Index: m.After.Index}, dir: m.From}
	newDir := m.To
	if slices.Contains(m.Files, m.From) { // a package's only file takes the package along
		p.dir, newDir = filepath.Dir(m.From), filepath.Dir(m.To)
	}
	for _, path := range m.Files {
		if file := m.Before.Index.Facts(path); filepath.Dir(path) == p.dir && file != nil && isImportedFile(filepath.Base(path)) {
			p.oldName = file.Package
		}
	}
	p.newName = p.oldName
	isModuleRoot := slices.Contains(m.Files, filepath.Join(p.dir, goModFile)) // which keeps its import path
	if name := packageNameFor(newDir); p.oldName == packageNameFor(p.dir) && token.IsIdentifier(name) && !isModuleRoot && name != "main" {
		p.newName = name
	}
	return p
}

// MendImports takes the steps at the top of this file.
func (rules moveRules) MendImports(m *moving.Move) error {
	if slices.Contains(m.Files, m.From) && (filepath.Ext(m.From) != ".go" || rules.LeavesPackage(m) || filepath.Dir(m.From) == filepath.Dir(m.To)) {
		return nil
	}
	p := newPackageMove(m)
	for _, path := range m.Touched {
		if m.Before.Index.Language(path) != "go" {
			continue
		}
		tree, err := m.Parse(path)
		if err != nil {
			continue // the search for mentions reports it
		}
		changes := slices.Concat(p.mendImports(path, tree), p.mendClause(path, tree))
		if changes == nil {
			continue
		}
		if err := m.After.Draft.Edit(m.NewPath(path), tree.Source(), changes...); err != nil {
			return err
		}
		if err := importing.KeepFormatted(importSyntax{}, m.After.Draft, m.NewPath(path), tree.Source()); err != nil {
			return err
		}
	}
	return nil
}

func replace(span ast.Span, with string) edit.Change {
	return edit.Change{Start: span.Start, End: span.End, Text: []byte(with)}
}

// mendImports is steps 1 and 3 for one file.
func (p *packageMove) mendImports(path string, tree *ast.Tree) []edit.Change {
	var changes []edit.Change
	for _, imported := range (importSyntax{}).Imports(tree) {
		target := p.Before.Index.Imports().Resolve(path, "go", imported.Specifier)
		if len(target.Files) == 0 || !p.Moves(target.Files[0]) && !p.Moves(path) {
			continue
		}
		newDir := filepath.Dir(p.NewPath(target.Files[0]))
		if !mayImport(p.NewPath(path), newDir) {
			p.Break(path, "", "the import of the internal package "+imported.Specifier)
		}
		importPath, found := importPathOf(p.after, newDir)
		if !found || !p.Moves(target.Files[0]) || importPath == imported.Specifier {
			continue
		}
		changes = append(changes, replace(imported.Path, importPath))
		if target.Dir == p.dir && p.newName != p.oldName && imported.Local == "" {
			changes = append(changes, p.mendQualifiers(path, imported)...)
		}
	}
	return changes
}

// mendQualifiers renames the uses of a file's import, or else gives the import its old name.
func (p *packageMove) mendQualifiers(path string, imported importing.Written) []edit.Change {
	file := p.Before.Index.Facts(path)
	if file == nil {
		return nil // the search for mentions reports it
	}
	resolver := p.Before.Index.Resolver()
	isBare := func(use facts.Use) bool { return use.Flags&facts.Member == 0 && use.Name == p.newName }
	isTaken := len(resolver.Lookup(path, 0, p.newName).Targets) > 0 || slices.ContainsFunc(file.Uses, isBare) ||
		slices.ContainsFunc(file.Named(p.newName), func(i int32) bool { return file.IsLocal(&file.Symbols[i]) || file.Symbols[i].Kind == facts.Alias })
	if isTaken {
		start := imported.Entry.Start()
		return []edit.Change{replace(ast.Span{Start: start, End: start}, p.oldName+" ")}
	}
	var changes []edit.Change
	for _, use := range file.Uses {
		if use.Name != p.oldName || use.Flags&facts.Member != 0 {
			continue
		}
		if targets := resolver.Definition(path, int(use.Start)).Targets; len(targets) > 0 && (targets[0].IsModule() || targets[0].Kind == facts.Alias) {
			changes = append(changes, replace(use.Range().Span(), p.newName))
		}
	}
	return changes
}

// mendClause is step 2 for one file. It also mends the comment that starts "Package NAME".
func (p *packageMove) mendClause(path string, tree *ast.Tree) []edit.Change {
	if filepath.Dir(path) != p.dir || !p.Moves(path) || p.newName == p.oldName {
		return nil
	}
	for clause := range tree.Root().NamedChildren() {
		name := clause.NamedChild(0)
		if clause.Kind() != "package_clause" || strings.TrimSuffix(name.Text(), "_test") != p.oldName {
			continue
		}
		changes := []edit.Change{replace(ast.Span{Start: name.Start(), End: name.Start() + len(p.oldName)}, p.newName)}
		above := tree.Source()[:clause.Start()]
		for at := range text.Words(above, p.oldName) {
			if strings.HasSuffix(string(above[:at]), "Package ") {
				changes = append(changes, replace(ast.Span{Start: at, End: at + len(p.oldName)}, p.newName))
			}
		}
		return changes
	}
	return nil
}

// StaleNames finds the old import path outside imports, as in a linker's flags or a directive.
func (moveRules) StaleNames(m *moving.Move) func(path string, content []byte) []moving.Stale {
	hasCode := slices.ContainsFunc(m.Files, func(path string) bool { return filepath.Ext(path) == ".go" && path != m.From })
	old, _ := importPathOf(importing.Files{Snapshot: m.Snapshot, Index: m.Before.Index}, m.From)
	now, _ := importPathOf(importing.Files{Snapshot: m.Snapshot, Index: m.After.Index}, m.To)
	return func(path string, content []byte) []moving.Stale {
		if !hasCode || old == now || !strings.Contains(old, "/") {
			return nil
		}
		if m.Before.Index.Imports().Resolve(path, "go", old).Kind == imports.External {
			return nil // its module requires a published version, which stays as it is
		}
		var stale []moving.Stale
		for at := range text.Words(content, old) {
			isLongerName := bytes.HasPrefix(content[at+len(old):], []byte("-"))
			isNewPath := len(now) > len(old) && bytes.HasPrefix(content[at:], []byte(now))
			if !isLongerName && !isNewPath {
				stale = append(stale, moving.Stale{Span: ast.Span{Start: at, End: at + len(old)}, With: now, IsCertain: now != ""})
			}
		}
		return stale
	}
}
