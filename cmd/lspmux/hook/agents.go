// Package hook speaks the hook protocols of coding agents. It reads which files an agent has just edited, and words
// the errors that the agent has not heard of yet. It asks no server itself.
package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// Agent is a program that runs a command after each of its edits.
type Agent struct {
	// reply returns what makes the agent show a message to its model, and go on.
	reply func(message string) any
}

func agents() map[string]Agent {
	return map[string]Agent{
		"claude-code": {replyTo("PostToolUse")},
		"codex":       {replyTo("PostToolUse")},
		"gemini":      {replyTo("AfterTool")},
		"cursor":      {func(message string) any { return map[string]string{"additional_context": message} }},
	}
}

// replyTo returns the reply to an event, in the form that most agents share.
func replyTo(event string) func(string) any {
	type output struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	return func(message string) any { return map[string]output{"hookSpecificOutput": {event, message}} }
}

// Names returns the names of the agents that have hooks.
func Names() []string { return slices.Sorted(maps.Keys(agents())) }

// Find returns the agent of that name.
func Find(name string) (Agent, error) {
	agent, found := agents()[name]
	if !found {
		return Agent{}, refusal.Usage("%q has no hook; name one of %s", name, strings.Join(Names(), ", "))
	}
	return agent, nil
}

// Reply returns the line to print for a message.
func (a Agent) Reply(message string) string { return string(wire.JSON(a.reply(message))) + "\n" }

// Edit is what an agent says of the edit that it has just made.
type Edit struct {
	// Conversation tells this agent's memory from that of others.
	Conversation string
	// Folder is where the agent works.
	Folder string
	// Paths are those of the edited files, and absolute.
	Paths []string
}

// event has the members of all agents' input that matter here. No two agents give one name different meanings.
type event struct {
	Session      string   `json:"session_id"`
	Conversation string   `json:"conversation_id"`
	Subagent     string   `json:"agent_id"`
	Folder       string   `json:"cwd"`
	Roots        []string `json:"workspace_roots"`
	Tool         *struct {
		File  string `json:"file_path"`
		Path  string `json:"path"`
		Cells string `json:"notebook_path"`
		Patch string `json:"command"` // of Codex's apply_patch
	} `json:"tool_input"`
}

// ReadEdit reads a hook's input. workDir stands in for a folder that the agent does not name.
func ReadEdit(input io.Reader, workDir string) (Edit, error) {
	const advice = "the agent sends one JSON object with tool_input; to ask by hand, run `lspmux diagnostics --changed`"
	const largest = 64 << 20 // it holds the whole text of a written file
	content, err := io.ReadAll(io.LimitReader(input, largest))
	if err != nil {
		return Edit{}, err
	}
	var e event
	err = json.Unmarshal(text.TrimBOM(content), &e)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mistyped.Field, "it"), mistyped.Value)
	}
	if err != nil {
		return Edit{}, fmt.Errorf("the hook's input is malformed (%w): %s", err, advice)
	}
	if e.Tool == nil {
		return Edit{}, fmt.Errorf("the hook's input names no edit: %s", advice)
	}
	edit := Edit{
		Conversation: cmp.Or(e.Conversation, e.Session) + e.Subagent,
		Folder:       cmp.Or(e.Folder, cmp.Or(e.Roots...), workDir),
	}
	for _, path := range append(patchedFiles(e.Tool.Patch), e.Tool.File, e.Tool.Path, e.Tool.Cells) {
		if path == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(edit.Folder, path)
		}
		edit.Paths = append(edit.Paths, path)
	}
	return edit, nil
}

// patchedFiles returns the paths in the headings of one of Codex's patches.
func patchedFiles(patch string) (paths []string) {
	heading := regexp.MustCompile(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*?)\s*$`)
	for _, found := range heading.FindAllStringSubmatch(patch, -1) {
		paths = append(paths, found[1])
	}
	return paths
}
