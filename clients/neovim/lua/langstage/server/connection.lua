--- One server process, from its start to its exit, on Neovim's LSP client.
local launch = require("langstage.server.launch")

local PROTOCOL = 1

---@class langstage.Refusal
---@field message string
---@field data? { reason: string }

---@alias langstage.Reply fun(refusal: langstage.Refusal?, result: any)

---@class langstage.ConnectionOptions
---@field command string[]
---@field root string
---@field settings table
---@field handlers table<string, lsp.Handler>
---@field on_ready fun(client: vim.lsp.Client)
---@field on_exit fun(message: string, started: boolean)

---@class langstage.Connection
---@field client? vim.lsp.Client Set while the server can be used
---@field package options langstage.ConnectionOptions
---@field package queue fun(client: vim.lsp.Client)[] What was sent before the server was ready
---@field package replies table<string, langstage.Reply> By token, for each unanswered request
---@field package streams table<string, fun(frames: table[])>
---@field package count integer
---@field package id? integer
---@field package closed? boolean
local Connection = {}
Connection.__index = Connection

local function capabilities()
  local offered = vim.lsp.protocol.make_client_capabilities()
  offered.experimental = { langstage = { protocol = PROTOCOL, editor = true } }
  -- One encoding, so that a selection can be attached before the server has answered.
  offered.general.positionEncodings = { "utf-16" }
  offered.workspace.workspaceEdit.documentChanges = true
  return offered
end

---@param options langstage.ConnectionOptions
---@return langstage.Connection
function Connection.start(options)
  local fields = { options = options, queue = {}, replies = {}, streams = {}, count = 0 }
  local self = setmetatable(fields, Connection)
  self.id = vim.lsp.start({
    name = "langstage",
    cmd = function(dispatchers)
      return self:spawn(dispatchers)
    end,
    root_dir = options.root,
    init_options = options.settings,
    capabilities = capabilities(),
    handlers = self:handlers(),
    on_init = function(client, result)
      self:greet(client, result)
    end,
  }, {
    attach = false,
    silent = true,
    reuse_client = function()
      return false
    end,
  })
  if not self.id then
    vim.schedule(function()
      self:exited("could not be run")
    end)
  end
  return self
end

---@package
---@param dispatchers vim.lsp.rpc.Dispatchers
function Connection:spawn(dispatchers)
  local ours = vim.tbl_extend("force", dispatchers, {
    on_exit = function(code, signal)
      -- The chat reports the exit. Neovim's own long message would stop typing with a prompt.
      dispatchers.on_exit(0, 0)
      vim.schedule(function()
        self:exited(signal ~= 0 and "got signal " .. signal or "exited with code " .. code)
      end)
    end,
  })
  return vim.lsp.rpc.start(self.options.command, ours, { cwd = self.options.root })
end

---@package
function Connection:handlers()
  local handlers = vim.tbl_extend("error", self.options.handlers, {
    ["$/progress"] = function(err, params, context)
      local stream = self.streams[params.token]
      if stream then
        stream(params.value)
      elseif params.value.kind then
        vim.lsp.handlers["$/progress"](err, params, context)
      end
    end,
  })
  -- A server that is shutting down must not speak for the one that replaced it.
  return vim.tbl_map(function(handler)
    return function(...)
      if self.closed then
        return vim.NIL
      end
      return handler(...)
    end
  end, handlers)
end

---@package
---@param client vim.lsp.Client
function Connection:greet(client, result)
  local spoken = vim.tbl_get(result, "capabilities", "experimental", "langstage", "protocol")
  if spoken ~= PROTOCOL then
    local message = "The server speaks protocol %s, and this plugin speaks %d."
    self:close(message:format(spoken or "none", PROTOCOL))
  elseif not self.closed then
    self.client = client
    self.options.on_ready(client)
    for _, send in ipairs(self.queue) do
      send(client)
    end
    self.queue = {}
  end
end

---@package
---@param how string
function Connection:exited(how)
  if self.client or self.closed then
    return self:close(("The server %s."):format(how))
  end
  -- Neovim keeps a server's standard error to its log, so ask again to learn the cause.
  launch.probe(self.options.command, self.options.root, function(ok, text)
    local message = ("`%s` %s."):format(table.concat(self.options.command, " "), how)
    self:close(ok and message or message .. "\n" .. text)
  end)
end

--- Stops the server. Neovim never answers the requests of a dead one, so this does.
---@param message string
function Connection:close(message)
  if self.closed then
    return
  end
  local started, replies = self.client ~= nil, self.replies
  self.closed, self.client, self.replies, self.streams = true, nil, {}, {}
  local client = self.id and vim.lsp.get_client_by_id(self.id)
  if client then
    client:stop()
  end
  self.options.on_exit(message, started)
  for _, reply in vim.spairs(replies) do
    reply({ message = message, data = { reason = "serverStopped" } })
  end
end

---@package
---@param send fun(client: vim.lsp.Client)
function Connection:when_ready(send)
  if self.client then
    send(self.client)
  else
    table.insert(self.queue, send)
  end
end

--- `reply` is called exactly once.
---@param method string
---@param params table
---@param reply langstage.Reply
---@param on_frames? fun(frames: table[])
function Connection:request(method, params, reply, on_frames)
  self.count = self.count + 1
  local token = ("langstage-%09d"):format(self.count)
  self.replies[token], self.streams[token] = reply, on_frames
  params = vim.tbl_extend("force", vim.empty_dict(), params, {
    partialResultToken = on_frames and token,
  })
  self:when_ready(function(client)
    client:request(method --[[@as any]], params, function(refusal, result)
      if self.replies[token] then
        self.replies[token], self.streams[token] = nil, nil
        reply(refusal --[[@as langstage.Refusal?]], result)
      end
    end)
  end)
end

---@param method string
---@param params table
function Connection:notify(method, params)
  self:when_ready(function(client)
    client:notify(method --[[@as any]], params)
  end)
end

return Connection
