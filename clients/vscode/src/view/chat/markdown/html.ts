// The only place where a model's text becomes HTML. All of it passes the sanitiser.
import DOMPurify from "dompurify";
import hljs from "highlight.js/lib/common";
import { Lexer, Marked, Parser, type Token } from "marked";
import type { Links } from "./blocks";

const escaped = (text: string) =>
  text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

function link(href: string, inner: string): string {
  if (/^(https?|mailto):/i.test(href))
    return `<a href="${escaped(href)}" title="${escaped(href)}">${inner}</a>`;
  // No other scheme is followed. What has none is a file, perhaps with a line.
  if (/:(?!\d)|^([\\/]{2}|#|$)/.test(href)) return inner;
  return `<button type="button" class="button link" data-file="${escaped(href)}">${inner}</button>`;
}

const { defaults } = new Marked({
  breaks: true,
  tokenizer: { tag: () => undefined }, // HTML stays text
  renderer: {
    image: ({ href, text }) => link(href, escaped(`[image${text && `: ${text}`}]`)),
    link({ href, tokens }) {
      return link(href, this.parser.parseInline(tokens));
    },
  },
});

const sanitised = (html: string) =>
  DOMPurify.sanitize(html, {
    ALLOWED_TAGS: ["a", "br", "button", "code", "del", "em", "span", "strong"],
    ALLOWED_ATTR: ["class", "data-file", "href", "title", "type"],
    ALLOW_DATA_ATTR: false,
  });

/** Undefined for text with no markup, which needs no HTML. */
export function inlineHtml(text: string, links: Links): string | undefined {
  const lexer = new Lexer(defaults);
  lexer.tokens.links = links;
  const tokens: Token[] = lexer.inlineTokens(text);
  if (tokens.every(({ type }) => type === "text") && !text.includes("&")) return undefined;
  return sanitised(new Parser(defaults).parseInline(tokens));
}

/** Undefined for a language that the highlighter does not know. */
export function codeHtml(code: string, language: string): string | undefined {
  if (!hljs.getLanguage(language)) return undefined;
  // The span keeps the HTML parser from dropping leading white space.
  return sanitised(
    `<span>${hljs.highlight(code, { language, ignoreIllegals: true }).value}</span>`,
  );
}
