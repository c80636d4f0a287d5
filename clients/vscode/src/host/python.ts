// Finds the interpreter, and works out how to install the server into it.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";
import { promisify } from "node:util";
import * as vscode from "vscode";

const run = promisify(execFile);
const WINDOWS = process.platform === "win32";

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

const PROBE = `
import sys
sys.path.pop(0)
import importlib.util, json, os, sysconfig
marker = os.path.join(sysconfig.get_path("stdlib"), "EXTERNALLY-MANAGED")
print(json.dumps({
    "version": "%d.%d" % sys.version_info[:2],
    "supported": sys.version_info >= (3, 11),
    "hasServer": bool(importlib.util.find_spec("langstage_lsp")),
    "hasPip": bool(importlib.util.find_spec("pip")),
    "managed": sys.prefix == sys.base_prefix and os.path.exists(marker),
}))`;

export interface Interpreter {
  version: string;
  supported: boolean;
  hasServer: boolean;
  hasPip: boolean;
  /** The operating system owns it, and pip refuses to install there. */
  managed: boolean;
}

export async function inspect(python: string, root: string): Promise<Interpreter> {
  const { stdout } = await run(python, ["-c", PROBE], { cwd: root, timeout: 60_000 });
  return JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
}

export interface InstallPlan {
  /** The interpreter that will have the server. */
  target: string;
  steps: string[][];
}

export async function planInstall(
  python: string,
  root: string,
  wheels: string,
): Promise<InstallPlan> {
  const wheel = readdirSync(wheels).map((name) => path.join(wheels, name));
  const pip = (target: string) => [target, "-m", "pip", "install", ...wheel];
  const { hasPip, managed } = await inspect(python, root);
  if (managed) {
    const target = venvPython(root);
    if (existsSync(target)) return planInstall(target, root, wheels);
    return { target, steps: [[python, "-m", "venv", path.join(root, ".venv")], pip(target)] };
  }
  if (hasPip) return { target: python, steps: [pip(python)] };
  const hasUv = await run("uv", ["--version"]).then(Boolean, () => false);
  const steps = hasUv
    ? [["uv", "pip", "install", "--python", python, ...wheel]]
    : [[python, "-m", "ensurepip"], pip(python)];
  return { target: python, steps };
}

/** The plan as a person would type it. It is only shown: the steps run with no shell. */
export function asTyped({ steps }: InstallPlan): string {
  const quote = (word: string) => {
    if (/^[\w@+=:,./-]+$/.test(word)) return word;
    return WINDOWS ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
  };
  return steps.map((step) => step.map(quote).join(" ")).join(" && ");
}
