// The chat view's side in the extension: it forwards the page's calls and the server's frames.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Decision } from "../../protocol";
import {
  type ActionRef,
  type ChatCalls,
  type ChatEvents,
  type Draft,
  PAGE_COMMANDS,
} from "../../shared/bridge";
import { plural } from "../../shared/text";
import type { Conversations } from "../conversations";
import { gather, withUnsavedText } from "../editor/attachments";
import { insertText, openFile } from "../editor/documents";
import type { Proposals } from "../editor/proposals";
import { reasonOf, type Server } from "../server/server";
import type { Storage } from "../storage";
import { type Handlers, Page } from "./page";
import { LongResults } from "./results";

const VIEW = "langstage.chat";

/** Resolves at a turn's first frame, which is when the server has accepted it. */
function accepted(start: (onFrames: () => void) => Promise<unknown>): Promise<unknown> {
  return new Promise((resolve, reject) => start(() => resolve(null)).then(resolve, reject));
}

export class Panel implements vscode.WebviewViewProvider, vscode.Disposable {
  private view?: vscode.WebviewView;
  private page?: Page<ChatCalls, ChatEvents>;
  private readonly resolved = new vscode.EventEmitter<void>();
  private readonly results = new LongResults();
  private offered: ActionRef | null = null;
  private readonly registration: vscode.Disposable;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly server: Server,
    private readonly conversations: Conversations,
    private readonly proposals: Proposals,
    private readonly storage: Storage,
  ) {
    this.registration = vscode.window.registerWebviewViewProvider(VIEW, this, {
      webviewOptions: { retainContextWhenHidden: true },
    });
  }

  readonly commands = {
    openPanel: () => this.focus(),
    openConversation: (id: string) => {
      this.conversations.open(id);
      return this.focus();
    },
    newConversation: async () => {
      await this.conversations.openNew();
      return this.focus();
    },
    showConversations: () => this.focus("conversations"),
    stop: () => this.server.cancel(this.conversations.active),
    openProposal: async (ref = this.offered) => ref && (await this.proposals.open(ref)),
    approveProposal: (uri?: vscode.Uri) => this.choose(uri, { type: "approve" }),
    rejectProposal: (uri?: vscode.Uri) => this.choose(uri, { type: "reject" }),
  };

  shows(conversationId: string): boolean {
    return this.view?.visible === true && this.conversations.active === conversationId;
  }

  /** Shows a conversation, and leaves the focus where it is. */
  async reveal(conversationId: string): Promise<void> {
    this.conversations.open(conversationId);
    await this.show();
    this.page?.post("show", "thread");
  }

  /** The chips arrive before the focus does, so that Enter cannot send without them. */
  async attach(attachments: ChatEvents["attach"]): Promise<void> {
    await this.show();
    this.page?.post("attach", attachments);
    await this.focus();
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    const page: Page<ChatCalls, ChatEvents> = new Page(
      this.context,
      view.webview,
      "chat",
      this.handlers(),
      () => this.feed(view, page),
    );
    this.view = view;
    this.page = page;
    view.onDidDispose(() => {
      page.dispose();
      if (this.view === view) this.view = this.page = undefined;
    });
    this.resolved.fire();
  }

  dispose(): void {
    this.registration.dispose();
  }

  private async show(): Promise<void> {
    if (this.view) return this.view.show(true);
    let listener: vscode.Disposable | undefined;
    const resolved = new Promise((resolve) => {
      listener = this.resolved.event(resolve);
    });
    await vscode.commands.executeCommand(`${VIEW}.focus`, { preserveFocus: true });
    await resolved;
    listener?.dispose();
  }

  private async focus(part: ChatEvents["show"] = "composer"): Promise<void> {
    await this.show();
    this.view?.show(false);
    this.page?.post("show", part);
  }

  private feed(view: vscode.WebviewView, page: Page<ChatCalls, ChatEvents>): vscode.Disposable {
    const { server, conversations } = this;
    let opened: string | undefined;
    const update = () => {
      const { active, list, waiting } = conversations;
      page.post("overview", { phase: server.phase, status: server.status, conversations: list });
      if (active !== opened)
        page.post("opened", { conversationId: active, draft: this.draft(active) });
      opened = active;
      view.badge = {
        value: waiting.length,
        tooltip: `${plural(waiting.length, "conversation")} waiting for you`,
      };
    };
    update();
    page.post("amended", this.proposals.amendedKeys);
    return vscode.Disposable.from(
      server.onChange(update),
      conversations.onChange(update),
      conversations.follow((batch) => page.post("frames", this.results.shorten(batch))),
      this.proposals.onAmend((keys) => page.post("amended", keys)),
    );
  }

  private draft(conversationId: string): Draft {
    return this.storage.get<Draft>(`draft:${conversationId}`) ?? { text: "", attachments: [] };
  }

  /** A choice made in the diff view goes through the card, which may have other actions to ask. */
  private async choose(uri: vscode.Uri | undefined, decision: Decision): Promise<void> {
    const ref = this.proposals.refOf(uri ?? vscode.window.activeTextEditor?.document.uri);
    if (!ref) return;
    await this.reveal(ref.conversationId);
    this.page?.post("choose", { ref, decision });
  }

  private handlers(): Handlers<ChatCalls> {
    const { server, conversations, proposals, storage } = this;
    return {
      command: async (name) => {
        if (PAGE_COMMANDS.includes(name)) await vscode.commands.executeCommand(name);
      },
      open: (id) => conversations.open(id),
      rename: (conversationId, title) =>
        server.request("langstage/renameConversation", { conversationId, title }),
      delete: async (conversationId) => {
        await server.request("langstage/deleteConversation", { conversationId });
        storage.set(`draft:${conversationId}`, undefined);
      },
      useAgent: (agentSpec) => server.useAgent({ agentSpec }),
      saveDraft: (id, change) => {
        const draft = { ...this.draft(id), ...change };
        const empty = !draft.text && !draft.attachments.length && !draft.steering?.texts.length;
        storage.set(`draft:${id}`, empty ? undefined : draft);
      },
      send: (conversationId, content, attachments) => {
        const params = { conversationId, content, attachments: attachments.map(withUnsavedText) };
        const sent = accepted((onFrames) => server.stream("langstage/message", params, onFrames));
        conversations.sending(conversationId, sent);
        return sent;
      },
      steer: (conversationId, content) =>
        server.request("langstage/steer", { conversationId, content }).then(
          () => true,
          (error) => (reasonOf(error) === "notRunning" ? false : Promise.reject(error)),
        ),
      decide: (answer) => accepted((onFrames) => proposals.decide(answer, onFrames)),
      rewind: async (conversationId, turn, fork) => {
        const into = fork ? randomUUID() : undefined;
        await server.request("langstage/rewind", { conversationId, turn, into });
        if (!into) return conversationId;
        await conversations.refresh();
        conversations.open(into);
        return into;
      },
      files: async (query) => (await server.request("langstage/files", { query, limit: 20 })).files,
      warmFiles: () => server.warmFiles(),
      context: gather,
      openProposal: (ref) => proposals.open(ref),
      discardAmendment: (ref) => proposals.discard(ref),
      offerProposal: (ref) => {
        this.offered = ref;
        void vscode.commands.executeCommand("setContext", "langstage.hasProposal", ref !== null);
      },
      openFile: (target, line) => openFile(server.project.root, target, line),
      openResult: (index) => this.results.open(index),
      copy: (text) => vscode.env.clipboard.writeText(text),
      insert: insertText,
    };
  }
}
