package servers

import (
	"errors"
	"slices"
	"testing"
)

func TestAFileIsDueUntilItIsParsedOrNeverWillBe(t *testing.T) {
	times := func(n int, reply Reply) []Reply { return slices.Repeat([]Reply{reply}, n) }
	parsed, unparsed := Reply{Result: []byte("[]")}, Reply{Result: []byte("null")}
	for name, replies := range map[string][]Reply{ // the last reply ends the wait
		"parsed at once":        {parsed},
		"parsed late":           append(times(parsePatience-1, unparsed), parsed),
		"a syntax error":        times(parsePatience, unparsed),
		"unknown to the server": {{Err: errors.New("no such document")}},
		"timeouts":              append(times(2*parsePatience, Reply{Err: &UnavailableError{errors.New("late")}}), parsed),
	} {
		var p parsing
		p.expect("a.R")
		for n, reply := range replies {
			if paths := p.begin(); !paths["a.R"] {
				t.Fatalf("%s: round %d asks about %v", name, n+1, paths)
			}
			if again, want := p.heard("a.R", reply), n < len(replies)-1; again != want || p.due() != want {
				t.Errorf("%s: after reply %d of %d, again is %t and due is %t", name, n+1, len(replies), again, p.due())
			}
		}
	}
}

func TestAFileThatChangesDuringARoundIsAskedAboutAgain(t *testing.T) {
	var p parsing
	p.expect("a.R")
	p.begin()
	p.expect("a.R")
	if !p.heard("a.R", Reply{Result: []byte("[]")}) || !p.begin()["a.R"] {
		t.Error("the answer about its old text ended the wait")
	}
}
