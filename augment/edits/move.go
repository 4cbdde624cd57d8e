package edits

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/internal/edit"
	"lspmux/internal/index"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/servers"
)

type moveParams struct {
	Path string `json:"path" required:"true" cli:"path" help:"the file or folder to move"`
	To   string `json:"to" required:"true" cli:"path" help:"its new path; one that ends in / or is a folder takes it under its own name"`
	augment.Wait
	planning
}

func declareMoveFile() *augment.Operation {
	return augment.Declare(augment.Spec[moveParams, *result]{
		Name:    "moveFile",
		Summary: "Move or rename a file or folder, and have its server fix the imports",
		Description: "The index then checks that every import still leads where it did. If one does not, the move is refused: " +
			"as unsupported when no server fixes imports, else as incomplete. With force it is planned all the same.",
		Keywords: "rename file relocate module folder directory mv update imports",
		Example:  `{"path": "src/cart.ts", "to": "src/shop/cart.ts"}`,
		Main:     "path to",
		Writes:   true,
		Run: func(ctx context.Context, snap *workspace.Snapshot, p moveParams) (*result, error) {
			return answer(ctx, snap, "moveFile", augment.SourceSyntax, p.within(p.Patience(snap)), func(w *work) error { return p.build(ctx, w) })
		},
	})
}

// move is the moving of a file or folder.
type move struct {
	*work
	from, to    string
	view, trial *index.View // before and after
	files       []string    // those that move
	touched     []string    // those, and the files that import one
}

func (p moveParams) build(ctx context.Context, w *work) error {
	file, err := w.locateItself(p.Path)
	if err != nil {
		return err
	}
	m := &move{work: w, from: file.Path, to: w.snap.Resolve(p.To)}
	if _, isDir, err := w.snap.Locate(p.To); strings.HasSuffix(p.To, "/") || err == nil && isDir {
		m.to = filepath.Join(m.to, filepath.Base(m.from))
	}
	// What cannot be moved is refused before any server is started.
	if err := w.snap.Draft().Rename(m.from, m.to); err != nil {
		return err
	}
	if m.view, err = w.snap.Index(ctx, w.wait(ctx)); err != nil {
		return err
	}
	for _, f := range m.view.Files() {
		if text.Within(m.from, f.Path) {
			m.files, m.touched = append(m.files, f.Path), slices.Concat(m.touched, []string{f.Path}, m.view.Graph().Importers(f.Path))
		}
	}
	m.touched = append(m.touched, m.importersOfAssets()...)
	slices.Sort(m.touched)
	m.touched = slices.Compact(m.touched)
	unable, err := m.askServers(ctx)
	if err != nil {
		return err
	}
	if err := w.draft.Rename(m.from, m.to); err != nil {
		return err
	}
	if err := m.try(ctx); err != nil {
		return err
	}
	if err := m.mendComponents(); err != nil {
		return err
	}
	if err := m.try(ctx); err != nil {
		return err
	}
	switch broken := m.broken(); {
	case broken != nil && unable != nil && !w.force:
		return refusal.New(refusal.Unsupported, "the move would break %s, and no server mends that: %v. Pass force to move it all the same, as in a batch that mends the imports", text.Few(broken, 5, ", "), unable)
	case broken != nil:
		w.outcome.Incomplete("the move breaks %s", text.Few(broken, 5, ", "))
	}
	w.outcome.Skip(w.snap, workspace.Gaps(m.view)...)
	m.checkOtherFolders(ctx)
	m.checkMentions()
	return nil
}

// checkOtherFolders makes the plan incomplete if code in another of the editor's folders may import what is moved.
func (m *move) checkOtherFolders(ctx context.Context) {
	elsewhere, asked := m.snap.Elsewhere(ctx), map[string]bool{}
	for _, path := range m.files {
		if lang := m.view.Language(path); !asked[language.Family(lang)] {
			asked[language.Family(lang)] = true
			m.outcome.Skip(m.snap, elsewhere.Mentioning(ctx, lang, strings.TrimSuffix(filepath.Base(m.from), filepath.Ext(m.from)))...)
		}
	}
}

// try indexes the workspace as the draft leaves it.
func (m *move) try(ctx context.Context) (err error) {
	m.trial, err = m.snap.With(m.draft.Overlay()).Index(ctx, m.wait(ctx))
	return err
}

func (m *move) after(path string) string {
	if text.Within(m.from, path) {
		return m.to + path[len(m.from):]
	}
	return path
}

