local buffers = require("langstage.editor.buffers")
local notify = require("langstage.ui.notify")

local M = {}

--- Starts a program in a terminal below the file, with no shell and without taking focus.
---@param command { argv: string[], cwd: string }
---@param env? table<string, string>
---@param exited? fun(code: integer)
function M.run(command, env, exited)
  local buffer = vim.api.nvim_create_buf(true, false)
  local layout = { split = "below", win = buffers.window() or -1, height = 12 }
  local window = vim.api.nvim_open_win(buffer, false, layout)
  vim.api.nvim_win_call(window, function()
    local started, problem = pcall(vim.fn.jobstart, command.argv, {
      term = true,
      cwd = command.cwd,
      env = env,
      on_exit = exited and function(_, code)
        exited(code)
      end,
    })
    if not started then
      notify.warn(tostring(problem))
    end
    vim.fn.cursor(vim.fn.line("$"), 1) -- from there it follows the output
  end)
end

return M
