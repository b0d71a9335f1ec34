package storeurl

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/sqlstore"
)

// maxConnections keeps a busy server from using up the database's.
const maxConnections = 8

// A Database is the pool for a postgres or mysql URL, and the URL's failover mode.
type Database struct {
	*sql.DB
	Failover store.Failover
	// options are what the URL sets in a store.
	options []sqlstore.Option
}

// OpenDatabase opens a postgres or mysql URL, and does not connect yet.
func OpenDatabase(rawURL string) (db Database, err error) {
	u, err := parse(rawURL)
	if err != nil {
		return db, err
	}
	settings := u.Query()
	failover, _, failoverErr := takeSetting(settings, "failover", "block, skip or trust", parseFailover)
	horizon, hasHorizon, horizonErr := takeHorizon(settings)
	if err := cmp.Or(failoverErr, horizonErr); err != nil {
		return db, err
	}
	db.Failover, db.options = failover, []sqlstore.Option{sqlstore.WithFailover(failover)}
	if hasHorizon {
		db.options = append(db.options, sqlstore.WithHorizon(horizon))
	}
	switch u.Scheme {
	case "postgres", "postgresql":
		db.DB, err = openPostgres(*u, settings)
	case "mysql":
		db.DB, err = openMySQL(u, settings)
	default:
		err = badURL("it must start with postgres:// or mysql://")
	}
	if err != nil {
		return db, err
	}
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	return db, nil
}

func parseFailover(name string) (store.Failover, error) {
	for mode := range store.FailoverTrust + 1 {
		if name == mode.String() {
			return mode, nil
		}
	}
	return 0, ErrURL
}

func openPostgres(u url.URL, settings url.Values) (*sql.DB, error) {
	for _, name := range []string{"sslrootcert", "sslcert", "sslkey"} {
		if slices.ContainsFunc(settings[name], isHuge) {
			return nil, badURL(fmt.Sprintf("the file of %s is larger than %d bytes or is a device, so it must be the wrong file", name, maxPEMSize))
		}
	}
	// By default pgx names its prepared statements, which a pooler's next connection to the server does not have.
	if !settings.Has("default_query_exec_mode") {
		settings.Set("default_query_exec_mode", "cache_describe")
	}
	u.RawQuery = settings.Encode()
	config, err := pgx.ParseConfig(u.String())
	if err != nil {
		// The driver's message quotes the URL; its cause names only the setting.
		if cause := errors.Unwrap(err); cause != nil {
			return nil, badURL("the PostgreSQL driver refuses a setting: " + cause.Error())
		}
		return nil, badURL("the PostgreSQL driver refuses one of its settings")
	}
	return stdlib.OpenDB(*config), nil
}

// maxPEMSize holds a whole system's bundle of certificates.
const maxPEMSize = 1 << 20

// isHuge is for a file that pgx would read whole. A device has no size, and may have no end.
func isHuge(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Size() > maxPEMSize || info.Mode()&os.ModeDevice != 0 && path != os.DevNull)
}

func openMySQL(u *url.URL, settings url.Values) (*sql.DB, error) {
	database := strings.TrimPrefix(u.Path, "/")
	if database == "" {
		return nil, badURL("it names no database; use mysql://user:password@host/database")
	}
	// The driver would send an unknown setting to the server as SQL, whose error would quote it.
	for name := range settings {
		if strings.EqualFold(name, "password") {
			return nil, badURL("the password goes before the host; use mysql://user:password@host/database")
		}
	}
	// The driver does not unescape the commas of a list, such as charset's.
	config, err := mysql.ParseDSN("tcp(" + u.Host + ")/?" + strings.ReplaceAll(settings.Encode(), "%2C", ","))
	if err != nil {
		return nil, badURL("the MySQL driver refuses a setting: " + err.Error())
	}
	config.User, config.DBName, config.Logger = u.User.Username(), database, new(mysql.NopLogger)
	config.Passwd, _ = u.User.Password()
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, badURL("the MySQL driver refuses a setting: " + err.Error())
	}
	return sql.OpenDB(connector), nil
}

func openSQL(ctx context.Context, rawURL string) (Store, error) {
	db, err := OpenDatabase(rawURL)
	if err != nil {
		return Store{}, err
	}
	s, err := db.Store(ctx)
	if err != nil {
		db.Close()
		return Store{}, err
	}
	s.closers = append(s.closers, db)
	return s, nil
}

// Store connects to the database as a store. Closing that leaves the database open.
func (db Database) Store(ctx context.Context) (Store, error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	s, err := sqlstore.Open(ctx, db.DB, db.options...)
	if err != nil {
		return Store{}, err
	}
	return Store{Leases: s, Segments: s, Serials: s, Resumer: s, Database: db, closers: []io.Closer{s}}, nil
}
