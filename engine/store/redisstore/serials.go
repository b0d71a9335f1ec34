package redisstore

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/counters"
)

// serialIndex is the set of all serial keys, since SCAN sees only one server of a cluster. It serves only
// for listing, and so need not change in the same atomic step as a key.
const serialIndex = "firn:serials"

var (
	addToIndexScript = newScript(`return redis.call('SADD', KEYS[1], ARGV[1])`)
	readIndexScript  = newScript(`return redis.call('SMEMBERS', KEYS[1])`)
)

// CreateSerial implements [store.Serials].
func (s *Store) CreateSerial(ctx context.Context, key, format string) error {
	if err := counters.Check(ctx, key); err != nil {
		return err
	}
	_, err := s.runSerial(ctx, createSerialScript, store.SerialPeriod{Serial: store.Serial{Key: key, Format: format}, Now: time.Now()})
	if err != nil {
		return err
	}
	return s.addToIndex(ctx, key)
}

func (s *Store) addToIndex(ctx context.Context, key string) error {
	if err := addToIndexScript.Run(ctx, s.client, []string{serialIndex}, key).Err(); err != nil {
		return fmt.Errorf("redisstore: adding %q to the list of serials: %w", key, err)
	}
	return nil
}

// ListSerials implements [store.Serials].
func (s *Store) ListSerials(ctx context.Context, keys ...string) ([]store.Serial, error) {
	if err := counters.Check(ctx, keys...); err != nil {
		return nil, err
	}
	return s.eachSerial(ctx, keys, onlyRead)
}

// eachSerial runs keyScript on keys, or on all if none is given, and returns those that exist.
func (s *Store) eachSerial(ctx context.Context, keys []string, action keyAction) (found []store.Serial, err error) {
	if len(keys) == 0 {
		if keys, err = readIndexScript.Run(ctx, s.client, []string{serialIndex}).StringSlice(); err != nil {
			return nil, fmt.Errorf("redisstore: listing serials: %w", err)
		}
	}
	var unreadable error
	for _, key := range slices.Compact(slices.Sorted(slices.Values(keys))) {
		p := store.SerialPeriod{Serial: store.Serial{Key: key}, Now: time.Now()}
		reply, err := s.runSerial(ctx, keyScript, p, string(action))
		if err != nil {
			return nil, err
		}
		unreadable = errors.Join(unreadable, counters.Verdict(reply[0]).Err(p, 0))
		if len(reply) == 3 {
			found = append(found, store.Serial{Key: key, Format: reply[1], Birth: reply[2]})
		}
	}
	return found, unreadable
}

// AddSerial implements [store.Serials]. If the client sends the script twice, numbers are skipped.
func (s *Store) AddSerial(ctx context.Context, p store.SerialPeriod, n int64) (count int64, err error) {
	return s.changePeriod(ctx, addSerialScript, p, n, p.Limit-n)
}

// RaiseSerial implements [store.Serials].
func (s *Store) RaiseSerial(ctx context.Context, p store.SerialPeriod, count int64) error {
	_, err := s.changePeriod(ctx, raiseSerialScript, p, count, p.Limit)
	return err
}

func (s *Store) changePeriod(ctx context.Context, script *redis.Script, p store.SerialPeriod, amount, highest int64) (int64, error) {
	if err := counters.CheckPeriod(ctx, p, amount); err != nil {
		return 0, err
	}
	reply, err := s.runSerial(ctx, script, p, p.Birth, p.Label, p.Start.UnixMilli(), p.Expires.UnixMilli(), p.Seen, amount, highest, counters.KeptPeriods)
	if err != nil {
		return 0, err
	}
	if reply[0] == "missing" {
		return 0, counters.Missing(p.Key)
	}
	count, err := strconv.ParseInt(reply[1], 10, 64)
	if err != nil {
		return 0, counters.Verdict("damaged").Err(p, 0)
	}
	err = counters.Verdict(reply[0]).Err(p, count)
	if reborn := reply[2] != ""; reborn {
		err = errors.Join(err, s.addToIndex(ctx, p.Key))
	}
	return count, err
}

// runSerial passes the keys and the first four arguments, which every serial script takes.
func (s *Store) runSerial(ctx context.Context, script *redis.Script, p store.SerialPeriod, more ...any) ([]string, error) {
	hash := redisKey("serial", p.Key)
	args := append([]any{s.durable, p.Format, rand.Text(), p.Now.UnixMilli()}, more...)
	reply, err := script.Run(ctx, s.client, []string{hash, hash + ":" + p.Label, slotVouchers()[slot(url.QueryEscape(p.Key))]}, args...).StringSlice()
	if err != nil {
		return nil, fmt.Errorf("redisstore: serial %q: %w", p.Key, err)
	}
	return reply, nil
}
