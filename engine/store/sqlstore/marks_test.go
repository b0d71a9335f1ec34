package sqlstore_test

import (
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/engine/autoinc"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/released"
	"github.com/firn/firn/internal/testkit/testserver"
)

func TestMarks(t *testing.T) {
	t.Parallel()
	testserver.EachSQL(t, func(t *testing.T, server *testserver.Server) {
		t.Parallel()
		t.Run("migration", func(t *testing.T) { testMigrationLeavesNothingBehind(t, server) })
		t.Run("migration with few rights", func(t *testing.T) { testMigrationWithTheManualsRights(t, server) })
		t.Run("migration after a failover that the marks have met", func(t *testing.T) { testOldMarksOutweighTheLeases(t, server) })
		t.Run("listing", func(t *testing.T) { testListingTakesFewQueries(t, server) })
		t.Run("read on a replica", func(t *testing.T) { testReadLeavesThePoolAlone(t, server) })
	})
}

const oldMarks = `SELECT (SELECT count(*) FROM leaf_alloc WHERE description LIKE 'firn-mark:%') +
	(SELECT count(*) FROM firn_serials WHERE record LIKE '%firn-mark:%') + (SELECT count(*) FROM firn_autoinc WHERE name LIKE 'firn~%')`

func testMigrationLeavesNothingBehind(t *testing.T, server *testserver.Server) {
	old := released.LoadSQL(t, server, "f57447d", "-failover", time.Now())
	for _, s := range newCounterSites(t, old) {
		s.open("created-after-the-upgrade")
	}
	if left := old.Value(oldMarks); left != "0" {
		t.Errorf("%s old marks are left", left)
	}
}

func testOldMarksOutweighTheLeases(t *testing.T, server *testserver.Server) {
	old := released.LoadSQL(t, server, "f57447d", "", time.Now())
	old.Exec(fmt.Sprintf(`INSERT INTO firn_leases VALUES ('', 'server', '{"version":1,"last":%d,"loss":%[1]d}')`, time.Now().UnixMilli()))
	newCounterSites(t, old)[0].in(store.FailoverBlock).open("raised").expect(5000, 5000)
}

// The account has what the manual of f57447d granted, and runs what it is told to.
func testMigrationWithTheManualsRights(t *testing.T, server *testserver.Server) {
	old := released.LoadSQL(t, server, "f57447d", "-failover", time.Now())
	user, dsn := old.NewAccount()
	old.Exec("CREATE USER "+user, "GRANT SELECT, INSERT, UPDATE ON leaf_alloc TO "+user)
	if old.Driver == "pgx" {
		old.Exec("REVOKE CREATE ON SCHEMA public FROM PUBLIC")
	}
	s := newCounterSites(t, old.At(old.Addr))[0]
	s.server.DSN = dsn
	c := s.open("described-blocked")
	_, err := c.fill(t.Context(), 1)
	_, statements, found := strings.Cut(fmt.Sprint(err), "have an administrator run: ")
	if !found {
		t.Fatalf("with no table of marks: %v", err)
	}
	old.Exec(strings.Split(strings.TrimSuffix(statements, ";"), "; ")...)
	c.expectBlocked()
	s.open("described-raised").expect(5000, 5000)
	if s.log.count("an administrator can remove them", "DELETE FROM leaf_alloc") != 1 {
		t.Errorf("the log has no statement for the side rows:\n%s", &s.log.text)
	}
	// Another kind's marks wait for a client that may move them.
	newCounterSites(t, old)[2].open("blocked").expectBlocked()
}

func testListingTakesFewQueries(t *testing.T, server *testserver.Server) {
	proxy := testserver.NewProxy(t, server.Addr)
	s, db := openStore(t, server.Driver, server.At(proxy.Addr).DSN)
	keys := 0
	requestsWith := func(more int) int64 {
		for range more {
			keys++
			for _, site := range newCounterSites(t, server) {
				site.open("listed-" + strconv.Itoa(keys)).take(1)
			}
		}
		before := proxy.Requests()
		segments, err := s.SurveySegments(t.Context())
		idtest.Check(t, err)
		serials, err := serial.Inspect(t.Context(), s)
		idtest.Check(t, err)
		autoincs, err := autoinc.InspectAll(t.Context(), []*sql.DB{db})
		idtest.Check(t, err)
		if len(segments) != keys || len(serials) != keys || len(autoincs) != keys || serials[0].Next != 2 {
			t.Errorf("of %d keys it lists %v, %v and %v", keys, segments, serials, autoincs)
		}
		return proxy.Requests() - before
	}
	if few, many := requestsWith(1), requestsWith(10); many > few+10 { // a driver prepares a new statement once
		t.Errorf("1 key of each kind takes %d requests, and 11 take %d", few, many)
	}
}

func testReadLeavesThePoolAlone(t *testing.T, server *testserver.Server) {
	const idle = 4
	server.SetReadOnly(true)
	defer server.SetReadOnly(false)
	s, db := openStore(t, server.Driver, server.DSN)
	db.SetMaxIdleConns(idle)
	var conns []*sql.Conn
	for range idle {
		conn, err := db.Conn(t.Context())
		idtest.Check(t, err)
		conns = append(conns, conn)
	}
	for _, conn := range conns {
		conn.Close()
	}
	if _, err := s.ListSegments(t.Context()); err != nil || db.Stats().Idle != idle {
		t.Errorf("%d of %d connections are left: %v", db.Stats().Idle, idle, err)
	}
}

// descriptionEdited blocks a key, and then overwrites the column in which a mark once stood.
func descriptionEdited(s counterSite) func() func() {
	if s.kind != "segment" {
		return nil
	}
	strict := s.in(store.FailoverBlock)
	strict.open("edited").take(10)
	return func() func() {
		strict.open("edited").take(10)
		return func() {
			strict.open("edited").expectBlocked()
			s.server.Exec("UPDATE leaf_alloc SET description = 'Orders' WHERE biz_tag = 'edited'")
			strict.open("edited").expectBlocked()
		}
	}
}

func TestATableThatTheReplicaNeverSawIsCovered(t *testing.T) {
	t.Parallel()
	testserver.EachPair(t, func(t *testing.T, pair *testserver.Pair) {
		t.Parallel()
		sites := newCounterSites(t, pair.Front)
		sites[0].open("replicated").take(1)
		pair.Lag()
		for _, s := range sites[1:] {
			s.open("first-of-its-table").take(10)
		}
		pair.Failover()
		for _, s := range sites[1:] {
			s.in(store.FailoverBlock).open("first-of-its-table").expectBlocked()
		}
	})
}
