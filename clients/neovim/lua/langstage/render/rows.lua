--- Rows: the chat's lines, with their colours and what Enter does on them.
local json = require("langstage.render.json")

local M = {}

--- A list of `{ text, highlight? }` chunks.
---@class langstage.Row
---@field [integer] { [1]: string, [2]: string? }
---@field line? string A highlight for the whole line
---@field bar? { [1]: string, [2]: string } Drawn over its first columns, which stay markdown
---@field target? langstage.Target
---@field code? fun(): string[] The code block that this row is part of

---@class langstage.Target
---@field kind "command"|"source"|"text"|"question"|"submit"
---@field [string] any

M.BLANK = { { "" } }
--- The chunks that begin a row.
M.DOT = { "· ", "LangStageMuted" }
M.BUSY = { "◐ ", "LangStageWarning" }
M.DONE = { "✓ ", "LangStageSuccess" }
M.FAILED = { "✗ ", "LangStageError" }

--- Neovim lays out a line from its start on every redraw, so longer ones are split.
M.MAX_BYTES = 2000
local MAX_LITERAL_ROWS = 400

--- Where the first row of an overlong line ends: after a space, or else between two characters.
---@param text string
---@param from integer
---@return integer
function M.split_point(text, from)
  local last = from + M.MAX_BYTES - 1
  local space = text:sub(last - 200, last):match("^.*() ")
  if space then
    return last - 201 + space
  end
  local back = text:sub(last - 2, last + 1):match("^.*()[^\128-\191]") or 4
  return last - 4 + back
end

--- The start of a text, on one line.
---@param text string
---@param length integer
---@return string
function M.brief(text, length)
  local line = text:sub(1, length * 4):gsub("%s+", " ")
  local short = vim.fn.strcharpart((line:gsub("%z", "␀")), 0, length)
  return #short < #line and short .. "…" or short
end

---@param milliseconds integer
---@return string
function M.duration(milliseconds)
  return milliseconds < 1000 and milliseconds .. " ms" or ("%.1f s"):format(milliseconds / 1000)
end

---@class langstage.LiteralStyle
---@field bar? { [1]: string, [2]: string } The chunk that begins each row
---@field highlight? string|fun(line: string): string?
---@field target? fun(line: string): langstage.Target?

--- Appends text exactly as it is, behind a bar that keeps it from being read as markdown.
---@param rows langstage.Row[]
---@param text string
---@param style? langstage.LiteralStyle
---@return langstage.Row[] rows
function M.literal(rows, text, style)
  style = style or {}
  local bar, limit = style.bar or { "│ ", "LangStageMuted" }, #rows + MAX_LITERAL_ROWS
  for line in vim.gsplit(vim.endswith(text, "\n") and text:sub(1, -2) or text, "\r?\n") do
    local highlight, from = style.highlight, 1
    if type(highlight) == "function" then
      highlight = highlight(line)
    end
    repeat
      if #rows >= limit then
        local more = { "… there is more: <CR> shows all of it", "LangStageWarning" }
        table.insert(rows, { bar, more, target = { kind = "text", text = text } })
        return rows
      end
      local last = #line - from >= M.MAX_BYTES and M.split_point(line, from) or #line
      local target = style.target and style.target(line)
      table.insert(rows, { bar, { line:sub(from, last), highlight }, target = target })
      from = last + 1
    until from > #line
  end
  return rows
end

---@param args any
---@return boolean
function M.is_object(args)
  return type(args) == "table" and (next(args) == nil or not vim.islist(args))
end

--- Appends a call's arguments, with text left readable.
---@param rows langstage.Row[]
---@param args any
---@param style? langstage.LiteralStyle
---@return langstage.Row[] rows
function M.arguments(rows, args, style)
  if not M.is_object(args) then
    return args ~= vim.NIL and M.literal(rows, json.text(args), style) or rows
  end
  local lines = {}
  for name, value in vim.spairs(args) do
    local text = value == "" and '""' or json.text(value)
    local block = type(value) == "string" and text:find("\n")
    table.insert(lines, name .. (block and (":\n" .. text):gsub("\n", "\n  ") or ": " .. text))
  end
  return #lines > 0 and M.literal(rows, table.concat(lines, "\n"), style) or rows
end

local DIFF = { ["+"] = "Added", ["-"] = "Removed", ["@"] = "LangStageMuted" }

--- Appends what an action would do: its diff if it has one, or else its arguments.
---@param rows langstage.Row[]
---@param action table
---@param bar? { [1]: string, [2]: string }
---@return langstage.Row[] rows
function M.action(rows, action, bar)
  if not action.diff then
    return M.arguments(rows, action.args, { bar = bar })
  end
  return M.literal(rows, action.diff, {
    bar = bar,
    highlight = function(line)
      return DIFF[line:sub(1, 1)]
    end,
  })
end

--- The place that a line of a Python traceback names.
---@param line string
---@return langstage.Target?
function M.source(line)
  local path, number, name = line:match('^[%s|]*File "(.+)", line (%d+),? ?(.*)')
  return path and { kind = "source", path = path, line = tonumber(number), name = name }
end

return M
