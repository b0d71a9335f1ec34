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
	running sync.WaitGroup

	failedRenewals atomic.Uint64

	// closing guards released.
	closing  sync.Mutex
	released bool
}

func (k *keeper) sync(ctx context.Context) error {
	k.failure = k.client.Sync(ctx)
	k.publish()
	return k.failure
}

func (k *keeper) publish() {
	k.generator.publish(k.client.Claims(), k.failure)
	k.log.holding(k.client.Held(), k.client.StaysOnSpare())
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
	k.stop = stop
	letGo := leasing.Retain(k.store.Leases)
	k.running.Go(func() {
		defer letGo()
		k.run(ctx)
	})
}

func (k *keeper) run(ctx context.Context) {
	// A round that hangs must not keep the log from saying that the window has ended.
	lapse := time.AfterFunc(k.generator.Stats().TimeLeft, func() { k.log.health(k.generator.health) })
	defer lapse.Stop()
	// A nudge brings the next round forward, but never into the pause, which doubles for as long as nudges keep coming.
	for pause := minRetry; sleep(ctx, jitter(pause)); {
		select {
		case <-time.After(jitter(max(k.client.SyncEvery()-pause, time.Millisecond))):
			pause = 0
		case <-k.nudges:
		case <-ctx.Done():
		}
		// A call that hangs must leave time for another, on a new connection, before the window ends.
		k.store.timeout = min(max(k.client.ShortestTTL()/callsPerTTL, minCallTimeout), maxCallTimeout)
		err := k.sync(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !errors.Is(err, leasing.ErrContended) {
			k.failedRenewals.Add(1)
		}
		left := k.generator.Stats().TimeLeft
		k.log.outcome(err, left)
		if left > 0 {
			lapse.Reset(left)
		}
		if stopped := k.log.health(k.generator.health); stopped || err != nil {
			k.nudge()
		}
		pause = min(max(2*pause, minRetry), k.retryAfter(err))
	}
}

// nudge asks for a round now: the last one has failed, or a call has, as it does when a machine resumes.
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
	defer leasing.Retain(k.store.Leases)()
	k.stop()
	k.running.Wait()
	err := k.release()
	k.released = err == nil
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

// jitter takes up to a quarter off d, so that clients that started together drift apart.
func jitter(d time.Duration) time.Duration { return d - rand.N(max(d/4, 1)) }

func sleep(ctx context.Context, d time.Duration) (finished bool) {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
