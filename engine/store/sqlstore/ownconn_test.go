package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/firn/firn/internal/sqldb"
	"github.com/firn/firn/internal/testkit/idtest"
)

func TestCallerThatLeavesAQueueLateCostsNoConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		conn := new(sql.Conn)
		s := &Store{own: ownConn{gate: make(chan struct{}, 1), conn: conn}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		start := time.Now()
		_, err := onOwnConn(ctx, s, func(ctx context.Context, _ sqldb.DB) (bool, error) {
			time.Sleep(minCall / 2)
			return true, ctx.Err()
		})
		if !errors.Is(err, context.DeadlineExceeded) || time.Since(start) != time.Millisecond {
			t.Errorf("the caller got %v after %v", err, time.Since(start))
		}
		if s.own.gate <- struct{}{}; s.own.conn != conn {
			t.Error("the connection was dropped")
		}
	})
}

// A deafConnector ignores its context, as lib/pq does once it has dialled a server that says nothing.
type deafConnector struct {
	driver.Connector
	giveUp chan struct{}
}

func (c deafConnector) Connect(context.Context) (driver.Conn, error) {
	<-c.giveUp
	return nil, errors.New("connection reset")
}

func TestSilentHandshakeDoesNotKeepTheGateShut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		connector := deafConnector{giveUp: make(chan struct{})}
		defer close(connector.giveUp)
		pool := sql.OpenDB(connector)
		defer pool.Close()
		s := &Store{pool: pool, db: sqldb.New(pool, sqldb.Config{}), own: ownConn{gate: make(chan struct{}, 1)}}
		release := s.Retain()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := s.List(ctx, "default"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("List: %v", err)
		}
		release() // the bubble reports a deadlock if the gate is still shut
	})
}

// A muteConnector makes connections that can only be closed.
type muteConnector struct {
	driver.Connector
	driver.Conn
}

func (c muteConnector) Connect(context.Context) (driver.Conn, error) { return c, nil }
func (muteConnector) Close() error                                   { return nil }

func TestConnectionIsDiscardedOnlyOnceItsCallHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := sql.OpenDB(muteConnector{})
		defer pool.Close()
		conn, err := pool.Conn(t.Context())
		idtest.Check(t, err)
		s := &Store{own: ownConn{gate: make(chan struct{}, 1), conn: conn}}
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err = onOwnConn(ctx, s, func(context.Context, sqldb.DB) (bool, error) {
			time.Sleep(time.Minute)
			return true, nil
		})
		time.Sleep(time.Minute / 2)
		during := pool.Stats().OpenConnections
		time.Sleep(time.Minute)
		if after := pool.Stats().OpenConnections; !errors.Is(err, context.DeadlineExceeded) || during != 1 || after != 0 {
			t.Errorf("%v; %d connections during the call, and %d after it", err, during, after)
		}
	})
}
