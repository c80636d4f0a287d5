--- What each kind of block looks like.
local Markdown = require("langstage.render.markdown")
local attachments = require("langstage.editor.attachments")
local card = require("langstage.render.card")
local hints = require("langstage.render.hints")
local json = require("langstage.render.json")
local rows = require("langstage.render.rows")

-- A long reply that arrives at once is drawn in steps, so that typing goes on between them.
local TEXT_BYTES_PER_DRAW = 16384
local FOLD_END = { { "╰─", "LangStageMuted" } }
local TODO = {
  completed = rows.DONE,
  in_progress = rows.BUSY,
  pending = { "○ ", "LangStageMuted" },
}

--- Each gives the block's rows, and the languages of the code in them.
---@type table<string, fun(block: any): langstage.Row[], table<string, true>?>
local draw = { card = card.rows }

local function heading(name, highlight)
  return { { "● " .. name }, line = highlight }
end

local function from_user(block, name)
  local markdown = Markdown.new(block.frame.content)
  local list = markdown:rows({ rows.BLANK, heading(name, "LangStageUser") })
  for _, attachment in ipairs(block.frame.attachments or {}) do
    local chip = { " " .. attachments.label(attachment) .. " ", "LangStageChip" }
    table.insert(list, { rows.DOT, chip })
  end
  return vim.list_extend(list, { rows.BLANK, heading("Agent", "LangStageAgent") }),
    markdown.languages
end

function draw.message(block)
  return from_user(block, "You")
end

function draw.steer(block)
  return from_user(block, "You, during the turn")
end

function draw.text(block)
  block.markdown = block.markdown or Markdown.new()
  local text = table.concat(block.pieces)
  block.markdown:append(text:sub(1, TEXT_BYTES_PER_DRAW))
  block.pieces = { #text > TEXT_BYTES_PER_DRAW and text:sub(TEXT_BYTES_PER_DRAW + 1) or nil }
  return block.markdown:rows({ block.spaced and rows.BLANK or nil }), block.markdown.languages
end

function draw.report(block)
  local markdown = Markdown.new(block.frame.content)
  return markdown:rows({ rows.BLANK, heading("Report", "LangStageAgent") }), markdown.languages
end

function draw.reasoning()
  return { { { "✻ Reasoning", "LangStageMuted" } } }
end

local function tool_state(block)
  local result = block.result
  if not result then
    return rows.BUSY, block.waiting and "waiting" or "running"
  end
  local time = result.duration_ms and rows.duration(result.duration_ms)
  if result.status == "error" then
    return rows.FAILED, time and "failed, " .. time or "failed"
  end
  return rows.DONE, time
end

--- Arguments in a few words, for a closed fold.
local function gist(args)
  local words = {}
  for _, value in vim.spairs(rows.is_object(args) and args or {}) do
    table.insert(words, rows.brief(type(value) == "string" and value or json.inline(value), 40))
  end
  return rows.brief(table.concat(words, ", "), 80)
end

function draw.tool(block)
  local icon, state = tool_state(block)
  local details = { (" (%s) %s"):format(state, gist(block.frame.args)), "LangStageMuted" }
  return rows.arguments(
    { { icon, { block.frame.name, "LangStageName" }, details } },
    block.frame.args
  )
end

function draw.auto_approved(block)
  local action = block.frame.request
  local rule = { " allowed by your rule: " .. (action.rule or ""), "LangStageMuted" }
  return rows.action({ { rows.DONE, { action.action, "LangStageName" }, rule } }, action)
end

function draw.error(block)
  local style = { bar = rows.FAILED, highlight = "LangStageError" }
  return rows.literal({}, block.frame.error, style)
end

function draw.traceback(block)
  local head = hints.add({ rows.DOT, { "Traceback" } }, "quickfix")
  return rows.literal({ head }, block.frame.traceback, { target = rows.source })
end

draw["end"] = function(block)
  local list, result = {}, block.head.result
  if result then
    local highlight = result.status == "error" and "LangStageError" or "LangStageValue"
    rows.literal(list, result.result, { highlight = highlight })
  end
  table.insert(list, FOLD_END)
  return list
end

function draw.todos(block)
  local list = { { rows.DOT, { "Tasks", "LangStageName" } } }
  for _, todo in ipairs(block.frame.todos) do
    local done = todo.status == "completed" and "LangStageMuted" or nil
    table.insert(list, { { "  " }, TODO[todo.status] or TODO.pending, { todo.content, done } })
  end
  return list
end

local function aside(text)
  return rows.literal({}, text, { bar = rows.DOT, highlight = "LangStageMuted" })
end

function draw.custom(block)
  local data = block.frame.data
  return data ~= nil and aside(type(data) == "string" and data or json.inline(data)) or {}
end

function draw.status(block)
  return aside(block.frame.content)
end

function draw.turn_end(block)
  local list, usage = {}, block.frame.usage
  if block.frame.outcome == "cancelled" then
    table.insert(list, { { "· Stopped", "LangStageWarning" } })
  end
  if usage then
    vim.list_extend(
      list,
      aside(("%d tokens in, %d out"):format(usage.input_tokens, usage.output_tokens))
    )
  end
  return list
end

---@param block langstage.Block
---@return langstage.Row[] rows
---@return table<string, true>? languages
return function(block)
  if block.hidden then
    return {}
  end
  return draw[block.kind](block)
end
