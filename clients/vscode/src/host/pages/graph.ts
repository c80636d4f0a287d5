// The graph view's side in the extension. It follows the conversation that the panel has open.
import * as vscode from "vscode";
import type { GraphCalls, GraphEvents } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import type { Conversations } from "../conversations";
import { currentEditor, openFile } from "../editor/documents";
import type { Server } from "../server/server";
import { Page } from "./page";

const DRAWN = new Set(["turn_start", "turn_end", "node_start", "node_end", "rewound", "abandoned"]);
const STATE_DELAY_MS = 200;

function feed(
  page: Page<GraphCalls, GraphEvents>,
  server: Server,
  conversations: Conversations,
): vscode.Disposable {
  let drawn: unknown;
  async function sendGraph() {
    const { status } = server;
    if (status === drawn) return;
    drawn = status;
    if (status.state === "loading") return;
    const event = await server.request("langstage/graph", {}).then(
      (graph) => ({ graph }),
      (error) => ({ problem: messageOf(error) }),
    );
    if (status === drawn) page.post("graph", event);
  }

  let timer: NodeJS.Timeout | undefined;
  async function sendState() {
    timer = undefined;
    const conversationId = conversations.active;
    if (!conversations.find(conversationId)) return page.post("state", {});
    const event = await server.request("langstage/state", { conversationId }).then(
      (state) => ({ state }),
      (error) => ({ problem: messageOf(error) }),
    );
    if (conversationId === conversations.active) page.post("state", event);
  }

  void sendGraph();
  return vscode.Disposable.from(
    server.onChange(sendGraph),
    conversations.follow((batch) => {
      const frames = batch.frames.filter(({ type }) => DRAWN.has(type));
      if (!frames.length && !batch.replay) return;
      page.post("frames", { ...batch, frames });
      timer ??= setTimeout(sendState, STATE_DELAY_MS);
    }),
    { dispose: () => clearTimeout(timer) },
  );
}

export function graphCommands(
  context: vscode.ExtensionContext,
  server: Server,
  conversations: Conversations,
) {
  let open: vscode.WebviewPanel | undefined;
  return {
    async showGraph() {
      await server.ready();
      if (open) return open.reveal();
      const column = currentEditor() ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
      const panel = vscode.window.createWebviewPanel("langstage.graph", "Agent Graph", column, {
        retainContextWhenHidden: true,
      });
      panel.iconPath = vscode.Uri.joinPath(context.extensionUri, "media/icon.png");
      const openSource: GraphCalls["openSource"] = ({ uri, range }) => {
        const beside =
          panel.viewColumn === vscode.ViewColumn.One
            ? vscode.ViewColumn.Two
            : vscode.ViewColumn.One;
        return openFile(server.project.root, uri, range.start.line, beside);
      };
      const page: Page<GraphCalls, GraphEvents> = new Page<GraphCalls, GraphEvents>(
        context,
        panel.webview,
        "graph",
        { openSource },
        () => feed(page, server, conversations),
      );
      open = panel;
      panel.onDidDispose(() => {
        page.dispose();
        open = undefined;
      });
    },
  };
}
