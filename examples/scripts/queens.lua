-- Counts the ways to place queens on a board so that none attacks another.
local function is_safe(columns, row, column)
  for earlier = 1, row - 1 do
    local gap = columns[earlier] - column
    if gap == 0 or math.abs(gap) == row - earlier then return false end
  end
  return true
end

local function place(columns, row, size)
  if row > size then return 1 end
  local found = 0
  for column = 1, size do
    if is_safe(columns, row, column) then
      columns[row] = column
      found = found + place(columns, row + 1, size)
    end
  end
  return found
end

for size = 4, 9 do
  print(string.format('%d queens: %d ways', size, place({}, 1, size)))
end
