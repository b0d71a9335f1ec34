package sqldb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"time"

	"github.com/firn/firn/internal/await"
)

const (
	// checkTimeout is how long an idle connection has to answer.
	checkTimeout = 400 * time.Millisecond
	// blindChecks is how many idle connections a round tries in a pool that hides them, as a pgxpool does.
	blindChecks = 4
)

// A candidate is the outcome of taking a connection from the pool.
type candidate struct {
	conn     *sql.Conn
	err      error
	timedOut bool
}

// Conn takes a connection from the pool. It returns when ctx ends, which lib/pq ignores during its handshake.
func (db DB) Conn(ctx context.Context) (*sql.Conn, error) {
	return await.Result(ctx, func() (*sql.Conn, error) { return db.pool.Conn(ctx) }, func(conn *sql.Conn, _ error) { giveBack(conn) })
}

func giveBack(conn *sql.Conn) {
	if conn != nil {
		_ = conn.Close()
	}
}

// LiveConn returns a connection that answers and, if primary is true, leads to a primary. What spoiled one connection
// has usually spoiled all the idle ones, and a pool hands those out before it dials. Trying them in turn would outlast
// a lease, so this tries them all at once, in rounds, and closes those that fail.
func (db DB) LiveConn(ctx context.Context, primary bool) (*sql.Conn, error) {
	search, stop := context.WithCancel(ctx)
	defer stop()
	candidates := make(chan candidate)
	launch := func(ctx context.Context) {
		c := db.check(ctx, primary)
		select {
		case candidates <- c:
		case <-search.Done():
			giveBack(c.conn)
		}
	}
	rounds := time.NewTicker(checkTimeout)
	defer rounds.Stop()
	for round, pending := 0, 0; ; round++ {
		width := db.pool.Stats().Idle + min(1+round*blindChecks, blindChecks)
		for range width {
			go func() {
				// The end of the search must not cut a check short, which would cost a sound connection.
				brief, cancel := context.WithTimeout(context.WithoutCancel(ctx), checkTimeout)
				defer cancel()
				launch(brief)
			}()
		}
		if pending += width; round == 1 {
			pending++
			go launch(search) // a new connection may need far longer than a check
		}
		for waiting, silent := true, false; waiting; {
			select {
			case c := <-candidates:
				pending, silent = pending-1, silent || c.timedOut
				if c.err == nil || (pending == 0 && !silent) {
					return c.conn, c.err
				}
			case <-rounds.C:
				waiting = false
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}
	}
}

func (db DB) check(ctx context.Context, primary bool) candidate {
	conn, err := db.pool.Conn(ctx)
	if err == nil {
		if f := db.facts.Load(); primary && f != nil {
			err = f.checkPrimary(ctx, conn)
		} else {
			err = conn.PingContext(ctx)
		}
		if err == nil {
			return candidate{conn: conn}
		}
		Discard(conn)
	}
	return candidate{err: err, timedOut: ctx.Err() != nil}
}

func (d *Dialect) checkPrimary(ctx context.Context, conn *sql.Conn) error {
	var readOnly bool
	err := conn.QueryRowContext(ctx, "SELECT "+d.readOnly).Scan(&readOnly)
	if readOnly {
		return ErrReadOnly
	}
	return err
}

// Discard closes conn for good, so that it does not go back to its pool.
func Discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	_ = conn.Close()
}
