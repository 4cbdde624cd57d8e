// Package doctor checks that lspmux can work in a workspace, by trying. It starts
// servers of its own, so it disturbs no client, and it changes no file of the user's.
package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/ast"
	"lspmux/augment"
	"lspmux/internal/config"
	"lspmux/internal/host"
	"lspmux/internal/language"
	"lspmux/internal/operations"
	"lspmux/internal/workspace"
)

// Level says how much a finding matters.
type Level string

// The levels of findings. Only a failure makes a workspace unhealthy.
const (
	OK      Level = "ok"
	Advice  Level = "advice"
	Failure Level = "failure"
)

// Finding is the outcome of one check.
type Finding struct {
	Level   Level  `json:"level"`
	Subject string `json:"subject"`
	Message string `json:"message"`
	// Fix is the command that mends it. Words after a # say what to do there.
	Fix string `json:"fix,omitempty"`
}

type examination struct {
	caller host.Caller
	loaded *config.Loaded
	snap   *workspace.Snapshot
	tell   func(Finding)
}

// Examine runs every check, and tells each finding as it is made, in a fixed order.
func Examine(ctx context.Context, caller host.Caller, tell func(Finding)) error {
	log, err := caller.Logger()
	if err != nil {
		return err
	}
	loaded, fault := caller.Settings()
	ws := workspace.New(caller.Root)
	defer ws.Close()
	caller.ReadOnly = true
	session := ws.Attach(caller.Options(loaded, log))
	defer session.Close()
	e := &examination{caller: caller, loaded: loaded, snap: session.Snapshot(), tell: func(f Finding) {
		if ctx.Err() == nil { // what an interrupt cuts short is no failure
			tell(f)
		}
	}}
	_, unreadable := config.DirsOf(caller.Env).Trusted()
	if unreadable != nil { // which is among the faults, though no settings file is to blame
		caller.Trust = true
		_, fault = caller.Settings()
	}
	e.checkSettings(fault)
	e.checkTrust(unreadable)
	e.checkOperations(operations.Registry())
	e.checkPlans()
	if set, err := e.snap.Files(ctx, workspace.Scope{}); err != nil {
		e.tell(Finding{Failure, "files", err.Error(), "lspmux doctor --root FOLDER  # a smaller or readable one"})
	} else {
		e.checkGrammars(ctx, set.Files)
		e.checkIndex(ctx)
		e.checkServers(ctx)
	}
	return ctx.Err()
}

// edit returns the fix that is a change to the settings.
func (e *examination) edit(format string, args ...any) string {
	files := e.loaded.Files
	if e.caller.ConfigFile != "" && !slices.Contains(files, e.caller.ConfigFile) {
		files = append([]string{e.caller.ConfigFile}, files...)
	} else if len(files) == 0 {
		files = []string{filepath.Join(config.DirsOf(e.caller.Env).Config, config.UserFile)}
	}
	return editCommand(files, fmt.Sprintf(format, args...))
}

func editCommand(files []string, what string) string {
	command := "${EDITOR:-vi}"
	for _, file := range files {
		command += " " + augment.ShellWord(file)
	}
	return command + "  # " + what
}

func (e *examination) command(words string) string {
	return "lspmux " + words + " --root " + augment.ShellWord(e.caller.Root)
}

func (e *examination) checkSettings(fault error) {
	switch {
	case fault != nil:
		fix := e.edit("correct what is named above")
		// A file that cannot be parsed is not among those that were read.
		for _, file := range []string{filepath.Join(config.DirsOf(e.caller.Env).Config, config.UserFile), filepath.Join(e.caller.Root, config.ProjectFile)} {
			if strings.Contains(fault.Error(), file) {
				fix = editCommand([]string{file}, "correct what is named above")
			}
		}
		e.tell(Finding{Failure, "settings", fault.Error(), fix})
	case len(e.loaded.Files) == 0:
		e.tell(Finding{Level: OK, Subject: "settings", Message: "the defaults"})
	default:
		e.tell(Finding{Level: OK, Subject: "settings", Message: strings.Join(e.loaded.Files, ", ")})
	}
}

