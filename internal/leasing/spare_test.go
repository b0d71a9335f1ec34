package leasing

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

const firstSpare = 960

// anyNode returns a client that may have any node.
func (s *stage) anyNode() *Client {
	c := s.client()
	c.Nodes.Last = c.Layout.Nodes() - 1
	return c
}

// afterALoss runs test on each kind of store that can lose writes, just after it has.
func afterALoss(t *testing.T, test func(*testing.T, *stage)) {
	t.Run("flush", func(t *testing.T) {
		s := newStage(t)
		s.flush()
		test(t, s)
	})
	t.Run("failover", func(t *testing.T) {
		s := newSQLStage(t)
		s.failOver()
		test(t, s)
	})
}

func (s *stage) expectWait(c *Client, want time.Duration) {
	s.t.Helper()
	var blocked *Blocked
	if err := c.Sync(ctx); !errors.As(err, &blocked) || !blocked.IsFence() || blocked.For.Round(time.Second) != want {
		s.t.Fatalf("got %v, want a wait of %v", err, want)
	}
}

// onSpare waits as a newcomer must, and returns its claim.
func (s *stage) onSpare(c *Client) Claim {
	s.t.Helper()
	s.expectWait(c, spareHorizon)
	s.clock.Advance(spareHorizon + 2*time.Millisecond)
	idtest.Check(s.t, c.Sync(ctx))
	return c.Claims()[0]
}

func (s *stage) reachOf(c *Client) time.Duration {
	return c.grid.Start(c.Claims()[0].Ceiling).Time().Sub(s.clock.Now().Add(s.offset))
}

func TestNewcomerStartsOnASpareNodeAndMovesOn(t *testing.T) {
	afterALoss(t, func(t *testing.T, s *stage) {
		c, began := s.anyNode(), s.clock.Now()
		spare := s.onSpare(c)
		var last layout.ID
		for c.Claims()[0].Node >= firstSpare {
			s.clock.Advance(c.SyncEvery())
			id, err := c.Claims()[0].Issuer.Wait()
			if err != nil || id <= last || s.reachOf(c) > SpareReach || c.StaysOnSpare() {
				t.Fatalf("%d after %d, %v, with a window of %v", id, last, err, s.reachOf(c))
			}
			last = id
			idtest.Check(t, c.Sync(ctx))
		}
		next, err := c.Claims()[0].Issuer.Wait()
		v, _ := c.Inspect(ctx)
		if took := s.clock.Now().Sub(began); err != nil || next <= last || took < s.horizon || took > s.horizon+time.Second || !v.Nodes[spare.Node].Released {
			t.Errorf("after %v it gave %d after %d, %v, and left %+v", took, next, last, err, v.Nodes[spare.Node])
		}
	})
}

func TestSparesAreTakenLastAndAtRandom(t *testing.T) {
	s := newStage(t)
	for range 3 {
		c := s.anyNode()
		c.Nodes.First, c.Count = firstSpare-6, 2
		if idtest.Check(t, c.Sync(ctx)); c.onSpares() > 0 {
			t.Fatalf("with ordinary nodes free: %+v", c.Claims())
		}
	}
	taken := make(map[int64]bool)
	for range 8 {
		c := s.anyNode()
		c.Nodes.First = firstSpare - 6
		if idtest.Check(t, c.Sync(ctx)); !c.StaysOnSpare() {
			t.Errorf("it does not know that it must stay: %+v", c.Claims())
		}
		taken[c.Claims()[0].Node] = true
		idtest.Check(t, c.Release(ctx))
		s.clock.Advance(time.Second)
	}
	if len(taken) < 4 {
		t.Errorf("eight clients in turn took only %v", taken)
	}
}

func TestNobodyWritesALongWindowOnASpareNode(t *testing.T) {
	for name, set := range map[string]func(*stage, *Client){
		"pinned":     func(*stage, *Client) {},
		"long TTL":   func(_ *stage, c *Client) { c.TTL = time.Hour },
		"burst":      func(_ *stage, c *Client) { c.Engine.Burst = time.Second },
		"fast clock": func(s *stage, _ *Client) { s.offset = -time.Second },
		"trust":      func(s *stage, _ *Client) { s.trusted = true },
	} {
		s := newSQLStage(t)
		c := s.client()
		c.Nodes = Range{1023, 1023}
		set(s, c)
		for range 2 {
			if idtest.Check(t, c.Sync(ctx)); s.reachOf(c) > SpareReach {
				t.Errorf("%s: a window of %v", name, s.reachOf(c))
			}
			s.clock.Advance(time.Second)
		}
	}
}

