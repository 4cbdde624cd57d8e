package mcp

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// lines stands between the client and the SDK, for three rules of the protocol
// that the SDK leaves out: a malformed message gets an error and does not end the
// session, a cancelled request gets no reply, and a batch may hold notifications.
type lines struct {
	in     *bufio.Scanner
	unread bytes.Buffer // accepted, and not yet taken by the SDK

	writing sync.Mutex
	out     io.Writer
	// cancelled has a bool for each request in flight, by its key.
	cancelled sync.Map
	// batchless is set once a version without batches is agreed.
	batchless atomic.Bool
}

func transport(in io.ReadCloser, out io.WriteCloser) sdk.Transport {
	l := &lines{in: bufio.NewScanner(in), out: out}
	l.in.Buffer(nil, sdk.DefaultMaxLineLength)
	return &sdk.IOTransport{
		Reader: struct {
			io.Reader
			io.Closer
		}{l, in},
		Writer: struct {
			io.Writer
			io.Closer
		}{l, out},
	}
}

func (l *lines) Read(p []byte) (int, error) {
	for l.unread.Len() == 0 {
		switch scanned := l.in.Scan(); {
		case errors.Is(l.in.Err(), bufio.ErrTooLong):
			return 0, fmt.Errorf("a message is longer than %d bytes", sdk.DefaultMaxLineLength)
		case !scanned:
			return 0, cmp.Or(l.in.Err(), io.EOF)
		}
		if err := l.accept(bytes.TrimSpace(l.in.Bytes())); err != nil {
			return 0, err
		}
	}
	return l.unread.Read(p)
}

func (l *lines) accept(line []byte) error {
	switch {
	case len(line) == 0:
		return nil
	case bytes.HasPrefix(line, []byte("Content-Length:")):
		return errors.New("the client speaks LSP; lspmux mcp is for agents, and editors use lspmux --stdio")
	case !json.Valid(line):
		return l.reject(gjson.Result{}, jsonrpc.CodeParseError, "a line must hold one whole JSON message, and this is none: "+text.Clip(string(line), 80))
	}
	whole := wire.View(line)
	messages, isBatch := []gjson.Result{whole}, whole.IsArray() && len(whole.Array()) > 0
	if isBatch && l.batchless.Load() {
		return l.reject(gjson.Result{}, jsonrpc.CodeInvalidRequest, "the protocol has no batches since "+firstBatchless+"; send one message on each line")
	}
	if isBatch {
		messages = whole.Array()
	}
	var batch []string
	for _, message := range messages {
		id, method := message.Get("id"), message.Get("method")
		if _, err := jsonrpc.DecodeMessage([]byte(message.Raw)); err != nil {
			if err := l.reject(id, jsonrpc.CodeInvalidRequest, "this is no JSON-RPC 2.0 message: "+err.Error()); err != nil {
				return err
			}
			continue
		}
		switch isRequest := id.Type != gjson.Null && method.Exists(); {
		case isRequest && isBatch:
			batch = append(batch, message.Raw)
			continue
		case isRequest:
			l.cancelled.Store(keyOf(id), false)
		case method.Str == "notifications/cancelled":
			l.cancelled.CompareAndSwap(keyOf(message.Get("params.requestId")), false, true)
		}
		l.unread.WriteString(message.Raw + "\n")
	}
	if len(batch) > 0 {
		l.unread.WriteString("[" + strings.Join(batch, ",") + "]\n")
	}
	return nil
}

const firstBatchless = "2025-06-18"

func keyOf(id gjson.Result) string { return id.Type.String() + id.String() }

// rejection is the reply to a message that the SDK never sees.
type rejection struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Error   jsonrpc.Error   `json:"error"`
}

func (l *lines) reject(id gjson.Result, code int64, message string) error {
	reply := rejection{Version: "2.0", Error: jsonrpc.Error{Code: code, Message: message}}
	if id.Type == gjson.String || id.Type == gjson.Number {
		reply.ID = json.RawMessage(id.Raw)
	}
	_, err := l.send(append(wire.JSON(reply), '\n'))
	return err
}

// Write takes one whole message, as the SDK sends them.
func (l *lines) Write(line []byte) (int, error) {
	if message := wire.View(line); !message.Get("method").Exists() {
		if message.Get("result.protocolVersion").Str >= firstBatchless {
			l.batchless.Store(true)
		}
		if cancelled, _ := l.cancelled.LoadAndDelete(keyOf(message.Get("id"))); cancelled == true {
			return len(line), nil
		}
	}
	return l.send(line)
}

func (l *lines) send(line []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.out.Write(line)
}
