package lease

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/leasing"
	"github.com/firn/firn/layout"
)

// DefaultNamespace is the namespace of a generator that names none.
const DefaultNamespace = "default"

const (
	minTTL = 100 * time.Millisecond
	maxTTL = 24 * time.Hour
	// minTTLTicks leaves a window some ticks once both its ends are rounded.
	minTTLTicks = 4
	// maxPoolSize bounds one renewal, which writes a record for each node.
	maxPoolSize = 1024
)

// An Option changes a default of [Open]. A bad one is a [store.ErrInvalid].
type Option func(*options) error

type options struct {
	leasing.Settings
	engine []engine.Option
	logger *slog.Logger
}

// WithNamespace sets the namespace, within which IDs are unique. Two namespaces issue the same IDs, so give
// a service its own only if its IDs need not differ from another's. The name must pass [store.CheckName].
func WithNamespace(name string) Option {
	return func(o *options) error {
		o.Namespace = name
		return store.CheckName(name)
	}
}

// WithTTL sets how far ahead of the clock the window ends: 100 ms to 24 h, and at least four ticks. IDs flow through a
// store outage of five sixths of it, and a crashed holder's node stays unused for all of it. The default is 60 s, or
// two thirds of a Redis store's horizon if that is less. Clients of a namespace need not agree on it.
//
// When a store loses writes, as in a failover, a holder keeps its node only if more than 5 s of its window are left.
// That takes a TTL of at least 7 s, and more if the store is also away for a while.
func WithTTL(ttl time.Duration) Option {
	return func(o *options) error {
		if ttl < minTTL || ttl > maxTTL {
			return fmt.Errorf("TTL %v; use %v to %v", ttl, minTTL, maxTTL)
		}
		o.TTL = ttl
		return nil
	}
}

// WithNodeRange draws only from the nodes first to last, both included: one datacenter's, or a single
// pinned node. The default is all of the layout's.
func WithNodeRange(first, last int64) Option {
	return func(o *options) error {
		if first > last {
			return fmt.Errorf("node range %d to %d is empty", first, last)
		}
		o.Nodes = leasing.Range{First: first, Last: last}
		return nil
	}
}

// WithPool holds size nodes, up to 1,024, and spreads callers over them as an [engine.Pool] does.
// The default is 1.
func WithPool(size int) Option {
	return func(o *options) error {
		if size < 1 || size > maxPoolSize {
			return fmt.Errorf("a pool of %d nodes; use 1 to %d", size, maxPoolSize)
		}
		o.Count = size
		return nil
	}
}

// WithEngine passes options to the engine. A burst is available from the first call. It may not exceed the
// TTL, nor, added to the TTL, a Redis store's horizon.
func WithEngine(opts ...engine.Option) Option {
	return func(o *options) error {
		o.engine = append(o.engine, opts...)
		return nil
	}
}

// WithLogger sets where to report each change of state: waits and failing renewals as warnings, a stop of the IDs as
// an error, and recovery and new nodes as information. The default is [slog.Default], for all but new nodes.
func WithLogger(logger *slog.Logger) Option {
	return func(o *options) error {
		if logger == nil {
			return errors.New("the logger is nil")
		}
		o.logger = logger
		return nil
	}
}

// applyOptions checks opts, alone and together.
func applyOptions(l layout.Layout, opts []Option) (o options, err error) {
	o.Namespace, o.Nodes, o.Count = DefaultNamespace, leasing.Range{Last: l.Nodes() - 1}, 1
	for _, opt := range opts {
		if opt == nil {
			return o, errors.New("it is nil")
		}
		if err := opt(&o); err != nil {
			return o, err
		}
	}
	if o.Engine, err = core.NewConfig(o.engine); err != nil {
		return o, err
	}
	if err := errors.Join(core.CheckNode(l, o.Nodes.First), core.CheckNode(l, o.Nodes.Last)); err != nil {
		return o, err
	}
	switch ttl := cmp.Or(o.TTL, leasing.DefaultTTL); {
	case int64(o.Count) > o.Nodes.Last-o.Nodes.First+1:
		err = fmt.Errorf("a pool of %d does not fit in nodes %d to %d", o.Count, o.Nodes.First, o.Nodes.Last)
	case ttl < minTTLTicks*l.Tick():
		err = fmt.Errorf("TTL %v is too short for ticks of %v; use at least %v", ttl, l.Tick(), minTTLTicks*l.Tick())
	case o.Engine.Burst > ttl:
		err = fmt.Errorf("the window cannot hold a burst of %v, which is longer than the TTL of %v", o.Engine.Burst, ttl)
	}
	return o, err
}
