package servers

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"lspmux/internal/wire"
)

// pump moves every job as far as it can go now. It is called after anything
// that could let one move.
func (i *Instance) pump() {
	now := time.Now()
	switch i.state {
	case StateRunning:
		i.unpark(now)
		i.dispatch(now)
		i.restore(now)
	case StateStopped:
		if i.closed {
			i.failWaiting(errors.New("lspmux is shutting down"))
		} else if len(i.queue)+len(i.parked) > 0 {
			i.start(0)
		}
	case stateRestarting, StateFailed:
		i.failWaiting(i.lastError)
	case stateStarting, stateIndexing:
	}
	switch {
	case len(i.parked) > 0:
		i.wakeBy(now.Add(20 * time.Millisecond))
	case len(i.queue)+len(i.inFlight) > 0:
		i.wakeBy(now.Add(100 * time.Millisecond))
	}
}

// wakeBy makes sure that deadlines are looked at no later than at. One coarse
// timer serves all jobs, as a timer for each would cost more than forwarding it.
func (i *Instance) wakeBy(at time.Time) {
	if !i.timerAt.IsZero() && !at.Before(i.timerAt) {
		return
	}
	i.timerAt = at
	if i.timer != nil {
		i.timer.Reset(time.Until(at))
		return
	}
	i.timer = time.AfterFunc(time.Until(at), func() {
		i.mu.Lock()
		defer i.unlock()
		i.timerAt = time.Time{}
		i.expire(time.Now())
		i.pump()
	})
}

func (i *Instance) unpark(now time.Time) {
	if len(i.parked) == 0 {
		return
	}
	ready := i.isReady(now)
	var due []*job
	i.parked = slices.DeleteFunc(i.parked, func(j *job) bool {
		goes := (ready || j.early || !j.CrossFile) && !now.Before(j.notBefore)
		if goes {
			due = append(due, j)
		}
		return goes
	})
	i.queue = append(due, i.queue...)
}

// dispatch sends the queue in order. A job whose view differs from that of
// another client's request in flight waits, and so do the jobs behind it, but
// for those that the holder of the server needs in order to finish.
func (i *Instance) dispatch(now time.Time) {
	waiting := i.queue[:0]
	for _, j := range i.queue {
		if len(waiting) > 0 && !i.holds(j.View) || i.blocks(j, now) {
			waiting = append(waiting, j)
		} else {
			i.send(j, now)
		}
	}
	clear(i.queue[len(waiting):])
	i.queue = waiting
}

func (i *Instance) holds(v *View) bool {
	for _, j := range i.inFlight {
		if (j.hold || j.Writes) && v != nil && j.View != nil && j.View.Owner == v.Owner {
			return true
		}
	}
	return false
}

// yieldAfter is how long work that no one has asked for may keep a request waiting.
const yieldAfter = 300 * time.Millisecond

// blocks reports whether j must wait for what is in flight. An edit does not say
// which command it belongs to, so only one owner's commands run at a time.
func (i *Instance) blocks(j *job, now time.Time) bool {
	if j.View == nil {
		return false
	}
	for _, other := range i.inFlight {
		switch {
		case other.View == nil || other.View.Owner == j.View.Owner:
		case j.isCommand() && other.isCommand():
			return true
		case other.background && !j.background && i.timeout(j.Request)-j.deadline.Sub(now) > yieldAfter:
			i.abandon(other, ErrCancelled)
		}
	}
	return i.conflicts(j.View)
}

func (i *Instance) conflicts(v *View) bool {
	for _, j := range i.inFlight {
		if v != nil && j.View != nil && j.View.Owner != v.Owner && !agree(j.View, v) {
			return true
		}
	}
	return false
}

func (i *Instance) send(j *job, now time.Time) {
	if j.background && !i.isLatest(j.View) {
		i.finish(j, Reply{Err: ErrCancelled})
		return
	}
	options, supported := i.abilities.options(j.Method)
	if !supported || j.Fit != nil && !j.Fit(&j.Request, options) {
		i.finish(j, Reply{Err: ErrUnsupported, Result: j.settleFor})
		return
	}
	if i.wouldUndercut(j.View) {
		j.notBefore = now.Add(modifiedRetryDelay)
		i.parked = append(i.parked, j)
		return
	}
	waits := j.CrossFile && !j.early
	// Some servers only begin to index once a document is open, so the view is loaded before the wait. But while the
	// server checks files for an earlier request, this view could undo that, and the two would take turns for ever.
	if !waits || len(i.loading) == 0 && !i.parsing.due() || i.isReady(now) {
		if i.load(j.View, now); j.CrossFile {
			i.showUnnoticed(now)
		}
	}
	if waits && !i.isReady(now) {
		if j.Impatient && i.overdue {
			i.finish(j, Reply{Err: i.notReady()})
		} else {
			j.early = i.overdue && !j.Writes
			i.parked = append(i.parked, j)
		}
		return
	}
	if j.done == nil {
		i.notify(j.Method, j.Params)
		return
	}
	i.nextID++
	j.id, j.sentAt, j.deadline = strconv.Itoa(i.nextID), i.edits, now.Add(i.timeout(j.Request))
	i.inFlight[j.id] = j
	if j.hold {
		i.finish(j, Reply{})
	} else {
		m := wire.Message{ID: j.id, Method: j.Method, Params: j.Params}
		if i.searchesByTSServer(j) {
			m.Method, m.Params = methodExecute, symbolSearch(j.Params)
		}
		i.proc.out.Send(m)
	}
}

