package infer

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/cmd/firn/internal/timestamp"
	"github.com/firn/firn/layout"
)

var start = time.Date(2026, time.March, 4, 5, 6, 7, 0, time.UTC)

func spec(text string) layout.Layout { return layout.Must(layout.Parse(text)) }

// A table describes the rows that a generator and a database made together.
type table struct {
	layout layout.Layout
	rows   int
	span   time.Duration
	every  time.Duration // if set, rows come on this schedule
	nodes  int           // how many are in use, drawn from the layout's; 0 for all
	lag    time.Duration // the longest
	unit   time.Duration
	rounds bool // to the nearest unit, and not down
	wrong  float64
}

func (tb table) fill(s *Sample, seed uint64) *Sample {
	random := rand.New(rand.NewPCG(seed, 7))
	nodes := make([]int64, tb.nodes)
	for i := range nodes {
		nodes[i] = random.Int64N(tb.layout.Nodes())
	}
	for i := range tb.rows {
		made := start.Add(time.Duration(i) * tb.every)
		if tb.every == 0 {
			made = start.Add(time.Duration(random.Int64N(int64(tb.span))))
		}
		parts := layout.Parts{Time: made, Node: random.Int64N(tb.layout.Nodes()), Sequence: int64(random.ExpFloat64()) % (1 << tb.layout.SequenceBits())}
		if tb.nodes > 0 {
			parts.Node = nodes[random.IntN(tb.nodes)]
		}
		id, err := tb.layout.Compose(parts)
		if err != nil {
			panic(err)
		}
		at := made.Add(time.Duration(random.Int64N(int64(tb.lag) + 1)))
		if random.Float64() < tb.wrong {
			at = []time.Time{time.Unix(0, 0), at.Add(8 * time.Hour), at.Add(time.Duration(random.NormFloat64() * 1e16))}[random.IntN(3)]
		}
		if tb.rounds {
			at = at.Add(tb.unit / 2)
		}
		s.Add(id, timestamp.Value{Time: at.Truncate(max(tb.unit, 1)), Unit: max(tb.unit, 1)})
	}
	return s
}

func (tb table) infer(t *testing.T, seed uint64) *Result {
	t.Helper()
	r, err := tb.fill(new(Sample), seed).Infer()
	if err != nil {
		t.Fatalf("%+v: %v", tb, err)
	}
	return r
}

