package lease

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/leasing"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// Open leases a node from s, and returns a generator on it. The context covers the opening only.
//
// If every node is held it waits about a TTL for one to lapse, then fails with [ErrNoFreeNode], which names the holder of
// a pinned node. For the window of a holder that has stopped renewing, it waits up to a TTL and 5 s more. If the store
// may have lost data it waits out the leases that may be forgotten, which takes 8 s if a spare node is free.
// It logs either wait. Other errors match
// [store.ErrInvalid], [ErrMismatch], [ErrClockSkew], [store.ErrBadRecord] or those of [engine.New], or come from
// the store.
func Open(ctx context.Context, s store.Leases, l layout.Layout, opts ...Option) (*Generator, error) {
	if err := core.CheckNode(l, 0); err != nil {
		return nil, err
	}
	o, err := applyOptions(l, opts)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", store.ErrInvalid, err)
	}
	if o.Ledger, err = leasing.NewLedger(s, l, o.Namespace, o.Engine.Clock.Line); err != nil {
		return nil, err
	}
	defer leasing.Retain(s)()
	k := &keeper{
		store:  &timedStore{Leases: s, timeout: openingTimeout},
		log:    newJournal(o.logger, o.Namespace),
		nudges: make(chan struct{}, 1),
	}
	o.Store, o.Holder, o.Changed = k.store, o.NewHolder(), k.publish
	if k.client, err = leasing.NewClient(o.Settings); err != nil {
		return nil, err
	}
	k.generator = newGenerator(l, k)
	if err := k.acquire(ctx); err != nil {
		_ = k.release() // whatever this misses lapses by itself
		return nil, err
	}
	for _, claim := range k.client.Claims() {
		claim.Issuer.AwaitFloor()
	}
	k.start()
	return k.generator, nil
}

// maxRounds of lost races in a row mean a broken store: each is another client's progress, and the last of
// 1,024 clients needs a few.
const maxRounds = 100

// acquire syncs until the client has all its nodes, or there is no more point in waiting.
func (k *keeper) acquire(ctx context.Context) error {
	var wait openingWait
	for rounds := 0; ; {
		err := k.sync(ctx)
		pause := k.retryAfter(err)
		var blocked *leasing.Blocked
		switch {
		case err == nil:
			k.log.outcome(nil, 0)
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("lease: opening: %w", errors.Join(ctx.Err(), wait.reason))
		case errors.Is(err, leasing.ErrContended) && rounds < maxRounds:
			rounds++
			pause = time.Duration(rounds) * time.Millisecond
		case errors.As(err, &blocked) && wait.allows(blocked, k.client.EffectiveTTL()):
			rounds = 0
		case blocked == nil && time.Now().Before(wait.deadline) && isPassing(err):
			// A store that has made us wait may well fail for a moment, as in the failover that caused the wait.
		default:
			return err
		}
		k.log.outcome(err, 0)
		if !sleep(ctx, jitter(pause)) {
			return fmt.Errorf("lease: opening: %w, after: %w", ctx.Err(), err)
		}
	}
}

func isPassing(err error) bool {
	return !errors.Is(err, ErrMismatch) && !errors.Is(err, store.ErrBadRecord)
}

// An openingWait decides how long Open waits.
type openingWait struct {
	deadline time.Time
	reason   error
	// awaited is the moment that it first waited for, and fences how many changes of history it has sat out.
	awaited timeline.Micros
	fences  int
	atFence bool
}

func (p *openingWait) allows(b *leasing.Blocked, ttl time.Duration) bool {
	const maxFences = 6 // each loss has one for the spare nodes, and one for the others
	isFence := b.IsFence()
	switch {
	case isFence && b.At != p.awaited:
		p.fences++
		p.deadline, p.awaited = time.Now().Add(b.For+ttl), b.At
	case !isFence && (p.reason == nil || p.atFence):
		p.deadline, p.awaited = time.Now().Add(ttl), b.At
	}
	p.reason, p.atFence = b, isFence
	// A window that has not moved for a TTL is a dead holder's. Its burst, or a clock that differs from ours,
	// can make it outlast the TTL.
	grace := time.Duration(0)
	if b.At == p.awaited && time.Until(p.deadline.Add(ttl+store.MaxSkew)) > b.For {
		grace = ttl + store.MaxSkew
	}
	return p.fences <= maxFences && time.Now().Before(p.deadline.Add(grace))
}
