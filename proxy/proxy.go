// Package proxy is the front end for editors: one LSP client's connection, with its lifecycle and
// capabilities, and the forwarding, merging and converting of what passes between it and the servers.
// It holds only what is that client's own, and starts no process.
//
// A request takes these steps:
//
//  1. It is read and dispatched (proxy.go, request.go).
//  2. It goes to the servers that its [router.Policy] names (forward.go), in the folder of its document
//     (folders.go), adapted to each server (fit.go).
//  3. The core answers where no server can, and adds what a server's answer lacks (core.go).
//  4. The results become one (merge.go), in a form that the client supports (downgrade.go).
//
// What lspmux composes or interprets has the types of package protocol. What it
// only passes on stays the bytes that came, with single members changed (rawjson.go).
package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sourcegraph/jsonrpc2"
	"go.lsp.dev/protocol"

	"lspmux/internal/config"
	"lspmux/internal/refusal"
	"lspmux/internal/wire"
	"lspmux/router"
	"lspmux/servers"
	"lspmux/workspace"
)

// Options is how lspmux was started for a client.
type Options struct {
	// Root is the workspace if the user named one. Otherwise it is the client's
	// first folder, and failing that DefaultRoot.
	Root, DefaultRoot string
	ConfigFile        string
	Env               []string
	Trust             bool
	NoServers         bool
	ReadOnly          bool
	NoBuffers         bool
	Version           string
	Log               *slog.Logger
	// Open returns the workspace at a real path, and how to let go of it. If it
	// is nil, the client has a workspace of its own.
	Open func(root string) (ws *workspace.Workspace, release func())
}

// ErrNoShutdown means that the client ended without the shutdown request.
var ErrNoShutdown = errors.New("the client left without asking for shutdown")

// conn is a connection. One goroutine, the dispatcher, reads and dispatches
// its messages in order. It never waits for a server or for the client.
type conn struct {
	opts   Options
	ctx    context.Context // ends when the connection does
	reader *wire.Reader
	out    *wire.Writer

	// These are set by initialize, before any other goroutine can look.
	clientName     string
	supports       clientSupport
	tokenModifiers []string // of the client's legend of semantic tokens
	initOptions    json.RawMessage

	// These belong to the dispatcher.
	dispatching  sync.Mutex // held while it handles a message
	initialized  bool
	shuttingDown bool
	// buffers holds the open documents by URI: one file can be open under two, with different text.
	buffers map[string]*workspace.Document

	// These are safe for concurrent use.
	folders        atomic.Pointer[[]*folder] // the workspace first; only the dispatcher replaces it
	registrations  registrations
	settings       atomic.Pointer[json.RawMessage]  // the client's latest didChangeConfiguration
	lastCompleter  atomic.Pointer[servers.Instance] // gave the latest completions, if one server gave them all
	tracing        atomic.Bool
	uris           uriMapper
	diagnostics    diagnosticStore
	syntaxCheck    syntaxCheck
	progressTokens progressTokens
	seen           sync.Map       // the keys that firstTime has been given
	unanswered     sync.WaitGroup // counts the client's requests

	mu       sync.Mutex
	incoming map[string]*request     // the client's unanswered requests, by id
	outgoing map[string]replyHandler // lspmux's unanswered requests, by id; nil once the client has left
	lastID   int
}

// drainTimeout is how long the requests of a client that is leaving may take to finish.
const drainTimeout = 3 * time.Second

