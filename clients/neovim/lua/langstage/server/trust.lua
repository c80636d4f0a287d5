--- Starting the server runs a directory's own code: its interpreter and its agent.
local storage = require("langstage.storage")

local M = {}

---@param root string
---@return boolean
function M.has(root)
  return storage.get(root, "trusted") == true
end

--- Asks, unless the user has already said yes.
---@param root string
---@return boolean
function M.ask(root)
  if not M.has(root) then
    local question =
      "LangStage runs the agent and the Python environment in\n%s\nTrust this directory?"
    if vim.fn.confirm(question:format(root), "&Trust\n&Cancel", 2) == 1 then
      storage.set(root, "trusted", true)
    end
  end
  return M.has(root)
end

---@param root string
function M.revoke(root)
  storage.set(root, "trusted", nil)
end

return M
