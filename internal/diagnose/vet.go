package diagnose

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"go/build"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/servers"
)

// vet runs go vet in the folder of each file. The workspace must be trusted: the go command runs cgo and fetches modules.
func (r *run) vet(paths []string, mappers map[string]*text.Mapper) {
	if len(paths) == 0 {
		return
	}
	builds := build.Default
	builds.OpenFile = func(path string) (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(mappers[path].Content())), nil
	}
	byFolder := map[string][]string{}
	for _, path := range paths {
		if built, err := builds.MatchFile(filepath.Split(path)); err == nil && !built {
			r.unchecked(path, "only syntax was checked, as it is not built on this platform")
		} else {
			byFolder[filepath.Dir(path)] = append(byFolder[filepath.Dir(path)], path)
		}
	}
	broken := map[string]bool{}
	for _, f := range r.report.Findings {
		broken[f.Path] = broken[f.Path] || f.Code == syntaxCode
	}
	scratch, unready := os.MkdirTemp("", "lspmux-vet")
	defer func() { _ = os.RemoveAll(scratch) }()
	var unsaved overlay
	if unready == nil {
		unsaved, unready = r.writeOverlay(scratch)
	}
	_, failures := workspace.Each(r.ctx, r.snap, "Running go vet", slices.Sorted(maps.Keys(byFolder)), func(dir string) (struct{}, error) {
		if unready != nil {
			return struct{}{}, unready
		}
		found, err := r.vetFolder(dir, unsaved, mappers)
		r.add(slices.DeleteFunc(found, func(f Finding) bool { return broken[f.Path] })...)
		return struct{}{}, err
	})
	for _, failure := range failures {
		for _, path := range byFolder[failure.Path] {
			r.unchecked(path, "go vet did not finish: %v", failure.Err)
		}
	}
	r.report.Note("Go files have no server, so go vet checked them")
}

// overlay describes the snapshot's unsaved text to the go command.
type overlay struct {
	file      string
	originals map[string]string // by the file that stands in
}

func (r *run) writeOverlay(dir string) (overlay, error) {
	o := overlay{filepath.Join(dir, "overlay.json"), map[string]string{}}
	replace := map[string]string{}
	for path, doc := range r.snap.Documents() {
		if !filepath.IsAbs(path) {
			continue
		}
		replace[path] = "" // which stands for a file that is gone
		if _, err := r.snap.Read(path); err == nil {
			standIn := filepath.Join(dir, strconv.Itoa(len(replace))+filepath.Ext(path))
			replace[path], o.originals[standIn] = standIn, path
			if err := os.WriteFile(standIn, doc.Text, 0o600); err != nil {
				return o, err
			}
		}
	}
	return o, os.WriteFile(o.file, wire.JSON(map[string]map[string]string{"Replace": replace}), 0o600)
}

// vetFolder returns the findings in one package. With an error there may be more.
func (r *run) vetFolder(dir string, unsaved overlay, mappers map[string]*text.Mapper) ([]Finding, error) {
	options := r.snap.Options()
	program := servers.Finder{Env: options.Env, Workspace: r.snap.Root(), Trusted: options.Trusted}.OnPath("go")
	if program == "" {
		return nil, errors.New("go is not on PATH")
	}
	cmd := exec.CommandContext(r.ctx, program, "vet", "-json", "-overlay", unsaved.file, ".")
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, options.Env, time.Second
	output, failure := cmd.CombinedOutput()
	if r.ctx.Err() != nil {
		return nil, context.Cause(r.ctx)
	}
	var found []Finding
	place := regexp.MustCompile(`^(?:vet: )?(.+\.go):(\d+):(\d+)(?:: (.*))?$`)
	add := func(at string, f Finding) {
		parts := place.FindStringSubmatch(at)
		if parts == nil {
			return
		}
		if f.Path = parts[1]; !filepath.IsAbs(f.Path) {
			f.Path = filepath.Join(dir, f.Path)
		}
		f.Path, f.Message, f.Source = cmp.Or(unsaved.originals[f.Path], f.Path), cmp.Or(f.Message, parts[4]), vetSource
		if m := mappers[f.Path]; m != nil {
			line, _ := strconv.Atoi(parts[2]) // the pattern admits only digits
			column, _ := strconv.Atoi(parts[3])
			start, _ := m.LineSpan(line - 1)
			start = min(start+column-1, len(m.Content()))
			_, end := text.WordAt(m.Content(), start)
			f.Range = m.Range(start, end)
			found = append(found, f)
		}
	}
	// Analysers report in JSON objects that start and end a line; all other lines are the compiler's.
	objects := regexp.MustCompile(`(?ms)^\{\}$|^\{$.*?^\}$`)
	for _, object := range objects.FindAll(output, -1) {
		for _, pkg := range gjson.ParseBytes(object).Map() {
			for analyser, list := range pkg.Map() {
				for _, d := range list.Array() {
					add(d.Get("posn").Str, Finding{Severity: Warning, Message: d.Get("message").Str, Code: analyser})
				}
			}
		}
	}
	var complaint string
	for line := range strings.Lines(string(objects.ReplaceAll(output, nil))) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			add(line, Finding{Severity: Error})
			complaint = cmp.Or(complaint, line)
		}
	}
	switch {
	case failure == nil:
		return found, nil
	case slices.ContainsFunc(found, func(f Finding) bool { return f.Severity == Error }):
		return found, errors.New("it stops at the first error in a package; fix that and ask again")
	}
	return found, errors.New(text.Clip(cmp.Or(complaint, failure.Error()), 300))
}
