--- The buffer-local keys, by the command that each one runs, and how the chat mentions them.
local config = require("langstage.config")

local M = {}

M.DEFAULTS = {
  approve = "ga",
  ["approve all"] = "gA",
  always = "gw",
  reject = "gr",
  ["reject all"] = "gR",
  respond = "gs",
  edit = "ge",
  diff = "gd",
  send = "<C-s>",
  stop = "<C-c>",
  retry = "g.",
  reword = "gm",
  fork = "gb",
  copy = "gy",
  insert = "gp",
  quickfix = "gq",
  new = "gN",
  switch = "gl",
  detach = "gD",
  state = "gS",
  close = "q",
  help = "g?",
}

---@param command string
---@return string? key None if the user has turned it off
function M.key(command)
  local key = config.get().keys[command]
  return key == nil and M.DEFAULTS[command] or key or nil
end

--- Appends `key label` to a row. The spaces do not break, so a wrapped row keeps each pair whole.
---@param row langstage.Row
---@param command string
---@param label? string
---@return langstage.Row row
function M.add(row, command, label)
  local gap = #row > 1 and "  " or ""
  table.insert(row, { gap .. (M.key(command) or (":LangStage " .. command)), "LangStageKey" })
  table.insert(row, { ((" " .. (label or command)):gsub(" ", "\194\160")), "LangStageMuted" })
  return row
end

return M
