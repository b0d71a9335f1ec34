package service

import (
	"context"
	"fmt"
	"time"

	"github.com/firn/firn/engine/segment"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
)

type segments struct{ store store.Segments }

func (s segments) open(ctx context.Context, key string) (Source, error) {
	g, err := segment.OpenExisting(ctx, s.store, key)
	return numberSource{g.Fill, g.Close}, err
}

func (s segments) create(ctx context.Context, key string, _ *time.Location, _ []serial.Option) (Source, error) {
	// The generator only creates the key. It would reserve more than is asked for.
	g, err := segment.Open(ctx, s.store, key)
	fill := func(ctx context.Context, dst []int64) (int, error) {
		first, err := s.store.ReserveSegment(ctx, key, int64(len(dst)))
		if err != nil {
			return 0, err
		}
		for k := range dst {
			dst[k] = first + int64(k)
		}
		return len(dst), nil
	}
	return numberSource{fill, g.Close}, err
}

func (s segments) list(ctx context.Context, keys []string) (counters []Counter, err error) {
	found, err := s.store.ListSegments(ctx, keys...)
	var failovers map[string]store.CounterFailover
	if surveyor, ok := s.store.(store.CounterSurveyor); ok && err == nil {
		failovers, err = surveyor.SurveySegments(ctx, keys...)
	}
	for _, each := range found {
		c := Counter{Kind: Segment, Key: each.Key, Next: each.Next, Details: fmt.Sprintf("step=%d", each.Step)}
		counters = append(counters, c.after(failovers[each.Key]))
	}
	return counters, err
}

func (s segments) raise(ctx context.Context, key string, next int64) error {
	return s.store.RaiseSegment(ctx, key, next)
}
