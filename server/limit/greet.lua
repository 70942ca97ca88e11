-- Notes that a replica is alive, and returns the epoch and the number of
-- replicas. KEYS are the epoch and the replicas; ARGV are this replica, how
-- long it counts and how long the keys last, in milliseconds.
local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)
local epoch = redis.call('GET', KEYS[1]) or ARGV[1] .. now
redis.call('SET', KEYS[1], epoch, 'PX', ARGV[3])
redis.call('ZADD', KEYS[2], now, ARGV[1])
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, now - ARGV[2])
redis.call('PEXPIRE', KEYS[2], ARGV[3])
return {epoch, tostring(redis.call('ZCARD', KEYS[2]))}
