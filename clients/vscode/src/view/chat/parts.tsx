// Pieces that several cards share.
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { isRecord, pretty } from "../../shared/text";
import { Button, Disclosure, Icon, usePaging } from "../common/controls";
import { Code } from "./markdown/Code";
import { attempt, host } from "./state";

const OUTPUT_PAGE = 20_000;
const DIFF_PAGE = 300;

export function Output({
  label,
  text,
  language,
}: {
  label?: string;
  text: string;
  language?: string;
}) {
  const [limit, more] = usePaging(text.length, OUTPUT_PAGE, "character");
  return (
    <div class="output">
      {label && <div class="muted small">{label}</div>}
      <Code text={text.slice(0, limit)} language={language} />
      {more}
    </div>
  );
}

export function Arguments({ args }: { args: unknown }) {
  const entries: [string | undefined, unknown][] = isRecord(args)
    ? Object.entries(args)
    : [[undefined, args ?? ""]];
  return (
    <>
      {entries.map(([name, value]) => (
        <Output
          key={name}
          label={name}
          text={pretty(value)}
          language={typeof value === "string" ? "" : "json"}
        />
      ))}
    </>
  );
}

function parseDiff(diff: string) {
  const all = diff.replace(/\r?\n$/, "").split(/\r?\n/);
  const body = Math.max(
    all.findIndex((line) => line.startsWith("@@")),
    0,
  );
  const lines = all.slice(body);
  const count = (mark: string) => lines.filter((line) => line.startsWith(mark)).length;
  const path = all
    .slice(0, body)
    .find((line) => line.startsWith("+++ "))
    ?.replace(/^\+\+\+ (b\/)?/, "");
  return { lines, path, added: count("+"), removed: count("-") };
}

const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

export function Diff({ diff, children }: { diff: string; children?: ComponentChildren }) {
  const { lines, path, added, removed } = useMemo(() => parseDiff(diff), [diff]);
  const [limit, more] = usePaging(lines.length, DIFF_PAGE, "line");
  return (
    <div class="code-block diff">
      <div class="row code-head">
        <span class="clip" title={path}>
          {path}
        </span>
        <span class="small plus">+{added}</span>
        <span class="small minus">−{removed}</span>
        <span class="grow" />
        {children}
      </div>
      <pre class="code">
        {lines.slice(0, limit).map((line, index) => (
          <div key={index} class={LINE_KINDS[line.charAt(0)]}>
            {line || " "}
          </div>
        ))}
      </pre>
      {more}
    </div>
  );
}

/** A traceback ends with the line that failed. */
const scrollToEnd = (element: HTMLElement | null) =>
  void element?.scrollTo(0, element.scrollHeight);

function Traceback({ text }: { text: string }) {
  const lines = text
    .trimEnd()
    .split("\n")
    .map((line, index) => {
      const [, before, place, path, number, after] =
        /^(.*?)(File "([^"<]+)", line (\d+))(.*)$/.exec(line) ?? [];
      if (!path) return `${line}\n`;
      const open = () => attempt(host.openFile(path, Number(number) - 1));
      return (
        <span key={index}>
          {before}
          <Button kind="link" onClick={open}>
            {place}
          </Button>
          {`${after}\n`}
        </span>
      );
    });
  return (
    <pre class="code traceback" ref={scrollToEnd}>
      {lines}
    </pre>
  );
}

export function Failure({
  message,
  traceback,
  children,
}: {
  message: string;
  traceback?: string;
  children?: ComponentChildren;
}) {
  return (
    <div class="notice error stack">
      <div class="row top">
        <Icon name="error" label="Error" />
        <span class="grow verbatim">{message}</span>
      </div>
      {traceback && (
        <Disclosure summary="Traceback">{() => <Traceback text={traceback} />}</Disclosure>
      )}
      {children}
    </div>
  );
}
