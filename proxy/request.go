package proxy

import (
	"context"
	"encoding/json"
	"errors"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"

	"lspmux/augment"
	"lspmux/internal/refusal"
	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/router"
	"lspmux/servers"
)

// request is a client's request until its one reply.
type request struct {
	*conn
	id, method string
	params     json.RawMessage // in the servers' spelling, once it is being forwarded
	ctx        context.Context
	cancel     context.CancelFunc
	sent       []func() // withdraws each server's copy; guarded by the connection's lock
	replied    atomic.Bool

	snap    *workspace.Snapshot
	audit   *auditing // nil for a request that is not audited
	policy  router.Policy
	path    string          // of the document that it is about, if any
	own     []servers.Reply // items that lspmux adds to the servers'
	partial bool            // some of the workspace has no server that answered
}

func (c *conn) newRequest(m wire.Message) *request {
	r := &request{conn: c, id: m.ID, method: m.Method, params: m.Params}
	r.ctx, r.cancel = context.WithCancel(context.Background()) // a connection that ends withdraws its requests itself
	c.working.Add(1)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.incoming[m.ID] = r
	return r
}

func (c *conn) requested(r *request) {
	switch {
	case r.method == "initialize" && !c.initialized:
		r.initialize()
		return
	case r.method == "initialize":
		r.fail(wire.Errorf(jsonrpc2.CodeInvalidRequest, "initialize may be sent only once"))
		return
	case !c.initialized:
		r.fail(wire.Errorf(wire.CodeNotInitialized, "%s came before initialize; send initialize first", r.method))
		return
	case c.shuttingDown:
		r.fail(wire.Errorf(jsonrpc2.CodeInvalidRequest, "%s came after shutdown; only exit may follow it", r.method))
		return
	case r.method == "shutdown":
		c.shuttingDown = true
		r.reply(nil, nil)
		return
	}
	r.snap = c.session.Load().Snapshot()
	if isOperation(r.method) {
		r.spawn(r.runOperation)
	} else {
		r.forward()
	}
}

func (c *conn) cancelRequest(id string) {
	c.mu.Lock()
	r := c.incoming[id]
	c.mu.Unlock()
	if r != nil {
		r.withdraw()
	}
}

func (r *request) withdraw() {
	r.cancel()
	r.mu.Lock()
	sent := r.sent
	r.mu.Unlock()
	for _, withdraw := range sent {
		withdraw()
	}
}

// spawn runs a part of the request that has to wait.
func (r *request) spawn(f func()) {
	go func() {
		defer func() { r.recovered(recover(), r) }()
		f()
	}()
}

func (r *request) fail(err error) { r.reply(nil, err) }

func (r *request) reply(result json.RawMessage, err error) {
	switch {
	case errors.Is(err, context.Canceled):
		err = servers.ErrCancelled
	case refusal.From(err) != nil:
		err = augment.RPCError(err)
	}
	r.replyBy((*wire.Writer).Send, wire.Reply(r.id, result, err))
}

// replyBy answers the client. Only the first call counts.
func (r *request) replyBy(send func(*wire.Writer, wire.Message), m wire.Message) {
	if r.replied.Swap(true) {
		return
	}
	r.mu.Lock()
	if r.incoming[r.id] == r {
		delete(r.incoming, r.id)
	}
	r.mu.Unlock()
	send(r.out, m)
	r.cancel()
	r.working.Done()
}

func invalidParams(format string, args ...any) error {
	return wire.Errorf(jsonrpc2.CodeInvalidParams, format, args...)
}
