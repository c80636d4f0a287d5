--- Moving about in the chat, and taking things out of it.
local buffers = require("langstage.editor.buffers")
local decide = require("langstage.actions.decide")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local rows = require("langstage.render.rows")
local scratch = require("langstage.ui.scratch")

local M = {}

local function absolute(path)
  local root = assert(panel.conversation).workspace.root
  return vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(root, path)
end

--- What Enter does on each kind of row.
---@type table<string, fun(target: langstage.Target, block: any)>
local ENTER = {
  command = function(target)
    vim.cmd.LangStage({ args = { target.command }, magic = { bar = false, file = false } })
  end,
  text = function(target)
    scratch.show("Text", vim.split(target.text, "\n"))
  end,
  source = function(target)
    if vim.fn.filereadable(absolute(target.path)) == 0 then
      return notify.warn("No such file: " .. target.path)
    end
    buffers.open(absolute(target.path), target.line)
  end,
  question = function(target, card)
    decide.fill(assert(panel.conversation), card, target.question, target.option)
  end,
  submit = function(_, card)
    decide.submit(assert(panel.conversation), card)
  end,
}

function M.enter()
  panel.draw()
  local block, row = panel.canvas:at(vim.fn.line("."))
  if row and row.target and vim.fn.foldclosed(".") < 0 then
    ENTER[row.target.kind](row.target, block)
  elseif vim.fn.foldlevel(".") > 0 then
    vim.cmd("normal! za")
  end
end

local function jump(forward)
  local line, found = vim.fn.line("."), nil
  for block, _, first in panel.canvas:backwards() do
    local heading = (block.kind == "message" or block.kind == "steer") and first + 1
    if heading and (forward and heading > line or not forward and heading < line and not found) then
      found = heading
    end
  end
  vim.cmd("normal! " .. (found or (forward and vim.fn.line("$") or 1)) .. "G")
end

function M.next()
  jump(true)
end

function M.previous()
  jump(false)
end

--- The code block under the cursor, or else the nearest one above it.
---@return string[]?
local function code()
  panel.open()
  local line = panel.cursor() or math.huge
  for _, drawn, first in panel.canvas:backwards() do
    for index = math.min(#drawn, line - first + 1), 1, -1 do
      if drawn[index].code then
        return drawn[index].code()
      end
    end
  end
  return notify.warn("There is no code block here or above.")
end

function M.copy()
  local register, lines = vim.v.register, code()
  if lines then
    vim.fn.setreg(register, table.concat(lines, "\n"):gsub("%z", "") .. "\n", "l")
    notify.info(("Copied %d line%s."):format(#lines, #lines == 1 and "" or "s"))
  end
end

function M.insert()
  local lines, window = code(), buffers.window()
  if lines and not (window and vim.bo[vim.fn.winbufnr(window)].modifiable) then
    notify.warn("There is no file to insert into.")
  elseif lines and window then
    local row = vim.api.nvim_win_get_cursor(window)[1]
    vim.api.nvim_buf_set_lines(vim.fn.winbufnr(window), row, row, true, lines)
  end
end

--- The agent's load error, or else the error under the cursor or nearest above it.
---@param call langstage.Call
---@return string? message
---@return string? traceback
local function failure(call)
  panel.open()
  local line, error = panel.cursor() or math.huge, call.workspace.status.error
  local pointed = line ~= math.huge and panel.canvas:at(line)
  if error and error.traceback and not (pointed and pointed.frame.traceback) then
    return error.message, error.traceback
  end
  for block, _, first in panel.canvas:backwards() do
    if first <= line and block.frame.traceback then
      return block.frame.error, block.frame.traceback
    end
  end
end

---@param call langstage.Call
function M.quickfix(call)
  local message, traceback = failure(call)
  if not traceback then
    return notify.warn("There is no traceback here or above.")
  end
  local items = {}
  for line in vim.gsplit((traceback:gsub("%z", "")), "\n", { trimempty = true }) do
    local source = rows.source(line)
    local place = source
      and { filename = absolute(source.path), lnum = source.line, text = source.name }
    table.insert(items, place or { text = line })
  end
  vim.fn.setqflist({}, " ", { title = rows.brief(message or "", 100), items = items })
  -- From the editing window, so that the entries open there.
  vim.fn.win_gotoid(buffers.window() or 0)
  vim.cmd("botright copen")
end

return M
