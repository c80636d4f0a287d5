--- Finds the project and the command that starts its server.
local config = require("langstage.config")

local M = {}

local MARKERS = { "langstage.toml", "langgraph.json", ".git" }
local PYTHON = vim.fn.has("win32") == 1 and "Scripts/python.exe" or "bin/python"
local REPOSITORY = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h:h")

---@param path string
---@return string
function M.real(path)
  return vim.fs.normalize(vim.uv.fs_realpath(path) or path, { expand_env = false })
end

--- The project that holds the current directory.
---@return string
function M.root()
  local cwd = M.real(vim.fn.getcwd())
  local marker = vim.fs.find(MARKERS, { upward = true, path = cwd })[1]
  return marker and vim.fs.dirname(marker) or cwd
end

local function on_path(program)
  local path = vim.fn.exepath(program)
  return path ~= "" and path or nil
end

local function project_python(root)
  local configured = config.get().python
  if configured then
    return vim.fs.normalize(configured)
  end
  for _, environment in ipairs({ vim.env.VIRTUAL_ENV or false, root .. "/.venv" }) do
    if environment and vim.fn.executable(environment .. "/" .. PYTHON) == 1 then
      return environment .. "/" .. PYTHON
    end
  end
end

local function python(root)
  return project_python(root) or on_path("python3") or "python"
end

--- Runs code from `root`, so it needs trust.
---@param root string
---@return string[]
function M.command(root)
  local script = not project_python(root) and on_path("langstage-lsp")
  -- With -P, a project's own `logging.py` cannot stand in for the standard one.
  return config.get().cmd
    or (script and { script })
    or { python(root), "-P", "-m", "langstage_lsp" }
end

--- The server on PATH, unless PATH leads into `root`.
---@param root string
---@return string[]?
function M.command_outside(root)
  local script = on_path("langstage-lsp")
  if not script then
    return nil
  end
  local folder = M.real(vim.fs.dirname(script))
  local inside = vim.fs.relpath(root, folder) or vim.fs.relpath(root, M.real(script))
  return not inside and { script } or nil
end

--- Installs the server that came with this plugin, so that the two match.
---@param root string
---@return string[]
function M.install_command(root)
  if on_path("uv") then -- its environments have no pip
    return { "uv", "pip", "install", "--python", python(root), REPOSITORY }
  end
  return { python(root), "-m", "pip", "install", REPOSITORY }
end

--- Asks a command for its version. On failure the text is what it printed.
---@param command string[]
---@param cwd string
---@param done fun(ok: boolean, text: string)
function M.probe(command, cwd, done)
  local argv = vim.list_extend(vim.list_slice(command), { "--version" })
  local options = { cwd = cwd, text = true, timeout = 30000 }
  local started, problem = pcall(vim.system, argv, options, function(result)
    vim.schedule(function()
      done(result.code == 0, vim.trim(result.stdout .. result.stderr))
    end)
  end)
  if not started then
    done(false, (tostring(problem):gsub("^.-:%d+: ", "")))
  end
end

return M
