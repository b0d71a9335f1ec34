//go:build unix

package fleettest

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
	"github.com/firn/firn/layout"
)

func TestCrowds(t *testing.T) {
	onEachStore(t, func(t *testing.T, url string, server *testserver.Server) {
		t.Run("32 for 8", func(t *testing.T) { testMoreClientsThanNodes(t, newSite(t, url, server)) })
		t.Run("kill -9", func(t *testing.T) { testKilledHoldersLeaveTheirNodes(t, newSite(t, url, server)) })
	})
}

func testMoreClientsThanNodes(t *testing.T, s *site) {
	var clients []*process
	for range 32 {
		clients = append(clients, s.gen("--ttl", "4s").start())
	}
	count := func(match func(*process) bool) (n int) {
		for _, p := range clients {
			if match(p) {
				n++
			}
		}
		return n
	}
	idtest.Eventually(t, "24 clients to give up", func() bool { return count((*process).hasExited) >= 24 })
	refused := count(func(p *process) bool {
		return p.hasExited() && p.stdout.String() == "" && strings.Contains(p.stderr.String(), "firn: lease: no free node")
	})
	var made [][]layout.ID
	nodes := make(map[int64]bool)
	for _, p := range clients {
		if !p.hasExited() {
			nodes[p.latest().Node] = true
		}
		p.kill()
		made = append(made, p.ids())
	}
	if refused != 24 || len(nodes) != 8 {
		t.Errorf("%d refused, and holders on %v", refused, nodes)
		for k, p := range clients {
			t.Logf("client %d made %d IDs: %s", k, len(made[k]), &p.stderr)
		}
	}
	idtest.Unique(t, made...)
}

func testKilledHoldersLeaveTheirNodes(t *testing.T, s *site) {
	var made [][]layout.ID
	for range 100 {
		p := s.gen("--ttl", "1s", "--burst", "100ms").start()
		p.latest()
		p.kill()
		made = append(made, p.ids())
	}
	idtest.Unique(t, made...)
}

// takeInACrowd returns n IDs. Only the holder of a spare node may have to wait for one, since its 3 s can pass while
// its renewal queues behind the others' claims.
func takeInACrowd(t *testing.T, g *lease.Generator, n int) (ids []layout.ID) {
	waiting, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var lapse error
	for len(ids) < n {
		id, err := g.Next()
		if err == nil {
			ids = append(ids, id)
		} else if lapse = err; !errors.Is(err, lease.ErrNoLease) || g.Wait(waiting) != nil {
			t.Error(err)
			return ids
		}
	}
	if parts, _ := g.Layout().Decompose(ids[n-1]); lapse != nil && parts.Node < firstSpare {
		t.Errorf("on node %d: %v", parts.Node, lapse)
	}
	return ids
}

// How long this takes is BenchmarkFleetStart's concern. Here the work is counted.
func TestThousandClientsStartTogether(t *testing.T) {
	const clients = 1024
	// One fleet at a time. With four on two cores, the calls of one renewal can take longer than a spare node's window lasts.
	var machine sync.Mutex
	onEachStore(t, func(t *testing.T, url string, server *testserver.Server) {
		machine.Lock()
		t.Cleanup(machine.Unlock)
		s := newSite(t, url, server)
		var links [8]*network
		for k := range links {
			links[k] = &network{Leases: s.connect()}
		}
		var calls, recordsRead atomic.Int64
		var generators [clients]*lease.Generator
		tenBits := layout.Must(layout.New(41, 10, 1))
		made := idtest.Together(clients, func(k int) []layout.ID {
			link := &network{Leases: links[k%len(links)]}
			g, err := s.tryOpen(link, tenBits, lease.WithTTL(time.Minute+29*time.Second))
			calls.Add(link.calls.Load())
			recordsRead.Add(link.recordsRead.Load())
			if generators[k] = g; err != nil {
				t.Error(err)
				return nil
			}
			return takeInACrowd(t, g, 4)
		})
		idtest.Unique(t, made...)
		nodes := make(map[int64]bool)
		idtest.Eventually(t, "every client to hold a node of its own", func() bool {
			clear(nodes)
			for _, g := range generators {
				if g == nil {
					return true // its error is reported
				}
				for _, node := range g.Stats().Nodes {
					nodes[node] = true
				}
			}
			return len(nodes) == clients
		})
		// Trying node after node would take 512 calls a client, and listing after each lost race as many listings.
		t.Logf("%d calls and %d records a client", calls.Load()/clients, recordsRead.Load()/clients)
		if len(nodes) != clients || calls.Load() > 30*clients || recordsRead.Load() > 3*clients*clients {
			t.Errorf("%d nodes", len(nodes))
		}
		for _, link := range links {
			link.down.Store(true) // so that the cleanup does not take as long again
		}
	})
}
