--- Turns frames into a flat list of blocks, in the order in which they are drawn.
---
--- A fold is a head block, then its children, then an `end` block. New children go in before the
--- `end`, so a fold grows from the inside and keeps its open or closed state.

---@class langstage.Block
---@field kind string
---@field depth integer
---@field frame table The frame that began it
---@field turn integer
---@field hidden? boolean A later block has replaced it
---@field pieces? string[] Streamed text that has not been drawn yet
---@field spaced? boolean Text that does not come straight after a heading
---@field tail? langstage.Block A fold's `end`
---@field head? langstage.Block
---@field result? table A tool's `tool_end`
---@field waiting? boolean A tool whose turn has paused

--- One thing to decide: an interrupt's action, or an interrupt that has none.
---@class langstage.Card : langstage.Block
---@field index integer
---@field action? table
---@field verbs string[]
---@field input langstage.CardInput
---@field pending? boolean
---@field decision? table What the server accepted
---@field abandoned? boolean

--- What the user has entered on a card. It outlives a replay, and a question that is sent again.
---@class langstage.CardInput
---@field choice? table A decision that waits for the rest of its interrupt
---@field answers? table<string, any>
---@field texts table<string, string> The last text typed for each verb
---@field refusal? string

---@class langstage.Transcript
---@field blocks langstage.Block[] Replaced by a new list whenever blocks are dropped
---@field dirty table<langstage.Block, true> Changed since they were drawn
---@field cards langstage.Card[] Asked, and neither answered nor abandoned
---@field trail table[] The node runs since the last message
---@field todos? langstage.Block
---@field turn integer
---@field running boolean
---@field package calls table<string, langstage.Block>
---@field package open table<string, langstage.Block>
---@field package texts table<string, langstage.Block>
---@field package said? { block: langstage.Block, pieces: string[] } The agent's last message
---@field package nodes table<string, table>
---@field package inputs table<string, langstage.CardInput>
local Transcript = {}
Transcript.__index = Transcript

---@return langstage.Transcript
function Transcript.new()
  local self = setmetatable({ blocks = {}, dirty = {}, inputs = {} }, Transcript)
  self:drop_from(0)
  return self
end

--- Drops this turn and all after it.
---@param turn integer
function Transcript:drop_from(turn)
  self.blocks = vim.tbl_filter(function(block)
    self.dirty[block] = block.turn < turn and self.dirty[block] or nil
    return block.turn < turn
  end, self.blocks)
  self.cards, self.trail, self.nodes = {}, {}, {}
  self.calls, self.open, self.texts, self.todos = {}, {}, {}, nil
  self.turn, self.running = math.max(turn - 1, 0), false
end

---@param block langstage.Block
function Transcript:touch(block)
  self.dirty[block] = true
end

--- Adds a block at the end of the fold `within`, of its frame's parent call, or of everything.
---@package
---@param kind string
---@param frame table
---@param within? langstage.Block
---@return langstage.Block
function Transcript:add(kind, frame, within)
  within = within or self.calls[frame.parent]
  local block = { kind = kind, frame = frame, depth = within and within.depth + 1 or 0 }
  block.turn = within and within.turn or self.turn
  local index = #self.blocks + 1
  if within then
    repeat
      index = index - 1
    until self.blocks[index] == within.tail
  end
  table.insert(self.blocks, index, block)
  self:touch(block)
  return block
end

---@package
---@return langstage.Block head
function Transcript:add_fold(kind, frame)
  local head = self:add(kind, frame)
  head.tail = self:add("end", frame)
  head.tail.head = head
  return head
end

