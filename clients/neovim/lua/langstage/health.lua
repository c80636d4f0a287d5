local config = require("langstage.config")
local launch = require("langstage.server.launch")
local trust = require("langstage.server.trust")

local M = {}

local function check_server(root)
  local command, finished = launch.command(root), false
  vim.health.info("Command: " .. table.concat(command, " "))
  launch.probe(command, root, function(ok, text)
    finished = true
    if ok then
      vim.health.ok(text)
    else
      local install = table.concat(launch.install_command(root), " ")
      vim.health.error("The server does not start: " .. text, { ":LangStage install", install })
    end
  end)
  vim.wait(35000, function()
    return finished
  end)
end

local function check_agent(root)
  local workspaces = package.loaded["langstage.workspaces"]
  local workspace = workspaces and workspaces.find(root)
  local status = workspace and workspace.status
  if not status then
    vim.health.info("The agent has not been started. :LangStage starts it.")
  elseif status.state == "unconfigured" then
    vim.health.warn("No agent is configured.", { ":LangStage agent", ":LangStage demo" })
  elseif status.error then
    vim.health.error(status.error.message)
  else
    vim.health.ok(("The agent %s is %s."):format(status.agentSpec or "", status.state))
  end
end

function M.check()
  vim.health.start("LangStage")
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("LangStage needs Neovim 0.11 or newer.")
  end
  local problem, root = config.check(), launch.root()
  if problem then
    return vim.health.error(problem)
  end
  vim.health.info("Project: " .. root)
  if not trust.ask(root) then
    return vim.health.warn("Not trusted, so nothing was run.", ":LangStage trust")
  end
  check_server(root)
  check_agent(root)
end

return M
