package redisstore

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firn/firn/engine/store"
	"github.com/firn/firn/engine/store/internal/records"
)

// A namespace is one hash, so that eviction takes all of it or nothing. Each record is a field with this
// prefix. The field "birth" tells the hash from any earlier one of the same name.
const recordPrefix = "r:"

// leaseLua starts both scripts. Without a history nothing would show an eviction, so a durable server may not
// evict. The volatile policies spare the hash, which has no expiry.
const leaseLua = serverLua + `
local durable = ARGV[1] == '1'
requirePrimary(durable)
local policy = durable and infoField('memory', 'maxmemory_policy', true)
if policy and string.find(policy, '^allkeys') then
	fail('ERR firn: maxmemory-policy is ' .. policy .. ', which can evict leases, so this server is not durable;' ..
		' set it to noeviction, or do not declare the server durable')
end
`

// listScript gives a new hash its birth even though it only reads. Otherwise a namespace that was used and
// flushed between a List and its Swap would look untouched. The server's time is part of the birth, since a
// client may send the same call twice.
//
// ARGV: durable, a random token, then fields. Result: time, history, then fields and their values.
var listScript = newScript(leaseLua + `
local result = {serverTime(durable), ''}
if not durable then
	local server = serverHistory()
	local birth = redis.call('HGET', KEYS[1], 'birth')
	if not birth then
		birth = result[1] .. '-' .. ARGV[2]
		redis.call('HSET', KEYS[1], 'birth', birth)
	end
	result[2] = server .. '/' .. birth
end
if #ARGV == 2 then
	for _, item in ipairs(redis.call('HGETALL', KEYS[1])) do
		result[#result + 1] = item
	end
end
for i = 3, #ARGV do
	local record = redis.call('HGET', KEYS[1], ARGV[i])
	if record then
		result[#result + 1] = ARGV[i]
		result[#result + 1] = record
	end
end
return result
`)

// ARGV: durable, history, field, whether a record must exist, old record, new record.
var swapScript = newScript(leaseLua + `
local history = ''
if not durable then
	history = serverHistory() .. '/' .. (redis.call('HGET', KEYS[1], 'birth') or '')
end
if history ~= ARGV[2] or redis.call('HGET', KEYS[1], ARGV[3]) ~= (ARGV[4] == '1' and ARGV[5]) then
	return 0
end
redis.call('HSET', KEYS[1], ARGV[3], ARGV[6])
return 1
`)

// List implements [store.Leases].
func (s *Store) List(ctx context.Context, namespace string, keys ...string) (snapshot store.Snapshot, err error) {
	if err := records.Check(ctx, namespace, keys...); err != nil {
		return store.Snapshot{}, err
	}
	args := []any{s.durable, rand.Text()}
	for _, key := range keys {
		args = append(args, recordPrefix+key)
	}
	read := func(ctx context.Context) *redis.Cmd {
		return listScript.Run(ctx, s.client, []string{redisKey("leases", namespace)}, args...)
	}
	// A whole namespace is too much to ask twice of a server that may only be slow.
	var reply []string
	if pool, ok := s.client.(pooled); ok && len(keys) > 0 {
		reply, err = pastSilence(ctx, pool, read)
	} else {
		reply, err = read(ctx).StringSlice()
	}
	if err != nil {
		return store.Snapshot{}, fmt.Errorf("redisstore: listing namespace %q: %w", namespace, err)
	}
	snapshot = store.Snapshot{Records: make(map[string][]byte, len(reply)/2), History: reply[1]}
	if micros, err := strconv.ParseInt(reply[0], 10, 64); err == nil {
		snapshot.Now = time.UnixMicro(micros)
	}
	if !s.durable {
		snapshot.Horizon = s.horizon
	}
	for fields := reply[2:]; len(fields) >= 2; fields = fields[2:] {
		if key, isRecord := strings.CutPrefix(fields[0], recordPrefix); isRecord {
			snapshot.Records[key] = []byte(fields[1])
		}
	}
	return snapshot, nil
}

// Swap implements [store.Leases].
func (s *Store) Swap(ctx context.Context, namespace string, w store.Write) (swapped bool, err error) {
	if err := records.Check(ctx, namespace, w.Key); err != nil {
		return false, err
	}
	swapped, err = swapScript.Run(ctx, s.client, []string{redisKey("leases", namespace)},
		s.durable, w.History, recordPrefix+w.Key, w.Old != nil, w.Old, w.New).Bool()
	if err != nil {
		return false, fmt.Errorf("redisstore: writing %q in namespace %q: %w", w.Key, namespace, err)
	}
	return swapped, nil
}
