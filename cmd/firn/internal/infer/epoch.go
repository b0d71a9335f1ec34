package infer

import (
	"slices"
	"strings"
	"time"
)

// An epoch is the one chosen for a scale.
type epoch struct {
	at millis
	// reason says, for people, why it was chosen.
	reason string
	// isTelling is set if it is too round to have fitted by chance, and so confirms its scale.
	isTelling bool
	// doubt is the width of the range in which the rows put the epoch, plus the shortest lag.
	doubt millis
}

const (
	// A preset's epoch or a midnight is so seldom near by chance that it wins over a lag, or a lead, of this much.
	roundLag, roundLead millis = 1000, 250
	// A whole second is always near, and has to fit closely. Lags that vary get as much again as they vary by.
	secondLag, secondLead, mostVariation millis = 50, 5, 200
	// Sonyflake rounds its epoch down to a whole tick of 10 ms.
	tickLag millis = 10
	// Some midnight is in any wide range, so only one in a range narrower than this is telling.
	narrow millis = 5000
)

// findEpoch returns the roundest epoch that fits rows whose timestamps are in whole units.
func findEpoch(s scale, rows []row, unit millis) epoch {
	offsets := make([]millis, len(rows))
	for i, r := range rows {
		offsets[i] = s.offset(r)
	}
	slices.Sort(offsets)
	// A timestamp is less than a unit before its true time, which is less than a tick after its ID's.
	const stray = 0.005
	latest := quantile(offsets, stray) + unit - 1
	earliest := quantile(offsets, 1-stray) - s.tick + 1
	variation := min(max(earliest-latest, 0), mostVariation)
	earliest = min(earliest, latest)
	doubt := latest - earliest

	for _, p := range presets() {
		if at := p.Epoch().UnixMilli(); earliest-roundLag <= at && at <= latest+roundLead {
			return epoch{at, "that of " + p.name, true, doubt}
		}
	}
	// Every zone is a whole number of quarters of an hour from UTC.
	for _, interval := range []time.Duration{24 * time.Hour, time.Hour, time.Hour / 4} {
		if at := roundDown(latest+roundLead, interval.Milliseconds()); at >= earliest-roundLag {
			return epoch{at, "a midnight in " + zoneOfMidnight(at), doubt < narrow, doubt}
		}
	}
	// MySQL and PostgreSQL round to the nearest second, which makes timestamps half of one later.
	rounding := min(unit, 1000) / 2
	for _, shift := range []millis{0, secondLead, -rounding, secondLead - rounding} {
		if at := roundDown(latest+shift, 1000); at >= earliest+shift-secondLag-variation {
			return epoch{at, "a whole second", false, doubt}
		}
	}
	if at := roundDown(latest, s.tick); s.tick > 1 && latest-at < tickLag {
		return epoch{at, "a whole tick after 1970", false, doubt}
	}
	return epoch{latest, "as measured: no round one fits", false, doubt}
}

// zoneOfMidnight names the zone in which t is a midnight.
func zoneOfMidnight(t millis) string {
	const day = 24 * 60 * 60 * 1000
	east := roundDown(t+day/2-1, day) - t
	offset := time.UnixMilli(t).In(time.FixedZone("", int(east/1000))).Format("-07:00")
	return "UTC" + strings.TrimPrefix(offset, "+00:00")
}

func roundDown(t, interval millis) millis { return t - (t%interval+interval)%interval }
