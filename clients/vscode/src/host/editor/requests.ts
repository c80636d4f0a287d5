// What the server asks of the editor for the agent's tools.
import * as vscode from "vscode";
import {
  CancellationToken,
  type LanguageClient,
  type WorkspaceMiddleware,
} from "vscode-languageclient/node";
import type { ServerRequests } from "../../protocol";
import {
  currentEditor,
  currentSelection,
  diagnosticsOf,
  documentOf,
  isUserFile,
  toRange,
} from "./documents";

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
  const uris = (params.edit.documentChanges ?? []).flatMap((change) =>
    "textDocument" in change ? [change.textDocument.uri] : [],
  );
  const clean = uris.filter((uri) => !documentOf(uri)?.isDirty);
  const result = await apply(params, CancellationToken.None);
  if ("applied" in result && result.applied) for (const uri of clean) await documentOf(uri)?.save();
  return result;
};
