package servers

// Some places are in no file: a class in a Java archive, a module that Deno has downloaded. The server names them by a
// URI of its own scheme, which only its own editor extension can open. lspmux asks for the text, writes it to a
// read-only file in its cache, and gives that file in the URI's place. A question about the file goes back under the URI.

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"github.com/zeebo/xxh3"

	"lspmux/internal/platform"
	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// virtualRule says how a server gives the text of such a place.
type virtualRule struct {
	Scheme string
	// Method is the request, and Member where the URI goes in its params.
	Method, Member string
	// Extension, if set, replaces that of the URI.
	Extension string
}

// virtualFiles are the files that stand for an instance's URIs.
type virtualFiles struct {
	uris  map[string]string // by path
	paths map[string]string // by URI
}

func (r *virtualRule) start() string { return `"` + r.Scheme + ":" }

func (r *virtualRule) isNamedIn(result json.RawMessage) bool {
	return r.Scheme != "" && bytes.Contains(result, []byte(`ri":`+r.start()))
}

// withVirtualFiles returns a result with files in place of the server's own URIs. One whose text cannot be had stays.
// It waits for the server, so the lock is not held.
func (i *Instance) withVirtualFiles(result json.RawMessage) json.RawMessage {
	rule := &i.spec.entry.Virtual
	var converted []byte
	rest := string(result)
	for {
		before, _, found := strings.Cut(rest, `ri":`+rule.start()) // as of "uri" and "targetUri"
		if !found {
			return slices.Concat(converted, []byte(rest))
		}
		start := len(before) + len(`ri":`)
		literal := gjson.Parse(rest[start:])
		converted = append(converted, rest[:start]...)
		if file, err := i.fileFor(rule, literal.Str); err == nil {
			converted = append(converted, wire.JSON(text.URIOf(file))...)
		} else {
			i.log.Warn("no text for a place", "uri", literal.Str, "cause", err)
			converted = append(converted, literal.Raw...)
		}
		rest = rest[start+len(literal.Raw):]
	}
}

// fileFor returns the file that stands for a URI, which it writes the first time. It takes the lock.
func (i *Instance) fileFor(rule *virtualRule, uri string) (string, error) {
	i.mu.Lock()
	file, folder := i.virtual.paths[uri], filepath.Join(i.spec.dataDir(), "libraries")
	i.unlock()
	if file != "" && text.Exists(file) {
		return file, nil
	}
	params, _ := sjson.SetBytes([]byte("{}"), rule.Member, uri) // it is an object
	reply := i.Call(context.Background(), Request{Method: rule.Method, Params: params})
	content := wire.Inspect(reply.Result)
	if reply.Err != nil || content.Type != gjson.String {
		return "", cmp.Or(reply.Err, errors.New("the server has none"))
	}
	folder = filepath.Join(folder, fmt.Sprintf("%016x", xxh3.HashString(uri)))
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return "", err
	}
	file = filepath.Join(text.RealPath(folder), rule.fileName(uri))
	if err := platform.ReplaceFile(file, []byte(content.Str), 0o400); err != nil {
		return "", err
	}
	i.mu.Lock()
	defer i.unlock()
	put(&i.virtual.paths, uri, file)
	put(&i.virtual.uris, file, uri)
	return file, nil
}

// fileName returns the last part of a URI's path, which holds no separator.
func (r *virtualRule) fileName(uri string) string {
	name := "unnamed"
	if parsed, err := url.Parse(uri); err == nil && filepath.IsLocal(path.Base(parsed.Path)) {
		name = path.Base(parsed.Path)
	}
	if r.Extension == "" {
		return name
	}
	return text.Stem(name) + r.Extension
}

// toServer returns params with the server's own URIs in place of the files that stand for them.
func (v *virtualFiles) toServer(params json.RawMessage) json.RawMessage {
	if len(v.uris) == 0 {
		return params
	}
	for _, member := range []string{"textDocument.uri", "item.uri"} {
		if uri := v.uris[PathOf(wire.Inspect(params).Get(member).Str)]; uri != "" {
			params, _ = sjson.SetBytes(params, member, uri) // it is there
		}
	}
	return params
}

// isVirtual reports whether a file stands for one of the server's URIs. It takes the lock.
func (i *Instance) isVirtual(path string) bool {
	i.mu.Lock()
	defer i.unlock()
	return i.virtual.uris[path] != ""
}
