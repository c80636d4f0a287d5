--- Answering approvals, questions and forms.
local ask = require("langstage.ui.ask")
local cards = require("langstage.render.card")
local json = require("langstage.render.json")
local notify = require("langstage.ui.notify")
local panel = require("langstage.ui.panel")
local review = require("langstage.ui.review")
local scratch = require("langstage.ui.scratch")

local M = {}

local GONE = "That question is no longer waiting."
local UNSEEN = "This is what is waiting. Repeat to decide it."

--- Whether a card is on the screen. If it is not, this brings it there.
local function reveal(card)
  local window = panel.window()
  panel.open()
  for block, rows, first in panel.canvas:backwards() do
    if block == card then
      local last = first + #rows - 1
      if window and last >= vim.fn.line("w0", window) and first < vim.fn.line("w$", window) then
        return true
      end
      vim.api.nvim_win_set_cursor(assert(panel.window()), { first + 1, 0 })
      return false
    end
  end
end

--- The card under the cursor, or else the first undecided one. A key never decides what is unseen.
---@param call langstage.Call
---@param verb? string
---@return langstage.Card?
local function target(call, verb)
  local pending = call.conversation.transcript:pending()
  if #pending == 0 or call.conversation.deciding then
    return notify.warn("Nothing is waiting for a decision.")
  end
  local line = panel.cursor()
  local card = line and panel.canvas:at(line) --[[@as langstage.Card?]]
  if card and card.kind == "card" and not card.pending then
    return notify.warn(GONE)
  elseif not (card and card.pending) then
    card = vim.iter(pending):find(function(other)
      return not other.input.choice
    end) or pending[1]
  end
  if not reveal(card) then
    return notify.warn(UNSEEN)
  elseif verb and not vim.list_contains(card.verbs, verb) then
    return notify.warn(("This allows only: %s."):format(table.concat(card.verbs, ", ")))
  end
  return card
end

--- Records a decision, and sends it once its interrupt has all of its decisions.
---@param conversation langstage.Conversation
---@param chosen langstage.Card[]
---@param decision table
---@param accepted? fun()
local function choose(conversation, chosen, decision, accepted)
  local pending = conversation.transcript:pending()
  for _, card in ipairs(chosen) do
    -- By `input`, because a replay makes new cards for the same questions.
    local current = vim.iter(pending):find(function(other)
      return other.input == card.input
    end)
    if not current or conversation.deciding then
      return notify.warn(GONE)
    end
    current.input.choice = decision
    conversation.transcript:touch(current)
  end
  conversation:send_choices(function(refusal)
    if accepted and refusal then
      notify.info(refusal.message) -- the card has it too, but another window may cover that
    elseif accepted then
      accepted()
    end
  end)
  if conversation.deciding then
    panel.follow()
  end
  panel.draw()
end

--- The cards that a command is about, and the rest of its text.
---@param call langstage.Call
---@param verb string
---@return langstage.Card[]?, string
local function targets(call, verb)
  local rest = call.text:match("^all$") and "" or call.text:match("^all%s+(.*)")
  local pending = call.conversation.transcript:pending()
  if not rest or #pending == 0 or call.conversation.deciding then
    local card = target(call, verb)
    return card and { card }, rest or call.text
  end
  local undecided = vim.tbl_filter(function(card)
    return not card.input.choice
  end, pending)
  for _, card in ipairs(undecided) do
    if not vim.list_contains(card.verbs, verb) then
      return notify.warn(("Not all of them allow %s."):format(verb)), rest
    end
  end
  if #undecided > 0 and not reveal(undecided[#undecided]) then
    return notify.warn(UNSEEN), rest
  end
  return undecided, rest
end

---@param call langstage.Call
function M.approve(call)
  local chosen, rest = targets(call, "approve")
  if rest ~= "" then
    notify.warn("approve takes `all` or nothing.")
  elseif chosen then
    choose(call.conversation, chosen, { type = "approve" })
  end
end

--- Calls `done` with the command's text, or asks for one.
local function with_text(card, verb, prompt, given, done)
  local function keep(text)
    card.input.texts[verb] = text
    done(text)
  end
  if given ~= "" then
    return keep(given)
  end
  ask.text(prompt, card.input.texts[verb], keep)
