package core

import (
	"errors"
	"sync/atomic"

	"github.com/firn/firn/internal/cycles"
	"github.com/firn/firn/layout"
)

// A Pool spreads callers over issuers of different nodes. Each core keeps to one member, whose word then stays in
// its cache. Uniqueness owes nothing to the pool: any caller may use any member.
type Pool struct {
	members []*Issuer
	// A seat holds the member that its callers try first. vacancy, which has no IDs, is in those that nobody has used.
	vacancy *Issuer
	// byProcessor says that the processor's number picks the seat. Elsewhere the goroutine's stack does.
	byProcessor bool
	// scatter hashes a stack address. Under a scheduler it is 0, as addresses differ from run to run.
	scatter uint64
	seats   [1 << seatBits]atomic.Pointer[Issuer]
	dealt   atomic.Uint32
}

// NewPool returns a pool of members, of which there is at least one.
func NewPool(members []*Issuer) *Pool {
	p := &Pool{members: members, vacancy: NewRetired()}
	if members[0].scheduler == nil {
		p.byProcessor, p.scatter = cycles.HasProcessor(), golden
	}
	for k := range p.seats {
		p.seats[k].Store(p.vacancy)
	}
	return p
}

// Next returns an ID from one of the members. It waits only if all of them are full.
func (p *Pool) Next() (layout.ID, error) {
	seat := p.seat(cycles.Processor)
	return seat.Load().Next(func(member *Issuer) (layout.ID, error) {
		if member == p.vacancy || member.isHot() {
			member = p.reseat(seat)
		}
		id, _, err := member.take(1, onTimeOnly)
		if err != nil {
			_, id, _, err = p.scan(seat, 1)
		}
		return id, err
	})
}

// Fill writes IDs to dst, and returns how many.
func (p *Pool) Fill(dst []layout.ID) (n int, err error) {
	seat := p.seat(cycles.Processor)
	for n < len(dst) {
		member, want := seat.Load(), uint64(len(dst)-n)
		if member == p.vacancy {
			member = p.reseat(seat)
		}
		first, final, err := member.take(want, onTimeOnly|inBatch)
		if err != nil {
			member, first, final, err = p.scan(seat, want)
		}
		if err != nil {
			return n, err
		}
		n += member.spread(dst[n:], first, final)
	}
	return n, nil
}

// scan takes from any member, and seats the caller there.
func (p *Pool) scan(seat *atomic.Pointer[Issuer], want uint64) (member *Issuer, first, final layout.ID, err error) {
	var awaited *Issuer // the member that this call last waited for
	var waited wait
	for {
		var soonest *Issuer
		var shortest wait
		var futile error
		start := p.random(len(p.members)) // or two cores that met on one member would move on together for good
		for k := range p.members {
			member = p.members[(start+k)%len(p.members)]
			attempt := wait{manner: inBatch} // the caller's next call may open the hot path
			if member == awaited {
				attempt = waited
			}
			for err = errRaced; isRaced(err); {
				first, final, err = member.cold(want, 0, &attempt)
			}
			if err == nil {
				seat.Store(member)
				return member, first, final, nil
			}
			switch {
			case isTickFull(err) && (soonest == nil || attempt.until < shortest.until):
				soonest, shortest = member, attempt
			case !isTickFull(err) && member == awaited && !errors.Is(err, ErrNoWindow):
				futile = err
			}
		}
		if futile != nil {
			return nil, 0, 0, futile // waiting did not help, and would not help the others
		}
		if soonest == nil {
			return nil, 0, 0, err
		}
		awaited, waited = soonest, shortest
		awaited.await(&waited)
	}
}

// Stats measures all the members.
func (p *Pool) Stats() Stats {
	return Measure(&p.members[0].grid, p.members[0].line, p.members...)
}

// Health is AnyHealthy of the members.
func (p *Pool) Health() error { return AnyHealthy(p.members) }
