package servers

// A job is in one of three places:
//
//   - The queue keeps the order of arrival. A job stays there while no process runs, or while the server is busy with
//     another version of a file. Those behind it wait too, so that a client's requests do not overtake each other.
//     Only an urgent one passes the jobs of other clients (typing.go).
//   - A parked job waits for readiness or for the time of a retry. It holds up nothing, and returns to the queue's front.
//   - A job in flight has been sent, just after its overlay was loaded.
//
// A job leaves by finish, which calls its callback once. A reply, a cancellation, its deadline or the end of the
// process may lead there.

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"time"

	"go.lsp.dev/protocol"

	"lspmux/internal/lsp"
	"lspmux/internal/wire"
)

const (
	// pollInterval is how often a condition that sends no signal is looked at, such as readiness.
	pollInterval = 20 * time.Millisecond
	// deadlineInterval is how often the jobs' deadlines are looked at.
	deadlineInterval = 100 * time.Millisecond
	// preemptAfter is how long background work may keep another client's request waiting.
	preemptAfter = 300 * time.Millisecond
)

// advance moves every job as far as it can go now. It is called after anything that could let one move.
func (i *Instance) advance() {
	now := time.Now()
	switch i.state {
	case StateRunning:
		i.unpark(now)
		i.dispatch(now)
		i.loadEditors(now)
		i.unloadVisitor(now)
	case StateStopped:
		if i.closed {
			i.failWaiting(errors.New("lspmux is shutting down"))
		} else if len(i.queue)+len(i.parked) > 0 {
			i.start(0)
		}
	case stateRestarting, StateFailed:
		i.failWaiting(i.lastError)
	}
	switch {
	case len(i.parked) > 0:
		i.wakeBy(now.Add(pollInterval))
	case i.hasJobs():
		i.wakeBy(now.Add(deadlineInterval))
	}
}

// wakeBy makes sure that the jobs are looked at no later than at.
// One coarse timer serves all jobs, as a timer for each would cost more than forwarding it.
func (i *Instance) wakeBy(at time.Time) {
	wakesInTime := !i.timerAt.IsZero() && !at.Before(i.timerAt)
	if wakesInTime {
		return
	}
	i.timerAt = at
	if i.timer == nil {
		i.timer = time.AfterFunc(time.Until(at), i.wake)
	} else {
		i.timer.Reset(time.Until(at))
	}
}

// wake is run by the instance's timer. It ends the jobs whose time is up, and moves the others on.
func (i *Instance) wake() {
	i.mu.Lock()
	defer i.unlock()
	i.timerAt = time.Time{}
	now := time.Now()
	for _, j := range i.allJobs() {
		if i.isOverdue(j, now) {
			i.timeOut(j, now)
		}
	}
	i.advance()
}

func (i *Instance) hasJobs() bool { return len(i.queue)+len(i.parked)+len(i.inFlight) > 0 }

func (i *Instance) allJobs() []*job {
	return slices.AppendSeq(slices.Concat(i.queue, i.parked), maps.Values(i.inFlight))
}

func (i *Instance) isInFlight(j *job) bool { return i.inFlight[j.id] == j }

func (j *job) needsReadiness() bool { return j.CrossFile && !j.early }

// unpark moves the parked jobs whose time has come to the front of the queue.
func (i *Instance) unpark(now time.Time) {
	if len(i.parked) == 0 {
		return
	}
	ready := i.isReady(now)
	var due []*job
	i.parked = slices.DeleteFunc(i.parked, func(j *job) bool {
		isDue := (ready || !j.needsReadiness()) && !now.Before(j.notBefore)
		if isDue {
			due = append(due, j)
		}
		return isDue
	})
	i.queue = append(due, i.queue...)
}

// dispatch sends the queue in order, up to the first job that must wait. Only the jobs of an owner that has reserved
// the server may pass that one: it waits for that owner, who needs them in order to finish.
func (i *Instance) dispatch(now time.Time) {
	i.makeWayForTyping(now)
	waiting := i.queue[:0]
	for _, j := range i.queue {
		isBehindOthers := len(waiting) > 0 && !i.isReservedFor(j.Overlay) && !i.passesOthers(j, waiting)
		if isBehindOthers || i.mustWait(j, now) {
			waiting = append(waiting, j)
		} else {
			i.send(j, now)
		}
	}
	clear(i.queue[len(waiting):])
	i.queue = waiting
}

// isReservedFor reports whether the overlay's owner has a hold or a writing request in flight.
func (i *Instance) isReservedFor(overlay *Overlay) bool {
	if overlay == nil {
		return false
	}
	for _, j := range i.inFlight {
		if (j.isHold || j.Writes) && j.isOf(overlay.Owner) {
			return true
		}
	}
	return false
}

// mustWait reports whether j must wait for another owner's job in flight.
// On the way it cancels the background work that j has waited for long enough.
func (i *Instance) mustWait(j *job, now time.Time) bool {
	if j.Overlay == nil {
		return false
	}
	for _, other := range i.inFlight {
		if other.Overlay == nil || other.isOf(j.Overlay.Owner) {
			continue
		}
		// An edit does not say which command it belongs to, so only one owner's commands run at a time.
		if j.isCommand() && other.isCommand() {
			return true
		}
		if other.background && !j.background && i.waited(j, now) > preemptAfter {
			i.abandon(other, ErrCancelled)
		}
	}
	return i.isBusyWithOtherText(j.Overlay)
}

