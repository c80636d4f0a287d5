--- The end of the chat: what is happening now, and what the user can do about it.
local hints = require("langstage.render.hints")
local rows = require("langstage.render.rows")

local function button(label, command)
  local target = { kind = "command", command = command }
  local text = { "[ " .. label .. " ]", "LangStageKey" }
  return { rows.DOT, text, { "  :LangStage " .. command, "LangStageMuted" }, target = target }
end

local function note(text)
  return { rows.DOT, { text, "LangStageMuted" } }
end

---@param status table
---@return langstage.Row[]
local function trouble(status)
  local list = {}
  if status.error and status.state ~= "unconfigured" then -- which has words of its own below
    local style = { bar = { "┃ ", "LangStageError" }, highlight = "LangStageError" }
    rows.literal(list, status.error.message, style)
    if status.error.traceback then
      table.insert(list, hints.add({ rows.DOT }, "quickfix", "traceback"))
    end
  end
  return vim.list_extend(list, ({
    failed = { button("Restart the agent", "restart"), button("Try the demo", "demo") },
    missing = { button("Install the server", "install"), button("Try again", "restart") },
    stopped = { note("The next message restarts it."), button("Restart now", "restart") },
    unconfigured = {
      note("This project has no agent yet. Name one in langstage.toml, or:"),
      button("Try the demo", "demo"),
      button("Choose an agent", "agent"),
    },
  })[status.state] or {})
end

---@param conversation langstage.Conversation
---@return langstage.Row[]
local function activity(conversation)
  local list, transcript = {}, conversation.transcript
  local pending = #transcript:pending()
  for _, text in ipairs(conversation.steering) do
    table.insert(list, note("Next: " .. rows.brief(text, 200)))
  end
  if transcript.running or conversation.unfinished > 0 then
    local loading = conversation.workspace.status.state == "loading"
    local text = loading and "Loading the agent" or "Working"
    table.insert(list, hints.add({ rows.BUSY, { text } }, "stop"))
  elseif conversation:other_agent() then
    table.insert(list, note("This conversation is with another agent."))
    table.insert(list, button("Switch to it", "agent " .. conversation:other_agent()))
    table.insert(list, button("New conversation", "new"))
  elseif pending > 1 then
    table.insert(list, hints.add(hints.add({ rows.DOT }, "approve all"), "reject all"))
  elseif conversation.blank and conversation.workspace.status.state == "ready" then
    table.insert(list, note("Write to your agent below. @ attaches a file."))
    if conversation.workspace.agent.demo then
      table.insert(list, note('Try "use a tool", "think" or "ask me".'))
    end
    table.insert(list, hints.add(hints.add({ rows.DOT }, "send"), "help", "all keys"))
  end
  return list
end

--- The last row is always blank: a cursor that rests on it follows the stream.
---@param conversation langstage.Conversation
---@return langstage.Row[]
return function(conversation)
  local list = vim.list_extend(activity(conversation), trouble(conversation.workspace.status))
  if #list > 0 then
    table.insert(list, 1, rows.BLANK)
  end
  table.insert(list, rows.BLANK)
  return list
end
