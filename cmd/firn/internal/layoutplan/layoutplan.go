// Package layoutplan finds a layout for a number of years, nodes and IDs a second.
package layoutplan

import (
	"errors"
	"fmt"
	"math"
	"math/bits"
	"sort"
	"strings"
	"time"

	"github.com/firn/firn/layout"
)

// An ID has 63 bits beside its sign, and a JavaScript number holds 53 exactly.
const (
	IDBits         = 63
	JavaScriptBits = 53
)

// MostYears keeps the end of a proposal's needs within four-digit years.
const MostYears = 5000

// usualSequenceBits is Twitter's width, which a sequence gets, as far as bits are left, when no rate is asked for.
const usualSequenceBits = 12

// Needs are what a user asks of a layout.
type Needs struct {
	Years      int64
	Nodes      int64 // in use at once
	Rate       int64 // IDs a second on each node; 0 if none is asked for
	JavaScript bool
	Now        time.Time
}

// NodeRule says why a layout gets more nodes than n has. Spare nodes are a sixteenth, so they fit in the second half.
func (n Needs) NodeRule() string {
	return fmt.Sprintf("--nodes %d is doubled to %d. A process that crashes keeps its node until its lease ends, which is\n"+
		"a minute by default, so every process needs a second node to restart on.", n.Nodes, 2*uint64(n.Nodes))
}

// epoch is the start of today, so that no time bits are spent on the past.
func (n Needs) epoch() time.Time { return n.Now.UTC().Truncate(24 * time.Hour) }

func (n Needs) budget() int {
	if n.JavaScript {
		return JavaScriptBits
	}
	return IDBits
}

// widths returns the fewest bits of time, node and sequence that meet n with a tick of so many milliseconds.
func (n Needs) widths(tick int64) (widths [3]int, sum int) {
	span := n.Now.AddDate(int(n.Years), 0, 0).UnixMilli() - n.epoch().UnixMilli()
	perTick := max(float64(n.Rate)*float64(tick)/1000, 2) // a sequence has at least one bit
	widths = [3]int{bits.Len64(uint64(span / tick)), bits.Len64(2*uint64(n.Nodes) - 1), int(math.Ceil(math.Log2(perTick)))}
	return widths, widths[0] + widths[1] + widths[2]
}

// bestTick returns the shortest tick that fits, a round one if it can. A longer tick only moves bits from
// the time to the sequence, but that can save the bit lost to rounding each up.
func (n Needs) bestTick() (tick int64, ok bool) {
	ticks := []int64{1, 10, 100, 1000}
	for tick := range int64(1000) {
		ticks = append(ticks, tick+1)
	}
	for _, tick := range ticks {
		if _, sum := n.widths(tick); sum <= n.budget() {
			return tick, true
		}
	}
	return 0, false
}

// Layout returns a layout that meets n, or says what would have to give way.
func (n Needs) Layout() (layout.Layout, error) {
	tick, ok := n.bestTick()
	if !ok {
		return layout.Layout{}, n.explainMisfit()
	}
	widths, sum := n.widths(tick)
	left := n.budget() - sum
	for ; n.Rate == 0 && left > 0 && widths[2] < usualSequenceBits; left-- {
		widths[2]++
	}
	// A layout is for good, so the bits that are left become headroom: for the rate, the nodes and the years by rotation.
	for k := range left {
		widths[2-k%3]++
	}
	return layout.New(widths[0], widths[1], widths[2],
		layout.WithEpoch(n.epoch()), layout.WithTick(time.Duration(tick)*time.Millisecond))
}

// explainMisfit says what each need costs, and how far each would have to give way if the others stood.
func (n Needs) explainMisfit() error {
	widths, sum := n.widths(1)
	holder := "an ID has"
	if n.JavaScript {
		holder = "a JavaScript number holds"
	}
	sequence := "the sequence"
	if n.Rate > 0 {
		sequence = fmt.Sprintf("--rate %d", n.Rate)
	}
	message := fmt.Sprintf("no layout fits: --years %d takes %d bits, --nodes %d takes %d (doubled, for the nodes that crashed processes still hold) "+
		"and %s takes %d, which is %d where %s %d", n.Years, widths[0], n.Nodes, widths[1], sequence, widths[2], sum, holder, n.budget())

	var remedies []string
	for _, need := range []struct {
		flag  string
		value *int64
	}{{"years", &n.Years}, {"nodes", &n.Nodes}, {"rate", &n.Rate}} {
		if most := n.mostThatFits(need.value); most > 0 {
			remedies = append(remedies, fmt.Sprintf("lower --%s to %d", need.flag, most))
		}
	}
	n.JavaScript = false
	if _, ok := n.bestTick(); ok {
		remedies = append(remedies, "drop --js and send IDs as strings")
	}
	if len(remedies) == 0 {
		return errors.New(message + "; more than one of them must be lowered")
	}
	return errors.New(message + "; " + strings.Join(remedies, ", or "))
}

// mostThatFits searches the values of need, a field of n that is too large, and leaves it as it was.
func (n *Needs) mostThatFits(need *int64) int {
	asked := *need
	defer func() { *need = asked }()
	return sort.Search(int(min(asked, math.MaxInt)), func(below int) bool {
		*need = int64(below) + 1
		_, fits := n.bestTick()
		return !fits
	})
}
