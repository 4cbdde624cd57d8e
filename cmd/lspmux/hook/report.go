package hook

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"
	"github.com/zeebo/xxh3"

	"lspmux/augment"
	"lspmux/augment/intel/diagnose"
	"lspmux/internal/jsonfile"
	"lspmux/internal/text"
)

// Answer is as much of the answer of `diagnostics --changed` as a hook needs.
type Answer struct {
	Items     []augment.Diagnostic `json:"items"`
	Complete  bool                 `json:"complete"`
	Unchecked []struct {
		Path string `json:"path"`
	} `json:"unchecked"`
}

// findings returns the errors, each with a digest of its line. That tells apart several with the same words.
func (a Answer) findings(root string) (found []diagnose.Finding) {
	texts := map[string]*text.Mapper{}
	for _, item := range a.Items {
		if texts[item.Path] == nil {
			content, _ := os.ReadFile(filepath.Join(root, item.Path)) // without it, the words alone count
			texts[item.Path] = text.NewMapper(content)
		}
		start := text.Position{Line: item.Line - 1, Character: item.Column - 1}
		line := bytes.TrimSpace(texts[item.Path].Line(start.Line))
		found = append(found, diagnose.Finding{
			Path: item.Path, Range: text.Range{Start: start}, Message: item.Message, Code: item.Code, Source: item.Source,
			Line:         fmt.Sprint(xxh3.Hash(line)), // the line may be secret
			IsLineUnique: bytes.Count(texts[item.Path].Content(), line) == 1,
		})
	}
	return found
}

func (a Answer) hasChecked(path string) bool {
	for _, file := range a.Unchecked {
		if file.Path == path {
			return false
		}
	}
	return true
}

// Report returns the message about the errors that an edit's conversation has not been told of, or "". Those that do
// not fit are told next time. One that was mended and has come back is told again. cache is lspmux's cache folder.
// The message leaves room for those about the edit's other workspaces, of which it has some number in all.
func Report(cache, root string, workspaces int, edit Edit, answer Answer) (string, error) {
	memory := memory{filepath.Join(cache, "hooks", fmt.Sprintf("%016x.json", xxh3.HashString(edit.Conversation+"\x00"+root)))}
	unlock := memory.lock()
	defer unlock()
	told := memory.read()
	now := answer.findings(root)
	untold := minus(now, told)
	message, listed := word(untold, answer.Complete, mostTokens/workspaces, func(path string) string { return pathFrom(edit.Folder, root, path) })

	mayRemain := slices.DeleteFunc(minus(told, now), func(f diagnose.Finding) bool { return answer.hasChecked(f.Path) })
	toldNow := append(minus(now, untold[listed:]), mayRemain...)
	if slices.Equal(toldNow, told) {
		return message, nil
	}
	return message, memory.write(toldNow)
}

// minus returns the findings of all that are not among these, even if they have moved.
func minus(all, these []diagnose.Finding) []diagnose.Finding { return diagnose.Introduced(these, all) }

// pathFrom returns a path of the workspace as an agent would write it in its own folder.
func pathFrom(folder, root, path string) string {
	return text.Rel(text.RealPath(folder), filepath.Join(root, path))
}

// mostTokens bounds all that one call tells an agent.
const mostTokens = 500

// MostWorkspaces is how many can share those tokens.
const MostWorkspaces = 3

// tokenPiece matches what costs a model one token at worst. Words take far fewer, but a hash or a random name does not.
const tokenPiece = `[A-Z]?[a-z]{1,2}|\d{1,3}|[^ ]`

// tokensAtWorst counts a character outside ASCII by its bytes.
func tokensAtWorst(s string) int {
	return len(regexp.MustCompile(tokenPiece).FindAllStringIndex(s, -1)) + len(s) - utf8.RuneCountInString(s)
}

// word returns the message for some errors within a number of tokens, and how many of them it lists.
func word(errors []diagnose.Finding, isComplete bool, tokens int, show func(path string) string) (message string, listed int) {
	const tokensOfLastLines, longestMessage, longestPath = 30, 200, 200
	if len(errors) == 0 {
		return "", 0
	}
	message = fmt.Sprintf("lspmux: %s since HEAD\n", text.Count(len(errors), "new error"))
	fits := func(line string) bool { return tokensAtWorst(message+line) <= tokens-tokensOfLastLines }
	for _, f := range errors {
		first, _, _ := strings.Cut(f.Message, "\n")
		line := text.Printable(fmt.Sprintf("%s:%d:%d: %s [%s]", text.Clip(show(f.Path), longestPath),
			f.Range.Start.Line+1, f.Range.Start.Character+1, text.Clip(first, longestMessage), text.Clip(f.Source, 30)))
		if listed > 0 && !fits(line) {
			break
		}
		for !fits(line) {
			line = text.Clip(line, utf8.RuneCountInString(line)*3/4)
		}
		message += line + "\n"
		listed++
	}
	if rest := len(errors) - listed; rest > 0 {
		message += fmt.Sprintf("and %d more; `lspmux diagnostics --changed` lists all\n", rest)
	}
	if !isComplete {
		message += "the check is incomplete; `lspmux diagnostics --changed` says why\n"
	}
	return strings.TrimSuffix(message, "\n"), listed
}

// memory is the file of the errors that one conversation has been told of. If it is lost, they are told again.
type memory struct{ path string }

// lock keeps other hooks from the memory until unlock is called, as an agent may make several edits at once.
// If that fails, an error may be told twice.
func (m memory) lock() (unlock func()) {
	folder := filepath.Dir(m.path)
	lock := flock.New(folder + ".lock")
	_ = os.MkdirAll(folder, 0o700)
	_ = lock.Lock()
	return func() { _ = lock.Unlock() }
}

func (m memory) read() []diagnose.Finding { return jsonfile.Read[[]diagnose.Finding](m.path) }

func (m memory) write(told []diagnose.Finding) error {
	forgetOldConversations(filepath.Dir(m.path))
	return jsonfile.Write(m.path, told)
}

func forgetOldConversations(dir string) {
	const kept = 30 * 24 * time.Hour
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > kept {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
