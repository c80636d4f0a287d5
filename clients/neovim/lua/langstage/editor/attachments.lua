--- Builds the protocol's attachments from what is in the editor.
local positions = require("langstage.editor.positions")

local M = {}

--- The server tells an image by its name.
---@param uri string
---@return table
function M.file(uri)
  return { kind = "file", uri = uri }
end

--- The Visual selection if it is what `range` spans, or else those whole lines.
---@param range [integer, integer] One-based
---@return table
function M.selection(range)
  local first, last = range[1] - 1, range[2] - 1
  local found = positions.selection()
  if not (found and found.range.start.line == first and found.range["end"].line == last) then
    local lines = vim.api.nvim_buf_get_lines(0, first, last + 1, true)
    local ending = positions.position(lines[#lines], last, #lines[#lines])
    found = {
      uri = vim.uri_from_bufnr(0),
      range = { start = { line = first, character = 0 }, ["end"] = ending },
      text = table.concat(lines, "\n"),
    }
  end
  return vim.tbl_extend("error", found, { kind = "selection" })
end

---@param buffer integer
---@return table
function M.diagnostics(buffer)
  local found = positions.diagnostics(buffer)
  return { kind = "diagnostics", uri = vim.uri_from_bufnr(buffer), diagnostics = found }
end

--- A file is sent as it is at that moment, not as it was when it was attached.
---@param attachment table
---@return table
function M.with_unsaved_text(attachment)
  if attachment.kind ~= "file" or attachment.range then
    return attachment
  end
  for _, buffer in ipairs(vim.fn.getbufinfo({ bufmodified = 1 })) do
    if vim.uri_from_bufnr(buffer.bufnr) == attachment.uri then
      local text = table.concat(vim.api.nvim_buf_get_lines(buffer.bufnr, 0, -1, true), "\n") .. "\n"
      return vim.tbl_extend("force", attachment, { text = text })
    end
  end
  return attachment
end

--- The text of its chip.
---@param attachment table
---@return string
function M.label(attachment)
  local name = attachment.uri and vim.fs.basename(vim.uri_decode(attachment.uri)) or attachment.kind
  if attachment.kind == "diff" then
    return "working tree diff"
  elseif attachment.kind == "diagnostics" then
    local count = #(attachment.diagnostics or {})
    return ("%s: %d diagnostic%s"):format(name, count, count == 1 and "" or "s")
  elseif attachment.range then
    local first, last = attachment.range.start.line + 1, attachment.range["end"].line + 1
    return name .. ":" .. first .. (last > first and "-" .. last or "")
  end
  return name
end

return M
