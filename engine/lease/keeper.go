package lease

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firn/firn/internal/leasing"
)

const (
	// minRetry is the least time between two rounds, however many calls are failing.
	minRetry = 10 * time.Millisecond
	maxRetry = time.Second

	// openingTimeout bounds one store call while opening, when a whole fleet may be queueing for the store.
	openingTimeout = 30 * time.Second
	releaseTimeout = 5 * time.Second

	// One store call of a renewal may take this part of the TTL, within these limits.
	callsPerTTL    = 6
	minCallTimeout = 2 * time.Second
	maxCallTimeout = 10 * time.Second
)

// A keeper runs the protocol for a generator: first inside Open, then on a goroutine of its own.
type keeper struct {
	client    *leasing.Client
	store     *timedStore
	generator *Generator
	log       *journal
	// failure is that of the last round.
	failure error

	nudges  chan struct{}
	stop    context.CancelFunc
	stopped chan struct{}

	failedRenewals atomic.Uint64

	// closing guards the fields below it.
	closing sync.Mutex
	// letGo ends the generator's use of the store.
	letGo    func()
	released bool
}

func (k *keeper) sync(ctx context.Context) error {
	k.failure = k.client.Sync(ctx)
	k.publish()
	return k.failure
}

func (k *keeper) publish() {
	k.generator.publish(k.client.Claims(), k.failure)
	k.log.holding(k.client.Claims(), k.client.StaysOnSpare())
}

// retryAfter returns the pause before the round that follows a failure.
func (k *keeper) retryAfter(err error) time.Duration {
	pause := min(k.client.SyncEvery(), maxRetry)
	var blocked *leasing.Blocked
	if errors.As(err, &blocked) {
		pause = min(pause, max(blocked.For, minRetry))
	}
	return pause
}

func (k *keeper) start() {
	ctx, stop := context.WithCancel(context.Background())
	k.stop, k.stopped = stop, make(chan struct{})
	go func() {
		defer close(k.stopped)
		k.run(ctx)
	}()
}

func (k *keeper) run(ctx context.Context) {
	// A round that hangs must not keep the log from saying that the window has ended.
	lapse := time.AfterFunc(k.generator.Stats().TimeLeft, func() { k.log.health(k.generator.health) })
	defer lapse.Stop()
	// Each round is followed by a pause that nothing shortens, and if it went well by a rest that a caller
	// without an ID may end.
	pause, rest := minRetry, k.client.SyncEvery()
	for sleep(ctx, jitter(pause)) {
		timer := time.NewTimer(jitter(rest))
		select {
		case <-timer.C:
			if rest > 0 {
				pause = 0
			}
		case <-k.nudges:
		case <-ctx.Done():
		}
		timer.Stop()
		// A call that hangs must leave time for another, on a new connection, before the window ends.
		k.store.timeout = min(max(k.client.ShortestTTL()/callsPerTTL, minCallTimeout), maxCallTimeout)
		err := k.sync(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !onlyContended(err) {
			k.failedRenewals.Add(1)
		}
		left := k.generator.Stats().TimeLeft
		k.log.outcome(err, left)
		stopped := k.log.health(k.generator.health)
		if left > 0 {
			lapse.Reset(left)
		}
		pause, rest = min(max(2*pause, minRetry), k.retryAfter(err)), 0
		if err == nil && !stopped {
			rest = max(k.client.SyncEvery()-pause, time.Millisecond)
		}
	}
}

// nudge asks for a round now: a call has failed, as it does when a machine resumes.
func (k *keeper) nudge() {
	select {
	case k.nudges <- struct{}{}:
	default:
	}
}

func (k *keeper) close() error {
	k.closing.Lock()
	defer k.closing.Unlock()
	if k.released {
		return nil
	}
	k.stop()
	<-k.stopped
	if k.letGo == nil { // an earlier call failed
		k.letGo = leasing.Retain(k.store.Leases)
	}
	err := k.release()
	k.letGo()
	k.letGo, k.released = nil, err == nil
	return err
}

func (k *keeper) release() error {
	k.generator.publish(nil, ErrClosed)
	ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
	defer cancel()
	if err := k.client.Release(ctx); err != nil {
		return fmt.Errorf("lease: releasing the nodes, which will lapse instead: %w", err)
	}
	return nil
}

// onlyContended reports whether a round met nothing worse than other clients.
func onlyContended(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, err := range joined.Unwrap() {
			if !onlyContended(err) {
				return false
			}
		}
		return true
	}
	return errors.Is(err, leasing.ErrContended)
}

// jitter takes up to a quarter off d, so that clients that started together drift apart.
func jitter(d time.Duration) time.Duration { return d - rand.N(max(d/4, 1)) }

func sleep(ctx context.Context, d time.Duration) (finished bool) {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
