--- Puts rows in a buffer, as lines and their colours.
local M = {}

local NAMESPACE = vim.api.nvim_create_namespace("langstage")
local VISIBLE = { ["\0"] = "␀", ["\n"] = "↵" }

---@param row langstage.Row
---@return string text
---@return table[] spans
local function flatten(row, indent)
  local text, spans = indent, {}
  for _, chunk in ipairs(row) do
    local from = #text
    text = text .. chunk[1]:gsub("[%z\n]", VISIBLE)
    if chunk[2] then
      table.insert(spans, { from, #text, chunk[2] })
    end
  end
  return text == indent and "" or text, spans
end

--- Replaces `removed` lines from the zero-based `first` with `rows`.
---@param buffer integer
---@param rows langstage.Row[]
function M.replace(buffer, first, removed, rows, depth)
  local indent, lines, spans = ("  "):rep(depth), {}, {}
  for index, row in ipairs(rows) do
    lines[index], spans[index] = flatten(row, indent)
  end
  local kept = math.min(removed, #lines)
  if removed > 0 then
    vim.api.nvim_buf_clear_namespace(buffer, NAMESPACE, first, first + removed)
  end
  -- Unlike nvim_buf_set_lines, these leave marks and a selection in place, and let a fold grow.
  if kept > 0 then
    vim.fn.setbufline(buffer, first + 1, vim.list_slice(lines, 1, kept))
  end
  if #lines > kept then
    -- With a spare line, because a single one that is added in Insert mode joins the fold above.
    local added = vim.list_extend(vim.list_slice(lines, kept + 1), { "" })
    vim.call("appendbufline", buffer, first + kept, added)
  end
  local surplus = #lines > kept and 1 or removed - kept
  if surplus > 0 then
    vim.api.nvim_buf_set_lines(buffer, first + #lines, first + #lines + surplus, true, {})
  end
  for index, row in ipairs(rows) do
    local line = first + index - 1
    for _, span in ipairs(lines[index] ~= "" and spans[index] or {}) do
      local mark = { end_col = span[2], hl_group = span[3] }
      vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, line, span[1], mark)
    end
    if row.line or row.bar then
      local mark = { line_hl_group = row.line, virt_text = { row.bar }, virt_text_pos = "overlay" }
      vim.api.nvim_buf_set_extmark(buffer, NAMESPACE, line, 0, mark)
    end
  end
end

---@param a langstage.Row
---@param b langstage.Row
local function look_alike(a, b)
  if a == b then
    return true
  end
  for index = 1, math.max(#a, #b) do
    if not vim.deep_equal(a[index], b[index]) then
      return false
    end
  end
  return a.line == b.line and vim.deep_equal(a.bar, b.bar)
end

--- Turns `old`, which begins on the zero-based line `first`, into `new`. Rows that look alike stay.
---@param buffer integer
---@param old langstage.Row[]
---@param new langstage.Row[]
function M.patch(buffer, first, old, new, depth)
  local shortest, head, tail = math.min(#old, #new), 0, 0
  -- The end first: that keeps a fold's last line, and the last line of all, in place.
  while tail < shortest and look_alike(old[#old - tail], new[#new - tail]) do
    tail = tail + 1
  end
  while head < shortest - tail and look_alike(old[head + 1], new[head + 1]) do
    head = head + 1
  end
  local changed = vim.list_slice(new, head + 1, #new - tail)
  M.replace(buffer, first + head, #old - head - tail, changed, depth)
end

return M
