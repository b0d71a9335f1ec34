// Package fuzz holds the evidence that Firn does not repeat an ID, and lets you gather it for a layout of your own.
//
// # Your layout
//
// Put this in a _test.go file of your module, with the layout that your program uses:
//
//	func FuzzIDs(f *testing.F) {
//		fuzz.Uniqueness(f, layout.Must(layout.Parse("39,8,16,epoch=2026-01-01,tick=10ms")))
//	}
//
// Then, in that file's directory:
//
//	go test -run FuzzIDs                                        the seeds, which every go test also plays
//	go test -fuzz FuzzIDs -fuzztime 1m -fuzzminimizetime 20x    new inputs, for a minute
//
// Without -fuzzminimizetime, Go spends most of that minute on shortening the inputs that it finds. It saves an input that
// fails under testdata/fuzz. Commit that with the fix, and it is a seed from then on.
//
// # Firn's own targets
//
// They are this package's tests, and docs/proofs.md has the commands. Package internal/core explains the word, its
// paths and the cycle counter.
//
// FuzzUniqueness plays up to 128 calls, batches, clock jumps, lease windows and restarts, with one caller. No ID may
// repeat, fall below an earlier one of its node, leave its window, or be further ahead of the clock than is allowed. Each ID,
// sleep and error must be the one that a plain model says is due. The cycle counter may jump, stop or change its rate,
// which may make an ID late and nothing worse. To fill a wide tick, a script moves the word to a few IDs before its end.
//
// FuzzInterleavings does the same without restarts for up to four actors, and picks the order of their atomic operations,
// timers and readings of the time. A node's IDs must rise from each call to any that begins later, and none may follow the
// end of its lease. Each error must be due in a state that its call could have seen, and no hot path may stay open.
//
// FuzzLeases plays up to 400 actions of three clients: pauses at any message, lost, late and resent writes, crashes, wrong
// clocks, reservations, flushes, old snapshots, failovers, copies of a process, and backfills. No two granted windows of a node
// may overlap, whether or not their IDs are asked for. No ID may leave its window, and no window pass a Redis store's horizon,
// or 3 s on a spare node. A new client must get a node once the faults end.
//
// FuzzCounterFailover runs the real transaction of a counter on a simulated database, through up to 200 calls, new clients,
// failovers, crashes and restores. No client may repeat its own value. In the modes skip and block, no value may repeat across
// a failover or a crash. A key may skip or be blocked only after one of those or a restore, and a block holds in every mode.
//
// FuzzBackfill, FuzzSerialClocks, FuzzDropIn and the parsers' targets say in their comments what they require.
// To list all targets, run git grep '^func Fuzz'.
//
// # Seeded scripts
//
// A target that takes a script also has a test that plays scripts from a random generator with fixed seeds. The flag
// -scripts.times multiplies their number. Planted faults, or a count of what the scripts met, show that they include the
// cases that matter. A script decides the whole run, except in FuzzBackfill, which reads the real clock and draws its own nodes.
//
// # Every schedule
//
// A schedule is one order of concurrent operations. Two tests visit all the schedules of small cases, and -walk.large
// adds larger ones. They play on from equal states only once, and compare states by a 64-bit hash. TestWalkSkipsNothing
// checks that shortcut for the engine against a run without it.
//
// TestEverySchedule has a two-bit sequence, and at most one move of the clock. Its cases set two or three callers on each
// path against each other, a batch, the timer, a second engine, a jump of the cycle counter, a tick, a rollback, and the end
// of a window, a lease or the layout.
//
// TestLeaseSchedules has two clients that want one ordinary and one spare node, on a simulated Redis or SQL server. No two
// windows may overlap, and each client's IDs must rise and stay inside its windows. A failure prints a shortest schedule.
// It visits 936,253 states, or 128,786 with -short. A case allows one or two of some of these events, at any point:
//
//   - Time passes to the end of a window, or of a wait after a loss.
//   - The store goes back to nothing or to any earlier state, or only reports a loss.
//   - The store's clock goes back by up to 5 s, or by 10 s where the clients' clocks agree and do not move.
//   - A client's clock goes 5 s behind, 1 s ahead or 5 s ahead.
//   - A request or a reply is lost, a reply is held up, or a write arrives twice or at any later time.
//   - A client crashes or closes and is replaced, or its process is restored a second time.
//
// Other cases begin with wrong clocks, a pool, a short horizon, or long windows on spare nodes, as older records have.
//
// # Planted faults
//
// The command in the folder faults runs all this with one deliberate bug at a time, and says which tests caught each.
// The bugs include a plain write in place of each CAS, a bound that is off by one on each path, a weaker rule for where an
// engine starts, and a break in each rule of the leases and of a counter's failover. Its own test calls [Uniqueness] from
// another module with a 30-bit sequence, and must catch bugs at a full tick, the last tick and the highest node.
//
// # Bounds
//
// The hot path has no room for pauses, so the schedules run a twin that has one before each atomic operation. All other
// code, and the hot path in FuzzUniqueness, is what users run. Atomics are taken to be sequentially consistent, as Go's are.
//
// Each load and CAS of the word is an operation of its own. These are not: the loads of the warm path's limits, statistics,
// a pool's choice of node, the raising of a pacing time or a first tick, and the arming of the timer. A pool's callers all
// start on one node, and take the hot path in one operation. One constructor runs at a time.
//
// Clients of a lease agree on the layout and the horizon. After a failover, FuzzLeases excuses a window that ends past the
// horizon if the store has lost every record of it. No case of TestLeaseSchedules has every event.
//
// In FuzzCounterFailover the replica has at least one key, and has seen the recent use of each key that it has. A key is
// excused once a second loss has undone its skip.
package fuzz
