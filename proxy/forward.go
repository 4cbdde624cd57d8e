package proxy

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/sourcegraph/jsonrpc2"

	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/router"
	"lspmux/servers"
)

// forward sends a request on by its policy. It has its place in each server's
// queue before the dispatcher takes the next message.
func (r *request) forward() {
	r.policy = router.PolicyOf(r.method)
	if r.policy.Audience != router.Origin {
		r.path = r.documentOf(r.params)
	}
	if err := r.checkDocument(); err != nil {
		r.fail(err)
		return
	}
	// Partial results would pass by merging and converting, and a server may always answer whole.
	if bytes.Contains(r.params, []byte(`"partialResultToken"`)) {
		r.params = object(r.params).without("partialResultToken").raw()
	}
	if r.method != "completionItem/resolve" { // completions keep their server's spelling
		r.params = r.spelling.toServer(r.params)
	}
	if r.policy.CrossFile || r.method == methodPull {
		r.ws.Flush()
	} else {
		r.ws.Catchup()
	}
	r.snap = r.session.Load().Snapshot() // a manifest may have moved the document
	r.beginAudit()
	switch {
	case r.method == methodPull:
		r.spawn(r.pullDiagnostics)
	case r.method == methodExecute:
		r.execute()
	case r.policy.Audience == router.Origin:
		r.askOrigin()
	case r.policy.Audience == router.Workspace:
		r.spawn(r.askWorkspace)
	case r.policy.Audience == router.All:
		r.askEach(r.audience(), r.terms, r.concludeWithOwn)
	case r.policy.Audience == router.First:
		r.askFirst(r.audience(), nil)
	default:
		r.askPrimary()
	}
}

const (
	methodPull    = "textDocument/diagnostic"
	methodExecute = "workspace/executeCommand"
)

// audience returns the document's servers. A helper such as a linter is waited
// for, and missed, only where its part is what the user came for.
func (r *request) audience() []*servers.Instance {
	instances := r.snap.Servers(r.path)
	if len(instances) < 2 || r.policy.Shape == router.Actions || r.method == "textDocument/formatting" || r.method == "textDocument/rangeFormatting" {
		return instances
	}
	return slices.DeleteFunc(slices.Clone(instances), func(i *servers.Instance) bool {
		_, running := i.Running()
		return !running && i.Spec().Helper()
	})
}

// checkDocument refuses a request about a document that is neither open nor on disk.
func (r *request) checkDocument() error {
	if r.snap.Documents()[r.path] != nil || !strings.HasPrefix(r.method, "textDocument/") || r.policy.Audience == router.Primary && r.method != methodPull {
		return nil
	}
	if r.path == "" {
		return invalidParams("%s needs textDocument.uri", r.method)
	}
	if _, err := r.snap.Read(r.path); err != nil {
		return invalidParams("%s is not open, and cannot be read (%v); send textDocument/didOpen first", wire.View(r.params).Get("textDocument.uri").Str, err)
	}
	return nil
}

// terms returns the request as one server is to get it. A document that the
// client has not opened is opened for it.
func (r *request) terms(instance *servers.Instance) servers.Request {
	terms := servers.Request{
		Method: r.method, Params: r.params, CrossFile: r.policy.CrossFile, Writes: r.policy.Writes, Fit: fitFor(r.method),
		Impatient: r.policy.CrossFile && r.hasFallback(),
	}
	if r.path != "" && r.snap.Documents()[r.path] == nil {
		terms.View = r.snap.View(instance, r.path)
	} else {
		terms.View = r.snap.View(instance)
	}
	if r.method == "textDocument/codeAction" {
		terms.Params = r.ownDiagnostics(instance)
	}
	return terms
}

// send queues the request for one server. then runs on that server's reader, and must not wait.
func (r *request) send(instance *servers.Instance, terms servers.Request, then func(servers.Reply)) {
	cancel := instance.Go(terms, func(reply servers.Reply) {
		defer func() { r.recovered(recover(), r) }()
		if !r.namesOtherFiles() || !workspace.MayCountBOM(reply) {
			then(reply)
			return
		}
		r.spawn(func() {
			again := terms
			again.Params = object(terms.Params).without("workDoneToken").raw() // its progress has ended
			then(r.snap.WithoutBOM(r.ctx, again, reply))
		})
	})
	r.mu.Lock()
	r.sent = append(r.sent, cancel)
	r.mu.Unlock()
	if r.ctx.Err() != nil && !r.replied.Load() {
		cancel()
	}
}

