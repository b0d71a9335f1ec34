package main

import (
	"fmt"
	"io"
)

type relation string

const (
	atLeast relation = "≥"
	atMost  relation = "≤"
)

// A target bounds the ratio of two medians or, if per is zero, one median.
type target struct {
	what     string
	of, per  metric
	relation relation
	bound    float64
}

func ns(benchmark string) metric { return metric{benchmark, "ns/op"} }

// overBwmarrin bounds the speed of one contender of a benchmark that compares several.
func overBwmarrin(benchmark, contender string, bound float64) target {
	return target{benchmark + ", " + contender + ": speed over bwmarrin",
		metric{benchmark, "bwmarrin-ns"}, metric{benchmark, contender + "-ns"}, atLeast, bound}
}

// withWork bounds the upper quartile of a contender's rounds, each over bwmarrin's.
func withWork(measure, contender string, bound float64) target {
	return target{"With work, " + contender + ": " + measure + " over bwmarrin's",
		metric{"WithWork/" + measure, contender + "-ratio"}, metric{}, atMost, bound}
}

// overPeer bounds the time of one contender of a benchmark by that of another.
func overPeer(benchmark, contender, peer string, bound float64) target {
	return target{benchmark + ", " + contender + ": time over " + peer,
		metric{benchmark, contender + "-ns"}, metric{benchmark, peer + "-ns"}, atMost, bound}
}

var targets = []target{
	overBwmarrin("ByRate/1", "firn", 0.7),
	overBwmarrin("ByRate/10", "firn", 1.3),
	overBwmarrin("ByRate/100", "firn", 2.3),
	overBwmarrin("ByRate/1000", "firn", 4),
	overBwmarrin("ByRate/3500", "firn", 7),
	overBwmarrin("ByRate/100", "dropin", 2),
	overBwmarrin("ByRate/3500", "dropin", 6),
	overBwmarrin("Next", "firn", 9.5),
	overBwmarrin("Next", "exact", 2.2),
	overBwmarrin("Next", "leased", 7),
	overBwmarrin("Next", "dropin", 7),
	overPeer("Next", "firn", "cas", 1.35),
	overPeer("Next", "fill", "cas", 0.25),
	overPeer("Next", "leased-pool", "pool", 1.1),
	withWork("cost", "pool", 0.125),
	withWork("cost", "leased-pool", 0.125),
	withWork("cost", "firn", 0.5),
	withWork("p99.9", "pool", 0.25),
	withWork("p99.9", "leased-pool", 0.25),
	withWork("p99.9", "firn", 0.6),
	overPeer("AppendText", "firn", "strconv", 0.65),
	overPeer("FixedText", "base32", "xid", 1),
	overPeer("Seal", "firn", "xid", 1.8),
	overPeer("Open", "firn", "aes", 4),
	{"Open: allocations", metric{"Open", "firn-allocs"}, metric{}, atMost, 0},
	{"All cores: speed over bwmarrin", ns("Parallel/bwmarrin"), ns("Parallel/firn"), atLeast, 8},
	{"All cores: allocations", metric{"Parallel/firn", "allocs/op"}, metric{}, atMost, 0},
	{"64 goroutines: p99.9 over bwmarrin's", metric{"Tail/firn", "p99.9-ns"}, metric{"Tail/bwmarrin", "p99.9-ns"}, atMost, 0.1},
	{"Saturated: % of 4.096 M/s", metric{"Saturated/firn", "%-of-cap"}, metric{}, atLeast, 97},
	{"Saturated: CPU time over bwmarrin's", metric{"Saturated/firn", "cpu-ns/op"}, metric{"Saturated/bwmarrin", "cpu-ns/op"}, atMost, 0.2},
	{"Burst of 1 M: speed over bwmarrin", ns("Burst/bwmarrin"), ns("Burst/firn"), atLeast, 30},
	{"Pool of 64: speed over bwmarrin", ns("Pool/bwmarrin"), ns("Pool/firn"), atLeast, 30},
	{"Pool of 64: lead over the clock, ms", metric{"Pool/firn", "lead-ms"}, metric{}, atMost, 0},
	{"256 clients start on Kubernetes, s", metric{"FleetStart/kubernetes", "s/fleet"}, metric{}, atMost, 10},
	{"Segment: speed over a round trip per ID", ns("Segment/roundtrip"), ns("Segment/firn"), atLeast, 100},
	{"Segment: time over a bare CAS", ns("Segment/firn"), ns("Segment/cas"), atMost, 3},
	{"Serial, 64 callers: speed over one", ns("Batching/serial-alone"), ns("Batching/serial-crowd"), atLeast, 10},
	{"Autoinc, 64 callers: speed over one", ns("Batching/autoinc-alone"), ns("Batching/autoinc-crowd"), atLeast, 10},
	{"Serve, single IDs: % of a bare handler's rate", metric{"Serve/single", "%-of-bare"}, metric{}, atLeast, 75},
	{"Serve, batches of 1,000: % of 4.096 M/s", metric{"Serve/batch", "%-of-cap"}, metric{}, atLeast, 90},
	{"Serve, a serial beside a crowd at another: % of its rate alone", metric{"Serve/crowd", "%-of-alone"}, metric{}, atLeast, 25},
	{"Serve: memory after five times the load, over warm", metric{"Serve/memory", "later-MB"}, metric{"Serve/memory", "warm-MB"}, atMost, 1.1},
}