func (e *examination) checkTrust(unreadable error) {
	switch warning := e.loaded.Warning(); {
	case unreadable != nil:
		e.tell(Finding{Failure, "trust", unreadable.Error(), editCommand([]string{filepath.Join(config.DirsOf(e.caller.Env).State, "trust.json")}, "mend it, or delete it")})
	case warning != "":
		e.tell(Finding{Advice, "trust", warning, e.command("trust")})
	case e.loaded.Trusted:
		e.tell(Finding{Level: OK, Subject: "trust", Message: "the workspace is trusted"})
	default:
		e.tell(Finding{Level: OK, Subject: "trust", Message: "the workspace is not trusted, and its settings do not need that"})
	}
}

func (e *examination) checkOperations(registry *augment.Registry) {
	var faults []error
	for _, op := range registry.All() {
		if found, _ := registry.Find(op.Name); found != op {
			faults = append(faults, fmt.Errorf("%s is declared twice", op.Name))
		}
		_, unwritable := json.Marshal([]any{op.ParamsSchema(), op.ResultSchema()})
		faults = append(faults, unwritable, op.Check(json.RawMessage(op.Example)))
	}
	if err := errors.Join(faults...); err != nil {
		e.tell(Finding{Failure, "operations", err.Error(), "go install ./cmd/lspmux  # in the source of a release: this build is faulty"})
		return
	}
	e.tell(Finding{Level: OK, Subject: "operations", Message: fmt.Sprintf("all %d have schemas and accept their examples", len(registry.All()))})
}

func (e *examination) checkPlans() {
	state := config.DirsOf(e.caller.Env).State
	err := os.MkdirAll(state, 0o700)
	if err == nil {
		var probe string
		if probe, err = os.MkdirTemp(state, "doctor"); err == nil {
			err = os.Remove(probe)
		}
	}
	switch notice := e.snap.Session().Notice(); {
	case err != nil:
		e.tell(Finding{Failure, "plans", fmt.Sprintf("edits cannot be stored: %v", err), "export XDG_STATE_HOME=FOLDER  # one that you can write"})
	case notice != "":
		e.tell(Finding{Advice, "plans", "an edit is being written or was interrupted, so files may be half changed", e.command("status") + "  # any command settles it"})
	default:
		e.tell(Finding{Level: OK, Subject: "plans", Message: "stored in " + state})
	}
}

func (e *examination) checkGrammars(ctx context.Context, files []workspace.File) {
	needed := map[string]bool{}
	for _, file := range files {
		needed[file.Language] = true
	}
	for name := range e.snap.Config().Grammars {
		needed[name] = true
	}
	var working []string
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		switch err := e.tryGrammar(ctx, name); {
		case err == nil:
			working = append(working, name)
		case !workspace.IsNoGrammar(err):
			e.tell(Finding{Failure, name + " grammar", err.Error(), e.edit("correct [grammars.%s]", name)})
		case language.IsCode(name):
			e.tell(Finding{Level: Advice, Subject: name + " grammar", Message: err.Error()})
		}
	}
	if len(working) > 0 {
		e.tell(Finding{Level: OK, Subject: "grammars", Message: strings.Join(working, ", ")})
	}
}

func (e *examination) tryGrammar(ctx context.Context, name string) error {
	grammar, err := e.snap.Grammar(name)
	if err != nil {
		return err
	}
	for _, query := range []string{"declarations", "facts", "kinds", "complexity", "errors"} {
		if _, err := grammar.Query(query); err != nil && !errors.Is(err, ast.ErrNoQuery) {
			return err
		}
	}
	_, err = e.snap.ParseOnce(ctx, grammar, []byte("x\n"))
	return err
}

func (e *examination) checkIndex(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, e.snap.Config().Limits.RequestTimeout.Duration())
	defer cancel()
	switch status, err := e.snap.RefreshIndex(ctx); {
	case status.Trouble != nil:
		e.tell(Finding{Failure, "index", fmt.Sprintf("it cannot be stored: %v", status.Trouble), "export XDG_CACHE_HOME=FOLDER  # one that you can write, with free space"})
	case err != nil && ctx.Err() == nil:
		e.tell(Finding{Failure, "index", err.Error(), e.command("index rebuild")})
	case err != nil || status.Pending > 0:
		e.tell(Finding{Advice, "index", "it is not whole yet, so the first questions take longer", e.command("index")})
	default:
		e.tell(Finding{Level: OK, Subject: "index", Message: fmt.Sprintf("%d source files, %d symbols, %d files skipped", status.Files, status.Symbols, len(status.Skipped))})
	}
}
