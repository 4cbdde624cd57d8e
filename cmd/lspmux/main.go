// Lspmux is one language server for every language of a repository, and a
// command line for asking about its code. This package owns flags, wiring,
// terminal output and exit codes; what an operation does is decided elsewhere.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"lspmux/augment"
	"lspmux/augment/operations"
	"lspmux/internal/platform"
	"lspmux/internal/refusal"
	_ "lspmux/languages"
)

// setupCategory is the heading in the help for the commands that are no operations.
const setupCategory = "Setup"

// The exit codes besides 0.
const (
	exitRefused     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type exitCode struct {
	code    int
	meaning string
}

func exitCodes() []exitCode {
	return []exitCode{
		{0, "an answer, even an empty or incomplete one"},
		{exitRefused, "a refusal or a failure, explained on standard error"},
		{exitUsage, "bad usage"},
		{exitInterrupted, "interrupted"},
	}
}

func main() { os.Exit(run(os.Args[1:])) }

// run carries out a command line, and returns the exit code.
func run(args []string) int {
	ctx, stop := platform.UntilSignal()
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	go returnMemoryAtRest()
	go limitGarbage()

	app := bareApp()
	if !onlyServes(app, args) {
		addCommands(app)
		if slices.Contains(args, installName) {
			describeInstall(app)
		}
	}
	line, _ := splitLine(app, args) // arrange reports a fault
	isHook := slices.Contains(line.names, hookName)
	args, err := arrange(app, args)
	if err == nil {
		err = app.RunContext(ctx, append([]string{app.Name}, args...))
	}
	refused := refusal.From(err)
	switch {
	case err == nil:
		return 0
	case isHook: // an agent takes any other code for a failure of its edit, or for an order to stop
		warn(err)
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		return exitInterrupted
	case refused != nil && refused.Usage:
		warn(err)
		return exitUsage
	default:
		warn(err)
		return exitRefused
	}
}

func warn(err error) { fmt.Fprint(os.Stderr, "lspmux: ", augment.ErrorText(err, augment.Style{})) }

// bareApp is the program without its commands.
func bareApp() *cli.App {
	return &cli.App{
		Name:      "lspmux",
		Usage:     "one language server for every language, and a command line for asking about code",
		UsageText: "lspmux --stdio [flags]\nlspmux COMMAND [arguments] [flags]\nlspmux help COMMAND",
		Version:   versionLine(version()),
		Flags:     append(stdioFlags(), commonFlags()...),
		Action: func(c *cli.Context) error {
			if c.Bool("stdio") {
				return serveStdio(c)
			}
			return cli.ShowAppHelp(c)
		},

		CustomAppHelpTemplate: appHelp,
		HideHelpCommand:       true,
		OnUsageError:          usageError,
		ExitErrHandler:        func(*cli.Context, error) {},
	}
}

func newApp() *cli.App {
	app := bareApp()
	addCommands(app)
	describeInstall(app)
	return app
}

// addCommands gives the program one command for each operation, and then those that set it up.
func addCommands(app *cli.App) {
	for _, op := range operations.Registry().All() {
		app.Commands = append(app.Commands, operationCommand(op))
	}
	addWatch(app.Command("status"))
	app.Commands = append(app.Commands,
		mcpCommand(), installCommand(), setupCommand(), hookCommand(), doctorCommand(), logsCommand(), skillCommand(),
		trustCommand(), daemonCommand(), completionCommand(), completeCommand(), manualCommand())
	for _, command := range app.Commands {
		// With a help subcommand, "lspmux search help" would not search.
		command.HideHelpCommand = true
		command.OnUsageError = usageError
		if len(command.Subcommands) == 0 {
			command.CustomHelpTemplate = commandHelp
		}
		for _, inner := range command.Subcommands {
			inner.OnUsageError = usageError
		}
	}
}

// usageError turns an error of the flag parser into a refusal. The parser writes flags with one dash.
func usageError(c *cli.Context, err error, _ bool) error {
	reworded := strings.NewReplacer(
		"flag provided but not defined: -", "unknown flag --",
		"flag -", "flag --",
		"for -", "for --")
	return refusal.Usage("%s; see `%s --help`", reworded.Replace(err.Error()), c.Command.HelpName)
}
