package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gdamore/tcell/v2"

	"lspmux/internal/daemon"
	"lspmux/internal/text"
	"lspmux/servers"
)

// watcherKind is the live view's own name among the clients.
const watcherKind = "status --watch"

// board is what the live view knows.
type board struct {
	root    string
	daemons []daemon.Status // nil until the first look
	fault   error
	status  *statusAnswer // nil until the first look
	index   indexAnswer
}

// statusAnswer and indexAnswer are what the view shows of those operations' results.
type statusAnswer struct {
	Projects []struct {
		Root, Language string
		Files          int
		Servers        []string
	}
	Missing []servers.Missing
	Notes   []string
}

type indexAnswer struct {
	Files                   *int // nil if the operation failed
	Symbols, Pending, Bytes int
	Notes                   []string
}

type line struct {
	text  string
	style tcell.Style
}

type page []line

func (p *page) add(style tcell.Style, format string, args ...any) {
	*p = append(*p, line{fmt.Sprintf(format, args...), style})
}

func (b *board) lines() page {
	var p page
	plain := tcell.StyleDefault
	switch {
	case b.fault != nil:
		p.add(plain.Foreground(tcell.ColorRed), "%v", b.fault)
	case b.daemons != nil && len(b.daemons) == 0:
		p.add(plain, "no daemon is running; clients and their servers show once they use --shared")
	}
	for _, d := range b.daemons {
		p.add(plain.Bold(true), "daemon %s: pid %d, up %s", d.Version, d.Pid, time.Since(d.Started).Round(time.Second))
		for _, ws := range d.Workspaces {
			p.addWorkspace(ws)
		}
	}
	p.add(plain, "")
	p.add(plain.Bold(true), "projects in %s", b.root)
	if b.status == nil {
		p.add(plain, "  looking")
		return p
	}
	for _, project := range b.status.Projects {
		p.add(plain, "  %s (%s, %d files): %s", project.Root, project.Language, project.Files, cmp.Or(strings.Join(project.Servers, " + "), "no server"))
	}
	advice := plain.Foreground(tcell.ColorOlive)
	for _, missing := range b.status.Missing {
		p.add(advice, "  %s is missing: %s", missing.Server, missing.Install)
	}
	if index := b.index; index.Files != nil {
		p.add(plain, "")
		p.add(plain.Bold(true), "index")
		p.add(plain, "  %d source files, %d symbols, %d not indexed yet, %.1f MB", *index.Files, index.Symbols, index.Pending, float64(index.Bytes)/1e6)
	}
	for _, note := range slices.Concat(b.status.Notes, b.index.Notes) {
		p.add(advice, "  %s", strings.TrimSpace(note))
	}
	return p
}

func (p *page) addWorkspace(ws daemon.WorkspaceStatus) {
	plain := tcell.StyleDefault
	p.add(plain, "")
	p.add(plain.Bold(true), "%s", ws.Root)
	for _, client := range ws.Clients {
		if client.Name != watcherKind {
			p.add(plain, "  client %s", client)
		}
	}
	if len(ws.Servers) == 0 {
		p.add(plain, "  no server is running")
		return
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	fmt.Fprint(columns, "server\troot\tstate\tmemory\trestarts\tdiagnostics\tpid")
	for _, s := range ws.Servers {
		fmt.Fprintf(columns, "\n%s\t%s\t%s\t%d MB\t%d\t%d\t%d",
			text.Printable(s.Server), text.Printable(s.Root), s.State, s.Memory/1e6, s.Restarts, s.Diagnostics, s.Pid)
	}
	_ = columns.Flush() // a builder takes everything
	rows := strings.Split(table.String(), "\n")
	p.add(plain.Dim(true), "  %s", rows[0])
	for i, s := range ws.Servers {
		colour := map[servers.State]tcell.Color{servers.StateRunning: tcell.ColorGreen, servers.StateFailed: tcell.ColorRed}[s.State]
		if p.add(plain.Foreground(cmp.Or(colour, tcell.ColorOlive)), "  %s", rows[i+1]); s.LastError != "" {
			p.add(plain, "    %s", strings.Join(strings.Fields(s.LastError), " "))
		}
	}
}
