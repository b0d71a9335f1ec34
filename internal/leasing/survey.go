package leasing

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/firn/firn/internal/timeline"
)

// A survey sorts the nodes of one class that a client may draw from.
type survey struct {
	class
	// usable counts the nodes that the client could hold, if they were free.
	usable int64
	// misfit is why it can use no spare node, and obstacle why it can claim none of the class just now.
	misfit, obstacle error
	// fenced says that the obstacle is the wait after a loss.
	fenced bool
	// Each is tried before the next: nodes that already have a record of ours, nodes free from the present
	// tick, and nodes whose last window ended ahead of our clock.
	tiers [3]Ranges
	// soonest is when the first node that is not free may become so.
	soonest timeline.Micros
}

func (s *survey) count() int64 { return slices.Concat(s.tiers[:]...).count() }

func (c *Client) survey(v *View, k class) survey {
	s := survey{class: k, soonest: math.MaxInt64 / 2}
	eligible := k.nodes.without(v.Meta.Reserved...)
	if k.spare && len(eligible) > 0 {
		s.misfit = c.misfit(v)
	}
	if len(eligible) == 0 || s.misfit != nil {
		return s
	}
	s.usable, s.fenced = eligible.count(), v.Now < k.fence
	if s.obstacle = c.mayClaim(v, k); s.obstacle != nil {
		return s
	}
	var taken, ours, ahead []int64
	eligible, lowest := eligible.without(setOf(slices.Concat(c.Held(), v.unreadable))...), c.lowestFloor(v, k)
	for node, record := range v.Nodes {
		floor, isOurs := c.floorFor(node, v, k), c.wrote(node, v)
		switch {
		case !eligible.Has(node):
		case (!isOurs && record.IsLive(v)) || !c.canUse(floor, v, k):
			taken = append(taken, node)
			s.soonest = min(s.soonest, record.Ceiling.Micros())
		case isOurs:
			ours = append(ours, node)
		case floor > lowest:
			ahead = append(ahead, node)
		}
	}
	s.tiers = [...]Ranges{setOf(ours), eligible.without(setOf(slices.Concat(taken, ours, ahead))...), setOf(ahead)}
	return s
}

// pick takes a node out of s. Clients first try the same few ordinary nodes, which keeps the records few. After a lost
// race they scatter, so that n of them starting together make about n log n swaps. Spare nodes are wanted by many
// at once, and so are always drawn at random.
func (c *Client) pick(s *survey, v *View, races int) (node int64, found bool) {
	for k, free := range s.tiers {
		if len(free) == 0 {
			continue
		}
		node = free.from(s.nodes.nth(v.start() % s.nodes.count()))
		if races > 0 || s.spare {
			node = free.nth(c.Rand.Int64N(free.count()))
		}
		s.tiers[k] = free.without(Range{node, node})
		return node, true
	}
	return 0, false
}

// start is where clients first look for a free node, modulo the number of nodes. Copies of one store have the same
// Meta, so only their instances keep them from handing out the same node.
func (v *View) start() int64 {
	if v.snapshot.Instance == "" {
		return v.Meta.Start
	}
	sum := sha256.Sum256(fmt.Append(nil, v.Meta.Start, v.snapshot.Instance))
	return int64(binary.BigEndian.Uint64(sum[:]) >> 1)
}
