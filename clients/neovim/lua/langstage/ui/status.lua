--- The state in a few words: for the status line, and for the bars above the chat and the prompt.
local attachments = require("langstage.editor.attachments")
local hints = require("langstage.render.hints")
local rows = require("langstage.render.rows")

local M = {}

---@param workspace langstage.Workspace
---@return string
function M.summary(workspace)
  local counts, words = { running = 0, paused = 0, idle = 0 }, {}
  for _, summary in pairs(workspace.summaries) do
    counts[summary.state] = (counts[summary.state] or 0) + 1
  end
  if counts.paused > 0 then
    table.insert(words, counts.paused .. " waiting")
  end
  if counts.running > 0 then
    table.insert(words, counts.running .. " running")
  end
  if #words == 0 or workspace.status.state ~= "ready" then
    table.insert(words, workspace.status.state)
  end
  if workspace.link and workspace.link.state == "connected" then
    table.insert(words, "terminal connected")
  end
  return table.concat(words, ", ")
end

--- A bar evaluates `%` items, so text from elsewhere is escaped.
---@param text string
---@param highlight? string
---@return string
function M.item(text, highlight)
  local escaped = rows.brief(text, 120):gsub("%%", "%%%%")
  return highlight and ("%%#%s#%s%%*"):format(highlight, escaped) or escaped
end

---@param conversation langstage.Conversation
---@param width integer
---@return string
function M.chat_bar(conversation, width)
  local workspace, todos = conversation.workspace, conversation.transcript.todos
  local summary, right = conversation:summary(), {}
  if todos and #todos.frame.todos > 0 then
    local done = vim.tbl_filter(function(todo)
      return todo.status == "completed"
    end, todos.frame.todos)
    table.insert(right, ("Tasks %d/%d"):format(#done, #todos.frame.todos))
  end
  -- A terminal run has an agent of its own, or none.
  local agent = summary.agentSpec or not summary.kind and workspace.status.agentSpec
  table.insert(right, agent and rows.brief(vim.fs.basename(agent), 30) or nil)
  table.insert(right, M.summary(workspace))
  local state = table.concat(right, " · ")
  local room = math.max(width - vim.api.nvim_strwidth(state) - 5, 12)
  local title = M.item(rows.brief(summary.title or "New conversation", room))
  return (" %s%%< %%=%s "):format(title, M.item(state, "LangStageMuted"))
end

---@param conversation langstage.Conversation
---@return string
function M.prompt_bar(conversation)
  local transcript, chips = conversation.transcript, {}
  for _, attachment in ipairs(conversation.draft.attachments) do
    table.insert(
      chips,
      M.item(" " .. rows.brief(attachments.label(attachment), 60) .. " ", "LangStageChip")
    )
  end
  local mode = "Message"
  if #transcript:pending() > 0 then
    mode = "Decide first, in Normal mode"
  elseif transcript.running and conversation.workspace:supports("steer") then
    mode = "Steer"
  end
  if #chips > 0 then
    -- The count comes first, for when the chips do not fit.
    return (" %s, %d attached: %s%%<"):format(mode, #chips, table.concat(chips, " "))
  end
  local keys = ("%s send · %s keys"):format(hints.key("send") or "<CR>", hints.key("help") or "")
  return (" %s%%<%%=%s "):format(mode, M.item(keys, "LangStageMuted"))
end

return M
