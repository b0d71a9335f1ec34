package service_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/internal/testkit/testserver"
)

func TestOpenCreatesNothingAndItsErrorsTellTheCause(t *testing.T) {
	server := testserver.Postgres(t)
	b, err := storeurl.Open(ctx, server.URL)
	idtest.Check(t, err)
	defer b.Close()
	counters, kinds := service.Counters{Store: b}, []service.Kind{service.AutoInc, service.Segment, service.Serial}
	for _, kind := range kinds {
		if _, err := counters.Open(ctx, kind, "new"); !errors.Is(err, store.ErrNoCounter) || service.IsBadInput(err) {
			t.Errorf("%s, a new key: %v", kind, err)
		}
		if _, err := counters.Open(ctx, kind, "\x00"); !service.IsBadInput(err) {
			t.Errorf("%s, a bad key: %v", kind, err)
		}
		if _, err := (service.Counters{}).Open(ctx, kind, "new"); !service.IsBadInput(err) {
			t.Errorf("%s, no store: %v", kind, err)
		}
	}
	var tables int
	if err := b.Database.QueryRow("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").Scan(&tables); err != nil || tables != 0 {
		t.Errorf("%d tables, %v", tables, err)
	}

	_, err = service.Counters{Store: b, Step: 5}.Create(ctx, service.AutoInc, "wide", nil)
	idtest.Check(t, err)
	source, err := counters.Open(ctx, service.AutoInc, "wide")
	idtest.Check(t, err)
	if values, err := source.Append(ctx, nil, 2, service.Style{After: " "}); err != nil || string(values) != "1 6 " {
		t.Errorf("a key with a step of its own gave %q, %v", values, err)
	}

	server.Kill()
	for _, kind := range kinds {
		if _, err := counters.Open(ctx, kind, "new"); err == nil || errors.Is(err, store.ErrNoCounter) || service.IsBadInput(err) {
			t.Errorf("%s, the store down: %v", kind, err)
		}
	}
}

func TestAStoreOfLeasesAloneSaysWhatItLacks(t *testing.T) {
	counters := service.Counters{Store: storeurl.Store{Leases: struct{ store.Leases }{}}}
	if found, err := counters.List(ctx, ""); len(found) != 0 || !service.IsBadInput(err) || !strings.Contains(err.Error(), "keeps no counters") {
		t.Errorf("listed %v, %v", found, err)
	}
	for _, kind := range []service.Kind{service.AutoInc, service.Segment, service.Serial} {
		_, listErr := counters.List(ctx, kind)
		_, openErr := counters.Open(ctx, kind, "a")
		_, createErr := counters.Create(ctx, kind, "a", nil)
		for _, err := range []error{listErr, openErr, createErr, counters.Raise(ctx, kind, "a", 5)} {
			if !service.IsBadInput(err) || !strings.Contains(err.Error(), "kind "+string(kind)+" needs") {
				t.Errorf("%s: %v", kind, err)
			}
		}
	}
}
