package edits

import (
	"bytes"

	"lspmux/ast"
	"lspmux/internal/text"
)

func lineStart(content []byte, offset int) int {
	return max(bytes.LastIndexAny(content[:offset], "\r\n")+1, min(offset, len(content)-len(text.TrimBOM(content))))
}

// lineStop returns where the line of offset ends, before its line end.
func lineStop(content []byte, offset int) int {
	if n := bytes.IndexAny(content[offset:], "\r\n"); n >= 0 {
		return offset + n
	}
	return len(content)
}

// marginAt returns the white space that leads the line of offset.
func marginAt(content []byte, offset int) string {
	rest := content[lineStart(content, offset):]
	return string(rest[:len(rest)-len(bytes.TrimLeft(rest, " \t"))])
}

// startsLine reports whether only white space stands before offset on its line.
func startsLine(content []byte, offset int) bool {
	before := bytes.TrimRight(text.TrimBOM(content[:offset]), " \t")
	return len(before) == 0 || before[len(before)-1] == '\n' || before[len(before)-1] == '\r'
}

// wholeLines widens a span that is alone on its lines to all of them, with the last line end.
func wholeLines(content []byte, s ast.Span) ast.Span {
	rest := bytes.TrimLeft(content[s.End:], " \t")
	after := bytes.TrimPrefix(bytes.TrimPrefix(rest, []byte("\r")), []byte("\n"))
	if !startsLine(content, s.Start) || len(rest) > 0 && len(after) == len(rest) {
		return s
	}
	return ast.Span{Start: lineStart(content, s.Start), End: len(content) - len(after)}
}

func endsLine(source []byte, at int) bool {
	return len(bytes.TrimSpace(source[at:lineStop(source, at)])) == 0
}

// withGap adds to whole lines that go the blank lines on one side of them.
func withGap(source []byte, lines ast.Span) ast.Span {
	above, below := lines, lines
	for above.Start > lineStart(source, 0) {
		start := lineStart(source, len(bytes.TrimSuffix(bytes.TrimSuffix(source[:above.Start], []byte("\n")), []byte("\r"))))
		if len(bytes.TrimSpace(source[start:above.Start])) > 0 || start == above.Start {
			break
		}
		above.Start = start
	}
	for below.End < len(source) && endsLine(source, below.End) {
		below.End = wholeLines(source, ast.Span{Start: below.End, End: below.End}).End
	}
	before, after := bytes.TrimSpace(bytes.TrimPrefix(source[:above.Start], []byte("\ufeff"))), bytes.TrimSpace(source[below.End:])
	opens := len(before) == 0 || bytes.ContainsAny(before[len(before)-1:], "{(:")
	closes := len(after) == 0 || bytes.ContainsAny(after[:1], "})") || bytes.HasPrefix(after, []byte("end")) && len(marginAt(source, below.End)) < len(marginAt(source, lines.Start))
	switch {
	case opens && closes:
		return ast.Span{Start: above.Start, End: below.End}
	case closes, !opens && lines.Start-above.Start < below.End-lines.End:
		return above
	}
	return below
}
