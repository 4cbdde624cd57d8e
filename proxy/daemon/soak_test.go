//go:build linux

package daemon_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"lspmux/internal/lsptest"
	"lspmux/internal/testenv"
	"lspmux/internal/wire"
)

var (
	soakRequests = flag.Int("requests", 1000, "how many requests the soak test sends")
	soakSeed     = flag.Uint64("seed", 1, "what the soak test's choices follow from")
)

const (
	soakClients = 4
	// The first phase warms up. In the last no server is ended, so that what a
	// long-lived one costs can show.
	soakPhases = 5
	// soakPatience is how long a reply may take, or the daemon may need to come to rest.
	soakPatience = time.Minute
)

// The pool has room for two servers besides those with editors' documents. The second processes of the two busy projects
// fill it, so a question about the third project evicts one.
// The cache of trees is small, so that it is full after the first phase of any run.
const soakSettings = `limits = {start_timeout = 90, request_timeout = 1, servers = 2, parsed_files = 100}
servers.gopls.command = %[1]s
servers.pyright.command = %[1]s
`

// soak is one run: a Git repository, the daemon that serves it, and what has been counted.
type soak struct {
	*user
	clients []*typist

	switching sync.Mutex // guards the disk and branch
	branch    int
	// The checkouts so far, by which a client can tell how many ran during a request.
	checkoutsBegun, checkoutsEnded atomic.Int64

	mu     sync.Mutex
	counts map[string]int
}

func (s *soak) count(what string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what]++
}

// Four clients edit the same files, ask the servers and the index, and cancel,
// while servers are killed, hang and are evicted, and Git switches branches.
func TestSoak(t *testing.T) {
	s := newSoak(t)
	random := rand.New(rand.NewPCG(*soakSeed, 0))
	var warm usage
	for phase := range soakPhases {
		began, steps := time.Now(), schedule(random, phase, *soakRequests/soakPhases)
		var working sync.WaitGroup
		for n, c := range s.clients {
			working.Go(func() { c.work(steps[n*len(steps)/soakClients : (n+1)*len(steps)/soakClients]) })
		}
		if working.Wait(); t.Failed() {
			break
		}
		took := time.Since(began)
		s.rest()
		now := s.usage()
		if phase == 0 {
			warm = now
		}
		// Timers and stopped processes take a moment to go; a leak stays.
		s.await(func() string { now = s.usage(); return now.growthSince(warm) })
		t.Logf("phase %d, %s: %s", phase+1, took.Round(time.Second), now)
	}
	for _, c := range s.clients {
		c.leave(false)
	}
	for _, what := range slices.Sorted(maps.Keys(s.counts)) {
		t.Logf("%7d %s", s.counts[what], what)
	}
	for _, what := range []string{checkedText, checkedDisk, checkedIndex} {
		if s.counts[what] == 0 {
			t.Errorf("there were no %s", what)
		}
	}
	// Panics are there with their stacks. The race detector reports there too, in a daemon built with GOFLAGS=-race.
	crashes, _ := os.ReadFile(filepath.Join(filepath.Dir(s.status("0.socket").Str), "errors.log"))
	s.equal("the daemon's errors", string(crashes), "")
}

func newSoak(t *testing.T) *soak {
	scripted := lsptest.NewScripted(t, modelScript())
	s := &soak{user: newUser(t, "", ""), counts: map[string]int{}}
	s.ctx = t.Context()
	testenv.Write(t, testenv.Getenv(s.env, "XDG_CONFIG_HOME"), "-- lspmux/lspmux.toml --\n"+fmt.Sprintf(soakSettings, wire.JSON(scripted.Command)))
	go func() {
		for t.Context().Err() == nil {
			_, _ = scripted.Next(t.Context())
		}
	}()
	s.git("init", "-q")
	for s.branch = range soakBranches {
		s.git("checkout", "-q", "-b", fmt.Sprint("b", s.branch))
		s.git("rm", "-qr", "--ignore-unmatch", ".")
		for name, content := range filesOn(s.branch) {
			testenv.Write(t, s.root, "-- "+name+" --\n"+content)
		}
		s.git("add", ".")
		s.git("commit", "-qm", "files")
	}
	for n := range soakClients {
		c := &typist{soak: s, name: fmt.Sprint("client", n), stays: n < soakClients/2, random: rand.New(rand.NewPCG(*soakSeed, uint64(n+1)))}
		c.join()
		s.clients = append(s.clients, c)
	}
	return s
}

