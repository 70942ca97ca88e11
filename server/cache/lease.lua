-- Keeps the hash in KEYS[1]: the epoch, which Redis holds it, and
-- when each replica's promise runs out. ARGV are the replica, its promise (0
-- only asks the time), whether it may have missed a write, a fresh epoch, the
-- server that it last met, how long an absent replica is waited for, and the
-- peers that it knows.
local key, replica, fresh = KEYS[1], ARGV[1], ARGV[4]
local promise = tonumber(ARGV[2]) --[[@as number]]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
if promise == 0 then return cjson.encode({clock = now}) end

-- A Redis that has restarted or taken over may have missed writes.
local process = redis.call('INFO', 'server'):match('run_id:(%w+)') or ''
local server = redis.call('HGET', key, 'server')
local renew = ARGV[3] == '1'
if not server or server:sub(1, #process) ~= process then
  server, renew = process .. fresh, true
  redis.call('HSET', key, 'server', server)
end
-- It may also have forgotten replicas, which count as absent until they show up.
if server ~= ARGV[5] then
  for i = 7, #ARGV do redis.call('HSETNX', key, ARGV[i], now) end
end

if promise > 0 then redis.call('HSET', key, replica, promise) else redis.call('HDEL', key, replica) end

local fields, peers, first = redis.call('HGETALL', key), nil, promise
for i = 1, #fields, 2 do
  local name, expires = fields[i], tonumber(fields[i + 1]) --[[@as number]]
  if name ~= replica and name:sub(1, 8) == 'replica:' then
    if expires + ARGV[6] < now then
      redis.call('HDEL', key, name)
      renew = true
    else
      peers = peers or {}
      peers[#peers + 1], first = name, math.min(first, expires)
    end
  end
end
if renew then redis.call('HSET', key, 'epoch', fresh) end
redis.call('PEXPIRE', key, 2 * ARGV[6])
return cjson.encode({clock = now, holds = first - now, epoch = redis.call('HGET', key, 'epoch'), server = server, peers = peers})
