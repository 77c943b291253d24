-- Runs the steps of a Transaction. ARGV is a flat list; each step is
--   mode, comparison, operand, command, key number, argument count, arguments...
-- or, for removals that each have a condition,
--   'remove', read, its key number, command, key number, argument count, id, answer, id, answer...
-- Requirements come first, so a refusal has written nothing. Returns 0, or the number of the one that failed.
local function holds(found, comparison, operand)
  if comparison == '>=' then return (tonumber(found) or 0) >= tonumber(operand) end
  if comparison == '<' then return (tonumber(found) or 0) < tonumber(operand) end
  return (found or '') == operand
end

local at, step, skip = 1, 0, false
while at <= #ARGV do
  local mode, comparison, operand, count = ARGV[at], ARGV[at + 1], ARGV[at + 2], tonumber(ARGV[at + 5])
  step = step + 1
  if skip then
    skip = false
  elseif mode == 'remove' then
    local read, source, command, key = comparison, KEYS[tonumber(operand)], ARGV[at + 3], KEYS[tonumber(ARGV[at + 4])]
    for id = at + 6, at + 5 + count, 2 do
      if holds(redis.call(read, source, ARGV[id]), '==', ARGV[id + 1]) then redis.call(command, key, ARGV[id]) end
    end
  else
    local found = redis.call(ARGV[at + 3], KEYS[tonumber(ARGV[at + 4])], unpack(ARGV, at + 6, at + 5 + count))
    if mode ~= 'do' and not holds(found, comparison, operand) then
      if mode == 'require' then return step end
      skip = true
    end
  end
  at = at + 6 + count
end
return 0
