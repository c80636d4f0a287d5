--- Answers what the agent's editor tools ask of Neovim.
local buffers = require("langstage.editor.buffers")
local positions = require("langstage.editor.positions")

local TIMEOUT_MS = 10000

---@type table<string, lsp.Handler>
local M = {}

M["langstage/editorState"] = function()
  local state = { openFiles = {} }
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    if buffers.is_file(buffer) and vim.bo[buffer].buflisted then
      table.insert(state.openFiles, vim.uri_from_bufnr(buffer))
    end
  end
  local window = buffers.window()
  local active = window and vim.api.nvim_win_get_buf(window)
  if window and active and buffers.is_file(active) then
    state.activeFile = vim.uri_from_bufnr(active)
    state.selection = vim.api.nvim_win_call(window, positions.selection)
  end
  return state
end

M["langstage/editorDiagnostics"] = function(_, params)
  local files = {}
  for _, buffer in
    ipairs(params.uri and { vim.uri_to_bufnr(params.uri) } or vim.api.nvim_list_bufs())
  do
    local diagnostics = positions.diagnostics(buffer)
    if #diagnostics > 0 then
      table.insert(files, { uri = vim.uri_from_bufnr(buffer), diagnostics = diagnostics })
    end
  end
  return { files = files }
end

--- Waits in the request's coroutine, so that the editor stays free.
---@param client vim.lsp.Client
local function await(client, method, params, buffer)
  local waiting = coroutine.running() ---@type thread?
  local function finish(_, result)
    local thread = waiting
    waiting = nil
    if thread then
      coroutine.resume(thread, result)
    end
  end
  client:request(method, params, vim.schedule_wrap(finish), buffer)
  vim.defer_fn(finish, TIMEOUT_MS)
  return coroutine.yield()
end

---@param item vim.quickfix.entry
local function location(item)
  local first = positions.position(item.text, item.lnum - 1, item.col - 1)
  local one_line = item.end_lnum == item.lnum
  local last = one_line and positions.position(item.text, item.lnum - 1, item.end_col - 1) or first
  return { uri = vim.uri_from_fname(item.filename), range = { start = first, ["end"] = last } }
end

M["langstage/editorLocations"] = function(_, params, context)
  local buffer, method = vim.uri_to_bufnr(params.uri), "textDocument/" .. params.kind
  vim.fn.bufload(buffer)
  local text = positions.line(buffer, params.position.line)
  local byte = vim.str_byteindex(text, "utf-16", params.position.character, false)
  local locations = {}
  for _, client in ipairs(vim.lsp.get_clients({ bufnr = buffer, method = method })) do
    local encoding = client.offset_encoding
    local character = vim.str_utfindex(text, encoding, byte, false)
    local found = client.id ~= context.client_id
      and await(client, method, {
        textDocument = { uri = params.uri },
        position = { line = params.position.line, character = character },
        context = { includeDeclaration = true },
      }, buffer)
    if found then
      local items =
        vim.lsp.util.locations_to_items(vim.islist(found) and found or { found }, encoding)
      vim.list_extend(locations, vim.tbl_map(location, items))
    end
  end
  return { locations = locations }
end

return M
