import * as vscode from "vscode";
import { agentCommands } from "./agents";
import { attachmentCommands } from "./attachments";
import { Conversations } from "./conversations";
import { graphCommands } from "./graphPanel";
import { announceDecisions, showError } from "./notices";
import { Panel } from "./panel";
import { registerParticipant } from "./participant";
import { Proposals } from "./proposals";
import { ruleCommands } from "./rules";
import { Server } from "./server";
import { setupCommands } from "./setup";
import { showStatusBar } from "./statusBar";
import { Storage } from "./storage";
import { Workflows } from "./workflows";

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context);
  const storage = new Storage(context, server);
  const conversations = new Conversations(server, storage);
  const proposals = new Proposals(server, conversations, storage);
  const panel = new Panel(context, server, conversations, proposals, storage);
  const workflows = new Workflows(context, server, conversations);

  const commands = {
    ...panel.commands,
    ...workflows.commands(panel),
    ...setupCommands(context, server),
    ...agentCommands(server, conversations, panel),
    ...attachmentCommands(server, panel),
    ...ruleCommands(server, conversations),
    ...graphCommands(context, server, conversations),
    ...registerParticipant(context, server, conversations, proposals, workflows),
  };
  for (const [name, run] of Object.entries<(...args: never[]) => unknown>(commands)) {
    const guarded = (...args: never[]) => (async () => run(...args))().catch(showError);
    context.subscriptions.push(vscode.commands.registerCommand(`langstage.${name}`, guarded));
  }
  context.subscriptions.push(proposals, panel, ...showStatusBar(server, conversations));
  announceDecisions(conversations, panel);

  shutDown = () => {
    storage.flush();
    return server.dispose();
  };
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return shutDown?.();
}
