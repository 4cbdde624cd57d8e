package servers

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"lspmux/internal/wire"
)

// Request is a message for a server and the terms on which it is sent.
type Request struct {
	Method string
	Params json.RawMessage
	// View is the text that the server must see. Without one it sees whatever it has.
	View *View
	// Fit, if set, is given the server's options for the method just before
	// sending. It may change Method and Params, or report that the server is not
	// to be asked. It must not block or call the instance.
	Fit func(r *Request, options gjson.Result) bool
	// CrossFile makes the request wait until the server has finished indexing.
	CrossFile bool
	// Impatient says that the asker has another source: it would rather have
	// an UnavailableError than an early answer, and does not wait for a server
	// that has made others time out.
	Impatient bool
	// Writes marks a request that edits or runs something. It is never sent twice
	// or early, and it may run on while the server reports progress.
	Writes bool
	// Timeout bounds the wait to be sent, and again the wait for the reply. Zero
	// means limits.request_timeout.
	Timeout time.Duration
	// OnEdit, if set, takes the workspace/applyEdit requests that the server
	// sends meanwhile in place of the editor, and returns the result for each.
	OnEdit func(params json.RawMessage) json.RawMessage
}

// Reply is a server's answer, or why there is none.
type Reply struct {
	From   *Instance
	Result json.RawMessage
	// Err is the server's own *jsonrpc2.Error, ErrUnsupported, ErrCancelled or an *UnavailableError.
	Err error
	// Early is set when the server answered while still indexing, so the result may be partial.
	Early bool
}

// ErrUnsupported means that the server does not have the feature.
var ErrUnsupported = errors.New("the server does not support this request")

// ErrCancelled means that the asker withdrew the request.
var ErrCancelled error = wire.Errorf(wire.CodeCancelled, "the request was cancelled")

// UnavailableError means that the server did not start, crashed, is not ready
// or did not answer in time.
type UnavailableError struct{ Cause error }

func (e *UnavailableError) Error() string { return e.Cause.Error() }

// job is a request, a notification or a hold on its way through an instance.
type job struct {
	Request
	done func(Reply) // nil for a notification
	hold bool        // sends nothing, and keeps the view loaded until cancelled
	// background work is dropped when its view is no longer its editor's latest.
	background bool

	id        string // while in flight
	finished  bool
	deadline  time.Time
	notBefore time.Time
	early     bool
	resent    bool
	reporting bool // progress under the asker's own token has begun and not ended
	retries   int
	sentAt    uint64          // the count of edits when it was sent
	settleFor json.RawMessage // the answer to give if a follow-up request finds nothing
}

// isCommand reports whether j is a user's command, during which the server may send edits.
func (j *job) isCommand() bool { return j.Writes && j.Method == methodExecute }

// Go queues a request behind all that came before. It calls done exactly once,
// possibly before it returns; done must not block.
func (i *Instance) Go(r Request, done func(Reply)) (cancel func()) {
	return i.submit(&job{Request: r, done: done})
}

// Call sends a request and waits for the reply.
func (i *Instance) Call(ctx context.Context, r Request) Reply {
	reply, _ := i.await(ctx, &job{Request: r})
	return reply
}

// Hold waits, on the terms of r, until the server could be asked. It then keeps
// r's view loaded against other clients' until release is called.
func (i *Instance) Hold(ctx context.Context, r Request) (release func(), err error) {
	reply, release := i.await(ctx, &job{Request: r, hold: true})
	return release, reply.Err
}

func (i *Instance) await(ctx context.Context, j *job) (Reply, func()) {
	replies := make(chan Reply, 1)
	j.done = func(r Reply) { replies <- r }
	cancel := i.submit(j)
	defer context.AfterFunc(ctx, cancel)()
	return <-replies, cancel
}

// Notify queues a notification, unless the server is not running or starting.
func (i *Instance) Notify(r Request) {
	i.mu.Lock()
	defer i.unlock()
	if i.state == StateRunning || i.state == stateStarting {
		i.queue = append(i.queue, &job{Request: r, deadline: time.Now().Add(i.timeout(r))})
		i.pump()
	}
}

func (i *Instance) submit(j *job) (cancel func()) {
	i.mu.Lock()
	defer i.unlock()
	if j.CrossFile && !j.background && i.farBehind() {
		i.halt()
	}
	i.used = time.Now()
	j.deadline = i.used.Add(i.timeout(j.Request))
	i.queue = append(i.queue, j)
	i.pump()
	return func() {
		i.mu.Lock()
		defer i.unlock()
		i.withdraw(j, ErrCancelled)
		i.pump()
	}
}

func (i *Instance) timeout(r Request) time.Duration {
	if r.Timeout > 0 {
		return r.Timeout
	}
	return i.spec.limits.RequestTimeout.Duration()
}
