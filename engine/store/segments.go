package store

import "context"

// Segments keeps the counters of package segment. An implementation must:
//
//  1. Be safe for concurrent use, from every process that can reach it.
//  2. Make each call atomic, and keep every change through crashes once the call has returned.
//  3. Never lower a counter, and never let one overflow.
//  4. Never let two keys share a counter. Where it cannot tell two apart, it refuses the later with [ErrName].
//  5. Refuse names that fail [CheckName], and do nothing for a context that is already done.
//
// storetest.Segments checks all but the crashes.
type Segments interface {
	// CreateSegment stores s unless its key exists, which is no error.
	CreateSegment(ctx context.Context, s Segment) error

	// ListSegments returns the counters with the given keys, or all if none is given, in the order of
	// their keys. A key that does not exist is left out. Beside an [ErrBadRecord], it may return those that it could read.
	ListSegments(ctx context.Context, keys ...string) ([]Segment, error)

	// ReserveSegment gives the caller the n values from first on. It fails with [ErrNoCounter],
	// [ErrCounterFull], or [ErrInvalid] if n is below 1. After any other error they may be lost to everyone.
	ReserveSegment(ctx context.Context, key string, n int64) (first int64, err error)

	// RaiseSegment makes next the first value of the next range. Ranges already reserved stay in use.
	// It fails with [ErrNoCounter] or [ErrCounterLowered].
	RaiseSegment(ctx context.Context, key string, next int64) error
}

// A Segment is one counter: a row of Meituan Leaf's table leaf_alloc.
type Segment struct {
	Key string
	// Next is the lowest value that nobody has reserved: Leaf's max_id. It is not negative.
	Next int64
	// Step is the smallest range that clients should reserve, from 1 to 2^31-1.
	Step int64
}
