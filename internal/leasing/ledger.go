package leasing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// maxRaces is how many swaps one step may lose before it starts over from a fresh listing. Relisting after
// each would make a mass start quadratic.
const maxRaces = 16

// A Ledger reads and writes the records of one namespace. It is not safe for concurrent use.
type Ledger struct {
	Store     store.Leases
	Namespace string
	// Layout must be the namespace's, and becomes so if it has none. The zero Layout accepts any.
	Layout layout.Layout
	Line   *timeline.Timeline
	Rand   *rand.Rand
}

// A View is a snapshot with its records decoded.
type View struct {
	Meta  Meta
	Nodes map[int64]NodeRecord
	// Now is the store's clock, or the client's if the store has none.
	Now timeline.Micros

	snapshot store.Snapshot
	// unreadable are the nodes whose records are damaged, and damage is the error of one of them.
	unreadable []int64
	damage     error
	// failoverFence is worked out once, since it depends on every record.
	failoverFence timeline.Millis
	wall          timeline.Micros // the client's clock, just after the snapshot
	latency       timeline.Micros // how long the snapshot took
}

// read lists the records under keys, or all if there is no key.
func (l *Ledger) read(ctx context.Context, keys ...string) (*View, error) {
	return l.view(func() (store.Snapshot, error) { return l.Store.List(ctx, l.Namespace, keys...) })
}

func (l *Ledger) view(list func() (store.Snapshot, error)) (*View, error) {
	before := l.Line.Read()
	snapshot, err := list()
	if err != nil {
		return nil, err
	}
	after := l.Line.Read()
	v := &View{snapshot: snapshot, Now: after.Wall, wall: after.Wall, latency: after.Mono - before.Mono}
	if !snapshot.Now.IsZero() {
		v.Now = timeline.MicrosAt(snapshot.Now)
	}
	return v, l.named(v.decode())
}

func (v *View) decode() (err error) {
	v.Nodes = make(map[int64]NodeRecord, len(v.snapshot.Records))
	for key, stored := range v.snapshot.Records {
		if node, ok := nodeOfKey(key); ok {
			if record, err := Decode[NodeRecord](key, stored); err != nil {
				v.unreadable, v.damage = append(v.unreadable, node), err
			} else {
				v.Nodes[node] = record
			}
		}
	}
	v.failoverFence = v.fenceAfterFailover()
	if stored, found := v.snapshot.Records[metaKey]; found {
		v.Meta, err = Decode[Meta](metaKey, stored)
	} else if len(v.snapshot.Records) > 0 {
		err = fmt.Errorf("%w: %q is missing, though other records are there", store.ErrBadRecord, metaKey)
	}
	return err
}

// checkSkew returns an error unless the two clocks agree well enough to trust either.
func (v *View) checkSkew() error {
	skew, allowed := v.wall-v.Now, timeline.MicrosOf(store.MaxSkew)
	switch by := skew.Duration().Abs().Round(time.Millisecond); {
	case skew > allowed+v.latency:
		return fmt.Errorf("%w: this host's is %v ahead, and %v is allowed", ErrClockSkew, by, store.MaxSkew)
	case skew < -allowed:
		return fmt.Errorf("%w: the store's is %v ahead, and %v is allowed", ErrClockSkew, by, store.MaxSkew)
	}
	return nil
}

// latest returns the later of the two clocks, within the allowed skew. It is the cautious one after a
// failover to a server whose clock is behind.
func (v *View) latest() timeline.Micros {
	return v.Now + min(max(v.wall-v.Now, 0), timeline.MicrosOf(store.MaxSkew))
}

// Fence returns the time before which the store may have forgotten a window; 0 if it
// has forgotten none.
func (v *View) Fence() timeline.Micros { return v.fenceUnder(&v.Meta).Micros() }

func (v *View) fenceUnder(meta *Meta) timeline.Millis {
	return max(meta.fence(timeline.MillisOf(v.snapshot.Horizon)), v.failoverFence)
}

// fence takes the longer horizon, so a client with too short a setting does not shorten others' wait.
func (m *Meta) fence(horizon timeline.Millis) timeline.Millis {
	if m.LostAt == 0 {
		return m.Fence
	}
	return max(m.Fence, m.LostAt+max(m.Horizon, horizon)+1)
}

// noticeHistory starts the wait of rule 5 if v shows a history that m has not seen.
func (m *Meta) noticeHistory(v *View) {
	if m.History != v.snapshot.History {
		m.Fence = m.fence(0)
		m.History, m.LostAt = v.snapshot.History, v.latest().Millis()+1
	}
}

// amend reads keys, brings the Meta up to date, lets change alter that, and stores it if need be.
func (l *Ledger) amend(ctx context.Context, keys []string, change func(*View, *Meta) error) (*View, error) {
	for range maxRaces {
		v, err := l.read(ctx, keys...)
		if err != nil {
			return nil, err
		}
		meta := v.Meta
		if meta.Version == "" {
			meta.Version, meta.Start = l.random(), l.Rand.Int64()
		}
		// A server that has just booted may have the wrong time, and a fence dated by it would outlive the mistake.
		if err := v.checkSkew(); err != nil && meta.History != v.snapshot.History {
			return nil, err
		}
		meta.noticeHistory(v)
		if meta.Layout == "" && l.Layout.IsValid() {
			meta.Layout = l.Layout.String()
		}
		changeErr := change(v, &meta)
		if err := cmp.Or(l.checkLayout(&meta), changeErr); err != nil {
			return nil, l.named(err)
		}
		if reflect.DeepEqual(meta, v.Meta) {
			return v, nil
		}
		meta.Version = l.random()
		if err := l.swap(ctx, v, writeOf(metaKey, meta)); !isContended(err) {
			v.Meta = meta
			return v, err
		}
	}
	return nil, ErrContended
}

func (l *Ledger) checkLayout(meta *Meta) error {
	if !l.Layout.IsValid() {
		return nil
	}
	if recorded, err := meta.ParseLayout(); err != nil || !recorded.Same(l.Layout) {
		return errors.Join(fmt.Errorf("%w: it has layout %s, and this client %s", ErrMismatch, describe(recorded), describe(l.Layout)), err)
	}
	return nil
}

// describe adds the epoch, which a spec leaves out when it is the default.
func describe(l layout.Layout) string {
	return fmt.Sprintf("%v (epoch %s)", l, l.Epoch().Format("2006-01-02T15:04:05.000Z"))
}

// swap replaces what v shows under the key of w. It returns ErrContended if another write came first.
func (l *Ledger) swap(ctx context.Context, v *View, w store.Write) error {
	w.Old, w.History, w.Primary = v.snapshot.Records[w.Key], v.snapshot.History, v.snapshot.Primary.ID
	if swapped, err := l.Store.Swap(ctx, l.Namespace, w); swapped || err != nil {
		return err
	}
	return ErrContended
}

// writeOf returns the write that stores r under key.
func writeOf[R record](key string, r R) store.Write {
	return store.Write{Key: key, New: Encode(key, r)}
}

func (l *Ledger) random() string { return strconv.FormatUint(l.Rand.Uint64(), 16) }

func (l *Ledger) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("namespace %q: %w", l.Namespace, err)
}
