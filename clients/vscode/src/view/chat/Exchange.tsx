import type { Signal } from "@preact/signals";
import { memo } from "preact/compat";
import type { Attachment } from "../../protocol";
import { duration, gist, isRecord, plural, pretty, tokens } from "../../shared/text";
import { Button, Disclosure, Icon, IconButton } from "../common/controls";
import { Approval } from "./Approval";
import { Chips } from "./Chips";
import { kept } from "./kept";
import { CopyButton } from "./markdown/Code";
import { Markdown } from "./markdown/Markdown";
import { Arguments, Diff, Failure, Output } from "./parts";
import { canRewind, fork, resend } from "./sending";
import { attempt, conversationId, host, paused, run } from "./state";
import { TextArea } from "./TextArea";
import type { Exchange, Item, TextItem, ToolItem } from "./transcript";

export function Message({
  content,
  attachments = [],
  note,
  busy,
}: {
  content: string;
  attachments?: Attachment[];
  note?: string;
  /** The server does not have it yet. */
  busy?: boolean;
}) {
  return (
    <div class="message" aria-busy={busy}>
      <h2 class="unseen">You</h2>
      <div class="bubble">
        <div class="verbatim">{content}</div>
        <Chips attachments={attachments} />
      </div>
      {note && <div class="muted small">{note}</div>}
    </div>
  );
}

function Text({ item }: { item: TextItem }) {
  return <Markdown text={item.text.value} live={item.live} />;
}

function ToolCard({ item: { start, end, items } }: { item: ToolItem }) {
  const result = end.value;
  const [icon, label] = result
    ? result.status === "success"
      ? ["check", "Succeeded"]
      : ["error", "Failed"]
    : paused.value
      ? ["debug-pause", "Waiting"]
      : ["loading", "Running"];
  const summary = (
    <>
      <span class="name clip">{start.name}</span>
      <span class="grow clip muted">{gist(start.args)}</span>
      {result && <span class="muted small duration">{duration(result.duration_ms)}</span>}
      <Icon name={icon} label={label} />
    </>
  );
  const whole = result?.whole;
  const nested = items.value.length > 0;
  return (
    <Disclosure class="tool" summary={summary} open={nested && !result}>
      {() => (
        <>
          <Arguments args={start.args} />
          {nested && (
            <section class="items subagent" aria-label="Subagent">
              <Items items={items} />
            </section>
          )}
          {result && (
            <Output label={result.status === "success" ? "Result" : "Error"} text={result.result} />
          )}
          {whole && (
            <Button kind="link" onClick={() => attempt(host.openResult(whole.index))}>
              Open all {plural(whole.length, "character")}
            </Button>
          )}
        </>
      )}
    </Disclosure>
  );
}

const ItemView = memo(({ item }: { item: Item }) => {
  switch (item.type) {
    case "content":
      return <Text item={item} />;
    case "reasoning":
      return (
        <Disclosure class="aside" summary="Reasoning">
          {() => <Markdown text={item.text.value} />}
        </Disclosure>
      );
    case "report":
      return (
        <section class="card report" aria-label="Report">
          <div class="row card-head">
            <Icon name="output" />
            <b class="grow">Report</b>
            <CopyButton label="Copy the report" text={() => item.text.value} />
          </div>
          <Text item={item} />
        </section>
      );
    case "tool":
      return <ToolCard item={item} />;
    case "question":
      return <Approval item={item} />;
    case "steer":
      return <Message content={item.content} note="Steered" />;
    case "error":
      return <Failure message={item.error} traceback={item.traceback} />;
    case "custom": {
      const summary = <span class="clip">{gist(item.data)}</span>;
      return (
        <Disclosure class="aside" summary={summary}>
          {() => <Output text={pretty(item.data)} language={isRecord(item.data) ? "json" : ""} />}
        </Disclosure>
      );
    }
    case "auto_approved": {
      const { action, args, diff, rule } = item.request;
      return (
        <Disclosure
          class="aside"
          summary={<span class="clip">Allowed by your rule: {rule ?? action}</span>}
        >
          {() => (
            <>
              {diff ? <Diff diff={diff} /> : <Arguments args={args} />}
              <Button kind="link" onClick={() => run("langstage.manageRules")}>
                Manage rules
              </Button>
            </>
          )}
        </Disclosure>
      );
    }
  }
});

const GROUP = 50;

/** A full group no longer changes, so a frame costs little more in a turn of a thousand calls. */
const Group = memo(
  ({ items }: { items: Item[] }) => (
    <div class="items group">
      {items.map((item) => (
        <ItemView key={item} item={item} />
      ))}
    </div>
  ),
  (a, b) => a.items.at(-1) === b.items.at(-1),
);

function Items({ items: { value: all } }: { items: Signal<Item[]> }) {
  return Array.from({ length: Math.ceil(all.length / GROUP) }, (_, index) => (
    <Group key={index} items={all.slice(index * GROUP, (index + 1) * GROUP)} />
  ));
}

function Prompt({ exchange, last }: { exchange: Exchange; last: boolean }) {
  const { content = "", attachments, turn } = exchange;
  const [text, setText] = kept<string | false>(`message ${conversationId.value} ${turn}`, false);
  if (text === false) {
    return (
      <div class="prompt">
        <Message content={content} attachments={attachments} />
        {canRewind.value && (
          <div class="row hover-actions">
            <IconButton icon="edit" label="Edit this message" onClick={() => setText(content)} />
            <IconButton
              icon="repo-forked"
              label="Fork from this message"
              onClick={() => fork(exchange)}
            />
          </div>
        )}
      </div>
    );
  }
  const ready = canRewind.value && text.trim() !== "";
  const send = async () => ready && (await resend(exchange, text)) && setText(false);
  return (
    <div class="stack">
      <TextArea
        label="Edited message"
        value={text}
        onInput={setText}
        onSubmit={send}
        onCancel={() => setText(false)}
        focus
      />
      <Chips attachments={attachments} />
      <div class="row wrap">
        <Button kind="primary" disabled={!ready} onClick={send}>
          {last ? "Send" : "Send in a fork"}
        </Button>
        <Button onClick={() => setText(false)}>Cancel</Button>
        <span class="muted small">Files are not restored.</span>
      </div>
    </div>
  );
}

function Ending({ exchange, last }: { exchange: Exchange; last: boolean }) {
  const outcome = exchange.outcome.value;
  if (!outcome || outcome === "interrupted") return null;
  const replies = () =>
    exchange.items.value.flatMap((item) => (item.type === "content" ? [item.text.value] : []));
  return (
    <div class="row ending muted small">
      {outcome === "cancelled" && <span>Stopped</span>}
      {replies().length > 0 && (
        <CopyButton label="Copy the reply" text={() => replies().join("\n\n")} />
      )}
      {canRewind.value && exchange.content != null && (
        <IconButton
          icon="refresh"
          label={last ? "Retry" : "Retry in a fork"}
          onClick={() => resend(exchange, exchange.content ?? "")}
        />
      )}
      <span class="grow" />
      {exchange.usage.value && <span title="Tokens">{tokens(exchange.usage.value)}</span>}
    </div>
  );
}

export const ExchangeView = memo((props: { exchange: Exchange; last: boolean }) => (
  <article class="exchange">
    {(props.exchange.content || props.exchange.attachments.length > 0) && <Prompt {...props} />}
    <div class="items reply">
      <h2 class="unseen">Agent</h2>
      <Items items={props.exchange.items} />
      <Ending {...props} />
    </div>
  </article>
));
