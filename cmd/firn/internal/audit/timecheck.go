package audit

import (
	"time"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

const (
	// tolerance covers a slow transaction, a burst and clocks that differ. A wrong epoch or zone is far beyond it.
	tolerance = time.Minute
	// One row in this many may disagree: real tables have some edited and imported timestamps.
	rowsPerStray = 10
)

// A TimeCheck compares IDs with the timestamps of their rows.
type TimeCheck struct {
	// Compared counts the rows with both a dated ID and a timestamp, and Disagree those in which the two differ.
	Compared, Disagree int64
	// Example is the first ID that disagrees. It is dated IDTime, and its row has RowTime.
	Example         layout.ID
	IDTime, RowTime time.Time

	layout     layout.Layout
	leastDated layout.ID
}

// NewTimeCheck returns a comparison of no rows yet.
func NewTimeCheck(l layout.Layout) *TimeCheck {
	return &TimeCheck{layout: l, leastDated: LeastDated(l)}
}

// Add compares one row, unless its ID has no time.
func (s *TimeCheck) Add(id layout.ID, at timestamp.Value) {
	parts, err := s.layout.Decompose(id)
	if err != nil || id < s.leastDated {
		return
	}
	s.Compared++
	earliest, latest := at.Time.Add(-tolerance), at.Time.Add(at.Unit+at.Repeat+tolerance)
	if at.Unit == timestamp.Day {
		latest = latest.Add(time.Hour) // the day on which clocks go back is that much longer
	}
	if !parts.Time.Before(earliest) && parts.Time.Before(latest) {
		return
	}
	if s.Disagree++; s.Disagree == 1 {
		s.Example, s.IDTime, s.RowTime = id, parts.Time, at.Time
	}
}

// agree reports whether the timestamps bear the layout out. With no comparison asked for, s is nil and they do.
func (s *TimeCheck) agree() bool {
	return s == nil || s.Compared > 0 && s.Disagree*rowsPerStray <= s.Compared
}
