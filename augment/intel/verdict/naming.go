package verdict

// What keeps a declaration from being deleted may also depend on its name. This file finds those ties for a rename:
// it takes the checks of a verdict once with each name, and compares the doubts.

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment/intel"
	"lspmux/index"
	"lspmux/index/facts"
	"lspmux/index/resolve"
	"lspmux/internal/language"
	"lspmux/internal/text"
)

// Ties are the ways in which code depends on a declaration's name or parameters where no mention shows it.
type Ties struct {
	// Fixed say why it cannot change.
	Fixed []Doubt
	// Open are those that may break, and that only the user can judge. Each has sites.
	Open []Doubt
	// Lesser are worth a note.
	Lesser []Doubt
}

func (j *Judge) candidateAt(subject intel.Subject) *Candidate {
	if p, found := j.PartAt(subject.Path, subject.Span.Start); found {
		return j.candidateOf(p)
	}
	return nil
}

// TiesToName returns what a new name for a declaration may break, apart from its mentions.
func (j *Judge) TiesToName(subject intel.Subject, newName string) Ties {
	var ties Ties
	if c := j.candidateAt(subject); c != nil {
		ties = j.tiesOfRename(c, newName)
	}
	if tie, found := j.tieOfSubjectToBuiltin(subject); found {
		ties.Fixed = append(ties.Fixed, tie)
	}
	return ties
}

// tiesOfRename returns the ties that the checks of a verdict find.
func (j *Judge) tiesOfRename(c *Candidate, newName string) Ties {
	ties := j.tiesToOutsideTypes(c)
	if fields, found := language.Part[Fields](c.Facts.Language); found && c.Symbol.Kind == facts.Field {
		if warning := fields.RenameWarning(c, newName); warning != "" {
			ties.Lesser = append(ties.Lesser, Doubt{Reason: Implicit, Text: warning})
		}
	}
	broken, remaining := compareTies(j.tiesToName(c), j.tiesToName(c.renamed(newName)))
	for _, tie := range broken {
		if len(tie.Sites) > 0 {
			ties.Open = append(ties.Open, tie)
		} else {
			ties.Fixed = append(ties.Fixed, tie)
		}
	}
	unchanged := &Finding{Doubts: remaining}
	j.checkHoldingObject(unchanged, c)
	j.checkPublished(unchanged, c)
	ties.Lesser = append(ties.Lesser, unchanged.Doubts...)
	return ties
}

// TiesToSignature returns what other parameters for a function may break, apart from its calls.
func (j *Judge) TiesToSignature(subject intel.Subject) Ties {
	c := j.candidateAt(subject)
	if c == nil {
		return Ties{}
	}
	var ties Ties
	found := &Finding{}
	if c.Kind != ast.KindConstructor {
		ties = j.tiesToOutsideTypes(c)
	}
	if tie, found := j.tieOfSubjectToBuiltin(subject); found {
		ties.Fixed = append(ties.Fixed, tie)
	}
	if c.standsInForImport() {
		const clause = "stands in for an import of the same name, which cannot change with it"
		ties.Fixed = append(ties.Fixed, Doubt{Reason: Overrides, Text: clause, lacksSubject: true})
	}
	if c.Kind != ast.KindConstructor && !j.isImportedDefault(c) {
		j.checkEntryPoint(found, c)
	}
	j.checkMarks(found, c, c.Part)
	for _, doubt := range found.Doubts {
		if len(doubt.Sites) == 0 {
			doubt.Sites = []intel.Site{j.SiteOf(c.Path, c.NameSpan)}
		}
		if doubt.Reason != Overrides && (doubt.Reason != Registered || len(c.Decorators) > 0) {
			ties.Open = append(ties.Open, doubt)
		}
	}
	published := &Finding{}
	j.checkPublished(published, c)
	ties.Lesser = published.Doubts
	return ties
}

// standsInForImport reports whether an import binds the declaration's name in its scope, as when it is only a fallback.
func (c *Candidate) standsInForImport() bool {
	return slices.ContainsFunc(c.Facts.Named(c.Symbol.Name), func(i int32) bool {
		other := &c.Facts.Symbols[i]
		return other.Kind == facts.Alias && other.Flags&facts.ExportOnly == 0 && other.Scope == c.Symbol.Scope && c.Symbol.Owner == 0
	})
}

// isImportedDefault reports whether a declaration is the default export of a file that code imports, and no known tool reads.
func (j *Judge) isImportedDefault(c *Candidate) bool {
	isDefault := c.isTopLevel() && j.Captured(c.Path, "export.default").overlap(c.head())
	return isDefault && j.frameworkThatFinds(c) == "" && !c.isReadByTool() && len(j.reader.ImportGraph().Importers(c.Path)) > 0
}

