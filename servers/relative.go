package servers

// When a file moves, TypeScript's servers also mend its path in a tsconfig.json, but drop the "./" that it began with.
// The compiler then rejects an entry of "paths". This file puts it back. Code is left alone, where an alias may rightly
// take the place of a relative path.

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/tidwall/gjson"

	"lspmux/internal/text"
	"lspmux/internal/wire"
)

// withPathsKeptRelative mends a server's answer to workspace/willRenameFiles. It reads files.
func withPathsKeptRelative(result json.RawMessage) json.RawMessage {
	var lacking []int // the offsets in result at which "./" is missing
	edit := wire.Inspect(result)
	for uri, edits := range edit.Get("changes").ForEach {
		lacking = append(lacking, droppedDots(PathOf(uri.Str), edits)...)
	}
	for _, change := range edit.Get("documentChanges").ForEach {
		lacking = append(lacking, droppedDots(PathOf(change.Get("textDocument.uri").Str), change.Get("edits"))...)
	}
	slices.Sort(lacking)
	mended := slices.Clone(result)
	for _, offset := range slices.Backward(lacking) {
		mended = slices.Insert(mended, offset, '.', '/')
	}
	return mended
}

// droppedDots returns where the new text begins in the answer, for each edit that takes the dots from a path in a JSON file.
func droppedDots(path string, edits gjson.Result) (offsets []int) {
	if text.Ext(path) != ".json" {
		return nil
	}
	content, err := os.ReadFile(path) // as the server did
	if err != nil {
		return nil
	}
	mapper := text.NewMapper(content)
	for _, edit := range edits.ForEach {
		replaced := wire.RangeOf(edit.Get("range"))
		start := mapper.Offset(replaced.Start)
		end := max(mapper.Offset(replaced.End), start)
		newText := edit.Get("newText")
		if newText.Str != "" && text.StartsWithDots(string(content[start:end])) && !text.StartsWithDots(newText.Str) {
			offsets = append(offsets, newText.Index+len(`"`))
		}
	}
	return offsets
}
