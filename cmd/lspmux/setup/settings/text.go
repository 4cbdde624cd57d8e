package settings

// This file has the formats in which lspmux's part is a run of lines.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"lspmux/internal/text"
)

// Whole is the format of a file that is lspmux's alone.
type Whole struct{}

func (Whole) add(d *document, part string, r *record) error {
	if err := d.requireUnedited(0, len(d.text), part, r); err != nil {
		return err
	}
	d.replace(0, len(d.text), part)
	r.Digest = digestOf(part)
	return nil
}

func (Whole) remove(d *document, part string, r *record) error {
	if err := d.requireUnedited(0, len(d.text), part, r); err != nil {
		return err
	}
	d.replace(0, len(d.text), "")
	return nil
}

// requireUnedited fails unless a span is empty, is the part, or is as lspmux has written it.
func (d *document) requireUnedited(start, end int, part string, r *record) error {
	present := text.WithLF(d.text[start:end])
	if d.force || present == "" || present == part || digestOf(present) == r.Digest {
		return nil
	}
	return d.faultAt(start, "lspmux's part is not as setup wrote it; move what you want to keep, and repeat with --force")
}

// Block is the format of a file in which lspmux's part stands between two comments.
type Block struct {
	// Comment is what starts a comment.
	Comment string
	// IsTOML or IsLisp is set if the file must parse as that.
	IsTOML, IsLisp bool
}

const (
	blockBegin = "lspmux: begin"
	blockEnd   = "lspmux: end"
)

func (b Block) wrap(part string) string {
	return fmt.Sprintf("%s %s. `lspmux setup` manages these lines, so put your own after them.\n%s%s %s\n",
		b.Comment, blockBegin, part, b.Comment, blockEnd)
}

// find returns the lines of the block, or those of a part that the user has pasted. start is -1 if there is neither.
func (b Block) find(d *document, part string, r *record) (start, end int, err error) {
	if b.IsTOML {
		if _, err := parseTOML(d.text); err != nil {
			return 0, 0, err
		}
	}
	if b.IsLisp {
		if err := requireBalanced(d); err != nil {
			return 0, 0, err
		}
	}
	start = strings.Index(d.text, b.Comment+" "+blockBegin)
	if start < 0 {
		if d.isCRLF {
			part = strings.ReplaceAll(part, "\n", "\r\n")
		}
		start = strings.Index(d.text, part)
		return start, start + len(part), nil
	}
	length := strings.Index(d.text[start:], b.Comment+" "+blockEnd)
	if length < 0 {
		return 0, 0, d.faultAt(start, "lspmux's part has no end; put the line %q after it, and repeat", b.Comment+" "+blockEnd)
	}
	end = d.lineEnd(start + length)
	return start, end, d.requireUnedited(start, end, b.wrap(part), r)
}

func (b Block) add(d *document, part string, r *record) error {
	start, end, err := b.find(d, part, r)
	if err != nil {
		return err
	}
	if start < 0 {
		d.appendParagraph(b.wrap(part), r)
	} else {
		d.replace(start, end, b.wrap(part))
	}
	r.Digest = digestOf(b.wrap(part))
	if !b.IsTOML {
		return nil
	}
	if _, err := parseTOML(d.text); err != nil {
		return fmt.Errorf("whose own settings clash with lspmux's (%s); take out any that you have pasted for lspmux, "+
			"give each other entry a heading of its own, and repeat",
			causeOf(err))
	}
	return nil
}

func (b Block) remove(d *document, part string, r *record) error {
	start, end, err := b.find(d, part, r)
	if err != nil || start < 0 {
		return err
	}
	d.removeParagraph(start, end, r)
	if !b.IsTOML {
		return nil
	}
	// Settings for a server that no longer has a command would make the client drop the whole file.
	isHeading := func(s statement) bool { return s.kind == unstable.Table }
	own := statements(part)
	table := own[slices.IndexFunc(own, isHeading)].key
	if left, _ := parseTOML(d.text); valueAt(left, table) != nil {
		return fmt.Errorf("which has settings of yours under [%s]; move or delete those, and repeat", strings.Join(table, "."))
	}
	return nil
}
