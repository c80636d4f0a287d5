// What the extension and its pages say to each other. Pages call; the extension sends events.
import type {
  AgentState,
  Attachment,
  Decision,
  Frame,
  Graph,
  Interrupt,
  Location,
  ProposalParams,
  Status,
  Summary,
  ToolEnd,
  WorkspaceFile,
} from "../protocol";

/** The server's process. `Status` is about the agent inside it. */
export type Phase =
  | { kind: "untrusted" | "chooseFolder" | "starting" | "installing" | "running" }
  | { kind: "missing"; message: string; command: string }
  | { kind: "stopped"; message: string; detail?: string };

export interface Draft {
  text: string;
  attachments: Attachment[];
  /** Sent to steer `turn`. Kept until it ends, in case the agent never receives it. */
  steering?: { turn: number; texts: string[] };
}

/** Frames of the open conversation. A `replay` replaces all that came before. */
export interface Batch {
  conversationId: string;
  frames: Frame[];
  replay: boolean;
}

/** A long result stays in the extension, and the page gets its start. */
export interface ShownToolEnd extends ToolEnd {
  whole?: { index: number; length: number };
}

export interface Overview {
  phase: Phase;
  status: Status;
  conversations: Summary[];
}

/** One action of a pending interrupt. It is `editable` if it allows an edit. */
export interface ActionRef extends ProposalParams {
  editable: boolean;
}

export const actionKey = (interruptId: string, action: number) => `${interruptId}/${action}`;

/** One for each decision that the interrupt takes. A plain question or a form takes one. */
export const actionKeys = ({ id, action_requests }: Interrupt) =>
  Array.from({ length: action_requests.length || 1 }, (_, action) => actionKey(id, action));

export function actionRef(conversationId: string, interrupt: Interrupt, action: number): ActionRef {
  const editable = interrupt.action_requests[action]?.allowed_decisions.includes("edit") ?? false;
  return { conversationId, interruptId: interrupt.id, action, editable };
}

/** One decision for all of the interrupts' actions, or one for each. */
export interface Answer {
  conversationId: string;
  interrupts: Interrupt[];
  decisions: [Decision, ...Decision[]];
}

export type ContextKind = "file" | "selection" | "diagnostics" | "diff" | "image";

/** The only commands that a page can run. */
export const PAGE_COMMANDS = [
  "langstage.addContext",
  "langstage.chooseFolder",
  "langstage.initialize",
  "langstage.installServer",
  "langstage.manageRules",
  "langstage.newConversation",
  "langstage.openSettings",
  "langstage.restartAgent",
  "langstage.reviewChanges",
  "langstage.showLog",
  "langstage.stop",
  "langstage.switchAgent",
  "langstage.tryDemo",
  "workbench.trust.manage",
] as const;
export type PageCommand = (typeof PAGE_COMMANDS)[number];

export interface ChatCalls {
  command(name: PageCommand): void;
  open(conversationId: string): void;
  rename(conversationId: string, title: string): void;
  delete(conversationId: string): void;
  useAgent(spec: string): void;
  saveDraft(conversationId: string, change: Partial<Draft>): void;
  /** Returns once the server has accepted the message. */
  send(conversationId: string, content: string, attachments: Attachment[]): void;
  /** False if the turn had already ended. */
  steer(conversationId: string, content: string): boolean;
  decide(answer: Answer): void;
  /** Returns the conversation to go on in, which is a new one for a fork. */
  rewind(conversationId: string, turn: number, fork: boolean): string;
  files(query: string): WorkspaceFile[];
  /** Has the server list the workspace, so that the first `files` is quick. */
  warmFiles(): void;
  context(kind: ContextKind): Attachment[];
  openProposal(ref: ActionRef): void;
  discardAmendment(ref: ActionRef): void;
  /** Names the change that the Open the Proposed Change command opens. */
  offerProposal(ref: ActionRef | null): void;
  openFile(pathOrUri: string, line: number): void;
  /** Opens a result that the page has only the start of. */
  openResult(index: number): void;
  copy(text: string): void;
  insert(text: string): void;
}

export interface ChatEvents {
  overview: Overview;
  opened: { conversationId: string; draft: Draft };
  frames: Batch;
  attach: Attachment[];
  choose: { ref: ActionRef; decision: Decision };
  /** The `actionKey` of each proposal that the user has changed in the diff view. */
  amended: string[];
  /** Only the thread is shown without taking the focus. */
  show: "thread" | "composer" | "conversations";
}

export interface GraphCalls {
  openSource(location: Location): void;
}

export interface GraphEvents {
  graph: { graph?: Graph; problem?: string };
  frames: Batch;
  state: { state?: AgentState; problem?: string };
}

export type Call = { id: number; name: string; args: unknown[] } | { name: "ready"; id?: never };
export type Reply = { id: number; result?: unknown; error?: string };
export type PageEvent = { name: string; data: unknown };
