// Package memstore is a store in memory, for tests. It coordinates only the generators that share one
// [Store] value, and forgets everything when the process ends.
package memstore

import (
	"context"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
	"github.com/firn/firn/engine/store/internal/records"
)

// A Store implements [store.Leases], [store.Segments] and [store.Serials]. It has no clock, so its clients
// may run on a manual one. The zero Store is empty and ready to use.
type Store struct {
	counterStore
	leases records.Memory
}

// counterStore is embedded under this name to keep the field unexported.
type counterStore = counters.Store

// New returns an empty store.
func New() *Store { return new(Store) }

// List implements [store.Leases].
func (s *Store) List(ctx context.Context, namespace string, keys ...string) (snapshot store.Snapshot, err error) {
	if err := records.Check(ctx, namespace, keys...); err != nil {
		return store.Snapshot{}, err
	}
	s.leases.Use(namespace, func(set records.Set) { snapshot = set.List(keys) })
	return snapshot, nil
}

// Swap implements [store.Leases].
func (s *Store) Swap(ctx context.Context, namespace string, w store.Write) (swapped bool, err error) {
	if err := records.Check(ctx, namespace, w.Key); err != nil {
		return false, err
	}
	s.leases.Use(namespace, func(set records.Set) { swapped = set.Swap(w) })
	return swapped, nil
}
