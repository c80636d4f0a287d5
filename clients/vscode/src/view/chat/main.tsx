import { batch } from "@preact/signals";
import { render } from "preact";
import type { Batch, ChatEvents } from "../../shared/bridge";
import { IconButton } from "../common/controls";
import { listen } from "../common/host";
import { Composer } from "./Composer";
import { ConversationList } from "./ConversationList";
import { amended, fromDiffView } from "./decisions";
import { attach, restoreDraft } from "./drafts";
import { Setup, StatusLine } from "./Status";
import { outbox } from "./sending";
import {
  conversationId,
  focusRequests,
  listing,
  overview,
  paused,
  problem,
  running,
  summary,
  transcript,
} from "./state";
import { Tasks } from "./Tasks";
import { Thread } from "./Thread";
import { Transcript } from "./transcript";

/** A screen reader hears when a turn changes state, and not each token. */
function Announcer() {
  const outcome = transcript.value?.exchanges.value.at(-1)?.outcome.value;
  const endings = {
    complete: "The reply is complete.",
    cancelled: "Stopped.",
    error: "The turn failed.",
    interrupted: "",
  };
  const text = running.value
    ? "The agent is working."
    : paused.value
      ? "The agent needs your decision."
      : outcome && endings[outcome];
  return (
    <div class="unseen" aria-live="polite">
      {text}
    </div>
  );
}

function Problem() {
  if (!problem.value) return null;
  return (
    <div class="notice error row" role="alert">
      <span class="grow verbatim">{problem.value}</span>
      <IconButton icon="close" label="Dismiss" onClick={() => (problem.value = "")} />
    </div>
  );
}

function Title() {
  if (!summary.value) return null;
  return (
    <header class="row title">
      <IconButton
        icon="arrow-left"
        label="All conversations"
        onClick={() => (listing.value = true)}
      />
      <h1 class="clip">{summary.value.title}</h1>
    </header>
  );
}

function App() {
  return (
    <>
      {listing.value && <ConversationList />}
      <main class={listing.value ? "hidden" : undefined}>
        <Title />
        <Thread />
      </main>
      <footer>
        <Problem />
        <Setup />
        {!listing.value && <Tasks />}
        {!listing.value && <Composer />}
        <StatusLine />
      </footer>
      <Announcer />
    </>
  );
}

function onOpened(opened: ChatEvents["opened"]): void {
  batch(() => {
    restoreDraft(opened.conversationId, opened.draft);
    conversationId.value = opened.conversationId;
    transcript.value = outbox.value = undefined;
    problem.value = "";
  });
}

function onFrames({ conversationId: id, frames, replay }: Batch): void {
  if (id !== conversationId.value) return;
  batch(() => {
    if (replay) transcript.value = new Transcript();
    transcript.value?.add(frames, !replay || outbox.value !== undefined);
    if (frames.some(({ type }) => type === "turn_start")) outbox.value = undefined;
  });
}

listen<ChatEvents>({
  overview: (data) => (overview.value = data),
  opened: onOpened,
  frames: onFrames,
  attach,
  choose: (choice) => (fromDiffView.value = choice),
  amended: (keys) => (amended.value = keys),
  show: (part) => {
    listing.value = part === "conversations" && !listing.value;
    if (part !== "thread") focusRequests.value++;
  },
});
render(<App />, document.getElementById("root") as HTMLElement);
