package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/urfave/cli/v2"

	"lspmux/augment"
	"lspmux/internal/host"
)

func jsonFlag() cli.Flag { return switchFlag("json", doorCategory, "print the LSP result") }

// operationCommand makes the command of an operation.
func operationCommand(op *augment.Operation) *cli.Command {
	command := &cli.Command{
		Name: op.Command(), Category: op.Family, Usage: op.Summary,
		UsageText:   usageLine(op),
		Description: strings.TrimSpace(wrap(op.Description) + "\n\nExample:\n   " + op.ExampleCommand()),
		Action:      func(c *cli.Context) error { return runOperation(c, op) },
	}
	for _, p := range op.Params() {
		command.Flags = append(command.Flags, paramFlags(p)...)
	}
	command.Flags = append(append(command.Flags, jsonFlag()), doorFlags()...)
	return command
}

func runOperation(c *cli.Context, op *augment.Operation) error {
	out, err := answer(c, op)
	if err != nil && c.Bool("json") {
		out = host.JSONLine(struct {
			Error *jsonrpc2.Error `json:"error"`
		}{augment.RPCError(err)})
	}
	_, unwritten := fmt.Fprint(os.Stdout, out)
	return errors.Join(err, unwritten)
}

func answer(c *cli.Context, op *augment.Operation) (string, error) {
	call := host.Call{Operation: op.Name, JSON: c.Bool("json"), Style: augment.Style{Colour: colourful(), Flags: true}}
	var err error
	if call.Caller, err = callerOf(c, "command line"); err != nil {
		return "", err
	}
	if call.Params, err = paramsOf(c, op, call.Root); err != nil {
		return "", err
	}
	perform, err := performer(c, call.Caller, &host.Host{})
	if err != nil {
		return "", err
	}
	bar := newProgress(os.Stderr)
	if isTerminal(os.Stderr) {
		call.Progress = bar.report
	}
	out, err := perform(c.Context, call)
	if bar.end(); out.Warning != "" {
		warn(errors.New(out.Warning))
	}
	return out.Text, err
}
