package pack

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"sort"
	"strings"

	"lspmux/internal/index/facts"
	"lspmux/internal/language"
	"lspmux/internal/text"
	"lspmux/internal/workspace"
)

// openFiles is how many of the best files are read, and mostOpened how many if some turn out to be generated.
const openFiles, mostOpened = 32, 96

type file struct {
	path, rel string
	// match is how well its words and path answer the query. prior is 0 until it is weighed.
	match, prior float64
	// kept is set when the request admits it.
	kept, derived, test, opened bool

	// The rest is set by open. A file that cannot be read has no mapper.
	mapper   *text.Mapper
	facts    *facts.File
	passages []*passage // by Start
}

func (f *file) score() float64 { return f.match * f.prior }

// share returns a file's score as a share of the best.
func (r *Ranking) share(f *file) float64 { return f.score() / r.topFile }

func compareFiles(a, b *file) int {
	return cmp.Or(cmp.Compare(b.score(), a.score()), cmp.Compare(a.rel, b.rel))
}

func rarity(holding, all int) float64 {
	return math.Log(1 + (float64(all-holding)+0.5)/(float64(holding)+0.5))
}

// saturated is BM25's worth of a count in a text of a length relative to the usual one.
func saturated(count, length, k1, b float64) float64 {
	return count * (k1 + 1) / (count + k1*(1-b+b*length))
}

// rankFiles scores every file from the postings and its path, and returns the best, the first first.
func (r *Ranking) rankFiles(keep func(path string) bool) []*file {
	tally, total := r.view.Tally(r.query.sought()), 0
	r.files = make([]file, len(tally.Files))
	for i, f := range tally.Files {
		r.files[i], total = file{path: f.Path, rel: r.snap.Rel(f.Path), kept: keep(f.Path)}, total+int(f.Length)
		if r.files[i].kept {
			r.searched++
		}
	}
	r.matchPaths()
	usual := float64(total+1) / float64(len(r.files)+1)
	for id, counts := range tally.Counts {
		t := &r.query.terms[id]
		t.weight, t.absent = t.weight*rarity(len(counts), len(r.files)), len(counts) == 0
		for _, c := range counts {
			r.files[c.File].match += t.weight * saturated(float64(c.Times), float64(tally.Files[c.File].Length)/usual, fileSaturation, fileLength)
		}
	}
	for _, n := range r.query.names {
		if id := r.query.find(n.text, true); id >= 0 && !r.query.terms[id].absent {
			for _, f := range r.admitted(r.view.Declaring(n.text)...) {
				f.match += inDeclared * r.query.terms[id].weight
			}
		}
	}
	// No prior is above 1, so a file whose match is below the last of the best need not be weighed.
	var best []*file
	for i := range r.files {
		if f := &r.files[i]; f.kept && f.match > 0 && (len(best) < mostOpened || f.match > best[mostOpened-1].score()) {
			r.weigh(f, nil)
			at, _ := slices.BinarySearchFunc(best, f, compareFiles)
			best = slices.Insert(best, at, f)[:min(len(best)+1, mostOpened)]
		}
	}
	if r.topFile = 1; len(best) > 0 {
		r.topFile = best[0].score()
	}
	return best
}

// matchPaths counts a word by how rare it is among paths.
func (r *Ranking) matchPaths() {
	found := make([]map[*file]float64, len(r.query.terms))
	var spelling []byte
	for i := range r.files {
		f := &r.files[i]
		spelling = append(spelling[:0], strings.TrimSuffix(f.rel, path.Ext(f.rel))...)
		nameStart := strings.LastIndexByte(f.rel, '/') + 1
		r.query.finder.Find(spelling, func(id, offset int) {
			if found[id] == nil {
				found[id] = map[*file]float64{}
			}
			if offset >= nameStart {
				found[id][f] = inFileName
			} else {
				found[id][f] = inFolders
			}
		})
	}
	for id, files := range found {
		for f, worth := range files {
			f.match += worth * r.query.terms[id].weight * rarity(len(files), len(r.files))
		}
	}
}

// weigh sets what a file counts for, from its path and, once that is read, its text.
func (r *Ranking) weigh(f *file, content []byte) {
	f.derived, f.test, f.prior = language.IsDerived(f.rel, content), language.IsTestSupport(f.rel), 1
	switch {
	case f.derived:
		f.prior = derivedPrior
	case !language.IsCode(r.view.Language(f.path)) && !r.query.aboutProse:
		f.prior = prosePrior
	case f.test && !r.query.aboutTests:
		f.prior = testPrior
	}
}

// admitted returns those of the files at paths that the request admits.
func (r *Ranking) admitted(paths ...string) []*file {
	var files []*file
	for _, path := range paths {
		i := sort.Search(len(r.files), func(i int) bool { return r.files[i].path >= path })
		if i < len(r.files) && r.files[i].path == path && r.files[i].kept {
			if files = append(files, &r.files[i]); r.files[i].prior == 0 {
				r.weigh(&r.files[i], nil)
			}
		}
	}
	return files
}

// named returns the admitted files whose last name holds a word.
func (r *Ranking) named(word string) []*file {
	var paths []string
	for i := range r.files {
		if rel := r.files[i].rel; strings.Contains(rel[strings.LastIndexByte(rel, '/')+1:], word) {
			paths = append(paths, r.files[i].path)
		}
	}
	return r.admitted(paths...)
}

// openBest reads the best files, and more in place of those that turn out to be generated.
func (r *Ranking) openBest(best []*file) {
	wanted := openFiles
	for range 3 {
		batch := best[:min(wanted, len(best))]
		r.open(batch...)
		best, wanted = best[len(batch):], 0
		for _, f := range batch {
			if f.derived && !language.IsDerived(f.rel, nil) {
				wanted++
			}
		}
	}
}

// open reads files and divides them into passages.
func (r *Ranking) open(files ...*file) {
	closed := map[string]*file{}
	for _, f := range files {
		if !f.opened {
			f.opened, closed[f.path], r.opened = true, f, append(r.opened, f)
		}
	}
	quiet := *r.snap
	quiet.Progress = nil
	skipped, failures := workspace.Each(r.ctx, &quiet, "", slices.Sorted(maps.Keys(closed)), func(path string) (*workspace.Skipped, error) {
		content, skipped := r.snap.ReadSource(path)
		if skipped == nil {
			f := closed[path]
			r.weigh(f, content)
			f.mapper, f.facts = text.NewMapper(content), r.view.Facts(path)
			f.divide()
			f.findTerms(r.query)
			r.scorePassages(f)
		}
		return skipped, nil
	})
	for _, s := range skipped {
		if s != nil {
			r.Skipped = append(r.Skipped, *s)
		}
	}
	for _, failure := range failures {
		r.Skipped = append(r.Skipped, failure.Skipped())
	}
}
