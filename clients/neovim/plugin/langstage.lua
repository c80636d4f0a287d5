if vim.g.loaded_langstage then
  return
end
vim.g.loaded_langstage = true

vim.api.nvim_create_user_command("LangStage", function(command)
  require("langstage.commands").run(command)
end, {
  nargs = "*",
  range = true,
  desc = "Chat with your LangGraph agent",
  complete = function(lead, line, column)
    return require("langstage.commands").complete(lead, line:sub(1, column))
  end,
})

-- The API and not vim.keymap, which would have to be loaded first.
local function plug(mode, name)
  local keys = "<Cmd>LangStage " .. name .. "<CR>"
  vim.api.nvim_set_keymap(mode, "<Plug>(langstage-" .. name .. ")", keys, { noremap = true })
end

local names = "toggle open new switch stop attach approve reject respond edit diff workflow state"
for name in names:gmatch("%S+") do
  plug("n", name)
end
plug("x", "attach")
plug("x", "workflow")
