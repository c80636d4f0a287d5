// The message box, with its chips and its `@` menu.
import { useSignalEffect } from "@preact/signals";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Attachment, WorkspaceFile } from "../../protocol";
import { CONTEXT_CHOICES, fileAttachment } from "../../shared/context";
import { Icon, IconButton } from "../common/controls";
import { Chips } from "./Chips";
import {
  attach,
  attempt,
  canSend,
  canSteer,
  changeDraft,
  connected,
  conversationId,
  draft,
  focusRequests,
  host,
  isRun,
  paused,
  run,
  running,
  submit,
} from "./state";
import { isSubmit } from "./TextArea";

interface Suggestion {
  icon: string;
  label: string;
  detail?: string;
  /** What stays in the text in place of the `@` word. */
  mention: string;
  get(): Attachment[] | Promise<Attachment[]>;
}

function useSuggestions(query: string | undefined): Suggestion[] {
  const [files, setFiles] = useState<WorkspaceFile[]>([]);
  useEffect(() => {
    let current = true;
    if (query === undefined) setFiles([]);
    else
      host.files(query).then(
        (found) => current && setFiles(found),
        () => current && setFiles([]),
      );
    return () => {
      current = false;
    };
  }, [query]);
  if (query === undefined) return [];
  const fixed = CONTEXT_CHOICES.filter(({ label }) =>
    label.toLowerCase().startsWith(query.toLowerCase()),
  );
  return [
    ...fixed.map(({ kind, label, icon }) => ({
      icon,
      label,
      mention: "",
      get: () => host.context(kind),
    })),
    ...files.map(({ path, uri }) => {
      const slash = path.lastIndexOf("/");
      return {
        icon: "file",
        label: path.slice(slash + 1),
        detail: path.slice(0, Math.max(slash, 0)),
        mention: `@${path} `,
        get: () => [fileAttachment(uri)],
      };
    }),
  ];
}

function readImage(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ kind: "image", mime: file.type, data: String(reader.result).split(",")[1] });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

function attachLater(attachments: Attachment[] | Promise<Attachment[]>): void {
  const id = conversationId.value;
  void attempt(Promise.resolve(attachments).then((ready) => attach(ready, id)));
}

function attachImages(event: Event, transfer: DataTransfer | null): void {
  const images = [...(transfer?.files ?? [])].filter(({ type }) => type.startsWith("image/"));
  if (!images.length) return;
  event.preventDefault();
  attachLater(Promise.all(images.map(readImage)));
}

function placeholder(): string {
  if (paused.value) return "Decide above to go on";
  if (running.value) return canSteer.value ? "Type to steer the agent" : "The agent is working";
  return isRun.value ? "This run has ended" : "Message the agent. Type @ to attach";
}

let focusServed = 0;

export function Composer() {
  const { text, attachments } = draft.value;
  const box = useRef<HTMLTextAreaElement>(null);
  /** Where the caret was at the last keystroke, while the `@` menu may show. */
  const [caret, setCaret] = useState<number>();
  const [index, setIndex] = useState(0);
  const query =
    caret === undefined
      ? undefined
      : /(?:^|\s)@(\S*)$/.exec(text.slice(Math.max(caret - 300, 0), caret))?.[1];
  const suggestions = useSuggestions(query);
  const selected = Math.min(index, suggestions.length - 1);

  useSignalEffect(() => {
    if (focusRequests.value > focusServed) box.current?.focus();
    focusServed = focusRequests.value;
  });
  useEffect(() => {
    document.getElementById(`suggestion-${selected}`)?.scrollIntoView({ block: "nearest" });
  }, [selected]);

  const accept = ({ mention, get }: Suggestion) => {
    const element = box.current as HTMLTextAreaElement;
    element.setRangeText(mention, (caret ?? 0) - (query ?? "").length - 1, caret ?? 0, "end");
    changeDraft({ text: element.value });
    setCaret(undefined);
    attachLater(get());
  };

  const onKeyDown = (event: KeyboardEvent) => {
    const suggestion = event.isComposing ? undefined : suggestions[selected];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (suggestion && step) setIndex((selected + step + suggestions.length) % suggestions.length);
    else if (suggestion && (event.key === "Tab" || isSubmit(event))) accept(suggestion);
    else if (suggestion && event.key === "Escape") setCaret(undefined);
    else if (isSubmit(event)) submit();
    else return void (/^(Arrow|Home|End)/.test(event.key) && setCaret(undefined));
    event.preventDefault();
  };

  return (
    <div class="composer">
      {suggestions.length > 0 && (
        <div class="suggestions" id="suggestions" role="listbox" aria-label="Things to attach">
          {suggestions.map((each, at) => (
            <div
              key={at}
              id={`suggestion-${at}`}
              class="row"
              role="option"
              tabIndex={-1}
              aria-selected={at === selected}
              onMouseDown={(event) => {
                event.preventDefault();
                accept(each);
              }}
            >
              <Icon name={each.icon} />
              <span class="clip">{each.label}</span>
              <span class="grow clip small detail">{each.detail}</span>
            </div>
          ))}
        </div>
      )}
      <Chips
        attachments={attachments}
        onRemove={(removed) =>
          changeDraft({ attachments: attachments.filter((each) => each !== removed) })
        }
      />
      <textarea
        ref={box}
        rows={1}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls="suggestions"
        aria-activedescendant={selected < 0 ? undefined : `suggestion-${selected}`}
        placeholder={placeholder()}
        readOnly={!conversationId.value}
        value={text}
        onInput={({ currentTarget }) => {
          changeDraft({ text: currentTarget.value });
          setCaret(currentTarget.selectionStart);
          setIndex(0);
        }}
        onKeyDown={onKeyDown}
        onBlur={() => setCaret(undefined)}
        onMouseDown={() => setCaret(undefined)}
        onPaste={(event) => attachImages(event, event.clipboardData)}
        onDrop={(event) => attachImages(event, event.dataTransfer)}
      />
      <div class="row tools">
        <IconButton
          icon="attach"
          label="Attach"
          disabled={!connected.value}
          onClick={() => run("langstage.addContext")}
        />
        <span class="grow clip muted small">
          {running.value && attachments.length > 0 && "Attachments wait for your next message"}
        </span>
        {(running.value || paused.value) && (
          <IconButton
            icon="stop-circle"
            label={paused.value ? "Stop, and run nothing" : "Stop"}
            onClick={() => run("langstage.stop")}
          />
        )}
        <span class="send">
          <IconButton
            icon="arrow-up"
            label={running.value ? "Steer" : "Send"}
            disabled={!canSend.value}
            onClick={submit}
          />
        </span>
      </div>
    </div>
  );
}
