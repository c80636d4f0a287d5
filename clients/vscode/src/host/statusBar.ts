import * as vscode from "vscode";
import { agentName } from "../shared/text";
import type { Conversations } from "./conversations";
import type { Server } from "./server/server";

/** An icon, the words after "LangStage", and a tooltip. */
function describe(
  { phase, status }: Server,
  { list, waiting }: Conversations,
): [string, string, string] {
  if ("message" in phase) {
    return phase.kind === "missing"
      ? ["cloud-download", "not installed", phase.message]
      : ["error", "stopped", phase.message];
  }
  if (phase.kind === "untrusted")
    return ["shield", "restricted", "Trust this workspace to run its agent"];
  if (phase.kind === "chooseFolder")
    return ["folder", "choose a folder", "Choose the folder whose agent to run"];
  if (waiting.length)
    return ["bell-dot", `${waiting.length} waiting`, "The agent needs your decision"];
  if (status.state === "failed") return ["error", "failed", status.error?.message ?? ""];
  if (status.state === "loading") return ["loading~spin", "loading", "The agent is loading"];
  const running = list.filter(({ state }) => state === "running").length;
  if (running) return ["loading~spin", `${running} running`, "The agent is working"];
  if (status.state === "unconfigured")
    return ["comment-discussion", "no agent", "No agent is configured"];
  return ["comment-discussion", "ready", agentName(status.agentSpec ?? "")];
}

const LINKS = {
  off: {
    text: "$(debug-disconnect)",
    tooltip: "Not connected to terminal runs. Click to connect.",
    command: "langstage.connect",
  },
  waiting: {
    text: "$(plug)",
    tooltip: "Waiting for a run to start in a terminal. Click to start one.",
    command: "langstage.runWorkflow",
  },
  connected: {
    text: "$(plug) Run connected",
    tooltip: "Connected to a terminal run. Click to watch it.",
    command: "langstage.openLatestRun",
  },
};

export function showStatusBar(server: Server, conversations: Conversations): vscode.Disposable[] {
  const agent = vscode.window.createStatusBarItem("agent", vscode.StatusBarAlignment.Right, 91);
  const link = vscode.window.createStatusBarItem("link", vscode.StatusBarAlignment.Right, 90);
  agent.name = "LangStage";
  link.name = "LangStage Terminal Runs";

  function update() {
    const [icon, words, tooltip] = describe(server, conversations);
    const [waiting] = conversations.waiting;
    agent.text = `$(${icon}) LangStage: ${words}`;
    agent.tooltip = tooltip;
    agent.command = waiting
      ? { title: "Open", command: "langstage.openConversation", arguments: [waiting.id] }
      : "langstage.openPanel";
    agent.backgroundColor = waiting && new vscode.ThemeColor("statusBarItem.warningBackground");
    if (server.running || server.project.wanted) agent.show();
    else agent.hide();

    if (server.link) {
      const { state } = server.link;
      Object.assign(link, LINKS[state]);
      link.accessibilityInformation = { label: LINKS[state].tooltip };
      link.show();
    } else {
      link.hide();
    }

    const noGraph = server.status.unsupported?.includes("graph");
    void vscode.commands.executeCommand("setContext", "langstage.running", server.running);
    void vscode.commands.executeCommand("setContext", "langstage.noGraph", noGraph);
  }
  return [agent, link, server.onChange(update), conversations.onChange(update)];
}
