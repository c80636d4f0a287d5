--- One conversation: its transcript, which a `watch` keeps current, and the user's draft.
local Transcript = require("langstage.model.transcript")
local events = require("langstage.events")
local storage = require("langstage.storage")
local sync = require("langstage.editor.sync")

---@class langstage.Draft
---@field text string
---@field attachments table[]

---@class langstage.Conversation
---@field id string
---@field workspace langstage.Workspace
---@field transcript langstage.Transcript
---@field draft langstage.Draft
---@field steering string[] Sent during this turn, and not yet received by the agent
---@field sending integer Messages that the server has not yet begun
---@field unfinished integer Turns that were asked for here, and have not been answered
---@field blank? boolean It has no message yet, so the server does not know it
---@field deciding? boolean
---@field live? boolean The transcript has been replayed, and is being followed
---@field private watching? boolean
local Conversation = {}
Conversation.__index = Conversation

local function reason(refusal)
  return vim.tbl_get(refusal, "data", "reason")
end

--- The chat already says that the server has stopped.
local function complain(refusal)
  if reason(refusal) ~= "serverStopped" then
    events.emit("notice", refusal.message)
  end
end

---@return string
function Conversation.new_id()
  return vim.text.hexencode(assert(vim.uv.random(16))):lower()
end

---@param workspace langstage.Workspace
---@param id? string Without one, a blank conversation
---@return langstage.Conversation
function Conversation.new(workspace, id)
  local self = setmetatable({
    id = id or Conversation.new_id(),
    blank = id == nil,
    workspace = workspace,
    transcript = Transcript.new(),
    steering = {},
    sending = 0,
    unfinished = 0,
  }, Conversation)
  self.draft = storage.get(workspace.root, self:draft_key()) or { text = "", attachments = {} }
  return self
end

---@private
function Conversation:draft_key()
  return self.blank and "draft" or "draft:" .. self.id
end

function Conversation:save_draft()
  local empty = self.draft.text == "" and #self.draft.attachments == 0
  storage.set(self.workspace.root, self:draft_key(), not empty and self.draft or nil)
end

--- Empties the draft and returns what it held.
---@return langstage.Draft
function Conversation:take_draft()
  local draft = self.draft
  self.draft = { text = "", attachments = {} }
  self:save_draft()
  events.emit("draft", self)
  return draft
end

--- Adds to the draft, after whatever is there.
---@param text string
---@param attachments? table[]
function Conversation:add_to_draft(text, attachments)
  local draft = self.draft
  draft.text = draft.text .. (draft.text ~= "" and text ~= "" and "\n" or "") .. text
  for _, attachment in ipairs(attachments or {}) do
    local function same(other)
      return vim.deep_equal(other, attachment)
    end
    if not vim.iter(draft.attachments):any(same) then
      table.insert(draft.attachments, attachment)
    end
  end
  self:save_draft()
  events.emit("draft", self)
end

---@return table summary
function Conversation:summary()
  return self.workspace.summaries[self.id] or {}
end

--- The agent that this conversation belongs to, if another one is loaded now.
---@return string?
function Conversation:other_agent()
  local summary, status = self:summary(), self.workspace.status
  local settled = status.state ~= "loading" and not summary.kind
  return settled and summary.agentSpec ~= status.agentSpec and summary.agentSpec or nil
end

---@param method string
---@param params table
---@param reply langstage.Reply
---@param on_frames? fun(frames: table[])
function Conversation:request(method, params, reply, on_frames)
  params.conversationId = self.id
  self.workspace:request(method, params, reply, on_frames)
end

--- A request whose refusal only needs to be shown.
---@param method string
---@param params table
---@param done? fun(result: any)
function Conversation:ask(method, params, done)
  params.conversationId = self.id
  self.workspace:ask(method, params, done)
end

--- Replays the transcript and follows it, whichever window or program runs the turns.
function Conversation:watch()
  if self.watching or self.blank then
    return
  end
  self.watching = true
  self:request("langstage/watch", {}, function(refusal)
    self.watching, self.live = false, false
    self.transcript:cut_off(refusal and refusal.message or "The conversation was closed.")
    self:return_steering()
    if not refusal or reason(refusal) == "unknownConversation" then
      self:forget_if_deleted()
    else
      complain(refusal)
    end
    events.emit("changed")
  end, function(frames)
    if not self.live then
      self.transcript:drop_from(0)
    end
    local tool_ran = false
    for _, frame in ipairs(frames) do
      self.transcript:apply(frame)
      if self.live then
        self:notice(frame)
        tool_ran = tool_ran or frame.type == "tool_end"
      end
    end
    if tool_ran then
      sync.reload_changed()
    end
    self.live = true
    events.emit("changed")
  end)
