package audit

import (
	"iter"
	"math"
	"slices"
	"time"

	"github.com/firn/firn/layout"
)

// quietGap is how long a node must go without a duplicate for the next to start another incident.
const quietGap = time.Minute

// A Report is the result of an audit.
type Report struct {
	Count, Distinct int64
	// Duplicated counts the distinct IDs that occur more than once.
	Duplicated int64
	// Small counts the rows whose ID is below [LeastDated]. They are left out of the times and the nodes.
	Small int64
	// First and Last are the earliest and the latest time of an ID, or zero if all are small.
	First, Last time.Time
	// Nodes lists the nodes seen, in order.
	Nodes []int64
	// Future counts the distinct IDs dated after the audit, and Latest is one with the latest time.
	Future int64
	Latest layout.ID
	// Rounding is nil unless the IDs look rounded.
	Rounding *Rounding
	// Unreadable counts the rows that held no ID. The caller sets it.
	Unreadable int64
	// TimeCheck is nil unless the caller has compared the IDs with timestamps, and sets it.
	TimeCheck *TimeCheck

	keyer
	// repeated holds all the copies of the keys that have several, in order.
	repeated []key
	// worst holds the largest incidents, from the largest down, and incidents counts them all.
	worst     []incident
	incidents int64
}

// counted yields each of the sorted keys once, with how often it occurs.
func counted(keys []key) iter.Seq2[key, int64] {
	return func(yield func(key, int64) bool) {
		for start, end := 0, 0; start < len(keys); start = end {
			for end < len(keys) && keys[end] == keys[start] {
				end++
			}
			if !yield(keys[start], int64(end-start)) {
				return
			}
		}
	}
}

// Report audits the IDs added so far, as of now. There must be at least one.
func (s *Set) Report(now time.Time) *Report {
	sorted := s.sorted()
	// The repeated keys overwrite those that have been counted, and so take no memory of their own.
	r := &Report{Count: s.count, Nodes: make([]int64, 0, min(s.count, s.Nodes())), keyer: s.keyer, repeated: sorted[:0]}
	earliest, rounding := layout.ID(math.MaxInt64), newRoundingTally(s.Layout)
	for k, copies := range counted(sorted) {
		if r.Distinct++; copies > 1 {
			r.Duplicated++
			for range copies {
				r.repeated = append(r.repeated, k)
			}
		}
		if k.isSmall() {
			r.Small += copies
			continue
		}
		id, node := s.id(k), s.node(k)
		earliest, r.Latest = min(earliest, id), max(r.Latest, id)
		if len(r.Nodes) == 0 || r.Nodes[len(r.Nodes)-1] != node {
			r.Nodes = append(r.Nodes, node)
		}
		if s.unixMilli(k) > now.UnixMilli() {
			r.Future++
		}
		rounding.add(id)
	}
	if r.hasDated() {
		r.First, r.Last = s.time(s.key(earliest)), s.time(s.key(r.Latest))
	}
	r.Rounding = rounding.verdict(r.Duplicated > 0 && !r.repeated[0].isSmall())
	for in := range r.eachIncident {
		r.rank(in)
	}
	return r
}

func (r *Report) hasDated() bool { return r.Small < r.Count }

// Clean reports whether the audit found nothing wrong.
func (r *Report) Clean() bool {
	return r.Duplicated == 0 && r.Future == 0 && r.Rounding == nil && r.Unreadable == 0 && r.TimeCheck.agree()
}

// An incident is a stretch of one node's duplicates with no quiet gap in it, or else all the small duplicates.
type incident struct {
	// keys is a part of the repeated keys, and ids counts the distinct ones.
	keys []key
	ids  int64
}

func (in incident) first() key { return in.keys[0] }

func (in incident) last() key { return in.keys[len(in.keys)-1] }

// eachIncident yields the incidents by node, then by time, and the small one last.
func (r *Report) eachIncident(yield func(incident) bool) {
	for rest := r.repeated; len(rest) > 0; {
		end, ids := 1, int64(1)
		for ; end < len(rest) && r.isOneIncident(rest[end-1], rest[end]); end++ {
			if rest[end-1] != rest[end] {
				ids++
			}
		}
		if !yield(incident{rest[:end], ids}) {
			return
		}
		rest = rest[end:]
	}
}

func (r *Report) isOneIncident(k, next key) bool {
	return k == next || k.isSmall() ||
		!next.isSmall() && r.node(k) == r.node(next) && r.unixMilli(next)-r.unixMilli(k) <= quietGap.Milliseconds()
}

// rank counts an incident, and keeps it if it is among the largest.
func (r *Report) rank(in incident) {
	const most = 5
	r.incidents++
	place := len(r.worst)
	for place > 0 && r.worst[place-1].ids < in.ids {
		place--
	}
	if place < most {
		r.worst = slices.Insert(r.worst[:min(len(r.worst), most-1)], place, in)
	}
}
