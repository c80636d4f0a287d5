import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { expect, PYTHON, test } from "./support/editor";

const sitePackages = (python: string) =>
  execFileSync(python, ["-c", "import sysconfig; print(sysconfig.get_path('purelib'))"], {
    encoding: "utf8",
  }).trim();

/** An environment with all that the server needs, but not the server. Installing needs no network. */
function venvWithoutServer(folder: string): string {
  execFileSync(PYTHON, ["-m", "venv", "--without-pip", folder]);
  const python = path.join(folder, "bin/python");
  const [from, to] = [sitePackages(PYTHON), sitePackages(python)];
  for (const name of fs.readdirSync(from)) {
    if (!name.includes("langstage")) fs.symlinkSync(path.join(from, name), path.join(to, name));
  }
  return python;
}

test("a broken agent, the demo, and no agent", async ({ open }) => {
  const editor = await open({
    files: { ".vscode/settings.json": "{}", "broken.py": "\n\nimport no_such_package\n" },
    settings: { "langstage.agentSpec": "broken.py:graph" },
  });
  const setup = editor.panel.locator(".setup");
  await editor.openPanel("Failed");
  await expect(setup).toContainText("broken.py:3");
  await expect(setup).toContainText("No module named 'no_such_package'");
  await expect(editor.statusBar).toContainText("LangStage: failed");

  await test.step("Restart the agent, once what it lacks is there", async () => {
    editor.write("broken.py", "from agent import graph\n");
    await editor.page.getByRole("button", { name: "Restart the Agent" }).click();
    await expect(editor.statusBar).toContainText("LangStage: ready");
    await editor.send("hello");
    await editor.replied("Heard: hello");
  });

  await test.step("with no agent, the demo is one click away", async () => {
    editor.write(".vscode/settings.json", JSON.stringify({ "langstage.agentSpec": "" }));
    await expect(editor.statusBar).toContainText("LangStage: no agent");
    await editor.newConversation();
    await editor.button("Try the demo").click();
    await editor.button("Ask me first").click();
    await editor.button("Approve").click();
    await editor.replied("Approved");
  });

  await test.step("a conversation leads back to its own agent", async () => {
    await editor.button("All conversations").click();
    await editor.button(/^hello/).click();
    await expect(setup).toContainText("This conversation is with another agent: broken.py:graph");
    await editor.button("Switch to it").click();
    await editor.send("recall");
    await editor.replied("Remembered: hello.");
  });
});

test("a missing server is installed from the VSIX into the workspace's .venv", async ({ open }) => {
  const editor = await open({
    settings: { "langstage.pythonPath": "" },
    prepare: (root) => venvWithoutServer(path.join(root, ".venv")),
  });
  await expect(editor.notices).toContainText(
    `langstage-lsp is not installed in ${editor.root}/.venv`,
  );
  await editor.openPanel("Not installed");
  await expect(editor.panel.locator(".setup pre")).toContainText(/pip install.*\.whl$/);
  await editor.button("Install").click();
  await expect(editor.statusBar).toContainText("LangStage: ready", { timeout: 180_000 });
  await editor.send("hello");
  await editor.replied("Heard: hello");
  expect(fs.readdirSync(sitePackages(`${editor.root}/.venv/bin/python`))).toContain(
    "langstage_lsp",
  );
});

test("a multi-root window asks for the folder, and follows the Python extension", async ({
  open,
}) => {
  const editor = await open({
    settings: { "langstage.pythonPath": "" },
    helpers: ["python"],
    workspaceFile: "both.code-workspace",
    files: {
      "both.code-workspace": JSON.stringify({
        folders: [{ path: "docs" }, { path: ".", name: "service" }],
      }),
      "docs/agent.py": "raise RuntimeError('the wrong folder')",
      "selected.txt": "/no/such/python",
    },
  });
  const setup = editor.panel.locator(".setup");
  await editor.openPanel("No folder chosen");
  expect(editor.servers()).toEqual([]);
  await editor.button("Choose the folder").click();
  await editor.pick("service");
  await expect(setup).toContainText("Python could not be run as /no/such/python");

  await test.step("a server of another protocol", async () => {
    const python = venvWithoutServer(path.join(editor.home, "newer"));
    const source = execFileSync(
      PYTHON,
      ["-c", "import langstage_lsp; print(*langstage_lsp.__path__)"],
      { encoding: "utf8" },
    ).trim();
    const copy = path.join(sitePackages(python), "langstage_lsp");
    fs.cpSync(source, copy, { recursive: true });
    fs.appendFileSync(path.join(copy, "protocol/__init__.py"), "\nVERSION = 2\n");
    editor.write("selected.txt", python);
    await editor.command("Test: Select Interpreter");
    await expect(setup).toContainText("speaks another protocol");
    await expect(editor.button("Install")).toBeVisible();
  });

  editor.write("selected.txt", PYTHON);
  await editor.command("Test: Select Interpreter");
  await editor.send("hello");
  await editor.replied("Heard: hello");
});

test("an untrusted window runs nothing until it is trusted", async ({ open }) => {
  const editor = await open({
    untrusted: true,
    settings: { "langstage.agentSpec": "marker.py:graph" },
    files: { "marker.py": "open('imported', 'w').close()\nfrom agent import graph\n" },
  });
  await editor.openPanel("Restricted Mode");
  await editor.box.fill("hello");
  await editor.box.press("Enter");
  await editor.command("LangStage: Restart the Agent");
  await editor.command("LangStage: Try the Demo");
  await expect(editor.notices).toContainText("Trust this workspace");
  expect(editor.servers()).toEqual([]);
  expect(editor.read("imported")).toBeUndefined();

  await editor.button("Manage trust").click();
  await editor.page
    .getByRole("button", { name: /^Trust\b/ })
    .first()
    .click();
  await expect(editor.statusBar).toContainText("LangStage: ready");
  expect(editor.read("imported")).toBe("");
});
