package servers

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"lspmux/internal/text"
	"lspmux/internal/wire"
)

const (
	// parsePause is the time between two rounds of questions.
	parsePause = 250 * time.Millisecond
	// parsePatience is how many rounds in a row may find no file parsed. One with a syntax error never is.
	parsePatience = 30
)

// parsing follows a server that gives no sign of its loading, by asking it about each file.
type parsing struct {
	unparsed map[string]bool // for the next round
	asked    int             // questions of this round that are not answered yet
	idle     int             // rounds since a file was last found parsed
}

func (p *parsing) due() bool { return len(p.unparsed)+p.asked > 0 }

func (p *parsing) expect(path string) {
	if p.unparsed == nil {
		p.unparsed = map[string]bool{}
	}
	p.unparsed[path], p.idle = true, 0
}

// begin starts a round, and returns the files to ask about.
func (p *parsing) begin() map[string]bool {
	paths := p.unparsed
	p.unparsed, p.asked = map[string]bool{}, len(paths)
	p.idle++
	return paths
}

// heard takes one answer, and reports whether another round is to follow now.
// An error of the server's own means that it does not load that file.
func (p *parsing) heard(path string, reply Reply) (again bool) {
	_, unanswered := errors.AsType[*UnavailableError](reply.Err)
	switch {
	case unanswered:
		p.expect(path)
	case reply.Err == nil && !wire.View(reply.Result).IsArray():
		p.unparsed[path] = true
	default:
		p.idle = 0
	}
	if p.asked--; p.asked == 0 && (len(p.unparsed) == 0 || p.idle >= parsePatience) {
		*p = parsing{}
	}
	return p.due() && p.asked == 0
}

func (i *Instance) expectAllParsed() {
	if glob := i.spec.entry.Ready.Parsed; glob != "" {
		names, _ := doublestar.Glob(os.DirFS(i.spec.Root), glob) // the server cannot read what this cannot
		for _, name := range names {
			i.expectParsed(filepath.Join(i.spec.Root, name))
		}
	}
}

// expectParsed takes readiness back until the server has parsed a file that it reads anew.
func (i *Instance) expectParsed(path string) {
	if glob := i.spec.entry.Ready.Parsed; glob == "" || !doublestar.MatchUnvalidated(glob, text.Rel(i.spec.Root, path)) {
		return
	}
	if !i.parsing.due() {
		i.askWhatIsParsed()
	}
	i.parsing.expect(path)
}

// askWhatIsParsed asks, after a pause, for no selection ranges in each file: the answer is null until it is parsed.
// A request that the server keeps until then, as documentSymbol, would crash R's server if the file were opened meanwhile.
func (i *Instance) askWhatIsParsed() {
	p := i.proc
	whileRunning := func(f func()) {
		i.mu.Lock()
		defer i.unlock()
		if i.proc == p {
			f()
			i.pump()
		}
	}
	ask := func(path string) {
		params := wire.JSON(struct {
			Document  documentID      `json:"textDocument"`
			Positions []text.Position `json:"positions"`
		}{documentID{URI: ServerURI(path)}, []text.Position{}})
		j := &job{Request: Request{Method: "textDocument/selectionRange", Params: params}}
		j.resent = true // the next process is not to get it
		j.done = func(reply Reply) {
			whileRunning(func() {
				if i.parsing.heard(path, reply) {
					i.askWhatIsParsed()
				}
			})
		}
		i.send(j, time.Now()) // past the queue, where a request may wait for one that waits for readiness
	}
	time.AfterFunc(parsePause, func() {
		whileRunning(func() {
			for path := range i.parsing.begin() {
				ask(path)
			}
		})
	})
}
