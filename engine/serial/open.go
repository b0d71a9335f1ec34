package serial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/engine/store"
)

// Open returns a generator for key, and creates the key if it is new. Numbers show the time in zone, which
// may not be [time.Local]. A key with another format or zone is a [store.ErrCounterMismatch].
func Open(ctx context.Context, s store.Serials, key string, zone *time.Location, opts ...Option) (*Generator, error) {
	c, err := configure(config{format: format{Width: defaultWidth}, zone: zone}, opts)
	if err != nil {
		return nil, err
	}
	serial, err := lookUp(ctx, s, key)
	if errors.Is(err, store.ErrNoCounter) {
		if err := s.CreateSerial(ctx, key, c.encode()); err != nil {
			return nil, err
		}
		serial, err = lookUp(ctx, s, key) // another client may have come first
	}
	if err != nil {
		return nil, err
	}
	if err := c.checkAgainst(key, serial.Format); err != nil {
		return nil, err
	}
	return &Generator{store: s, serial: serial, config: c}, nil
}

// OpenExisting returns a generator with the format and zone that are stored with key. Any option must agree
// with them. A new key is a [store.ErrNoCounter].
func OpenExisting(ctx context.Context, s store.Serials, key string, opts ...Option) (*Generator, error) {
	serial, err := lookUp(ctx, s, key)
	if err != nil {
		return nil, err
	}
	c, err := storedConfig(serial, opts)
	if err != nil {
		return nil, err
	}
	return &Generator{store: s, serial: serial, config: c}, nil
}

func lookUp(ctx context.Context, s store.Serials, key string) (store.Serial, error) {
	if s == nil {
		return store.Serial{}, fmt.Errorf("%w: the store is nil", store.ErrInvalid)
	}
	found, err := s.ListSerials(ctx, key)
	if len(found) == 0 {
		return store.Serial{}, cmp.Or(err, fmt.Errorf("%w: %q", store.ErrNoCounter, key))
	}
	return found[0], err
}
