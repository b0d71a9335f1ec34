// Package sqldb is what the stores and autoinc need of PostgreSQL and MySQL, whatever the driver and however the
// user's connections are set up. Statements mark their arguments with ?.
//
// # The guards on a write
//
// Leases, autoinc, segments and serials all write through [DB.Transact], and so have the same guards:
//
//   - A replica or a demoted primary gets no write, even from an account that read_only does not stop. The pool's idle
//     connections to it are closed, and another is made.
//   - A synchronous_commit of off, local or remote_write is raised to on for the transaction.
//   - If the context ends while the commit waits for a synchronous standby, the call fails, though lib/pq reports success.
//   - If a connection goes silent, even at COMMIT, the call ends at its deadline, or after 30 s if it has none, and the
//     connection is closed. lib/pq goes on reading after its context has ended, so there a counter's call can last longer.
//   - If a client freezes or is cut off while it holds a row, the server ends its session at the call's deadline, or after
//     10 s if that is sooner.
//   - If a row stays locked, the server stops waiting at the call's deadline, or after 15 s if that is sooner. A lock_timeout
//     that is already set on PostgreSQL is left as it is.
//
// The server's time-outs are rounded up to whole seconds. The user's connections get their own settings back afterwards.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"

	"github.com/firn/firn/engine/store"
)

// A DB is a pool and what is known of its server.
type DB struct {
	*server
	conn     *sql.Conn // if not nil, the only one to use
	settings []Setting
}

// A Config is what a user may choose about a database.
type Config struct {
	Failover store.Failover
	Logger   *slog.Logger
}

// Check returns a [store.ErrInvalid] for a bad choice.
func (c Config) Check() error {
	if c.Logger == nil {
		return fmt.Errorf("%w: the logger is nil", store.ErrInvalid)
	}
	if c.Failover > store.FailoverTrust {
		return fmt.Errorf("%w: %v; use FailoverBlock, FailoverSkip or FailoverTrust", store.ErrInvalid, c.Failover)
	}
	return nil
}

// New returns a DB that learns what its server is at the first transaction.
func New(pool *sql.DB, config Config) DB { return DB{server: &server{Config: config, pool: pool}} }

// Open is [New], and learns that at once. It fails with [ErrUnsafe] where writes would.
func Open(ctx context.Context, pool *sql.DB, config Config) (DB, error) {
	db := New(pool, config)
	return db, db.Read(ctx, func(tx Tx) error { return tx.Status().checkFlushed() })
}

// WithSigns returns db as it would be in a mode that reads the server's signs. A server that only [store.FailoverTrust]
// accepts has none to read.
func (db DB) WithSigns(ctx context.Context) (DB, error) {
	if db.Failover != store.FailoverTrust {
		return db, nil
	}
	wary, err := Open(ctx, db.pool, Config{store.FailoverBlock, db.Logger})
	if errors.Is(err, ErrUnsafe) {
		return db, nil
	}
	return wary, err
}

// On returns db confined to one connection. A transaction that cannot be ended cleanly closes it.
func (db DB) On(conn *sql.Conn) DB {
	db.conn = conn
	return db
}
