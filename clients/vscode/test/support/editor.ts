// A real editor for a test: code-server with the built VSIX, in Chromium, on a scratch workspace.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import {
  type Browser,
  test as base,
  chromium,
  expect,
  type FrameLocator,
  type Locator,
  type Page,
} from "@playwright/test";

const CLIENT = path.resolve(__dirname, "../..");
const REPO = path.resolve(CLIENT, "../..");
const TIMEOUT = Number(process.env.LANGSTAGE_TEST_TIMEOUT ?? 60_000);
export const PYTHON = process.env.LANGSTAGE_PYTHON ?? path.join(REPO, ".venv/bin/python");

export interface Options {
  files?: Record<string, string>;
  /** User settings. By default, the interpreter of the tests and the agent in agent.py. */
  settings?: Record<string, unknown>;
  /** Extensions from this folder, to install beside ours. */
  helpers?: ("model" | "python")[];
  untrusted?: boolean;
  /** A .code-workspace file among `files`, to open in place of the folder. */
  workspaceFile?: string;
  prepare?(root: string): void;
}

const SETTINGS = {
  "langstage.pythonPath": PYTHON,
  "langstage.agentSpec": "agent.py:graph",
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "workbench.colorTheme": "Default Light Modern",
  "files.autoSave": "off",
  "workbench.hover.delay": 600_000,
  "remote.autoForwardPorts": false,
  "telemetry.telemetryLevel": "off",
  "workbench.editor.empty.hint": "hidden",
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off" },
  "security.workspace.trust.startupPrompt": "never",
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.profiles.linux": { plain: { path: "/bin/sh" } },
  "terminal.integrated.defaultProfile.linux": "plain",
  "typescript.disableAutomaticTypeAcquisition": true,
  "json.schemaDownload.enable": false,
};

function codeServer(home: string): [string, string[]] {
  const bin = execFileSync(path.join(REPO, "scripts/tool"), ["code-server"], {
    encoding: "utf8",
  }).trim();
  const entry = path.join(bin, "../share/code-server/out/node/entry.js");
  const folders = ["--user-data-dir", `${home}/data`, "--extensions-dir", `${home}/extensions`];
  return [path.join(bin, "node"), [entry, "--config", `${home}/config.yaml`, ...folders]];
}

/** Every process that descends from `pid`, with its command line. */
function descendants(pid: number): { pid: number; command: string }[] {
  const table = execFileSync("ps", ["-A", "-ww", "-o", "pid=,ppid=,args="], { encoding: "utf8" });
  const rows = [...table.matchAll(/^\s*(\d+)\s+(\d+) (.*)$/gm)];
  const below = (parent: number): ReturnType<typeof descendants> =>
    rows
      .filter((row) => Number(row[2]) === parent)
      .flatMap((row) => [{ pid: Number(row[1]), command: row[3] ?? "" }, ...below(Number(row[1]))]);
  return below(pid);
}

export class Editor {
  readonly home = fs.realpathSync(fs.mkdtempSync(path.join(tmpdir(), "ls-")));
  readonly root = path.join(this.home, "project");
  page!: Page;
  /** Every request that left the editor's own origin. All of them are blocked. */
  readonly outside: string[] = [];
  private process?: ChildProcess;

  async start(browser: Browser, options: Options): Promise<void> {
    fs.cpSync(path.join(CLIENT, "test/agents"), this.root, {
      recursive: true,
      filter: (file) => !file.includes("__pycache__"),
    });
    fs.copyFileSync(
      path.join(REPO, "tests/agents/scripted.py"),
      path.join(this.root, "scripted.py"),
    );
    for (const [name, text] of Object.entries(options.files ?? {})) this.write(name, text);
    options.prepare?.(this.root);
    this.write("../data/User/settings.json", JSON.stringify({ ...SETTINGS, ...options.settings }));

    const [node, args] = codeServer(this.home);
    const inherited = Object.entries(process.env).filter(
      ([name]) => !/^(LANGSTAGE|VSCODE)_/.test(name),
    );
    const env = {
      ...Object.fromEntries(inherited),
      EXTENSIONS_GALLERY: "{}",
      XDG_DATA_HOME: `${this.home}/share`,
      LANGSTAGE_STATE_DIR: `${this.home}/state`,
    };
    execFileSync(node, [...args, "--install-extension", path.join(CLIENT, "langstage-lsp.vsix")], {
      env,
      stdio: "pipe",
    });
    for (const name of options.helpers ?? []) this.install(name);
    const flags = [
      "--auth=none",
      "--bind-addr=127.0.0.1:0",
      "--disable-telemetry",
      "--disable-update-check",
    ];
    if (!options.untrusted) flags.push("--disable-workspace-trust");
    const server = spawn(node, [...args, ...flags], { env });
    this.process = server;
    const origin = await new Promise<string>((resolve, reject) => {
      let output = "";
      const read = (chunk: Buffer) => {
        output += chunk;
        const address = /listening on (http:\/\/127\.0\.0\.1:\d+)\//.exec(output)?.[1];
        if (address) resolve(address);
      };
      server.stdout.on("data", read);
      server.stderr.on("data", read);
      server.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
    });

    const context = await browser.newContext({
      viewport: { width: 1280, height: 860 },
      permissions: ["clipboard-read", "clipboard-write"],
    });
    context.setDefaultTimeout(TIMEOUT);
    context.on("request", (request) => {
      if (!request.url().startsWith(origin)) this.outside.push(request.url());
    });
    this.page = await context.newPage();
    const target = options.workspaceFile
      ? `workspace=${this.root}/${options.workspaceFile}`
      : `folder=${this.root}`;
    await this.page.goto(`${origin}/?${target}`);
    await expect(this.statusBar).toContainText("LangStage");
  }

