// Sends a draft as a message or as steering, and past messages again. What fails comes back.
import { computed, effect, signal } from "@preact/signals";
import type { Attachment } from "../../protocol";
import { arriving, changeDraft, draft, draftOf, giveBack, holdForFailure, joined } from "./drafts";
import {
  attempt,
  canSteer,
  connected,
  conversationId,
  focusRequests,
  host,
  isRun,
  otherAgent,
  overview,
  paused,
  running,
  scrollRequests,
  transcript,
} from "./state";
import type { Exchange } from "./transcript";

/** A message that has left the box, until its turn starts. */
export const outbox = signal<{ content: string; attachments: Attachment[] } | undefined>(undefined);
export const steersInFlight = signal(0);
const rewinding = signal(false);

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

/** Until the replay is here, nothing says whether the text is a message or steering. */
const open = computed(
  () =>
    connected.value && transcript.value && !otherAgent.value && !outbox.value && !rewinding.value,
);

export const canSend = computed(() => {
  const { text, attachments } = draft.value;
  if (!open.value || paused.value) return false;
  if (running.value) return canSteer.value && text.trim() !== "";
  return (
    !isRun.value &&
    Boolean(text.trim() || attachments.length || arriving.value[conversationId.value])
  );
});

export const canRewind = computed(
  () =>
    open.value &&
    !running.value &&
    !isRun.value &&
    !overview.value.status.unsupported?.includes("rewind"),
);

export async function submit(): Promise<void> {
  if (!canSend.value) return;
  const id = conversationId.value;
  const { text } = draft.value;
  if (running.value) return steer(id, text.trim(), transcript.value?.turn.value.number ?? 0);
  changeDraft({ text: "" });
  // A message goes with all that was picked for it, or stays in the box.
  const awaited = arriving.value[id];
  if (awaited) outbox.value = { content: text, attachments: [] };
  const whole = !awaited || (await awaited);
  if (holdForFailure() || !whole) return takeBack(id, text, []);
  const { attachments } = draftOf(id);
  changeDraft({ attachments: [] }, id);
  await send(id, text, attachments);
}

export async function send(id: string, content: string, attachments: Attachment[]): Promise<void> {
  if (id === conversationId.value) outbox.value = { content, attachments };
  scrollRequests.value++;
  if (!(await attempt(host.send(id, content, attachments)))) takeBack(id, content, attachments);
}

function takeBack(id: string, content: string, attachments: Attachment[]): void {
  if (id === conversationId.value) outbox.value = undefined;
  giveBack(id, content, attachments);
}

async function steer(id: string, text: string, turn: number): Promise<void> {
  const others = () => draftOf(id).steering?.texts ?? [];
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

/** `next` gets the conversation to go on in. A second click meanwhile does nothing. */
async function rewind(turn: number, fork: boolean, next: (id: string) => void): Promise<boolean> {
  if (!canRewind.value) return false;
  rewinding.value = true;
  const done = await attempt(host.rewind(conversationId.value, turn, fork).then(next));
  rewinding.value = false;
  return done;
}

/** Sends an exchange's message again. For any but the last, that happens in a fork. */
export function resend(exchange: Exchange, content: string): Promise<boolean> {
  const fork = exchange !== transcript.value?.exchanges.value.at(-1);
  return rewind(exchange.turn, fork, (id) => void send(id, content, exchange.attachments));
}

/** Opens a copy of all that came before the exchange, with its message in the box. */
export function fork({ turn, content = "", attachments }: Exchange): Promise<boolean> {
  return rewind(turn, true, (id) => {
    giveBack(id, content, attachments);
    focusRequests.value++;
  });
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
