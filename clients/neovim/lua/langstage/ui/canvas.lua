--- Keeps a buffer equal to a transcript by changing only the lines that differ.
---
--- Folds are manual ones, because Neovim does not update computed folds while the user is typing.
local colours = require("langstage.ui.colours")
local paint = require("langstage.ui.paint")
local render = require("langstage.render.blocks")
local BLANK = require("langstage.render.rows").BLANK

-- A long conversation is drawn from its end in steps, so that it can be used at once.
local BLOCKS_PER_DRAW = 200

---@class langstage.Canvas
---@field buffer integer
---@field private blocks langstage.Block[]
---@field private drawn table<langstage.Block, langstage.Row[]>
---@field private footer langstage.Row[]
---@field private stale? boolean
local Canvas = {}
Canvas.__index = Canvas

---@param buffer integer Empty
---@return langstage.Canvas
function Canvas.new(buffer)
  return setmetatable({ buffer = buffer, blocks = {}, drawn = {}, footer = { BLANK } }, Canvas)
end

--- Turns `old` into `new`, where `below` lines follow them.
---@private
function Canvas:patch(old, new, below, depth)
  local first = vim.api.nvim_buf_line_count(self.buffer) - below - #old
  paint.patch(self.buffer, first, old, new, depth)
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

--- Turns to another list of blocks. What both begin with stays drawn, as after a rewind.
---@private
---@param transcript langstage.Transcript
function Canvas:adopt(transcript)
  local old, new, kept, lines = self.blocks, transcript.blocks, 0, 0
  local drawn = {}
  while not self.stale and old[kept + 1] and old[kept + 1] == new[kept + 1] do
    kept = kept + 1
  end
  -- A fold that has gained a child is drawn again whole.
  while old[kept + 1] and (old[kept + 1].depth > 0 or old[kept + 1].head) do
    kept = kept - 1
  end
  for index = 1, kept do
    drawn[new[index]] = self.drawn[new[index]]
    lines = lines + #(drawn[new[index]] or {})
  end
  for index = kept + 1, #new do
    transcript:touch(new[index])
  end
  paint.replace(self.buffer, lines, vim.api.nvim_buf_line_count(self.buffer) - lines - 1, {}, 0)
  self.blocks, self.drawn, self.footer, self.stale = new, drawn, { BLANK }, false
end

--- Works back from the end, where changes usually are. What is left to draw stays in `dirty`.
---@private
---@param dirty table<langstage.Block, true>
---@param budget number How many blocks to draw, give or take the rest of a fold
function Canvas:update(dirty, budget)
  local below, left = #self.footer, vim.tbl_count(dirty)
  local ends, folds = {}, {}
  for index = #self.blocks, 1, -1 do
    local block = self.blocks[index]
    local old = self.drawn[block]
    if dirty[block] then
      local rows, languages = render(block)
      for language in pairs(languages or {}) do
        colours.include(self.buffer, language)
      end
      self:patch(old or {}, rows, below, block.depth)
      self.drawn[block], left, budget = rows, left - 1, budget - 1
      dirty[block] = block.pieces and #block.pieces > 0 or nil
    end
    if not old then
      ends[block] = below
    end
    below = below + #self.drawn[block]
    if block.tail and not old then
      table.insert(folds, { below - 1, ends[block.tail] })
    end
    if left == 0 or budget <= 0 and block.depth == 0 and not block.head then
      break
    end
  end
  self:fold(folds)
end

--- Makes the next `draw` begin from nothing, as a new window needs for its folds.
function Canvas:invalidate()
  self.stale = true
end

--- A window whose cursor is on the last line follows the text. Any other stays where it is.
---@param transcript langstage.Transcript
---@param footer langstage.Row[]
function Canvas:draw(transcript, footer)
  local windows, places = vim.fn.win_findbuf(self.buffer), {}
  local last = vim.api.nvim_buf_line_count(self.buffer)
  local again = self.stale or transcript.blocks ~= self.blocks
  for _, window in ipairs(windows) do
    local view = vim.api.nvim_win_call(window, vim.fn.winsaveview)
    places[window] = view.lnum < last and view or nil
  end
  vim.bo[self.buffer].modifiable = true
  if again then
    self:adopt(transcript)
  end
  self:patch(self.footer, footer, 0, 0)
  self.footer = footer
  -- A reader's place can be found again only among all the lines.
  self:update(transcript.dirty, again and next(places) and math.huge or BLOCKS_PER_DRAW)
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
