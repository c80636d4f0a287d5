// Switching among a project's agents.
import * as vscode from "vscode";
import type { Panel } from "../pages/panel";
import type { AgentChoice } from "../server/project";
import type { Server } from "../server/server";

type Item = vscode.QuickPickItem & { choice?: AgentChoice; ask?: boolean };

export function agentCommands(server: Server, panel: Panel) {
  async function use(choice: AgentChoice | undefined): Promise<void> {
    await server.ready();
    await server.useAgent(choice);
    await panel.commands.newConversation();
  }

  async function items(): Promise<Item[]> {
    const { agents } = await server.request("langstage/agents", {});
    const found = agents.map(({ name, spec }) => ({
      label: `$(${spec === server.status.agentSpec ? "check" : "hubot"}) ${name}`,
      description: spec,
      choice: { agentSpec: spec },
    }));
    return [
      ...found,
      { label: "", kind: vscode.QuickPickItemKind.Separator },
      {
        label: "$(settings-gear) The configured agent",
        description: "from the settings or langstage.toml",
      },
      { label: "$(beaker) The demo", description: "needs no key", choice: { demo: "tools" } },
      { label: "$(edit) Another agent…", ask: true },
    ];
  }

  return {
    tryDemo: () => use({ demo: "tools" }),
    chatWithAgent: (agentSpec: string) => use({ agentSpec }),
    async restartAgent() {
      await (server.running ? server.request("langstage/restartAgent", {}) : server.restart());
    },
    async switchAgent() {
      const options = { placeHolder: "The agent to chat with", matchOnDescription: true };
      const item = await vscode.window.showQuickPick(items(), options);
      if (!item?.ask) return item && use(item.choice);
      const agentSpec = await vscode.window.showInputBox({
        prompt: "The agent, as path/to/agent.py:graph or module:graph",
      });
      if (agentSpec) await use({ agentSpec });
    },
  };
}
