package httpapi

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// A request for more than smallCount IDs is a batch. A smaller answer costs no more than its connection does.
	smallCount = 250
	// batchBudget is the IDs that one group of batches may have in memory: 22 MB as Snowflake IDs, 39 MB as UUIDs.
	batchBudget = 1_000_000
	// batchWait leaves a batch that has had to queue the time to be made and sent within writeTimeout.
	batchWait = 8 * time.Second
)

var errTooManyBatches = errors.New("too many large answers are under way")

// batches bounds the memory of large answers, which are whole before they are sent and last until they are read.
type batches struct {
	budget  *semaphore.Weighted
	waiting atomic.Int64
}

func newBatches() *batches {
	return &batches{budget: semaphore.NewWeighted(batchBudget)}
}

// admit waits until count more IDs fit. The caller must then call done.
func (b *batches) admit(ctx context.Context, count int) error {
	if b.budget.TryAcquire(int64(count)) {
		return nil
	}
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	waiting, cancel := context.WithTimeout(ctx, batchWait)
	defer cancel()
	if b.budget.Acquire(waiting, int64(count)) != nil {
		return cmp.Or(ctx.Err(), errTooManyBatches)
	}
	return nil
}

func (b *batches) done(count int) { b.budget.Release(int64(count)) }

// reply is the function reply, but it gives up on a client that is slow to read while other batches wait.
func (b *batches) reply(w http.ResponseWriter, contentType []string, body []byte) {
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		reply(w, contentType, body)
	}()
	for ticks := time.Tick(stallTime); ; {
		select {
		case <-sent:
			return
		case now := <-ticks:
			if b.waiting.Load() > 0 {
				_ = http.NewResponseController(w).SetWriteDeadline(now) // fails only if the connection has gone
			}
		}
	}
}
