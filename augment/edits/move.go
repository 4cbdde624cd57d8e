package edits

// To move a file or a folder:
//
//  1. The servers of the moving files and of their importers are asked for the edits that keep the imports right.
//  2. The move joins those edits in the draft, and languages mend the imports that no server does.
//  3. The draft is indexed. Each import must still lead to the file that it led to.
//  4. Paths and names that are no imports to the index are searched for the old place (package moving). Those that
//     can mean nothing else are mended, and on the rest the caller decides.
//
// What fails in 3 makes the plan incomplete.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/augment/edits/moving"
	"lspmux/augment/intel"
	"lspmux/augment/intel/decide"
	"lspmux/internal/language"
	"lspmux/internal/lsp"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/servers"
	"lspmux/workspace"
	"lspmux/workspace/edit"
)

type moveParams struct {
	Path string `json:"path" required:"true" cli:"path" help:"the file or folder to move"`
	To   string `json:"to" required:"true" cli:"path" help:"its new path; one that ends in / or is a folder takes it under its own name"`
	augment.Wait
	deciding
	planning
}

func declareMoveFile() *augment.Operation {
	return augment.Declare(augment.Spec[moveParams, *result]{
		Name:    "moveFile",
		Summary: "Move or rename a file or folder, and mend the imports",
		Description: "Imports are mended for Python's modules and packages, Go's packages, JavaScript and TypeScript, and wherever a " +
			"server can. The index then checks that each still leads where it did. A path in a string or in settings is listed " +
			"in a refusal, with an id for accept or skip.",
		Keywords: "rename file relocate module folder directory mv update imports",
		Example:  `{"path": "src/cart.ts", "to": "src/shop/cart.ts"}`,
		Main:     "path to",
		Writes:   true,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p moveParams) (*result, error) {
			return answer(ctx, snap, "moveFile", intel.SourceSyntax, p.with(p.deciding).within(p.TimeLimit(snap)), func(w *work) error {
				return p.build(ctx, w)
			})
		},
	})
}

// errNoServerAsked stands for a language that mends its imports itself, so that a server would not help.
var errNoServerAsked = errors.New("no server is asked")

// move is a moving.Move on its way into a draft.
type move struct {
	*work
	*moving.Move
	// unmendable says why some file that the move touches has no server that mends imports, or is nil.
	unmendable error
	// askedServer is set once a server has answered.
	askedServer bool
}

// build adds a move to the draft, with the edits that keep imports right. It then looks for imports and paths that no
// longer lead where they did, and makes the plan incomplete for each.
func (p moveParams) build(ctx context.Context, w *work) error {
	m, err := p.begin(ctx, w)
	if err != nil {
		return err
	}
	if err := m.askServers(ctx); err != nil {
		return err
	}
	if err := w.draft.Rename(m.From, m.To); err != nil {
		return err
	}
	if err := m.mendOtherImports(ctx); err != nil {
		return err
	}
	m.findBrokenImports()
	m.findBrokenPlacement()
	if err := m.leaveWhatIsBroken(ctx); err != nil {
		return err
	}
	for _, checker := range language.Parts[moving.Checker]() {
		checker.CheckMove(ctx, m.Move)
	}
	m.checkOtherFolders(ctx)
	return m.mendStale(ctx)
}

// leaveWhatIsBroken records the code that the move breaks, which a later step of a batch may mend. Outside a batch, it
// refuses a move that lacks a server for that.
func (m *move) leaveWhatIsBroken(ctx context.Context) error {
	var listed []string
	for _, broken := range m.Broken {
		path := m.NewPath(broken.Path)
		what := broken.What + " in " + m.snap.Rel(broken.Path)
		listed = append(listed, what)
		content, _ := m.draft.Read(path) // without a text, it stays broken
		start := max(bytes.Index(content, []byte(broken.Word)), 0)
		m.leaveBroken(path, content, ast.Span{Start: start, End: min(start+len(broken.Word), len(content))}, what)
	}
	if listed == nil || m.unmendable == nil || m.force || batchOf(ctx) != nil {
		return nil
	}
	what := text.Few(slices.Compact(listed), mostListed, ", ")
	if !errors.Is(m.unmendable, errNoServerAsked) {
		what += fmt.Sprintf(", and no server mends that: %v", m.unmendable)
	}
	return refusal.New(refusal.Unsupported, "the move would break %s. Make it a step of a batch that mends the rest, or pass force", what)
}

