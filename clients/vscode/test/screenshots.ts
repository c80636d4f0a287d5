// Takes the pictures in the docs, and more to look at. Run it with `npm run screenshots`.
import { rmSync } from "node:fs";
import * as path from "node:path";
import { type Editor, expect, test } from "./support/editor";

const DOCS = path.resolve(__dirname, "../../../docs/images");
const CART = `from dataclasses import dataclass


@dataclass
class Line:
    price: float
    quantity: int


def total(lines: list[Line], discount: float = 0.0) -> float:
    """The amount to charge. A discount of 0.1 takes off ten percent."""
    amount = sum(line.price for line in lines)
    return round(amount * (1 - discount), 2)
`;

async function widen(editor: Editor, width: number): Promise<void> {
  const bar = await editor.page.locator(".part.sidebar").boundingBox();
  const { mouse } = editor.page;
  await mouse.move((bar?.x ?? 0) + (bar?.width ?? 0), 400);
  await mouse.down();
  await mouse.move((bar?.x ?? 0) + width, 400, { steps: 4 });
  await mouse.up();
  await mouse.move(1270, 500);
}

for (const theme of ["Dark", "Light"]) {
  test(theme, async ({ open }, info) => {
    const editor = await open({
      files: { "cart.py": CART },
      settings: {
        "workbench.colorTheme": `Default ${theme} Modern`,
        "langstage.agentSpec": "shop.py:graph",
        "diffEditor.renderSideBySide": false,
      },
    });
    const shoot = async (name: string, folder = info.outputDir) => {
      await editor.page.waitForTimeout(1500);
      await editor.page.screenshot({ path: path.join(folder, `vscode-${name}.png`) });
    };
    const inDocs = (wanted: string) => (theme === wanted ? DOCS : undefined);
    await editor.openFile("cart.py");
    await editor.openPanel();
    await editor.box.pressSequentially("Why is the total too low? @cart");
    await expect(editor.panel.getByRole("option").first()).toContainText("cart.py");
    await shoot("mention");
    await editor.box.press("Enter");
    await editor.box.press("Enter");
    await expect(editor.card).toBeVisible();
    await shoot("narrow");
    await editor.button("Open diff").click();
    await widen(editor, 470);
    await shoot("panel", inDocs("Dark"));
    await editor.button("Approve").click();
    await editor.replied("quantity");
    await widen(editor, 950);
    await shoot("wide");
    await widen(editor, 340);

    await editor.command("File: Save All Files");
    await editor.command("View: Close All Editors");
    await editor.command("LangStage: Show the Graph and State");
    for (const [agent, message, sign] of [
      ["deep", "Hand it over", "tools, running"],
      ["fifty", "Run it", "join_3, running"],
      ["agent", "ask form", "tools, waiting"],
    ]) {
      rmSync(`${editor.root}/go`, { force: true });
      await editor.command("LangStage: Switch Agent…");
      await editor.pick(`${agent}`);
      await expect(editor.panel.locator(".status-line")).toContainText(`Ready${agent}.py`);
      await editor.send(`${message}`);
      await expect(editor.graph.getByRole("button", { name: sign })).toBeVisible();
      await shoot(
        agent === "deep" ? "graph" : `${agent}`,
        agent === "deep" ? inDocs("Light") : undefined,
      );
      if (agent === "agent") break;
      editor.write("go", "");
      await editor.replied(/./);
    }
    await editor.button("All conversations").click();
    await shoot("conversations");
  });
}
