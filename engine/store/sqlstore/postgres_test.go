package sqlstore_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	_ "github.com/lib/pq"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/sqldb"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

func TestPostgresGuards(t *testing.T) {
	testserver.SkipIfShort(t)
	t.Parallel()
	server := testserver.Postgres(t)
	t.Run("synchronous_commit", func(t *testing.T) { testSynchronousCommit(t, server) })
	t.Run("cancelled commit", func(t *testing.T) { testCancelledCommit(t, server) })
	t.Run("pooler", func(t *testing.T) { testPooler(t, server) })
	t.Run("encoding", func(t *testing.T) { testDatabaseEncoding(t, server) })
	t.Run("passing fault", func(t *testing.T) { testPassingFaultHidesNothing(t, server) })
	t.Run("hidden history", func(t *testing.T) { testHiddenHistory(t, server) })
}

func testSynchronousCommit(t *testing.T, server *testserver.Server) {
	server.Exec("CREATE TABLE levels (level text)", `CREATE FUNCTION note_level() RETURNS trigger LANGUAGE plpgsql AS
		$$ BEGIN INSERT INTO levels VALUES (current_setting('synchronous_commit')); RETURN NULL; END $$`)
	eachWriter(t, server, func(c *client) {
		server.Exec("CREATE TRIGGER note AFTER INSERT OR UPDATE ON " + c.table + " EXECUTE FUNCTION note_level()")
		defer server.Exec("DROP TRIGGER note ON " + c.table)
		for theirs, want := range map[string]string{"off": "on", "local": "on", "remote_write": "on", "remote_apply": "remote_apply"} {
			server.Exec("DELETE FROM levels")
			pool := newClient(c.T, c.writer, server.Driver, server.DSN+"&synchronous_commit="+theirs).pool
			if got := server.Value("SELECT string_agg(DISTINCT level, ' ') FROM levels"); got != want {
				c.Errorf("under synchronous_commit=%s, wrote with %s", theirs, got)
			}
			var after string
			if err := pool.QueryRow("SHOW synchronous_commit").Scan(&after); after != theirs {
				c.Errorf("synchronous_commit=%s was left at %s, %v", theirs, after, err)
			}
		}
	})
}

// No standby ever confirms these commits.
func testCancelledCommit(t *testing.T, server *testserver.Server) {
	var clients []*client
	for _, w := range writers {
		clients = append(clients, newClient(t, w, "postgres", server.DSN))
	}
	// The writers may give up before the driver answers. This one waits for it.
	bare := sqldb.New(clients[0].pool, sqldb.Config{Failover: store.FailoverTrust})
	awaitStandby := func(name string) {
		server.Exec("ALTER SYSTEM SET synchronous_standby_names = '"+name+"'", "SELECT pg_reload_conf()")
		server.Await("SHOW synchronous_standby_names", name)
	}
	awaitStandby("absent")
	for _, c := range clients {
		c.timesOut(500 * time.Millisecond)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() {
		result <- bare.Transact(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, "CREATE TABLE unconfirmed (n int)") })
	}()
	server.Await(`SELECT count(*) FROM pg_stat_activity JOIN pg_locks USING (pid)
		WHERE wait_event = 'SyncRep' AND locktype = 'relation' AND mode = 'AccessExclusiveLock'`, "1")
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("a commit that no standby has gave %v", err)
	}
	awaitStandby("")
	for _, c := range clients {
		c.works()
	}
}

func testPooler(t *testing.T, server *testserver.Server) {
	pooler := testserver.PgBouncer(t, server)
	for driver, dsn := range map[string]string{"pgx": pooler.DSN + "&default_query_exec_mode=cache_describe", "postgres": pooler.DSN + "&binary_parameters=yes"} {
		t.Run(driver, func(t *testing.T) {
			allWritersAtOnce(t, func(t *testing.T, w writer) {
				c := newClient(t, w, driver, dsn)
				for range 10 {
					c.works()
				}
			})
		})
	}
}

func testDatabaseEncoding(t *testing.T, server *testserver.Server) {
	server.Exec("CREATE DATABASE western ENCODING 'LATIN1' TEMPLATE template0")
	s, db := openStore(t, server.Driver, strings.Replace(server.DSN, "/postgres?", "/western?client_encoding=UTF8&", 1))
	for _, w := range writers[1:] {
		for range 2 { // before the table exists, and after
			if _, err := w.open(t.Context(), s, db, "订单"); !errors.Is(err, store.ErrName) || !strings.Contains(err.Error(), "LATIN1") {
				t.Errorf("%s: %v", w.kind, err)
			}
		}
	}
}

func testPassingFaultHidesNothing(t *testing.T, server *testserver.Server) {
	server.Exec("CREATE SCHEMA flaky", "CREATE SEQUENCE flaky.calls", `CREATE FUNCTION flaky.pg_walfile_name(pg_lsn) RETURNS text
		LANGUAGE sql AS $$ SELECT pg_catalog.pg_walfile_name($1) || 1 / (nextval('flaky.calls') - 1) $$`)
	errs := openEveryWriter(t, server.Driver, server.DSN+"&search_path=public,flaky,pg_catalog", store.FailoverBlock)
	if calls := server.Value("SELECT last_value > 1 FROM flaky.calls"); errors.Join(errs...) != nil || calls != "true" {
		t.Errorf("after one failure to read the history: %v", errs)
	}
}

func testHiddenHistory(t *testing.T, server *testserver.Server) {
	user, dsn := server.NewAccount()
	server.Exec("CREATE USER "+user, "CREATE DATABASE hidden OWNER "+user)
	inHidden := strings.NewReplacer("/postgres?", "/hidden?")
	running := newClient(t, writers[1], server.Driver, inHidden.Replace(dsn))
	_, admin := openStore(t, server.Driver, inHidden.Replace(server.DSN))
	if _, err := admin.Exec("REVOKE EXECUTE ON FUNCTION pg_control_system() FROM PUBLIC"); err != nil {
		t.Fatal(err)
	}
	running.works()
	idtest.Check(t, errors.Join(openEveryWriter(t, server.Driver, inHidden.Replace(dsn), store.FailoverBlock)...))
	// An account that still sees the system identifier takes the timeline alone for no other server.
	idtest.Check(t, errors.Join(openEveryWriter(t, server.Driver, inHidden.Replace(server.DSN), store.FailoverBlock)...))

	if _, err := admin.Exec("REVOKE EXECUTE ON FUNCTION pg_walfile_name(pg_lsn) FROM PUBLIC"); err != nil {
		t.Fatal(err)
	}
	if _, err := running.within(time.Minute); !errors.Is(err, sqldb.ErrUnsafe) {
		t.Errorf("a running client: %v", err)
	}
	expectRefusals(t, server.Driver, inHidden.Replace(dsn), "pg_walfile_name")

	// A client that trusts such a server also makes the table of marks there.
	if _, err := admin.Exec("DROP TABLE firn_marks"); err != nil {
		t.Fatal(err)
	}
	idtest.Check(t, errors.Join(openEveryWriter(t, server.Driver, inHidden.Replace(dsn), store.FailoverTrust)...))
}
