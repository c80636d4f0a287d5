// The message box, with its chips.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Attachment } from "../../protocol";
import { IconButton } from "../common/controls";
import { Chips } from "./Chips";
import { attach, changeDraft, draft } from "./drafts";
import { useMentions } from "./Mentions";
import { canSend, submit } from "./sending";
import {
  canSteer,
  connected,
  conversationId,
  focusRequests,
  host,
  isRun,
  paused,
  run,
  running,
} from "./state";
import { isSubmit } from "./TextArea";

function readImage(file: File): Promise<Attachment> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve({ kind: "image", mime: file.type, data: String(reader.result).split(",")[1] });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

function attachImages(event: Event, transfer: DataTransfer | null): void {
  const images = [...(transfer?.files ?? [])].filter(({ type }) => type.startsWith("image/"));
  if (!images.length) return;
  event.preventDefault();
  attach(Promise.all(images.map(readImage)));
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
  const mentions = useMentions(box);
  const [focused, setFocused] = useState(false);

  useLayoutEffect(() => {
    if (focusRequests.value > focusServed) box.current?.focus();
    focusServed = focusRequests.value;
  }, [focusRequests.value]);
  useEffect(() => {
    // If it fails, the search that needs the listing says why.
    if (focused && connected.value) host.warmFiles().catch(() => {});
  }, [focused, connected.value]);

  const onKeyDown = (event: KeyboardEvent) => {
    if (mentions.takes(event)) event.preventDefault();
    else if (isSubmit(event)) {
      event.preventDefault();
      void submit();
    }
  };

  return (
    <div class="composer">
      {mentions.menu}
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
        aria-activedescendant={mentions.activeId}
        placeholder={placeholder()}
        readOnly={!conversationId.value}
        value={text}
        onInput={({ currentTarget }) => {
          changeDraft({ text: currentTarget.value });
          mentions.typedAt(currentTarget.selectionStart);
        }}
        onKeyDown={onKeyDown}
        onFocus={() => setFocused(true)}
        onBlur={() => {
          setFocused(false);
          mentions.close();
        }}
        onMouseDown={mentions.close}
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
