package backfill

import (
	"fmt"
	"sync"
	"time"

	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// A Generator makes IDs for past times on one node. It is safe for concurrent use, holds nothing open, and
// needs no closing.
type Generator struct {
	layout layout.Layout
	grid   core.Grid
	node   int64
	// epoch and cutoff bound the times that At takes.
	epoch, cutoff time.Time
	// floor is the first tick that belongs to whoever uses the node next.
	floor      core.Tick
	spillTicks core.Tick

	mu   sync.Mutex
	used *ticks
}

// New returns a generator on a node that you choose. Its IDs are unique among themselves. They differ from
// all others only if you see to it that
//
//  1. no writer made IDs on that node at the times that you ask for, or in the spill limit after them, and
//  2. no other generator of this package, in this process or another, is given that node for those times.
//
// Two generators on one node return the same IDs for the same calls. [Open] sees to both conditions for you.
// Errors match [store.ErrInvalid], [layout.ErrInvalid], [layout.ErrRange] or [engine.ErrBeforeEpoch].
func New(l layout.Layout, node int64, opts ...Option) (*Generator, error) {
	o, err := applyOptions(opts)
	if err != nil {
		return nil, err
	}
	if o.namespace != "" || o.nodes != nil {
		return nil, fmt.Errorf("%w: a namespace or a node range needs a store; use Open", store.ErrInvalid)
	}
	now := time.Now()
	if err := check(l, node, now); err != nil {
		return nil, err
	}
	// An engine that starts now begins at the next tick.
	grid := core.NewGrid(l)
	return newGenerator(l, node, now, grid.TickAt(timeline.MicrosAt(now))+1, o), nil
}

// check returns an error unless l has that node, and a past.
func check(l layout.Layout, node int64, now time.Time) error {
	if err := core.CheckNode(l, node); err != nil {
		return err
	}
	if now.Before(l.Epoch()) {
		return fmt.Errorf("%w: it is %s, and the clock shows %s", engine.ErrBeforeEpoch, format(l.Epoch()), format(now))
	}
	return nil
}

func newGenerator(l layout.Layout, node int64, now time.Time, floor core.Tick, o options) *Generator {
	grid := core.NewGrid(l)
	g := &Generator{
		layout: l, grid: grid, node: node, epoch: l.Epoch(), cutoff: now.UTC(),
		floor: min(floor, grid.End()), spillTicks: grid.Ticks(o.spillLimit),
		used: newTicks(l.SequenceBits()),
	}
	if start := grid.Start(g.floor).Time().UTC(); start.Before(g.cutoff) {
		g.cutoff = start
	}
	return g
}

// At returns a new ID that carries t, rounded down to its tick. If that tick is full, the ID carries the first
// later one that is not, within the spill limit. Times may come in any order. The IDs of one time increase
// from call to call.
//
// Errors match [ErrBeforeEpoch], [ErrNotPast], [ErrFull], or [engine.ErrExpired] for a time after the
// layout's end. The generator is as good after an error as before.
func (g *Generator) At(t time.Time) (layout.ID, error) {
	if t.Before(g.epoch) || !t.Before(g.cutoff) {
		return 0, g.outOfRange(t)
	}
	own := g.grid.TickAt(timeline.MicrosAt(t))
	last := min(own+g.spillTicks, g.floor-1)

	g.mu.Lock()
	tick, sequence, ok := g.used.take(own, last)
	g.mu.Unlock()
	if !ok {
		return 0, g.full(t, own, last)
	}
	return g.grid.Compose(tick, g.node, sequence), nil
}

func (g *Generator) outOfRange(t time.Time) error {
	switch {
	case t.Before(g.epoch):
		return beforeEpoch(g.layout, t, time.Now())
	case !t.Before(g.layout.End()) && t.Before(time.Now()):
		return fmt.Errorf("%w: it has no IDs from %s on, and the time is %s", engine.ErrExpired, format(g.layout.End()), format(t))
	}
	return fmt.Errorf("%w: it is %s, and this run takes times before %s; check its zone", ErrNotPast, format(t), format(g.cutoff))
}

func (g *Generator) full(t time.Time, own, last core.Tick) error {
	if last-own < g.spillTicks {
		return fmt.Errorf("%w: every tick from %s up to this run's cutoff, %s, is full", ErrFull, format(t), format(g.cutoff))
	}
	return fmt.Errorf("%w: the ticks of %s and of the %v after it are full; raise the spill limit",
		ErrFull, format(t), time.Duration(g.spillTicks)*g.layout.Tick())
}

// Node returns the node of g's IDs.
func (g *Generator) Node() int64 { return g.node }

// Cutoff returns the first time that [Generator.At] refuses: the moment at which g was made, or the layout's
// end if that is earlier.
func (g *Generator) Cutoff() time.Time { return g.cutoff }
