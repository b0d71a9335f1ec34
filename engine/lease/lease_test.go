package lease_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

func TestBadOptionsAreRefusedBeforeTheStoreIsTouched(t *testing.T) {
	s := &cable{}
	s.pulled.Store(true)
	for cause, opts := range map[string][]lease.Option{
		"nil":             {nil},
		"logger is nil":   {lease.WithLogger(nil)},
		"bad name":        {lease.WithNamespace("a\nb")},
		"TTL 0s":          {lease.WithTTL(0)},
		"TTL 25h":         {lease.WithTTL(25 * time.Hour)},
		"is empty":        {lease.WithNodeRange(2, 1)},
		"node 1024":       {lease.WithNodeRange(0, 1024)},
		"node -1":         {lease.WithNodeRange(-1, 3)},
		"pool of 0":       {lease.WithPool(0)},
		"does not fit in": {lease.WithPool(3), lease.WithNodeRange(4, 5)},
		"cannot hold":     {lease.WithTTL(time.Second), lease.WithEngine(engine.WithBurst(2 * time.Second))},
		"negative":        {lease.WithEngine(engine.WithBurst(-1))},
	} {
		if _, err := lease.Open(ctx, s, standard, opts...); !errors.Is(err, store.ErrInvalid) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
	for spec, want := range map[string]error{"41,10,12,tick=1s": store.ErrInvalid, "20,10,12,epoch=1288834974657": engine.ErrExpired, "41,10,12": errDown} {
		if _, err := lease.Open(ctx, s, layout.Must(layout.Parse(spec)), lease.WithTTL(time.Second)); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", spec, err, want)
		}
	}
}

func TestBurstIsThereFromTheFirstCall(t *testing.T) {
	clock, onClock := manualClock(t, noon)
	g := open(t, memstore.New(), onClock, lease.WithEngine(engine.WithBurst(time.Second)))
	_, err := g.Fill(make([]layout.ID, 1_000_000))
	idtest.Check(t, err)
	if stats := g.Stats(); !clock.Now().Equal(noon) || stats.Lead < 240*time.Millisecond || stats.TimeLeft < 61*time.Second {
		t.Errorf("took %v, and left %+v", clock.Now().Sub(noon), stats)
	}
}

func TestCloseFreesTheNodeAtOnceAndAboveItsLastID(t *testing.T) {
	s, pinned := memstore.New(), lease.WithNodeRange(5, 5)
	_, onClock := manualClock(t, noon)
	first := open(t, s, pinned, onClock, lease.WithEngine(engine.WithBurst(time.Second)))
	ids := idtest.Take(t, first, 100_000)
	idtest.Check(t, first.Close())
	idtest.Check(t, first.Close())
	_, nextErr := first.Next()
	_, fillErr := first.Fill(make([]layout.ID, 1))
	for _, err := range []error{nextErr, fillErr, first.Err()} {
		if !errors.Is(err, lease.ErrClosed) {
			t.Errorf("after Close: %v", err)
		}
	}
	last, _ := standard.Decompose(ids[len(ids)-1])
	if node := inspect(t, s).Nodes[0]; node.Held || !node.Released || !node.Holder.Until.Equal(last.Time.Add(time.Millisecond)) {
		t.Errorf("%+v, after an ID of %v", node, last.Time)
	}
	idtest.Increasing(t, append(ids, idtest.Take(t, open(t, s, pinned, onClock), 10)...))
	if node := inspect(t, s).Nodes[0]; !node.Held || node.Previous == nil || node.Previous.Token == node.Holder.Token {
		t.Errorf("%+v", node)
	}
}

func TestCloseUnderLoad(t *testing.T) {
	s := memstore.New()
	var all [][]layout.ID
	for round := range 30 {
		g := open(t, s, lease.WithNodeRange(0, 1), lease.WithPool(1+round%2), lease.WithEngine(engine.WithBurst(time.Second)))
		all = append(all, idtest.Together(4, func(k int) (ids []layout.ID) {
			for {
				if k == 0 && len(ids) == 3000 {
					g.Close()
				}
				id, err := g.Next()
				if err != nil {
					return ids
				}
				ids = append(ids, id)
			}
		})...)
	}
	idtest.Unique(t, all...)
}

// A deafStore never answers, whatever its context says, from when it is hung until the test ends.
type deafStore struct {
	store.Leases
	hung  atomic.Bool
	stuck atomic.Pointer[context.Context]
	end   chan struct{}
}

func (s *deafStore) List(ctx context.Context, namespace string, keys ...string) (store.Snapshot, error) {
	if s.hung.CompareAndSwap(true, false) {
		s.stuck.Store(&ctx)
		<-s.end
	}
	return s.Leases.List(ctx, namespace, keys...)
}

func TestCloseDoesNotWaitForAHungRenewal(t *testing.T) {
	s := &deafStore{Leases: memstore.New(), end: make(chan struct{})}
	defer close(s.end)
	g := open(t, s, lease.WithTTL(shortTTL))
	s.hung.Store(true)
	idtest.Eventually(t, "a renewal", func() bool { return s.stuck.Load() != nil })
	idtest.Check(t, g.Close())
	// A Close that waited would have let the call run into its deadline.
	if err := (*s.stuck.Load()).Err(); !errors.Is(err, context.Canceled) || !inspect(t, s).Nodes[0].Released {
		t.Errorf("the renewal ended with %v, and left %+v", err, inspect(t, s).Nodes[0])
	}
}

