package sqlcounter

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// migrationTimeout is its own, or callers with short deadlines would start a large migration over and over.
const migrationTimeout = 5 * time.Minute

// Prepare implements [Marks]. It creates the table, and moves the kind's old marks into it. The move is one
// transaction, so a failover that loses it only makes it run again.
func (t Table) Prepare(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), migrationTimeout)
	defer cancel()
	moved, err := t.migrate(ctx)
	if err != nil {
		// MySQL may have picked it as the victim of a deadlock with a client that came late to insert the server's row.
		moved, err = t.migrate(ctx)
	}
	if err != nil {
		return t.withGrant(ctx, err)
	}
	if moved {
		t.removeOldMarks(ctx)
	}
	return nil
}

// migrate reports whether it moved any mark.
func (t Table) migrate(ctx context.Context) (moved bool, err error) {
	// The move is made for the clients of every mode, and only the signs show which old marks have a failover pending.
	if t.DB, err = t.WithSigns(ctx); err != nil {
		return false, err
	}
	server, err := t.Inherit(ctx, sqldb.LeasesRecord)
	if err != nil {
		return false, err
	}
	err = t.InsertOnce(ctx, marksTable, "kind", serverKind,
		"INSERT INTO firn_marks (kind, name, mark) VALUES (?, '', ?)", serverKind, encode(serverRecord{Version: recordVersion, Server: server}))
	if err != nil {
		return false, err
	}
	err = t.Transact(ctx, func(tx sqldb.Tx) error {
		found, err := t.lockServer(ctx, tx)
		if err != nil || t.isPrepared(found) {
			return err
		}
		planned, serials, err := t.planMigration(ctx, tx, found, " FOR UPDATE")
		if err != nil {
			return err
		}
		moved = len(planned.marks) > 0
		if err := found.saveServer(ctx, tx, planned.Server, append(found.server.Prepared, t.Kind)); err != nil {
			return err
		}
		var marks [][]string
		for key, text := range planned.marks {
			marks = append(marks, []string{string(t.Kind), key, text})
		}
		if err := tx.Upsert(ctx, marksTable, []string{"kind", "name", "mark"}, marks); err != nil {
			return err
		}
		table, _ := t.Kind.rows()
		return tx.Upsert(ctx, table, []string{"name", "record"}, serials)
	})
	return moved, err
}

// withGrant adds to a failure the statement that mends its usual cause.
func (t Table) withGrant(ctx context.Context, failure error) error {
	_ = t.DB.Read(ctx, func(tx sqldb.Tx) error {
		grant, err := tx.Grant(ctx, marksTable)
		if err == nil && !strings.Contains(failure.Error(), grant) {
			failure = fmt.Errorf("%w; if this account lacks a right, have an administrator run: %s", failure, grant)
		}
		return err
	})
	return fmt.Errorf("firn_marks: %w", failure)
}

// removeOldMarks is tidying, which an account need not have the right to do.
func (t Table) removeOldMarks(ctx context.Context) {
	for _, statement := range oldMarkRemovals[t.Kind] {
		if err := t.Transact(ctx, func(tx sqldb.Tx) error { return tx.Exec(ctx, statement) }); err != nil {
			t.Logger.Warn("firn: the old failover marks are no longer used, and an administrator can remove them", "sql", statement+";", "error", err)
		}
	}
}

// planMigration returns the table's rows once the kind's old marks are in it, and the serials' rows without those.
func (t Table) planMigration(ctx context.Context, tx sqldb.Tx, m Reading, lock string) (_ Reading, records [][]string, err error) {
	var keys map[string]oldKey
	table, _ := t.Kind.rows()
	exists, err := tx.Has(ctx, table)
	if exists {
		keys, records, err = readOldKeys(ctx, tx, t.Kind, lock)
	}
	for _, key := range keys {
		if key.mark != "" && len(m.server.Prepared) == 0 {
			m.Server = failover.Server{} // the old marks know better than the leases which failovers they have met
		}
	}
	server := failover.Notice(t.Failover, m.State, failover.Server{}, failover.Memory{})
	m.marks = make(map[string]string, len(keys))
	now, lastUse, allPending := max(m.Now, server.Last+1), failover.Time(0), len(keys) > 0
	for name, key := range keys {
		mark, pending := key.convert(oldHistory(m.Signs.History), now)
		m.marks[name] = encode(markRecord{recordVersion, mark})
		lastUse, allPending = max(lastUse, mark.Use.Start), allPending && pending
		server.Last = max(server.Last, now, mark.Born, mark.Loss, mark.Use.Start)
	}
	if allPending && len(m.server.Prepared) == 0 {
		// Nobody has written since a failover, so the server may also lack whole keys.
		server = server.After(failover.Loss, m.Now)
		server.Loss = lastUse + 1 // before any other kind's key can have acted on it
	}
	m.Server = server
	return m, records, err
}

// scanPair returns a function for [sqldb.Tx.Query] that passes on two columns of text.
func scanPair(each func(first, second string)) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var first, second string
		err := rows.Scan(&first, &second)
		each(first, second)
		return err
	}
}
