package sqlstore_test

import (
	"strings"
	"testing"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

func TestReplicaLacksTheLeasesAltogether(t *testing.T) {
	t.Parallel()
	testserver.EachPair(t, func(t *testing.T, pair *testserver.Pair) {
		newCounterSites(t, pair.Front)[0].in(store.FailoverBlock).open("orders").take(1)
		pair.Lag()
		s, _ := leaseStore(t, pair.Front)
		idtest.Check(t, leaseFrom(t, s).Close())
		pair.Failover()
		s, _ = leaseStore(t, pair.Front)
		if wait := leaseStatus(t, s, lease.DefaultNamespace).Wait; wait == 0 {
			t.Error("a new client need not wait")
		}
	})
}

func TestReplicaLacksTheCountersAltogether(t *testing.T) {
	t.Parallel()
	testserver.EachPair(t, func(t *testing.T, pair *testserver.Pair) {
		s, _ := leaseStore(t, pair.Front)
		idtest.Check(t, leaseFrom(t, s).Close())
		pair.Lag()
		sites := newCounterSites(t, pair.Front)
		for _, site := range sites {
			site.in(store.FailoverBlock).open("orders").take(10)
		}
		pair.Failover()
		for _, site := range sites {
			site.in(store.FailoverBlock).open("orders").expectBlocked()
		}
	})
}

func TestOnlyALackOfRightsExcusesReadingTheOtherRecord(t *testing.T) {
	t.Parallel()
	testserver.EachSQL(t, func(t *testing.T, server *testserver.Server) {
		t.Parallel()
		list := func(dsn string) error {
			server.Exec("DELETE FROM firn_leases")
			s, _ := openStore(t, server.Driver, dsn)
			_, err := s.List(t.Context(), lease.DefaultNamespace)
			return err
		}
		s, _ := leaseStore(t, server)
		idtest.Check(t, leaseFrom(t, s).Close())
		newCounterSites(t, server)[0].open("orders").take(1)
		user, dsn := server.NewAccount()
		server.Exec("CREATE USER "+user, "GRANT SELECT, INSERT, UPDATE ON firn_leases TO "+user, "GRANT INSERT ON firn_marks TO "+user)
		idtest.Check(t, list(dsn))

		server.Exec("GRANT SELECT (kind, name, mark) ON firn_marks TO " + user)
		for _, damage := range []string{"UPDATE firn_marks SET mark = '{' WHERE kind = 'server'", "ALTER TABLE firn_marks DROP COLUMN mark"} {
			server.Exec(damage)
			for _, dsn := range []string{server.DSN, dsn} {
				if err := list(dsn); err == nil || !strings.Contains(err.Error(), "firn_marks") {
					t.Errorf("as %s, after %s: %v", dsn, damage, err)
				}
			}
		}
	})
}
