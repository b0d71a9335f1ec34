package leasesim

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/leasing"
	"github.com/firn/firn/internal/timeline"
)

// lose takes the store back to records, if it is of a kind that does that, and notes what is no longer promised.
func (w *world) lose(records map[string][]byte) {
	if !w.store.forget(records) {
		return
	}
	clear(w.reserved)
	for _, win := range w.granted {
		end := w.grid.Start(win.ceiling)
		switch {
		case win.isCopy:
			win.excused = true // the original may now renew as if the copy never had
		case w.store.kind == replicated && end > w.store.highest()+timeline.MicrosOf(w.store.horizon):
			// A window that outreaches the horizon is covered only by a live record of it.
			record, found := w.record(win.node)
			covered := found && !record.Released && record.Ceiling.Micros() > w.store.highest() && win.owner != nil &&
				record.Token == win.owner.protocol.Holder.Token && record.Floor == w.grid.Start(win.floor).Millis()
			win.excused = win.excused || !covered
		}
	}
}

// grantCrossedAFailover reports whether c read its window back just before a failover whose horizon may be too
// short for it. The reply was still on its way, so lose could not judge that window.
func (w *world) grantCrossedAFailover(c *client) bool {
	reach := c.protocol.TTL + c.protocol.Engine.Burst + store.MaxSkew + w.layout.Tick()
	return w.store.kind == replicated && c.link.losses != w.store.losses && reach > w.store.horizon
}

func recordKey(node int64) string { return fmt.Sprint("node/", node) }

func (w *world) record(node int64) (record leasing.NodeRecord, found bool) {
	record, err := leasing.Decode[leasing.NodeRecord](recordKey(node), w.store.records[recordKey(node)])
	return record, err == nil
}

// renewByCopy plays a second restore of c's process, which renews first. What it adds to the window is its alone.
func (w *world) renewByCopy(c *client) {
	for _, claim := range c.protocol.Claims() {
		record, found := w.record(claim.Node)
		raised := claim.Ceiling + w.grid.Ticks(time.Second)
		if !found || record.Token != c.protocol.Holder.Token || record.Ceiling != w.grid.Start(claim.Ceiling).Millis() ||
			record.Floor != w.grid.Start(claim.Floor).Millis() || record.Ceiling.Micros() <= w.store.highest() ||
			w.grid.Start(raised) > w.store.clock()+timeline.MicrosOf(shortHorizon) {
			continue
		}
		record.Version, record.Ceiling = "copy of "+record.Version, w.grid.Start(raised).Millis()
		w.store.records[recordKey(claim.Node)] = leasing.Encode(recordKey(claim.Node), record)
		w.granted = append(w.granted, &window{node: claim.Node, floor: claim.Ceiling, ceiling: raised, isCopy: true})
	}
}

// backfill takes the whole past of a node, if the protocol offers one.
func (w *world) backfill(ahead time.Duration) {
	node, floor, err := w.admin(ahead).ClaimUnused(context.Background(), w.nodes, false)
	switch {
	case errors.Is(err, leasing.ErrNoUnusedNode), errors.Is(err, leasing.ErrMayForget):
	case err != nil:
		w.failf("backfill: %v", err)
	case w.everReserved[node]:
		w.failf("node %d was reserved once, and went to a backfill", node)
	default:
		win := &window{node: node, ceiling: floor}
		w.granted = append(w.granted, win)
		w.checkOverlap(win)
		w.checkSpareReach(win)
	}
}
