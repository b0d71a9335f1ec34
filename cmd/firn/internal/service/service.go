package service

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/layout"
)

const (
	// issueTimeout bounds the making of one request's IDs.
	issueTimeout = 10 * time.Second
	// leaseWait lets the first request after a pause, such as a suspended machine's, wait for a new lease.
	leaseWait = time.Second
	// headStart is how long Run holds clients back while the lease is taken. If that takes longer, it serves
	// without one: alive, but not ready.
	headStart = 500 * time.Millisecond
)

// ErrStarting is the answer of a service that has no generator yet.
var ErrStarting = errors.New("the server is waiting for its lease")

// A Service issues IDs of every kind to many clients. Until it has a generator it is not ready.
type Service struct {
	layout     layout.Layout
	sources    *sources
	snowflakes atomic.Pointer[Snowflakes]
}

// A Request asks for Count values.
type Request struct {
	Kind Kind
	// Key names a counter that exists. If it is empty, it is [DefaultKey].
	Key   string
	Count int
	Style
}

// New returns a service, which must be closed.
func New(l layout.Layout, counters Counters) *Service {
	return &Service{layout: l, sources: newSources(counters)}
}

// Layout returns the layout of the service's Snowflake IDs.
func (s *Service) Layout() layout.Layout { return s.layout }

// Use gives the service its generator.
func (s *Service) Use(g Generator) { s.snowflakes.Store(&Snowflakes{g, leaseWait}) }

// Close closes the generator, and the counters that requests have opened. Call it once those have drained.
func (s *Service) Close() error {
	defer s.sources.close()
	if g := s.snowflakes.Load(); g != nil {
		return g.Close()
	}
	return nil
}

// Issue appends the values that r asks for to dst, as [Source.Append] does.
func (s *Service) Issue(ctx context.Context, dst []byte, r Request) ([]byte, error) {
	if r.Kind != Snowflake || r.Count > idsPerFill { // a single Fill would never look at the deadline
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, issueTimeout)
		defer cancel()
	}
	switch snowflakes := s.snowflakes.Load(); {
	case r.Kind == Snowflake && snowflakes == nil:
		return dst, ErrStarting
	case r.Kind == Snowflake:
		return snowflakes.Append(ctx, dst, r.Count, r.Style)
	case r.Kind.IsCounter():
		return s.sources.issue(ctx, dst, r)
	}
	return uuidSources[r.Kind].Append(ctx, dst, r.Count, r.Style)
}

// Err returns why no Snowflake ID can be issued now, or nil if the service is ready.
func (s *Service) Err() error {
	if g := s.snowflakes.Load(); g != nil {
		return g.Err()
	}
	return ErrStarting
}

// Stats describes the generator, even before there is one.
func (s *Service) Stats() lease.Stats {
	if g := s.snowflakes.Load(); g != nil {
		return g.Stats()
	}
	return lease.Stats{Stats: engine.Stats{EndsIn: time.Until(s.layout.End())}}
}

// Run opens the generator and serves at the same time, so that a liveness probe is answered during a wait for
// the lease. Either one's failure ends the other.
func (s *Service) Run(ctx context.Context, open func(context.Context) (Generator, error), serve func(context.Context) error) error {
	running, ctx := errgroup.WithContext(ctx)
	opened := make(chan struct{})
	running.Go(func() error {
		generator, err := open(ctx)
		if err == nil {
			s.Use(generator)
			close(opened)
		}
		return err
	})
	select {
	case <-opened:
	case <-time.After(headStart):
	case <-ctx.Done():
	}
	if ctx.Err() == nil {
		running.Go(func() error { return serve(ctx) })
	}
	if err := running.Wait(); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
