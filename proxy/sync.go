package proxy

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"lspmux/internal/text"
	"lspmux/internal/wire"
	"lspmux/internal/workspace"
	"lspmux/router"
	"lspmux/servers"
)

func (c *conn) notified(m wire.Message) {
	params := wire.View(m.Params)
	session := c.session.Load()
	var err error
	switch m.Method {
	case "initialized":
		c.buildIndex(session)
	case "$/cancelRequest":
		c.cancelRequest(params.Get("id").Raw)
	case "textDocument/didOpen":
		err = c.didOpen(params.Get("textDocument"))
	case "textDocument/didChange":
		c.endLingeringAudits()
		err = c.didChange(params)
	case "textDocument/didClose":
		c.didClose(params.Get("textDocument.uri").Str)
	case "workspace/didChangeConfiguration":
		settings := json.RawMessage(params.Get("settings").Raw)
		c.settings.Store(&settings)
		for _, instance := range session.Snapshot().Joined() {
			instance.Configure(editor{c}, settings)
		}
	case "workspace/didChangeWorkspaceFolders":
		c.spelling.changeFolders(stringsOf(params.Get("event.added.#.uri")), stringsOf(params.Get("event.removed.#.uri")))
		session.SetFolders(c.folders())
	case "workspace/didChangeWatchedFiles":
		c.filesChanged(params.Get("changes").Array())
	case "window/workDoneProgress/cancel":
		c.cancelProgress(m)
	case "$/setTrace":
		c.setTrace(params.Get("value").Str)
		c.relay(m)
	default:
		// Some servers would carry out a request that came without an id, and so behind lspmux's back.
		if isRequest(m.Method) {
			err = errors.New("it is a request, and needs an id")
		} else {
			c.relay(m)
		}
	}
	if err != nil {
		c.tellOnce(messageError, fmt.Sprintf("%s was ignored: %v", m.Method, err))
	}
}

func isRequest(method string) bool {
	return router.PolicyOf(method).Audience != router.Primary || isOperation(method) || method == "initialize" || method == "shutdown"
}

// isNotification reports whether a method is one of the notifications that lspmux acts on itself.
func isNotification(method string) bool {
	return strings.HasPrefix(method, "textDocument/did") || strings.HasPrefix(method, "workspace/did") || method == "initialized" || method == "$/cancelRequest"
}

func (c *conn) didOpen(item gjson.Result) error {
	uri, content := strings.Clone(item.Get("uri").Str), item.Get("text")
	if uri == "" || content.Type != gjson.String {
		return errors.New("it needs textDocument.uri and textDocument.text")
	}
	doc := &workspace.Document{Path: c.spelling.opened(uri), URI: uri, Version: int(item.Get("version").Int()), Text: []byte(content.Str)}
	snap := c.session.Load().Snapshot()
	doc.Language = snap.Languages().DetectOpen(item.Get("languageId").Str, snap.Rel(doc.Path), doc.Text)
	c.ws.Catchup()
	c.put(doc)
	return nil
}

func (c *conn) didChange(params gjson.Result) error {
	uri := params.Get("textDocument.uri").Str
	before := c.buffers[uri]
	if before == nil {
		before = c.session.Load().Snapshot().Documents()[c.spelling.lookUp(uri).path]
	}
	if before == nil {
		return fmt.Errorf("%q is not open; send textDocument/didOpen first", uri)
	}
	doc := *before
	doc.Version = int(params.Get("textDocument.version").Int())
	var err error
	if doc.Text, err = wire.ApplyChanges(doc.Text, params); err != nil {
		return fmt.Errorf("%v; close %s and open it again", err, uri)
	}
	c.put(&doc)
	return nil
}

func (c *conn) didClose(uri string) {
	closed, other := c.spelling.closed(uri)
	if doc := c.buffers[closed.client]; doc != nil && !doc.Saved() {
		c.endLingeringAudits()
	}
	delete(c.buffers, closed.client)
	if other != "" {
		c.put(c.buffers[other])
		return
	}
	c.post(nil, servers.Report{Path: closed.path})
	c.session.Load().Drop(closed.path)
}

func (c *conn) put(doc *workspace.Document) {
	c.buffers[doc.URI] = doc
	c.spelling.prefer(doc.Path, doc.URI)
	c.session.Load().Put(doc)
	c.checkSyntaxSoon()
}

func (c *conn) filesChanged(changes []gjson.Result) {
	var events []servers.FileEvent
	for _, change := range changes {
		path, isFile := text.PathOf(change.Get("uri").Str)
		if kind := servers.FileChange(change.Get("type").Int()); isFile && kind >= servers.FileCreated && kind <= servers.FileDeleted {
			events = append(events, servers.FileEvent{Path: text.RealPath(path), Change: kind})
		}
	}
	c.ws.Changed(events)
}

func (c *conn) cancelProgress(m wire.Message) {
	token := wire.View(m.Params).Get("token").Str
	if !strings.HasPrefix(token, servers.TokenPrefix) {
		c.relay(m)
		return
	}
	for _, instance := range c.ws.Pool().All() {
		instance.CancelProgress(token)
	}
}

// relay passes a notification on to the servers of its document, or to all of
// the client's if it names none. Of one that LSP does not define, only the
// document's primary server hears.
func (c *conn) relay(m wire.Message) {
	snap := c.session.Load().Snapshot()
	terms := servers.Request{Method: m.Method, Params: c.spelling.toServer(m.Params)}
	instances, path := snap.Joined(), c.documentOf(m.Params)
	if path != "" {
		instances = snap.Servers(path)
	}
	switch m.Method {
	case "textDocument/willSave":
	case "textDocument/didSave":
		c.ws.Flush()
		terms.Fit = func(r *servers.Request, options gjson.Result) bool {
			if doc := snap.Documents()[path]; doc != nil && options.Get("includeText").Bool() {
				r.Params = object(r.Params).with("text", string(doc.Text)).raw()
			}
			return true
		}
	case "workspace/didCreateFiles", "workspace/didRenameFiles", "workspace/didDeleteFiles":
		c.ws.Flush()
		terms.Fit = fitFiles
	default:
		if path != "" {
			instances = instances[:min(len(instances), 1)]
		}
	}
	for _, instance := range instances {
		terms.View = snap.View(instance)
		instance.Notify(terms)
	}
}

// documentOf returns the path of the document that params are about, or "".
func (c *conn) documentOf(params []byte) string {
	view := wire.View(params)
	for _, key := range [...]string{"textDocument.uri", "uri", "0.textDocument.uri", "0.uri"} {
		if uri := view.Get(key).Str; uri != "" {
			return c.spelling.lookUp(uri).path
		}
	}
	return ""
}