// mendStale is step 4.
func (m *move) mendStale(ctx context.Context) error {
	files := intel.NewRequest(ctx, m.preview(), m.wait(ctx)).Files
	changes := decide.Changes{}
	var uncertain []decide.Uncertain
	for path, all := range m.FindStale() {
		for _, stale := range all {
			one := decide.Uncertain{Site: files.PlaceOf(path, stale.Span, intel.ByText)}
			one.Why = "it seems to name the old place"
			if stale.With != "" {
				one.Changes = decide.Changes{path: {{Start: stale.Start, End: stale.End, Text: []byte(stale.With)}}}
			}
			if stale.IsCertain {
				changes.Add(one.Changes)
			} else {
				uncertain = append(uncertain, one)
			}
		}
	}
	changes.Add(m.settle(files, uncertain))
	return m.addChanges(files, changes)
}

// begin finds what moves, where it goes, and which files import it.
func (p moveParams) begin(ctx context.Context, w *work) (*move, error) {
	file, err := w.locateItself(p.Path)
	if err != nil {
		return nil, err
	}
	to := w.snap.Resolve(p.To)
	if to == file.Path && filepath.Base(p.To) != filepath.Base(to) && strings.EqualFold(filepath.Base(p.To), filepath.Base(to)) {
		return nil, refusal.New(refusal.Unsupported,
			"%s and %s differ only in case, which this disk ignores; move it to a third name first", w.snap.Rel(to), p.To)
	}
	_, isDir, err := w.snap.Locate(p.To)
	if strings.HasSuffix(filepath.ToSlash(p.To), "/") || err == nil && isDir {
		to = filepath.Join(to, filepath.Base(file.Path))
	}
	// What cannot be moved is refused before any server is started.
	if err := w.snap.Edits().Draft().Rename(file.Path, to); err != nil {
		return nil, err
	}
	reader, err := w.indexOf(ctx, w.snap)
	if err != nil {
		return nil, err
	}
	m := &moving.Move{
		From:         file.Path,
		To:           to,
		Snapshot:     w.snap,
		Completeness: &w.outcome.Completeness,
		Parse:        func(path string) (*ast.Tree, error) { return w.snap.Parse(ctx, path) },
		Before:       moving.State{Draft: w.snap.Edits().Draft(), Index: reader},
		After:        moving.State{Draft: w.draft},
	}
	m.FindFiles()
	return &move{work: w, Move: m}, nil
}

// askServers asks the servers of the moving files and of their importers how the imports must change, and adds those
// edits to the draft.
func (m *move) askServers(ctx context.Context) error {
	renamed := protocol.FileRename{OldURI: servers.ServerURI(m.From), NewURI: servers.ServerURI(m.To)}
	request := servers.Request{
		Method: protocol.MethodWorkspaceWillRenameFiles,
		Params: lsp.Encode(protocol.RenameFilesParams{Files: []protocol.FileRename{renamed}}),
	}
	toOpen := m.filesToOpen()
	edited := map[string]bool{}
	byAge := func(a, b *servers.Instance) int { return a.ID() - b.ID() }
	for _, instance := range slices.SortedFunc(maps.Keys(toOpen), byAge) {
		reply := m.ask(ctx, m.snap, instance, request, toOpen[instance]...)
		if errors.Is(reply.Err, servers.ErrUnsupported) {
			m.unmendable = fmt.Errorf("%s does not fix imports when a file moves", instance.Spec().Name)
			continue
		}
		if err := failure(reply); err != nil {
			return err
		}
		answered, err := decodeEdit(instance, reply.Result)
		if err != nil {
			return err
		}
		m.askedServer = true
		m.outcome.Source = intel.SourceServer
		dropEditedFiles(answered, edited)
		if err := m.addEdit(answered); err != nil {
			return err
		}
	}
	return nil
}

