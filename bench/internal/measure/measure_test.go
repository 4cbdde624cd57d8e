package measure

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

var hoard []byte

var groups = []Group{
	{Name: "met", Run: func(r *Run) { r.Check("a|b", 2, AtMost(2, "×"), "%d runs", r.Rounds(3)) }},
	{Name: "missed", Run: func(r *Run) { r.Check("a", 2, Under(2, "×"), "") }},
	{Name: "empty", Run: func(r *Run) { r.Check("a", Ratio(1, 0), AtLeast(2, "×"), "") }},
	{Name: "crashes", Run: func(r *Run) { r.Process(exec.Command("sh", "-c", "echo cause >&2; exit 3"), 1) }},
	{Name: "hoards", Run: func(*Run) { hoard = []byte("x") }},
	{Name: "fresh", Run: func(r *Run) { r.Check("left over", float64(len(hoard)), AtMost(0, ""), "") }},
}

// asProgram is set for the processes that a run of several groups starts.
const asProgram = "LSPMUX_TEST_AS_BENCH"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		Main(groups)
	}
	m.Run()
}

func TestExitCodeAndReport(t *testing.T) {
	t.Setenv(asProgram, "1")
	for _, c := range []struct {
		args, want string
		code       int
	}{
		{"met", `| a\|b | 2× | at most 2× | met | 3 runs |`, 0},
		{"missed met", "**missed**", 1},
		{"-rounds 7 met fresh", "7 runs", 0},
		{"hoards fresh", "| left over | 0", 0},
		{"empty", "**missed**", 1},
		{"crashes", "exit status 3\ncause", 1},
		{"", "## crashes", 1},
		{"nope", `no group is named "nope"`, 2},
	} {
		var out strings.Builder
		flags := flag.NewFlagSet("bench", flag.ContinueOnError)
		flags.SetOutput(&out)
		if code := run(groups, flags, strings.Fields(c.args), &out); code != c.code || !strings.Contains(out.String(), c.want) {
			t.Errorf("%q exits with %d, want %d and %q in:\n%s", c.args, code, c.code, c.want, &out)
		}
	}
}

func TestInterleaveRotatesAndTakesMedians(t *testing.T) {
	var order string
	contender := func(name string, walls ...time.Duration) func() Usage {
		return func() Usage {
			order += name
			return Usage{Wall: walls[strings.Count(order, name)-1]}
		}
	}
	got := new(Run).Interleave(3, contender("a", 9, 1, 2), contender("b", 5, 70, 6))
	if order != "abbaab" || got[0].Wall != 2 || got[1].Wall != 6 {
		t.Errorf("ran %s with medians %v", order, got)
	}
}
