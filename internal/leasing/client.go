package leasing

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/timeline"
)

// DefaultTTL outlasts a Sentinel failover, when it is renewed at a sixth.
const DefaultTTL = time.Minute

// Settings describe a Client. Package lease has checked them.
type Settings struct {
	Ledger
	Engine core.Config
	// TTL of 0 means DefaultTTL, or as much of it as suits the store's horizon.
	TTL    time.Duration
	Nodes  Range
	Count  int
	Holder Holder
	// Changed, if set, is called as soon as a word has been retired or replaced, with no call to the store between.
	Changed func()
}

// A Claim is a node that a client holds. It has a word of its own, which no other claim ever gets.
type Claim struct {
	Node           int64
	Issuer         *core.Issuer
	Floor, Ceiling core.Tick // as granted

	history  string // that of the last grant
	previous *Tenure
	// leaving marks a window that may not be renewed: its node has been reserved, or it is too late to carry it into
	// a new history. It serves to its end, or until another replaces it.
	leaving bool
}

// A Client is one generator's side of the protocol. It is not safe for concurrent use; its issuers are.
type Client struct {
	Settings
	grid   core.Grid
	claims []*Claim
	// floor is the lowest tick for a new claim: above StartAfter, and above every tick of a retired word.
	floor    core.Tick
	versions versions
	// known is the Meta last seen, in the history knownIn. Its layout and reservations are put back if the store
	// forgets them.
	known   Meta
	knownIn string
	// horizon limits a window. failoverHorizon, which is the Primary's, does not.
	horizon, failoverHorizon time.Duration
	spares                   Ranges
	// moveAt is when, by the monotonic clock, a holder of spare nodes next looks for ordinary ones. noOrdinary says
	// that the last look found none.
	moveAt     timeline.Micros
	noOrdinary bool
	// served is set once the client has had all its nodes.
	served bool
}

// NewClient returns a client that holds nothing yet.
func NewClient(s Settings) (*Client, error) {
	floor, err := s.Engine.Admit(s.Layout)
	if err != nil {
		return nil, err
	}
	if s.Changed == nil {
		s.Changed = func() {}
	}
	return &Client{Settings: s, grid: core.NewGrid(s.Layout), floor: floor, versions: versions{}}, nil
}

// Claims returns what the client holds now.
func (c *Client) Claims() []Claim {
	claims := make([]Claim, len(c.claims))
	for k, claim := range c.claims {
		claims[k] = *claim
	}
	return claims
}

// EffectiveTTL returns the TTL in force.
func (c *Client) EffectiveTTL() time.Duration {
	switch {
	case c.TTL != 0:
		return c.TTL
	case c.horizon != 0:
		return min(DefaultTTL, c.horizon*2/3)
	}
	return DefaultTTL
}

// An offer is a window that has been written, and not yet read back.
type offer struct {
	claim   *Claim // its Issuer is nil if the claim is new
	ceiling core.Tick
	stored  []byte
}

// Sync is one round of the protocol: it gives up the claims that are lost, renews the rest, and claims nodes
// until it has Count. An error may leave it with some of them, and matches ErrContended only if nothing worse happened.
//
// The renewal comes first and reads only the client's own records, and if it fails the round ends. So a listing of the
// whole namespace, which a claim needs, cannot cost a holder its nodes by being slow.
func (c *Client) Sync(ctx context.Context) error {
	var misfit error
	if len(c.claims) > 0 {
		v, err := c.enter(ctx, keysFor(c.Held()))
		if err != nil {
			return err
		}
		offers, err := c.renew(ctx, v)
		if err := joinFailures(err, c.confirm(ctx, v, offers)); err != nil {
			return err
		}
		if c.onSpares() > 0 && c.misfit(v) != nil { // the window is renewed, but may end before this client's present
			misfit = fmt.Errorf("%w: %w", ErrClockSkew, c.misfit(v))
		}
	}
	now := c.Line.Read().Mono
	if c.shortfall() == 0 && (c.onSpares() == 0 || now < c.moveAt) {
		return misfit
	}
	c.moveAt = now + timeline.MicrosOf(moveEvery) // even if this look fails, or the retries would feed an overload
	v, err := c.enter(ctx, nil)
	if err != nil {
		return joinFailures(misfit, err)
	}
	// A newcomer stops at any damage. A client in service steers around it, as an outage would not mend it.
	damage := c.named(v.damage)
	if damage != nil && !c.served {
		return damage
	}
	offers, err := c.claim(ctx, v)
	return joinFailures(damage, misfit, err, c.confirm(ctx, v, offers))
}

// enter reads the records under keys, or all if there is no key, and checks that the client may act on them.
func (c *Client) enter(ctx context.Context, keys []string) (*View, error) {
	v, err := c.amend(ctx, keys, c.join)
	if err != nil {
		return nil, err
	}
	c.known, c.knownIn = v.Meta, v.history()
	return v, v.checkSkew()
}

// shortfall returns how many nodes the client still has to claim.
func (c *Client) shortfall() int {
	short := c.Count
	for _, claim := range c.claims {
		if !claim.leaving {
			short--
		}
	}
	return max(short, 0)
}

// Held returns the nodes of the claims, in order.
func (c *Client) Held() []int64 {
	nodes := make([]int64, len(c.claims))
	for k, claim := range c.claims {
		nodes[k] = claim.Node
	}
	slices.Sort(nodes)
	return nodes
}

