// Attaching from outside the message box: context menus, quick fixes and a picker.
import * as vscode from "vscode";
import type { Attachment } from "../../protocol";
import { CONTEXT_CHOICES } from "../../shared/context";
import { fileAttachment, gather } from "../editor/attachments";
import type { Panel } from "../pages/panel";
import type { Server } from "../server/server";

type Choice = vscode.QuickPickItem & { get(): Attachment[] | Promise<Attachment[]> };

const FIXED: Choice[] = CONTEXT_CHOICES.map(({ kind, label, icon }) => ({
  label: `$(${icon}) ${label}`,
  get: () => gather(kind),
}));

async function filesFor(server: Server, query: string): Promise<Choice[]> {
  const { files } = await server.request("langstage/files", { query, limit: 50 });
  return files.map(({ path, uri }) => ({
    label: `$(file) ${path}`,
    alwaysShow: true,
    get: () => [{ kind: "file", uri }],
  }));
}

function pickContext(server: Server): Promise<Choice | undefined> {
  const picker = vscode.window.createQuickPick<Choice>();
  picker.placeholder = "Attach something, or type to find a file";
  picker.items = FIXED;
  let search = Promise.resolve<Choice[]>([]);
  return new Promise<Choice | undefined>((resolve, reject) => {
    picker.onDidChangeValue((query) => {
      picker.busy = true;
      search = query ? filesFor(server, query) : Promise.resolve([]);
      search.then((found) => {
        if (picker.value !== query) return;
        picker.items = [...FIXED, ...found];
        picker.busy = false;
      }, reject);
    });
    picker.onDidAccept(() => {
      const [shown] = picker.selectedItems;
      // Enter can outrun the search. The files on show are then those of an earlier query.
      const current = shown && (!picker.busy || FIXED.includes(shown));
      resolve(current ? shown : search.then(([best]) => best));
    });
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

export function attachmentCommands(server: Server, panel: Panel) {
  return {
    attach: (attachment: Attachment) => panel.attach([attachment]),
    sendSelection: async () => panel.attach(await gather("selection")),
    sendFile: async (uri?: vscode.Uri, selected?: vscode.Uri[]) =>
      panel.attach(
        uri ? (selected?.length ? selected : [uri]).map(fileAttachment) : await gather("file"),
      ),
    async addContext() {
      const choice = await pickContext(server);
      if (choice) await panel.attach(await choice.get());
    },
  };
}
