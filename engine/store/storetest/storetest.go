// Package storetest checks that a store keeps the duties listed on the interfaces of package store.
package storetest

import (
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
)

// awkwardNames are good names that a careless store would confuse, or take for syntax.
var awkwardNames = []string{
	"a", "A", "a ", " a", "á", "a\u0301", "日本", "😀", "a/b", "a_b", "a%2Fb", "a+b", "a b", `a\b`, "../a", ".", "..",
	"a}", "{a}", "a:b", "a*", "%", "_", "'; DROP TABLE a; --", `"`, "$1", "?", "birth", "lock", "con",
}

var badNames = []string{"", "a\x00b", "a\nb", "\xff", strings.Repeat("a", 129), strings.Repeat("a", 1<<20)}

// freshName lets a suite run again and again on one server.
func freshName() string { return "storetest-" + strings.ToLower(rand.Text()[:16]) }

// run gives check two clients of the store, and a key that nothing has used.
func run[S any](t *testing.T, open func(*testing.T) S, name string, check func(t *testing.T, a, b S, key string)) {
	t.Run(name, func(t *testing.T) { check(t, open(t), open(t), freshName()) })
}

// expectError stops the test unless err is want, which may be nil.
func expectError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got error %.300v, want %v", err, want)
	}
}

// racers is how many goroutines share two clients, and rounds how many values each takes.
const racers, rounds = 8, 10

// raceToCount has several goroutines call create once and take many times. Take must give 1, 4, 7 and so on.
func raceToCount(t *testing.T, create func(racer int) error, take func(racer int) (int64, error)) {
	got := make([]int64, racers*rounds)
	var wg sync.WaitGroup
	for racer := range racers {
		wg.Go(func() {
			err := create(racer)
			for round := 0; round < rounds && err == nil; round++ {
				got[racer*rounds+round], err = take(racer)
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	slices.Sort(got)
	for k, value := range got {
		if value != int64(1+3*k) {
			t.Fatalf("the racers got %v", got)
		}
	}
}
