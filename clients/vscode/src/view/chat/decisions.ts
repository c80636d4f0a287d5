// Collects the user's choices on pending interrupts. One is sent when each of its actions has one.
import { computed, effect, signal } from "@preact/signals";
import type { Decision, Interrupt } from "../../protocol";
import { actionKey, actionKeys, actionRef, type ChatEvents } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { conversationId, focusRequests, host, paused, scrollRequests, transcript } from "./state";

/** By `actionKey`. */
export const choices = signal<Record<string, Decision | undefined>>({});
export const amended = signal<string[]>([]);
/** The server's refusals, by interrupt id. */
export const refusals = signal<Record<string, string>>({});
export const deciding = signal(false);
export const pending = computed(() => (paused.value && transcript.value?.pending.value) || []);

async function decide(
  interrupts: Interrupt[],
  decisions: [Decision, ...Decision[]],
): Promise<void> {
  if (deciding.value) return;
  deciding.value = true;
  refusals.value = {};
  try {
    await host.decide({ conversationId: conversationId.value, interrupts, decisions });
    scrollRequests.value++;
    // The control that had the focus has gone, so the keyboard needs a new place.
    if (document.hasFocus()) focusRequests.value++;
  } catch (error) {
    refusals.value = Object.fromEntries(interrupts.map(({ id }) => [id, messageOf(error)]));
  } finally {
    deciding.value = false;
  }
}

/** `undefined` takes a choice back. */
export async function choose(
  interrupt: Interrupt,
  action: number,
  decision?: Decision,
): Promise<void> {
  const key = actionKey(interrupt.id, action);
  const all = { ...choices.value, [key]: decision };
  const [first, ...rest] = actionKeys(interrupt).map((each) => all[each]);
  if (first && rest.every((each) => each !== undefined))
    await decide([interrupt], [first, ...rest]);
  else choices.value = all;
}

/** Gives `decision` to every pending action that has no choice yet. */
export async function decideRest(decision: Decision): Promise<void> {
  const [first, ...rest] = pending.value
    .flatMap(actionKeys)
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
