package sqlcounter

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

// The table has a row for each key, and one of this kind and the empty name for the server.
const serverKind = "server"

var marksTable = sqldb.Table{
	Name:     "firn_marks",
	Postgres: `CREATE TABLE firn_marks (kind text, name text, mark text NOT NULL, PRIMARY KEY (kind, name))`,
	MySQL:    `CREATE TABLE firn_marks (kind varbinary(16), name varbinary(128), mark mediumblob NOT NULL, PRIMARY KEY (kind, name)) ENGINE=InnoDB`,
}

// A Kind is a kind of counter. Its text is stored.
type Kind string

// The kinds.
const (
	Segment Kind = "segment"
	Serial  Kind = "serial"
	AutoInc Kind = "autoinc"
)

// rows returns the kind's own table, and its column of keys.
func (k Kind) rows() (table sqldb.Table, keyColumn string) {
	if k == Segment {
		return sqldb.Table{Name: "leaf_alloc"}, "biz_tag"
	}
	return sqldb.Table{Name: map[Kind]string{Serial: "firn_serials", AutoInc: "firn_autoinc"}[k]}, "name"
}

// recordVersion is the field "version" of every row's JSON.
const recordVersion = 1

type serverRecord struct {
	Version int `json:"version"`
	failover.Server
	// Prepared are the kinds whose older marks have been moved here. Each kind is moved by its own clients, since an
	// account may have rights to one kind's table alone.
	Prepared []Kind `json:"prepared"`
}

type markRecord struct {
	Version int `json:"version"`
	failover.Mark
}

func encode[R serverRecord | markRecord](record R) string {
	text, _ := json.Marshal(record) // strings and integers cannot fail
	return string(text)
}

func unreadable(kind Kind, name string) error {
	return fmt.Errorf("%w: the row of firn_marks with kind %q and name %q is damaged, or from a newer release", store.ErrBadRecord, kind, name)
}

func decodeServer(text string) (r serverRecord, err error) {
	if json.Unmarshal([]byte(text), &r) != nil || r.Version != recordVersion || encode(r) != text {
		return serverRecord{}, unreadable(serverKind, "")
	}
	return r, nil
}

func decodeMark(kind Kind, key, text string) (failover.Mark, error) {
	var r markRecord
	if json.Unmarshal([]byte(text), &r) != nil || r.Version != recordVersion || !r.Valid() {
		return failover.Mark{}, unreadable(kind, key)
	}
	return r.Mark, nil
}

// A Table is firn_marks in a real database, for one kind.
type Table struct {
	sqldb.DB
	Kind Kind
}

// A Reading is what a query found in the table. Its State has no count.
type Reading struct {
	failover.State
	server serverRecord
	marks  map[string]string // as stored, by key
}

func newReading(tx sqldb.Tx) Reading {
	return Reading{State: failover.State{Signs: tx.Status().Signs, Now: failover.TimeOf(tx.Status().Now)}, marks: make(map[string]string)}
}

func (t Table) isPrepared(r Reading) bool { return slices.Contains(r.server.Prepared, t.Kind) }

// read returns the server's record and the marks of keys, or of all if there is no key.
func (t Table) read(ctx context.Context, tx sqldb.Tx, keys ...string) (Reading, error) {
	among, args := sqldb.Among("name", keys)
	return t.query(ctx, tx, " OR kind = ? AND "+among, append([]any{string(t.Kind)}, args...)...)
}

// lockServer asks for the server's row alone. MySQL would also lock the place of any row that is missing, and a
// client that waits here would then deadlock with the one that is inserting marks.
func (t Table) lockServer(ctx context.Context, tx sqldb.Tx) (Reading, error) {
	return t.query(ctx, tx, " FOR UPDATE")
}

// query selects the server's row, in a statement that ends with rest.
func (t Table) query(ctx context.Context, tx sqldb.Tx, rest string, args ...any) (Reading, error) {
	query := "SELECT name, mark, kind, " + t.TableSignSQL(marksTable) + " FROM firn_marks WHERE kind = '" + serverKind + "' AND name = ''"
	r := newReading(tx)
	err := tx.Query(ctx, func(found *sql.Rows) (err error) {
		var name, text, kind, tableSign string
		if err = found.Scan(&name, &text, &kind, &tableSign); err == nil && kind == serverKind {
			r.server, err = decodeServer(text)
			r.Server, r.Signs = r.server.Server, t.WithTableSign(r.Signs, tableSign)
		} else {
			r.marks[name] = text
		}
		return err
	}, query+rest, args...)
	return r, err
}

// Read implements [Marks].
func (t Table) Read(ctx context.Context, tx sqldb.Tx, key string) (Reading, error) {
	r, err := t.read(ctx, tx, key)
	switch {
	case errors.Is(err, store.ErrBadRecord):
	case err != nil:
		// Each driver has its own errors, so Prepare must find out whether the table or a right is missing.
		err = fmt.Errorf("%w: %w", ErrUnprepared, err)
	case !t.isPrepared(r):
		err = ErrUnprepared
	case r.marks[key] != "":
		r.Mark, err = decodeMark(t.Kind, key, r.marks[key])
	}
	return r, err
}

// Save implements [Marks].
func (t Table) Save(ctx context.Context, tx sqldb.Tx, key string, read Reading, next failover.State) error {
	if next.Server != read.Server {
		if err := read.saveServer(ctx, tx, next.Server, read.server.Prepared); err != nil {
			return err
		}
	}
	if next.Mark.Writes == read.Mark.Writes {
		return nil
	}
	return replace(ctx, tx, t.Kind, key, read.marks[key], encode(markRecord{recordVersion, next.Mark}))
}

// saveServer replaces the server's row. An upsert would need a wider lock on MySQL 5.7, and deadlock with the clients
// that wait for the row.
func (r Reading) saveServer(ctx context.Context, tx sqldb.Tx, server failover.Server, prepared []Kind) error {
	return replace(ctx, tx, serverKind, "", encode(r.server), encode(serverRecord{recordVersion, server, prepared}))
}

// replace writes a row whose text is old, or which is missing if that is empty.
func replace(ctx context.Context, tx sqldb.Tx, kind Kind, name, old, text string) error {
	statement, args := "INSERT INTO firn_marks (mark, kind, name) VALUES (?, ?, ?)", []string{text, string(kind), name}
	if old != "" {
		statement, args = "UPDATE firn_marks SET mark = ? WHERE kind = ? AND name = ? AND mark = ?", append(args, old)
	}
	// A lost race changes no row on one server, and is an error on another.
	if err := tx.ChangeOne(ctx, statement, sqldb.Args(args)...); err != nil {
		return fmt.Errorf("%w, or this one may not: %w", ErrOvertaken, err)
	}
	return nil
}

// LacksRows implements [Marks].
func (t Table) LacksRows(ctx context.Context) bool {
	table, _ := t.Kind.rows()
	return t.Lacks(ctx, table)
}
