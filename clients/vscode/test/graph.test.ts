import { rmSync } from "node:fs";
import { expect, test } from "./support/editor";

test("switching agents, subagents, and the graph view", async ({ open }) => {
  const editor = await open();
  const { graph, log, page, panel } = editor;
  const node = (name: string | RegExp) => graph.getByRole("button", { name, exact: true });
  const state = graph.getByRole("region", { name: "State" });
  const showGraph = async () => {
    await page.getByRole("button", { name: "Show the Graph and State" }).click();
    // The view takes the focus as it loads, and would take the next keys with it.
    await expect(node(/^model/)).toBeVisible();
    await expect.poll(() => state.evaluate(() => document.hasFocus())).toBe(true);
  };
  await editor.openPanel();
  await editor.send("hello");
  await editor.replied("Heard: hello");

  await test.step("the node that waits, and the one that failed", async () => {
    await showGraph();
    await editor.send("ask value");
    await expect(node("tools, waiting")).toBeVisible();
    await editor.button("Approve").click();
    await editor.replied("Got: true");
    await editor.send("fail");
    await expect(node("model, failed")).toBeVisible();
  });

  await test.step("the code lens starts a conversation with a deep agent", async () => {
    await editor.openFile("deep.py");
    await page.getByRole("button", { name: "Chat with this agent" }).click();
    await expect(panel.locator(".status-line")).toContainText("Readydeep.py:graph");
    await expect(panel.locator(".welcome")).toBeVisible();
    await editor.command("View: Close All Editors");
    await expect(page.locator(".part.editor .tab")).toHaveCount(0);
  });

  await test.step("its running node is lit, and its subagent is nested in the card", async () => {
    await showGraph();
    await editor.send("delegate");
    await expect(node("tools, running")).toBeVisible();
    await expect(node("model, done")).toContainText(/\d m?s/);
    await expect(log.getByRole("region", { name: "Subagent" }).locator(".tool")).toContainText(
      "wait",
    );
    editor.write("go", "");
    await editor.replied("All done.");
    await expect(node("model, done")).toContainText("2×");
    await expect(state).toContainText(/messages4 items.*human: delegate.*ai: All done\./);
    await log.getByRole("button", { name: /^task/ }).click();
    await expect(log.getByRole("region", { name: "Subagent" })).toContainText(
      "The helper is done.",
    );
  });

  await test.step("fifty nodes and a subgraph, none over another", async () => {
    rmSync(`${editor.root}/go`);
    await panel.getByRole("button", { name: "deep.py:graph" }).click();
    await editor.pick("fifty");
    await expect(graph.locator(".canvas > .level > .node:not(.terminal)")).toHaveCount(50);
    await expect(graph.locator(".subgraph .step")).toHaveText(["draft", "polish"]);
    const overlaps = await graph.locator(".step").evaluateAll((nodes) => {
      const boxes = nodes.map((each) => each.getBoundingClientRect());
      return boxes.filter((a) =>
        boxes.some(
          (b) =>
            a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom,
        ),
      ).length;
    });
    expect(overlaps).toBe(0);
    await expect(panel.locator(".welcome")).toBeVisible();
    // The graph does not scroll under the pointer.
    await editor.box.hover();
    await editor.send("run");
    await expect(node("join_3, running")).toBeInViewport();
    await expect(node("join_4")).toBeAttached();
    editor.write("go", "");
    await editor.replied("Published.");
    await expect(graph.locator(".step.done")).toHaveCount(51);
    await expect(state).toContainText("score7");
    await state.getByRole("button", { name: /^tags/ }).click();
    await expect(state).toContainText('"tidy"');
  });

  await test.step("a click opens the node's source", async () => {
    await node("publish, done").click();
    const line = editor.read("fifty.py")?.split("\n").indexOf("def publish(state):");
    await expect(page.locator(".tab.active", { hasText: "fifty.py" })).toBeVisible();
    await expect(page.locator(".part.editor .active-line-number")).toHaveText(
      `${Number(line) + 1}`,
    );
  });
});
