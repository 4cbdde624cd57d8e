package wire

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/sourcegraph/jsonrpc2"
)

// FrameError reports input that is not a usable message. The reader has skipped
// it and can go on.
type FrameError struct {
	Message Message // as much of the envelope as could be read
	Cause   *jsonrpc2.Error
}

func (e *FrameError) Error() string { return e.Cause.Message }

// Reply returns the error to send back: to the request, if the input was one and its id could be read.
func (e *FrameError) Reply() Message {
	if e.Message.ID == "" {
		return Reply(Null, nil, e.Cause)
	}
	return Reply(e.Message.ID, nil, e.Cause)
}

func frameErrorf(format string, args ...any) *FrameError {
	return &FrameError{Cause: Errorf(jsonrpc2.CodeParseError, format, args...)}
}

// Reader reads messages from a peer that may also print things that are none.
type Reader struct {
	in           *bufio.Reader
	messageBytes int
	headerBytes  int
	length       int // from the Content-Length of the header being read, or -1
	headerSeen   int
	cut          []byte // the end of an overlong line, in which a header may have begun
}

// NewReader returns a reader with the given limits on a message and its header.
func NewReader(r io.Reader, messageBytes, headerBytes int) *Reader {
	return &Reader{in: bufio.NewReaderSize(polling(r), max(headerBytes, 16<<10)), messageBytes: messageBytes, headerBytes: headerBytes, length: -1}
}

// Limit changes the limits for the messages that follow.
func (r *Reader) Limit(messageBytes, headerBytes int) {
	r.messageBytes, r.headerBytes = messageBytes, headerBytes
}

// Read returns the next message. After a *FrameError it can be called again;
// any other error is final.
func (r *Reader) Read() (Message, error) {
	length, err := r.readHeader()
	if err != nil {
		return Message{}, err
	}
	if length > r.messageBytes {
		return Message{}, r.skipBody(length)
	}
	body := newBody(length)
	if _, err := io.ReadFull(r.in, body); err != nil {
		return Message{}, err
	}
	m, err := Parse(body)
	if cause, ok := errors.AsType[*jsonrpc2.Error](err); ok {
		return Message{}, &FrameError{Message: m, Cause: cause}
	}
	return m, nil
}

func (r *Reader) skipBody(length int) error {
	head, _ := r.in.Peek(min(length, 256))
	m, _ := Parse(bytes.Clone(head))
	if _, err := r.in.Discard(length); err != nil {
		return err
	}
	return &FrameError{Message: Message{ID: m.ID, Method: m.Method}, Cause: Errorf(jsonrpc2.CodeInvalidRequest,
		"a message of %d bytes is over limits.message_bytes (%d); raise the limit or send less", length, r.messageBytes)}
}

const lengthField = "content-length:"

func (r *Reader) readHeader() (int, error) {
	for {
		line, err := r.in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return 0, err
		}
		r.headerSeen += len(line)
		if r.cut != nil {
			line, r.cut = append(r.cut, line...), nil
		}
		if err != nil {
			r.cut = bytes.Clone(line[len(line)-4*len(lengthField):])
		}
		line = bytes.TrimSpace(line)
		// Noise without a line end runs into the next header, so look past it.
		if at := lastIndexFold(line, lengthField); at >= 0 && err == nil {
			if err := r.takeLength(line[at+len(lengthField):]); err != nil {
				return 0, err
			}
			if r.headerSeen = len(line) - at; at > 0 {
				return 0, noise(line[:at])
			}
			continue
		}
		length := r.length
		switch {
		case r.headerSeen > r.headerBytes || err != nil:
			r.length, r.headerSeen = -1, 0
			return 0, frameErrorf("a header is over limits.header_bytes (%d); a message starts with Content-Length", r.headerBytes)
		case len(line) == 0:
			if r.length, r.headerSeen = -1, 0; length >= 0 {
				return length, nil
			}
		case length < 0 && lastIndexFold(line, "content-type:") != 0:
			r.headerSeen = 0
			return 0, noise(line)
		}
	}
}

func (r *Reader) takeLength(value []byte) error {
	n, err := strconv.Atoi(string(bytes.TrimSpace(value)))
	if err != nil || n < 0 {
		r.length = -1
		return frameErrorf("Content-Length must be a count of bytes, not %s", excerpt(value))
	}
	r.length = n
	return nil
}

func noise(line []byte) error {
	return frameErrorf("skipped %s, which is not an LSP frame; a message starts with Content-Length", excerpt(line))
}

func excerpt(b []byte) string { return fmt.Sprintf("%.200q", bytes.TrimSpace(b)) }

func lastIndexFold(line []byte, field string) int {
	for at := len(line) - len(field); at >= 0; at-- {
		if line[at]|0x20 == field[0] && bytes.EqualFold(line[at:at+len(field)], []byte(field)) {
			return at
		}
	}
	return -1
}
