// Getting a server to run: installing it, choosing its folder, and its log.
import * as vscode from "vscode";
import { plain } from "../notices";
import { planInstall } from "../server/install";
import { findPython } from "../server/python";
import type { Server } from "../server/server";

export function setupCommands(context: vscode.ExtensionContext, server: Server) {
  async function installServer(): Promise<void> {
    await server.ready().catch(() => undefined);
    const { kind } = server.phase;
    if (kind === "installing") return;
    if (kind === "untrusted" || kind === "chooseFolder") await server.ready();
    server.setPhase({ kind: "installing" });
    try {
      const plan = await planInstall(server.python, server.project.root);
      for (const step of plan.steps) {
        if ((await runTask(step, server)) !== 0)
          throw new Error("The install failed. Its terminal says why.");
      }
      if ((await findPython(server.project.root)) !== plan.target) {
        await server.project.configuration.update("pythonPath", plan.target);
      }
    } finally {
      await server.restart();
    }
  }

  // The panel always explains a missing server. A notice is for projects that plainly want one.
  server.onChange(async () => {
    const { phase } = server;
    if (phase.kind !== "missing" || context.workspaceState.get("offered") === phase.message) return;
    if (!server.project.wanted) return;
    void context.workspaceState.update("offered", phase.message);
    const choice = await vscode.window.showWarningMessage(
      plain(phase.message),
      "Install",
      "Copy Command",
    );
    if (choice === "Install") await vscode.commands.executeCommand("langstage.installServer");
    if (choice === "Copy Command") await vscode.env.clipboard.writeText(phase.command);
  });

  return {
    installServer,
    restartServer: () => server.restart(),
    showLog: () => server.log.show(true),
    openSettings: () =>
      vscode.commands.executeCommand(
        "workbench.action.openSettings",
        `@ext:${context.extension.id}`,
      ),
    async chooseFolder() {
      const folder = await vscode.window.showWorkspaceFolderPick({
        placeHolder: "The folder whose agent to run",
      });
      if (!folder) return;
      await server.project.keepFolder(folder);
      await server.restart();
    },
  };
}

async function runTask(
  [program = "", ...args]: string[],
  server: Server,
): Promise<number | undefined> {
  const name = "Install the server";
  const process = new vscode.ProcessExecution(program, args, { cwd: server.project.root });
  const scope = server.project.folder ?? vscode.TaskScope.Workspace;
  const task = new vscode.Task({ type: "process" }, scope, name, "LangStage", process);
  const listeners: vscode.Disposable[] = [];
  try {
    return await new Promise((resolve, reject) => {
      let exitCode: number | undefined;
      listeners.push(
        vscode.tasks.onDidEndTaskProcess((end) => {
          if (end.execution.task.name === name) exitCode = end.exitCode;
        }),
        vscode.tasks.onDidEndTask((end) => end.execution.task.name === name && resolve(exitCode)),
      );
      vscode.tasks.executeTask(task).then(undefined, reject);
    });
  } finally {
    vscode.Disposable.from(...listeners).dispose();
  }
}
