// Package diagnose finds the errors and warnings in files as one snapshot has
// them, be it the preview of an edit: from their servers, else from syntax and the language's own tool.
// It says of each file that it could not check why not. It changes no user's file.
package diagnose

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"lspmux/augment/intel"
	"lspmux/internal/lsp"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/servers"
	"lspmux/workspace"
)

// Severity is numbered as in LSP: the gravest is the least.
type Severity int

// The severities.
const (
	Error Severity = iota + 1
	Warning
	Information
	Hint
)

var severityNames = [...]string{Error: "error", Warning: "warning", Information: "information", Hint: "hint"}

func (s Severity) String() string { return severityNames[s] }

// IsAtLeast reports whether s is as grave as other, or graver.
func (s Severity) IsAtLeast(other Severity) bool { return s <= other }

// SeverityNamed returns the severity of that name, or Hint.
func SeverityNamed(name string) Severity {
	if i := slices.Index(severityNames[:], name); i > 0 {
		return Severity(i)
	}
	return Hint
}

// Finding is one diagnostic.
type Finding struct {
	Path                  string // real path
	Range                 text.Range
	Severity              Severity
	Message, Code, Source string
	// Line is the text of its first line, trimmed, by which it is known again when it has moved.
	Line string
	// IsLineUnique is set if the file has that text only once, so that it names one place.
	IsLineUnique bool
}

// Report is what was found in some files.
type Report struct {
	// Outcome is incomplete unless every file got all its checks, and its notes name the others.
	intel.Completeness
	// Findings are sorted by place.
	Findings []Finding
	// Unchecked are the files that lack a check, so that they are not known to be clean.
	Unchecked []workspace.Skipped
	// Partial are the files whose server has answered, but without its check on save or in bad health.
	Partial []workspace.Skipped
	// Uncovered are the TypeScript and JavaScript files that no tsconfig covers.
	Uncovered []string
}

// run is one call of Files.
type run struct {
	ctx      context.Context
	snap     *workspace.Snapshot
	deadline time.Time
	texts    map[string]*text.Mapper // of the files that could be read

	mu     sync.Mutex // guards report and served
	report Report
	served map[string]bool // files that a server of their language has checked
}

// Files checks the files at real paths, and waits for servers until timeout has passed.
func Files(ctx context.Context, snap *workspace.Snapshot, paths []string, timeout time.Duration) *Report {
	r := &run{snap: snap, deadline: time.Now().Add(timeout), texts: map[string]*text.Mapper{}, served: map[string]bool{}}
	// A server's own timeout says what it was waiting for, so it is let to strike first.
	const grace = 500 * time.Millisecond
	var cancel context.CancelFunc
	r.ctx, cancel = context.WithDeadlineCause(ctx, r.deadline.Add(grace), errLate)
	defer cancel()
	pathsOf := map[*servers.Instance][]string{}
	for _, path := range paths {
		content, skipped := snap.ReadSource(path)
		if skipped != nil {
			if !skipped.Harmless {
				r.unchecked(path, "%s", skipped.Reason)
			}
			continue
		}
		r.texts[path] = text.NewMapper(content)
		for _, reason := range snap.Servers().Lacks(path, protocol.MethodTextDocumentDiagnostic) {
			r.report.Note("a linter's findings are left out: %s", reason)
		}
		for _, instance := range snap.Servers().Checking(path) {
			pathsOf[instance] = append(pathsOf[instance], path)
		}
	}
	var asking sync.WaitGroup
	for instance, its := range pathsOf {
		asking.Go(func() { r.ask(instance, its) })
	}
	asking.Wait()
	r.report.Source = intel.SourceSyntax
	if len(r.served) > 0 {
		r.report.Source = intel.SourceServer
	}
	isServed := func(path string) bool { return r.served[path] }
	r.checkWithoutServer(ctx, slices.DeleteFunc(slices.Sorted(maps.Keys(r.texts)), isServed))
	return r.finish()
}

var errLate = errors.New("the time ran out; raise timeout, or name fewer files")

func (r *run) unchecked(path, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Unchecked = append(r.report.Unchecked, workspace.Skipped{Path: path, Reason: fmt.Sprintf(format, args...)})
}

func (r *run) add(findings ...Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.report.Findings = append(r.report.Findings, findings...)
}

