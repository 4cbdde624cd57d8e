package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"lspmux/bench/internal/measure"
	"lspmux/internal/lsptest"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// The arguments that make this program a peer of the proxy.
const (
	stubArgument  = "-as-stub-server"
	relayArgument = "-as-byte-relay"
)

// bePeer is the stub server or the byte relay if the arguments say so, and reports whether it was.
func bePeer() bool {
	switch {
	case len(os.Args) == 2 && os.Args[1] == stubArgument:
		serveStub()
	case len(os.Args) > 2 && os.Args[1] == relayArgument:
		relay(os.Args[2:])
	case len(os.Args) == 3 && os.Args[1] == obligingArgument:
		serveObligingly(os.Args[2])
	default:
		return false
	}
	return true
}

// serveStub answers at once from memory, so that all the time of a round trip is transport.
func serveStub() {
	var items []string
	for size := 0; size < 1<<20; size += len(items[len(items)-1]) + 1 {
		items = append(items, fmt.Sprintf(`{"label":"name%[1]d","kind":3,"detail":"func(a, b int) error","sortText":"%05[1]d",`+
			`"textEdit":{"range":{"start":{"line":1,"character":2},"end":{"line":1,"character":4}},"newText":"name%[1]d"},"data":{"id":%[1]d}}`, len(items)))
	}
	results := map[string]json.RawMessage{
		"initialize":              json.RawMessage(`{"capabilities":{"hoverProvider":true,"completionProvider":{"resolveProvider":true}}}`),
		"textDocument/hover":      json.RawMessage(`{"contents":{"kind":"markdown","value":"func Total(n int) int"}}`),
		"textDocument/completion": json.RawMessage(`{"isIncomplete":false,"items":` + string(wire.List(items)) + `}`),
	}
	in := wire.NewReader(os.Stdin, 1<<26, 1<<13)
	var frame []byte
	for m, err := in.Read(); err == nil && m.Method != "exit"; m, err = in.Read() {
		if result := results[m.Method]; m.ID != "" {
			if result == nil {
				result = json.RawMessage(wire.Null)
			}
			head := `{"jsonrpc":"2.0","id":` + m.ID + `,"result":`
			frame = append(append(fmt.Appendf(frame[:0], "Content-Length: %d\r\n\r\n%s", len(head)+len(result)+1, head), result...), '}')
			_, _ = os.Stdout.Write(frame)
		}
	}
}

// relay copies bytes both ways and looks at none: the least that any proxy can do.
func relay(command []string) {
	cmd := exec.Command(command[0], command[1:]...)
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if cmd.Start() == nil {
		go func() { _, _ = io.Copy(in, os.Stdin) }()
		_, _ = io.Copy(os.Stdout, out)
		_ = cmd.Wait()
	}
}

// editorCapabilities are those of a current editor, as far as these requests depend on them.
const editorCapabilities = `{"textDocument": {"hover": {"contentFormat": ["markdown", "plaintext"]}, "completion": {"completionItem":
	{"snippetSupport": true, "insertReplaceSupport": true, "labelDetailsSupport": true, "documentationFormat": ["markdown", "plaintext"]}}}}`

const hoveredSource = `package shop

import "strings"

func Shout(s string) string { return strings.ToUpper(s) }
`

// peer is an editor with one Go file open.
type peer struct {
	*lsptest.Client
	run    *measure.Run
	uri    string
	params json.RawMessage
}

