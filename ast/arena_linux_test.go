package ast

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
)

func residentBytes(t *testing.T) int {
	t.Helper()
	pages, err := os.ReadFile("/proc/self/statm")
	var size, resident int
	if _, failed := fmt.Sscan(string(pages), &size, &resident); err != nil || failed != nil {
		t.Fatal(err, failed)
	}
	return resident * os.Getpagesize()
}

// What one thread keeps is of no use to the next, so a second large parse would double the peak.
func TestALargeParseGivesItsMemoryBack(t *testing.T) {
	const limit = 128 << 20
	source, tooLarge := []byte(strings.Repeat("f(a,1);", 1<<20)), errors.New("too large")
	// Another allocation may happen to land above the chunks, so the best of a few tries counts.
	for range 8 {
		ReleaseMemory()
		before := residentBytes(t)
		if _, err := Builtin("javascript").Parse(WithMemory(t.Context(), limit, tooLarge), source); !errors.Is(err, tooLarge) {
			t.Fatal(err)
		}
		if residentBytes(t)-before < limit/2 {
			return
		}
	}
	t.Error("most of a large parse's memory stays resident")
}
