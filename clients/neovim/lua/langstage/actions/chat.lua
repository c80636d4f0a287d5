--- Sending, and what goes with a message.
local ask = require("langstage.ui.ask")
local attachments = require("langstage.editor.attachments")
local buffers = require("langstage.editor.buffers")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")

local M = {}

---@param call langstage.Call
function M.open(call)
  call.workspace:connect()
  panel.focus()
end

---@param what string
---@param range? [integer, integer]
---@return table? attachment
---@return string? problem
local function attachment_for(what, range)
  if what == "diff" then
    return { kind = "diff" }
  elseif what ~= "" and what ~= "diagnostics" then
    local path = vim.fn.fnamemodify(what, ":p")
    local exists = vim.fn.filereadable(path) == 1 or vim.fn.bufloaded(path) == 1
    return exists and attachments.file(vim.uri_from_fname(path)) or nil, "No such file: " .. path
  end
  local buffer = range and 0 or vim.fn.winbufnr(buffers.window() or -1)
  if not buffers.is_file(buffer) then
    return nil, "There is no file in this window."
  elseif what == "diagnostics" then
    local found = attachments.diagnostics(buffer)
    return #found.diagnostics > 0 and found or nil, "This file has no diagnostics."
  end
  return range and attachments.selection(range) or attachments.file(vim.uri_from_bufnr(buffer))
end

--- Sends the draft, or the given text. During a turn, that steers it.
---@param call langstage.Call
function M.send(call)
  local conversation, transcript = call.conversation, call.conversation.transcript
  local from_draft = call.text == ""
  local selection, unattached
  if call.range then
    selection, unattached = attachment_for("", call.range)
    if not selection then
      return notify.warn(assert(unattached))
    elseif from_draft then
      conversation:add_to_draft("", { selection })
    end
  end
  local draft = from_draft and conversation.draft
    or { text = call.text, attachments = { selection } }
  call.workspace:connect()
  panel.open()
  local run = conversation:summary().kind == "run"
  local problem = (#transcript:pending() > 0 and not run and "Decide first, or stop the turn.")
    or (conversation:other_agent() and "This conversation is with another agent.")
    or (run and #draft.attachments > 0 and "A terminal run takes no attachments.")
  if problem then
    if not from_draft then
      conversation:add_to_draft(draft.text, draft.attachments)
    end
    return notify.warn(problem)
  elseif not draft.text:find("%S") then
    return panel.focus()
  end
  if from_draft then
    conversation:take_draft()
  end
  -- Steering carries text alone, so a message with attachments waits for its own turn.
  local steers = transcript.running and #draft.attachments == 0 and call.workspace:supports("steer")
  if steers or run then
    conversation:steer(draft.text)
  else
    local sent = vim.tbl_map(attachments.with_unsaved_text, draft.attachments)
    conversation:send(draft.text, sent, draft.attachments)
  end
  panel.follow()
end

---@param call langstage.Call
function M.stop(call)
  call.conversation:stop()
end

---@param call langstage.Call
function M.attach(call)
  local attachment, problem = attachment_for(call.text, call.range)
  if not attachment then
    return notify.warn(assert(problem))
  end
  call.conversation:add_to_draft("", { attachment })
  M.open(call)
end

---@param call langstage.Call
function M.detach(call)
  local conversation = call.conversation
  local function remove(attachment)
    conversation.draft.attachments = vim.tbl_filter(function(other)
      return other ~= attachment
    end, conversation.draft.attachments)
    conversation:add_to_draft("")
  end
  local attached = conversation.draft.attachments
  if #attached > 1 then
    ask.pick("Remove an attachment", attached, attachments.label, remove)
  else
    remove(attached[1])
  end
end

return M
