package orient

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lspmux/augment"
	"lspmux/augment/orient/internal/document"
	"lspmux/internal/refusal"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// shelf is the documents of a workspace, and the files that they may link to. Its keys are real paths.
type shelf struct {
	snap      *workspace.Snapshot
	documents map[string]*shelved
	byFolded  map[string]string   // every file, by its folded path
	byPage    map[string][]string // every file, by the names that a wiki link may give it
	external  *regexp.Regexp
}

type shelved struct {
	*document.Document
	places []text.Position // of Links
}

func fold(s string) string { return strings.ToLower(text.Composed(s)) }

func pageName(s string) string { return strings.ReplaceAll(fold(s), " ", "-") }

func readShelf(ctx context.Context, snap *workspace.Snapshot, scope focus, extensions []string, outcome *augment.Outcome) (*shelf, error) {
	// Backlinks come from everywhere, and a path that is named counts even if it is ignored.
	set, err := snap.Files(ctx, workspace.Scope{})
	if err != nil {
		return nil, err
	}
	if scope.path != snap.Root() {
		named, err := snap.Files(ctx, workspace.Scope{Path: scope.path})
		if err != nil {
			return nil, err
		}
		set.Files = append(set.Files, named.Files...)
	}
	formats := map[string]document.Format{".txt": document.Text, ".text": document.Text}
	for _, extension := range extensions {
		extension = "." + strings.ToLower(strings.TrimLeft(extension, "*."))
		if formats[extension] = document.Text; strings.Contains(extension, "md") {
			formats[extension] = document.Markdown
		}
	}
	s := &shelf{
		snap: snap, documents: map[string]*shelved{}, byFolded: map[string]string{}, byPage: map[string][]string{},
		external: regexp.MustCompile(`^([a-zA-Z][\w+.-]*:|//)`),
	}
	formatOf := map[string]document.Format{}
	for _, file := range set.Files {
		name, extension := filepath.Base(file.Path), filepath.Ext(file.Path)
		s.byFolded[fold(file.Path)], s.byPage[pageName(name)] = file.Path, append(s.byPage[pageName(name)], file.Path)
		format, ok := formats[strings.ToLower(extension)]
		switch {
		case file.Language == workspace.Markdown:
			format = document.Markdown
		case file.Language == "yaml":
			format = document.YAML
		case !ok:
			continue
		}
		page := pageName(strings.TrimSuffix(name, extension))
		formatOf[file.Path], s.byPage[page] = format, append(s.byPage[page], file.Path)
	}
	paths := slices.Sorted(maps.Keys(formatOf))
	type reading struct {
		*shelved
		skipped *workspace.Skipped
	}
	read, failures := workspace.Each(ctx, snap, "Reading documents", paths, func(path string) (reading, error) {
		source, skipped := snap.ReadSource(path)
		if skipped != nil {
			return reading{skipped: skipped}, nil
		}
		ctx, cancel := snap.BoundParse(ctx)
		defer cancel()
		parsed, err := document.Read(ctx, source, formatOf[path])
		if err != nil {
			return reading{}, err
		}
		doc, m := &shelved{Document: parsed}, text.NewMapper(source)
		for _, link := range doc.Links {
			doc.places = append(doc.places, m.Position(link.Offset))
		}
		return reading{shelved: doc}, nil
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	for _, failure := range failures {
		set.Skipped = append(set.Skipped, failure.Skipped())
	}
	for i, r := range read {
		if r.shelved != nil {
			s.documents[paths[i]] = r.shelved
		} else if r.skipped != nil {
			set.Skipped = append(set.Skipped, *r.skipped)
		}
	}
	if scope.isFile() && s.documents[scope.path] == nil {
		s.documents[scope.path] = &shelved{Document: &document.Document{}}
	}
	outcome.Skip(snap, inside(snap, set.Skipped)...)
	return s, nil
}

// nodes follows every link.
func (s *shelf) nodes() map[string]*docNode {
	nodes := map[string]*docNode{}
	for path, doc := range s.documents {
		nodes[path] = &docNode{
			Path: s.snap.Rel(path), Title: doc.Title, Topics: append([]string{}, doc.Topics...), problem: doc.Problem,
			Links: []docLink{}, Backlinks: []docLink{}, External: []string{},
		}
	}
	for _, path := range slices.Sorted(maps.Keys(nodes)) {
		node, doc := nodes[path], s.documents[path]
		for i, link := range doc.Links {
			if link.Kind != document.Wiki && link.Kind != document.Undefined && s.external.MatchString(link.Target) {
				node.External = append(node.External, link.Target)
				continue
			}
			out := docLink{Path: node.Path, Line: doc.places[i].Line + 1, Column: doc.places[i].Character + 1, Kind: link.Kind, Written: link.Target}
			target := s.follow(path, link, &out)
			if target != "" {
				out.Target = s.snap.Rel(target)
				node.Links = append(node.Links, out)
			}
			if to := nodes[target]; to != nil && to != node {
				to.Backlinks = append(to.Backlinks, out)
			}
			if out.Problem != "" {
				node.broken = append(node.broken, out)
			}
		}
		slices.Sort(node.External)
		node.External = slices.Compact(node.External)
	}
	return nodes
}

// follow returns the file or folder that a link leads to, or "". It sets out's anchor and problem.
func (s *shelf) follow(from string, link document.Link, out *docLink) (target string) {
	name, anchor, _ := strings.Cut(link.Target, "#")
	switch link.Kind {
	case document.Undefined:
		out.Kind, out.Problem = document.Reference, "no line defines this label"
		return ""
	case document.Wiki:
		if target = s.page(from, name); !strings.HasPrefix(anchor, "^") {
			anchor = document.Slug(anchor[strings.LastIndexByte(anchor, '#')+1:])
		}
	default:
		name, _, _ = strings.Cut(name, "?")
		name, anchor = decoded(name), decoded(anchor)
	}
	if target == "" {
		if target, out.Problem = s.file(from, name); target == "" {
			return ""
		}
	}
	out.Anchor = anchor
	anchor = strings.TrimPrefix(strings.ToLower(text.Composed(anchor)), "user-content-")
	isLine := strings.HasPrefix(out.Anchor, "L") && strings.Trim(anchor, "lc-0123456789") == ""
	if doc := s.documents[target]; doc != nil && doc.Anchors != nil && !doc.Anchors[anchor] && !isLine {
		out.Problem = fmt.Sprintf("%s has no such heading%s", s.snap.Rel(target), refusal.Suggest(anchor, slices.Sorted(maps.Keys(doc.Anchors))))
	}
	return target
}

// decoded leaves a percent sign that starts no escape as it is.
func decoded(s string) string {
	plain, _ := url.PathUnescape(s)
	return cmp.Or(plain, s)
}

// page returns the file nearest to from whose path ends in a wiki link's name, or "".
func (s *shelf) page(from, name string) string {
	folder := pageName("/" + filepath.Dir(name))
	candidates := slices.DeleteFunc(slices.Clone(s.byPage[pageName(filepath.Base(name))]), func(path string) bool {
		return folder != "/." && !strings.HasSuffix(pageName(filepath.Dir(path)), folder)
	})
	if len(candidates) == 0 {
		return ""
	}
	distance := func(path string) int {
		way, _ := filepath.Rel(filepath.Dir(from), path) // both are absolute
		return strings.Count(way, string(filepath.Separator))
	}
	return slices.MinFunc(candidates, func(a, b string) int { return cmp.Or(distance(a)-distance(b), cmp.Compare(a, b)) })
}

// file returns what a path in a link names, or else the problem.
func (s *shelf) file(from, name string) (target, problem string) {
	if name == "" {
		return from, ""
	}
	bases := []string{filepath.Dir(from)}
	problem = "no such file"
	if strings.HasPrefix(name, "/") {
		problem = "no such file, though a built site may have this address"
		// The top is the workspace's, or that of a site which is built from a folder above the document.
		bases = append([]string{s.snap.Root()}, foldersDown(s.snap.Root(), filepath.Dir(from))...)
	}
	for _, base := range bases {
		path := filepath.Join(base, filepath.FromSlash(name))
		if !text.Within(s.snap.Root(), path) {
			return "", "it leads out of the workspace"
		}
		listed := s.byFolded[fold(path)]
		for _, ending := range []string{".md", ".mdx", "/README.md", "/index.md", "/index.mdx"} {
			if page := filepath.Clean(strings.TrimSuffix(path, ".html") + ending); listed == "" && s.byFolded[fold(page)] == page {
				return page, ""
			}
		}
		if text.Composed(listed) == text.Composed(path) {
			return listed, ""
		}
		actual := text.RealPath(path)
		if !text.Within(s.snap.Root(), actual) {
			return "", "it leads out of the workspace"
		}
		if _, err := os.Stat(actual); err == nil {
			return actual, ""
		}
		if listed != "" {
			problem = "its letter case differs from " + s.snap.Rel(listed)
		}
	}
	return "", problem
}
