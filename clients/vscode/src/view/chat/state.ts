// What the page shows, and what the user can do to it apart from deciding.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Attachment } from "../../protocol";
import type {
  Batch,
  ChatCalls,
  ChatEvents,
  Draft,
  Overview,
  PageCommand,
} from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { remote } from "../common/host";
import { type Exchange, Transcript } from "./transcript";

export const host = remote<ChatCalls>();

export const overview = signal<Overview>({
  phase: { kind: "starting" },
  status: { state: "loading" },
  conversations: [],
});
export const conversationId = signal("");
/** Undefined until the open conversation's replay arrives. */
export const transcript = signal<Transcript | undefined>(undefined);
export const draft = signal<Draft>({ text: "", attachments: [] });
/** A message that has left the box, until its turn starts. */
export const outbox = signal<{ content: string; attachments: Attachment[] } | undefined>(undefined);
export const steersInFlight = signal(0);
export const listing = signal(false);
/** Why the last thing that the user tried did not work. */
export const problem = signal("");
/** Counts the requests to put the focus in the message box, and to scroll to the end. */
export const focusRequests = signal(0);
export const scrollRequests = signal(0);

export const summary = computed(() =>
  overview.value.conversations.find(({ id }) => id === conversationId.value),
);
export const connected = computed(() => overview.value.phase.kind === "running");
export const running = computed(() => transcript.value?.running.value ?? false);
export const paused = computed(
  () => !running.value && Boolean(transcript.value?.pending.value.length),
);
export const isRun = computed(() => summary.value?.kind === "run");

/** The open conversation's own agent, if another one is loaded now. */
export const otherAgent = computed(() => {
  const own = summary.value?.agentSpec;
  const { agentSpec, state } = overview.value.status;
  return own && !isRun.value && state !== "loading" && own !== agentSpec ? own : undefined;
});

export const canSteer = computed(
  () => isRun.value || !overview.value.status.unsupported?.includes("steer"),
);
export const canRewind = computed(
  () =>
    connected.value &&
    !running.value &&
    !isRun.value &&
    !otherAgent.value &&
    !overview.value.status.unsupported?.includes("rewind"),
);

/** Steering that the agent has not received yet. */
export const queued = computed(() => {
  const { steering } = draft.value;
  const turn = transcript.value?.turn.value;
  if (!steering || !turn) return [];
  let received = turn.number === steering.turn ? turn.steered.join("\n") : "";
  return steering.texts.filter((text) => {
    const waiting = !received.includes(text);
    received = received.replace(text, "");
    return waiting;
  });
});

/** Runs something that the user asked for, and shows its failure above the message box. */
export function attempt(work: Promise<unknown>): Promise<boolean> {
  problem.value = "";
  return work.then(
    () => true,
    (error) => {
      problem.value = messageOf(error);
      return false;
    },
  );
}

export const run = (command: PageCommand) => attempt(host.command(command));

const joined = (...texts: (string | undefined)[]) => texts.filter(Boolean).join("\n\n");

/** The latest draft of each conversation that this page has had open. */
const drafts = new Map<string, Draft>();

export function changeDraft(change: Partial<Draft>, id = conversationId.peek()): void {
  const changed = { text: "", attachments: [], ...drafts.get(id), ...change };
  drafts.set(id, changed);
  if (id === conversationId.peek()) draft.value = changed;
  void host.saveDraft(id, change);
}

export function attach(added: Attachment[], id = conversationId.peek()): void {
  const all = [...(drafts.get(id)?.attachments ?? []), ...added];
  changeDraft(
    { attachments: [...new Map(all.map((each) => [JSON.stringify(each), each])).values()] },
    id,
  );
}

function giveBack(id: string, text: string, attachments: Attachment[] = []): void {
  changeDraft({ text: joined(text, drafts.get(id)?.text) }, id);
  if (attachments.length) attach(attachments, id);
}

