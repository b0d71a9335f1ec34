package core

import (
	"math/rand/v2"
	"sync/atomic"
	"unsafe"
)

const (
	// seatBits gives 256 seats, so that callers running at the same moment seldom share one.
	seatBits = 8
	// moveOdds is how many lost races it takes, on average, to move a seat. Two cores that share a member part within
	// microseconds, and where there are too few members for that, the moves cost little.
	moveOdds = 8
)

// seat takes cycles.Processor as an argument, to fit the compiler's budget for inlining.
func (p *Pool) seat(processor func() uint32) *atomic.Pointer[Issuer] {
	if p.byProcessor {
		return &p.seats[processor()%(1<<seatBits)]
	}
	const smallestStackBits = 11
	var onStack byte
	address := uint64(uintptr(unsafe.Pointer(&onStack))) // only hashed, never dereferenced
	return &p.seats[address>>smallestStackBits*p.scatter>>(64-seatBits)]
}

// reseat is for a caller whose seat is vacant, or who has lost a race for its member. Members are dealt in turn, as a
// container may own any few of the machine's processors.
func (p *Pool) reseat(seat *atomic.Pointer[Issuer]) *Issuer {
	member := seat.Load()
	if member == p.vacancy || p.random(moveOdds) == 1 {
		member = p.members[(p.dealt.Add(1)-1)%uint32(len(p.members))]
		seat.Store(member)
	}
	return member
}

// random returns a number below n, and under a scheduler 0. It spreads load, and guards nothing.
func (p *Pool) random(n int) int {
	if p.members[0].scheduler != nil {
		return 0
	}
	return rand.IntN(n)
}
