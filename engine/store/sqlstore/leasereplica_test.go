package sqlstore_test

import (
	"database/sql"
	"testing"
	"time"

	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/store/sqlstore"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

// A replica of MySQL or MariaDB takes writes unless it is told not to. A server record written there by a look would hide
// the replica's later promotion.
func checkInspectingWritesNothing(t *testing.T, pair *testserver.Pair) {
	const query = "SELECT record FROM firn_leases WHERE namespace = ''"
	pair.CatchUp()
	pair.Replica.SetReadOnly(false)
	onReplica, _ := leaseStore(t, pair.Replica)
	leaseStatus(t, onReplica, "mixed")
	if got, want := pair.Replica.Value(query), pair.Primary.Value(query); got != want {
		t.Errorf("the replica's server record is %q, and the primary's %q", got, want)
	}
}

// startOnStalePool opens a lease that is far from its next renewal, in a pool with many idle connections to the
// present primary. The check, after a switchover, expects it to put its record on the new primary at once.
func startOnStalePool(t *testing.T, pair *testserver.Pair) (check func()) {
	const idle, namespace = 32, "stale"
	s, db := leaseStore(t, pair.Front, sqlstore.WithHorizon(3*time.Second))
	db.SetMaxIdleConns(idle)
	g := leaseFrom(t, s, lease.WithNamespace(namespace), lease.WithTTL(time.Hour))
	conns := make([]*sql.Conn, idle)
	for k := range conns {
		var err error
		conns[k], err = db.Conn(t.Context())
		idtest.Check(t, err)
	}
	for _, conn := range conns {
		conn.Close()
	}
	watcher, _ := leaseStore(t, pair.Replica)
	before := leaseStatus(t, s, namespace).Nodes[0].Holder.Until
	return func() {
		defer g.Close()
		failed := g.Stats().FailedRenewals
		idtest.Eventually(t, "the holder to reach the new primary", func() bool {
			return leaseStatus(t, watcher, namespace).Nodes[0].Holder.Until.After(before)
		})
		// One round may have begun before the switchover.
		if more := g.Stats().FailedRenewals - failed; more > 1 {
			t.Errorf("%d renewals failed while the new primary was up", more)
		}
	}
}
