package audit

import (
	"time"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

const (
	// stampTolerance covers a slow transaction, a burst and clocks that differ. A wrong epoch or zone is far beyond it.
	stampTolerance = time.Minute
	// One row in this many may disagree: real tables have some edited and imported timestamps.
	strayStamps = 10
)

// Stamps compares IDs with the timestamps of their rows.
type Stamps struct {
	// Compared counts the rows with both a dated ID and a timestamp, and Disagree those in which the two differ.
	Compared, Disagree int64
	// Example is the first ID that disagrees. It is dated Dated, and its row Stamped.
	Example        layout.ID
	Dated, Stamped time.Time

	layout     layout.Layout
	leastDated layout.ID
}

// NewStamps returns a comparison of no rows yet.
func NewStamps(l layout.Layout) *Stamps { return &Stamps{layout: l, leastDated: LeastDated(l)} }

// Add compares one row, unless its ID has no time.
func (s *Stamps) Add(id layout.ID, at timestamp.Stamp) {
	parts, err := s.layout.Decompose(id)
	if err != nil || id < s.leastDated {
		return
	}
	s.Compared++
	earliest, latest := at.Time.Add(-stampTolerance), at.Time.Add(at.Unit+at.Repeat+stampTolerance)
	if at.Unit == timestamp.Day {
		latest = latest.Add(time.Hour) // the day on which clocks go back is that much longer
	}
	if !parts.Time.Before(earliest) && parts.Time.Before(latest) {
		return
	}
	if s.Disagree++; s.Disagree == 1 {
		s.Example, s.Dated, s.Stamped = id, parts.Time, at.Time
	}
}

// agree reports whether the timestamps bear the layout out. With no comparison asked for, s is nil and they do.
func (s *Stamps) agree() bool {
	return s == nil || s.Compared > 0 && s.Disagree*strayStamps <= s.Compared
}
