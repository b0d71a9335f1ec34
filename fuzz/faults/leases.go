package main

const (
	clientFile   = "internal/leasing/client.go"
	claimFile    = "internal/leasing/claim.go"
	renewFile    = "internal/leasing/renew.go"
	ledgerFile   = "internal/leasing/ledger.go"
	failoverFile = "internal/leasing/failover.go"
	versionsFile = "internal/leasing/versions.go"
	spareFile    = "internal/leasing/spare.go"
	unusedFile   = "internal/leasing/unused.go"
)

// leaseRuleFaults break the rules of package leasing, and the walk of every schedule must find each.
var leaseRuleFaults = []fault{
	// Rule 1.
	{
		name: "a renewal granted before it is written", file: renewFile,
		right: "o, err := c.write(ctx, v, claim, max(k.ceiling, claim.Ceiling))",
		wrong: "claim.Ceiling = max(k.ceiling, claim.Ceiling)\nclaim.Issuer.Extend(claim.Ceiling)\no, err := c.write(ctx, v, claim, claim.Ceiling)",
	},
	// Rule 2.
	{
		name: "a claim that ignores the last ceiling", file: claimFile,
		right: "return max(c.lowestFloor(v, k), c.tickFrom(record.Ceiling.Micros()))",
		wrong: "return c.lowestFloor(v, k)",
	},
	// Rule 3.
	{
		name: "a release that gives back the last tick", file: clientFile,
		right: "claim.Issuer.Retire()+1",
		wrong: "claim.Issuer.Retire()",
	},
	// Rule 4.
	{
		name: "a ceiling past the horizon", file: clientFile,
		right: "ceiling = min(ceiling, c.grid.TickAt(v.Now+timeline.MicrosOf(c.horizon)))",
		wrong: "_ = ceiling",
	},
	{
		name: "a long window on a spare node", file: spareFile,
		right: "spare.ceiling = min(ordinary.ceiling, v.spareLimit(c.grid))",
		wrong: "spare.ceiling = ordinary.ceiling",
	},
	{
		name: "a spare window two ticks too long", file: spareFile,
		right: "grid.TickAt(v.Now + timeline.MicrosOf(SpareReach))",
		wrong: "grid.TickAt(v.Now+timeline.MicrosOf(SpareReach)) + 2",
	},
	{
		name: "a spare window that follows the client's clock", file: spareFile,
		right: "grid.TickAt(v.Now + timeline.MicrosOf(SpareReach))",
		wrong: "grid.TickAt(v.latest() + timeline.MicrosOf(SpareReach))",
	},
	{
		name: "nodes that are spare only after a failover", file: spareFile,
		right: "s.Horizon == 0 && s.Primary.Horizon == 0",
		wrong: "s.Horizon == 0 && s.Primary.Since.IsZero()",
	},
	// Rule 5.
	{
		name: "a new history that goes unnoticed", file: ledgerFile,
		right: "m.History, m.LostAt = v.snapshot.History, v.latest().Millis()+1",
		wrong: "m.History = v.snapshot.History",
	},
	{
		name: "a wait of half the horizon", file: ledgerFile,
		right: "m.LostAt+max(m.Horizon, horizon)+1",
		wrong: "m.LostAt+max(m.Horizon, horizon)/2",
	},
	{
		name: "a failover with no wait", file: ledgerFile,
		right: "v.failoverFence = v.fenceAfterFailover()",
		wrong: "v.failoverFence = 0",
	},
	{
		name: "a failover wait of half the horizon", file: failoverFile,
		right: "wait := horizon\n",
		wrong: "wait := horizon / 2\n",
	},
	{
		name: "a spare wait with too little for the store's clock", file: spareFile,
		right: "spareHorizon = SpareReach + store.MaxSkew",
		wrong: "spareHorizon = SpareReach + store.MaxSkew - time.Second/2",
	},
	{
		name: "a spare wait that overlooks a failover", file: spareFile,
		right: "max(v.Meta.LostAt, v.failedOverAt())",
		wrong: "v.Meta.LostAt",
	},
	{
		name: "a loss dated by the store's clock alone", file: ledgerFile,
		right: "v.latest().Millis()+1",
		wrong: "v.Now.Millis()+1",
	},
	{
		name: "a spare node taken beside an earlier release", file: spareFile,
		right: "spares.Has(node) && record.Ceiling > lostAt",
		wrong: "spares.Has(node) && false",
	},
	{
		name: "a spare node taken once an earlier release's record has lapsed", file: spareFile,
		right: "record.Ceiling > lostAt",
		wrong: "record.IsLive(v)",
	},
	// Rule 6.
	{
		name: "a lapsed window carried into a new history", file: renewFile,
		right: "return claim.history != v.history() &&\n",
		wrong: "return false &&\n",
	},
	{
		name: "a window carried with no margin", file: renewFile,
		right: "max(v.Now, v.wall)+timeline.MicrosOf(c.carryMargin())",
		wrong: "max(v.Now, v.wall)+timeline.MicrosOf(0)",
	},
	{
		name: "a window carried with too small a margin", file: renewFile,
		right: "timeline.MicrosOf(c.carryMargin())",
		wrong: "timeline.MicrosOf(c.carryMargin()-time.Second/2)",
	},
	{
		name: "a window carried by the store's clock alone", file: renewFile,
		right: "max(v.Now, v.wall)+",
		wrong: "v.Now+",
	},
	{
		name: "a spare window carried", file: renewFile,
		right: "(c.spares.Has(claim.Node) || max(",
		wrong: "(max(",
	},
	{
		name: "a failover that holders overlook", file: failoverFile,
		right: "return v.snapshot.History + v.snapshot.Primary.ID",
		wrong: "return v.snapshot.History",
	},
	// Rule 7.
	{
		name: "a renewal over another holder's record", file: renewFile,
		right: "\t\treturn ours\n",
		wrong: "\t\treturn found\n",
	},
	{
		name: "a copy's record known by its token", file: versionsFile,
		right: "slices.Contains(c.versions[node], record.Version)",
		wrong: "record.Token == c.Holder.Token",
	},
}

