package counters

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/firn/firn/engine/store"
)

// oneRow is a table of one record.
type oneRow struct {
	Table
	record []byte
	writes int
}

func (r *oneRow) Update(_ context.Context, _ Kind, _ string, change Change) error {
	if record := change(r.record); record != nil {
		r.record = record
		r.writes++
	}
	return nil
}

var noon = time.Date(2026, 1, 20, 12, 0, 0, 0, time.UTC)

func hourAt(now time.Time) store.SerialPeriod {
	return store.SerialPeriod{Serial: store.Serial{Key: "k"}, Label: now.Format("0600215"), Start: now, Expires: now.Add(73 * time.Hour), Now: now, Limit: 9}
}

func usedRow(t *testing.T) *oneRow {
	row := &oneRow{record: encode(serialRecord{Version: recordVersion, Periods: map[string]periodCount{}})}
	if _, err := (&Store{given: row}).AddSerial(t.Context(), hourAt(noon), 1); err != nil {
		t.Fatal(err)
	}
	row.writes = 0
	return row
}

func TestReadNeverWrites(t *testing.T) {
	witness := hourAt(noon)
	witness.Seen = 5
	for p, want := range map[store.SerialPeriod]error{hourAt(noon.AddDate(1, 0, 0)): nil, witness: store.ErrCounterBlocked} {
		row := usedRow(t)
		if _, err := (&Store{given: row}).AddSerial(t.Context(), p, 0); !errors.Is(err, want) || row.writes != 0 {
			t.Errorf("period %s: %v, %d writes", p.Label, err, row.writes)
		}
	}
}

func TestStoreClockThatLeapsDropsNothing(t *testing.T) {
	record, nextYear := usedRow(t).record, noon.AddDate(1, 0, 0)
	add := func(p store.SerialPeriod, storeClock time.Time) (int64, error) {
		period, err := OpenPeriod(record, p, storeClock)
		if err != nil {
			return 0, err
		}
		err = period.Add(1)
		record = period.Record()
		return period.Count, err
	}
	if _, err := add(hourAt(noon), nextYear); !errors.Is(err, store.ErrPeriodClosed) {
		t.Errorf("a client with the right time: %v", err)
	}
	if _, err := add(hourAt(nextYear), nextYear); err != nil {
		t.Errorf("a client on the store's host: %v", err)
	}
	if count, err := add(hourAt(noon), noon); count != 2 || err != nil {
		t.Errorf("with the clock mended: %d, %v", count, err)
	}
}