func (i *Instance) waited(j *job, now time.Time) time.Duration {
	return i.timeoutOf(j.Request) - j.deadline.Sub(now)
}

// isBusyWithOtherText reports whether another owner has a job in flight that needs other text than the overlay's.
func (i *Instance) isBusyWithOtherText(overlay *Overlay) bool {
	for _, j := range i.inFlight {
		if j.Overlay != nil && j.Overlay.Owner != overlay.Owner && !showSameText(j.Overlay, overlay) {
			return true
		}
	}
	return false
}

// send loads a job's overlay and sends its message. It may instead park the job, or finish it.
func (i *Instance) send(j *job, now time.Time) {
	if j.background && !i.isLatest(j.Overlay) {
		i.finish(j, Reply{Err: ErrCancelled})
		return
	}
	options, supported := i.capabilities.options(j.Method)
	supported = supported && i.isSelectedFor(j)
	if supported && j.Fit != nil {
		supported = j.Fit(&j.Request, options)
	}
	if !supported {
		i.finish(j, Reply{Err: ErrUnsupported, Result: j.fallback})
		return
	}
	if i.isBusyWithNewerText(j.Overlay) {
		j.notBefore = now.Add(modifiedRetryDelay)
		i.parked = append(i.parked, j)
		return
	}
	// Some servers only begin to index once a document is open, so the overlay is loaded before the wait for
	// readiness. But while the server checks files for an earlier request, this overlay could close them,
	// and the two requests would take turns for ever.
	if !j.needsReadiness() || !i.readiness.awaitsFiles() || i.isReady(now) {
		i.loadFor(j, now)
	}
	switch {
	case j.needsReadiness() && !i.isReady(now):
		i.parkUntilReady(j)
	case j.done == nil:
		i.sendNotification(j)
	default:
		i.sendRequest(j, now)
	}
}

// loadFor gives the server all the text that it must have for a job.
func (i *Instance) loadFor(j *job, now time.Time) {
	i.load(j.Overlay, now)
	if j.CrossFile {
		i.openUnnoticed(now)
	}
	for _, path := range j.Resend {
		i.resend(path)
	}
	j.Resend = nil
}

// parkUntilReady parks a job. Once one wait for readiness has timed out, later jobs do not wait again:
// they fail or go early, as they would at their deadline.
func (i *Instance) parkUntilReady(j *job) {
	if i.readiness.timedOut && j.Impatient {
		i.finish(j, Reply{Err: i.notReadyError()})
		return
	}
	j.early = i.readiness.timedOut && !j.Writes
	i.parked = append(i.parked, j)
}

func (i *Instance) sendNotification(j *job) {
	if j.Method == protocol.MethodTextDocumentDidSave {
		i.noteSaveSent(PathOf(documentURIOf(j.Params)))
	}
	i.notifyServer(j.Method, j.Params)
}

// sendRequest sends a job to the server, from when on its time for a reply counts. A hold sends nothing: it is answered
// at once, and stays in flight to keep its text loaded.
func (i *Instance) sendRequest(j *job, now time.Time) {
	i.lastID++
	j.id = strconv.Itoa(i.lastID)
	j.editsAtSend = i.documents.edits
	j.deadline = now.Add(i.timeoutOf(j.Request))
	i.inFlight[j.id] = j
	if j.isHold {
		i.finish(j, Reply{})
		return
	}
	m := wire.Message{ID: j.id, Method: j.Method, Params: j.Params}
	if i.searchesByTSServer(j) {
		m.Method = protocol.MethodWorkspaceExecuteCommand
		m.Params = tsserverSymbolSearch(j.Params)
	}
	if j.HasClientVersions {
		m.Params = i.withServerVersions(m.Params, j.Overlay)
	}
	m.Params = i.virtual.toServer(m.Params)
	j.lines = i.lines.convertRequest(&m)
	i.proc.out.Send(m)
}

// handleReply takes a server's reply. One to a job that has been withdrawn is dropped.
func (i *Instance) handleReply(m wire.Message) {
	j := i.inFlight[m.ID]
	if j == nil || j.isHold {
		return
	}
	delete(i.inFlight, m.ID)
	j.id = ""
	i.lastUsed = time.Now()
	reply := Reply{Result: m.Result, Err: m.Err()}
	if reply.Err == nil && i.searchesByTSServer(j) {
		reply.Result, reply.Err = tsserverSymbols(reply.Result)
	}
	reply.Result = j.lines.convertResult(j.Method, reply.Result)
	if i.prepareRetry(j, reply) {
		i.parked = append(i.parked, j)
	} else {
		i.finish(j, reply)
	}
}

