---@meta
-- What Redis gives a script, as far as ours use it.

---@type string[]
KEYS = {}

---@type string[]
ARGV = {}

redis = {}

---@param command string
---@param ... string|number
---@return any reply  its type depends on the command; false for none
function redis.call(command, ...) end

cjson = {}

---@param value table
---@return string
function cjson.encode(value) end

-- Our formats hold only numbers.
struct = {}

---@param format string
---@param ... number
---@return string
function struct.pack(format, ...) end

---@param format string
---@param packed string
---@param position? number
---@return number ...  the values, then the position after them
function struct.unpack(format, packed, position) end