// tiesToOutsideTypes says whether a member overrides or implements one of a dependency, or may.
func (j *Judge) tiesToOutsideTypes(c *Candidate) Ties {
	fixed := func(clause string) Ties {
		return Ties{Fixed: []Doubt{{Reason: Overrides, Text: clause, lacksSubject: true}}}
	}
	open := func(clause string) Ties {
		site := j.SiteOf(c.Path, c.NameSpan)
		return Ties{Open: []Doubt{{Reason: Overrides, Text: clause, Sites: []intel.Site{site}, lacksSubject: true}}}
	}
	if !c.isInheritable() {
		return Ties{}
	}
	if c.rules.Structural == byMethods {
		if !c.Exported || !c.Kind.Callable() {
			return Ties{}
		}
		implemented, err := j.ServerImplementations(pointOf(c.Symbol))
		if i := slices.IndexFunc(implemented, j.isPublicOutsideInterface); i >= 0 {
			return fixed("implements an interface of " + filepath.Base(filepath.Dir(implemented[i].Path)) + ", which cannot change with it")
		}
		isInInterface := c.Facts.Scopes[c.Symbol.Scope].Kind == facts.InterfaceScope
		if err != nil && !isInInterface && j.mayImplementUnseen(c) {
			return open("may implement an interface outside the workspace, which takes a language server to tell")
		}
		if i := slices.IndexFunc(implemented, j.isInPublicOutsideFile); i >= 0 && isInInterface {
			return open("is implemented by a type of " + filepath.Base(filepath.Dir(implemented[i].Path)) + ", which code may use for it")
		}
		if err != nil && isInInterface && j.mayBeImplementedUnseen(c) {
			return open("may be implemented by a type outside the workspace, which takes a language server to tell")
		}
		return Ties{}
	}
	isKnown := true
	for _, base := range slices.Concat(j.outsideSupertypes(c, c.OwnerType, c.mayBeCalledBy), j.outsideBasesOfSubtypes(c)) {
		has, isSure := j.outsideTypeHas(base, c.Name, mostOutsideSupertypes)
		if has {
			return fixed("overrides a member of a type outside the workspace, which cannot change with it")
		}
		isKnown = isKnown && isSure
	}
	describesData := func(f *Framework) bool { return f.AreData }
	if !isKnown && !slices.ContainsFunc(j.FrameworksNaming(c.Symbol), describesData) {
		return open("may override a member of a type outside the workspace")
	}
	return Ties{}
}

// outsideBasesOfSubtypes returns where a member's type is mixed into one from outside the workspace, as Checks is in
// `class CartTest(Checks, TestCase)`.
func (j *Judge) outsideBasesOfSubtypes(c *Candidate) (bases []intel.Point) {
	own := j.withSupertypes(c.OwnerType)
	for _, t := range j.typesOfObjects(c.OwnerType) {
		file := j.reader.Facts(t.Path)
		if file == nil || t.Body == 0 || slices.ContainsFunc(own, t.Is) {
			continue
		}
		for _, base := range file.Scopes[t.Body].Bases {
			if use := lastUse(file, base); use != nil && c.mayBeCalledBy(use.Name) && !j.isType(t.Path, use) {
				bases = append(bases, intel.Point{Path: t.Path, Offset: int(use.Start)})
			}
		}
	}
	return bases
}

// isPublicOutsideInterface reports whether a place is in an interface of a dependency that other packages can name.
func (j *Judge) isPublicOutsideInterface(site intel.Site) bool {
	if !j.isInPublicOutsideFile(site) {
		return false
	}
	declarations := j.File(site.Path).Declarations
	member := ast.Enclosing(declarations, site.Span.Start)
	if member < 0 || declarations[member].Parent < 0 {
		return false
	}
	owner := declarations[declarations[member].Parent]
	return owner.Kind == ast.KindInterface && owner.Exported
}

func (j *Judge) isInPublicOutsideFile(site intel.Site) bool {
	return !j.reader.Has(site.Path) && !rulesOf(j.reader.Language(site.Path)).isPrivateFile(site.Path)
}

// importsFromOutside reports whether any code of a language's family imports something that the workspace does not hold.
func (j *Judge) importsFromOutside(lang string) bool {
	isOutside := func(imported index.Import) bool {
		return len(imported.Target.Files) == 0 || !j.reader.Has(imported.Target.Files[0])
	}
	return slices.ContainsFunc(j.reader.Files(), func(file index.File) bool {
		return language.SameFamily(file.Language, lang) && slices.ContainsFunc(j.reader.ImportsOf(file.Path), isOutside)
	})
}

