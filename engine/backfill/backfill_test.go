package backfill_test

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/backfill"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

var (
	twitter = spec("twitter")
	past    = time.Date(2025, time.March, 4, 5, 6, 7, 0, time.UTC)
)

func spec(text string) layout.Layout { return layout.Must(layout.Parse(text)) }

func fixed(t *testing.T, l layout.Layout, node int64, opts ...backfill.Option) *backfill.Generator {
	t.Helper()
	g, err := backfill.New(l, node, opts...)
	idtest.Check(t, err)
	return g
}

func at(t *testing.T, g *backfill.Generator, when time.Time) layout.ID {
	t.Helper()
	id, err := g.At(when)
	idtest.Check(t, err)
	return id
}

// drain takes IDs for one time until there are none.
func drain(t *testing.T, g *backfill.Generator, when time.Time) (ids []layout.ID, err error) {
	t.Helper()
	for len(ids) < 1<<20 {
		id, err := g.At(when)
		if err != nil {
			return ids, err
		}
		ids = append(ids, id)
	}
	t.Fatal("the IDs for one time do not run out")
	return nil, nil
}

func wantError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want %v with %q", err, kind, words)
	}
}

func TestIDsCarryTheirTimes(t *testing.T) {
	for _, name := range []string{"twitter", "discord", "instagram", "sonyflake", "sonyflake2", "mastodon", "tsid", "js53"} {
		l, random := spec(name), rand.New(rand.NewPCG(1, 2))
		g := fixed(t, l, l.Nodes()-1)
		var ids []layout.ID
		for range 20_000 {
			when := past.Add(time.Duration(random.Int64N(int64(20 * time.Second)))).In(time.FixedZone("", 8*3600))
			id := at(t, g, when)
			parts, err := l.Decompose(id)
			if early := when.Sub(parts.Time); err != nil || parts.Node != g.Node() || early < 0 || early >= l.Tick() {
				t.Fatalf("%s: the ID for %v has %+v, %v", name, when, parts, err)
			}
			ids = append(ids, id)
		}
		idtest.Unique(t, ids)
	}
}

func TestFullTicksSpillUpToTheLimit(t *testing.T) {
	for _, limit := range []time.Duration{0, 9 * time.Millisecond, 35 * time.Millisecond, backfill.DefaultSpillLimit} {
		l := spec("sonyflake")
		g := fixed(t, l, 3, backfill.WithSpillLimit(limit))
		ids, err := drain(t, g, past)
		wantError(t, err, backfill.ErrFull, "raise the spill limit")
		idtest.Increasing(t, ids)
		parts, _ := l.Decompose(ids[len(ids)-1])
		if want := past.Add(limit.Truncate(l.Tick())); !parts.Time.Equal(want) {
			t.Errorf("limit %v: the last ID is dated %v, want %v", limit, parts.Time, want)
		}
		if least := int(limit/l.Tick()+1) * (256 - 15); len(ids) < least {
			t.Errorf("limit %v: %d IDs, want at least %d", limit, len(ids), least)
		}
		// The next tick's own rows spill in their turn.
		idtest.Unique(t, ids, []layout.ID{at(t, g, past.Add(l.Tick()))})
	}
}

func TestGoroutinesShareAGenerator(t *testing.T) {
	g := fixed(t, spec("41,10,4"), 1)
	idtest.Unique(t, idtest.Together(8, func(k int) (ids []layout.ID) {
		for i := range 20_000 {
			id, err := g.At(past.Add(time.Duration((i*7+k)%500) * time.Second))
			if err != nil {
				t.Error(err)
				break
			}
			ids = append(ids, id)
		}
		return ids
	})...)
}

