package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
	"github.com/firn/firn/internal/coalesce"
	"github.com/firn/firn/internal/sqlcounter"
	"github.com/firn/firn/internal/sqldb"
)

// A Store implements [store.Leases], [store.Segments], [store.Serials], [store.CounterSurveyor] and [store.Resumer].
//
// While it serves a leased generator it keeps one connection of the pool to itself, or a busy application
// would starve the renewals just when it needs IDs most. So the pool must allow two. That is checked, but not
// for a pool that hides its size behind db, as a pgxpool does.
type Store struct {
	pool    *sql.DB
	db      sqldb.DB
	horizon time.Duration
	own     ownConn

	segments, serials *sqlcounter.Counters
}

// An Option changes a default of [Open]. A bad one is a [store.ErrInvalid].
type Option func(*config)

type config struct {
	server  sqldb.Config
	horizon time.Duration
}

// WithFailover sets what happens after the database may have lost writes: [store.FailoverBlock] by default.
func WithFailover(mode store.Failover) Option { return func(c *config) { c.server.Failover = mode } }

// WithLogger sets where failovers are reported: [slog.Default] by default.
func WithLogger(logger *slog.Logger) Option { return func(c *config) { c.server.Logger = logger } }

// New is [Open] with no options.
func New(ctx context.Context, db *sql.DB) (*Store, error) { return Open(ctx, db) }

// Open returns a store on db, which it asks what kind of server it is.
func Open(ctx context.Context, db *sql.DB, opts ...Option) (*Store, error) {
	if db == nil {
		return nil, errors.New("sqlstore: the database is nil")
	}
	c := config{sqldb.Config{Logger: slog.Default()}, defaultHorizon}
	for _, opt := range opts {
		if opt == nil {
			return nil, fmt.Errorf("%w: an option is nil", store.ErrInvalid)
		}
		opt(&c)
	}
	if err := errors.Join(c.server.Check(), checkHorizon(c.horizon)); err != nil {
		return nil, err
	}
	server, err := sqldb.Open(ctx, db, c.server)
	if err != nil {
		return nil, fmt.Errorf("sqlstore: %w", err)
	}
	s := &Store{pool: db, db: server, horizon: c.horizon, own: ownConn{gate: make(chan struct{}, 1)}}
	s.segments, s.serials = s.counters(sqlcounter.Segment), s.counters(sqlcounter.Serial)
	return s, nil
}

func (s *Store) counters(kind sqlcounter.Kind) *sqlcounter.Counters {
	const writeLimit = 15 * time.Second // outlasts a client that has frozen while it holds the row
	return &sqlcounter.Counters{Marks: s.marks(kind), Mode: s.db.Failover, Logger: s.db.Logger.With("kind", kind), Limit: coalesce.Limit{Most: writeLimit}}
}

func (s *Store) marks(kind sqlcounter.Kind) sqlcounter.Table {
	return sqlcounter.Table{DB: s.db, Kind: kind}
}

// Resume implements [store.Resumer]. It covers the keys of package autoinc in this database too.
func (s *Store) Resume(ctx context.Context, how store.Resumption, keys ...string) error {
	if how != store.ResumeNothingLost && how != store.ResumeSkip {
		return fmt.Errorf("%w: resumption %d", store.ErrInvalid, how)
	}
	if err := counters.Check(ctx, keys...); err != nil {
		return err
	}
	if err := sqlcounter.Resume(ctx, s.db, how, keys); err != nil {
		return fmt.Errorf("sqlstore: resuming: %w", err)
	}
	return nil
}

// explain names the counter in a failure. The store's own answers name it already.
func explain(err error, kind sqlcounter.Kind, key string) error {
	answers := []error{nil, store.ErrInvalid, store.ErrNoCounter, store.ErrCounterFull, store.ErrCounterLowered, store.ErrCounterBlocked}
	if slices.ContainsFunc(answers, func(answer error) bool { return errors.Is(err, answer) }) {
		return err
	}
	return fmt.Errorf("sqlstore: %s %q: %w", kind, key, err)
}

// Close gives up the store's own connection, and leaves the database open. Close the generators first.
func (s *Store) Close() error {
	s.own.drop(true)
	return nil
}