func TestAClientThatDoesNotFitLeavesSpareNodesAlone(t *testing.T) {
	for name, set := range map[string]func(*stage, *Client){
		"burst":      func(_ *stage, c *Client) { c.Engine.Burst = 2 * time.Second },
		"fast clock": func(s *stage, _ *Client) { s.offset = -2 * time.Second },
	} {
		s := newSQLStage(t)
		s.failOver()
		c := s.anyNode()
		set(s, c)
		s.expectWait(c, s.horizon-s.offset)
		c.Nodes.First = firstSpare
		if err := c.Sync(ctx); !errors.Is(err, ErrNoFreeNode) || !strings.Contains(err.Error(), "nodes 960 to 1023 are spare") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASpareWindowIsNeverCarried(t *testing.T) {
	s := newStage(t)
	s.horizon = 6 * time.Second // whose margin is under the reach of a spare node
	c := s.anyNode()
	c.Nodes.First = firstSpare
	idtest.Check(t, c.Sync(ctx))
	held := c.Claims()[0]
	s.flush()
	s.clock.Advance(time.Second / 2)
	if _ = c.Sync(ctx); c.Claims()[0].Ceiling != held.Ceiling {
		t.Errorf("%+v became %+v", held, c.Claims())
	}
}

func TestALongWindowOnASpareNodeClosesThemAll(t *testing.T) {
	afterALoss(t, func(t *testing.T, s *stage) {
		c := s.anyNode()
		s.expectWait(c, spareHorizon)
		v, err := c.read(ctx)
		idtest.Check(t, err)
		now := timeline.MicrosAt(s.clock.Now()).Millis()
		err = c.swap(ctx, v, writeOf(nodeKey(1000), NodeRecord{Version: "old", Tenure: Tenure{Holder{Token: "old"}, now, now + 60_000}}))
		idtest.Check(t, err)
		s.expectWait(c, s.horizon)
		// Its forgotten renewals, and its peers, may outlast it.
		s.clock.Advance(time.Minute)
		s.expectWait(c, s.horizon-time.Minute)
	})
}

func TestAHolderSaysWhyItsSpareWindowIsOfNoUse(t *testing.T) {
	s := newStage(t)
	c := s.anyNode()
	c.Nodes.First = firstSpare
	idtest.Check(t, c.Sync(ctx))
	s.clock.Advance(10 * time.Second)
	s.offset = -4 * time.Second
	if err := c.Sync(ctx); !errors.Is(err, ErrClockSkew) || !strings.Contains(err.Error(), "4s ahead of the store's") {
		t.Errorf("got %v", err)
	}
	s.offset = 0
	idtest.Check(t, c.Sync(ctx))
}

func TestAStrayLayoutThatHadASpareNodeStaysOut(t *testing.T) {
	s := newStage(t)
	c, _ := s.holder()
	stray := s.client()
	stray.Layout, stray.Nodes.Last = layout.Must(layout.New(41, 9, 13)), 511
	s.flush()
	s.onSpare(stray)
	for loss := range 2 {
		if first, its, second := c.Sync(ctx), stray.Sync(ctx), c.Sync(ctx); first != nil || !errors.Is(its, ErrMismatch) || second != nil {
			t.Fatalf("loss %d: holder: %v; stray: %v; holder: %v", loss, first, its, second)
		}
		s.flush()
	}
}

func TestHoldersLookBeforeANewcomerStarts(t *testing.T) {
	s := newSQLStage(t)
	c := s.anyNode()
	c.TTL = time.Hour
	if idtest.Check(t, c.Sync(ctx)); c.SyncEvery() > spareHorizon-store.MaxSkew {
		t.Errorf("a holder looks only every %v", c.SyncEvery())
	}
}

func TestABackfillOnASpareNodeStaysWithinItsReach(t *testing.T) {
	s := newSQLStage(t)
	s.offset = -4 * time.Second
	c := s.client()
	_, floor, err := c.ClaimUnused(ctx, Range{1023, 1023}, false)
	if reach := c.grid.Start(floor).Time().Sub(s.clock.Now().Add(s.offset)); err != nil || reach > SpareReach {
		t.Errorf("it reaches %v past the store's clock, %v", reach, err)
	}
}

// A listCounter counts the whole listings of a store.
type listCounter struct {
	store.Leases
	whole int
}

func (s *listCounter) List(ctx context.Context, namespace string, keys ...string) (store.Snapshot, error) {
	if len(keys) == 0 {
		s.whole++
	}
	return s.Leases.List(ctx, namespace, keys...)
}

func TestAHolderThatCannotRenewDoesNotListTheNamespace(t *testing.T) {
	s := newStage(t)
	c := s.anyNode()
	c.Nodes.First = firstSpare
	idtest.Check(t, c.Sync(ctx))
	s.clock.Advance(moveEvery)
	counter := &listCounter{Leases: unwritable{s}}
	c.Store = counter
	if err := c.Sync(ctx); err == nil || counter.whole != 0 {
		t.Errorf("got %v, after %d whole listings", err, counter.whole)
	}
	counter.Leases = s
	if err := c.Sync(ctx); err != nil || counter.whole != 1 {
		t.Errorf("once it can renew: %v, after %d whole listings", err, counter.whole)
	}
}
