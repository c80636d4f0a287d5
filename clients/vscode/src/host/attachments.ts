// Turns what the user points at into attachments. The server reads and formats them.
import * as vscode from "vscode";
import type { Attachment } from "../protocol";
import type { ContextKind } from "../shared/bridge";
import { CONTEXT_CHOICES, fileAttachment, IMAGES } from "../shared/context";
import { currentEditor, currentSelection, diagnosticsOf } from "./editor";
import type { Panel } from "./panel";
import type { Server } from "./server";

const fromUri = (uri: vscode.Uri) => fileAttachment(uri.toString());

export async function gather(kind: ContextKind): Promise<Attachment[]> {
  if (kind === "diff") return [{ kind }];
  if (kind === "image") {
    const uris = await vscode.window.showOpenDialog({
      canSelectMany: true,
      filters: { Images: IMAGES },
    });
    return uris?.map(fromUri) ?? [];
  }
  const uri = currentEditor()?.document.uri;
  if (!uri) throw new Error("Open a file first.");
  if (kind === "file") return [fromUri(uri)];
  if (kind === "selection") {
    const selection = currentSelection();
    if (!selection) throw new Error("Select some text first.");
    return [{ kind, ...selection }];
  }
  const diagnostics = diagnosticsOf(uri);
  if (!diagnostics.length) throw new Error("The current file has no problems.");
  return [{ kind, uri: uri.toString(), diagnostics }];
}

/** A file goes as it is when the message is sent, not as it was when its chip was added. */
export function withUnsavedText(attachment: Attachment): Attachment {
  if (attachment.kind !== "file" || !attachment.uri || attachment.text != null) return attachment;
  const wanted = vscode.Uri.parse(attachment.uri).toString();
  const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === wanted);
  return document?.isDirty && !attachment.range
    ? { ...attachment, text: document.getText() }
    : attachment;
}

type Choice = vscode.QuickPickItem & { get(): Attachment[] | Promise<Attachment[]> };

function pickContext(server: Server): Promise<Choice | undefined> {
  const fixed: Choice[] = CONTEXT_CHOICES.map(({ kind, label, icon }) => ({
    label: `$(${icon}) ${label}`,
    get: () => gather(kind),
  }));
  const picker = vscode.window.createQuickPick<Choice>();
  picker.placeholder = "Attach something, or type to find a file";
  picker.items = fixed;
  picker.onDidChangeValue(async (query) => {
    const { files } = query
      ? await server.request("langstage/files", { query, limit: 50 })
      : { files: [] };
    if (picker.value !== query) return;
    const found = files.map(({ path, uri }) => ({
      label: `$(file) ${path}`,
      alwaysShow: true,
      get: () => [fileAttachment(uri)],
    }));
    picker.items = [...fixed, ...found];
  });
  picker.show();
  return new Promise<Choice | undefined>((resolve) => {
    picker.onDidAccept(() => resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
  }).finally(() => picker.dispose());
}

export function attachmentCommands(server: Server, panel: Panel) {
  return {
    attach: (attachment: Attachment) => panel.attach([attachment]),
    sendSelection: async () => panel.attach(await gather("selection")),
    sendFile: async (uri?: vscode.Uri, selected?: vscode.Uri[]) =>
      panel.attach(uri ? (selected?.length ? selected : [uri]).map(fromUri) : await gather("file")),
    async addContext() {
      const choice = await pickContext(server);
      if (choice) await panel.attach(await choice.get());
    },
  };
}
