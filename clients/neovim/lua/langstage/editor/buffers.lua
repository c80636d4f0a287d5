--- The user's files and windows.
local M = {}

---@param buffer integer
---@return boolean
function M.is_file(buffer)
  return vim.api.nvim_buf_is_loaded(buffer)
    and vim.bo[buffer].buftype == ""
    and vim.startswith(vim.uri_from_bufnr(buffer), "file:")
    and vim.api.nvim_buf_get_name(buffer) ~= ""
end

local last_window

--- The window in which the user is editing, or last was.
---@return integer?
function M.window()
  local candidates = { vim.fn.win_getid(), last_window or -1, vim.fn.win_getid(vim.fn.winnr("#")) }
  for _, window in ipairs(vim.list_extend(candidates, vim.api.nvim_tabpage_list_wins(0))) do
    local here = vim.fn.win_id2win(window) > 0 and vim.fn.win_gettype(window) == ""
    if here and vim.bo[vim.api.nvim_win_get_buf(window)].buftype == "" then
      return window
    end
  end
end

vim.api.nvim_create_autocmd("WinLeave", {
  group = vim.api.nvim_create_augroup("langstage.buffers", {}),
  callback = function()
    last_window = vim.bo.buftype == "" and vim.fn.win_getid() or last_window
  end,
})

--- Shows a line of a file beside the chat.
---@param path string
---@param line integer One-based
function M.open(path, line)
  local buffer = vim.fn.bufadd(path)
  local window = M.window() or vim.api.nvim_open_win(buffer, false, { split = "left", win = -1 })
  vim.api.nvim_set_current_win(window)
  vim.bo[buffer].buflisted = true
  vim.cmd.buffer({ count = buffer, mods = { hide = true } })
  vim.fn.cursor(line, 1)
end

return M
