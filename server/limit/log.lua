-- A log of grants in a Redis list, by Redis' clock.
--
-- Each entry holds when it expires and the running total of grants before and
-- after it, so what a log holds is a subtraction, and its oldest live entry a
-- binary search. The last entry also sums up the whole log, so that most
-- charges read nothing else. A refusal writes nothing.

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
  expires = max(expires, log.expires) -- the last may be an advance, or the clock step back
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

--#region exports
return {
  call = call, pack = pack, unpack = unpack, floor = floor, min = min, max = max,
  ENTRY = ENTRY, window = window, cursor = cursor, now = now,
  search = search, empty = empty, open = open, append = append,
}
--#endregion
