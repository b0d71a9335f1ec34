package store

import (
	"context"
	"fmt"
)

// A Failover says what a counter on SQL does after a loss: another primary, a restored table, or a count below what
// a client saw. The database may then lack the last writes, and counting on from what it has would repeat IDs.
// After a crash, which is only a doubt, a counter skips a gap unless the mode is [FailoverTrust].
//
// The zero value is [FailoverBlock]. Every client of a database should use the same mode.
type Failover uint8

const (
	// FailoverBlock makes each counter fail with [ErrCounterBlocked] until it is resumed or raised. New leases wait
	// until those that the database may have forgotten have ended.
	FailoverBlock Failover = iota
	// FailoverSkip makes each counter jump once, by a gap sized from its recent use. That is a margin and not a
	// proof. Leases behave as under [FailoverBlock].
	FailoverSkip
	// FailoverTrust does nothing, for counters or leases. It suits a database that never loses a write.
	FailoverTrust
)

var failoverNames = [...]string{FailoverBlock: "block", FailoverSkip: "skip", FailoverTrust: "trust"}

// String returns "block", "skip" or "trust".
func (f Failover) String() string {
	if int(f) < len(failoverNames) {
		return failoverNames[f]
	}
	return fmt.Sprintf("Failover(%d)", uint8(f))
}

// A Resumption is an operator's word on how counters go on after a loss.
type Resumption uint8

const (
	// ResumeNothingLost goes on from what the store has. It is for a planned switchover, an upgrade, or a new Redis.
	ResumeNothingLost Resumption = iota + 1
	// ResumeSkip jumps by a gap that covers all the time since each key's last known write, at its highest recent
	// rate. Only an SQL store knows the rate.
	ResumeSkip
)

// A Resumer is a store that blocks its counters after a loss.
type Resumer interface {
	// Resume ends the block of the counters of every kind that have the given keys. With no key it covers all
	// counters, also those that are first used later. It covers the losses so far, and no later one.
	// It fails with [ErrNoCounter] for a key that does not exist, and [ErrInvalid] if the store cannot go on in that way.
	Resume(ctx context.Context, how Resumption, keys ...string) error
}
