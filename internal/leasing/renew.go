package leasing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/timeline"
)

// renew drops the claims that v shows to be lost, and writes a higher ceiling for the rest.
func (c *Client) renew(ctx context.Context, v *View) (offers []offer, err error) {
	ordinary, spare := c.classes(v)
	for _, claim := range slices.Clone(c.claims) {
		k := ordinary
		if c.spares.Has(claim.Node) {
			k = spare
			if misfit := c.misfit(v); misfit != nil { // the window is renewed, but may end before this client's present
				err = fmt.Errorf("%w: %w", ErrClockSkew, misfit)
			}
		}
		// While a pool is short of nodes it syncs often, and need not write each time.
		worthwhile := c.grid.Ticks(k.ttl / 12)
		claim.leaving = v.Meta.Reserved.Has(claim.Node) || c.isTooLate(claim, v)
		switch {
		case !c.stillHolds(claim, v), claim.leaving && v.latest() >= c.grid.Start(claim.Ceiling):
			c.drop(claim)
			c.changed()
			if v.Nodes[claim.Node].Token == c.Holder.Token && !c.wrote(claim.Node, v) {
				c.Holder.Token = c.token() // a copy of this process has the node, and keeps the name
			}
		case claim.leaving:
		case claim.history != v.history() || k.ceiling > claim.Ceiling+worthwhile:
			o, writeErr := c.write(ctx, v, claim, max(k.ceiling, claim.Ceiling))
			if writeErr != nil {
				return offers, writeErr
			}
			if o == nil {
				err = ErrContended
			} else {
				offers = append(offers, *o)
			}
		}
	}
	return offers, err
}

// stillHolds reports whether the record of claim's node is this client's, or has only been forgotten.
func (c *Client) stillHolds(claim *Claim, v *View) bool {
	record, found := v.Nodes[claim.Node]
	ours := c.wrote(claim.Node, v) && !record.Released
	if claim.history == v.history() {
		// Nothing is forgotten, so if the record is ours nobody has had the node, however late we are.
		return ours
	}
	_, unreadable := v.unreadable[claim.Node]
	// Only a copy of this process can have raised our own window further than we did.
	copied := record.Floor == c.millis(claim.Floor) && record.Ceiling > c.millis(claim.Ceiling)
	return ours || !unreadable && (!found || record.Floor <= c.millis(claim.Floor) && !copied)
}

// isTooLate is rule 6.
func (c *Client) isTooLate(claim *Claim, v *View) bool {
	return claim.history != v.history() &&
		(c.spares.Has(claim.Node) || max(v.Now, v.wall)+timeline.MicrosOf(c.carryMargin()) >= c.grid.Start(claim.Ceiling))
}

// carryMargin is how far behind both clocks may be without a lapsed window looking open.
func (c *Client) carryMargin() time.Duration {
	const marginsPerHorizon = 6
	if horizon := max(c.horizon, c.failoverHorizon); horizon != 0 {
		return min(store.MaxSkew, horizon/marginsPerHorizon)
	}
	return store.MaxSkew
}

// Release retires every word, and then gives the unused part of each window back (rule 3). The words are
// retired even if it fails, and it may then be called again. The client must not Sync again.
func (c *Client) Release(ctx context.Context) error {
	c.written = append(c.heldNodes(), c.written...)
	unused := make(map[int64]core.Tick)
	for _, claim := range slices.Clone(c.claims) {
		unused[claim.Node] = c.drop(claim)
	}
	for range maxRaces {
		v, err := c.read(ctx, c.written)
		if err != nil {
			return err
		}
		settled := true
		for _, node := range c.ownRecords(v) {
			from, held := unused[node]
			if !held {
				from = c.floor
			}
			swapped, err := c.release(ctx, v, node, from)
			if err != nil {
				return err
			}
			settled = settled && swapped
		}
		if settled {
			return nil
		}
	}
	return errors.New("lease: the records kept changing during the release")
}

// ownRecords returns the nodes whose record is this client's and not released, in order.
func (c *Client) ownRecords(v *View) (nodes []int64) {
	for node, record := range v.Nodes {
		if c.wrote(node, v) && !record.Released {
			nodes = append(nodes, node)
		}
	}
	slices.Sort(nodes)
	return nodes
}

// giveBack frees the part of a pool that is waiting for the rest. Two such pools would wait for each other.
func (c *Client) giveBack(ctx context.Context, v *View) {
	for _, claim := range slices.Clone(c.claims) {
		c.drop(claim)
	}
	for _, node := range c.ownRecords(v) {
		_, _ = c.release(ctx, v, node, c.floor) // the next round tries again
	}
}

// release ends this client's own record of node at the tick unused.
func (c *Client) release(ctx context.Context, v *View, node int64, unused core.Tick) (swapped bool, err error) {
	record := v.Nodes[node]
	record.Released = true
	record.Ceiling = max(record.Floor, min(record.Ceiling, c.millis(unused)))
	stored, err := c.put(ctx, v, node, record)
	return stored != nil, err
}
