package testenv

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"lspmux/internal/platform"

	"github.com/gofrs/flock"
)

// Repository returns the top folder of lspmux's own source.
func Repository() string {
	_, file, _, _ := runtime.Caller(0)
	top, _ := filepath.Abs(filepath.Join(file, "..", "..", "..")) // under Wine, this adds the drive
	return top
}

// Build builds lspmux from the current source and returns the binary's path.
// All test packages share that file, so only the first of a run links it.
func Build() (string, error) { return build() }

var build = sync.OnceValues(func() (string, error) {
	if given := os.Getenv("LSPMUX_TEST_BINARY"); given != "" { // as for another system
		return given, nil
	}
	binary := filepath.Join(Repository(), "bin", "test", programFile("lspmux"))
	if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
		return "", err
	}
	lock := flock.New(binary + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer func() { _ = lock.Unlock() }()
	if err := installIfStale(filepath.Dir(binary)); err != nil {
		return "", err
	}
	// `go test` reuses a result until a folder that the test read has changed,
	// and cannot see what a child process read.
	return binary, filepath.WalkDir(Repository(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "bin") {
			return fs.SkipDir
		}
		return err
	})
})

// installIfStale puts lspmux in a folder, unless the one there is up to date. The go command would give even that one a
// new time. It would then count as another build, and the clients of a running test would split between two daemons.
func installIfStale(folder string) error {
	runGo := func(args ...string) (string, error) {
		cmd := exec.Command(findHost().toolchains["go"], args...)
		cmd.Dir = Repository()
		cmd.Env = append(slices.Clone(startEnviron), "GOBIN="+folder)
		var complaints strings.Builder
		cmd.Stderr = &complaints
		out, err := cmd.Output()
		if err != nil {
			return "", fmt.Errorf("building lspmux: %w\n%s", err, &complaints)
		}
		return strings.TrimSpace(string(out)), nil
	}
	isStale, err := runGo("list", "-f", "{{.Stale}}", "./cmd/lspmux")
	if err != nil || isStale == "false" {
		return err
	}
	_, err = runGo("install", "./cmd/lspmux")
	return err
}

// Binary is Build for a test.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := Build()
	check(t, err)
	return binary
}

// programFile returns the name of the file that holds a compiled program.
func programFile(name string) string {
	if platform.IsWindows {
		return name + ".exe"
	}
	return name
}
