-- As parts.lua, of parts that allocate in different ways. `still` does not.
local text = string.rep('lorem ipsum ', 10)

local function still()
  local sum = 0
  for i = 1, 300 do sum = (sum * 31 + i) % 1009 end
  return sum
end

local function numbers()
  local name
  for i = 1, 20 do name = 'row ' .. i * 7919 end
  return name
end

local function objects()
  local order
  for i = 1, 30 do order = { i, function() return i end } end
  return order
end

local function builtin()
  local rest
  for i = 1, 30 do rest = text:sub(i) end
  return rest
end

local function deep(levels)
  levels = levels or 30
  return { levels > 0 and deep(levels - 1) }
end

local parts = { still = still, numbers = numbers, objects = objects, builtin = builtin, deep = deep }
local chosen = {}
for i, name in ipairs(arg) do chosen[i] = parts[name] end
for _ = 1, 1000 do
  for i = 1, #chosen do chosen[i]() end
end
