package service

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

const (
	// maxSources bounds the counters kept open. Only keys that exist in the store stay open.
	maxSources = 4096
	// maxCallers is how many requests may be at one counter, where they share calls to the store. Further ones wait
	// in order. Woken all at once, they would fill the run queue, where renewals and other keys would wait behind them.
	maxCallers = 128
	// maxOpenings bounds the keys of one kind that are being looked up in the store, since clients can invent any number.
	maxOpenings = 8
)

type sourceName struct {
	kind Kind
	key  string
}

// sources keeps counters open between requests, so that a segment's range serves many, and keeps a crowd at one
// counter from the others.
type sources struct {
	counters Counters
	openings map[Kind]*semaphore.Weighted

	mu      sync.Mutex
	entries map[sourceName]*entry
}

// An entry is a counter that is open, or that requests are trying to open.
type entry struct {
	users   int // guarded by sources.mu
	callers *semaphore.Weighted
	opener  *semaphore.Weighted // of one; it guards source while there are users
	source  Source
}

func newSources(counters Counters) *sources {
	s := &sources{counters: counters, openings: make(map[Kind]*semaphore.Weighted), entries: make(map[sourceName]*entry)}
	for _, kind := range CounterKinds {
		s.openings[kind] = semaphore.NewWeighted(maxOpenings)
	}
	return s
}

// issue is [Source.Append] on the counter that r names.
func (s *sources) issue(ctx context.Context, dst []byte, r Request) ([]byte, error) {
	name := sourceName{r.Kind, cmp.Or(r.Key, DefaultKey)}
	e := s.hold(name)
	defer s.release(name, e)
	if err := e.callers.Acquire(ctx, 1); err != nil {
		return dst, err
	}
	defer e.callers.Release(1)
	source, err := s.open(ctx, name, e)
	if err != nil {
		return dst, err
	}
	return source.Append(ctx, dst, r.Count, r.Style)
}

func (s *sources) open(ctx context.Context, name sourceName, e *entry) (Source, error) {
	if err := e.opener.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer e.opener.Release(1)
	if e.source != nil {
		return e.source, nil
	}
	if err := s.openings[name.kind].Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.openings[name.kind].Release(1)
	source, err := s.counters.Open(ctx, name.kind, name.key)
	if err == nil {
		e.source = source
	}
	return source, err
}

func (s *sources) hold(name sourceName) *entry {
	s.mu.Lock()
	defer s.mu.Unlock()
	e := s.entries[name]
	if e == nil {
		e = &entry{callers: semaphore.NewWeighted(maxCallers), opener: semaphore.NewWeighted(1)}
		s.entries[name] = e
	}
	e.users++
	return e
}

// release forgets a key that did not open. Past maxSources it closes a counter, but never one that is in use.
func (s *sources) release(name sourceName, e *entry) {
	s.mu.Lock()
	var evicted Source
	switch e.users--; {
	case e.users > 0:
	case e.source == nil:
		delete(s.entries, name)
	case len(s.entries) > maxSources:
		for name, unused := range s.entries {
			if unused.users == 0 {
				evicted = unused.source
				delete(s.entries, name)
				break
			}
		}
	}
	s.mu.Unlock()
	if evicted != nil {
		evicted.Close() // outside the lock, since it may wait for the store
	}
}

func (s *sources) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for name, e := range s.entries {
		if e.users == 0 {
			e.source.Close()
			delete(s.entries, name)
		}
	}
}
