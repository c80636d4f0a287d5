// Splits streamed markdown into pieces that stop changing, so that a new token costs the same at
// the end of a long reply as at its start.
import { Lexer, type MarkedToken, type TokensList } from "marked";

export type Links = TokensList["links"];

/** Lexes blocks only, and only from the last ones that more text could still change. */
export class BlockLexer {
  links: Links = {};
  private settled: MarkedToken[] = [];
  private settledLinks: Links = {};
  private offset = 0;

  /** `text` must begin with the text of the call before. */
  lex(text: string): MarkedToken[] {
    const tail = text.replace(/\r\n?/g, "\n").slice(this.offset);
    const lexer = new Lexer();
    const tokens = lexer.blockTokens(tail, []) as MarkedToken[];
    const all = [...this.settled, ...tokens];
    const links = { ...lexer.tokens.links, ...this.settledLinks };
    if (JSON.stringify(links) !== JSON.stringify(this.links)) this.links = links;

    // The last block can yet join the one before it, as "2" does when it becomes "2. item".
    const starts = tokens.flatMap((token, index) => (token.type === "space" ? [] : [index]));
    const done = tokens.slice(0, starts.at(-2) ?? 0);
    const source = done.map(({ raw }) => raw).join("");
    // The lexer rewrites a few sources. Then their length says nothing of where the rest begins.
    if (source && tail.startsWith(source) && source.endsWith("\n")) {
      this.settled = all.slice(0, this.settled.length + done.length);
      this.offset += source.length;
      for (const token of done) if (token.type === "def") this.settledLinks[token.tag] ??= token;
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
