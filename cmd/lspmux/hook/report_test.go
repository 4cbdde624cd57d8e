package hook

import (
	"slices"
	"strings"
	"testing"

	"lspmux/augment/intel/diagnose"
)

func TestDenseTextIsCutSooner(t *testing.T) {
	// bytesPerToken is what OpenAI's tokenizer o200k needs for each text, rounded down.
	for message, bytesPerToken := range map[string]float64{
		`Type '"3f9a2b1c-7d4e-4a8f-9c0b-1e2d3c4b5a69"' is not assignable to type '"b7e1c0d2-5a3f-4e6b-8d9c-0f1a2b3c4d5e"'.`: 1.36,
		strings.Repeat("𝔘", 200): 1.3,
	} {
		errors := slices.Repeat([]diagnose.Finding{{Path: "a.ts", Message: message, Source: "typescript"}}, 30)
		got, listed := word(errors, false, mostTokens, func(path string) string { return path })
		const plainBytes, plainTokens = 150, 40 // of the first line and the last two
		if tokens := plainTokens + float64(len(got)-plainBytes)/bytesPerToken; listed == 0 || tokens > mostTokens {
			t.Errorf("%d errors take about %.0f tokens:\n%s", listed, tokens, got)
		}
	}
}
