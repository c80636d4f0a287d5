--- Keeps a buffer equal to a transcript by changing only the lines that differ.
---
--- Folds are manual ones, because Neovim does not update computed folds while the user is typing.
local colours = require("langstage.ui.colours")
local render = require("langstage.render.blocks")

local NAMESPACE = vim.api.nvim_create_namespace("langstage")
local VISIBLE = { ["\0"] = "␀", ["\n"] = "↵" }

---@class langstage.Canvas
---@field buffer integer
---@field private blocks langstage.Block[]
---@field private drawn table<langstage.Block, langstage.Row[]>
---@field private footer langstage.Row[]
local Canvas = {}
Canvas.__index = Canvas

---@param buffer integer Empty
---@return langstage.Canvas
function Canvas.new(buffer)
  return setmetatable({ buffer = buffer, blocks = {}, drawn = {}, footer = { { { "" } } } }, Canvas)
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
function Canvas.write(buffer, first, removed, rows, depth)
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

--- Turns `old` into `new`, where `below` lines follow them.
---@private
function Canvas:patch(old, new, below, depth)
  local shortest, head, tail = math.min(#old, #new), 0, 0
  -- The end first: that keeps a fold's last line, and the last line of all, in place.
  while tail < shortest and look_alike(old[#old - tail], new[#new - tail]) do
    tail = tail + 1
  end
  while head < shortest - tail and look_alike(old[head + 1], new[head + 1]) do
    head = head + 1
  end
  local first = vim.api.nvim_buf_line_count(self.buffer) - below - #old + head
  local changed = vim.list_slice(new, head + 1, #new - tail)
  Canvas.write(self.buffer, first, #old - head - tail, changed, depth)
end

--- Each fold is its first and last line, counted back from the buffer's end.
---@private
function Canvas:fold(folds)
  local count = vim.api.nvim_buf_line_count(self.buffer)
  for _, window in ipairs(#folds > 0 and vim.fn.win_findbuf(self.buffer) or {}) do
    vim.api.nvim_win_call(window, function()
      if vim.wo.foldmethod ~= "manual" then
        return
      end
      -- A range inside a closed fold would grow to that whole fold.
      local commands = { "noautocmd setlocal nofoldenable" }
      for _, fold in ipairs(folds) do
        table.insert(commands, ("%d,%dfold"):format(count - fold[1], count - fold[2]))
      end
      table.insert(commands, vim.wo.foldenable and "noautocmd setlocal foldenable" or "")
      local view = vim.fn.winsaveview()
      vim.cmd(table.concat(commands, "\n"))
      vim.fn.winrestview(view)
    end)
  end
end

---@private
---@param transcript langstage.Transcript
function Canvas:start_over(transcript)
  vim.api.nvim_buf_clear_namespace(self.buffer, NAMESPACE, 0, -1)
  vim.api.nvim_buf_set_lines(self.buffer, 0, -1, true, {})
  self.blocks, self.drawn, self.footer = transcript.blocks, {}, { { { "" } } }
  for _, block in ipairs(self.blocks) do
    transcript:touch(block)
  end
end

--- Works back from the end, where changes usually are, until nothing is left to draw.
---@private
---@param dirty table<langstage.Block, true>
---@return table<langstage.Block, true> unfinished
function Canvas:update(dirty)
  local below, left = #self.footer, vim.tbl_count(dirty)
  local ends, folds, unfinished = {}, {}, {}
  for index = #self.blocks, 1, -1 do
    if left == 0 then
      break
    end
    local block = self.blocks[index]
    local old = self.drawn[block]
    if dirty[block] then
      local rows, languages = render(block)
      for language in pairs(languages or {}) do
        colours.include(self.buffer, language)
      end
      self:patch(old or {}, rows, below, block.depth)
      self.drawn[block], left = rows, left - 1
      unfinished[block] = block.pieces and #block.pieces > 0 or nil
    end
    ends[block] = below
    below = below + #self.drawn[block]
    if block.tail and not old then
      table.insert(folds, { below - 1, ends[block.tail] })
    end
  end
  self:fold(folds)
  return unfinished
end

--- Makes the next `draw` begin from nothing, as a new window needs for its folds.
function Canvas:invalidate()
  self.blocks = vim.list_slice(self.blocks)
end

--- A window whose cursor is on the last line follows the text. Any other stays where it is.
---@param transcript langstage.Transcript
---@param footer langstage.Row[]
function Canvas:draw(transcript, footer)
  local windows, places = vim.fn.win_findbuf(self.buffer), {}
  local last, again = vim.api.nvim_buf_line_count(self.buffer), transcript.blocks ~= self.blocks
  for _, window in ipairs(windows) do
    local view = vim.api.nvim_win_call(window, vim.fn.winsaveview)
    places[window] = view.lnum < last and view or nil
  end
  vim.bo[self.buffer].modifiable = true
  if again then
    self:start_over(transcript)
  end
  self:patch(self.footer, footer, 0, 0)
  self.footer = footer
  transcript.dirty = self:update(transcript.dirty)
  vim.bo[self.buffer].modifiable = false
  for _, window in ipairs(windows) do
    if not places[window] then
      self:follow(window)
    elseif again then
      vim.api.nvim_win_call(window, function()
        vim.fn.winrestview(places[window])
      end)
    end
  end
end

---@param window integer
function Canvas:follow(window)
  local last = vim.api.nvim_buf_line_count(self.buffer)
  vim.api.nvim_win_set_cursor(window, { last, 0 })
  vim.api.nvim_win_call(window, function()
    -- `zb`, without the side effects that :normal has on a user who is typing.
    local height, top = vim.fn.winheight(0), last
    local function fits(line)
      return vim.api.nvim_win_text_height(0, { start_row = line - 1 }).all <= height
    end
    while top > 1 do
      local fold = vim.fn.foldclosed(top - 1)
      local above = fold > 0 and fold or top - 1
      if not fits(above) then
        break
      end
      top = above
    end
    vim.fn.winrestview({ topline = top, skipcol = 0 })
  end)
end

--- Every drawn block from the last to the first, with its rows and its first line.
---@return fun(): langstage.Block?, langstage.Row[], integer
function Canvas:backwards()
  local index = #self.blocks + 1
  local first = vim.api.nvim_buf_line_count(self.buffer) - #self.footer + 1
  return function()
    index = index - 1
    local block = self.blocks[index]
    local rows = self.drawn[block] or {}
    first = first - #rows
    return block, rows, first
  end
end

--- What is drawn on a line. The footer has rows but no block.
---@param line integer One-based
---@return langstage.Block?, langstage.Row?
function Canvas:at(line)
  local from_end = vim.api.nvim_buf_line_count(self.buffer) - line
  if from_end < #self.footer then
    return nil, self.footer[#self.footer - from_end]
  end
  for block, rows, first in self:backwards() do
    if line >= first then
      return block, rows[line - first + 1]
    end
  end
end

return Canvas
