package leasing

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/firn/firn/internal/core"
)

// claim writes records for as many nodes as the client is short of, and for ordinary ones in place of its spares.
func (c *Client) claim(ctx context.Context, v *View) (offers []offer, err error) {
	ordinary, spare := c.classes(v)
	short := c.shortfall()
	best, last := c.survey(v, ordinary), c.survey(v, spare)
	c.forgetTaken(v)
	c.noOrdinary = !best.fenced && best.count() == 0
	if best.fenced {
		c.moveAt = min(c.moveAt, c.Line.Read().Mono+best.fence-v.Now)
	}
	if !c.served && best.count()+last.count() < int64(short) {
		// A pool that waits for the rest frees its part, or two such pools would wait for each other.
		c.drop(c.claims...)
		_ = c.release(ctx, v, c.written()) // the next round tries again
		return nil, c.obstacle(v, best, last)
	}
	if offers, err = c.claimFrom(ctx, v, &best, short+c.onSpares()); err == nil {
		var more []offer
		more, err = c.claimFrom(ctx, v, &last, short-len(offers))
		offers = append(offers, more...)
	}
	if err == nil && len(offers) < short {
		err = c.obstacle(v, best, last)
	}
	return offers, err
}

// claimFrom writes records for up to n nodes of s.
func (c *Client) claimFrom(ctx context.Context, v *View, s *survey, n int) (offers []offer, err error) {
	for races := 0; len(offers) < n; {
		node, found := c.pick(s, v, races)
		if races == maxRaces || (!found && races > 0) {
			return offers, ErrContended
		}
		if !found {
			break
		}
		claim := &Claim{Node: node, Floor: c.floorFor(node, v, s.class), previous: c.predecessor(node, v)}
		switch o, err := c.write(ctx, v, claim, s.ceiling); {
		case err == nil:
			offers = append(offers, o)
		case isContended(err):
			races++
		default:
			return offers, err
		}
	}
	return offers, nil
}

// obstacle returns what the client waits for: the nearer fence, or else a node.
func (c *Client) obstacle(v *View, ordinary, spare survey) error {
	switch enough := ordinary.usable+spare.usable >= int64(c.Count); {
	case !enough && spare.misfit != nil:
		return fmt.Errorf("%w in namespace %q: %w; ask for other nodes", ErrNoFreeNode, c.Namespace, spare.misfit)
	case !enough:
		return c.noFreeNode(v)
	case spare.fenced, ordinary.usable == 0:
		ordinary = spare
	}
	return cmp.Or[error](ordinary.obstacle, &Blocked{c.noFreeNode(v), (ordinary.soonest - v.Now).Duration(), ordinary.soonest})
}

// mayClaim returns what stands in the way of every node of a class alike.
func (c *Client) mayClaim(v *View, k class) error {
	if v.Now < k.fence { // rule 5
		wait := (k.fence - v.Now).Duration()
		cause := ErrForgotten
		if !v.LastFailover().IsZero() {
			cause = ErrFailedOver
		}
		reason := fmt.Errorf("%w; namespace %q must wait %v for leases that it may have forgotten", cause, c.Namespace, wait.Round(100*time.Millisecond))
		return &Blocked{reason, wait, k.fence}
	}
	floor := c.lowestFloor(v, k)
	if err := c.grid.CheckTick(floor); err != nil {
		return err
	}
	if !c.canUse(floor, v, k) {
		lead := (c.grid.Start(floor) - v.wall).Duration()
		reason := fmt.Errorf("%w: a window would start %v ahead of this clock and end %v ahead", ErrNoFreeNode,
			lead, (c.grid.Start(k.ceiling) - v.wall).Duration())
		return &Blocked{reason, lead, c.grid.Start(floor)}
	}
	return nil
}

func (c *Client) noFreeNode(v *View) error {
	reserved := Ranges{c.Nodes}.count() - Ranges{c.Nodes}.without(v.Meta.Reserved...).count()
	if pinned := c.Nodes.First; pinned == c.Nodes.Last && v.Nodes[pinned].IsLive(v) && reserved == 0 {
		record := v.Nodes[pinned]
		return fmt.Errorf("%w in namespace %q: node %d is held by %q until %s; stop that process, or ask for another node", ErrNoFreeNode,
			c.Namespace, pinned, record.name(), record.Ceiling.Micros().Time().UTC().Format(time.RFC3339))
	}
	return fmt.Errorf("%w in namespace %q: it needs %d of nodes %d to %d, of which %d are reserved and too many others are held",
		ErrNoFreeNode, c.Namespace, c.Count, c.Nodes.First, c.Nodes.Last, reserved)
}

// lowestFloor skips the present tick, in which an unleased predecessor may have used the node.
func (c *Client) lowestFloor(v *View, k class) core.Tick {
	floor := max(c.floor, c.grid.TickAt(v.wall)+1)
	if k.fence != 0 {
		floor = max(floor, c.tickFrom(k.fence)) // rule 5
	}
	return floor
}

// floorFor is rule 2. A record of our own is a window that only we can have used, and c.floor is above
// whatever we did use.
func (c *Client) floorFor(node int64, v *View, k class) core.Tick {
	record, found := v.Nodes[node]
	switch {
	case !found:
		return c.lowestFloor(v, k)
	case c.wrote(node, v):
		return max(c.lowestFloor(v, k), c.tickFrom(record.Floor.Micros()))
	}
	return max(c.lowestFloor(v, k), c.tickFrom(record.Ceiling.Micros()))
}

// canUse reports whether a window could serve at once, and would last until it is renewed.
func (c *Client) canUse(floor core.Tick, v *View, k class) bool {
	gap := (c.grid.Start(floor-1-c.grid.Ticks(c.Engine.Burst)) - v.wall).Duration()
	roomy := k.ceiling-floor >= c.grid.Ticks(k.ttl/4) || k.ceiling == c.grid.End()
	return floor < k.ceiling && roomy && gap <= c.Engine.Clock.BorrowLimit
}

func (c *Client) predecessor(node int64, v *View) *Tenure {
	record, found := v.Nodes[node]
	if !found || c.wrote(node, v) {
		return record.Previous
	}
	return &record.Tenure
}