// mayBeImplementedUnseen reports whether a type outside the workspace could have the method of an interface. Such a type
// can name no type of the workspace. It has all of the interface's methods, or is embedded in a type that adds the rest.
func (j *Judge) mayBeImplementedUnseen(c *Candidate) bool {
	fitsOutside := func(method facts.Symbol) bool {
		namesOwnType := func(use facts.Use) bool { return method.Declaration.Range.Holds(use.Start) && j.isType(c.Path, &use) }
		return !resolve.StaysInFolder(c.Facts.Language, method.Name) && !slices.ContainsFunc(c.Facts.Uses, namesOwnType)
	}
	if c.Symbol.Declaration == nil || !fitsOutside(*c.Symbol.Symbol) || !j.importsFromOutside(c.Facts.Language) {
		return false
	}
	rulesOutsideOut := func(s facts.Symbol) bool {
		return s.Scope == c.Symbol.Scope && s.Kind == facts.Function && s.Declaration != nil && !fitsOutside(s)
	}
	return !slices.ContainsFunc(c.Facts.Symbols, rulesOutsideOut) || j.mayImplementUnseen(c)
}

func (r *rules) isPrivateFile(path string) bool {
	return r != nil && r.Package.Private.isIn(filepath.ToSlash(path))
}

// mayImplementUnseen reports whether a method seems written for an interface outside the workspace: its name is a common
// one of those, or its package imports a dependency, or the standard library has the name and the package imports that.
func (j *Judge) mayImplementUnseen(c *Candidate) bool {
	isOutside := func(imported index.Import) bool {
		host, _, _ := strings.Cut(imported.Specifier, "/")
		return !imported.Target.Found() && (strings.Contains(host, ".") || c.rules.StandardMethods.Has(c.Name))
	}
	importsOutside := func(file string) bool { return slices.ContainsFunc(j.reader.ImportsOf(file), isOutside) }
	return intel.MayBeCalledUnnamed(c.Facts.Language, c.Name) ||
		slices.ContainsFunc(j.reader.Imports().OwnPackage(c.Path, c.Facts.Language), importsOutside)
}

// renamed returns a copy of the candidate that has another name.
func (c *Candidate) renamed(name string) *Candidate {
	declaration := *c.Declaration
	declaration.Name = name
	renamed := *c
	renamed.Declaration = &declaration
	return &renamed
}

// tiesToName returns the doubts of a verdict that depend on how a declaration is named.
func (j *Judge) tiesToName(c *Candidate) []Doubt {
	f := &Finding{}
	j.checkEntryPoint(f, c)
	if sites := j.findComputedNames(c).sites; len(sites) > 0 {
		f.doubt(Computed, sites, computedNameText)
	}
	return f.Doubts
}

// compareTies takes the doubts that a declaration has under its old name and under its new one. broken are those that
// only the old name has, as when `main` is renamed. remaining are those that both have, except being an entry point,
// which the rename then leaves intact.
func compareTies(before, after []Doubt) (broken, remaining []Doubt) {
	for _, tie := range before {
		stays := slices.ContainsFunc(after, func(other Doubt) bool { return other.Text == tie.Text })
		switch {
		case !stays:
			broken = append(broken, tie)
		case tie.Reason != Entry:
			remaining = append(remaining, tie)
		}
	}
	return broken, remaining
}

// mostOutsideSupertypes is how far a line of supertypes is followed into dependencies.
const mostOutsideSupertypes = 6

// outsideTypeHas reports whether the dependency's type that is named at a point has a member of some name, itself or
// by inheritance. isSure is false if no server could say where that type is.
func (j *Judge) outsideTypeHas(named intel.Point, name string, depth int) (has, isSure bool) {
	definitions := j.ServerDefinitions(named)
	for _, definition := range definitions {
		if j.reader.Has(definition.Path) {
			continue
		}
		p, found := j.PartAt(definition.Path, definition.Span.Start)
		if !found {
			continue
		}
		isSure = true
		isMember := func(d ast.Declaration) bool { return d.Name == name && d.Parent >= 0 && !d.Local }
		isOwnMember := func(d ast.Declaration) bool { return isMember(d) && d.Owner() == p.NamePath }
		if slices.ContainsFunc(p.Declarations, isOwnMember) || !p.Kind.IsType() && slices.ContainsFunc(p.Declarations, isMember) {
			return true, true
		}
		for _, base := range j.basesAt(definition.Start()) {
			if depth == 0 {
				break
			}
			if inherits, _ := j.outsideTypeHas(base, name, depth-1); inherits {
				return true, true
			}
		}
	}
	return false, isSure
}

// basesAt returns where the type that is declared at a point names its supertypes.
func (j *Judge) basesAt(declared intel.Point) []intel.Point {
	file := j.reader.Facts(declared.Path)
	if file == nil {
		return nil
	}
	i, found := file.SymbolAt(int32(declared.Offset))
	if !found {
		return nil
	}
	var bases []intel.Point
	for _, base := range file.Scopes[file.Symbols[i].Body].Bases {
		if use := lastUse(file, base); use != nil {
			bases = append(bases, intel.Point{Path: declared.Path, Offset: int(use.Start)})
		}
	}
	return bases
}

