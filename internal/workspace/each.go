package workspace

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"lspmux/ast"
)

// Failure is a file that a pass could not examine.
type Failure struct {
	Path string
	Err  error
}

// Skipped returns the failure as it is reported.
func (f Failure) Skipped() Skipped {
	if errors.Is(f.Err, context.DeadlineExceeded) {
		return Skipped{Path: f.Path, Reason: "time ran out; raise timeout or narrow the scope"}
	}
	return Skipped{Path: f.Path, Reason: f.Err.Error()}
}

// longPass is the number of files after which releasing memory costs little beside the pass.
const longPass = 32

// Each calls visit for every path, on all cores, and reports progress under
// title. results[i] belongs to paths[i], and is zero where visit failed.
// A file fails when visit returns an error or panics, or when ctx ends before
// its turn; failures are in the order of paths.
func Each[T any](ctx context.Context, s *Snapshot, title string, paths []string, visit func(path string) (T, error)) (results []T, failures []Failure) {
	results = make([]T, len(paths))
	errs := make([]error, len(paths))
	one := func(i int) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				s.Log().Error("panic", "path", paths[i], "cause", cause, "stack", string(debug.Stack()))
				err = fmt.Errorf("internal error: %v", cause)
			}
		}()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		result, err := visit(paths[i])
		if err == nil {
			results[i] = result
		}
		return err
	}
	var (
		next    atomic.Int64
		workers sync.WaitGroup
		mu      sync.Mutex // keeps progress in order
		done    int
	)
	step := max(len(paths)/200, 1)
	for range min(runtime.GOMAXPROCS(0), len(paths)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < len(paths); i = int(next.Add(1)) - 1 {
				errs[i] = one(i)
				mu.Lock()
				if done++; done%step == 0 || done == len(paths) {
					s.Report(title, done, len(paths))
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
	if len(paths) >= longPass {
		ast.ReleaseMemory()
	}
	for i, err := range errs {
		if err != nil {
			failures = append(failures, Failure{paths[i], err})
		}
	}
	return results, failures
}

// EachFile is Each for files that are sorted by path, with the failures as they are reported.
func EachFile[T any](ctx context.Context, s *Snapshot, title string, files []File, visit func(File) (T, error)) (results []T, skipped []Skipped) {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	results, failures := Each(ctx, s, title, paths, func(path string) (T, error) {
		i, _ := slices.BinarySearch(paths, path)
		return visit(files[i])
	})
	for _, failure := range failures {
		skipped = append(skipped, failure.Skipped())
	}
	return results, skipped
}
