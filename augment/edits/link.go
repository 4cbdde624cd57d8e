package edits

import (
	"os"

	"lspmux/internal/refusal"
	"lspmux/internal/workspace"
)

// locateItself finds what is to be moved or deleted. It refuses a link, as paths
// are real ones here and the change would fall on the link's target.
func (w *work) locateItself(name string) (workspace.File, error) {
	file, _, err := w.snap.Locate(name)
	if err != nil {
		return file, err
	}
	if _, err := os.Readlink(w.snap.Abs(name)); err == nil {
		return file, refusal.New(refusal.Unsupported, "%s is a link to %s; name that instead, or change the link in a shell", name, w.snap.Rel(file.Path))
	}
	return file, nil
}
