// Collects the user's choices on pending interrupts. One is sent when each of its actions has one.
import { computed, effect, signal } from "@preact/signals";
import type { Decision, Interrupt } from "../../protocol";
import { actionKey, actionRef, type ChatEvents } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { vscode } from "../common/host";
import { conversationId, focusRequests, host, paused, scrollRequests, transcript } from "./state";

/** By `actionKey`. */
export const choices = signal<Record<string, Decision | undefined>>({});
export const amended = signal<string[]>([]);
/** The server's refusals, by interrupt id. */
export const refusals = signal<Record<string, string>>({});
export const sending = signal(false);
export const pending = computed(() => (paused.value && transcript.value?.pending.value) || []);

/** What was typed into cards. It outlives a switch of conversation and a reload. */
const inputs = signal(vscode.getState() ?? {});
const KEPT_INPUTS = 50;

export function kept<T>(key: string, initial: T): [T, (value: T) => void] {
  const set = (value: T) => {
    const others = Object.entries(inputs.value).filter(([other]) => other !== key);
    inputs.value = vscode.setState(
      Object.fromEntries([...others.slice(-KEPT_INPUTS), [key, value]]),
    );
  };
  return [(inputs.value[key] as T | undefined) ?? initial, set];
}

export async function decide(
  interrupts: Interrupt[],
  decisions: [Decision, ...Decision[]],
): Promise<boolean> {
  if (sending.value) return false;
  sending.value = true;
  refusals.value = {};
  try {
    await host.decide({ conversationId: conversationId.value, interrupts, decisions });
    scrollRequests.value++;
    // The control that had the focus has gone, so the keyboard needs a new place.
    if (document.hasFocus()) focusRequests.value++;
    return true;
  } catch (error) {
    refusals.value = Object.fromEntries(interrupts.map(({ id }) => [id, messageOf(error)]));
    return false;
  } finally {
    sending.value = false;
  }
}

const keysOf = ({ id, action_requests }: Interrupt) =>
  Array.from({ length: action_requests.length || 1 }, (_, action) => actionKey(id, action));

/** `undefined` takes a choice back. */
export async function choose(
  interrupt: Interrupt,
  action: number,
  decision?: Decision,
): Promise<void> {
  const key = actionKey(interrupt.id, action);
  const all = { ...choices.value, [key]: decision };
  const [first, ...rest] = keysOf(interrupt).map((each) => all[each]);
  if (first && rest.every((each) => each !== undefined))
    await decide([interrupt], [first, ...rest]);
  else choices.value = all;
}

/** Gives `decision` to every pending action that has no choice yet. */
export async function decideRest(decision: Decision): Promise<void> {
  const [first, ...rest] = pending.value
    .flatMap(keysOf)
    .map((key) => choices.value[key] ?? decision);
  if (first) await decide(pending.value, [first, ...rest]);
}

/** The pending actions that have no choice yet. */
export const undecided = computed(() =>
  pending.value.flatMap((interrupt) =>
    interrupt.action_requests
      .map((request, action) => ({ interrupt, request, action }))
      .filter(({ action }) => !choices.value[actionKey(interrupt.id, action)]),
  ),
);

/** A choice made in the diff view. It waits for its conversation's replay. */
export const fromDiffView = signal<ChatEvents["choose"] | undefined>(undefined);

effect(() => {
  if (!fromDiffView.value || !transcript.value) return;
  const { ref, decision } = fromDiffView.value;
  fromDiffView.value = undefined;
  const interrupt = pending.value.find(({ id }) => id === ref.interruptId);
  if (interrupt) void choose(interrupt, ref.action, decision);
});

effect(() => {
  const next = undecided.value.find(({ request }) => request.diff);
  void host.offerProposal(
    next ? actionRef(conversationId.value, next.interrupt, next.action) : null,
  );
});
