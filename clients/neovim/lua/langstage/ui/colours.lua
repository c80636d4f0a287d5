--- Highlight groups, and the syntax of code blocks.
local M = {}

local LINKS = {
  LangStageUser = "Title",
  LangStageAgent = "Function",
  LangStageName = "@markup.strong",
  LangStageValue = "String",
  LangStageMuted = "Comment",
  LangStageKey = "Special",
  LangStageChip = "Visual",
  LangStageCodeBlock = "CursorLine",
  LangStageSuccess = "DiagnosticOk",
  LangStageWarning = "DiagnosticWarn",
  LangStageError = "DiagnosticError",
}

-- A fixed list, because a model names the language, and some files in syntax/ are programs.
local SYNTAXES = [[
  c cpp cs css diff dockerfile go haskell html java javascript json kotlin lua make php python r ruby
  rust scala sh sql swift toml typescript vim xml yaml zig
]]
local LANGUAGES = {
  bash = "sh",
  ["c#"] = "cs",
  ["c++"] = "cpp",
  csharp = "cs",
  js = "javascript",
  jsx = "javascript",
  py = "python",
  rs = "rust",
  shell = "sh",
  ts = "typescript",
  tsx = "typescript",
  yml = "yaml",
  zsh = "sh",
}
for name in SYNTAXES:gmatch("%S+") do
  LANGUAGES[name] = name
end

function M.define()
  for group, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end
end

--- Colours code in this language from now on. Neovim's syntax files need no parser to be installed.
---@param buffer integer
---@param language string
function M.include(buffer, language)
  local syntax, included = LANGUAGES[language], vim.b[buffer].langstage_languages or {}
  if not syntax or included[language] or vim.b[buffer].current_syntax ~= "langstage" then
    return
  end
  included[language] = true
  vim.b[buffer].langstage_languages = included
  local script = [[
    unlet b:current_syntax
    silent! syntax include @langstage_%s syntax/%s.vim
    syntax region langstageBlock matchgroup=langstageMark start=/^\s*\z(`\{3,}\|\~\{3,}\)%s\%%(\s.*\)\=$/ end=/^\s*\z1$/ keepend contains=@langstage_%s
    syntax case match
    syntax sync clear
    syntax sync minlines=150
    let b:current_syntax = "langstage"
  ]]
  vim.api.nvim_buf_call(buffer, function()
    vim.cmd(script:format(syntax, syntax, language, syntax))
  end)
end

vim.api.nvim_create_autocmd("Syntax", { -- loading the syntax again drops what was included
  group = vim.api.nvim_create_augroup("langstage.colours", {}),
  pattern = "langstage",
  callback = function(event)
    vim.b[event.buf].langstage_languages = nil
  end,
})

return M
