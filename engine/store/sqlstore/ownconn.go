package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"github.com/firn/firn/internal/await"
	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// ownConn is the connection that leases keep to themselves.
type ownConn struct {
	users atomic.Int64

	// gate admits one caller at a time to the fields below it.
	gate   chan struct{}
	conn   *sql.Conn
	closed bool
	// lost is set from a connection's failure until another works.
	lost bool
	// lastServer is the last record that the table and its server agreed on.
	lastServer failover.Server
}

// Retain implements [store.Retainer]: when the last generator closes, the pool gets its connection back.
func (s *Store) Retain() (release func()) {
	own := &s.own
	own.users.Add(1)
	return func() {
		if own.users.Add(-1) == 0 {
			own.drop(false)
		}
	}
}

// minCall is how long a call may go on once it is inside the gate, though its caller has left. To cut a call short costs
// the connection. In a long queue each caller gets in just before its deadline, and none would ever finish.
const minCall = time.Second

// onOwnConn runs call on the store's own connection, which it makes first if need be.
func onOwnConn[T any](ctx context.Context, s *Store, call func(context.Context, sqldb.DB) (T, error)) (none T, err error) {
	select {
	case s.own.gate <- struct{}{}:
	case <-ctx.Done():
		return none, ctx.Err()
	}
	return await.Result(ctx, func() (T, error) {
		defer func() { <-s.own.gate }()
		longer, cancel := outlive(ctx, minCall)
		defer cancel()
		return insideGate(longer, s, call)
	}, nil)
}

// outlive returns a context that ends when ctx does, but not before d from now.
func outlive(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	earliest := time.Now().Add(d)
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(time.Until(earliest), cancel) })
	release := func() {}
	if deadline, ok := ctx.Deadline(); ok { // the server's own time-outs follow it
		longer, release = context.WithTimeout(longer, max(time.Until(deadline), d))
	}
	return longer, func() {
		stop()
		release()
		cancel()
	}
}

func insideGate[T any](ctx context.Context, s *Store, call func(context.Context, sqldb.DB) (T, error)) (result T, err error) {
	own := &s.own
	if own.closed {
		return result, errors.New("the store is closed")
	}
	for {
		reused := own.conn != nil
		if !reused {
			// After a refusal to write, the pool may have many more connections to the same demoted primary.
			if own.conn, err = s.connect(ctx, errors.Is(err, sqldb.ErrReadOnly)); err != nil {
				own.lost = own.lost || ctx.Err() != nil
				return result, err
			}
		}
		conn, db := own.conn, s.db.On(own.conn)
		// Some drivers go on reading from a silent connection after the context has ended. An sql.Conn can panic
		// if it is closed while in use, so only the goroutine of the call discards it.
		result, err = await.Result(ctx, func() (result T, err error) {
			if !reused {
				err = db.Prepare(ctx, leaseTable)
			}
			if err == nil {
				result, err = call(ctx, db)
			}
			if err != nil {
				sqldb.Discard(conn)
			}
			return result, err
		}, func(T, error) { sqldb.Discard(conn) })
		if own.lost = err != nil; own.lost {
			own.conn = nil
		}
		// The server may have closed an idle connection, or be a demoted primary that keeps it open.
		// A compare-and-swap is safe to send again.
		if err == nil || !reused || ctx.Err() != nil {
			return result, err
		}
	}
}

func (s *Store) connect(ctx context.Context, toPrimary bool) (*sql.Conn, error) {
	switch {
	case s.pool.Stats().MaxOpenConnections == 1:
		return nil, errors.New("leases keep one connection to themselves, and this pool allows no other; raise SetMaxOpenConns")
	case s.own.lost:
		return s.db.LiveConn(ctx, toPrimary)
	}
	return s.db.Conn(ctx)
}

// drop closes the connection for good, so that our settings do not go back into the pool. Unless the store is
// closing, it leaves the connection to a user who has come meanwhile.
func (own *ownConn) drop(closing bool) {
	own.gate <- struct{}{}
	defer func() { <-own.gate }()
	own.closed = own.closed || closing
	if own.conn != nil && (closing || own.users.Load() == 0) {
		sqldb.Discard(own.conn)
		own.conn = nil
	}
}
