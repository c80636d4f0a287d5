// Splits streamed markdown into pieces that stop changing, so that a new token costs the same at
// the end of a long reply as at its start.
import { Lexer, type MarkedToken, type Tokens, type TokensList } from "marked";

export type Links = TokensList["links"];

/** `head` is the source of a table's first two lines, in a part of it that does not hold them. */
type Block = MarkedToken & { head?: string };

/** A long list or table, as several in a row. Each part of a table repeats its header. */
function inParts(block: Block, size: number): Block[] {
  const count =
    block.type === "list" ? block.items.length : block.type === "table" ? block.rows.length : 0;
  if (count <= size) return [block];
  const lines = ((block.head ?? "") + block.raw).split(/(?<=\n)/);
  return Array.from({ length: Math.ceil(count / size) }, (_, part): Block => {
    const [from, to] = [part * size, (part + 1) * size];
    if (block.type === "list") {
      const items = block.items.slice(from, to);
      const raw = items.map((item) => item.raw).join("");
      return { ...block, items, raw, start: Number(block.start) + from };
    }
    const table = block as Tokens.Table;
    const head = part ? lines.slice(0, 2).join("") : block.head;
    const raw = lines.slice(head ? from + 2 : 0, to < count ? to + 2 : undefined).join("");
    return { ...table, rows: table.rows.slice(from, to), raw, head };
  });
}

/** Lexes blocks only, and only from the last ones that more text could still change. */
export class BlockLexer {
  links: Links = {};
  private settled: Block[] = [];
  private settledLinks: Links = {};
  private offset = 0;
  /** The block that begins at `offset`, as it was last seen. */
  private next?: Block;

  constructor(private readonly partSize = 100) {}

  /** `text` must begin with the text of the call before. */
  lex(text: string): Block[] {
    const tail = text.replace(/\r\n?/g, "\n").slice(this.offset);
    const { next } = this;
    const lexer = new Lexer();
    const whole = lexer.blockTokens((next?.head ?? "") + tail, []) as Block[];
    const [first] = whole;
    if (first && next?.head)
      Object.assign(first, { head: next.head, raw: first.raw.slice(next.head.length) });
    if (first?.type === "list" && next?.type === "list") first.start = next.start;
    const blocks = whole.flatMap((block) => inParts(block, this.partSize));
    const all = [...this.settled, ...blocks];
    const links = { ...lexer.tokens.links, ...this.settledLinks };
    if (JSON.stringify(links) !== JSON.stringify(this.links)) this.links = links;

    // The last block can yet join the one before it, as "2" does when it becomes "2. item".
    const starts = blocks.flatMap((block, index) => (block.type === "space" ? [] : [index]));
    const done = blocks.slice(0, starts.at(-2) ?? 0);
    const source = done.map(({ raw }) => raw).join("");
    // The lexer rewrites a few sources. Then their length says nothing of where the rest begins.
    if (source && tail.startsWith(source) && source.endsWith("\n")) {
      this.settled = all.slice(0, this.settled.length + done.length);
      this.offset += source.length;
      this.next = blocks[done.length];
      for (const block of done) if (block.type === "def") this.settledLinks[block.tag] ??= block;
    }
    return all;
  }
}

/** Cuts `text` about every `size` characters, at the first of `seams` that is found in reach. */
export function cut(text: string, size: number, seams: RegExp[]): string[] {
  const pieces: string[] = [];
  let rest = text;
  while (rest.length > 2 * size) {
    const reach = rest.slice(size, 2 * size);
    const seam = seams.map((pattern) => pattern.exec(reach)).find(Boolean);
    const length = size + (seam ? seam.index + seam[0].length : 0);
    pieces.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return [...pieces, rest];
}

/** The last seam of each kind keeps a surrogate pair whole. */
export const PROSE_SEAMS = [/\n/, /[.!?] /, / /, /[^\ud800-\udbff]/];
export const CODE_SEAMS = [/\n\n(?=\S)/, /\n\n/, /\n/, /[^\ud800-\udbff]/];
