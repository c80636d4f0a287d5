import { expect, test } from "./support/editor";

const SAVED = '{"name": "saved"}';
const calls = (...all: [string, object][]) => JSON.stringify(all);

test("the agent reads an unsaved buffer, and the user amends its edit", async ({ open }) => {
  const editor = await open({
    settings: {
      "langstage.agentSpec": "coder.py:graph",
      "editor.autoClosingBrackets": "never",
      "editor.autoClosingQuotes": "never",
      "editor.autoSurround": "never",
    },
    files: {
      "data.json": SAVED,
      "dos.txt": "\ufeffa\r\nb\r\n",
      "theme.css": ":root { --ink: red; }\np { color: var(--ink); }\n",
    },
  });
  const { card, code, log, page } = editor;
  const diffTab = page.locator(".tab", { hasText: "data.json (proposed)" });
  const proposed = page.locator(
    ".monaco-diff-editor .editor.modified .view-lines:not(.line-delete)",
  );
  const unsaved = '{"name": "saved"} 😀 oops';
  const fix: [string, object] = [
    "edit_file",
    { file_path: "data.json", old_string: " 😀 oops", new_string: " " },
  ];
  const amend = async (text: string) => {
    await proposed.click();
    await page.keyboard.press("Control+A");
    await page.keyboard.insertText(text);
    await expect(proposed).toHaveText(text);
    await expect(editor.button("Approve with your changes")).toBeVisible();
  };
  await editor.openFile("data.json");
  await page.keyboard.press("End");
  await page.keyboard.insertText(" 😀 oops");
  await expect(page.locator(".squiggly-error").first()).toBeVisible();
  await editor.openPanel();

  await test.step("it sees the buffer and its problems; rejecting changes nothing", async () => {
    await editor.send(
      calls(
        ["read_file", { file_path: "data.json" }],
        ["get_diagnostics", {}],
        ["get_editor_state", {}],
        fix,
      ),
    );
    await expect(card.locator(".removed")).toHaveText(`-${unsaved}`);
    await expect(diffTab).toHaveCount(0);
    await editor.button("Open diff").click();
    await page.getByRole("button", { name: "Reject the Proposed Change" }).click();
    await editor.replied(/😀 oops.*End of file expected.*data\.json \(active\)/s);
    await expect(diffTab).toHaveCount(0);
    await expect(code).toHaveText(unsaved);
    expect(editor.read("data.json")).toBe(SAVED);
  });

  await test.step("one key opens the diff, and an amendment can be discarded", async () => {
    await editor.send(calls(fix));
    await expect(card).toBeVisible();
    await expect(async () => {
      await page.keyboard.press("Alt+D");
      await expect(diffTab).toBeVisible({ timeout: 3000 });
    }).toPass();
    await amend("a slip");
    await editor.button("Discard your changes").click();
    await expect(diffTab).toHaveCount(0);
    await editor.button("Open diff").click();
    await expect(proposed).toHaveText(SAVED);
  });

  await test.step("the amended text is what the buffer gets, and Undo restores it", async () => {
    await amend('{"name": "amended"}');
    await page.keyboard.press("Control+Alt+Enter");
    await editor.replied("Approved with changes");
    await expect(diffTab).toHaveCount(0);
    await expect(code).toHaveText('{"name": "amended"}');
    expect(editor.read("data.json")).toBe(SAVED);
    await code.click();
    await page.keyboard.press("Control+Z");
    await expect(code).toHaveText(unsaved);
  });

  await test.step("an amendment survives a reload", async () => {
    await editor.command("File: Save");
    await expect.poll(() => editor.read("data.json")).toBe(unsaved);
    await editor.send(calls(fix));
    await editor.button("Open diff").click();
    await amend('{"name": "kept"}');
    await page.keyboard.press("Control+S");
    await expect(page.locator(".tab.dirty")).toHaveCount(0);
    await editor.reload();
    await expect(proposed).toHaveText('{"name": "kept"}');
    await editor.button("Approve with your changes").click();
    await editor.replied("Approved with changes");
    await expect(code).toHaveText('{"name": "kept"}');
  });

  await test.step("a file with no unsaved changes is saved, open or not", async () => {
    expect(editor.read("data.json")).toBe('{"name": "kept"}');
    await editor.send(
      calls(
        ["write_file", { file_path: "new/note.txt", content: "one\n" }],
        ["edit_file", { file_path: "dos.txt", old_string: "b", new_string: "b\nc" }],
      ),
    );
    await expect(card).toContainText("note.txt");
    await editor.button("Approve").click();
    await expect(card).toContainText("dos.txt");
    await editor.button("Approve").click();
    await editor.replied("dos.txt");
    expect([editor.read("new/note.txt"), editor.read("dos.txt")]).toEqual([
      "one\n",
      "\ufeffa\r\nb\r\nc\r\n",
    ]);
  });

  await test.step("definitions and references come from the editor's other servers", async () => {
    await editor.openFile("theme.css");
    await expect(page.locator(".colorpicker-color-decoration")).toBeVisible();
    const place = { file_path: "theme.css", line: 2, symbol: "--ink" };
    await editor.send(calls(["find_definition", place], ["find_references", place]));
    await editor.replied(/theme\.css:1: :root.*theme\.css:1: :root.*theme\.css:2: p/s);
  });

  await test.step("Always allow stores a rule, which shows, and can be revoked", async () => {
    const command = calls(["run_command", { command: "echo ran >> ran.log" }]);
    await editor.send(command);
    await editor.button("Always allow…").click();
    await editor.button("In this workspace").click();
    await editor.replied("Always allowed");
    await editor.send(command);
    await editor.replied("Allowed by your rule");
    await log.getByRole("button", { name: /^Allowed by your rule/ }).click();
    await editor.button("Manage rules").click();
    await editor.pick("echo ran");
    await editor.quickInput.getByRole("button", { name: "OK" }).click();
    await expect(editor.notices).toContainText("Revoked 1 rule.");
    await editor.send(command);
    await expect(card).toContainText("echo ran");
    expect(editor.read("ran.log")).toBe("ran\nran\n");
  });
});
