--- Keeps the server's copy of the user's files current, and the buffers current with the disk.
local buffers = require("langstage.editor.buffers")
local launch = require("langstage.server.launch")
local positions = require("langstage.editor.positions")

local M = {}

local GROUP = vim.api.nvim_create_augroup("langstage.sync", {})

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
function M.start(client, root)
  local function consider(buffer)
    if buffers.is_file(buffer) and not vim.lsp.buf_is_attached(buffer, client.id) then
      if vim.fs.relpath(root, launch.real(vim.api.nvim_buf_get_name(buffer))) then
        attach(client, buffer)
      end
    end
  end
  share_diagnostics(client)
  vim.tbl_map(consider, vim.api.nvim_list_bufs())
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" }, {
    group = GROUP,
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
  if buffers.is_file(buffer) and not vim.bo[buffer].modified and vim.go.autoread then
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
