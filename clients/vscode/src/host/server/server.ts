// Keeps one server running for the window, and speaks its protocol with types.
import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import * as vscode from "vscode";
import { CancellationToken, ProgressType, ResponseError } from "vscode-languageclient/node";
import {
  type Frame,
  type Link,
  PROTOCOL,
  type Reason,
  type Requests,
  type Status,
} from "../../protocol";
import type { Phase } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { answerEditorRequests } from "../editor/requests";
import { Client } from "./client";
import { diagnose } from "./install";
import type { AgentChoice, Project } from "./project";
import { findPython, pythonEnvironments } from "./python";

type Params<M extends keyof Requests> = Requests[M]["params"];
type Result<M extends keyof Requests> = Requests[M]["result"];
type Streamed = "langstage/message" | "langstage/decide" | "langstage/watch";

const CRASH_LIMIT = 5;
const CRASH_WINDOW_MS = 180_000;

export function reasonOf(error: unknown): Reason | undefined {
  return error instanceof ResponseError ? error.data?.reason : undefined;
}

export class Server {
  phase: Phase = { kind: "starting" };
  status: Status = { state: "loading" };
  link?: Link;
  python = "";
  readonly log = vscode.window.createOutputChannel("LangStage", { log: true });

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly listChanged = new vscode.EventEmitter<void>();
  /** The phase, status or link changed. */
  readonly onChange = this.changed.event;
  readonly onConversationsChanged = this.listChanged.event;

  private client?: Client;
  private clientRoot?: string;
  private warmed?: Client;
  private starting = Promise.resolve();
  private restartQueued = false;
  private crashes: number[] = [];
  private followsPython = false;

  constructor(
    private readonly context: vscode.ExtensionContext,
    readonly project: Project,
  ) {
    context.subscriptions.push(
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => {
        if (this.project.root !== this.clientRoot || this.phase.kind === "chooseFolder")
          void this.restart();
      }),
      vscode.workspace.onDidChangeConfiguration(async (change) => {
        const affects = (key: string) => change.affectsConfiguration(key, this.project.folder);
        if (affects("langstage.agentSpec") || affects("langstage.model"))
          await this.useAgent(undefined);
        else if (affects("langstage")) await this.sendSettings();
        if (affects("langstage.pythonPath")) await this.restart();
      }),
    );
  }

  get running(): boolean {
    return this.phase.kind === "running";
  }

  async useAgent(choice: AgentChoice | undefined): Promise<void> {
    await this.project.keepAgent(choice);
    await this.sendSettings();
  }

  setPhase(phase: Phase): void {
    this.phase = phase;
    this.changed.fire();
  }

  /** Restarts that are asked for while one is waiting collapse into it. */
  restart(): Promise<void> {
    if (!this.restartQueued) {
      this.restartQueued = true;
      this.starting = this.starting.then(async () => {
        this.restartQueued = false;
        await this.start().catch((error) =>
          this.setPhase({ kind: "stopped", message: messageOf(error) }),
        );
      });
    }
    return this.starting;
  }

  async dispose(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The library kills a server that does not stop in time.
    await client?.dispose(5000).catch(() => undefined);
  }

  async request<M extends keyof Requests>(method: M, params: Params<M>): Promise<Result<M>> {
    return (await this.ready()).sendRequest(method, params);
  }

  /** A request whose frames go to `onFrames` as they come. */
  async stream<M extends Streamed>(
    method: M,
    params: Params<M>,
    onFrames: (frames: Frame[]) => void,
    cancel: vscode.CancellationToken = CancellationToken.None,
  ): Promise<Result<M>> {
    const client = await this.ready();
    const partialResultToken = randomUUID();
    const progress = client.onProgress(new ProgressType<Frame[]>(), partialResultToken, onFrames);
    try {
      return await client.sendRequest(method, { ...params, partialResultToken }, cancel);
    } finally {
      progress.dispose();
    }
  }

  async cancel(conversationId: string): Promise<void> {
    await (await this.ready()).sendNotification("langstage/cancel", { conversationId });
  }

  /** The first search for a file lists the whole workspace, so each server is asked early. */
  async warmFiles(): Promise<void> {
    if (!this.running || this.warmed === this.client) return;
    this.warmed = this.client;
    await this.request("langstage/files", { query: "", limit: 1 });
  }

  /** Waits out a start, and throws the reason if there is no server after it. */
  async ready(): Promise<Client> {
    for (let awaited: unknown; awaited !== this.starting; ) {
      awaited = this.starting;
      await awaited;
    }
    if (this.client && this.running) return this.client;
    if ("message" in this.phase) throw new Error(this.phase.message);
    if (this.phase.kind === "untrusted") throw new Error("Trust this workspace to run its agent.");
    if (this.phase.kind === "chooseFolder") throw new Error("Choose the agent's folder first.");
    throw new Error("The server is being installed.");
  }

  private async sendSettings(): Promise<void> {
    await this.starting;
    if (!this.running) return;
    const settings = { langstage: this.project.settings };
    await this.client?.sendNotification("workspace/didChangeConfiguration", { settings });
  }

  private async start(): Promise<void> {
    this.status = { state: "loading" };
    this.link = undefined;
    this.setPhase({ kind: "starting" });
    await this.dispose();
    if (!vscode.workspace.isTrusted) return this.setPhase({ kind: "untrusted" });
    const { folder, root } = this.project;
    if (!folder && vscode.workspace.workspaceFolders?.length) {
      return this.setPhase({ kind: "chooseFolder" });
    }
    if (!folder) mkdirSync(root, { recursive: true });
    this.clientRoot = root;
    this.python = await findPython(root);
    void this.followPythonExtension();

    let stderr = "";
    const client: Client = new Client({
      python: this.python,
      root,
      settings: this.project.settings,
      log: this.log,
      onStderr: (text) => {
        stderr = (stderr + text).slice(-4000);
      },
      onClosed: () => {
        if (this.client === client && this.running) this.recover(stderr);
      },
    });
    this.listen(client);
    this.client = client;
    const started = await client.start().then(
      () => true,
      () => false,
    );
    if (started && client.protocol === PROTOCOL) return this.setPhase({ kind: "running" });
    await this.dispose();
    this.setPhase(await diagnose(this.python, root, started, stderr));
  }

  private listen(client: Client): void {
    answerEditorRequests(client);
    client.onNotification("langstage/conversationsChanged", () => this.listChanged.fire());
    client.onNotification("langstage/status", (status: Status) => {
      this.status = status;
      this.changed.fire();
    });
    client.onNotification("langstage/link", (link: Link) => {
      this.link = link;
      void this.project.keepSocket(link.socket);
      this.changed.fire();
    });
  }

  private recover(stderr: string): void {
    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < CRASH_WINDOW_MS), now];
    if (this.crashes.length < CRASH_LIMIT) {
      void this.restart();
    } else {
      const message = `The server crashed ${CRASH_LIMIT} times in a row, so it was not restarted.`;
      this.crashes = [];
      this.setPhase({ kind: "stopped", message, detail: stderr });
    }
  }

  private async followPythonExtension(): Promise<void> {
    if (this.followsPython) return;
    this.followsPython = true;
    const environments = await pythonEnvironments();
    const restartIfMoved = async () => {
      if ((await findPython(this.project.root)) !== this.python) await this.restart();
    };
    environments?.onDidChangeActiveEnvironmentPath(
      restartIfMoved,
      null,
      this.context.subscriptions,
    );
  }
}
