package proxy

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"lspmux/internal/refusal"
	"lspmux/internal/wire"
	"lspmux/servers"
)

// executeCommand is the one command that lspmux declares. Its argument names an
// instance and that instance's own command, or a whole code action.
const executeCommand = "lspmux.execute"

// originKey marks lspmux's wrapping, in an item's data and in a command's argument.
const originKey = "lspmuxOrigin"

// tag records in an item's data which instance it came from.
func tag(item object, from *servers.Instance) object {
	if from == nil {
		return item
	}
	wrapped := object("{}").with(originKey, from.ID())
	if data := item.get("data"); data.Exists() {
		wrapped = wrapped.withRaw("data", data.Raw)
	}
	return item.withRaw("data", string(wrapped))
}

// untag returns an item as its server gave it, and that server if it is known.
func (c *conn) untag(item object) (object, *servers.Instance) {
	item = eachCommand(item, unwrapCommand)
	id, data := item.get("data."+originKey), item.get("data.data")
	switch {
	case !id.Exists():
		return item, nil
	case data.Exists():
		item = item.withRaw("data", data.Raw)
	default:
		item = item.without("data")
	}
	return item, c.ws.Pool().ByID(int(id.Int()))
}

// eachCommand maps the commands of a completion, action, lens or inlay hint, or the item if it is one.
func eachCommand(item object, f func(command object) object) object {
	if !strings.Contains(string(item), `"command"`) {
		return item
	}
	if item.get("command").Type == gjson.String {
		return f(item)
	}
	return item.change("command", f).changeEach("label", func(part object) object { return part.change("command", f) })
}

// wrapCommands makes an item's server commands lead back to their server.
// Commands that the server does not execute are meant for the client, and stay.
func wrapCommands(item object, from *servers.Instance) object {
	return eachCommand(item, func(command object) object {
		if from == nil || !from.Commands()[command.get("command").Str] {
			return command
		}
		return wrapAs(command, command.without("title").with(originKey, from.ID()))
	})
}

func wrapAs(command, argument object) object {
	return command.with("command", executeCommand).withRaw("arguments", "["+string(argument)+"]")
}

func unwrapCommand(command object) object {
	inner := command.get("arguments.0")
	if command.get("command").Str != executeCommand || !inner.Get("command").Exists() {
		return command
	}
	command = command.withRaw("command", inner.Get("command").Raw).without("arguments")
	if arguments := inner.Get("arguments"); arguments.Exists() {
		command = command.withRaw("arguments", arguments.Raw)
	}
	return command
}

// askOrigin sends a resolve or hierarchy request to the server that gave its item.
func (r *request) askOrigin() {
	var origin *servers.Instance
	asGiven := r.params
	untag := func(item object) object {
		item, origin = r.untag(item)
		return item
	}
	if !strings.HasSuffix(r.method, "/resolve") {
		r.params = object(r.params).change("item", untag).raw()
		if r.path = servers.PathOf(object(r.params).get("item.uri").Str); r.path == "" {
			r.fail(invalidParams("%s needs an item from the request that prepares it", r.method))
		} else if origin != nil {
			r.askFirst([]*servers.Instance{origin}, nil)
		} else {
			r.conclude(nil)
		}
		return
	}
	if !wire.View(r.params).IsObject() {
		r.fail(invalidParams("%s needs the item to resolve as its params", r.method))
		return
	}
	if at := object(r.params).get("data." + lensKey); at.Exists() {
		r.spawn(func() { r.resolveOwnLens(at) })
		return
	}
	r.params = untag(object(r.params)).raw()
	if origin == nil && r.method == "completionItem/resolve" {
		origin = r.lastCompletion.Load()
	}
	if origin == nil {
		r.reply(r.spelling.toClient(asGiven), nil)
		return
	}
	r.send(origin, r.terms(origin), func(reply servers.Reply) {
		if errors.Is(reply.Err, servers.ErrUnsupported) || reply.Err == nil && !hasContent(reply) {
			r.reply(r.spelling.toClient(asGiven), nil)
		} else {
			r.conclude([]servers.Reply{reply})
		}
	})
}

// execute runs a command on the instance that offered it.
func (r *request) execute() {
	params := object(r.params)
	name, argument := params.get("command").Str, object(params.get("arguments.0").Raw)
	if slices.Contains(ownCommands, name) {
		r.spawn(func() { r.runOwnCommand(strings.TrimPrefix(name, ownPrefix), argument) })
		return
	}
	var origin *servers.Instance
	if name == executeCommand {
		origin, r.params = r.ws.Pool().ByID(int(argument.get(originKey).Int())), unwrapCommand(params).raw()
	} else {
		origin = r.executor(name, params)
	}
	switch action := argument.get("action"); {
	case r.opts.ReadOnly:
		r.fail(refusal.New(refusal.ReadOnly, "a command may write files, and lspmux was started with --read-only"))
	case origin == nil:
		r.fail(invalidParams("no running server has the command %q; ask again for the action that offers it", name))
	case name == executeCommand && action.Exists():
		r.spawn(func() { r.reply(r.perform(object(action.Raw), origin)) })
	default:
		r.askFirst([]*servers.Instance{origin}, nil)
	}
}

// executor finds the server for a command that the client knows by name: the
// one that serves a document among its arguments, else the one used last.
func (r *request) executor(name string, params object) *servers.Instance {
	var candidates []*servers.Instance
	for _, argument := range params.get("arguments").Array() {
		for _, uri := range []gjson.Result{argument, argument.Get("uri"), argument.Get("URI"), argument.Get("textDocument.uri")} {
			if strings.HasPrefix(uri.Str, "file:") {
				candidates = append(candidates, r.snap.Servers(servers.PathOf(uri.Str))...)
			}
		}
	}
	candidates = slices.Concat(candidates, []*servers.Instance{r.snap.LastUsed()}, r.snap.Joined())
	for _, instance := range candidates {
		if instance != nil && instance.Commands()[name] {
			return instance
		}
	}
	return nil
}

// perform carries out a code action for a client that can only run commands.
func (r *request) perform(action object, origin *servers.Instance) (json.RawMessage, error) {
	action = r.resolved(action, origin)
	if edit := action.get("edit"); edit.IsObject() {
		if !r.can.applyEdit {
			return nil, errors.New("this action is an edit, and the client declares neither code action literals nor workspace.applyEdit")
		}
		converted, err := r.convertEdit(r.snap, object(edit.Raw))
		if err == nil {
			err = r.applyEdit(r.ctx, action.get("title").Str, converted)
		}
		if err != nil {
			return nil, err
		}
	}
	if command := action.get("command"); command.IsObject() {
		view := r.session.Load().Snapshot().View(origin)
		reply := origin.Call(r.ctx, servers.Request{Method: methodExecute, Params: object(command.Raw).without("title").raw(), View: view, Writes: true})
		return reply.Result, reply.Err
	}
	return nil, nil
}

// resolved returns an action with its edit, if its server leaves that for later.
func (r *request) resolved(action object, origin *servers.Instance) object {
	if action.get("edit").IsObject() || !action.get("data").Exists() {
		return action
	}
	reply := r.snap.Call(r.ctx, origin, servers.Request{Method: "codeAction/resolve", Params: action.raw(), View: r.terms(origin).View})
	if reply.Err != nil || !hasContent(reply) {
		return action
	}
	return object(reply.Result)
}
