package sqlcounter

import (
	"context"
	"math"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// A Survey is the marks of many keys at one moment.
type Survey struct {
	table Table
	found Reading
}

// Survey reads the marks of keys, or of all if there is no key, in a fixed number of queries. It writes nothing, so it
// shows old marks as Prepare would leave them. Read the counts afterwards, or they may look set back.
func (t Table) Survey(ctx context.Context, keys []string) (Survey, error) {
	var found Reading
	err := t.DB.Read(ctx, func(tx sqldb.Tx) error {
		found = newReading(tx)
		exists, err := tx.Has(ctx, marksTable)
		if exists {
			found, err = t.read(ctx, tx, keys...)
		}
		if err == nil && !t.isPrepared(found) {
			found, _, err = t.planMigration(ctx, tx, found, "")
		}
		return err
	})
	if err != nil {
		return Survey{}, t.withGrant(ctx, err)
	}
	found.Server = failover.Notice(t.Failover, found.State, failover.Server{}, failover.Memory{})
	return Survey{t, found}, nil
}

// Report describes the last loss that a count of key has met.
func (s Survey) Report(key string, count failover.Count) (f store.CounterFailover, err error) {
	state := s.found.State
	if state.Count = count; s.found.marks[key] != "" {
		if state.Mark, err = decodeMark(s.table.Kind, key, s.found.marks[key]); err != nil {
			return f, err
		}
	}
	return failover.Report(s.table.Failover, state), nil
}

// ReportKey is Report for the count that key last used, and leaves out whether that is blocked.
func (s Survey) ReportKey(key string) (store.CounterFailover, error) {
	mark, _ := decodeMark(s.table.Kind, key, s.found.marks[key])
	f, err := s.Report(key, failover.Count{Label: mark.Use.Label, Value: mark.Use.Base, Limit: math.MaxInt64})
	f.Blocked = false
	return f, err
}

// Now returns the server's clock.
func (s Survey) Now() time.Time { return time.UnixMilli(int64(s.found.Now)) }
