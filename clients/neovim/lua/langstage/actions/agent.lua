--- Choosing, restarting and installing what the chat talks to.
local ask = require("langstage.ui.ask")
local launch = require("langstage.server.launch")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local terminal = require("langstage.ui.terminal")
local trust = require("langstage.server.trust")
local workspaces = require("langstage.workspaces")

local M = {}

---@param workspace langstage.Workspace
---@param agent langstage.Agent
local function use(workspace, agent)
  workspace:use(agent)
  workspace:connect()
  panel.focus()
end

function M.demo()
  local workspace = workspaces.for_demo()
  if workspace then
    use(workspace, { demo = "tools" })
  end
end

---@param call langstage.Call
function M.choose(call)
  if call.text ~= "" then
    return use(call.workspace, { spec = call.text })
  end
  call.workspace:ask("langstage/agents", {}, function(result)
    table.insert(result.agents, { name = "The configured agent" })
    ask.pick("Agents", result.agents, function(agent)
      return agent.spec and ("%s (%s)"):format(agent.name, agent.spec) or agent.name
    end, function(agent)
      use(call.workspace, { spec = agent.spec })
    end)
  end)
end

---@param call langstage.Call
function M.restart(call)
  if call.workspace.connection then
    call.workspace:ask("langstage/restartAgent")
  else
    call.workspace:connect()
  end
end

---@param call langstage.Call
function M.install(call)
  local workspace = call.workspace
  local argv = launch.install_command(workspace.root)
  ask.pick("Run " .. table.concat(argv, " "), { "Install", "Cancel" }, tostring, function(answer)
    if answer == "Install" then
      terminal.run({ argv = argv, cwd = workspace.root }, nil, function(code)
        if code == 0 then
          workspace:connect()
        end
      end)
    end
  end)
end

function M.untrust()
  local root = workspaces.project()
  local workspace = workspaces.find(root)
  trust.revoke(root)
  if workspace and workspace.connection then
    workspace.connection:close("This directory is no longer trusted.")
  end
  notify.info("No longer trusted: " .. root)
end

function M.state()
  panel.open()
  assert(panel.conversation).workspace:connect()
  require("langstage.ui.inspector").open()
end

--- The server's code action and code lens. They are about the buffer's own workspace.
local function lsp_command(name, run)
  vim.lsp.commands[name] = function(command, context)
    local workspace = workspaces.find(assert(vim.lsp.get_client_by_id(context.client_id)).root_dir)
    panel.attach(assert(workspace))
    run(workspace, command.arguments[1])
  end
end

lsp_command("langstage.attach", function(workspace, attachment)
  workspace.current:add_to_draft("", { attachment })
  panel.focus()
end)

lsp_command("langstage.chatWithAgent", function(workspace, spec)
  use(workspace, { spec = spec })
end)

return M
