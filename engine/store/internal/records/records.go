// Package records is the part of store.Leases that the backends have in common.
package records

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/firn/firn/engine/store"
)

// Check refuses a call whose context is done or whose names are bad.
func Check(ctx context.Context, namespace string, keys ...string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := store.CheckName(namespace); err != nil {
		return err
	}
	return store.CheckName(keys...)
}

// A Set is the records of one namespace, for a backend that holds them in memory.
type Set map[string][]byte

// List copies the records under keys, or all of them if there is no key.
func (s Set) List(keys []string) store.Snapshot {
	found := make(map[string][]byte)
	if len(keys) == 0 {
		for key, record := range s {
			found[key] = slices.Clone(record)
		}
	}
	for _, key := range keys {
		if record, ok := s[key]; ok {
			found[key] = slices.Clone(record)
		}
	}
	return store.Snapshot{Records: found}
}

// Swap applies w, if it expects what is there.
func (s Set) Swap(w store.Write) bool {
	current, found := s[w.Key]
	if w.History != "" || found != (w.Old != nil) || !bytes.Equal(current, w.Old) {
		return false
	}
	s[w.Key] = slices.Clone(w.New)
	return true
}

// A Memory holds a Set for each name. The zero Memory is empty.
type Memory struct {
	mu   sync.Mutex
	sets map[string]Set
}

// Use calls use on a set, with every other caller shut out.
func (m *Memory) Use(name string, use func(Set)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sets == nil {
		m.sets = make(map[string]Set)
	}
	if m.sets[name] == nil {
		m.sets[name] = make(Set)
	}
	use(m.sets[name])
}
