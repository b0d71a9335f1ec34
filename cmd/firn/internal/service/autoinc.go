package service

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/autoinc"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
)

type autoIncs struct {
	databases []*sql.DB
	step      int // 0 if none was chosen
	failover  store.Failover
}

func newAutoIncs(step int, databases ...storeurl.Database) autoIncs {
	a := autoIncs{step: step, failover: databases[0].Failover}
	for _, db := range databases {
		a.databases = append(a.databases, db.DB)
	}
	return a
}

func (a autoIncs) options() []autoinc.Option {
	opts := []autoinc.Option{autoinc.WithFailover(a.failover)}
	if a.step != 0 {
		opts = append(opts, autoinc.WithStep(a.step))
	}
	return opts
}

// withStoredStep takes the step from a key that left room for more databases. Offsets are still checked.
func (a autoIncs) withStoredStep(statuses []autoinc.Status) (_ autoIncs, changed bool) {
	for _, status := range statuses {
		if a.step == 0 && status.Step > int64(len(statuses)) {
			a.step = int(status.Step)
			return a, true
		}
	}
	return a, false
}

func (a autoIncs) existing(ctx context.Context, key string) (*autoinc.Generator, error) {
	g, err := autoinc.OpenExisting(ctx, a.databases, key, a.options()...)
	if errors.Is(err, store.ErrCounterMismatch) {
		statuses, _ := autoinc.Inspect(ctx, a.databases, key, autoinc.WithFailover(a.failover))
		if a, changed := a.withStoredStep(statuses); changed {
			return a.existing(ctx, key)
		}
	}
	return g, err
}

func (a autoIncs) open(ctx context.Context, key string) (Source, error) {
	return autoIncSource(a.existing(ctx, key))
}

func (a autoIncs) create(ctx context.Context, key string, _ *time.Location, _ []serial.Option) (Source, error) {
	return autoIncSource(autoinc.Open(ctx, a.databases, key, a.options()...))
}

func autoIncSource(g *autoinc.Generator, err error) (Source, error) {
	return numberSource{g.Fill, func() error { return nil }}, err
}

func (a autoIncs) raise(ctx context.Context, key string, next int64) error {
	g, err := a.existing(ctx, key)
	if err != nil {
		return err
	}
	return g.Raise(ctx, next)
}

func (a autoIncs) list(ctx context.Context, keys []string) (counters []Counter, err error) {
	all, err := autoinc.InspectAll(ctx, a.databases, a.options()...)
	// A key that left room for more databases is read again with its own step, once for all such keys.
	byStep := map[int]map[string][]autoinc.Status{a.step: all}
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if len(keys) > 0 && !slices.Contains(keys, key) {
			continue
		}
		own, _ := a.withStoredStep(all[key])
		if byStep[own.step] == nil {
			if byStep[own.step], err = autoinc.InspectAll(ctx, a.databases, own.options()...); err != nil {
				return nil, err
			}
		}
		for _, status := range byStep[own.step][key] {
			counters = append(counters, describeAutoInc(key, status))
		}
	}
	return counters, err
}

func describeAutoInc(key string, status autoinc.Status) Counter {
	c := Counter{Kind: AutoInc, Key: key}
	if status.Step != 0 {
		c.Details = fmt.Sprintf("offset=%d step=%d", status.Offset, status.Step)
	}
	switch {
	case status.Last == 0:
		c.Next = status.Offset
	case status.Last > math.MaxInt64-status.Step:
		c.Problem = "full"
	default:
		c.Next = status.Last + status.Step
	}
	if status.Err != nil && !status.Failover.Blocked {
		c.Problem = status.Err.Error()
	}
	return c.after(status.Failover)
}
