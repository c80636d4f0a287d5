--- `:LangStage` and its subcommands. Every key and `<Plug>` map runs one of them.
local agent = require("langstage.actions.agent")
local chat = require("langstage.actions.chat")
local config = require("langstage.config")
local decide = require("langstage.actions.decide")
local history = require("langstage.actions.history")
local keys = require("langstage.ui.keys")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local reading = require("langstage.actions.reading")
local scratch = require("langstage.ui.scratch")
local workflows = require("langstage.actions.workflows")
local workspaces = require("langstage.workspaces")

local M = {}

---@class langstage.Call
---@field workspace langstage.Workspace
---@field conversation langstage.Conversation
---@field text string What follows the subcommand, as typed
---@field range? [integer, integer]

---@class langstage.Command
---@field [1] fun(call: langstage.Call)
---@field [2] string Its description
---@field scope? "none"|"project" It needs no workspace, or the project's own and never the demo's
---@field complete? fun(lead: string): string[]

local function all()
  return { "all" }
end

local function attachable(lead)
  return vim.list_extend({ "diagnostics", "diff" }, vim.fn.getcompletion(lead, "file"))
end

local function workflow_names()
  local workspace = workspaces.find(workspaces.project())
  return vim.tbl_map(function(workflow)
    return workflow.name
  end, workspace and workspace.workflows or {})
end

local function toggle()
  if panel.window() then
    panel.close()
  else
    vim.cmd.LangStage("open")
  end
end

local function help()
  scratch.show(
    "LangStage keys",
    keys.help(function(command)
      local name, every = command:match("^(%S+)(.*)")
      return every ~= "" and name:gsub("^.", string.upper) .. " all that are undecided"
        or M.all[name][2]
    end)
  )
end

---@type table<string, langstage.Command>
M.all = {
  toggle = { toggle, "Open or close the chat", scope = "none" },
  open = { chat.open, "Open the chat and go to the prompt" },
  close = { panel.close, "Close the chat", scope = "none" },
  help = { help, "Show the keys", scope = "none" },
  send = { chat.send, "Send the message, or steer the running turn" },
  stop = { chat.stop, "Stop the turn, or abandon a pending decision" },
  attach = { chat.attach, "Attach something to the message", complete = attachable },
  detach = { chat.detach, "Remove an attachment" },

  approve = { decide.approve, "Approve", complete = all },
  always = { decide.always, "Approve, and always allow the like" },
  reject = { decide.reject, "Reject, with an optional reason", complete = all },
  respond = { decide.respond, "Answer, or submit a form" },
  edit = { decide.edit, "Edit the action's arguments" },
  diff = { decide.diff, "Review and amend a proposed edit" },
  rules = { decide.rules, "List and revoke always-allow rules" },

  new = { history.new, "Begin a new conversation" },
  switch = { history.switch, "Switch to another conversation" },
  rename = { history.rename, "Rename the conversation" },
  delete = { history.delete, "Delete the conversation" },
  retry = { history.retry, "Send a past message again" },
  reword = { history.reword, "Edit a past message and send it" },
  fork = { history.fork, "Fork from just before a message" },

  copy = { reading.copy, "Yank a code block" },
  insert = { reading.insert, "Put a code block below the cursor in the file" },
  quickfix = { reading.quickfix, "Send a traceback to the quickfix list" },

  demo = { agent.demo, "Try the demo agent", scope = "none" },
  agent = { agent.choose, "Switch to another agent", scope = "project" },
  restart = { agent.restart, "Restart the agent" },
  state = { agent.state, "Show the node trail, the state and the graph" },
  install = { agent.install, "Install the server", scope = "project" },
  trust = { chat.open, "Trust this project and open its chat", scope = "project" },
  untrust = { agent.untrust, "Stop trusting this project", scope = "none" },

  workflow = {
    workflows.workflow,
    "Start a workflow",
    scope = "project",
    complete = workflow_names,
  },
  run = {
    workflows.run,
    "Run a workflow with arguments",
    scope = "project",
    complete = workflow_names,
  },
  findings = { workflows.findings, "Send a review's findings to the quickfix list" },
  connect = { workflows.connect, "Link to terminal runs", scope = "project" },
  disconnect = { workflows.disconnect, "Drop the link to terminal runs", scope = "project" },
}

--- A `<Plug>` map runs while Visual mode is still on.
local function range_of(command)
  if vim.fn.mode():find("^[vV\22]") then
    vim.cmd("normal! \27")
    return { vim.fn.line("'<"), vim.fn.line("'>") }
  end
  return command.range > 0 and { command.line1, command.line2 } or nil
end

---@param command vim.api.keyset.create_user_command.command_args
function M.run(command)
  local name, text = command.args:match("^%s*(%S*)%s*(.*)")
  local found = M.all[name == "" and "toggle" or name]
  local problem = config.check() or not found and ("Unknown subcommand `%s`."):format(name)
  if problem then
    return notify.warn(problem)
  end
  local call = { text = text, range = range_of(command) }
  if found.scope ~= "none" then
    call.workspace = (found.scope == "project" and workspaces.trusted or workspaces.current)()
    if not call.workspace then
      return
    end
    call.conversation = call.workspace.current
    panel.draw() -- so that the cursor's line means what the transcript now holds
  end
  found[1](call)
end

---@param lead string
---@param line string Up to the cursor
---@return string[]
function M.complete(lead, line)
  local name = line:match("Lan%a*%s+(%S+)%s")
  local complete = name and M.all[name] and M.all[name].complete
  local words = complete and complete(lead) or name and {} or vim.fn.sort(vim.tbl_keys(M.all))
  return vim.tbl_filter(function(word)
    return vim.startswith(word, lead)
  end, words)
end

return M
