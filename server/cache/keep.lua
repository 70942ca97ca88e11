-- Stores an entry unless its generation has passed. It returns 0 if
-- Redis is half full: the other half is kept for limits, which thus are never
-- evicted or refused room under any policy. KEYS are the generation and the
-- entry; ARGV are the stamp, the value and the lifetime in milliseconds.
local generation = redis.call('GET', KEYS[1])
if not generation or ARGV[1]:sub(-#generation) ~= generation then return 1 end

local info = redis.call('INFO', 'memory')
---@param name string
---@return number
local function figure(name) return tonumber(info:match('\n' .. name .. ':(%d+)')) or 0 end
local capacity = figure('maxmemory')
if capacity == 0 then capacity = figure('total_system_memory') end
local growth = #ARGV[1] + #ARGV[2] - redis.call('STRLEN', KEYS[2])
if capacity > 0 and growth > 0 and figure('used_memory') + growth > capacity / 2 then return 0 end

redis.call('SET', KEYS[2], ARGV[1] .. ARGV[2], 'PX', ARGV[3])
if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[3]) then redis.call('PEXPIRE', KEYS[1], ARGV[3]) end
return 1
