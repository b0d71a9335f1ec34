package sqlstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/failover"
	"github.com/firn/firn/internal/sqldb"
)

const (
	// defaultHorizon covers a window of the default TTL, with room for a burst and for clocks that differ.
	defaultHorizon = 90 * time.Second
	minHorizon     = 100 * time.Millisecond
	maxHorizon     = 48 * time.Hour
)

// WithHorizon sets the least time that ordinary nodes stay unclaimed after a failover or a crash: 100 ms to 48 h, and
// 90 s by default. A lease that was lost is sure to be covered if its TTL, its burst and 10 s fit in it: 5 s for
// its client's clock, and 5 s for the server's. Longer TTLs work too, but are covered only if the new primary has a recent
// record of some holder in the namespace with as long a TTL. Every client must have the same horizon.
func WithHorizon(d time.Duration) Option { return func(c *config) { c.horizon = d } }

func checkHorizon(d time.Duration) error {
	if d < minHorizon || d > maxHorizon {
		return fmt.Errorf("%w: horizon %v; use %v to %v", store.ErrInvalid, d, minHorizon, maxHorizon)
	}
	return nil
}

// The row called server describes the server for the whole table, so it also covers a namespace that was lost entirely.
// Release f57447d stored a row called primary in its place. Both are in the empty namespace, which no client can ask for.
const serverName, oldServerName = "server", "primary"

// A serverRecord is stored as JSON, which is also the ID of its [store.Primary].
type serverRecord struct {
	Version int `json:"version"`
	failover.Server
}

func encodeServer(s failover.Server) []byte {
	text, _ := json.Marshal(serverRecord{1, s}) // strings and integers cannot fail
	return text
}

// decodeServer reads the row called server, or else the old one, which is 1:SINCE:HISTORY.
func decodeServer(record, old []byte) (s failover.Server, err error) {
	var r serverRecord
	switch fields := strings.SplitN(string(old), ":", 3); {
	case record != nil:
		if json.Unmarshal(record, &r) == nil && string(encodeServer(r.Server)) == string(record) {
			return r.Server, nil
		}
	case old == nil:
		return s, nil
	case len(fields) == 3 && fields[0] == "1" && fields[2] != "":
		if since, err := strconv.ParseUint(fields[1], 10, 52); err == nil {
			return failover.Server{Signs: failover.Signs{History: fields[2]}, Last: failover.Time(since), Loss: failover.Time(since)}, nil
		}
	}
	return s, fmt.Errorf("%w: a row of firn_leases in the empty namespace is damaged, or from a later release", store.ErrBadRecord)
}

// These stand in for the ID of a primary, and allow no write.
const (
	// unrecorded is a writable server that the table does not describe.
	unrecorded = "unrecorded"
	// noPrimary is a replica or a demoted primary. A holder that has nothing to renew takes the new ID for a
	// failover, and its attempt to write leads it to the primary.
	noPrimary = "read-only"
)

var errUnrecorded = errors.New("the database may have lost writes, and that could not be recorded yet; " +
	"it takes the right to update firn_leases, and a clock within 5s of the server's")

// primaryOf compares the server that gave a listing with the one that the table describes. If they differ it records
// that, and reports that the listing is stale.
func (s *Store) primaryOf(ctx context.Context, db sqldb.DB, l listing, mayWrite bool) (p store.Primary, stale bool, err error) {
	if p.Horizon = s.horizon; db.Failover == store.FailoverTrust {
		return p, false, nil
	}
	stored, err := decodeServer(l.server, l.oldServer)
	if l.server == nil && l.oldServer == nil {
		stored, err = db.Inherit(ctx, sqldb.CountersRecord)
	}
	if err != nil {
		return p, false, err
	}
	now := max(failover.TimeOf(l.Now), failover.TimeOf(time.Now()))
	present := failover.Notice(db.Failover, failover.State{Signs: l.Signs, Now: now, Server: stored}, s.own.lastServer, failover.Memory{})
	shown, isNews := stored, present.Last != stored.Last
	switch p.ID = string(encodeServer(present)); {
	case l.ReadOnly:
		p.ID = noPrimary
	case !isNews && l.server != nil:
		p.ID, s.own.lastServer = string(l.server), stored
	case !mayWrite:
		// This may be a replica that takes writes. A row written there would hide its promotion.
		p.ID, shown = unrecorded, present
	default:
		// An account that may only read still gets its listing.
		if !isNews || clocksAgree(l.Now, l.began) {
			won, err := swap(ctx, db, "", store.Write{Key: serverName, Old: l.server, New: encodeServer(present), Primary: p.ID})
			if stale = err == nil; won && isNews {
				db.Logger.Warn("firn: after a failover, a crash or a restore, new leases wait out those that the database may have lost")
			}
		}
		if isNews {
			p.ID = unrecorded
		}
	}
	if shown.Last != 0 {
		p.Since = time.UnixMilli(int64(shown.Last))
	}
	return p, stale, nil
}

// allowsWrite reports whether id, from a [store.Write], allows a write on a server that shows the given signs.
func allowsWrite(id string, signs failover.Signs) bool {
	s, err := decodeServer([]byte(id), nil)
	return id == "" || err == nil && signs.Since(s.Signs) == failover.Same
}

// clocksAgree reports whether the server's clock, read since start, may date a failover. A server that has just
// booted may have the wrong time, and a wait dated by it would outlive the mistake.
func clocksAgree(server, start time.Time) bool {
	return server.After(start.Add(-store.MaxSkew)) && server.Before(time.Now().Add(store.MaxSkew))
}
