package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/firn/firn/engine/store"
)

// Resume is [store.Resumer.Resume] on the store and on each database. One that fails keeps none of the others blocked.
func (c Counters) Resume(ctx context.Context, how store.Resumption, keys ...string) error {
	if err := store.CheckName(keys...); err != nil {
		return err
	}
	var stores []store.Resumer
	if c.Store.Resumer != nil {
		stores = append(stores, c.Store.Resumer)
	} else if len(c.Databases) == 0 {
		return badInput("this store has nothing to resume: only Redis, PostgreSQL and MySQL stop their counters after a loss; " +
			"to move a counter on, use firn counter raise")
	}
	var failures []error
	for k, db := range c.Databases {
		s, err := db.Store(ctx)
		if err != nil {
			failures = append(failures, fmt.Errorf("database %d: %w", k+1, err))
			continue
		}
		defer s.Close()
		stores = append(stores, s.Resumer)
	}
	if len(keys) == 0 {
		failures = append(failures, resumeIn(ctx, stores, how))
	}
	for _, key := range keys {
		failures = append(failures, resumeIn(ctx, stores, how, key))
	}
	return errors.Join(failures...)
}

// resumeIn resumes one key, or all if none is given. It is enough that one of the stores has the key.
func resumeIn(ctx context.Context, stores []store.Resumer, how store.Resumption, key ...string) error {
	var results []error
	for _, s := range stores {
		results = append(results, s.Resume(ctx, how, key...))
	}
	others := slices.DeleteFunc(slices.Clone(results), func(err error) bool { return errors.Is(err, store.ErrNoCounter) })
	if len(others) == 0 && len(results) > 0 {
		return results[0]
	}
	return errors.Join(others...)
}
