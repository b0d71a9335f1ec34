package redisstore

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
)

// vouchWriters is how many of a Cluster's vouchers are written at once, so that it takes 512 round trips.
const vouchWriters = 32

// Resume implements [store.Resumer], for [store.ResumeNothingLost] only. Never call it when a program starts: after a
// flush it would let numbers repeat. A period whose count has vanished, or is below what a client has seen, stays
// blocked until it is raised.
func (s *Store) Resume(ctx context.Context, how store.Resumption, keys ...string) error {
	if how != store.ResumeNothingLost {
		return fmt.Errorf("%w: Redis keeps no rate to size a gap by, so it cannot skip; run `firn counter resume --nothing-lost` "+
			"if nothing was lost, or `firn counter raise KEY NEXT` with NEXT above every value issued", store.ErrInvalid)
	}
	if len(keys) == 0 {
		return s.resumeAll(ctx)
	}
	found, err := s.ListSerials(ctx, keys...)
	if err != nil {
		return err
	}
	for _, key := range keys {
		if !slices.ContainsFunc(found, func(f store.Serial) bool { return f.Key == key }) {
			return counters.Missing(key)
		}
	}
	_, err = s.eachSerial(ctx, keys, forceResume)
	return err
}

// resumeAll has the listed keys use their vouchers at once, so that the loss of one of them is noticed from now on.
// A durable server needs no voucher, since a missing key is a new one there.
func (s *Store) resumeAll(ctx context.Context) error {
	action := forceResume
	if !s.durable {
		action = redeemVoucher
		if err := s.vouch(ctx); err != nil {
			return fmt.Errorf("redisstore: resuming all serials: %w", err)
		}
	}
	_, err := s.eachSerial(ctx, nil, action)
	return err
}

// vouch writes the server's voucher, or that of every slot.
func (s *Store) vouch(ctx context.Context) error {
	names := slotVouchers()
	if cluster, err := vouchScript.Run(ctx, s.client, names[:1]).Bool(); err != nil || !cluster {
		return err
	}
	writers, ctx := errgroup.WithContext(ctx)
	writers.SetLimit(vouchWriters)
	for _, name := range names[1:] {
		writers.Go(func() error { return vouchScript.Run(ctx, s.client, []string{name}).Err() })
	}
	return writers.Wait()
}
