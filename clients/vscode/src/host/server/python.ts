// Finds the interpreter.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export const WINDOWS = process.platform === "win32";

/** The part of the Python extension's API that we use. */
interface Environments {
  getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
  resolveEnvironment(of: {
    path: string;
  }): Promise<{ executable: { uri?: vscode.Uri } } | undefined>;
  onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
}

export async function pythonEnvironments(): Promise<Environments | undefined> {
  const extension = vscode.extensions.getExtension<{ environments?: Environments }>(
    "ms-python.python",
  );
  // A Python extension that cannot start has selected nothing.
  const api = await extension?.activate().then(undefined, () => undefined);
  return api?.environments;
}

export function venvPython(root: string): string {
  return path.join(root, ".venv", WINDOWS ? "Scripts/python.exe" : "bin/python");
}

export async function findPython(root: string): Promise<string> {
  const uri = vscode.Uri.file(root);
  const setting = vscode.workspace.getConfiguration("langstage", uri).get("pythonPath", "").trim();
  if (setting) {
    const expanded = setting
      .replace(/\$\{workspaceFolder\}/, () => root)
      .replace(/^~(?=[\\/])/, homedir);
    return /[\\/]/.test(expanded) ? path.resolve(root, expanded) : expanded;
  }
  const environments = await pythonEnvironments();
  const selected = await environments?.resolveEnvironment(
    environments.getActiveEnvironmentPath(uri),
  );
  if (selected?.executable.uri) return selected.executable.uri.fsPath;
  if (existsSync(venvPython(root))) return venvPython(root);
  return WINDOWS ? "python" : "python3";
}