// Serve speaks LSP with one client until it exits, its input ends or ctx ends.
// By then every request has been answered and the workspace has been let go of.
func Serve(ctx context.Context, in io.Reader, out io.Writer, opts Options) error {
	if opts.Log == nil {
		opts.Log = slog.New(slog.DiscardHandler)
	}
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	limits := config.Default().Limits
	c := &conn{
		opts:     opts,
		ctx:      ctx,
		reader:   wire.NewReader(in, limits.MessageBytes, limits.HeaderBytes),
		out:      wire.NewWriter(out, 4*limits.MessageBytes, 0, end),
		buffers:  map[string]*workspace.Document{},
		incoming: map[string]*request{},
		outgoing: map[string]replyHandler{},
		lastID:   rand.IntN(1 << 30), // an editor may still answer what an earlier daemon asked it
	}

	clientLeft := make(chan error, 1)
	go func() { clientLeft <- c.readMessages() }()
	var err error
	select {
	case err = <-clientLeft:
		c.drain()
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	end(nil)
	c.close()
	return err
}

// close ends all that the connection holds. Its context must have ended.
func (c *conn) close() {
	c.dispatching.Lock() // the dispatcher may be blocked in a read for good, but it dispatches no more
	defer c.dispatching.Unlock()
	c.abandonRequests()
	c.drain()
	var closing sync.WaitGroup
	for _, f := range c.allFolders() {
		closing.Go(f.close)
	}
	closing.Wait()
	c.out.Flush(time.Second)
}

// drain waits until the client's requests are answered, or for drainTimeout.
func (c *conn) drain() {
	answered := make(chan struct{})
	go func() {
		c.unanswered.Wait()
		close(answered)
	}()
	select {
	case <-answered:
	case <-time.After(drainTimeout):
	}
}

// readMessages is the dispatcher. It returns when the client has left.
func (c *conn) readMessages() error {
	for {
		m, err := c.reader.Read()
		if bad, skipped := errors.AsType[*wire.FrameError](err); skipped {
			c.rejectFrame(bad)
			continue
		}
		if err != nil || m.Method == protocol.MethodExit {
			if c.shuttingDown {
				return nil
			}
			return ErrNoShutdown
		}
		c.dispatching.Lock()
		if c.ctx.Err() == nil {
			c.dispatch(m)
		}
		if folders := c.allFolders(); len(folders) > 0 { // their settings may have changed, and only this goroutine has the reader
			limits := &folders[0].loaded.Config.Limits
			c.reader.Limit(limits.MessageBytes, limits.HeaderBytes)
		}
		c.dispatching.Unlock()
	}
}

// rejectFrame tells the client what is wrong with its input. If that was a reply, the request fails.
func (c *conn) rejectFrame(bad *wire.FrameError) {
	c.opts.Log.Warn("unusable input", "cause", bad)
	if bad.Message.IsReply() {
		if onReply := c.takeOutgoing(bad.Message.ID); onReply != nil {
			onReply(nil, bad.Cause)
			bad.Message.ID = "" // the id is lspmux's, so the error must not pass for the reply to a request of the client's
		}
	}
	c.out.Send(bad.Reply())
}

// dispatch handles one message from the client: a reply, a notification or a request. A panic costs only that message.
func (c *conn) dispatch(m wire.Message) {
	var r *request
	defer func() { c.reportPanic(recover(), r) }()
	switch {
	case m.IsReply():
		if onReply := c.takeOutgoing(m.ID); onReply != nil {
			onReply(m.Result, m.Err())
		}
	case m.ID == "":
		if c.initialized && !c.shuttingDown {
			c.handleNotification(m)
		}
	case router.IsNotification(m.Method):
		err := invalidRequest("%s is a notification; send it without an id", m.Method)
		c.out.Send(wire.Reply(m.ID, nil, err))
	default:
		r = c.newRequest(m)
		r.handle()
	}
}

// reportPanic makes a panic end one message, and nothing else. It takes what recover returned. r may be nil.
func (c *conn) reportPanic(cause any, r *request) {
	if cause == nil {
		return
	}
	c.opts.Log.Error("panic", "cause", cause, "stack", string(debug.Stack()))
	if r != nil {
		r.fail(wire.Errorf(jsonrpc2.CodeInternalError,
			"lspmux failed on %s: %v; %s", r.method, cause, refusal.HowToReport))
	}
}
