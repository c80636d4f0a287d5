--- Streamed markdown as rows. Each line is looked at once; syntax/langstage.vim colours them.
local rows = require("langstage.render.rows")

---@class langstage.Fence
---@field mark string
---@field indent string
---@field lines string[]
---@field code fun(): string[]

---@class langstage.Markdown
---@field languages table<string, true> Of its code blocks
---@field private done langstage.Row[]
---@field private partial string The unfinished row
---@field private earlier string[] The rows that an overlong, unfinished line has already filled
---@field private fence? langstage.Fence
local Markdown = {}
Markdown.__index = Markdown

---@param text? string
---@return langstage.Markdown
function Markdown.new(text)
  local self = setmetatable({ languages = {}, done = {}, partial = "", earlier = {} }, Markdown)
  self:append(text or "")
  return self
end

local function fence_parts(line)
  local indent, mark, info = line:match("^(%s*)(```+)([^`]*)$")
  if not mark then
    indent, mark, info = line:match("^(%s*)(~~~+)([^`~]*)$")
  end
  return indent, mark, info and vim.trim(info)
end

---@private
---@param line string
function Markdown:closes(line)
  local _, mark, info = fence_parts(line)
  return self.fence and info == "" and vim.startswith(mark, self.fence.mark)
end

---@private
---@param text string
function Markdown:row(text)
  local fence = self.fence
  return { { text }, line = fence and "LangStageCodeBlock", code = fence and fence.code }
end

---@private
function Markdown:closing_row()
  return self:row(self.fence.indent .. self.fence.mark)
end

---@private
function Markdown:open(indent, mark, info)
  local fence = { mark = mark, indent = indent, lines = {} }
  function fence.code()
    local lines = vim.list_slice(fence.lines)
    if self.fence == fence and self.partial ~= "" and not self:closes(self.partial) then
      table.insert(lines, table.concat(self.earlier) .. self.partial)
    end
    return vim.tbl_map(function(line)
      return (line:gsub("^" .. indent, ""))
    end, lines)
  end
  self.fence = fence
  -- With a language on every opening fence, the syntax can tell it from a closing one.
  local language = info:match("^[%w_+#-]+") or "text"
  self.languages[language] = true
  table.insert(self.done, self:row(indent .. mark .. language .. info:gsub("^[%w_+#-]+", "")))
end

---@private
function Markdown:finish_line()
  local last = self.partial:gsub("\r$", "")
  local line = table.concat(self.earlier) .. last
  local indent, mark, info = fence_parts(#self.earlier == 0 and line or "")
  self.partial, self.earlier = "", {}
  if mark and not self.fence then
    self:open(indent, mark, info)
  elseif mark and self:closes(line) then
    table.insert(self.done, self:closing_row())
    self.fence = nil
  elseif self.fence then
    table.insert(self.fence.lines, line)
    table.insert(self.done, self:row(last))
  elseif #self.done > 0 or line:find("%S") then
    table.insert(self.done, self:row(last))
  end
end

---@private
---@param text string With no line break
function Markdown:extend_line(text)
  local line, from = self.partial .. text, 1
  while #line - from >= rows.MAX_BYTES do
    local last = rows.split_point(line, from)
    table.insert(self.earlier, line:sub(from, last))
    table.insert(self.done, self:row(line:sub(from, last)))
    from = last + 1
  end
  self.partial = line:sub(from)
end

---@param text string
function Markdown:append(text)
  for piece, newline in text:gmatch("([^\n]*)(\n?)") do
    self:extend_line(piece)
    if newline ~= "" then
      self:finish_line()
    end
  end
end

--- Appends the text so far, with any open code block closed.
---@param list langstage.Row[]
---@return langstage.Row[] list
function Markdown:rows(list)
  vim.list_extend(list, self.done)
  local partial = self.partial:gsub("\r$", "")
  local _, mark = fence_parts(partial)
  if partial:find("%S") and not (self:closes(partial) or mark and not self.fence) then
    table.insert(list, self:row(partial))
  end
  if self.fence then
    table.insert(list, self:closing_row())
  end
  return list
end

return Markdown
