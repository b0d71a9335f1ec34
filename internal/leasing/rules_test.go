package leasing

import (
	"context"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/clocksrc"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// These tests reach moments inside one step, which a real server cannot be timed to hit.

var ctx = context.Background()

// A stage is a store that forgets on cue, on a manual clock.
type stage struct {
	t       *testing.T
	clock   *clocksrc.Manual
	records *memstore.Store
	flushes int
	horizon time.Duration
	// primary, if it has an ID, stands in for the history and the horizon.
	primary store.Primary
	trusted bool // hides the primary's ID
	// offset is how far the store's clock is from the clients'.
	offset  time.Duration
	clients uint64
	// afterSwap runs once, between a node's swap and its reply, and may fail the reply.
	afterSwap func() error
}

func newStage(t *testing.T) *stage {
	clock, err := clocksrc.NewManual(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	idtest.Check(t, err)
	s := &stage{t: t, clock: clock, records: memstore.New(), horizon: 90 * time.Second}
	idtest.Check(t, s.client().Init(ctx))
	return s
}

func (s *stage) flush() { s.records, s.flushes = memstore.New(), s.flushes+1 }

func (s *stage) List(ctx context.Context, namespace string, keys ...string) (store.Snapshot, error) {
	snapshot, err := s.records.List(ctx, namespace, keys...)
	snapshot.Now, snapshot.History, snapshot.Horizon = s.clock.Now().Add(s.offset), strconv.Itoa(s.flushes), s.horizon
	if snapshot.Primary = s.primary; s.primary.ID != "" {
		snapshot.History, snapshot.Horizon = "", 0
	}
	if s.trusted {
		snapshot.Primary.ID = ""
	}
	return snapshot, err
}

func (s *stage) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	if !s.trusted && (w.Primary != s.primary.ID || (w.Primary == "" && w.History != strconv.Itoa(s.flushes))) {
		return false, nil
	}
	w.History = ""
	swapped, err := s.records.Swap(ctx, namespace, w)
	if cue := s.afterSwap; cue != nil && strings.HasPrefix(w.Key, nodePrefix) {
		s.afterSwap = nil
		err = cue()
	}
	return swapped && err == nil, err
}

// client returns a client that wants node 0.
func (s *stage) client() *Client {
	s.clients++
	clock := timeline.ClockOf(s.clock)
	c, err := NewClient(Settings{
		Ledger: Ledger{s, "n", layout.Must(layout.New(41, 10, 12)), clock.Line, rand.New(rand.NewPCG(s.clients, 0))},
		Engine: core.Config{Clock: clock},
		Count:  1,
		Holder: Holder{Token: strconv.FormatUint(s.clients, 10)},
	})
	idtest.Check(s.t, err)
	return c
}

func (s *stage) holder() (*Client, Claim) {
	c := s.client()
	idtest.Check(s.t, c.Sync(ctx))
	return c, c.Claims()[0]
}

func TestNothingIsGrantedUntilItIsReadBack(t *testing.T) {
	for name, cue := range map[string]func(*stage){
		"flush":      (*stage).flush,
		"restart":    func(s *stage) { s.flushes++ },
		"reserved":   func(s *stage) { idtest.Check(t, s.client().SetReserved(ctx, true, Range{})) },
		"taken over": func(s *stage) { s.clock.Advance(2 * DefaultTTL); s.holder() },
	} {
		s := newStage(t)
		c := s.client()
		s.afterSwap = func() error { cue(s); return nil }
		if err := c.Sync(ctx); err == nil || len(c.Claims()) != 0 {
			t.Errorf("%s: got %+v, %v", name, c.Claims(), err)
		}
	}
}

func TestClaimWhoseReplyWasLostIsTakenUpAtOnce(t *testing.T) {
	s := newStage(t)
	c := s.client()
	s.afterSwap = func() error { return errors.New("lost") }
	if err := c.Sync(ctx); err == nil || len(c.Claims()) != 0 {
		t.Fatalf("got %+v, %v", c.Claims(), err)
	}
	idtest.Check(t, c.Sync(ctx))
}

func TestClaimWhoseReplyWasLostIsReleased(t *testing.T) {
	s := newStage(t)
	c := s.client()
	s.afterSwap = func() error { return errors.New("lost") }
	_ = c.Sync(ctx)
	idtest.Check(t, c.Release(ctx))
	if v, err := c.Inspect(ctx); err != nil || !v.Nodes[0].Released {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestHolderCarriesOnlyALiveWindowIntoANewHistory(t *testing.T) {
	for name, test := range map[string]struct {
		before, during time.Duration
		restored       bool
	}{
		"in time":           {DefaultTTL - store.MaxSkew, 0, true},
		"late":              {DefaultTTL - store.MaxSkew + time.Millisecond, 0, false},
		"late by the write": {DefaultTTL - store.MaxSkew, time.Millisecond, false},
	} {
		s := newStage(t)
		c, held := s.holder()
		s.flush()
		s.clock.Advance(test.before)
		s.afterSwap = func() error { s.clock.Advance(test.during); return nil }
		_ = c.Sync(ctx)
		s.clock.Advance(store.MaxSkew + time.Second)
		if _, err := held.Issuer.Try(); (err == nil) != test.restored {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestNewcomerWaitsOutTheLongestHorizon(t *testing.T) {
	s := newStage(t)
	s.flush()
	if err := s.client().Sync(ctx); !errors.Is(err, ErrForgotten) {
		t.Fatal(err)
	}
	s.horizon = 3 * time.Second
	c := s.client()
	s.clock.Advance(90 * time.Second)
	if err := c.Sync(ctx); !errors.Is(err, ErrForgotten) {
		t.Errorf("at the horizon: %v", err)
	}
	s.clock.Advance(2 * time.Millisecond)
	idtest.Check(t, c.Sync(ctx))
}

func TestAnotherHorizonIsRefusedWhileHoldersLive(t *testing.T) {
	s := newStage(t)
	holder, _ := s.holder()
	s.horizon = time.Hour
	if err := s.client().Sync(ctx); !errors.Is(err, ErrMismatch) {
		t.Errorf("got %v", err)
	}
	idtest.Check(t, holder.Release(ctx))
	s.holder()
}

func TestHolderPutsBackForgottenReservations(t *testing.T) {
	s := newStage(t)
	idtest.Check(t, s.client().SetReserved(ctx, true, Range{10, 20}))
	c, _ := s.holder()
	s.flush()
	idtest.Check(t, c.Sync(ctx))
	if v, err := c.Inspect(ctx); err != nil || !v.Meta.Reserved.Has(15) {
		t.Errorf("got %+v, %v", v, err)
	}
}

func TestFenceIsNotDatedByAWrongClock(t *testing.T) {
	for _, offset := range []time.Duration{-2 * time.Minute, 8 * time.Hour, -3 * time.Second} {
		s := newStage(t)
		s.flush()
		s.offset = offset
		_ = s.client().Sync(ctx)
		s.offset = 0
		var blocked *Blocked
		if err := s.client().Sync(ctx); !errors.As(err, &blocked) || blocked.For.Round(time.Second) != s.horizon {
			t.Errorf("after a boot %v off: %v", offset, err)
		}
	}
}

// The manual says that 7 s is enough.
func TestShortestTTLThatRidesOutALoss(t *testing.T) {
	for ttl, carried := range map[time.Duration]bool{6 * time.Second: false, 7 * time.Second: true} {
		s := newStage(t)
		c := s.client()
		c.TTL = ttl
		idtest.Check(t, c.Sync(ctx))
		held := c.Claims()[0]
		s.flush()
		s.clock.Advance(c.SyncEvery() + 100*time.Millisecond)
		_ = c.Sync(ctx)
		s.clock.Advance(ttl - time.Second)
		if _, err := held.Issuer.Try(); (err == nil) != carried {
			t.Errorf("a TTL of %v: got %v", ttl, err)
		}
	}
}

func TestLapsedWindowIsNotRevivedByASlowReplica(t *testing.T) {
	s := newStage(t)
	c, _ := s.holder()
	s.clock.Advance(DefaultTTL + time.Second)
	s.holder()
	s.flush()
	s.offset = -3 * time.Second
	if err := c.Sync(ctx); err == nil || len(c.Claims()) != 0 {
		t.Errorf("got %+v, %v", c.Claims(), err)
	}
}

func TestLapsedWindowIsNotRevivedByASlowHolderAndASlowStore(t *testing.T) {
	s := newStage(t)
	c, held := s.holder()
	s.clock.Advance(DefaultTTL - time.Second + 500*time.Millisecond)
	s.offset = 2 * time.Second // so the holder's clock is slow, and by the store's its window has ended
	s.holder()
	s.flush()
	s.offset = 0
	if err := c.Sync(ctx); err == nil || c.Claims()[0].Ceiling != held.Ceiling {
		t.Errorf("got %+v, %v", c.Claims(), err)
	}
}

func TestStrayLayoutCannotTakeOverAfterAFlush(t *testing.T) {
	s := newStage(t)
	c, _ := s.holder()
	stray := s.client()
	stray.Layout = layout.Must(layout.New(41, 9, 13))
	s.flush()
	if first, holder, second := stray.Sync(ctx), c.Sync(ctx), stray.Sync(ctx); holder != nil || !errors.Is(second, ErrMismatch) {
		t.Errorf("stray: %v; holder: %v; stray: %v", first, holder, second)
	}
}

func TestPoolsDoNotWaitForEachOther(t *testing.T) {
	s := newStage(t)
	a, b := s.client(), s.client()
	a.Nodes, a.Count, b.Nodes, b.Count = Range{0, 2}, 3, Range{0, 2}, 3
	rival := s.client()
	rival.Nodes, rival.Count = Range{0, 2}, 2
	// While a writes its first node, the rival takes the other two.
	s.afterSwap = func() error { return rival.Sync(ctx) }
	if _ = a.Sync(ctx); len(a.Claims()) != 1 {
		t.Fatalf("the race left %+v", a.Claims())
	}
	if err := a.Sync(ctx); !errors.Is(err, ErrNoFreeNode) {
		t.Fatal(err)
	}
	idtest.Check(t, rival.Release(ctx))
	idtest.Check(t, b.Sync(ctx))
}

func TestReservedNodeServesUntilItIsReplaced(t *testing.T) {
	s := newStage(t)
	c, held := s.holder()
	idtest.Check(t, s.client().SetReserved(ctx, true, Range{}))
	s.clock.Advance(DefaultTTL / 2)
	_ = c.Sync(ctx)
	last, err := held.Issuer.Try()
	if err != nil || c.Claims()[0].Ceiling != held.Ceiling {
		t.Fatalf("with no other node: %+v, %v", c.Claims(), err)
	}
	c.Nodes.Last = 1
	idtest.Check(t, c.Sync(ctx))
	next, err := c.Claims()[0].Issuer.Wait()
	if _, oldErr := held.Issuer.Try(); err != nil || next <= last || !errors.Is(oldErr, core.ErrNoWindow) {
		t.Errorf("%d, then %d, %v; the old node: %v", last, next, err, oldErr)
	}
}

func TestRangesAgreeWithASet(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var ranges Ranges
	var set [40]bool
	for range 2000 {
		first, add := random.Int64N(36), random.IntN(2) == 0
		r := Range{first, first + random.Int64N(5)}
		if add {
			ranges = ranges.with(r)
		} else {
			ranges = ranges.without(r)
		}
		for node := r.First; node <= r.Last; node++ {
			set[node] = add
		}
		var seen int64
		for node, in := range set {
			if node := int64(node); in != ranges.Has(node) || (in && (ranges.nth(seen) != node || ranges.from(node) != node)) {
				t.Fatalf("%v and %v differ at %d", ranges, set, node)
			}
			if in {
				seen++
			}
		}
		if !ranges.valid() || ranges.count() != seen {
			t.Fatalf("%v for %v", ranges, set)
		}
	}
}
