package serial

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/coalesce"
)

// A Generator issues the numbers of one key. It is safe for concurrent use, and needs no closing.
// Keep one for the life of the process: what it has seen is how a count that was set back is noticed.
type Generator struct {
	store  store.Serials
	serial store.Serial
	config config

	mu      sync.Mutex
	tallies []*tally // the most recently used is last
}

const (
	// keptTallies is above the number of periods that a key has unexpired. They are not dropped by the clock,
	// or one call with a wrong one would make the generator forget the present period.
	keptTallies = 128
	// maxBatch bounds the numbers that callers ask for together.
	maxBatch = 1 << 16
)

// A tally is the generator's dealings with one period. The generator's mu guards period and seen.
type tally struct {
	batcher coalesce.Batcher
	// period is as the latest caller saw it.
	period store.SerialPeriod
	// seen is the highest count that the store has reported.
	seen int64
}

// Next returns a number. Besides a failure of the store, it can return [store.ErrCounterFull],
// [store.ErrCounterBlocked] and [store.ErrPeriodClosed]. The first two end with the period.
func (g *Generator) Next(ctx context.Context) (string, error) {
	var number [1]string
	_, err := g.Fill(ctx, number[:])
	return number[0], err
}

// Fill fills dst with consecutive numbers. It fills all of dst or, with an error like those of
// [Generator.Next], none of it, and returns how many.
//
// Callers that wait at the same time share one request to the store. Numbers fetched for one that gives up go to
// the callers of the next 5 s.
func (g *Generator) Fill(ctx context.Context, dst []string) (n int, err error) {
	if len(dst) == 0 {
		return 0, nil
	}
	p, t, err := g.period()
	if err != nil {
		return 0, err
	}
	counts := make([]int64, len(dst))
	if err := t.batcher.Fill(ctx, counts); err != nil {
		return 0, err
	}
	for k, count := range counts {
		dst[k] = g.config.number(p.Now, count)
	}
	return len(dst), nil
}

// fetch returns the next n counts of t's period.
func (g *Generator) fetch(ctx context.Context, t *tally, n int) ([]int64, error) {
	g.mu.Lock()
	p := t.period
	p.Seen = t.seen
	g.mu.Unlock()
	last, err := g.store.AddSerial(ctx, p, int64(n))
	if err != nil {
		return nil, err
	}
	g.see(t, last)
	counts := make([]int64, n)
	for k := range counts {
		counts[k] = last - int64(n-1-k)
	}
	return counts, nil
}

// Raise makes next the count of the current period's next number, and ends a block. Choose it above every
// count issued in the period. One that the counter has passed is a [store.ErrCounterLowered], and one too
// wide a [store.ErrInvalid].
func (g *Generator) Raise(ctx context.Context, next int64) error {
	p, t, err := g.period()
	if err != nil {
		return err
	}
	if next < 1 || next > p.Limit {
		return fmt.Errorf("%w: %d is no count of %q; give the digits after the date, from 1 to %d", store.ErrInvalid, next, p.Key, p.Limit)
	}
	if err := g.store.RaiseSerial(ctx, p, next-1); err != nil {
		return err
	}
	g.see(t, next-1)
	t.batcher.DropSpares()
	return nil
}

// String describes the format and the zone, for people.
func (g *Generator) String() string { return g.config.String() }

// period describes the current period. It reads seen before the store is asked: a count learned later, from
// a call that overtook this one, would look like lost data.
func (g *Generator) period() (store.SerialPeriod, *tally, error) {
	p, err := g.config.present(g.serial)
	if err != nil {
		return p, nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	t := g.tally(p.Label)
	p.Seen = t.seen
	t.period = p
	return p, t, nil
}

// tally returns the tally of a period, and makes it the most recently used. The caller holds mu.
func (g *Generator) tally(label string) *tally {
	for k, t := range slices.Backward(g.tallies) {
		if t.period.Label == label {
			g.tallies = append(slices.Delete(g.tallies, k, k+1), t)
			return t
		}
	}
	t := &tally{batcher: coalesce.Batcher{Most: maxBatch, Consecutive: true}}
	t.batcher.Fetch = func(ctx context.Context, n int) ([]int64, error) { return g.fetch(ctx, t, n) }
	if len(g.tallies) == keptTallies {
		g.tallies = slices.Delete(g.tallies, 0, 1)
	}
	g.tallies = append(g.tallies, t)
	return t
}

func (g *Generator) see(t *tally, count int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	t.seen = max(t.seen, count)
}
