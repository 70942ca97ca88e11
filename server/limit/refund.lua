-- Takes what replicas did not spend of their advances out of the logs. KEYS are
-- the epoch and the logs. ARGV are, for each log, the count and when the advance
-- expires; and the epoch in which they were given.
if redis.call('GET', KEYS[1]) ~= ARGV[2] then return 0 end

--#region log
local logs = require('server.limit.log')
local call, pack, unpack, min = logs.call, logs.pack, logs.unpack, logs.min
local ENTRY, cursor, now = logs.ENTRY, logs.cursor, logs.now
--#endregion

for k = 2, #KEYS do
  local count, logged
  count, logged, cursor = unpack('<dd', ARGV[1], cursor)

  -- The last few entries, back to the one that holds the advance.
  local tail = {}
  while logged > now do
    local entry = call('LINDEX', KEYS[k], -1 - #tail)
    if not entry or unpack('<d', entry) < logged then break end
    tail[#tail + 1] = {unpack(ENTRY, entry)}
  end

  local holder = tail[#tail]
  if holder then count = min(count, holder[2] - holder[3] - 1) end -- no entry may be empty
  for i, entry in ipairs(tail) do
    local before = entry == holder and entry[3] or entry[3] - count
    call('LSET', KEYS[k], -i, pack(ENTRY, entry[1], entry[2] - count, before, entry[4], entry[5], entry[6]))
  end
end
return 0
