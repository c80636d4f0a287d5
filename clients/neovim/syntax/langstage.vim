" Markdown in the chat. Every item but a code block ends with its line, and the chat closes each
" code block that a message leaves open, so one message cannot change how another looks.
if exists("b:current_syntax")
  finish
endif

syntax match langstageList /^\s*\%([-*+]\|\d\+[.)]\)\ze\s/
syntax match langstageQuote /^\s*>.*/
syntax match langstageRule /^\s*\%(-\{3,}\|\*\{3,}\||[-:| ]\+|\)$/
syntax match langstageLink /\[[^][]\+\]\ze(/ nextgroup=langstageUrl
syntax match langstageUrl /([^()]*)/ contained
syntax region langstageItalic matchgroup=langstageMark start=/\w\@1<!\*\ze[^* ]/ end=/\S\@1<=\*/ oneline concealends
syntax region langstageBold matchgroup=langstageMark start=/\w\@1<!\*\*\ze\S/ end=/\S\@1<=\*\*/ oneline concealends contains=langstageCode
syntax region langstageCode matchgroup=langstageMark start=/\z(`\+\)/ end=/\z1/ oneline concealends
syntax match langstageHeading /^\s*#\{1,6}\s.*/ contains=langstageCode
syntax region langstageBlock matchgroup=langstageMark start=/^\s*\z(`\{3,}\|\~\{3,}\)[^`~]\+$/ end=/^\s*\z1$/ keepend

" The chat's own lines. They hold commands, arguments and results, where nothing may be concealed.
syntax match langstageLiteral /^\s*[│┃╭╰●○◐✓✗✻·].*/

syntax sync minlines=150

highlight default link langstageList @markup.list
highlight default link langstageQuote @markup.quote
highlight default link langstageRule Comment
highlight default link langstageLink @markup.link.label
highlight default link langstageUrl Comment
highlight default link langstageItalic @markup.italic
highlight default link langstageBold @markup.strong
highlight default link langstageCode String
highlight default link langstageHeading @markup.heading
highlight default link langstageMark Comment

let b:current_syntax = "langstage"
