package leasing

import (
	"context"
	"slices"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/timeline"
)

// renew drops the claims that v shows to be lost, and writes a higher ceiling for the rest. A write that is
// contended holds up no other.
func (c *Client) renew(ctx context.Context, v *View) (offers []offer, err error) {
	var contended error
	ordinary, spare := c.classes(v)
	for _, claim := range slices.Clone(c.claims) {
		k := ordinary
		if c.spares.Has(claim.Node) {
			k = spare
		}
		// While a pool is short of nodes it syncs often, and need not write each time.
		worthwhile := c.grid.Ticks(k.ttl / 12)
		claim.leaving = v.Meta.Reserved.Has(claim.Node) || c.isTooLate(claim, v)
		switch {
		case !c.stillHolds(claim, v), claim.leaving && v.latest() >= c.grid.Start(claim.Ceiling):
			c.drop(claim)
			c.Changed()
			if v.Nodes[claim.Node].Token == c.Holder.Token && !c.wrote(claim.Node, v) {
				c.Holder.Token = c.token() // a copy of this process has the node, and keeps the name
			}
		case claim.leaving:
		case claim.history != v.history() || k.ceiling > claim.Ceiling+worthwhile:
			o, err := c.write(ctx, v, claim, max(k.ceiling, claim.Ceiling))
			switch {
			case err == nil:
				offers = append(offers, o)
			case isContended(err):
				contended = err
			default:
				return offers, err
			}
		}
	}
	return offers, contended
}

// stillHolds reports whether the record of claim's node is this client's, or has only been forgotten.
func (c *Client) stillHolds(claim *Claim, v *View) bool {
	record, found := v.Nodes[claim.Node]
	ours := c.wrote(claim.Node, v) && !record.Released
	if claim.history == v.history() {
		// Nothing is forgotten, so if the record is ours nobody has had the node, however late we are.
		return ours
	}
	unreadable := slices.Contains(v.unreadable, claim.Node)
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
	c.drop(c.claims...)
	nodes := c.written()
	if len(nodes) == 0 {
		return nil
	}
	for range maxRaces {
		v, err := c.read(ctx, keysFor(nodes)...)
		if err != nil {
			return err
		}
		if err := c.release(ctx, v, nodes); !isContended(err) {
			return err
		}
	}
	return ErrContended
}

// release ends the records of nodes that are this client's, at its floor. Their words must have been retired.
// A write that is contended holds up no other.
func (c *Client) release(ctx context.Context, v *View, nodes []int64) error {
	var contended error
	for _, node := range nodes {
		if record := v.Nodes[node]; c.wrote(node, v) && !record.Released {
			record.Released = true
			record.Ceiling = max(record.Floor, min(record.Ceiling, c.millis(c.floor)))
			if _, err := c.put(ctx, v, node, record); isContended(err) {
				contended = err
			} else if err != nil {
				return err
			}
		}
	}
	return contended
}
