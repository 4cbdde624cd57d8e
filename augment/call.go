package augment

// Every front end runs an operation through Call, which does what all of them need:
//
//  1. It decodes and checks the parameters, and refuses a write under --read-only.
//  2. It runs the operation on one state of the disk, and again if files changed meanwhile.
//  3. It ends the operation at its timeout or at a cancel, also where that does not end of itself.
//  4. It refuses an answer that is too large, and takes secrets out of the answer or the refusal.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"lspmux/internal/config"
	"lspmux/internal/parallel"
	"lspmux/internal/refusal"
	"lspmux/workspace"
)

// Call runs the operation on a JSON object of parameters, which may be empty. The
// answer marshals as the LSP result, and Text prints it. A panic ends this call only.
func (op *Operation) Call(ctx context.Context, snap *workspace.Snapshot, raw json.RawMessage) (answer Answer, err error) {
	defer op.recoverInto(&err, snap)
	req, err := op.decode(raw)
	if err != nil {
		return nil, err
	}
	if snap.Options().ReadOnly && op.wouldWrite(req) {
		return nil, refusal.New(refusal.ReadOnly,
			"%s would write files, and lspmux runs with --read-only; start it without that flag", op.Name)
	}
	if req.wait.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, req.hardLimit(snap))
		defer cancel()
	}

	answer, err = op.runOrAbandon(ctx, snap, req)
	switch {
	case errors.Is(ctx.Err(), context.Canceled) && !op.Writes:
		// What was cut short is of no use to a client that cancelled, but it must hear of a write.
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded) && refusal.From(err) == nil:
		return nil, refusal.New(refusal.Incomplete, "%s ran out of time; raise timeout or narrow the scope", op.Name)
	case err != nil:
		return nil, err
	}
	answer.finish()
	return answer, nil
}

// recoverInto must be deferred. It turns a panic into an error.
func (op *Operation) recoverInto(err *error, snap *workspace.Snapshot) {
	if fault := recover(); fault != nil {
		snap.Log().Error("operation panicked", "operation", op.Name, "panic", fault, "stack", parallel.StackOf(fault))
		*err = fmt.Errorf("%s failed on a defect in lspmux (%v); %s", op.Name, fault, refusal.HowToReport)
	}
}

// hardLimit returns when the context of a request with a timeout ends. An operation that applies the timeout itself
// gets some more time, in which to answer with what it has.
func (req *request) hardLimit(snap *workspace.Snapshot) time.Duration {
	timeout := req.wait.TimeLimit(snap)
	if req.isOwnWait {
		return timeout + timeout/4 + 2*time.Second
	}
	return timeout
}

// How long an operation is waited for once its context has ended.
const (
	waitAfterCancel   = 500 * time.Millisecond
	waitAfterDeadline = 2 * time.Second
)

// runOrAbandon runs the operation, and returns soon after ctx ends even if the operation does not. That happens where it
// waits for what all clients share, such as the watcher. One that may write is always waited for.
func (op *Operation) runOrAbandon(ctx context.Context, snap *workspace.Snapshot, req *request) (Answer, error) {
	if op.wouldWrite(req) || snap.IsRefreshed() { // a part of another request ends with that one
		return op.runWithoutSecrets(ctx, snap, req)
	}
	var answer Answer
	var err error
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		defer op.recoverInto(&err, snap)
		answer, err = op.runWithoutSecrets(ctx, snap, req)
	}()
	select {
	case <-ended:
		return answer, err
	case <-ctx.Done():
	}
	wait := waitAfterDeadline
	if errors.Is(ctx.Err(), context.Canceled) {
		wait = waitAfterCancel
	}
	select {
	case <-ended:
		return answer, err
	case <-time.After(wait):
		return nil, ctx.Err()
	}
}

func (op *Operation) wouldWrite(req *request) bool {
	params, canPreview := req.params.(interface{ WillWrite() bool })
	return op.Writes && (!canPreview || params.WillWrite())
}

// runWithoutSecrets runs the operation, and withholds secrets from its answer or refusal.
// The steps of a batch share the batch's Secrets, so a file that one of them names is named for all.
func (op *Operation) runWithoutSecrets(ctx context.Context, snap *workspace.Snapshot, req *request) (Answer, error) {
	isStepOfBatch := ctx.Value(secretsKey{}) != nil
	secrets := SecretsOf(ctx, snap)
	secrets.readRequest(op, gjson.ParseBytes(req.raw))
	answer, err := op.runOnStableDisk(context.WithValue(ctx, secretsKey{}, secrets), snap, req)
	if err == nil && !op.Writes {
		err = checkSize(snap, answer)
	}
	if err != nil {
		return nil, secrets.withholdFromError(err)
	}
	secrets.Withhold(answer)
	if !isStepOfBatch {
		secrets.AddNote(answer.Summary())
	}
	return answer, nil
}

// mostAttempts bounds how often an operation is run while the disk keeps changing under it.
const mostAttempts = 3

// runOnStableDisk runs the operation on one state of the disk. If files change meanwhile it runs it again,
// for as long as the timeout leaves room. An answer that may still mix two states is incomplete.
func (op *Operation) runOnStableDisk(ctx context.Context, snap *workspace.Snapshot, req *request) (Answer, error) {
	if snap.IsRefreshed() { // it is a part of another request
		return op.run(ctx, snap, req.params)
	}
	timeout := req.wait.TimeLimit(snap)
	deadline := time.Now().Add(timeout)
	for attempt := 1; ; attempt++ {
		snap = snap.Refreshed()
		answer, err := op.run(ctx, snap, req.params)
		changeOnDisk := snap.Moved(ctx)
		timeLeft := time.Until(deadline)
		canRetry := attempt < mostAttempts && ctx.Err() == nil && timeLeft > timeout/2
		if changeOnDisk != nil && canRetry {
			req.wait.Timeout = config.Seconds(timeLeft.Seconds()) // all attempts share one timeout
			continue
		}
		if err != nil {
			return nil, err
		}
		if changeOnDisk != nil {
			answer.Summary().Incomplete("%v", changeOnDisk)
		}
		answer.Summary().AddTroubles(snap)
		return answer, nil
	}
}
