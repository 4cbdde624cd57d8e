package install

// This file runs npm and Go. They use the user's own settings for registries and proxies, and never a repository's.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"lspmux/internal/platform"
	"lspmux/internal/text"
	"lspmux/servers"
)

// withoutWorkspace returns an environment without what a repository may have put there. When npx or `npm run` starts
// lspmux, PATH leads into the repository, and the settings of its .npmrc have become variables.
func withoutWorkspace(env []string, workspace string) []string {
	searchPath := text.SearchPathOutside(workspace, platform.Getenv(env, "PATH"))
	isStartedByNpm := platform.Getenv(env, "npm_execpath") != ""
	env = slices.DeleteFunc(slices.Clone(env), func(pair string) bool { return isStartedByNpm && strings.HasPrefix(pair, "npm_") })
	return append(env, "PATH="+searchPath)
}

func (i *Installer) fetchWithNpm(ctx context.Context, packages servers.Packages, folder string) error {
	npm := platform.OnPath(i.env, "npm")
	if npm == "" {
		return errors.New("npm is not on PATH; install Node.js 20 or later, which has it, and repeat")
	}
	// With a manifest of its own and no workspaces, npm looks for none in the folders above.
	// --prefix would do the same, but would hide the user's global settings from it.
	if err := os.WriteFile(filepath.Join(folder, "package.json"), []byte(`{"private": true}`), 0o644); err != nil {
		return err
	}
	args := []string{
		"install", "--workspaces=false", "--global=false", "--location=project",
		"--bin-links", "--include=optional", "--save-exact", "--ignore-scripts",
		"--no-audit", "--no-fund", "--no-update-notifier", "--json",
		// By itself, npm takes over a minute to give up on a network that is down.
		"--fetch-retry-mintimeout=500", "--fetch-retry-maxtimeout=2000",
	}
	out, complaint, err := i.run(ctx, folder, nil, npm, append(args, packages.Npm...))
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	var report struct {
		Error struct{ Code, Summary string }
	}
	_ = json.Unmarshal(out, &report) // without it, there is the last line of the log
	summary, _, _ := strings.Cut(report.Error.Summary, "\n")
	next := "check your network and `npm config get registry`"
	if slices.Contains([]string{"ENOSPC", "EDQUOT", "EACCES", "EPERM", "EROFS"}, report.Error.Code) {
		next = "see that " + i.dirs.Data + " and npm's cache can be written and have room"
	}
	return fmt.Errorf("npm failed: %s; %s, and repeat", cmp.Or(summary, lastLine(complaint), err.Error()), next)
}

func (i *Installer) fetchWithGo(ctx context.Context, packages servers.Packages, folder string) error {
	program := platform.OnPath(i.env, "go")
	if program == "" {
		return errors.New("go is not on PATH; install Go, which this server also needs to run, and repeat")
	}
	// Settings for another system, or for a project's own builds, must still give a program for this one.
	// None is made empty, as Go would then take what `go env -w` has stored.
	variables := []string{"GOBIN=" + filepath.Join(folder, "bin"), "GOFLAGS=-mod=readonly", "GOWORK=off", "CGO_ENABLED=0"}
	host, complaint, err := i.run(ctx, folder, variables, program, []string{"env", "GOHOSTOS", "GOHOSTARCH"})
	if err == nil {
		system, processor, _ := strings.Cut(strings.TrimSpace(string(host)), "\n")
		variables = append(variables, "GOOS="+system, "GOARCH="+processor)
		_, complaint, err = i.run(ctx, folder, variables, program, []string{"install", packages.Go})
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return fmt.Errorf("%s; check your network and `go env GOPROXY`, and repeat", cmp.Or(lastLine(complaint), err.Error()))
}

func (i *Installer) run(ctx context.Context, folder string, variables []string, program string, args []string) (out, complaint []byte, err error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = folder
	cmd.Env = slices.Concat(i.env, variables)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	err = platform.Run(cmd)
	return stdout.Bytes(), stderr.Bytes(), err
}

func lastLine(output []byte) string {
	output = bytes.TrimSpace(output)
	return string(bytes.TrimSpace(output[bytes.LastIndexByte(output, '\n')+1:]))
}
