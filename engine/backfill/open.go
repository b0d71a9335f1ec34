package backfill

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/leasing"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// Open takes from s a node that has never been leased, backfilled or reserved, and returns a generator for its
// past. Neither another run nor any lease can repeat its IDs. The generator does not use ctx or s again.
//
// The store and the namespace must be those that the table's writers lease from. The store knows nothing of
// writers that did not lease, so first give their nodes to [lease.Reserve].
//
// Errors match [ErrNoUnusedNode], [ErrNoNamespace], [ErrMayForget], [lease.ErrMismatch], [lease.ErrClockSkew],
// [store.ErrBadRecord] or those of [New], or come from the store.
func Open(ctx context.Context, s store.Leases, l layout.Layout, opts ...Option) (*Generator, error) {
	o, err := applyOptions(opts)
	if err != nil {
		return nil, err
	}
	nodes := leasing.Range{Last: l.Nodes() - 1}
	if o.nodes != nil {
		nodes = leasing.Range(*o.nodes)
	}
	if err := cmp.Or(check(l, nodes.First, time.Now()), check(l, nodes.Last, time.Now())); err != nil {
		return nil, err
	}
	ledger, err := leasing.NewLedger(s, l, cmp.Or(o.namespace, lease.DefaultNamespace), timeline.System())
	if err != nil {
		return nil, err
	}
	defer leasing.Retain(s)()
	node, floor, err := ledger.ClaimUnused(ctx, nodes, o.namespace != "")
	if err != nil {
		return nil, fmt.Errorf("backfill: %w", err)
	}
	return newGenerator(l, node, time.Now(), floor, o), nil
}