// leaseFaults are for the scripts, which have reservations, backfills, bursts and more checks than the walk.
var leaseFaults = []fault{
	{
		name: "a ceiling beyond the allowed skew", file: clientFile,
		right: "c.grid.TickAt(v.latest()+timeline.MicrosOf(ttl",
		wrong: "c.grid.TickAt(v.latest()+timeline.MicrosOf(10*time.Second+ttl",
	},
	{
		name: "a lost word left unretired", file: clientFile,
		right: "claim.Issuer.Retire()+1",
		wrong: "claim.Ceiling",
	},
	{
		name: "a release below the floor", file: renewFile,
		right: "max(record.Floor, min(record.Ceiling, c.millis(c.floor)))",
		wrong: "min(record.Ceiling, c.millis(c.floor))",
	},
	{
		name: "a new claim below the last ID", file: clientFile,
		right: "c.floor = max(c.floor, claim.Issuer.Retire()+1)",
		wrong: "claim.Issuer.Retire()",
	},
	{
		name: "a grant on a node just reserved", file: clientFile,
		right: "v.Meta.Reserved.Has(claim.Node),\n",
		wrong: "false,\n",
	},
	{
		name: "a failover wait that ignores long windows", file: failoverFile,
		right: "wait = max(wait, record.Reach)",
		wrong: "_ = record",
	},
	{
		name: "a backfill after a failover", file: unusedFile,
		right: "case !v.LastFailover().IsZero():",
		wrong: "case false:",
	},
	{
		name: "a backfill on a node once reserved", file: unusedFile,
		right: "slices.Concat(past.Nodes, v.Meta.Reserved)",
		wrong: "slices.Concat(past.Nodes[:0], v.Meta.Reserved)",
	},
	{
		name: "a copy's record taken for a forgotten one", file: renewFile,
		right: " && !copied)",
		wrong: " && (copied || found))",
	},
	{
		name: "a spare node for a client that does not fit", file: spareFile,
		right: "+ahead <= SpareReach/2",
		wrong: "+ahead <= SpareReach",
	},
	{
		name: "a holder that seldom reads the store", file: failoverFile,
		right: "every = min(every, SpareReach)",
		wrong: "_ = every",
	},
	{
		name: "a backfill past the reach of a spare node", file: unusedFile,
		right: "floor = min(floor, v.spareLimit(grid))",
		wrong: "_ = floor",
	},
}
