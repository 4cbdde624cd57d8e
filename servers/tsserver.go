package servers

// typescript-language-server and vtsls are thin layers over TypeScript's own tsserver. This file holds what they need:
//
//   - tsserver is asked directly for diagnostics and for workspace symbols, where the layer hides something.
//   - A definition that stops at an import is followed further.
//   - tsserver watches the disk itself, and is late.
//   - For an untrusted root, a TypeScript outside the project is found.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"lspmux/internal/config"
	"lspmux/internal/lsp"
	"lspmux/internal/platform"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// tsserverCommand passes a request to the tsserver behind a language server.
const tsserverCommand = "typescript.tsserverRequest"

// The parts of tsserver's protocol that are used here.
type (
	tsserverFileArguments struct {
		File string `json:"file"`
	}
	tsserverSearchArguments struct {
		SearchValue    string `json:"searchValue"`
		MaxResultCount int    `json:"maxResultCount"`
	}
	tsserverResponse[T any] struct {
		Body []T `json:"body"` // nil if it could not answer
	}
	// tsserverPosition counts from 1.
	tsserverPosition struct {
		Line   int `json:"line"`
		Offset int `json:"offset"`
	}
	tsserverDiagnostic struct {
		Start    tsserverPosition `json:"start"`
		End      tsserverPosition `json:"end"`
		Text     string           `json:"text"`
		Category string           `json:"category"`
		Code     int32            `json:"code"`
		Source   string           `json:"source"`
	}
	tsserverSymbol struct {
		Start         tsserverPosition `json:"start"`
		End           tsserverPosition `json:"end"`
		File          string           `json:"file"`
		Name          string           `json:"name"`
		Kind          string           `json:"kind"`
		ContainerName string           `json:"containerName"`
	}
)

func (p tsserverPosition) toLSP() protocol.Position {
	return lsp.Position(text.Position{Line: max(p.Line-1, 0), Character: max(p.Offset-1, 0)})
}

func (d tsserverDiagnostic) toLSP() *protocol.Diagnostic {
	severity := protocol.DiagnosticSeverityError
	switch d.Category {
	case "warning":
		severity = protocol.DiagnosticSeverityWarning
	case "message":
		severity = protocol.DiagnosticSeverityInformation
	case "suggestion":
		severity = protocol.DiagnosticSeverityHint
	}
	return &protocol.Diagnostic{
		Range:    protocol.Range{Start: d.Start.toLSP(), End: d.End.toLSP()},
		Message:  protocol.String(d.Text),
		Severity: severity,
		Code:     protocol.Integer(d.Code),
		Source:   protocol.NewOptional(cmp.Or(d.Source, "typescript")),
	}
}

func (s tsserverSymbol) toLSP() protocol.SymbolInformation {
	var symbol protocol.SymbolInformation
	symbol.Name = s.Name
	symbol.Kind = tsserverSymbolKind(s.Kind)
	symbol.Location.URI = uri.URI(text.URIOf(s.File))
	symbol.Location.Range = protocol.Range{Start: s.Start.toLSP(), End: s.End.toLSP()}
	if s.ContainerName != "" {
		symbol.ContainerName = &s.ContainerName
	}
	return symbol
}

func tsserverSymbolKind(kind string) protocol.SymbolKind {
	switch kind {
	case "module":
		return protocol.SymbolKindModule
	case "class", "local class", "type":
		return protocol.SymbolKindClass
	case "method", "getter", "setter":
		return protocol.SymbolKindMethod
	case "property":
		return protocol.SymbolKindProperty
	case "constructor":
		return protocol.SymbolKindConstructor
	case "enum":
		return protocol.SymbolKindEnum
	case "interface":
		return protocol.SymbolKindInterface
	case "function", "local function":
		return protocol.SymbolKindFunction
	case "const":
		return protocol.SymbolKindConstant
	case "enum member":
		return protocol.SymbolKindEnumMember
	case "type parameter":
		return protocol.SymbolKindTypeParameter
	}
	return protocol.SymbolKindVariable
}

func (i *Instance) reachesTSServer() bool {
	return i.spec.entry.has(quirkTSServer) && i.capabilities.commands[tsserverCommand]
}

// tsserverRequest returns the params of the workspace/executeCommand that passes a request on.
func tsserverRequest(name string, arguments any) json.RawMessage {
	return lsp.Encode(&protocol.ExecuteCommandParams{
		Command:   tsserverCommand,
		Arguments: []protocol.LSPAny{protocol.LSPAny(lsp.Encode(name)), protocol.LSPAny(lsp.Encode(arguments))},
	})
}

