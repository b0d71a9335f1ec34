// Package redisstore is a store on Redis 5 or later, through your own go-redis client: one server, Sentinel or
// Cluster, with or without TLS. docs/stores.md says how to set up the server. It needs one writable primary at a time,
// and scripts that may call INFO and TIME.
//
// # Redis forgets
//
// A flush, an eviction, a restart from an old snapshot and a failover to a lagging replica all lose writes.
// The store does not prevent that, but notices it: the server has another run_id or master_replid, or a key of Firn's is
// gone. A namespace is one hash, so an eviction takes all of it or nothing, and leases survive any maxmemory-policy.
//
// Harmless events show the same signs. They are a new server, a switchover, a first replica, resharding, redis-cli --rdb on a
// server with no replication backlog, and the expiry of that backlog. It expires an hour after the last replica has left,
// unless repl-backlog-ttl is 0.
//
// No window may end more than a horizon past the server's clock. So after a loss holders carry on, and other clients take a
// spare node or wait one horizon, as docs/lost-writes.md describes.
//
// After a loss a serial is blocked until it is resumed or raised, or its period ends. A missing key may be a lost
// one, so call [Store.Resume] once on a new server. Serials refuse a server whose maxmemory-policy is not noeviction.
package redisstore

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/redis/go-redis/v9"
)

// defaultHorizon holds the default TTL of 60 s and a burst of up to 30 s.
const defaultHorizon = 90 * time.Second

// A Store implements [store.Leases], [store.Serials] and [store.Resumer]. It does not close its client.
//
// It keeps no segments: such a counter has no period, so nothing would bound what a loss repeats.
type Store struct {
	client  redis.Scripter
	horizon time.Duration
	durable bool
}

// An Option changes a default of [New].
type Option func(*Store) error

// WithHorizon sets how far ahead a window may end, and so how long ordinary nodes stay unclaimed after Redis has lost
// data: from 100 ms to 48 h, 90 s by default. Every client of a namespace must have the same. Another is refused while
// a lease is open, but that cannot be checked once the leases are lost.
func WithHorizon(horizon time.Duration) Option {
	return func(s *Store) error {
		if horizon < 100*time.Millisecond || horizon > 48*time.Hour {
			return fmt.Errorf("redisstore: horizon %v; use 100ms to 48h", horizon)
		}
		s.horizon = horizon
		return nil
	}
}

// WithDurable declares that the server never loses an acknowledged write, not even in a failover, and is
// never flushed. The store then needs no INFO, horizon or spare nodes, and neither a restart nor a new key blocks a serial.
// If the claim is false, IDs can repeat. A server that shows an allkeys maxmemory-policy is refused.
func WithDurable() Option {
	return func(s *Store) error {
		s.durable = true
		return nil
	}
}

// multiDBClient matches go-redis's MultiDBClient, which is newer than the release that this module requires.
type multiDBClient interface{ ActiveDatabaseID() int }

// New returns a store on client, such as a [*redis.Client] or a [*redis.ClusterClient].
// It does not contact the server. Set the client's ContextTimeoutEnabled, or it ignores deadlines.
//
// A Ring and a MultiDBClient are refused, since each picks among independent servers by itself.
func New(client redis.Scripter, opts ...Option) (*Store, error) {
	const remedy = ", so clients could use two servers at once; give a client of one server, of Sentinel or of a Cluster"
	switch client.(type) {
	case nil:
		return nil, errors.New("redisstore: the client is nil")
	case *redis.Ring:
		return nil, errors.New("redisstore: a Ring moves keys off a shard that looks down" + remedy)
	case multiDBClient:
		return nil, errors.New("redisstore: a MultiDBClient leaves a database that looks down" + remedy)
	}
	s := &Store{client: client, horizon: defaultHorizon}
	for _, opt := range opts {
		if opt == nil {
			return nil, errors.New("redisstore: an option is nil")
		}
		if err := opt(s); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// redisKey escapes name, so that it can neither end its hash tag nor spell another key. The tag puts all
// the keys of one name in one Cluster slot.
func redisKey(kind, name string) string {
	return "firn:" + kind + ":{" + url.QueryEscape(name) + "}"
}
