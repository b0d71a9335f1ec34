package backfill_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/firn/firn/engine/backfill"
	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

// fourNodes has ticks long enough for a lease to start in the one in which a run did.
var fourNodes = spec("41,2,4,tick=50ms")

func open(t *testing.T, s store.Leases, opts ...backfill.Option) *backfill.Generator {
	t.Helper()
	g, err := backfill.Open(t.Context(), s, fourNodes, opts...)
	idtest.Check(t, err)
	return g
}

func leased(t *testing.T, s store.Leases, node int64) *lease.Generator {
	t.Helper()
	g, err := lease.Open(t.Context(), s, fourNodes, lease.WithNodeRange(node, node))
	idtest.Check(t, err)
	t.Cleanup(func() { _ = g.Close() })
	return g
}

func wantNoNode(t *testing.T, s store.Leases, opts ...backfill.Option) {
	t.Helper()
	_, err := backfill.Open(t.Context(), s, fourNodes, opts...)
	wantError(t, err, backfill.ErrNoUnusedNode, "leased, backfilled or reserved")
}

func TestNoTwoRunsShareANode(t *testing.T) {
	s := memstore.New()
	idtest.Unique(t, idtest.Together(4, func(int) []layout.ID {
		g, err := backfill.Open(t.Context(), s, fourNodes)
		if err != nil {
			t.Error(err)
			return nil
		}
		ids, _ := drain(t, g, past)
		return ids
	})...)
	wantNoNode(t, s)
}

func TestALeasedNodeIsNotNew(t *testing.T) {
	s := memstore.New()
	leased(t, s, 0)
	idtest.Check(t, leased(t, s, 1).Close())
	wantNoNode(t, s, backfill.WithNodeRange(0, 1))
	if node := open(t, s, backfill.WithNodeRange(0, 2)).Node(); node != 2 {
		t.Errorf("took node %d, want 2", node)
	}
}

func TestARunStaysBelowALaterLease(t *testing.T) {
	s := memstore.New()
	g := open(t, s, backfill.WithSpillLimit(time.Minute))
	live, parts := idtest.Next(t, leased(t, s, g.Node()))
	idtest.Eventually(t, "the lease's first tick is in the past", func() bool { return time.Since(parts.Time) > fourNodes.Tick() })

	_, err := g.At(parts.Time)
	wantError(t, err, backfill.ErrNotPast, "")
	old, err := drain(t, g, g.Cutoff().Add(-3*fourNodes.Tick()))
	wantError(t, err, backfill.ErrFull, "cutoff")
	idtest.Increasing(t, append(old, live))
}

// A slowStore answers late, so that the clock has left the tick of the claim when Open returns.
type slowStore struct{ store.Leases }

func (s slowStore) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	defer time.Sleep(2 * fourNodes.Tick())
	return s.Leases.Swap(ctx, namespace, w)
}

func TestTheCutoffIsTheRecordedOne(t *testing.T) {
	s := memstore.New()
	g := open(t, slowStore{s})
	status, err := lease.Inspect(t.Context(), s, lease.DefaultNamespace)
	idtest.Check(t, err)
	if n := status.Nodes[0]; n.Node != g.Node() || n.Held || !n.Holder.Until.Equal(g.Cutoff()) {
		t.Errorf("the run has node %d up to %v, and the store says %+v", g.Node(), g.Cutoff(), n)
	}
}

func TestANodeThatWasEverReservedIsNotNew(t *testing.T) {
	s, legacy := memstore.New(), lease.NodeRange{First: 0, Last: 2}
	_, err := lease.Reserve(t.Context(), s, lease.DefaultNamespace, fourNodes, legacy)
	idtest.Check(t, err)
	wantNoNode(t, s, backfill.WithNodeRange(0, 2))
	idtest.Check(t, lease.Unreserve(t.Context(), s, lease.DefaultNamespace, fourNodes, legacy))
	if node := open(t, s).Node(); node != 3 {
		t.Errorf("took node %d, want 3", node)
	}
	wantNoNode(t, s)
	leased(t, s, 0)
}

// A forgetfulStore reports a history, as Redis does unless it is declared durable.
type forgetfulStore struct{ store.Leases }

func (s forgetfulStore) List(ctx context.Context, namespace string, keys ...string) (store.Snapshot, error) {
	snapshot, err := s.Leases.List(ctx, namespace, keys...)
	snapshot.History, snapshot.Horizon, snapshot.Now = "since the last flush", time.Minute, time.Now()
	return snapshot, err
}

func (s forgetfulStore) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	w.History = ""
	return s.Leases.Swap(ctx, namespace, w)
}

func TestAStoreThatCanForgetIsRefused(t *testing.T) {
	s := forgetfulStore{memstore.New()}
	idtest.Check(t, lease.Init(t.Context(), s, lease.DefaultNamespace, fourNodes))
	_, err := backfill.Open(t.Context(), s, fourNodes)
	wantError(t, err, backfill.ErrMayForget, "durable")
}

// A lossyStore makes each write to a node, and loses the answer.
type lossyStore struct{ store.Leases }

var errLost = errors.New("the connection broke")

func (s lossyStore) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	swapped, err := s.Leases.Swap(ctx, namespace, w)
	if w.Key != "meta" {
		return false, errLost
	}
	return swapped, err
}

func TestOpenRefuses(t *testing.T) {
	s := memstore.New()
	open(t, s)
	done, cancel := context.WithCancel(t.Context())
	cancel()
	second := func(_ *backfill.Generator, err error) error { return err }
	for kind, err := range map[error]error{
		lease.ErrMismatch: second(backfill.Open(t.Context(), s, twitter)),
		layout.ErrInvalid: second(backfill.Open(t.Context(), s, layout.Layout{})),
		layout.ErrRange:   second(backfill.Open(t.Context(), s, fourNodes, backfill.WithNodeRange(0, 4))),
		store.ErrInvalid:  second(backfill.Open(t.Context(), s, fourNodes, backfill.WithNodeRange(1, 0))),
		store.ErrName:     second(backfill.Open(t.Context(), s, fourNodes, backfill.WithNamespace(""))),
		context.Canceled:  second(backfill.Open(done, s, fourNodes)),
		errLost:           second(backfill.Open(t.Context(), lossyStore{s}, fourNodes)),
	} {
		wantError(t, err, kind, "")
	}
	if _, err := backfill.Open(t.Context(), nil, fourNodes); err == nil {
		t.Error("a nil store was taken")
	}
}
