--- The public API. See `:help langstage`.
local M = {}

--- Optional: `vim.g.langstage` takes the same table.
---@param options? langstage.Config
function M.setup(options)
  require("langstage.config").set(options)
end

--- A few words for a status line. Empty until the plugin is used.
---@return string
function M.statusline()
  local panel = package.loaded["langstage.ui.panel"]
  if not (panel and panel.conversation) then
    return ""
  end
  return "LangStage: " .. require("langstage.ui.status").summary(panel.conversation.workspace)
end

return M
