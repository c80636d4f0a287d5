local M = {}

---@class langstage.Config
---@field cmd? string[] The server's command line
---@field python? string The interpreter that has the server
---@field agent? string
---@field model? string
---@field configurable? table<string, any>
---@field workflow_model? string
---@field auto_connect? boolean
---@field side? "left"|"right"
---@field width? number Columns, or a share of the screen if below 1
---@field prompt_height? integer
---@field keys? table<string, string|false>

local TYPES = {
  cmd = "table",
  python = "string",
  agent = "string",
  model = "string",
  configurable = "table",
  workflow_model = "string",
  auto_connect = "boolean",
  side = "string",
  width = "number",
  prompt_height = "number",
  keys = "table",
}
local DEFAULTS = { auto_connect = true, side = "right", width = 0.4, prompt_height = 4, keys = {} }

local from_setup = {}

---@param options? langstage.Config
function M.set(options)
  from_setup = options or {}
end

---@return langstage.Config
function M.get()
  return vim.tbl_extend("force", DEFAULTS, vim.g.langstage or {}, from_setup)
end

---@return string? problem
function M.check()
  local options = M.get()
  for name, value in vim.spairs(options) do
    if not TYPES[name] then
      return ("Unknown option `%s`. See :help langstage-options"):format(name)
    elseif type(value) ~= TYPES[name] then
      return ("Option `%s` must be a %s, not a %s."):format(name, TYPES[name], type(value))
    end
  end
  for command in vim.spairs(options.keys) do
    if not require("langstage.render.hints").DEFAULTS[command] then
      return ("`%s` has no key to change. See :help langstage-keys"):format(command)
    end
  end
  if options.side ~= "left" and options.side ~= "right" then
    return 'Option `side` must be "left" or "right".'
  elseif options.cmd and type(options.cmd[1]) ~= "string" then
    return "Option `cmd` must be a list that begins with a program."
  end
end

return M
