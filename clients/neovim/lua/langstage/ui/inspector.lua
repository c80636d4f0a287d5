--- A buffer with the nodes that ran, the agent's state and its graph. It follows the chat.
local buffers = require("langstage.editor.buffers")
local events = require("langstage.events")
local json = require("langstage.render.json")
local paint = require("langstage.ui.paint")
local panel = require("langstage.ui.panel")
local rows = require("langstage.render.rows")
local scratch = require("langstage.ui.scratch")

local M = {}

local MAX_TRAIL = 200
local UNFINISHED = { interrupted = "paused", cancelled = "stopped", error = "failed" }

local buffer = -1
local conversation ---@type langstage.Conversation
local status ---@type table
local locations = {} ---@type table<string, lsp.Location>
--- In the order of the buffer, so that the trail can change without touching the rest.
local sections = {} ---@type langstage.Row[][]
local TRAIL, STATE, GRAPH = 1, 2, 3

local function title(text)
  return { { text, "LangStageUser" } }
end

local function note(text)
  return { { "  " .. text, "LangStageMuted" } }
end

local function write(section, list)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local first = 0
  for index = 1, section - 1 do
    first = first + #sections[index]
  end
  vim.bo[buffer].modifiable = true
  paint.patch(buffer, first, sections[section], list, 0)
  vim.bo[buffer].modifiable = false
  sections[section] = list
end

local function run_row(run)
  local icon, text = rows.BUSY, UNFINISHED[run.outcome] or "running"
  if run.duration_ms or run.outcome == "complete" then
    icon, text = rows.DONE, run.duration_ms and rows.duration(run.duration_ms) or ""
  elseif run.outcome == "error" or run.outcome == "cancelled" then
    icon = rows.FAILED
  end
  local name = { run.node, text == "running" and "LangStageWarning" or nil }
  local indent = { run.nested and "    " or "  " }
  return { indent, icon, name, { "  " .. text, "LangStageMuted" }, node = run.node }
end

local function draw_trail()
  local trail, list = conversation.transcript.trail, { title("Nodes since the last message") }
  if #trail > MAX_TRAIL or #trail == 0 then
    table.insert(list, note(#trail == 0 and "None" or #trail - MAX_TRAIL .. " earlier ones"))
  end
  for index = math.max(#trail - MAX_TRAIL + 1, 1), #trail do
    table.insert(list, run_row(trail[index]))
  end
  write(TRAIL, vim.list_extend(list, { rows.BLANK }))
end

local function state_rows(state)
  local list = {}
  if #state.next > 0 then
    table.insert(list, note("Next: " .. table.concat(state.next, ", ")))
  end
  for line in vim.gsplit(json.pretty(state.values), "\n", { plain = true }) do
    local key, rest = line:match('^(%s*"[^"\\]*":)(.*)')
    table.insert(list, { { "  " .. (key or ""), "LangStageKey" }, { rest or line } })
  end
  return list
end

local function graph_rows(graph)
  local list, targets = {}, vim.defaulttable(function()
    return {}
  end)
  for _, edge in ipairs(graph.edges) do
    table.insert(targets[edge.source], edge.target .. (edge.conditional and "?" or ""))
  end
  locations = {}
  for _, node in ipairs(graph.nodes) do
    local onward = #targets[node.id] > 0 and " → " .. table.concat(targets[node.id], ", ") or ""
    local name = { (node.parent and "    " or "  ") .. node.id }
    table.insert(list, { name, { onward, "LangStageMuted" }, node = node.id })
    locations[node.id] = node.location
  end
  return list
end

local function fetch(section, heading, feature, to_rows)
  local asked = conversation
  local function show(list)
    if asked == conversation then
      write(section, vim.list_extend(vim.list_extend({ title(heading) }, list), { rows.BLANK }))
    end
  end
  if status.state ~= "ready" then
    return show({ note("The agent is " .. status.state) })
  elseif not asked.workspace:supports(feature) then
    return show({ note("This agent does not offer it") })
  elseif section == STATE and asked.blank then
    return show({ note("None before the first message") })
  end
  local params = { conversationId = section == STATE and asked.id or nil }
  asked.workspace:request("langstage/" .. feature, params, function(refusal, result)
    show(refusal and { note(refusal.message) } or to_rows(result))
  end)
end

local function refresh(ended)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local current = assert(panel.conversation)
  local other = current ~= conversation or current.workspace.status ~= status
  conversation, status = current, current.workspace.status
  draw_trail()
  if other or ended == current then
    fetch(STATE, "State", "state", state_rows)
  end
  if other then
    fetch(GRAPH, "Graph (? marks a conditional edge)", "graph", graph_rows)
  end
end

local function open_source()
  local row = vim.iter(sections):flatten():nth(vim.fn.line("."))
  local location = row and locations[row.node]
  if location then
    buffers.open(vim.uri_to_fname(location.uri), location.range.start.line + 1)
  elseif vim.fn.foldlevel(".") > 0 then
    vim.cmd("normal! za")
  end
end

--- A closed fold as one line, without its empty fields.
---@return string
function M.foldtext()
  local lines = vim.fn.getline(vim.v.foldstart, math.min(vim.v.foldend, vim.v.foldstart + 40))
  local kept = vim.iter(lines):map(vim.trim):filter(function(line)
    return not (line:find(': [%[{"][%]}"],?$') or line:find(": null,?$") or line:find('^"id"'))
  end)
  return (" "):rep(vim.fn.indent(vim.v.foldstart)) .. rows.brief(kept:join(" "), 200)
end

function M.open()
  scratch.close(buffer)
  buffer, sections, status =
    scratch.buffer("state", { "", "", "" }), { { rows.BLANK }, { rows.BLANK }, { rows.BLANK } }, {}
  scratch.lock(buffer)
  vim.keymap.set("n", "<CR>", open_source, { buffer = buffer, desc = "Open the node's source" })
  vim.cmd.stopinsert()
  local beside = buffers.window()
  vim.api.nvim_open_win(buffer, true, { split = beside and "below" or "left", win = beside or -1 })
  vim.cmd("setlocal shiftwidth=2 foldmethod=indent foldlevel=3 nonumber nowrap winfixbuf")
  vim.wo[0][0].foldtext = "v:lua.require'langstage.ui.inspector'.foldtext()"
  vim.bo.undolevels, vim.bo.filetype = -1, "langstage_state"
  refresh()
end

events.on("changed", refresh)
events.on("ended", refresh)
events.on("selected", vim.schedule_wrap(refresh))

return M
