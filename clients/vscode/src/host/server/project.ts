// Which folder the server runs in, and with what settings.
import { existsSync } from "node:fs";
import * as path from "node:path";
import * as vscode from "vscode";
import type { ClientSettings } from "../../protocol";

/** An agent picked in the editor. It wins over the settings, and is never written to them. */
export type AgentChoice = Pick<ClientSettings, "agentSpec" | "demo">;

export class Project {
  constructor(private readonly context: vscode.ExtensionContext) {}

  get folder(): vscode.WorkspaceFolder | undefined {
    const folders = vscode.workspace.workspaceFolders ?? [];
    const chosen = this.context.workspaceState.get("folder");
    return folders.length === 1 ? folders[0] : folders.find(({ uri }) => uri.toString() === chosen);
  }

  /** The agent's workspace. A window with no folder gets an empty one, so that the demo works. */
  get root(): string {
    return (this.folder?.uri ?? vscode.Uri.joinPath(this.context.globalStorageUri, "empty")).fsPath;
  }

  get configuration(): vscode.WorkspaceConfiguration {
    return vscode.workspace.getConfiguration("langstage", this.folder);
  }

  /** Whether the project plainly has an agent. Others are not told that the server is missing. */
  get wanted(): boolean {
    const { agentSpec, model, demo } = this.settings;
    return (
      Boolean(agentSpec || model || demo) || existsSync(path.join(this.root, "langstage.toml"))
    );
  }

  get settings(): ClientSettings {
    const { configuration, context, root } = this;
    const configured = {
      agentSpec: configuration.get("agentSpec", ""),
      model: configuration.get("model", ""),
    };
    return {
      ...(context.workspaceState.get<AgentChoice>(`agent:${root}`) ?? configured),
      configurable: configuration.get("configurable"),
      autoConnect: configuration.get("autoConnect"),
      socket: context.workspaceState.get(`socket:${root}`),
    };
  }

  keepFolder(folder: vscode.WorkspaceFolder): Thenable<void> {
    return this.context.workspaceState.update("folder", folder.uri.toString());
  }

  keepAgent(choice: AgentChoice | undefined): Thenable<void> {
    return this.context.workspaceState.update(`agent:${this.root}`, choice);
  }

  /** Terminals outlive a server, and they hold this path. */
  keepSocket(socket: string): Thenable<void> {
    return this.context.workspaceState.update(`socket:${this.root}`, socket);
  }
}
