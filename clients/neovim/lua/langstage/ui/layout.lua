--- Where the chat's and the prompt's windows open, and how they look.
local config = require("langstage.config")

local M = {}

local WINDOW = {
  breakindent = true,
  colorcolumn = "",
  cursorbind = false,
  cursorline = false,
  diff = false,
  linebreak = true,
  list = false,
  number = false,
  relativenumber = false,
  scrollbind = false,
  scrolloff = 0,
  signcolumn = "no",
  spell = false,
  statuscolumn = "",
  winfixbuf = true,
  winfixwidth = true,
  wrap = true,
}
local CHAT_WINDOW = {
  breakindentopt = "list:-1",
  concealcursor = "nc",
  conceallevel = 2,
  fillchars = "eob: ,fold: ,foldopen:▾,foldclose:▸,foldsep: ",
  foldcolumn = "2",
  foldenable = true,
  foldlevel = 0,
  foldmethod = "manual",
  foldtext = "",
  smoothscroll = true,
  winhighlight = "Folded:Normal",
}
local PROMPT_WINDOW = { fillchars = "eob: ", foldcolumn = "2", winfixheight = true }

local function dress(window, options)
  for name, value in pairs(vim.tbl_extend("force", WINDOW, options)) do
    vim.wo[window][0][name] = value
  end
  if vim.o.laststatus ~= 3 then -- a status line that all windows share stays the user's
    vim.wo[window][0].statusline = " "
  end
end

---@param buffer integer
---@return integer window
function M.chat(buffer)
  local options = config.get()
  local width = math.floor(options.width * (options.width < 1 and vim.o.columns or 1))
  local place = { split = options.side, win = -1, width = math.max(width, 20) }
  local window = vim.api.nvim_open_win(buffer, false, place)
  dress(window, CHAT_WINDOW)
  return window
end

---@param buffer integer
---@param chat integer The window above it
function M.prompt(buffer, chat)
  local place = { split = "below", win = chat, height = config.get().prompt_height + 1 }
  dress(vim.api.nvim_open_win(buffer, false, place), PROMPT_WINDOW)
end

return M