// answered takes a server's reply.
func (i *Instance) answered(m wire.Message) {
	j := i.inFlight[m.ID]
	if j == nil || j.hold {
		return
	}
	delete(i.inFlight, m.ID)
	j.id, i.used = "", time.Now()
	reply := Reply{Result: m.Result, Err: m.Err()}
	if i.searchesByTSServer(j) {
		reply.Result = symbolsFound(reply.Result)
	}
	if i.askAgain(j, &reply) {
		i.parked = append(i.parked, j)
	} else {
		i.finish(j, reply)
	}
}

func (i *Instance) finish(j *job, reply Reply) {
	if j.finished || j.done == nil {
		return
	}
	j.finished = true
	if j.settleFor != nil && !errors.Is(reply.Err, ErrCancelled) && (reply.Err != nil || wire.IsEmpty(reply.Result)) {
		reply = Reply{Result: j.settleFor}
	}
	if j.reporting {
		i.later(func() {
			j.View.Owner.Client.Notify(i, "$/progress", progressEnd(wire.View(j.Params).Get("workDoneToken").Raw))
		})
	}
	reply.From, reply.Early = i, j.early
	i.later(func() { j.done(reply) })
}

// withdraw ends a job wherever it is. A late reply to it is dropped.
func (i *Instance) withdraw(j *job, err error) {
	same := func(other *job) bool { return other == j }
	i.queue, i.parked = slices.DeleteFunc(i.queue, same), slices.DeleteFunc(i.parked, same)
	i.abandon(j, err)
}

func (i *Instance) abandon(j *job, err error) {
	if i.inFlight[j.id] == j {
		delete(i.inFlight, j.id)
		if !j.hold {
			i.notify("$/cancelRequest", json.RawMessage(`{"id":`+j.id+`}`))
		}
	}
	i.finish(j, Reply{Err: err})
}

func (i *Instance) failWaiting(cause error) {
	for _, j := range slices.Concat(i.queue, i.parked) {
		i.finish(j, Reply{Err: &UnavailableError{cause}})
	}
	i.queue, i.parked = nil, nil
}

// recall takes back what the process will never answer. With resend, a read
// that has not been sent twice goes to the next process.
func (i *Instance) recall(resend bool, err error) {
	var again []*job
	for _, j := range slices.SortedFunc(maps.Values(i.inFlight), func(a, b *job) int { return a.deadline.Compare(b.deadline) }) {
		if j.id = ""; resend && !j.resent && !j.Writes && !j.finished {
			j.resent, j.deadline = true, time.Now().Add(i.timeout(j.Request))
			again = append(again, j)
		} else {
			i.finish(j, Reply{Err: err})
		}
	}
	i.queue, i.inFlight = append(again, i.queue...), nil
}

func (i *Instance) jobs() []*job {
	return slices.AppendSeq(slices.Concat(i.queue, i.parked), maps.Values(i.inFlight))
}

func (i *Instance) expire(now time.Time) {
	for _, j := range i.jobs() {
		limit := i.timeout(j.Request)
		// A user who is being asked something may take their time, unless other clients wait for the server.
		asking := len(i.forwarded) > 0 && len(i.queue) == 0
		if now.Before(j.deadline) || j.finished || j.Writes && (asking || now.Sub(i.progressAt) < limit) {
			continue
		}
		name, parked := i.spec.Name, slices.Contains(i.parked, j)
		switch {
		case i.state != StateRunning:
			i.withdraw(j, &UnavailableError{fmt.Errorf("%s has not started after %s (limits.request_timeout); ask again later, or raise that and limits.start_timeout", name, limit)})
		case parked && j.CrossFile && !j.early && !i.isReady(now):
			if i.overdue = true; j.Impatient || j.Writes {
				i.withdraw(j, i.notReady())
			} else {
				j.early, j.deadline = true, now.Add(limit)
			}
		default:
			i.countSilence(j, now)
			i.withdraw(j, &UnavailableError{fmt.Errorf("%s did not answer %s within %s (limits.request_timeout)", name, j.Method, limit)})
		}
	}
}

func (i *Instance) notReady() error {
	return &UnavailableError{fmt.Errorf("%s is still indexing %s; ask again later", i.spec.Name, i.spec.Root)}
}
