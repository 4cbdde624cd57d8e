package runner

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/augment/operations"
	"lspmux/internal/config"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/servers"
	"lspmux/workspace"
)

// Caller is how a front end was started. Its paths are absolute, as it may be
// served by a process that runs elsewhere.
type Caller struct {
	// Kind names the front end, for status.
	Kind       string   `json:"kind"`
	Root       string   `json:"root"`
	ConfigFile string   `json:"configFile,omitempty"`
	LogFile    string   `json:"logFile,omitempty"`
	Env        []string `json:"env"`
	Trust      bool     `json:"trust,omitempty"`
	NoServers  bool     `json:"noServers,omitempty"`
	ReadOnly   bool     `json:"readOnly,omitempty"`
	// NoProject is the folder in which the caller started, if that is the home folder or above it
	// and the user named no other. Root is then an empty folder.
	NoProject string `json:"noProject,omitempty"`
}

// NeedsProject reports whether an operation is about a workspace's code, and not about lspmux itself.
func NeedsProject(operation string) bool {
	return !slices.Contains([]string{"methods", "status", "restart", "clear"}, operation)
}

// Settings loads the caller's settings. As with config.Load, they are usable even with an error.
func (c Caller) Settings() (*config.Loaded, error) {
	return config.Load(config.Sources{
		Root: c.Root, File: c.ConfigFile, Trust: c.Trust, Env: c.Env, Known: servers.KnownNames,
	})
}

// Logger returns the logger that the caller asked for. Without a file it writes only errors, which are lspmux's own
// defects, to standard error. A rare one could otherwise never be traced.
func (c Caller) Logger() (*slog.Logger, error) {
	if c.LogFile == "" {
		return slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelError})), nil
	}
	// A server may log for longer than the caller who started it stays, so the collector closes the file.
	file, err := os.OpenFile(c.LogFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write the log: %w", err)
	}
	return slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug})), nil
}

// Options returns what the caller attaches to a workspace with.
func (c Caller) Options(loaded *config.Loaded, log *slog.Logger) workspace.Options {
	return workspace.Options{
		Kind:       c.Kind,
		Config:     loaded.Config,
		ConfigFile: c.ConfigFile,
		Env:        c.Env,
		Trusted:    loaded.Trusted,
		Log:        log,
		NoServers:  c.NoServers || loaded.SyntaxOnly(),
		ReadOnly:   c.ReadOnly,
	}
}

// Call is one operation for a caller that has no documents open.
type Call struct {
	Caller
	Operation string          `json:"operation"`
	Params    json.RawMessage `json:"params,omitempty"`
	// JSON asks for the LSP result in place of text.
	JSON  bool          `json:"json,omitempty"`
	Style augment.Style `json:"style"`
	// Progress, if set, is told how far long work has come.
	Progress func(title string, done, total int) `json:"-"`
}

// Output is what a call has to show.
type Output struct {
	Text string `json:"text"`
	// Warning says which settings were left out for lack of trust, and what became of an
	// interrupted edit. It can come with an error too.
	Warning string `json:"warning,omitempty"`
}

// Performer runs calls: Host.Perform in this process, or a daemon's.
type Performer func(context.Context, Call) (Output, error)

// Perform runs a call. Settings and trust are read anew for each.
func (h *Host) Perform(ctx context.Context, call Call) (Output, error) {
	log, err := call.Logger()
	if err != nil {
		return Output{}, err
	}
	loaded, err := call.Settings()
	if err != nil {
		return Output{}, refusal.New(refusal.Invalid, "%v", err)
	}
	ws, release := h.Open(call.Root)
	defer release()
	opts := call.Options(loaded, log)
	opts.Resident = h.Keep > 0
	session := ws.Attach(opts)
	defer session.Close()
	snap := session.Snapshot()
	snap.Progress = call.Progress
	out := Output{Warning: strings.TrimSpace(loaded.Warning() + "\n" + session.Notice())}
	answer, err := operations.Registry().Call(ctx, snap, call.Operation, call.Params)
	if err != nil {
		return out, err
	}
	if call.JSON {
		out.Text = JSONLine(answer)
	} else {
		out.Text = augment.Text(answer, call.Style)
	}
	return out, nil
}

// JSONLine returns a value as one line of JSON that is safe for a terminal.
func JSONLine(value any) string { return text.PrintableLines(string(wire.JSON(value))) + "\n" }
