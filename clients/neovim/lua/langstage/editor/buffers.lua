--- The user's files and windows, and keeping the server's copy of those files current.
local launch = require("langstage.server.launch")
local positions = require("langstage.editor.positions")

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

--- The server's hover, completion and definitions are for `langstage.toml`. Every other file keeps
--- the `K` and the options that attaching would take over.
local function attach(client, buffer)
  local omnifunc, tagfunc = vim.bo[buffer].omnifunc, vim.bo[buffer].tagfunc
  local had_key = vim.api.nvim_buf_call(buffer, function()
    return vim.fn.maparg("K", "n") ~= ""
  end)
  vim.lsp.buf_attach_client(buffer, client.id)
  local alone = #vim.lsp.get_clients({ bufnr = buffer }) == 1
  if alone and vim.fs.basename(vim.api.nvim_buf_get_name(buffer)) ~= "langstage.toml" then
    vim.bo[buffer].omnifunc, vim.bo[buffer].tagfunc = omnifunc, tagfunc
    if not had_key then
      pcall(vim.api.nvim_buf_del_keymap, buffer, "n", "K")
    end
  end
end

--- When it asks for code actions, Neovim tells each server of that server's own diagnostics only.
--- Ours offers to send any of them to the agent.
local function share_diagnostics(client)
  local request = client.request
  function client.request(self, method, params, ...)
    if method == "textDocument/codeAction" then
      local buffer = vim.uri_to_bufnr(params.textDocument.uri)
      local context = { diagnostics = positions.diagnostics(buffer, params.range.start.line) }
      params = vim.tbl_extend(
        "force",
        params,
        { context = vim.tbl_extend("keep", context, params.context) }
      )
    end
    return request(self, method, params, ...)
  end
end

--- Attaches the workspace's files to the server, now and as they are opened.
---@param client vim.lsp.Client
---@param root string
function M.sync(client, root)
  local function consider(buffer)
    if M.is_file(buffer) and not vim.lsp.buf_is_attached(buffer, client.id) then
      if vim.fs.relpath(root, launch.real(vim.api.nvim_buf_get_name(buffer))) then
        attach(client, buffer)
      end
    end
  end
  share_diagnostics(client)
  vim.tbl_map(consider, vim.api.nvim_list_bufs())
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
    group = "langstage.buffers",
    callback = function(event)
      if client:is_stopped() then
        return true
      end
      consider(event.buf)
    end,
  })
end

--- Reloads a file that has changed on disk, unless that would lose or ask anything.
---@param buffer integer
---@return boolean reloaded
function M.reload(buffer)
  local tick = vim.b[buffer].changedtick
  if M.is_file(buffer) and not vim.bo[buffer].modified and vim.go.autoread then
    if vim.uv.fs_stat(vim.api.nvim_buf_get_name(buffer)) then
      vim.cmd("silent! checktime " .. buffer)
    end
  end
  return vim.b[buffer].changedtick ~= tick
end

--- A tool may have written files, and the agent reads a buffer in place of its file.
function M.reload_changed()
  vim.tbl_map(M.reload, vim.api.nvim_list_bufs())
end

return M
