// Draws frames into a response of the editor's own chat view.
import type * as vscode from "vscode";
import type { Frame, Interrupt, Verb } from "../../protocol";
import { actionRef } from "../../shared/bridge";
import { pendingAfter } from "../../shared/pending";
import { duration, gist, oneLine, pretty, tokens } from "../../shared/text";
import { fenced, ImageGuard, literal } from "./markdown";

/** A click on a decision button. `query` is what it puts in the chat's input. */
export interface Click {
  conversationId: string;
  interruptIds: string[];
  query: string;
  partial: boolean;
}

const BUTTONS: Record<Verb, string> = {
  approve: "Approve",
  reject: "Reject",
  respond: "Respond…",
  edit: "Edit…",
};

export class ChatReply {
  pending: Interrupt[] = [];
  private readonly guard = new ImageGuard();
  private readonly calls = new Map<string, string>();
  /** The message whose text is being appended. */
  private current?: string;
  private lastText = "";

  constructor(
    private readonly out: vscode.ChatResponseStream,
    private readonly conversationId: string,
  ) {}

  draw(frames: Frame[]): void {
    for (const frame of frames) {
      this.pending = pendingAfter(this.pending, frame);
      this.drawFrame(frame);
    }
  }

  /** Starts a new block of our own markdown. */
  say(markdown: string): void {
    this.current = undefined;
    this.out.markdown(`${this.guard.close()}\n\n${markdown}\n\n`);
  }

  /** Shows what is pending, with a button for each verb that all of it allows. */
  ask(): void {
    const { pending, conversationId } = this;
    if (!pending.length) return;
    const interruptIds = pending.map(({ id }) => id);
    const button = (title: string, query: string, partial = false) => {
      const click: Click = { conversationId, interruptIds, query, partial };
      this.out.button({ title, command: "langstage.chatClick", arguments: [click] });
    };
    for (const interrupt of pending) this.describe(interrupt);

    const actions = pending.flatMap(({ action_requests }) => action_requests);
    const questions = pending.flatMap(({ form }) => form?.questions ?? []);
    const [question] = questions;
    const choices =
      question?.kind === "boolean"
        ? ["yes", "no"]
        : question?.kind === "single_choice" && question.options;
    const several = pending.length > 1 || actions.length > 1 || questions.length > 1;
    for (const verb of Object.keys(BUTTONS) as Verb[]) {
      if (
        ![...pending, ...actions].every(({ allowed_decisions }) => allowed_decisions.includes(verb))
      )
        continue;
      if (verb === "approve" || verb === "reject") button(BUTTONS[verb], `/${verb}`);
      else if (verb === "edit")
        several || button(BUTTONS.edit, `/edit ${JSON.stringify(actions[0]?.args)}`, true);
      else if (choices && !several)
        for (const choice of choices) button(choice, `/respond ${choice}`);
      else if (questions.length < 2) button(BUTTONS.respond, "/respond ", true);
    }
    if (several || question) {
      const title = question ? "Answer in the Panel" : "Decide Each in the Panel";
      this.out.button({
        title,
        command: "langstage.openConversation",
        arguments: [conversationId],
      });
    }
  }

  private describe(interrupt: Interrupt): void {
    const { id, form, value, action_requests } = interrupt;
    for (const [index, { action, args, description, diff }] of action_requests.entries()) {
      this.say(`**Approval needed:** ${literal(action)}`);
      if (description) this.say(literal(description));
      this.say(diff ? fenced(diff, "diff") : fenced(pretty(args), "json"));
      if (!diff) continue;
      const ref = actionRef(this.conversationId, interrupt, index);
      this.out.button({ title: "Open Diff", command: "langstage.openProposal", arguments: [ref] });
    }
    if (form) {
      this.say(`**${literal(form.title ?? "The agent asks")}**`);
      if (form.markdown) this.append(`form ${id}`, form.markdown);
      for (const block of form.codeBlocks ?? []) this.say(fenced(block.value, block.language));
      const lines = form.questions.map(({ id, label, options }) =>
        literal(`${label ?? id}${options?.length ? ` (${options.join(", ")})` : ""}`),
      );
      this.say(lines.map((line) => `- ${line}`).join("\n"));
      if (lines.length === 1) this.say(`To answer, type ${literal(`req:${id}`)} and your answer.`);
    } else if (!action_requests.length) {
      this.say("**The agent asks:**");
      this.say(typeof value === "string" ? literal(value) : fenced(pretty(value), "json"));
    }
  }

  private append(key: string, text: string, prefix = ""): void {
    if (key !== this.current) {
      this.out.markdown(`${this.guard.close()}\n\n${prefix}`);
      this.lastText = "";
    }
    this.current = key;
    this.lastText += text;
    this.out.markdown(prefix ? literal(text) : this.guard.pass(text));
  }

  private drawFrame(frame: Frame): void {
    switch (frame.type) {
      case "content":
      case "reasoning": {
        const prefix =
          frame.type === "reasoning" ? "> *Thinking:* " : frame.parent ? "> *Subagent:* " : "";
        this.append(`${frame.type} ${frame.message_id}`, frame.content, prefix);
        break;
      }
      case "report":
        // A run's report is often the reply that has just streamed.
        if (frame.content.trim() !== this.lastText.trim()) this.append("report", frame.content);
        break;
      case "status":
        this.out.progress(literal(frame.content));
        break;
      case "tool_start":
        this.calls.set(frame.id, gist(frame.args));
        this.out.progress(literal(`Running ${frame.name}`));
        break;
      case "tool_end": {
        const head = `${frame.status === "success" ? "✓" : "✗"} **${literal(frame.name)}** ${literal(this.calls.get(frame.id) ?? "")}`;
        this.say(
          `${head} → ${literal(oneLine(frame.result, 200))} · ${duration(frame.duration_ms)}`,
        );
        break;
      }
      case "todos": {
        const marks: Record<string, string> = { completed: "☑", in_progress: "▶" };
        const lines = frame.todos.map(
          ({ content, status }) => `${marks[status] ?? "☐"} ${literal(content)}`,
        );
        this.say(["**Tasks**", ...lines].join("  \n"));
        break;
      }
      case "steer":
        this.say(`> *You steered:* ${literal(frame.content)}`);
        break;
      case "auto_approved":
        this.say(`*Allowed by your rule:* ${literal(frame.request.rule ?? frame.request.action)}`);
        break;
      case "error":
        this.say(`**Error:** ${literal(frame.error)}`);
        if (frame.traceback) this.say(fenced(frame.traceback));
        break;
      case "turn_end":
        if (frame.undelivered)
          this.say(`*The agent did not receive:* ${literal(frame.undelivered)}`);
        if (frame.usage) this.say(`*Tokens: ${tokens(frame.usage)}*`);
        break;
    }
  }
}
