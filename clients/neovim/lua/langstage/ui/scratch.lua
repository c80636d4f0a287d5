--- Buffers that are not files.
local notify = require("langstage.ui.notify")

local M = {}

---@param name string
---@param lines? string[]
---@return integer
function M.buffer(name, lines)
  local buffer = vim.api.nvim_create_buf(false, true)
  local taken = vim.fn.bufexists("langstage://" .. name) == 1
  vim.api.nvim_buf_set_name(buffer, "langstage://" .. (taken and buffer .. "/" or "") .. name)
  vim.bo[buffer].undolevels = -1
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines or {})
  vim.bo[buffer].undolevels = -123456 -- the global value
  vim.bo[buffer].bufhidden = "wipe"
  return buffer
end

---@param buffer integer
function M.close(buffer)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    pcall(vim.api.nvim_win_close, window, true) -- the last window stays
  end
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_delete(buffer, { force = true })
  end
end

--- Makes a buffer read-only, with `q` to close it.
---@param buffer integer
function M.lock(buffer)
  vim.bo[buffer].modifiable = false
  vim.keymap.set("n", "q", function()
    M.close(buffer)
  end, { buffer = buffer, nowait = true, desc = "Close" })
end

--- Makes `:write` call `submit`. The buffer stays modified, so a refusal loses nothing.
---@param buffer integer
---@param submit fun(lines: string[])
function M.on_write(buffer, submit)
  vim.bo[buffer].buftype, vim.bo[buffer].modified = "acwrite", false
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    buffer = buffer,
    callback = function(event)
      if event.file ~= vim.api.nvim_buf_get_name(buffer) then
        return notify.warn("Use :write with no file name.")
      end
      -- Afterwards, because `submit` may close the buffer that is being written.
      local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
      vim.schedule(function()
        submit(lines)
      end)
    end,
  })
end

---@param buffer integer
---@param title string
---@return integer window
function M.float(buffer, title)
  local width = math.max(math.min(vim.o.columns - 4, 84), 1)
  local lines = math.max(vim.api.nvim_buf_line_count(buffer) + 1, 8)
  local height = math.max(math.min(vim.o.lines - 5, lines), 1)
  vim.cmd.stopinsert()
  return vim.api.nvim_open_win(buffer, true, {
    relative = "editor",
    row = math.floor((vim.o.lines - height - 3) / 2),
    col = math.floor((vim.o.columns - width - 2) / 2),
    width = width,
    height = height,
    style = "minimal",
    border = "rounded",
    title = " " .. title .. " ",
  })
end

---@param title string
---@param lines string[]
function M.show(title, lines)
  local buffer = M.buffer("text", lines)
  M.lock(buffer)
  M.float(buffer, title)
end

--- Lets the user edit a text. `submit` calls `close` once the text has been accepted.
---@param options { name: string, title: string, text: string, filetype: string }
---@param submit fun(text: string, close: fun())
function M.edit(options, submit)
  local buffer = M.buffer(options.name, vim.split(options.text, "\n"))
  M.on_write(buffer, function(lines)
    submit(table.concat(lines, "\n"), function()
      M.close(buffer)
    end)
  end)
  M.float(buffer, options.title .. " (:write sends, :quit! cancels)")
  vim.bo[buffer].filetype = options.filetype
end

return M
