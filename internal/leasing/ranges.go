package leasing

import (
	"cmp"
	"slices"
)

// A Range is the nodes from First to Last, both included.
type Range struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Ranges is a set of nodes, as ascending ranges that do not overlap. A layout may have far too many nodes
// to list.
type Ranges []Range

// maxNode is the last node of the widest node field.
const maxNode = 1<<61 - 1

// setOf returns the set of nodes, which may be in any order.
func setOf(nodes []int64) Ranges {
	each := make([]Range, len(nodes))
	for k, node := range nodes {
		each[k] = Range{node, node}
	}
	return Ranges{}.with(each...)
}

func (rs Ranges) valid() bool {
	last := int64(-1)
	for _, r := range rs {
		if r.First <= last || r.Last < r.First || r.Last > maxNode {
			return false
		}
		last = r.Last
	}
	return true
}

// with returns the union of rs and more, which may be in any order.
func (rs Ranges) with(more ...Range) Ranges {
	all := slices.Concat(rs, more)
	slices.SortFunc(all, func(a, b Range) int { return cmp.Compare(a.First, b.First) })
	var merged Ranges
	for _, r := range all {
		if end := len(merged) - 1; end >= 0 && r.First <= merged[end].Last+1 {
			merged[end].Last = max(merged[end].Last, r.Last)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// without returns rs less the nodes of cuts, which may be in any order.
func (rs Ranges) without(cuts ...Range) Ranges {
	cuts = Ranges(nil).with(cuts...)
	var rest Ranges
	for _, r := range rs {
		for _, cut := range cuts {
			if cut.First > r.Last || cut.Last < r.First {
				continue
			}
			if cut.First > r.First {
				rest = append(rest, Range{r.First, cut.First - 1})
			}
			r.First = cut.Last + 1
		}
		if r.First <= r.Last {
			rest = append(rest, r)
		}
	}
	return rest
}

// Has reports whether node is in the set.
func (rs Ranges) Has(node int64) bool {
	return slices.ContainsFunc(rs, func(r Range) bool { return r.First <= node && node <= r.Last })
}

func (rs Ranges) count() (n int64) {
	for _, r := range rs {
		n += r.Last - r.First + 1
	}
	return n
}

// nth returns the node that has n others before it.
func (rs Ranges) nth(n int64) int64 {
	for n > rs[0].Last-rs[0].First {
		n, rs = n-rs[:1].count(), rs[1:]
	}
	return rs[0].First + n
}

// from returns the first node at or after start, or else the first of all.
func (rs Ranges) from(start int64) int64 {
	for _, r := range rs {
		if r.Last >= start {
			return max(r.First, start)
		}
	}
	return rs[0].First
}
