--- An approval, a question or a form.
local Markdown = require("langstage.render.markdown")
local hints = require("langstage.render.hints")
local json = require("langstage.render.json")
local rows = require("langstage.render.rows")

local M = {}

local PAST = { approve = "Approved", reject = "Rejected", respond = "Answered", edit = "Edited" }

--- A form's answers so far, beginning with its defaults.
---@param card langstage.Card
---@return table<string, any>
function M.answers(card)
  if not card.input.answers then
    card.input.answers = vim.empty_dict()
    for _, question in ipairs(card.frame.form.questions) do
      card.input.answers[question.id] = vim.deepcopy(question.default)
    end
  end
  return card.input.answers
end

local function option_row(bar, question, option, answer)
  local label = type(option) == "boolean" and (option and "yes" or "no") or option
  local box = answer == option and "(•) " or "( ) "
  if question.kind == "multi_choice" then
    box = type(answer) == "table" and vim.list_contains(answer, option) and "[x] " or "[ ] "
  end
  local target = { kind = "question", question = question, option = option }
  return { bar, { "  " .. box, "LangStageKey" }, { label }, target = target }
end

local function add_question(list, bar, question, answer)
  local target = { kind = "question", question = question }
  local label = { question.label or question.id, "LangStageName" }
  local required = { question.required and " (required)" or "", "LangStageMuted" }
  local options = question.kind == "boolean" and { true, false } or question.options
  if question.kind == "text" or question.kind == "number" or not options then
    local empty = { question.kind, "LangStageMuted" }
    local value = answer == nil and empty or { json.text(answer) }
    table.insert(list, { bar, label, required, target = target })
    table.insert(list, { bar, { "  > ", "LangStageKey" }, value, target = target })
    return
  end
  table.insert(list, { bar, label, required })
  for _, option in ipairs(options) do
    table.insert(list, option_row(bar, question, option, answer))
  end
end

local function add_form(list, bar, card)
  local form = card.frame.form
  for _, row in ipairs(Markdown.new(form.markdown):rows({})) do
    table.insert(list, { { "  " }, row[1], bar = bar, line = row.line, code = row.code })
  end
  for _, block in ipairs(form.codeBlocks or {}) do
    rows.literal(list, block.value, { bar = bar, highlight = "LangStageValue" })
  end
  if card.pending then
    for _, question in ipairs(form.questions) do
      add_question(list, bar, question, M.answers(card)[question.id])
    end
    local hint = { "  <CR> chooses, fills in and submits", "LangStageMuted" }
    table.insert(
      list,
      { bar, { "[ Submit ]", "LangStageKey" }, hint, target = { kind = "submit" } }
    )
  else
    for _, question in ipairs(form.questions) do
      table.insert(list, { bar, { question.label or question.id } })
    end
  end
end

local function add_keys(list, bar, card)
  local row, form, action = { bar }, card.frame.form, card.action or {}
  local labels = { respond = form and "submit" or not card.action and "answer" or nil }
  for _, verb in ipairs(card.verbs) do
    hints.add(row, verb, labels[verb])
  end
  if action.diff then
    hints.add(row, "diff", "review")
  end
  if action.rule then
    hints.add(row, "always", "always allow")
  end
  table.insert(list, row)
end

local function add_decision(list, bar, decision, note)
  local verb = decision.type
  local highlight = verb == "reject" and "LangStageError" or "LangStageSuccess"
  local always = decision.always and ", and always in this " .. decision.always or ""
  table.insert(list, { bar, { PAST[verb] .. always, highlight }, { note, "LangStageMuted" } })
  if decision.edited_action then
    rows.arguments(list, decision.edited_action.args, { bar = bar })
  elseif decision.message or decision.value ~= nil then
    rows.arguments(list, decision.message or decision.value, { bar = bar })
  end
end

---@param card langstage.Card
---@return langstage.Row[]
function M.rows(card)
  local frame, action, input = card.frame, card.action, card.input
  local colour = card.pending and "LangStageWarning" or "LangStageMuted"
  if card.pending and frame.form and frame.form.severity == "error" then
    colour = "LangStageError"
  end
  local bar, total = { "┃ ", colour }, #frame.action_requests
  local title = action and action.action or frame.form and frame.form.title or "Question"
  local position = total > 1 and (" (%d of %d)"):format(card.index, total) or ""
  local state = card.pending and " needs your decision" or ""
  local list = { rows.BLANK, { bar, { title, "LangStageName" }, { state .. position, colour } } }
  if action then
    if action.description then
      rows.literal(list, action.description, { bar = bar, highlight = "LangStageMuted" })
    end
    rows.action(list, action, bar)
  elseif frame.form then
    add_form(list, bar, card)
  elseif frame.value ~= nil then
    rows.arguments(list, frame.value, { bar = bar })
  end
  if card.decision then
    add_decision(list, bar, card.decision, "")
  elseif card.abandoned then
    table.insert(list, { bar, { "Not answered", "LangStageMuted" } })
  elseif card.pending then
    if input.choice then
      add_decision(list, bar, input.choice, total > 1 and " (sent once all are decided)" or "")
    elseif input.refusal then
      rows.literal(list, input.refusal, { bar = bar, highlight = "LangStageError" })
    end
    add_keys(list, bar, card)
  end
  return list
end

return M
