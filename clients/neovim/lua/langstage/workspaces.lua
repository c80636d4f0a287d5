--- Which workspace a command is about. Nothing starts here without trust.
local Workspace = require("langstage.model.workspace")
local launch = require("langstage.server.launch")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local storage = require("langstage.storage")
local trust = require("langstage.server.trust")

local M = {}

local started = {} ---@type table<string, langstage.Workspace>
local borrowing = {} ---@type table<string, true> Untrusted projects that show the demo instead
local DEMO = storage.folder("demo")

--- The panel's project while the user is in it, or else that of the current directory.
---@return string
function M.root()
  return panel.has_focus() and assert(panel.conversation).workspace.root or launch.root()
end

--- The project itself, never the folder of its stand-in demo.
---@return string
function M.project()
  return M.root() == DEMO and launch.root() or M.root()
end

---@param root string
---@return langstage.Workspace?
function M.find(root)
  return started[root]
end

local function enter(root, command)
  started[root] = started[root] or Workspace.new(root, command)
  panel.attach(started[root])
  return started[root]
end

--- The project's own workspace, once the user trusts it.
---@return langstage.Workspace?
function M.trusted()
  local root = M.project()
  if not trust.ask(root) then
    return notify.warn("Not trusted, so nothing was run. Try :LangStage demo")
  end
  borrowing[root] = nil
  return enter(root)
end

---@return langstage.Workspace?
function M.current()
  local root = M.root()
  if root == DEMO or borrowing[root] then
    return enter(DEMO)
  end
  return M.trusted()
end

--- Without trust, the demo runs in a folder of its own, where it reads nothing of the project.
---@return langstage.Workspace?
function M.for_demo()
  local root = M.project()
  local command = not trust.has(root) and launch.command_outside(root)
  if not command then
    return M.trusted()
  end
  storage.create(DEMO)
  borrowing[root] = true
  return enter(DEMO, command)
end

return M
