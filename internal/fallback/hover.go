package fallback

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"lspmux/internal/index/resolve"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// describe returns a symbol's signature and doc comment from its file's current
// text. For one that no outline shows, such as a local variable, it gives its line.
func describe(ctx context.Context, snap *workspace.Snapshot, s resolve.Symbol) (signature, doc string) {
	content, err := snap.Read(s.Path)
	if err != nil || s.Index < 0 {
		return snap.Rel(s.Path), ""
	}
	if s.Declaration != nil {
		declarations, _, _ := snap.Outline(ctx, snap.Language(s.Path, content), content, true) // without them, the line serves
		for i := range declarations {
			if d := &declarations[i]; d.NameSpan.Start <= int(s.Start) && int(s.Start) < d.NameSpan.End {
				return d.Signature, d.DocText(content)
			}
		}
	}
	const longest = 200
	m := text.NewMapper(content)
	line := m.Line(m.LineOf(int(s.Start)))
	return text.Clip(string(bytes.TrimSpace(line[:min(len(line), 8*longest)])), longest), ""
}

type markup struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

type hover struct {
	Contents markup     `json:"contents"`
	Range    text.Range `json:"range"`
}

func (r *request) hover() any {
	answer := r.resolver.Definition(r.path, r.offset)
	if len(answer.Targets) == 0 {
		return nil
	}
	target := answer.Targets[0]
	signature, doc := describe(r.ctx, r.snap, target.Symbol)
	fence := "```"
	for strings.Contains(signature, fence) {
		fence += "`"
	}
	paragraphs := []string{fence + r.view.Language(target.Path) + "\n" + signature + "\n" + fence}
	if doc != "" {
		paragraphs = append(paragraphs, doc)
	}
	how := "resolved by " + string(target.Evidence)
	switch answer.Outcome {
	case resolve.Unknown:
		how = fmt.Sprintf("a guess: one of %d with this name", len(answer.Targets))
	case resolve.External:
		how = "declared outside the workspace"
	}
	paragraphs = append(paragraphs, "From lspmux's index, with no language server ("+how+").")
	return hover{markup{"markdown", strings.Join(paragraphs, "\n\n")}, r.rangeIn(r.path, answer.Word)}
}
