"""However frames are cut up and timed, the chat ends as if they had been drawn all at once."""

import random

import pytest

WORDS = ["word ", "é😀", "\n", "\n\n", "\r\n", "```", "```py\n", "\n~~~~\n", "\0", "**", "x" * 900]

DRAW = """
local batches = ...
local buffer = vim.api.nvim_create_buf(false, true)
local window = vim.api.nvim_open_win(buffer, false, { split = "right" })
local canvas = require("langstage.ui.canvas").new(buffer)
local transcript = require("langstage.model.transcript").new()
for index, batch in ipairs(batches) do
  for _, frame in ipairs(batch) do transcript:apply(frame) end
  local footer = { { { "" } } }
  for _ = 1, (#batches - index) % 3 do table.insert(footer, 1, { { "busy", "Comment" } }) end
  canvas:draw(transcript, footer)
end
while next(transcript.dirty) do canvas:draw(transcript, { { { "" } } }) end
local lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, true)
local folds = vim.api.nvim_win_call(window, function()
  local found = {}
  for line = 1, #lines do found[line] = { vim.fn.foldlevel(line), vim.fn.foldclosed(line) } end
  return found
end)
local marks = vim.tbl_map(function(mark)
  return { mark[2], mark[3], mark[4].end_col or 0, mark[4].hl_group or mark[4].line_hl_group }
end, vim.api.nvim_buf_get_extmarks(buffer, -1, 0, -1, { details = true }))
vim.api.nvim_buf_delete(buffer, {})
return { lines, folds, marks }
"""


def turn(rng, number):
    yield {"type": "turn_start", "turn": number, "content": "hello"}
    calls = []
    for step in range(rng.randrange(250 if rng.random() < 0.05 else 25)):
        id, text = f"{number}-{step}", "".join(rng.choices(WORDS, k=rng.randrange(6)))
        inside = {"parent": rng.choice(calls)} if calls and rng.random() < 0.6 else {}
        kind = rng.choice(["content", "content", "reasoning", "tool_start", "tool_end", "todos"])
        if kind == "tool_start":
            yield {"type": kind, "id": id, "name": "tool", "args": {"text": text}, **inside}
            calls.append(id)
        elif kind == "tool_end" and calls:
            id = calls.pop(rng.randrange(len(calls)))
            yield {"type": kind, "id": id, "result": text, "status": "success", "duration_ms": 1}
        elif kind == "todos":
            yield {"type": kind, "todos": [{"content": text, "status": "pending"}], **inside}
        elif kind != "tool_end":
            yield {"type": kind, "content": text, "message_id": rng.choice("ab"), **inside}
    if rng.random() < 0.3:
        yield {"type": "error", "error": "Error", "traceback": "one\ntwo"}
    yield {"type": "from_the_future"}
    yield {"type": "turn_end", "turn": number, "outcome": "cancelled"}
    if rng.random() < 0.2:
        yield {"type": "rewound", "turn": number}


def cut_up(rng, frames):
    batches = [[]]
    for frame in frames:
        pieces = [frame]
        if "message_id" in frame:
            text = frame["content"]
            cut = rng.randint(0, len(text))
            pieces = [frame | {"content": text[:cut]}, frame | {"content": text[cut:]}]
        for piece in pieces:
            batches[-1].append(piece)
            if rng.random() < 0.6:
                batches.append([])
    return batches


@pytest.mark.oldest
@pytest.mark.parametrize("mode", ["", "i"])
def test_streamed_drawing_equals_whole_drawing(start, mode):
    editor = start()
    editor.keys(mode)
    for seed in range(60):
        rng = random.Random(seed)
        frames = [frame for number in (1, 2, 3) for frame in turn(rng, number)]
        lines, folds, marks = editor.lua(DRAW, cut_up(rng, frames))
        whole_lines, whole_folds, whole_marks = editor.lua(DRAW, [frames])
        assert (lines, folds, sorted(marks)) == (whole_lines, whole_folds, sorted(whole_marks)), (
            seed
        )
