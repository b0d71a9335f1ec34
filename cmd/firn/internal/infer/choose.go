package infer

import (
	"fmt"
	"slices"
	"sync"

	"github.com/firn/firn/layout"
)

type preset struct {
	name string
	layout.Layout
}

var presets = sync.OnceValue(func() (all []preset) {
	for _, name := range []string{"twitter", "discord", "instagram", "sonyflake", "sonyflake2", "mastodon", "tsid", "js53"} {
		all = append(all, preset{name, layout.Must(layout.Parse(name))})
	}
	return all
})

func scaleOf(l layout.Layout) scale {
	return scale{l.NodeBits() + l.SequenceBits(), l.Tick().Milliseconds()}
}

// A choice is a scale and an epoch that fit the rows.
type choice struct {
	scale
	epoch epoch
	// kin are the scales of the same slope that the rows allow, this one among them.
	kin family
	// unconfirmed is set if other slopes fit too, and only its usual tick speaks for this one.
	unconfirmed bool
}

func (c choice) isPreset() bool {
	return slices.ContainsFunc(presets(), func(p preset) bool { return scaleOf(p.Layout) == c.scale && p.Epoch().UnixMilli() == c.epoch.at })
}

// choose prefers a preset, then the only slope that fits, then the only usual tick that does.
func choose(l *line, unit millis) (choice, error) {
	undecided := fmt.Errorf("%w: their times span only %v, in units of %v, and many ticks fit that; export rows from further apart",
		ErrUndecided, duration(l.span), duration(unit))
	const mostDoubt = 0.25 // beyond it, every usual tick fits
	if l.slope <= 0 || l.doubt > mostDoubt {
		return presetAlone(l.rows, unit, undecided)
	}
	found := families(l, unit)
	if len(found) == 0 {
		return choice{}, fmt.Errorf("%w: they grow by %.6g a millisecond, which is no power of two for any tick from 1ms to 1s", ErrNoTime, 1/l.slope)
	}
	var choices []choice
	for _, f := range found {
		best := f.likeliest()
		if len(found) > 1 && !best.isUsual() {
			continue
		}
		c := choice{scale: best, epoch: findEpoch(best, l.rows, unit), kin: f}
		if c.isPreset() {
			return c, nil
		}
		c.unconfirmed = len(found) > 1 && !c.epoch.isTelling
		choices = append(choices, c)
	}
	if len(choices) > 1 {
		choices = slices.DeleteFunc(choices, func(c choice) bool { return c.unconfirmed })
	}
	if len(choices) != 1 {
		return choice{}, undecided
	}
	return choices[0], nil
}

// presetAlone serves rows that give no slope. That a preset dates them rightly is still no coincidence.
func presetAlone(rows []row, unit millis, otherwise error) (choice, error) {
	for _, p := range presets() {
		s := scaleOf(p.Layout)
		near := slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
			lag := s.offset(r) - p.Epoch().UnixMilli()
			return max(lag, -lag) > unit+longestLag
		})
		if 2*len(near) <= len(rows) {
			continue
		}
		if c := (choice{scale: s, epoch: findEpoch(s, near, unit), unconfirmed: true}); c.isPreset() {
			return c, nil
		}
	}
	return choice{}, otherwise
}
