import { expect, test } from "./support/editor";

const HOSTILE = `![leak](https://evil.invalid/a.png) [run](command:workbench.action.terminal.new)
<img src="https://evil.invalid/b.png"> The end.`;

test("@langstage streams, and takes each decision", async ({ open }) => {
  const editor = await open({ helpers: ["model"], files: { "hostile.md": HOSTILE } });
  const { chat, response, page } = editor;
  const button = (name: string) => response.getByRole("button", { name, exact: true });
  await editor.openChat();

  await test.step("text, tools, reasoning and tasks", async () => {
    await editor.tell("add");
    await expect(response).toContainText(/✓ add 2, 3 → 5.*Got: 5/s);
    await editor.tell("think");
    await expect(response).toContainText(/Weighing it up\..*Decided\./s);
    await editor.tell("plan");
    await expect(response).toContainText(/Tasks.*☑ Read the code.*▶ Fix the bug/s);
  });

  await test.step("a plain message while paused shows the buttons again", async () => {
    await editor.tell("deploy alpha");
    await expect(response).toContainText("Approval needed: deploy");
    await editor.tell("hello");
    await expect(response).toContainText(/decision.*Approval needed: deploy/s);
    await button("Approve").click();
    await expect(response).toContainText("Got: deployed alpha");
  });

  await test.step("an old button cannot answer a new question", async () => {
    await editor.tell("deploy beta");
    await expect(response).toContainText('"beta"');
    await expect(button("Edit…")).toBeVisible();
    const old = chat
      .locator(".interactive-response", { hasText: '"alpha"' })
      .getByRole("button", { name: "Approve", exact: true });
    // The chat's list draws only the rows that are near the view.
    await expect(async () => {
      await chat.locator(".interactive-list .monaco-list").first().hover();
      await page.mouse.wheel(0, -300);
      await old.last().click({ timeout: 500, trial: true });
    }).toPass();
    await old.last().click();
    await expect(editor.notices).toContainText("That has already been answered.");
    await editor.command("Notifications: Clear All Notifications");
  });

  await test.step("/reject, /respond and /edit", async () => {
    await editor.tell("/reject not today");
    await expect(response).toContainText(/Got:.*not today/s);
    await editor.tell("deploy gamma");
    await button("Respond…").click();
    await expect(chat.locator(".interactive-input-part")).toContainText("/respond");
    await editor.tell("/respond done by hand");
    await expect(response).toContainText("Got: done by hand");
    await editor.tell("deploy delta");
    await expect(button("Edit…")).toBeVisible();
    await editor.tell('/edit {"target": "edited"}');
    await expect(response).toContainText("deployed edited");
    expect(editor.read("ran.log")).toBe("alpha\nedited\n");
  });

  await test.step("req:<id> answers a one-question form", async () => {
    await editor.tell("ask short");
    await expect(response).toContainText("and your answer");
    const [id] = /req:\S+/.exec(await response.innerText()) ?? [];
    await editor.tell(`${id} Ada`);
    await expect(response).toContainText('Got: {"name": "Ada"}');
  });

  await test.step("Stop", async () => {
    await editor.tell("wait forever");
    await expect(response).toContainText("Running wait");
    await editor.cancelResponse();
    await expect(editor.statusBar).toContainText("LangStage: ready");
  });

  await test.step("hostile markdown", async () => {
    await editor.tell("say hostile.md");
    await expect(response).toContainText("The end.");
    await expect(response.locator('.value img, a[data-href^="command:"]')).toHaveCount(0);
    expect(editor.outside.filter((url) => url.includes("evil"))).toEqual([]);
  });

  await test.step("each chat is one conversation", async () => {
    await editor.tell("recall");
    await expect(response).toContainText("Remembered: add / think / plan");
    await editor.newChat();
    await editor.tell("recall");
    await expect(response).toContainText("Remembered: .");
  });
});
