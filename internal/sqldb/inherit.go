package sqldb

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/failover"
)

// A Record is where leases or counters keep their [failover.Server]. Each has its own, as an account may have rights to
// one table alone.
type Record struct{ table, query string }

// The two records.
var (
	LeasesRecord   = Record{"firn_leases", `SELECT record FROM firn_leases WHERE namespace = '' AND name = 'server'`}
	CountersRecord = Record{"firn_marks", `SELECT mark FROM firn_marks WHERE kind = 'server' AND name = ''`}
)

// Inherit returns what a record that is missing should start from. A replica may lack one table altogether, and only
// the other's record then shows the failover. It is zero if there is no other, or this account has no right to read it.
func (db DB) Inherit(ctx context.Context, other Record) (s failover.Server, err error) {
	if db.Failover == store.FailoverTrust {
		return s, nil
	}
	err = db.Read(ctx, func(tx Tx) error {
		var readable bool
		if err := tx.QueryRow(ctx, tx.s.mayRead, other.table).Scan(&readable); !readable {
			return err
		}
		return tx.Query(ctx, func(rows *sql.Rows) error {
			var text []byte
			if rows.Scan(&text) != nil || json.Unmarshal(text, &s) != nil {
				return store.ErrBadRecord
			}
			return nil
		}, other.query)
	})
	if err != nil {
		return s, fmt.Errorf("reading the server's row of %s, which may show a failover: %w", other.table, err)
	}
	signs := failover.Signs{History: s.History}
	if db.facts.Load().Dialect == Postgres { // MySQL's sign of a crash is the table's own
		signs.Crash = s.Crash
	}
	return failover.Server{Signs: signs, Last: max(s.Loss, s.Doubt), Loss: s.Loss, Doubt: s.Doubt}, nil
}
