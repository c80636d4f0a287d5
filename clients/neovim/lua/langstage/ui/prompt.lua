--- The message box: a buffer that mirrors a conversation's draft, with `@` completion.
local attachments = require("langstage.editor.attachments")
local scratch = require("langstage.ui.scratch")

local SAVE_DELAY_MS = 300

---@class langstage.Prompt
---@field buffer integer
---@field package conversation? langstage.Conversation
---@field package loading? boolean
local Prompt = {}
Prompt.__index = Prompt

---@return langstage.Prompt
function Prompt.new()
  local self = setmetatable({ buffer = scratch.buffer("prompt") }, Prompt)
  vim.bo[self.buffer].bufhidden = "hide"
  vim.bo[self.buffer].completeopt = "menuone,noselect"
  self:listen()
  vim.api.nvim_create_autocmd("BufReadCmd", { -- :edit empties the buffer and drops its listeners
    buffer = self.buffer,
    callback = function()
      self:show(assert(self.conversation))
      self:listen()
    end,
  })
  vim.api.nvim_create_autocmd({ "BufEnter", "InsertEnter" }, {
    buffer = self.buffer,
    callback = function()
      if self.conversation then
        self.conversation.workspace:warm_files()
      end
    end,
  })
  vim.api.nvim_create_autocmd({ "TextChangedI", "TextChangedP" }, {
    buffer = self.buffer,
    callback = function()
      self:offer_files()
    end,
  })
  vim.api.nvim_create_autocmd("CompleteDone", {
    buffer = self.buffer,
    callback = function()
      local uri = vim.tbl_get(vim.v.completed_item, "user_data", "langstage")
      if uri and self.conversation then
        self.conversation:add_to_draft("", { attachments.file(uri) })
      end
    end,
  })
  return self
end

---@package
function Prompt:listen()
  vim.api.nvim_buf_attach(self.buffer, false, {
    on_lines = function()
      self:store()
    end,
  })
end

---@package
function Prompt:text()
  return table.concat(vim.api.nvim_buf_get_lines(self.buffer, 0, -1, true), "\n")
end

local unsaved = {} ---@type table<langstage.Conversation, true>

local function save_drafts()
  for conversation in pairs(unsaved) do
    conversation:save_draft()
  end
  unsaved = {}
end

vim.api.nvim_create_autocmd("VimLeavePre", {
  group = vim.api.nvim_create_augroup("langstage.prompt", {}),
  callback = save_drafts,
})

---@package
function Prompt:store()
  if self.conversation and not self.loading then
    self.conversation.draft.text = self:text()
    if next(unsaved) == nil then
      vim.defer_fn(save_drafts, SAVE_DELAY_MS)
    end
    unsaved[self.conversation] = true
  end
end

---@param conversation langstage.Conversation
function Prompt:show(conversation)
  self.conversation = conversation
  if self:text() ~= conversation.draft.text then
    self.loading = true
    vim.api.nvim_buf_set_lines(self.buffer, 0, -1, true, vim.split(conversation.draft.text, "\n"))
    self.loading = false
  end
end

--- The word before the cursor, if it begins with `@` and no item of the menu is selected.
---@package
---@return string? query
function Prompt:mention()
  local typing = vim.api.nvim_get_current_buf() == self.buffer and vim.fn.mode() == "i"
  if typing and vim.fn.complete_info({ "selected" }).selected < 0 then
    local before = vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
    return (" " .. before):match("%s@(%S*)$")
  end
end

---@package
function Prompt:offer_files()
  local query = self:mention()
  local offered = query and vim.fn.line(".") .. ":" .. vim.fn.col(".") .. ":" .. query
  -- Opening the menu fires the same events as typing does.
  if offered == vim.b[self.buffer].langstage_offered then
    return
  end
  vim.b[self.buffer].langstage_offered = offered
  if not (query and self.conversation) then
    return
  end
  self.conversation.workspace:request("langstage/files", { query = query }, function(_, result)
    if result and self:mention() == query then
      local items = vim.tbl_map(function(file)
        return { word = "@" .. file.path, abbr = file.path, user_data = { langstage = file.uri } }
      end, result.files)
      vim.fn.complete(vim.fn.col(".") - #query - 1, items)
    end
  end)
end

return Prompt
