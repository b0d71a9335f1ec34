package bench

import (
	"context"
	"database/sql"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/firn/firn/engine/autoinc"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/internal/testkit/testserver"
)

// BenchmarkBatching has 1 and 64 callers take one value at a time from one key on PostgreSQL.
func BenchmarkBatching(b *testing.B) {
	ctx := context.Background()
	db, s := openCounterDB(b, testserver.Postgres(b))
	serials, err := serial.Open(ctx, s, "bench", time.UTC, serial.WithWidth(12))
	check(b, err)
	ids, err := autoinc.Open(ctx, []*sql.DB{db}, "bench")
	check(b, err)
	crowds := func(kind string, next func() error) {
		b.Run(kind+"-alone", func(b *testing.B) { callTogether(b, 1, next) })
		b.Run(kind+"-crowd", func(b *testing.B) { callTogether(b, 64, next) })
	}
	crowds("serial", func() error { _, err := serials.Next(ctx); return err })
	crowds("autoinc", func() error { _, err := ids.Next(ctx); return err })
}

func callTogether(b *testing.B, callers int, next func() error) {
	var calls atomic.Int64
	var wg sync.WaitGroup
	for range callers {
		wg.Go(func() {
			for calls.Add(1) <= int64(b.N) {
				if err := next(); err != nil {
					b.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
}
