import * as vscode from "vscode";
import { agentCommands } from "./commands/agents";
import { attachmentCommands } from "./commands/attachments";
import { ruleCommands } from "./commands/rules";
import { setupCommands } from "./commands/setup";
import { Workflows } from "./commands/workflows";
import { Conversations } from "./conversations";
import { Proposals } from "./editor/proposals";
import { announceDecisions, showError } from "./notices";
import { graphCommands } from "./pages/graph";
import { Panel } from "./pages/panel";
import { registerParticipant } from "./participant/participant";
import { Project } from "./server/project";
import { Server } from "./server/server";
import { showStatusBar } from "./statusBar";
import { Storage } from "./storage";

let shutDown: (() => Promise<void>) | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = new Server(context, new Project(context));
  const storage = new Storage(context, server);
  const conversations = new Conversations(server, storage);
  const proposals = new Proposals(server, conversations, storage);
  const panel = new Panel(context, server, conversations, proposals, storage);
  const workflows = new Workflows(context, server, conversations, panel);

  const commands = {
    ...panel.commands,
    ...workflows.commands(),
    ...setupCommands(context, server),
    ...agentCommands(server, panel),
    ...attachmentCommands(server, panel),
    ...ruleCommands(server, conversations),
    ...graphCommands(context, server, conversations),
    ...registerParticipant(context, { server, conversations, proposals, workflows }),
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
