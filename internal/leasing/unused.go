package leasing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/firn/firn/internal/core"
)

// maxUnusedRaces ends the search for an unused node. Each race that is lost is another client's progress, so more mean
// a broken store.
const maxUnusedRaces = 160

// ClaimUnused takes one of nodes that has never had a record and was never reserved. Leases grant only the
// present, so no ID of that node exists yet, and every tick below floor is the caller's alone. The floor is the
// tick after the present one, or the layout's end. Nothing needs renewing or releasing: the record that it leaves
// is a released window that ends at the floor.
//
// The ledger needs a layout. Errors match ErrNoUnusedNode, ErrNoNamespace (only if mustExist), ErrMayForget, ErrMismatch,
// ErrClockSkew, ErrContended or store.ErrBadRecord, or come from the store.
func (l *Ledger) ClaimUnused(ctx context.Context, nodes Range, mustExist bool) (node int64, floor core.Tick, err error) {
	grid := core.NewGrid(l.Layout)
	var written NodeRecord
	for range maxUnusedRaces {
		v, err := l.readForUnused(ctx, mustExist)
		if err != nil {
			return 0, 0, err
		}
		past, err := v.pastReservations()
		if err != nil {
			return 0, 0, l.named(err)
		}
		// A writer that does not lease may have issued IDs on any node that was ever reserved.
		unreserved := Ranges{nodes}.without(slices.Concat(past.Nodes, v.Meta.Reserved)...)
		// As in rule 1, only what is read back counts. A reservation made meanwhile shows here.
		if written.Version != "" && v.Nodes[node].Version == written.Version && unreserved.Has(node) {
			return node, floor, nil
		}
		unused := unreserved.without(setOf(slices.Collect(maps.Keys(v.Nodes)))...)
		if len(unused) == 0 {
			return 0, 0, l.named(fmt.Errorf("%w: each of nodes %d to %d has been leased, backfilled or reserved", ErrNoUnusedNode, nodes.First, nodes.Last))
		}
		node, floor = unused.nth(l.Rand.Int64N(unused.count())), min(grid.TickAt(v.wall)+1, grid.End())
		if sparesOf(l.Layout, v.snapshot).Has(node) {
			floor = min(floor, v.spareLimit(grid))
		}
		written = NodeRecord{Version: l.random(), Tenure: Tenure{l.NewHolder(), grid.Start(0).Millis(), grid.Start(floor).Millis()}, Released: true}
		if err := l.swap(ctx, v, writeOf(nodeKey(node), written)); err != nil && !isContended(err) {
			return 0, 0, err
		}
	}
	return 0, 0, ErrContended
}

// readForUnused returns the whole namespace, if its store can vouch for the past of its nodes.
func (l *Ledger) readForUnused(ctx context.Context, mustExist bool) (*View, error) {
	v, err := l.read(ctx)
	if err != nil {
		return nil, err
	}
	switch err := v.vouch(); {
	case err != nil:
		return nil, l.named(err)
	case mustExist && v.Meta.Version == "":
		return nil, l.named(fmt.Errorf("%w; check the name and the store, or if no writer has started yet, "+
			"create it with firn nodes init or lease.Init", ErrNoNamespace))
	case v.Meta.Layout != "":
		// The Meta is left alone: to bring its history up to date could make the newcomers wait.
		return v, l.named(l.checkLayout(&v.Meta))
	}
	return l.amend(ctx, nil, func(v *View, _ *Meta) error { return v.vouch() })
}

// vouch returns an error unless a node with no record in v has never had one.
func (v *View) vouch() error {
	switch {
	case v.snapshot.History != "":
		return fmt.Errorf("%w: it can forget records; if it never loses a write, declare it durable", ErrMayForget)
	case v.Meta.fence(0) != 0:
		return fmt.Errorf("%w: it has been used as one that can forget records, and may have", ErrMayForget)
	case !v.LastFailover().IsZero():
		return fmt.Errorf("%w: its database crashed or failed over by %s; if you know that it has never lost a write, "+
			"add failover=trust to the store's URL for this run (sqlstore.WithFailover)", ErrMayForget, v.LastFailover().UTC().Format(time.RFC3339))
	}
	return cmp.Or(v.damage, v.checkSkew())
}

func (v *View) pastReservations() (Reservations, error) {
	stored, found := v.snapshot.Records[reservedKey]
	if !found {
		return Reservations{}, nil
	}
	return Decode[Reservations](reservedKey, stored)
}

// rememberReserved adds nodes to those that have ever been reserved.
func (l *Ledger) rememberReserved(ctx context.Context, nodes Ranges) error {
	for range maxRaces {
		v, err := l.read(ctx, metaKey, reservedKey)
		if err != nil {
			return err
		}
		if v.Meta.Version == "" {
			return nil // without a Meta, any other record would be damage
		}
		past, err := v.pastReservations()
		if err != nil {
			return l.named(err)
		}
		all := past.Nodes.with(nodes...)
		if slices.Equal(all, past.Nodes) {
			return nil
		}
		if len(all) > maxReservedRanges {
			all = Ranges{{all[0].First, all[len(all)-1].Last}} // to name too many is safe
		}
		if err := l.swap(ctx, v, writeOf(reservedKey, Reservations{l.random(), all})); !isContended(err) {
			return err
		}
	}
	return ErrContended
}
