package wire

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"
	"time"
)

// ErrStalled means that the peer has stopped reading.
var ErrStalled = errors.New("it stopped reading its input")

// Writer sends messages in the order of the calls and never blocks: what the
// peer does not take at once waits in a bounded queue. It is safe for
// concurrent use.
type Writer struct {
	out      io.Writer
	tryWrite func([]byte) int // writes what fits without waiting
	maxBytes int
	patience time.Duration
	fail     func(error)

	mu      sync.Mutex
	scratch []byte
	queue   []piece
	queued  int
	drained chan struct{} // not nil while a goroutine works the queue off
	broken  bool
}

// piece is what is left to write of a part of a message.
type piece struct {
	rest  []byte
	spent *[]byte // to be used again once rest is written
}

func (p piece) written() {
	if p.spent != nil {
		spare.Put(p.spent)
	}
}

// NewWriter returns a writer to out. It calls fail once, on a goroutine of its
// own, when a write fails, when more than maxBytes wait, or when the peer takes
// nothing for patience (0 for no such limit). Later messages are dropped.
func NewWriter(out io.Writer, maxBytes int, patience time.Duration, fail func(error)) *Writer {
	return &Writer{out: out, tryWrite: eagerWriter(out), maxBytes: maxBytes, patience: patience, fail: fail}
}

// Send writes m. Its params or result must not change afterwards.
func (w *Writer) Send(m Message) { w.send(m, false) }

// SendSpent is Send for a reply to whose memory nothing else refers, so that a Reader may use it again.
func (w *Writer) SendSpent(m Message) { w.send(m, true) }

func (w *Writer) send(m Message, spent bool) {
	var room [128]byte
	head, payload := append(room[:0], `{"jsonrpc":"2.0"`...), m.Params
	if m.ID != "" {
		head = append(append(head, `,"id":`...), m.ID...)
	}
	switch {
	case m.Method != "":
		head = appendString(append(head, `,"method":`...), m.Method)
		if len(payload) > 0 {
			head = append(head, `,"params":`...)
		}
	case len(m.Error) > 0:
		head, payload = append(head, `,"error":`...), m.Error
	case len(m.Result) > 0:
		head, payload = append(head, `,"result":`...), m.Result
	default:
		head, payload = append(head, `,"result":null`...), nil
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	frame := strconv.AppendInt(append(w.scratch[:0], "Content-Length: "...), int64(len(head)+len(payload)+1), 10)
	frame = append(append(frame, "\r\n\r\n"...), head...)
	if len(payload) < largeBody {
		w.scratch = append(append(frame, payload...), '}')
		w.put(piece{rest: w.scratch}, true)
		return
	}
	large := piece{rest: payload}
	if spent {
		large.spent = new([]byte(payload))
	}
	w.put(piece{rest: frame}, true)
	w.put(large, false)
	w.put(piece{rest: []byte("}")}, false)
}

func appendString(b []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' {
			return append(b, JSON(s)...)
		}
	}
	return append(append(append(b, '"'), s...), '"')
}

// put writes or queues p, copying it first if its memory is reused.
func (w *Writer) put(p piece, reused bool) {
	if w.broken {
		return
	}
	if w.drained == nil {
		if p.rest = p.rest[w.tryWrite(p.rest):]; len(p.rest) == 0 {
			p.written()
			return
		}
		w.drained = make(chan struct{})
		go w.drain(w.drained)
	}
	if reused {
		p.rest = bytes.Clone(p.rest)
	}
	w.queue = append(w.queue, p)
	if w.queued += len(p.rest); w.queued > w.maxBytes {
		w.breakOff(ErrStalled)
	}
}

func (w *Writer) breakOff(err error) {
	if !w.broken {
		w.broken, w.queue = true, nil
		go w.fail(err)
	}
}

// longestWrite bounds one write, which tells a slow reader from one that has stopped.
const longestWrite = 1 << 20

func (w *Writer) drain(done chan struct{}) {
	defer close(done)
	for {
		w.mu.Lock()
		if len(w.queue) == 0 {
			w.queue, w.drained = nil, nil
			w.mu.Unlock()
			return
		}
		next := w.queue[0]
		if len(next.rest) > longestWrite {
			next, w.queue[0].rest = piece{rest: next.rest[:longestWrite]}, next.rest[longestWrite:]
		} else {
			w.queue = w.queue[1:]
		}
		w.queued -= len(next.rest)
		w.mu.Unlock()
		w.write(next.rest)
		next.written()
	}
}

func (w *Writer) write(b []byte) {
	breakOff := func(err error) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.breakOff(err)
	}
	if w.patience > 0 {
		defer time.AfterFunc(w.patience, func() { breakOff(ErrStalled) }).Stop()
	}
	if _, err := w.out.Write(b); err != nil {
		breakOff(err)
	}
}

// Flush waits until everything sent so far is written, or for at most limit.
func (w *Writer) Flush(limit time.Duration) {
	w.mu.Lock()
	drained := w.drained
	w.mu.Unlock()
	if drained != nil {
		select {
		case <-drained:
		case <-time.After(limit):
		}
	}
}
