//go:build unix

package fleettest

import (
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

func redisClient(t *testing.T, server *testserver.Server) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: server.Addr})
	t.Cleanup(func() { client.Close() })
	return client
}

// A loss prepares a server, and returns the function that makes it forget all that it is told from then on.
// That function returns the server to use afterwards.
type loss func(*testing.T, *testserver.Server, *redis.Client) func() *testserver.Server

var losses = map[string]loss{
	"flush": func(t *testing.T, server *testserver.Server, admin *redis.Client) func() *testserver.Server {
		return func() *testserver.Server {
			idtest.Check(t, admin.FlushAll(ctx).Err())
			return server
		}
	},
	"eviction": func(t *testing.T, server *testserver.Server, admin *redis.Client) func() *testserver.Server {
		return func() *testserver.Server {
			idtest.Check(t, admin.Do(ctx, "CONFIG", "SET", "maxmemory-policy", "allkeys-random").Err())
			idtest.Check(t, admin.ConfigSet(ctx, "maxmemory", "1").Err())
			idtest.Eventually(t, "the eviction", func() bool { return admin.DBSize(ctx).Val() == 0 })
			idtest.Check(t, admin.ConfigSet(ctx, "maxmemory", "0").Err())
			return server
		}
	},
	"old snapshot": func(t *testing.T, server *testserver.Server, admin *redis.Client) func() *testserver.Server {
		idtest.Check(t, admin.Save(ctx).Err())
		return func() *testserver.Server {
			server.Restart()
			return server
		}
	},
	"lagging replica": func(t *testing.T, server *testserver.Server, admin *redis.Client) func() *testserver.Server {
		replica := testserver.Redis(t, "--replicaof", "127.0.0.1", server.Port)
		replicaAdmin := redisClient(t, replica)
		idtest.Eventually(t, "the replica to catch up", func() bool { return replicaAdmin.DBSize(ctx).Val() > 0 })
		// A wrong password keeps it from reconnecting, so it falls behind.
		idtest.Check(t, replicaAdmin.ConfigSet(ctx, "masterauth", "wrong").Err())
		idtest.Check(t, admin.ClientKillByFilter(ctx, "TYPE", "replica").Err())
		return func() *testserver.Server {
			server.Kill()
			idtest.Check(t, replicaAdmin.SlaveOf(ctx, "NO", "ONE").Err())
			return replica
		}
	},
}

const shortHorizon = "?horizon=4s"

// The holder is cut off, so it neither knows of the loss nor mends it, and uses its window to the end.
func TestNewcomersWaitOutWhatRedisForgot(t *testing.T) {
	for name, prepareLoss := range losses {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := testserver.Redis(t, "--repl-diskless-sync-delay", "0")
			s := newSite(t, server.URL+shortHorizon, server)
			lose := prepareLoss(t, server, redisClient(t, server))
			link := &network{Leases: s.connect()}
			holder := s.open(link, pinned(3), lease.WithTTL(4*time.Second))
			stop := drain(t, holder)
			link.down.Store(true)
			end := time.Now().Add(holder.Stats().TimeLeft)

			s.url = lose().URL + shortHorizon
			newcomer := s.gen("--node", "3").start()
			newcomer.latest()
			newcomer.kill()
			first, _ := eightNodes.Decompose(newcomer.ids()[0])
			if first.Time.Before(end.Add(-time.Millisecond)) || !strings.Contains(newcomer.stderr.String(), "may have lost data") {
				t.Errorf("the newcomer began at %v, and the forgotten window ends at %v\n%s", first.Time, end, &newcomer.stderr)
			}
			idtest.Unique(t, stop(), newcomer.ids())
		})
	}
}

func TestHolderRidesOutALoss(t *testing.T) {
	t.Parallel()
	server := testserver.Redis(t)
	s := newSite(t, server.URL, server)
	leases := s.connect()
	// A window is carried only while over 5 s of it are left. This one has 12.5 s when the holder next looks.
	g := s.open(leases, pinned(3), lease.WithTTL(15*time.Second))
	from := s.nodeThree(leases).Holder.From
	for _, lose := range []func(){func() { redisClient(t, server).FlushAll(ctx) }, server.Restart} {
		lose()
		idtest.Eventually(t, "the record to be restored", func() bool {
			idtest.Next(t, g)
			return s.nodeThree(leases).Holder.From.Equal(from)
		})
	}
}

func TestARedisThatCanForgetTakesANodeRangeAndNoReservation(t *testing.T) {
	t.Parallel()
	url := testserver.Redis(t).URL
	p := firn(t, "nodes", "reserve", "0-31", "--store", url)
	if p.expectExit(1); !strings.Contains(p.stderr.String(), "--node-range 32-1023") {
		t.Error(&p.stderr)
	}
	firn(t, "nodes", "init", "--store", url).expectExit(0)
	p = firn(t, "gen", "--store", url, "--layout", eightNodes.String(), "--node-range", "5-5")
	if node := p.latest().Node; node != 5 {
		t.Errorf("leased node %d", node)
	}
	firn(t, "nodes", "reserve", "0-31", "--store", url+"?durable=true", "--namespace", "durable").expectExit(0)
}

func TestInitEndsTheWaitOnANewRedis(t *testing.T) {
	t.Parallel()
	url := testserver.Redis(t).URL + "?horizon=1h"
	p := firn(t, "gen", "--store", url, "--node-range", "0-959") // so that it can have no spare node
	p.awaitLog("must wait 1h")
	firn(t, "nodes", "init", "--store", url).expectExit(0)
	p.expectExit(0)
	firn(t, "nodes", "init", "--store", url).expectExit(1)

	tooLong := firn(t, "gen", "--store", url, "--ttl", "1h", "--burst", "1s")
	if tooLong.expectExit(1); !strings.Contains(tooLong.stderr.String(), "horizon") {
		t.Error(&tooLong.stderr)
	}
}
