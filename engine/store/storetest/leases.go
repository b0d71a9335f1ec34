package storetest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/engine/store"
)

// Leases tests an implementation of [store.Leases]. Each call of open must return another client of the
// same store, as another process would have. The suite leaves records in namespaces of its own.
func Leases(t *testing.T, open func(*testing.T) store.Leases) {
	runClients := func(name string, check func(a, b leaseClient)) {
		run(t, open, name, func(t *testing.T, a, b store.Leases, namespace string) {
			check(leaseClient{t, a, namespace}, leaseClient{t, b, namespace})
		})
	}
	runClients("CompareAndSwap", compareAndSwap)
	runClients("History", historyIsCompared)
	runClients("Bytes", bytesAreKept)
	runClients("Names", namesAreKeptApart)
	runClients("JoinedNames", joinedNamesAreKeptApart)
	runClients("ManyKeys", manyKeysAreListed)
	runClients("BadCalls", badCallsAreRefused)
	runClients("Race", oneSwapWins)
}

type leaseClient struct {
	t         *testing.T
	store     store.Leases
	namespace string
}

func (c leaseClient) list(keys ...string) store.Snapshot {
	c.t.Helper()
	snapshot, err := c.store.List(context.Background(), c.namespace, keys...)
	expectError(c.t, err, nil)
	return snapshot
}

// swap writes under the present history. An empty old means that there is no record.
func (c leaseClient) swap(key, old, record string, want bool) {
	c.t.Helper()
	w := store.Write{Key: key, New: []byte(record), History: c.list(key).History}
	if old != "" {
		w.Old = []byte(old)
	}
	if swapped, err := c.store.Swap(context.Background(), c.namespace, w); err != nil || swapped != want {
		c.t.Fatalf("Swap(%q, %q, %.20q to %.20q) = %v, %v; want %v", c.namespace, key, old, record, swapped, err, want)
	}
}

func (c leaseClient) expect(want map[string]string, keys ...string) {
	c.t.Helper()
	got := c.list(keys...).Records
	if !maps.EqualFunc(got, want, func(a []byte, b string) bool { return string(a) == b }) {
		c.t.Fatalf("List(%q, %q) = %.80q, want %.80q", c.namespace, keys[:min(len(keys), 5)], got, want)
	}
}

func compareAndSwap(a, b leaseClient) {
	a.expect(nil)
	a.swap("k", "absent", "one", false)
	a.swap("k", "", "one", true)
	b.swap("k", "", "two", false)
	b.swap("k", "ONE", "two", false)
	b.swap("k", "one ", "two", false)
	b.swap("k", "one", "two", true)
	a.swap("k", "one", "late", false)
	a.swap("other", "", "three", true)
	b.expect(map[string]string{"k": "two", "other": "three"})
	b.expect(map[string]string{"k": "two"}, "k", "missing")
}

func historyIsCompared(a, b leaseClient) {
	before := a.list()
	w := store.Write{Key: "k", New: []byte("one"), History: before.History + "x"}
	if swapped, err := a.store.Swap(context.Background(), a.namespace, w); swapped || err != nil {
		a.t.Fatalf("Swap under another history = %v, %v; want false", swapped, err)
	}
	a.swap("k", "", "one", true)
	after := b.list()
	if after.History != before.History {
		a.t.Errorf("history went from %q to %q, though nothing was lost", before.History, after.History)
	}
	if forgets := after.History != ""; forgets != (after.Horizon > 0) || (forgets && after.Now.IsZero()) {
		a.t.Errorf("history %q with horizon %v and clock %v", after.History, after.Horizon, after.Now)
	}
	if !after.Now.IsZero() && time.Since(after.Now).Abs() > time.Minute {
		a.t.Errorf("the store's clock shows %v", after.Now)
	}
}

func bytesAreKept(a, b leaseClient) {
	everyByte := make([]byte, 100_000)
	for k := range everyByte {
		everyByte[k] = byte(k)
	}
	record := string(everyByte)
	a.swap("k", "", record, true)
	clear(b.list().Records["k"])
	b.expect(map[string]string{"k": record})
	b.swap("k", record[:len(record)-1]+"x", "two", false)
	b.swap("k", record, "two", true)
}

