import type { MarkedToken, Token, Tokens } from "marked";
import type { ComponentChildren } from "preact";
import { memo } from "preact/compat";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Icon } from "../../common/controls";
import { attempt, host } from "../state";
import { BlockLexer, cut, type Links, PROSE_SEAMS } from "./blocks";
import { CodeBlock, Sanitised } from "./Code";
import { inlineHtml } from "./html";

/** The most new text that one screen refresh takes on. */
const STEP = 600;
const PIECE = 2000;

type Of<T> = { token: T; links: Links };
const unchanged = (a: Of<{ raw: string }>, b: Of<{ raw: string }>) =>
  a.token.raw === b.token.raw && a.links === b.links;

const Phrase = memo(({ text, links, whole }: { text: string; links: Links; whole: boolean }) => (
  <Sanitised class={whole ? "lines" : undefined} html={inlineHtml(text, links)} text={text} />
));

function inline(text: string, links: Links) {
  return cut(text, PIECE, PROSE_SEAMS).map((piece, index) => (
    <Phrase key={index} text={piece} links={links} whole={piece.endsWith("\n")} />
  ));
}

function blocks(tokens: Token[], links: Links) {
  return tokens.map((token, index) => (
    <Block key={index} token={token as MarkedToken} links={links} />
  ));
}

const ListItem = memo(
  ({ token, links }: Of<Tokens.ListItem>) => (
    <li class={token.task ? "task" : undefined}>
      {token.task && (
        <Icon
          name={token.checked ? "pass-filled" : "circle-large-outline"}
          label={token.checked ? "Done" : "To do"}
        />
      )}
      {blocks(token.tokens, links)}
    </li>
  ),
  unchanged,
);

const Row = memo(
  ({ token, links }: Of<{ raw: string; cells: Tokens.TableCell[] }>) => (
    <tr>
      {token.cells.map(({ header, align, text }, index) => {
        const Cell = header ? "th" : "td";
        return (
          <Cell key={index} class={align ?? undefined}>
            {inline(text, links)}
          </Cell>
        );
      })}
    </tr>
  ),
  unchanged,
);

const Block = memo(({ token, links }: Of<MarkedToken>) => {
  switch (token.type) {
    case "paragraph":
    case "text":
      return <p>{inline(token.text, links)}</p>;
    case "html":
      return <p>{inline(token.text.trim(), links)}</p>;
    case "heading": {
      const Heading = `h${token.depth}` as "h1";
      return <Heading>{inline(token.text, links)}</Heading>;
    }
    case "code":
      return <CodeBlock text={token.text} language={token.lang?.split(/\s/)[0]} />;
    case "blockquote":
      return <blockquote>{blocks(token.tokens, links)}</blockquote>;
    case "list": {
      const items = token.items.map((item, index) => (
        <ListItem key={index} token={item} links={links} />
      ));
      return token.ordered ? <ol start={Number(token.start)}>{items}</ol> : <ul>{items}</ul>;
    }
    case "table": {
      const rows = [token.header, ...token.rows].map((cells, index) => (
        <Row
          key={index}
          token={{ raw: cells.map(({ text, align }) => text + align).join("\n"), cells }}
          links={links}
        />
      ));
      return (
        <div class="table">
          <table>
            <tbody>{rows}</tbody>
          </table>
        </div>
      );
    }
    case "hr":
      return <hr />;
    default:
      return null;
  }
}, unchanged);

function openFileLink({ target }: MouseEvent): void {
  const file = (target as HTMLElement).closest<HTMLElement>("[data-file]")?.dataset.file;
  const [, path, line = "1"] = /^(.+?)(?:(?:#L|:)(\d+).*)?$/.exec(file ?? "") ?? [];
  if (path) void attempt((async () => host.openFile(decodeURIComponent(path), Number(line) - 1))());
}

const Document = memo(({ text }: { text: string }) => {
  const lexer = useMemo(() => new BlockLexer(), []);
  let content: ComponentChildren;
  try {
    content = blocks(lexer.lex(text), lexer.links);
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    content = <p class="verbatim">{text}</p>;
  }

  return (
    // biome-ignore lint/a11y: the clicks come from real buttons inside, which the keyboard reaches
    <div class="markdown" onClick={openFileLink}>
      {content}
    </div>
  );
});

/** `text` may only grow. While `live`, a burst of it is spread over several screen refreshes. */
export function Markdown({ text, live = false }: { text: string; live?: boolean }) {
  const [shown, setShown] = useState(live ? Math.min(STEP, text.length) : text.length);
  const behind = shown < text.length;
  const length = useRef(0);
  length.current = text.length;
  useLayoutEffect(() => {
    if (!behind) return;
    const request = requestAnimationFrame(() => setShown(Math.min(shown + STEP, length.current)));
    return () => cancelAnimationFrame(request);
  }, [behind, shown]);
  return <Document text={text.slice(0, shown)} />;
}
