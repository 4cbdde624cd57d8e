// Package refusal owns the error by which any layer declines a request, and the
// search for the name that the user probably meant. It knows no front end.
package refusal

import (
	"errors"
	"fmt"
	"io/fs"
)

// Reason classifies a refusal for programs. It is data.reason on the wire.
type Reason string

// The reasons for a refusal.
const (
	NotFound         Reason = "notFound"
	Ambiguous        Reason = "ambiguous"
	Stale            Reason = "stale"
	Unsupported      Reason = "unsupported"
	Incomplete       Reason = "incomplete"
	OutsideWorkspace Reason = "outsideWorkspace"
	ReadOnly         Reason = "readOnly"
	SyntaxError      Reason = "syntaxError"
	TooLarge         Reason = "tooLarge"
	Invalid          Reason = "invalid"
)

// RootOption ends a message whose next step is another workspace. It names the way of each front end that has one.
const RootOption = "(--root, or worktree in MCP)"

// HowToReport ends the message of a defect in lspmux, whose stack has been logged.
const HowToReport = "please report this with its stack, " +
	"which is in the file of --log, or else on standard error or in the daemon's errors.log"

// Error is a refusal. It marshals as the data of a JSON-RPC error.
type Error struct {
	// Message names the cause and the next step.
	Message    string      `json:"-"`
	Reason     Reason      `json:"reason"`
	Candidates []Candidate `json:"candidates,omitempty"`
	// Mentions are the places on which the caller must decide before an edit can be planned.
	Mentions []Mention `json:"mentions,omitempty"`
	// Usage marks a request that is malformed whatever the workspace holds.
	Usage bool `json:"-"`
	// Unchanged marks an edit that has nothing to do.
	Unchanged bool `json:"-"`
}

// Candidate is one thing that an ambiguous target could mean. Positions count from 1.
type Candidate struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
	Name     string `json:"name"`
	NamePath string `json:"namePath,omitempty"`
	Kind     string `json:"kind,omitempty"`
	Handle   string `json:"handle"`
}

// Mention is a place of which it is not certain that an edit should change it. Positions count from 1.
type Mention struct {
	// ID stays the same for as long as the mention's line does.
	ID     string `json:"id"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Text   string `json:"text"` // its line
	Reason string `json:"reason"`
	// Editable is false if lspmux would not know how to change it.
	Editable bool `json:"editable"`
}

func (e *Error) Error() string { return e.Message }

// New returns a refusal whose message names the cause and the next step.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Usage returns the refusal of a missing, unknown or conflicting parameter.
func Usage(format string, args ...any) *Error {
	return &Error{Reason: Invalid, Message: fmt.Sprintf(format, args...), Usage: true}
}

// Unchanged returns the refusal of an edit that would change nothing.
func Unchanged(format string, args ...any) *Error {
	return &Error{Reason: NotFound, Message: fmt.Sprintf(format, args...), Unchanged: true}
}

// From returns the refusal that err is or wraps, or nil.
func From(err error) *Error {
	refused, _ := errors.AsType[*Error](err)
	return refused
}

// Is reports whether err is or wraps a refusal for that reason.
func Is(err error, reason Reason) bool {
	refused := From(err)
	return refused != nil && refused.Reason == reason
}

// Cause returns an error's text without the path, which its reader already has.
func Cause(err error) string {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err.Error()
	}
	return err.Error()
}