func namesAreKeptApart(a, b leaseClient) {
	longest := strings.Repeat("é", 64)
	want := map[string]string{longest: "longest"}
	a.swap(longest, "", "longest", true)
	for _, name := range awkwardNames {
		a.swap(name, "", "key "+name, true)
		want[name] = "key " + name
		leaseClient{a.t, a.store, a.namespace + name}.swap("k", "", "namespace "+name, true)
	}
	b.expect(want)
	for _, name := range awkwardNames {
		b.expect(map[string]string{name: "key " + name}, name)
		leaseClient{b.t, b.store, b.namespace + name}.expect(map[string]string{"k": "namespace " + name})
	}
}

// joinedNamesAreKeptApart catches a store that joins a namespace to a key with a character that names may have.
func joinedNamesAreKeptApart(a, b leaseClient) {
	for _, joint := range []string{"", "/", ":", ".", "-", "_", "|", "#", " "} {
		a.swap("x"+joint+"y", "", "outer", true)
		inner := leaseClient{b.t, b.store, b.namespace + joint + "x"}
		inner.expect(nil)
		inner.swap("y", "", "inner", true)
		a.expect(map[string]string{"x" + joint + "y": "outer"}, "x"+joint+"y")
	}
}

// manyKeysAreListed asks for as many keys as the largest pool does, which is more than some servers take at once.
func manyKeysAreListed(a, b leaseClient) {
	keys := make([]string, 1025)
	for k := range keys {
		keys[k] = "node/" + strconv.Itoa(k)
	}
	a.swap("node/0", "", "first", true)
	a.swap("node/1024", "", "last", true)
	a.swap("node/1025", "", "not asked for", true)
	b.expect(map[string]string{"node/0": "first", "node/1024": "last"}, keys...)
}

func badCallsAreRefused(a, b leaseClient) {
	history := a.list().History
	try := func(ctx context.Context, namespace, key string, want error) {
		_, listErr := a.store.List(ctx, namespace, key)
		_, swapErr := a.store.Swap(ctx, namespace, store.Write{Key: key, New: []byte("one"), History: history})
		if !errors.Is(listErr, want) || !errors.Is(swapErr, want) {
			a.t.Errorf("namespace %.20q, key %.20q: List: %v; Swap: %v; want %v", namespace, key, listErr, swapErr, want)
		}
	}
	for _, name := range badNames {
		try(context.Background(), name, "k", store.ErrName)
		try(context.Background(), a.namespace, name, store.ErrName)
	}
	done, cancel := context.WithCancel(context.Background())
	cancel()
	try(done, a.namespace, "k", context.Canceled)
	b.expect(nil)
}

// oneSwapWins has racers count in one record. A swap that two of them won would give both the same count.
func oneSwapWins(a, b leaseClient) {
	clients := []leaseClient{a, b}
	raceToCount(a.t, func(int) error { return nil }, func(k int) (int64, error) { return clients[k%2].take(k) })
	if count := countIn(a.list()); count != 3*racers*rounds {
		a.t.Errorf("the record counts %d after %d winning swaps of 3", count, racers*rounds)
	}
}

// take adds 3 to the count, and returns the first of the three. It can lose only to the other racers' wins.
func (c leaseClient) take(racer int) (int64, error) {
	for range racers * rounds {
		snapshot, err := c.store.List(context.Background(), c.namespace)
		if err != nil {
			return 0, err
		}
		count := countIn(snapshot)
		w := store.Write{Key: "count", Old: snapshot.Records["count"], New: fmt.Appendf(nil, "%d by %d", count+3, racer), History: snapshot.History}
		if won, err := c.store.Swap(context.Background(), c.namespace, w); won || err != nil {
			return count + 1, err
		}
	}
	return 0, errors.New("more swaps were lost than the other racers won")
}

func countIn(snapshot store.Snapshot) int64 {
	number, _, _ := strings.Cut(string(snapshot.Records["count"]), " ")
	count, _ := strconv.ParseInt(number, 10, 64)
	return count
}
