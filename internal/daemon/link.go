package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"lspmux/internal/host"
	"lspmux/internal/wire"
)

// A link starts with one request, in LSP's framing. Status and stop keep their
// form in every release, as they are sent to other builds too.
const (
	methodEditor   = "lspmux/editor" // once answered, the link carries LSP
	methodCall     = "lspmux/call"
	methodProgress = "lspmux/progress"
	methodStatus   = "lspmux/status"
	methodStop     = "lspmux/stop"
)

const (
	// startPatience bounds the wait for a daemon to listen, and for its first answer to an editor.
	startPatience = 10 * time.Second
	// linkBytes bounds one message on a link; the client's own limits apply before.
	linkBytes = 1 << 30
)

type link struct {
	net.Conn
	in     *wire.Reader
	out    *wire.Writer
	closed chan struct{} // once an attachment has read all that came
}

func newLink(conn net.Conn) *link {
	if socket, ok := conn.(*net.UnixConn); ok {
		_ = socket.SetWriteBuffer(4 << 20) // a hint that lets a large reply pass in fewer turns
	}
	return &link{
		Conn: conn, in: wire.NewReader(conn, linkBytes, 8<<10), closed: make(chan struct{}),
		out: wire.NewWriter(conn, linkBytes, 0, func(error) { _ = conn.Close() }),
	}
}

// errGone means that the daemon closed the link without an answer.
var errGone = errors.New("the daemon ended before it answered; run the request again")

// ask sends the link's request and reads its answer into result.
func (l *link) ask(ctx context.Context, method string, params, result any, notified func(json.RawMessage)) error {
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	l.out.Send(wire.Message{ID: "0", Method: method, Params: wire.JSON(params)})
	for {
		m, err := l.in.Read()
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			return errGone
		case !m.IsReply():
			notified(m.Params)
		case m.Err() != nil:
			return errors.New(wire.View(m.Error).Get("message").Str)
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
}

func dial(socket string) (*link, error) {
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, err
	}
	return newLink(conn), nil
}

// Running reports whether this build's daemon is listening.
func (a Address) Running() bool {
	if a.checkPrivate() != nil {
		return false
	}
	l, err := dial(a.socket())
	if err == nil {
		_ = l.Close()
	}
	return err == nil
}

// connect returns a link to the daemon, and starts one if none is listening. Of
// several that start at once, the lock lets one stay.
func (a Address) connect(ctx context.Context, caller host.Caller) (*link, error) {
	if err := a.prepare(); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	var ended <-chan error
	for {
		l, err := dial(a.socket())
		if err == nil {
			return l, nil
		}
		if ended == nil {
			if ended, err = a.spawn(caller); err != nil {
				return nil, fmt.Errorf("cannot start the daemon: %w", err)
			}
		}
		select {
		case err = <-ended:
			if ended = nil; err != nil {
				return nil, fmt.Errorf("the daemon did not start (%v); see %s", err, a.log())
			}
			time.Sleep(50 * time.Millisecond) // another holds the lock, and is about to listen or to end
		case <-time.After(5 * time.Millisecond):
		case <-ctx.Done():
			return nil, fmt.Errorf("no daemon answered at %s: %w; see %s, or go without --shared", a.socket(), ctx.Err(), a.log())
		}
	}
}

func (a Address) spawn(caller host.Caller) (ended <-chan error, err error) {
	log, err := os.OpenFile(a.log(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	loaded, _ := caller.Settings() // the caller is told of faults when it is served
	cmd := exec.Command(a.program, "daemon", "run", "--build", a.build, "--idle", fmt.Sprint(float64(loaded.Config.Daemon.IdleTimeout)))
	cmd.Dir, cmd.Env, cmd.Stderr = string(filepath.Separator), a.env, log
	detach(cmd)
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	result := make(chan error, 1)
	go func() { result <- cmd.Wait() }()
	return result, nil
}
