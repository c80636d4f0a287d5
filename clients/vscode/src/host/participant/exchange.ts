// Carries out one request to `@langstage`: a message, a decision, or following a terminal run.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Attachment, Decision, Frame, Interrupt } from "../../protocol";
import type { Answer } from "../../shared/bridge";
import { pendingAfter } from "../../shared/pending";
import { isRecord, messageOf } from "../../shared/text";
import type { Workflows } from "../commands/workflows";
import type { Conversations } from "../conversations";
import { fileAttachment, withUnsavedText } from "../editor/attachments";
import { toRange } from "../editor/documents";
import type { Proposals } from "../editor/proposals";
import { reasonOf, type Server } from "../server/server";
import { literal } from "./markdown";
import { ChatReply } from "./reply";

/** What a chat remembers, in the metadata of each of its responses. */
export interface Chat {
  conversationId: string;
  /** The terminal run that the chat is following. */
  runId?: string;
  /** The interrupts that the chat has shown. A decision answers only these. */
  shown: string[];
}

export interface Services {
  server: Server;
  conversations: Conversations;
  proposals: Proposals;
  workflows: Workflows;
}

interface Following {
  reportOnly?: boolean;
  /** Done once the watch has begun. Only what happens after it is drawn. */
  first?: () => Promise<unknown>;
}

const REPORTED = new Set(["report", "error", "interrupt", "abandoned", "turn_start", "turn_end"]);

function toDecision(verb: string, text: string, interrupts: Interrupt[]): Decision {
  if (verb === "approve") return { type: verb };
  if (verb === "reject") return { type: verb, message: text || undefined };
  if (!text)
    throw new Error(
      `Type ${verb === "edit" ? "the new arguments" : "your answer"} after /${verb}.`,
    );
  if (verb === "respond") return { type: verb, message: text };
  const value: unknown = JSON.parse(text);
  if (!isRecord(value)) throw new Error("/edit takes the arguments as a JSON object.");
  if ("edited_action" in value) return { ...value, type: "edit" };
  return {
    type: "edit",
    edited_action: { name: interrupts[0]?.action_requests[0]?.action ?? "", args: value },
  };
}

/** Only what the user named in the prompt with `#`, or attached: never the implicit open file. */
async function attachmentsOf({ references }: vscode.ChatRequest): Promise<Attachment[]> {
  const attachments: Attachment[] = [];
  for (const { id, value } of references) {
    if (/^vscode\.(implicit|prompt|instructions)/.test(id)) continue;
    if (value instanceof vscode.Uri) attachments.push(withUnsavedText(fileAttachment(value)));
    if (value instanceof vscode.Location) {
      const document = await vscode.workspace.openTextDocument(value.uri);
      attachments.push({
        kind: "selection",
        uri: value.uri.toString(),
        range: toRange(value.range),
        text: document.getText(value.range),
      });
    }
  }
  return attachments;
}

export async function pendingIn(server: Server, conversationId: string): Promise<Interrupt[]> {
  const { frames } = await server.request("langstage/watch", { conversationId });
  return (frames ?? []).reduce(pendingAfter, []);
}

export class Exchange {
  private reply?: ChatReply;

  constructor(
    private readonly services: Services,
    private readonly chat: Chat,
    private readonly out: vscode.ChatResponseStream,
    private readonly cancel: vscode.CancellationToken,
  ) {}

  async handle(request: vscode.ChatRequest): Promise<void> {
    const { command } = request;
    const text = request.prompt.trim();
    const [, formId, answer = ""] = /^req:(\S+)\s*(.*)$/s.exec(text) ?? [];
    const { conversations, server } = this.services;
    await server.ready();
    await conversations.refresh();
    try {
      if (command === "watch" || command === "report")
        await this.watch(conversations.latestRun?.id, command === "report");
      else if (command === "run") await this.run(text);
      else if (command) await this.decide(command, text, this.chat.shown);
      else if (formId) await this.decide("respond", answer, [formId]);
      else await this.message(text, await attachmentsOf(request));
    } catch (error) {
      // After a refusal, whatever is pending is offered again.
      const reply = this.replyFor(this.target);
      reply.say(literal(messageOf(error)));
      reply.pending = await pendingIn(server, this.target).catch(() => []);
    } finally {
      this.chat.shown = this.reply?.pending.map(({ id }) => id) ?? [];
      // The list learns of a pause just after its frames, and must not announce it twice.
      await conversations.refresh();
      conversations.inChat.delete(this.target);
      this.reply?.ask();
    }
  }

