// Times the panel in code-server, against the real server. Run it with `npm run benchmark`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { type Editor, expect, PYTHON, test } from "../test/support/editor";

const TOKENS = 20_000;
const AGENT = "heavy.py:graph";
const RUNS = 3;
const END = "Finished.";

/** Repeats `part` until it has as many tokens as the scripted model, which streams words, counts. */
function repeated(part: (index: number) => string): string {
  let text = "";
  for (let index = 0, words = 0; words < TOKENS; index++) {
    text += part(index);
    words += part(index).trim().split(/\s+/).length;
  }
  return text;
}

const sentence = (n: number) =>
  `The **parser** reads \`item_${n}\` and hands it on to the next stage. `;
const code = (n: number) =>
  `def step_${n}(state):\n    total = sum(x * ${n} for x in state["items"])\n    return {"total": total}  # done\n\n`;
const REPLIES = {
  "mixed markdown": repeated(
    (n) =>
      `## Part ${n}\n\n${sentence(n).repeat(4)}\n\n- ${sentence(n)}\n- ${sentence(n)}\n\n\`\`\`python\n${code(n)}\`\`\`\n\n`,
  ),
  "one paragraph": repeated(sentence),
  "one code block": `\`\`\`python\n${repeated(code)}\`\`\``,
  "one list": repeated((n) => `- ${sentence(n)}\n`),
  "one table": `| n | what |\n| - | - |\n${repeated((n) => `| ${n} | ${sentence(n)}|\n`)}`,
};

/** The last element that matches a selector, and the text that it must end with. */
type Sign = [selector: string, text: string];
const REPLIED: Sign = [
  "main:not(.hidden) .exchange:last-of-type .markdown > p:last-child > :last-child",
  END,
];

/**
 * Clicks the last `selector`, and times it until a new `sign` has been painted. It runs in the page
 * so that the test's own queries cost the main thread nothing.
 */
function timeClick(editor: Editor, selector: string, sign: Sign) {
  return editor.panel.locator("body").evaluate(
    async (_, { selector, sign: [wanted, text] }) => {
      const frame = () => new Promise(requestAnimationFrame);
      const last = (query: string) => [...document.querySelectorAll<HTMLElement>(query)].at(-1);
      const tasks: PerformanceEntry[] = [];
      const observer = new PerformanceObserver((list) => tasks.push(...list.getEntries()));
      observer.observe({ type: "longtask" });
      const old = last(wanted);
      const start = performance.now();
      (last(selector) as HTMLElement).click();
      const shows = (element?: Element) => element !== old && element?.textContent?.endsWith(text);
      while (!shows(last(wanted))) await frame();
      await frame();
      const ms = Math.round(performance.now() - start);
      await frame();
      tasks.push(...observer.takeRecords());
      observer.disconnect();
      return { ms, slow: tasks.length };
    },
    { selector, sign },
  );
}

/** The most processor time that one main-thread task took. A busy machine hardly changes it. */
function longestTask(trace: Buffer): number {
  type Event = { name: string; tid: number; tdur?: number; args: { name?: string } };
  const events: Event[] = JSON.parse(trace.toString()).traceEvents;
  const main = new Set(
    events.filter(({ args }) => args?.name === "CrRendererMain").map(({ tid }) => tid),
  );
  const tasks = events.filter(({ name, tid }) => name.endsWith("RunTask") && main.has(tid));
  expect(tasks.length).toBeGreaterThan(0);
  return Math.round(tasks.reduce((most, { tdur = 0 }) => Math.max(most, tdur), 0) / 1000);
}

/** Sends each title to the conversation of that name, from a second server with no page to draw. */
async function seed(editor: Editor, titles: string[]): Promise<void> {
  const env = { ...process.env, LANGSTAGE_STATE_DIR: `${editor.home}/state` };
  const server = spawn(PYTHON, ["-P", "-m", "langstage_lsp"], { cwd: editor.root, env });
  const connection = createMessageConnection(server.stdout, server.stdin);
  connection.listen();
  await connection.sendRequest("initialize", {
    rootUri: pathToFileURL(editor.root).href,
    capabilities: {},
    initializationOptions: { agentSpec: AGENT },
  });
  await connection.sendNotification("initialized", {});
  for (const content of titles)
    await connection.sendRequest("langstage/message", { conversationId: content, content });
  await connection.sendRequest("shutdown");
  await Promise.all([once(server, "exit"), connection.sendNotification("exit")]);
}

