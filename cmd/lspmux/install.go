package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"lspmux/cmd/lspmux/install"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/proxy/runner"
	"lspmux/servers"
)

const installName = "install"

// installCommand returns the command without its description, which describeInstall adds.
func installCommand() *cli.Command {
	return &cli.Command{
		Name: installName, Category: setupCategory, Usage: "Install language servers, at the versions that lspmux is tested with",
		UsageText: "lspmux install [SERVER...] [flags]",
		Flags:     append([]cli.Flag{switchFlag("remove", paramCategory, "take away the named servers")}, commonFlags()...),
		Action:    runInstall,
	}
}

// describeInstall stands apart because it reads the catalogue, which would slow the start of every other command.
func describeInstall(app *cli.App) {
	app.Command(installName).Description = wrap("With no name, it takes the servers that the workspace lacks. "+
		"They go into lspmux's own data folder, through npm or Go. It can install "+strings.Join(servers.Installable(), ", ")+". "+
		"For any other server it prints the command.") + "\n\nExample:\n   lspmux install pyright"
}

func runInstall(c *cli.Context) error {
	caller, err := callerOf(c, installName)
	if err != nil {
		return err
	}
	recipes, err := chosenRecipes(c, caller)
	if err != nil || len(recipes) == 0 {
		return err
	}
	installer, err := install.Open(c.Context, caller.Env, caller.Root, func() { fmt.Println("waiting for another `lspmux install`") })
	if err != nil {
		return err
	}
	defer installer.Close()
	if c.Bool("remove") {
		return removeServers(installer, recipes)
	}
	return installServers(c.Context, installer, recipes)
}

func chosenRecipes(c *cli.Context, caller runner.Caller) ([]servers.Recipe, error) {
	switch {
	case c.NArg() > 0:
		return namedRecipes(c.Args().Slice(), c.Bool("remove"))
	case c.Bool("remove"):
		return nil, refusal.Usage("name the servers to remove")
	case caller.NoProject != "":
		return nil, notAProject(caller.NoProject, "--root FOLDER")
	}
	return lackingRecipes(c.Context, caller)
}

// namedRecipes refuses a name that is unknown, or that of a server which lspmux cannot install.
func namedRecipes(names []string, removes bool) (recipes []servers.Recipe, err error) {
	for _, name := range names {
		recipe, known := servers.RecipeFor(strings.ToLower(name))
		if !known {
			return nil, refusal.Usage("unknown server %q%s", name, refusal.SuggestOrList(name, servers.Installable()))
		}
		if !recipe.Packages.AreInstallable() && removes {
			return nil, refusal.New(refusal.Unsupported, "nothing was removed, as lspmux does not install %s; remove it the way you got it", recipe.Server)
		}
		if !recipe.Packages.AreInstallable() {
			return nil, refusal.New(refusal.Unsupported, "nothing was installed, as lspmux does not install %s. To get it: %s", recipe.Server, recipe.Command)
		}
		recipes = append(recipes, recipe)
	}
	return recipes, nil
}

// lackingRecipes returns those of the servers that status finds missing. It prints how to get any that have none.
func lackingRecipes(ctx context.Context, caller runner.Caller) (recipes []servers.Recipe, err error) {
	caller.NoServers = false
	out, err := new(runner.Host).Perform(ctx, runner.Call{Caller: caller, Operation: "status", JSON: true})
	if err != nil {
		return nil, err
	}
	var status struct{ Missing []servers.Missing }
	if err := json.Unmarshal([]byte(out.Text), &status); err != nil {
		return nil, err
	}
	if len(status.Missing) == 0 {
		fmt.Println("this workspace lacks no server")
	}
	var seen []string
	for _, missing := range status.Missing {
		if slices.Contains(seen, missing.Server) {
			continue
		}
		seen = append(seen, missing.Server)
		recipe, _ := servers.RecipeFor(missing.Server)
		isAsCatalogued := missing.Install == recipe.Command // the settings name no other program for it
		if isAsCatalogued && recipe.Packages.AreInstallable() {
			recipes = append(recipes, recipe)
		} else {
			fmt.Println(text.Printable(fmt.Sprintf("left to you, if you want %s: %s", missing.Server, missing.Install)))
		}
	}
	return recipes, nil
}

// installServers goes on after a failure, since the next server may come from elsewhere. Servers that have failed
// for the same cause share a line.
func installServers(ctx context.Context, installer *install.Installer, recipes []servers.Recipe) error {
	var causes []string
	failed := map[string][]string{}
	for n, recipe := range recipes {
		step := fmt.Sprintf("[%d/%d] %s", n+1, len(recipes), recipe.Server)
		if installer.Has(recipe) {
			fmt.Printf("%s: already installed\n", step)
			continue
		}
		fmt.Printf("%s: installing %s\n", step, strings.Join(recipe.Packages.List(), " "))
		began := time.Now()
		folder, err := installer.Install(ctx, recipe)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err == nil {
			fmt.Printf("%s: installed after %.0f s, in %s\n", step, time.Since(began).Seconds(), text.Printable(folder))
			continue
		}
		if failed[err.Error()] == nil {
			causes = append(causes, err.Error())
		}
		failed[err.Error()] = append(failed[err.Error()], recipe.Server)
	}
	var failures []error
	for _, cause := range causes {
		failures = append(failures, fmt.Errorf("cannot install %s: %s", strings.Join(failed[cause], ", "), cause))
	}
	return errors.Join(failures...)
}

func removeServers(installer *install.Installer, recipes []servers.Recipe) error {
	for _, recipe := range recipes {
		wasThere, err := installer.Remove(recipe)
		switch {
		case err != nil:
			return fmt.Errorf("cannot remove %s: %w", recipe.Server, err)
		case wasThere:
			fmt.Println("removed", strings.Join(recipe.Packages.Servers(), ", "))
		default:
			fmt.Println("lspmux has not installed", recipe.Server)
		}
	}
	return nil
}
