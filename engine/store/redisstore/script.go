package redisstore

import "github.com/redis/go-redis/v9"

// newScript makes a script that returns its errors instead of raising them. Before version 7 Redis puts its own
// words in front of a raised error, and a client drops its connection to a demoted primary only if the error
// starts with READONLY. A boolean argument arrives as '1' or '0'.
func newScript(body string) *redis.Script {
	return redis.NewScript(`local ok, result = pcall(function() ` + body + `
end)
if ok then
	return result
end
local message = type(result) == 'table' and result.err or tostring(result)
return {err = string.match(message, 'READONLY .*') or message}
`)
}

// serverLua is what scripts ask about the server. A function that gets no answer ends the script with an error,
// unless it is told that the server may hide the answer.
const serverLua = `
local function fail(message)
	error({err = message})
end

local function refuse(command)
	fail('ERR firn: this server hides ' .. command .. ' from scripts, so lost data would go unnoticed; add +' .. string.lower(command) ..
		' to the ACL of the account, or undo the rename-command that hides it; Redis Cloud and Redis Software never allow' ..
		' INFO in scripts, so use another store there')
end

local sections = {}

-- infoField returns one field of INFO, or false.
local function infoField(section, name, mayHide)
	sections[section] = sections[section] or redis.pcall('INFO', section)
	local info = sections[section]
	return type(info) == 'string' and string.match(info, '\n' .. name .. ':([^\r\n]+)') or not mayHide and refuse('INFO')
end

local function requirePrimary(mayHide)
	if (infoField('replication', 'role', mayHide) or 'master') ~= 'master' then
		fail('READONLY firn: this server is a replica; connect to its primary')
	end
end

-- serverHistory changes with every restart and every promotion.
local function serverHistory()
	return infoField('server', 'run_id') .. '/' .. infoField('replication', 'master_replid')
end

-- serverTime returns Unix microseconds as text, or ''.
local function serverTime(mayHide)
	local now = redis.pcall('TIME')
	if now[1] then
		return now[1] .. string.format('%06d', now[2])
	end
	return mayHide and '' or refuse('TIME')
end
`
