package leasing

import (
	"bytes"
	"context"
	cryptorand "crypto/rand"
	"errors"
	"io"
	"slices"
	"testing"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

// restoreAgain returns a second restore of c's process. Only its random numbers are its own.
func (s *stage) restoreAgain(c *Client) *Client {
	twin := *c
	twin.Rand, twin.claims, twin.versions = s.client().Rand, nil, versions{}
	for _, claim := range c.Claims() {
		claim.Issuer = core.NewLeased(c.grid, claim.Node, c.Engine, claim.Floor, claim.Ceiling)
		twin.claims, twin.versions[claim.Node] = append(twin.claims, &claim), slices.Clone(c.versions[claim.Node])
	}
	return &twin
}

func TestSecondCopyOfAProcessMovesAtItsFirstRenewal(t *testing.T) {
	s := newStage(t)
	first, _ := s.holder()
	first.Nodes.Last = 1
	second := s.restoreAgain(first)
	shared := second.Claims()[0].Issuer
	s.clock.Advance(DefaultTTL / 6)
	idtest.Check(t, first.Sync(ctx))
	_ = second.Sync(ctx)
	if _, err := shared.Try(); !errors.Is(err, core.ErrNoWindow) {
		t.Errorf("the second copy's word still works: %v", err)
	}
	idtest.Check(t, errors.Join(second.Sync(ctx), first.Sync(ctx)))
	if first.Claims()[0].Node != 0 || second.Claims()[0].Node != 1 || first.Holder == second.Holder {
		t.Errorf("%+v has %+v, and %+v has %+v", first.Holder, first.Claims(), second.Holder, second.Claims())
	}
}

func TestSecondCopyDoesNotReleaseTheFirstsNode(t *testing.T) {
	s := newStage(t)
	first, _ := s.holder()
	second := s.restoreAgain(first)
	s.clock.Advance(DefaultTTL / 6)
	idtest.Check(t, errors.Join(first.Sync(ctx), second.Release(ctx)))
	if v, err := first.Inspect(ctx); err != nil || !v.Nodes[0].IsLive(v) {
		t.Errorf("got %+v, %v", v, err)
	}
}

type unwritable struct{ store.Leases }

func (unwritable) Swap(context.Context, string, store.Write) (bool, error) {
	return false, errors.New("read-only")
}

func TestHolderKnowsItsRecordAfterManyFailedWrites(t *testing.T) {
	s := newStage(t)
	c, held := s.holder()
	s.clock.Advance(DefaultTTL / 6)
	c.Store = unwritable{s}
	for range 3 * maxVersions {
		_ = c.Sync(ctx)
	}
	c.Store = s
	if err := c.Sync(ctx); err != nil || c.Claims()[0].Issuer != held.Issuer || len(c.versions[0]) > maxVersions {
		t.Errorf("got %v, with %d versions", err, len(c.versions[0]))
	}
}

func TestEachVersionComesFromTheOperatingSystem(t *testing.T) {
	l, err := NewLedger(newStage(t), layout.Layout{}, "n", nil)
	idtest.Check(t, err)
	defer func(system io.Reader) { cryptorand.Reader = system }(cryptorand.Reader)
	cryptorand.Reader = bytes.NewReader(bytes.Repeat([]byte{0xab}, 8))
	if version := l.random(); version != "abababababababab" {
		t.Errorf("version %s was drawn from somewhere else", version)
	}
}

// A contendedNode is a store in which every write to one node loses.
type contendedNode struct {
	store.Leases
	node int64
}

func (s contendedNode) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	if w.Key == nodeKey(s.node) {
		return false, nil
	}
	return s.Leases.Swap(ctx, namespace, w)
}

// pool returns a client that holds nodes 0 to 2.
func (s *stage) pool() *Client {
	c := s.client()
	c.Nodes.Last, c.Count = 2, 3
	idtest.Check(s.t, c.Sync(ctx))
	return c
}

func TestAContendedNodeDoesNotHoldUpTheRenewalOfOthers(t *testing.T) {
	s := newStage(t)
	c := s.pool()
	c.Store = contendedNode{s, c.Claims()[0].Node}
	s.clock.Advance(DefaultTTL)
	if err := c.Sync(ctx); !errors.Is(err, ErrContended) {
		t.Errorf("got %v", err)
	}
	s.clock.Advance(DefaultTTL / 2)
	for k, claim := range c.Claims() {
		if _, err := claim.Issuer.Try(); (err == nil) != (k > 0) {
			t.Errorf("claim %d: %v", k, err)
		}
	}
}

func TestAContendedNodeDoesNotHoldUpTheReleaseOfOthers(t *testing.T) {
	s := newStage(t)
	c := s.pool()
	c.Store = contendedNode{s, 0}
	if err := c.Release(ctx); err == nil {
		t.Error("it reported no failure")
	}
	if v, err := c.Inspect(ctx); err != nil || !v.Nodes[1].Released || !v.Nodes[2].Released {
		t.Errorf("got %+v, %v", v.Nodes, err)
	}
}
