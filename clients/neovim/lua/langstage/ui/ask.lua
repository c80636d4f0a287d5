--- Puts one question to the user through `vim.ui`. If they cancel, `done` is not called.
local json = require("langstage.render.json")
local notify = require("langstage.ui.notify")
local rows = require("langstage.render.rows")

local M = {}

---@generic T
---@param prompt string
---@param items T[]
---@param label fun(item: T): string
---@param done fun(item: T)
function M.pick(prompt, items, label, done)
  vim.ui.select(items, {
    prompt = rows.brief(prompt, 300),
    kind = "langstage",
    format_item = function(item)
      return rows.brief(label(item), 120)
    end,
  }, function(item)
    if item ~= nil then
      done(item)
    end
  end)
end

---@param prompt string
---@param default string?
---@param done fun(text: string)
function M.text(prompt, default, done)
  vim.ui.input({ prompt = rows.brief(prompt, 120) .. ": ", default = default }, function(text)
    if text then
      done(text)
    end
  end)
end

--- A copy of a multiple-choice answer, with `option` added or taken out.
---@param chosen any
---@param option any
---@return string[]
function M.toggled(chosen, option)
  chosen = type(chosen) == "table" and chosen or {}
  local others = vim.tbl_filter(function(other)
    return other ~= option
  end, chosen)
  return #others < #chosen and others or vim.list_extend(others, { option })
end

local function pick_several(prompt, options, chosen, done)
  M.pick(prompt, vim.list_extend({ true }, options), function(option)
    return option == true and "Done"
      or (vim.list_contains(chosen, option) and "[x] " or "[ ] ") .. option
  end, function(option)
    if option == true then
      return done(chosen)
    end
    pick_several(prompt, options, M.toggled(chosen, option), done)
  end)
end

local function pick_one(prompt, options, current, done)
  local ordered = {}
  for _, option in ipairs(options) do
    table.insert(ordered, option == current and 1 or #ordered + 1, option)
  end
  M.pick(prompt, ordered, tostring, done)
end

--- An empty answer is nil. The server checks the rest.
---@param question table
---@param current any
---@param done fun(answer: any)
function M.question(question, current, done)
  local prompt = question.label or question.id
  if question.kind == "multi_choice" then
    return pick_several(prompt, question.options, current or {}, done)
  elseif question.kind == "single_choice" then
    return pick_one(prompt, question.options, current, done)
  elseif question.kind == "boolean" then
    return pick_one(prompt, { "yes", "no" }, current and "yes" or "no", function(word)
      done(word == "yes")
    end)
  end
  M.text(prompt, current ~= nil and json.text(current) or nil, function(text)
    local number = question.kind == "number" and tonumber(text)
    if number and not json.is_exact(number) then
      return notify.warn("Neovim cannot send that number exactly.")
    end
    done(number or (text ~= "" and text or nil))
  end)
end

return M
