package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"lspmux/cmd/lspmux/setup"
	"lspmux/cmd/lspmux/setup/settings"
	"lspmux/internal/config"
	"lspmux/internal/platform"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/proxy/runner"
	"lspmux/workspace"
)

func setupCommand() *cli.Command {
	return &cli.Command{
		Name: "setup", Category: setupCategory, Usage: "Make an editor or an agent use lspmux",
		UsageText: "lspmux setup [CLIENT] [flags]",
		Description: wrap("CLIENT is one of "+strings.Join(setup.Names(), ", ")+". With none, it lists those that it finds. "+
			"--write merges lspmux into the client's settings, and keeps all else there. "+
			"Without it, the configuration goes to standard output, and where to put it to standard error. "+
			"The client passes --shared, unless you give --shared=false, and the other flags that you give.") +
			"\n\nExample:\n   lspmux setup neovim --write",
		Flags: append([]cli.Flag{
			switchFlag("write", paramCategory, "merge lspmux into the client's settings"),
			switchFlag("remove", paramCategory, "take lspmux out of the client's settings"),
			switchFlag("force", paramCategory, "replace or remove lspmux's part even if you have edited it"),
		}, commonFlags()...),
		Action: runSetup,
	}
}

func runSetup(c *cli.Context) error {
	changesFiles := c.Bool("write") || c.Bool("remove")
	switch {
	case c.NArg() > 1 || c.NArg() == 0 && changesFiles:
		return refusal.Usage("name one client: %s", strings.Join(setup.Names(), ", "))
	case c.Bool("write") && c.Bool("remove"):
		return refusal.Usage("pass --write or --remove, not both")
	}
	caller, err := callerOf(c, "setup")
	if err != nil {
		return err
	}
	desk := setup.Desk{System: runtime.GOOS, Env: caller.Env, Root: caller.Root}
	start, err := startOf(c, caller, changesFiles || c.NArg() == 0)
	if err != nil {
		return err
	}
	if c.NArg() == 0 {
		return listClients(desk, start)
	}
	client, err := setup.Find(c.Args().First())
	switch {
	case err != nil:
		return err
	case !changesFiles:
		return printConfiguration(client, start)
	case c.Bool("write") && isInNpxCache():
		return refusal.New(refusal.Unsupported, "nothing was changed, because this lspmux lies in npx's cache, which npm may empty; "+
			"install the same packages with `npm install -g`, and repeat without npx")
	case client.IsOfProject() && caller.NoProject != "":
		return notAProject(caller.NoProject, "--root FOLDER")
	}
	opts := settings.Options{State: config.DirsOf(nil).State, Remove: c.Bool("remove"), Force: c.Bool("force")}
	return changeSettings(client, desk, start, opts)
}

// startOf returns how a client is to start lspmux. What lasts beyond one workspace takes nothing from its settings.
func startOf(c *cli.Context, caller runner.Caller, isLasting bool) (setup.Start, error) {
	program, err := ownProgram()
	if err != nil {
		return setup.Start{}, err
	}
	start := setup.Start{Program: program, Flags: flagsToPassOn(c, caller), Version: packageVersion(version())}
	start.IsOnPath = platform.OnPath(caller.Env, "lspmux") != ""
	if isLasting {
		caller.Root, err = workspace.EmptyRoot(nil)
		if err != nil {
			return start, err
		}
	}
	loaded, err := caller.Settings()
	start.Settings = loaded.Config
	return start, err
}

func printConfiguration(client setup.Client, start setup.Start) error {
	configuration, err := client.Configuration(start)
	if err != nil {
		return err
	}
	_, err = fmt.Print(configuration)
	fmt.Fprintln(os.Stderr, "\n"+wrap(client.Where+" Or run `lspmux setup "+client.Name+" --write`."))
	return err
}

