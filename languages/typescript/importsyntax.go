package typescript

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"lspmux/ast"
	"lspmux/augment/edits/importing"
	"lspmux/index/facts"
	"lspmux/index/imports"
	"lspmux/internal/text"
	"lspmux/workspace/edit"
)

// importSyntax implements importing.Syntax for import and export statements. It does not read require().
type importSyntax struct {
	// examples are files whose manner counts before that of the file that is written to.
	examples []*ast.Tree
}

var _ importing.Syntax = importSyntax{}

func (importSyntax) Imports(tree *ast.Tree) []importing.Written {
	var all []importing.Written
	for statement := range tree.Root().NamedChildren() {
		source := statement.Field("source")
		if source.IsZero() {
			continue
		}
		common := importing.Written{Statement: statement, Path: ast.Span{Start: source.Start() + 1, End: source.End() - 1}}
		common.Specifier = string(tree.Source()[common.Path.Start:common.Path.End])
		common.Reexport = statement.Kind() == "export_statement"
		common.OnlyType = statement.FirstChild().Next().Kind() == "type"
		for entry := range statement.Preorder() {
			if w, isEntry := readEntry(common, entry); isEntry {
				all = append(all, w)
			}
		}
	}
	return all
}

// readEntry completes what the entries of a statement have in common, if a node is one.
func readEntry(w importing.Written, entry ast.Node) (importing.Written, bool) {
	w.Entry = entry
	switch kind := entry.Kind(); {
	case kind == "import_specifier" || kind == "export_specifier":
		w.Name = entry.Field("name").Text()
		w.Local = cmp.Or(entry.Field("alias").Text(), w.Name)
		w.IsListed = entry.FirstChild().Kind() != "type"
		w.OnlyType = w.OnlyType || !w.IsListed
	case kind == "namespace_import" || kind == "namespace_export":
		w.Local = entry.NamedChild(0).Text()
	case kind == "identifier" && entry.Parent().Kind() == "import_clause":
		w.Name = facts.DefaultExport
		w.Local = entry.Text()
	case kind == "*" && entry.Parent() == w.Statement:
		w.Name = importing.All
	default:
		return w, false
	}
	return w, true
}

// Specifier names a file of the same package. Another package can be entered only where that offers it.
func (importSyntax) Specifier(files importing.Files, from, to, like string) (string, bool) {
	resolveIn := func(specifier string) imports.Target { return files.Index.Imports().Resolve(from, family, specifier) }
	if packageOf(files, from) != packageOf(files, to) {
		return "", false
	}
	var candidates []string
	if old := resolveIn(like); like != "" && len(old.Files) == 1 {
		candidates = specifiersLike(like, old.Files[0], to, from)
	}
	bare := strings.TrimSuffix(to, filepath.Ext(to))
	relative, _ := filepath.Rel(filepath.Dir(from), bare) // both are absolute
	relative = filepath.ToSlash(relative)
	if !strings.HasPrefix(relative, "../") {
		relative = "./" + relative
	}
	candidates = append(candidates, relative+writtenExtension(files, from, like, to), relative+filepath.Ext(to))
	i := slices.IndexFunc(candidates, func(candidate string) bool { return slices.Equal(resolveIn(candidate).Files, []string{to}) })
	if i < 0 {
		return "", false
	}
	return candidates[i], true
}