end

--- A watch also ends when the server shuts down, so only the list can tell.
---@private
function Conversation:forget_if_deleted()
  self.workspace:request("langstage/conversations", {}, function(_, result)
    local function same(summary)
      return summary.id == self.id
    end
    if result and self.sending == 0 and not vim.iter(result.conversations):any(same) then
      self.workspace:forget(self)
    end
  end)
end

---@private
function Conversation:notice(frame)
  if frame.type == "steer" then
    -- The server may deliver several texts as one message.
    while self.steering[1] and frame.content:find(self.steering[1], 1, true) do
      table.remove(self.steering, 1)
    end
  elseif frame.type == "turn_end" then
    if frame.undelivered then
      self:return_steering()
    end
    events.emit("ended", self)
  end
end

---@private
function Conversation:return_steering()
  if #self.steering > 0 then
    self:add_to_draft(table.concat(self.steering, "\n"))
    self.steering = {}
  end
end

--- Starts a turn. `answered` hears once: that the turn has begun, or why it was refused.
---@private
---@param answered fun(refusal?: langstage.Refusal)
function Conversation:start_turn(method, params, answered)
  local begun = false
  local data = { root = self.workspace.root, conversation = self.id }
  self.unfinished = self.unfinished + 1
  self:request(method, params, function(refusal, result)
    self.unfinished = self.unfinished - 1
    if begun then
      local outcome = result and result.outcome or "error"
      events.publish("TurnEnd", vim.tbl_extend("error", data, { outcome = outcome }))
    else
      answered(refusal)
    end
    events.emit("changed")
  end, function()
    if not begun then
      begun = true
      answered()
      self:watch()
      events.publish("TurnStart", data)
      events.emit("changed")
    end
  end)
  events.emit("changed")
end

--- A refused message returns to the draft.
---@param text string
---@param attachments? table[]
---@param drafted? table[] The attachments as the draft held them
function Conversation:send(text, attachments, drafted)
  self.sending = self.sending + 1
  local params = { content = text, attachments = attachments and attachments[1] and attachments }
  self:start_turn("langstage/message", params, function(refusal)
    self.sending = self.sending - 1
    if refusal then
      self:add_to_draft(text, drafted or attachments)
      complain(refusal)
    elseif self.blank then
      storage.set(self.workspace.root, self:draft_key(), nil)
      self.blank = false
      self:save_draft()
      self.workspace:remember()
    end
  end)
end

---@param text string
function Conversation:steer(text)
  table.insert(self.steering, text)
  self:request("langstage/steer", { content = text }, function(refusal)
    local index = refusal and vim.fn.index(self.steering, text) + 1 or 0
    if not refusal or index == 0 then
      return
    end
    table.remove(self.steering, index)
    if reason(refusal) == "notRunning" and not self:summary().kind then
      self:send(text)
    else
      self:add_to_draft(text)
      complain(refusal)
    end
  end)
  events.emit("changed")
end

--- Sends each interrupt whose cards all have a choice.
---@param done? fun(refusal?: langstage.Refusal) Also called when nothing is ready to send
function Conversation:send_choices(done)
  done = done or function() end
  local incomplete = {}
  for _, card in ipairs(self.transcript:pending()) do
    incomplete[card.frame.id] = incomplete[card.frame.id] or not card.input.choice
  end
  local cards, ids, decisions = {}, {}, {}
  for _, card in ipairs(self.transcript:pending()) do
    if not incomplete[card.frame.id] then
      table.insert(cards, card)
      table.insert(decisions, card.input.choice)
      if card.index == 1 then
        table.insert(ids, card.frame.id)
      end
    end
  end
  if #cards == 0 then
    return done()
  end
  self.deciding = true
  local params = { interruptIds = ids, decisions = decisions }
  self:start_turn("langstage/decide", params, function(refusal)
    self.deciding = false
    for _, card in ipairs(cards) do
      card.input.refusal = refusal and refusal.message
      if refusal then
        card.input.choice = nil
      end
    end
    for _, card in ipairs(self.transcript:pending()) do -- a replay may have made new ones
      self.transcript:touch(card)
    end
    done(refusal)
  end)
end

function Conversation:stop()
  self.workspace:connect():notify("langstage/cancel", { conversationId = self.id })
end

return Conversation