// decoratorsAt returns those of the declaration whose name is at an offset.
func (j *Judge) decoratorsAt(path string, offset int) []ast.Span {
	if p, found := j.PartAt(path, offset); found {
		return p.Decorators
	}
	return nil
}

// DirectivesNaming returns the comments that a tool reads as code, and that mention a declaration.
func (j *Judge) DirectivesNaming(subject intel.Subject) []intel.Site {
	if c := j.candidateAt(subject); c != nil && !c.Local {
		return j.mentionsInDirectives(c)
	}
	return nil
}

// IsInDocument reports whether a mention is in a document, a lock file or a docstring, which no program reads.
func (j *Judge) IsInDocument(subject intel.Subject, site intel.Site) bool {
	return j.isDocument(rulesOf(j.reader.Language(subject.Path)), site.Path) || j.isCapturedAt(site.Path, "docstring", site.Span.Start)
}

// RefersTo reports whether a mention in a string or in a file that is no code seems to stand for a declaration, and is
// not just the same word. modules are the names of the further modules that offer it.
func (j *Judge) RefersTo(subject intel.Subject, site intel.Site, modules []string) bool {
	c := j.candidateAt(subject)
	if c == nil || c.Local {
		return false
	}
	if objects, found := language.Part[Objects](c.Facts.Language); found && objects.IsNamedAt(j, c, site) {
		return true
	}
	mapper := j.Mapper(site.Path)
	lineStart, _ := mapper.LineSpan(site.Range.Start.Line)
	before := mapper.Content()[lineStart:site.Span.Start]
	if endsWithAny(before, quotes) {
		return j.stringStandsFor(c, site)
	}
	inSource := j.reader.Facts(site.Path) != nil
	// As in "shop.cart.total", and in a config file also without the quotes.
	if c.isQualifiedBy(before, modules) && (!inSource || endsInQuotedPath(before)) {
		return true
	}
	if !c.IsMember {
		return false
	}
	canBeLookedUp := c.Exported || !c.rules.HidesUnexported
	return inSource && canBeLookedUp && endsInFormatField(before) || c.Exported && endsInTemplateField(before)
}

// stringStandsFor reports whether a string that starts with the candidate's name refers to it: as an export in
// `__all__`, as a field's key, or as the name in a call such as `getattr(cart, "total")`.
func (j *Judge) stringStandsFor(c *Candidate, site intel.Site) bool {
	isCaptured := func(name string) bool { return j.Suspected(site.Path, name).Hold(site.Span.Start) }
	if c.IsMember {
		hasKeys := func(t resolve.Symbol) bool { return j.Captured(t.Path, "keyed").Hold(int(t.Start)) }
		return slices.ContainsFunc(j.withSupertypes(c.OwnerType), hasKeys) || isCaptured("name.string")
	}
	mayExportIt := site.Path == c.Path || text.Stem(site.Path) == c.rules.FolderModule
	return mayExportIt && isCaptured("exports") || c.rules.Modules != "" && isCaptured("name.string")
}

// isQualifiedBy reports whether some text ends with the name of the candidate's type or of a module that offers it,
// and a dot or colon.
func (c *Candidate) isQualifiedBy(before []byte, modules []string) bool {
	holders := append([]string{ModuleName(c.Facts.Language, c.Path)}, modules...)
	if !c.OwnerType.IsZero() {
		holders = []string{c.OwnerType.Name}
	}
	if !endsWithAny(before, ".:") {
		return false
	}
	start, end := text.WordAt(before, len(before)-1)
	return slices.Contains(holders, string(before[start:end]))
}

// ModuleName returns the last part of the name of a file's module.
func ModuleName(lang, path string) string {
	if text.Stem(path) == deletionSection.Of(lang).FolderModule {
		return filepath.Base(filepath.Dir(path))
	}
	return text.Stem(path)
}

// endsInQuotedPath reports whether some text ends like `"shop.cart.`.
func endsInQuotedPath(before []byte) bool { return endsWithAny(trimNames(before, ".:"), `"'`) }

// endsInFormatField reports whether some text ends like `"{0.`.
func endsInFormatField(before []byte) bool {
	return endsWithAny(before, ".") && endsWithAny(trimNames(before, ".[]"), "{")
}

// endsInTemplateField reports whether some text ends like `{{ if .`.
func endsInTemplateField(before []byte) bool {
	return endsWithAny(before, ".") && bytes.LastIndex(before, []byte("{{")) > bytes.LastIndex(before, []byte("}}"))
}

// trimNames returns some text without the names at its end, and the separators between them.
func trimNames(s []byte, separators string) []byte {
	return bytes.TrimRightFunc(s, func(r rune) bool { return text.IsWord(r) || strings.ContainsRune(separators, r) })
}
