// Package measure is the frame of the benchmark and accuracy programs: it picks
// groups, times processes, and reports figures against their targets. It knows
// nothing of what is measured.
package measure

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"lspmux/internal/testenv"
)

// Group is a set of measurements that is chosen by name.
type Group struct {
	Name, About string
	Run         func(r *Run)
}

// Run is one group's run. As with testing.T, a method that fails ends the group,
// and must be called on the group's own goroutine.
type Run struct {
	// Corpus is the folder that the user named with -corpus, or "".
	Corpus string
	Seed   uint64

	rounds int    // from -rounds
	dir    string // holds the group's temporary folders
	report report
	err    error // what ended the group early
}

// Main runs the groups that the command line names, or all, and exits: with 1
// if one fails or misses a target. A group may declare flags of its own.
func Main(groups []Group) { os.Exit(run(groups, flag.CommandLine, os.Args[1:], os.Stdout)) }

// The program's exit codes.
const (
	exitMet    = 0
	exitMissed = 1
	exitUsage  = 2
)

func run(groups []Group, flags *flag.FlagSet, args []string, out io.Writer) int {
	r, chosen, ok := parseArguments(groups, flags, args)
	if !ok {
		return exitUsage
	}
	if len(chosen) > 1 {
		return runApart(chosen, args[:len(args)-flags.NArg()], out)
	}
	g := chosen[0]
	fmt.Fprintf(out, "\n## %s: %s\n\n", g.Name, g.About)
	fmt.Fprintf(out, "%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	r.execute(g)
	r.report.print(out)
	if r.err != nil {
		fmt.Fprintf(out, "\n**%s failed:** %v\n", g.Name, r.err)
	}
	if r.err != nil || r.report.missed {
		return exitMissed
	}
	return exitMet
}

// runApart runs this program once for each group. What one group left in memory would count toward the peak of
// every process that a later one starts; see Usage.PeakBytes.
func runApart(groups []Group, flags []string, out io.Writer) int {
	self, _ := os.Executable() // if it is unknown, no group starts
	code := exitMet
	for _, g := range groups {
		child := exec.Command(self, append(slices.Clone(flags), g.Name)...)
		child.Stdout = out
		child.Stderr = os.Stderr
		err := child.Run()
		if err != nil {
			code = exitMissed
		}
		if err != nil && child.ProcessState.ExitCode() != exitMissed {
			fmt.Fprintf(out, "\n**%s failed:** %v\n", g.Name, err)
		}
	}
	return code
}

// parseArguments returns the Run that each group starts from, and the groups to run.
// If the arguments are wrong, it prints the usage.
func parseArguments(groups []Group, flags *flag.FlagSet, args []string) (settings Run, chosen []Group, ok bool) {
	flags.IntVar(&settings.rounds, "rounds", 0, "runs of each timed thing (default: each measurement's own number)")
	flags.StringVar(&settings.Corpus, "corpus", "", "a `folder` to measure on, for the groups that take one")
	flags.Uint64Var(&settings.Seed, "seed", 1, "the seed of every sample")
	flags.Usage = func() {
		fmt.Fprintf(flags.Output(), "usage: %s [flags] [GROUP...]\n\n", filepath.Base(flags.Name()))
		for _, g := range groups {
			fmt.Fprintf(flags.Output(), "  %-14s %s\n", g.Name, g.About)
		}
		fmt.Fprintln(flags.Output())
		flags.PrintDefaults()
	}
	if flags.Parse(args) != nil {
		return settings, nil, false
	}
	if flags.NArg() == 0 {
		return settings, groups, true
	}
	for _, name := range flags.Args() {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Name == name })
		if i < 0 {
			fmt.Fprintf(flags.Output(), "no group is named %q; flags go before the groups\n", name)
			flags.Usage()
			return settings, nil, false
		}
		chosen = append(chosen, groups[i])
	}
	return settings, chosen, true
}

// execute runs a group on a goroutine of its own, which Must can end.
func (r *Run) execute(g Group) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		r.dir = r.mustPath(os.MkdirTemp("", "lspmux"))
		defer os.RemoveAll(r.dir)
		if r.Corpus != "" {
			absolute := r.mustPath(filepath.Abs(r.Corpus))
			r.Corpus = r.mustPath(filepath.EvalSymlinks(absolute))
		}
		g.Run(r)
	}()
	<-done
}

// Must ends the group if err is not nil.
func (r *Run) Must(err error) {
	if err != nil {
		r.err = err
		runtime.Goexit()
	}
}

// Failf ends the group, as when the things compared gave different answers.
func (r *Run) Failf(format string, args ...any) { r.Must(fmt.Errorf(format, args...)) }

// mustPath is Must for a call that also returns a path.
func (r *Run) mustPath(path string, err error) string {
	r.Must(err)
	return path
}

// Lspmux returns the path of a binary built from the current source.
func (r *Run) Lspmux() string { return r.mustPath(testenv.Build()) }

// Tool returns the path of a pinned program, such as "ast-grep".
func (r *Run) Tool(name string) string { return r.mustPath(testenv.FindTool(name)) }

// Data returns a pinned folder, such as "go-stdlib"; see testenv.FindData.
func (r *Run) Data(name string) string { return r.mustPath(testenv.FindData(name)) }

// TempDir returns the real path of a new folder that lasts as long as the group.
func (r *Run) TempDir() string {
	dir := r.mustPath(os.MkdirTemp(r.dir, ""))
	return r.mustPath(filepath.EvalSymlinks(dir))
}

// Env returns a new environment with empty caches and just these tools on PATH.
func (r *Run) Env(tools ...string) []string {
	env, err := testenv.NewEnv(r.TempDir(), tools...)
	r.Must(err)
	return env
}

// Command returns a command that runs in dir with env.
func Command(dir string, env []string, program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = env
	return cmd
}
