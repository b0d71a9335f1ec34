package leasing

import (
	"fmt"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

const (
	// SpareReach is how far past the store's clock a window on a spare node may end.
	SpareReach = 3 * time.Second
	// spareHorizon adds to that the most by which the store's clock may go back in a loss.
	spareHorizon = SpareReach + store.MaxSkew

	// One node in this many is spare, in a layout that has enough of them.
	nodesPerSpare, fewestWithSpares = 16, 256

	// moveEvery is how often the holder of a spare node looks for an ordinary one, which takes a whole listing.
	moveEvery = 10 * time.Second
)

// sparesOf returns the spare nodes. They follow from the layout alone, since a loss would take any record of them.
func sparesOf(l layout.Layout, s store.Snapshot) Ranges {
	if l.Nodes() < fewestWithSpares || s.Horizon == 0 && s.Primary.Horizon == 0 {
		return nil
	}
	return Ranges{{l.Nodes() - l.Nodes()/nodesPerSpare, l.Nodes() - 1}}
}

// A class is the nodes of a client's range that have one horizon, and what a window on them is like just now.
type class struct {
	nodes   Ranges
	spare   bool
	ttl     time.Duration
	ceiling core.Tick
	// fence is the time before which the store may have forgotten a window on them, or 0.
	fence timeline.Micros
}

// classes returns the ordinary nodes and the spare ones, as of v.
func (c *Client) classes(v *View) (ordinary, spare class) {
	ordinary = class{nodes: Ranges{c.Nodes}.without(c.spares...), ttl: c.EffectiveTTL(), fence: v.Fence()}
	spare = class{nodes: Ranges{c.Nodes}.without(ordinary.nodes...), spare: true, ttl: min(ordinary.ttl, SpareReach), fence: v.spareFence(c.spares)}
	ordinary.ceiling = c.ceilingFor(v, ordinary.ttl)
	spare.ceiling = min(ordinary.ceiling, v.spareLimit(c.grid))
	return ordinary, spare
}

// spareLimit is rule 4 for a spare node. Neither a burst nor the client's clock adds to it.
func (v *View) spareLimit(grid core.Grid) core.Tick {
	return grid.TickAt(v.Now + timeline.MicrosOf(SpareReach))
}

// spareFence is rule 5 for spare nodes.
func (v *View) spareFence(spares Ranges) timeline.Micros {
	lostAt := max(v.Meta.LostAt, v.failedOverAt())
	for node, record := range v.Nodes {
		// Release f57447d knew no spare nodes. If one of its long windows was open at the loss, the store may have
		// forgotten others, which can outlast it.
		if spares.Has(node) && record.Ceiling > lostAt && record.Reach != timeline.MillisOf(SpareReach) {
			return v.Fence()
		}
	}
	return min(v.Fence(), (lostAt + timeline.MillisOf(spareHorizon)).Micros())
}

// misfit returns why a window on a spare node would be of little use to this client, or nil.
func (c *Client) misfit(v *View) error {
	ahead := max(v.wall-v.latency-v.Now, 0).Duration()
	if c.Engine.Burst+2*c.Layout.Tick()+ahead <= SpareReach/2 {
		return nil
	}
	return fmt.Errorf("nodes %d to %d are spare, and a burst of %v, ticks of %v and a clock %v ahead of the store's do not fit their windows of %v",
		c.spares[0].First, c.spares[0].Last, c.Engine.Burst, c.Layout.Tick(), ahead.Round(time.Millisecond), SpareReach)
}

// onSpares returns how many spare nodes the client holds and renews.
func (c *Client) onSpares() (n int) {
	for _, claim := range c.claims {
		if c.spares.Has(claim.Node) && !claim.leaving {
			n++
		}
	}
	return n
}

// StaysOnSpare reports whether the client holds a spare node, and has found no ordinary one to wait for.
func (c *Client) StaysOnSpare() bool { return c.onSpares() > 0 && c.noOrdinary }

// ShortestTTL returns how far ahead the shortest of the client's windows reaches.
func (c *Client) ShortestTTL() time.Duration {
	if c.onSpares() > 0 {
		return min(c.EffectiveTTL(), SpareReach)
	}
	return c.EffectiveTTL()
}
