package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"lspmux/internal/host"
	"lspmux/internal/refusal"
	"lspmux/internal/wire"
)

type progress struct {
	Title       string
	Done, Total int
}

// callResult carries a refusal whole, which a JSON-RPC error would not.
type callResult struct {
	host.Output
	Failure string         `json:"failure,omitempty"`
	Refusal *refusal.Error `json:"refusal,omitempty"`
	Usage   bool           `json:"usage,omitempty"`
}

// Perform runs a call in the daemon, which is started if need be.
func (a Address) Perform(ctx context.Context, call host.Call) (host.Output, error) {
	l, err := a.connect(ctx, call.Caller)
	if err != nil {
		return host.Output{}, err
	}
	defer l.Close()
	var result callResult
	err = l.ask(ctx, methodCall, call, &result, func(params json.RawMessage) {
		var p progress
		if json.Unmarshal(params, &p) == nil && call.Progress != nil {
			call.Progress(p.Title, p.Done, p.Total)
		}
	})
	switch {
	case result.Refusal != nil:
		result.Refusal.Message, result.Refusal.Usage = result.Failure, result.Usage
		err = result.Refusal
	case result.Failure != "":
		err = errors.New(result.Failure)
	}
	return result.Output, err
}

func (s *server) serveCall(ctx context.Context, l *link, m wire.Message) error {
	var call host.Call
	if err := json.Unmarshal(m.Params, &call); err != nil {
		return err
	}
	s.count(1)
	defer s.count(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		_, _ = l.in.Read() // a caller cancels by leaving
		cancel()
	}()
	var mu sync.Mutex
	var reported time.Time
	call.Progress = func(title string, done, total int) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(reported) > 50*time.Millisecond {
			reported = time.Now()
			l.out.Send(wire.Message{Method: methodProgress, Params: wire.JSON(progress{title, done, total})})
		}
	}
	output, err := s.host.Perform(ctx, call)
	result := callResult{Output: output, Refusal: refusal.From(err)}
	if err != nil {
		result.Failure, result.Usage = err.Error(), result.Refusal != nil && result.Refusal.Usage
		if ctx.Err() != nil {
			result.Failure = fmt.Sprintf("the daemon was stopped during the request (%v); run it again", err)
		}
	}
	l.out.Send(wire.Reply(m.ID, wire.JSON(result), nil))
	return nil
}
