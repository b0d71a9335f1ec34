package serial

import (
	"strconv"
	"time"
)

// A Period is how often the count starts again. The zero Period is Hour.
type Period uint8

const (
	// Hour is written as two digits of year, three of day in the year, and two of hour.
	Hour Period = iota
	// Day is written as two digits of year and three of day in the year.
	Day
	// Month is written as two digits of year and two of month.
	Month
	// Year is written as two digits of year.
	Year
	// Never is for a [Gapless] whose count runs on for good.
	Never
)

const day = 24 * time.Hour

var periodNames = []string{"hour", "day", "month", "year", "never"}

// String returns "hour", "day", "month", "year" or "never".
func (p Period) String() string {
	if p > Never {
		return "Period(" + strconv.Itoa(int(p)) + ")"
	}
	return periodNames[p]
}

// label returns the digits for the period that t is in, in t's zone.
func (p Period) label(t time.Time) string {
	return t.Format([...]string{"0600215", "06002", "0601", "06", "all"}[p])
}

// span returns the first moment that has t's label, and when the label's count may be dropped.
//
// The expiry takes the label for UTC, so that clients agree on it whatever their zone rules say. Its margin
// dwarfs any zone's offset.
func (p Period) span(t time.Time) (start, expires time.Time) {
	year, month, date := t.Date()
	var wall time.Time
	switch p {
	case Hour:
		wall = time.Date(year, month, date, t.Hour(), 0, 0, 0, time.UTC)
		expires = wall.Add(time.Hour + 3*day)
	case Day:
		wall = time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
		expires = wall.Add(day + 7*day)
	case Month:
		wall = time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
		expires = wall.AddDate(0, 2, 0)
	default:
		wall = time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)
		expires = wall.AddDate(2, 0, 0)
	}
	// Where the offset changes, a wall time happens twice or never, and time.Date may pick the later.
	start, label := t, p.label(t)
	for _, near := range []time.Time{wall.Add(-day), wall.Add(day)} {
		_, offset := near.In(t.Location()).Zone()
		candidate := wall.Add(-time.Duration(offset) * time.Second).In(t.Location())
		if candidate.Before(start) && p.label(candidate) == label {
			start = candidate
		}
	}
	// A period whose first minutes were skipped begins with the change of offset.
	if changed, _ := start.ZoneBounds(); !changed.IsZero() && p.label(changed) == label && start.Sub(changed) < 32*day {
		start = changed
	}
	return start, expires
}
