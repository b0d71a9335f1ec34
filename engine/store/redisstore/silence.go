package redisstore

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// silentAfter is how long a renewal's read may go unanswered before its connection is suspect.
const silentAfter = time.Second

type pooled interface{ PoolStats() *redis.PoolStats }

// pastSilence returns the first answer to read, which must be cheap and safe to repeat. What silenced one
// connection has usually silenced all the idle ones, and go-redis hands those out before it dials. Trying them in
// turn would outlast a lease, so a read that hangs is sent again on each of them at once, and on one more.
func pastSilence(ctx context.Context, pool pooled, read func(context.Context) *redis.Cmd) ([]string, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	answers := make(chan *redis.Cmd)
	ask := func() {
		select {
		case answers <- read(ctx):
		case <-ctx.Done():
		}
	}
	go ask()
	for pending, suspect := 1, time.After(silentAfter); ; {
		select {
		case answer := <-answers:
			if pending--; answer.Err() == nil || pending == 0 {
				return answer.StringSlice()
			}
		case <-suspect:
			for range pool.PoolStats().IdleConns + 1 {
				pending++
				go ask()
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