func hoveredProject(r *measure.Run) string {
	dir := r.TempDir()
	r.Must(os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module shop\n\ngo 1.22\n"), 0o600))
	r.Must(os.WriteFile(filepath.Join(dir, "shop.go"), []byte(hoveredSource), 0o600))
	return dir
}

func connect(r *measure.Run, dir string, env []string, options lsptest.Object, command ...string) *peer {
	client, err := lsptest.Start(measure.Command(dir, env, command[0], command[1:]...))
	r.Must(err)
	_, err = client.Initialize(context.Background(), dir, lsptest.Object{"capabilities": json.RawMessage(editorCapabilities), "initializationOptions": options})
	r.Must(err)
	uri := text.URIOf(filepath.Join(dir, "shop.go"))
	client.Open(uri, "go", hoveredSource)
	p := &peer{Client: client, run: r, uri: uri}
	p.pointAt("Shout")
	return p
}

func (p *peer) pointAt(word string) {
	at := text.NewMapper([]byte(hoveredSource)).Position(strings.Index(hoveredSource, word))
	p.params = wire.JSON(lsptest.Object{"textDocument": lsptest.Object{"uri": p.uri}, "position": at})
}

func (p *peer) ask(method string) json.RawMessage {
	result, err := p.Call(context.Background(), method, p.params)
	p.run.Must(err)
	return result
}

// roundTrips returns each peer's median time for a request, which all must answer alike.
func roundTrips(r *measure.Run, method string, perRound int, peers ...*peer) []time.Duration {
	const rounds = 25
	want := string(peers[0].ask(method))
	var contenders []func() measure.Usage
	for _, p := range peers {
		if got := string(p.ask(method)); got != want || wire.IsEmpty([]byte(got)) {
			r.Failf("%s gave %.200s and %.200s", method, want, got)
		}
		contenders = append(contenders, func() measure.Usage {
			times := make([]time.Duration, perRound)
			for n := range times {
				times[n] = measure.Time(func() { p.ask(method) }).Wall
			}
			return measure.Usage{Wall: measure.Median(times)}
		})
	}
	var medians []time.Duration
	for _, usage := range r.Interleave(rounds, contenders...) {
		medians = append(medians, usage.Wall)
	}
	return medians
}

func checkRoundTrip(r *measure.Run, label string, bound float64, times []time.Duration) {
	r.Check(label, measure.Ratio(times[1], times[0]), measure.AtMost(bound, "×"), "%s against %s", measure.Duration(times[1]), measure.Duration(times[0]))
}

func stubCommand(r *measure.Run) (command []string, asGoServer lsptest.Object) {
	self, err := os.Executable()
	r.Must(err)
	command = []string{self, stubArgument}
	return command, lsptest.Object{"servers": lsptest.Object{"gopls": lsptest.Object{"command": command}}}
}

func closeAll(r *measure.Run, peers ...*peer) {
	for _, p := range peers {
		r.Must(p.Close())
	}
}

// benchProxy checks what lspmux adds to a round trip, and its memory at rest.
func benchProxy(r *measure.Run) {
	dir, env := hoveredProject(r), r.Env("gopls")
	stub, asGoServer := stubCommand(r)
	direct := connect(r, dir, env, nil, stub...)
	relayed := connect(r, dir, env, nil, stub[0], relayArgument, stub[0], stub[1])
	proxied := connect(r, dir, env, asGoServer, r.Lspmux(), "--stdio")
	checkRoundTrip(r, "1 MB completion reply, against the server asked directly", 2, roundTrips(r, "textDocument/completion", 20, direct, proxied))
	checkRoundTrip(r, "small request, against a bare byte relay", 1.5, roundTrips(r, "textDocument/hover", 400, relayed, proxied))
	closeAll(r, direct, relayed, proxied)

	direct, proxied = connect(r, dir, env, nil, r.Tool("gopls")), connect(r, dir, env, nil, r.Lspmux(), "--stdio")
	relayed = connect(r, dir, env, nil, stub[0], relayArgument, r.Tool("gopls"))
	for _, p := range []*peer{proxied, direct, relayed} {
		p.ask("textDocument/hover")
	}
	time.Sleep(5 * time.Second) // the servers finish checking the package
	r.CheckMemory("idle memory, servers aside", r.Resident(proxied.Cmd.Process.Pid), 30)
	times := roundTrips(r, "textDocument/hover", 100, direct, proxied, relayed)
	checkRoundTrip(r, "hover on gopls, a function of the same file, against direct", 1.1, times)
	r.Note("the same through the byte relay", "%.2f×, %s", measure.Ratio(times[2], times[0]), measure.Duration(times[2]))
	direct.pointAt("ToUpper")
	proxied.pointAt("ToUpper")
	checkRoundTrip(r, "hover on gopls, a library function, against direct", 1.1, roundTrips(r, "textDocument/hover", 10, direct, proxied))
	closeAll(r, direct, proxied, relayed)
}
