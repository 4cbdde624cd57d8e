package proxy

import (
	"bytes"
	"encoding/json"
	"strings"

	"lspmux/internal/wire"
	"lspmux/servers"
)

// completions replies with the lists as one. One server's list can run to
// megabytes on every keystroke, so its origin is remembered instead of being
// written into each item, and it is left unread unless the client needs a change.
func (r *request) completions(replies []servers.Reply) {
	incomplete := false
	var lists []servers.Reply
	if len(replies) == 1 {
		r.lastCompletion.Store(replies[0].From)
		if !r.needsChange(replies[0]) {
			r.replyBy((*wire.Writer).SendSpent, wire.Reply(r.id, replies[0].Result, nil))
			return
		}
	}
	for _, reply := range replies {
		if list := wire.View(reply.Result); list.IsObject() {
			incomplete = incomplete || list.Get("isIncomplete").Bool()
			reply.Result = json.RawMessage(list.Get("items").Raw)
		}
		if hasContent(reply) {
			lists = append(lists, reply)
		}
	}
	r.lastCompletion.Store(nil)
	if len(lists) == 1 {
		r.lastCompletion.Store(lists[0].From)
	}
	items := joined(lists, "@this", func(item object, from *servers.Instance) object {
		if item = r.completion(item, from); len(lists) > 1 {
			item = tag(item, from)
		}
		return item
	})
	merged := object(`{}`)
	if len(replies) == 1 && wire.View(replies[0].Result).IsObject() {
		merged = object(replies[0].Result)
	}
	r.reply(merged.with("isIncomplete", incomplete).withRaw("items", string(items)).raw(), nil)
}

func (r *request) needsChange(reply servers.Reply) bool {
	has := func(word string) bool { return bytes.Contains(reply.Result, []byte(word)) }
	return r.can.completionExtras != nil && (r.can.completionExtras.in(reply.Result) || laterKind().Match(reply.Result)) ||
		!r.can.snippets && has(`insertTextFormat"`) || !r.can.insertReplace && has(`replace"`) ||
		!r.can.labelDetails && has(`labelDetails"`) || !r.can.completionMarkdown && has(`markdown"`) ||
		reply.From != nil && len(reply.From.Commands()) > 0 && has(`command"`)
}

// completion converts an item down to what the client supports.
func (r *request) completion(item object, from *servers.Instance) object {
	const snippetFormat = 2
	has := func(word string) bool { return strings.Contains(string(item), word) }
	if !r.can.snippets && item.get("insertTextFormat").Int() == snippetFormat {
		plain := func(literal object) object { return object(wire.JSON(plainSnippet(literal.get("@this").Str))) }
		item = item.without("insertTextFormat").change("insertText", plain).change("textEdit.newText", plain)
	}
	if !r.can.insertReplace && has(`"replace"`) && item.get("textEdit.insert").Exists() {
		item = item.withRaw("textEdit.range", item.get("textEdit.insert").Raw).without("textEdit.insert").without("textEdit.replace")
	}
	if !r.can.labelDetails && has(`"labelDetails"`) {
		if detail := strings.TrimSpace(item.get("labelDetails.detail").Str + " " + item.get("labelDetails.description").Str); item.get("detail").Str == "" && detail != "" {
			item = item.with("detail", detail)
		}
		item = item.without("labelDetails")
	}
	if !r.can.completionMarkdown && has(`"markdown"`) {
		item = item.change("documentation", plainMarkup)
	}
	if r.can.completionExtras != nil {
		item = withEarlyKind(r.can.completionExtras.drop(item), earlyCompletionKinds[:])
	}
	return wrapCommands(item, from)
}

// plainSnippet returns the text that a snippet inserts if the user changes
// nothing: placeholders keep their default, a choice its first option.
func plainSnippet(snippet string) string {
	const nameCharacters = "0123456789_ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
	var out strings.Builder
	depth := 0
	for rest := snippet; rest != ""; {
		inner, braced := strings.CutPrefix(rest[1:], "{")
		afterName := strings.TrimLeft(inner, nameCharacters)
		switch {
		case rest[0] == '\\' && len(rest) > 1 && strings.ContainsAny(rest[1:2], `$}\`):
			out.WriteByte(rest[1])
			rest = rest[2:]
		case rest[0] == '}' && depth > 0:
			depth, rest = depth-1, rest[1:]
		case rest[0] != '$' || afterName == inner:
			out.WriteByte(rest[0])
			rest = rest[1:]
		case !braced && inner[0] <= '9':
			rest = strings.TrimLeft(inner, "0123456789")
		case !braced:
			rest = afterName
		case strings.HasPrefix(afterName, ":"):
			depth, rest = depth+1, afterName[1:]
		case strings.HasPrefix(afterName, "|"):
			var choices string
			choices, rest, _ = strings.Cut(afterName[1:], "|}")
			first, _, _ := strings.Cut(choices, ",")
			out.WriteString(first)
		default:
			_, rest, _ = strings.Cut(afterName, "}")
		}
	}
	return out.String()
}