end

---@param call langstage.Call
function M.reject(call)
  local chosen, reason = targets(call, "reject")
  if not (chosen and chosen[1]) then
    return
  elseif not chosen[1].action then
    return choose(call.conversation, chosen, { type = "reject" })
  end
  with_text(chosen[1], "reject", "Reason (optional)", reason, function(text)
    choose(call.conversation, chosen, { type = "reject", message = text ~= "" and text or nil })
  end)
end

---@param conversation langstage.Conversation
---@param card langstage.Card
function M.submit(conversation, card)
  choose(conversation, { card }, { type = "respond", value = vim.deepcopy(cards.answers(card)) })
end

---@param call langstage.Call
function M.respond(call)
  local card = target(call, "respond")
  if card and card.frame.form and call.text == "" then
    M.submit(call.conversation, card)
  elseif card then
    with_text(card, "respond", "Answer", call.text, function(text)
      if text ~= "" then
        choose(call.conversation, { card }, { type = "respond", message = text })
      end
    end)
  end
end

--- Changes one answer of a form. Choosing the chosen option again clears it.
---@param conversation langstage.Conversation
---@param card langstage.Card
---@param question table
---@param option? string|boolean
function M.fill(conversation, card, question, option)
  local answers = cards.answers(card)
  local function set(answer)
    answers[question.id] = answer
    conversation.transcript:touch(card)
    panel.draw()
  end
  if option == nil then
    ask.question(question, answers[question.id], set)
  elseif question.kind == "multi_choice" then
    set(ask.toggled(answers[question.id], option))
  elseif answers[question.id] == option and not question.required then
    set(nil)
  else
    set(option)
  end
end

---@return table? args
---@return string? problem
local function parse_arguments(text)
  local ok, args = pcall(vim.json.decode, text)
  if not ok then
    return nil, "That is not JSON: " .. tostring(args)
  elseif not text:find("^%s*{") then
    return nil, "The arguments must be a JSON object."
  elseif not json.is_exact(args) then
    return nil, "Neovim cannot send a number with that many digits."
  end
  return args
end

---@param call langstage.Call
function M.edit(call)
  local card = target(call, "edit")
  if not (card and card.action) then
    return
  end
  local name = card.action.action
  scratch.edit({
    name = "arguments.json",
    title = "Arguments",
    text = card.input.texts.edit or json.pretty(card.action.args),
    filetype = "json",
  }, function(text, close)
    card.input.texts.edit = text
    local args, problem = parse_arguments(text)
    if not args then
      return notify.warn(assert(problem))
    end
    local decision = { type = "edit", edited_action = { name = name, args = args } }
    choose(call.conversation, { card }, decision, close)
  end)
end

---@param call langstage.Call
function M.diff(call)
  local card = target(call)
  if not card then
    return
  elseif not (card.action and card.action.diff) then
    return notify.warn("This action has no diff.")
  end
  local conversation = call.conversation
  local params = { interruptId = card.frame.id, action = card.index - 1 }
  conversation:ask("langstage/proposal", params, function(proposal)
    review.open(card, proposal, function(text, close)
      choose(conversation, { card }, { type = text and "edit" or "approve", text = text }, close)
    end)
  end)
end

---@param call langstage.Call
function M.always(call)
  local card = target(call, "approve")
  if not card then
    return
  elseif not (card.action and card.action.rule) then
    return notify.warn("No rule can cover this action.")
  end
  ask.pick("Always allow " .. card.action.rule, { "conversation", "workspace" }, function(scope)
    return "In this " .. scope
  end, function(scope)
    choose(call.conversation, { card }, { type = "approve", always = scope })
  end)
end

---@param call langstage.Call
function M.rules(call)
  call.workspace:ask("langstage/rules", {}, function(result)
    if #result.rules == 0 then
      return notify.info("There are no rules.")
    end
    ask.pick("Revoke a rule", result.rules, function(rule)
      local summary = call.workspace.summaries[rule.conversationId]
      return ("%s (%s)"):format(rule.description, summary and summary.title or rule.scope)
    end, function(rule)
      call.workspace:ask("langstage/revokeRule", { id = rule.id }, function()
        notify.info("Revoked: " .. rule.description)
      end)
    end)
  end)
end

return M