// finish has a job's callback called with the reply, unless that has been done.
func (i *Instance) finish(j *job, reply Reply) {
	if j.finished || j.done == nil {
		return
	}
	j.finished = true
	if j.Urgent {
		i.typing.answeredAt = time.Now()
	}
	if j.fallback != nil && !errors.Is(reply.Err, ErrCancelled) {
		if reply.Err != nil || wire.IsEmpty(reply.Result) {
			reply = Reply{Result: j.fallback}
		}
	}
	if j.progressOpen {
		i.endProgressOf(j)
	}
	reply.From = i
	reply.Early = reply.Early || j.early
	reply.Trouble = cmp.Or(reply.Trouble, i.trouble())
	mend := i.mendingOf(j.Method, reply.Result)
	if mend == nil {
		i.afterUnlock(func() { j.done(reply) })
		return
	}
	go func() {
		reply.Result = mend(reply.Result)
		j.done(reply)
	}()
}

// mendingOf returns what must be done to a result before it is handed on, or nil. That may wait for the disk or the server.
func (i *Instance) mendingOf(method string, result json.RawMessage) func(json.RawMessage) json.RawMessage {
	switch {
	case i.spec.entry.Virtual.isNamedIn(result):
		return i.withVirtualFiles
	case method == protocol.MethodWorkspaceWillRenameFiles && !wire.IsEmpty(result):
		return withPathsKeptRelative
	}
	return nil
}

// withdraw ends a job wherever it is.
func (i *Instance) withdraw(j *job, err error) {
	isThatJob := func(other *job) bool { return other == j }
	i.queue = slices.DeleteFunc(i.queue, isThatJob)
	i.parked = slices.DeleteFunc(i.parked, isThatJob)
	i.abandon(j, err)
}

// abandon ends a job that is neither queued nor parked.
func (i *Instance) abandon(j *job, err error) {
	if j.cancelInTwin != nil {
		i.afterUnlock(j.cancelInTwin)
	}
	i.takeBack(j)
	i.finish(j, Reply{Err: err})
}

// takeBack has the server cancel a job, if it has that.
func (i *Instance) takeBack(j *job) {
	if !i.isInFlight(j) {
		return
	}
	delete(i.inFlight, j.id)
	if !j.isHold {
		i.notifyServer(protocol.MethodCancelRequest, lsp.Encode(cancelParams{ID: []byte(j.id)}))
	}
	j.id = ""
}

// failWaiting ends every job that has not been sent.
func (i *Instance) failWaiting(cause error) {
	for _, j := range slices.Concat(i.queue, i.parked) {
		i.finish(j, Reply{Err: &UnavailableError{cause}})
	}
	i.queue = nil
	i.parked = nil
}

// recallInFlight takes back the jobs that the process will never answer, and ends them with err.
// With resend, a read goes to the next process instead, but only once: it may be what made this one crash.
func (i *Instance) recallInFlight(resend bool, err error) {
	byDeadline := func(a, b *job) int { return a.deadline.Compare(b.deadline) }
	var again []*job
	for _, j := range slices.SortedFunc(maps.Values(i.inFlight), byDeadline) {
		j.id = ""
		if !resend || j.noResend || j.Writes || j.finished {
			i.finish(j, Reply{Err: err})
			continue
		}
		j.noResend = true
		j.deadline = time.Now().Add(i.timeoutOf(j.Request))
		again = append(again, j)
	}
	i.queue = append(again, i.queue...)
	i.inFlight = nil
}

// isOverdue reports whether a job's time is up. A writing one may run on while something happens.
func (i *Instance) isOverdue(j *job, now time.Time) bool {
	if j.finished || now.Before(j.deadline) {
		return false
	}
	if !j.Writes {
		return true
	}
	// A user who is being asked something may take their time, unless other clients wait for the server.
	waitsForUser := len(i.askedOfEditors) > 0 && len(i.queue) == 0
	showsProgress := now.Sub(i.progress.lastAt) < i.timeoutOf(j.Request)
	return !waitsForUser && !showsProgress
}

// timeOut ends an overdue job. One that only waited for readiness is sent early instead, if it allows that.
func (i *Instance) timeOut(j *job, now time.Time) {
	limit := i.timeoutOf(j.Request)
	if i.state != StateRunning {
		i.withdraw(j, unavailablef("%s has not started after %s (limits.request_timeout); "+
			"ask again later, or raise that and limits.start_timeout", i.spec.Name, limit))
		return
	}
	waitedForReadiness := j.needsReadiness() && slices.Contains(i.parked, j) && !i.isReady(now)
	if !waitedForReadiness {
		i.countSilence(j, now)
		i.withdraw(j, unavailablef("%s did not answer %s within %s (limits.request_timeout)",
			i.spec.Name, j.Method, limit))
		return
	}
	i.readiness.timedOut = true
	if j.Impatient || j.Writes {
		i.withdraw(j, i.notReadyError())
		return
	}
	j.early = true
	j.deadline = now.Add(limit)
}

func (i *Instance) notReadyError() error {
	if trouble := i.trouble(); trouble != "" {
		return &UnavailableError{errors.New(trouble)}
	}
	return unavailablef("%s is still indexing %s; ask again later", i.spec.Name, i.spec.Root)
}
