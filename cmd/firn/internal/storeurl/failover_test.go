package storeurl

import (
	"errors"
	"testing"

	"github.com/firn/firn/engine/store"
)

func FuzzParseFailover(f *testing.F) {
	modes := map[string]store.Failover{"skip": store.FailoverSkip, "block": 0, "trust": store.FailoverTrust}
	for _, name := range []string{"skip", "block", "trust", "", "Skip", "trust ", "Failover(3)"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got, err := parseFailover(name)
		want, known := modes[name]
		if known && (err != nil || got != want || got.String() != name) || !known && !errors.Is(err, ErrURL) {
			t.Errorf("parseFailover(%q) = %v, %v", name, got, err)
		}
	})
}
