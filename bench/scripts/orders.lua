-- Writes orders as CSV, reads them back through a coroutine, and ranks the customers.
local Customer = {}
Customer.__index = Customer

function Customer.new(name) return setmetatable({ name = name, total = 0, orders = {} }, Customer) end

function Customer:add(order)
  self.orders[#self.orders + 1] = order
  self.total = self.total + order.price * order.count
end

local function write_orders(count)
  local lines, seed = {}, 7
  for i = 1, count do
    seed = seed * 48271 % 2147483647
    lines[i] = string.format('%d,customer%x,%d,%d', i, seed % 3000, seed % 997, seed % 7 + 1)
  end
  return table.concat(lines, '\n')
end

local function read_orders(text)
  return coroutine.wrap(function()
    for line in text:gmatch('[^\n]+') do
      local id, name, price, count = line:match('(%d+),(%w+),(%d+),(%d+)')
      coroutine.yield(name, { id = tonumber(id), price = tonumber(price), count = tonumber(count) })
    end
  end)
end

local by_name, ranking = {}, {}
for name, order in read_orders(write_orders(40000)) do
  if not by_name[name] then
    by_name[name] = Customer.new(name)
    table.insert(ranking, by_name[name])
  end
  by_name[name]:add(order)
end
table.sort(ranking, function(a, b) return a.total > b.total or a.total == b.total and a.name < b.name end)

local checksum = 0
for _, customer in ipairs(ranking) do checksum = (checksum * 31 + customer.total) & 0x7fffffff end
return checksum
