package lease

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/await"
)

// A timedStore bounds each call, even to a client that ignores its context, as go-redis does by default.
// A call that it abandons is a late write, which the protocol expects.
type timedStore struct {
	store.Leases
	timeout time.Duration
}

func (s *timedStore) List(ctx context.Context, namespace string, keys ...string) (store.Snapshot, error) {
	return within(ctx, s.timeout, func(ctx context.Context) (store.Snapshot, error) { return s.Leases.List(ctx, namespace, keys...) })
}

func (s *timedStore) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	return within(ctx, s.timeout, func(ctx context.Context) (bool, error) { return s.Leases.Swap(ctx, namespace, w) })
}

func within[T store.Snapshot | bool](ctx context.Context, timeout time.Duration, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := await.Result(ctx, func() (T, error) { return call(ctx) }, nil)
	if err != nil && errors.Is(err, ctx.Err()) {
		err = fmt.Errorf("the store did not answer: %w", err)
	}
	return result, err
}
