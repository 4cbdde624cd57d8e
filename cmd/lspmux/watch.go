package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/gdamore/tcell/v2"
	"github.com/urfave/cli/v2"

	"lspmux/augment"
	"lspmux/internal/daemon"
	"lspmux/internal/host"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
)

// How often the view looks at the daemon, and at the workspace's files, which costs more.
const (
	daemonInterval    = time.Second
	workspaceInterval = 5 * time.Second
)

// addWatch gives the status command its live view.
func addWatch(status *cli.Command) {
	once := status.Action
	status.Flags = append([]cli.Flag{switchFlag("watch", paramCategory, "keep a live view on the terminal, until q is pressed")}, status.Flags...)
	status.Action = func(c *cli.Context) error {
		if c.Bool("watch") {
			return watch(c)
		}
		return once(c)
	}
}

func watch(c *cli.Context) error {
	if !isTerminal(os.Stdout) || c.Bool("json") {
		return refusal.Usage("--watch needs a terminal and prints no JSON; in a script, repeat `lspmux daemon status --json`")
	}
	caller, err := callerOf(c, watcherKind)
	if err = errors.Join(err, noArguments(c)); err != nil {
		return err
	}
	address, err := daemon.AddressOf(caller.Env)
	if err != nil {
		return err
	}
	own := residentHost(caller)
	defer own.Close()
	var polling sync.WaitGroup
	defer polling.Wait()
	ctx, cancel := context.WithCancel(c.Context)
	defer cancel()
	screen, err := tcell.NewScreen()
	if err == nil {
		err = screen.Init()
	}
	if err != nil {
		return fmt.Errorf("cannot draw on this terminal: %w; set TERM, or go without --watch", err)
	}
	defer screen.Fini()

	updates := make(chan func(*board))
	poll := func(interval time.Duration, look func() func(*board)) {
		for ctx.Err() == nil {
			select {
			case updates <- look():
			case <-ctx.Done():
			}
			select {
			case <-time.After(interval):
			case <-ctx.Done():
			}
		}
	}
	polling.Go(func() {
		poll(daemonInterval, func() func(*board) {
			daemons, err := address.All(ctx, false)
			return func(b *board) { b.daemons, b.fault = daemons, err }
		})
	})
	polling.Go(func() {
		poll(workspaceInterval, func() func(*board) {
			var status statusAnswer
			var index indexAnswer
			ask := func(operation, params string, into any, notes *[]string) {
				perform, err := performer(c, caller, own) // a daemon may have come or gone
				var out host.Output
				if err == nil {
					out, err = perform(ctx, host.Call{Caller: caller, Operation: operation, Params: []byte(params), JSON: true})
				}
				if err == nil {
					err = json.Unmarshal([]byte(out.Text), into)
				}
				if err != nil {
					*notes = []string{augment.ErrorText(err, augment.Style{})}
				}
			}
			ask("status", `{}`, &status, &status.Notes)
			ask("index", `{"action": "status"}`, &index, &index.Notes)
			return func(b *board) { b.status, b.index = &status, index }
		})
	})
	show(ctx, screen, &board{root: caller.Root}, updates)
	return nil
}

// show keeps the board on the screen until the user leaves.
func show(ctx context.Context, screen tcell.Screen, b *board, updates <-chan func(*board)) {
	events := make(chan tcell.Event)
	go screen.ChannelEvents(events, ctx.Done())
	for top := 0; ; {
		lines := b.lines()
		_, height := screen.Size()
		top = max(min(top, len(lines)-height+1), 0)
		screen.Clear()
		for y, line := range lines[top:max(min(len(lines), top+height-1), top)] {
			screen.PutStrStyled(0, y, text.Printable(line.text), line.style)
		}
		screen.PutStrStyled(0, height-1, "q quits, arrows scroll", tcell.StyleDefault.Dim(true))
		screen.Show()
		select {
		case update := <-updates:
			update(b)
		case event := <-events:
			switch event := event.(type) {
			case nil, *tcell.EventError: // ctx has ended, or the terminal is gone
				return
			case *tcell.EventResize:
				screen.Sync()
			case *tcell.EventKey:
				if event.Rune() == 'q' || event.Key() == tcell.KeyEscape || event.Key() == tcell.KeyCtrlC {
					return
				}
				top += map[tcell.Key]int{tcell.KeyUp: -1, tcell.KeyDown: 1, tcell.KeyPgUp: -height, tcell.KeyPgDn: height}[event.Key()]
			}
		}
	}
}