func TestShardsAreEvenOnWholeSeconds(t *testing.T) {
	const rows, shards = 32_000, 16
	for _, name := range []string{"twitter", "instagram", "mastodon", "js53"} {
		for _, step := range []time.Duration{time.Second, time.Minute, 1024 * time.Second} {
			g := fixed(t, spec(name), 0)
			var counts [shards]int
			for row := range rows {
				counts[at(t, g, past.Add(time.Duration(row)*step))%shards]++
			}
			for shard, count := range counts {
				if count < rows/shards*9/10 || count > rows/shards*11/10 {
					t.Errorf("%s, a row every %v: shard %d has %d of %d", name, step, shard, count, rows)
				}
			}
		}
	}
}

func TestNoIDIsZero(t *testing.T) {
	g := fixed(t, twitter, 0)
	if first, second := at(t, g, twitter.Epoch()), at(t, g, twitter.Epoch()); first == 0 || second <= first {
		t.Errorf("the first IDs of the epoch are %d and %d", first, second)
	}
}

func TestTimesOutOfRange(t *testing.T) {
	g := fixed(t, twitter, 1)
	early := time.Date(2008, time.June, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		when  time.Time
		kind  error
		words string
	}{
		{early, backfill.ErrBeforeEpoch, "epoch=2008-01-01, which lasts until 2077"},
		{twitter.Epoch().Add(-1), backfill.ErrBeforeEpoch, "epoch=2010-01-01"},
		{time.Date(1900, time.January, 1, 0, 0, 0, 0, time.UTC), backfill.ErrBeforeEpoch, "placeholder"},
		{time.Time{}, backfill.ErrBeforeEpoch, "placeholder"},
		{g.Cutoff(), backfill.ErrNotPast, "takes times before"},
		{time.Now().Add(time.Hour), backfill.ErrNotPast, "zone"},
		{time.Unix(1<<60, 0), backfill.ErrNotPast, ""},
	} {
		_, err := g.At(c.when)
		wantError(t, err, c.kind, c.words)
	}
	at(t, fixed(t, spec("twitter,epoch=2008-01-01"), 1), early)

	justBefore := time.Now().Add(-time.Microsecond)
	at(t, fixed(t, twitter, 1), justBefore)
}

func TestEndedLayout(t *testing.T) {
	l := spec("20,2,3,epoch=2020-01-01")
	g := fixed(t, l, 1)
	ids, err := drain(t, g, l.End().Add(-3*time.Millisecond))
	wantError(t, err, backfill.ErrFull, "cutoff")
	_, err = l.Decompose(ids[len(ids)-1])
	idtest.Check(t, err)
	_, err = g.At(l.End())
	wantError(t, err, engine.ErrExpired, "2020-01-01T00:17:28.576Z")
}

func TestSpillStopsWhereAnEngineStarts(t *testing.T) {
	l := spec("41,10,3,tick=20ms")
	g := fixed(t, l, 77, backfill.WithSpillLimit(time.Minute))
	e, err := engine.New(l, 77)
	idtest.Check(t, err)
	old, err := drain(t, g, g.Cutoff().Add(-1))
	wantError(t, err, backfill.ErrFull, "cutoff")
	idtest.Increasing(t, append(old, idtest.Take(t, e, 1)...))
}

func TestNewRefuses(t *testing.T) {
	for _, c := range []struct {
		l    layout.Layout
		node int64
		opt  backfill.Option
		kind error
	}{
		{layout.Layout{}, 0, backfill.WithSpillLimit(0), layout.ErrInvalid},
		{twitter, 1024, backfill.WithSpillLimit(0), layout.ErrRange},
		{twitter, -1, backfill.WithSpillLimit(0), layout.ErrRange},
		{spec("twitter,epoch=9000-01-01"), 0, backfill.WithSpillLimit(0), engine.ErrBeforeEpoch},
		{twitter, 0, nil, store.ErrInvalid},
		{twitter, 0, backfill.WithSpillLimit(-1), store.ErrInvalid},
		{twitter, 0, backfill.WithNamespace("orders"), store.ErrInvalid},
		{twitter, 0, backfill.WithNodeRange(0, 3), store.ErrInvalid},
	} {
		_, err := backfill.New(c.l, c.node, c.opt)
		wantError(t, err, c.kind, "")
	}
}
