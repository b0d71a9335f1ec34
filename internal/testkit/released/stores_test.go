package released

import (
	"database/sql"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/filestore"
	"github.com/firn/firn/engine/store/kubestore"
	"github.com/firn/firn/engine/store/redisstore"
	"github.com/firn/firn/engine/store/sqlstore"
	"github.com/firn/firn/internal/testkit/testserver"
)

var quiet = slog.New(slog.DiscardHandler)

// A site is a fixture that has been loaded, as today's library sees it.
type site struct {
	*testing.T
	commit string
	// now is the time that the fixture was moved to. Serials go by it, so that their period cannot end in a test.
	now time.Time

	leases   store.Leases
	segments store.Segments
	serials  store.Serials

	// On SQL:
	database *testserver.Server
	db       *sql.DB
	sql      *sqlstore.Store
	mode     store.Failover
}

// eachRelease runs test on each release from the second on, and on the first too if withFirst.
func eachRelease(t *testing.T, withFirst bool, test func(site)) {
	folders, err := os.ReadDir("testdata")
	check(t, err)
	for _, folder := range folders {
		if commit := folder.Name(); commit != "forms" && (withFirst || commit != firstRelease) {
			t.Run(commit, func(t *testing.T) { test(site{T: t, commit: commit, now: time.Now()}) })
		}
	}
}

func (s site) run(name string, test func(site)) {
	s.Run(name, func(t *testing.T) {
		s.T = t
		test(s)
	})
}

func (s site) onRedis(variant string, option redisstore.Option) site {
	client := redis.NewClient(&redis.Options{Addr: LoadRedis(s, s.commit, variant, s.now).Addr})
	s.Cleanup(func() { client.Close() })
	opened, err := redisstore.New(client, option)
	check(s, err)
	s.leases, s.serials = opened, opened
	return s
}

func (s site) onSQL(server *testserver.Server, variant string, mode store.Failover) site {
	s.now = time.Now()
	s.database = LoadSQL(s, server, s.commit, variant, s.now)
	return s.connect(mode)
}

// connect returns the site as a new process sees it.
func (s site) connect(mode store.Failover) site {
	s.db, s.mode = openSQL(s.T, s.database), mode
	opened, err := sqlstore.Open(s.Context(), s.db, sqlstore.WithFailover(mode), sqlstore.WithLogger(quiet))
	check(s, err)
	s.Cleanup(func() { opened.Close() })
	s.sql, s.leases, s.segments, s.serials = opened, opened, opened, opened
	return s
}

func skipIfShort(t *testing.T) {
	if testing.Short() {
		t.Skip("its servers take seconds to start")
	}
}

func TestFileStore(t *testing.T) {
	t.Parallel()
	eachRelease(t, true, func(s site) {
		opened, err := filestore.New(LoadDirectory(s, s.commit, s.now))
		check(s, err)
		s.leases, s.segments, s.serials = opened, opened, opened
		s.checkLeases()
		s.checkBackfill()
		s.checkCounters("segment", "serial")
	})
}

func TestKubernetes(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	cluster := testserver.Kubernetes(t)
	eachRelease(t, false, func(s site) {
		LoadKubernetes(s, cluster, s.commit, s.now)
		opened, err := kubestore.New(kubestore.Config{
			Namespace: testserver.KubernetesNamespace, Server: "https://" + cluster.Addr, TokenFile: cluster.TokenFile, CAFile: cluster.CAFile,
		})
		check(s, err)
		defer opened.Close()
		s.leases = opened
		s.checkLeases()
		s.checkBackfill()
	})
}

func TestRedis(t *testing.T) {
	t.Parallel()
	horizon := redisstore.WithHorizon(2 * time.Hour)
	eachRelease(t, true, func(s site) {
		s.run("durable", func(s site) {
			s = s.onRedis("-durable", redisstore.WithDurable())
			s.checkLeases()
			s.checkBackfill()
			s.checkCounters("serial")
		})
		s.run("not durable", func(s site) {
			s = s.onRedis("", horizon)
			s.checkLeases()
			s.checkCounters("serial")
		})
		s.run("restarted", func(s site) {
			s = s.onRedis("-restarted", horizon)
			s.checkLeasesAfterRestart()
			for _, key := range []string{"blocked", "pending", "vanished"} {
				s.expectBlockedUntilRaised("serial", key)
			}
			s.expectNext("serial", "raised", 5000)
		})
		s.run("restarted and resumed", func(s site) {
			s = s.onRedis("-restarted", horizon)
			check(s, s.serials.(store.Resumer).Resume(s.Context(), store.ResumeNothingLost))
			s.expectNext("serial", "blocked", 11)
			s.expectNext("serial", "pending", 11)
			s.expectNext("serial", "raised", 5000)
			s.expectBlockedUntilRaised("serial", "vanished")
		})
	})
}

func TestSQL(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	testserver.EachSQL(t, func(t *testing.T, server *testserver.Server) {
		t.Parallel()
		for _, mode := range []store.Failover{store.FailoverSkip, store.FailoverBlock} {
			t.Run(mode.String(), func(t *testing.T) {
				eachRelease(t, true, func(s site) {
					s = s.onSQL(server, "", mode)
					s.checkLeases()
					s.checkBackfill()
					s.checkCounters(sqlKinds...)
					s.checkSQLCounters()
				})
			})
			t.Run(mode.String()+" after a failover", func(t *testing.T) {
				eachRelease(t, false, func(s site) {
					s = s.onSQL(server, "-failover", mode)
					s.checkLeasesAfterFailover()
					s.checkFailoverReports()
					s.checkCountersAfterFailover()
				})
			})
		}
		t.Run("a client that trusts the server migrates after a failover", func(t *testing.T) {
			eachRelease(t, false, func(s site) {
				s = s.onSQL(server, "-failover", store.FailoverTrust)
				for _, kind := range sqlKinds {
					s.expectNext(kind, "raised", 5000)
				}
				s.connect(store.FailoverBlock).checkPendingKeysBlock()
			})
		})
	})
}

// The rates and the history that a release stored must count in a failover that comes later, whether or not today's
// code has written to the database by then.
func TestSQLFailsOverLater(t *testing.T) {
	skipIfShort(t)
	t.Parallel()
	testserver.EachPair(t, func(t *testing.T, pair *testserver.Pair) {
		t.Parallel()
		var sites []site
		eachRelease(t, false, func(s site) {
			s.T = t
			sites = append(sites, s.onSQL(pair.Front, "", store.FailoverSkip))
			for _, mode := range []store.Failover{store.FailoverSkip, store.FailoverTrust} {
				used := s.onSQL(pair.Front, "", mode)
				for _, kind := range sqlKinds {
					used.expectNext(kind, "raised", 5000)
				}
				sites = append(sites, used)
			}
		})
		pair.Lag()
		pair.Failover()
		for _, s := range sites {
			s = s.connect(store.FailoverSkip)
			for _, p := range markPlaces {
				s.expectBusyGap(p.kind, p.prefix+"busy")
			}
			s = s.connect(store.FailoverBlock)
			for _, kind := range sqlKinds {
				s.expectBlockedUntilRaised(kind, "unused")
			}
			if status := s.inspect("default"); status.Wait == 0 || status.LastFailover.IsZero() {
				t.Errorf("the leases show no failover: %+v", status)
			}
		}
	})
}
