package audit

import (
	"slices"
	"time"

	"github.com/firn/firn/layout"
)

// A key is an ID with its node moved to the front. Sorted keys bring together not only the copies of an ID,
// but all the repeats of one node in one period. The key of a small ID has smallBit, so it sorts last.
type key uint64

const smallBit key = 1 << 63

func (k key) isSmall() bool { return k >= smallBit }

// A keyer converts between the IDs of a layout and keys.
type keyer struct {
	layout.Layout
	// below, nodeBits and above count the bits of an ID's node, and those on each side of it.
	below, nodeBits, above, sequenceBits int
	epochMillis, tickMillis              int64
}

func newKeyer(l layout.Layout) keyer {
	below := l.SequenceBits()
	if l.Order() == layout.TimeSequenceNode {
		below = 0
	}
	return keyer{l, below, l.NodeBits(), 63 - l.NodeBits() - below, l.SequenceBits(), l.Epoch().UnixMilli(), l.Tick().Milliseconds()}
}

// rotate moves the first count bits of those above k.below behind the others.
func (k *keyer) rotate(bits uint64, count int) uint64 {
	high, rest := bits>>k.below, 63-k.below-count
	return (high&(1<<rest-1)<<count|high>>rest)<<k.below | bits&(1<<k.below-1)
}

func (k *keyer) key(id layout.ID) key { return key(k.rotate(uint64(id), k.above)) }

func (k *keyer) id(of key) layout.ID { return layout.ID(k.rotate(uint64(of&^smallBit), k.nodeBits)) }

func (k *keyer) node(of key) int64 { return int64(of&^smallBit) >> (63 - k.nodeBits) }

func (k *keyer) sequence(of key) int64 { return int64(of) & (1<<k.sequenceBits - 1) }

func (k *keyer) unixMilli(of key) int64 {
	tick := int64(of) & (1<<(63-k.nodeBits) - 1) >> k.sequenceBits
	return k.epochMillis + tick*k.tickMillis
}

func (k *keyer) time(of key) time.Time { return time.UnixMilli(k.unixMilli(of)).UTC() }

// LeastDated returns the least ID of l that is large enough to hold a time. One below it is a number from a
// counter, as a table has from before it took up Snowflake IDs: it would date from the first minutes of the
// layout, in which hardly anyone issues IDs.
func LeastDated(l layout.Layout) layout.ID {
	const beyondCounters = 1e12
	anHourIn := l.Epoch().Add(time.Hour)
	if l.End().Before(anHourIn) {
		return 0
	}
	least, _, _ := l.Range(anHourIn, anHourIn)
	return min(least, beyondCounters)
}

// bucketBits are smallBit and the usual ten of a node.
const bucketBits = 11

// A Set collects IDs for an audit.
type Set struct {
	keyer
	leastDated, largest layout.ID
	// buckets hold the keys by their first bits. A dump in the order of its IDs then fills each in order, however
	// many nodes it has. A bucket is a list of chunks, so that growing never copies the keys.
	buckets [1 << bucketBits][][]key
	count   int64
}

// NewSet returns an empty set for IDs of l, which must be valid.
func NewSet(l layout.Layout) *Set {
	_, largest, _ := l.Range(l.End(), l.End())
	return &Set{keyer: newKeyer(l), leastDated: LeastDated(l), largest: largest}
}

// Add adds id, or returns a [layout.ErrRange] if the layout has no such ID.
func (s *Set) Add(id layout.ID) error {
	if id < 0 || id > s.largest {
		_, err := s.Decompose(id)
		return err
	}
	k := s.key(id)
	if id < s.leastDated {
		k |= smallBit
	}
	const chunkLength = 1 << 10
	bucket := &s.buckets[k>>(64-bucketBits)]
	if len(*bucket) == 0 || len((*bucket)[len(*bucket)-1]) == chunkLength {
		*bucket = append(*bucket, make([]key, 0, chunkLength))
	}
	chunk := &(*bucket)[len(*bucket)-1]
	*chunk = append(*chunk, k)
	s.count++
	return nil
}

// Len returns how many IDs were added.
func (s *Set) Len() int64 { return s.count }

func (s *Set) sorted() []key {
	keys := make([]key, 0, s.count)
	for _, bucket := range s.buckets {
		start := len(keys)
		for _, chunk := range bucket {
			keys = append(keys, chunk...)
		}
		slices.Sort(keys[start:])
	}
	return keys
}
