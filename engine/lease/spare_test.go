package lease_test

import (
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/firn/firn/clocksrc"
	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

const (
	firstSpare = 960
	horizon    = 90 * time.Second
	roundTrip  = 5 * time.Millisecond
)

// A forgetful store is like Redis, at the end of a network.
type forgetful struct {
	records *memstore.Store
	down    atomic.Bool
	flushes atomic.Int64
	// listings counts the whole ones, which take perRecord for each record.
	listings, perRecord atomic.Int64
}

func (s *forgetful) reach() (history string, err error) {
	if time.Sleep(roundTrip); s.down.Load() {
		return "", errDown
	}
	return strconv.FormatInt(s.flushes.Load(), 10), nil
}

func (s *forgetful) List(ctx context.Context, namespace string, keys ...string) (store.Snapshot, error) {
	history, err := s.reach()
	if err != nil {
		return store.Snapshot{}, err
	}
	snapshot, err := s.records.List(ctx, namespace+history, keys...)
	snapshot.Now, snapshot.History, snapshot.Horizon = time.Now(), history, horizon
	if len(keys) == 0 {
		s.listings.Add(1)
		time.Sleep(time.Duration(s.perRecord.Load()) * time.Duration(len(snapshot.Records)))
	}
	return snapshot, err
}

func (s *forgetful) Swap(ctx context.Context, namespace string, w store.Write) (bool, error) {
	history, err := s.reach()
	if err != nil || history != w.History {
		return false, err
	}
	w.History = ""
	return s.records.Swap(ctx, namespace+history, w)
}

// moveOn takes IDs from g until it has left the spare nodes.
func moveOn(t *testing.T, g *lease.Generator, pool int) {
	var last layout.ID
	for end := time.Now().Add(horizon); time.Now().Before(end); time.Sleep(10 * roundTrip) {
		id, err := g.Next()
		if err != nil || pool == 1 && id <= last {
			t.Errorf("%d after %d, %v", id, last, err)
			return
		}
		last = id
	}
	if nodes := g.Stats().Nodes; len(nodes) != pool || nodes[pool-1] >= firstSpare {
		t.Errorf("it ends on the nodes %v", nodes)
	}
}

// A fleet that needs every spare node starts on a new store. Then the store is down for longer than their windows,
// and comes back empty.
func TestAFleetHasIDsWithinNineSecondsOfALoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := &forgetful{records: memstore.New()}
		time.Sleep(time.Until(noon))
		clock, err := clocksrc.NewMonotonic(clocksrc.WithWallClock(time.Now))
		idtest.Check(t, err)
		fleet := make([]*lease.Generator, 16)
		pools := [...]int{1, 1, 1, 13}
		each := func(start func(k int) error) {
			began := time.Now()
			var running sync.WaitGroup
			for k := range fleet {
				running.Go(func() {
					if err := start(k); err != nil || time.Since(began) > 9*time.Second {
						t.Errorf("client %d after %v: %v", k, time.Since(began), err)
						return
					}
					moveOn(t, fleet[k], pools[k%len(pools)])
				})
			}
			running.Wait()
		}
		each(func(k int) (err error) {
			options := lease.WithEngine(engine.WithClock(clock), engine.WithBurst(time.Duration(k%3)*time.Second/2))
			if fleet[k], err = lease.Open(ctx, s, standard, quiet, options, lease.WithPool(pools[k%len(pools)])); err == nil {
				t.Cleanup(func() { idtest.Check(t, fleet[k].Close()) })
			}
			return err
		})
		if t.Failed() {
			return
		}
		s.down.Store(true)
		time.Sleep(70 * time.Second)
		s.flushes.Add(1)
		s.down.Store(false)
		each(func(k int) error { return fleet[k].Wait(ctx) })
	})
}

// Here a whole listing takes longer than a spare window lasts, while the calls of a renewal are still quick.
func TestSlowListingsDoNotStarveTheHolderOfASpareNode(t *testing.T) {
	const overload = time.Minute
	for name, test := range map[string]struct {
		loses        bool
		mostListings int64
	}{
		"looking for an ordinary node": {false, 6},
		"short of a node":              {true, 30},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := &forgetful{records: memstore.New()}
				time.Sleep(time.Until(noon))
				clock, err := clocksrc.NewMonotonic(clocksrc.WithWallClock(time.Now))
				idtest.Check(t, err)
				g := open(t, s, lease.WithEngine(engine.WithClock(clock)), lease.WithPool(2))
				s.perRecord.Store(int64(2 * time.Second))
				s.listings.Store(0)
				if test.loses {
					s.damage(t, g.Stats().Nodes[0])
				}
				var failed int
				for end := time.Now().Add(overload); time.Now().Before(end); time.Sleep(10 * roundTrip) {
					if _, err := g.Next(); err != nil {
						failed++
					}
				}
				if listings := s.listings.Load(); failed > 0 || listings > test.mostListings {
					t.Errorf("%d calls failed, and it made %d whole listings", failed, listings)
				}
				s.perRecord.Store(0)
				time.Sleep(horizon)
				if nodes := g.Stats().Nodes; len(nodes) != 2 || nodes[1] >= firstSpare {
					t.Errorf("after the overload it has the nodes %v", nodes)
				}
			})
		})
	}
}

// damage spoils the record of a node, which its holder then has to give up.
func (s *forgetful) damage(t *testing.T, node int64) {
	namespace, key := lease.DefaultNamespace+"0", "node/"+strconv.FormatInt(node, 10)
	snapshot, err := s.records.List(ctx, namespace, key)
	idtest.Check(t, err)
	if swapped, err := s.records.Swap(ctx, namespace, store.Write{Key: key, Old: snapshot.Records[key], New: []byte("junk")}); !swapped {
		t.Fatal("the record was not replaced:", err)
	}
}
