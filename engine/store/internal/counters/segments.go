package counters

import (
	"context"
	"fmt"
	"math"

	"github.com/firn/firn/engine/store"
)

type segmentRecord struct {
	Version int   `json:"version"`
	Next    int64 `json:"next"`
	Step    int64 `json:"step"`
}

func (r segmentRecord) valid() bool { return r.Next >= 0 && r.Step >= 1 && r.Step <= math.MaxInt32 }

// CheckSegment refuses a counter that CreateSegment may not store.
func CheckSegment(ctx context.Context, s store.Segment) error {
	if err := Check(ctx, s.Key); err != nil {
		return err
	}
	if !(segmentRecord{Next: s.Next, Step: s.Step}).valid() {
		return fmt.Errorf("%w: counter %q cannot start at %d with step %d", store.ErrInvalid, s.Key, s.Next, s.Step)
	}
	return nil
}

// A Move is given a segment's next value, and returns the new one.
type Move func(next int64) (int64, error)

// Reserve returns the move of ReserveSegment.
func Reserve(key string, n int64) Move {
	return func(next int64) (int64, error) {
		switch {
		case n < 1:
			return next, fmt.Errorf("%w: a range of %d values", store.ErrInvalid, n)
		case next > math.MaxInt64-n:
			return next, fmt.Errorf("%w: %q has %d values left, not %d", store.ErrCounterFull, key, math.MaxInt64-next, n)
		}
		return next + n, nil
	}
}

// Raise returns the move of RaiseSegment.
func Raise(key string, to int64) Move {
	return func(next int64) (int64, error) {
		if to < next {
			return next, fmt.Errorf("%w: the next value of %q is already %d", store.ErrCounterLowered, key, next)
		}
		return to, nil
	}
}

// CreateSegment implements [store.Segments].
func (s *Store) CreateSegment(ctx context.Context, segment store.Segment) error {
	if err := CheckSegment(ctx, segment); err != nil {
		return err
	}
	return s.create(ctx, segmentKind, segment.Key, encode(segmentRecord{recordVersion, segment.Next, segment.Step}))
}

// ListSegments implements [store.Segments].
func (s *Store) ListSegments(ctx context.Context, keys ...string) ([]store.Segment, error) {
	found, err := s.list(ctx, segmentKind, keys)
	return decodeAll(found, err, func(key string, r segmentRecord) store.Segment {
		return store.Segment{Key: key, Next: r.Next, Step: r.Step}
	})
}

// ReserveSegment implements [store.Segments].
func (s *Store) ReserveSegment(ctx context.Context, key string, n int64) (first int64, err error) {
	err = update(ctx, s.table(), segmentKind, key, func(r *segmentRecord) (err error) {
		first = r.Next
		r.Next, err = Reserve(key, n)(first)
		return err
	})
	if err != nil {
		return 0, err
	}
	return first, nil
}

// RaiseSegment implements [store.Segments].
func (s *Store) RaiseSegment(ctx context.Context, key string, next int64) error {
	return update(ctx, s.table(), segmentKind, key, func(r *segmentRecord) (err error) {
		r.Next, err = Raise(key, next)(r.Next)
		return err
	})
}