// moreTargets returns those that repeat for each store, and for each shape of dump.
func moreTargets() (more []target) {
	for _, store := range []string{"file", "redis", "postgres", "mariadb"} {
		more = append(more, target{"1,024 clients start on " + store + ", s", metric{"FleetStart/" + store, "s/fleet"}, metric{}, atMost, 10})
	}
	for _, name := range []string{"postgres/one", "postgres/many", "mariadb/one", "mariadb/many"} {
		name = "Gapless/" + name
		more = append(more, target{name + ": rate over an upsert's", metric{name, "upsert-ns"}, metric{name, "firn-ns"}, atLeast, 0.9})
	}
	for _, dump := range []string{"ordered", "ordered-fleet", "shuffled", "each-twice", "all-same"} {
		name := "Audit/" + dump
		more = append(more,
			target{"Audit, " + dump + ": time over sort and uniq", ns(name + "/firn"), ns(name + "/sort"), atMost, 1},
			target{"Audit, " + dump + ": peak MB", metric{name + "/firn", "peak-MB"}, metric{}, atMost, 300})
	}
	for _, dump := range []string{"postgres", "mysql", "dates"} {
		name := "Backfill/" + dump
		more = append(more,
			target{"Backfill, " + dump + ": time over sort", ns(name + "/firn"), ns(name + "/sort"), atMost, 2},
			target{"Backfill, " + dump + ": peak MB", metric{name + "/firn", "peak-MB"}, metric{}, atMost, 500})
	}
	return more
}

// printTargets prints each target whose benchmarks ran.
func printTargets(w io.Writer, r *results) (missed int) {
	fmt.Fprintln(w, "\n| Target | Bound | Measured | |\n|---|--:|--:|---|")
	for _, t := range append(targets, moreTargets()...) {
		value, ran := t.measure(r)
		if !ran {
			continue
		}
		verdict := "met"
		if (t.relation == atLeast && value < t.bound) || (t.relation == atMost && value > t.bound) {
			verdict = "MISSED"
			missed++
		}
		fmt.Fprintf(w, "| %s | %s %g | %.3g | %s |\n", t.what, t.relation, t.bound, value, verdict)
	}
	return missed
}

func (t target) measure(r *results) (value float64, ran bool) {
	value, ran = r.median(t.of)
	if !ran || t.per == (metric{}) {
		return value, ran
	}
	per, ran := r.median(t.per)
	return value / per, ran
}
