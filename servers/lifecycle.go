package servers

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"lspmux/internal/config"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

const (
	// maxCrashes in a row make an instance fail until it is restarted by request.
	maxCrashes = 6
	// maxSilences is how many request timeouts a process may stay silent through.
	maxSilences = 4
	// A process that ran for stableAfter starts a new count of crashes.
	stableAfter = time.Minute
	// slowStartFactor stretches the start timeout for servers known to need it.
	slowStartFactor = 12
	// stopPatience is how long a server has for each of shutdown and exit.
	stopPatience = time.Second

	initializeID = `"initialize"`
	shutdownID   = `"shutdown"`
)

// start begins an attempt to run a process, after a delay.
func (i *Instance) start(delay time.Duration) {
	ctx, abort := context.WithCancel(context.Background())
	i.state, i.abort = stateStarting, abort
	if delay > 0 {
		i.state = stateRestarting
	}
	chain := i.chain
	i.alive.Go(func() {
		defer abort()
		select {
		case <-time.After(delay):
		case <-ctx.Done():
		}
		if i.pool.admit(ctx, i, chain[0].limits.Servers) {
			defer i.pool.release(i)
			i.serve(ctx, chain)
		}
	})
}

// serve runs the first server of the chain that starts, until it ends.
func (i *Instance) serve(ctx context.Context, chain []*Spec) {
	var failures []string
	for _, spec := range chain {
		i.pool.prepare(spec.Root)
		p, err := i.launch(ctx, spec, failures)
		if err == nil {
			<-p.exited
			i.ended(ctx, p.failure(), true)
			return
		}
		if ctx.Err() != nil {
			return
		}
		failure := fmt.Sprintf("%s (%s) did not start: %v", spec.Name, spec.Command[0], err)
		if spec.entry.Install != "" {
			failure += ". To install it: " + spec.entry.Install
		}
		failures = append(failures, failure)
	}
	i.ended(ctx, errors.New(strings.Join(failures, "; ")), false)
}

// launch starts one server and takes it through initialize.
func (i *Instance) launch(ctx context.Context, spec *Spec, failures []string) (*process, error) {
	log := i.log.With("server", spec.Name, "root", spec.Root)
	p, err := spawn(spec, log)
	if err != nil {
		return nil, err
	}
	log.Info("started", "command", spec.Command, "pid", p.cmd.Process.Pid)
	i.mu.Lock()
	if ctx.Err() == nil {
		i.reset()
		i.spec, i.state = spec, stateStarting
		i.run = run{proc: p, since: time.Now(), folders: spec.folders, inFlight: map[string]*job{}, forwarded: map[string]func(){}}
	}
	i.unlock()
	replies := make(chan wire.Message, 1)
	p.listen(spec, log, func(m wire.Message) {
		if m.IsReply() && (m.ID == initializeID || m.ID == shutdownID) && len(replies) == 0 {
			replies <- m
		} else {
			i.receive(p, m)
		}
	})
	p.out.Send(wire.Message{ID: initializeID, Method: "initialize", Params: initializeParams(spec)})

	limit := spec.limits.StartTimeout.Duration()
	if spec.entry.SlowStart {
		limit *= slowStartFactor
	}
	select {
	case m := <-replies:
		if err = m.Err(); err == nil {
			i.initialized(ctx, m.Result, failures)
			context.AfterFunc(ctx, func() { shutDown(p, replies) })
			return p, nil
		}
	case <-time.After(limit):
		err = fmt.Errorf("it did not answer initialize within %s (limits.start_timeout)", limit)
	case <-p.exited:
	case <-ctx.Done():
	}
	p.kill(err)
	<-p.exited
	return nil, p.failure()
}

func initializeParams(spec *Spec) json.RawMessage {
	type clientInfo struct {
		Name string `json:"name"`
	}
	return wire.JSON(struct {
		ProcessID    int             `json:"processId"`
		ClientInfo   clientInfo      `json:"clientInfo"`
		RootPath     string          `json:"rootPath"`
		RootURI      string          `json:"rootUri"`
		Folders      []folder        `json:"workspaceFolders"`
		Options      config.Table    `json:"initializationOptions"`
		Capabilities json.RawMessage `json:"capabilities"`
	}{
		os.Getpid(), clientInfo{"lspmux"}, spec.Root, text.URIOf(spec.Root), foldersOf(spec.Root, spec.folders, nil),
		spec.entry.InitializationOptions, clientCapabilities,
	})
}

