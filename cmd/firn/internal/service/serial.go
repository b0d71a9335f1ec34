package service

import (
	"context"
	"fmt"
	"time"
	_ "time/tzdata" // zones must load in a container that has no time zone database

	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
)

type serialSource struct{ *serial.Generator }

func (s serialSource) Append(ctx context.Context, dst []byte, n int, style Style) ([]byte, error) {
	values := make([]string, n)
	n, err := s.Fill(ctx, values)
	for _, value := range values[:n] {
		if style.Escape != nil {
			value = style.Escape(value)
		}
		dst = append(append(dst, value...), style.After...)
	}
	return dst, err
}

func (serialSource) Close() error { return nil }

type serials struct{ store store.Serials }

func (s serials) open(ctx context.Context, key string) (Source, error) {
	g, err := serial.OpenExisting(ctx, s.store, key)
	return serialSource{g}, err
}

func (s serials) create(ctx context.Context, key string, zone *time.Location, format []serial.Option) (Source, error) {
	g, err := serial.Open(ctx, s.store, key, zone, format...)
	return serialSource{g}, err
}

func (s serials) list(ctx context.Context, keys []string) (counters []Counter, err error) {
	reports, err := serial.Inspect(ctx, s.store, keys...)
	for _, r := range reports {
		c := Counter{Kind: Serial, Key: r.Key, Next: r.Next, Details: fmt.Sprintf("date=%s %s", r.Label, r.Settings)}
		switch {
		case r.Err != nil:
			c.Details, c.Problem = "", r.Err.Error()
		case r.Blocked:
			c.Problem = blocked
		case r.Next > r.Limit:
			c.Problem = "full until the period ends"
		}
		counters = append(counters, c.after(r.Failover))
	}
	return counters, err
}

func (s serials) raise(ctx context.Context, key string, next int64) error {
	g, err := serial.OpenExisting(ctx, s.store, key)
	if err != nil {
		return err
	}
	return g.Raise(ctx, next)
}
