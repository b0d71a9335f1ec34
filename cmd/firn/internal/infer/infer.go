// Package infer works out a layout from IDs and the timestamps of their rows.
//
// An ID that holds a time satisfies timestamp = epoch + (id >> shift) * tick + lag, where the lag is small.
// So the rows lie on a line. Its slope gives tick / 2^shift, the bits at the border tell those two apart, and
// its height gives the epoch. Nothing shows how the bits below the shift divide into node and sequence, so
// that is only guessed: a preset's split if the bits allow, or else the nearest to Twitter's.
//
// It uses a sample of 32,768 rows. A row more than 5 s off the line is ignored, as long as half the rows fit, and so are
// IDs from a counter that the table used earlier.
//
// IDs grow equally fast with 10 ms ticks at bit 24 and with 5 ms ticks at bit 23. If the rows cannot tell such ticks apart,
// it takes 1, 10, 100 or 1,000 ms, and calls that a guess.
//
// The epoch is the first that fits of: a preset's, a midnight in some zone, a whole second, a whole tick, and the measured
// value. The first two are almost certainly right. The others are off by about the shortest lag, and with timestamps in
// whole seconds by up to half a second.
package infer

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

var (
	// ErrUndecided reports rows that are too few, or too close together, to tell layouts apart.
	ErrUndecided = errors.New("the rows cannot decide the layout")
	// ErrNoTime reports IDs that no layout dates at their rows' times.
	ErrNoTime = errors.New("the IDs hold no time that matches the timestamps")
)

const (
	// sampleSize places an epoch to a millisecond or two even from whole seconds.
	sampleSize = 1 << 15
	// fewestRows leaves three to confirm the line that any two lie on.
	fewestRows = 5
)

// millis is a time since 1970, or a length of time, in milliseconds.
type millis = int64

type row struct {
	id   layout.ID
	time millis
}

// A Sample keeps a fair sample of any number of rows. The zero Sample is empty.
type Sample struct {
	// large leaves out the IDs that a counter may have given the table before it took up Snowflake IDs.
	all, large pool
}

// Add adds a row, unless its time is one that its zone had twice.
func (s *Sample) Add(id layout.ID, at timestamp.Value) {
	const beyondCounters = 1e12
	if at.Repeat != 0 {
		return
	}
	if s.all.add(id, at); id >= beyondCounters {
		s.large.add(id, at)
	}
}

// Infer returns the layout that fits the rows best. Errors match [ErrUndecided] or [ErrNoTime].
func (s *Sample) Infer() (*Result, error) {
	r, err := s.all.infer()
	small := s.all.count - s.large.count
	if small == 0 || s.large.count < fewestRows || err == nil && r.misfits() == 0 {
		return r, err
	}
	fromLarge, largeErr := s.large.infer()
	if largeErr == nil {
		fromLarge.small = small
	} else if err == nil {
		return r, nil
	}
	return fromLarge, largeErr
}

// A pool holds up to sampleSize of its rows, each as likely as any other.
type pool struct {
	rows    []row
	count   int64
	highest layout.ID
	unit    time.Duration // the finest of any timestamp
	random  rand.PCG      // never seeded, so that a file always gives the same answer
}

func (s *pool) add(id layout.ID, at timestamp.Value) {
	if s.count++; s.count == 1 || at.Unit < s.unit {
		s.unit = at.Unit
	}
	s.highest = max(s.highest, id)
	if r := (row{id, at.Time.UnixMilli()}); len(s.rows) < sampleSize {
		s.rows = append(s.rows, r)
	} else if place := s.random.Uint64() % uint64(s.count); place < sampleSize {
		s.rows[place] = r
	}
}

// precision returns the unit of the timestamps. A column of 05:06:07.000 is no finer than one of 05:06:07.
func (s *pool) precision() millis {
	unit := max(s.unit.Milliseconds(), 1)
	if unit < 1000 && !slices.ContainsFunc(s.rows, func(r row) bool { return r.time%1000 != 0 }) {
		return 1000
	}
	return unit
}

func (s *pool) infer() (*Result, error) {
	slices.SortFunc(s.rows, func(a, b row) int { return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.time, b.time)) })
	if distinct := len(onePerValue(s.rows, 0)); distinct < fewestRows {
		return nil, fmt.Errorf("%w: it takes %d different IDs with times, and there are %d", ErrUndecided, fewestRows, distinct)
	}
	if isUnordered(s.rows) {
		return nil, fmt.Errorf("%w: later rows do not have higher IDs; the IDs may be random, or the column may not be the time at which they were made", ErrNoTime)
	}
	unit := s.precision()
	line := fitLine(s.rows, unit)
	switch {
	case line.isCounter(s.count):
		return nil, fmt.Errorf("%w: they lie close together, like the numbers of a counter", ErrNoTime)
	case line.support < 0.5:
		return nil, fmt.Errorf("%w: at best %.0f%% of the rows fit one layout; the IDs may be counted, random or of several layouts, "+
			"or the column may not be the time at which they were made", ErrNoTime, 100*line.support)
	}
	c, err := choose(line, unit)
	if err != nil {
		return nil, err
	}
	return s.result(c, line, unit)
}

// isUnordered reports whether, of two rows that are seconds apart, the later is about as likely to have the lower ID.
func isUnordered(rows []row) bool {
	const apart, fewest = 1000, 20
	half := len(rows) / 2
	pairs, rising := 0, 0
	for i := range half {
		if gap := rows[i+half].time - rows[i].time; max(gap, -gap) >= apart {
			if pairs++; gap > 0 {
				rising++
			}
		}
	}
	return pairs >= max(fewest, half/2) && 100*rising < 60*pairs
}

// onePerValue returns the first of the rows, which are in order, for each value of id >> shift.
func onePerValue(rows []row, shift int) []row {
	return slices.CompactFunc(slices.Clone(rows), func(a, b row) bool { return a.id>>shift == b.id>>shift })
}

// quantile returns the value that has the given share of sorted below it.
func quantile[T millis | float64](sorted []T, share float64) T {
	return sorted[int(share*float64(len(sorted)-1)+0.5)]
}

func duration(ms millis) time.Duration {
	const most = int64(1<<63-1) / int64(time.Millisecond)
	return time.Duration(min(max(ms, -most), most)) * time.Millisecond
}