func (i *Instance) initialized(ctx context.Context, result json.RawMessage, failures []string) {
	i.mu.Lock()
	defer i.unlock()
	if ctx.Err() != nil {
		return
	}
	if len(failures) > 0 {
		i.lastError = errors.New(strings.Join(failures, "; "))
		i.tell(messageWarning, fmt.Sprintf("%v. Using %s instead.", i.lastError, i.spec.Name))
	}
	i.state, i.since, i.used = StateRunning, time.Now(), time.Now()
	i.abilities.declare(wire.View(result).Get("capabilities"))
	i.expectReadiness()
	i.notify("initialized", json.RawMessage("{}"))
	i.sendSettings()
	i.sendFolders()
	i.catchUp()
	i.clearReports()
	for _, r := range i.residents {
		i.owe(r)
	}
	i.pump()
}

// shutDown asks a process to end, and kills it if it does not.
func shutDown(p *process, replies <-chan wire.Message) {
	wait := func() {
		select {
		case <-replies:
		case <-p.exited:
		case <-time.After(stopPatience):
		}
	}
	p.out.Send(wire.Message{ID: shutdownID, Method: "shutdown"})
	wait()
	p.out.Send(wire.Message{Method: "exit"})
	p.out.Flush(stopPatience)
	_ = p.stdin.Close()
	wait()
	p.kill(nil)
}

// silence counts the timeouts, one after another, since a process last sent anything.
type silence struct {
	timeouts int
	last     time.Time
}

// countSilence ends a process that has hung. One that is merely slow still answers
// a cancelled request or reports progress, and a pipe takes long to fill.
func (i *Instance) countSilence(j *job, now time.Time) {
	limit := i.spec.limits.RequestTimeout.Duration()
	if i.inFlight[j.id] != j || i.timeout(j.Request) < limit || now.Sub(i.silence.last) < limit || len(i.forwarded) > 0 {
		return
	}
	if i.silence = (silence{i.silence.timeouts + 1, now}); i.silence.timeouts >= maxSilences {
		i.proc.kill(fmt.Errorf("it said nothing while %d requests in a row timed out (limits.request_timeout)", maxSilences))
	}
}

// ended handles a crash, or the failure of every server of the chain to start.
func (i *Instance) ended(ctx context.Context, cause error, ran bool) {
	i.mu.Lock()
	defer i.unlock()
	if ctx.Err() != nil {
		return
	}
	if ran {
		cause = fmt.Errorf("%s crashed: %w", i.spec.Name, cause)
		if time.Since(i.since) > stableAfter {
			i.crashes = 0
		}
	}
	i.lastError = cause
	i.crashes++
	i.recall(i.crashes == 1, &UnavailableError{cause})
	i.reset()
	i.clearReports()
	switch {
	case i.crashes == 1 && !ran:
		i.state = StateFailed
		i.tell(messageError, cause.Error())
	case i.crashes >= maxCrashes:
		i.state = StateFailed
		i.tell(messageError, fmt.Sprintf("%v. It failed %d times in a row; $/codeintel/restart tries again.", cause, i.crashes))
	case i.crashes == 1:
		i.log.Warn("restarting", "cause", cause)
		i.restarts++
		i.start(0)
	default:
		if i.crashes == 2 {
			i.tell(messageWarning, fmt.Sprintf("%v. It will be restarted.", cause))
		}
		i.restarts++
		i.start(time.Second << (i.crashes - 2))
	}
	i.pump()
}

// reset forgets the process, and ends what it had begun with the editors.
func (i *Instance) reset() {
	i.endProgress()
	for _, cancel := range i.forwarded {
		i.later(cancel)
	}
	i.run = run{}
}

// stop ends the process and waits until it is gone. With onlyIdle it leaves a
// busy one alone, and reports false.
func (i *Instance) stop(onlyIdle bool) bool {
	i.mu.Lock()
	if onlyIdle && !i.idle() {
		i.unlock()
		return false
	}
	p := i.halt()
	i.pump()
	i.unlock()
	if p != nil {
		<-p.exited
	}
	return true
}

func (i *Instance) halt() *process {
	p := i.proc
	if i.abort != nil {
		i.abort()
	}
	i.recall(true, &UnavailableError{fmt.Errorf("%s was stopped", i.spec.Name)})
	i.reset()
	i.state, i.crashes = StateStopped, 0
	return p
}

func (i *Instance) close() {
	i.mu.Lock()
	i.closed, i.residents = true, nil
	i.halt()
	i.pump()
	i.unlock()
	i.alive.Wait()
}

// Restart ends the process, if there is one, forgets earlier failures, and waits
// until a new one is initialised.
func (i *Instance) Restart(ctx context.Context) error {
	i.stop(false)
	i.mu.Lock()
	i.lastError = nil
	i.restarts++
	i.unlock()
	release, err := i.Hold(ctx, Request{})
	release()
	return err
}

// Forgive lets an instance that has failed be tried again.
func (i *Instance) Forgive() {
	i.mu.Lock()
	defer i.unlock()
	if i.state == StateFailed || i.state == stateRestarting {
		i.halt()
		if len(i.residents) > 0 {
			i.start(0)
		}
	}
}
