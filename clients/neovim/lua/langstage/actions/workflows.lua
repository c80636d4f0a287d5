--- Guided workflows, and the runs that they start in a terminal. The server says what to ask.
local ask = require("langstage.ui.ask")
local attachments = require("langstage.editor.attachments")
local config = require("langstage.config")
local events = require("langstage.events")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local terminal = require("langstage.ui.terminal")

local M = {}

local expected = {} ---@type table<langstage.Workspace, true> The user asked for its next run

---@param workspace langstage.Workspace
---@param params table
local function start(workspace, params)
  params.model = config.get().workflow_model
  workspace:ask("langstage/command", params, function(command)
    expected[workspace] = true
    terminal.run(command, { LANGSTAGE_SOCKET = assert(workspace.link).socket }, function()
      expected[workspace] = nil
    end)
  end)
end

---@param selected string? The answer that a Visual selection suggests
local function guide(workspace, workflow, selected)
  local answers = vim.empty_dict()
  local function step(index)
    local question = workflow.parameters[index]
    if not question then
      return start(workspace, { name = workflow.name, answers = answers })
    end
    local suggested = question.default
    if selected and question.kind == "text" then
      suggested, selected = selected, nil
    end
    ask.question(question, suggested, function(answer)
      answers[question.id] = answer
      step(index + 1)
    end)
  end
  step(1)
end

---@param call langstage.Call
function M.workflow(call)
  local selected = call.range and attachments.selection(call.range).text
  call.workspace:ask("langstage/workflows", {}, function(result)
    local function begin(workflow)
      guide(call.workspace, workflow, selected)
    end
    call.workspace.workflows = result.workflows
    local named = vim.iter(result.workflows):find(function(workflow)
      return workflow.name == call.text
    end)
    if named then
      return begin(named)
    elseif call.text ~= "" then
      return notify.warn(("There is no workflow `%s`."):format(call.text))
    end
    ask.pick("Workflows", result.workflows, function(workflow)
      return workflow.title .. ": " .. workflow.description
    end, begin)
  end)
end

---@param call langstage.Call
function M.run(call)
  if call.text == "" then
    return M.workflow(call)
  end
  start(call.workspace, { raw = call.text })
end

---@param call langstage.Call
function M.findings(call)
  local client = call.workspace:connect().client
  local namespace = client and vim.lsp.diagnostic.get_namespace(client.id)
  if not namespace or #vim.diagnostic.get(nil, { namespace = namespace }) == 0 then
    return notify.info("There are no findings.")
  end
  vim.diagnostic.setqflist({ namespace = namespace, title = "LangStage findings" })
end

---@param call langstage.Call
function M.connect(call)
  call.workspace:ask("langstage/connect")
end

---@param call langstage.Call
function M.disconnect(call)
  call.workspace:ask("langstage/disconnect")
end

events.on("run", function(workspace, summary)
  if not expected[workspace] then
    return notify.info("A terminal run began (:LangStage switch): " .. summary.title)
  end
  expected[workspace] = nil
  workspace:select(summary.id)
  panel.attach(workspace)
  panel.open()
end)

return M
