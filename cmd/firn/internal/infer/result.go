package infer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/firn/firn/layout"
)

// A Result is a layout, and the evidence for it.
type Result struct {
	Layout layout.Layout

	choice
	count   int64    // of the rows, sampled or not
	sampled int      // how many of them were used
	lags    []millis // of the sampled rows that fit, in order
	small   int64    // rows left out for their small IDs
	span    millis
	unit    millis
}

func (s *pool) result(c choice, l *line, unit millis) (*Result, error) {
	found, err := guessLayout(c, l.rows, s.highest)
	if err != nil {
		return nil, fmt.Errorf("%w: the line that they lie on gives no layout: %w", ErrNoTime, err)
	}
	r := &Result{Layout: found, choice: c, count: s.count, sampled: len(s.rows), span: l.span, unit: unit}
	for _, row := range s.rows {
		if lag := c.offset(row) - c.epoch.at; max(lag, -lag) <= unit+longestLag {
			r.lags = append(r.lags, lag)
		}
	}
	if 2*len(r.lags) < r.sampled {
		return nil, fmt.Errorf("%w: the nearest layout, %v, fits only %d of %d rows", ErrNoTime, found, len(r.lags), r.sampled)
	}
	slices.Sort(r.lags)
	return r, nil
}

func (r *Result) misfits() int { return r.sampled - len(r.lags) }

// Text returns the spec on a line of its own, then how well it fits and what is only a guess. zone is the one
// that was assumed for timestamps without their own, or nil.
func (r *Result) Text(zone *time.Location) string {
	var text strings.Builder
	section := func(label string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintf(&text, "%-8s%s\n", label, line)
			label = ""
		}
	}
	fmt.Fprintf(&text, "%v\n\n", r.Layout)
	for _, p := range presets() {
		if p.Same(r.Layout) {
			section("Preset", p.name)
		}
	}
	section("Time", fmt.Sprintf("id >> %d, in ticks of %v", r.shift, r.Layout.Tick()))
	section("Epoch", r.Layout.Epoch().Format("2006-01-02T15:04:05.000Z")+", "+r.epoch.reason)
	section("Fit", r.fit()...)
	section("Guess", r.guesses()...)
	section("Doubt", r.doubts(zone)...)
	return text.String()
}

func (r *Result) fit() []string {
	of := fmt.Sprintf("%d rows", r.sampled)
	if r.count > int64(r.sampled) {
		of += fmt.Sprintf(" sampled from %d", r.count)
	}
	share := float64(1000*len(r.lags)/r.sampled) / 10 // rounded down, so that 100% means all
	lines := []string{
		fmt.Sprintf("%d of %s (%g%%), which span %s", len(r.lags), of, share, spanText(r.span)),
		fmt.Sprintf("timestamp minus ID time: %v in the median, %v to %v in nine rows of ten",
			duration(quantile(r.lags, 0.5)), duration(quantile(r.lags, 0.05)), duration(quantile(r.lags, 0.95))),
	}
	if r.unit > 1 {
		lines[1] += fmt.Sprintf(" (timestamps are in units of %v)", duration(r.unit))
	}
	if r.small > 0 {
		lines = append(lines, fmt.Sprintf("%d more rows are left out, as their IDs are small enough to be a counter's", r.small))
	}
	return lines
}

func spanText(span millis) string {
	const hoursPerDay = 24
	switch d := duration(span); {
	case d >= 2*hoursPerDay*time.Hour:
		return fmt.Sprintf("%.0f days", d.Hours()/hoursPerDay)
	case d >= time.Minute:
		return d.Round(time.Second).String()
	default:
		return d.String()
	}
}

func (r *Result) guesses() []string {
	l := r.Layout
	fields := fmt.Sprintf("%d of node, then %d of sequence", l.NodeBits(), l.SequenceBits())
	if l.Order() == layout.TimeSequenceNode {
		fields = fmt.Sprintf("%d of sequence, then %d of node", l.SequenceBits(), l.NodeBits())
	}
	guesses := []string{fmt.Sprintf("the split of the low %d bits (%s); check it in the generator's code", r.shift, fields)}
	if len(r.kin) > 1 && !r.isPreset() {
		finest, coarsest := r.kin[0], r.kin[len(r.kin)-1]
		guesses = append(guesses, fmt.Sprintf("the tick, as the most usual: the rows allow from %v with id >> %d to %v with id >> %d",
			duration(finest.tick), finest.shift, duration(coarsest.tick), coarsest.shift))
	}
	if !r.epoch.isTelling {
		guesses = append(guesses, "the epoch's last digits: "+r.epochMargin())
	}
	return guesses
}

func (r *Result) epochMargin() string {
	margin := "the rows show it only together with the shortest lag"
	if r.epoch.doubt > 0 {
		margin += fmt.Sprintf(", and to within %v", duration(r.epoch.doubt))
	}
	if r.unit == 1000 && r.epoch.at%1000 != 0 {
		margin += "; it is 500ms earlier if the database rounds to the nearest second"
	}
	return margin
}

func (r *Result) doubts(zone *time.Location) (doubts []string) {
	if r.unconfirmed {
		doubts = append(doubts, "the rows cannot decide the tick, as other ticks fit so short a span too; export rows from further apart")
	}
	if misfits := r.misfits(); 10*misfits > r.sampled {
		doubts = append(doubts, fmt.Sprintf("%d rows do not fit: their times are wrong or in another zone, or their IDs have another layout", misfits))
	}
	sharesEpoch := func(p preset) bool { return p.Epoch().Equal(r.Layout.Epoch()) }
	if zone != nil && !slices.ContainsFunc(presets(), sharesEpoch) {
		doubts = append(doubts, fmt.Sprintf("the epoch is right only if times without a zone are in %v%s", zone, r.presetInOtherZone()))
	}
	return doubts
}

// presetInOtherZone spots the commonest cause of a strange epoch.
func (r *Result) presetInOtherZone() string {
	const quarter, furthest = 15 * time.Minute, 14 * time.Hour
	for _, p := range presets() {
		gap := p.Epoch().Sub(r.Layout.Epoch()).Abs()
		if whole := gap.Round(quarter); scaleOf(p.Layout) == r.scale && whole <= furthest && (gap-whole).Abs() <= time.Second {
			return fmt.Sprintf("; it is %v from that of %s", whole, p.name)
		}
	}
	return ""
}
