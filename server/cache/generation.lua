-- Returns the generation in KEYS[1], which it first sets to
-- ARGV[1] if there is none. Keeping an entry extends its ten minutes.
redis.call('SET', KEYS[1], ARGV[1], 'NX', 'EX', 600)
return redis.call('GET', KEYS[1])
