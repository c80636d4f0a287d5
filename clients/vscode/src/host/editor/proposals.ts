// Shows a pending edit in the editor's diff view. The proposed side is a virtual file that the
// user can change, and approving the action then approves the changed text.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Decision, Frame, Proposal, TurnResult } from "../../protocol";
import {
  type ActionRef,
  type Answer,
  actionKey,
  actionKeys,
  type ChatEvents,
} from "../../shared/bridge";
import type { Conversations } from "../conversations";
import type { Server } from "../server/server";
import type { Storage } from "../storage";

const SCHEME = "langstage-proposal";

/** The URI's query. It holds all that is needed to reopen the view after a window reload. */
interface Side {
  ref: ActionRef;
  text: "before" | "after";
}

interface Amendment {
  ref: ActionRef;
  text: string;
}

const sideOf = (uri: vscode.Uri): Side => JSON.parse(uri.query);
const keyOf = ({ interruptId, action }: ActionRef) => actionKey(interruptId, action);
/** The editor drops a byte order mark and evens out line endings. Neither is the user's change. */
const normal = (text: string) => text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
const refuse = () => {
  throw vscode.FileSystemError.NoPermissions();
};

export class Proposals implements vscode.FileSystemProvider, vscode.Disposable {
  private readonly amended = new vscode.EventEmitter<ChatEvents["amended"]>();
  readonly onAmend = this.amended.event;

  private readonly fetched = new Map<string, Proposal>();
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    conversations: Conversations,
    private readonly storage: Storage,
  ) {
    this.subscriptions = vscode.Disposable.from(
      vscode.workspace.registerFileSystemProvider(SCHEME, this, { isCaseSensitive: true }),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.remember(document)),
      conversations.onListed(() => {
        const isOver = (id: string) => (conversations.find(id)?.state ?? "idle") === "idle";
        void this.close(({ conversationId }) => isOver(conversationId));
      }),
    );
  }

  /** The actions whose proposed text the user has changed. */
  get amendedKeys(): string[] {
    return this.amendments.map(({ ref }) => keyOf(ref));
  }

  private get amendments(): Amendment[] {
    return this.storage.get("amendments") ?? [];
  }

  refOf(uri: vscode.Uri | undefined): ActionRef | undefined {
    return uri?.scheme === SCHEME ? sideOf(uri).ref : undefined;
  }

  async open(ref: ActionRef): Promise<void> {
    const name = path.basename((await this.proposal(ref)).path);
    const uri = (text: Side["text"]) =>
      vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query: JSON.stringify({ ref, text }) });
    const title = `${name} (proposed)`;
    await vscode.commands.executeCommand("vscode.diff", uri("before"), uri("after"), title, {
      preview: false,
    });
  }

  /** Forgets the user's changes to a proposal. */
  discard(ref: ActionRef): Promise<void> {
    return this.close((other) => keyOf(other) === keyOf(ref));
  }

  /** Sends decisions. An approval of a change that the user amended becomes an edit. */
  decide(
    { conversationId, interrupts, decisions }: Answer,
    onFrames: (frames: Frame[]) => void,
    cancel?: vscode.CancellationToken,
  ): Promise<TurnResult> {
    const { amendments } = this;
    const final = interrupts.flatMap(actionKeys).map((slot, index): Decision => {
      const decision = decisions[index] ?? decisions[0];
      const amendment = amendments.find(({ ref }) => keyOf(ref) === slot);
      return decision.type === "approve" && amendment
        ? { type: "edit", text: amendment.text }
        : decision;
    });
    const interruptIds = interrupts.map(({ id }) => id);
    let accepted = false;
    const closeOnceAccepted = (frames: Frame[]) => {
      if (!accepted) void this.close(({ interruptId }) => interruptIds.includes(interruptId));
      accepted = true;
      onFrames(frames);
    };
    const params = { conversationId, interruptIds, decisions: final };
    return this.server.stream("langstage/decide", params, closeOnceAccepted, cancel);
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async proposal(ref: ActionRef): Promise<Proposal> {
    const { conversationId, interruptId, action } = ref;
    const proposal =
      this.fetched.get(keyOf(ref)) ??
      (await this.server.request("langstage/proposal", { conversationId, interruptId, action }));
    this.fetched.set(keyOf(ref), proposal);
    return proposal;
  }

  /** Stores each change as it is typed, so that neither a reload nor a closed tab loses it. */
  private remember(document: vscode.TextDocument): void {
    const ref = this.refOf(document.uri);
    if (!ref || sideOf(document.uri).text !== "after") return;
    // After a reload the editor may restore the text without reading the file.
    const proposal = this.fetched.get(keyOf(ref));
    const text = document.getText();
    const others = this.amendments.filter((other) => keyOf(other.ref) !== keyOf(ref));
    this.setAmendments(
      proposal && normal(text) === normal(proposal.after) ? others : [...others, { ref, text }],
    );
  }

  private setAmendments(amendments: Amendment[]): void {
    this.storage.set("amendments", amendments.length ? amendments : undefined);
    this.amended.fire(this.amendedKeys);
  }

  private async close(isSettled: (ref: ActionRef) => boolean): Promise<void> {
    for (const tab of vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs)) {
      if (!(tab.input instanceof vscode.TabInputTextDiff)) continue;
      const ref = this.refOf(tab.input.modified);
      if (!ref || !isSettled(ref)) continue;
      // Saving the virtual file only spares the user the question of whether to save it.
      if (tab.isDirty) await vscode.workspace.save(tab.input.modified);
      await vscode.window.tabGroups
        .close(tab, true)
        .then(undefined, () => "it was closed meanwhile");
      this.fetched.delete(keyOf(ref));
    }
    const { amendments } = this;
    const left = amendments.filter(({ ref }) => !isSettled(ref));
    if (left.length < amendments.length) this.setAmendments(left);
  }

  // The file system.

  async readFile(uri: vscode.Uri): Promise<Uint8Array> {
    const { ref, text } = sideOf(uri);
    const proposal = await this.proposal(ref);
    const amendment =
      text === "after" ? this.amendments.find((each) => keyOf(each.ref) === keyOf(ref)) : undefined;
    return Buffer.from(amendment?.text ?? proposal[text]);
  }

  stat(uri: vscode.Uri): vscode.FileStat {
    // The editor also asks about the folder that a file is in.
    if (uri.path === "/") return { type: vscode.FileType.Directory, ctime: 0, mtime: 0, size: 0 };
    const { ref, text } = sideOf(uri);
    const permissions =
      text === "after" && ref.editable ? undefined : vscode.FilePermission.Readonly;
    return { type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0, permissions };
  }

  /** `remember` has already stored the text. */
  writeFile(): void {}

  readonly onDidChangeFile = new vscode.EventEmitter<vscode.FileChangeEvent[]>().event;
  readonly watch = () => vscode.Disposable.from();
  readonly readDirectory = () => [];
  readonly createDirectory = () => {};
  readonly delete = refuse;
  readonly rename = refuse;
}
