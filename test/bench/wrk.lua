-- Builds its requests once. It has no response function, with which wrk would
-- spend more on a reply than the server does.

---@type string, string, string, table<string, string>, string[]
local method, path, body, headers, tokens = ...

---@type string[], integer
local requests, last = {}, 0

function init()
  for i, token in ipairs(tokens) do
    headers["Authorization"] = "Bearer " .. token
    requests[i] = wrk.format(method, path, headers, body ~= "" and body or nil)
  end
end

---@return string
function request()
  last = last % #requests + 1
  return requests[last]
end

---@param summary wrk.Summary
---@param latency wrk.Stats
function done(summary, latency)
  local e = summary.errors
  print("tally", summary.requests, summary.bytes, e.status, e.connect + e.read + e.write + e.timeout,
    latency:percentile(50), latency:percentile(99))
end
