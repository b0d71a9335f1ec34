package leasing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/firn/firn/layout"
)

// maxReservedRanges keeps the Meta, which every renewal reads, small.
const maxReservedRanges = 1024

// Reserve reserves nodes in a store that will not forget it. It returns the last of the windows that may still
// be open on them, or nil once they are free.
func (l *Ledger) Reserve(ctx context.Context, nodes []Range) (*Blocked, error) {
	v, err := l.read(ctx, metaKey)
	if err != nil {
		return nil, err
	}
	if v.snapshot.History != "" {
		rest := l.widestWithout(v, nodes)
		return nil, fmt.Errorf("lease: %w: it is not declared durable, and could forget the reservation; give every client a node range "+
			"that leaves these nodes out, such as --node-range %d-%d (lease.WithNodeRange)", ErrMayForget, rest.First, rest.Last)
	}
	if err := l.SetReserved(ctx, true, nodes...); err != nil {
		return nil, err
	}
	if v, err = l.Inspect(ctx); err != nil {
		return nil, err
	}
	last := &Blocked{Reason: errors.New("the store may have forgotten a lease on them"), At: v.Fence()}
	for node, record := range v.Nodes {
		if end := record.Ceiling.Micros(); end > last.At && Ranges(nodes).Has(node) {
			last.Reason, last.At = fmt.Errorf("node %d is leased to %q", node, record.name()), end
		}
	}
	// The new writer is likely to run on this host, so its clock must have passed the end too.
	if last.For = (last.At - min(v.Now, v.wall)).Duration(); last.For <= 0 {
		return nil, nil
	}
	return last, nil
}

// widestWithout returns the widest range of the namespace's nodes that has none of nodes, as an example.
func (l *Ledger) widestWithout(v *View, nodes []Range) Range {
	const usualNodes = 1024
	all := Range{Last: usualNodes - 1}
	recorded, _ := v.Meta.ParseLayout() // it was checked when read
	if known := cmp.Or(l.Layout, recorded); known.IsValid() {
		all.Last = known.Nodes() - 1
	}
	rest := Ranges{all}.without(nodes...)
	if len(rest) == 0 {
		return all
	}
	return slices.MaxFunc(rest, func(a, b Range) int { return cmp.Compare(a.Last-a.First, b.Last-b.First) })
}

// SetReserved adds nodes to the reserved ones, or takes them out.
//
// Every grant reads the Meta after its own write. So a window that a later Inspect does not show will never
// be granted on a reserved node.
func (l *Ledger) SetReserved(ctx context.Context, reserved bool, nodes ...Range) error {
	var highest int64
	for _, r := range nodes {
		if !(Ranges{r}).valid() {
			return fmt.Errorf("%w: nodes %d to %d", layout.ErrRange, r.First, r.Last)
		}
		highest = max(highest, r.Last)
	}
	v, err := l.amend(ctx, []string{metaKey}, func(v *View, meta *Meta) error {
		switch recorded, _ := meta.ParseLayout(); {
		case !reserved:
			meta.Reserved = meta.Reserved.without(nodes...)
		case recorded.IsValid() && highest >= recorded.Nodes():
			return fmt.Errorf("%w: layout %v has nodes 0 to %d, and no node %d", layout.ErrRange, recorded, recorded.Nodes()-1, highest)
		default:
			meta.Reserved = meta.Reserved.with(nodes...)
		}
		if len(meta.Reserved) > maxReservedRanges {
			return fmt.Errorf("lease: more than %d separate ranges of nodes would be reserved", maxReservedRanges)
		}
		// Release d75ca1d kept no note of its reservations. One must not go before it has its note.
		return l.rememberReserved(ctx, v.Meta.Reserved)
	})
	if err != nil {
		return err
	}
	return l.rememberReserved(ctx, v.Meta.Reserved)
}
