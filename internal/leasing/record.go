package leasing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/timeline"
	"github.com/firn/firn/layout"
)

// A record is FORMAT:CHECKSUM:JSON. The CRC-32 covers the key too, so a record moved to another key is
// damaged. Times are Unix milliseconds.
//
// A client rewrites the fields that it knows, and stops at a newer format. So a later addition that running
// clients should survive belongs under a new key, which they ignore.
const (
	formatVersion = 1
	metaKey       = "meta"
	nodePrefix    = "node/"
	reservedKey   = "reserved"

	// maxRecordLength holds the most reserved ranges that a namespace may have.
	maxRecordLength = 1 << 18
	// maxMillis keeps a stored time from overflowing as microseconds.
	maxMillis = 1 << 52
)

// A Holder names one generator.
type Holder struct {
	Token string `json:"token"` // random; the rest is for people
	Host  string `json:"host"`
	PID   int    `json:"pid"`
}

func (h Holder) name() string { return h.Host + ":" + strconv.Itoa(h.PID) }

// A Tenure is one holder's window on a node.
type Tenure struct {
	Holder
	Floor   timeline.Millis `json:"floor"`
	Ceiling timeline.Millis `json:"ceiling"`
}

// A NodeRecord is the latest tenure of a node.
type NodeRecord struct {
	// Version is random, so no write can be mistaken for an earlier one.
	Version string `json:"version"`
	Tenure
	Released bool    `json:"released,omitempty"`
	Previous *Tenure `json:"previous,omitempty"`
	// Reach is the furthest that this holder puts a ceiling past the store's clock. It is kept only on a spare
	// node, and in a store that reports its primary.
	Reach timeline.Millis `json:"reach,omitempty"`
}

// IsLive reports whether the holder may still be issuing, by the clock of v.
func (r NodeRecord) IsLive(v *View) bool { return !r.Released && r.Ceiling.Micros() > v.Now }

// Meta is what a namespace records about itself.
type Meta struct {
	Version string `json:"version"`
	// Layout is a spec, or empty until a client brings one.
	Layout string `json:"layout,omitempty"`
	// Start, modulo the number of nodes, is where clients first look for a free one. It is random, so
	// stores that should have been one seldom hand out the same node.
	Start       int64  `json:"start"`
	Reserved    Ranges `json:"reserved,omitempty"`
	Initialized bool   `json:"initialized,omitempty"`

	// History is the one that this record was last checked against, and LostAt when it was first seen.
	History string          `json:"history,omitempty"`
	LostAt  timeline.Millis `json:"lost_at,omitempty"`
	// Horizon is that of the last client to join, and Fence the end of the waits under earlier ones.
	Horizon timeline.Millis `json:"horizon,omitempty"`
	Fence   timeline.Millis `json:"fence,omitempty"`
}

// Reservations are the nodes that have ever been reserved, whether or not they still are.
type Reservations struct {
	Version string `json:"version"`
	Nodes   Ranges `json:"nodes"`
}

type record interface {
	NodeRecord | Meta | Reservations
	check() error
}

func (r NodeRecord) check() error {
	if r.Token == "" || r.Floor > r.Ceiling || !inMillisRange(r.Floor, r.Ceiling, r.Reach) {
		return errors.New("its holder or window makes no sense")
	}
	return nil
}

func (m Meta) check() error {
	if m.Start < 0 || !m.Reserved.valid() || !inMillisRange(m.LostAt, m.Horizon, m.Fence) {
		return errors.New("its settings make no sense")
	}
	_, err := m.ParseLayout()
	return err
}

// ParseLayout returns the namespace's layout, which is zero if it has none. A stored spec may be one that
// layout.Parse refuses.
func (m Meta) ParseLayout() (l layout.Layout, err error) {
	err = l.UnmarshalText([]byte(m.Layout))
	return l, err
}

func (r Reservations) check() error {
	if !r.Nodes.valid() {
		return errors.New("its nodes make no sense")
	}
	return nil
}

func inMillisRange(values ...timeline.Millis) bool {
	return -maxMillis <= slices.Min(values) && slices.Max(values) <= maxMillis
}

func nodeKey(node int64) string { return nodePrefix + strconv.FormatInt(node, 10) }

// keysFor returns the keys of the Meta and of nodes.
func keysFor(nodes []int64) []string {
	keys := []string{metaKey}
	for _, node := range nodes {
		keys = append(keys, nodeKey(node))
	}
	return keys
}

func nodeOfKey(key string) (node int64, ok bool) {
	number, ok := strings.CutPrefix(key, nodePrefix)
	node, err := strconv.ParseInt(number, 10, 64)
	return node, ok && err == nil && node >= 0 && nodeKey(node) == key
}

func checksum(key string, body []byte) string {
	return fmt.Sprintf("%08x", crc32.Update(crc32.ChecksumIEEE([]byte(key)), crc32.IEEETable, body))
}

// Encode returns the stored form of r.
func Encode[R record](key string, r R) []byte {
	body, err := json.Marshal(r)
	if err != nil {
		panic(err) // records hold only strings and integers
	}
	return fmt.Appendf(nil, "%d:%s:%s", formatVersion, checksum(key, body), body)
}

// Decode is the inverse of Encode. Errors match store.ErrBadRecord, and name the key.
func Decode[R record](key string, stored []byte) (R, error) {
	var r R
	number, rest, _ := bytes.Cut(stored[:min(len(stored), maxRecordLength)], []byte(":"))
	sum, body, _ := bytes.Cut(rest, []byte(":"))
	version, err := strconv.ParseUint(string(number), 10, 16)
	switch {
	case err == nil && version > formatVersion:
		return r, fmt.Errorf("%w: %q has format %d, and this release reads up to %d", store.ErrBadRecord, key, version, formatVersion)
	case version != formatVersion || string(sum) != checksum(key, body):
		err = errors.New("its checksum does not match")
	default:
		if err = json.Unmarshal(body, &r); err == nil {
			err = r.check()
		}
	}
	if err != nil {
		return r, fmt.Errorf("%w: %q is damaged: %s", store.ErrBadRecord, key, err.Error())
	}
	return r, nil
}
