package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"lspmux/augment/intel/diagnose"
	"lspmux/cmd/lspmux/hook"
	"lspmux/cmd/lspmux/setup"
	"lspmux/internal/config"
	"lspmux/internal/git"
	"lspmux/internal/language"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/proxy/runner"
	"lspmux/workspace"
)

const hookName = "hook"

// hookWait is how long servers may keep an agent waiting.
const hookWait = 10 * time.Second

func hookCommand() *cli.Command {
	return &cli.Command{
		Name: hookName, Category: setupCategory, Usage: "Tell an agent of the errors that its edit has caused",
		UsageText: "lspmux hook CLIENT [flags]",
		Description: wrap("CLIENT is one of "+strings.Join(hook.Names(), ", ")+". The agent runs this after each edit, once "+
			"`lspmux setup CLIENT --write` has told it to. It prints the errors that Git's HEAD lacks, each once, "+
			"and always exits with 0. `lspmux diagnostics --changed` asks the same by hand.") +
			"\n\nExample:\n   lspmux hook claude-code --shared < event.json",
		Flags:  commonFlags(),
		Action: runHook,
	}
}

func runHook(c *cli.Context) error {
	if c.NArg() != 1 {
		return refusal.Usage("name one client: %s", strings.Join(hook.Names(), ", "))
	}
	client, err := setup.Find(c.Args().First())
	if err != nil {
		return err
	}
	agent, err := hook.Find(client.Name)
	if err != nil {
		return err
	}
	caller, err := callerOf(c, hookName)
	if err != nil {
		return err
	}
	workDir, _ := os.Getwd() // callerOf has needed it too
	edit, err := hook.ReadEdit(os.Stdin, workDir)
	if err != nil {
		return err
	}
	callers := editedWorkspaces(caller, edit, c.IsSet("root"))
	var messages []string
	var firstFault error
	for _, caller := range callers {
		message, err := newErrorsIn(c, caller, len(callers), edit)
		firstFault = cmp.Or(firstFault, err)
		if message != "" {
			messages = append(messages, message)
		}
	}
	if len(messages) > 0 {
		fmt.Print(agent.Reply(strings.Join(messages, "\n")))
	}
	return firstFault
}

// newErrorsIn returns the message about one of an edit's workspaces, which share the time and the tokens.
func newErrorsIn(c *cli.Context, caller runner.Caller, workspaces int, edit hook.Edit) (string, error) {
	answer, err := errorsSinceCommit(c, caller, hookWait/time.Duration(workspaces))
	if err != nil {
		return "", err
	}
	return hook.Report(config.DirsOf(nil).Cache, caller.Root, workspaces, edit, answer)
}

// editedWorkspaces returns a caller for each repository in which code was edited. An agent may work in another
// checkout than the one that it was started in.
func editedWorkspaces(caller runner.Caller, edit hook.Edit, isRootNamed bool) (callers []runner.Caller) {
	for _, path := range edit.Paths {
		path = text.RealPath(path)
		if !isRootNamed {
			caller.Root = git.Top(filepath.Dir(path))
			caller.NoProject = ""
		}
		if caller.Root == "" || !text.Within(caller.Root, path) || !isRootNamed && text.HoldsHome(caller.Root) {
			continue
		}
		isListed := slices.ContainsFunc(callers, func(listed runner.Caller) bool { return listed.Root == caller.Root })
		if isListed || len(callers) == hook.MostWorkspaces {
			continue
		}
		const longestShebang = 256
		loaded, _ := caller.Settings() // faults are reported when the caller is served
		lang := language.NewDetector(loaded.Config).Detect(text.Rel(caller.Root, path), workspace.FileHead(path, longestShebang))
		if diagnose.NeedsCheck(lang) {
			callers = append(callers, caller)
		}
	}
	return callers
}

func errorsSinceCommit(c *cli.Context, caller runner.Caller, wait time.Duration) (answer hook.Answer, err error) {
	perform, err := performer(c, caller, &runner.Host{})
	if err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(c.Context, 2*wait)
	defer cancel()
	params := fmt.Appendf(nil, `{"changed": true, "quick": true, "severity": "error", "limit": 0, "timeout": %g}`, wait.Seconds())
	out, err := perform(ctx, runner.Call{Caller: caller, Operation: "diagnostics", Params: params, JSON: true})
	if err != nil {
		return answer, err
	}
	err = json.Unmarshal([]byte(out.Text), &answer)
	return answer, err
}
