package wire

import (
	"bytes"
	"strconv"
	"sync"
)

// From largeBody bytes on, a reply's result is passed on unread but for largeEdge bytes at each end.
const largeBody, largeEdge = 64 << 10, 256

// spare holds the memory of large replies that have been passed on. A completion list
// comes with every keystroke, and collecting a megabyte costs more than forwarding it.
var spare sync.Pool

func newBody(length int) []byte {
	if length < largeBody {
		return make([]byte, length)
	}
	if b, ok := spare.Get().(*[]byte); ok && cap(*b) >= length && cap(*b) <= 2*length {
		return (*b)[:length]
	}
	// What comes back starts at the result, and the next list may be a little longer.
	return make([]byte, length, length+largeBody)
}

// parseLargeReply takes the result out of a reply whose only other members are
// the version and a numeric id, by looking at the two ends alone. Scanning a
// megabyte would cost more than forwarding it.
func parseLargeReply(body []byte) (Message, bool) {
	const resultKey = `"result":`
	tail := len(body) - largeEdge
	at := bytes.Index(body[:largeEdge], []byte(resultKey))
	last := tail + bytes.LastIndexAny(body[tail:len(body)-1], "]}")
	if at < 0 || last < tail || body[0] != '{' || body[len(body)-1] != '}' {
		return Message{}, false
	}
	m := Message{Result: bytes.TrimSpace(body[at+len(resultKey) : last+1])}
	if ends := string([]byte{m.Result[0], body[last]}); ends != "[]" && ends != "{}" || len(m.Result) < largeEdge ||
		closesSoon(m.Result, 0, 1) || closesSoon(m.Result, len(m.Result)-1, -1) {
		return Message{}, false
	}
	versioned := false
	for member := range bytes.SplitSeq(append(bytes.Clone(body[1:at]), body[last+1:len(body)-1]...), []byte(",")) {
		key, value, _ := bytes.Cut(member, []byte(":"))
		switch key, value := string(bytes.TrimSpace(key)), string(bytes.TrimSpace(value)); {
		case key == `"id"` && isCount(value):
			m.ID = value
		case key == `"jsonrpc"` && value == `"2.0"`:
			versioned = true
		case key != "":
			return Message{}, false
		}
	}
	return m, versioned && m.ID != ""
}

func isCount(s string) bool {
	_, err := strconv.ParseUint(s, 10, 64)
	return err == nil
}

// closesSoon reports whether the bracket at from finds its partner within largeEdge
// steps. The two ends of what looked like the result then belong to different members.
func closesSoon(b []byte, from, step int) bool {
	depth, quoted := 0, false
	for n := range largeEdge {
		switch at := from + n*step; {
		case b[at] == '"':
			escapes := at - len(bytes.TrimRight(b[:at], `\`))
			quoted = quoted != (escapes%2 == 0)
		case quoted:
		case b[at] == '[' || b[at] == '{':
			depth++
		case b[at] == ']' || b[at] == '}':
			depth--
		}
		if depth == 0 {
			return true
		}
	}
	return false
}