// askTSServer gets a file's diagnostics. The server itself pushes them in batches with no version,
// and not at all when a clean file stays clean.
func (d *diagnoser) askTSServer(ctx context.Context, path string) Diagnosis {
	var items []json.RawMessage
	for _, request := range []string{"syntacticDiagnosticsSync", "semanticDiagnosticsSync", "suggestionDiagnosticsSync"} {
		params := tsserverRequest(request, tsserverFileArguments{File: path})
		reply := d.ask(ctx, protocol.MethodWorkspaceExecuteCommand, params)
		if reply.Err != nil {
			return Diagnosis{Err: reply.Err}
		}
		response, err := lsp.Decode[tsserverResponse[tsserverDiagnostic]](reply.Result)
		if err != nil || response.Body == nil {
			return Diagnosis{Err: unavailablef("tsserver did not check the file: %s", reply.Result)}
		}
		for _, found := range response.Body {
			items = append(items, d.mappers.toClient(lsp.Encode(found.toLSP()), path))
		}
	}
	return Diagnosis{Items: Union(items)}
}

// searchesByTSServer reports whether j is a search for symbols that goes to tsserver.
// The server itself searches only the project of the file used last.
func (i *Instance) searchesByTSServer(j *job) bool {
	return j.Method == protocol.MethodWorkspaceSymbol && i.reachesTSServer()
}

// tsserverSymbolSearch turns the params of workspace/symbol into those of the command.
func tsserverSymbolSearch(params json.RawMessage) json.RawMessage {
	query := wire.Inspect(params).Get("query").Str
	return tsserverRequest("navto", tsserverSearchArguments{SearchValue: query, MaxResultCount: 1000})
}

// tsserverSymbols turns the command's result into that of workspace/symbol.
func tsserverSymbols(result json.RawMessage) (json.RawMessage, error) {
	response, err := lsp.Decode[tsserverResponse[tsserverSymbol]](result)
	if err != nil {
		return nil, fmt.Errorf("tsserver sent symbols that cannot be read: %w", err)
	}
	symbols := make(protocol.SymbolInformationSlice, len(response.Body))
	for n, found := range response.Body {
		symbols[n] = found.toLSP()
	}
	return lsp.Encode(symbols), nil
}

// endsInImportClause matches a text that ends inside one, such as "import { a, ".
// It stands in for a syntax tree, as a reply is looked at under the instance's lock, where no file may be parsed.
var endsInImportClause = lazyRegexp(`(?m)^[ \t]*import\s[^;'"(=]*\z`)

// stopsAtImport reports whether the only definition is a name in an import clause of the file that was asked about.
func stopsAtImport(j *job, result json.RawMessage) bool {
	targets, err := lsp.DecodeLocations(result)
	if err != nil || len(targets) != 1 || j.Overlay == nil {
		return false
	}
	path, _ := text.PathOf(targets[0].URI)
	askedAbout, _ := text.PathOf(documentURIOf(j.Params))
	doc := j.Overlay.Docs[path]
	if doc == nil || path != askedAbout {
		return false
	}
	const longestClause = 4 << 10
	at := text.NewMapper(doc.Text).Offset(targets[0].Range.Start)
	return endsInImportClause().Match(text.TrimBOM(doc.Text[max(at-longestClause, 0):at]))
}

// withFormattingOptions adds the section formattingOptions to settings, if the server asks for that of an open document.
// typescript-language-server does, and indents the code of its refactorings so.
func (i *Instance) withFormattingOptions(settings config.Table, asked configurationParams) config.Table {
	const section = "formattingOptions"
	for _, item := range asked.Items {
		if item.Section != section {
			continue
		}
		if open := i.documents.open[PathOf(item.ScopeURI)]; open != nil {
			return config.MergeTables(config.Table{section: indentationOf(open.Text)}, settings)
		}
	}
	return settings
}

// indentationOf returns the formatting options that a text's first indented line shows.
func indentationOf(content []byte) config.Table {
	for line := range bytes.Lines(content) {
		if line[0] == '\t' {
			return config.Table{"insertSpaces": false}
		}
		code := bytes.TrimLeft(line, " ")
		width := len(line) - len(code)
		isCode := len(bytes.TrimSpace(code)) > 0 && code[0] != '*' // and not the inside of a block comment
		if width > 1 && isCode {
			return config.Table{"insertSpaces": true, "tabSize": width}
		}
	}
	return config.Table{}
}

var (
	// typeScriptConfig matches the files that decide what imports mean.
	typeScriptConfig = lazyRegexp(`/(package|[tj]sconfig[^/]*)\.json$`)
	typeScriptSource = lazyRegexp(`\.[cm]?tsx?$`)
)

