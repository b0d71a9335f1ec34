package sqlcounter

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/coalesce"
	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// Resume is the method of [store.Resumer], for the counters of every kind in db.
func Resume(ctx context.Context, db sqldb.DB, how store.Resumption, keys []string) error {
	var tables []Table
	for _, kind := range []Kind{Segment, Serial, AutoInc} {
		if t := (Table{db, kind}); !t.LacksRows(ctx) {
			tables = append(tables, t)
		}
	}
	if len(keys) == 0 {
		return resumeAll(ctx, db, tables, how)
	}
	purpose := map[store.Resumption]Purpose{store.ResumeNothingLost: NothingLost, store.ResumeSkip: Skip}[how]
	var missing error
	for _, key := range keys {
		found := false
		for _, t := range tables {
			c := Counters{Marks: t, Mode: db.Failover, Logger: db.Logger, Limit: coalesce.Limit{Most: time.Minute}}
			if _, err := c.Write(ctx, key, purpose, anyRow{kind: t.Kind, key: key}); err == nil {
				found = true
			} else if !errors.Is(err, store.ErrNoCounter) {
				return err
			}
		}
		if !found {
			missing = errors.Join(missing, fmt.Errorf("%w: %q", store.ErrNoCounter, key))
		}
	}
	return missing
}

func resumeAll(ctx context.Context, db sqldb.DB, tables []Table, how store.Resumption) error {
	for _, t := range tables {
		if err := t.Prepare(ctx); err != nil { // so that the blocks of older marks are covered
			return err
		}
	}
	if db.Lacks(ctx, marksTable) {
		return nil
	}
	return db.Transact(ctx, func(tx sqldb.Tx) error {
		found, err := Table{DB: db}.lockServer(ctx, tx)
		if err != nil {
			return err
		}
		server := failover.Notice(db.Failover, found.State, failover.Server{}, failover.Memory{})
		return found.saveServer(ctx, tx, server.Resume(how, found.Now), found.server.Prepared)
	})
}

// anyRow is a key's row of any kind, for a call that only locks it.
type anyRow struct {
	Row
	kind Kind
	key  string
}

func (r anyRow) Lock(ctx context.Context, tx sqldb.Tx) (failover.Count, error) {
	table, keyColumn := r.kind.rows()
	var found string
	err := tx.QueryRow(ctx, "SELECT "+keyColumn+" FROM "+table.Name+" WHERE "+keyColumn+" = ? FOR UPDATE", r.key).Scan(&found)
	if errors.Is(err, sql.ErrNoRows) || err == nil && found != r.key {
		err = store.ErrNoCounter
	}
	return failover.Count{Label: "unread"}, err
}
