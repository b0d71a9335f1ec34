package sqlstore

import (
	"context"
	"database/sql"
	"errors"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// A serialRow is a serial's [sqlcounter.Row], for one period. With no change, it only locks the key.
type serialRow struct {
	store  *Store
	asked  store.SerialPeriod
	change func(*counters.Period, int64) error
	amount int64

	// As read:
	record string
	period *counters.Period
}

func serialCount(p store.SerialPeriod, count int64) failover.Count {
	return failover.Count{Label: p.Label, Start: failover.TimeOf(p.Start), Expires: failover.TimeOf(p.Expires), Value: count, Limit: p.Limit, Seen: p.Seen}
}

func (r *serialRow) Lock(ctx context.Context, tx sqldb.Tx) (none failover.Count, err error) {
	err = tx.QueryRow(ctx, "SELECT record FROM firn_serials WHERE name = ? FOR UPDATE", r.asked.Key).Scan(&r.record)
	if errors.Is(err, sql.ErrNoRows) {
		return none, counters.Missing(r.asked.Key)
	}
	if err != nil || r.change == nil {
		return none, err
	}
	if r.period, err = counters.OpenPeriod([]byte(r.record), r.asked, tx.Status().Now); err != nil {
		return none, err
	}
	return serialCount(r.asked, r.period.Count), nil
}

func (r *serialRow) Step(_ context.Context, _ sqldb.Tx, count int64) (int64, error) {
	r.period.Count = count
	err := r.change(r.period, r.amount)
	return r.period.Count, err
}

func (r *serialRow) Save(ctx context.Context, tx sqldb.Tx, count int64) error {
	r.period.Count = count
	if record := string(r.period.Record()); record != r.record {
		return tx.ChangeOne(ctx, "UPDATE firn_serials SET record = ? WHERE name = ? AND record = ?", record, r.asked.Key, r.record)
	}
	return nil
}

func (r *serialRow) PutBack(ctx context.Context, _ int64) error {
	return r.store.insertSerial(ctx, r.asked.Key, r.asked.Format)
}
