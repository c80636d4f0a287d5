// Builds the server's wheel into dist/wheel/. The VSIX ships it, because no index has it.
import { execFileSync, spawnSync } from "node:child_process";
import { rmSync } from "node:fs";

const python =
  process.env.LANGSTAGE_PYTHON ?? (process.platform === "win32" ? "python" : "python3");
// An environment made by uv has no pip.
const hasPip = spawnSync(python, ["-m", "pip", "--version"]).status === 0;
const builder = hasPip
  ? ["pip", "wheel", "--quiet", "--disable-pip-version-check", "--no-deps", "--wheel-dir"]
  : ["build", "--wheel", "--outdir"];

rmSync("dist/wheel", { recursive: true, force: true });
execFileSync(python, ["-m", ...builder, "dist/wheel", "../.."], { stdio: "inherit" });
