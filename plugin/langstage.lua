-- Plugin managers add a repository's root to 'runtimepath'. The plugin is in clients/neovim.
local repository = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h")
local plugin = repository .. "/clients/neovim"
if not vim.g.loaded_langstage then
  vim.o.runtimepath = vim.o.runtimepath .. "," .. vim.fn.escape(plugin, ",")
  dofile(plugin .. "/plugin/langstage.lua")
end