func TestLostNodeIsReplacedAndIDsKeepRising(t *testing.T) {
	s := memstore.New()
	link := &cable{Leases: s}
	g := open(t, link, lease.WithTTL(shortTTL), lease.WithNodeRange(0, 1), lease.WithEngine(engine.WithBurst(shortTTL)))
	ids, lost := idtest.Take(t, g, 1000), g.Stats().Nodes[0]
	link.pulled.Store(true)
	thief := open(t, s, lease.WithNodeRange(lost, lost), lease.WithTTL(time.Second))
	if _, err := g.Next(); !errors.Is(err, lease.ErrNoLease) || !errors.Is(err, errDown) || !errors.Is(g.Err(), lease.ErrNoLease) {
		t.Errorf("with its node gone: %v", err)
	}
	link.pulled.Store(false)
	idtest.Eventually(t, "another node", func() bool { return g.Err() == nil })
	ids = append(ids, idtest.Take(t, g, 1000)...)
	idtest.Increasing(t, ids)
	idtest.Unique(t, ids, idtest.Take(t, thief, 1000))
	if nodes := g.Stats().Nodes; !slices.Equal(nodes, []int64{1 - lost}) {
		t.Errorf("it holds %v, having lost %d", nodes, lost)
	}
}

func TestClockThatLeavesTheWindowHastensTheRenewal(t *testing.T) {
	clock, onClock := manualClock(t, noon)
	g := open(t, memstore.New(), onClock, lease.WithTTL(24*time.Hour))
	clock.Advance(48 * time.Hour)
	idtest.Eventually(t, "a renewal that is four hours early", func() bool { return g.Err() == nil })
}

func TestPoolIsAllOrNothing(t *testing.T) {
	s, some := memstore.New(), lease.WithNodeRange(8, 11)
	g := open(t, s, some, lease.WithPool(3))
	seen := make(map[int64]bool)
	for _, id := range idtest.Take(t, g, 300_000) {
		parts, _ := standard.Decompose(id)
		seen[parts.Node] = true
	}
	nodes := g.Stats().Nodes
	for node := range seen {
		if len(nodes) != 3 || node < 8 || node > 11 || !slices.Contains(nodes, node) {
			t.Errorf("an ID of node %d from a pool of %v", node, nodes)
		}
	}
	if _, err := lease.Open(ctx, s, standard, quiet, some, lease.WithPool(2), lease.WithTTL(shortTTL)); !errors.Is(err, lease.ErrNoFreeNode) {
		t.Errorf("a pool of two with one node free: %v", err)
	}
	if held := slices.DeleteFunc(inspect(t, s).Nodes, func(n lease.NodeStatus) bool { return n.Released }); len(held) != 3 {
		t.Errorf("the failed pool left %+v", held)
	}
}

func TestContextCoversOnlyTheOpening(t *testing.T) {
	s, pinned := memstore.New(), lease.WithNodeRange(1, 1)
	opening, cancel := context.WithCancel(ctx)
	g, err := lease.Open(opening, s, standard, pinned, lease.WithTTL(time.Second), quiet)
	idtest.Check(t, err)
	defer g.Close()
	cancel()
	until := inspect(t, s).Nodes[0].Holder.Until
	idtest.Eventually(t, "a renewal", func() bool { return inspect(t, s).Nodes[0].Holder.Until.After(until) })

	waiting, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	if _, err := lease.Open(waiting, s, standard, pinned, quiet); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestStartAfter(t *testing.T) {
	_, onClock := manualClock(t, noon)
	highest, err := standard.Compose(layout.Parts{Time: noon.Add(3 * time.Second), Node: 1023})
	idtest.Check(t, err)
	if id, _ := idtest.Next(t, open(t, memstore.New(), onClock, lease.WithEngine(engine.WithStartAfter(highest)))); id <= highest {
		t.Errorf("%d is not above %d", id, highest)
	}
}

func TestEachStoreHasAStartingNodeOfItsOwn(t *testing.T) {
	starts := make(map[int64]bool)
	for range 20 {
		s := memstore.New()
		for range 3 {
			idtest.Check(t, open(t, s).Close())
			time.Sleep(2 * time.Millisecond)
		}
		nodes := inspect(t, s).Nodes
		if starts[nodes[0].Node] = true; len(nodes) != 1 {
			t.Errorf("clients that took turns used %d nodes", len(nodes))
		}
	}
	if len(starts) < 10 {
		t.Errorf("20 stores started from %v", starts)
	}
}

func TestHugeNodeField(t *testing.T) {
	l := layout.Must(layout.New(1, 61, 1, layout.WithEpoch(noon), layout.WithTick(time.Second)))
	_, onClock := manualClock(t, noon)
	g, err := lease.Open(ctx, memstore.New(), l, onClock, lease.WithPool(2))
	idtest.Check(t, err)
	defer g.Close()
	if n, err := g.Fill(make([]layout.ID, 5)); n != 4 || !errors.Is(err, engine.ErrExpired) {
		t.Errorf("got %d, %v", n, err)
	}
}
