// Package counters is the part of store.Segments and store.Serials that the backends have in common.
package counters

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/records"
)

// recordVersion is the field "version" of every record.
const recordVersion = 1

// A Kind is a kind of counter, whose keys are apart from the other's. The file store has it in its files' names.
type Kind string

const segmentKind, serialKind Kind = "segment", "serial"

// A Table keeps one record under each key, and loses no write.
type Table interface {
	// List returns the records under keys, or all if there is no key. Beside a [store.ErrBadRecord], it returns
	// those that it could read.
	List(ctx context.Context, kind Kind, keys []string) (map[string][]byte, error)
	// Update runs change on the record, with every other writer shut out.
	Update(ctx context.Context, kind Kind, key string, change Change) error
}

// A Change is given a record, or nil. It returns the record to save, or nil to save nothing.
type Change func(record []byte) []byte

// A Store implements [store.Segments] and [store.Serials]. The zero Store keeps its records in memory.
type Store struct {
	given  Table
	memory memory
}

// On returns a store that keeps its records in t.
func On(t Table) Store { return Store{given: t} }

func (s *Store) table() Table { return cmp.Or[Table](s.given, &s.memory) }

func (s *Store) create(ctx context.Context, kind Kind, key string, record []byte) error {
	if err := Check(ctx, key); err != nil {
		return err
	}
	return s.table().Update(ctx, kind, key, func(old []byte) []byte {
		if old != nil {
			return nil
		}
		return record
	})
}

type memory struct{ records.Memory }

func (m *memory) List(_ context.Context, kind Kind, keys []string) (found map[string][]byte, _ error) {
	m.Use(string(kind), func(set records.Set) { found = set.List(keys).Records })
	return found, nil
}

func (m *memory) Update(_ context.Context, kind Kind, key string, change Change) error {
	m.Use(string(kind), func(set records.Set) {
		if record := change(set[key]); record != nil {
			set[key] = record
		}
	})
	return nil
}

// Check refuses a call whose context is done or whose keys are bad.
func Check(ctx context.Context, keys ...string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return store.CheckName(keys...)
}

// Missing returns the error for a key that does not exist.
func Missing(key string) error { return fmt.Errorf("%w: %q", store.ErrNoCounter, key) }

// A record is the decoded form of what a Table keeps, which is JSON.
type record interface {
	segmentRecord | serialRecord
	valid() bool
}

func encode[R record](r R) []byte {
	data, _ := json.Marshal(r) // strings, integers and booleans cannot fail
	return data
}

func decode[R record](key string, data []byte) (r R, err error) {
	var header struct{ Version int }
	switch err := json.Unmarshal(data, &header); {
	case err == nil && header.Version > recordVersion:
		return r, fmt.Errorf("%w: counter %q has format %d, and this release reads up to %d", store.ErrBadRecord, key, header.Version, recordVersion)
	// Comparing the encoding catches a missing field, which would otherwise read as a count of 0.
	case header.Version != recordVersion || json.Unmarshal(data, &r) != nil || !r.valid() || !slices.Equal(encode(r), data):
		return r, fmt.Errorf("%w: counter %q is damaged", store.ErrBadRecord, key)
	}
	return r, nil
}

// list returns the records under keys. Beside a [store.ErrBadRecord], it returns those that it could read.
func (s *Store) list(ctx context.Context, kind Kind, keys []string) (map[string][]byte, error) {
	if err := Check(ctx, keys...); err != nil {
		return nil, err
	}
	return s.table().List(ctx, kind, keys)
}

// decodeAll returns what view makes of each record, in the order of the keys. A record that is unreadable is added
// to err, and hides no other.
func decodeAll[R record, V store.Segment | store.Serial](found map[string][]byte, err error, view func(string, R) V) ([]V, error) {
	views := make([]V, 0, len(found))
	for _, key := range slices.Sorted(maps.Keys(found)) {
		if r, unreadable := decode[R](key, found[key]); unreadable != nil {
			err = errors.Join(err, unreadable)
		} else {
			views = append(views, view(key, r))
		}
	}
	return views, err
}

// update saves whatever change did to the record, even if it then refused the call: a block must last.
func update[R record](ctx context.Context, t Table, kind Kind, key string, change func(*R) error) error {
	if err := Check(ctx, key); err != nil {
		return err
	}
	var refusal error
	err := t.Update(ctx, kind, key, func(old []byte) []byte {
		if old == nil {
			refusal = Missing(key)
			return nil
		}
		var r R
		if r, refusal = decode[R](key, old); refusal != nil {
			return nil
		}
		refusal = change(&r)
		if changed := encode(r); !slices.Equal(changed, old) {
			return changed
		}
		return nil
	})
	if err != nil {
		return err
	}
	return refusal
}
