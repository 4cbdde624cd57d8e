package daemon

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/sourcegraph/jsonrpc2"

	"lspmux/internal/host"
	"lspmux/internal/wire"
	"lspmux/proxy"
)

// Editor is how an editor's lspmux was started.
type Editor struct {
	host.Caller
	// RootIsFixed says that the user named the root, so the editor's own does not count.
	RootIsFixed bool `json:"rootIsFixed,omitempty"`
}

// ProxyOptions returns the options under which the editor is served.
func (e Editor) ProxyOptions(version string) (proxy.Options, error) {
	log, err := e.Logger()
	opts := proxy.Options{
		DefaultRoot: e.Root, ConfigFile: e.ConfigFile, Env: e.Env, Trust: e.Trust, NoServers: e.NoServers, ReadOnly: e.ReadOnly,
		Version: version, Log: log,
	}
	if e.RootIsFixed {
		opts.Root = e.Root
	}
	return opts, err
}

type server struct {
	host    host.Host
	version string
	started time.Time
	stop    context.CancelFunc
	gone    chan struct{} // closed when the servers have ended
	serving sync.WaitGroup

	mu      sync.Mutex
	clients int
	idle    *time.Timer
}

// Serve is the daemon. It returns once it has had no client for idle, is told
// to stop or ctx ends, and at once if another has the address. build, if not
// empty, is the build that the starting client is waiting for: the program on
// disk may have been replaced since that client started.
func (a Address) Serve(ctx context.Context, build string, idle time.Duration, version string) error {
	if build != "" {
		a.build = build
	}
	if err := a.prepare(); err != nil {
		return err
	}
	lock := flock.New(a.lock())
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer func() { _ = lock.Unlock() }()
	_ = os.Remove(a.socket()) // with the lock held, one that is there is stale
	listener, err := net.Listen("unix", a.socket())
	if err != nil {
		return err
	}
	if err := os.Chmod(a.socket(), 0o600); err != nil {
		return err
	}
	s := &server{host: host.Host{Keep: idle}, version: version, started: time.Now(), gone: make(chan struct{})}
	ctx, s.stop = context.WithCancel(ctx)
	defer s.stop()
	s.idle = time.AfterFunc(max(idle, startPatience/5), s.stop) // its starter must have time to connect
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	var links sync.WaitGroup
	for ctx.Err() == nil {
		conn, err := listener.Accept()
		if err != nil {
			time.Sleep(10 * time.Millisecond) // out of descriptors, or closed
			continue
		}
		s.serving.Add(1)
		links.Go(func() { s.serve(ctx, newLink(conn)) })
	}
	s.serving.Wait()
	s.host.Close()
	close(s.gone)
	links.Wait()
	return nil
}

// count notes that a client has come or gone.
func (s *server) count(change int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.clients += change; s.clients == 0 {
		s.idle.Reset(s.host.Keep)
	} else {
		s.idle.Stop()
	}
}

func (s *server) serve(ctx context.Context, l *link) {
	done := sync.OnceFunc(s.serving.Done)
	defer done()
	defer l.Close()
	defer l.out.Flush(startPatience)
	_ = l.SetReadDeadline(time.Now().Add(startPatience))
	interrupted := context.AfterFunc(ctx, func() { _ = l.SetReadDeadline(time.Now()) })
	m, err := l.in.Read()
	if !interrupted() || err != nil {
		return
	}
	_ = l.SetReadDeadline(time.Time{})
	switch m.Method {
	case methodEditor:
		err = s.serveEditor(ctx, l, m)
	case methodCall:
		err = s.serveCall(ctx, l, m)
	case methodStatus, methodStop:
		status := s.status()
		if m.Method == methodStop {
			s.stop()
			done()
			<-s.gone
		}
		l.out.Send(wire.Reply(m.ID, wire.JSON(status), nil))
	default:
		err = wire.Errorf(jsonrpc2.CodeMethodNotFound, "this socket is lspmux's own; editors connect with lspmux --stdio --shared")
	}
	if err != nil {
		l.out.Send(wire.Reply(m.ID, nil, err))
	}
}

func (s *server) serveEditor(ctx context.Context, l *link, m wire.Message) error {
	var editor Editor
	if err := json.Unmarshal(m.Params, &editor); err != nil {
		return err
	}
	opts, err := editor.ProxyOptions(s.version)
	if err != nil {
		return err
	}
	s.count(1)
	defer s.count(-1)
	opts.Open = s.host.Open
	l.out.Send(wire.Reply(m.ID, nil, nil))
	l.out.Flush(startPatience)
	// Cutting the link first makes the editor send its open requests to the next daemon.
	defer context.AfterFunc(ctx, func() { _ = l.Close() })()
	_ = proxy.Serve(context.WithoutCancel(ctx), l.Conn, l.Conn, opts) // the editor's own process knows how it ended
	return nil
}
