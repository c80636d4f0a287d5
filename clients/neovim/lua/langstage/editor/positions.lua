--- Neovim counts columns in bytes. The server counts them in UTF-16.
local M = {}

---@param buffer integer
---@param row integer Zero-based
---@return string
function M.line(buffer, row)
  return vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ""
end

---@param text string The line
---@param row integer
---@param byte integer
---@return lsp.Position
function M.position(text, row, byte)
  return { line = row, character = vim.str_utfindex(text, "utf-16", math.min(byte, #text), false) }
end

--- A buffer's diagnostics, as the protocol has them.
---@param buffer integer
---@param row? integer Only those on this line
---@return table[]
function M.diagnostics(buffer, row)
  local function position(line, byte)
    if not vim.api.nvim_buf_is_loaded(buffer) then
      return { line = line, character = byte }
    end
    return M.position(M.line(buffer, line), line, byte)
  end
  return vim.tbl_map(function(found)
    local first, last = position(found.lnum, found.col), position(found.end_lnum, found.end_col)
    return {
      range = { start = first, ["end"] = last },
      message = found.message,
      severity = found.severity,
      source = found.source,
    }
  end, vim.diagnostic.get(buffer, { lnum = row }))
end

--- The current window's Visual selection: the live one, or else the last.
---@return { uri: string, range: lsp.Range, text: string }?
function M.selection()
  local mode = vim.fn.mode()
  local from, to = vim.fn.getpos("v"), vim.fn.getpos(".")
  if not mode:find("^[vV\22]") then
    mode, from, to = vim.fn.visualmode(), vim.fn.getpos("'<"), vim.fn.getpos("'>")
  end
  if mode == "" or from[2] == 0 or math.max(from[2], to[2]) > vim.fn.line("$") then
    return nil
  end
  for _, mark in ipairs({ from, to }) do
    mark[3] = math.min(mark[3], #M.line(0, mark[2] - 1) + 1)
  end
  local spans = vim.fn.getregionpos(from, to, { type = mode })
  local first, last = spans[1][1], spans[#spans][2]
  return {
    uri = vim.uri_from_bufnr(0),
    range = {
      start = M.position(M.line(0, first[2] - 1), first[2] - 1, math.max(first[3] - 1, 0)),
      ["end"] = M.position(M.line(0, last[2] - 1), last[2] - 1, last[3]),
    },
    text = table.concat(vim.fn.getregion(from, to, { type = mode }), "\n"),
  }
end

return M
