package sqlgen

import (
	"errors"
	"iter"
	"time"

	"github.com/firn/firn/layout"
)

// A Period is a unit of the calendar.
type Period struct {
	years, months, days int
	label               string // a time format
}

// ParsePeriod returns the period called day, month or year.
func ParsePeriod(name string) (Period, error) {
	p, known := map[string]Period{"day": {0, 0, 1, time.DateOnly}, "month": {0, 1, 0, "2006-01"}, "year": {1, 0, 0, "2006"}}[name]
	if !known {
		return p, errors.New("use day, month or year")
	}
	return p, nil
}

// start returns the start of the period that holds t. It keeps t's offset from UTC all year round, since
// [time.Parse] gives the machine's own zone to a time whose offset happens to match it.
func (p Period) start(t time.Time) time.Time {
	year, month, day := t.Date()
	if p.days == 0 {
		day = 1
	}
	if p.years != 0 {
		month = time.January
	}
	_, offset := t.Zone()
	return time.Date(year, month, day, 0, 0, 0, 0, time.FixedZone("", offset))
}

// A Partition is the IDs of one period: those from From up to, but not including, To.
type Partition struct {
	Label    string
	From, To layout.ID
	// Last says that the layout ends in this period. To is then unset, since it might not fit a BIGINT.
	Last bool
}

// Partitions yields each whole period that overlaps the span from one time up to another, by the calendar of
// from's offset. It leaves out those that have no ID, which no database takes as a partition.
func Partitions(l layout.Layout, from, to time.Time, every Period) iter.Seq[Partition] {
	lowest := func(t time.Time) layout.ID {
		id, _, _ := l.Range(t, t) // fails only for an invalid layout
		return id
	}
	return func(yield func(Partition) bool) {
		for start := every.start(from); start.Before(to) && start.Before(l.End()); {
			end := start.AddDate(every.years, every.months, every.days)
			p := Partition{Label: start.Format(every.label), From: lowest(start), Last: !end.Before(l.End())}
			if !p.Last {
				p.To = lowest(end)
			}
			if (p.Last || p.From < p.To) && !yield(p) {
				return
			}
			start = end
		}
	}
}
