package httpapi

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"net/http"
	"time"
)

// Limits on every connection.
const (
	// readTimeout covers the headers, which are all that a request has.
	readTimeout = 5 * time.Second
	// writeTimeout covers making a request's IDs and sending them.
	writeTimeout = 20 * time.Second
	// idleTimeout is longer than the 60 s of common proxies, so that they close first.
	idleTimeout    = 75 * time.Second
	maxHeaderBytes = 16 << 10

	// drainTimeout leaves time to release the lease within the 30 s that Kubernetes allows by default.
	drainTimeout = 15 * time.Second
)

// Serve answers on tcp until ctx ends, and returns once the requests under way have been answered.
// It speaks TLS if tlsConfig is not nil.
func (s *Server) Serve(ctx context.Context, tcp net.Listener, maxConnections int, tlsConfig *tls.Config) error {
	listener := &cappedListener{
		Listener:  tcp,
		slots:     make(chan struct{}, maxConnections),
		crowded:   &s.crowded,
		stop:      ctx.Done(),
		idleSince: make(map[net.Conn]time.Time),
	}
	web := &http.Server{
		Handler:        s,
		TLSConfig:      tlsConfig,
		ReadTimeout:    readTimeout,
		WriteTimeout:   writeTimeout,
		IdleTimeout:    idleTimeout,
		MaxHeaderBytes: maxHeaderBytes,
		ConnState:      listener.noteState,
		ErrorLog:       slog.NewLogLogger(s.log.Handler(), slog.LevelWarn),
	}
	serving, fail := context.WithCancelCause(ctx)
	go func() {
		if tlsConfig != nil {
			fail(web.ServeTLS(listener, "", ""))
		} else {
			fail(web.Serve(listener))
		}
	}()
	if <-serving.Done(); ctx.Err() == nil {
		return context.Cause(serving)
	}
	s.log.Info("draining requests")
	draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	if err := web.Shutdown(draining); err != nil {
		s.log.Warn("closing connections that did not finish", "waited", drainTimeout)
		return web.Close()
	}
	return nil
}
