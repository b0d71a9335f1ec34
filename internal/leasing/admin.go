package leasing

import (
	"context"
	"fmt"

	"github.com/firn/firn/engine/store"
)

// Inspect returns the whole namespace, and changes no record.
func (l *Ledger) Inspect(ctx context.Context) (*View, error) {
	list := func() (store.Snapshot, error) { return l.Store.List(ctx, l.Namespace) }
	if peeker, ok := l.Store.(store.Peeker); ok {
		list = func() (store.Snapshot, error) { return peeker.Peek(ctx, l.Namespace) }
	}
	v, err := l.view(list)
	if err != nil {
		return nil, err
	}
	v.Meta.noticeHistory(v)
	return v, l.named(v.damage)
}

// Init declares that the namespace has never had a lease, so that there is nothing to wait out.
func (l *Ledger) Init(ctx context.Context) error {
	_, err := l.amend(ctx, nil, func(v *View, meta *Meta) error {
		if meta.Initialized {
			return fmt.Errorf("%w: it has been initialized before", ErrInUse)
		}
		if len(v.Nodes)+len(v.unreadable) > 0 {
			return fmt.Errorf("%w: it has leases", ErrInUse)
		}
		meta.Initialized, meta.LostAt, meta.Fence = true, 0, 0
		return nil
	})
	return err
}
