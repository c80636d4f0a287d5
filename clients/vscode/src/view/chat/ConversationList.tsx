import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Summary } from "../../protocol";
import { Button, Icon, IconButton, usePaging } from "../common/controls";
import { attempt, conversationId, focusRequests, host, listing, overview } from "./state";
import { TextArea } from "./TextArea";

const PAGE = 100;

function age(time: number): string {
  const minutes = Math.floor((Date.now() - time) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h`;
  return new Date(time).toLocaleDateString(undefined, { month: "short", day: "numeric" });
}

function close(): void {
  listing.value = false;
  focusRequests.value++;
}

async function open(id: string): Promise<void> {
  await attempt(host.open(id));
  close();
}

const focusIsLost = () => document.hasFocus() && document.activeElement === document.body;

function Entry({ summary: { id, title, state, kind, updatedAt } }: { summary: Summary }) {
  const [renamed, setRenamed] = useState<string>();
  const [deleting, setDeleting] = useState(false);
  const item = useRef<HTMLLIElement>(null);
  const editing = deleting || renamed !== undefined;
  const wasEditing = useRef(false);
  // The button that had the focus is gone, so the keyboard needs a new place.
  useLayoutEffect(() => {
    if ((editing || wasEditing.current) && focusIsLost())
      item.current?.querySelector<HTMLElement>(".secondary, .open")?.focus();
    wasEditing.current = editing;
  }, [editing]);

  if (renamed !== undefined) {
    const rename = async () =>
      (await attempt(host.rename(id, renamed.trim()))) && setRenamed(undefined);
    return (
      <li ref={item} class="editing">
        <TextArea
          label="Title"
          value={renamed}
          focus
          onInput={setRenamed}
          onSubmit={rename}
          onCancel={() => setRenamed(undefined)}
        />
      </li>
    );
  }
  if (deleting) {
    return (
      <li ref={item} class="stack editing">
        <span class="verbatim">
          Delete “{title}”? The agent forgets it too, and this cannot be undone.
        </span>
        <div class="row">
          <Button kind="primary" onClick={() => attempt(host.delete(id))}>
            Delete
          </Button>
          <Button onClick={() => setDeleting(false)}>Keep</Button>
        </div>
      </li>
    );
  }
  return (
    <li ref={item} class="row entry" aria-current={id === conversationId.value}>
      <button type="button" class="row grow open" title={title} onClick={() => open(id)}>
        {state === "running" && <Icon name="loading" label="Running" />}
        {state === "paused" && <Icon name="bell-dot" label="Waiting for you" />}
        {kind === "run" ? (
          <Icon name="terminal" label="Terminal run" />
        ) : (
          state === "idle" && <Icon name="comment" />
        )}
        <span class="grow clip">{title}</span>
        <span class="muted small age">{age(updatedAt)}</span>
      </button>
      <span class="row hover-actions">
        {kind !== "run" && (
          <IconButton icon="edit" label="Rename" onClick={() => setRenamed(title)} />
        )}
        <IconButton icon="trash" label="Delete" onClick={() => setDeleting(true)} />
      </span>
    </li>
  );
}

function moveFocus(event: KeyboardEvent): void {
  const target = event.target as HTMLElement;
  if (target.tagName === "TEXTAREA") return;
  if (event.key === "Escape") close();
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const stops = [
    ...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>("input, .open"),
  ];
  stops[stops.indexOf(target) + step]?.focus();
  event.preventDefault();
}

export function ConversationList() {
  const [query, setQuery] = useState("");
  const search = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => search.current?.focus(), []);
  const words = query.toLowerCase().split(/\s+/);
  const found = overview.value.conversations.filter(({ title }) =>
    words.every((word) => title.toLowerCase().includes(word)),
  );
  const [limit, more] = usePaging(found.length, PAGE, "conversation");
  return (
    <nav class="conversations" aria-label="Conversations" onKeyDown={moveFocus}>
      <div class="row title">
        <IconButton icon="close" label="Back to the conversation" onClick={close} />
        <input
          ref={search}
          class="field"
          type="search"
          aria-label="Search conversations"
          placeholder="Search conversations"
          value={query}
          onInput={(event) => setQuery(event.currentTarget.value)}
          onKeyDown={({ key }) => key === "Enter" && found[0] && open(found[0].id)}
        />
      </div>
      <ul>
        {found.slice(0, limit).map((summary) => (
          <Entry key={summary.id} summary={summary} />
        ))}
        {!found.length && (
          <li class="muted editing">{query ? "No title matches." : "No conversations yet."}</li>
        )}
        {more && <li class="editing">{more}</li>}
      </ul>
    </nav>
  );
}