// packageOf returns the folder of the nearest package.json, or the workspace's.
func packageOf(files importing.Files, file string) string {
	dir := filepath.Dir(file)
	for dir != files.Snapshot.Root() && text.Within(files.Snapshot.Root(), dir) && !files.Index.Has(filepath.Join(dir, packageFile)) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// writtenExtension returns the extension that a relative import of the file at to needs: none, its own or the compiled one.
// It goes by like, or else by the nearest script that has a relative import.
func writtenExtension(files importing.Files, from, like, to string) string {
	if !text.StartsWithDots(like) {
		like = cmp.Or(nearestRelativeImport(files, from), like)
	}
	switch extension := path.Ext(like); {
	case strings.HasSuffix(extension, "js"):
		return strings.TrimSuffix(strings.Replace(filepath.Ext(to), "ts", "js", 1), "x")
	case strings.HasSuffix(extension, "ts"), extension == ".tsx", extension == ".jsx":
		return filepath.Ext(to)
	}
	return ""
}

// nearestRelativeImport returns the specifier by which a file, or else another of its package, imports a script; or "".
func nearestRelativeImport(files importing.Files, from string) string {
	isScript := func(path string) bool { return isOfFamily(files.Index.Language(path)) && !isComponent(path) }
	firstIn := func(path string) string {
		for _, imported := range files.Index.ImportsOf(path) {
			if text.StartsWithDots(imported.Specifier) && len(imported.Target.Files) == 1 && isScript(imported.Target.Files[0]) {
				return imported.Specifier
			}
		}
		return ""
	}
	if own := firstIn(from); own != "" {
		return own
	}
	folder := packageOf(files, from)
	for _, file := range files.Index.Files() {
		if !text.Within(folder, file.Path) || !isScript(file.Path) {
			continue
		}
		if specifier := firstIn(file.Path); specifier != "" {
			return specifier
		}
	}
	return ""
}

// Whole names a module after its file: cartItem for cart-item.ts.
func (importSyntax) Whole(_ importing.Files, specifier, to string) (importing.Import, string) {
	stem := text.Stem(to)
	if stem == "index" {
		stem = filepath.Base(filepath.Dir(to))
	}
	name := ""
	for _, word := range strings.FieldsFunc(stem, func(r rune) bool { return !text.IsWord(r) }) {
		if letters := []rune(word); name != "" {
			word = string(unicode.ToUpper(letters[0])) + string(letters[1:])
		}
		name += word
	}
	if name == "" || unicode.IsDigit([]rune(name)[0]) {
		name = "_" + name
	}
	return importing.Import{Specifier: specifier, Local: name}, name
}

func (importSyntax) Entry(imp importing.Import) string {
	if imp.Local == "" || imp.Local == imp.Name {
		return imp.Name
	}
	return imp.Name + " as " + imp.Local
}

// Statement has the quotes and the semicolon of the file's first import, and without one of its first statement.
func (s importSyntax) Statement(tree *ast.Tree, all []importing.Import) string {
	first := all[0]
	var entries []string
	for _, imp := range all {
		entries = append(entries, s.Entry(imp))
	}
	clause := "{ " + strings.Join(entries, ", ") + " }"
	switch {
	case first.Name == importing.All:
		clause = "*"
	case first.Name == "":
		clause = "* as " + first.Local
	case first.Name == facts.DefaultExport && !first.Reexport:
		clause = first.Local
	}
	keyword := "import "
	if first.Reexport {
		keyword = "export "
	}
	if first.OnlyType {
		keyword += "type "
	}
	quote, end := styleOf(append(slices.Clone(s.examples), tree))
	return keyword + clause + " from " + quote + first.Specifier + quote + end
}

func (importSyntax) Like(examples ...*ast.Tree) importing.Syntax { return importSyntax{examples} }

// styleOf returns the quote of the first string in some files, and the semicolon if their first simple statement has one.
func styleOf(trees []*ast.Tree) (quote, end string) {
	var literal, statement ast.Node
	simple := []string{"import_statement", "lexical_declaration", "return_statement", "expression_statement"}
	for _, tree := range trees {
		for n := range tree.Root().Preorder() {
			if n.Kind() == "string" && n.IsNamed() && n.Parent().Kind() != "jsx_attribute" {
				literal = cmp.Or(literal, n)
			}
			if slices.Contains(simple, n.Kind()) || !n.Field("source").IsZero() {
				statement = cmp.Or(statement, n)
			}
			if !literal.IsZero() && !statement.IsZero() {
				break
			}
		}
	}
	if statement.IsZero() || strings.HasSuffix(statement.Text(), ";") {
		end = ";"
	}
	return cmp.Or(literal.Text(), `"`)[:1], end
}

// Insert puts imports after the last one, or else before the first statement and the comment on it.
func (s importSyntax) Insert(tree *ast.Tree, all []importing.Import) []edit.Change {
	lines := importing.Statements(s, tree, all)
	var last, first ast.Node
	for n := range tree.Root().NamedChildren() {
		isDirective := n.NamedChild(0).Kind() == "string" || n.Kind() == "hash_bang_line" // such as "use client"
		isApart := n.IsExtra() && strings.Count(string(tree.Source()[n.End():max(n.NextNamed().Start(), n.End())]), "\n") > 1
		switch {
		case n.Kind() == "import_statement", all[0].Reexport && !n.Field("source").IsZero():
			last = n
		case last.IsZero() && (isDirective && n.Kind() != "export_statement" || isApart) && (first.IsZero() || first.IsExtra()):
			first = ast.Node{}
		case first.IsZero():
			first = n
		}
	}
	if !last.IsZero() {
		margin := string(tree.Source()[last.Start()-max(tree.Margin(last.Start()), 0) : last.Start()])
		return importing.After(last, margin+strings.Join(lines, "\n"+margin))
	}
	at := len(tree.Source())
	if !first.IsZero() {
		at = first.Start()
	}
	return edit.Local(tree.Source(), at, at, strings.Join(lines, "\n")+"\n\n")
}

// Header repeats a directive such as "use client", which says where the code runs.
func (importSyntax) Header(files importing.Files, _, from string) (string, error) {
	content, err := files.Index.Text(from)
	firstLine, _, _ := strings.Cut(text.Plain(string(content)), "\n")
	if strings.HasPrefix(strings.TrimLeft(firstLine, `"'`), "use ") {
		return firstLine + "\n", err
	}
	return "", err
}

func (importSyntax) Standard(string) (string, bool) { return "", false }
