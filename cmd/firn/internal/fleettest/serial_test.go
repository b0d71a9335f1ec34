//go:build unix

package fleettest

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

func TestAClockAYearAheadClosesNoSerial(t *testing.T) {
	t.Parallel()
	onEachStore(t, func(t *testing.T, url string, _ *testserver.Server) { wrongClockClosesNothing(t, url) })
}

func wrongClockClosesNothing(t *testing.T, url string) {
	s, err := storeurl.Open(ctx, url)
	idtest.Check(t, err)
	defer s.Close()
	serials := s.Serials
	open := func(now time.Time) *serial.Generator {
		g, err := serial.Open(ctx, serials, "clock", time.UTC, serial.WithWallClock(func() time.Time { return now }))
		idtest.Check(t, err)
		return g
	}
	now := time.Now()
	idtest.Check(t, open(now).Raise(ctx, 41))

	wrong := open(now.AddDate(1, 0, 0))
	_, statusErr := wrong.Status(ctx)
	_, nextErr := wrong.Next(ctx)
	for _, err := range []error{statusErr, nextErr} {
		if err != nil && !errors.Is(err, store.ErrPeriodClosed) { // Redis refuses a period that has not begun
			t.Error(err)
		}
	}
	if number, err := open(now).Next(ctx); !strings.HasSuffix(number, "00041") {
		t.Errorf("with the right time: %q, %v", number, err)
	}
}
