package text

import (
	"bytes"
	"strings"
)

// LoneCRsAsLF returns content with LF in place of each CR that ends a line by itself,
// for a reader that knows only LF and CRLF. Offsets stay the same, and content is not changed.
func LoneCRsAsLF(content []byte) []byte {
	if returns := bytes.Count(content, []byte{'\r'}); returns == 0 || returns == bytes.Count(content, []byte("\r\n")) {
		return content
	}
	content = bytes.Clone(content)
	for i, c := range content {
		if c == '\r' && (i+1 == len(content) || content[i+1] != '\n') {
			content[i] = '\n'
		}
	}
	return content
}

// WithLF returns s with LF in place of CRLF. A CR by itself stays.
func WithLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// Plain returns a file's text with no byte order mark and with LF for every line end.
func Plain(content string) string {
	return strings.ReplaceAll(WithLF(strings.TrimPrefix(content, BOM)), "\r", "\n")
}
