package redisstore

// A serial is a hash that never expires, firn:serial:{KEY}, and for each period a counter that does,
// firn:serial:{KEY}:LABEL. Times are Unix milliseconds. The fields of the hash are:
//
//	version       1
//	format        the client's text
//	born, birth   when the hash was made, and a random token that tells it from any earlier one
//	server        the server's history when it was last looked at; a new hash has none
//	lost          when a loss was last noticed, or 0; every period begun by then is blocked
//	resumed       1 once it has been resumed, which covers the loss of any earlier hash
//	dropped       the latest expiry among the periods that the hash no longer lists
//	p:LABEL       the period's expiry; a period listed here whose counter is gone has been lost
//	raised:LABEL  the loss that the period was last raised after
//
// The rule is that a hash which does not show the server's present history may have lost writes, unless a voucher
// covers it. A missing hash shows none.
//
// Counts stay strings throughout, since a Lua number holds only 53 bits. A script that only reads sets the variable
// reads first: it then reports a loss, and leaves the noting to the next write.
const serialLua = serverLua + voucherLua + `
local hash, counter = KEYS[1], KEYS[2]
local durable, format, token, clientTime = ARGV[1] == '1', ARGV[2], ARGV[3], ARGV[4]

requirePrimary(durable)
local policy = infoField('memory', 'maxmemory_policy', durable)
if policy and policy ~= 'noeviction' then
	fail('ERR firn: maxmemory-policy is ' .. policy .. ', which can evict a counter and so repeat its numbers; set it to noeviction')
end

local micros = serverTime(durable)
local now = tonumber(micros == '' and clientTime or string.sub(micros, 1, -4))
local server = durable and '' or serverHistory()

-- No period may be used more than this long before it starts, so a loss cannot have touched later ones.
local skew = 5000

local function whole(number)
	return string.format('%.0f', number)
end

local function write(...)
	return reads or redis.call(...)
end

-- s is the hash, and fault is what is wrong with it, if anything.
local exists = redis.call('EXISTS', hash) == 1
local f = redis.pcall('HMGET', hash, 'version', 'format', 'born', 'birth', 'server', 'lost', 'dropped', 'resumed')
local s = {format = f[2], born = tonumber(f[3] or ''), birth = f[4], server = f[5],
	lost = tonumber(f[6] or ''), dropped = tonumber(f[7] or ''), resumed = f[8]}
local fault
if (tonumber(f[1] or '') or 0) > 1 then
	fault = 'in format ' .. f[1] .. ', and this release reads up to 1'
elseif exists and not (f[1] == '1' and s.format and s.born and s.birth and s.server and s.lost and s.dropped) then
	fault = 'damaged'
end

local function create()
	s = {format = format, born = now, birth = token, server = '', lost = 0, dropped = 0}
	write('HSET', hash, 'version', '1', 'format', format, 'born', whole(now), 'birth', token,
		'server', '', 'lost', '0', 'dropped', '0')
end

local function setLost(time)
	s.lost = time
	if not durable then
		s.server = server
	end
	write('HSET', hash, 'lost', whole(time), 'server', s.server)
end

-- Each new loss gets a later time than the last, whatever the clock says, and so outdates every raise.
local function noteLoss()
	setLost(math.max(now, s.lost + 1, s.born + 1))
end

-- resume forgets the raises with the loss, since the next loss may get an earlier time than theirs.
local function resume()
	setLost(0)
	s.resumed = true
	write('HSET', hash, 'resumed', '1')
	for _, field in ipairs(redis.call('HKEYS', hash)) do
		if string.find(field, '^raised:') then
			write('HDEL', hash, field)
		end
	end
end

-- redeem resumes the key if a voucher covers it, which each does only once.
local function redeem()
	if durable then
		return
	end
	local voucher = voucherKey(KEYS[3])
	if redis.call('EXISTS', voucher) == 0 or redis.pcall('HEXISTS', voucher, hash) == 1 then
		return
	elseif redis.pcall('HGET', voucher, 'state') == voucherState() then
		write('HSET', voucher, hash, '1')
		resume()
	else
		write('DEL', voucher) -- or it would hold again if its slot moved back
	end
end

local function checkHistory()
	if not durable and s.server ~= server then
		noteLoss()
	end
end
`

// A loss dated by a wrong clock would block the wrong periods. If the two clocks differ, the first write dates it.
var createSerialScript = newScript(`local reads = false` + serialLua + `
if not exists then
	create()
	redeem()
	if math.abs(now - tonumber(clientTime)) <= skew then
		checkHistory()
	end
end
return {'done'}
`)

// A keyAction is the fifth argument of keyScript.
type keyAction string

const (
	onlyRead      keyAction = "read"
	redeemVoucher keyAction = "redeem" // resume the key if a voucher covers it
	forceResume   keyAction = "resume"
)

