// Each conversation's unsent text and attachments.
import { computed, signal } from "@preact/signals";
import type { Attachment } from "../../protocol";
import type { Draft } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { attempt, conversationId, host, problem } from "./state";

const EMPTY: Draft = { text: "", attachments: [] };

/** The latest draft of each conversation that this page has had open. */
const drafts = signal<Record<string, Draft>>({});
export const draft = computed(() => drafts.value[conversationId.value] ?? EMPTY);
export const draftOf = (id: string) => drafts.peek()[id] ?? EMPTY;

/** What the page has is newer than what the extension stored. */
export function restoreDraft(id: string, stored: Draft): void {
  drafts.value = { [id]: stored, ...drafts.peek() };
}

export function changeDraft(change: Partial<Draft>, id = conversationId.peek()): void {
  void host.saveDraft(id, change);
  drafts.value = { ...drafts.peek(), [id]: { ...draftOf(id), ...change } };
}

export const joined = (...texts: (string | undefined)[]) => texts.filter(Boolean).join("\n\n");

const distinct = (all: Attachment[]) => [
  ...new Map(all.map((each) => [JSON.stringify(each), each])).values(),
];

/** Puts what was not sent ahead of whatever has been typed since. */
export function giveBack(id: string, text: string, attachments: Attachment[] = []): void {
  const now = draftOf(id);
  changeDraft(
    { text: joined(text, now.text), attachments: distinct([...attachments, ...now.attachments]) },
    id,
  );
}

/** By conversation, while any attachment is on its way. False if one of them came to nothing. */
export const arriving = signal<Record<string, Promise<boolean> | undefined>>({});

let failure: string | undefined;

/** True once after a failed pick, since the user may press Enter before they can read why. */
export function holdForFailure(): boolean {
  if (problem.peek() !== failure) return false;
  problem.value = `${failure} Send again to go without it.`;
  return true;
}

/** Chips stand in the order of the calls, however long each takes to read. */
export function attach(coming: Attachment[] | Promise<Attachment[]>): void {
  const id = conversationId.peek();
  const earlier = arriving.peek()[id] ?? true;
  const read = Promise.resolve(coming);
  read.catch((error) => (failure = messageOf(error)));
  const arrived = Promise.all([earlier, attempt(read)]).then(async ([whole, succeeded]) => {
    const added = succeeded ? await read : [];
    changeDraft({ attachments: distinct([...draftOf(id).attachments, ...added]) }, id);
    if (arriving.peek()[id] === arrived) arriving.value = { ...arriving.peek(), [id]: undefined };
    return whole && added.length > 0;
  });
  arriving.value = { ...arriving.peek(), [id]: arrived };
}