// join checks this client against the namespace, and adds to the Meta what the client knows.
func (c *Client) join(v *View, meta *Meta) error {
	c.horizon, c.failoverHorizon, c.spares = v.snapshot.Horizon, v.snapshot.Primary.Horizon, sparesOf(c.Layout, v.snapshot)
	if c.horizon != 0 && c.EffectiveTTL()+c.Engine.Burst > c.horizon {
		return fmt.Errorf("lease: a TTL of %v and a burst of %v do not fit the store's horizon of %v", c.EffectiveTTL(), c.Engine.Burst, c.horizon)
	}
	if c.knownIn == v.history() {
		c.known.Layout = meta.Layout // one that has had to give way must not bring its own back after the next loss
	} else if c.served {
		meta.Reserved = meta.Reserved.with(c.known.Reserved...)
		// A client that was being refused may have got its layout in first. Until the fence it has at most a spare window.
		if v.Now.Millis() < v.fenceUnder(meta) {
			meta.Layout = c.known.Layout
		}
	}
	horizon := timeline.MillisOf(c.horizon)
	if horizon == meta.Horizon {
		return nil
	}
	// Only newcomers are turned away, or one of them could evict a fleet that is restoring its records.
	for _, record := range v.Nodes {
		if len(c.claims) == 0 && record.Token != c.Holder.Token && record.IsLive(v) {
			return fmt.Errorf("%w: its holders use a horizon of %v, and this client %v (0s is a store declared durable)",
				ErrMismatch, meta.Horizon.Micros().Duration(), c.horizon)
		}
	}
	meta.Fence, meta.Horizon = meta.fence(0), horizon
	return nil
}

// ceilingFor returns the ceiling of a window that is written now.
func (c *Client) ceilingFor(v *View, ttl time.Duration) core.Tick {
	// The later clock counts: the window must be of use to this client, and not look lapsed to the others.
	ceiling := min(c.grid.TickAt(v.latest()+timeline.MicrosOf(ttl+c.Engine.Burst))+1, c.grid.End())
	if c.horizon != 0 {
		ceiling = min(ceiling, c.grid.TickAt(v.Now+timeline.MicrosOf(c.horizon))) // rule 4
	}
	return ceiling
}

// write stores a window for claim.
func (c *Client) write(ctx context.Context, v *View, claim *Claim, ceiling core.Tick) (offer, error) {
	stored, err := c.put(ctx, v, claim.Node, NodeRecord{
		Tenure:   Tenure{c.Holder, c.millis(claim.Floor), c.millis(ceiling)},
		Previous: claim.previous,
		Reach:    c.reach(claim.Node),
	})
	return offer{claim, ceiling, stored}, err
}

// confirm reads the offers back, and grants those that stand (rule 1). This is the only place that makes a
// word or raises a ceiling.
func (c *Client) confirm(ctx context.Context, written *View, offers []offer) error {
	if len(offers) == 0 {
		return nil
	}
	nodes := c.Held()
	for _, o := range offers {
		nodes = append(nodes, o.claim.Node)
	}
	v, err := c.read(ctx, keysFor(slices.Compact(slices.Sorted(slices.Values(nodes))))...)
	if err != nil {
		return err
	}
	var replaced []int64
	for _, o := range offers {
		claim := o.claim
		switch {
		case v.history() != written.history(),
			!bytes.Equal(v.snapshot.Records[nodeKey(claim.Node)], o.stored),
			v.Meta.Reserved.Has(claim.Node),
			claim.Issuer != nil && c.isTooLate(claim, v):
			err = ErrContended
			continue
		case claim.Issuer == nil:
			if old := c.worst(); len(c.claims) >= c.Count {
				c.drop(old)
				replaced = append(replaced, old.Node)
			}
			if claim.Floor = max(claim.Floor, c.floor); claim.Floor >= o.ceiling {
				err = ErrContended
				continue
			}
			claim.Issuer = core.NewLeased(c.grid, claim.Node, c.Engine, claim.Floor, o.ceiling)
			c.claims = append(c.claims, claim)
			c.served = c.served || c.shortfall() == 0
		default:
			claim.Issuer.Extend(o.ceiling)
		}
		claim.Ceiling, claim.history = o.ceiling, v.history()
	}
	c.Changed()
	_ = c.release(ctx, v, replaced) // or else they lapse
	return err
}

// worst returns the claim to replace first: one that is leaving, or else one on a spare node.
func (c *Client) worst() (worst *Claim) {
	for _, claim := range c.claims {
		if worst == nil || claim.leaving || !worst.leaving && c.spares.Has(claim.Node) {
			worst = claim
		}
	}
	return worst
}

// drop retires the words of claims, and raises the floor above every tick that they used.
func (c *Client) drop(claims ...*Claim) {
	for _, claim := range claims {
		c.floor = max(c.floor, claim.Issuer.Retire()+1)
	}
	c.claims = slices.DeleteFunc(slices.Clone(c.claims), func(held *Claim) bool { return slices.Contains(claims, held) })
}

func (c *Client) millis(tick core.Tick) timeline.Millis { return c.grid.Start(tick).Millis() }

// tickFrom returns the first tick that starts at or after at.
func (c *Client) tickFrom(at timeline.Micros) core.Tick { return c.grid.TickAt(at-1) + 1 }
