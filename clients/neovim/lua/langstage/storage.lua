--- What Neovim remembers of a directory: trust, drafts and the open conversation. It is private to
--- the user and outside the directory, so a repository cannot trust itself.
local M = {}

---@param name string
---@return string
function M.folder(name)
  return vim.fs.joinpath(vim.fn.stdpath("state") --[[@as string]], "langstage", name)
end

---@param folder string
function M.create(folder)
  vim.fn.mkdir(folder, "p", "0o700")
end

local function path(root, key)
  return vim.fs.joinpath(M.folder(vim.fn.sha256(root)), vim.fn.sha256(key) .. ".json")
end

---@param root string
---@param key string
---@return any
function M.get(root, key)
  local ok, value = pcall(function()
    return vim.json.decode(vim.fn.readfile(path(root, key))[1])
  end)
  return ok and value or nil
end

---@param root string
---@param key string
---@param value any Nil forgets the key
function M.set(root, key, value)
  local file = path(root, key)
  if value == nil then
    os.remove(file)
    return
  end
  M.create(vim.fs.dirname(file))
  local partial = file .. "." .. vim.uv.os_getpid()
  vim.fn.writefile({ vim.json.encode(value) }, partial, "S")
  assert(vim.uv.fs_rename(partial, file))
end

return M
