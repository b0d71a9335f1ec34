// Package lease gives each generator a node of its own from a shared store, so that nobody has to pick node
// numbers.
//
// # Windows
//
// A lease is one node for the ID times from A up to B. It is written to the store before any of it is used,
// and the next holder starts at B. A [Generator] cannot compose an ID outside its window, so a process that
// is paused, cut off or wrongly clocked may fail, but cannot repeat an ID.
//
// A background goroutine raises B at each sixth of the TTL. Calls for IDs never touch the store. If it is
// down they succeed to the end of the window, then fail at once with [ErrNoLease] until it is back. A
// generator whose node has gone to another claims a new one.
//
// A Generator is safe for concurrent use. Package internal/leasing has the protocol, and why it suffices.
//
// # Outages
//
// A renewal that fails is tried again at least once a second. If the open connections to Redis or SQL go silent, it
// tries all idle ones at once, and then a new one. If new ones work and the TTL is 10 s or more, no call fails.
//
// An SQL store keeps one connection of its pool for leases, so that a busy application cannot starve them, until its
// last generator is closed. A *sql.DB that allows only one is refused. The size of a pgxpool.Pool behind a *sql.DB cannot
// be seen: with MaxConns of 1, the application's own queries wait.
//
// If the kept connection fails, the lease queues for another like any caller, and can run out while the pool stays
// saturated. To rule that out, give the store a small *sql.DB of its own. With lib/pq, set no SetMaxOpenConns on it:
// that driver keeps a silent connection, and its place in the pool, until TCP gives up.
//
// # Stores
//
// Uniqueness rests on a store that has one writable primary and keeps its committed writes, or shows when it
// may not have. See package store and its backends. After Redis has lost data or an SQL database has failed
// over, holders put their records back and go on, and [Open] waits for the windows that may be forgotten.
//
// That wait is 8 s, because there the highest sixteenth of the nodes are spare, in a layout of 256 or more. Their windows
// last 3 s. A generator takes one only when no other can be had, and moves on with no failed call when one can.
// A renewal makes three calls to the store, so IDs flow from a spare node without a break only while a call takes under 0.4 s.
//
// Open a generator after a process snapshot is restored, and not before it is taken: two restores share one
// window until their first renewals. The first to renew keeps the node, and the other moves. Nothing repeats if
// the window had ended, by the copies' clocks, before they ran.
//
// # Administration
//
// [Inspect] lists the holders, [Reserve] keeps nodes free for writers that do not lease, and [Init] skips the
// first wait on a new Redis.
package lease
