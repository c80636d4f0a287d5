--- JSON for people to read and edit. `vim.json` cannot indent in Neovim 0.11.
local M = {}

local EXACT_BELOW = 2 ^ 53

local function scalar(value)
  if type(value) == "string" then
    return (vim.json.encode(value):gsub("\\(.)", { ["/"] = "/" }))
  elseif type(value) ~= "number" then
    return vim.json.encode(value)
  elseif math.abs(value) >= EXACT_BELOW then
    return ("≈%.17g"):format(value) -- Lua has rounded it
  end
  local short = ("%.15g"):format(value)
  return tonumber(short) == value and short or ("%.17g"):format(value)
end

local function encode(value, newline, step)
  if type(value) ~= "table" or next(value) == nil then
    return scalar(value)
  end
  local items, inner, list = {}, newline .. step, vim.islist(value)
  for key, item in (list and ipairs or vim.spairs)(value) do
    table.insert(items, (list and "" or scalar(key) .. ": ") .. encode(item, inner, step))
  end
  local body = inner .. table.concat(items, "," .. (inner == "" and " " or inner)) .. newline
  return list and "[" .. body .. "]" or "{" .. body .. "}"
end

---@param value any
---@return string
function M.pretty(value)
  return encode(value, "\n", "  ")
end

---@param value any
---@return string
function M.inline(value)
  return encode(value, "", "")
end

--- Text as it is, and anything else as JSON.
---@param value any
---@return string
function M.text(value)
  return type(value) == "string" and value or M.pretty(value)
end

--- Whether the server would get every number in `value` unchanged.
---@param value any
---@return boolean
function M.is_exact(value)
  if type(value) == "number" then
    local finite = math.abs(value) < EXACT_BELOW
    return finite and vim.json.decode(vim.json.encode(value)) == value
  end
  for _, item in pairs(type(value) == "table" and value or {}) do
    if not M.is_exact(item) then
      return false
    end
  end
  return true
end

return M
