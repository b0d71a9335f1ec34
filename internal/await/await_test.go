package await_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/firn/firn/internal/await"
)

func TestOutcomeGoesToTheCallerOrToAbandoned(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The call that ends just at the deadline may go either way, but never both or neither.
		for took := time.Second; took <= 3*time.Second; took += time.Second {
			for range 50 {
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
				began, late := time.Now(), make(chan int, 1)
				got, err := await.Result(ctx, func() (int, error) {
					time.Sleep(took)
					return 7, nil
				}, func(result int, _ error) { late <- result })
				waited := time.Since(began)
				cancel()
				time.Sleep(time.Minute)
				gaveUp := errors.Is(err, context.DeadlineExceeded)
				if waited != min(took, 2*time.Second) || gaveUp != (len(late) == 1) || gaveUp == (got == 7) || gaveUp && <-late != 7 {
					t.Fatalf("a call of %v: got %d, %v after %v", took, got, err, waited)
				}
			}
		}
	})
}
