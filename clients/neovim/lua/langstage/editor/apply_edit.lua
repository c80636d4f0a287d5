--- Answers `workspace/applyEdit`. Neovim's own handler skips a stale edit but reports that it was
--- applied, joins the edit to the user's last change for undo, and can add a final newline.
local sync = require("langstage.editor.sync")

local function close_undo_block(buffer)
  vim.bo[buffer].undolevels = vim.bo[buffer].undolevels
end

--- With no 'endofline', a buffer's lines are its exact text.
local function make_exact(buffer)
  vim.bo[buffer].endofline, vim.bo[buffer].fixendofline = false, false
end

--- Without BufWritePre, where a formatter would change what the user approved.
local function write(buffer)
  local ignored = vim.o.eventignore
  vim.opt.eventignore:append("BufWritePre")
  local ok, problem = pcall(vim.api.nvim_buf_call, buffer, function()
    vim.cmd("silent update")
  end)
  vim.o.eventignore = ignored
  if not ok then
    error("The buffer has the edit, but could not be written: " .. tostring(problem), 0)
  end
end

--- Readies a buffer for an edit, and returns what finishes that edit.
---@return fun()
local function prepare(buffer)
  local size = vim.fn.getfsize(vim.api.nvim_buf_get_name(buffer))
  local empty = size <= 0 and not vim.api.nvim_buf_is_loaded(buffer)
  if size > 0 then
    vim.fn.bufload(buffer)
  end
  local bare, was_saved = not vim.bo[buffer].endofline, not vim.bo[buffer].modified
  if bare then
    make_exact(buffer)
  end
  close_undo_block(buffer)
  return function()
    local last = vim.api.nvim_buf_line_count(buffer)
    if (empty or bare) and last > 1 and vim.fn.getbufoneline(buffer, last) == "" then
      vim.api.nvim_buf_set_lines(buffer, last - 1, last, true, {})
      vim.bo[buffer].endofline = true
    elseif empty then
      make_exact(buffer)
    end
    if was_saved then -- so that the agent's commands see the edit
      write(buffer)
    end
    close_undo_block(buffer)
  end
end

local function apply(edit)
  local finishing = {}
  for _, change in ipairs(edit.documentChanges) do
    local document = change.textDocument
    if document then
      local buffer = vim.uri_to_bufnr(document.uri)
      local versioned = type(document.version) == "number"
      local stale = versioned and document.version ~= vim.lsp.util.buf_versions[buffer]
      if sync.reload(buffer) or stale then
        error("The file has changed.", 0)
      end
      document.version = 0 -- which Neovim does not check again
      table.insert(finishing, prepare(buffer))
    end
  end
  vim.lsp.util.apply_workspace_edit(edit, "utf-16")
  for _, finish in ipairs(finishing) do
    finish()
  end
end

---@type lsp.Handler
return function(_, params)
  local applied, reason = pcall(apply, params.edit)
  return { applied = applied, failureReason = reason }
end
