--- The chat split and the prompt below it. They show one conversation at a time.
local Canvas = require("langstage.ui.canvas")
local Prompt = require("langstage.ui.prompt")
local colours = require("langstage.ui.colours")
local events = require("langstage.events")
local footer = require("langstage.render.footer")
local keys = require("langstage.ui.keys")
local layout = require("langstage.ui.layout")
local notify = require("langstage.ui.notify")
local scratch = require("langstage.ui.scratch")
local status = require("langstage.ui.status")

local M = {}

---@type langstage.Conversation?
M.conversation = nil
---@type langstage.Canvas
M.canvas = nil
---@type langstage.Prompt
local prompt

local function window_of(part)
  local window = part and vim.fn.bufwinid(part.buffer) or -1
  return window > 0 and window or nil
end

--- The chat's window in this tab page.
---@return integer?
function M.window()
  return window_of(M.canvas)
end

---@return boolean
function M.has_focus()
  local window = vim.api.nvim_get_current_win()
  return window == window_of(M.canvas) or window == window_of(prompt)
end

--- The cursor's line, if the user is in the chat.
---@return integer?
function M.cursor()
  return M.canvas and vim.api.nvim_get_current_buf() == M.canvas.buffer and vim.fn.line(".") or nil
end

local function set_bar(buffer, text)
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    if vim.wo[window].winbar ~= text then
      vim.wo[window][0].winbar = text
    end
  end
end

local queued, shown_summary = false, nil

function M.draw()
  queued = false
  local conversation = M.conversation
  if not conversation then
    return
  end
  local link = conversation.workspace.link
  if link and vim.env.LANGSTAGE_SOCKET ~= link.socket then
    vim.env.LANGSTAGE_SOCKET = link.socket
  end
  if M.canvas and #vim.fn.win_findbuf(M.canvas.buffer) > 0 then
    set_bar(M.canvas.buffer, status.chat_bar(conversation, vim.fn.winwidth(M.window() or 0)))
    M.canvas:draw(conversation.transcript, footer(conversation))
    if next(conversation.transcript.dirty) then
      queued = true
      vim.defer_fn(M.draw, 1)
    end
  end
  if prompt and vim.api.nvim_buf_is_loaded(prompt.buffer) then
    set_bar(prompt.buffer, status.prompt_bar(conversation))
    keys.set_deciding(prompt.buffer, #conversation.transcript:pending() > 0)
  end
  local summary = status.summary(conversation.workspace)
  if summary ~= shown_summary then
    shown_summary = summary
    vim.cmd("redrawstatus!")
  end
end

local function draw_soon()
  if not queued then
    queued = true
    vim.schedule(M.draw)
  end
end

--- Goes to the end of the chat, from where it follows the stream.
function M.follow()
  local window = M.window()
  if window then
    M.canvas:follow(window)
  end
end

local function announce(command, summary)
  notify.info(("Decision needed (:LangStage %s): %s"):format(command, summary.title or ""))
end

local function usable(part)
  if part and not vim.api.nvim_buf_is_loaded(part.buffer) then
    scratch.close(part.buffer)
    return false
  end
  return part ~= nil
end

local function create_chat()
  local buffer = scratch.buffer("chat")
  vim.bo[buffer].bufhidden, vim.bo[buffer].undolevels = "hide", -1
  vim.bo[buffer].formatlistpat = [[^\s*\([│┃·✓✗◐○*+-]\|\d\+\.\) ]] -- what wrapped text hangs under
  M.canvas = Canvas.new(buffer)
  keys.for_chat(buffer)
  vim.api.nvim_create_autocmd({ "BufWinEnter", "BufReadCmd" }, {
    buffer = buffer,
    callback = function(event)
      if event.event == "BufReadCmd" then -- :edit drops the text and its syntax
        vim.bo[buffer].syntax = "langstage"
      end
      M.canvas:invalidate()
      draw_soon()
    end,
  })
end

--- Opens the panel in this tab page, without taking focus.
function M.open()
  colours.define()
  if not usable(M.canvas) then
    create_chat()
  end
  if not usable(prompt) then
    prompt = Prompt.new()
    keys.for_prompt(prompt.buffer)
  end
  local chat = M.window()
  if not chat then
    chat = layout.chat(M.canvas.buffer)
    M.canvas:invalidate()
    M.canvas:follow(chat)
  end
  if not window_of(prompt) then
    layout.prompt(prompt.buffer, chat)
  end
  -- Last, so that a FileType autocommand can change what was set above.
  for filetype, part in pairs({ langstage = M.canvas, langstage_prompt = prompt }) do
    if vim.bo[part.buffer].filetype == "" then
      vim.api.nvim_buf_call(part.buffer, function()
        vim.bo.filetype = filetype
      end)
    end
  end
  prompt:show(assert(M.conversation))
  M.draw()
end

--- Opens the panel and begins typing at the end of the prompt.
function M.focus()
  M.open()
  vim.api.nvim_set_current_win(assert(window_of(prompt)))
  vim.fn.cursor(vim.fn.line("$"), 1)
  vim.cmd.startinsert({ bang = true })
end

--- Closing answers nothing, so this says what is still waiting.
function M.close()
  local shown = window_of(prompt) or window_of(M.canvas)
  if shown and #assert(M.conversation).transcript:pending() > 0 then
    announce("open", M.conversation:summary())
  end
  if M.has_focus() then
    vim.cmd.stopinsert()
  end
  for _, window in pairs({ window_of(prompt), window_of(M.canvas) }) do
    if not pcall(vim.api.nvim_win_close, window, true) then -- Neovim needs one window
      vim.cmd("topleft new")
      vim.api.nvim_win_close(window, true)
    end
  end
end

--- Makes the panel show a workspace's current conversation.
---@param workspace langstage.Workspace
function M.attach(workspace)
  if M.conversation ~= workspace.current then
    M.conversation = workspace.current
    M.follow()
    events.emit("draft", M.conversation)
  end
end

events.on("changed", draw_soon)
events.on("notice", notify.warn)

events.on("selected", function(workspace)
  if M.conversation and M.conversation.workspace == workspace then
    M.attach(workspace)
  end
end)

events.on("draft", function(conversation)
  if conversation == M.conversation and prompt and vim.api.nvim_buf_is_loaded(prompt.buffer) then
    prompt:show(conversation)
  end
  draw_soon()
end)

events.on("waiting", function(_, summary)
  local current = M.conversation and M.conversation.id == summary.id
  if not (current and M.window()) then
    announce(current and "open" or "switch", summary)
  end
end)

-- The two windows close together.
vim.api.nvim_create_autocmd("WinClosed", {
  group = vim.api.nvim_create_augroup("langstage.panel", {}),
  callback = function(event)
    local closed = tonumber(event.match)
    if closed == window_of(M.canvas) or closed == window_of(prompt) then
      vim.schedule(function()
        if not (window_of(M.canvas) and window_of(prompt)) then
          M.close()
        end
      end)
    end
  end,
})

return M