// askServers adds the edits of the servers of all touched files. unable says why some file has none that can.
func (m *move) askServers(ctx context.Context) (unable, err error) {
	// A server loads the project of each open file, and one file stands for its folder.
	open, folders := map[*servers.Instance][]string{}, map[string]bool{}
	for _, path := range m.touched {
		kind := filepath.Join(filepath.Dir(path), m.view.Language(path))
		if folders[kind] || !m.view.Parses(m.view.Language(path)) {
			continue
		}
		if folders[kind] = true; m.snap.Unserved(path) != nil {
			unable = m.snap.Unserved(path)
		} else {
			primary := m.snap.Servers(path)[0]
			open[primary] = append(open[primary], path)
		}
	}
	type renamed struct {
		Old string `json:"oldUri"`
		New string `json:"newUri"`
	}
	params := wire.JSON(map[string][]renamed{"files": {{servers.ServerURI(m.from), servers.ServerURI(m.to)}}})
	m.snap.Workspace().Flush()
	edited := map[string]bool{}
	for _, instance := range slices.SortedFunc(maps.Keys(open), func(a, b *servers.Instance) int { return a.ID() - b.ID() }) {
		reply := m.call(ctx, m.snap, instance, servers.Request{Method: "workspace/willRenameFiles", Params: params}, open[instance]...)
		if errors.Is(reply.Err, servers.ErrUnsupported) {
			unable = fmt.Errorf("%s does not fix imports when a file moves", instance.Spec().Name)
			continue
		}
		e, err := decode[edit.WorkspaceEdit](reply, reply.Result)
		if err != nil {
			return nil, err
		}
		// Two servers may both know a file.
		if m.outcome.Source = augment.SourceServer; withoutRepeats(&e, edited) {
			if err := m.draft.Add(&e, nil); err != nil {
				return nil, err
			}
		}
	}
	return unable, nil
}

// broken returns the imports that lead elsewhere after the move, and the files that it parts from their package.
func (m *move) broken() (broken []string) {
	for _, path := range m.touched {
		reached := map[string]bool{}
		for _, imp := range m.trial.ImportsOf(m.after(path)) {
			for _, file := range imp.Target.Files {
				reached[file] = true
			}
		}
		for _, imp := range m.view.ImportsOf(path) {
			if files := imp.Target.Files; slices.ContainsFunc(files, func(file string) bool {
				return !reached[m.after(file)] && (len(files) == 1 || text.Within(m.from, file))
			}) {
				broken = append(broken, fmt.Sprintf("the import of %q in %s", imp.Specifier, m.snap.Rel(path)))
			}
		}
	}
	for _, path := range m.files {
		if lang := m.view.Language(path); path == m.from && lang == "go" && goBuilds(m.from) != goBuilds(m.to) {
			broken = append(broken, "the builds that take "+m.snap.Rel(path)+", which its name chooses")
		} else if path == m.from && m.outcome.Source != augment.SourceServer && m.isBoundToPlace(path, lang) {
			broken = append(broken, "the package of "+m.snap.Rel(path))
		}
	}
	return slices.Compact(broken)
}

// isBoundToPlace reports whether a file's folder or name says what it belongs to or declares.
func (m *move) isBoundToPlace(path, lang string) bool {
	leaves := filepath.Dir(m.from) != filepath.Dir(m.to)
	return lang == "java" || lang == "go" && leaves && len(m.view.Imports().OwnPackage(path, lang))+len(m.view.Imports().OwnPackage(m.to, lang)) > 1
}

// goPlatforms are the systems and processors that the name of a Go file can end in.
const goPlatforms = " aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows zos" +
	" 386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le mips64p32 mips64p32le" +
	" ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm "

// goBuilds returns the part of a file's name that chooses the Go builds that take it.
func goBuilds(path string) (suffix string) {
	name := filepath.Base(path)
	if filepath.Ext(name) != ".go" || name[0] == '_' || name[0] == '.' {
		return "none"
	}
	if strings.HasSuffix(name, "_test.go") {
		suffix = "test"
	}
	stem, _, _ := strings.Cut(name, ".")
	parts := strings.Split(strings.TrimSuffix(stem, "_test"), "_")
	for i := len(parts) - 1; i > 0 && i >= len(parts)-2 && strings.Contains(goPlatforms, " "+parts[i]+" "); i-- {
		suffix += " " + parts[i]
	}
	return suffix
}