export function onOpened(opened: ChatEvents["opened"]): void {
  const current = drafts.get(opened.conversationId) ?? opened.draft;
  drafts.set(opened.conversationId, current);
  batch(() => {
    conversationId.value = opened.conversationId;
    draft.value = current;
    transcript.value = outbox.value = undefined;
    problem.value = "";
    listing.value = listing.value && keepListing;
    keepListing = false;
  });
}

let keepListing = false;

export function deleteConversation(id: string): Promise<boolean> {
  // Deleting the open conversation opens a new one, which must not close the list.
  keepListing = id === conversationId.value;
  return attempt(host.delete(id));
}

export function onFrames({ conversationId: id, frames, replay }: Batch): void {
  if (id !== conversationId.value) return;
  batch(() => {
    if (replay) transcript.value = new Transcript();
    transcript.value?.add(frames, !replay || outbox.value !== undefined);
    if (frames.some(({ type }) => type === "turn_start")) outbox.value = undefined;
  });
}

async function deliver(id: string, content: string, attachments: Attachment[]): Promise<void> {
  if (id === conversationId.value) outbox.value = { content, attachments };
  scrollRequests.value++;
  if (await attempt(host.send(id, content, attachments))) return;
  if (id === conversationId.value) outbox.value = undefined;
  giveBack(id, content, attachments);
}

async function steer(id: string, text: string, turn: number): Promise<void> {
  const others = () => drafts.get(id)?.steering?.texts ?? [];
  changeDraft({ text: "", steering: { turn, texts: [...others(), text] } }, id);
  scrollRequests.value++;
  let taken = false;
  steersInFlight.value++;
  await attempt(host.steer(id, text).then((result) => (taken = result)));
  steersInFlight.value--;
  // If the turn has ended, the effect below has returned the text or soon will.
  if (taken || !others().includes(text)) return;
  changeDraft({ steering: { turn, texts: others().filter((other) => other !== text) } }, id);
  giveBack(id, text);
}

export const canSend = computed(() => {
  const { text, attachments } = draft.value;
  if (!connected.value || paused.value || otherAgent.value || outbox.value) return false;
  if (running.value) return canSteer.value && text.trim() !== "";
  return !isRun.value && (text.trim() !== "" || attachments.length > 0);
});

export function submit(): void {
  if (!canSend.value) return;
  const { text, attachments } = draft.value;
  if (running.value) {
    void steer(conversationId.value, text.trim(), transcript.value?.turn.value.number ?? 0);
  } else {
    changeDraft({ text: "", attachments: [] });
    void deliver(conversationId.value, text, attachments);
  }
}

export function sendText(text: string): Promise<void> {
  return deliver(conversationId.value, text, []);
}

/** Sends an exchange's message again. For any but the last, that happens in a fork. */
export function resend(exchange: Exchange, content: string): Promise<boolean> {
  const fork = exchange !== transcript.value?.exchanges.value.at(-1);
  return attempt(
    host
      .rewind(conversationId.value, exchange.turn, fork)
      .then((id) => void deliver(id, content, exchange.attachments)),
  );
}

/** Opens a copy of all that came before the exchange, with its message in the box. */
export function fork({ turn, content = "", attachments }: Exchange): Promise<boolean> {
  return attempt(
    host.rewind(conversationId.value, turn, true).then((id) => {
      giveBack(id, content, attachments);
      focusRequests.value++;
    }),
  );
}

// Steering that a turn never received goes back to the box, also after a reload or a crash.
effect(() => {
  const { steering } = draft.value;
  const turn = transcript.value?.turn.value;
  if (!steering?.texts.length || !turn || (turn.number === steering.turn && running.value)) return;
  // Another program's run does not say what it received.
  const lost =
    turn.number === steering.turn ? (isRun.value ? turn.undelivered : joined(...queued.value)) : "";
  changeDraft({ steering: { turn: 0, texts: [] }, text: joined(lost, draft.value.text) });
});
