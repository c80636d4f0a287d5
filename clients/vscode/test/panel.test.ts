import { expect, test } from "./support/editor";

const GUIDE = `## Plan

1. Read **this**
2. Then [the agent](agent.py#L20)

| a | b |
| - | - |
| 1 | 2 |

\`\`\`python
def greet():
    return "hi"
\`\`\`
`;

const HOSTILE = `<img src="https://evil.invalid/a.png" onerror="document.title='owned'">

<script>document.title = "owned"</script>

Inline <b onclick="alert(1)">bold</b> <button class="button link" data-file="agent.py">forged</button>

![leak](https://evil.invalid/b.png) ![ref][r] [run](command:workbench.action.terminal.new)
[js](javascript:alert(1)) [entity](&#99;ommand:workbench.action.terminal.new) <command:noop>
[app](vscode://file/etc) [safe](https://example.invalid/"onmouseover="x)

[r]: https://evil.invalid/c.png

\`\`\`"><img src=x>
</pre><img src="https://evil.invalid/d.png">
\`\`\`

The end.`;

const LONG = Array.from({ length: 80 }, (_, line) => `Paragraph ${line}.`).join("\n\n");

test("draws replies, tools, tasks, errors and hostile text", async ({ open }) => {
  const editor = await open({
    files: {
      "guide.md": GUIDE,
      "hostile.md": HOSTILE,
      "notes.txt": "",
      "big.log": `${"entry\n".repeat(5000)}the last one`,
    },
  });
  const { panel, log, page } = editor;
  await editor.openFile("notes.txt");
  await editor.openPanel();
  await expect(editor.statusBar).toContainText("LangStage: ready");

  await test.step("markdown, with code to copy and insert", async () => {
    await editor.send("say guide.md");
    await editor.replied("greet");
    await expect(log.getByRole("heading", { name: "Plan" })).toBeVisible();
    await expect(log.locator("ol strong")).toHaveText("this");
    await expect(log.getByRole("cell")).toHaveText(["1", "2"]);
    await expect(log.locator(".hljs-keyword")).toHaveText(["def", "return"]);
    await editor.button("Copy").click();
    await expect
      .poll(() => page.evaluate(() => navigator.clipboard.readText()))
      .toBe('def greet():\n    return "hi"');
    await editor.button("Insert at the cursor").click();
    await expect(editor.code).toContainText("def greet");
    await editor.button("the agent").click();
    await expect(editor.statusBar).toContainText("Ln 20,");
  });

  await test.step("a tool card", async () => {
    await editor.send("add");
    await editor.replied("Got: 5");
    const card = log.locator(".tool");
    await expect(card).toContainText(/add.*2, 3.*\d m?s/);
    await expect(card.getByRole("img", { name: "Succeeded" })).toBeVisible();
    await card.getByRole("button").click();
    await expect(card.locator(".output")).toHaveText(["a2", "b3", "Result5"]);
  });

  await test.step("reasoning, collapsed, and token usage", async () => {
    await editor.send("think");
    await editor.replied("Decided.");
    await expect(log).not.toContainText("Weighing it up.");
    await editor.button("Reasoning").click();
    await expect(log).toContainText("Weighing it up.");
    await expect(panel.locator(".status-line")).toContainText("1,200 in · 34 out");
  });

  await test.step("the task list", async () => {
    await editor.send("plan");
    await editor.replied("Got:");
    const tasks = panel.getByRole("list", { name: "Tasks" });
    await expect(tasks.getByRole("listitem")).toHaveText(["Read the code", "Fix the bug"]);
    await expect(tasks.getByRole("img", { name: "In progress" })).toBeVisible();
  });

  await test.step("an error whose traceback opens the file", async () => {
    await editor.send("fail");
    await editor.replied("ValueError: the model fell over");
    await editor.button("Traceback").click();
    await editor
      .button(/agent\.py", line/)
      .last()
      .click();
    const line = editor
      .read("agent.py")
      ?.split("\n")
      .findIndex((text) => text.includes("fell over"));
    await expect(editor.statusBar).toContainText(`Ln ${Number(line) + 1},`);
  });

  await test.step("a long result opens whole in the editor", async () => {
    await editor.send("load big.log");
    await editor.replied("Got: entry");
    await editor.button(/^load/).click();
    await editor.button("Open all 30,012 characters").click();
    await expect(editor.code).toContainText("entry");
    await editor.code.click({ position: { x: 5, y: 5 } });
    await page.keyboard.press("Control+End");
    await expect(editor.code).toContainText("the last one");
  });

  await test.step("hostile markdown stays text", async () => {
    await editor.send("say hostile.md");
    await editor.replied("The end.");
    const reply = log.locator(".markdown").last();
    await expect(reply).toContainText('<script>document.title = "owned"</script>');
    await expect(reply).toContainText('<b onclick="alert(1)">bold</b>');
    await expect(
      reply.locator("img, script, b, [onclick], [onmouseover], [data-file]"),
    ).toHaveCount(0);
    const links = await reply
      .locator("a")
      .evaluateAll((all) => all.map((a) => (a as HTMLAnchorElement).protocol));
    expect(new Set(links)).toEqual(new Set(["https:"]));
    expect(editor.outside.filter((url) => url.includes("evil"))).toEqual([]);
  });

  await test.step("the page's policy refuses a remote image even so", async () => {
    const violated = await log.evaluate(
      () =>
        new Promise((resolve) => {
          document.addEventListener("securitypolicyviolation", (event) =>
            resolve(event.effectiveDirective),
          );
          new Image().src = "https://policy.invalid/a.png";
        }),
    );
    expect(violated).toBe("img-src");
  });
});

test("approval cards: each verb, several actions, forms, and a reload", async ({ open }) => {
  const editor = await open();
  const { card, log } = editor;
  await editor.openPanel();

  await test.step("the box does not send while a decision is pending", async () => {
    await editor.send("deploy alpha");
    await expect(card).toContainText(/deploy.*Goes live\..*target.*alpha/);
    await editor.box.fill("a draft to keep");
    await editor.box.press("Enter");
    await expect(editor.button("Send")).toBeDisabled();
    await expect(editor.box).toHaveValue("a draft to keep");
  });

  await test.step("the pause and the draft survive a reload, and Approve runs it", async () => {
    await editor.reload();
    await expect(card).toContainText("alpha");
    await expect(editor.box).toHaveValue("a draft to keep");
    expect(editor.read("ran.log")).toBeUndefined();
    await editor.button("Approve").click();
    await editor.replied("Got: deployed alpha");
    await expect(log.locator(".settled")).toHaveText("Approved · deploy");
  });

  await test.step("Reject, with a reason, from the keyboard", async () => {
    await editor.send("deploy beta");
    await card.getByRole("button", { name: "Reject…" }).press("Enter");
    await expect(card.getByRole("textbox")).toBeFocused();
    await editor.page.keyboard.type("not today");
    await editor.page.keyboard.press("Enter");
    await editor.replied(/Got:.*not today/);
    await expect(editor.box).toBeFocused();
  });

  await test.step("Respond", async () => {
    await editor.send("deploy gamma");
    await editor.button("Respond…").click();
    await card.getByRole("textbox").fill("done by hand");
    await card.getByRole("button", { name: "Send" }).click();
    await editor.replied("Got: done by hand");
  });

  await test.step("Edit is prefilled and checked", async () => {
    await editor.send("deploy delta");
    await editor.button("Edit…").click();
    await expect(card.getByRole("textbox")).toHaveValue('{\n  "target": "delta"\n}');
    await card.getByRole("textbox").fill('{"target": ');
    await expect(card.getByRole("alert")).toContainText("Not valid JSON");
    await expect(editor.button("Approve with changes")).toBeDisabled();
    await card.getByRole("textbox").fill('{"target": "edited"}');
    await editor.button("Approve with changes").click();
    await editor.replied(/Got:.*deployed edited/);
  });

  await test.step("several actions, separately and at once", async () => {
    await editor.send("deploy one two three");
    await editor.button("Approve").nth(1).click();
    await editor.button("Reject the other 2").click();
    await editor.replied("Got:");
    await editor.send("deploy same same2");
    await editor.button("Approve all 2").click();
    await editor.replied("Got: deployed same");
  });

  await test.step("Stop abandons a pause", async () => {
    await editor.send("deploy never");
    await editor.button("Stop, and run nothing").click();
    await editor.replied("Not answered");
    expect(editor.read("ran.log")?.trim().split("\n").sort()).toEqual([
      "alpha",
      "edited",
      "same",
      "same2",
      "two",
    ]);
  });

  await test.step("a plain question", async () => {
    await editor.send("ask value");
    await expect(card).toContainText("What is the colour?");
    await editor.button("Answer…").click();
    await card.getByRole("textbox").fill("teal");
    await card.getByRole("textbox").press("Enter");
    await editor.replied('Got: "teal"');
  });

  await test.step("a form keeps its input when the server refuses it", async () => {
    await editor.send("ask form");
    await expect(card.locator("strong")).toHaveText("plan");
    await expect(card).toContainText("git push origin HEAD");
    await card.getByLabel("us", { exact: true }).check();
    await card.getByLabel("unit").check();
    await editor.button("Submit").click();
    await expect(card.getByRole("alert")).toContainText(/name/i);
    await card.getByRole("textbox", { name: "Name" }).fill("v1");
    await editor.button("Submit").click();
    await editor.replied(
      '{"checks": ["unit"], "copies": 2, "name": "v1", "notify": false, "region": "us"}',
    );
  });
});

test("running turns: steering, Stop, scrolling, focus and a crash", async ({ open }) => {
  const editor = await open({ files: { "long.md": LONG, "notes.txt": "" } });
  const { log, page } = editor;
  const busy = log.getByRole("img", { name: "Running" });
  await editor.openPanel();

  await test.step("typing during a turn steers it", async () => {
    await editor.send("wait first");
    await expect(busy).toBeVisible();
    await editor.send("turn left");
    await expect(log).toContainText("Waiting for the agent's next step");
    editor.write("first", "");
    await editor.replied("Heard: turn left");
    await expect(log).not.toContainText("Waiting for the agent's next step");
    await expect(editor.box).toHaveValue("");
  });

  await test.step("Stop returns undelivered steering to the box", async () => {
    await editor.send("wait forever");
    await expect(busy).toBeVisible();
    await editor.send("too late");
    await editor.button("Stop").click();
    await editor.replied("Stopped");
    await expect(editor.box).toHaveValue("too late");
  });

  await test.step("it follows the stream only from the bottom, and takes no focus", async () => {
    await editor.send("say long.md");
    await editor.replied("Paragraph 79.");
    await expect(log.getByText("Paragraph 79.")).toBeInViewport();
    await editor.send("wait second");
    await expect(busy).toBeVisible();
    await editor.send("deploy late");
    await expect(log).toContainText("Waiting for the agent's next step");
    await log.evaluate((element) => element.scrollTo(0, 500));
    await expect(editor.button("Scroll to the end")).toBeVisible();
    await editor.openFile("notes.txt");
    editor.write("second", "");
    await expect(editor.card).toBeAttached();
    await page.keyboard.type("still here");
    await expect(editor.code).toHaveText("still here");
    expect(await log.evaluate((element) => element.scrollTop)).toBe(500);
    await editor.button("Scroll to the end").click();
    await expect(editor.button("Approve")).toBeInViewport();
    await editor.button("Approve").click();
    await editor.replied("deployed late");
  });

  await test.step("a killed server restarts, and the panel catches up", async () => {
    await editor.send("wait third");
    await expect(busy).toBeVisible();
    await editor.send("unheard");
    await expect(log).toContainText("Waiting for the agent's next step");
    const [server] = editor.servers();
    process.kill(Number(server), "SIGKILL");
    await expect(log.locator(".notice.error")).toBeVisible();
    await expect(editor.box).toHaveValue("unheard");
    await editor.send("recall");
    await editor.replied("Remembered: wait first");
    expect(editor.servers()).not.toContain(server);
  });
});

test("conversations: at the same time, search, rename, delete, edit, retry and fork", async ({
  open,
}) => {
  const editor = await open();
  const { panel, log, page } = editor;
  const entries = panel.getByRole("navigation").getByRole("listitem");
  const showList = () => page.getByRole("button", { name: "Show Conversations" }).click();
  await editor.openPanel();

  await test.step("one waits while another answers, and each keeps its draft", async () => {
    await editor.send("wait slow");
    await expect(log.getByRole("img", { name: "Running" })).toBeVisible();
    await editor.send("deploy hidden");
    await expect(log).toContainText("Waiting for the agent's next step");
    await editor.box.fill("first draft");
    await editor.newConversation();
    await expect(editor.box).toHaveValue("");
    await editor.send("apples");
    await editor.replied("Heard: apples");
    await showList();
    await expect(
      entries.filter({ hasText: "wait slow" }).getByRole("img", { name: "Running" }),
    ).toBeVisible();
  });

  await test.step("a hidden conversation that needs a decision says so", async () => {
    editor.write("slow", "");
    await expect(entries.getByRole("img", { name: "Waiting for you" })).toBeVisible();
    await expect(editor.statusBar).toContainText("1 waiting");
    await expect(editor.notices).toContainText("“wait slow” needs your decision.");
    await editor.notices.getByRole("button", { name: "Show" }).click();
    await expect(editor.card).toContainText("hidden");
    await expect(editor.box).toHaveValue("first draft");
  });

  await test.step("rename, delete and search", async () => {
    await showList();
    await entries.filter({ hasText: "apples" }).getByRole("button", { name: "Rename" }).click();
    await panel.getByRole("textbox", { name: "Title" }).fill("Fruit");
    await panel.getByRole("textbox", { name: "Title" }).press("Enter");
    await expect(entries.filter({ hasText: "Fruit" }).getByRole("button").first()).toBeFocused();
    await entries.filter({ hasText: "wait slow" }).getByRole("button", { name: "Delete" }).click();
    await editor.button("Keep").click();
    await panel.getByRole("searchbox").fill("SLOW");
    await expect(entries).toHaveText([/wait slow/]);
    await editor.button("Delete").click();
    await expect(entries).toContainText("cannot be undone");
    await editor.button("Delete").click();
    await expect(entries).toHaveText("No title matches.");
    await panel.getByRole("searchbox").fill("fru");
    await panel.getByRole("searchbox").press("Enter");
    await editor.replied("Heard: apples");
    expect(editor.read("ran.log")).toBeUndefined();
  });

  const messages = log.locator(".bubble");
  await test.step("editing and retrying the last turn replace it", async () => {
    await editor.send("pears");
    await editor.replied("Heard: pears");
    await editor.button("Edit this message").last().click();
    await panel.getByRole("textbox", { name: "Edited message" }).fill("say note.txt");
    editor.write("note.txt", "First try");
    await log.getByRole("button", { name: "Send", exact: true }).click();
    await editor.replied("First try");
    editor.write("note.txt", "Second try");
    await editor.button("Retry").click();
    await editor.replied("Second try");
    await editor.send("recall");
    await editor.replied("Remembered: apples / say note.txt.");
    await expect(messages).toHaveText(["apples", "say note.txt", "recall"]);
  });

  await test.step("editing an earlier turn forks, and so does Fork", async () => {
    await editor.button("Edit this message").nth(1).click();
    await panel.getByRole("textbox", { name: "Edited message" }).fill("recall");
    await editor.button("Send in a fork").click();
    await editor.replied("Remembered: apples.");
    await expect(messages).toHaveText(["apples", "recall"]);
    await editor.button("Fork from this message").last().click();
    await expect(messages).toHaveText(["apples"]);
    await expect(editor.box).toHaveValue("recall");
    await showList();
    await expect(entries).toHaveCount(3);
    await entries.last().getByRole("button").first().click();
    await expect(messages).toHaveText(["apples", "say note.txt", "recall"]);
  });

  await test.step("a long conversation draws its earlier turns as the user scrolls up", async () => {
    for (let turn = 1; turn <= 13; turn++) {
      await editor.send(`turn ${turn}`);
      await editor.replied(`Heard: turn ${turn}`);
    }
    await expect(messages.first()).toHaveText("turn 2");
    await log.evaluate((element) => element.scrollTo(0, 0));
    await expect(messages.first()).toHaveText("apples");
    await expect(log.getByText("turn 2", { exact: true })).toBeInViewport();
  });

  await test.step("New Conversation, before the list has the one just begun", async () => {
    await editor.newConversation();
    await editor.box.fill("plums");
    await editor.aheadOfServer(async () => {
      await editor.box.press("Enter");
      await expect(messages).toHaveText(["plums"]);
      await page.getByRole("button", { name: "New Conversation" }).click();
    });
    await expect(panel.locator(".welcome")).toBeVisible();
  });
});
