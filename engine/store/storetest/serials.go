package storetest

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/firn/firn/engine/store"
)

// Serials tests an implementation of [store.Serials]. Each call of open must return another client of the
// same store, as another process would have. The suite leaves counters under keys of its own, and needs the
// store's clock, if it has one, to be within a few seconds of this host's. A [store.Resumer] may block a new key,
// which the suite then resumes.
func Serials(t *testing.T, open func(*testing.T) store.Serials) {
	run(t, open, "BadCalls", badSerialCalls)
	run(t, open, "Race", countsDoNotRepeat)
	run(t, open, "AddAndRaise", addAndRaise)
	run(t, open, "Blocked", lossBlocksEveryone)
	run(t, open, "Expiry", expiredPeriodStaysClosed)
	run(t, open, "Names", serialsAreKeptApart)
}

// createPeriod creates key, and returns a period of it that is under way.
func createPeriod(s store.Serials, key string) (store.SerialPeriod, error) {
	ctx, now := context.Background(), time.Now()
	p := store.SerialPeriod{Label: "007", Start: now.Add(-time.Minute), Expires: now.Add(time.Hour), Now: now, Limit: math.MaxInt64}
	if err := s.CreateSerial(ctx, key, `{"format": "日本"}`); err != nil {
		return p, err
	}
	found, err := s.ListSerials(ctx, key)
	if err != nil || len(found) != 1 || found[0].Key != key {
		return p, errors.Join(errors.New("ListSerials did not return the new key"), err)
	}
	p.Serial = found[0]
	if resumer, ok := s.(store.Resumer); ok {
		if _, err := s.AddSerial(ctx, p, 0); errors.Is(err, store.ErrCounterBlocked) {
			return p, resumer.Resume(ctx, store.ResumeNothingLost, key)
		}
	}
	return p, nil
}

func newPeriod(t *testing.T, s store.Serials, key string) store.SerialPeriod {
	t.Helper()
	p, err := createPeriod(s, key)
	expectError(t, err, nil)
	return p
}

func expectCount(t *testing.T, s store.Serials, p store.SerialPeriod, n, want int64, wantErr error) {
	t.Helper()
	count, err := s.AddSerial(context.Background(), p, n)
	expectError(t, err, wantErr)
	if count != want {
		t.Fatalf("AddSerial(%q, %s, %d) = %d, want %d", p.Key, p.Label, n, count, want)
	}
}

func addAndRaise(t *testing.T, a, b store.Serials, key string) {
	ctx, p := context.Background(), newPeriod(t, a, key)
	expectCount(t, a, p, 0, 0, nil)
	expectCount(t, a, p, 9, 9, nil)
	expectError(t, b.CreateSerial(ctx, key, "another"), nil)
	expectCount(t, b, p, 1, 10, nil)
	other := p
	other.Label, other.Limit = "8", 9
	expectCount(t, b, other, 10, 0, store.ErrCounterFull)
	expectCount(t, b, other, 9, 9, nil)
	expectCount(t, b, other, 1, 9, store.ErrCounterFull)
	expectError(t, b.RaiseSerial(ctx, other, 10), store.ErrCounterFull)
	other.Format = "another"
	_, err := b.AddSerial(ctx, other, 0)
	expectError(t, err, store.ErrCounterMismatch)

	// A double cannot tell these counts apart.
	expectError(t, a.RaiseSerial(ctx, p, 9), store.ErrCounterLowered)
	expectError(t, a.RaiseSerial(ctx, p, math.MaxInt64-2), nil)
	expectError(t, a.RaiseSerial(ctx, p, math.MaxInt64-3), store.ErrCounterLowered)
	expectCount(t, b, p, 1, math.MaxInt64-1, nil)
	expectCount(t, b, p, 2, math.MaxInt64-1, store.ErrCounterFull)
	if all, err := b.ListSerials(ctx); err != nil || !slices.Contains(all, p.Serial) {
		t.Errorf("ListSerials() = %v, %v", all, err)
	}
}

func lossBlocksEveryone(t *testing.T, a, b store.Serials, key string) {
	ctx, p := context.Background(), newPeriod(t, a, key)
	expectCount(t, a, p, 3, 3, nil)
	witness := p
	witness.Seen = 4
	expectCount(t, a, witness, 1, 3, store.ErrCounterBlocked)
	expectCount(t, b, p, 1, 3, store.ErrCounterBlocked)
	expectError(t, a.RaiseSerial(ctx, witness, 3), store.ErrCounterLowered)
	expectError(t, b.RaiseSerial(ctx, p, 3), nil) // too low, but b cannot know
	expectCount(t, a, witness, 1, 3, store.ErrCounterBlocked)
	expectCount(t, b, p, 1, 3, store.ErrCounterBlocked)
	expectError(t, b.RaiseSerial(ctx, p, 4), nil)
	expectCount(t, a, witness, 1, 5, nil)
}

func expiredPeriodStaysClosed(t *testing.T, a, b store.Serials, key string) {
	ctx, p := context.Background(), newPeriod(t, a, key)
	brief := p
	brief.Label = "6"
	// A busy machine may miss a short life, so it is tried again with a longer one.
	for life := time.Second; ; life *= 2 {
		brief.Now = time.Now()
		brief.Expires = brief.Now.Add(life).Truncate(time.Second)
		if _, err := a.AddSerial(ctx, brief, 1); !errors.Is(err, store.ErrPeriodClosed) || life > time.Minute {
			expectError(t, err, nil)
			break
		}
	}
	late := brief
	for deadline := brief.Expires.Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		brief.Now = time.Now()
		if _, err := a.AddSerial(ctx, brief, 0); err != nil || brief.Now.After(deadline) {
			expectError(t, err, store.ErrPeriodClosed)
			break
		}
	}
	p.Now = brief.Now
	expectCount(t, a, p, 1, 1, nil)
	_, err := b.AddSerial(ctx, late, 1)
	expectError(t, err, store.ErrPeriodClosed)
	expectError(t, b.RaiseSerial(ctx, late, 5), store.ErrPeriodClosed)
}

func badSerialCalls(t *testing.T, a, _ store.Serials, key string) {
	ctx := context.Background()
	done, cancel := context.WithCancel(ctx)
	cancel()
	expectError(t, a.CreateSerial(done, key, "f"), context.Canceled)
	p := store.SerialPeriod{Serial: store.Serial{Key: key}, Label: "1", Limit: 9}
	expectCount(t, a, p, 1, 0, store.ErrNoCounter)
	expectCount(t, a, p, -1, 0, store.ErrInvalid)
	if found, err := a.ListSerials(ctx, key); err != nil || len(found) != 0 {
		t.Errorf("ListSerials of a new key = %v, %v", found, err)
	}
	for _, p.Key = range badNames {
		expectError(t, a.CreateSerial(ctx, p.Key, "f"), store.ErrName)
		expectCount(t, a, p, 1, 0, store.ErrName)
	}
}

func serialsAreKeptApart(t *testing.T, a, b store.Serials, key string) {
	for _, name := range awkwardNames {
		expectCount(t, b, newPeriod(t, a, key+name), 1, 1, nil)
	}
}

func countsDoNotRepeat(t *testing.T, a, b store.Serials, key string) {
	clients := []store.Serials{a, b}
	var periods [racers]store.SerialPeriod
	raceToCount(t,
		func(k int) (err error) {
			periods[k], err = createPeriod(clients[k%2], key)
			return err
		},
		func(k int) (count int64, err error) {
			periods[k].Seen, err = clients[k%2].AddSerial(context.Background(), periods[k], 3)
			return periods[k].Seen - 2, err
		})
}
