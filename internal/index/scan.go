package index

import (
	"bufio"
	"bytes"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"lspmux/internal/language"
	"lspmux/internal/text"
)

// sketch is a Bloom filter of a file's words. It spares a file that is not
// stored from being read again for every name.
type sketch []uint32

func (s sketch) place(t term) (word *uint32, bits uint32) {
	mixed := uint32(t) * 2654435761
	return &s[uint64(t)*uint64(len(s))>>32], 1<<(mixed>>27) | 1<<(mixed>>22&31) | 1<<(mixed>>17&31)
}

func (s sketch) mayHold(terms []term) bool {
	for _, t := range terms {
		if word, bits := s.place(t); *word&bits != bits {
			return false
		}
	}
	return true
}

const pieceBytes = 256 << 10

var pieces = sync.Pool{New: func() any { return new([pieceBytes]byte) }}

// holds reports whether the file on disk has name as a whole word, whatever its
// size. terms are the name's. A binary file has no words.
func (e *entry) holds(name string, terms []term, expired func() bool) (found bool, err error) {
	var learnt sketch
	if known := e.sketch.Load(); known != nil && !known.mayHold(terms) {
		return false, nil
	} else if known == nil && e.scanned.Swap(true) {
		// One search is quicker than a sketch, and a process may need no more.
		learnt = make(sketch, min(e.Size/64+4, 1<<20))
	}
	file, err := os.Open(e.Path)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	buffer := pieces.Get().(*[pieceBytes]byte)
	defer pieces.Put(buffer)
	scanner := bufio.NewScanner(file)
	scanner.Buffer(buffer[:], pieceBytes)
	scanner.Split(splitPieces)
	for first, wide := true, false; (!found || learnt != nil) && scanner.Scan(); first = false {
		piece := scanner.Bytes()
		if wide = wide || first && text.IsWide(piece, language.IsSource(e.Language, e.Path)); wide {
			piece = bytes.ReplaceAll(piece, []byte{0}, nil) // leaves the ASCII names readable
		} else if first && text.IsBinary(piece, language.IsSource(e.Language, e.Path)) {
			break
		}
		if expired() {
			return false, ErrLate
		}
		if found = found || text.HasWord(piece, name); learnt != nil {
			for word := range words(piece) {
				place, bits := learnt.place(termOf(wordTerm, word))
				*place |= bits
			}
		}
	}
	if learnt != nil && scanner.Err() == nil {
		e.sketch.Store(&learnt)
	}
	return found, scanner.Err()
}

// splitPieces fills the buffer and cuts it where no name can stand.
func splitPieces(data []byte, atEnd bool) (int, []byte, error) {
	if len(data) == 0 || !atEnd && len(data) < pieceBytes {
		return 0, nil, nil
	}
	if cut := bytes.LastIndexAny(data, "\n ,;(\""); !atEnd && cut > 0 {
		data = data[:cut]
	}
	return len(data), data, nil
}

// inParallel calls visit with every number below n, on all cores.
func inParallel(n int, visit func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				visit(i)
			}
		})
	}
	workers.Wait()
}