// Result: a verdict, then the format and the birth if the key exists.
var keyScript = newScript(`local reads = ARGV[5] == 'read'` + serialLua + `
if fault or not exists then
	return {fault or 'done'}
end
if not reads then
	redeem()
end
if ARGV[5] == 'resume' then
	resume()
end
return {'done', s.format, s.birth}
`)

// periodLua notices losses, and refuses a period that may not be used at all.
// Result: a verdict, the count, and whether the hash had to be made again.
const periodLua = serialLua + `
local birth, label, start, expires = ARGV[5], ARGV[6], tonumber(ARGV[7]), tonumber(ARGV[8])
local seen, amount, highest, keptPeriods = ARGV[9], ARGV[10], ARGV[11], tonumber(ARGV[12])

-- below compares two counts. The second may be negative.
local function below(a, b)
	return string.sub(b, 1, 1) ~= '-' and (#a < #b or #a == #b and a < b)
end
local function above(a, b)
	return a ~= b and not below(a, b)
end

local stored = redis.pcall('GET', counter)
local count, reborn = stored or '0', ''
local function answer(verdict)
	return {verdict, count, reborn}
end
if count ~= '0' and not (type(count) == 'string' and string.match(count, '^[1-9]%d*$')) then
	return {'damaged', '0', ''}
end

if not exists and birth == '' then
	return answer('missing')
end
-- The clocks are compared before anything is written. A loss dated by a wrong clock would block the wrong periods.
if expires <= now then
	return answer('expired')
elseif not durable and start > now + skew then
	return answer('early')
end

if fault then
	return answer(fault)
elseif not exists then
	create()
	reborn = reads and '' or '1'
end
redeem()
checkHistory()
-- This client saw an earlier hash, which shows a loss even on a durable server. It dates from when the hash was
-- made again, so a raise since then stands.
if s.birth ~= birth and not s.resumed and s.lost < s.born then
	setLost(s.born)
end

local function blocked()
	return s.lost > 0 and start <= s.lost + skew and (tonumber(redis.call('HGET', hash, 'raised:' .. label) or '') or 0) < s.lost
end

if s.format ~= format then
	return answer('mismatch')
end

local listed = redis.call('HEXISTS', hash, 'p:' .. label) == 1
if not listed and expires <= s.dropped then
	return answer('expired')
end
-- A counter that is gone may have expired by a clock that scripts cannot read. A stand-in shows whether it has.
if micros == '' and listed and not stored and not reads then
	redis.call('SET', counter, '0')
	redis.call('PEXPIREAT', counter, whole(expires))
	if redis.call('DEL', counter) == 0 then
		return answer('expired')
	end
end
-- A loss that is known already is not noted again, or it would reach into the next period.
local short = below(count, seen) or listed and not stored
if short and not blocked() then
	noteLoss()
end

-- unlistOldest closes old periods for good. It spares the latest, which a clock that leaps ahead calls expired too.
local function unlistOldest()
	local fields, periods = redis.call('HGETALL', hash), {}
	for i = 1, #fields, 2 do
		local old, expiry = string.match(fields[i], '^p:(.*)'), tonumber(fields[i + 1])
		if old and expiry then
			periods[#periods + 1] = {label = old, expiry = expiry}
		end
	end
	table.sort(periods, function(a, b) return a.expiry < b.expiry end)
	for i = 1, #periods - keptPeriods do
		local old = periods[i]
		if old.expiry <= now then
			s.dropped = math.max(s.dropped, old.expiry)
			redis.call('HSET', hash, 'dropped', whole(s.dropped))
			redis.call('HDEL', hash, 'p:' .. old.label, 'raised:' .. old.label)
		end
	end
end

-- keep follows a write to the counter. It fails if the expiry has passed by a clock that scripts cannot read.
local function keep()
	if not listed then
		redis.call('HSET', hash, 'p:' .. label, whole(expires))
		unlistOldest()
	end
	redis.call('PEXPIREAT', counter, whole(expires))
	count = redis.call('GET', counter)
	return count and answer('done') or {'expired', '0', reborn}
end
`

// The count may be at most highest before the amount is added.
var addSerialScript = newScript(`local reads = ARGV[10] == '0'` + periodLua + `
if short then
	return answer('blocked')
elseif blocked() then
	return answer('unsure')
elseif above(count, highest) then
	return answer('full')
elseif reads then
	return answer('done')
end
redis.call('INCRBY', counter, amount)
return keep()
`)

var raiseSerialScript = newScript(`local reads = false` + periodLua + `
if below(amount, count) or below(amount, seen) then
	return answer('lowered')
elseif above(amount, highest) then
	return answer('full')
end
redis.call('SET', counter, amount)
redis.call('HSET', hash, 'raised:' .. label, whole(math.max(s.lost, s.born)))
return keep()
`)
