package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
	"github.com/firn/firn/internal/sqlcounter"
	"github.com/firn/firn/internal/sqldb"
)

var serialsTable = sqldb.Table{
	Name:     "firn_serials",
	Postgres: `CREATE TABLE firn_serials (name text PRIMARY KEY, record text NOT NULL)`,
	MySQL:    `CREATE TABLE firn_serials (name varbinary(128) PRIMARY KEY, record mediumblob NOT NULL) ENGINE=InnoDB`,
}

// CreateSerial implements [store.Serials].
func (s *Store) CreateSerial(ctx context.Context, key, format string) error {
	if err := counters.Check(ctx, key); err != nil {
		return err
	}
	if err := s.insertSerial(ctx, key, format); err != nil {
		return err
	}
	_, err := s.serials.Write(ctx, key, sqlcounter.Adopt, &serialRow{asked: store.SerialPeriod{Serial: store.Serial{Key: key}}})
	return explain(err, "serial", key)
}

func (s *Store) insertSerial(ctx context.Context, key, format string) error {
	err := s.db.InsertOnce(ctx, serialsTable, "name", key, "INSERT INTO firn_serials (name, record) VALUES (?, ?)", key, string(counters.NewSerial(format)))
	return explain(err, "serial", key)
}

// ListSerials implements [store.Serials].
func (s *Store) ListSerials(ctx context.Context, keys ...string) ([]store.Serial, error) {
	return counters.DecodeSerials(s.serialRecords(ctx, keys))
}

func (s *Store) serialRecords(ctx context.Context, keys []string) (map[string][]byte, error) {
	if err := counters.Check(ctx, keys...); err != nil {
		return nil, err
	}
	found, keys := make(map[string][]byte), slices.Sorted(slices.Values(keys))
	err := s.db.Select(ctx, serialsTable, "name, record", "name", keys, func(rows *sql.Rows) error {
		var key, record string
		err := rows.Scan(&key, &record)
		if _, asked := slices.BinarySearch(keys, key); asked || len(keys) == 0 {
			found[key] = []byte(record)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("sqlstore: listing serials: %w", err)
	}
	return found, nil
}

// AddSerial implements [store.Serials].
func (s *Store) AddSerial(ctx context.Context, p store.SerialPeriod, n int64) (count int64, err error) {
	if n == 0 {
		states, err := s.SurveySerials(ctx, []store.SerialPeriod{p})
		if err != nil {
			return 0, err
		}
		return states[0].Count, states[0].Err
	}
	if count, err = s.writeSerial(ctx, p, sqlcounter.Take, n, (*counters.Period).Add); err != nil {
		return count, err
	}
	return count + n, nil
}

// RaiseSerial implements [store.Serials].
func (s *Store) RaiseSerial(ctx context.Context, p store.SerialPeriod, count int64) error {
	_, err := s.writeSerial(ctx, p, sqlcounter.Raise, count, (*counters.Period).Raise)
	return err
}

func (s *Store) writeSerial(ctx context.Context, p store.SerialPeriod, purpose sqlcounter.Purpose, amount int64,
	change func(*counters.Period, int64) error,
) (from int64, err error) {
	if err := counters.CheckPeriod(ctx, p, amount); err != nil {
		return 0, err
	}
	from, err = s.serials.Write(ctx, p.Key, purpose, &serialRow{store: s, asked: p, change: change, amount: amount})
	return from, explain(err, "serial", p.Key)
}

// SerialFailover returns what a serial did about the last change of the database's primary. It changes nothing.
// Its periods are blocked one by one, so ask the generator about that.
func (s *Store) SerialFailover(ctx context.Context, key string) (f store.CounterFailover, err error) {
	if err := counters.Check(ctx, key); err != nil {
		return f, err
	}
	records, survey, err := s.readSerials(ctx, []string{key})
	if records[key] == nil {
		return f, cmp.Or(err, counters.Missing(key))
	}
	return survey.ReportKey(key)
}

// SurveySerials implements [store.CounterSurveyor].
func (s *Store) SurveySerials(ctx context.Context, periods []store.SerialPeriod) ([]store.PeriodState, error) {
	var keys []string
	for _, p := range periods {
		if err := counters.CheckPeriod(ctx, p, 0); err != nil {
			return nil, err
		}
		keys = append(keys, p.Key)
	}
	records, survey, err := s.readSerials(ctx, keys)
	if err != nil {
		return nil, err
	}
	states := make([]store.PeriodState, len(periods))
	for k, p := range periods {
		states[k] = periodState(records[p.Key], p, survey)
	}
	return states, nil
}

func periodState(record []byte, p store.SerialPeriod, survey sqlcounter.Survey) store.PeriodState {
	if record == nil {
		return store.PeriodState{Err: counters.Missing(p.Key)}
	}
	period, err := counters.OpenPeriod(record, p, survey.Now())
	if err != nil {
		return store.PeriodState{Err: err}
	}
	f, err := survey.Report(p.Key, serialCount(p, period.Count))
	if f.Blocked {
		err = sqlcounter.Blocked(p.Key)
	}
	return store.PeriodState{Count: period.Count, Failover: f, Err: errors.Join(err, period.Add(0))}
}

func (s *Store) readSerials(ctx context.Context, keys []string) (map[string][]byte, sqlcounter.Survey, error) {
	survey, err := s.marks(sqlcounter.Serial).Survey(ctx, keys)
	if err != nil {
		return nil, survey, fmt.Errorf("sqlstore: %w", err)
	}
	records, err := s.serialRecords(ctx, keys)
	return records, survey, err
}
