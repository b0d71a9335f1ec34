package store

import (
	"context"
	"time"
)

// Serials keeps the counters of package serial: under each key a format, and a count for each period.
// An implementation must:
//
//  1. Be safe for concurrent use, from every process that can reach it, and make each call atomic.
//  2. Keep a period's count until it expires. Once it has dropped the count, refuse the period for good
//     with [ErrPeriodClosed], even if its clock goes back. It should therefore not drop a count merely
//     because one clock has leapt ahead.
//  3. Block a period, for every client, whose count is below what one has seen or may otherwise have lost
//     writes. AddSerial then fails with [ErrCounterBlocked] until RaiseSerial or Resume succeeds.
//  4. Refuse a period whose format is not the stored one with [ErrCounterMismatch].
//  5. Keep apart any two keys that pass [CheckName], refuse others with [ErrName], and do nothing for a
//     context that is already done.
//
// storetest.Serials checks all that can be checked without harming the store.
type Serials interface {
	// CreateSerial stores the format under key unless key exists, which is no error.
	CreateSerial(ctx context.Context, key, format string) error

	// ListSerials returns the given keys, or all if none is given, in order. A key that does not exist is
	// left out. Beside an [ErrBadRecord], it may return those that it could read.
	ListSerials(ctx context.Context, keys ...string) ([]Serial, error)

	// AddSerial adds n to the period's count, which starts at 0, and returns the sum. An n of 0 only reads,
	// and changes nothing in the store.
	// If the sum would pass the limit it fails with [ErrCounterFull]. With that error and with
	// [ErrCounterBlocked] it returns the count as it stands.
	AddSerial(ctx context.Context, p SerialPeriod, n int64) (count int64, err error)

	// RaiseSerial sets the period's count and ends its block. A count below the stored one, or below
	// p.Seen, is an [ErrCounterLowered], and one past the limit an [ErrCounterFull].
	RaiseSerial(ctx context.Context, p SerialPeriod, count int64) error
}

// A Serial is what is stored under a key for all its periods.
type Serial struct {
	Key string
	// Format is text that means nothing to the store.
	Format string
	// Birth tells this key from an earlier one of the same name, in a store that can lose keys.
	Birth string
}

// A SerialPeriod is one period of a key, as a client knows it.
type SerialPeriod struct {
	// Serial is what ListSerials gave the client.
	Serial
	// Label names the period, in digits.
	Label string
	// Start is the first moment of the period, and Expires the moment from which its count may be dropped.
	// A later period expires later.
	Start, Expires time.Time
	// Now is the client's clock, for a store that has none.
	Now time.Time
	// Limit is the highest count allowed.
	Limit int64
	// Seen is the highest count that the client had been given before it began this call.
	Seen int64
}
