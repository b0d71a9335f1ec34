package serial

import (
	"context"
	"errors"

	"github.com/firn/firn/engine/store"
)

// A Status is the state of a key in one period.
type Status struct {
	// Label is the digits that name the period.
	Label string
	// Next is the count of the next number. The period is full if it is above Limit.
	Next, Limit int64
	// Blocked is true if the store may have lost data. Next may then be too low.
	Blocked bool
}

// Status returns the state of the current period, and uses up no number.
func (g *Generator) Status(ctx context.Context) (Status, error) {
	p, _, err := g.period()
	if err != nil {
		return Status{}, err
	}
	count, err := g.store.AddSerial(ctx, p, 0)
	return statusOf(p, store.PeriodState{Count: count, Err: err})
}

func statusOf(p store.SerialPeriod, state store.PeriodState) (Status, error) {
	blocked := errors.Is(state.Err, store.ErrCounterBlocked)
	if state.Err != nil && !blocked {
		return Status{}, state.Err
	}
	return Status{Label: p.Label, Next: state.Count + 1, Limit: p.Limit, Blocked: blocked}, nil
}

// A Report describes one key in its current period.
type Report struct {
	Key string
	// Settings are as [Generator.String] gives them.
	Settings string
	Status
	// Failover is zero unless the store is an SQL database.
	Failover store.CounterFailover
	// Err is why the rest is not known, if it is not.
	Err error
}

// Inspect reports on the given keys, or on all if none is given, in order. A key that does not exist is left out.
// Beside a [store.ErrBadRecord], it returns the keys that it could read.
func Inspect(ctx context.Context, s store.Serials, keys ...string) ([]Report, error) {
	serials, unreadable := s.ListSerials(ctx, keys...)
	reports := make([]Report, len(serials))
	var periods []store.SerialPeriod
	var asked []*Report
	for k, serial := range serials {
		var p store.SerialPeriod
		c, err := storedConfig(serial, nil)
		if err == nil {
			p, err = c.present(serial)
		}
		r := &reports[k]
		if r.Key, r.Err = serial.Key, err; err == nil {
			r.Settings = c.String()
			periods, asked = append(periods, p), append(asked, r)
		}
	}
	states, err := survey(ctx, s, periods)
	if err != nil {
		return nil, err
	}
	for k, r := range asked {
		r.Failover = states[k].Failover
		r.Status, r.Err = statusOf(periods[k], states[k])
	}
	return reports, unreadable
}

func survey(ctx context.Context, s store.Serials, periods []store.SerialPeriod) ([]store.PeriodState, error) {
	if surveyor, ok := s.(store.CounterSurveyor); ok && len(periods) > 0 {
		return surveyor.SurveySerials(ctx, periods)
	}
	states := make([]store.PeriodState, len(periods))
	for k, p := range periods {
		states[k].Count, states[k].Err = s.AddSerial(ctx, p, 0)
	}
	return states, nil
}
