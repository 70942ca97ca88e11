-- Merges grants into the logs in KEYS. After the header, ARGV holds for each
-- its packed pairs of lifetime and count.

--#region log
local logs = require('server.limit.log')
local call, unpack, ENTRY, now, empty, append = logs.call, logs.unpack, logs.ENTRY, logs.now, logs.empty, logs.append
--#endregion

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
