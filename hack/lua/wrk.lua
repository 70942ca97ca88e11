---@meta
-- What wrk gives a script, as far as ours uses it.

wrk = {}

---@param method string
---@param path string
---@param headers table<string, string>
---@param body? string
---@return string request
function wrk.format(method, path, headers, body) end

---@class wrk.Summary
---@field requests integer
---@field bytes integer
---@field errors {connect: integer, read: integer, write: integer, status: integer, timeout: integer}

---@class wrk.Stats
---@field percentile fun(self: wrk.Stats, percent: number): number
