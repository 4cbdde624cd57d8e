package workspace

import (
	"bytes"
	"context"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"lspmux/internal/text"
	"lspmux/servers"
)

// Call sends a request to one instance, and returns a reply whose columns count no byte order mark.
func (s *Snapshot) Call(ctx context.Context, instance *servers.Instance, r servers.Request) servers.Reply {
	return s.WithoutBOM(ctx, r, instance.Call(ctx, r))
}

// MayCountBOM reports, without reading a file, whether WithoutBOM could change a reply.
func MayCountBOM(reply servers.Reply) bool {
	return reply.Err == nil && (bytes.Contains(reply.Result, []byte(`"line":0`)) || bytes.Contains(reply.Result, []byte(`"line": 0`)))
}

// WithoutBOM returns the reply to r with columns that count no byte order mark. Some servers
// count one in a file that they read themselves, so a reply that names such a file is asked
// for again with the file open.
func (s *Snapshot) WithoutBOM(ctx context.Context, r servers.Request, reply servers.Reply) servers.Reply {
	if r.View == nil || r.Method == "workspace/executeCommand" || !MayCountBOM(reply) {
		return reply
	}
	view := &servers.View{Owner: r.View.Owner, Docs: map[string]*Document{}}
	for uri := range urisIn(gjson.ParseBytes(reply.Result), map[string]bool{}) {
		path := servers.PathOf(uri)
		if r.View.Docs[path] != nil || string(FileHead(path, len(text.BOM))) != text.BOM {
			continue
		}
		if content, err := s.Read(path); err == nil {
			view.Docs[path] = &Document{Path: path, Language: s.Language(path, content), Text: content, Borrowed: true}
		}
	}
	if len(view.Docs) == 0 {
		return reply
	}
	maps.Copy(view.Docs, r.View.Docs)
	r.View = view
	return reply.From.Call(ctx, r)
}

// urisIn adds to uris the file URIs among a value's keys and strings.
func urisIn(value gjson.Result, uris map[string]bool) map[string]bool {
	if strings.HasPrefix(value.Str, "file:") {
		uris[value.Str] = true
	} else if value.Type == gjson.JSON {
		for key, inner := range value.ForEach {
			urisIn(inner, urisIn(key, uris))
		}
	}
	return uris
}
