// Times the panel in code-server, against the real server. Run it with `npm run benchmark`.
import { execFileSync } from "node:child_process";
import { type Editor, expect, PYTHON, test } from "../test/support/editor";

const TOKENS = 20_000;
const TURNS = 1000;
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

/**
 * Clicks `selector`, and times it until `END` has been painted. It runs in the page so
 * that the test's own queries cost the main thread nothing.
 */
function measure(editor: Editor, selector: string) {
  return editor.panel.locator("body").evaluate(
    async (_, { selector, end }) => {
      const frame = () => new Promise(requestAnimationFrame);
      const tasks: number[] = [];
      const observer = new PerformanceObserver((list) =>
        tasks.push(...list.getEntries().map(({ duration }) => duration)),
      );
      observer.observe({ type: "longtask" });
      const start = performance.now();
      document.querySelector<HTMLElement>(selector)?.click();
      const last = () =>
        [...document.querySelectorAll("main:not(.hidden) .markdown")].at(-1)?.lastElementChild;
      while (last()?.tagName !== "P" || last()?.lastElementChild?.textContent !== end)
        await frame();
      await frame();
      await frame();
      const ms = Math.round(performance.now() - start);
      tasks.push(...observer.takeRecords().map(({ duration }) => duration));
      observer.disconnect();
      return { ms, tasks };
    },
    { selector, end: END },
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

test(`a reply of ${TOKENS} tokens`, async ({ open, chrome }) => {
  const editor = await open();
  await editor.openPanel();
  await editor.send("hello");
  await editor.replied("Heard");
  const rows: Record<string, object> = {};
  for (const [name, text] of Object.entries(REPLIES)) {
    editor.write("reply.md", `${text}\n\n${END}`);
    await editor.newConversation();
    await editor.box.fill("say reply.md");
    await chrome.startTracing(editor.page, { categories: ["toplevel"] });
    const { ms, tasks } = await measure(editor, ".send button");
    rows[name] = {
      "send to last paint (ms)": ms,
      "tasks over 50 ms": tasks.length,
      "longest of them (ms)": Math.max(0, ...tasks),
      "longest task, CPU (ms)": longestTask(await chrome.stopTracing()),
    };
  }
  console.table(rows);
});

test(`a conversation of ${TURNS} turns`, async ({ open }) => {
  test.setTimeout(900_000);
  const editor = await open({ settings: { "langstage.agentSpec": "brief.py:graph" } });
  editor.write("reply.md", `${sentence(1).repeat(4)}\n\n\`\`\`python\n${code(1)}\`\`\`\n\n${END}`);
  execFileSync(PYTHON, ["-P", "-m", "langstage_lsp", "--agent", "brief.py:graph", "--repl"], {
    cwd: editor.root,
    env: { ...process.env, LANGSTAGE_STATE_DIR: `${editor.home}/state` },
    input: "the long conversation\n".repeat(TURNS),
    stdio: ["pipe", "ignore", "inherit"],
  });
  await editor.openPanel();
  const times: number[] = [];
  for (let run = 0; run < 5; run++) {
    await editor.newConversation();
    await editor.command("LangStage: Show Conversations");
    await expect(editor.button(/^the long conversation/)).toBeVisible();
    times.push((await measure(editor, ".entry .open")).ms);
  }
  await expect(editor.panel.locator(".status-line")).toContainText(
    `${TURNS.toLocaleString("en")} in`,
  );
  console.table({
    [`open ${TURNS} turns`]: {
      "first (ms)": times[0],
      "median of 5 (ms)": times.toSorted((a, b) => a - b)[2],
    },
  });
});
