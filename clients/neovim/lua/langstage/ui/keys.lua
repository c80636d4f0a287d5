--- The panel's buffer-local keys.
local hints = require("langstage.render.hints")

local M = {}

-- In the prompt these hide editing keys, so they are there only while a decision is pending.
local DECISIONS =
  { "approve", "approve all", "always", "reject", "reject all", "respond", "edit", "diff" }
local SHARED = { "send", "stop", "retry", "new", "switch", "detach", "state", "close", "help" }
local CHAT = { "reword", "fork", "copy", "insert", "quickfix" }

local FIXED = {
  { "<CR>", "In the prompt, send. In the chat, open a fold or a file, or fill in a form" },
  { "i a o", "Go from the chat to the prompt" },
  { "[[ ]]", "Go to the previous or next message" },
}

local function map(buffer, mode, key, command)
  local keys = "<Cmd>LangStage " .. command .. "<CR>"
  vim.keymap.set(
    mode,
    key,
    keys,
    { buffer = buffer, nowait = true, desc = "LangStage " .. command }
  )
end

local function map_all(buffer, commands, mode)
  for _, command in ipairs(commands) do
    local key = hints.key(command)
    if key then
      map(buffer, mode or "n", key, command)
    end
  end
end

---@param buffer integer
function M.for_chat(buffer)
  for _, commands in ipairs({ DECISIONS, SHARED, CHAT }) do
    map_all(buffer, commands)
  end
  for key in ("iIaAoO"):gmatch(".") do
    map(buffer, "n", key, "open")
  end
  for key, action in pairs({ ["<CR>"] = "enter", ["[["] = "previous", ["]]"] = "next" }) do
    vim.keymap.set("n", key, function()
      require("langstage.actions.reading")[action]()
    end, { buffer = buffer, desc = "LangStage " .. action })
  end
end

---@param buffer integer
function M.for_prompt(buffer)
  map_all(buffer, SHARED)
  map_all(buffer, { "send" }, "i")
  map(buffer, "n", "<CR>", "send")
end

---@param buffer integer The prompt
---@param pending boolean
function M.set_deciding(buffer, pending)
  if pending == (vim.b[buffer].langstage_deciding or false) then
    return
  end
  vim.b[buffer].langstage_deciding = pending
  if pending then
    return map_all(buffer, DECISIONS)
  end
  for _, command in ipairs(DECISIONS) do
    pcall(vim.api.nvim_buf_del_keymap, buffer, "n", hints.key(command))
  end
end

---@param describe fun(command: string): string
---@return string[]
function M.help(describe)
  local lines = {}
  for _, commands in ipairs({ DECISIONS, SHARED, CHAT }) do
    for _, command in ipairs(commands) do
      local key = hints.key(command)
      table.insert(lines, key and (" %-7s %s"):format(key, describe(command)))
    end
    table.insert(lines, "")
  end
  for _, fixed in ipairs(FIXED) do
    table.insert(lines, (" %-7s %s"):format(unpack(fixed)))
  end
  return lines
end

return M
