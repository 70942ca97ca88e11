-- Decides a round. KEYS are the epoch and, for each claim, its log, its
-- account's log if it has one and its meter if it has a burst. ARGV are the
-- terms of advances with the claims, and the epoch that the caller knows. The
-- reply is when its advances expire and the verdicts, or empty under another epoch.
if redis.call('GET', KEYS[1]) ~= ARGV[2] then return '' end

--#region log
local logs = require('server.limit.log')
local pack, unpack, floor, min, max = logs.pack, logs.unpack, logs.floor, logs.min, logs.max
local window, cursor, now = logs.window, logs.cursor, logs.now
local search, open, append = logs.search, logs.open, logs.append
--#endregion

--- Runs the script of the Go library redis_rate.
---@param KEYS string[]
---@param ARGV number[]
---@return [integer, integer, string, string] reply  allowed, remaining, retry after, reset after
local function redis_rate(KEYS, ARGV)
  --#region meter
  error({KEYS, ARGV})
  --#endregion
end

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

local advanceLifetime, advanceFloor
advanceLifetime, advanceFloor, cursor = unpack('<dd', ARGV[1], cursor)
local advanceExpires = now + advanceLifetime + window

local verdicts, k = {pack('<d', advanceExpires)}, 2
while cursor <= #ARGV[1] do
  local size, charges, limit, burst, accountLimit, wish
  size, charges, limit, burst, accountLimit, wish, cursor = unpack('<dddddd', ARGV[1], cursor)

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
  local advance, expires = max(0, min(wish, room - cost - advanceFloor)), now + window
  if advance > 0 then expires, cost = advanceExpires, cost + advance end
  if cost > 0 then
    append(log, cost, expires)
    if account then append(account, cost, expires) end
    if meterKey then tokens = meter(meterKey, burst, limit, cost) end
  end

  local delay, byAccount = 0, 0
  if granted < charges then
    delay = wait(log, size, limit)
    if meterKey then delay = max(delay, math.ceil((size - tokens) * window / limit)) end
    local accountDelay = account and wait(account, size, accountLimit) or 0
    if accountDelay > delay then delay, byAccount = accountDelay, 1 end
  end
  verdicts[#verdicts + 1] = pack('<dddddd', granted, max(0, room - cost), log.oldest - now, delay, byAccount, advance)
end
return table.concat(verdicts)
