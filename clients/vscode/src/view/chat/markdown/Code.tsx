import { memo } from "preact/compat";
import { useState } from "preact/hooks";
import { IconButton } from "../../common/controls";
import { attempt, host } from "../state";
import { CODE_SEAMS, cut } from "./blocks";
import { codeHtml } from "./html";

const PIECE = 800;
const HIGHLIGHTED_PIECES = 250;

/** `html` must come from html.ts. Without it, the text is shown as text. */
export function Sanitised({
  html,
  text,
  ...rest
}: {
  html?: string;
  text: string;
  class?: string;
  style?: Record<string, string>;
}) {
  return html === undefined ? (
    <span {...rest}>{text}</span>
  ) : (
    <span {...rest} dangerouslySetInnerHTML={{ __html: html }} />
  );
}

const Piece = memo(({ text, language }: { text: string; language: string }) => (
  <Sanitised
    class={text.endsWith("\n") ? "lines" : undefined}
    style={{ containIntrinsicHeight: `${text.split("\n").length - 1}lh` }}
    html={codeHtml(text, language)}
    text={text}
  />
));

export function Code({ text, language = "" }: { text: string; language?: string }) {
  return (
    <pre class="code">
      {cut(text, PIECE, CODE_SEAMS).map((piece, index) => (
        <Piece key={index} text={piece} language={index < HIGHLIGHTED_PIECES ? language : ""} />
      ))}
    </pre>
  );
}

export function CopyButton({ text, label = "Copy" }: { text: () => string; label?: string }) {
  const [copied, setCopied] = useState(false);
  const copy = async () => {
    setCopied(await attempt(host.copy(text())));
    setTimeout(() => setCopied(false), 1500);
  };
  return (
    <IconButton icon={copied ? "check" : "copy"} label={copied ? "Copied" : label} onClick={copy} />
  );
}

export function CodeBlock({ text, language }: { text: string; language?: string }) {
  return (
    <div class="code-block">
      <div class="row code-head">
        <span class="grow clip muted small">{language}</span>
        <CopyButton text={() => text} />
        <IconButton
          icon="insert"
          label="Insert at the cursor"
          onClick={() => attempt(host.insert(text))}
        />
      </div>
      <Code text={text} language={language} />
    </div>
  );
}
