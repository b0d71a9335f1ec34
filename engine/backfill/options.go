package backfill

import (
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
)

// DefaultSpillLimit is the spill limit of a generator that sets none.
const DefaultSpillLimit = time.Second

// An Option changes a default of [New] or [Open]. A bad one is a [store.ErrInvalid].
type Option func(*options) error

type options struct {
	spillLimit time.Duration
	namespace  string
	nodes      *lease.NodeRange
}

// WithSpillLimit sets how much later than its time an ID may be dated when ticks are full, in whole ticks.
// With 0, every ID carries the tick of its time. The default is [DefaultSpillLimit].
func WithSpillLimit(limit time.Duration) Option {
	return func(o *options) error {
		if limit < 0 {
			return fmt.Errorf("spill limit %v is negative; use 0 for none", limit)
		}
		o.spillLimit = limit
		return nil
	}
}

// WithNamespace names the namespace that the table's writers lease from, which must exist. It is for [Open] only.
// The default is [lease.DefaultNamespace].
func WithNamespace(name string) Option {
	return func(o *options) error {
		o.namespace = name
		return store.CheckName(name)
	}
}

// WithNodeRange draws only from the nodes first to last, both included. It is for [Open] only.
// The default is all of the layout's.
func WithNodeRange(first, last int64) Option {
	return func(o *options) error {
		if first > last {
			return fmt.Errorf("node range %d to %d is empty", first, last)
		}
		o.nodes = &lease.NodeRange{First: first, Last: last}
		return nil
	}
}

func applyOptions(opts []Option) (options, error) {
	o := options{spillLimit: DefaultSpillLimit}
	for _, opt := range opts {
		err := errors.New("it is nil")
		if opt != nil {
			err = opt(&o)
		}
		if err != nil {
			return o, fmt.Errorf("%w: %w", store.ErrInvalid, err)
		}
	}
	return o, nil
}
