package wire

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

func frame(body string) string {
	return "Content-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n" + body
}

// readAll returns the methods of the messages in a stream, with "!" for each part that is skipped.
func readAll(in io.Reader) string {
	var methods []string
	for r := NewReader(in, 1<<20, 1<<10); ; {
		m, err := r.Read()
		if _, skipped := errors.AsType[*FrameError](err); skipped {
			m.Method = "!"
		} else if err != nil {
			return strings.Join(methods, " ")
		}
		methods = append(methods, m.Method)
	}
}

func TestReaderFindsTheFramesAmongNoise(t *testing.T) {
	const body = `{"method":"a"}`
	for stream, want := range map[string]string{
		frame(body) + frame(`{"method":"b"}`):                          "a b",
		"content-length:14\n\n" + body:                                 "a",
		"Content-Type: x\r\nContent-Length: 14\r\nX: y\r\n\r\n" + body: "a",
		"\r\n\r\n" + frame(body) + "\n":                                "a",
		"starting\n\x1b[2K" + frame(body):                              "! ! a",
		"Content-Length: -1\r\n\r\n" + frame(body):                     "! a",
		"Content-Length: 3\r\n\r\n" + body + frame(body):               "! ! a",
		frame(strings.Repeat(" ", 2<<20)) + frame(body):                "! a",
		frame(body)[:25]: "",
	} {
		for _, in := range []io.Reader{strings.NewReader(stream), iotest.HalfReader(strings.NewReader(stream))} {
			if got := readAll(in); got != want {
				t.Errorf("%.80q reads as %q, want %q", stream, got, want)
			}
		}
	}
}

func TestALargeReplyIsTakenApartInAnyOrder(t *testing.T) {
	result := `{"id":9,"result":[` + strings.Repeat(`"]}",`, largeBody) + `{}]}`
	for _, body := range []string{
		`{"jsonrpc":"2.0","id":5,"result":R}`, `{"jsonrpc":"2.0","result":R,"id":5}`, `{"id":5,"result":R,"jsonrpc":"2.0"}`,
		`{"jsonrpc": "2.0", "id": 5, "result": R}`, `{"jsonrpc":"2.0","id":5,"result":R,"error":null}`, "{\"id\":5,\n\"result\":R}\n",
	} {
		m, err := Parse([]byte(strings.Replace(body, "R", result, 1)))
		if err != nil || m.ID != "5" || string(m.Result) != result || m.Err() != nil {
			t.Errorf("%s: id %q, %d bytes of result, %v", body, m.ID, len(m.Result), err)
		}
	}
	m, _ := Parse([]byte(`{"jsonrpc":"2.0","id":5,"method":"x","params":{"result":` + result + `}}`))
	if m.Method != "x" || m.Result != nil {
		t.Errorf("a large request reads as %.80v", m)
	}
}

func TestWriterKeepsOrderAndGivesUpOnAPeerThatDoesNotRead(t *testing.T) {
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer out.Close()
	failed := make(chan error, 1)
	w := NewWriter(out, 8<<20, time.Minute, func(err error) { failed <- err })
	large := JSON(strings.Repeat("x", 700<<10))
	for n := range 9 {
		w.Send(Message{ID: strconv.Itoa(n), Method: "a\"\n", Params: []json.RawMessage{nil, JSON(n), large}[n%3]})
	}
	r := NewReader(in, 1<<20, 1<<10)
	for n := range 9 {
		if m, err := r.Read(); err != nil || m.ID != strconv.Itoa(n) || m.Method != "a\"\n" {
			t.Fatalf("message %d is %q %q, %v", n, m.ID, m.Method, err)
		}
	}
	for range 20 {
		w.Send(Message{Method: "a", Params: large})
	}
	if err := <-failed; !errors.Is(err, ErrStalled) {
		t.Errorf("failed with %v", err)
	}
}

// Replies wait in the queue of a slow client while later ones are read, so memory that is used again too early shows.
func TestSpentMemoryIsUsedAgainOnlyOnceItIsWritten(t *testing.T) {
	in, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	defer out.Close()
	const batches, batch = 6, 4
	result := func(n int) string { return `["` + strings.Repeat(string(rune('a'+n)), 1200<<10-n) + `"]` }
	w, client := NewWriter(out, 64<<20, time.Minute, func(error) {}), NewReader(in, 2<<20, 1<<10)
	for first := 0; first < batches*batch; first += batch {
		for n := first; n < first+batch; n++ {
			m, err := NewReader(strings.NewReader(frame(`{"jsonrpc":"2.0","id":1,"result":`+result(n)+`}`)), 2<<20, 1<<10).Read()
			if err != nil {
				t.Fatal(err)
			}
			w.SendSpent(m)
		}
		for n := first; n < first+batch; n++ {
			if m, err := client.Read(); err != nil || string(m.Result) != result(n) {
				t.Fatalf("reply %d is %.20s, %v", n, m.Result, err)
			}
		}
	}
}
