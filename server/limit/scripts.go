package limit

import (
	"sync"

	"github.com/redis/go-redis/v9"
)

// logSource keeps a log of grants in a Redis list, by Redis' clock.
//
// Each entry holds when it expires and the running total of grants before and
// after it, so what a log holds is a subtraction, and its oldest live entry a
// binary search. The last entry also sums up the whole log, so that most
// charges read nothing else. A refusal writes nothing.
const logSource = `
local call, pack, unpack, floor, min, max = redis.call, struct.pack, struct.unpack, math.floor, math.min, math.max
local ENTRY = '<dddddd' -- expires, after, before; then the log's base, oldest and kept
local window, slot, cursor = unpack('<dd', ARGV[1])
local clock = call('TIME')
local now = clock[1] * 1000000 + clock[2]

---@class Log
---@field key string
---@field expires number  when the last entry expires; 0 if all have
---@field before number   the running total before the last entry
---@field total number    the running total after it
---@field base number     the running total before the oldest live entry
---@field oldest number   when that entry expires
---@field kept number     when the key itself expires
---@field dead number     how many expired entries await the next write; -1 for all

--- Finds the first entry whose expiry (field 1) or total (field 2) exceeds
--- above, as the last entry's must. Steps double, then halve.
---@param key string
---@param field integer
---@param above number
---@param low integer  an index known to come before it
---@return integer index, string entry
local function search(key, field, above, low)
  local step, high, found = 1, nil, nil
  while not high or high - low > 1 do
    local probe = high and floor((low + high) / 2) or low + step
    local entry = call('LINDEX', key, probe)
    if not entry or select(field, unpack('<dd', entry)) > above then
      high, found = probe, entry
    else
      low, step = probe, step * 2
    end
  end
  return high, found
end

---@param key string
---@param dead integer
---@return Log
local function empty(key, dead)
  return {key = key, expires = 0, before = 0, total = 0, base = 0, oldest = now + window, kept = 0, dead = dead}
end

---@param key string
---@return Log
local function open(key)
  local last = call('LINDEX', key, '-1')
  if not last then return empty(key, 0) end
  local expires, total, before, base, oldest, kept = unpack(ENTRY, last)
  if expires <= now then return empty(key, -1) end
  local dead, entry, _ = 0, nil, nil
  if oldest <= now then
    dead, entry = search(key, 1, now, 0)
    oldest, _, base = unpack(ENTRY, entry)
  end
  return {key = key, expires = expires, before = before, total = total, base = base, oldest = oldest, kept = kept, dead = dead}
end

---@param log Log
---@param count number
---@param expires number
local function append(log, count, expires)
  if log.dead < 0 then
    call('DEL', log.key)
  elseif log.dead > 0 then
    call('LTRIM', log.key, log.dead, '-1')
  end
  expires = max(expires, log.expires) -- the clock may step back
  local merge = floor(expires / slot) == floor(log.expires / slot)
  local extend = log.kept < expires
  if extend then log.kept = expires + window / 10 end
  if not merge then log.before = log.total end
  if log.before == log.base then log.oldest = expires end
  log.expires, log.total, log.dead = expires, log.total + count, 0
  local entry = pack(ENTRY, expires, log.total, log.before, log.base, log.oldest, log.kept)
  if merge then call('LSET', log.key, '-1', entry) else call('RPUSH', log.key, entry) end
  if extend then call('PEXPIRE', log.key, math.ceil((log.kept - now) / 1000)) end
end
`