// ask gets the findings of one server, opening a few files at a time.
func (r *run) ask(instance *servers.Instance, paths []string) {
	const mostOpenAtOnce = 32
	for batch := range slices.Chunk(paths, mostOpenAtOnce) {
		var found map[string]servers.Diagnosis
		if left := time.Until(r.deadline); left > 0 {
			request := servers.Request{
				Overlay:   r.snap.Servers().Overlay(instance, batch...),
				Timeout:   left.Round(time.Millisecond) + time.Millisecond,
				Impatient: true,
			}
			found = instance.Diagnose(r.ctx, request, batch)
		}
		for _, path := range batch {
			diagnosis, asked := found[path]
			if !asked || errors.Is(diagnosis.Err, servers.ErrCancelled) {
				diagnosis.Err = errLate
			}
			if diagnosis.Err != nil {
				r.unchecked(path, "no check by %s: %s", instance.Spec().Name, wire.Cause(diagnosis.Err))
				continue
			}
			for _, item := range diagnosis.Items {
				diagnostic, err := lsp.Decode[protocol.Diagnostic](item)
				if err != nil {
					r.unchecked(path, "%s gave a malformed diagnostic: %v", instance.Spec().Name, err)
					continue
				}
				r.add(findingOf(path, diagnostic, instance.Spec().Name))
			}
			r.snap.Servers().RecordAnswer(instance, "") // an answer with no trouble
			r.checkedBy(instance, path, diagnosis.Lacking)
		}
	}
}

// checkedBy notes that a server has given its findings in a file, and what they lack, if anything.
func (r *run) checkedBy(instance *servers.Instance, path, lacking string) {
	spec := instance.Spec()
	isMainCheck := !spec.Helper() || spec.Owns(protocol.MethodTextDocumentDiagnostic)
	r.mu.Lock()
	defer r.mu.Unlock()
	if lacking != "" {
		r.report.Partial = append(r.report.Partial, workspace.Skipped{Path: path, Reason: lacking})
	}
	if isMainCheck {
		r.served[path] = true
	}
}

func findingOf(path string, d protocol.Diagnostic, server string) Finding {
	source, _ := d.Source.Get()
	f := Finding{
		Path:     path,
		Range:    lsp.TextRange(d.Range),
		Severity: min(max(Severity(d.Severity), Error), Hint), // one that has none counts as an error
		Message:  lsp.Text(d.Message),
		Source:   cmp.Or(source, server),
	}
	if d.Code != nil {
		f.Code = fmt.Sprint(d.Code)
	}
	return f
}

// finish puts the report in order, and writes its notes.
func (r *run) finish() *Report {
	report := &r.report
	report.Findings = slices.DeleteFunc(report.Findings, func(f Finding) bool { return r.texts[f.Path] == nil })
	for i, f := range report.Findings {
		const longest = 200
		line := r.texts[f.Path].Line(f.Range.Start.Line)
		line = text.TrimBOM(line[:min(len(line), longest)])
		report.Findings[i].Line = strings.ToValidUTF8(strings.TrimSpace(string(line)), "")
		report.Findings[i].IsLineUnique = bytes.Count(r.texts[f.Path].Content(), bytes.TrimSpace(line)) == 1
	}
	compare := func(a, b Finding) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Range.Start.Line-b.Range.Start.Line, a.Range.Start.Character-b.Range.Start.Character,
			int(a.Severity-b.Severity), strings.Compare(a.Message, b.Message))
	}
	slices.SortFunc(report.Findings, compare)
	report.Findings = slices.CompactFunc(report.Findings, func(a, b Finding) bool { return compare(a, b) == 0 })
	slices.SortFunc(report.Unchecked, func(a, b workspace.Skipped) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	report.Complete = true
	report.NoteFiles(r.snap, "could not fully check", slices.Concat(report.Unchecked, report.Partial)...)
	report.AddTroubles(r.snap)
	uncovered := map[string][]workspace.Skipped{} // by the kind of configuration
	for _, path := range slices.Sorted(maps.Keys(r.served)) {
		if config, needed := r.snap.Manifests().ConfigFor(path, r.snap.Language(path, nil)); needed && !config.Covers {
			report.Uncovered = append(report.Uncovered, path)
			reason := "the server had only its default settings; add it to a " + config.FileNames
			uncovered[config.Kind] = append(uncovered[config.Kind], workspace.Skipped{Path: path, Reason: reason})
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(uncovered)) {
		report.NoteFiles(r.snap, "no "+kind+" covers", uncovered[kind]...)
	}
	return report
}
