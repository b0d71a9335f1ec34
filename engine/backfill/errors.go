package backfill

import (
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/internal/leasing"
	"github.com/firn/firn/layout"
)

var (
	// ErrBeforeEpoch reports a time before the layout's epoch. The message suggests an epoch that holds it.
	ErrBeforeEpoch = errors.New("backfill: the time is before the layout's epoch")
	// ErrNotPast reports a time at or after the generator's cutoff.
	ErrNotPast = errors.New("backfill: the time is not in the past")
	// ErrFull reports a time whose tick is full, as is every tick that it may spill into.
	ErrFull = errors.New("backfill: no ID is left for the time")

	// ErrNoUnusedNode reports that every node in the range has been leased, backfilled or reserved.
	ErrNoUnusedNode = leasing.ErrNoUnusedNode
	// ErrNoNamespace reports that the store has no record of the namespace that [WithNamespace] names.
	ErrNoNamespace = leasing.ErrNoNamespace
	// ErrMayForget reports a store that cannot vouch for a node's past, because it may have lost the node's record:
	// a Redis that is not declared durable, or a database that has failed over.
	ErrMayForget = leasing.ErrMayForget
)

func beforeEpoch(l layout.Layout, t, now time.Time) error {
	remedy := "no layout of these widths holds both that time and the present, so check whether it is a placeholder"
	year := time.Date(t.UTC().Year(), time.January, 1, 0, 0, 0, 0, time.UTC)
	earlier, err := layout.New(l.TimeBits(), l.NodeBits(), l.SequenceBits(), layout.WithEpoch(year), layout.WithTick(l.Tick()))
	if err == nil && earlier.End().After(now) {
		remedy = fmt.Sprintf("if no ID of this layout is stored yet, use epoch=%s, which lasts until %d",
			year.Format(time.DateOnly), earlier.End().Year())
	}
	return fmt.Errorf("%w: it is %s, and the epoch is %s; %s", ErrBeforeEpoch, format(t), format(l.Epoch()), remedy)
}

func format(t time.Time) string { return t.UTC().Format(time.RFC3339Nano) }
