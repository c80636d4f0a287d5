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
  const { page, log, panel, statusBar, terminal } = editor;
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
    await editor.answer("to compare with");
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
    await editor.answer("The ticket's text");
    await editor.pick("Fast");
    await editor.replied(`The ticket says: ${TICKET}`);
    expect(editor.read("owned")).toBeUndefined();
  });

  await test.step("raw arguments, Disconnect and Connect", async () => {
    await editor.command("LangStage: Run in a Terminal…");
    await editor.answer("No shell", "--version");
    await expect(terminal).toContainText(/langstage-lsp \d.*Exited with code 0/);
    await editor.command("LangStage: Disconnect from Terminal Runs");
    await link(/Not connected/).click();
    await expect(link(/Waiting for a run/)).toBeVisible();
  });
});

test("the other workflows and commands of the palette", async ({ open }) => {
  const editor = await open({
    settings: {
      ...REVIEW.settings,
      "terminal.integrated.env.linux": { PATH: `\${workspaceFolder}/../bin:${process.env.PATH}` },
    },
    files: {
      ...REVIEW.files,
      "langstage.toml": `[agent]\nspec = "reviewer.py:graph"\n[workflows.greet]\nprompt = "TICKET for {who}"\nparameters.who = { label = "Whom to greet" }\n`,
      "plan.md": "The TICKET plan\n",
      "../bin/gh":
        '#!/bin/sh\n[ "$2" = view ] && echo "TICKET of request $3" || git diff --no-color\n',
    },
    prepare(root) {
      REVIEW.prepare?.(root);
      fs.chmodSync(`${root}/../bin/gh`, 0o755);
    },
  });
  const { terminal } = editor;
  const review = async (prompt: string, answer: string, said: string | RegExp) => {
    await editor.answer(prompt, answer);
    await editor.pick("Fast");
    await editor.replied(said);
    await expect(terminal).toContainText("Exited with code 0");
  };
  await editor.openPanel();

  await editor.command("LangStage: Run a Workflow…");
  await editor.pick("greet");
  await review("Whom to greet", "Ada", "TICKET for Ada");
  await editor.command("LangStage: Review Plan");
  await review("The plan's file", "plan.md", "The TICKET plan");
  await editor.command("LangStage: Review Pull Request");
  await review("number or URL", "12", "TICKET of request 12");
  await editor.command("LangStage: Check Environment");
  await expect(terminal).toContainText(/ok\s+agent.*Exited with code 0/);
  await editor.command("LangStage: Initialize Config");
  await expect(terminal).toContainText("langstage.toml already exists");

  await test.step("another agent, Stop, and a restart of the server", async () => {
    await editor.command("LangStage: Switch Agent…");
    await editor.pick("Another agent…");
    await editor.answer("module:graph", "agent.py:graph");
    await expect(editor.panel.locator(".welcome")).toBeVisible();
    await expect(editor.box).toBeFocused();
    await editor.send("hello");
    await editor.replied("Heard: hello");
    await editor.send("wait forever");
    await expect(editor.log.locator(".tool")).toBeVisible();
    await editor.command("LangStage: Stop the Agent's Turn");
    await editor.replied("Stopped");
    const before = editor.servers();
    await editor.command("LangStage: Restart the Server");
    await expect
      .poll(() => editor.servers().filter((pid) => !before.includes(pid)))
      .not.toEqual([]);
    await editor.send("recall");
    await editor.replied("Remembered: hello.");
  });
});

test("@langstage starts, watches, steers and reports a run", async ({ open }) => {
  const editor = await open({ ...REVIEW, helpers: ["model"] });
  const { response } = editor;
  await editor.openChat();

  await editor.tell("/run --capabilities read code-review --fast");
  await expect(response).toContainText("Running wait");
  // Cancelling the response only stops the watching.
  await editor.cancelResponse();
  await editor.tell("mind the tax");
  await expect(response).toContainText("Steering");
  editor.write("go", "");
  await expect(response).toContainText("Approval needed: deploy");

  await editor.newChat();
  await editor.tell("/watch");
  await response.getByRole("button", { name: "Approve", exact: true }).click();
  await expect(response).toContainText(/deployed preview.*Saw the change\. Told: mind the tax\./s);

  await editor.tell("/watch");
  await expect(response).toContainText(/You steered: mind the tax.*Saw the change/s);

  await editor.tell("/report");
  await expect(response).not.toContainText("deployed preview");
  await expect(response).toContainText("Saw the change.");
});
