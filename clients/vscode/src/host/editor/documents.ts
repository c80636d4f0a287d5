// Reads and opens the editor's documents, in the protocol's terms.
import * as path from "node:path";
import * as vscode from "vscode";
import type { Diagnostic, Range, Selection } from "../../protocol";

export const isUserFile = ({ scheme }: vscode.Uri) => scheme === "file" || scheme === "untitled";

export function documentOf(uri: string): vscode.TextDocument | undefined {
  const wanted = vscode.Uri.parse(uri).toString();
  return vscode.workspace.textDocuments.find((open) => open.uri.toString() === wanted);
}

/** The editor that the user means, also while the focus is in the panel, a diff or the graph. */
export function currentEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find(
    (editor) => editor && isUserFile(editor.document.uri),
  );
}

export function toRange({ start, end }: vscode.Range): Range {
  return {
    start: { line: start.line, character: start.character },
    end: { line: end.line, character: end.character },
  };
}

export function currentSelection(): Selection | undefined {
  const editor = currentEditor();
  if (!editor || editor.selection.isEmpty) return undefined;
  const { document, selection } = editor;
  return {
    uri: document.uri.toString(),
    range: toRange(selection),
    text: document.getText(selection),
  };
}

export function diagnosticsOf(uri: vscode.Uri): Diagnostic[] {
  return vscode.languages.getDiagnostics(uri).map(({ range, message, severity, source }) => ({
    range: toRange(range),
    message,
    severity: severity + 1, // LSP counts from one
    source,
  }));
}

/** Shows a local file at a zero-based line. `target` may be a model's text, so it is only a file. */
export async function openFile(
  root: string,
  target: string,
  line: number,
  viewColumn?: vscode.ViewColumn,
): Promise<void> {
  const isUri = /^(file|untitled):/.test(target);
  const uri = isUri ? vscode.Uri.parse(target) : vscode.Uri.file(path.resolve(root, target));
  if (uri.authority && uri.authority !== vscode.Uri.file(root).authority) {
    throw new Error(`${target} is on another machine.`);
  }
  const selection = new vscode.Range(Math.max(line, 0), 0, Math.max(line, 0), 0);
  await vscode.commands.executeCommand("vscode.open", uri, { selection, viewColumn });
}

export async function openText(content: string): Promise<void> {
  await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ content }));
}

export async function insertText(text: string): Promise<void> {
  const editor = currentEditor();
  await (editor ? editor.edit((edit) => edit.replace(editor.selection, text)) : openText(text));
}
