import { execFileSync } from "node:child_process";
import { expect, test } from "./support/editor";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

test("attachments show as chips, and reach the model", async ({ open }) => {
  const editor = await open({
    files: { "docs/release notes.txt": "first line\nsecond line\n", "bad.json": "{,}" },
    prepare(root) {
      for (const args of [["init"], ["add", "bad.json"]])
        execFileSync("git", args, { cwd: root, stdio: "pipe" });
    },
  });
  const { box, page, panel } = editor;
  const chips = panel.locator(".composer .chip");
  await editor.openFile("docs/release notes.txt");
  await page.keyboard.type("unsaved ");
  await editor.openPanel();

  await test.step("nothing is attached unasked", async () => {
    await editor.send("plain");
    await editor.replied(/Heard: plain$/);
  });

  await test.step("@ finds a file, which goes with its unsaved text", async () => {
    await box.pressSequentially("see @release");
    await expect(panel.getByRole("option").first()).toHaveText("release notes.txtdocs");
    await box.press("Enter");
    await expect(chips).toHaveText(["release notes.txt"]);
    await box.press("Enter");
    await editor.replied("unsaved first line");
    await expect(editor.log.locator(".chip")).toHaveText(["release notes.txt"]);
    await expect(chips).toHaveCount(0);
  });

  await test.step("Enter waits for a search that is slower than the keys", async () => {
    await editor.aheadOfServer(async () => {
      await box.pressSequentially("quick @bad.js");
      await box.press("Enter");
      await box.press("Enter");
      await expect(box).toHaveValue("");
    });
    await editor.replied(/Heard: quick.*\{,\}/s);
    await editor.button("Attach").click();
    await editor.aheadOfServer(() => editor.answer("Current file", "bad.js"));
    await editor.button("Remove bad.json").click();
  });

  await test.step("a message stays in the box when its attachment fails", async () => {
    await box.pressSequentially("why @selection");
    await box.press("Tab");
    await box.press("Enter");
    await expect(panel.getByRole("alert")).toContainText("Select some text first. Send again");
    await expect(box).toHaveValue("why ");
    await box.press("Enter");
    await editor.replied(/Heard: why\s*$/);
  });

  await test.step("the selection, and a chip that is removed", async () => {
    await editor.code.getByText("second line").click({ clickCount: 3 });
    await page.keyboard.press("Control+Alt+;");
    await expect(chips).toHaveText(["release notes.txt:2"]);
    await expect(box).toBeFocused();
    await editor.button("Attach").click();
    await editor.pick("Current file");
    await editor.button("Remove release notes.txt").click();
    await editor.send("this part");
    await editor.replied("second line");
    await expect(panel.locator(".reply").last()).not.toContainText("first line");
  });

  await test.step("a problem's quick fix, the working tree's diff and a pasted image", async () => {
    await editor.openFile("bad.json");
    await expect(page.locator(".squiggly-error").first()).toBeVisible();
    await page.keyboard.press("ArrowRight");
    // The editor drops the request if the cursor's move, or a new problem, starts another.
    await expect(async () => {
      const offered = page.locator(".action-widget .focused", { hasText: "Send to the agent" });
      if (!(await offered.isVisible())) await page.keyboard.press("Control+.");
      await expect(offered).toBeVisible({ timeout: 5000 });
    }).toPass();
    await page.keyboard.press("Enter");
    await expect(chips).toHaveText(["1 problem in bad.json"]);
    await expect(box).toBeFocused();
    await box.pressSequentially("@diff");
    // All in one task, so that neither attachment can be ready when Enter comes.
    await box.evaluate(async (element, base64) => {
      const clipboardData = new DataTransfer();
      const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
      clipboardData.items.add(new File([bytes], "shot.png", { type: "image/png" }));
      element.dispatchEvent(new KeyboardEvent("keydown", { key: "Tab" }));
      await null;
      element.dispatchEvent(new ClipboardEvent("paste", { clipboardData }));
      element.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
    }, PIXEL);
    await editor.replied(/expected.*\+\{,\}.*\(1 image\)/s);
    await expect(editor.log.locator(".bubble").last().locator(".chip")).toHaveText([
      "1 problem in bad.json",
      "Working tree diff",
      "Pasted image",
    ]);
  });
});
