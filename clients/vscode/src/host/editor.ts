// What the agent and the pages ask of the editor.
import * as path from "node:path";
import * as vscode from "vscode";
import {
  CancellationToken,
  type LanguageClient,
  type WorkspaceMiddleware,
} from "vscode-languageclient/node";
import type { Diagnostic, Range, Selection, ServerRequests } from "../protocol";

const isUserFile = ({ scheme }: vscode.Uri) => scheme === "file" || scheme === "untitled";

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

export function answerEditorRequests(client: LanguageClient): void {
  function answer<M extends keyof ServerRequests>(
    method: M,
    handler: (params: ServerRequests[M]["params"]) => Promise<ServerRequests[M]["result"]>,
  ) {
    client.onRequest<object, void>(method, handler);
  }

  answer("langstage/editorState", async () => {
    const inputs = vscode.window.tabGroups.all.flatMap(({ tabs }) =>
      tabs.map(({ input }) => input),
    );
    const uris = inputs.flatMap((input) =>
      input instanceof vscode.TabInputText ? [input.uri] : [],
    );
    return {
      openFiles: [...new Set(uris.filter(isUserFile).map(String))],
      activeFile: currentEditor()?.document.uri.toString(),
      selection: currentSelection(),
    };
  });

  answer("langstage/editorDiagnostics", async ({ uri }) => {
    const uris = uri
      ? [vscode.Uri.parse(uri)]
      : vscode.languages.getDiagnostics().map(([each]) => each);
    const files = uris.map((each) => ({ uri: each.toString(), diagnostics: diagnosticsOf(each) }));
    return { files: files.filter(({ diagnostics }) => diagnostics.length) };
  });

  answer("langstage/editorLocations", async ({ kind, uri, position }) => {
    // Opening the document wakes the extension that knows its language.
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
    const found = await vscode.commands.executeCommand<(vscode.Location | vscode.LocationLink)[]>(
      kind === "definition"
        ? "vscode.executeDefinitionProvider"
        : "vscode.executeReferenceProvider",
      document.uri,
      new vscode.Position(position.line, position.character),
    );
    const locations = found.map((place) =>
      "targetUri" in place
        ? {
            uri: place.targetUri.toString(),
            range: toRange(place.targetSelectionRange ?? place.targetRange),
          }
        : { uri: place.uri.toString(), range: toRange(place.range) },
    );
    return { locations };
  });
}

/** Saves what had no unsaved changes before the edit, so that the agent's next command sees it. */
export const applyAndSave: WorkspaceMiddleware["handleApplyEdit"] = async (params, apply) => {
  const documentOf = (uri: string) =>
    vscode.workspace.textDocuments.find(
      (open) => open.uri.toString() === vscode.Uri.parse(uri).toString(),
    );
  const uris = (params.edit.documentChanges ?? []).flatMap((change) =>
    "textDocument" in change ? [change.textDocument.uri] : [],
  );
  const clean = uris.filter((uri) => !documentOf(uri)?.isDirty);
  const result = await apply(params, CancellationToken.None);
  if ("applied" in result && result.applied) for (const uri of clean) await documentOf(uri)?.save();
  return result;
};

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

export async function insertText(text: string): Promise<void> {
  const editor = currentEditor();
  if (editor) await editor.edit((edit) => edit.replace(editor.selection, text));
  else
    await vscode.window.showTextDocument(
      await vscode.workspace.openTextDocument({ content: text }),
    );
}
