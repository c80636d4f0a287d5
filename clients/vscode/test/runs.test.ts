import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { expect, type Options, PYTHON, test } from "./support/editor";

const TICKET = `TICKET-7 $(touch owned) \${env:HOME}; exit`;

/** A real repository with one uncommitted change. */
const REVIEW: Options = {
  settings: { "langstage.agentSpec": "" },
  files: {
    "langstage.toml": '[agent]\nspec = "reviewer.py:graph"\n',
    ".gitignore": "go\nran.log\n__pycache__\n",
    "cart.txt": "price\ntax\n",
    "ticket.txt": TICKET,
  },
  prepare(root) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
    for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "Start"]]) {
      execFileSync("git", args, { cwd: root, stdio: "pipe" });
    }
    fs.writeFileSync(`${root}/cart.txt`, "price\ntax + tax\n");
  },
};

test("a review in the integrated terminal is watched, steered and approved", async ({ open }) => {
  const editor = await open(REVIEW);
  const { page, log, panel, statusBar } = editor;
  const terminal = page.locator(".terminal-wrapper.active .xterm-rows");
  const link = (name: RegExp) => statusBar.getByRole("button", { name });
  await editor.openPanel();
  await expect(link(/Waiting for a run/)).toBeVisible();

  await test.step("typed by hand, with no flag", async () => {
    await editor.command("Terminal: Create New Terminal");
    await expect(terminal).toContainText(/[#$]/);
    await terminal.click({ force: true });
    await page.keyboard.type(`${PYTHON} -m langstage_lsp run code-review --fast\n`);
    await link(/Connected to a terminal run/).click();
    await expect(log.locator(".tool")).toContainText("wait");
    await editor.send("mind the tax");
    await expect(log).toContainText("Waiting for the agent's next step");
  });

  await test.step("its question waits while the panel is closed", async () => {
    await editor.command("View: Show Explorer");
    await expect(page.getByRole("treeitem", { name: "cart.txt" })).toBeVisible();
    editor.write("go", "");
    await editor.notices.getByRole("button", { name: "Show" }).click();
    await expect(editor.card).toContainText("preview");
    expect(editor.read("ran.log")).toBeUndefined();
    await editor.button("Approve").click();
    await expect(panel.getByRole("region", { name: "Report" })).toContainText(
      "Saw the change. Told: mind the tax.",
    );
    await expect(terminal).toContainText("Tax is added twice.");
    expect(editor.read("ran.log")).toBe("preview\n");
  });

  await test.step("its findings are diagnostics", async () => {
    await editor.command("View: Focus Problems (Errors, Warnings, Infos)");
    await expect(page.locator(".markers-panel")).toContainText(
      /cart\.txt.*Tax is added twice\..*Ln 2,/,
    );
  });

  await test.step("Review Local Changes, from the Source Control view", async () => {
    await page.getByRole("tab", { name: /^Source Control/ }).click();
    await page.getByRole("treeitem", { name: /cart\.txt, Modified/ }).hover();
    await page.getByRole("button", { name: "Review Local Changes" }).click();
    await editor.pick("No");
    await expect(editor.quickInput).toContainText("to compare with");
    await page.keyboard.press("Enter");
    await editor.pick("Fast");
    await editor.button("Reject…").click();
    await editor.button("Reject").click();
    await editor.replied("Saw the change.");
    await expect(terminal).toContainText("Exited with code");
    expect(editor.read("ran.log")).toBe("preview\n");
  });

  await test.step("Review Ticket takes the selection as text, not as a command", async () => {
    await editor.openFile("ticket.txt");
    await page.keyboard.press("Control+A");
    await editor.command("LangStage: Review Ticket");
    await expect(editor.quickInput.locator("input").first()).toHaveValue(TICKET);
    await page.keyboard.press("Enter");
    await editor.pick("Fast");
    await editor.replied(`The ticket says: ${TICKET}`);
    expect(editor.read("owned")).toBeUndefined();
  });

  await test.step("raw arguments, Disconnect and Connect", async () => {
    await editor.command("LangStage: Run in a Terminal…");
    await expect(editor.quickInput).toContainText("No shell");
    await page.keyboard.type("--version\n");
    await expect(terminal).toContainText(/langstage-lsp \d.*Exited with code 0/);
    await editor.command("LangStage: Disconnect from Terminal Runs");
    await link(/Not connected/).click();
    await expect(link(/Waiting for a run/)).toBeVisible();
  });
});

test("@langstage starts, watches, steers and reports a run", async ({ open }) => {
  const editor = await open({ ...REVIEW, helpers: ["model"] });
  const { response } = editor;
  await editor.command("Chat: Open Chat");

  await editor.tell("/run --capabilities read code-review --fast");
  await expect(response).toContainText("Running wait");
  // Cancelling the response only stops the watching.
  await editor.cancelResponse();
  await editor.tell("mind the tax");
  await expect(response).toContainText("Steering");
  editor.write("go", "");
  await expect(response).toContainText(/You steered: mind the tax.*Approval needed: deploy/s);

  await editor.command("Chat: New Chat");
  await expect(response).toHaveCount(0);
  await editor.tell("/watch");
  await response.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(response).toContainText(/deployed preview.*Saw the change\. Told: mind the tax\./s);

  await editor.tell("/report");
  await expect(response).not.toContainText("deployed preview");
  await expect(response).toContainText("Saw the change.");
});
