package ast

import (
	"iter"
	"slices"
)

// Matches yields the matches that start at root or inside it: by their first
// node in preorder, then by pattern. As in tree-sitter, a match is left out when
// another of the same pattern has all of its captures. root is of the query's language.
func (q *Query) Matches(root Node) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		if root.IsZero() {
			return
		}
		r := queryRun{query: q, tree: root.tree, nodes: root.tree.nodes}
		for i, after := root.index, int32(root.After()); i < after; i++ {
			for _, id := range q.byKind[r.nodes[i].kind] {
				p := &q.patterns[id]
				r.steps, r.start, r.found = p.steps, i, r.found[:0]
				if r.run(0, r.nodes[i].parent, i); len(r.found) == 0 {
					continue
				}
				for _, captures := range r.widest(id) {
					if p.hold(captures) && !yield(Match{int(id), captures, p.properties}) {
						return
					}
				}
			}
		}
	}
}

// queryRun is the state of one pass over a tree.
type queryRun struct {
	query *Query
	tree  *Tree
	nodes []node

	steps []step
	start int32       // the node that the pattern must take first
	taken []taken     // the captures on the way to the current step
	found [][]Capture // the captures of each way to opAccept
	slab  []Capture   // room for them, so that a match costs no allocation of its own

	atNode, atSiblings kept
}

type taken struct{ id, node int32 }

// run follows the steps from pc, taking children of parent from next on, and
// reports whether any way was accepted.
func (r *queryRun) run(pc int, parent, next int32) bool {
	accepted := false
	for {
		switch s := &r.steps[pc]; s.op {
		case opNode:
			return r.take(pc, parent, next) || accepted
		case opLeave:
			for i := next; s.closeness != anyLater && i < r.nodes[parent].after; i = r.nodes[i].after {
				if r.nodes[i].flags&flagNamed != 0 {
					return accepted
				}
			}
			pc, parent, next = pc+1, r.nodes[parent].parent, r.nodes[parent].after
		case opFork, opPrefer:
			if r.run(pc+1, parent, next) {
				if accepted = true; s.op == opPrefer {
					return true
				}
			}
			pc = s.target
		case opJump:
			pc = s.target
		case opAccept:
			if next == r.start {
				return accepted
			}
			r.accept()
			return true
		}
	}
}

func (r *queryRun) take(pc int, parent, next int32) bool {
	s := &r.steps[pc]
	end, inRun := next+1, false
	if next == r.start {
		inRun = s.runStart && r.passes(s, Node{r.tree, next}.Prev())
	} else if parent < 0 {
		return false
	} else {
		end = r.nodes[parent].after
	}
	accepted := false
	for i := next; i < end; i = r.nodes[i].after {
		n := &r.nodes[i]
		passes := (s.kind == n.kind || s.kind == 0) && r.passes(s, Node{r.tree, i})
		if passes && !inRun {
			mark := len(r.taken)
			for _, id := range s.captures {
				r.taken = append(r.taken, taken{int32(id), i})
			}
			if s.enter {
				accepted = r.run(pc+1, i, i+1) || accepted
			} else {
				accepted = r.run(pc+1, parent, n.after) || accepted
			}
			if r.taken = r.taken[:mark]; s.firstOnly {
				break
			}
		}
		if inRun = passes && s.runStart; s.closeness == adjacent || s.closeness == nextNamed && n.flags&flagNamed != 0 {
			break
		}
	}
	return accepted
}

func (r *queryRun) passes(s *step, at Node) bool {
	n := at.data()
	if at.IsZero() || s.kind != 0 && s.kind != n.kind || s.field != 0 && s.field != n.field || n.flags&s.flags != s.flags {
		return false
	}
	if s.kind == 0 && n.flags&flagMissing > s.flags&flagMissing {
		return false // a wildcard stands for something that was written
	}
	for _, field := range s.without {
		if !at.ChildByFieldID(field).IsZero() {
			return false
		}
	}
	return true
}

func (r *queryRun) accept() {
	if cap(r.slab)-len(r.slab) < len(r.taken) {
		r.slab = make([]Capture, 0, max(len(r.taken), min(2*cap(r.slab), 512), 16))
	}
	from := len(r.slab)
	for _, t := range r.taken {
		r.slab = append(r.slab, Capture{int(t.id), r.query.captures[t.id], Node{r.tree, t.node}})
	}
	r.found = append(r.found, slices.Clip(r.slab[from:]))
}

// widest returns what was found, less each way whose captures another way has too.
func (r *queryRun) widest(pattern int32) [][]Capture {
	seen := &r.atSiblings
	if !r.query.patterns[pattern].siblings {
		if allDiffer(r.found) {
			return r.found
		}
		seen = &r.atNode
		*seen = nil
	}
	if *seen == nil {
		*seen = kept{}
	}
	order := make([]int, len(r.found))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return len(r.found[b]) - len(r.found[a]) })
	longest := order[0]
	order = slices.DeleteFunc(order, func(i int) bool {
		if len(r.found[i]) == 0 {
			return i != longest
		}
		return !seen.add(pattern, r.found[i])
	})
	slices.Sort(order)
	for to, from := range order {
		r.found[to] = r.found[from]
	}
	return r.found[:len(order)]
}

// allDiffer is a quick proof for the usual case: as many captures each time,
// the last moving forward.
func allDiffer(found [][]Capture) bool {
	for i := 1; i < len(found); i++ {
		a, b := found[i-1], found[i]
		if len(a) != len(b) || len(a) == 0 || a[len(a)-1].Node.index >= b[len(b)-1].Node.index {
			return false
		}
	}
	return true
}

// kept lists the matches that hold each capture.
type kept map[keptKey][][]Capture

type keptKey struct{ pattern, id, node int32 }

// add records a match, unless an earlier one has all of its captures.
func (k kept) add(pattern int32, captures []Capture) bool {
	var rivals [][]Capture
	for i, c := range captures {
		if holders := k[keptKey{pattern, int32(c.ID), c.Node.index}]; i == 0 || len(holders) < len(rivals) {
			rivals = holders
		}
	}
	for _, rival := range rivals {
		rest := captures
		for _, c := range rival {
			if len(rest) > 0 && c == rest[0] {
				rest = rest[1:]
			}
		}
		if len(rest) == 0 {
			return false
		}
	}
	for _, c := range captures {
		key := keptKey{pattern, int32(c.ID), c.Node.index}
		k[key] = append(k[key], captures)
	}
	return true
}
