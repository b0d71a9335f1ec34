package infer

import (
	"math"
	"slices"
)

// A scale says that an ID's time is (id >> shift) * tick after the epoch.
type scale struct {
	shift int
	tick  millis
}

const (
	longestTick millis = 1000 // that a layout may have
	// Fewer bits below the time would be a counter's, and more would leave the time none.
	leastShift, mostShift = 3, 62
)

func (s scale) slope() float64 { return math.Ldexp(float64(s.tick), -s.shift) }

// offset returns the epoch that r would imply if it had no lag.
func (s scale) offset(r row) millis { return r.time - int64(r.id>>s.shift)*s.tick }

func (s scale) isUsual() bool { return slices.Contains([]millis{1, 10, 100, 1000}, s.tick) }

// A family is the scales of one slope, finest first: 5 ms at bit 23, 10 ms at bit 24, and so on.
type family []scale

// likeliest returns the scale whose tick people choose most: a usual one, or else a round one, or else the finest.
func (f family) likeliest() scale {
	if usual := slices.IndexFunc(f, scale.isUsual); usual >= 0 {
		return f[usual]
	}
	return f[max(slices.IndexFunc(f, func(s scale) bool { return s.tick%10 == 0 }), 0)]
}

// families returns those whose slope the line allows.
func families(l *line, unit millis) (found []family) {
	for odd := millis(1); odd < longestTick; odd += 2 {
		shift := int(math.Round(math.Log2(float64(odd) / l.slope)))
		s := scale{shift, odd}
		if math.Abs(s.slope()/l.slope-1) > l.doubt {
			continue
		}
		var f family
		for ; s.tick <= longestTick && s.shift <= mostShift; s = (scale{s.shift + 1, 2 * s.tick}) {
			if s.shift >= leastShift {
				f = append(f, s)
			}
		}
		if len(f) > 0 {
			found = append(found, f.narrow(l.rows, unit))
		}
	}
	return found
}

// narrow drops the scales that the rows speak against. The bits above a bit of the time belong to it too, and
// those below a bit of the node or sequence do not.
func (f family) narrow(rows []row, unit millis) family {
	last := len(f) - 1
	for i := last - 1; i >= 0; i-- {
		switch f[i].lowestBit(rows, unit) {
		case isTime:
			last = i
		case isNotTime:
			return f[i+1 : last+1]
		}
	}
	return f[:last+1]
}

// sure is how many standard errors make a verdict.
const sure = 4

type verdict int

const (
	unknown verdict = iota
	isTime
	isNotTime
)

// lowestBit judges whether the lowest bit of the time, as s has it, really belongs to the time. Such a bit is set
// in half the rows, and those are a tick later than the others.
func (s scale) lowestBit(rows []row, unit millis) verdict {
	const fewest = 10 // rows, for a mean
	rows = onePerValue(rows, s.shift)
	coarser := scale{s.shift + 1, 2 * s.tick}
	var count, sum, squares [2]float64
	for _, r := range rows {
		bit, late := r.id>>s.shift&1, float64(coarser.offset(r)-coarser.offset(rows[0]))
		count[bit]++
		sum[bit] += late
		squares[bit] += late * late
	}
	total := float64(len(rows))
	if min(count[0], count[1]) >= fewest {
		later := sum[1]/count[1] - sum[0]/count[0]
		variance := max(squares[0]-sum[0]*sum[0]/count[0]+squares[1]-sum[1]*sum[1]/count[1], 0) / (total - 2)
		margin, tick := sure*math.Sqrt(variance*(1/count[0]+1/count[1])), float64(s.tick)
		// Whole seconds cannot show the bit if both of its ticks always fall in one second.
		hidden := unit%coarser.tick == 0
		switch {
		case later > tick/2 && later > margin:
			return isTime
		case later < tick/2 && tick-later > margin && !hidden:
			return isNotTime
		}
	}
	if math.Abs(count[1]-count[0]) > sure*math.Sqrt(total) && !onSchedule(rows, coarser.shift) {
		return isNotTime
	}
	return unknown
}

// onSchedule reports whether many rows come at multiples of an interval, as those of a job or a backfill do.
// That too keeps the low bits of the time constant. But people's intervals are multiples of five, so it also
// shows in the time modulo five, at the shift where those bits end.
func onSchedule(rows []row, shift int) bool {
	const mostJitterBits, chance = 4, 0.2
	total := float64(len(rows))
	for last := shift + mostJitterBits; shift <= last; shift++ {
		var counts [5]float64
		for _, r := range rows {
			counts[r.id>>shift%5]++
		}
		if slices.Max(counts[:])-chance*total > sure*math.Sqrt(total*chance*(1-chance)) {
			return true
		}
	}
	return false
}