// chargeSource decides a round. KEYS are the epoch and, for each claim, its
// log, its account's log if it has one and its meter if it has a burst. ARGV
// are the claims and the epoch that the caller knows. The reply is the
// verdicts, or empty under another epoch.
var chargeSource = sync.OnceValue(func() string {
	return `if redis.call('GET', KEYS[1]) ~= ARGV[2] then return '' end` + logSource + `
local function redis_rate(KEYS, ARGV)` + meterSource() + `end

--- Takes cost from a burst, and returns what is left of it.
---@param key string
---@param burst number
---@param limit number
---@param cost number
---@return number
local function meter(key, burst, limit, cost)
  -- The meter's arithmetic is in floats; a microsecond of slack absorbs their rounding.
  local interval = window / limit
  burst = burst + 1 / interval
  local reply = redis_rate({key}, {burst, limit, window / 1000000, cost})
  return burst - tonumber(reply[4]) * 1000000 / interval
end

--- Returns the time until size more fit under limit: a window if they never will.
---@param log Log
---@param size number
---@param limit number
---@return number
local function wait(log, size, limit)
  local excess = log.total - log.base + size - limit
  if excess <= 0 then return 0 end
  if size > limit then return window end
  if excess == 1 then return log.oldest - now end
  local _, entry = search(log.key, 2, log.base + excess - 1, -1)
  return unpack('<d', entry) - now
end

local verdicts, k = {}, 2
while cursor <= #ARGV[1] do
  local size, charges, limit, burst, accountLimit
  size, charges, limit, burst, accountLimit, cursor = unpack('<ddddd', ARGV[1], cursor)

  local log, account, meterKey, tokens = open(KEYS[k]), nil, nil, nil
  local room = limit - (log.total - log.base)
  k = k + 1
  if accountLimit > 0 then
    account, k = open(KEYS[k]), k + 1
    room = min(room, accountLimit - (account.total - account.base))
  end
  if burst > 0 then
    meterKey, k = KEYS[k], k + 1
    tokens = meter(meterKey, burst, limit, 0)
    room = min(room, floor(tokens))
  end

  local granted = max(0, min(charges, floor(room / size)))
  local cost = granted * size
  if cost > 0 then
    append(log, cost, now + window)
    if account then append(account, cost, now + window) end
    if meterKey then tokens = meter(meterKey, burst, limit, cost) end
  end

  local delay, byAccount = 0, 0
  if granted < charges then
    delay = wait(log, size, limit)
    if meterKey then delay = max(delay, math.ceil((size - tokens) * window / limit)) end
    local accountDelay = account and wait(account, size, accountLimit) or 0
    if accountDelay > delay then delay, byAccount = accountDelay, 1 end
  end
  verdicts[#verdicts + 1] = pack('<ddddd', granted, max(0, room - cost), log.oldest - now, delay, byAccount)
end
return table.concat(verdicts)
`
})

// restoreScript merges grants into the logs in KEYS. After the header, ARGV
// holds for each its packed pairs of lifetime and count.
var restoreScript = redis.NewScript(logSource + `
for k, key in ipairs(KEYS) do
  local grants, numbers = {}, ARGV[k + 1]
  for _, entry in ipairs(call('LRANGE', key, 0, -1)) do
    local expires, after, before = unpack(ENTRY, entry)
    if expires > now then grants[#grants + 1] = {expires, after - before} end
  end
  for at = 1, #numbers, 16 do
    local lifetime, count = unpack('<dd', numbers, at)
    grants[#grants + 1] = {now + lifetime, count}
  end
  table.sort(grants, function(a, b) return a[1] < b[1] end)
  local log = empty(key, -1)
  for _, grant in ipairs(grants) do append(log, grant[2], grant[1]) end
end
return 0
`)

// greetScript notes that a replica is alive, and returns the epoch and the
// number of replicas. KEYS are the epoch and the replicas; ARGV are this
// replica, how long it counts and how long the keys last, in milliseconds.
var greetScript = redis.NewScript(`
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local epoch = redis.call('GET', KEYS[1]) or ARGV[1] .. now
redis.call('SET', KEYS[1], epoch, 'PX', ARGV[3])
redis.call('ZADD', KEYS[2], now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, now - ARGV[2])
redis.call('PEXPIRE', KEYS[2], ARGV[3])
return {epoch, tostring(redis.call('ZCARD', KEYS[2]))}
`)