func (s *soak) git(args ...string) {
	cmd := exec.CommandContext(s.ctx, "git", args...)
	cmd.Dir, cmd.Env = s.root, s.env
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Errorf("git %s: %v: %s", args, err, out)
	}
}

// await waits until fault returns "", and otherwise fails with what it returned last.
func (s *soak) await(fault func() string) {
	for end := time.Now().Add(soakPatience); !s.t.Failed(); time.Sleep(50 * time.Millisecond) {
		if found := fault(); found == "" {
			return
		} else if time.Now().After(end) {
			s.t.Error(found)
		}
	}
}

// rest brings every phase to the same end: the two busy projects' servers run twice each,
// and each client is shown the diagnostics of its own text.
func (s *soak) rest() {
	for _, c := range s.clients {
		c.compareAll()
	}
	s.await(s.startSecondProcesses)
	s.clients[0].switchBranch() // with no fault to restart them, the servers must be told of this one
	for _, c := range s.clients {
		typed := time.Now()
		s.await(func() string {
			fault := c.staleDiagnostics()
			// On a loaded machine a check can time out, and the next comes with the next change.
			if fault != "" && time.Since(typed) > soakPatience/6 {
				c.compareAll()
				for file, content := range c.open {
					c.Change(c.uri(file), content)
				}
				typed = time.Now()
				c.count("diagnostics that waited for another change")
			}
			return fault
		})
	}
}

// startSecondProcesses has one client type while another asks. It says what is amiss unless each busy project then has two.
func (s *soak) startSecondProcesses() (fault string) {
	typing, asking := s.clients[0], s.clients[1]
	for _, p := range busyProjects {
		file := p.file("a")
		typing.edit(file)
		typing.hover(file, answerAtOnce)
		typing.collect()
		operateOnShared("references")(asking, file)
		asking.collect()
	}
	fault = "status failed"
	asking.send("$/codeintel/status", obj{"refresh": true}, func(got gjson.Result) {
		fault = ""
		if running := got.Get(`items.#(second==true)#|#(pid>0)#`).Array(); len(running) != len(busyProjects) {
			fault = "the servers stay " + got.Get("items").Raw
		}
	})
	asking.collect()
	return fault
}

// usage holds a figure for each of the gauges.
type usage []int

// A gauge is flat while it stays within slack of its value after the first phase.
var gauges = []struct {
	name  string
	slack int
}{
	{"kB of heap", 1 << 10}, {"kB resident", 16 << 10}, {"kB resident in the largest client's process", 16 << 10},
	{"goroutines", 2}, {"descriptors", 2}, {"child processes", 0},
}

func (u usage) String() string {
	var figures []string
	for n, gauge := range gauges {
		figures = append(figures, fmt.Sprint(u[n], " ", gauge.name))
	}
	return strings.Join(figures, ", ")
}

func (u usage) growthSince(warm usage) string {
	for n, gauge := range gauges {
		if u[n] > warm[n]+gauge.slack {
			return fmt.Sprintf("%d %s grew to %d", warm[n], gauge.name, u[n])
		}
	}
	return ""
}

func (s *soak) usage() usage {
	s.equal("the number of daemons", s.status("#").Int(), 1) // a rebuilt program starts another, and the counts would be partial
	status := s.status("0")
	pid := int(status.Get("pid").Int())
	descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	s.must(err)
	tasks, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	children, client := 0, 0
	for _, task := range tasks {
		pids, _ := os.ReadFile(task) // the thread may have ended
		children += len(strings.Fields(string(pids)))
	}
	for _, c := range s.clients {
		client = max(client, s.resident(c.Cmd.Process.Pid))
	}
	return usage{int(status.Get("heap").Int() >> 10), s.resident(pid), client, int(status.Get("goroutines").Int()), len(descriptors), children}
}

// resident returns the kB of a process's own memory, C's included, without the pages of its program.
func (s *soak) resident(pid int) int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	s.must(err)
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	kB, err := strconv.Atoi(strings.Fields(rest)[0])
	s.must(err)
	return kB
}
