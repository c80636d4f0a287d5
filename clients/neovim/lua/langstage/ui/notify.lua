local rows = require("langstage.render.rows")

local M = {}

--- The reply to something that the user just did.
---@param message string
function M.warn(message)
  vim.notify("LangStage: " .. message, vim.log.levels.WARN)
end

--- News that can come at any time. It fits on one line, or Neovim would wait for a key.
---@param message string
function M.info(message)
  vim.notify(rows.brief("LangStage: " .. message, math.max(vim.v.echospace - 2, 20)))
end

return M
