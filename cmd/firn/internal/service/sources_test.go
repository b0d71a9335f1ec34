package service

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

// heldSerials is a store whose calls for the key "held" wait until release is closed.
type heldSerials struct {
	*memstore.Store
	waiting atomic.Int64
	release chan struct{}
}

func (s *heldSerials) AddSerial(ctx context.Context, p store.SerialPeriod, n int64) (int64, error) {
	if p.Key == "held" {
		<-s.release
	}
	return s.Store.AddSerial(ctx, p, n)
}

func (s *heldSerials) ListSerials(ctx context.Context, keys ...string) ([]store.Serial, error) {
	if strings.HasPrefix(keys[0], "unknown") {
		s.waiting.Add(1)
		<-s.release
	}
	return s.Store.ListSerials(ctx, keys...)
}

func newHeldService(t *testing.T, keys ...string) (*Service, *heldSerials) {
	held := &heldSerials{Store: memstore.New(), release: make(chan struct{})}
	counters := Counters{Store: storeurl.Store{Serials: held}}
	for _, key := range keys {
		_, err := counters.Create(t.Context(), Serial, key, time.UTC, serial.WithPeriod(serial.Month), serial.WithWidth(9))
		idtest.Check(t, err)
	}
	return New(layout.Layout{}, counters), held
}

func issueSerial(s *Service, key string) error {
	_, err := s.Issue(context.Background(), nil, Request{Kind: Serial, Key: key, Count: 1})
	return err
}

func TestACrowdAtOneCounterWaitsWhileOtherKeysAreServed(t *testing.T) {
	for heldFor, want := range map[time.Duration]error{issueTimeout - time.Second: nil, issueTimeout + time.Second: context.DeadlineExceeded} {
		synctest.Test(t, func(t *testing.T) {
			s, held := newHeldService(t, "held", "other")
			const crowd = 3 * maxCallers
			answers := make(chan error, crowd)
			for range crowd {
				go func() { answers <- issueSerial(s, "held") }()
			}
			synctest.Wait()
			idtest.Check(t, issueSerial(s, "other"))
			time.Sleep(heldFor)
			close(held.release)
			for range crowd {
				if err := <-answers; !errors.Is(err, want) {
					t.Errorf("held for %v: %v", heldFor, err)
				}
			}
		})
	}
}

func TestUnknownKeysNeitherFloodTheStoreNorStay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, held := newHeldService(t)
		for k := range 100 {
			go func() {
				if err := issueSerial(s, fmt.Sprint("unknown", k)); !errors.Is(err, store.ErrNoCounter) {
					t.Error(err)
				}
			}()
		}
		if synctest.Wait(); held.waiting.Load() != maxOpenings {
			t.Errorf("%d look-ups at once", held.waiting.Load())
		}
		close(held.release)
		if synctest.Wait(); len(s.sources.entries) != 0 {
			t.Errorf("%d keys were kept", len(s.sources.entries))
		}
	})
}

type closeCounter struct {
	Source
	closed *int
}

func (c closeCounter) Close() error {
	*c.closed++
	return nil
}

func TestOpenCountersAreBoundedAndNoneIsClosedInUse(t *testing.T) {
	s := newSources(Counters{})
	var closedInUse, closed int
	for k := range maxSources - 1 {
		s.hold(sourceName{Segment, fmt.Sprint(k)}).source = closeCounter{closed: &closedInUse}
	}
	for k := range 10 {
		name := sourceName{Serial, fmt.Sprint(k)}
		e := s.hold(name)
		e.source = closeCounter{closed: &closed}
		s.release(name, e)
	}
	if len(s.entries) != maxSources || closed != 9 || closedInUse != 0 {
		t.Errorf("%d are open; %d were closed, and %d more in use", len(s.entries), closed, closedInUse)
	}
}
