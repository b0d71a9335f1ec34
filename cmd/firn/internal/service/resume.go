package service

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/store"
)

// Resume is [store.Resumer.Resume] on the store and on each database. One that fails keeps none of the others
// blocked. A store resumes a key in every kind, so a kind that is not empty only makes Resume refuse, before it
// changes anything, if it would reach another.
func (c Counters) Resume(ctx context.Context, kind Kind, how store.Resumption, keys ...string) error {
	if err := store.CheckName(keys...); err != nil {
		return err
	}
	if kind != "" {
		if _, err := c.of(kind); err != nil {
			return err
		}
	}
	var stores []storeurl.Store
	var failures []error
	databases := c.Databases
	if kind != "" && kind != AutoInc {
		databases = nil
	}
	if c.Store.Resumer != nil {
		stores = append(stores, c.Store)
	} else if len(databases) == 0 {
		return badInput("this store has nothing to resume: only Redis, PostgreSQL and MySQL stop their counters after a loss; " +
			"to move a counter on, use firn counter raise")
	}
	for k, db := range databases {
		s, err := db.Store(ctx)
		if err != nil {
			failures = append(failures, fmt.Errorf("database %d: %w", k+1, err))
			continue
		}
		defer s.Close()
		stores = append(stores, s)
	}
	for _, s := range stores {
		if err := (Counters{Store: s}).checkOnly(ctx, kind, keys); err != nil {
			return err
		}
	}
	if len(keys) == 0 {
		failures = append(failures, resumeIn(ctx, stores, how))
	}
	for _, key := range keys {
		failures = append(failures, resumeIn(ctx, stores, how, key))
	}
	return errors.Join(failures...)
}

// checkOnly refuses keys that would reach a counter of another kind than the one given, if any is.
func (c Counters) checkOnly(ctx context.Context, kind Kind, keys []string) error {
	for _, other := range CounterKinds {
		k, err := c.of(other)
		if kind == "" || other == kind || err != nil {
			continue
		}
		if len(keys) == 0 { // even if there is none now, since the loss may have taken it
			return badInput("with no key, resume covers the counters of every kind; name the keys, or leave out --kind")
		}
		found, err := k.list(ctx, keys)
		if err != nil {
			return err
		}
		if len(found) > 0 {
			return badInput("resume covers a key in every kind, and %q is a key of %s; leave out --kind, or use firn counter raise", found[0].Key, other)
		}
	}
	return nil
}

// resumeIn resumes one key, or all if none is given. It is enough that one of the stores has the key.
func resumeIn(ctx context.Context, stores []storeurl.Store, how store.Resumption, key ...string) error {
	var results []error
	for _, s := range stores {
		results = append(results, s.Resumer.Resume(ctx, how, key...))
	}
	others := slices.DeleteFunc(slices.Clone(results), func(err error) bool { return errors.Is(err, store.ErrNoCounter) })
	if len(others) == 0 && len(results) > 0 {
		return results[0]
	}
	return errors.Join(others...)
}