---@package
function Transcript:add_text(frame)
  local key = frame.type .. ":" .. (frame.parent or "") .. ":" .. frame.message_id
  local block = self.texts[key]
  if not block then
    local fold = frame.type == "reasoning" and self:add_fold("reasoning", frame) or nil
    local follows = self.blocks[#self.blocks] or { kind = "message" }
    block = self:add("text", frame, fold)
    block.spaced = block.depth == 0 and follows.kind ~= "message" and follows.kind ~= "steer"
    block.pieces, self.texts[key] = {}, block
  end
  table.insert(block.pieces, frame.content)
  if block.depth == 0 then
    self.said = self.said and self.said.block == block and self.said
      or { block = block, pieces = {} }
    table.insert(self.said.pieces, frame.content)
  end
  self:touch(block)
end

--- Takes the cards of these interrupts off the open list, and returns them in the order of the ids.
---@package
---@param ids string[]
---@return langstage.Card[]
function Transcript:settle(ids)
  local settled = {}
  for _, id in ipairs(ids) do
    self.cards = vim.tbl_filter(function(card)
      if card.frame.id == id then
        card.pending = false
        self:touch(card)
        table.insert(settled, card)
      end
      return card.frame.id ~= id
    end, self.cards)
  end
  return settled
end

---@package
---@param paused boolean
function Transcript:set_paused(paused)
  for _, card in ipairs(self.cards) do
    card.pending = paused
    self:touch(card)
  end
  for _, call in pairs(self.open) do
    call.waiting = paused
    self:touch(call)
  end
end

--- What each type of frame does to a transcript.
local on = { content = Transcript.add_text, reasoning = Transcript.add_text }

function on.turn_start(transcript, frame)
  transcript.turn, transcript.running, transcript.texts = frame.turn, true, {}
  for index, card in ipairs(transcript:settle(frame.interrupt_ids or {})) do
    card.decision = frame.decisions[index] or frame.decisions[1]
  end
  transcript:set_paused(false)
  if frame.content then
    transcript.trail, transcript.nodes, transcript.todos = {}, {}, nil
    transcript:add("message", frame)
  end
end

function on.turn_end(transcript, frame)
  transcript.running = false
  if frame.outcome ~= "interrupted" then
    transcript.cards = {}
  end
  transcript:set_paused(frame.outcome == "interrupted")
  for _, run in pairs(transcript.nodes) do
    run.outcome = frame.outcome
  end
  transcript.nodes = {}
  transcript:add("turn_end", frame)
end

function on.tool_start(transcript, frame)
  local call = transcript:add_fold("tool", frame)
  transcript.calls[frame.id], transcript.open[frame.id] = call, call
end

function on.tool_end(transcript, frame)
  local call = transcript.open[frame.id]
  if call then
    call.result, transcript.open[frame.id] = frame, nil
    transcript:touch(call)
    transcript:touch(call.tail)
  end
end

function on.todos(transcript, frame)
  -- The list moves down to where the work is.
  local block = transcript:add("todos", frame)
  local key = "todos:" .. (frame.parent or "")
  local previous = transcript.texts[key] or (not frame.parent and transcript.todos)
  if previous then
    previous.hidden = true
    transcript:touch(previous)
  end
  transcript.texts[key] = block
  transcript.todos = frame.parent and transcript.todos or block
end

function on.interrupt(transcript, frame)
  for _, repeated in ipairs(transcript:settle({ frame.id })) do
    repeated.hidden = true
  end
  for index = 1, math.max(#frame.action_requests, 1) do
    local card = transcript:add("card", frame) --[[@as langstage.Card]]
    local key = index .. ":" .. frame.id
    transcript.inputs[key] = transcript.inputs[key] or { texts = {} }
    card.index, card.action, card.input =
      index, frame.action_requests[index], transcript.inputs[key]
    card.verbs = (card.action or frame).allowed_decisions
    table.insert(transcript.cards, card)
  end
end

function on.abandoned(transcript, frame)
  for _, card in ipairs(transcript:settle(frame.interrupt_ids)) do
    card.abandoned = true
  end
end

function on.error(transcript, frame)
  transcript:add("error", frame)
  if frame.traceback then
    transcript:add_fold("traceback", frame)
  end
end

function on.node_start(transcript, frame)
  transcript.nodes[frame.id] = { node = frame.node, nested = frame.parent ~= nil }
  table.insert(transcript.trail, transcript.nodes[frame.id])
end

function on.node_end(transcript, frame)
  local run = transcript.nodes[frame.id] or {}
  run.duration_ms, transcript.nodes[frame.id] = frame.duration_ms, nil
end

function on.rewound(transcript, frame)
  transcript:drop_from(frame.turn)
end

for _, kind in ipairs({ "steer", "custom", "status" }) do
  on[kind] = function(transcript, frame)
    transcript:add(kind, frame)
  end
end

--- A report usually repeats the last message, and then takes its place.
function on.report(transcript, frame)
  local said = transcript.said
  if said and vim.trim(table.concat(said.pieces)) == vim.trim(frame.content) then
    said.block.hidden = true
    transcript:touch(said.block)
  end
  transcript:add("report", frame)
end

function on.auto_approved(transcript, frame)
  transcript:add_fold("auto_approved", frame)
end

--- Frames of an unknown type are ignored.
---@param frame table
function Transcript:apply(frame)
  local handle = on[frame.type]
  if handle then
    handle(self, frame)
  end
end

--- Ends the running turn, for when the server no longer can.
---@param message string
function Transcript:cut_off(message)
  if self.running then
    for id in pairs(self.open) do
      self:apply({ type = "tool_end", id = id, status = "error", result = message })
    end
    self:apply({ type = "error", error = message })
    self:apply({ type = "turn_end", turn = self.turn, outcome = "error" })
  end
end

---@return langstage.Card[]
function Transcript:pending()
  return self.running and {} or self.cards
end

--- The `turn_start` of the last message, or of the last one up to `turn`.
---@param turn? integer
---@return table?
function Transcript:message(turn)
  for index = #self.blocks, 1, -1 do
    local block = self.blocks[index]
    if block.kind == "message" and block.turn <= (turn or block.turn) then
      return block.frame
    end
  end
end

return Transcript
