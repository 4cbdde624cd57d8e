package index

import (
	"math/bits"
	"slices"
)

// components returns the sets of nodes that reach each other, importers before
// what they import, and the set of each node.
func (g *Graph) components() (sets [][]int32, setOf []int32) {
	// Kosaraju's two passes. Go's stacks grow, so a long chain of imports is safe.
	seen := make([]bool, len(g.out))
	var finished []int32
	var visit func(edges [][]int32, node int32, into *[]int32)
	visit = func(edges [][]int32, node int32, into *[]int32) {
		if seen[node] {
			return
		}
		seen[node] = true
		for _, next := range edges[node] {
			visit(edges, next, into)
		}
		*into = append(*into, node)
	}
	for node := range g.out {
		visit(g.out, int32(node), &finished)
	}
	clear(seen)
	setOf = make([]int32, len(g.out))
	for _, node := range slices.Backward(finished) {
		var set []int32
		if visit(g.in, node, &set); set != nil {
			for _, member := range set {
				setOf[member] = int32(len(sets))
			}
			sets = append(sets, set)
		}
	}
	return sets, setOf
}

// Cycle is a set of files that import each other.
type Cycle struct {
	Files []string // sorted
	// Path is a shortest way from the first of them back to itself, which it names once.
	Path []string
}

// Cycles returns the cycles of imports, in the order of their first files.
func (g *Graph) Cycles() []Cycle {
	sets, setOf := g.components()
	sets = slices.DeleteFunc(sets, func(set []int32) bool { return len(set) == 1 })
	for _, set := range sets {
		slices.Sort(set)
	}
	slices.SortFunc(sets, slices.Compare)
	cycles := make([]Cycle, len(sets))
	for i, set := range sets {
		start := set[0]
		cameFrom := map[int32]int32{}
		for queue := []int32{start}; len(queue) > 0; queue = queue[1:] {
			for _, next := range g.out[queue[0]] {
				if _, seen := cameFrom[next]; !seen && setOf[next] == setOf[start] {
					cameFrom[next], queue = queue[0], append(queue, next)
				}
			}
		}
		way := []int32{start}
		for node := cameFrom[start]; node != start; node = cameFrom[node] {
			way = append(way, node)
		}
		slices.Reverse(way[1:])
		cycles[i] = Cycle{Files: g.paths(set), Path: g.paths(way)}
	}
	return cycles
}

// Reach returns, for each of Files, how many others import it directly or through more.
func (g *Graph) Reach() []int {
	sets, setOf := g.components()
	counts := make([]int, len(sets))
	// Importers are followed a band at a time, as a bit for every pair of files is too much.
	const bandWords = 16
	bands := make([][bandWords]uint64, len(sets))
	for first := 0; first < len(g.Files); first += 64 * bandWords {
		clear(bands)
		for i, set := range setOf[first:min(first+64*bandWords, len(g.Files))] {
			bands[set][i/64] |= 1 << (i % 64)
		}
		for i, set := range sets {
			if bands[i] == [bandWords]uint64{} {
				continue
			}
			for _, word := range bands[i] {
				counts[i] += bits.OnesCount64(word)
			}
			for _, node := range set {
				for _, to := range g.out[node] {
					for w, word := range &bands[i] {
						bands[setOf[to]][w] |= word
					}
				}
			}
		}
	}
	reach := make([]int, len(g.Files))
	for node := range reach {
		reach[node] = counts[setOf[node]] - 1
	}
	return reach
}