  /** The run that the chat follows, while that lasts. */
  private get target(): string {
    const { runId, conversationId } = this.chat;
    return runId ?? conversationId;
  }

  private replyFor(conversationId: string): ChatReply {
    this.services.conversations.inChat.add(conversationId);
    this.reply ??= new ChatReply(this.out, conversationId);
    return this.reply;
  }

  private async message(content: string, attachments: Attachment[]): Promise<void> {
    const { server, conversations } = this.services;
    const run = conversations.find(this.chat.runId ?? "");
    if (run?.state === "paused") throw new Error("The run is waiting for your decision.");
    if (run?.state === "running") {
      return this.follow(run.id, {
        first: async () => {
          await server.request("langstage/steer", { conversationId: run.id, content });
          this.out.progress("Steering the run at its next step");
        },
      });
    }
    this.chat.runId = undefined;
    const { agentSpec = server.status.agentSpec } = conversations.find(this.target) ?? {};
    if (agentSpec !== server.status.agentSpec) this.chat.conversationId = randomUUID();
    const reply = this.replyFor(this.target);
    const params = { conversationId: this.target, content, attachments };
    await server.stream("langstage/message", params, (frames) => reply.draw(frames), this.cancel);
    if (server.status.state === "unconfigured")
      this.out.button({ title: "Try the Demo", command: "langstage.tryDemo" });
  }

  private async decide(verb: string, text: string, ids: string[]): Promise<void> {
    const { server, proposals } = this.services;
    const conversationId = this.target;
    const pending = await pendingIn(server, conversationId).catch((error) =>
      reasonOf(error) === "unknownConversation" ? [] : Promise.reject(error),
    );
    const interrupts = pending.filter(({ id }) => ids.includes(id));
    if (!interrupts.length)
      throw new Error("Nothing that this chat has shown is waiting for a decision.");
    const answer: Answer = {
      conversationId,
      interrupts,
      decisions: [toDecision(verb, text, interrupts)],
    };
    if (this.chat.runId)
      return this.follow(conversationId, { first: () => proposals.decide(answer, () => {}) });
    const reply = this.replyFor(conversationId);
    await proposals.decide(answer, (frames) => reply.draw(frames), this.cancel);
  }

  private async run(text: string): Promise<void> {
    if (!text) throw new Error("Name a workflow, as in /run code-review --staged");
    this.out.progress("Starting in a terminal");
    const cancelled = new Promise<undefined>((resolve) =>
      this.cancel.onCancellationRequested(() => resolve(undefined)),
    );
    const id = await Promise.race([
      this.services.workflows.launch({ raw: `run ${text}` }),
      cancelled,
    ]);
    if (!id) throw new Error("No run connected. Its terminal says why.");
    await this.watch(id, false);
  }

  private async watch(runId: string | undefined, reportOnly: boolean): Promise<void> {
    if (!runId) throw new Error("There is no terminal run. Start one with /run.");
    this.chat.runId = runId;
    await this.follow(runId, { reportOnly });
  }

  /** Draws a run until it pauses or ends. Cancelling the response only stops the watching. */
  private async follow(conversationId: string, { reportOnly, first }: Following): Promise<void> {
    const reply = this.replyFor(conversationId);
    const watch = new vscode.CancellationTokenSource();
    const listener = this.cancel.onCancellationRequested(() => watch.cancel());
    let replayed = false;
    try {
      await new Promise<unknown>((resolve, reject) => {
        const onFrames = (frames: Frame[]) => {
          const isReplay = !replayed;
          replayed = true;
          if (isReplay && first) return void first().catch(reject);
          reply.draw(reportOnly ? frames.filter(({ type }) => REPORTED.has(type)) : frames);
          const edge = frames.findLast(({ type }) => type === "turn_start" || type === "turn_end");
          if (edge?.type === "turn_end") resolve(null);
        };
        watch.token.onCancellationRequested(resolve);
        this.services.server
          .stream("langstage/watch", { conversationId }, onFrames, watch.token)
          .then(resolve, reject);
      });
    } finally {
      listener.dispose();
      watch.cancel();
    }
  }
}