// namesOtherFiles reports whether the reply may give places in files that the server has read from the disk.
func (r *request) namesOtherFiles() bool {
	return r.policy.CrossFile || r.policy.Shape == router.Actions || r.policy.Shape == router.Action
}

func (r *request) askEach(instances []*servers.Instance, termsOf func(*servers.Instance) servers.Request, then func([]servers.Reply)) {
	if len(instances) == 0 {
		then(nil)
		return
	}
	replies := make([]servers.Reply, len(instances))
	var arrived atomic.Int32
	for n, instance := range instances {
		terms := termsOf(instance)
		if n > 0 && bytes.Contains(terms.Params, []byte(`"workDoneToken"`)) { // a token can carry one server's progress
			terms.Params = object(terms.Params).without("workDoneToken").raw()
		}
		r.send(instance, terms, func(reply servers.Reply) {
			if replies[n] = reply; int(arrived.Add(1)) == len(replies) {
				then(replies)
			}
		})
	}
}

// askFirst goes down the list until a server has the feature and is there to answer.
func (r *request) askFirst(instances []*servers.Instance, before []servers.Reply) {
	if len(instances) == 0 {
		r.conclude(before)
		return
	}
	r.send(instances[0], r.terms(instances[0]), func(reply servers.Reply) {
		if errors.Is(reply.Err, servers.ErrUnsupported) || unavailable(reply.Err) && !r.policy.Writes {
			r.askFirst(instances[1:], append(before, reply))
		} else {
			r.conclude(append(before, reply))
		}
	})
}

func (r *request) askPrimary() {
	instances := []*servers.Instance{r.snap.LastUsed()}
	if r.path != "" {
		instances = r.snap.Servers(r.path)
	}
	if len(instances) == 0 || instances[0] == nil {
		r.fail(wire.Errorf(jsonrpc2.CodeMethodNotFound, "lspmux does not know %s, and has no server to pass it to; open a document that has one", r.method))
		return
	}
	r.askFirst(instances[:1], nil)
}

func unavailable(err error) bool {
	_, is := errors.AsType[*servers.UnavailableError](err)
	return is
}

// conclude makes the one reply out of those of the servers, and of lspmux's own
// if no server that knows the language could answer.
func (r *request) conclude(replies []servers.Reply) {
	var answers []servers.Reply
	var failed servers.Reply
	served := false
	for _, reply := range replies {
		switch {
		case errors.Is(reply.Err, servers.ErrCancelled):
			r.fail(reply.Err)
			return
		case reply.Err == nil:
			answers = append(answers, reply)
			if reply.Early {
				r.tellOnce(messageWarning, reply.From.Spec().Name+" is still indexing, so its answers may be partial for now")
			}
		case errors.Is(reply.Err, servers.ErrUnsupported):
			served = served || r.triggered()
			continue
		case failed.Err == nil:
			failed = reply
		}
		served = served || !unavailable(reply.Err) && !reply.From.Spec().Helper()
	}
	answers = append(answers, r.own...)
	switch failure := failed.Err; {
	case (!served || r.partial) && r.hasFallback():
		r.spawn(func() { r.fallBack(answers, failed) })
	case r.method == "textDocument/prepareRename" && len(answers) == 0 && failure == nil:
		r.spawn(r.prepareRename)
	case r.method == "textDocument/rename" && len(answers) == 0 && failure == nil:
		r.fail(r.cannotRename())
	case failure != nil && (r.policy.Writes || !slices.ContainsFunc(answers, hasContent) && (replies[0].Err != nil || !unavailable(failure))):
		r.fail(failure)
	default:
		if failure != nil {
			r.tellOnce(messageWarning, r.method+" lacks the part of one server: "+failure.Error())
		}
		r.answerAudited(answers)
	}
}

func hasContent(reply servers.Reply) bool { return !wire.IsEmpty(reply.Result) }
