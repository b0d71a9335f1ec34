package storetest

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/firn/firn/engine/store"
)

// Segments tests an implementation of [store.Segments]. Each call of open must return another client of the
// same store, as another process would have. The suite leaves counters under keys of its own.
func Segments(t *testing.T, open func(*testing.T) store.Segments) {
	run(t, open, "BadCalls", badSegmentCalls)
	run(t, open, "Race", rangesDoNotOverlap)
	run(t, open, "ReserveAndRaise", reserveAndRaise)
	run(t, open, "Names", segmentsAreKeptApart)
}

func expectRange(t *testing.T, s store.Segments, key string, n, want int64, wantErr error) {
	t.Helper()
	first, err := s.ReserveSegment(context.Background(), key, n)
	expectError(t, err, wantErr)
	if err == nil && first != want {
		t.Fatalf("ReserveSegment(%q, %d) = %d, want %d", key, n, first, want)
	}
}

func reserveAndRaise(t *testing.T, a, b store.Segments, key string) {
	ctx := context.Background()
	expectError(t, a.CreateSegment(ctx, store.Segment{Key: key, Next: 5, Step: 7}), nil)
	expectRange(t, a, key, 10, 5, nil)
	expectError(t, b.CreateSegment(ctx, store.Segment{Key: key, Next: 1, Step: 1}), nil)
	expectRange(t, b, key, 1, 15, nil)
	expectError(t, a.RaiseSegment(ctx, key, 15), store.ErrCounterLowered)
	expectError(t, a.RaiseSegment(ctx, key, 16), nil)
	expectError(t, a.RaiseSegment(ctx, key, math.MaxInt64-3), nil)
	expectRange(t, b, key, 4, 0, store.ErrCounterFull)
	expectRange(t, b, key, 3, math.MaxInt64-3, nil)

	want := store.Segment{Key: key, Next: math.MaxInt64, Step: 7}
	if found, err := a.ListSegments(ctx, key, key+"-absent"); err != nil || !slices.Equal(found, []store.Segment{want}) {
		t.Errorf("ListSegments(key) = %v, %v", found, err)
	}
	all, err := a.ListSegments(ctx)
	if err != nil || !slices.Contains(all, want) || !slices.IsSortedFunc(all, func(a, b store.Segment) int { return strings.Compare(a.Key, b.Key) }) {
		t.Errorf("ListSegments() = %v, %v", all, err)
	}
}

func badSegmentCalls(t *testing.T, a, _ store.Segments, key string) {
	ctx := context.Background()
	done, cancel := context.WithCancel(ctx)
	cancel()
	expectError(t, a.CreateSegment(done, store.Segment{Key: key, Next: 1, Step: 1}), context.Canceled)
	expectError(t, a.CreateSegment(ctx, store.Segment{Key: key, Next: -1, Step: 1}), store.ErrInvalid)
	expectError(t, a.CreateSegment(ctx, store.Segment{Key: key, Next: 1}), store.ErrInvalid)
	expectRange(t, a, key, 1, 0, store.ErrNoCounter)
	expectError(t, a.RaiseSegment(ctx, key, 9), store.ErrNoCounter)
	for _, name := range badNames {
		expectError(t, a.CreateSegment(ctx, store.Segment{Key: name, Next: 1, Step: 1}), store.ErrName)
		expectRange(t, a, name, 1, 0, store.ErrName)
		_, err := a.ListSegments(ctx, name)
		expectError(t, err, store.ErrName)
	}
}

func segmentsAreKeptApart(t *testing.T, a, b store.Segments, key string) {
	for k, name := range awkwardNames {
		err := a.CreateSegment(context.Background(), store.Segment{Key: key + name, Next: int64(k) * 100, Step: 1})
		if k > 0 && errors.Is(err, store.ErrName) {
			expectRange(t, b, key+name, 1, 0, store.ErrNoCounter)
			continue
		}
		expectError(t, err, nil)
		expectRange(t, b, key+name, 1, int64(k)*100, nil)
	}
	expectRange(t, b, key+"a", 0, 0, store.ErrInvalid)
	expectRange(t, b, key+"a", -1, 0, store.ErrInvalid)
}

func rangesDoNotOverlap(t *testing.T, a, b store.Segments, key string) {
	ctx, clients := context.Background(), []store.Segments{a, b}
	raceToCount(t,
		func(k int) error { return clients[k%2].CreateSegment(ctx, store.Segment{Key: key, Next: 1, Step: 1}) },
		func(k int) (int64, error) { return clients[k%2].ReserveSegment(ctx, key, 3) })
}
