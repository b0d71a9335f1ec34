package lease

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/firn/firn/engine"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/leasing"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// A Generator issues IDs from leased nodes. It implements [engine.Generator], and must be closed.
// With one node its IDs strictly increase, even across a change of node.
type Generator struct {
	// hot is the issuer of the only claim. With none or several it is a retired one, which leaves all to slow.
	hot  atomic.Pointer[core.Issuer]
	slow core.SlowPath
	held atomic.Pointer[holding]

	layout layout.Layout
	grid   core.Grid
	line   *timeline.Timeline
	keeper *keeper
}

// A holding is what a generator has after one renewal. It never changes.
type holding struct {
	claims  []leasing.Claim
	issuers []*core.Issuer
	pool    *core.Pool // if there are several
	// lapse is the error for a call outside the windows.
	lapse error
	// past counts for the claims that are gone.
	past core.Stats
	// replaced is closed once a later holding has been published.
	replaced chan struct{}
}

// Stats describes the health of a leased generator.
type Stats struct {
	engine.Stats
	// Nodes are the nodes held, in order. A pool may be short of some while it replaces lost ones.
	Nodes []int64
	// TimeLeft is how long IDs would flow if the store went down now.
	TimeLeft time.Duration
	// FailedRenewals counts the attempts to renew or replace a lease that failed, each retry included.
	// A race lost to another client is no failure.
	FailedRenewals uint64
}

func newGenerator(l layout.Layout, k *keeper) *Generator {
	g := &Generator{layout: l, grid: core.NewGrid(l), line: k.client.Line, keeper: k}
	// A method value would put one more call before each ID of a pool.
	g.slow = func(*core.Issuer) (id layout.ID, err error) {
		for {
			h := g.held.Load()
			switch {
			case h.pool != nil:
				id, err = h.pool.Next()
			case len(h.issuers) == 1:
				id, err = h.issuers[0].Wait()
			default:
				err = core.ErrNoWindow
			}
			if err == nil {
				return id, nil
			}
			if err = g.explain(h, err); err != nil {
				return 0, err
			}
		}
	}
	g.hot.Store(core.NewRetired())
	g.held.Store(&holding{lapse: ErrNoLease, replaced: make(chan struct{})})
	return g
}

// Next returns a new ID. It never waits on the store. Errors match [ErrNoLease], [ErrClosed], or those of
// [engine.Engine.Next].
func (g *Generator) Next() (id layout.ID, err error) {
	id, err = g.hot.Load().Next(g.slow)
	return // in this form it fits the compiler's budget for inlining
}

// Fill writes new IDs to dst. It fails as [Generator.Next] does; dst[:n] are good IDs either way.
func (g *Generator) Fill(dst []layout.ID) (n int, err error) {
	for {
		h, more := g.held.Load(), 0
		switch {
		case h.pool != nil:
			more, err = h.pool.Fill(dst[n:])
		case len(h.issuers) == 1:
			more, err = h.issuers[0].Fill(dst[n:])
		default:
			err = core.ErrNoWindow
		}
		if n += more; err == nil {
			return n, nil
		}
		if err = g.explain(h, err); err != nil {
			return n, err
		}
	}
}

// explain is cause for a call that failed, which the keeper should look into at once.
func (g *Generator) explain(h *holding, err error) error {
	if err = g.cause(h, err); err != nil {
		g.keeper.nudge()
	}
	return err
}

// cause turns the failure of a call on h into the caller's error, or into nil if h has been replaced and
// the call is worth making again.
func (g *Generator) cause(h *holding, err error) error {
	switch {
	case !errors.Is(err, core.ErrNoWindow):
		return err
	case slices.ContainsFunc(h.issuers, (*core.Issuer).IsRetired):
		<-h.replaced // the keeper is changing nodes, and calls no store before it publishes the new one
		return nil
	case g.held.Load() != h:
		return nil
	}
	return h.lapse
}

// Err returns the error that [Generator.Next] would return now, without issuing an ID. It is for health
// checks, and is nil through a store outage for as long as the window lasts.
func (g *Generator) Err() error {
	err := g.health()
	if err != nil {
		g.keeper.nudge()
	}
	return err
}

func (g *Generator) health() error {
	for {
		h := g.held.Load()
		err := core.AnyHealthy(h.issuers)
		if err == nil {
			return nil
		}
		if err = g.cause(h, err); err != nil {
			return err
		}
	}
}

// Layout returns the layout that g was opened with.
func (g *Generator) Layout() layout.Layout { return g.layout }

// Stats returns a snapshot of g's health. Its counts run on across a change of node.
func (g *Generator) Stats() Stats {
	h := g.held.Load()
	s := Stats{Stats: engine.Stats(core.Measure(&g.grid, g.line, h.issuers...))}
	s.Rollbacks += h.past.Rollbacks
	s.Waits += h.past.Waits
	s.FailedRenewals = g.keeper.failedRenewals.Load()
	now := g.line.Read().Wall
	for _, claim := range h.claims {
		if left := (g.grid.Start(claim.Ceiling) - now).Duration(); left > 0 {
			s.Nodes, s.TimeLeft = append(s.Nodes, claim.Node), max(s.TimeLeft, left)
		}
	}
	slices.Sort(s.Nodes)
	return s
}

// Close ends issuing and frees the nodes for others at once. If the store cannot be reached within a few
// seconds it returns the error, and the nodes come free when their windows end. Another call then
// tries again; after a success it does nothing.
func (g *Generator) Close() error { return g.keeper.close() }

// publish shows callers the client's claims. The reason is why it may be short of some, or ErrClosed.
func (g *Generator) publish(claims []leasing.Claim, reason error) {
	old := g.held.Load()
	h := &holding{claims: claims, lapse: ErrNoLease, past: old.past, replaced: make(chan struct{})}
	if errors.Is(reason, ErrClosed) {
		h.lapse = ErrClosed
	} else if reason != nil {
		h.lapse = fmt.Errorf("%w: %w", ErrNoLease, reason)
	}
	for _, claim := range claims {
		h.issuers = append(h.issuers, claim.Issuer)
	}
	for _, issuer := range old.issuers {
		if !slices.Contains(h.issuers, issuer) {
			gone := issuer.Stats()
			h.past.Rollbacks += gone.Rollbacks
			h.past.Waits += gone.Waits
		}
	}
	hot := core.NewRetired()
	switch {
	case len(h.issuers) == 1:
		hot = h.issuers[0]
	case slices.Equal(h.issuers, old.issuers):
		h.pool = old.pool
	case len(h.issuers) > 1:
		h.pool = core.NewPool(h.issuers)
	}
	g.held.Store(h)
	g.hot.Store(hot)
	close(old.replaced)
}
