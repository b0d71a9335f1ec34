package httpapi

import (
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// stallTime is how long a client may keep the server waiting while others need what it holds.
const stallTime = time.Second

// A cappedListener keeps the open connections to a fixed number, so that the store can always have a descriptor.
// A new one takes the place of the connection that has been idle longest, or of the next to be answered.
type cappedListener struct {
	net.Listener
	slots   chan struct{}
	crowded *atomic.Bool    // true while a new connection waits for a slot
	stop    <-chan struct{} // ends that wait

	mu sync.Mutex
	// idleSince holds the connections that wait for a whole request.
	idleSince map[net.Conn]time.Time
}

func (l *cappedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	defer l.crowded.Store(false)
	for {
		if len(l.slots) == cap(l.slots) && !l.closeIdlest() {
			l.crowded.Store(true)
		}
		select {
		case l.slots <- struct{}{}:
			return conn, nil
		case <-l.stop:
			conn.Close()
			return nil, net.ErrClosed
		case <-time.After(stallTime / 10):
		}
	}
}

// closeIdlest closes none unless one has been idle for stallTime. A newer one's request may be on its way.
func (l *cappedListener) closeIdlest() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	var idlest net.Conn
	earliest := time.Now().Add(-stallTime)
	for conn, since := range l.idleSince {
		if since.Before(earliest) {
			idlest, earliest = conn, since
		}
	}
	return idlest != nil && idlest.Close() == nil
}

// noteState must be the server's [http.Server.ConnState].
func (l *cappedListener) noteState(conn net.Conn, state http.ConnState) {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn() // whose Close does not wait for the client
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.idleSince, conn)
	switch state {
	case http.StateNew, http.StateIdle:
		l.idleSince[conn] = time.Now()
	case http.StateClosed:
		<-l.slots
	}
}