// noteForLateWatcher deals with a change for a server that watches the disk itself, and so learns of it a second or two
// late. A few edited files are opened for it. For anything else the next request waits for its watcher, or replaces the
// process if the system sent no event that the watcher could have seen.
func (i *Instance) noteForLateWatcher(event FileEvent, inRoot bool) {
	isSource := matches(i.spec.entry.OpenNew, event.Path)
	isEdit := event.Change == FileChanged
	isJSON := text.Ext(event.Path) == ".json"
	if isJSON {
		i.reloadInTSServer(event.Path)
	}
	mayMeetImport := isJSON && !isEdit && !event.Ignored
	if !isSource && !mayMeetImport && !typeScriptConfig().MatchString(event.Path) {
		return
	}
	isProjectSource := isSource && inRoot && !event.Ignored
	switch {
	case isEdit && i.documents.open[event.Path] != nil: // it does not see the disk's text
	case isEdit && isProjectSource && len(i.disk.staleFiles) < maxStaleFiles:
		i.disk.noteStale(event.Path)
	case event.Ignored && !typeScriptSource().MatchString(event.Path): // a bundler writes such files at each save
		i.readiness.outputSeenAt = time.Now().Add(watcherLag(event))
	case event.Silent:
		i.disk.missedChange = true
	default:
		i.readiness.allowForChange(watcherLag(event))
	}
}

// reloadInTSServer has tsserver read a file again if it has read it before. Its own watcher misses every edit to an imported
// JSON file. Requests are carried out in order, so nothing waits for the reply.
func (i *Instance) reloadInTSServer(path string) {
	if !i.reachesTSServer() || i.documents.open[path] != nil {
		return
	}
	i.lastID++
	params := tsserverRequest("reload", tsserverFileArguments{File: path})
	i.proc.out.Send(wire.Message{ID: strconv.Itoa(i.lastID), Method: protocol.MethodWorkspaceExecuteCommand, Params: params})
}

// watcherLag returns how long tsserver may take to act on a change, with some room. It gathers the changes
// to a folder for a second, and before that looks only twice a second for a folder that was missing.
func watcherLag(event FileEvent) time.Duration {
	if event.Change == FileCreated {
		return 2200 * time.Millisecond
	}
	return 1300 * time.Millisecond
}

// withInstalledTypeScript returns the mode for an untrusted root, with a TypeScript from outside the project.
// It reports false if the server would have to use the project's.
func (s search) withInstalledTypeScript(m mode, e entry, program string, usesNpx bool) (_ mode, ok bool) {
	tsserver := "tsserver" // npx installs it with the server, and puts it first on PATH
	if !usesNpx {
		tsserver = s.installedTSServer(e, program)
	}
	if tsserver == "" && !isLauncher(program) {
		return m, false
	}
	// Behind a launcher, the TypeScript beside the server cannot be seen from here. So the server is given
	// no root in which to find the project's, and takes the one beside it by itself.
	m.hidesRoot = tsserver == ""
	m.InitializationOptions = config.MergeTables(m.InitializationOptions, nest(m.TypeScript, tsserver))
	return m, true
}

// installedTSServer returns the tsserver.js in the user's settings, or the one that is installed beside the server,
// or that of tsc on PATH, or "". It must be a working one outside the clone, as the server turns to the project's
// own when it is given any other.
func (s search) installedTSServer(e entry, program string) string {
	var packages []string
	if configured, _ := settingAt(e.InitializationOptions, e.Untrusted.TypeScript).(string); filepath.IsAbs(configured) {
		// It may name tsserver.js, the folder of that, or the package.
		packages = append(packages, configured, filepath.Dir(configured), filepath.Dir(filepath.Dir(configured)))
	}
	for dir := fileBehind(program); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		packages = append(packages, filepath.Join(dir, "node_modules", "typescript"))
	}
	for _, dir := range filepath.SplitList(platform.Getenv(s.Env, "PATH")) {
		if tsc := platform.Executable(filepath.Join(dir, "tsc")); tsc != "" {
			packages = append(packages, packageOfProgram(tsc))
		}
	}
	for _, pkg := range packages {
		tsserver := filepath.Join(pkg, "lib", "tsserver.js")
		if text.Exists(tsserver) && !s.untrusted.mayContain(tsserver) && majorVersion(pkg) > 0 {
			return text.RealPath(tsserver)
		}
	}
	return ""
}

// isLauncher reports whether a program only starts a package that lies elsewhere,
// as a version manager's shim or pnpm's script does.
func isLauncher(program string) bool {
	return !strings.Contains(filepath.ToSlash(fileBehind(program)), "/node_modules/")
}