func wantText(t *testing.T, r *Result, zone *time.Location, words ...string) {
	t.Helper()
	for _, want := range words {
		if text := r.Text(zone); !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestPresets(t *testing.T) {
	for _, p := range presets() {
		for seed, tb := range []table{
			{rows: 1000, span: 30 * timestamp.Day, lag: 40 * time.Millisecond, wrong: 0.05},
			{rows: 300, span: time.Hour, nodes: 2, lag: 5 * time.Millisecond, unit: time.Second, wrong: 0.2},
			{rows: 300, span: time.Minute, nodes: 1, unit: time.Second, rounds: true},
			{rows: 100, every: time.Second, nodes: 1},
			{rows: 500, span: 200 * timestamp.Day, nodes: 3, unit: timestamp.Day},
			{rows: 6, span: time.Hour, lag: time.Second},
		} {
			tb.layout = p.Layout
			r := tb.infer(t, uint64(seed))
			if r.Layout != p.Layout {
				t.Errorf("%+v: got %v", tb, r.Layout)
			}
			wantText(t, r, nil, "Preset  "+p.name+"\n", "Guess   the split")
		}
	}
}

// randomTable draws a layout, and the precision with which its rows should give its epoch.
func randomTable(random *rand.Rand) (tb table, margin time.Duration) {
	ticks := []int{1, 1, 1, 1, 10, 10, 100, 1000, 2, 4, 5, 8, 20, 50, 250, 1 + random.IntN(1000)}
	tick := time.Duration(ticks[random.IntN(len(ticks))]) * time.Millisecond
	tb = table{
		rows: 500 + random.IntN(1000), span: time.Hour << random.IntN(13), nodes: random.IntN(6),
		lag: time.Duration(random.IntN(50)) * time.Millisecond, wrong: 0.05 * random.Float64(),
		unit: []time.Duration{time.Microsecond, time.Millisecond, time.Second}[random.IntN(3)],
	}
	epoch := time.Date(2005, 1, 1+random.IntN(7000), 0, 0, 0, 0, time.UTC)
	switch random.IntN(4) {
	case 0:
		epoch = epoch.Add(time.Duration(random.IntN(96)) * time.Hour / 4)
		tb.rounds = random.IntN(2) == 0
	case 1:
		epoch = epoch.Add(time.Duration(random.IntN(86400)) * time.Second)
	case 2:
		epoch = epoch.Add(time.Duration(random.IntN(86400_000)) * time.Millisecond)
		margin = 700*time.Millisecond + tick // it may be taken for a whole second, and the timestamps for rounded
		if tb.unit < time.Second {
			margin = 120 * time.Millisecond
		}
	}
	nodeBits, sequenceBits := random.IntN(12), 4+random.IntN(9)
	tb.layout = layout.Must(layout.New(63-nodeBits-sequenceBits, nodeBits, sequenceBits,
		layout.WithEpoch(epoch), layout.WithTick(tick), layout.WithOrder(layout.Order(random.IntN(2)))))
	return tb, margin
}

func TestSweep(t *testing.T) {
	const layouts = 400
	guessed := 0
	for seed := range uint64(layouts) {
		tb, margin := randomTable(rand.New(rand.NewPCG(seed, 1)))
		r, want := tb.infer(t, seed), scaleOf(tb.layout)
		if r.scale != want {
			// Whole seconds cannot always show whether a busy bit is the time's or the node's.
			guessed++
			if want.isUsual() {
				t.Errorf("seed %d, %+v: got %v", seed, tb, r.Layout)
			}
			wantText(t, r, nil, "the tick, as the most usual")
			if !slices.Contains(r.kin, want) || tb.unit < time.Second && tb.lag < 3*tb.layout.Tick() {
				t.Errorf("seed %d, %+v: got %v", seed, tb, r.Layout)
			}
		} else if r.Layout.Epoch().Sub(tb.layout.Epoch()).Abs() > margin {
			t.Errorf("seed %d, %+v: got %v", seed, tb, r.Layout)
		}
	}
	t.Logf("for %d layouts of %d, the true tick was among those allowed but not the one printed", guessed, layouts)
}

func TestEpochs(t *testing.T) {
	for text, reason := range map[string]string{
		"41,10,12,epoch=2021-06-01":                                   "a midnight in UTC\n",
		"41,10,12,epoch=2015-01-01T00:00:00+08:00":                    "a midnight in UTC+08:00",
		"41,10,12,epoch=2019-01-01T00:00:00-03:30":                    "a midnight in UTC-03:30",
		"41,10,12,epoch=1480166465000":                                "a whole second",
		"41,10,12,epoch=1480166465631":                                "as measured",
		"39,16,8,epoch=1480166465630,tick=10ms":                       "a whole tick",
		"46,5,12,epoch=1288834974657":                                 "that of twitter",
		"39,16,8,epoch=2022-02-02,tick=10ms,order=time-sequence-node": "in ticks of 10ms",
	} {
		tb := table{layout: spec(text), rows: 2000, span: timestamp.Day, lag: 8 * time.Millisecond, wrong: 0.02}
		r := tb.infer(t, 1)
		if r.scale != scaleOf(tb.layout) || !r.Layout.Epoch().Equal(tb.layout.Epoch()) {
			t.Errorf("%s: got %v", text, r.Layout)
		}
		wantText(t, r, nil, reason)
	}
}

// A job that runs each second keeps the three low bits of the time constant, as a tick of 8 ms would.
func TestRowsOnASchedule(t *testing.T) {
	for _, every := range []time.Duration{10 * time.Millisecond, time.Second, time.Hour, timestamp.Day} {
		tb := table{layout: spec("41,10,12,epoch=2021-06-01"), rows: 3000, every: every, nodes: 1, lag: 9 * time.Millisecond}
		if r := tb.infer(t, 1); r.scale != scaleOf(tb.layout) || !r.Layout.Epoch().Equal(tb.layout.Epoch()) {
			t.Errorf("a row every %v: got %v", every, r.Layout)
		}
	}
	// A few rows off the schedule do not hide it.
	tb := table{layout: spec("twitter"), rows: 3000, every: time.Second, nodes: 1, unit: time.Second}
	s := tb.fill(new(Sample), 1)
	tb.rows, tb.every, tb.span = 300, 0, time.Hour
	if r, err := tb.fill(s, 1).Infer(); err != nil || r.Layout != tb.layout {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestSplitFollowsTheBits(t *testing.T) {
	for _, c := range []struct {
		spec string
		node int64
	}{{"41,14,8,epoch=2021-06-01", 5}, {"41,10,12,epoch=2021-06-01,order=time-sequence-node", 515}, {"46,6,11,epoch=2021-06-01", 1}} {
		l, s := spec(c.spec), new(Sample)
		for i := range 1000 {
			at := start.Add(time.Duration(i*i) * 7 * time.Millisecond)
			id, _ := l.Compose(layout.Parts{Time: at, Node: c.node})
			s.Add(id, timestamp.Value{Time: at, Unit: time.Millisecond})
		}
		if r, err := s.Infer(); err != nil || r.Layout != l {
			t.Errorf("%s: got %+v, %v", c.spec, r, err)
		}
	}
}

func TestBulkImportAndSampling(t *testing.T) {
	l := spec("41,10,12,epoch=1480166465631")
	s := table{layout: l, rows: 3 * sampleSize, span: time.Second / 2, nodes: 1}.fill(new(Sample), 1)
	r, err := table{layout: l, rows: 60, span: 100 * timestamp.Day, nodes: 1}.fill(s, 1).Infer()
	if err != nil || r.scale != scaleOf(l) || r.unconfirmed || len(s.all.rows) > sampleSize {
		t.Fatalf("got %+v, %v", r, err)
	}
	wantText(t, r, nil, "32768 of 32768 rows sampled from 98364 (100%)")
}

func TestCountedIDsAreLeftOut(t *testing.T) {
	s := table{layout: spec("discord"), rows: 50, span: timestamp.Day}.fill(new(Sample), 1)
	for i := range 950 {
		s.Add(layout.ID(i+1), timestamp.Value{Time: start.Add(time.Duration(i-950) * time.Hour), Unit: time.Second})
	}
	r, err := s.Infer()
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, r, nil, "Preset  discord", "50 of 50 rows", "950 more rows are left out")
}

func TestDoubts(t *testing.T) {
	short := table{layout: spec("twitter"), rows: 50, span: time.Second / 2, unit: time.Second}
	wantText(t, short.infer(t, 1), nil, "Preset  twitter", "cannot decide the tick")
	short = table{layout: spec("41,10,12,epoch=1480166465631"), rows: 200, span: time.Second / 2, lag: 3 * time.Millisecond}
	wantText(t, short.infer(t, 1), nil, "id >> 22", "cannot decide the tick")
	mixed := table{layout: spec("discord"), rows: 300, span: timestamp.Day}.fill(new(Sample), 1)
	r, err := table{layout: spec("twitter"), rows: 700, span: timestamp.Day}.fill(mixed, 2).Infer()
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, r, nil, "Preset  twitter", "300 rows do not fit")
	shifted := table{layout: spec("twitter,epoch=1288863774657"), rows: 100, span: timestamp.Day}
	wantText(t, shifted.infer(t, 1), time.UTC, "are in UTC; it is 8h0m0s from that of twitter")
}

func TestNoAnswer(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	custom := spec("41,10,12,epoch=1480166465631")
	rows := func(gap func() time.Duration, id func(i int, at time.Time) int64) *Sample {
		s, at := new(Sample), start
		for i := range 2000 {
			at = at.Add(gap())
			s.Add(layout.ID(id(i, at)), timestamp.Value{Time: at, Unit: time.Millisecond})
		}
		return s
	}
	steady := func() time.Duration { return 10 * time.Millisecond }
	uneven := func() time.Duration { return time.Duration(random.ExpFloat64() * float64(time.Minute)) }
	for name, c := range map[string]struct {
		sample *Sample
		want   error
	}{
		"no rows":         {new(Sample), ErrUndecided},
		"three rows":      {table{layout: custom, rows: 3, span: time.Hour}.fill(new(Sample), 1), ErrUndecided},
		"one second":      {table{layout: custom, rows: 500, span: time.Second / 2, unit: time.Second}.fill(new(Sample), 1), ErrUndecided},
		"three seconds":   {table{layout: custom, rows: 500, span: 3 * time.Second, unit: time.Second}.fill(new(Sample), 1), ErrUndecided},
		"steady counter":  {rows(steady, func(i int, _ time.Time) int64 { return int64(i) + 1e15 }), ErrNoTime},
		"uneven counter":  {rows(uneven, func(i int, _ time.Time) int64 { return int64(i) * 100 }), ErrNoTime},
		"random":          {rows(uneven, func(int, time.Time) int64 { return random.Int64() }), ErrNoTime},
		"random, briefly": {rows(steady, func(int, time.Time) int64 { return random.Int64() }), ErrNoTime},
		"falling":         {rows(uneven, func(_ int, at time.Time) int64 { return 1<<62 - at.UnixMilli()<<12 }), ErrNoTime},
		"decimal":         {rows(uneven, func(_ int, at time.Time) int64 { return at.UnixMilli() * 1000 }), ErrNoTime},
	} {
		if r, err := c.sample.Infer(); !errors.Is(err, c.want) {
			t.Errorf("%s: got %+v, %v; want %v", name, r, err, c.want)
		}
	}
}

// FuzzInfer feeds it rows on any line, with any noise. It must answer with a valid spec, or say why not.
func FuzzInfer(f *testing.F) {
	f.Add(int64(1e18), int64(1<<32), int64(1024), []byte("some rows, and their noise"))
	f.Add(int64(0), int64(1), int64(0), []byte{0, 0, 0, 0, 0, 0})
	f.Add(int64(1<<62), int64(1<<59), int64(1<<40), []byte{9, 8, 7, 255, 0, 1, 2})
	f.Fuzz(func(t *testing.T, first, idStep, timeStep int64, noise []byte) {
		s := new(Sample)
		for i, b := range noise[:min(len(noise), 200)] {
			at := time.UnixMilli((start.UnixMilli() + int64(i)*timeStep + int64(b)<<(b%32)>>24) % 253402300800000)
			s.Add(layout.ID((first+int64(i)*idStep)&(1<<63-1)), timestamp.Value{Time: at, Unit: time.Millisecond})
		}
		r, err := s.Infer()
		if err != nil {
			if !errors.Is(err, ErrNoTime) && !errors.Is(err, ErrUndecided) {
				t.Fatal(err)
			}
			return
		}
		if !strings.HasPrefix(r.Text(time.UTC), fmt.Sprintln(spec(r.Layout.String()))) {
			t.Fatal(r.Text(time.UTC))
		}
	})
}
