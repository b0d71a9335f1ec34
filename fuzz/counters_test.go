package fuzz

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/memstore"
	"github.com/firn/firn/fuzz/internal/rig"
	"github.com/firn/firn/internal/testkit/idtest"
)

// FuzzSerialFormat feeds the parser of a stored format.
func FuzzSerialFormat(f *testing.F) {
	f.Add(`{"version":1,"period":"day","width":4,"prefix":"A","zone":"CST","offset":28800}`)
	f.Add(`{"version":1,"period":"hour","width":5,"prefix":"","zone":"Asia/Tokyo","offset":32400}`)
	f.Add(`{"version":2}`)
	f.Add(`{"version":2,"period":"never","width":5,"prefix":"","zone":"UTC","offset":0}`)
	f.Fuzz(func(t *testing.T, text string) {
		ctx, s := context.Background(), memstore.New()
		idtest.Check(t, s.CreateSerial(ctx, "k", text))
		g, err := serial.OpenExisting(ctx, s, "k")
		if err != nil {
			if !errors.Is(err, store.ErrBadRecord) && !strings.Contains(err.Error(), "time zone database") {
				t.Fatal(err)
			}
			return
		}
		numbers := make([]string, 9)
		if _, err := g.Fill(ctx, numbers); err != nil || numbers[0] >= numbers[8] || len(numbers[0]) != len(numbers[8]) {
			t.Fatalf("%v gave %q, %v", g, numbers, err)
		}
	})
}

// FuzzSerialClocks has clients with wandering clocks take, raise and restart on one key. Each pair of bytes
// is a client and its action, then a step of its clock.
func FuzzSerialClocks(f *testing.F) {
	f.Add(uint8(0), []byte{0, 0, 1, 4, 2, 0, 4, 2, 8, 252, 16, 10, 0, 0, 17, 246, 1, 0, 12, 9, 0, 0})
	f.Add(uint8(4), []byte{0, 0, 16, 40, 16, 216, 9, 0, 1, 1})
	f.Fuzz(func(t *testing.T, setup uint8, script []byte) { playSerialClocks(t, setup, script, rig.Tally{}) })
}

func TestSeededSerialClocks(t *testing.T) {
	t.Parallel()
	tally := rig.Tally{}
	for seed := range scripts(100) {
		script := seededBytes(seed, 120)
		// With steps of any size the clients would seldom meet in one period, so each script has a largest step.
		for k := 1; k < len(script); k += 2 {
			script[k] = byte(int8(script[k]) / int8(1<<(seed%7)))
		}
		playSerialClocks(t, uint8(seed), script, tally)
	}
	requireTallied(t, tally, "a number", "a raise", "a full counter", "a closed period")
}

func playSerialClocks(t *testing.T, setup uint8, script []byte, tally rig.Tally) {
	ctx, s := context.Background(), memstore.New()
	zone, err := time.LoadLocation([]string{"America/New_York", "Australia/Lord_Howe", "Pacific/Kiritimati"}[setup/3%3])
	idtest.Check(t, err)
	var clocks [4]time.Time
	var clients [4]*serial.Generator
	restart := func(k int) {
		clients[k], err = serial.Open(ctx, s, "k", zone, serial.WithPeriod(serial.Period(setup%3)), serial.WithWidth(1),
			serial.WithWallClock(func() time.Time { return clocks[k] }))
		idtest.Check(t, err)
	}
	for k := range clients {
		clocks[k] = time.Date(2018, 11, 4, 5, 0, 0, 0, time.UTC) // New York is about to repeat an hour
		restart(k)
	}
	issued := make(map[string]bool)
	for ; len(script) >= 2; script = script[2:] {
		k, step := int(script[0]%4), 15*time.Minute
		if script[0]&16 != 0 {
			step = 24 * time.Hour
		}
		clocks[k] = clocks[k].Add(time.Duration(int8(script[1])) * step)
		switch action := script[0] / 4 % 4; action {
		case 2:
			restart(k)
		case 3:
			if clients[k].Raise(ctx, int64(script[1]%11)) == nil { // a refusal is as good as a success
				tally["a raise"]++
			}
		default:
			numbers := make([]string, 1+2*action)
			n, err := clients[k].Fill(ctx, numbers)
			switch tally["a number"] += n; {
			case errors.Is(err, store.ErrCounterFull):
				tally["a full counter"]++
			case errors.Is(err, store.ErrPeriodClosed):
				tally["a closed period"]++
			case err != nil:
				t.Fatal(err)
			}
			for _, number := range numbers[:n] {
				if issued[number] || len(number) != []int{8, 6, 5}[setup%3] {
					t.Fatalf("%s is a repeat, or has the wrong length", number)
				}
				issued[number] = true
			}
		}
	}
}
