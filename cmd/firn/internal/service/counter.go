package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
)

// A Counter is the state of one key or, for autoinc, of one key in one database.
type Counter struct {
	Kind Kind   `json:"kind"`
	Key  string `json:"key"`
	// Next is the lowest value that nobody has taken; for a serial, the count after the date. It is 0 if unknown.
	Next int64 `json:"next,string"`
	// Details are the settings, for people.
	Details string `json:"details"`
	// Problem is why the counter cannot issue now, if it cannot.
	Problem string `json:"problem,omitempty"`
	// Failover is the last change of an SQL database's primary that the key has met, if any.
	Failover Failover `json:"failover,omitzero"`
}

// blocked is the Problem of a counter that has stopped on a loss.
const blocked = "blocked: the store may have lost writes; see firn counter resume --help, or raise it above every value issued"

// A Failover is a [store.CounterFailover], less what [Counter.Problem] says.
type Failover struct {
	Pending bool      `json:"pending,omitempty"`
	Noticed time.Time `json:"noticed,omitzero"`
	Gap     int64     `json:"gap,string,omitempty"`
}

// after returns c with what a store says of its last failover.
func (c Counter) after(f store.CounterFailover) Counter {
	c.Failover = Failover{f.Pending, f.Noticed, f.Gap}
	if c.Problem == "" && f.Blocked {
		c.Problem = blocked
	}
	return c
}

// Counters says where the counters are.
type Counters struct {
	Store storeurl.Store
	// Databases are those of autoinc, in the order of their offsets. With none, it uses the Store.
	// They all have one failover mode.
	Databases []storeurl.Database
	// Step is that of autoinc. With 0, Create takes the number of databases, and other calls the key's own.
	Step int
}

// A counterKind does the work of the methods of [Counters] for one kind.
type counterKind interface {
	open(ctx context.Context, key string) (Source, error)
	create(ctx context.Context, key string, zone *time.Location, format []serial.Option) (Source, error)
	list(ctx context.Context, keys []string) ([]Counter, error)
	raise(ctx context.Context, key string, next int64) error
}

func (c Counters) of(kind Kind) (counterKind, error) {
	switch {
	case kind == AutoInc && len(c.Databases) > 0:
		return newAutoIncs(c.Step, c.Databases...), nil
	case kind == AutoInc && c.Store.Database.DB != nil:
		return newAutoIncs(c.Step, c.Store.Database), nil
	case kind == AutoInc:
		return nil, badInput("kind autoinc needs PostgreSQL or MySQL, as --store or --database")
	case kind == Segment && c.Store.Segments != nil:
		return segments{c.Store.Segments}, nil
	case kind == Segment:
		return nil, badInput("kind segment needs a file, PostgreSQL or MySQL store, which keep what they commit")
	case kind == Serial && c.Store.Serials != nil:
		return serials{c.Store.Serials}, nil
	case kind == Serial:
		return nil, badInput("kind serial needs a file, Redis, PostgreSQL or MySQL store")
	}
	return nil, badInput("kind %s has no counters; use autoinc, segment or serial", kind)
}

// Open is for a server. It creates nothing, takes a serial's format from the store, and reserves segments ahead.
// The context covers opening only. The kind may also be a UUID's, which ignores the key.
func (c Counters) Open(ctx context.Context, kind Kind, key string) (Source, error) {
	if source, isUUID := uuidSources[kind]; isUUID {
		return source, nil
	}
	k, err := c.of(kind)
	if err != nil {
		return nil, err
	}
	return k.open(ctx, key)
}

// Create is Open for a command that soon ends. It creates the key if it is new, and reserves only the values
// that are taken, so that runs leave no gaps between them. Only a serial has a zone and a format.
func (c Counters) Create(ctx context.Context, kind Kind, key string, zone *time.Location, format ...serial.Option) (Source, error) {
	k, err := c.of(kind)
	if err != nil {
		return c.Open(ctx, kind, key) // a UUID, or the same error
	}
	return k.create(ctx, key, zone, format)
}

// List returns the counters of a kind, or of every kind that the stores can keep if kind is empty. Given keys,
// it returns only those. Beside a [store.ErrBadRecord], it returns the counters that it could read.
func (c Counters) List(ctx context.Context, kind Kind, keys ...string) (all []Counter, err error) {
	if err := store.CheckName(keys...); err != nil {
		return nil, err
	}
	kinds := []Kind{kind}
	if kind == "" {
		kinds = CounterKinds
	}
	keepsAny := false
	var unreadable error
	for _, each := range kinds {
		var found []Counter
		k, err := c.of(each)
		if err == nil {
			keepsAny = true
			found, err = k.list(ctx, keys)
		} else if kind == "" {
			continue
		}
		if errors.Is(err, store.ErrBadRecord) {
			unreadable = errors.Join(unreadable, err)
		} else if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	if !keepsAny {
		return nil, badInput("this store keeps no counters; they need a file, Redis, PostgreSQL or MySQL store")
	}
	if len(all) == 0 && len(keys) > 0 && unreadable == nil {
		return nil, fmt.Errorf("%w: %q", store.ErrNoCounter, keys[0])
	}
	return all, unreadable
}

// Raise makes a counter go on from next, and ends a block.
func (c Counters) Raise(ctx context.Context, kind Kind, key string, next int64) error {
	k, err := c.of(kind)
	if err != nil {
		return err
	}
	return k.raise(ctx, key, next)
}
