package lease

import (
	"testing"
	"time"

	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/internal/core"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

// The keeper is held up between retiring one word and publishing the next.
func TestACallDuringAHandoverWaitsForTheNewNode(t *testing.T) {
	g, err := Open(t.Context(), memstore.New(), layout.Must(layout.New(41, 10, 12)))
	idtest.Check(t, err)
	g.keeper.stop()
	g.keeper.running.Wait()
	claims := g.keeper.client.Claims()
	floor := claims[0].Issuer.Retire() + 1
	claims[0].Issuer = core.NewLeased(g.grid, claims[0].Node, g.keeper.client.Engine, floor, claims[0].Ceiling)
	time.AfterFunc(50*time.Millisecond, func() { g.publish(claims, nil) })
	if _, err := g.Next(); err != nil {
		t.Error(err)
	}
}
