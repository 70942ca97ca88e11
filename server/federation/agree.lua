-- Sets KEYS[1] to ARGV[1] unless it is set, keeps it for ARGV[2] milliseconds, and returns it.
redis.call('SET', KEYS[1], ARGV[1], 'NX')
redis.call('PEXPIRE', KEYS[1], ARGV[2])
return redis.call('GET', KEYS[1])
