--- How the model tells the interface, and the user's own configuration, what happened.
local M = {}

---@alias langstage.Event
---| "changed" # Something that is drawn has changed
---| "selected" # A workspace has another current conversation
---| "draft" # A conversation's draft was replaced
---| "waiting" # A conversation needs a decision
---| "run" # A terminal run appeared
---| "ended" # A turn ended
---| "notice" # A sentence for the user

local listeners = vim.defaulttable(function()
  return {}
end)

---@param event langstage.Event
---@param listener function
function M.on(event, listener)
  table.insert(listeners[event], listener)
end

---@param event langstage.Event
function M.emit(event, ...)
  for _, listener in ipairs(listeners[event]) do
    listener(...)
  end
end

--- Fires `User LangStage{name}`. Later, so that a failing autocommand cannot cut our work short.
---@param name string
---@param data table
function M.publish(name, data)
  vim.schedule(function()
    local pattern = "LangStage" .. name
    vim.api.nvim_exec_autocmds("User", { pattern = pattern, data = data, modeline = false })
  end)
end

return M
