package counters

import (
	"context"
	"slices"
	"time"

	"github.com/firn/firn/engine/store"
)

// Times in a record are Unix seconds.
type serialRecord struct {
	Version int    `json:"version"`
	Format  string `json:"format"`
	// Dropped is the latest expiry of any period whose count is gone. It only rises, so that a clock that
	// goes back cannot open such a period again.
	Dropped int64                  `json:"dropped"`
	Periods map[string]periodCount `json:"periods"`
}

type periodCount struct {
	Count   int64 `json:"count"`
	Expires int64 `json:"expires"`
	Blocked bool  `json:"blocked,omitempty"`
}

func (r serialRecord) valid() bool {
	for _, period := range r.Periods {
		if period.Count < 0 {
			return false
		}
	}
	return r.Periods != nil
}

// KeptPeriods is how many periods a key may hold before the oldest are dropped on the word of a clock alone.
// It is above the 88 or so that an hourly key has unexpired.
const KeptPeriods = 128

// dropExpired drops counts that have expired at now, after the period p has been added.
//
// A drop closes a period for good, and a clock that has leapt ahead calls even the present period expired.
// So now is believed only if the key's periods lead up to p in small steps. After a leap, which may also be
// an idle spell, only what exceeds [KeptPeriods] goes.
func (r *serialRecord) dropExpired(p store.SerialPeriod, now int64) {
	expiries := make([]int64, 0, len(r.Periods))
	for _, period := range r.Periods {
		expiries = append(expiries, period.Expires)
	}
	slices.Sort(expiries)
	if hasLeap(expiries, p) {
		if len(expiries) <= KeptPeriods {
			return
		}
		now = min(now, expiries[len(expiries)-KeptPeriods-1])
	}
	for label, period := range r.Periods {
		if period.Expires <= now {
			r.Dropped = max(r.Dropped, period.Expires)
			delete(r.Periods, label)
		}
	}
}

// hasLeap reports whether two neighbours among the sorted expiries, up to p's, are nearly a count's whole life
// apart. It takes a step that long for the present period to look expired.
func hasLeap(expiries []int64, p store.SerialPeriod) bool {
	life := p.Expires.Sub(p.Start)
	leap := int64((life - (life / 4).Truncate(time.Hour)) / time.Second)
	for k := 1; k < len(expiries) && expiries[k] <= p.Expires.Unix(); k++ {
		if expiries[k]-expiries[k-1] > leap {
			return true
		}
	}
	return false
}

// NewSerial returns the record of a key that has no count yet.
func NewSerial(format string) []byte {
	return encode(serialRecord{Version: recordVersion, Format: format, Periods: map[string]periodCount{}})
}

// CreateSerial implements [store.Serials].
func (s *Store) CreateSerial(ctx context.Context, key, format string) error {
	return s.create(ctx, serialKind, key, NewSerial(format))
}

// ListSerials implements [store.Serials].
func (s *Store) ListSerials(ctx context.Context, keys ...string) ([]store.Serial, error) {
	return DecodeSerials(s.list(ctx, serialKind, keys))
}

// DecodeSerials turns the outcome of reading records into that of ListSerials.
func DecodeSerials(found map[string][]byte, err error) ([]store.Serial, error) {
	return decodeAll(found, err, func(key string, r serialRecord) store.Serial {
		return store.Serial{Key: key, Format: r.Format}
	})
}

// AddSerial implements [store.Serials].
func (s *Store) AddSerial(ctx context.Context, p store.SerialPeriod, n int64) (count int64, err error) {
	return s.updatePeriod(ctx, p, n, (*Period).Add)
}

// RaiseSerial implements [store.Serials].
func (s *Store) RaiseSerial(ctx context.Context, p store.SerialPeriod, count int64) error {
	_, err := s.updatePeriod(ctx, p, count, (*Period).Raise)
	return err
}

func (s *Store) updatePeriod(ctx context.Context, p store.SerialPeriod, amount int64, change func(*Period, int64) error) (count int64, err error) {
	if err := CheckPeriod(ctx, p, amount); err != nil {
		return 0, err
	}
	err = update(ctx, s.table(), serialKind, p.Key, func(r *serialRecord) error {
		period, err := r.period(p, p.Now)
		if err == nil {
			err = change(period, amount)
			count = period.Count
			period.save()
		}
		return err
	})
	return count, err
}
