// The server's list of conversations, and which one the panel has open.
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { Summary } from "../protocol";
import type { Batch } from "../shared/bridge";
import { messageOf } from "../shared/text";
import type { Server } from "./server/server";
import type { Storage } from "./storage";

export class Conversations {
  list: Summary[] = [];
  /** Conversations that a chat response is drawing just now. */
  readonly inChat = new Set<string>();

  private readonly changed = new vscode.EventEmitter<void>();
  /** The list, or the open conversation, changed. */
  readonly onChange = this.changed.event;
  private readonly listed = new vscode.EventEmitter<void>();
  /** The list has just come from the server. */
  readonly onListed = this.listed.event;
  private beginning?: Promise<unknown>;
  private loading = Promise.resolve();
  private queued?: Promise<void>;

  constructor(
    private readonly server: Server,
    private readonly storage: Storage,
  ) {
    let wasRunning = false;
    let root = server.project.root;
    server.onConversationsChanged(() => this.refresh());
    server.onChange(() => {
      if (server.project.root !== root) {
        root = server.project.root;
        this.list = [];
        this.changed.fire();
      }
      if (server.running && !wasRunning) void this.refresh();
      wasRunning = server.running;
    });
  }

  get active(): string {
    return this.storage.get<string>("active") ?? this.unused;
  }

  /** The id of the next new conversation. It is stored, so that its draft can be found again. */
  private get unused(): string {
    const id = this.storage.get<string>("unused") ?? randomUUID();
    this.storage.set("unused", id);
    return id;
  }

  get waiting(): Summary[] {
    return this.list.filter(({ state }) => state === "paused");
  }

  get latestRun(): Summary | undefined {
    return this.list.find(({ kind }) => kind === "run");
  }

  find(id: string): Summary | undefined {
    return this.list.find((summary) => summary.id === id);
  }

  open(id: string): void {
    this.storage.set("active", id);
    this.changed.fire();
  }

  /** Notes a message on its way. A first message makes a conversation that the list lacks. */
  sending(id: string, accepted: Promise<unknown>): void {
    if (!this.find(id)) this.beginning = Promise.allSettled([accepted]).then(() => this.refresh());
  }

  async openNew(): Promise<void> {
    await this.beginning;
    this.open(this.unused);
  }

  /** Refreshes that are asked for while one is waiting collapse into it. */
  refresh(): Promise<void> {
    this.queued ??= this.loading.then(() => {
      this.queued = undefined;
      this.loading = this.load();
      return this.loading;
    });
    return this.queued;
  }

  private async load(): Promise<void> {
    try {
      this.list = (await this.server.request("langstage/conversations", {})).conversations;
    } catch (error) {
      return this.server.log.error(`Could not list conversations: ${messageOf(error)}`);
    }
    const { active, unused } = this;
    if (this.find(unused)) this.storage.set("unused", undefined);
    // It was deleted, or it was a terminal run that an earlier server knew.
    const gone = active !== unused && !this.find(active);
    this.open(gone ? this.unused : active);
    this.listed.fire();
  }

  /** Sends `post` the open conversation's frames, across switches and server restarts. */
  follow(post: (batch: Batch) => void): vscode.Disposable {
    let watched: string | undefined;
    let watch: vscode.CancellationTokenSource | undefined;
    const update = () => {
      const conversationId = this.active;
      const exists = this.find(conversationId) !== undefined;
      const key = this.server.running ? `${exists} ${conversationId}` : undefined;
      if (key === watched) return;
      watched = key;
      watch?.cancel();
      if (!key) return;
      if (!exists) return post({ conversationId, frames: [], replay: true });
      watch = new vscode.CancellationTokenSource();
      const { token } = watch;
      let replay = true;
      const onFrames = (frames: Batch["frames"]) => {
        if (!token.isCancellationRequested) post({ conversationId, frames, replay });
        replay = false;
      };
      this.server.stream("langstage/watch", { conversationId }, onFrames, token).catch((error) => {
        if (token.isCancellationRequested) return;
        this.server.log.error(`Could not watch a conversation: ${messageOf(error)}`);
        if (replay) onFrames([{ type: "error", error: messageOf(error) }]);
      });
    };
    update();
    return vscode.Disposable.from(this.onChange(update), this.server.onChange(update), {
      dispose: () => watch?.cancel(),
    });
  }
}
