// However a stream is cut into batches, the result must be the same. These need no editor.
import { expect, test } from "@playwright/test";
import fc from "fast-check";
import { Lexer, marked } from "marked";
import { fenced, ImageGuard, literal } from "../src/host/participant/markdown";
import type { Frame } from "../src/protocol";
import { BlockLexer, CODE_SEAMS, cut, PROSE_SEAMS } from "../src/view/chat/markdown/blocks";
import { Transcript } from "../src/view/chat/transcript";

const RUNS = { seed: 7, numRuns: 1000 };
const PARTS = [
  "\n",
  "\n",
  "\n\n",
  "\r\n",
  "word",
  " ",
  "  ",
  "# ",
  "- ",
  "1. ",
  "2",
  ". ",
  "> ",
  "```",
  "~~~",
  "---",
  "===",
  "| a | b |",
  "|-|-|",
  "**",
  "`",
  "!",
  "[x](u)",
  "😀",
];
const pieces = fc.array(fc.constantFrom(...PARTS), { maxLength: 40, size: "max" });

test("markdown lexed as it streams equals markdown lexed whole", () => {
  const blocks = (tokens: { type: string; raw: string }[]) =>
    tokens.filter(({ type }) => type !== "space").map(({ type, raw }) => [type, raw.trim()]);
  const property = fc.property(pieces, (all) => {
    const lexer = new BlockLexer();
    let text = "";
    for (const piece of all) {
      text += piece;
      lexer.lex(text);
    }
    expect(blocks(lexer.lex(text))).toEqual(blocks(new Lexer().lex(text)));
  });
  fc.assert(property, RUNS);
});

test("a long list or table streams into the same parts, with every row and number", () => {
  const rows = (format: (n: number) => string) =>
    Array.from({ length: 14 }, (_, n) => format(n)).join("");
  const source = `Intro\n\n${rows((n) => `1. item ${n}\n${n % 4 ? "" : "\n   more\n\n"}`)}\n| h |\n| - |\n${rows((n) => `| row ${n} |\n`)}\nEnd`;
  const property = fc.property(fc.array(fc.nat(source.length), { size: "medium" }), (stops) => {
    const lexer = new BlockLexer(3);
    for (const stop of stops.sort((a, b) => a - b)) lexer.lex(source.slice(0, stop));
    const seen = lexer.lex(source).flatMap((block) => {
      if (block.type === "list")
        return block.items.map(
          ({ text }, index) => `${Number(block.start) + index} ${text.split("\n")[0]};`,
        );
      if (block.type === "table")
        return block.rows.map(([cell]) => `${block.header[0]?.text} ${cell?.text};`);
      return block.raw.trim();
    });
    expect(seen.join("")).toBe(
      `Intro${rows((n) => `${n + 1} item ${n};`)}${rows((n) => `h row ${n};`)}End`,
    );
  });
  fc.assert(property, { ...RUNS, numRuns: 300 });
});

test("cutting a long block loses nothing, splits no character, and keeps its earlier pieces", () => {
  const property = fc.property(
    pieces,
    pieces,
    fc.constantFrom(PROSE_SEAMS, CODE_SEAMS),
    (start, more, seams) => {
      const before = cut(start.join(""), 5, seams);
      const after = cut([...start, ...more].join(""), 5, seams);
      expect(after.join("")).toBe([...start, ...more].join(""));
      expect(after.slice(0, before.length - 1)).toEqual(before.slice(0, -1));
      expect(after.filter((piece) => /[\ud800-\udbff]$/.test(piece))).toEqual([]);
    },
  );
  fc.assert(property, RUNS);
});

test("text for the chat view holds no image, and code is left alone", () => {
  const hostile = fc.array(fc.constantFrom(...PARTS, "![x](u)", "![x](u)"), { maxLength: 20 });
  const property = fc.property(hostile, (all) => {
    const guard = new ImageGuard();
    const text = all.join("");
    for (const markdown of [
      all.map((piece) => guard.pass(piece)).join(""),
      literal(text),
      fenced(text),
    ]) {
      expect(marked.parse(markdown)).not.toContain("<img");
    }
  });
  fc.assert(property, RUNS);
  const code = "```rust\nvec![1]\n```\n";
  expect(new ImageGuard().pass(code)).toBe(code);
});

const text = (message_id: string, content: string, parent?: string): Frame => ({
  type: "content",
  message_id,
  content,
  node: "model",
  parent,
});
const question = (id: string): Frame => ({
  type: "interrupt",
  id,
  action_requests: [],
  allowed_decisions: ["approve"],
  value: id,
});
const FRAMES: Frame[] = [
  { type: "turn_start", turn: 1, content: "go" },
  text("a", "left "),
  text("b", "right "),
  text("a", "one"),
  text("b", "two"),
  { type: "tool_start", id: "t", name: "task", args: {}, node: "tools" },
  text("c", "inner", "t"),
  question("p"),
  question("q"),
  {
    type: "turn_end",
    turn: 1,
    outcome: "interrupted",
    usage: { input_tokens: 1, output_tokens: 2 },
  },
  { type: "turn_start", turn: 2, decisions: [{ type: "approve" }], interrupt_ids: ["p"] },
  question("q"),
  {
    type: "turn_end",
    turn: 2,
    outcome: "interrupted",
    usage: { input_tokens: 3, output_tokens: 4 },
  },
  { type: "abandoned", interrupt_ids: ["q"] },
  { type: "turn_start", turn: 3, content: "dropped" },
  { type: "turn_end", turn: 3, outcome: "complete" },
  { type: "rewound", turn: 3 },
];

test("a transcript does not depend on how its frames were batched", () => {
  const property = fc.property(fc.array(fc.integer({ min: 1, max: 6 })), (sizes) => {
    const transcript = new Transcript();
    const rest = [...FRAMES];
    for (const size of [...sizes, rest.length]) transcript.add(rest.splice(0, size), true);
    expect(JSON.parse(JSON.stringify(transcript.exchanges))).toMatchObject([
      {
        content: "go",
        outcome: "cancelled",
        usage: { input_tokens: 4, output_tokens: 6 },
        items: [
          { text: "left one" },
          { text: "right two" },
          { type: "tool", items: [{ text: "inner" }] },
          { answer: [{ type: "approve" }] },
          { answer: "repeated" },
          { answer: "abandoned" },
        ],
      },
    ]);
    expect(transcript.pending.value).toEqual([]);
  });
  fc.assert(property, { ...RUNS, numRuns: 100 });
});
