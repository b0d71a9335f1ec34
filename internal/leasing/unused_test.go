package leasing

import (
	"errors"
	"testing"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

func (s *stage) claimUnused(nodes Range) (node int64, floor core.Tick, err error) {
	return s.client().ClaimUnused(ctx, nodes, false)
}

func TestUnusedNodeIsTakenOnceAndLeasedOnlyAboveItsFloor(t *testing.T) {
	s := newSQLStage(t)
	s.clock.Advance(3 * time.Second)
	node, floor, err := s.claimUnused(Range{})
	idtest.Check(t, err)
	if _, _, err := s.claimUnused(Range{}); !errors.Is(err, ErrNoUnusedNode) {
		t.Errorf("a second run: %v", err)
	}
	s.clock.Advance(-3 * time.Second)
	if _, held := s.holder(); held.Node != node || held.Floor != floor {
		t.Errorf("with its clock behind, a lease got %+v; the floor is %d", held, floor)
	}
}

func TestNodeThatWasEverReservedIsNotUnused(t *testing.T) {
	s := newSQLStage(t)
	admin := s.client()
	// This is how the last release reserves and unreserves.
	setReserved := func(nodes Ranges) {
		_, err := admin.amend(ctx, nil, func(_ *View, meta *Meta) error { meta.Reserved = nodes; return nil })
		idtest.Check(t, err)
	}
	idtest.Check(t, admin.SetReserved(ctx, true, Range{0, 0}))
	setReserved(Ranges{{1, 1}})
	idtest.Check(t, admin.SetReserved(ctx, false, Range{1, 1}))
	s.afterSwap = func() error { return admin.SetReserved(ctx, true, Range{2, 2}) }
	if node, _, err := s.claimUnused(Range{0, 2}); !errors.Is(err, ErrNoUnusedNode) {
		t.Errorf("got node %d, %v", node, err)
	}
}

func TestUnusedNodeNeedsAStoreThatCanVouch(t *testing.T) {
	for name, test := range map[string]struct {
		upset func(*stage)
		want  error
	}{
		"forgetful":           {func(s *stage) { s.primary = store.Primary{} }, ErrMayForget},
		"failed over":         {(*stage).failOver, ErrMayForget},
		"fails over just now": {func(s *stage) { s.afterSwap = func() error { s.failOver(); return nil } }, ErrMayForget},
		"once forgetful": {func(s *stage) {
			durable := s.primary
			s.primary = store.Primary{}
			_ = s.client().Sync(ctx)
			s.primary = durable
		}, ErrMayForget},
		"wrong clock": {func(s *stage) { s.offset = time.Hour }, ErrClockSkew},
		"another layout": {func(s *stage) {
			other := s.client()
			other.Layout = layout.Must(layout.New(41, 9, 13))
			idtest.Check(t, other.Init(ctx))
		}, ErrMismatch},
	} {
		s := newSQLStage(t)
		test.upset(s)
		if _, _, err := s.claimUnused(Range{0, 7}); !errors.Is(err, test.want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
