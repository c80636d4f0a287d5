// Turns what the user points at into attachments. The server reads and formats them.
import * as vscode from "vscode";
import type { Attachment } from "../../protocol";
import type { ContextKind } from "../../shared/bridge";
import { currentEditor, currentSelection, diagnosticsOf, documentOf } from "./documents";

const IMAGES = ["png", "jpg", "jpeg", "gif", "webp"];

export const fileAttachment = (uri: vscode.Uri): Attachment => ({
  kind: "file",
  uri: uri.toString(),
});

export async function gather(kind: ContextKind): Promise<Attachment[]> {
  if (kind === "diff") return [{ kind }];
  if (kind === "image") {
    const uris = await vscode.window.showOpenDialog({
      canSelectMany: true,
      filters: { Images: IMAGES },
    });
    return uris?.map((uri) => ({ kind, uri: uri.toString() })) ?? [];
  }
  const uri = currentEditor()?.document.uri;
  if (!uri) throw new Error("Open a file first.");
  if (kind === "file") return [fileAttachment(uri)];
  if (kind === "selection") {
    const selection = currentSelection();
    if (!selection) throw new Error("Select some text first.");
    return [{ kind, ...selection }];
  }
  const diagnostics = diagnosticsOf(uri);
  if (!diagnostics.length) throw new Error("The current file has no problems.");
  return [{ kind, uri: uri.toString(), diagnostics }];
}

/** A file goes as it is when the message is sent. The server syncs only the workspace's own. */
export function withUnsavedText(attachment: Attachment): Attachment {
  if (attachment.kind !== "file" || !attachment.uri || attachment.text != null) return attachment;
  const document = documentOf(attachment.uri);
  return document?.isDirty && !attachment.range
    ? { ...attachment, text: document.getText() }
    : attachment;
}