test("the panel, at a usual size and at ten times that", async ({ open, chrome }) => {
  test.setTimeout(900_000);
  const editor = await open({
    settings: { "langstage.agentSpec": AGENT },
    files: { "reply.md": `${sentence(1).repeat(4)}\n\n\`\`\`python\n${code(1)}\`\`\`\n\n${END}` },
  });
  const rows: Record<string, object> = {};
  async function time(
    name: string,
    prepare: () => Promise<unknown>,
    click: string,
    sign = REPLIED,
    runs = RUNS,
  ) {
    const all = [];
    for (let run = 0; run < runs; run++) {
      await prepare();
      await chrome.startTracing(editor.page, { categories: ["toplevel"] });
      const timed = await timeClick(editor, click, sign);
      all.push({ ...timed, cpu: longestTask(await chrome.stopTracing()) });
    }
    rows[name] = {
      "click to paint, median (ms)": all.map(({ ms }) => ms).sort((a, b) => a - b)[runs >> 1],
      "tasks over 50 ms": Math.max(...all.map(({ slow }) => slow)),
      "longest task, CPU (ms)": Math.max(...all.map(({ cpu }) => cpu)),
    };
  }
  const turn = (name: string, message: string, sign = REPLIED, runs = RUNS) => {
    const prepare = async () => {
      if (await editor.card.isVisible()) await editor.button("Stop, and run nothing").click();
      await editor.newConversation();
      await editor.box.fill(message);
    };
    return time(name, prepare, ".send button:enabled", sign, runs);
  };
  const count = (size: number) => size.toLocaleString("en");
  await editor.openPanel();
  await editor.send("hello");
  await editor.replied(END);

  for (const [name, text] of Object.entries(REPLIES)) {
    editor.write("long.md", `${text}\n\n${END}`);
    await turn(`${count(TOKENS)} tokens: ${name}`, "stream", REPLIED, 1);
  }
  for (const size of [1, 10]) {
    await turn(`a tool result of ${size} MB`, `result ${size}`);
    await time(
      `open the card of ${size} MB`,
      async () => {},
      ".tool > .summary",
      [".tool .link", "characters"],
      1,
    );
  }
  for (const size of [100, 1000])
    await turn(`${count(size)} tool calls`, `calls ${size}`, REPLIED, size > 100 ? 1 : RUNS);
  for (const size of [2000, 20_000])
    await turn(`a diff of ${count(size)} lines`, `diff ${size}`, [".approval .plus", `+${size}`]);

  const search = async (title: string) => {
    await editor.newConversation();
    await editor.page.getByRole("button", { name: "Show Conversations" }).click();
    await editor.panel.getByRole("searchbox").fill(title);
    await expect(editor.panel.locator(".entry").first()).toContainText(title);
  };
  for (const size of [200, 2000]) {
    const title = `turns-${size}.`;
    await seed(editor, Array(size).fill(title));
    await time(`open ${count(size)} turns`, () => search(title), ".entry .open");
    await expect(editor.panel.locator(".status-line")).toContainText(`${count(size)} in`);
    const edit = (which: number) => async () => {
      await expect(editor.log.locator(".exchange").last().locator(".ending")).toBeAttached();
      await editor.button("Edit this message").nth(which).click();
    };
    await time(`edit the last of ${count(size)} turns`, edit(-1), ".exchange .primary");
    await time(`edit an earlier one of ${count(size)}, in a fork`, edit(-2), ".exchange .primary");
  }

  for (const size of [100, 1000]) {
    const titles = Array.from({ length: size }, (_, n) => `list-${n + 1}.`);
    await seed(editor, titles);
    await search(`list-${size}.`);
    await editor.panel.getByRole("searchbox").press("Enter");
    const close = async () => {
      if (!(await editor.box.isVisible())) await editor.button("Back to the conversation").click();
      await expect(editor.button("All conversations")).toBeVisible();
    };
    await editor.replied(END);
    await time(`list ${count(size)} conversations`, close, "header button", [".entry .age", ""]);
    await turn(`a short turn beside ${count(size)} conversations`, "hello");
  }
  console.table(rows);
});
