package sqldb

import (
	"fmt"
	"strconv"
	"strings"
)

// A Dialect is all that differs between PostgreSQL and MySQL in Firn's statements, apart from each table's DDL.
type Dialect struct {
	// UnlessThere ends an INSERT so that a row with the same primary key makes it do nothing. MySQL fails instead.
	UnlessThere string

	// numbered says that arguments are $1, $2 and so on.
	numbered bool
	// These are expressions: the clock in Unix microseconds, whether this is a replica or a demoted primary, and the
	// account as GRANT spells it.
	clock, readOnly, account string
	// signs has the ways to read each sign, the best first. None gives NULL or a space. tableSign takes a table's name.
	signs     [5][]string
	tableSign string
	// These are queries on a table's name: whether it exists, and whether this account may read it.
	hasTable, mayRead string
	// onConflict ends an INSERT so that a row with the same primary key has its last column replaced.
	onConflict string
	// ownConnSetup prepares a connection for queries outside a transaction.
	ownConnSetup string
}

// The signs of a server's past. Clients store and compare their values, so each one's form is for good.
const (
	history = iota
	crash
	recovery
	started
	unflushed
)

const (
	// The first eight digits of a WAL file's name are the timeline, which each promotion advances.
	// pg_control_checkpoint would show the old one until the next checkpoint. A standby names no WAL file.
	postgresTimeline = `'/' || CASE WHEN pg_is_in_recovery() THEN '' ELSE left(pg_walfile_name(pg_current_wal_lsn()), 8) END`
	// MariaDB's server_uid is a hash of its MAC address and port.
	mariadbHistory = `CONCAT(@@server_uid, '/', @@server_id)`
)

// Postgres and MySQL, which includes MariaDB, are the dialects.
var (
	Postgres = &Dialect{
		UnlessThere: ` ON CONFLICT DO NOTHING`,
		numbered:    true,
		clock:       `(extract(epoch FROM clock_timestamp()) * 1000000)::bigint`,
		readOnly:    `(current_setting('transaction_read_only') = 'on')`,
		account:     `quote_ident(current_user)`,
		signs: [...][]string{
			history: {`(SELECT system_identifier FROM pg_control_system())::text || ` + postgresTimeline, postgresTimeline},
			// Statistics are reset at a crash, in a base backup and on a standby. Before version 15 they are slow to read.
			crash: {`CASE WHEN current_setting('server_version_num')::int >= 150000
				THEN coalesce(extract(epoch FROM (pg_stat_get_archiver()).stats_reset)::text, '') ELSE '' END`},
			recovery:  {`coalesce(pg_last_wal_replay_lsn()::text, '')`},
			started:   {`extract(epoch FROM pg_postmaster_start_time())::text`},
			unflushed: nil, // a power failure is a crash, and shows
		},
		tableSign:  `coalesce(to_regclass('%s')::oid::text, '')`,
		hasTable:   `SELECT to_regclass(?::text) IS NOT NULL`,
		mayRead:    `SELECT coalesce(has_any_column_privilege(to_regclass(?::text), 'SELECT'), false)`,
		onConflict: ` ON CONFLICT (%[1]s) DO UPDATE SET %[2]s = excluded.%[2]s`,
	}
	MySQL = &Dialect{
		clock: `TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6))`,
		// It compares text, since read_only is a number on some servers and a word on others.
		readOnly: `(CONCAT(@@read_only) NOT IN ('0', 'OFF') OR @@innodb_read_only)`,
		account:  `CONCAT(QUOTE(SUBSTRING_INDEX(CURRENT_USER(), '@', 1)), '@', QUOTE(SUBSTRING_INDEX(CURRENT_USER(), '@', -1)))`,
		signs: [...][]string{
			// A copied data directory keeps server_uuid, but a replica needs a server_id of its own.
			history: {`CONCAT(@@server_uuid, '/', @@server_id)`, mariadbHistory, `CONCAT('/', @@server_id)`},
			started: {`UUID_SHORT() >> 24`}, // which leaves the server's ID and the second of its start
			unflushed: {`CASE WHEN @@log_bin AND @@sync_binlog <> 1 THEN 'sync_binlog'
				WHEN @@innodb_flush_log_at_trx_commit NOT IN (1, 3) THEN 'innodb_flush_log_at_trx_commit' ELSE '' END`},
		},
		tableSign: `coalesce((SELECT CONCAT(UNIX_TIMESTAMP(create_time)) FROM information_schema.tables
			WHERE table_schema = DATABASE() AND table_name = '%s'), '')`,
		hasTable:   `SELECT count(*) > 0 FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?`,
		mayRead:    `SELECT count(*) > 0 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = ? AND privileges LIKE '%select%'`,
		onConflict: ` ON DUPLICATE KEY UPDATE %[2]s = VALUES(%[2]s)`,
		// Without autocommit, each query would show the snapshot of the one before.
		ownConnSetup: `SET autocommit = 1`,
	}
)

func dialectOf(version string) (*Dialect, error) {
	switch {
	case strings.HasPrefix(version, "PostgreSQL"):
		return Postgres, nil
	case version != "" && '0' <= version[0] && version[0] <= '9':
		return MySQL, nil
	}
	return nil, fmt.Errorf("server %q is not PostgreSQL, MySQL or MariaDB", version)
}

// spell turns each ? of a statement into the dialect's placeholder for an argument.
func (d *Dialect) spell(statement string) string {
	if !d.numbered {
		return statement
	}
	pieces := strings.Split(statement, "?")
	for n := 1; n < len(pieces); n++ {
		pieces[n] = "$" + strconv.Itoa(n) + pieces[n]
	}
	return strings.Join(pieces, "")
}

// placeholders returns a list of n arguments, in brackets.
func placeholders(n int) string { return "(?" + strings.Repeat(", ?", n-1) + ")" }

// Among returns a condition, and its arguments, that the rows with the given keys meet. With no key, or more than a
// statement should list, every row does.
func Among(keyColumn string, keys []string) (condition string, args []any) {
	const mostListed = 2000
	if len(keys) == 0 || len(keys) > mostListed {
		return "1 = 1", nil
	}
	return keyColumn + " IN " + placeholders(len(keys)), Args(keys)
}