// listClients prints the clients that the user has, and whether their settings name lspmux.
func listClients(desk setup.Desk, start setup.Start) error {
	var absent []string
	for _, client := range setup.Clients() {
		if !client.IsOn(desk) {
			absent = append(absent, client.Name)
			continue
		}
		files, err := client.Files(desk, start)
		if err != nil {
			return err
		}
		state := "found; to set it up: lspmux setup " + client.Name + " --write"
		switch isSetUp, err := files[0].HoldsPart(); {
		case err != nil:
			state = fmt.Sprintf("found, with a fault in %s, %v", files[0].Path, err)
		case isSetUp:
			state = "set up, in " + files[0].Path
		}
		fmt.Printf("%-12s %s\n", client.Name, text.Printable(state))
	}
	fmt.Println(wrap("others that setup knows: " + strings.Join(absent, ", ")))
	return nil
}

// changeSettings changes no file unless all of the client's can be changed.
func changeSettings(client setup.Client, desk setup.Desk, start setup.Start, opts settings.Options) error {
	files, err := client.Files(desk, start)
	if err != nil {
		return err
	}
	var changes []*settings.Change
	for _, file := range files {
		change, err := settings.Plan(file, opts)
		if err != nil {
			return err
		}
		changes = append(changes, change)
	}
	for _, change := range changes {
		if err := change.Apply(); err != nil {
			return fmt.Errorf("cannot change %s: %w; make its folder writable, and repeat", change.Path, err)
		}
		fmt.Print(text.PrintableLines(changeText(change)))
	}
	if !opts.Remove {
		fmt.Println(wrap(client.Then))
	}
	return nil
}

// changeText shows only what has come and gone. The lines around it may hold the keys of other servers.
func changeText(change *settings.Change) string {
	switch {
	case change.Deletes:
		return "deleted " + change.Path + "\n"
	case len(change.Pieces) == 0:
		return "unchanged: " + change.Path + "\n"
	}
	var lines []string
	for _, piece := range change.Pieces {
		lines = slices.Concat(lines, marked("  - ", piece.Removed), marked("  + ", piece.Added))
	}
	const mostLines = 40
	if rest := len(lines) - mostLines; rest > 0 {
		lines = append(lines[:mostLines], "  and "+text.Count(rest, "more line"))
	}
	verb := "changed "
	if change.Creates {
		verb = "created "
	}
	return verb + change.Path + "\n" + strings.Join(append(lines, ""), "\n")
}

// marked returns the lines of a piece, each after a mark. A lone comma is not worth showing.
func marked(mark, piece string) (lines []string) {
	if strings.Trim(piece, ", \t\n") == "" {
		return nil
	}
	for line := range strings.SplitSeq(strings.Trim(piece, "\n"), "\n") {
		lines = append(lines, mark+line)
	}
	return lines
}

// flagsToPassOn returns the flags that the client is to start lspmux with.
func flagsToPassOn(c *cli.Context, caller runner.Caller) []string {
	var flags []string
	if c.Bool("shared") || !c.IsSet("shared") {
		flags = append(flags, "--shared")
	}
	for _, name := range []string{"no-servers", "read-only", "trust"} {
		if c.Bool(name) {
			flags = append(flags, "--"+name)
		}
	}
	paths := []struct{ flag, value string }{{"root", caller.Root}, {"config", caller.ConfigFile}, {"log", caller.LogFile}}
	for _, path := range paths {
		if c.IsSet(path.flag) {
			flags = append(flags, "--"+path.flag, path.value)
		}
	}
	return flags
}

// ownProgram returns how to run this binary: by name if PATH leads to it, which
// survives an upgrade and suits a file that a team shares, and otherwise by path.
func ownProgram() (string, error) {
	self, err := os.Executable()
	found, lookErr := exec.LookPath("lspmux")
	if lookErr == nil && text.RealPath(found) == text.RealPath(self) {
		return "lspmux", nil
	}
	return self, err
}

// isInNpxCache reports whether npx has fetched this binary for one run.
func isInNpxCache() bool {
	self, _ := os.Executable() // ownProgram reports an error
	return strings.Contains(filepath.ToSlash(self), "/_npx/")
}
