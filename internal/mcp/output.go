package mcp

import (
	"fmt"
	"strings"

	"lspmux/augment"
)

// An answer is cut to about 10,000 tokens, past which clients start to drop or
// warn. Its end stays: that is where a plan's id and the notes are.
const (
	answerBytes = 40_000
	endBytes    = 2_000
)

func capped(answer string, op *augment.Operation) string {
	if len(answer) <= answerBytes {
		return answer
	}
	start, end := answer[:answerBytes-2*endBytes], answer[len(answer)-endBytes:]
	if i := strings.LastIndexByte(start, '\n'); i > len(start)-endBytes {
		start = start[:i]
	}
	if _, lines, _ := strings.Cut(end, "\n"); lines != "" {
		end = lines
	}
	next := "ask for a smaller symbol, folder or file"
	switch {
	case op.Writes:
		next = "the plan itself is whole; to read all of it, plan one folder or file at a time with path"
	case takes(op, "offset"):
		next = "to page through it, pass a smaller limit, and then the offset that each page gives"
	case takes(op, "budget"):
		next = "pass a smaller budget"
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[%d bytes are cut here, as an answer holds at most %d; %s]\n%s",
		start, len(answer)-len(start)-len(end), answerBytes, next, end), "")
}
