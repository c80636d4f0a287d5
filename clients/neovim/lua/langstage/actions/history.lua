--- The list of conversations, and going back within one.
local Conversation = require("langstage.model.conversation")
local ask = require("langstage.ui.ask")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local scratch = require("langstage.ui.scratch")

local M = {}

local MARKS = { running = "[running] ", paused = "[waiting] " }

---@param call langstage.Call
function M.new(call)
  call.workspace:select()
  call.workspace:connect()
  panel.focus()
end

local function describe(summary)
  local kind = summary.kind == "run" and "[terminal] " or ""
  local time = os.date("%b %d %H:%M", math.floor(summary.updatedAt / 1000))
  return ("%s%s%s (%s)"):format(MARKS[summary.state] or "", kind, summary.title, time)
end

--- With text, it offers only the conversations whose titles match.
---@param call langstage.Call
function M.switch(call)
  call.workspace:ask("langstage/conversations", {}, function(result)
    local found = vim.tbl_filter(function(summary)
      return summary.title:lower():find(call.text:lower(), 1, true) ~= nil
    end, result.conversations)
    if #found == 0 then
      return notify.warn("No conversation was found.")
    end
    ask.pick("Conversations", found, describe, function(summary)
      call.workspace:select(summary.id)
      panel.open()
    end)
  end)
end

---@param call langstage.Call
local function saved(call)
  if call.conversation.blank then
    notify.warn("This conversation has no messages yet.")
  end
  return not call.conversation.blank
end

---@param call langstage.Call
function M.rename(call)
  if not saved(call) then
    return
  end
  local function rename(title)
    call.conversation:ask("langstage/renameConversation", { title = title })
  end
  if call.text ~= "" then
    return rename(call.text)
  end
  ask.text("Title", call.conversation:summary().title, rename)
end

---@param call langstage.Call
function M.delete(call)
  if not saved(call) then
    return
  end
  local conversation = call.conversation
  local question = ('Delete "%s" and the agent\'s memory of it?'):format(
    conversation:summary().title or "this conversation"
  )
  ask.pick(question, { "Keep", "Delete" }, tostring, function(answer)
    if answer == "Delete" then
      conversation:ask("langstage/deleteConversation", {}, function()
        call.workspace:forget(conversation)
      end)
    end
  end)
end

--- The message that the cursor is in or under, or else the last one.
---@param call langstage.Call
---@return table? turn_start
local function target(call)
  local line = panel.cursor()
  local block = line and panel.canvas:at(line)
  local message = call.conversation.transcript:message(block and block.turn)
  if call.conversation:summary().kind == "run" or not call.workspace:supports("rewind") then
    return notify.warn("This conversation cannot go back.")
  elseif call.conversation:other_agent() then
    return notify.warn("This conversation is with another agent.")
  end
  return message or notify.warn("There is no message yet.")
end

--- Returns to just before a message. History is never lost: if anything was said after that
--- message, this happens in a copy.
---@param conversation langstage.Conversation
---@param message table
---@param copy boolean
---@param done fun(conversation: langstage.Conversation)
local function go_back(conversation, message, copy, done)
  local last = conversation.transcript:message()
  -- A transcript with no live watch may be missing later messages.
  local is_last = conversation.live and vim.deep_equal(last, message)
  local into = (copy or not is_last) and Conversation.new_id() or nil
  conversation:ask("langstage/rewind", { turn = message.turn, into = into }, function()
    if into then
      notify.info("Forked. The original is unchanged.")
    end
    done(into and conversation.workspace:select(into) or conversation)
    panel.open()
    panel.follow()
  end)
end

---@param call langstage.Call
function M.retry(call)
  local message = target(call)
  if message then
    go_back(call.conversation, message, false, function(conversation)
      conversation:send(message.content, message.attachments)
    end)
  end
end

---@param call langstage.Call
function M.reword(call)
  local message = target(call)
  if not message then
    return
  end
  local options =
    { name = "message.md", title = "Message", filetype = "markdown", text = message.content }
  scratch.edit(options, function(text, close)
    if not text:find("%S") then
      return notify.warn("The message is empty.")
    end
    go_back(call.conversation, message, false, function(conversation)
      close()
      conversation:send(text, message.attachments)
    end)
  end)
end

---@param call langstage.Call
function M.fork(call)
  local message = target(call)
  if message then
    go_back(call.conversation, message, true, function(conversation)
      conversation:add_to_draft(message.content, message.attachments)
    end)
  end
end

return M
