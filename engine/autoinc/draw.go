package autoinc

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/sqlcounter"
	"github.com/firn/firn/internal/sqldb"
)

// counterName names a key's sequence or table. It is a hash, so that no key is ever part of a statement.
func counterName(key string) string {
	hash := sha256.Sum256([]byte(key))
	return fmt.Sprintf("firn_autoinc_%x", hash[:16])
}

func (d *database) counterTable() sqldb.Table {
	name := counterName(d.key)
	return sqldb.Table{
		Name:     name,
		Postgres: fmt.Sprintf("CREATE SEQUENCE %s START %d INCREMENT %d", name, d.offset, d.step),
		MySQL:    "CREATE TABLE " + name + " (id bigint NOT NULL AUTO_INCREMENT PRIMARY KEY) ENGINE=InnoDB",
		Rights:   map[*sqldb.Dialect]string{sqldb.Postgres: "USAGE, UPDATE", sqldb.MySQL: "SELECT, INSERT, DELETE"},
	}
}

// draw returns n IDs from one transaction. No ID repeats, because:
//
//  1. The key's row is locked throughout, and has this client's offset and step.
//  2. Every ID is checked to be one of this database's, and above the last that the row records or this client knows.
//  3. The row is written and committed before any ID is used. Most calls of nextval log nothing, so without
//     a write PostgreSQL would not flush, and could give the same values again after a crash.
func (d *database) draw(ctx context.Context, n int) ([]int64, error) {
	var ids []int64
	row := &lockedRow{database: d, issuing: true}
	row.move = func(ctx context.Context, tx sqldb.Tx, last int64) (_ int64, err error) {
		if last > math.MaxInt64-int64(n)*d.step {
			return 0, fmt.Errorf("%w: %q has reached %d", store.ErrCounterFull, d.key, last)
		}
		ids, err = d.take(ctx, tx, n, last)
		if err == nil && len(ids) > 0 && ids[0] <= last {
			// The key was raised or has skipped, or somebody reset the counter.
			if err = d.skipPast(ctx, tx, last); err == nil {
				ids, err = d.take(ctx, tx, n, last)
			}
		}
		if err != nil {
			return 0, err
		}
		if len(ids) != n {
			return 0, fmt.Errorf("%s gave %d values for %d", counterName(d.key), len(ids), n)
		}
		for _, id := range ids {
			if id <= last || (id-d.offset)%d.step != 0 {
				return 0, cmp.Or(d.checkStep(ctx, tx), fmt.Errorf("%w: %s gave %d after %d, which does not fit offset %d and step %d",
					store.ErrCounterMismatch, counterName(d.key), id, last, d.offset, d.step))
			}
			last = id
		}
		return last, nil
	}
	switch _, err := d.counters.Write(ctx, d.key, sqlcounter.Take, row); {
	case errors.Is(err, store.ErrNoCounter):
		return nil, d.named(lost(d.key))
	case err != nil:
		return nil, d.named(err)
	}
	return ids, nil
}

func queryIDs(ctx context.Context, tx sqldb.Tx, query string) (ids []int64, err error) {
	err = tx.Query(ctx, func(rows *sql.Rows) error {
		ids = append(ids, 0)
		return rows.Scan(&ids[len(ids)-1])
	}, query)
	return ids, err
}

// take returns the next n values of the server's own counter, in order. Last is the highest that was issued.
//
// MySQL's table keeps its highest row and no other: after a restart, MySQL 5.7 counts on from the highest that it finds.
func (d *database) take(ctx context.Context, tx sqldb.Tx, n int, last int64) ([]int64, error) {
	name := counterName(d.key)
	if tx.Dialect() == sqldb.Postgres {
		return queryIDs(ctx, tx, fmt.Sprintf("SELECT nextval('%s') FROM generate_series(1, %d) ORDER BY 1", name, n))
	}
	if err := tx.Exec(ctx, fmt.Sprintf("INSERT INTO %s (id) VALUES (NULL)%s", name, strings.Repeat(",(NULL)", n-1))); err != nil {
		return nil, err
	}
	ids, err := queryIDs(ctx, tx, fmt.Sprintf("SELECT id FROM %s WHERE id >= LAST_INSERT_ID() ORDER BY id", name))
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	// The lower bound spares a scan of the deleted rows that InnoDB has yet to purge.
	return ids, tx.Exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE id >= %d AND id < %d", name, last, ids[len(ids)-1]))
}

// skipPast makes the next value of the server's own counter larger than last.
func (d *database) skipPast(ctx context.Context, tx sqldb.Tx, last int64) error {
	name := counterName(d.key)
	if tx.Dialect() == sqldb.Postgres {
		return tx.Exec(ctx, fmt.Sprintf("SELECT setval('%s', %d)", name, last))
	}
	if err := tx.Exec(ctx, fmt.Sprintf("DELETE FROM %s WHERE id > 0", name)); err != nil {
		return err
	}
	return tx.Exec(ctx, fmt.Sprintf("INSERT INTO %s (id) VALUES (%d)", name, last))
}
