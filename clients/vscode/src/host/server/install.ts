// Works out why a server did not start, and how to install it.
import { execFile } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import * as path from "node:path";
import { promisify } from "node:util";
import { PROTOCOL } from "../../protocol";
import type { Phase } from "../../shared/bridge";
import { messageOf } from "../../shared/text";
import { venvPython, WINDOWS } from "./python";

const run = promisify(execFile);
/** Beside the bundle. */
const WHEELS = path.join(__dirname, "wheel");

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

interface Interpreter {
  version: string;
  supported: boolean;
  hasServer: boolean;
  hasPip: boolean;
  /** The operating system owns it, and pip refuses to install there. */
  managed: boolean;
}

async function inspect(python: string, root: string): Promise<Interpreter> {
  const { stdout } = await run(python, ["-c", PROBE], { cwd: root, timeout: 60_000 });
  return JSON.parse(stdout.trim().split("\n").at(-1) ?? "");
}

interface InstallPlan {
  /** The interpreter that will have the server. */
  target: string;
  steps: string[][];
}

export async function planInstall(python: string, root: string): Promise<InstallPlan> {
  const wheel = readdirSync(WHEELS).map((name) => path.join(WHEELS, name));
  const pip = (target: string) => [target, "-m", "pip", "install", ...wheel];
  const { hasPip, managed } = await inspect(python, root);
  if (managed) {
    const target = venvPython(root);
    if (existsSync(target)) return planInstall(target, root);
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
function asTyped({ steps }: InstallPlan): string {
  const quote = (word: string) => {
    if (/^[\w@+=:,./-]+$/.test(word)) return word;
    return WINDOWS ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
  };
  return steps.map((step) => step.map(quote).join(" ")).join(" && ");
}

/** Asks the interpreter why, only after a failure, so that a good start costs one process. */
export async function diagnose(
  python: string,
  root: string,
  started: boolean,
  stderr: string,
): Promise<Phase> {
  const advice = "Select another interpreter, or set langstage.pythonPath.";
  const found = await inspect(python, root).catch(messageOf);
  if (typeof found === "string") {
    return {
      kind: "stopped",
      message: `Python could not be run as ${python}. ${advice}`,
      detail: stderr,
    };
  }
  if (!found.supported) {
    const message = `${python} is Python ${found.version}, and the server needs 3.11 or newer. ${advice}`;
    return { kind: "stopped", message };
  }
  if (found.hasServer && !started) {
    return { kind: "stopped", message: "The server failed to start.", detail: stderr };
  }
  const message = started
    ? `The langstage-lsp in ${python} speaks another protocol than this extension, which speaks version ${PROTOCOL}.`
    : `langstage-lsp is not installed in ${python}.`;
  const plan = await planInstall(python, root);
  return { kind: "missing", message, command: asTyped(plan) };
}
