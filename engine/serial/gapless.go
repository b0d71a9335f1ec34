package serial

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/firn/firn/engine/serial/internal/counts"
	"github.com/firn/firn/engine/store"
)

// ErrConflict reports a deadlock, a serialization failure, or a wait for a lock that timed out. Run the whole transaction again.
var ErrConflict = counts.ErrConflict

// A Gapless issues numbers that are counted in the caller's own transaction. A number commits, rolls back and fails over
// together with the row that carries it, so those that are committed are exactly 1 to N.
//
// A scope, such as a tenant, is any string of up to 1,024 bytes. Each scope counts from 1 in each period. Its transactions run
// one at a time from the call to their end, so take the number last. A Gapless is safe for concurrent use, and needs no closing.
type Gapless struct {
	series counts.Series
	config config
}

// OpenGapless returns the series called key on PostgreSQL, MySQL or MariaDB, and creates it and its table if they are
// new. It takes the options of [Open], and also [WithFiscalYear], [WithoutPadding] and the period [Never]. A key with
// other settings is a [store.ErrCounterMismatch]. Only this call uses db.
func OpenGapless(ctx context.Context, db *sql.DB, key string, zone *time.Location, opts ...Option) (*Gapless, error) {
	c, err := configure(config{format: format{Width: defaultWidth}, zone: zone, isGapless: true}, opts)
	if err != nil {
		return nil, err
	}
	series, settings, err := counts.Open(ctx, db, key, c.encode())
	if err != nil {
		return nil, err
	}
	if err := c.checkAgainst(key, settings); err != nil {
		return nil, err
	}
	return &Gapless{series, c}, nil
}

// Next returns the scope's next number in the period that holds at, which is the date that the number shows.
//
// After [store.ErrInvalid] or [store.ErrCounterFull] the count is as it was, and tx may go on. After any other error, such
// as [ErrConflict], Next has rolled tx back, since to commit it might leave a gap.
func (g *Gapless) Next(ctx context.Context, tx Tx, scope string, at time.Time) (string, error) {
	var number [1]string
	_, err := g.Fill(ctx, tx, scope, at, number[:])
	return number[0], err
}

// Fill is [Gapless.Next] for consecutive numbers. It fills all of dst or none of it, and returns how many.
func (g *Gapless) Fill(ctx context.Context, tx Tx, scope string, at time.Time, dst []string) (n int, err error) {
	row, err := g.rowOf(tx, scope, at)
	if err != nil || len(dst) == 0 {
		return 0, err
	}
	want, limit := int64(len(dst)), g.config.limit()
	last, fits, err := row.Add(ctx, want, limit)
	if err != nil {
		return 0, err
	}
	if !fits {
		return 0, fmt.Errorf("%w: %v has fewer than %d of its %d numbers left", store.ErrCounterFull, row, want, limit)
	}
	for k := range dst {
		dst[k] = g.config.number(at, last-want+1+int64(k))
	}
	return len(dst), nil
}

// Raise continues a series that began elsewhere: next becomes the count of the scope's next number, in the period that
// holds at. A count that has been passed is a [store.ErrCounterLowered], after which tx may go on. Other errors are as
// for [Gapless.Next].
func (g *Gapless) Raise(ctx context.Context, tx Tx, scope string, at time.Time, next int64) error {
	row, err := g.rowOf(tx, scope, at)
	if err != nil {
		return err
	}
	if next < 1 || next > g.config.limit() {
		return fmt.Errorf("%w: %d is no count of %v; give the count alone, from 1 to %d", store.ErrInvalid, next, row, g.config.limit())
	}
	raised, err := row.Raise(ctx, next-1)
	if err == nil && !raised {
		return fmt.Errorf("%w: %v has already issued %d", store.ErrCounterLowered, row, next)
	}
	return err
}

// String describes the format and the zone, for people.
func (g *Gapless) String() string { return g.config.String() }

func (g *Gapless) rowOf(tx Tx, scope string, at time.Time) (counts.Row, error) {
	d, ok := g.config.dateOf(at)
	if !ok {
		return counts.Row{}, fmt.Errorf("%w: the date is in %d, and two digits of year cover 2000 to 2099", store.ErrInvalid, d.Year())
	}
	return g.series.Row(tx, scope, g.config.label(d))
}
