// What the page knows of the server and the open conversation.
import { computed, signal } from "@preact/signals";
import type { ChatCalls, Overview, PageCommand } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { remote } from "../common/host";
import type { Transcript } from "./transcript";

export const host = remote<ChatCalls>();

export const overview = signal<Overview>({
  phase: { kind: "starting" },
  status: { state: "loading" },
  conversations: [],
});
export const conversationId = signal("");
/** Undefined until the open conversation's replay arrives. */
export const transcript = signal<Transcript | undefined>(undefined);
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
