--- A proposed edit in Neovim's diff mode, in a tab page of its own. The right side can be changed.
local events = require("langstage.events")
local scratch = require("langstage.ui.scratch")
local status = require("langstage.ui.status")

local M = {}

local BOM = "\239\187\191"

--- A text's lines, and the function that joins lines the way that text was written.
---@param text string
---@return string[], fun(lines: string[]): string
local function split(text)
  local bom = vim.startswith(text, BOM) and BOM or ""
  local bare_newline = text:find("^\n") or text:find("[^\r]\n")
  local newline = text:find("\r\n") and not bare_newline and "\r\n" or "\n"
  local ending = (text == "" or vim.endswith(text, newline)) and newline or ""
  local lines = vim.split(text:sub(#bom + 1, #text - #ending), newline, { plain = true })
  return lines, function(changed)
    return bom .. table.concat(changed, newline) .. ending
  end
end

---@type table<langstage.Card, { close: fun(), buffer: integer }>
local open = {}

local function dress(title, path)
  vim.bo.filetype = vim.filetype.match({ filename = path }) or ""
  vim.wo[0][0].winbar = " " .. title
  vim.cmd.diffthis()
end

--- `approve` gets the amended text, or nothing if it is unchanged.
---@param card langstage.Card
---@param proposal { path: string, before: string, after: string }
---@param approve fun(text: string?, close: fun())
function M.open(card, proposal, approve)
  local shown = open[card] and vim.fn.win_findbuf(open[card].buffer)[1]
  if shown then
    return vim.api.nvim_set_current_win(shown)
  end
  local proposed, join = split(proposal.after)
  local before = scratch.buffer("current/" .. proposal.path, (split(proposal.before)))
  local after = scratch.buffer("proposed/" .. proposal.path, proposed)
  local origin, editable = vim.api.nvim_get_current_win(), vim.list_contains(card.verbs, "edit")
  local function close()
    local inside = vim.list_contains({ before, after }, vim.api.nvim_get_current_buf())
    if open[card] then
      open[card] = nil
      scratch.close(before)
      scratch.close(after)
      if inside then
        vim.fn.win_gotoid(origin)
      end
    end
  end
  open[card] = { close = close, buffer = after }
  scratch.lock(before)
  scratch.on_write(after, function(lines)
    approve(not vim.deep_equal(lines, proposed) and join(lines) or nil, close)
  end)
  vim.bo[after].modifiable = editable
  vim.api.nvim_create_autocmd("BufWipeout", { buffer = after, callback = vim.schedule_wrap(close) })

  vim.cmd.stopinsert()
  vim.cmd.sbuffer({ count = before, mods = { tab = vim.fn.tabpagenr() } })
  dress(status.item(proposal.path) .. " now", proposal.path)
  vim.api.nvim_open_win(after, true, { split = "right" })
  local amend = editable and "change it if you like, " or ""
  dress("Proposed: " .. amend .. ":write approves, :quit! goes back", proposal.path)
  vim.cmd("silent! normal! gg]c")
end

-- A decision made elsewhere ends the review, unless that would lose what the user typed.
events.on("changed", function()
  for card, review in pairs(open) do
    local settled = card.decision or card.abandoned
    if
      settled
      and vim.api.nvim_buf_is_valid(review.buffer)
      and not vim.bo[review.buffer].modified
    then
      review.close()
    end
  end
end)

return M