  private install(helper: string): void {
    const folder = `${this.home}/extensions/${helper}`;
    fs.cpSync(path.join(__dirname, helper), folder, { recursive: true });
    const { publisher, name, version } = JSON.parse(
      fs.readFileSync(`${folder}/package.json`, "utf8"),
    );
    const entry = {
      identifier: { id: `${publisher}.${name}` },
      version,
      location: { scheme: "file", path: folder },
      relativeLocation: helper,
    };
    const index = `${this.home}/extensions/extensions.json`;
    fs.writeFileSync(index, JSON.stringify([...JSON.parse(fs.readFileSync(index, "utf8")), entry]));
  }

  async stop(): Promise<void> {
    const pid = this.process?.pid;
    const all = pid ? [pid, ...descendants(pid).map((each) => each.pid)] : [];
    await this.page?.context().close();
    for (const each of all) {
      try {
        process.kill(each, "SIGKILL");
      } catch {
        // It has ended by itself.
      }
    }
    fs.rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }

  write(name: string, text: string): void {
    const file = path.join(this.root, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  }

  /** Undefined if there is no such file. */
  read(name: string): string | undefined {
    const file = path.join(this.root, name);
    return fs.existsSync(file) ? fs.readFileSync(file, "utf8") : undefined;
  }

  /** The language servers that this editor has started. */
  servers(): number[] {
    const all = descendants(this.process?.pid ?? -1);
    return all.filter(({ command }) => command.endsWith("-m langstage_lsp")).map(({ pid }) => pid);
  }

  /** Does `steps` while the server answers nothing, as if they had outrun it. */
  async aheadOfServer(steps: () => Promise<void>): Promise<void> {
    const server = Number(this.servers()[0]);
    process.kill(server, "SIGSTOP");
    await steps().finally(() => process.kill(server, "SIGCONT"));
  }

  get statusBar() {
    return this.page.locator(".statusbar");
  }

  get terminal() {
    return this.page.locator(".terminal-wrapper.active .xterm-rows");
  }

  get notices() {
    return this.page.locator(".notifications-toasts");
  }

  get quickInput() {
    return this.page.locator(".quick-input-widget");
  }

  /** The text of the editor that is in front. */
  get code() {
    return this.page.locator(".editor-group-container.active .view-lines").last();
  }

  private webview(selector: string): FrameLocator {
    return this.page
      .frameLocator(`iframe.webview[src*="extensionId=langstage-lsp"]${selector}`)
      .frameLocator("iframe#active-frame");
  }

  get panel(): FrameLocator {
    return this.webview('[src*="purpose=webviewView"]');
  }

  get graph(): FrameLocator {
    return this.webview(':not([src*="purpose=webviewView"])');
  }

  get box() {
    return this.panel.getByRole("textbox", { name: "Message", exact: true });
  }

  get log() {
    return this.panel.getByRole("log");
  }

  get card() {
    return this.panel.locator(".approval:enabled");
  }

  button(name: string | RegExp) {
    return this.panel.getByRole("button", { name, exact: true });
  }

  /** Picks from the open quick pick. */
  async pick(label: string): Promise<void> {
    await expect(this.quickInput.locator(".quick-input-box input")).not.toHaveValue(/^>/);
    await this.quickInput.locator(".label-name", { hasText: label }).first().click();
  }

  /** Answers the input box that asks `prompt`, with `text` or with what it holds. */
  async answer(prompt: string, text?: string): Promise<void> {
    await expect(this.quickInput.getByText(prompt).first()).toBeVisible();
    const input = this.quickInput.locator(".quick-input-box input");
    if (text !== undefined) await input.fill(text);
    await input.press("Enter");
  }

  private async palette(text: string, row: Locator): Promise<void> {
    // A webview that is still loading can take the focus, which closes the palette.
    await expect(async () => {
      if (!(await this.quickInput.isVisible())) await this.page.keyboard.press("F1");
      await this.quickInput.locator("input").first().fill(text, { timeout: 5000 });
      const rows = this.quickInput.locator(".monaco-list-row");
      await rows.filter({ has: row }).first().click({ timeout: 10_000 });
    }).toPass({ timeout: TIMEOUT });
  }

  command(title: string): Promise<void> {
    // Rows are reused for other commands until the filter has run, which highlights the match.
    const has = this.page.locator(".highlight");
    const hasText = new RegExp(`^${title.replace(/[^\w ]/g, "\\$&")}$`);
    return this.palette(`>${title}`, this.page.locator(".label-name", { has, hasText }));
  }

  async openFile(name: string): Promise<void> {
    await this.palette(
      path.join(this.root, name),
      this.page.getByText(path.basename(name), { exact: true }),
    );
    await expect(this.page.locator(".tab.active", { hasText: path.basename(name) })).toBeVisible();
    await expect(
      this.page.locator(".editor-group-container.active .monaco-editor.focused"),
    ).toBeVisible();
  }

  async openPanel(state = "Ready"): Promise<void> {
    await this.command("LangStage: Open the Panel");
    await expect(this.panel.locator(".status-line .state")).toHaveText(state);
    await expect(this.box).toBeFocused();
  }

  async newConversation(): Promise<void> {
    await this.page.getByRole("button", { name: "New Conversation" }).click();
    await expect(this.panel.locator(".welcome")).toBeVisible();
    await expect(this.box).toBeFocused();
  }

  /** Returns once the server has the text, so that `replied` cannot take an earlier reply. */
  async send(text: string): Promise<void> {
    await this.box.fill(text);
    await expect(this.button(/^(Send|Steer)$/).last()).toBeEnabled();
    await this.box.press("Enter");
    await expect(this.box).toHaveValue("");
    await expect(this.log.locator(".message[aria-busy=true]")).toHaveCount(0);
  }

  /** Waits until the turn has ended and the last reply holds `text`. */
  async replied(text: string | RegExp): Promise<void> {
    const reply = this.panel.locator(".reply").last();
    await expect(reply).toContainText(text);
    await expect(reply.locator(".ending")).toBeAttached();
  }

  get chat() {
    return this.page.locator(".interactive-session").first();
  }

  /** The latest response in the editor's own chat view. */
  get response() {
    return this.chat.locator(".interactive-response.chat-most-recent-response");
  }

  private get chatInput() {
    return this.chat.locator(".interactive-input-part .monaco-editor").first();
  }

  private async selectChatInput(): Promise<void> {
    await this.chatInput.click();
    await this.page.keyboard.press("Control+A");
  }

  /** The chat view calls no participant until it has a model. */
  async openChat(): Promise<void> {
    await expect(this.statusBar).toContainText("The model is there");
    await this.command("Chat: Open Chat");
  }

  async newChat(): Promise<void> {
    await this.page.getByRole("button", { name: /^New Chat \(/ }).click();
    await expect(this.response).toHaveCount(0);
  }

  async tell(text: string): Promise<void> {
    await expect(this.chat.locator(".chat-response-loading")).toHaveCount(0);
    // A chat that is still loading empties its input.
    await expect(async () => {
      await this.selectChatInput();
      await this.page.keyboard.insertText(`@langstage ${text}`);
      await expect(this.chatInput).toContainText(`@langstage ${text}`.slice(0, 20), {
        timeout: 5000,
      });
    }).toPass({ timeout: TIMEOUT });
    await this.page.keyboard.press("Enter");
  }

  /** The chat shows its Cancel button only while its input is empty. */
  async cancelResponse(): Promise<void> {
    await this.selectChatInput();
    await this.page.keyboard.press("Delete");
    await this.chat.getByRole("button", { name: /^Cancel/ }).click();
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.command("Developer: Reload Window")]);
    await expect(this.statusBar).toContainText("LangStage");
  }
}

const withBrowser = base.extend<object, { chrome: Browser }>({
  chrome: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads the pattern
    async ({}, use) => {
      const executablePath = execFileSync("sh", ["-c", "command -v chromium"], {
        encoding: "utf8",
      }).trim();
      const args = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
      const browser = await chromium.launch({ executablePath, args });
      await use(browser);
      await browser.close();
    },
    { scope: "worker" },
  ],
});

/** `open` starts an editor that lasts for the test. A failure leaves a screenshot. */
export const test = withBrowser.extend<{ open(options?: Options): Promise<Editor> }>({
  open: async ({ chrome }, use, info) => {
    const editor = new Editor();
    await use(async (options = {}) => {
      await editor.start(chrome, options);
      return editor;
    });
    try {
      if (info.status !== info.expectedStatus) {
        await editor.page?.screenshot({ path: info.outputPath("failure.png") });
        fs.cpSync(`${editor.home}/data/logs`, info.outputPath("logs"), { recursive: true });
      }
    } finally {
      await editor.stop();
    }
  },
});

export { expect };
