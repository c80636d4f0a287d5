--- One project: its server, the agent's status and its conversations.
local Connection = require("langstage.server.connection")
local Conversation = require("langstage.model.conversation")
local apply_edit = require("langstage.editor.apply_edit")
local config = require("langstage.config")
local events = require("langstage.events")
local launch = require("langstage.server.launch")
local requests = require("langstage.editor.requests")
local storage = require("langstage.storage")
local sync = require("langstage.editor.sync")
local trust = require("langstage.server.trust")

local UNTRUSTED = "This directory is not trusted."

---@class langstage.Agent
---@field spec? string
---@field demo? string

---@class langstage.Workspace
---@field root string
---@field command? string[] Set for the demo of an untrusted directory
---@field agent langstage.Agent What the user chose, over the configuration
---@field status table The server's `Status`, or our own with the state `stopped` or `missing`
---@field link? { state: string, socket: string }
---@field summaries table<string, table>
---@field workflows? table[] As last listed, for completion
---@field current langstage.Conversation
---@field connection? langstage.Connection
---@field conversations table<string, langstage.Conversation> Those that were opened
---@field private warmed? langstage.Connection The one that has listed the files
---@field private listing? "sent"|"stale"
local Workspace = {}
Workspace.__index = Workspace

---@param root string
---@param command? string[]
---@return langstage.Workspace
function Workspace.new(root, command)
  local saved = storage.get(root, "session") or {}
  local self = setmetatable({
    root = root,
    command = command,
    agent = { spec = saved.spec },
    status = { state = "loading" },
    summaries = {},
    conversations = {},
  }, Workspace)
  self.current = self:conversation(saved.conversation)
  return self
end

--- The conversation with this id. With none, the blank one, which keeps its draft until it is sent.
---@param id? string
---@return langstage.Conversation
function Workspace:conversation(id)
  local found = self.conversations[id]
  for _, known in pairs(id and {} or self.conversations) do
    if known.blank and known.sending == 0 then
      found = known
    end
  end
  found = found or Conversation.new(self, id)
  self.conversations[found.id] = found
  return found
end

---@param id? string
---@return langstage.Conversation
function Workspace:select(id)
  self.current = self:conversation(id)
  self.current:watch()
  self:remember()
  events.emit("selected", self)
  return self.current
end

--- Notes where the next Neovim should begin.
function Workspace:remember()
  if not (self.agent.demo or self.current:summary().kind) then
    local id = not self.current.blank and self.current.id or nil
    storage.set(self.root, "session", { conversation = id, spec = self.agent.spec })
  end
end

--- Drops a conversation that the server no longer has. Its draft moves to the blank one.
---@param conversation langstage.Conversation
function Workspace:forget(conversation)
  self.conversations[conversation.id] = nil
  local draft = conversation:take_draft()
  self:conversation():add_to_draft(draft.text, draft.attachments)
  if self.current == conversation then
    self:select()
  end
end

---@private
function Workspace:settings()
  local options = config.get()
  local configurable = options.configurable
  return {
    agentSpec = not self.agent.demo and (self.agent.spec or options.agent) or nil,
    model = not (self.agent.demo or self.agent.spec) and options.model or nil,
    demo = self.agent.demo,
    configurable = configurable and next(configurable) and configurable or nil,
    autoConnect = options.auto_connect,
    socket = self.link and self.link.socket,
  }
end

--- A conversation belongs to one agent, so this begins a new one, unless it is that agent's.
---@param agent langstage.Agent
function Workspace:use(agent)
  local returning = agent.spec and agent.spec == self.current:other_agent()
  self.agent = agent
  if self.connection then
    local settings = { langstage = self:settings() }
    self.connection:notify("workspace/didChangeConfiguration", { settings = settings })
  end
  self:select(returning and self.current.id or nil)
end

---@private
function Workspace:set_status(status)
  self.status = status
  events.publish("Status", { root = self.root, state = status.state, agent = status.agentSpec })
  events.emit("changed")
end

---@private
function Workspace:handlers()
  return vim.tbl_extend("error", requests, {
    ["workspace/applyEdit"] = apply_edit,
    ["langstage/status"] = function(_, status)
      self:set_status(status)
    end,
    ["langstage/conversationsChanged"] = function()
      self:refresh()
    end,
    ["langstage/link"] = function(_, link)
      self.link = link
      events.publish("Link", { root = self.root, state = link.state })
      events.emit("changed")
    end,
  })
end

---@private
function Workspace:may_run()
  return self.connection or self.command or trust.has(self.root)
end

--- Starts the server if it is not running.
---@return langstage.Connection
function Workspace:connect()
  if self.connection then
    return self.connection
  end
  assert(self:may_run(), UNTRUSTED)
  self:set_status({ state = "loading" })
  self.connection = Connection.start({
    command = self.command or launch.command(self.root),
    root = self.root,
    settings = self:settings(),
    handlers = self:handlers(),
    on_ready = function(client)
      sync.start(client, self.root)
    end,
    on_exit = function(message, started)
      self.connection, self.summaries = nil, {}
      if self.link then
        self.link.state = "off"
      end
      self:set_status({ state = started and "stopped" or "missing", error = { message = message } })
    end,
  })
  self:refresh()
  self.current:watch()
  return self.connection
end

---@param method string
---@param params table
---@param reply langstage.Reply
---@param on_frames? fun(frames: table[])
function Workspace:request(method, params, reply, on_frames)
  if not self:may_run() then
    return reply({ message = UNTRUSTED })
  end
  self:connect():request(method, params, reply, on_frames)
end

--- A request whose refusal only needs to be shown.
---@param method string
---@param params? table
---@param done? fun(result: any)
function Workspace:ask(method, params, done)
  self:request(method, params or {}, function(refusal, result)
    if refusal then
      events.emit("notice", refusal.message)
    elseif done then
      done(result)
    end
  end)
end

--- Has a running server list the files, so that the first `@` need not wait for that.
function Workspace:warm_files()
  if self.connection and self.warmed ~= self.connection then
    self.warmed = self.connection
    self:request("langstage/files", { query = "", limit = 1 }, function() end)
  end
end

--- Fetches the list of conversations. Changes that come meanwhile collapse into one more fetch.
---@private
function Workspace:refresh()
  if self.listing then
    self.listing = "stale"
    return
  end
  self.listing = "sent"
  self:request("langstage/conversations", {}, function(_, result)
    local stale = self.listing == "stale"
    self.listing = nil
    if result then
      self:set_summaries(result.conversations)
      if stale then
        self:refresh()
      end
    end
  end)
end

---@private
function Workspace:set_summaries(list)
  local before = self.summaries
  self.summaries = {}
  for _, summary in ipairs(list) do
    self.summaries[summary.id] = summary
  end
  for _, summary in ipairs(list) do
    local old = before[summary.id]
    if summary.kind == "run" and not old then
      events.emit("run", self, summary)
    end
    local known = old and old.state == "paused" and old.updatedAt == summary.updatedAt
    if summary.state == "paused" and not known then
      events.emit("waiting", self, summary)
      events.publish("Waiting", { root = self.root, conversation = summary.id })
    end
  end
  events.emit("changed")
end

---@param feature "rewind"|"steer"|"graph"|"state"
---@return boolean
function Workspace:supports(feature)
  return not vim.list_contains(self.status.unsupported or {}, feature)
end

return Workspace