// filesToOpen returns, for each server to ask, a touched file of each folder and language.
// A server loads the project of each open file.
func (m *move) filesToOpen() map[*servers.Instance][]string {
	type group struct{ folder, language string }
	seen := map[group]bool{}
	toOpen := map[*servers.Instance][]string{}
	for _, path := range m.Touched {
		g := group{filepath.Dir(path), m.Before.Index.Language(path)}
		if seen[g] || !m.Before.Index.Parses(g.language) {
			continue
		}
		seen[g] = true
		if editingSection.Of(g.language).MendsOwnImports {
			m.unmendable = errNoServerAsked
			continue
		}
		if err := m.snap.Servers().WhyUnserved(path); err != nil {
			m.unmendable = err
			continue
		}
		primary := m.snap.Servers().For(path)[0]
		toOpen[primary] = append(toOpen[primary], path)
	}
	return toOpen
}

// dropEditedFiles takes from an edit the files that are in edited, since two servers may both know
// a file. It then adds the edit's own files to edited.
func dropEditedFiles(e *edit.WorkspaceEdit, edited map[string]bool) {
	earlier := maps.Clone(edited)
	isRepeat := func(uri string) bool {
		path := servers.PathOf(uri)
		edited[path] = true
		return earlier[path]
	}
	maps.DeleteFunc(e.Changes, func(uri string, _ []text.Edit) bool { return isRepeat(uri) })
	e.DocumentChanges = slices.DeleteFunc(e.DocumentChanges, func(c edit.DocumentChange) bool {
		return c.TextDocument != nil && isRepeat(c.TextDocument.URI)
	})
}

// mendOtherImports has languages rewrite the imports that no server does, and leaves After.Index up to date.
func (m *move) mendOtherImports(ctx context.Context) error {
	reindex := func() (err error) {
		m.After.Index, err = m.indexOf(ctx, m.preview())
		return err
	}
	for _, preparer := range language.Parts[moving.Preparer]() {
		if err := preparer.PrepareMove(m.Move); err != nil {
			return err
		}
	}
	if err := reindex(); err != nil {
		return err
	}
	for _, mender := range language.Parts[moving.Mender]() {
		if err := mender.MendImports(m.Move); err != nil {
			return err
		}
	}
	return reindex()
}

// findBrokenImports records the imports that lead elsewhere after the move.
func (m *move) findBrokenImports() {
	for _, path := range m.Touched {
		reached := map[string]bool{}
		for _, imp := range m.After.Index.ImportsOf(m.NewPath(path)) {
			for _, target := range imp.Target.Files {
				reached[target] = true
			}
		}
		for _, imp := range m.Before.Index.ImportsOf(path) {
			targets := imp.Target.Files
			// Of a package with several files, only those that move count.
			isLost := func(target string) bool { return !reached[m.NewPath(target)] && (len(targets) == 1 || m.Moves(target)) }
			if slices.ContainsFunc(targets, isLost) {
				m.Break(path, imp.Specifier, fmt.Sprintf("the import of %q", imp.Specifier))
			}
		}
	}
}

// findBrokenPlacement records what breaks because a language gives meaning to a file's name or folder, as when a Go file
// loses `_test` or a Java file leaves its package. It is only for the move of a single file.
func (m *move) findBrokenPlacement() {
	if !slices.Contains(m.Files, m.From) {
		return
	}
	lang := m.Before.Index.Language(m.From)
	leavesPackage := editingSection.Of(lang).BoundToPath
	if placement, found := language.Part[moving.Placement](lang); found {
		if lost := placement.LostByRenaming(m.Move); lost != "" {
			m.Break(m.From, "", lost)
			return
		}
		leavesPackage = placement.LeavesPackage(m.Move)
	}
	if !leavesPackage || m.askedServer {
		return
	}
	var name string
	if known := m.Before.Index.Facts(m.From); known != nil {
		name = known.Package
	}
	m.Break(m.From, name, "the package of the code")
}

// checkOtherFolders makes the plan incomplete if code in another of the editor's folders may import what is moved.
func (m *move) checkOtherFolders(ctx context.Context) {
	elsewhere := m.snap.Elsewhere(ctx)
	asked := map[string]bool{} // by family
	for _, path := range m.Files {
		lang := m.Before.Index.Language(path)
		if family := language.Family(lang); !asked[family] {
			asked[family] = true
			m.outcome.Skip(m.snap, elsewhere.Mentioning(ctx, lang, m.Stem())...)
		}
	}
}
